"""The form of DataCopy that cuts a slice out of a tensor of several dimensions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import struct
from aicore_sim.machine.core import Core


@struct("{...}", integer="uint32_t")
@dataclass
class SliceInfo:
    """One dimension of a slice, innermost first, in elements; `stride` is a gap.

    In the innermost dimension each piece is `burst_len` blocks long. In the others it is one row.
    """

    start_index: int = 0
    end_index: int = BLOCK - 1
    stride: int = 0
    burst_len: int = BLOCK
    shape_value: int = 0


def slice_rows(
    core: Core, dst: Sequence[SliceInfo], src: Sequence[SliceInfo], itemsize: int
) -> Iterator[tuple[int, int, int]]:
    """For each row of a slice: its first element in dst and in src, and its number of pieces."""
    require(core, 0 < len(dst) == len(src) <= 8, "needs 1 to 8 dimensions, as many on each side")
    require(core, 0 < dst[0].burst_len == src[0].burst_len, "needs the same burst_len on each side")
    piece = src[0].burst_len * BLOCK // itemsize
    pieces = (src[0].end_index - src[0].start_index + 1 + src[0].stride) // (piece + src[0].stride)
    for to, from_ in zip(_row_starts(dst), _row_starts(src), strict=False):
        yield to, from_, pieces


def _row_starts(dimensions: Sequence[SliceInfo]) -> Iterator[int]:
    pitch, steps = dimensions[0].shape_value, []
    for outer in dimensions[1:]:
        indices = range(outer.start_index, outer.end_index + 1, outer.stride + 1)
        steps.append([pitch * index for index in indices])
        pitch *= outer.shape_value
    return (dimensions[0].start_index + sum(each) for each in product(*reversed(steps)))
