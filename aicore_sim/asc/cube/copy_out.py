"""The copy of a result from L0C to GM or L1: its layouts, its limits and its unit flags."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from aicore_sim.arch.dtypes import DataType, float32, uint64
from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.arguments import forbid, narrow, require
from aicore_sim.asc.cube.layout import SIDE, Layout, Tagged
from aicore_sim.asc.cube.move import check, move
from aicore_sim.asc.cube.products import element_tags
from aicore_sim.asc.cube.quantization import CONVERSIONS, QuantModes, Scales, are_normal, quantize
from aicore_sim.asc.cube.results import (
    RESULT_FRACTAL,
    RESULT_ROW,
    require_memory,
    unit_flag_of,
    warn_of_overflow,
    whole_memory,
)
from aicore_sim.asc.declarations import struct
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor
from aicore_sim.machine.core import Core
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.machine.unit_flags import FLIP, UnitFlags, Use, units_of
from aicore_sim.program.op import CopyWork, Kind, Transform

_MOST_ND_ROWS = 8192
_MOST_ND_STRIDE = 512
_ABNORMAL = (
    "is given a scale that is infinite, NaN or subnormal",
    "put the bits of a float in the scale's low 32 bits, rather than its value",
)

_MATRIX = "n_size, m_size, src_stride, dst_stride"


@struct(
    f"({_MATRIX}, quant_pre, deq_scalar: uint64_t, ...)",
    f"({_MATRIX}, relu_en)",
    f"({_MATRIX}, relu_en, quant_pre, deq_scalar, nd_num, src_nd_stride, dst_nd_stride, unit_flag)",
)
@dataclass
class FixpipeParamsV220:
    """`src_stride` counts rows of a fractal, and `src_nd_stride` fractals. `dst_stride` counts
    elements from row to row in ND, and 32-byte blocks from column to column of fractals in Nz."""

    n_size: int = 0
    m_size: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    quant_pre: QuantModes = QuantModes.NoQuant
    deq_scalar: int = 0
    nd_num: int = 1
    src_nd_stride: int = 0
    dst_nd_stride: int = 0
    relu_en: bool = False
    unit_flag: int = 0
    is_channel_split: bool = False


class _Piece(NamedTuple):
    """Columns of one matrix that are written alike."""

    source_offset: int
    first: int
    columns: int
    target: Layout


def copy_out(
    core: Core,
    dst: Tensor,
    src: Tensor,
    params: FixpipeParamsV220,
    as_nd: bool,
    scales: LocalTensor | None,
) -> None:
    require_memory(core, src, "its source", "L0C")
    if not isinstance(dst, GlobalTensor):
        require_memory(core, dst, "a destination in GM or", "L1")
        as_nd = False  # which has no effect on the way to L1
    p = _narrowed(core, params, as_nd)
    _check_conversion(core, dst, src, p, as_nd)
    if not (p.n_size and p.m_size and p.nd_num):
        core.emit(Kind.BOOKKEEPING)
        return
    require(core, p.dst_stride > 0, "needs a dstStride above 0")
    pieces = list(_as_nd(dst, p) if as_nd else _as_nz(core, dst, p))
    _check_overlap(core, [piece.target for piece in pieces])
    pitch = p.src_stride * RESULT_ROW
    sources = [
        Layout(src, (-(-columns // SIDE), pitch), length=p.m_size * RESULT_ROW, offset=offset)
        for offset, _, columns, _ in pieces
    ]
    scale, table = _scales(core, p, scales, pieces[-1].first + pieces[-1].columns)
    use = None
    if unit_flag := unit_flag_of(core, p.unit_flag):
        starts = (each.base + at * pitch for each in sources for at in range(each.shape[0]))
        length = -(-p.m_size // SIDE) * RESULT_FRACTAL
        use = Use(units_of(starts, length, src.allocation.memory.size), False, unit_flag == FLIP)
        core.do(lambda core: core.state(UnitFlags).before(core, use))
    for piece, source in zip(pieces, sources, strict=True):
        convert = partial(_convert, src.dtype, dst.dtype, p.relu_en, scale, table, piece, as_nd)
        work, tables = CopyWork(Transform.FIXPIPE, source.nbytes), (table.access,) if table else ()
        move(core, dst, piece.target, src, source, work, convert, tables=tables)
    if use:
        core.do(lambda core: core.state(UnitFlags).after(core, use))


def _narrowed(core: Core, params: FixpipeParamsV220, as_nd: bool) -> FixpipeParamsV220:
    """The parameters as the instruction holds them. Nz output has only one matrix."""
    widths = {"n_size": 12, "m_size": 16, "src_stride": 16, "dst_stride": 32, "nd_num": 16}
    if several := as_nd and params.nd_num > 1:
        widths |= {"src_nd_stride": 16, "dst_nd_stride": 16}
    held = {name: narrow(core, name, getattr(params, name), bits) for name, bits in widths.items()}
    p = replace(params, **held if as_nd else held | {"nd_num": 1})  # type: ignore[arg-type]
    if as_nd and p.m_size > _MOST_ND_ROWS:
        forbid(core, f"writes at most {_MOST_ND_ROWS} rows of ND", "split the matrix")
    if several and p.src_nd_stride > _MOST_ND_STRIDE:
        forbid(core, f"takes a srcNdStride up to {_MOST_ND_STRIDE}", "it counts 1024 bytes")
    return p


def _check_conversion(
    core: Core, dst: Tensor, src: Tensor, p: FixpipeParamsV220, as_nd: bool
) -> None:
    mode, pair = QuantModes(p.quant_pre), (src.dtype, dst.dtype)
    suited = [each.name for each, conversion in CONVERSIONS.items() if pair in conversion.pairs]
    require(
        core,
        mode.name in suited,
        f"cannot make {dst.dtype} of {src.dtype}" + f" with quantPre {mode.name}" * bool(suited),
        f"set quantPre to {' or '.join(suited)}: it is not deduced from the types"
        if suited
        else "copy the result out as it is, and Cast it on a vector core",
    )
    if mode == QuantModes.NoQuant and not isinstance(dst, GlobalTensor):
        forbid(core, f"cannot write {dst.dtype} to L1", "convert it with quantPre, or go by GM")
    if p.is_channel_split and (as_nd or dst.dtype is not float32):
        _warn(core, "splits channels only for float in Nz", "turn the channel split off")
    elif p.is_channel_split and p.unit_flag:
        forbid(core, "cannot split channels with the unit flag", "use M_FIX and FIX_M flags")


def _as_nd(dst: Tensor, p: FixpipeParamsV220) -> Iterator[_Piece]:
    size = dst.dtype.size
    for matrix in range(p.nd_num):
        rows, offset = (p.m_size, p.dst_stride * size), matrix * p.dst_nd_stride * size
        target = Layout(dst, rows, length=p.n_size * size, offset=offset)
        yield _Piece(matrix * p.src_nd_stride * RESULT_FRACTAL, 0, p.n_size, target)


def _as_nz(core: Core, dst: Tensor, p: FixpipeParamsV220) -> Iterator[_Piece]:
    """Fractals of bytes are merged in pairs, but for an odd one at the end."""
    size, pitch = dst.dtype.size, p.dst_stride * BLOCK
    width = BLOCK // size if size == 1 or (p.is_channel_split and dst.dtype is float32) else SIDE
    step = min(width, SIDE)
    if p.n_size % step:
        problem = f"writes Nz in whole fractals, but nSize {p.n_size} is no multiple of {step}"
        _warn(core, problem, "round nSize up")
    if isinstance(dst, GlobalTensor):
        core.do(_check_nz_address)
    whole, rest = divmod(p.n_size + -p.n_size % step, width)
    if whole:
        target = Layout(dst, (whole, pitch), length=p.m_size * width * size)
        yield _Piece(0, 0, whole * width, target)
    if rest:
        target = Layout(dst, (1, pitch), length=p.m_size * rest * size, offset=whole * pitch)
        yield _Piece(2 * whole * p.src_stride * RESULT_ROW, whole * width, rest, target)


def _check_overlap(core: Core, targets: list[Layout]) -> None:
    starts = [each.offset + each.axes[0][1] * np.arange(each.shape[0]) for each in targets]
    ends = [first + each.length for first, each in zip(starts, targets, strict=True)]
    if (np.sort(np.concatenate(starts))[1:] < np.sort(np.concatenate(ends))[:-1]).any():
        fix = "dstStride counts elements in ND, and 32-byte blocks in Nz"
        _warn(core, "writes some bytes twice, in an order that a card does not promise", fix)


def _check_nz_address(core: Core) -> None:
    if (address := core.immediate.address) % BLOCK:
        core.report(
            "misaligned",
            f"{core.call} writes Nz {address} bytes into {core.immediate.allocation.name}, "
            f"which is not a multiple of {BLOCK}",
            fix="start on a 32-byte boundary; only ND may start anywhere",
        )


def _scales(
    core: Core, p: FixpipeParamsV220, tensor: LocalTensor | None, columns: int
) -> tuple[Scales | None, Layout | None]:
    """The one scale, or the table with one for each column."""
    mode = QuantModes(p.quant_pre)
    if not CONVERSIONS[mode].scaled:
        return None, None
    if not CONVERSIONS[mode].by_column:
        scale = np.array([int(p.deq_scalar) % (1 << 64)], np.uint64)
        if not are_normal(scale):
            forbid(core, *_ABNORMAL)
        return scale, None
    require(core, tensor is not None, f"needs a tensor of scales for {mode.name}")
    assert tensor is not None
    require(core, tensor.dtype is uint64, f"needs scales of uint64, not {tensor.dtype}")
    table = Layout(tensor, length=columns * uint64.size)
    buffer = whole_memory(core, "C2PIPE2GM", "the fixpipe buffer", tensor)
    check(core, table, write=False)
    if table.space == buffer.allocation.memory.space:
        return None, table
    # Fixpipe begins by fetching its scales from L1. A table too long for that is read in place.
    nbytes = min(table.nbytes, buffer.nbytes)
    fetched = Layout(buffer, length=nbytes)
    core.emit(Kind.BARRIER, core.pipe("FIX"), automatic=True)
    move(core, buffer, fetched, tensor, Layout(tensor, length=nbytes), None)
    core.emit(Kind.BARRIER, core.pipe("FIX"), automatic=True)
    return None, fetched if nbytes == table.nbytes else table


def _convert(
    source: DataType,
    dtype: DataType,
    relu: bool,
    scales: Scales | None,
    table: Layout | None,
    piece: _Piece,
    as_nd: bool,
    core: Core,
    data: Bytes,
    tags: Bytes | None,
) -> Tagged:
    columns = slice(piece.first, piece.first + piece.columns)
    values = _by_rows(data).view(source.numpy)[:, : piece.columns]
    junk = None if tags is None else element_tags(_by_rows(tags))[:, : piece.columns]
    if table is not None:
        words, word_tags = table.load(core)
        scales = words.view(np.uint64)[columns]
        if word_tags is None and not are_normal(scales):
            _warn(core, *_ABNORMAL)  # it may be that of a column of padding
        elif word_tags is not None:
            by_column = np.broadcast_to(element_tags(word_tags, uint64.size)[columns], values.shape)
            junk = by_column if junk is None else np.maximum(junk, by_column)

    def in_order(rows: Bytes) -> Bytes:
        return rows if as_nd else rows.reshape(len(rows), piece.target.shape[0], -1).swapaxes(0, 1)

    core.float_exception = False
    converted = quantize(values, dtype, scales, relu, core.saturates_halves)
    if core.float_exception and dtype.floating:
        made = np.isinf(converted) & np.isfinite(values)
        warn_of_overflow(core, made if junk is None else made & (junk == 0), dtype)
    core.float_exception = False
    result = in_order(converted.view(np.uint8))
    if junk is None or not junk.any():
        return result, None
    return result, in_order(junk.repeat(dtype.size, axis=1))


def _by_rows(columns: Bytes) -> Bytes:
    """The rows of a matrix that lies in columns of fractals."""
    return columns.view(f"V{RESULT_ROW}").T.copy().view(np.uint8)


def _warn(core: Core, problem: str, fix: str) -> None:
    core.report("invalid-argument", f"{core.call} {problem}", fix=fix, severity="warning")
