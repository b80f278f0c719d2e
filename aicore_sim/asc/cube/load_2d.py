"""Loads of whole fractals, as they are or transposed."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from aicore_sim.arch.dtypes import (
    bfloat16,
    float16,
    float32,
    int4,
    int8,
    int16,
    int32,
    uint8,
    uint16,
    uint32,
)
from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.arguments import forbid
from aicore_sim.asc.cube.fields import field, lies_in, step
from aicore_sim.asc.cube.layout import FRACTAL, SIDE, Layout, Tagged
from aicore_sim.asc.cube.move import Convert, forbid_overlap, move, rearranging
from aicore_sim.asc.declarations import struct
from aicore_sim.asc.memory.tensor import Tensor
from aicore_sim.machine.core import Core
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.program.op import CopyWork, Kind, Transform

TYPES = (int4, int8, uint8, int16, uint16, float16, bfloat16, int32, uint32, float32)


@struct()
@dataclass
class LoadData2DParams:
    """`repeat_times` fractals of 512 bytes, which all the other numbers count too.

    `src_stride` runs from start to start, so 0 repeats one fractal, and `dst_gap` from end to
    start. `if_transpose` transposes each fractal of a 16-bit type. An `addr_mode` of 1 goes
    backwards through GM.
    """

    start_index: int = 0
    repeat_times: int = 0
    src_stride: int = 0
    sid: int = 0
    dst_gap: int = 0
    if_transpose: bool = False
    addr_mode: int = 0


@struct("(...)", "(start_index, repeat_times, src_stride, dst_gap, dst_frac_gap)")
@dataclass
class LoadData2dTransposeParams:
    """`repeat_times` squares, each of 1 fractal (16-bit types), 2 (8-bit, 32-bit) or 4 (int4).

    `start_index` and `src_stride` count squares. The gaps count fractals: `dst_gap` from the end of
    a square's first fractal to the next square, and `dst_frac_gap` between those of one square.
    """

    start_index: int = 0
    repeat_times: int = 0
    src_stride: int = 0
    dst_gap: int = 0
    dst_frac_gap: int = 0
    addr_mode: int = 0


def load_fractals(core: Core, dst: Tensor, src: Tensor, params: LoadData2DParams) -> None:
    if not (count := field(core, params, "repeat_times", 8)):
        core.emit(Kind.BOOKKEEPING)
        return
    from_gm = lies_in(core, src) == "GM"
    if src.dtype is int4 and from_gm:
        forbid(core, "loads int4 only from L1", "use reinterpret_cast, and load it as int8")
    backwards, transposes = bool(params.addr_mode), bool(params.if_transpose)
    if backwards and lies_in(core, dst) != "L1":
        forbid(core, "takes an addr_mode only from GM to L1", "leave addr_mode at 0")
    if transposes and from_gm:
        forbid(core, "cannot transpose on the way from GM", "transpose on the way from L1")
    elif transposes and src.dtype.bits != 16:
        forbid(
            core,
            f"transposes fractals of {src.dtype} as if their elements had 16 bits",
            "if_transpose is for 16-bit types; use LoadDataWithTranspose, or LoadData's 3D form",
        )
    transposes &= not from_gm
    source = _source(core, src, params, count, FRACTAL)
    stride = (1 + step(core, params, "dst_gap", count)) * FRACTAL
    target = Layout(dst, (count, stride), length=FRACTAL)
    convert = _transposing(16, backwards) if transposes else None
    if backwards and not transposes:
        convert = rearranging(np.flipud)
    work = CopyWork(Transform.TRANSPOSE if transposes else Transform.FRACTALS, target.nbytes)
    hint = "start_index, src_stride and dst_gap count fractals of 512 bytes"
    move(core, dst, target, src, source, work, convert, hint=hint)


def load_squares(core: Core, dst: Tensor, src: Tensor, params: LoadData2dTransposeParams) -> None:
    if not (count := field(core, params, "repeat_times", 8)):
        core.emit(Kind.BOOKKEEPING)
        return
    if src.dtype is int4 and lies_in(core, dst) != "L0B":
        forbid(core, "transposes int4 only on the way to L0B", "store A untransposed")
    bits = src.dtype.bits
    fractals = max(bits // 16, 16 // bits)
    source = _source(core, src, params, count, fractals * FRACTAL)
    target = Layout(
        dst,
        (count, (1 + step(core, params, "dst_gap", count)) * FRACTAL),
        (fractals, (1 + step(core, params, "dst_frac_gap", fractals)) * FRACTAL),
        length=FRACTAL,
    )
    convert = _transposing(bits, bool(params.addr_mode))
    hint = f"start_index and src_stride count squares of {source.length} bytes, the gaps fractals"
    work = CopyWork(Transform.TRANSPOSE, target.nbytes)
    move(core, dst, target, src, source, work, convert, hint=hint)
    forbid_overlap(core, target, "dst_gap counts from the end of a square's first fractal")


def transposed(matrices: Bytes, size: int) -> Bytes:
    """Transpose the last two axes, of which the last holds the bytes of elements of `size`."""
    return np.ascontiguousarray(matrices.view(f"u{size}").swapaxes(-1, -2)).view(np.uint8)


def _source(
    core: Core,
    src: Tensor,
    params: LoadData2DParams | LoadData2dTransposeParams,
    count: int,
    unit: int,
) -> Layout:
    """In the order of their addresses, even if the load goes backwards."""
    first, stride = field(core, params, "start_index", 16), step(core, params, "src_stride", count)
    if params.addr_mode:
        first -= (count - 1) * stride
    return Layout(src, (count, stride * unit), length=unit, offset=first * unit)


def _transposing(bits: int, backwards: bool) -> Convert:
    order = slice(None, None, -1 if backwards else 1)
    if bits == 4:
        return partial(_transpose_nibbles, order)
    if bits == 32:
        return rearranging(lambda squares: _transpose_words(squares[order]))
    side = BLOCK * 8 // bits
    return rearranging(lambda data: transposed(data[order].reshape(-1, side, BLOCK), bits // 8))


def _transpose_words(squares: Bytes) -> Bytes:
    """A square's two fractals lie side by side, before and after."""
    halves = squares.reshape(-1, 2, 2, SIDE // 2, BLOCK)
    return transposed(halves.swapaxes(1, 2), 4)


def _transpose_nibbles(order: slice, core: Core, data: Bytes, tags: Bytes | None) -> Tagged:
    """The first element of a byte is its low nibble."""
    side = 2 * BLOCK
    nibbles = np.stack([data[order] & 15, data[order] >> 4], axis=-1).reshape(-1, side, side)
    pairs = transposed(nibbles, 1).reshape(-1, 2)
    if tags is not None:
        tags = transposed(tags[order].repeat(2).reshape(-1, side, side), 1)
        tags = tags.reshape(-1, 2).max(axis=1)
    return (pairs[:, 0] | pairs[:, 1] << 4).astype(np.uint8), tags
