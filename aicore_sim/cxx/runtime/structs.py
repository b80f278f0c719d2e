"""Tiling structs, as C++ describes them."""

import ast
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from aicore_sim.arch.dtypes import data_type
from aicore_sim.arch.language import round_up
from aicore_sim.base.errors import UsageError

_CXX = {"float16": "half", "float32": "float", "float64": "double", "bool": "bool"}


class Field(NamedTuple):
    name: str
    kind: str
    """An element type's name; empty for a struct."""
    spelling: str
    size: int
    alignment: int
    length: int
    """0 unless it is an array."""
    offset: int

    @property
    def end(self) -> int:
        return self.offset + self.size * max(self.length, 1)


class Structs:
    """The tiling structs of one library. C++ calls the methods as it loads, or when it is asked."""

    def __init__(self) -> None:
        self.fields: dict[str, dict[str, Field]] = {}
        self.registered: dict[str, str] = {}
        """The struct of each operator, or of `Operator_key` for one tiling key."""
        self.library: set[str] = set()
        """The names of the API's own structs, which a kernel already has from its headers."""
        self.templates: dict[int, tuple[int, ...]] = {}
        """The arguments of a kernel template that each tiling key stands for."""
        self.private_attributes: dict[str, dict[str, Any]] = {}
        """Each operator's private attributes, with their defaults."""

    def private_attribute(self, operator: str, name: str, default: Any) -> None:
        self.private_attributes.setdefault(operator, {})[name] = default

    def field(self, owner: str, name: str, *description: Any) -> None:
        fields, new = self.fields.setdefault(owner, {}), Field(name, *description)
        if new.offset < 0:
            end = max((each.end for each in fields.values()), default=0)
            new = new._replace(offset=round_up(end, new.alignment))
        fields.setdefault(name, new)

    def register(self, operator: str, struct: str) -> None:
        self.fields.setdefault(struct, {})  # it may have no fields
        self.registered[operator] = struct

    def template_key(self, key: int, arguments: tuple[int, ...]) -> None:
        self.templates[key] = tuple(arguments)

    def of_project(self) -> list[str]:
        return [name for name in self.fields if name not in self.library]

    def nbytes(self, struct: str) -> int:
        return round_up(max((each.end for each in self.fields[struct].values()), default=0), 8)

    def declaration(self, struct: str) -> str:
        """The plain struct that the vendor's build generates for the kernel."""
        members = "".join(
            f" {_CXX.get(each.kind, each.kind + '_t') if each.kind else each.spelling} {each.name}"
            + (f"[{each.length}];" if each.length else ";")
            for each in self.fields[struct].values()
        )
        return f"struct {struct} {{{members} }};"

    def leaves(self, struct: str, prefix: str = "", base: int = 0) -> Iterator[Field]:
        """The numeric fields, with those of nested structs under dotted names."""
        for each in self.fields.get(struct, {}).values():
            if each.kind:
                yield each._replace(name=prefix + each.name, offset=base + each.offset)
            else:
                yield from self.leaves(each.spelling, f"{prefix}{each.name}.", base + each.offset)


def read_fields(fields: Mapping[str, Field], data: bytearray) -> dict[str, Any]:
    return {
        name: _view(each, data).tolist() if each.length else _view(each, data).tolist()[0]
        for name, each in fields.items()
        if each.end <= len(data)
    }


def write_field(field: Field, data: bytearray, text: str) -> None:
    """An array's text is a list, which may be shorter than the array."""
    if field.end > len(data):
        data.extend(bytes(round_up(field.end, 8) - len(data)))
    view = _view(field, data)
    try:
        values = np.atleast_1d(
            ast.literal_eval(text.capitalize() if field.kind == "bool" else text)
        )
        if len(values) > len(view) or (view.dtype.kind in "iu" and values.dtype.kind not in "iub"):
            raise ValueError
        view[: len(values)] = np.array(values.tolist(), view.dtype)
    except (ValueError, SyntaxError, OverflowError):
        kind = f"{field.kind}[{field.length}]" if field.length else field.kind
        raise UsageError(f"the tiling field {field.name} is {kind}, not {text!r}") from None


def _view(field: Field, data: bytearray) -> np.ndarray[Any, Any]:
    return np.frombuffer(data, data_type(field.kind).numpy, max(field.length, 1), field.offset)
