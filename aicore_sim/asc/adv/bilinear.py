"""BilinearInterpolation. It is a basic call, but this chip runs it as a sequence of others."""

from aicore_sim.arch.dtypes import float16, uint16
from aicore_sim.arch.language import BLOCK, REPEAT, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import step
from aicore_sim.asc.adv.library import Scratch, library_call
from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import declare
from aicore_sim.asc.decode import vector_only
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.lanes import Mask

_BLOCKS = REPEAT // BLOCK
_LANES = REPEAT // float16.size
_MOST_REPEATS = 248


@declare(
    "BilinearInterpolation",
    "<T>(dst, src0, src0_offset: Local<uint32_t>, ..., shared_tmp_buffer: Local<uint8_t>)",
    types=(float16,),
)
@vector_only
def bilinear_interpolation(
    dst: LocalTensor,
    src0: LocalTensor,
    src0_offset: LocalTensor,
    src1: LocalTensor,
    mask: Mask,
    h_repeat: int,
    repeat_mode: bool,
    dst_blk_stride: int,
    v_r_offset: int,
    v_repeat: int,
    shared_tmp_buffer: LocalTensor,
) -> None:
    """Gather blocks of src0 at byte offsets, weigh them by src1, and sum each `h_repeat` repeats.

    A weight serves a whole repeat, or one block with `repeat_mode`. The `v_repeat` sums go to dst,
    `v_r_offset` elements apart.
    """
    with library_call(bilinear_interpolation, dst, src0, src1) as core:
        in_range = 0 < h_repeat < 256 and 0 < v_repeat < 256
        require(core, in_range, "takes 1 to 255 for h_repeat and v_repeat")
        require(core, v_r_offset >= _LANES, f"needs a v_r_offset of at least {_LANES}")
        repeats, per_repeat = h_repeat * v_repeat, _BLOCKS if repeat_mode else 1
        count = round_up(repeats * per_repeat, _BLOCKS)
        scratch = Scratch(core, shared_tmp_buffer, repeats * REPEAT + count * BLOCK)
        terms = scratch.take(float16, repeats * _LANES)
        weights = scratch.take(float16, count * _LANES // _BLOCKS)
        blocks, source = terms.reinterpret_cast(uint16), src0.reinterpret_cast(uint16)
        for first, times in _runs(repeats):
            offsets, strides = src0_offset[first * _BLOCKS :], basic.GatherRepeatParams(1, _BLOCKS)
            basic.gatherb(blocks[first * _LANES :], source, offsets, times, strides)
        for first, times in _runs(count // _BLOCKS):
            spread = basic.BrcbRepeatParams(1, _BLOCKS)
            step(
                core, basic.brcb, weights[first * _LANES :], src1[first * _BLOCKS :], times, spread
            )
        weigh = basic.BinaryRepeatParams(1, 1, int(repeat_mode), _BLOCKS, _BLOCKS, per_repeat)
        for first, times in _runs(repeats):
            part, factors = terms[first * _LANES :], weights[first * per_repeat * BLOCK // 2 :]
            step(core, basic.mul, part, part, factors, mask, times, weigh)
        keep = basic.UnaryRepeatParams(dst_blk_stride, 1, 0, 0)
        add = basic.BinaryRepeatParams(dst_blk_stride, dst_blk_stride, 1, 0, 0, 0)
        for row in range(v_repeat):
            total, first = dst[row * v_r_offset :], row * h_repeat
            step(core, basic.muls, total, terms[first * _LANES :], 1, mask, 1, keep)
            for term in range(first + 1, first + h_repeat):
                step(core, basic.add, total, total, terms[term * _LANES :], mask, 1, add)


def _runs(repeats: int) -> list[tuple[int, int]]:
    """The first repeat of each instruction, and how many it has."""
    return [(at, min(repeats - at, _MOST_REPEATS)) for at in range(0, repeats, _MOST_REPEATS)]
