"""ReduceSum, ReduceMax and ReduceMin: software sequences that bring a tensor down to one value.

Each ends on Scalar, which waits for V and then stores the result. Nothing later in the kernel is
dispatched until V has drained.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.dtypes import DataType, data_type, float16
from aicore_sim.arch.language import BLOCK, REPEAT, round_up
from aicore_sim.asc.arguments import require, require_same_type, require_type
from aicore_sim.asc.declarations import NAMES, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.enums import ReduceType
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.lanes import Lanes, Mask
from aicore_sim.asc.vector.operands import issue
from aicore_sim.asc.vector.reductions import FLOATS, MAX, MIN, SUM, Results, folder, reduce_repeats
from aicore_sim.asc.vector.regions import address_of, barrier, within
from aicore_sim.asc.vector.rounding import saturate
from aicore_sim.asc.vector.specials import CANONICALIZE
from aicore_sim.machine.core import UB, Core, enter
from aicore_sim.machine.memory.storage import CLEAN, Bytes, ValuesNeeded
from aicore_sim.machine.scalar.stand_ins import STAND_IN
from aicore_sim.program.access import Access
from aicore_sim.program.op import Cost, Kind, Op, ScalarWork

T = TypeVar("T")

_EVEN_LANES = int("01" * 64, 2)
_MOST = 0xFFFF

_TYPES = FLOATS
_EXTREME = (
    "<T>(dst, src, shared_tmp_buffer, count, cal_index=false)",
    "<T>(..., cal_index=false)",
)
_VALUE_AND_INDEX = "<dtype>(value: out dtype, index: out dtype)"


@declare(
    "ReduceSum",
    "<T, is_set_mask=true>(dst, src, shared_tmp_buffer, count)",
    "<T>(...)",
    types=_TYPES,
)
@decoded
def reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    shared_tmp_buffer: LocalTensor,
    mask: Mask | None = None,
    repeat_time: int | None = None,
    src_rep_stride: int | None = None,
    *,
    count: int | None = None,
    is_set_mask: bool = True,
) -> None:
    """dst[0] = the sum of `count` elements, or of those under a mask.

    A repeat is added as a tree. The count form then adds the repeats in turn, and the mask form
    as another tree, so the two may round differently.
    """
    core = enter(NAMES[reduce_sum])
    lanes = _lanes(
        core, dst, src, mask if count is None else count, repeat_time, src_rep_stride, is_set_mask
    )
    if not lanes.repeats:
        return
    if src_rep_stride is not None:
        _in_passes(core, SUM, lanes, dst, src, shared_tmp_buffer, src_rep_stride, False)
        return
    source = lanes.operand(src)
    fold = folder(SUM, lanes, source, lanes.per_repeat)

    def accumulate(core: Core) -> None:
        sums, _, tags = fold(core)
        total = np.add.accumulate(sums)[-1:]
        if core.saturates_halves and source.dtype is float16:
            total = sums[:1]
            for addend in sums[1:]:
                total = saturate(total + addend, float16)
        CANONICALIZE[source.dtype](total)
        core.state(Results).total = total, _worst(tags)

    def result(results: Results) -> tuple[bytes, int]:
        assert results.total is not None
        total, tag = results.total
        return total.tobytes(), tag

    issue(core, Cost.WHOLE_REDUCE, lanes.width, lanes.repeats, None, [source], accumulate)
    _finish(core, dst, 1, result)


@declare("ReduceMax", *_EXTREME, types=_TYPES)
@decoded
def reduce_max(
    dst: LocalTensor,
    src: LocalTensor,
    shared_tmp_buffer: LocalTensor,
    mask: Mask | None = None,
    repeat_time: int | None = None,
    src_rep_stride: int | None = None,
    cal_index: bool = False,
    *,
    count: int | None = None,
) -> None:
    """dst[0] = the maximum; with `cal_index`, dst[1] = its first index as raw bits."""
    extent = mask if count is None else count
    _extreme(
        enter(NAMES[reduce_max]),
        MAX,
        dst,
        src,
        shared_tmp_buffer,
        extent,
        repeat_time,
        src_rep_stride,
        cal_index,
    )


@declare("ReduceMin", *_EXTREME, types=_TYPES)
@decoded
def reduce_min(
    dst: LocalTensor,
    src: LocalTensor,
    shared_tmp_buffer: LocalTensor,
    mask: Mask | None = None,
    repeat_time: int | None = None,
    src_rep_stride: int | None = None,
    cal_index: bool = False,
    *,
    count: int | None = None,
) -> None:
    """dst[0] = the minimum; with `cal_index`, dst[1] = its first index as raw bits."""
    extent = mask if count is None else count
    _extreme(
        enter(NAMES[reduce_min]),
        MIN,
        dst,
        src,
        shared_tmp_buffer,
        extent,
        repeat_time,
        src_rep_stride,
        cal_index,
    )


@declare("GetAccVal", "<dtype>() -> dtype", types=_TYPES)
def get_acc_val(dtype: DataType | None = None) -> Any:
    """The result of the latest count-form reduce_sum."""
    return _accumulated(enter(NAMES[get_acc_val]), dtype)


def accumulator_bits() -> int:
    """GetAccVal with no type, which C++ has."""
    return int.from_bytes(_accumulated(enter(NAMES[get_acc_val]), None).tobytes(), "little")


@declare("GetReduceRepeatSumSpr", "<dtype>() -> dtype", types=_TYPES)
def get_reduce_repeat_sum_spr(dtype: DataType | None = None) -> Any:
    """The result of the latest count-form reduce_sum."""
    return _accumulated(enter(NAMES[get_reduce_repeat_sum_spr]), dtype)


@declare("GetReduceMaxMinCount", _VALUE_AND_INDEX, types=_TYPES)
def get_reduce_max_min_count(dtype: DataType | None = None) -> tuple[Any, Any]:
    """The extreme over all repeats of the latest maximum or minimum, and its index as raw bits."""
    return _overall_extreme(enter(NAMES[get_reduce_max_min_count]), dtype)


@declare("GetReduceRepeatMaxMinSpr", _VALUE_AND_INDEX, types=_TYPES)
def get_reduce_repeat_max_min_spr(dtype: DataType | None = None) -> tuple[Any, Any]:
    """The extreme over all repeats of the latest maximum or minimum, and its index as raw bits."""
    return _overall_extreme(enter(NAMES[get_reduce_repeat_max_min_spr]), dtype)


def _read_register(core: Core, contents: T | None, writer: str) -> T:
    """Wait for V, and take what the call `writer` left in one of its registers."""
    if not core.values:
        raise ValuesNeeded
    require(core, contents is not None, f"has nothing to read before {writer} has run")
    assert contents is not None
    core.handshake("V_S")
    return contents


def _lanes(
    core: Core,
    dst: LocalTensor,
    src: LocalTensor,
    extent: Any,
    repeats: int | None,
    stride: int | None,
    is_set_mask: bool = True,
) -> Lanes:
    """`extent` is a count, or a mask if repeats and a stride come with it."""
    require_same_type(core, dst.dtype, src.dtype)
    require_type(core, src.dtype, _TYPES)
    if extent is None or (repeats is None) != (stride is None):
        raise TypeError(f"{core.call} takes a count, or a mask, repeat_time and src_rep_stride")
    width = src.dtype.size
    if repeats is None or stride is None:
        return Lanes.counted(core, width, extent, is_set_mask)
    within(core, "src_rep_stride", stride, _MOST)
    lanes = Lanes.masked(core, width, extent, 1, is_set_mask)
    if core.mask_is_count:
        return lanes
    return Lanes(width, within(core, "repeat_time", repeats, _MOST), lanes.mask)


def _extreme(
    core: Core,
    kind: ReduceType,
    dst: LocalTensor,
    src: LocalTensor,
    tmp: LocalTensor,
    extent: Mask | None,
    repeats: int | None,
    stride: int | None,
    with_index: bool,
) -> None:
    if stride is None and repeats is not None:  # the count form, with cal_index by position
        repeats, with_index = None, bool(repeats)
    lanes = _lanes(core, dst, src, extent, repeats, stride)
    if lanes.repeats:
        _in_passes(core, kind, lanes, dst, src, tmp, stride, with_index)


def _in_passes(
    core: Core,
    kind: ReduceType,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    tmp: LocalTensor,
    stride: int | None,
    with_index: bool,
) -> None:
    """Reduce each repeat into `tmp`, then those results, and so on until one is left."""
    require_same_type(core, src.dtype, tmp.dtype)
    width, per_repeat = lanes.width, lanes.per_repeat
    slots = 1 if kind == SUM else 2  # an extreme is followed by its lane
    source = lanes.operand(src, 1, stride)
    spacing = source.walk.repeat_stride * BLOCK // width
    reduce_repeats(core, kind, lanes, tmp, source)
    last = 0
    while lanes.repeats > 1:
        barrier(core)
        filled = lanes.repeats * slots
        lanes = Lanes.of_count(width, filled)
        if kind != SUM:
            lanes = Lanes(width, lanes.repeats, _EVEN_LANES, lanes.last & _EVEN_LANES)
        source = lanes.operand(tmp)
        if with_index:  # every pass is kept, to trace the winner back through them
            tmp = tmp[round_up(filled * width) // width :]
        last += 1
        reduce_repeats(core, kind, lanes, tmp, source, turn=last)

    def result(results: Results) -> tuple[bytes, int]:
        values, _, tags = results.passes[last]
        data = values.tobytes()
        if with_index:
            repeat = 0
            for turn in range(last, 0, -1):
                repeat = (repeat * per_repeat + int(results.passes[turn].lanes[repeat])) // slots
            lane = int(results.passes[0].lanes[repeat])
            data += _raw(repeat * spacing + lane, values.dtype).tobytes()
        return data, _worst(tags)

    _finish(core, dst, 1 + with_index, result)


def _finish(
    core: Core, dst: LocalTensor, count: int, result: Callable[[Results], tuple[bytes, int]]
) -> None:
    """Scalar stores `count` elements. `result` gives their bytes and their tag."""
    buffer, base, dtype, width = dst.allocation, address_of(dst), dst.dtype, dst.dtype.size
    buffer.check_alignment(core, base, count * width)
    for start in range(0, count * width, width):
        buffer.check(core, Access(UB, base + start, width), write=True)

    nbytes, span = (
        count * width,
        (UB, min(buffer.start, base), max(buffer.end, base + count * width)),
    )
    writes, work = (Access(UB, base, nbytes),), ScalarWork(count)
    row = core.table.row(Op(Kind.SCALAR_ACCESS, SCALAR, core.call, core.where, (), writes, work))

    def store(core: Core) -> None:
        core.sync.before_scalar_access(*span, True)
        core.rows += row
        if core.values:
            core.ub.store_element(base, *result(core.state(Results)))
            if core.traced:
                core.note_total(buffer, writes[0], dtype)

    core.handshake("V_S")
    core.do(store)
    core.handshake("S_V")
    core.handshake("S_MTE3")
    if not core.sync.enabled:
        # The flags above are no promise of the interface, which makes this a vector call's result.
        written = Lanes.of_count(width, count).operand(dst)
        issue(core, Cost.SIMPLE, width, 0, written, (), dst_alignment=width)


def _accumulated(core: Core, dtype: DataType | None) -> Any:
    if not core.values:
        core.handshake("V_S")
        core.journal.stand_ins[core.where] = None
        return data_type("float32" if dtype is None else dtype).numpy.type(STAND_IN)
    total, tag = _read_register(core, core.state(Results).total, "the count form of ReduceSum")
    _take(core, total, tag, dtype)
    core.note_total_taken()
    return total[0]


def _overall_extreme(core: Core, dtype: DataType | None) -> tuple[Any, Any]:
    extremes = core.state(Results).extremes
    kind, (values, lanes, tags) = _read_register(core, extremes, "a maximum or minimum of repeats")
    _take(core, values, _worst(tags), dtype)
    repeat = int(values.argmax() if kind == MAX else values.argmin())
    position = repeat * REPEAT // values.itemsize + int(lanes[repeat])
    return values[repeat], _raw(position, values.dtype)[0]


def _take(core: Core, values: NDArray[Any], tag: int, dtype: DataType | None) -> None:
    """The kernel is about to act on a register's value, so junk in it is an error."""
    held = data_type(values.dtype)
    asked = held if dtype is None else data_type(dtype)
    require(core, asked is held, f"asks for {asked}, but the reduction was of {held}")
    if tag:
        core.origins.report(tag, "Scalar takes the value", (core.where, "Scalar reads it"))


def _raw(position: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    return np.array([position]).astype(f"u{dtype.itemsize}").view(dtype)


def _worst(tags: Bytes | None) -> int:
    return CLEAN if tags is None else int(tags.max())
