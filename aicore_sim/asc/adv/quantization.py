"""Scaling between integers and floats, by one factor or by one for each column."""

from collections.abc import Sequence
from functools import partial
from itertools import product

from aicore_sim.arch.dtypes import DataType, bfloat16, float16, float32, int4, int8, int32
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import batches, check_rows, convert, fit, step
from aicore_sim.asc.adv.formula import Term, evaluate
from aicore_sim.asc.adv.library import (
    ANY_COUNT,
    FLOATS,
    REUSE,
    check_apart,
    check_card_scratch,
    library_call,
    overlap,
    scratch_length,
)
from aicore_sim.asc.adv.rows import Matrix, combine, move, spread
from aicore_sim.asc.adv.shapes import DequantParams
from aicore_sim.asc.arguments import require, require_type
from aicore_sim.asc.declarations import Overload, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.hosts import SOURCE, by_row, max_and_min, max_min, on_host, size_factor
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core

Factor = LocalTensor | float


_QUANT = (
    f"<T, {REUSE}, _config: const AscendQuantConfig & = ASCEND_QUANT_DEFAULT_CFG>"
    "(dst: Local<int8_t>, src, temp_buffer?, "
)
_DEQUANT = "<T, S, _mode: DeQuantMode = DEQUANT_WITH_SINGLE_ROW>(dst, src: Local<int32_t>, "
_MULTI_ROW = "mode == DEQUANT_WITH_MULTI_ROW"


def _quant_with(factors: str) -> Overload:
    """A count in the configuration stands for one that is not given."""
    return Overload(
        f"{_QUANT}{factors})",
        count="config.calcCount ? OptionalCount(config.calcCount) : "
        + ("count" if ANY_COUNT in factors else "OptionalCount()"),
        scale_count="config.scaleCount ? OptionalCount(config.scaleCount) : OptionalCount()",
    )


def _anti_quant_with(factors: str) -> Overload:
    return Overload(
        f"<S, T, is_transpose>(dst, src: Local<S>, {factors}, temp_buffer?, k, "
        "_shape: AntiQuantShapeInfo = {})",
        groups="isTranspose ? shape.scaleWidth : shape.scaleHeight",
    )


_SCALED = "shape, scaleShape, isTranspose, inputType, outputType"


def channel_bytes(columns: int, itemsize: int, rows: int) -> int:
    """The rows in float. Quantising, which works in half, fits its factors in as well."""
    return (rows + 1) * max(columns, BLOCK) * 4


def _affine(x: Term, scale: float, offset: float) -> Term:
    return x * scale + offset


def _shifted(x: Term, scale: float, offset: float) -> Term:
    return (x + offset) * scale


def _by_column(
    core: Core,
    dst: LocalTensor,
    src: LocalTensor,
    work: DataType,
    steps: Sequence[tuple[str, Factor]],
    shape: DequantParams,
    temp: LocalTensor | None,
) -> None:
    """Each step is a basic call's name and its second source."""
    rows, pitch, columns = shape.m, shape.n, shape.cal_count
    dst_pitch = round_up(pitch, BLOCK // dst.dtype.size) if src.dtype is int32 else pitch
    check_rows(core, src, rows, pitch, columns)
    check_rows(core, dst, rows, dst_pitch, columns)
    if src.dtype is int32:
        check_apart(core, (dst, rows * dst_pitch), (src, rows * pitch))
    need = partial(channel_bytes, pitch, work.size)
    scratch, batch = fit(core, temp, need, rows, (dst, rows * dst_pitch), (src, rows * pitch))
    values = Matrix(scratch.take(work, batch * pitch), pitch)
    factors = dict(steps)
    for name, factor in steps:
        if isinstance(factor, LocalTensor) and factor.dtype is not work:
            factors[name] = converted = scratch.take(work, columns)
            if factor.dtype.size == 8:  # the low half of each is a float
                floats, strides = factor.reinterpret_cast(work), basic.GatherMaskParams(1, 1, 8, 0)
                step(core, basic.gather_mask, converted, floats, 1, True, 2 * columns, strides)
            else:
                convert(core, converted, factor, columns)
    for first, m in batches(rows, batch):
        x, y, count = src[first * pitch :], dst[first * dst_pitch :], m * pitch
        if x.dtype is not work:
            # As on a card, a float dst gets the columns past `columns` too, unscaled.
            room = y if y.dtype is work and not overlap((y, count), (x, count)) else values.tensor
            convert(core, room, x, count)
            x = room
        result = Matrix(y, pitch) if y.dtype is work else values
        for name, factor in factors.items():
            if isinstance(factor, LocalTensor):
                operands = result, Matrix(x, pitch), Matrix(factor, 0)
                combine(core, getattr(basic, name), *operands, m, columns)
            else:
                step(core, getattr(basic, name + "s"), result.tensor, x, factor, count)
            x = result.tensor
        if y.dtype is not work:
            mode = basic.RoundMode.CAST_RINT
            move(core, Matrix(y, dst_pitch), Matrix(x, pitch), m, pitch, mode)


@on_host(by_row(channel_bytes), max_min(f"{SOURCE}, sizes"), size_factor("", size="2"))
@declare(
    "AscendQuant",
    _quant_with(f"scale: float, offset: float, {ANY_COUNT}"),
    _quant_with("scale, offset: Scalar<T>"),
    _quant_with("scale, offset"),
    f"{_QUANT}scale, offset: Scalar<T>, scale_count, count)",
    f"{_QUANT}scale, offset, scale_count, _offset_count: int64_t, count)",
    types=FLOATS,
)
@decoded
def quant(
    dst: LocalTensor,
    src: LocalTensor,
    scale: Factor,
    offset: Factor,
    count: int | None = None,
    temp_buffer: LocalTensor | None = None,
    scale_count: int | None = None,
) -> None:
    """src * scale + offset, computed in half and rounded to int8. Tensors of factors repeat."""
    with library_call(quant, dst, src, others=[int8]) as core:
        require_type(core, dst.dtype, (int8,))
        require_type(core, src.dtype, FLOATS)
        if not isinstance(scale, LocalTensor):
            evaluate(core, _affine, float16, dst, [src, scale, offset], count, temp_buffer)
            return
        count = src.get_size() if count is None else count
        columns = scale.get_size() if scale_count is None else scale_count
        fits = columns > 0 and count % columns == 0
        require(core, fits, f"cannot share {columns} factors among {count} elements")
        steps, rows = [("mul", scale), ("add", offset)], count // columns
        check_card_scratch(core, temp_buffer, count, src.dtype.size, channel_bytes(BLOCK, 2, 1))
        widest = max(scratch_length(core, temp_buffer) // channel_bytes(BLOCK, 2, 1), 1) * BLOCK
        if columns <= widest:
            shape = DequantParams(rows, columns, columns)
            _by_column(core, dst, src, float16, steps, shape, temp_buffer)
            return
        check_rows(core, dst, rows, columns, columns)
        for row, (first, n) in product(range(rows), batches(columns, widest)):
            part = [(name, f[first:] if isinstance(f, LocalTensor) else f) for name, f in steps]
            at = row * columns + first
            _by_column(core, dst[at:], src[at:], float16, part, DequantParams(1, n, n), temp_buffer)


@on_host(by_row(channel_bytes), max_min(f"{SOURCE}, sizes"), size_factor("shape", size="4"))
@declare(
    "AscendDequant",
    Overload(f"{_DEQUANT}scale: Local<S>, temp_buffer?, params)", multi_row=_MULTI_ROW),
    Overload(f"{_DEQUANT}scale: S, temp_buffer?, params)", multi_row=_MULTI_ROW),
    Overload(
        f"{_DEQUANT}scale: Local<S>, temp_buffer?, _{ANY_COUNT})",
        params="DequantParams{1, src.GetSize(), "
        "count.given ? uint32_t(count.value) : scale.GetSize()}",
        multi_row=_MULTI_ROW,
    ),
    types=FLOATS,
)
@decoded
def dequant(
    dst: LocalTensor,
    src: LocalTensor,
    scale: Factor,
    params: DequantParams,
    temp_buffer: LocalTensor | None = None,
    multi_row: bool = False,
) -> None:
    """An int32 src times a float scale, or one for each column. dst's rows start on blocks.

    Unless `multi_row`, a single row is cut into rows of cal_count if those are whole blocks.
    """
    with library_call(dequant, dst, src, others=[bfloat16, int32]) as core:
        require_type(core, src.dtype, (int32,))
        n, columns, lanes = params.n, params.cal_count, BLOCK // dst.dtype.size
        if params.m == 1 and not multi_row and columns and not (columns % lanes or n % columns):
            params = DequantParams(n // columns, columns, columns)
        _by_column(core, dst, src, float32, [("mul", scale)], params, temp_buffer)


def _anti_bytes(in_float: bool, by_rows: bool, columns: int, rows: int) -> int:
    """The rows in half and maybe in float, and room for one factor, as a row or spread."""
    factor = round_up(rows + 15, 16) * (4 + BLOCK) if by_rows else in_float * columns * 4
    return rows * columns * (6 if in_float else 2) + factor


def _anti_bytes_of_any(columns: int, itemsize: int, rows: int) -> int:
    return max(_anti_bytes(True, by_rows, columns, rows) for by_rows in (False, True))


def _factor_part(
    core: Core, factor: LocalTensor, first: int, count: int, room: LocalTensor, by_rows: bool
) -> Matrix:
    """Some factors in the type of `room`: one for each column, or spread with one for each row."""
    skip = first % 16 if by_rows else 0
    values = factor[first - skip :]
    if values.dtype is not room.dtype:
        convert(core, room, values, skip + count)
        values = room
    if not by_rows:
        return Matrix(values, 0)
    blocks = room[round_up(skip + count, 16) :]
    each = spread(core, blocks, values, skip + count)
    return each._replace(tensor=blocks[skip * each.pitch :])


def _by_group(
    core: Core,
    dst: LocalTensor,
    src: LocalTensor,
    steps: Sequence[tuple[str, Factor]],
    shape: tuple[int, int, int],
    by_rows: bool,
    temp: LocalTensor | None,
) -> None:
    """`shape` is the groups, the rows of each and their length. Bfloat16 is computed in float."""
    (groups, rows, columns), in_float = shape, dst.dtype is bfloat16
    check_rows(core, dst, groups * rows, columns, columns)
    require(
        core,
        columns * src.dtype.bits % (8 * BLOCK) == 0,
        f"needs rows of whole blocks in src, not of {columns} elements",
    )
    need, total = partial(_anti_bytes, in_float, by_rows, columns), groups * rows * columns
    check_apart(core, (dst, total), (src, total))
    scratch, batch = fit(core, temp, need, rows, (dst, total), (src, total))
    halves = scratch.take(float16, batch * columns)
    work = scratch.take(float32, batch * columns) if in_float else halves
    room = scratch.take(
        work.dtype, (need(batch) - batch * columns * (6 if in_float else 2)) // work.dtype.size
    )
    for group, (first, m) in product(range(groups), batches(rows, batch)):
        start, count = (group * rows + first) * columns, m * columns
        convert(core, halves, src[start:], count)
        if in_float:
            convert(core, work, halves, count)
        for name, factor in steps:
            result = dst[start:] if name == "mul" and not in_float else work
            if isinstance(factor, LocalTensor):
                wanted = (first, m) if by_rows else (group * columns, columns)
                each = _factor_part(core, factor, *wanted, room, by_rows)
                operands = Matrix(result, columns), Matrix(work, columns), each
                combine(core, getattr(basic, name), *operands, m, columns)
            else:
                step(core, getattr(basic, name + "s"), result, work, factor, count)
        if in_float:
            step(core, basic.cast, dst[start:], work, basic.RoundMode.CAST_RINT, count)


@on_host(
    by_row(_anti_bytes_of_any),
    max_min(f"{_SCALED}, sizes", size="1"),
    *max_and_min(_SCALED, size="1"),
    size_factor(_SCALED, size="1"),
)
@declare(
    "AscendAntiQuant",
    _anti_quant_with("offset, scale"),
    _anti_quant_with("scale"),
    _anti_quant_with("offset: Scalar<T>, scale: Scalar<T>"),
    _anti_quant_with("scale: Scalar<T>"),
    types=(float16, bfloat16),
)
@decoded
def anti_quant(
    dst: LocalTensor,
    src: LocalTensor,
    offset: Factor | None,
    scale: Factor,
    k: int,
    temp_buffer: LocalTensor | None = None,
    *,
    is_transpose: bool = False,
    groups: int = 0,
) -> None:
    """(src + offset) * scale for int8 or int4 of shape [k, n], or [n, k] if `is_transpose`.

    Tensors of factors have that shape with `groups` in place of k, or else their own shape tells.
    """
    with library_call(anti_quant, dst, src, others=[int8, int4]) as core:
        require_type(core, dst.dtype, (float16, bfloat16))
        require_type(core, src.dtype, (int8, int4))
        steps, total = (
            [*([] if offset is None else [("add", offset)]), ("mul", scale)],
            src.get_size(),
        )
        if not isinstance(scale, LocalTensor):
            if dst.dtype is float16 and src.dtype is int8:
                arguments: list[Factor] = [src, scale, 0 if offset is None else offset]
                evaluate(core, _shifted, float16, dst, arguments, None, temp_buffer)
                return
            lanes = 8 * BLOCK // src.dtype.bits
            _by_group(core, dst, src, steps, (1, total // lanes, lanes), False, temp_buffer)
            return
        require(core, k > 0, "is given no rows")
        n, dims = total // k, scale.get_shape_info().dims
        groups = groups or (dims[is_transpose] if len(dims) == 2 else 0)
        require(core, groups > 0 or scale.get_size() < 2 * n, "is not told the shape of its scale")
        groups = groups or 1
        require(core, k % groups == 0, f"cannot split {k} into {groups} equal groups")
        shape = (1, n * groups, k // groups) if is_transpose else (groups, k // groups, n)
        _by_group(core, dst, src, steps, shape, is_transpose, temp_buffer)
