"""Which bytes an instruction touches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.language import BLOCKS_PER_REPEAT

Runs = tuple[tuple[int, int], ...]

_new = tuple.__new__


class Access(NamedTuple):
    """`count` rows of `length` bytes, whose starts lie `stride` bytes apart.

    A masked or block-strided row is not touched whole. `runs` then gives the (offset, length)
    pieces that are, in lane order; they may repeat. A faulty kernel's access may reach outside
    its space, on either side. A space below 0 is one of the core's own memories, and any other
    is an index into the regions of GM.
    """

    space: int
    base: int
    length: int
    stride: int = 0
    count: int = 1  # type: ignore[assignment]
    runs: Runs = ()

    @property
    def in_gm(self) -> bool:
        return self.space >= 0

    def at(self, offset: int) -> "Access":
        """An Op's access as one instruction makes it: in GM, `offset` bytes further on."""
        space, base, length, stride, count, runs = self
        if space < 0:
            return self
        return _new(Access, (space, base + offset, length, stride, count, runs))

    @property
    def end(self) -> int:
        return self.base + (self.count - 1) * self.stride + self.length

    @property
    def nbytes(self) -> int:
        """Bytes moved; one that is touched twice counts twice."""
        return self.count * (sum(size for _, size in self.runs) if self.runs else self.length)

    def overlaps(self, other: "Access") -> bool:
        """By their extents, so the gaps between rows count too."""
        return self.space == other.space and self.base < other.end and other.base < self.end

    def intervals(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The starts and ends of the bytes touched: sorted, disjoint and not adjacent."""
        offsets, sizes = np.array(self.runs or ((0, self.length),), np.int64).T
        starts = (self.base + self.stride * np.arange(self.count))[:, None] + offsets
        return merge_intervals(starts.ravel(), (starts + sizes).ravel())


def merge_intervals(
    starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    gaps = starts[1:] > ends[:-1]
    return starts[np.r_[True, gaps]], ends[np.r_[gaps, True]]


class Walk(NamedTuple):
    """How a vector operand steps through UB, which is all that the banks care about.

    Block b of repeat r lies at `address + 32 * (r * repeat_stride + b * block_stride)`. Bit b of
    `blocks` is set when block b of a repeat holds an active lane.
    """

    address: int
    block_stride: int = 1
    repeat_stride: int = BLOCKS_PER_REPEAT
    blocks: int = 0xFF
