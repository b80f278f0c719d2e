"""Global memory: the arrays that a launch is given."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, data_type, uint8
from aicore_sim.arch.language import round_up
from aicore_sim.base.errors import UsageError
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import Bytes, Memory
from aicore_sim.program.op import Op
from aicore_sim.program.stream import Region

MAX_TENSOR_BYTES = 1 << 34
_PIECE = 1 << 20
"""Bytes compared at a time, so that the first difference ends a comparison."""


class GlobalAddress:
    """A typed pointer into GM. It is what a kernel receives for an array argument."""

    __slots__ = ("address", "allocation", "dtype")

    def __init__(self, allocation: Allocation, offset: int, dtype: DataType) -> None:
        self.allocation = allocation
        self.address = offset
        self.dtype = dtype

    def __add__(self, elements: int) -> "GlobalAddress":
        offset = self.address + elements.__index__() * self.dtype.bits // 8
        return GlobalAddress(self.allocation, offset, self.dtype)

    __radd__ = __add__

    def __sub__(self, elements: int) -> "GlobalAddress":
        return self + -elements

    def __repr__(self) -> str:
        return f"<GlobalAddress of {self.dtype}, {self.address} bytes into {self.allocation.name}>"


class Blank(np.ndarray):
    """Zeros in place of a large tensor. They take no memory, as long as nothing copies them."""


class _Staged(NamedTuple):
    """An array that is not laid out as the card needs, and the copy that stands in for it."""

    name: str
    original: NDArray[Any]
    copy: NDArray[Any]
    before: NDArray[Any]
    """What it held at the launch."""


class GlobalMemory:
    """Gives each array a region. Arrays that share bytes share a region, as they would on a card.

    `arguments` holds what the kernel is called with: a pointer for each array, the rest unchanged.
    """

    def __init__(
        self,
        arguments: Mapping[str, Any],
        outputs: Collection[str],
        alignment: int,
        *,
        values: bool,
    ) -> None:
        self._alignment = alignment
        self.regions: list[Region] = []
        self.memories: list[Memory] = []
        self.outputs: dict[int, int] = {}
        """The bytes that the kernel must write, by space."""
        self.steers_scalar = False
        """In a run without values, Scalar has read an integer that came from an input."""
        self.read_by_first_block: set[tuple[int, int]] = set()
        """The space and address of the integers that it begins with."""
        self.padded_on_the_left: set[Op] = set()
        """The loads whose data lands further on than their target starts."""
        self.arguments = dict(arguments)
        self._staged: dict[object, _Staged] = {}
        given = {name: each for name, each in arguments.items() if isinstance(each, np.ndarray)}
        types = {name: element_type(name, array) for name, array in given.items()}
        arrays = {name: self._stage(name, given) for name in given}
        for group in _sharing_bytes(arrays):
            is_output = set(group) <= set(outputs)
            memory = self._place(
                {name: arrays[name] for name in group}, types, is_output and values
            )
            if is_output:
                self.outputs[memory.space] = memory.size

    def allocate(self, name: str, data: Bytes, itemsize: int, *, fresh: bool) -> Memory:
        address = 0
        if self.regions:
            last = self.regions[-1]
            address = round_up(last.address + last.nbytes, self._alignment)
        self.regions.append(Region(name, address, len(data), itemsize))
        self.memories.append(Memory(len(self.memories), data, fresh=fresh))
        return self.memories[-1]

    def learn_type(self, argument: GlobalAddress, dtype: DataType) -> None:
        """An argument that came as plain bytes is reported in the first type that it is used as."""
        allocation = argument.allocation
        if argument.dtype is uint8 and (allocation.end - allocation.start) % dtype.size == 0:
            argument.dtype, space = dtype, allocation.memory.space
            self.regions[space] = self.regions[space]._replace(itemsize=dtype.size)

    def write_back(self) -> None:
        """Bring the caller's arrays up to date where the kernel worked on a copy."""
        changed = [each for each in self._staged.values() if not same_bytes(each.copy, each.before)]
        for name, original, copy, _ in changed:
            write_into(name, original, copy)

    def _stage(self, name: str, given: Mapping[str, NDArray[Any]]) -> NDArray[Any]:
        array = given[name]
        if array.flags.c_contiguous and array.flags.writeable and array.dtype.isnative:
            return array
        if (key := view_key(array)) not in self._staged:
            copy = np.array(array, array.dtype.newbyteorder("="), order="C")
            # The kernel may change the original meanwhile, through another argument.
            shared = any(np.may_share_memory(array, given[each]) for each in given if each != name)
            self._staged[key] = _Staged(name, array, copy, copy.copy() if shared else array)
        elif array.flags.writeable:
            self._staged[key] = self._staged[key]._replace(name=name, original=array)
        return self._staged[key].copy

    def _place(
        self, arrays: dict[str, NDArray[Any]], types: Mapping[str, DataType], fresh: bool
    ) -> Memory:
        bounds = {name: byte_bounds(array) for name, array in arrays.items()}
        lowest = min(arrays, key=lambda name: bounds[name])
        base = bounds[lowest][0]
        size = max(end for _, end in bounds.values()) - base if arrays[lowest].size else 0
        data = as_strided(np.asarray(arrays[lowest]).reshape(-1).view(np.uint8), (size,), (1,))
        memory = self.allocate(" = ".join(arrays), data, arrays[lowest].itemsize, fresh=fresh)
        for name, array in arrays.items():
            start = bounds[name][0] - base
            allocation = Allocation(memory, name, start, array.nbytes)
            self.arguments[name] = GlobalAddress(allocation, start, types[name])
        return memory


def element_type(name: str, array: NDArray[Any]) -> DataType:
    """The type of an array that GM can hold."""
    if array.nbytes > MAX_TENSOR_BYTES:
        raise UsageError(
            f"{name} has {array.nbytes / 2**30:,.1f} GiB, "
            f"over the limit of {MAX_TENSOR_BYTES >> 30} GiB"
        )
    try:
        return data_type(array.dtype)
    except UsageError:
        raise UsageError(f"{name} holds {array.dtype}, which the card lacks") from None


def view_key(array: NDArray[Any]) -> tuple[object, ...]:
    """Equal for arrays that are the same elements in the same order."""
    order = array.size if array.flags.c_contiguous else (array.shape, array.strides)
    return array.ctypes.data, order, array.dtype


def same_bytes(native: NDArray[Any], original: NDArray[Any]) -> bool:
    first, second = (
        np.ascontiguousarray(each, native.dtype).reshape(-1).view(np.uint8)
        for each in (native, original)
    )
    word = np.uint8 if len(first) % 8 else np.uint64
    pieces = (slice(start, start + _PIECE) for start in range(0, len(first), _PIECE))
    return all(np.array_equal(first[at].view(word), second[at].view(word)) for at in pieces)


def write_into(name: str, array: NDArray[Any], data: NDArray[Any]) -> None:
    """Give the caller's array what the kernel left in the copy of it."""
    if not array.flags.writeable:
        raise UsageError(f"the kernel writes {name}, but that array is read-only")
    array[...] = data.view(array.dtype.newbyteorder("=")).reshape(array.shape)


def _sharing_bytes(arrays: Mapping[str, NDArray[Any]]) -> list[list[str]]:
    """The names, grouped so that contiguous arrays which overlap stay together."""
    groups: list[list[str]] = []
    for name, array in arrays.items():
        touched = [
            group
            for group in groups
            if any(np.may_share_memory(array, arrays[other]) for other in group)
        ]
        groups = [group for group in groups if group not in touched]
        groups.append([*(other for group in touched for other in group), name])
    return groups
