"""The instructions that reduce each repeat, block or pair of lanes to one result."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import float16, float32, uint32
from aicore_sim.arch.language import BLOCK, REPEAT
from aicore_sim.asc.arguments import require, require_same_type, require_type, takes
from aicore_sim.asc.enums import ReduceOrder, ReduceType, SaturationMode
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.lanes import Lanes, Mask, Operand, issue
from aicore_sim.asc.vector.masks import saturates
from aicore_sim.asc.vector.regions import address_of, pieces, rows, within
from aicore_sim.asc.vector.rounding import saturate
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Cost

FLOATS = float16, float32
SUM, MAX, MIN = ReduceType.SUM, ReduceType.MAX, ReduceType.MIN
EXTREMES = "extremes"
"""The register that keeps the latest maxima or minima of whole repeats."""

Strides = tuple[int, int, int]
"""Between the destination's repeats, the source's blocks and the source's repeats."""


class Reduced(NamedTuple):
    """One entry for each group that has an active lane. `lanes` says where an extreme lay."""

    values: NDArray[Any]
    lanes: NDArray[np.intp]
    tags: Bytes | None


def clamps(core: Core, source: Operand) -> bool:
    """Whether every partial sum stops at the largest finite value."""
    return source.dtype is float16 and saturates(core, SaturationMode.FLOAT)


def fold(core: Core, kind: ReduceType, lanes: Lanes, source: Operand, group: int) -> Reduced:
    """Reduce each `group` adjacent lanes."""
    values, tags = source.load(core)
    active = lanes.active().reshape(-1, group)
    active = active[active.any(axis=1)]
    grid = np.full(active.shape, {SUM: 0, MAX: -np.inf, MIN: np.inf}[kind], values.dtype)
    grid[active] = values
    if tags is not None:
        marks = np.zeros(active.shape, np.uint8)
        marks[active] = tags
        tags = marks.max(axis=1)
    if kind == SUM:
        while grid.shape[1] > 1:
            grid = grid[:, ::2] + grid[:, 1::2]
            if clamps(core, source):
                grid = saturate(grid, float16)
        return Reduced(grid.ravel(), np.zeros(len(grid), np.intp), tags)
    best = grid.max(axis=1) if kind == MAX else grid.min(axis=1)
    winners = (active & ((grid == best[:, None]) | np.isnan(grid))).argmax(axis=1)
    return Reduced(grid[np.arange(len(grid)), winners], winners, tags)


def reduce_repeats(
    core: Core,
    kind: ReduceType,
    lanes: Lanes,
    dst: LocalTensor,
    source: Operand,
    stride: int = 1,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
) -> Reduced | None:
    """Issue one whole-repeat reduction. The result is None if nothing was computed."""
    width = lanes.width
    if kind == SUM or order == ReduceOrder.ORDER_ONLY_VALUE:
        size, order = width, ReduceOrder.ORDER_ONLY_VALUE
    elif order == ReduceOrder.ORDER_ONLY_INDEX:
        size, dst = uint32.size, dst.reinterpret_cast(uint32)
    else:
        size = 2 * width
    target = rows(dst, size, stride * size, lanes.repeats)
    if not issue(
        core, Cost.WHOLE_REDUCE, width, lanes.repeats, target, [source], dst_alignment=size
    ):
        return None
    reduced = values, winners, tags = fold(core, kind, lanes, source, lanes.per_repeat)
    if order == ReduceOrder.ORDER_ONLY_VALUE:
        target.store(values, tags)
    elif order == ReduceOrder.ORDER_ONLY_INDEX:
        target.store(winners.astype(np.uint32), tags)
    else:
        pair = [values, winners.astype(f"u{width}").view(values.dtype)]
        if order == ReduceOrder.ORDER_INDEX_VALUE:
            pair.reverse()
        target.store(np.stack(pair, axis=1), None if tags is None else tags.repeat(2))
    if kind != SUM:
        core.registers[EXTREMES] = kind, reduced
    return reduced


def _begin(
    call: str,
    kind: ReduceType,
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeats: int,
    strides: Strides,
    is_set_mask: bool,
) -> tuple[Core, Lanes, Operand]:
    core = enter(call)
    require(core, kind in (SUM, MAX, MIN), f"needs a ReduceType, not {kind!r}")
    require_same_type(core, dst.dtype, src.dtype)
    require_type(core, src.dtype, FLOATS)
    names = "dst_rep_stride", "src_blk_stride", "src_rep_stride"
    steps = [within(core, *each, 0xFFFF) for each in zip(names, strides, strict=True)]
    lanes = Lanes.masked(core, src.dtype.size, mask, repeats, is_set_mask)
    return core, lanes, lanes.operand(src, *steps[1:])


def _whole(
    call: str,
    kind: ReduceType,
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeats: int,
    strides: Strides,
    is_set_mask: bool,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
) -> None:
    core, lanes, source = _begin(call, kind, dst, src, mask, repeats, strides, is_set_mask)
    require(core, order in tuple(ReduceOrder), f"needs a ReduceOrder, not {order!r}")
    reduce_repeats(core, kind, lanes, dst, source, int(strides[0]), order)


def _grouped(
    call: str,
    kind: ReduceType,
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeats: int,
    strides: Strides,
    is_set_mask: bool = True,
    *,
    pairs: bool = False,
) -> None:
    """Reduce blocks or pairs. One with no active lane leaves its result's place untouched."""
    core, lanes, source = _begin(call, kind, dst, src, mask, repeats, strides, is_set_mask)
    require(core, kind == SUM or not pairs, "can only sum")
    width, base = lanes.width, address_of(dst)
    group = 2 if pairs else BLOCK // width
    size = REPEAT // group
    step = int(strides[0]) * size
    alike = lanes.repeats - (lanes.repeats > 0 and lanes.last != lanes.mask)
    accesses = []
    for first, count, bits in (0, alike, lanes.mask), (alike, lanes.repeats - alike, lanes.last):
        if count:
            row = _results(bits, group, width)
            start = base + first * step + row.base
            accesses.append(row._replace(base=start, stride=step, count=count))
    walk = Walk(base, 1, step // BLOCK, 0xF if pairs else 1)
    target = Operand(dst, tuple(accesses), walk)
    cost = Cost.ADD if pairs else Cost.BLOCK_REDUCE
    if issue(core, cost, width, lanes.repeats, target, [source], dst_alignment=min(size, BLOCK)):
        values, _, tags = fold(core, kind, lanes, source, group)
        target.store(values, tags)


@lru_cache(maxsize=1024)
def _results(mask: int, group: int, width: int) -> Access:
    """The bytes that one repeat writes."""
    live = Lanes(width, 1, mask).active().reshape(-1, group).any(axis=1)
    return pieces(0, np.flatnonzero(live) * width, width)


@takes(*FLOATS)
def whole_reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    """The sum of each repeat, added as a tree of neighbours."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _whole("WholeReduceSum", SUM, dst, src, mask, repeat_time, strides, is_set_mask)


@takes(*FLOATS)
def whole_reduce_max(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
    is_set_mask: bool = True,
) -> None:
    """The maximum of each repeat, and the first lane that holds it as raw bits."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _whole("WholeReduceMax", MAX, dst, src, mask, repeat_time, strides, is_set_mask, order)


@takes(*FLOATS)
def whole_reduce_min(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
    is_set_mask: bool = True,
) -> None:
    """The minimum of each repeat, and the first lane that holds it as raw bits."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _whole("WholeReduceMin", MIN, dst, src, mask, repeat_time, strides, is_set_mask, order)


@takes(*FLOATS)
def repeat_reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    repeat_time: int,
    mask: Mask,
    dst_blk_stride: int,
    src_blk_stride: int,
    dst_rep_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    """The sum of each repeat, as whole_reduce_sum; dst_blk_stride has no effect."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _whole("RepeatReduceSum", SUM, dst, src, mask, repeat_time, strides, is_set_mask)


@takes(*FLOATS)
def reduce_repeat(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
    *,
    reduce_type: ReduceType,
    is_set_mask: bool = True,
) -> None:
    """The sum, maximum or minimum of each repeat."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _whole("ReduceRepeat", reduce_type, dst, src, mask, repeat_time, strides, is_set_mask, order)


@takes(*FLOATS)
def block_reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    repeat: int,
    mask: Mask,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    """The sum of each 32-byte block."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _grouped("BlockReduceSum", SUM, dst, src, mask, repeat, strides, is_set_mask)


@takes(*FLOATS)
def block_reduce_max(
    dst: LocalTensor,
    src: LocalTensor,
    repeat: int,
    mask: Mask,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    """The maximum of each 32-byte block."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _grouped("BlockReduceMax", MAX, dst, src, mask, repeat, strides, is_set_mask)


@takes(*FLOATS)
def block_reduce_min(
    dst: LocalTensor,
    src: LocalTensor,
    repeat: int,
    mask: Mask,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    """The minimum of each 32-byte block."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _grouped("BlockReduceMin", MIN, dst, src, mask, repeat, strides, is_set_mask)


@takes(*FLOATS)
def reduce_data_block(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    *,
    reduce_type: ReduceType,
    is_set_mask: bool = True,
) -> None:
    """The sum, maximum or minimum of each 32-byte block."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _grouped("ReduceDataBlock", reduce_type, dst, src, mask, repeat_time, strides, is_set_mask)


@takes(*FLOATS)
def pair_reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    repeat_time: int,
    mask: Mask,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    """The sum of each even lane and the next."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _grouped("PairReduceSum", SUM, dst, src, mask, repeat_time, strides, is_set_mask, pairs=True)


@takes(*FLOATS)
def reduce_pair_elem(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    *,
    reduce_type: ReduceType = SUM,
    is_set_mask: bool = True,
) -> None:
    """The sum of each even lane and the next."""
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _grouped(
        "ReducePairElem", reduce_type, dst, src, mask, repeat_time, strides, is_set_mask, pairs=True
    )
