"""The one way in which vector calls address UB.

A call works in repeats of 256 bytes of its widest type. The core's mask says which lanes of each
repeat are active, or else how many elements there are in all. `Lanes` holds that choice, and turns
a tensor and its strides into an `Operand`: the exact bytes, and their values in lane order.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.language import BLOCK, REPEAT
from aicore_sim.asc.arguments import narrow, require
from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.memory.tensor import LocalTensor, whole
from aicore_sim.machine.core import FULL_MASK, Core
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.program.access import UB, Access, Runs, Walk
from aicore_sim.program.instruction import Pipe, Vector
from aicore_sim.program.op import Cost

Mask = int | Sequence[int]
"""The number of leading lanes, or two 64-bit words with one bit a lane, low word first."""

_V = Pipe.V
_BYTE = np.dtype(np.uint8)
_MOST_REPEATS = 1 << 16


class Operand:
    """The elements of one tensor that one instruction reads or writes."""

    __slots__ = ("_values", "accesses", "allocation", "dtype", "sound", "walk")

    def __init__(self, tensor: LocalTensor, accesses: tuple[Access, ...], walk: Walk) -> None:
        self.allocation = tensor.allocation
        self.dtype = tensor.dtype
        self.accesses = accesses
        self.walk = walk
        self.sound = False
        """Known to be aligned and in bounds, so that a loop is not checked again."""
        self._values: NDArray[Any] | None = None
        """Its elements in UB itself, once they are known to be one sound stretch."""

    def check(self, core: Core, *, write: bool, alignment: int = BLOCK) -> None:
        allocation = self.allocation
        self.sound = self.walk.address % BLOCK == 0
        for access in self.accesses:
            allocation.check(core, access, write=write)
            self.sound &= allocation.start <= access.base and access.end <= allocation.end
        allocation.check_alignment(core, self.walk.address, alignment)

    def load(self, core: Core) -> tuple[NDArray[Any], Bytes | None]:
        """The values, which may be a view of UB, and a tag for each unless all are clean."""
        if (values := self._in_place()) is not None:
            return values, None
        size = self.dtype.size
        if len(self.accesses) == 1:
            data, tags = self.allocation.load(core, self.accesses[0], size)
        else:
            parts = [self.allocation.load(core, access, size) for access in self.accesses]
            data = np.concatenate([part for part, _ in parts])
            tags = None
            if any(marks is not None for _, marks in parts):
                tags = np.concatenate([np.zeros_like(p) if m is None else m for p, m in parts])
        if tags is not None:
            tags = tags.reshape(-1, size).max(axis=1)
        if self.dtype.bits == 4:  # two to a byte, the low half first
            data = np.stack([data & 15, data >> 4], axis=1).ravel()
            tags = None if tags is None else tags.repeat(2)
        return data.view(self.dtype.numpy), tags

    def store(self, values: NDArray[Any], tags: Bytes | None = None) -> None:
        """`values` must be of this operand's type, one for each active lane."""
        if tags is None and (target := self._in_place()) is not None:
            target[...] = values.ravel().view(target.dtype)
            return
        data = values.ravel().view(_BYTE)
        if self.dtype.bits == 4:
            data = (data[::2] & 15 | data[1::2] << 4).astype(np.uint8)
            tags = None if tags is None else np.maximum(tags[::2], tags[1::2])
        if tags is not None:
            tags = np.repeat(tags, self.dtype.size)
        if len(self.accesses) == 1:
            self.allocation.memory.store(self.accesses[0], data, tags)
            return
        data, start = data.copy(), 0
        for access in self.accesses:
            part = slice(start, start := start + access.nbytes)
            self.allocation.memory.store(access, data[part], None if tags is None else tags[part])

    def _in_place(self) -> NDArray[Any] | None:
        """A view of the elements, if they are one stretch that needs no check and no tags."""
        if not self.sound or len(self.accesses) != 1:
            return None
        data = self.allocation.memory.clean_stretches.get(self.accesses[0])
        if data is None or self.dtype.bits == 4:
            return None
        if self._values is None:
            self._values = data.view(self.dtype.numpy)
        return self._values


class Lanes:
    """The active lanes of one instruction.

    It has `repeats` repeats of `per_repeat` lanes. `mask` has a bit for each active lane, and
    `last` is the same for the final repeat, which a count may leave partial.
    """

    __slots__ = ("last", "mask", "per_repeat", "repeats", "width")

    def __init__(self, width: int, repeats: int, mask: int, last: int | None = None) -> None:
        self.width = width
        self.per_repeat = REPEAT // width
        self.mask = mask & ((1 << self.per_repeat) - 1)
        self.last = self.mask if last is None else last
        self.repeats = repeats if self.mask else 0

    @classmethod
    def of_count(cls, width: int, count: int) -> "Lanes":
        repeats, spare = divmod(count - 1, REPEAT // width)
        return cls(width, repeats + 1, -1, (2 << spare) - 1)

    @classmethod
    def counted(cls, core: Core, width: int, count: int, is_set_mask: bool = True) -> "Lanes":
        """The count form. It leaves the core in normal mode with a full mask."""
        if not is_set_mask:
            return cls._of_core(core, width, 1)
        core.mask, core.mask_is_count, core.counted = FULL_MASK, False, True
        return cls._of_checked_count(core, width, index(count))

    @classmethod
    def masked(
        cls, core: Core, width: int, mask: Mask, repeat_times: int, is_set_mask: bool = True
    ) -> "Lanes":
        """The mask forms. They leave their mask set; in counter mode it is taken as a count."""
        if is_set_mask:
            set_mask(core, width, mask)
        return cls._of_core(core, width, narrow(core, "repeat_times", repeat_times, 8))

    @classmethod
    def _of_core(cls, core: Core, width: int, repeats: int) -> "Lanes":
        if core.mask_is_count:
            return cls._of_checked_count(core, width, core.mask & 0xFFFF_FFFF)
        return cls(width, repeats, core.mask)

    @classmethod
    def _of_checked_count(cls, core: Core, width: int, count: int) -> "Lanes":
        if not 0 <= count * width <= _MOST_REPEATS * REPEAT:
            require(core, count >= 0, f"is given a negative count, {count}")
            raise core.halt("out-of-bounds", f"{core.call} over {count} elements far outruns UB")
        return cls.of_count(width, count)

    def active(self) -> NDArray[np.bool_]:
        """One row for each repeat and one column for each lane. Values come in this order."""
        rows = np.tile(_bits(self.mask, self.per_repeat), (self.repeats, 1))
        rows[-1:] = _bits(self.last, self.per_repeat)
        return rows

    def operand(
        self, tensor: LocalTensor, block_stride: int = 1, repeat_stride: int | None = None
    ) -> Operand:
        """Strides count blocks, from start to start. By default the elements are contiguous."""
        if not isinstance(tensor, LocalTensor):
            raise TypeError(f"vector calls work on LocalTensors, not on {type(tensor).__name__}")
        bits, base = tensor.dtype.bits, tensor.address
        step = self.per_repeat * bits // 8 if repeat_stride is None else repeat_stride * BLOCK
        offset, length, runs, blocks = _row(self.mask, bits, block_stride)
        walk = Walk(base, block_stride, step // BLOCK, blocks)
        if not self.repeats:
            return Operand(tensor, (), walk)
        full = self.repeats - 1
        last_offset, last_length, last_runs, _ = _row(self.last, bits, block_stride)
        accesses: tuple[Access, ...]
        if length == step and not runs:
            accesses = (Access(UB, base + offset, full * step + last_length),)
        elif self.last == self.mask:
            accesses = (Access(UB, base + offset, length, step, self.repeats, runs),)
        else:
            tail = Access(UB, base + full * step + last_offset, last_length, 0, 1, last_runs)
            body = Access(UB, base + offset, length, step, full, runs)
            accesses = (body, tail) if full else (tail,)
        return Operand(tensor, accesses, walk)

    def one_by_one(self, operand: Operand) -> Iterator[Operand]:
        """An operand's repeats, each as an operand of its own."""
        tensor, walk = whole(operand.allocation, operand.dtype, TPosition.VECCALC), operand.walk
        for repeat in range(self.repeats):
            lanes = Lanes(self.width, 1, self.last if repeat == self.repeats - 1 else self.mask)
            address = walk.address + repeat * walk.repeat_stride * BLOCK
            yield lanes.operand(tensor.view(address, 0, tensor.dtype), walk.block_stride)


def set_mask(core: Core, width: int, mask: Mask) -> None:
    if isinstance(mask, Sequence):
        low, high = (*mask, 0)[:2]
        core.mask = index(low) % (1 << 64) | index(high) % (1 << 64) << 64
        return
    lanes = index(mask)
    require(core, lanes >= 0, f"is given a negative mask, {lanes}")
    core.mask = lanes if core.mask_is_count else (1 << min(lanes, REPEAT // width)) - 1


class Operands:
    """All that one instruction touches."""

    __slots__ = ("_allocations", "_reads", "_walks", "_writes", "dst", "sources")

    def __init__(self, dst: Operand | None, sources: Sequence[Operand]) -> None:
        self.dst, self.sources = dst, sources
        self._reads: tuple[Access, ...] = ()
        self._walks: tuple[Walk, ...] = ()
        self._allocations = []
        for source in sources:
            self._reads += source.accesses
            self._walks += (source.walk,)
            self._allocations.append(source.allocation)
        self._writes = () if dst is None else dst.accesses
        if dst is not None:
            self._allocations.append(dst.allocation)

    def issue(
        self, core: Core, cost: Cost, width: int, repeats: int, dst_alignment: int = BLOCK
    ) -> bool:
        """Check the instruction and add it to the stream. True if it has values to compute."""
        for source in self.sources:
            if not source.sound or source.allocation.freed_at:
                source.check(core, write=False)
        walk = None
        if (dst := self.dst) is not None:
            walk = dst.walk
            if not dst.sound or dst.allocation.freed_at:
                dst.check(core, write=True, alignment=dst_alignment)
        walks, reads, writes = self._walks, self._reads, self._writes
        call, tile = core.call, core.tile(self._allocations)
        vector = Vector(
            _V, call, core.where, cost, width, repeats, walks, walk, reads, writes, tile
        )
        vector.counted, core.counted = core.counted, False
        core.sync.emit_vector(vector)
        if not core.values:
            core.ub.skipped = True
        return core.values and repeats > 0


def issue(
    core: Core,
    cost: Cost,
    width: int,
    repeats: int,
    dst: Operand | None,
    sources: Sequence[Operand],
    *,
    dst_alignment: int = BLOCK,
) -> bool:
    """For operands that are used only once."""
    return Operands(dst, sources).issue(core, cost, width, repeats, dst_alignment)


def worst(*tags: Bytes | None) -> Bytes | None:
    """The tags of a result whose every lane depends on that lane of each source."""
    found = [marks for marks in tags if marks is not None]
    return np.maximum.reduce(found) if found else None


def _bits(mask: int, lanes: int) -> NDArray[np.bool_]:
    data = np.frombuffer(mask.to_bytes(REPEAT // 8, "little"), np.uint8)
    return np.unpackbits(data, count=lanes, bitorder="little").view(np.bool_)


@lru_cache(maxsize=4096)
def _row(mask: int, bits: int, block_stride: int) -> tuple[int, int, Runs, int]:
    """One repeat's bytes: their offset, their extent, their runs if not whole, and their blocks."""
    pieces: list[list[int]] = []
    blocks = 0
    for lane in range(mask.bit_length()):
        if mask >> lane & 1 and lane * bits % 8 == 0:
            block, within = divmod(lane * bits // 8, BLOCK)
            blocks |= 1 << block
            start, size = block * block_stride * BLOCK + within, max(bits // 8, 1)
            if pieces and sum(pieces[-1]) == start:
                pieces[-1][1] += size
            else:
                pieces.append([start, size])
    offset = min((start for start, _ in pieces), default=0)
    length = max(map(sum, pieces), default=0) - offset
    runs = tuple((start - offset, size) for start, size in pieces) if len(pieces) > 1 else ()
    return offset, length, runs, blocks
