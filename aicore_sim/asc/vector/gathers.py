"""Vector calls that pick elements by offset or by pattern, and the indices to pick them with."""

from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import float16, float32, int16, int32, uint8, uint16, uint32
from aicore_sim.arch.language import BLOCK, BLOCKS_PER_REPEAT, REPEAT
from aicore_sim.arch.scalars import to_element
from aicore_sim.asc.arguments import narrow, require, require_type
from aicore_sim.asc.declarations import NAMES, declare, struct
from aicore_sim.asc.decode import decoded, vector_only
from aicore_sim.asc.enums import GatherMaskMode
from aicore_sim.asc.memory.tensor import LocalTensor, tensor_at
from aicore_sim.asc.vector.lanes import Lanes, Mask
from aicore_sim.asc.vector.moves import MOVABLE, begin_move, long_repeats
from aicore_sim.asc.vector.operands import Operand, issue, worst
from aicore_sim.asc.vector.regions import address_of, barrier, pieces, require_apart, rows, stretch
from aicore_sim.machine.core import FULL_MASK, Core, current, enter
from aicore_sim.machine.memory.storage import ValuesNeeded
from aicore_sim.program.access import Walk
from aicore_sim.program.op import Cost

_PATTERNS = {1: (0, 2), 2: (1, 2), 3: (0, 4), 4: (1, 4), 5: (2, 4), 6: (3, 4), 7: (0, 1)}
"""The first lane that each built-in pattern keeps, and the step to the next."""
_INDEX_TYPES = float16, float32, int16, int32


@dataclass
class _Kept:
    """By the latest GatherMask."""

    count: int | None = None


@struct()
@dataclass
class GatherRepeatParams:
    """Strides in 32-byte blocks, from start to start."""

    dst_blk_stride: int = 1
    dst_rep_stride: int = 8


@struct()
@dataclass
class GatherMaskParams:
    """Strides in 32-byte blocks, from start to start."""

    src0_block_stride: int = 1
    repeat_times: int = 1
    src0_repeat_stride: int = 0
    src1_repeat_stride: int = 0


@declare(
    "Gather",
    "<T>(dst, src, src_offset: Local<uint32_t>, src_base: uint32_t, count)",
    "<T>(dst, src, src_offset: Local<uint32_t>, src_base: uint32_t, ...)",
    types=MOVABLE,
)
@vector_only
def gather(
    dst: LocalTensor,
    src: LocalTensor,
    src_offset: LocalTensor,
    src_base: int,
    mask: Mask | None = None,
    repeat_times: int | None = None,
    dst_rep_stride: int | None = None,
    *,
    count: int | None = None,
) -> None:
    """dst[i] = the element that lies src_base + src_offset[i] bytes into src."""
    core, width = begin_move(gather, dst, src), dst.dtype.size
    extent: Any = mask if count is None else count
    if repeat_times is None or dst_rep_stride is None:
        lanes = Lanes.counted(core, width, extent)
        most = 256 * lanes.per_repeat - 1
        require(
            core,
            extent <= most,
            f"takes at most {most} elements of {dst.dtype}, not {extent}",
            "split the work over several calls",
        )
        target = lanes.operand(dst)
    else:
        lanes = Lanes.masked(core, width, extent, repeat_times)
        target = lanes.operand(dst, 1, narrow(core, "dst_rep_stride", dst_rep_stride, 16))
    base = narrow(core, "src_base", src_base, 32)
    _fetch(core, lanes, target, src, base, lanes.operand(src_offset), width)


@declare("Gatherb", "<T>(dst, src0, offset: Local<uint32_t>, ...)", types=(uint16, uint32))
@vector_only
def gatherb(
    dst: LocalTensor,
    src0: LocalTensor,
    offset: LocalTensor,
    repeat_times: int,
    repeat_params: GatherRepeatParams,
) -> None:
    """Block i of dst = the 32 bytes that lie offset[i] bytes into src0."""
    core = begin_move(gatherb, dst, src0)
    lanes = Lanes(dst.dtype.size, narrow(core, "repeat_times", repeat_times, 8), -1)
    block_stride = narrow(core, "dst_blk_stride", repeat_params.dst_blk_stride, 8)
    repeat_stride = narrow(core, "dst_rep_stride", repeat_params.dst_rep_stride, 8)
    target = lanes.operand(dst, block_stride or 1, repeat_stride)
    _fetch(core, lanes, target, src0, 0, rows(offset, BLOCK, BLOCK, lanes.repeats), BLOCK)


def _fetch(
    core: Core,
    lanes: Lanes,
    target: Operand,
    src: LocalTensor,
    base: int,
    offsets: Operand,
    size: int,
) -> None:
    """Read `size` bytes at each offset."""
    require(
        core,
        offsets.dtype is uint32,
        f"needs offsets of uint32, not {offsets.dtype}",
        "use reinterpret_cast(uint32)",
    )
    cost = Cost.SIMPLE if size == BLOCK else Cost.GATHER
    if not lanes.repeats:
        issue(core, cost, lanes.width, 0, target, [])
        return
    if not core.values:
        raise ValuesNeeded  # the offsets decide which bytes are touched
    offsets.feeds = lambda element: element * lanes.width // size
    values, offset_tags = offsets.load(core)
    starts = values.astype(np.int64) + base
    if offset_tags is not None:
        starts[offset_tags != 0] = 0  # junk picks junk, which is no fault until it is used
        offset_tags = offset_tags.repeat(size // lanes.width)
    askew = starts[starts % size != 0].tolist()[:1]
    require(
        core,
        not askew,
        f"needs offsets that are multiples of {size}, and has {askew}",
        f"offsets count bytes: multiply each index by {size}",
    )
    address = address_of(src)
    # The banks that the offsets hit follow no stride, so the walk names no block.
    source = Operand(src, (pieces(address, starts, size),), Walk(address, blocks=0))
    require_apart(core, target, source)
    issue(core, cost, lanes.width, lanes.repeats, target, [source, offsets])
    picked, tags = source.load(core)
    target.store(core, picked, worst(tags, offset_tags))


@declare(
    "Scatter",
    "<T>(dst, src, dst_offset: Local<uint32_t>, dst_base: uint32_t, count)",
    "<T>(dst, src, dst_offset: Local<uint32_t>, dst_base: uint32_t, ...)",
)
@vector_only
def scatter(
    dst: LocalTensor,
    src: LocalTensor,
    dst_offset: LocalTensor,
    dst_base: int,
    mask: Mask | None = None,
    repeat_times: int | None = None,
    src_rep_stride: int | None = None,
    *,
    count: int | None = None,
) -> None:
    """Write elements at given offsets, which an Atlas A2 cannot do: always an error."""
    require(
        enter(NAMES[scatter]),
        False,
        "does not exist on this chip",
        "Gather with the inverse offsets, or use SetValue",
    )


@declare(
    "GatherMask",
    *(
        f"<{types}, _gather_mask_mode=defaultGatherMaskMode>(dst, src0, src1_pattern: {pattern}, "
        "reduce_mode, mask: uint32_t, params, kept: out uint64_t)"
        for types, pattern in [("T, U", "Local<U>"), ("T", "uint8_t")]
    ),
    types=MOVABLE,
)
@vector_only
def gather_mask(
    dst: LocalTensor,
    src0: LocalTensor,
    src1_pattern: LocalTensor | int,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
    gather_mask_mode: GatherMaskMode = GatherMaskMode.DEFAULT,
) -> int:
    """Pack the elements that a pattern selects into dst, and return how many there are.

    The pattern is a tensor of bits, or 1 and 2 for even and odd lanes, 3-6 for one lane of every
    four, and 7 for all. A repeat is 256 bytes, or `mask` elements with `reduce_mode`.
    """
    run = _gather_mask if isinstance(src1_pattern, LocalTensor) else _gather_by_built_in_pattern
    run(dst, src0, src1_pattern, reduce_mode, mask, params)
    return current().state(_Kept).count or 0


def _gather_mask(
    dst: LocalTensor,
    src0: LocalTensor,
    pattern: LocalTensor | int,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
) -> None:
    core = begin_move(gather_mask, dst, src0)
    count = narrow(core, "mask", mask, 32) if reduce_mode else REPEAT // dst.dtype.size
    require(core, count * dst.dtype.size <= core.ub.size, f"cannot fit {count} elements in UB")
    pack(core, dst, src0, pattern, count, params)


# With a tensor as its pattern, the bytes that a call writes depend on data.
_gather_by_built_in_pattern = decoded(_gather_mask)


@declare("GetGatherMaskRemainCount")
def get_gather_mask_remain_count() -> int:
    """The number of elements that the latest gather_mask kept."""
    core = enter(NAMES[get_gather_mask_remain_count])
    kept = core.state(_Kept).count
    require(core, kept is not None, "has nothing to read before GatherMask has run")
    return kept or 0


def vgather(
    dst: LocalTensor, offsets: LocalTensor, address: int, dst_rep_stride: int, repeats: int
) -> None:
    """The compiler's instruction, which obeys the core's mask where the call would set it."""
    core, ub, base = current(), tensor_at(0, dst.dtype), tensor_at(address, dst.dtype).address
    mask = core.mask if core.mask_is_count else (core.mask % (1 << 64), core.mask >> 64)
    gather(dst, ub, offsets, base, mask, repeats, dst_rep_stride)


def vreducev2(
    dst: LocalTensor, src: LocalTensor, bits: LocalTensor, pattern: int, params: GatherMaskParams
) -> None:
    """The instruction of `gather_mask`, which obeys the core's mask and leaves it as it is."""
    core = current()
    mask, is_count = core.mask, core.mask_is_count
    gather_mask(dst, src, pattern or bits, is_count, mask if is_count else 0, params)
    core.mask, core.mask_is_count = mask, is_count


def pack(
    core: Core,
    dst: LocalTensor,
    src: LocalTensor,
    pattern: LocalTensor | int,
    count: int,
    params: GatherMaskParams,
) -> None:
    """One GatherMask instruction, over `count` elements a repeat."""
    width, times = src.dtype.size, narrow(core, "repeat_times", params.repeat_times, 16)
    block_stride = narrow(core, "src0_block_stride", params.src0_block_stride, 8)
    repeat_stride = narrow(core, "src0_repeat_stride", params.src0_repeat_stride, 16)
    sources = [long_repeats(src, count, times, block_stride, repeat_stride)]
    keep = np.zeros((times, count), np.bool_)
    doubt = 0
    if isinstance(pattern, LocalTensor):
        wanted = uint16 if width == 2 else uint32
        require(
            core,
            pattern.dtype is wanted,
            f"needs a pattern of {wanted} for {src.dtype}, not {pattern.dtype}",
        )
        step = narrow(core, "src1_repeat_stride", params.src1_repeat_stride, 8) * BLOCK
        sources.append(rows(pattern.reinterpret_cast(uint8), -(-count // 8), step, times))
        if keep.size:
            if not core.values:
                raise ValuesNeeded
            sources[1].feeds = lambda element: _pattern_byte(keep, element)
            bits, marks = sources[1].load(core)
            keep[:] = np.unpackbits(bits.reshape(times, -1), axis=1, count=count, bitorder="little")
            doubt = 0 if marks is None else int(marks.max())
    else:
        require(core, index(pattern) in _PATTERNS, f"has built-in patterns 1-7, not {pattern}")
        first, step = _PATTERNS[index(pattern)]
        keep[:, first::step] = True
    chosen, kept = keep.ravel(), int(keep.sum())
    sources[0].feeds = lambda element: np.flatnonzero(chosen)[element]
    core.do(lambda core: setattr(core.state(_Kept), "count", kept))
    core.mask, core.mask_is_count = FULL_MASK, False
    target, repeats = stretch(dst, kept * width), times * -(-count * width // REPEAT)

    def compute(core: Core) -> None:
        values, tags = sources[0].load(core)
        doubts = np.full(kept, doubt, np.uint8) if doubt else None
        target.store(core, values[chosen], worst(None if tags is None else tags[chosen], doubts))

    issue(core, Cost.GATHER_MASK, width, repeats, target, sources, compute if kept else None)


def _pattern_byte(keep: NDArray[np.bool_], element: int) -> int:
    """The byte of GatherMask's pattern that keeps an element of its result."""
    repeat, lane = np.argwhere(keep)[element]
    return int(repeat * -(-keep.shape[1] // 8) + lane // 8)


@declare("CreateVecIndex", "<T>(dst, first_value, count)", "<T>(...)", types=_INDEX_TYPES)
@vector_only
def create_vec_index(
    dst: LocalTensor,
    first_value: float,
    mask: Mask | None = None,
    repeat_time: int | None = None,
    dst_blk_stride: int = 1,
    dst_rep_stride: int = 8,
    *,
    count: int | None = None,
) -> None:
    """dst[i] = first_value + i, over `count` elements or under a mask.

    Scalar stores the first block. V adds to it for the rest of that repeat, then for the others.
    """
    core, width = enter(NAMES[create_vec_index]), dst.dtype.size
    require_type(core, dst.dtype, create_vec_index)
    extent: Any = mask if count is None else count
    if repeat_time is None:
        lanes = Lanes.counted(core, width, extent)
    else:
        lanes = Lanes.masked(core, width, extent, repeat_time)
    block_stride = narrow(core, "dst_blk_stride", dst_blk_stride, 16)
    repeat_stride = narrow(core, "dst_rep_stride", dst_rep_stride, 8)
    if not lanes.repeats:
        return
    first, per_block = to_element(first_value, dst.dtype), BLOCK // width

    def ramp(positions: NDArray[np.intp]) -> NDArray[Any]:
        return np.asarray(first.astype(np.result_type(first, np.int64)) + positions).astype(
            first.dtype
        )

    def add(part: Lanes, tensor: LocalTensor, source: Operand, start: int) -> None:
        target = part.operand(tensor, block_stride, repeat_stride)
        issue(core, Cost.ADD, width, part.repeats, target, [source])
        if core.values:
            target.store(core, ramp(start + np.flatnonzero(part.active())))

    opening = lanes.mask if lanes.repeats > 1 else lanes.last
    blocks = (opening & ((1 << per_block) - 1) << b * per_block for b in range(BLOCKS_PER_REPEAT))
    seed, *others = (Lanes(width, 1, bits) for bits in blocks if bits)
    base, seeded = address_of(dst), np.flatnonzero(seed.active())
    dst.allocation.check_alignment(core, base)
    core.handshake("V_S")
    for lane, value in zip(seeded.tolist(), ramp(seeded), strict=True):
        address = base + lane // per_block * block_stride * BLOCK + lane % per_block * width
        core.scalar.write(dst.allocation, address, value.tobytes())
    core.handshake("S_V")
    for block in others:
        add(block, dst, seed.operand(dst, block_stride), 0)
    if lanes.repeats > 1:
        barrier(core)
        rest = Lanes(width, lanes.repeats - 1, lanes.mask, lanes.last)
        source = Lanes(width, 1, opening).operand(dst, block_stride, 0)
        add(rest, dst[repeat_stride * per_block :], source, lanes.per_repeat)
