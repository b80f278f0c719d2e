"""An operator's OpDef: its tensors, the types that they may have together, and its attributes.

Each tensor lists its types and formats. The entries at one index, in all the tensors' lists, make
up one allowed combination, which is called a column here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from aicore_sim.base.errors import NotSimulatedError, UsageError, unknown
from aicore_sim.targets.operators.opdef.attributes import AttributeDef
from aicore_sim.targets.operators.opdef.formats import ND, PLAIN_FORMATS, distance_from_nd

T = TypeVar("T")
IGNORE, OPTIONAL, REQUIRED, DYNAMIC = range(4)
"""The values of ops::Option."""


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
    ElementType(29, "int4", "AscendC::int4b_t"),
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
    """The input whose type it has."""
    initial: tuple[int | float, ...] = ()
    """What an output is filled with before the launch: one value, or one for each column."""
    formats: tuple[int, ...] = ()
    any_format: bool = False
    """Its formats go with any column."""
    shape_follows: str = ""
    shape_from_kernel: bool = False
    """The kernel reports this output's shape, through one more argument after the outputs."""
    value_dependent: bool = False
    scalar: str = ""
    """Either "scalar" or "list", if a caller gives numbers in place of a tensor."""
    scalar_type: int | str | None = None
    """The type that those numbers are converted to, or the name of an input that has that type."""
    version: int = 0

    @property
    def optional(self) -> bool:
        return self.option == OPTIONAL

    @property
    def is_list(self) -> bool:
        return self.option == DYNAMIC


@dataclass
class Definition:
    name: str
    inputs: list[TensorDef] = field(default_factory=list)
    outputs: list[TensorDef] = field(default_factory=list)
    attributes: list[AttributeDef] = field(default_factory=list)
    chips: tuple[str, ...] = ()
    """The series that AddConfig lists, such as ascend910b."""
    config: dict[str, str] = field(default_factory=dict)
    """What ExtendCfgInfo sets for the chosen chip."""
    launches_empty: bool = False
    """The kernel is launched even if every output is empty."""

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
                values[each.name] = each.empty
        return values

    def choose_types(self, given: Mapping[str, str]) -> list[dict[str, ElementType]]:
        """Every listed combination in which the `given` tensors have those types, plain formats
        first.

        A uint8 is accepted for a bool.
        """
        tensors = (*self.inputs, *self.outputs)
        columns = max((len(each.types) for each in tensors if not each.any_pairing), default=1)
        listed = [self._column(index, given) for index in range(max(columns, 1))]
        as_bools = {tensor: "bool" if name == "uint8" else name for tensor, name in given.items()}
        fitting = _with_types(listed, given) or _with_types(listed, as_bools)
        if not fitting:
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
        choices = [{name: BY_CODE[code] for name, code in column.items()} for column in usable]
        return sorted(choices, key=self._blocked_tensors)

    def _blocked_tensors(self, types: Mapping[str, ElementType]) -> int:
        return sum(code not in PLAIN_FORMATS for code in self.choose_formats(types).values())

    def initial_value(
        self, output: TensorDef, types: Mapping[str, ElementType]
    ) -> int | float | None:
        return _in_column(output.initial, self._columns_with(types)[0]) if output.initial else None

    def choose_formats(self, types: Mapping[str, ElementType]) -> dict[str, int]:
        """Each tensor's format, from the column with these types that is nearest to all ND."""
        choices = [
            {each.name: _format(each, column) for each in (*self.inputs, *self.outputs)}
            for column in self._columns_with(types)
        ]
        return min(choices, key=lambda formats: sum(map(distance_from_nd, formats.values())))

    def _columns_with(self, types: Mapping[str, ElementType]) -> list[int]:
        tensors = (*self.inputs, *self.outputs)
        paired = [each for each in tensors if each.types and not each.any_pairing]
        return [
            column
            for column in range(max((len(each.types) for each in paired), default=1))
            if all(_in_column(each.types, column) == types[each.name].code for each in paired)
        ] or [0]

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
                codes[each.name] = _in_column(each.types, index)
        return codes


def _with_types(columns: list[dict[str, int]], types: Mapping[str, str]) -> list[dict[str, int]]:
    """The columns in which each of these tensors has the type of that name."""
    return [each for each in columns if all(_name(each[k]) == name for k, name in types.items())]


def _in_column(values: tuple[T, ...], column: int) -> T:
    return values[min(column, len(values) - 1)]


def _format(tensor: TensorDef, column: int) -> int:
    if tensor.any_format:
        return min(tensor.formats, key=distance_from_nd, default=ND)
    return _in_column(tensor.formats or (ND,), column)


def _name(code: int) -> str:
    return BY_CODE[code].name if code in BY_CODE else f"type {code}"
