"""Vector calls that move elements within UB and leave their bits alone."""

from dataclasses import dataclass

import numpy as np

from aicore_sim.arch.dtypes import bfloat16, float16, float32, int16, int32, uint16, uint32
from aicore_sim.arch.language import BLOCK, BLOCKS_PER_REPEAT, REPEAT
from aicore_sim.asc.arguments import forbid, narrow, require, require_same_type, require_type
from aicore_sim.asc.declarations import NAMES, Call, declare, struct
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.lanes import Lanes, Mask
from aicore_sim.asc.vector.operands import Operand, issue
from aicore_sim.asc.vector.overlaps import check_overlaps
from aicore_sim.asc.vector.regions import address_of, pieces, require_apart, rows, within
from aicore_sim.machine.core import UB, Core, enter
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Cost

MOVABLE = float16, bfloat16, float32, int16, uint16, int32, uint32


@struct()
@dataclass
class BrcbRepeatParams:
    """Strides in 32-byte blocks, from start to start."""

    dst_blk_stride: int = 1
    dst_rep_stride: int = 8


@struct()
@dataclass
class CopyRepeatParams:
    """Strides in 32-byte blocks: between the blocks of a repeat, then between repeats."""

    dst_stride: int = 0
    src_stride: int = 0
    dst_repeat_size: int = 0
    src_repeat_size: int = 0


def begin_move(call: Call, dst: LocalTensor, src: LocalTensor) -> Core:
    core = enter(NAMES[call])
    require_same_type(core, dst.dtype, src.dtype)
    require_type(core, dst.dtype, call)
    return core


def long_repeats(
    tensor: LocalTensor, count: int, repeats: int, block_stride: int, repeat_stride: int
) -> Operand:
    """Repeats of `count` elements each, which may be more than 256 bytes."""
    base, width = address_of(tensor), tensor.dtype.size
    nbytes, step = count * width, repeat_stride * BLOCK
    blocks = (1 << min(-(-nbytes // BLOCK), BLOCKS_PER_REPEAT)) - 1
    advance = repeat_stride if nbytes <= REPEAT else BLOCKS_PER_REPEAT * block_stride
    walk = Walk(base, block_stride, advance, blocks)
    if not (count and repeats):
        return Operand(tensor, (), walk)
    if block_stride == 1:
        return Operand(tensor, (Access(UB, base, nbytes, step, repeats),), walk)
    block, offset = np.divmod(np.arange(0, nbytes, width), BLOCK)
    access = pieces(base, block * block_stride * BLOCK + offset, width, step, repeats)
    return Operand(tensor, (access,), walk)


@declare("Brcb", types=MOVABLE)
@decoded
def brcb(
    dst: LocalTensor, src0: LocalTensor, repeat_times: int, repeat_params: BrcbRepeatParams
) -> None:
    """Fill one block of dst with each element of src0, eight to a repeat."""
    core, width = begin_move(brcb, dst, src0), dst.dtype.size
    lanes = Lanes(width, narrow(core, "repeat_times", repeat_times, 8), -1)
    block_stride = narrow(core, "dst_blk_stride", repeat_params.dst_blk_stride, 16)
    repeat_stride = narrow(core, "dst_rep_stride", repeat_params.dst_rep_stride, 16)
    if lanes.repeats and not block_stride:
        forbid(core, "does not take a dst_blk_stride of 0", "use 1 for blocks that are adjacent")
    target = lanes.operand(dst, block_stride or 1, repeat_stride)
    row = BLOCKS_PER_REPEAT * width
    source = rows(src0, row, row, lanes.repeats)
    if lanes.repeats == 1 and dst.address == src0.address:
        # The manual forbids it, but ops-nn's WeightQuantBatchMatmulV2 counts on it.
        core.report(
            "invalid-argument",
            "Brcb writes where it reads, which can work only for a single repeat",
            fix="give the destination a buffer of its own",
            severity="warning",
        )
    else:
        require_apart(core, target, source)
    copies = BLOCK // width
    source.feeds = lambda element: element // copies

    def compute(core: Core) -> None:
        values, tags = source.load(core)
        target.store(core, values.repeat(copies), None if tags is None else tags.repeat(copies))

    issue(core, Cost.SIMPLE, width, lanes.repeats, target, [source], compute)


@declare("Copy", types=MOVABLE)
@decoded
def copy(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    repeat_params: CopyRepeatParams,
    is_set_mask: bool = True,
) -> None:
    """dst = src, under a mask and strides.

    In counter mode, unlike other calls, the mask counts the elements of each repeat.
    """
    core, width = begin_move(copy, dst, src), dst.dtype.size
    dst_strides = (
        narrow(core, "dst_stride", repeat_params.dst_stride, 16),
        within(core, "dst_repeat_size", repeat_params.dst_repeat_size, 4095),
    )
    src_strides = (
        narrow(core, "src_stride", repeat_params.src_stride, 16),
        within(core, "src_repeat_size", repeat_params.src_repeat_size, 4095),
    )
    times = narrow(core, "repeat_time", repeat_time, 8)
    lanes = Lanes.masked(core, width, mask, times, is_set_mask)
    if core.mask_is_count:
        count, repeats = core.mask & 0xFFFF_FFFF, lanes.repeats * times
        require(core, count * width <= core.ub.size, f"cannot fit {count} elements in UB")
        target = long_repeats(dst, count, times, *dst_strides)
        source = long_repeats(src, count, times, *src_strides)
    else:
        repeats = lanes.repeats
        target, source = lanes.operand(dst, *dst_strides), lanes.operand(src, *src_strides)
        check_overlaps(core, lanes, target, [source])
    issue_copy(core, width, repeats, target, source)


def issue_copy(core: Core, width: int, repeats: int, target: Operand, source: Operand) -> None:
    def compute(core: Core) -> None:
        target.store(core, *source.load(core))

    issue(core, Cost.SIMPLE, width, repeats, target, [source], compute)
