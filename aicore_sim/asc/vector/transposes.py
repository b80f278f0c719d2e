"""Vector calls that exchange rows and columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aicore_sim.arch.dtypes import (
    DataType,
    data_type,
    float16,
    float32,
    int8,
    int16,
    int32,
    uint8,
    uint16,
    uint32,
    uint64,
)
from aicore_sim.arch.language import BLOCK, REPEAT
from aicore_sim.asc.arguments import narrow, require, require_same_type, require_type
from aicore_sim.asc.declarations import NAMES, declare, struct
from aicore_sim.asc.decode import decoded, vector_only
from aicore_sim.asc.enums import TransposeType
from aicore_sim.asc.memory.tensor import LocalTensor, tensor_at
from aicore_sim.asc.vector.operands import Array, Operand, issue
from aicore_sim.asc.vector.regions import (
    address_of,
    barrier,
    load_tagged,
    require_apart,
    stretch,
    within,
)
from aicore_sim.machine.core import UB, Core, Step, enter
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Cost

_SIDE = 16
_TILE_TYPES = float16, int16, uint16
_LAYOUT_TYPES = *_TILE_TYPES, float32, int8, uint8, int32, uint32

Blocks = Sequence[LocalTensor] | Sequence[int] | LocalTensor
"""Sixteen tensors, their UB addresses, or a uint64 tensor that holds those addresses."""


@struct()
@dataclass
class TransposeParamsExt:
    """The shape of the data, and which way to turn it."""

    n_size: int = 0
    c_size: int = 0
    h_size: int = 0
    w_size: int = 0
    transpose_type: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


@struct()
@dataclass
class TransDataTo5HDParams:
    """Strides are in 32-byte blocks. The halves matter only to 8-bit types."""

    dst_high_half: bool = False
    src_high_half: bool = False
    repeat_times: int = 1
    dst_rep_stride: int = 0
    src_rep_stride: int = 0


@declare(
    "Transpose",
    "<T>(dst, src)",
    "<T>(dst, src, shared_tmp_buffer: Local<uint8_t>, params)",
    types=_LAYOUT_TYPES,
)
@decoded
def transpose(
    dst: LocalTensor,
    src: LocalTensor,
    shared_tmp_buffer: LocalTensor | None = None,
    params: TransposeParamsExt | None = None,
) -> None:
    """Transpose a 16 x 16 tile of a 16-bit type, or convert between NCHW and NHWC."""
    core = enter(NAMES[transpose])
    require_same_type(core, dst.dtype, src.dtype)
    if params is None or params.transpose_type == TransposeType.TRANSPOSE_ND2ND_B16:
        require_type(core, dst.dtype, _TILE_TYPES if params is None else (uint16,))
        target, source = stretch(dst, 2 * REPEAT), stretch(src, 2 * REPEAT)
        turn = _turning(target, source, (1, _SIDE, _SIDE))
        issue(core, Cost.TRANSPOSE, 2, 2, target, [source], turn)
    elif params.transpose_type != TransposeType.TRANSPOSE_TYPE_NONE:
        if shared_tmp_buffer is None:
            raise TypeError("transpose needs shared_tmp_buffer along with params")
        _change_layout(core, dst, src, shared_tmp_buffer, params)


def _change_layout(
    core: Core, dst: LocalTensor, src: LocalTensor, tmp: LocalTensor, params: TransposeParamsExt
) -> None:
    """Timed as two passes over the data, into the scratch space and out of it."""
    to_nhwc = params.transpose_type == TransposeType.TRANSPOSE_NCHW2NHWC
    require(
        core,
        to_nhwc or params.transpose_type == TransposeType.TRANSPOSE_NHWC2NCHW,
        f"does not support {TransposeType(params.transpose_type).name}",
    )
    require_type(core, dst.dtype, _LAYOUT_TYPES)
    width = dst.dtype.size
    images = narrow(core, "n_size", params.n_size, 16)
    channels = within(core, "c_size", params.c_size, 4095)
    pixels = within(core, "h_size * w_size", params.h_size * params.w_size, 4095)
    require(core, pixels * width % BLOCK == 0, "needs h_size * w_size to fill whole 32-byte blocks")
    nbytes = images * channels * pixels * width
    if not nbytes:
        return
    require(core, nbytes <= core.ub.size, f"cannot fit {nbytes} bytes in UB")
    tiles = channels + 2 if to_nhwc else 2 * channels + 1
    scratch = stretch(tmp, tiles * max(_SIDE, BLOCK // width) * BLOCK)
    target, source, repeats = stretch(dst, nbytes), stretch(src, nbytes), -(-nbytes // REPEAT)
    require_apart(core, target, source)
    issue(core, Cost.TRANSPOSE, width, repeats, scratch, [source])
    barrier(core)
    shape = (images, channels, pixels) if to_nhwc else (images, pixels, channels)
    issue(core, Cost.TRANSPOSE, width, repeats, target, [scratch], _turning(target, source, shape))


def _turning(target: Operand, source: Operand, shape: tuple[int, int, int]) -> Step:
    source.feeds = lambda at: np.arange(np.prod(shape)).reshape(shape).swapaxes(1, 2).flat[at]
    return lambda core: target.store(
        core, *(each.reshape(shape).swapaxes(1, 2).flatten() for each in load_tagged(core, source))
    )


@declare(
    "TransDataTo5HD",
    "<T>(dst_list: Local<T>[16], src_list: Local<T>[16], params)",
    "<dtype>(dst_list: uint64_t[16], src_list: uint64_t[16], params)",
    "<dtype>(dst_list: Local<uint64_t>, src_list: Local<uint64_t>, params)",
    types=_LAYOUT_TYPES,
)
@vector_only
def trans_data_to_5hd(
    dst_list: Blocks | None = None,
    src_list: Blocks | None = None,
    params: TransDataTo5HDParams | None = None,
    *,
    dst: LocalTensor | None = None,
    src: LocalTensor | None = None,
    dtype: DataType = float16,
) -> None:
    """Transpose sixteen blocks, wherever they lie, into sixteen others.

    `dtype` is the element type where the blocks are given by address.
    """
    core = enter(NAMES[trans_data_to_5hd])
    dst_list, src_list = dst or dst_list, src or src_list
    if dst_list is None or src_list is None or params is None:
        raise TypeError("trans_data_to_5hd takes a destination, a source and params")
    targets, sources = (_tensors(core, each, data_type(dtype)) for each in (dst_list, src_list))
    dtype = sources[0].dtype
    require_same_type(core, *(tensor.dtype for tensor in sources + targets))
    require_type(core, dtype, trans_data_to_5hd)
    times = narrow(core, "repeat_times", params.repeat_times, 8)
    dst_stride = narrow(core, "dst_rep_stride", params.dst_rep_stride, 16)
    src_stride = narrow(core, "src_rep_stride", params.src_rep_stride, 16)
    target = _blocks(core, targets, times, dst_stride, params.dst_high_half)
    source = _blocks(core, sources, times, src_stride, params.src_high_half)
    issue(core, Cost.TRANSPOSE, dtype.size, 2 * times, target, [source])

    def turned(elements: Array) -> Array:
        by_repeat = elements.reshape(_SIDE, times, -1).transpose(1, 2, 0)
        return by_repeat.reshape(times, _SIDE, -1).swapaxes(0, 1).flatten()

    if core.values and times:
        count = _SIDE * source.accesses[0].nbytes // dtype.size
        source.feeds = lambda element: turned(np.arange(count))[element]
        target.store(core, *map(turned, load_tagged(core, source)))


def _tensors(core: Core, blocks: Blocks, dtype: DataType) -> list[LocalTensor]:
    if isinstance(blocks, LocalTensor):
        require_type(core, blocks.dtype, (uint64,))
        reads = (
            core.scalar.read(blocks.allocation, blocks.address + 8 * i, 8) for i in range(_SIDE)
        )
        blocks = [int.from_bytes(data, "little") for data in reads]
    require(core, len(blocks) == _SIDE, f"needs lists of {_SIDE} blocks, not of {len(blocks)}")
    return [each if isinstance(each, LocalTensor) else tensor_at(each, dtype) for each in blocks]


def _blocks(core: Core, tensors: list[LocalTensor], times: int, stride: int, high: bool) -> Operand:
    first, step = tensors[0], stride * BLOCK
    length, start = (BLOCK // 2, high * BLOCK // 2) if first.dtype.size == 1 else (BLOCK, 0)
    if times == 1:  # the card applies the stride before a lone repeat
        start += step
    accesses = tuple(
        Access(UB, address_of(tensor) + start, length, step, times) for tensor in tensors if times
    )
    for tensor in tensors:
        tensor.allocation.check_alignment(core, tensor.address)
    spacing = abs(tensors[1].address - first.address) // BLOCK
    walk = Walk(first.address + start // BLOCK * BLOCK, spacing, stride or 8 * spacing)
    if any(tensor.allocation is not first.allocation for tensor in tensors):
        first = tensor_at(0, first.dtype)
    return Operand(first, accesses, walk)
