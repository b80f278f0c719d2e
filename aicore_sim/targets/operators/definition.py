"""An operator's OpDef: its tensors, the types that they may have together, and its attributes."""

import ast
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aicore_sim.base.errors import NotSimulatedError, UsageError, unknown

OPTIONAL, REQUIRED, DYNAMIC = 1, 2, 3
"""The values of ops::Option."""
_EMPTY: dict[str, Any] = {"string": "", "list of int": (), "list of float": ()}


class UnlistedTypeError(UsageError):
    """The operator does not take its tensors in these types."""


class ElementType(NamedTuple):
    code: int
    """Its value in ge::DataType."""
    name: str
    """As NumPy spells it."""
    cxx: str


TYPES = (
    ElementType(0, "float32", "float"),
    ElementType(1, "float16", "half"),
    ElementType(2, "int8", "int8_t"),
    ElementType(3, "int32", "int32_t"),
    ElementType(4, "uint8", "uint8_t"),
    ElementType(6, "int16", "int16_t"),
    ElementType(7, "uint16", "uint16_t"),
    ElementType(8, "uint32", "uint32_t"),
    ElementType(9, "int64", "int64_t"),
    ElementType(10, "uint64", "uint64_t"),
    ElementType(11, "float64", "double"),
    ElementType(12, "bool", "bool"),
    ElementType(16, "complex64", "complex64"),
    ElementType(27, "bfloat16", "bfloat16_t"),
)
BY_CODE = {each.code: each for each in TYPES}
BY_NAME = {each.name: each for each in TYPES}


class TensorDef(NamedTuple):
    name: str
    option: int
    types: tuple[int, ...]
    any_pairing: bool
    """Its types go with any of the others', instead of column by column."""
    follows: str
    zeroed: bool

    @property
    def optional(self) -> bool:
        return self.option == OPTIONAL

    @property
    def is_list(self) -> bool:
        return self.option == DYNAMIC


class AttributeDef(NamedTuple):
    name: str
    kind: str
    option: int
    default: Any

    def pack(self, value: Any) -> bytes:
        """As gert::RuntimeAttrs hands it out. Text is parsed first."""
        if self.kind == "string":
            return str(value).encode() + b"\0"
        try:
            value = self._parsed(value)
            code = "f" if "float" in self.kind else "q"
            if not self.kind.startswith("list"):
                return struct.pack(code, value).ljust(8, b"\0")
            items = _as_tuple(value)
            return struct.pack(f"Q{len(items)}{code}", len(items), *items)
        except (ValueError, SyntaxError, OverflowError, struct.error):
            raise UsageError(f"the attribute {self.name} is {self.kind}, not {value!r}") from None

    def typed(self, value: Any) -> Any:
        """As a Python reference gets it."""
        self.pack(value)  # refuses text of the wrong kind
        value = self._parsed(value)
        if self.kind.startswith("list"):
            return _as_tuple(value)
        return {"float": float, "bool": bool}.get(self.kind, lambda same: same)(value)

    def _parsed(self, value: Any) -> Any:
        if not isinstance(value, str) or self.kind == "string":
            return value
        return ast.literal_eval(value.capitalize() if self.kind == "bool" else value)


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)


@dataclass
class Definition:
    name: str
    inputs: list[TensorDef] = field(default_factory=list)
    outputs: list[TensorDef] = field(default_factory=list)
    attributes: list[AttributeDef] = field(default_factory=list)

    def attribute_values(self, given: Mapping[str, Any]) -> dict[str, Any]:
        values = {each.name: given.get(each.name, each.default) for each in self.attributes}
        for name in given.keys() - values.keys():
            raise UsageError(unknown(f"attribute of {self.name}", name, values))
        for each in self.attributes:
            if values[each.name] is None and each.option != OPTIONAL:
                raise UsageError(
                    f"{self.name} needs the {each.kind} attribute {each.name}; "
                    f"give --attr {each.name}=VALUE"
                )
            if values[each.name] is None:
                values[each.name] = _EMPTY.get(each.kind, 0)
        return values

    def choose_types(self, given: Mapping[str, str]) -> list[dict[str, ElementType]]:
        """Every listed combination that has these types, by tensor. A uint8 does for a bool."""
        tensors = (*self.inputs, *self.outputs)
        columns = max((len(each.types) for each in tensors if not each.any_pairing), default=1)
        listed = [self._column(index, given) for index in range(max(columns, 1))]
        for spellings in ({}, {"uint8": "bool"}):
            fitting = [
                column
                for column in listed
                if all(
                    spellings.get(name, name) == _name(column[tensor])
                    for tensor, name in given.items()
                )
            ]
            if fitting:
                break
        else:
            rows = dict.fromkeys(", ".join(_name(column[t]) for t in given) for column in listed)
            asked = ", ".join(f"{tensor} as {name}" for tensor, name in given.items())
            raise UnlistedTypeError(
                f"the OpDef of {self.name} does not list {asked}; "
                f"for {', '.join(given)} it lists: {'; '.join(rows)}"
            )
        usable = [column for column in fitting if all(code in BY_CODE for code in column.values())]
        if not usable:
            raise NotSimulatedError(
                f"{self.name} needs a tensor of a type that is not simulated: "
                + ", ".join(f"ge::DataType {c}" for c in set(fitting[0].values()) - BY_CODE.keys())
            )
        return [{name: BY_CODE[code] for name, code in column.items()} for column in usable]

    def _column(self, index: int, given: Mapping[str, str]) -> dict[str, int]:
        codes: dict[str, int] = {}
        for each in (*self.inputs, *self.outputs):
            wanted = BY_NAME[given[each.name]].code if given.get(each.name) in BY_NAME else None
            if not each.types:
                codes[each.name] = codes.get(each.follows, wanted or 0)
            elif each.any_pairing:
                codes[each.name] = (
                    wanted if wanted is not None and wanted in each.types else each.types[0]
                )
            else:
                codes[each.name] = each.types[min(index, len(each.types) - 1)]
        return codes


def _name(code: int) -> str:
    return BY_CODE[code].name if code in BY_CODE else f"type {code}"
