"""The library calls that choose elements by a mask, or add and drop columns."""

from collections.abc import Iterator, Sequence
from math import prod

from aicore_sim.arch.dtypes import float16, int16, int32, uint8, uint16, uint32
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import check_rows, check_size, convert, step
from aicore_sim.asc.adv.library import FLOATS, Scratch, barrier, library_call
from aicore_sim.asc.adv.rows import Matrix, byte_offsets, copy
from aicore_sim.asc.adv.shapes import MaskShapeInfo, PadParams, PadTiling
from aicore_sim.asc.arguments import require, require_same_type
from aicore_sim.asc.declarations import Overload, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.hosts import SOURCE, fills, max_and_min, max_min, on_host
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.reserved import overwrite_reserved
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.machine.core import Core

_MOVABLE = (*FLOATS, int16, uint16, int32, uint32)
_GRANULE = 256
"""The elements whose bits fill a block."""

_MASKED = "src0Shape, src1Shape, typeSize, shape, maskTypeSize, isReuseMask"


def mask_bytes(count: int) -> int:
    """A mask of bytes as halves, and as bits."""
    return round_up(count, _GRANULE) // 8 * 17


def _mask_sizes(shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    return mask_bytes(prod(shape)), mask_bytes(1)


def pad_bytes(columns: int, itemsize: int) -> int:
    return 4 * round_up(columns, BLOCK // itemsize)


def _runs(info: MaskShapeInfo, per_byte: int) -> Iterator[tuple[int, int, int]]:
    """Where the source and its mask start, and how far they run without a gap."""
    rows, columns, pitch = info.first_axis, info.src_last_axis, info.mask_last_axis
    if columns == pitch * per_byte:
        yield 0, 0, rows * columns
    else:
        yield from ((row * columns, row * pitch, columns) for row in range(rows))


def _check(
    core: Core, dst: LocalTensor, src: LocalTensor, info: MaskShapeInfo, per_byte: int
) -> None:
    require_same_type(core, dst.dtype, src.dtype)
    check_size(core, src, info.first_axis * info.src_last_axis)
    require(
        core,
        0 < info.src_last_axis <= info.mask_last_axis * per_byte,
        f"has a mask of {info.mask_last_axis} bytes for a row of {info.src_last_axis} elements",
    )


def _choose(
    core: Core, dst: LocalTensor, bits: LocalTensor, src: LocalTensor, other: float, count: int
) -> None:
    step(core, basic.select, dst, bits, src, other, basic.SelMode.VSEL_TENSOR_SCALAR_MODE, count)


def _widen_mask(core: Core, halves: LocalTensor, mask: LocalTensor, count: int) -> None:
    """Halves that are 0 just where the mask is. Words are saturated to int16 on the way."""
    if mask.dtype.size == 1:
        convert(core, halves, mask.reinterpret_cast(uint8), count)
        return
    shorts = (mask if mask.dtype.size == 2 else halves).reinterpret_cast(basic.int16)
    if mask.dtype.size > 2:
        convert(core, shorts, mask.reinterpret_cast(basic.int32), count)
    convert(core, halves, shorts, count)


def _by_bytes(
    core: Core,
    dst: LocalTensor,
    src: LocalTensor,
    other: float,
    mask: LocalTensor,
    keep: basic.CMPMODE,
    info: MaskShapeInfo,
    temp: LocalTensor | None,
) -> None:
    """src where its mask compares with zero as `keep` says, and `other` elsewhere."""
    _check(core, dst, src, info, 1)
    total = info.first_axis * info.src_last_axis
    scratch = Scratch(core, temp, mask_bytes(1), (dst, total), (src, total))
    chunk = min(scratch.nbytes // mask_bytes(1) * _GRANULE, round_up(max(total, 1), _GRANULE))
    halves, bits = scratch.take(float16, chunk), scratch.take(uint8, chunk // 8)
    step(core, basic.duplicate, halves, 0, chunk)  # Compare reads whole repeats
    for start, mask_start, length in _runs(info, 1):
        for done in range(0, length, chunk):
            count, at = min(chunk, length - done), start + done
            _widen_mask(core, halves, mask[mask_start + done :], count)
            step(core, basic.compare_scalar, bits, halves, 0, keep, round_up(count, 128))
            _choose(core, dst[at:], bits, src[at:], other, count)


@on_host(
    _mask_sizes,
    max_min(f"{_MASKED}, sizes"),
    max_min(f"{_MASKED}, sizes", name="GetSelectWithBytesMaskMaxMinTmpSize"),
    *max_and_min(_MASKED),
    *max_and_min(_MASKED, "SelectWithBytesMask"),
)
@declare(
    "Select",
    *(
        f"<T, U, _is_reuse_mask: bool = true>(dst, {sources}, mask: Local<U>, temp_buffer, "
        "info: SelectWithBytesMaskShapeInfo)"
        for sources in ("src0, src1: Scalar<T>", "src0: Scalar<T>, src1")
    ),
    also="SelectWithBytesMask",
    types=FLOATS,
)
@decoded
def select(
    dst: LocalTensor,
    src0: LocalTensor | float,
    src1: LocalTensor | float,
    mask: LocalTensor,
    temp_buffer: LocalTensor | None,
    info: MaskShapeInfo,
) -> None:
    """src0 where a mask of integers is 0, and src1 elsewhere. One of the two is a scalar."""
    first = isinstance(src0, LocalTensor)
    src, other = (src0, src1) if first else (src1, src0)
    if not isinstance(src, LocalTensor) or isinstance(other, LocalTensor):
        raise TypeError("Select needs one tensor and one scalar")
    with library_call(select, dst, src) as core:
        whole = not mask.dtype.is_float() and mask.dtype.size <= 4
        require(core, whole, f"needs a mask of integers of up to 32 bits, not of {mask.dtype}")
        overwrite_reserved(core, operands=[dst, src, mask])
        keep = basic.CMPMODE.EQ if first else basic.CMPMODE.NE
        _by_bytes(core, dst, src, other, mask, keep, info, temp_buffer)


@on_host(_mask_sizes, max_min(), *max_and_min())
@declare(
    "DropOut",
    "<T, _is_init_bit_mode: bool = false, mode: uint32_t = 0>"
    "(dst, src, mask: Local<uint8_t>, temp_buffer?, keep_prob: float, info)",
    types=FLOATS,
)
@decoded
def drop_out(
    dst: LocalTensor,
    src: LocalTensor,
    mask: LocalTensor,
    keep_prob: float,
    info: MaskShapeInfo,
    temp_buffer: LocalTensor | None = None,
    mode: int = 0,
) -> None:
    """src / keep_prob where the mask is set, and 0 elsewhere.

    The mask holds bytes in modes 1 and 2, and bits in 3 and 4. In mode 0 its shape tells which.
    """
    with library_call(drop_out, dst, src) as core:
        require(core, 0 < keep_prob <= 1, f"is given {keep_prob} as a probability")
        overwrite_reserved(core, operands=[dst, src, mask])
        if mode in (1, 2) or (not mode and info.mask_last_axis >= info.src_last_axis):
            _by_bytes(core, dst, src, 0, mask, basic.CMPMODE.NE, info, temp_buffer)
        else:
            _check(core, dst, src, info, 8)
            if info.mask_last_axis % BLOCK and info.mask_last_axis * 8 != info.src_last_axis:
                raise NotSimulatedError(
                    "DropOut with padded rows of bits inside a block is not simulated"
                )
            for start, mask_start, count in _runs(info, 8):
                _choose(core, dst[start:], mask[mask_start:], src[start:], 0, count)
        step(core, basic.muls, dst, dst, 1 / keep_prob, info.first_axis * info.src_last_axis)


@on_host(
    lambda shape, itemsize: (pad_bytes(shape[-1], itemsize),) * 2,
    max_min(f"{SOURCE}, sizes"),
    fills(
        "PadTilingFunc",
        "shape, originShape, scratchSize, typeSize, tiling",
        "PadTiling",
        "{rows_of(shape), columns_of(shape), columns_of(originShape)}",
    ),
)
@declare(
    "Pad",
    "<T>(dst, src, params, temp_buffer?, tiling)",
    types=_MOVABLE,
)
@decoded
def pad(
    dst: LocalTensor,
    src: LocalTensor,
    params: PadParams,
    tiling: PadTiling,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """Give each row whole blocks, with columns of a value to its left and right."""
    with library_call(pad, dst, src) as core:
        require_same_type(core, dst.dtype, src.dtype)
        rows, width, size = tiling.src_height, tiling.src_width, src.dtype.size
        lanes, left = BLOCK // size, params.left_pad
        pitch, end = round_up(width, lanes), left + (tiling.src_ori_width or width)
        check_rows(core, dst, rows, pitch, width)
        require(
            core,
            end + params.right_pad <= pitch and not (left and width == pitch),
            f"cannot pad rows of {width} elements by {left} and {params.right_pad}",
            "pad no further than the next block, and rows of whole blocks only on the right",
        )
        if width == pitch:
            copy(core, Matrix(dst, pitch), Matrix(src, pitch), rows, pitch)
        else:
            operands = (dst, rows * pitch), (src, rows * width)
            scratch = Scratch(core, temp_buffer, pad_bytes(width, size), *operands)
            offsets = byte_offsets(core, scratch.take(int32, end), end, size, left)
            for row in range(rows):
                basic.gather(dst[row * pitch :], src, offsets, row * width * size, count=end)
            barrier(core)
        added = [*range(left), *range(end, end + params.right_pad)]
        for block in dict.fromkeys(column // lanes for column in added):
            bits = [sum(1 << column % lanes for column in added if column // lanes == block), 0]
            for row in range(rows):
                basic.duplicate(dst[row * pitch + block * lanes :], params.pad_value, bits, 1, 1, 8)
        barrier(core)


@on_host(
    lambda shape, itemsize: (0, 0),
    max_min(f"platform, {SOURCE}, sizes"),
    fills(
        "UnPadTilingFunc",
        "shape, scratchSize, typeSize, tiling",
        "UnPadTiling",
        "{rows_of(shape), columns_of(shape)}",
    ),
)
@declare(
    "UnPad",
    Overload(
        "<T>(dst, src, params: UnPadParams, _temp_buffer?: Local<uint8_t>, tiling: UnPadTiling)",
        tiling='call<Object>({}, "adv.PadTiling", tiling.srcHeight, tiling.srcWidth)',
    ),
    types=_MOVABLE,
)
@decoded
def unpad(dst: LocalTensor, src: LocalTensor, params: PadParams, tiling: PadTiling) -> None:
    """Drop `right_pad` columns from each row, and pack the rest."""
    with library_call(unpad, dst, src) as core:
        require_same_type(core, dst.dtype, src.dtype)
        rows, pitch = tiling.src_height, tiling.src_width
        check_rows(core, src, rows, pitch, pitch - params.right_pad)
        strides = basic.GatherMaskParams(1, rows, pitch * src.dtype.size // BLOCK, 0)
        step(core, basic.gather_mask, dst, src, 7, True, pitch - params.right_pad, strides)
