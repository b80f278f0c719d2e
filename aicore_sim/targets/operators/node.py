"""One use of an operator: its inputs, the types of its tensors, and its attributes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import Shape
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.machine.memory.gm import element_type
from aicore_sim.targets.operators.opdef.definition import Definition, ElementType, TensorDef
from aicore_sim.targets.operators.opdef.formats import FRACTAL_NZ, in_fractals

Arrays = NDArray[Any] | list[NDArray[Any]] | None
_COUNTS = "num_split", "num", "N"
"""The attributes that, by custom, give the length of a list of outputs."""


@dataclass
class Node:
    definition: Definition
    inputs: dict[str, list[NDArray[Any]]]
    """An optional input that is left out has no arrays."""
    types: dict[str, ElementType]
    attributes: dict[str, Any]
    shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """The shapes of the outputs, once they are known."""
    lists: dict[str, list[Shape]] = field(default_factory=dict)
    """The shapes in each DYNAMIC output. An optional output that is left out has none."""
    formats: dict[str, int] = field(default_factory=dict)
    """The ge::Format of each tensor whose caller gives another format than the OpDef's."""

    @property
    def chosen_formats(self) -> dict[str, int]:
        return self.definition.choose_formats(self.types) | self.formats

    def stored(self, name: str, array: NDArray[Any]) -> NDArray[Any]:
        """An input as it lies in GM."""
        return in_fractals(array) if self.chosen_formats[name] == FRACTAL_NZ else array

    def output_shapes(self, output: TensorDef) -> list[Shape]:
        """The shape of each tensor of an output. One that is not known yet is `()`."""
        if output.name in self.lists:
            return self.lists[output.name]
        return [self.shapes.get(output.name, ())] * (self._list_length() if output.is_list else 1)

    def _list_length(self) -> int:
        """The length of a list of outputs. On a card the caller chooses it, so this follows
        custom."""
        counts = [
            each.typed(self.attributes[each.name])
            for each in self.definition.attributes
            if each.name in _COUNTS and each.kind == "int"
        ]
        lists = [len(self.inputs.get(t.name, ())) for t in self.definition.inputs if t.is_list]
        return next((length for length in (*lists, *counts) if length > 0), 1)


def checked_inputs(
    definition: Definition, inputs: Mapping[str, Arrays]
) -> dict[str, list[NDArray[Any]]]:
    """The inputs as `Node` holds them, if they are what the OpDef asks for."""
    groups = {name: _as_list(name, value) for name, value in inputs.items() if value is not None}
    for name in groups.keys() - {each.name for each in definition.inputs}:
        raise UsageError(
            unknown(f"input of {definition.name}", name, (t.name for t in definition.inputs))
        )
    for each in definition.inputs:
        if each.name not in groups and not each.optional:
            raise UsageError(
                f"{definition.name} needs the input {each.name}; "
                f"give --input {each.name}{'[0]' * each.is_list}=FILE, "
                "or a type and shape such as float16[8,2048]"
            )
        if len(groups.get(each.name, ())) > 1 and not each.is_list:
            raise UsageError(f"{each.name} of {definition.name} is one tensor, not a list")
        if len({array.dtype for array in groups.get(each.name, ())}) > 1:
            raise UsageError(f"the tensors of the list {each.name} must have one type")
    return groups


def _as_list(name: str, value: Arrays) -> list[NDArray[Any]]:
    arrays: list[Any] = list(value) if isinstance(value, list | tuple) else [value]
    if not arrays or not all(isinstance(each, np.ndarray) for each in arrays):
        raise UsageError(f"an operator's inputs are arrays, but {name} is {value!r:.80}")
    for each in arrays:
        element_type(name, each)  # refuses what GM cannot hold, before it is copied
    return [
        np.ascontiguousarray(each, each.dtype.newbyteorder("=")).reshape(each.shape)
        for each in arrays
    ]
