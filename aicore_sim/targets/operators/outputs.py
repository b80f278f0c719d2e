"""What the runtime does about an operator's outputs, before and after its launch."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import Shape, data_type
from aicore_sim.base.errors import UsageError
from aicore_sim.base.tensor_names import flattened, split_member
from aicore_sim.targets.arguments.int4 import unpacked
from aicore_sim.targets.operators.node import Node

SHAPE_OUTPUT = "shape_out"
_SHAPE_WORDS = 9
"""A rank, and up to eight extents."""
_RANK_MASK = (1 << 31) - 1
"""The bits of a shape's first word that hold its rank. The bit above them is a flag."""


def numpy_type(name: str) -> np.dtype[Any]:
    return np.dtype(bool) if name == "bool" else data_type(name).numpy


def element_types(outputs: Mapping[str, Any]) -> dict[str, str]:
    """The name of each output's type, from its array or from those in its list."""
    types: dict[str, str] = {}
    for member, array in flattened(outputs).items():
        name = split_member(member)[0]
        if types.setdefault(name, array.dtype.name) != array.dtype.name:
            raise UsageError(f"the tensors of the list {name} must have one type")
    return types


def note_shapes(node: Node, tensors: Mapping[str, Any]) -> None:
    """Give the node the shapes of its outputs. One that is left out is an empty list."""
    for each in node.definition.outputs:
        value = tensors.get(each.name)
        if isinstance(value, np.ndarray):
            node.shapes[each.name] = value.shape
        else:
            node.lists[each.name] = [array.shape for array in value or ()]


def is_skipped(node: Node) -> bool:
    """The runtime launches nothing if every output is empty, unless the OpDef asks it to."""
    shapes = [shape for each in node.definition.outputs for shape in node.output_shapes(each)]
    return bool(shapes) and all(0 in each for each in shapes) and not node.definition.launches_empty


def initialise(node: Node, tensors: Mapping[str, Any]) -> set[str]:
    """Fill the outputs that have an InitValue, and name them."""
    filled = set()
    for each in node.definition.outputs:
        value = node.definition.initial_value(each, node.types)
        if value is not None and tensors.get(each.name) is not None:
            for name, array in flattened({each.name: tensors[each.name]}).items():
                array[...] = np.asarray(value).astype(array.dtype)
                filled.add(name)
    return filled


def unpack(node: Node, tensors: Mapping[str, Any], arguments: Mapping[str, Any]) -> None:
    """After the launch: fill the int4 outputs from the bytes that the kernel was given for them."""
    for name in (each.name for each in node.definition.outputs):
        if node.types[name].name == "int4" and tensors.get(name) is not None:
            written = flattened({name: arguments[name]})
            for member, array in flattened({name: tensors[name]}).items():
                array[...] = unpacked(written[member], array.size).reshape(array.shape)


@dataclass(frozen=True)
class ShapeOutput:
    """The extra argument in which a kernel gives the shapes that only it can know."""

    names: tuple[str, ...]
    """The outputs that are marked OutputShapeDependOnCompute."""

    @classmethod
    def of(cls, node: Node) -> "ShapeOutput":
        return cls(tuple(each.name for each in node.definition.outputs if each.shape_from_kernel))

    def blank(self) -> NDArray[np.uint64]:
        return np.zeros(len(self.names) * _SHAPE_WORDS, np.uint64)

    def shapes(self, arguments: Mapping[str, Any]) -> dict[str, Shape]:
        """An output whose slot the kernel leaves alone keeps the shape that it came with."""
        slots = arguments[SHAPE_OUTPUT].reshape(-1, _SHAPE_WORDS).tolist()
        return {
            name: tuple(extents[: rank & _RANK_MASK])
            for name, (rank, *extents) in zip(self.names, slots, strict=True)
            if rank
        }

    def sizes(self, arguments: Mapping[str, Any]) -> dict[str, int]:
        return {name: prod(shape) for name, shape in self.shapes(arguments).items()}


def trimmed(node: Node, tensors: Mapping[str, Any]) -> dict[str, Any]:
    """After the launch: the tensors, cut down to the shapes that the kernel decided."""
    cut = dict(tensors)
    for name in cut.keys() & ShapeOutput.of(node).names:
        shape = node.shapes[name]
        cut[name] = cut[name].reshape(-1)[: prod(shape)].reshape(shape)
    return cut
