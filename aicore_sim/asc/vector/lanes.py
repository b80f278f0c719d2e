"""The one way in which vector calls address UB.

A call works in repeats of 256 bytes of its widest type. The core's mask says which lanes of each
repeat are active, or else how many elements there are in all. `Lanes` holds that choice, and turns
a tensor and its strides into an `Operand`: the exact bytes, and their values in lane order.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import index

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.language import BLOCK, REPEAT
from aicore_sim.asc.arguments import narrow, require
from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.memory.tensor import LocalTensor, whole
from aicore_sim.asc.vector.operands import Operand
from aicore_sim.machine.core import FULL_MASK, UB, Core
from aicore_sim.program.access import Access, Runs, Walk

Mask = int | Sequence[int]
"""The number of leading lanes, or two 64-bit words with one bit a lane, low word first."""

_MOST_REPEATS = 1 << 16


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
