"""The online softmaxes of FlashAttention, which see each row a part at a time."""

from dataclasses import dataclass

from aicore_sim.arch.dtypes import float16, float32
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import step
from aicore_sim.asc.adv.library import BASIC_BLOCK, FLOATS, REUSE, barrier
from aicore_sim.asc.adv.rows import Matrix, combine, reduce, spread
from aicore_sim.asc.adv.shapes import SoftMaxShapeInfo, SoftmaxTiling
from aicore_sim.asc.adv.softmax_batches import (
    CONFIG,
    OPTIONS,
    SHAPE,
    STATISTICS,
    TILED,
    Batch,
    family_sizes,
    in_batches,
    layout_of,
    tiling_function,
)
from aicore_sim.asc.arguments import require, require_type
from aicore_sim.asc.declarations import Overload, declare, struct
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.hosts import SOURCE, max_and_min, max_min, on_host
from aicore_sim.asc.memory.tensor import LocalTensor

_EARLIER = "exp_max, in_sum: Local<U>, in_max: Local<U>"
_COMPACT = "config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC"
_V2 = "isUpdate, isBasicBlock = false, isFlashOutputBrc = false"
_V2_FORM = 'isUpdate || isFlashOutputBrc ? "$name.update" : "$name"'
_V3 = "isUpdate, isBasicBlock = false"
_SEGMENTS = 8
"""SoftmaxFlashV3 shifts each eighth of a row by its own amount."""


@struct("{..., alpha: float}", integer="uint32_t")
@dataclass
class SoftMaxParams(SoftMaxShapeInfo):
    """The shape, which call this is from 1 on, the segments of a row, and the shift's weight."""

    loop_cnt: int = 1
    split_mean_cnt: int = _SEGMENTS
    alpha: float = 0.9375


def _raise_max(part: Batch, old: LocalTensor, exp_max: LocalTensor | None) -> None:
    """Join the earlier maxima in `old` to the batch's, and leave exp(old - new) in `old`."""
    core, new, lanes = part.core, part.blocks, part.rows * 8
    step(core, basic.max, new, new, old, lanes)
    step(core, basic.sub, old, old, new, lanes)
    step(core, basic.exp, old, old, lanes)
    part.publish(exp_max, Matrix(old, 8, spread=True))


def _add_sums(part: Batch, factors: LocalTensor, in_sum: LocalTensor) -> Matrix:
    """The batch's sums plus the earlier ones, which are corrected by `factors` and replace them."""
    core, lanes = part.core, part.rows * 8
    step(core, basic.mul, factors, factors, part.fetch(part.blocks, in_sum).tensor, lanes)
    sums = part.total(part.y)
    step(core, basic.add, sums.tensor, sums.tensor, factors, lanes)
    return sums


@on_host(
    family_sizes("SoftmaxFlash"),
    *max_and_min(f"{SOURCE}, isUpdate, isReuseSource", "SoftMaxFlash"),
    tiling_function("SoftMaxFlash", "scratchSize, tiling, isUpdate = false"),
)
@declare(
    "SoftmaxFlash",
    f"<T, {REUSE}, {BASIC_BLOCK}, U>(dst, {STATISTICS}, src, {_EARLIER}, temp_buffer?, "
    "tiling: SoftMaxTiling, is_update=false, shape_info={})",
    types=FLOATS,
)
@decoded
def softmax_flash(
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    exp_max: LocalTensor,
    in_sum: LocalTensor,
    in_max: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    is_update: bool = False,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
) -> None:
    """softmax, carrying on from in_sum and in_max if `is_update`.

    exp_max then gets the earlier parts' share of the sum, the factor that corrects their results.
    """
    others = (sum, max, exp_max, in_sum, in_max) if is_update else (sum, max)
    layout = layout_of(src, tiling, shape_info)
    with in_batches(softmax_flash, dst, src, others, layout, temp_buffer) as parts:
        for part in parts:
            largest, old = part.total(part.x, "max"), part.spare
            if is_update:
                _raise_max(part, part.fetch(old, in_max).tensor, None)
            part.exponentiate(part.publish(max, largest))
            sums = _add_sums(part, old, in_sum) if is_update else part.total(part.y)
            part.divide(part.publish(sum, sums))
            if is_update:
                step(part.core, basic.div, old, old, sums.tensor, part.rows * 8)
                part.publish(exp_max, sums._replace(tensor=old))


@on_host(
    family_sizes("SoftmaxFlashV2", may_be_compact=True),
    *max_and_min(f"{SOURCE}, sumTypeSize, {_V2}", "SoftMaxFlashV2", call=_V2_FORM),
    tiling_function("SoftMaxFlashV2", f"sumTypeSize, scratchSize, tiling, {_V2}"),
)
@declare(
    "SoftmaxFlashV2",
    Overload(
        f"<T, is_update=false, {OPTIONS}, U>(dst, {STATISTICS}, src, {_EARLIER}, {TILED})",
        exp_max="isUpdate ? to_python(expMax) : Object()",  # it may have no memory otherwise
        without_brc=_COMPACT,
        shape_info=SHAPE,
    ),
    Overload(
        f"<T, is_update=false, {OPTIONS}>"
        f"(dst, reduce_max, sum, max, src, exp_max, in_sum, in_max, {TILED})",
        without_brc=_COMPACT,
        shape_info=SHAPE,
    ),
    types=FLOATS,
)
@decoded
def softmax_flash_v2(
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    exp_max: LocalTensor,
    in_sum: LocalTensor,
    in_max: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    is_update: bool = False,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
    data_format_nz: bool = False,
    without_brc: bool = False,
    reduce_max: LocalTensor | None = None,
) -> None:
    """exp(src - max) and its sum along each row, carrying on from in_sum and in_max if `is_update`.

    exp_max then gets exp(in_max - max), the factor that corrects earlier results, and reduce_max
    gets src's own maximum. With `without_brc` a statistic is one element a row, not a block.
    """
    others = (sum, max, exp_max, in_sum, in_max, reduce_max) if is_update else (sum, max)
    layout = layout_of(src, tiling, shape_info, data_format_nz)._replace(is_compact=without_brc)
    layout = layout._replace(has_spare=is_update)
    with in_batches(softmax_flash_v2, dst, src, others, layout, temp_buffer) as parts:
        for part in parts:
            require(
                part.core,
                without_brc or reduce_max is None,
                "does nothing on a card if it has outReduceMax in the mode SOFTMAX_NORMAL",
                "choose SOFTMAX_OUTPUT_WITHOUT_BRC",
            )
            largest, old = part.total(part.x, "max"), part.spare
            if is_update:
                part.publish(reduce_max, largest)
                _raise_max(part, part.fetch(old, in_max).tensor, exp_max)
            part.exponentiate(part.publish(max, largest))
            part.publish(sum, _add_sums(part, old, in_sum) if is_update else part.total(part.y))


def _shift_segments(part: Batch, means: LocalTensor, local: LocalTensor, weight: float) -> None:
    """Move each segment by `weight` times its distance from the row's mean, left in `means`.

    As the vendor defines it, a segment's sum is that of one of the first eight repeats, and of one
    block of each later repeat.
    """
    core, x, rows, lanes = part.core, part.x, part.rows, part.rows * 8
    sums, length = Matrix(part.spare, 64), x.pitch // _SEGMENTS
    for row in range(rows):
        basic.block_reduce_sum(sums.tensor[row * 64 :], x.tensor[row * x.pitch :], 8, 64, 1, 1, 8)
    barrier(core)
    for column in range(8 * 64, x.pitch, 64):
        combine(core, basic.add, sums, sums, Matrix(x.tensor[column:], x.pitch), rows, 64)
    step(core, basic.block_reduce_sum, local, sums.tensor, rows, 64, 1, 1, 8)
    step(core, basic.muls, local, local, 1 / length, lanes)
    reduce(core, part.values, Matrix(local, 8), rows, _SEGMENTS, part.partials)
    spread(core, part.blocks, part.values, rows)
    step(core, basic.muls, means, part.blocks, 1 / _SEGMENTS, lanes)
    step(core, basic.sub, local, means, local, lanes)
    step(core, basic.muls, local, local, weight, lanes)
    segments, shifts = x._replace(pitch=length), spread(core, sums.tensor, local, lanes)
    combine(core, basic.sub, segments, segments, shifts, lanes, length)


@on_host(
    family_sizes("SoftmaxFlashV3"),
    max_min(f"{SOURCE}, sumTypeSize, sizes, {_V3}", name="GetSoftMaxFlashV3MaxMinTmpSize"),
    tiling_function("SoftMaxFlashV3", f"sumTypeSize, scratchSize, tiling, {_V3}"),
)
@declare(
    "SoftmaxFlashV3",
    f"<T, U, is_update=false, {REUSE}, {BASIC_BLOCK}, _is_data_format_nz: bool = false, {CONFIG}>"
    f"(dst, mean: Local<U>, {STATISTICS}, src, exp_max, in_mean: Local<U>, in_sum: Local<U>, "
    "in_max: Local<U>, temp_buffer?, _tiling: SoftMaxTiling, params)",
    types=FLOATS,
)
@decoded
def softmax_flash_v3(
    dst: LocalTensor,
    mean: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    exp_max: LocalTensor,
    in_mean: LocalTensor,
    in_sum: LocalTensor,
    in_max: LocalTensor,
    params: SoftMaxParams,
    temp_buffer: LocalTensor | None = None,
    is_update: bool = False,
) -> None:
    """softmax_flash_v2 on half rows that are shifted by their means, as the PASA algorithm does.

    The statistics are float. A row is a multiple of 64 elements, and at least 512.
    """
    statistics = (mean, sum, max, in_mean, in_sum, in_max) if is_update else (mean, sum, max)
    others, layout = (*statistics, exp_max if is_update else None), layout_of(src, None, params)
    with in_batches(softmax_flash_v3, dst, src, others, layout, temp_buffer) as parts:
        for part in parts:
            core, new, lanes, pitch = part.core, part.blocks, part.rows * 8, layout.pitch
            require_type(core, src.dtype, (float16,))
            for tensor in statistics:
                require_type(core, tensor.dtype, (float32,))
            whole = pitch >= 512 and pitch % 64 == 0 and pitch == layout.columns
            require(core, whole, "needs unpadded rows of 512 elements or more, in multiples of 64")
            require(core, params.split_mean_cnt == _SEGMENTS, "needs a splitMeanCnt of 8")
            require(core, params.alpha != 1, "cannot take an alpha of 1")
            own, joint, old = (part.spare[lanes * n :] for n in (8, 9, 10))
            weight = params.alpha / (1 - params.alpha)
            _shift_segments(part, own, joint, weight)
            if not is_update:
                part.publish(mean, Matrix(own, 8, spread=True))
                part.exponentiate(part.publish(max, part.total(part.x, "max")))
                part.publish(sum, part.total(part.y))
                continue
            require(core, params.loop_cnt >= 1, "needs a loopCnt of at least 1")
            step(
                core, basic.muls, joint, part.fetch(old, in_mean).tensor, params.loop_cnt - 1, lanes
            )
            step(core, basic.add, joint, joint, own, lanes)
            step(core, basic.muls, joint, joint, 1 / params.loop_cnt, lanes)
            part.publish(mean, Matrix(joint, 8, spread=True))
            for shift in (own, old):  # each side's maximum is made relative to the joint mean
                step(core, basic.sub, shift, shift, joint, lanes)
                step(core, basic.muls, shift, shift, weight, lanes)
            step(core, basic.add, old, old, part.fetch(new, in_max).tensor, lanes)
            largest = part.total(part.x, "max")
            step(core, basic.add, new, new, own, lanes)
            _raise_max(part, old, exp_max)
            part.publish(max, largest)
            step(core, basic.sub, new, new, own, lanes)
            part.exponentiate(largest)
            part.publish(sum, _add_sums(part, old, in_sum))
