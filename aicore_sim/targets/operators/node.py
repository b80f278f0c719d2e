"""One use of an operator: its inputs, the types of its tensors, and its attributes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.machine.memory.gm import element_type
from aicore_sim.targets.operators.definition import Definition, ElementType

Arrays = NDArray[Any] | list[NDArray[Any]] | None


@dataclass
class Node:
    definition: Definition
    inputs: dict[str, list[NDArray[Any]]]
    """An optional input that is left out has no arrays."""
    types: dict[str, ElementType]
    attributes: dict[str, Any]
    shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """Those of the outputs, once they are known."""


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
