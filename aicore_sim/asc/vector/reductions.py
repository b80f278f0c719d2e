"""The instructions that reduce each repeat, block or pair of lanes to one result."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import float16, float32, uint32
from aicore_sim.arch.halves import through_floats, widened
from aicore_sim.arch.language import BLOCK, REPEAT
from aicore_sim.asc.arguments import require, require_same_type, require_type
from aicore_sim.asc.declarations import NAMES, Call, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.enums import ReduceOrder, ReduceType
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.lanes import Lanes, Mask
from aicore_sim.asc.vector.operands import Operand, issue
from aicore_sim.asc.vector.regions import address_of, pieces, rows, within
from aicore_sim.asc.vector.rounding import saturate
from aicore_sim.asc.vector.specials import CANONICALIZE
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Cost

FLOATS = float16, float32
SUM, MAX, MIN = ReduceType.SUM, ReduceType.MAX, ReduceType.MIN

Strides = tuple[int, int, int]
"""Between the destination's repeats, the source's blocks and the source's repeats."""

_ORDER = "order=ReduceOrder::ORDER_VALUE_INDEX"
_ORDERED = f"<T, is_set_mask=true>(..., {_ORDER})"
_BY_TYPE = "<reduce_type, T, U, is_set_mask=true>"


class Reduced(NamedTuple):
    """One entry for each group that has an active lane. `lanes` says where an extreme lay."""

    values: NDArray[Any]
    lanes: NDArray[np.intp]
    tags: Bytes | None


@dataclass
class Results:
    """The registers in which reductions leave their latest results."""

    extremes: tuple[ReduceType, Reduced] | None = None
    """The maxima or minima of whole repeats."""
    total: tuple[NDArray[Any], int] | None = None
    """The accumulator, and its tag."""
    passes: dict[int, Reduced] = field(default_factory=dict)
    """By turn, those of the call in progress."""


def folder(
    kind: ReduceType, lanes: Lanes, source: Operand, group: int
) -> Callable[[Core], Reduced]:
    """What reduces each `group` adjacent lanes of the source."""
    active = lanes.active().reshape(-1, group)
    active = active[active.any(axis=1)]
    counts, dense, groups = active.sum(axis=1), bool(active.all()), np.arange(len(active))
    # The place among the values of each group's active lanes. A short group repeats its last.
    starts = np.cumsum(counts) - counts
    places = starts[:, None] + np.minimum(np.arange(counts.max(initial=0)), counts[:, None] - 1)
    lane_of = active.nonzero()[1]
    source.feeds = places.__getitem__
    even = places.size == len(lane_of)
    best = np.ndarray.argmax if kind == MAX else np.ndarray.argmin  # NaN wins, and the first
    canonicalize, saturable = CANONICALIZE[source.dtype], source.dtype is float16
    add_pairs = through_floats(_add_pairs) if saturable else _add_pairs

    def add(core: Core) -> Reduced:
        sums, tags = source.load(core)
        if not dense:
            values, sums = sums, np.zeros(active.size, sums.dtype)
            sums[active.ravel()] = values
        clamps = saturable and core.saturates_halves
        while len(sums) > len(groups):
            sums = add_pairs(sums)
            if clamps:
                sums = saturate(sums, float16)
        canonicalize(sums)
        return Reduced(sums, groups, None if tags is None else tags[places].max(axis=1))

    def choose(core: Core) -> Reduced:
        values, tags = source.load(core)
        grid = values.reshape(places.shape) if even else values[places]
        winners = starts + best(widened(grid) if saturable else grid, 1)
        tags = None if tags is None else tags[places].max(axis=1)
        extremes = values[winners]
        if saturable and core.saturates_halves:
            extremes = saturate(extremes, float16)
        canonicalize(extremes)
        return Reduced(extremes, lane_of[winners], tags)

    return add if kind == SUM else choose


def _add_pairs(values: NDArray[Any]) -> NDArray[Any]:
    sums: NDArray[Any] = values[::2] + values[1::2]
    return sums


def reduce_repeats(
    core: Core,
    kind: ReduceType,
    lanes: Lanes,
    dst: LocalTensor,
    source: Operand,
    stride: int = 1,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
    turn: int = 0,
) -> None:
    """Issue one whole-repeat reduction. Its result stays in `Results.passes[turn]` too."""
    width = lanes.width
    only_value = kind == SUM or order == ReduceOrder.ORDER_ONLY_VALUE
    only_index = not only_value and order == ReduceOrder.ORDER_ONLY_INDEX
    if only_index:
        size, dst = uint32.size, dst.reinterpret_cast(uint32)
    else:
        size = width if only_value else 2 * width
    target = rows(dst, size, stride * size, lanes.repeats)
    fold, bits = folder(kind, lanes, source, lanes.per_repeat), np.dtype(f"u{width}")
    value_place, repeats = int(order == ReduceOrder.ORDER_INDEX_VALUE), lanes.repeats
    is_extreme, feeds = kind != SUM, source.feeds
    if feeds and not (only_value or only_index):
        source.feeds = lambda element: feeds(element // 2)

    def compute(core: Core) -> None:
        results = core.state(Results)
        results.passes[turn] = reduced = values, winners, tags = fold(core)
        if only_value:
            target.store(core, values, tags)
        elif only_index:
            target.store(core, winners.astype(np.uint32), tags)
        else:
            pairs = np.empty(2 * len(values), bits)
            pairs[value_place::2], pairs[1 - value_place :: 2] = values.view(bits), winners
            target.store(core, pairs, None if tags is None else tags.repeat(2))
        if is_extreme:
            results.extremes = kind, reduced

    issue(core, Cost.WHOLE_REDUCE, width, repeats, target, [source], compute, dst_alignment=size)


def _begin(
    call: Call,
    kind: ReduceType,
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeats: int,
    strides: Strides,
    is_set_mask: bool,
) -> tuple[Core, Lanes, Operand]:
    core = enter(NAMES[call])
    require(core, kind in (SUM, MAX, MIN), f"needs a ReduceType, not {kind!r}")
    require_same_type(core, dst.dtype, src.dtype)
    require_type(core, src.dtype, call)
    names = "dst_rep_stride", "src_blk_stride", "src_rep_stride"
    steps = [within(core, *each, 0xFFFF) for each in zip(names, strides, strict=True)]
    lanes = Lanes.masked(core, src.dtype.size, mask, repeats, is_set_mask)
    return core, lanes, lanes.operand(src, *steps[1:])


def _whole(
    call: Call,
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
    call: Call,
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
    fold, alignment = folder(kind, lanes, source, group), min(size, BLOCK)

    def compute(core: Core) -> None:
        values, _, tags = fold(core)
        target.store(core, values, tags)

    issue(core, cost, width, lanes.repeats, target, [source], compute, dst_alignment=alignment)


def _results(mask: int, group: int, width: int) -> Access:
    """The bytes that one repeat writes."""
    live = Lanes(width, 1, mask).active().reshape(-1, group).any(axis=1)
    return pieces(0, np.flatnonzero(live) * width, width)


@declare("WholeReduceSum", types=FLOATS)
@decoded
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
    _whole(whole_reduce_sum, SUM, dst, src, mask, repeat_time, strides, is_set_mask)


@declare("WholeReduceMax", _ORDERED, types=FLOATS)
@decoded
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
    _whole(whole_reduce_max, MAX, dst, src, mask, repeat_time, strides, is_set_mask, order)


@declare("WholeReduceMin", _ORDERED, types=FLOATS)
@decoded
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
    _whole(whole_reduce_min, MIN, dst, src, mask, repeat_time, strides, is_set_mask, order)


@declare("RepeatReduceSum", types=FLOATS)
@decoded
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
    _whole(repeat_reduce_sum, SUM, dst, src, mask, repeat_time, strides, is_set_mask)


@declare("ReduceRepeat", f"{_BY_TYPE}(dst, src: Local<U>, ..., {_ORDER})", types=FLOATS)
@decoded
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
    _whole(reduce_repeat, reduce_type, dst, src, mask, repeat_time, strides, is_set_mask, order)


@declare("BlockReduceSum", types=FLOATS)
@decoded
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
    _grouped(block_reduce_sum, SUM, dst, src, mask, repeat, strides, is_set_mask)


@declare("BlockReduceMax", types=FLOATS)
@decoded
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
    _grouped(block_reduce_max, MAX, dst, src, mask, repeat, strides, is_set_mask)


@declare("BlockReduceMin", types=FLOATS)
@decoded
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
    _grouped(block_reduce_min, MIN, dst, src, mask, repeat, strides, is_set_mask)


@declare("ReduceDataBlock", f"{_BY_TYPE}(dst, src: Local<U>, ...)", types=FLOATS)
@decoded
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
    _grouped(reduce_data_block, reduce_type, dst, src, mask, repeat_time, strides, is_set_mask)


@declare("PairReduceSum", types=FLOATS)
@decoded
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
    _grouped(pair_reduce_sum, SUM, dst, src, mask, repeat_time, strides, is_set_mask, pairs=True)


@declare("ReducePairElem", f"{_BY_TYPE}(dst, src: Local<U>, ...)", types=FLOATS)
@decoded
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
        reduce_pair_elem, reduce_type, dst, src, mask, repeat_time, strides, is_set_mask, pairs=True
    )
