"""Cast, the calls that end in one, and Scalar's own conversions."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from aicore_sim.arch.dtypes import (
    DataType,
    bfloat16,
    data_type,
    float16,
    float32,
    int4,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint64,
)
from aicore_sim.arch.scalars import from_bytes, to_element
from aicore_sim.asc.arguments import require, require_same_type, require_type, warn_of_no_elements
from aicore_sim.asc.declarations import NAMES, Overload, count_and_mask, declare, struct
from aicore_sim.asc.decode import decoded, vector_only
from aicore_sim.asc.enums import RoundMode, SaturationMode
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.elementwise import MIXED, Array, VectorCall, publish, rectify
from aicore_sim.asc.vector.forms import BinaryRepeatParams, UnaryRepeatParams, address
from aicore_sim.asc.vector.lanes import Lanes, Mask
from aicore_sim.asc.vector.masks import enter_setter, saturates
from aicore_sim.asc.vector.operands import issue, worst
from aicore_sim.asc.vector.reserved import overwrite_reserved
from aicore_sim.asc.vector.rounding import convert, to_whole
from aicore_sim.machine.core import Core, current, enter
from aicore_sim.program.op import Cost

Pair = tuple[DataType, DataType]

_NONE, _RINT, _FLOOR, _CEIL, _ROUND, _TRUNC, _ODD = RoundMode
_FIVE = _RINT, _FLOOR, _CEIL, _ROUND, _TRUNC

CASTS: dict[Pair, tuple[RoundMode, ...]] = {
    (float32, float16): tuple(RoundMode),
    **{(float32, to): _FIVE for to in (float32, bfloat16, int16, int32, int64)},
    (float16, float32): (_NONE,),
    **{(float16, to): _FIVE for to in (int16, int32)},
    **{(float16, to): (_NONE, *_FIVE) for to in (int4, int8, uint8)},
    (bfloat16, float32): (_NONE,),
    (bfloat16, int32): _FIVE,
    **{(source, float16): (_NONE,) for source in (int4, int8, uint8)},
    (int16, float16): (_NONE, *_FIVE),
    (int16, float32): (_NONE,),
    (int32, float16): tuple(RoundMode),
    (int32, float32): (_NONE, *_FIVE),
    **{(int32, to): (_NONE,) for to in (int16, int64)},
    (int64, float32): _FIVE,
    (int64, int32): (_NONE,),
}
"""The modes that each source and destination type allow."""

_SCALAR_CASTS = {float16: (_ODD,), int32: (_RINT, _FLOOR, _CEIL, _ROUND)}
_DEQ_LANES = 16

_FROM_INT32 = (
    "<is_set_mask>(dst: Local<half>, src0: Local<int32_t>, src1: Local<int32_t>, mask, ...)"
)


@declare(
    "Cast",
    *count_and_mask("dst, src: Local<U>, round_mode", "T, U"),
    types=tuple(dict.fromkeys(source for source, _ in CASTS)),
)
@decoded
def cast(
    dst: LocalTensor,
    src: LocalTensor,
    round_mode: RoundMode,
    count: Mask | None = None,
    repeat_times: int | None = None,
    repeat_params: UnaryRepeatParams | None = None,
    is_set_mask: bool = True,
    *,
    mask: Mask | None = None,
) -> None:
    """dst = src in another type; from float to float, src rounded to a whole number.

    A repeat has as many lanes as the wider type gives it.
    """
    core, tensors, pair = enter(NAMES[cast]), (dst, src), (src.dtype, dst.dtype)
    _require_pair(core, pair, CASTS)
    _require_mode(core, pair, round_mode, CASTS[pair])
    given = count if mask is None else mask, repeat_times, repeat_params, is_set_mask
    form = address(core, _width(pair), tensors, *given, UnaryRepeatParams)
    if repeat_params is None and count == 0:
        warn_of_no_elements(core)
    if int4 in pair:
        evens = (1 << 128) // 3
        paired = all(
            bits & evens == bits >> 1 & evens for bits in (form.lanes.mask, form.lanes.last)
        )
        require(core, paired, "moves int4 in pairs, so its count or mask must be even")
    scaled, to = _requires_scale(core, pair), dst.dtype

    def function(x: Array) -> Array:
        if scaled:
            return convert(x * _half_scale(current()), float16)
        if pair == (float32, float32):
            return to_whole(x, round_mode).astype(np.float32)
        return convert(x, to, round_mode, saturates(current(), SaturationMode.CAST))

    form.apply(core, Cost.CAST, function)


def _fused(
    name: str,
    pairs: Sequence[Pair],
    function: Callable[..., Array],
    cost: Cost,
    formula: str,
    *further: str,
) -> VectorCall:
    def call(
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: Mask | None = None,
        repeat_times: int | None = None,
        repeat_params: BinaryRepeatParams | None = None,
        is_set_mask: bool = True,
        *,
        mask: Mask | None = None,
    ) -> None:
        core, tensors, pair = enter(name), (dst, src0, src1), (src0.dtype, dst.dtype)
        require_same_type(core, src0.dtype, src1.dtype)
        _require_pair(core, pair, pairs)
        given = count if mask is None else mask, repeat_times, repeat_params, is_set_mask
        form = address(core, _width(pair), tensors, *given, BinaryRepeatParams)
        scaled, to = _requires_scale(core, pair), dst.dtype

        def compute(a: Array, b: Array) -> Array:
            scale = _half_scale(current()) if scaled else 1.0
            exact = function(a.astype(np.float64) * scale, b.astype(np.float64) * scale)
            return convert(exact, to, _RINT, saturates(current(), SaturationMode.CAST))

        if scaled:  # the sums are kept in scratch space
            overwrite_reserved(core, int(form.lanes.active().sum()) * src0.dtype.size)
        form.apply(core, cost, compute)

    types = tuple(dict.fromkeys(source for source, _ in pairs))
    return publish(call, name, (*MIXED, *further), types, formula)


_NARROWING = (float32, float16), (float16, int8), (int16, int8)

# fmt: off
add_relu_cast = _fused("AddReluCast", _NARROWING, lambda a, b: rectify(a + b), Cost.ADD,
                       "dst = max(src0 + src1, 0), from float to half or from 16 bits to int8")
sub_relu_cast = _fused("SubReluCast", _NARROWING, lambda a, b: rectify(a - b), Cost.ADD,
                       "dst = max(src0 - src1, 0), from float to half or from 16 bits to int8")
mul_cast = _fused("MulCast", [(float16, int8), (float16, uint8)], np.multiply, Cost.MULTIPLY,
                  "dst = src0 * src1, as int8 or uint8")
add_deq_relu = _fused("AddDeqRelu", [(int32, float16)], lambda a, b: rectify(a + b), Cost.ADD,
                      "dst = max((src0 + src1) * the scale of set_deq_scale, 0), as half",
                      _FROM_INT32)
# fmt: on


@struct(
    "(scale as vdeqScale: float[16], offset as vdeqOffset: int16_t[16], "
    "sign_mode as vdeqSignMode: bool[16])"
)
@dataclass
class VdeqInfo:
    """For `cast_deq`: a scale, an offset and a signedness for each of a block's 16 lanes."""

    scale: Sequence[float]
    offset: Sequence[int]
    sign_mode: Sequence[bool]


@dataclass
class _DeqRegister:
    setting: LocalTensor | int | np.float64 | None = None
    """A table of scale words, one such word, or the scale of casts to half."""


@declare(
    "SetDeqScale",
    "(scale: half)",
    "(scale: float, offset: int16_t, sign_mode)",
    "<T>(scale as vdeq: Local<T>, offset as info: VdeqInfo)",
)
@vector_only
def set_deq_scale(
    scale: Any = None,
    offset: Any = None,
    sign_mode: bool = True,
    *,
    vdeq: LocalTensor | None = None,
    vdeq_info: VdeqInfo | None = None,
) -> None:
    """Set the scale of casts from int32 to half, or the scales and offsets of `cast_deq`.

    The forms are `(scale)`, `(scale, offset, sign_mode)` and `(vdeq, vdeq_info)`.
    """
    core = enter_setter(set_deq_scale)
    if isinstance(scale, LocalTensor):
        vdeq, vdeq_info = scale, vdeq_info or offset
    if vdeq is not None and vdeq_info is not None:
        require_type(core, vdeq.dtype, (uint64,))
        columns = vars(vdeq_info).values()
        require(core, all(len(each) == _DEQ_LANES for each in columns), "needs 16 of each value")
        for lane, entry in enumerate(zip(*columns, strict=True)):
            word = _deq_word(*entry).to_bytes(8, "little")
            core.scalar.write(vdeq.allocation, vdeq.address + 8 * lane, word)
        core.handshake("S_V")
        core.state(_DeqRegister).setting = vdeq
    elif offset is not None:
        core.state(_DeqRegister).setting = _deq_word(scale, offset, sign_mode)
    else:
        core.state(_DeqRegister).setting = np.float64(to_element(scale, float16))


@declare(
    "CastDeq",
    Overload(
        "<T, U, _is_vec_deq: bool = true, _half_block: bool = true>(dst, src: Local<U>, count)",
        form="isVecDeq, halfBlock",
    ),
    Overload(
        "<T, U, _is_set_mask: bool = true, _is_vec_deq: bool = true, _half_block: bool = true>"
        "(dst, src: Local<U>, mask, _repeat_times: int64_t, _params: UnaryRepeatParams)",
        form="repeatTimes, params, isSetMask, isVecDeq, halfBlock",
    ),
    also="CastDequant",
    types=(int16, int32),
)
@vector_only
def cast_deq(
    dst: LocalTensor,
    src: LocalTensor,
    count: Mask | None = None,
    *form: Any,
    mask: Mask | None = None,
    **options: Any,
) -> None:
    """dst = src * scale + offset, from int16 to half of each block of bytes, or int32 to half.

    After `count` come `is_vec_deq=True, half_block=True`. After `mask` come `repeat_times,
    repeat_params, is_set_mask=True`, and then the same two.
    """
    core = enter(NAMES[cast_deq])
    _require_pair(core, (src.dtype, dst.dtype), [(int16, int8), (int16, uint8), (int32, float16)])
    if mask is not None or "repeat_params" in options or UnaryRepeatParams in map(type, form):
        _cast_deq(core, dst, src, count if mask is None else mask, *form, **options)
    else:
        _cast_deq(core, dst, src, count, None, None, True, *form, **options)


def _cast_deq(
    core: Core,
    dst: LocalTensor,
    src: LocalTensor,
    extent: Mask | None,
    repeat_times: int | None,
    repeat_params: UnaryRepeatParams | None,
    is_set_mask: bool = True,
    is_vec_deq: bool = True,
    half_block: bool = True,
) -> None:
    given = extent, repeat_times, repeat_params, is_set_mask
    if src.dtype is int32:
        form = address(core, 4, (dst, src), *given, UnaryRepeatParams)
        scale = _half_scale(core)
        form.apply(core, Cost.CAST, lambda x: convert(x * scale, float16))
        return
    setting = core.state(_DeqRegister).setting
    needed = "vdeq, vdeq_info" if is_vec_deq else "scale, offset, sign_mode"
    require(
        core,
        isinstance(setting, LocalTensor if is_vec_deq else int),
        f"with is_vec_deq={is_vec_deq} needs set_deq_scale({needed}) first",
    )
    wide = dst.reinterpret_cast(int16)
    form = address(core, 2, (wide, src), *given, UnaryRepeatParams)
    lanes, (blocks, source) = form.lanes, form.operands

    def spread(bits: int) -> int:
        return sum((bits >> 16 * b & 0xFFFF) << 32 * b + 16 * half_block for b in range(8))

    halves = Lanes(1, lanes.repeats, spread(lanes.mask), spread(lanes.last))
    target = halves.operand(dst, blocks.walk.block_stride, blocks.walk.repeat_stride)
    table = [Lanes.of_count(8, _DEQ_LANES).operand(setting)] if is_vec_deq else []  # type: ignore[arg-type]
    issue(core, Cost.CAST, 2, lanes.repeats, target, [source, *table])
    if not (core.values and lanes.repeats):
        return
    for each in table:
        each.feeds = lambda element: lanes.active().nonzero()[1][element] % _DEQ_LANES
    words, marks = table[0].load(core) if table else (np.full(_DEQ_LANES, setting), None)
    lane = lanes.active().nonzero()[1] % _DEQ_LANES
    words = words.astype(np.int64)[lane]
    values, tags = source.load(core)
    scaled = convert(values * (words & 0xFFFF_E000).astype(np.uint32).view(np.float32), int16)
    shifted = scaled.clip(-256, 255) + (words << 18 >> 55)
    result = np.where(words >> 46 & 1, shifted.clip(-128, 127), shifted.clip(0, 255))
    target.store(core, result.astype(np.uint8), worst(tags, None if marks is None else marks[lane]))


@declare("ScalarCast", "<T, dtype, round_mode>(value_in) -> dtype", also="Cast")
def scalar_cast(value_in: float, dtype: DataType, round_mode: RoundMode) -> Any:
    """A float as half or int32, converted by Scalar."""
    core, pair = enter_setter(scalar_cast), (float32, data_type(dtype))
    _require_pair(core, pair, [(float32, to) for to in _SCALAR_CASTS])
    _require_mode(core, pair, round_mode, _SCALAR_CASTS[pair[1]])
    result = convert(to_element(value_in, float32).reshape(1), pair[1], round_mode)
    return from_bytes(result.tobytes(), pair[1])


@declare(
    "ToFloat",
    "<T>(value: const T &) -> float",
    Overload("(value: const bfloat16_t &) -> float", name="Cast"),
)
def to_float(value: Any) -> np.float32:
    """A bfloat16 scalar as a float."""
    enter_setter(to_float)
    return np.float32(value)


@declare("ToBfloat16", "(value: float) -> bfloat16_t", also="Cast")
def to_bfloat16(value: float) -> Any:
    """The bfloat16 nearest to a float scalar."""
    enter_setter(to_bfloat16)
    return convert(to_element(value, float32).reshape(1), bfloat16)[0]


def _deq_word(scale: float, offset: int, signed: bool) -> int:
    bits = int(to_element(scale, float32).view(np.uint32))
    return bits | (int(offset) & 0x1FF) << 37 | bool(signed) << 46


def _requires_scale(core: Core, pair: Pair) -> bool:
    if scaled := pair == (int32, float16):
        core.do(_half_scale)
    return scaled


def _half_scale(core: Core) -> Any:
    scale = core.state(_DeqRegister).setting
    problem = "from int32 to half multiplies by a scale, and none is set"
    require(core, isinstance(scale, np.float64), problem, "call set_deq_scale(1.0) first")
    return scale


def _width(pair: Pair) -> int:
    return max(pair[0].size, pair[1].size)


def _require_pair(core: Core, pair: Pair, allowed: Collection[Pair]) -> None:
    if pair not in allowed:
        source, target = pair
        require_type(core, source, tuple(dict.fromkeys(each for each, _ in allowed)))
        targets = ", ".join(str(to) for each, to in allowed if each is source)
        problem = f"cannot turn {source} into {target} on this chip, only into {targets}"
        require(core, False, problem, "go by way of one of those")


def _require_mode(core: Core, pair: Pair, mode: RoundMode, allowed: Sequence[RoundMode]) -> None:
    if mode not in allowed:
        problem = f"from {pair[0]} to {pair[1]} does not take {getattr(mode, 'name', mode)}"
        require(core, False, problem, f"use {' or '.join(each.name for each in allowed)}")
