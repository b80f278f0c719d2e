"""Where an operand's bytes lie, as a shape and strides, and how to read and write them."""

from functools import cached_property, lru_cache
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.memory.tensor import Tensor
from aicore_sim.machine.core import Core, Feeds
from aicore_sim.machine.memory.storage import CLEAN, Bytes, Memory
from aicore_sim.program.access import Access, merge_intervals

SIDE = 16
"""The rows of a fractal. Each is one block long."""
FRACTAL = SIDE * BLOCK

Axis = tuple[int, int]
"""A count, and a stride in bytes from start to start."""
Tagged = tuple[Bytes, Bytes | None]
"""Bytes, and their tags unless all are clean."""

_clean = lru_cache(maxsize=64)(bytearray)


class Layout:
    """Pieces of `length` bytes along some axes, the outermost first, from `offset` bytes into a
    tensor. Its bytes are an array whose shape is the axes' counts and then the length.

    No count may be 0, and no stride negative. A layout in GM counts from an `address` that comes
    with each use, so that all tiles share it.
    """

    def __init__(self, tensor: Tensor, *axes: Axis, length: int, offset: int = 0) -> None:
        self.allocation, self.itemsize = tensor.allocation, tensor.dtype.size
        self.space, self.dtype = tensor.allocation.memory.space, tensor.dtype
        self.feeds: Feeds | None = None
        self.axes, self.length, self.offset = axes, length, offset
        self.base = 0 if self.space >= 0 else tensor.address + offset
        self.shape = (*(count for count, _ in axes), length)
        self.nbytes = prod(self.shape)
        self.span = length + sum((count - 1) * stride for count, stride in axes)
        """From its first byte to its last."""
        self._strides = (*(stride for _, stride in axes), 1)
        self._piece = np.dtype(f"u{length}" if length in (1, 2, 4) else f"V{length}")
        first = max(self.allocation.start, 0)
        end = min(self.allocation.end, self.allocation.memory.size)
        self.inside = range(first - self.base, end - self.base - self.span + 1)
        """The addresses at which it is in bounds. Outside GM the address is always 0."""

    @cached_property
    def access(self) -> Access:
        """The bytes that it touches, in as few pieces as may be. In GM a piece stays a burst."""
        axes: list[Axis] = [] if self.space >= 0 else [(self.length, 1)]
        for count, stride in sorted(self.axes, key=lambda axis: axis[1]):
            if axes and stride == prod(axes[-1]):
                axes[-1] = axes[-1][0] * count, axes[-1][1]
            elif count > 1 and (stride or self.space >= 0):
                axes.append((count, stride))
        length = self.length if self.space >= 0 else axes.pop(0)[0]
        return self._as_access(axes[::-1], length)

    def load(self, core: Core, address: int = 0) -> Tagged:
        """The bytes may be shared with the memory. Junk among them gets this line's tag."""
        if core.traced:
            core.note_read(self.allocation, (self.in_order.at(address),), self.dtype, self.feeds)
        if (view := self._clean_view(self.memory(core), address)) is not None:
            return view, None
        data, tags = self.allocation.load(core, self.in_order.at(address), self.itemsize)
        return data.reshape(self.shape), None if tags is None else tags.reshape(self.shape)

    def store(self, core: Core, data: Bytes, tags: Bytes | None, address: int = 0) -> None:
        """The bytes may have any shape, so long as they come in its order."""
        memory = self.memory(core)
        if tags is not None or address not in self.inside or core.traced:
            flat_tags = None if tags is None else tags.ravel()
            memory.store(self.in_order.at(address), data.ravel(), flat_tags)
            if core.traced:
                core.note_write(self.allocation, (self.in_order.at(address),), self.dtype, False)
            return
        if (view := self._clean_view(memory, address)) is None:
            assert memory.tags is not None
            self._view(memory.tags, address)[...] = CLEAN
            view = self._view(memory.data, address)
        data, memory.stored = data.reshape(self.shape), True
        if self.length <= BLOCK and data.strides[-1] == 1:
            view.view(self._piece)[...] = data.view(self._piece)  # far quicker than short rows
        else:
            view[...] = data

    def overlaps_itself(self) -> bool:
        if self.access.count == 1 and not self.access.runs:
            return self.access.length < self.nbytes
        starts, ends = self.access.intervals()
        return int((ends - starts).sum()) < self.nbytes

    def memory(self, core: Core) -> Memory:
        return core.memories.get(self.space, self.allocation.memory)

    @cached_property
    def in_order(self) -> Access:
        """Its bytes in the order of its axes."""
        axes, length = [axis for axis in self.axes if axis[0] > 1], self.length
        while axes and axes[-1][1] == length:
            length *= axes.pop()[0]
        return self._as_access(axes, length)

    def _clean_view(self, memory: Memory, address: int) -> Bytes | None:
        """Its bytes, if they are in bounds and none is junk."""
        if (known := memory.clean_views.get(self)) is not None:
            return known
        if address not in self.inside:
            return None
        if memory.tags is not None and memory.tag_bytes is not None:
            dense = self.span == self.nbytes
            clean = dense and memory.tag_bytes.startswith(_clean(self.span), self.base + address)
            if not clean and self._view(memory.tags, address).any():
                return None
        view = self._view(memory.data, address)
        if self.space < 0:
            memory.remember_clean(self, view)
        return view

    def _view(self, array: Bytes, address: int) -> Bytes:
        return np.ndarray(self.shape, np.uint8, array, self.base + address, self._strides)

    def _as_access(self, axes: list[Axis], length: int) -> Access:
        (count, stride), *inner = axes or [(1, 0)]
        steps = ([at * step for at in range(times)] for times, step in inner)
        runs = tuple((sum(place), length) for place in product(*steps)) if inner else ()
        return Access(self.space, self.base, self.span - (count - 1) * stride, stride, count, runs)


class Scattered(Layout):
    """A source whose pieces no strides describe. Their addresses ascend, and there may be none."""

    def __init__(self, tensor: Tensor, addresses: NDArray[np.int64], length: int) -> None:
        first = int(addresses[0]) if len(addresses) else tensor.address
        super().__init__(tensor, (len(addresses), 0), length=length, offset=first - tensor.address)
        self.inside, self.access = range(0), Access(self.space, first, 0)
        if len(addresses):
            starts, ends = merge_intervals(addresses - first, addresses - first + length)
            runs = tuple(zip(starts.tolist(), (ends - starts).tolist(), strict=True))
            self.access = Access(self.space, first, int(ends[-1]), runs=runs if runs[1:] else ())
        self.in_order = self.access
