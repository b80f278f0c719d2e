"""Scaling between integers and floats, by one factor or by one for each column."""

from collections.abc import Sequence
from functools import partial

from aicore_sim.arch.dtypes import DataType, float16, float32, int8, int32
from aicore_sim.arch.language import BLOCK
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import batches, check_rows, convert, fit, step
from aicore_sim.asc.adv.formula import Term, evaluate
from aicore_sim.asc.adv.hosts import (
    SOURCE,
    by_row,
    max_and_min,
    max_min,
    on_host,
    size_factor,
)
from aicore_sim.asc.adv.library import ANY_COUNT, FLOATS, REUSE, library_call
from aicore_sim.asc.adv.rows import Matrix, combine
from aicore_sim.asc.adv.shapes import DequantParams
from aicore_sim.asc.arguments import require, require_type
from aicore_sim.asc.declarations import (
    Overload,
    declare,
)
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.machine.core import Core

Factor = LocalTensor | float


_QUANT = f"<T, {REUSE}>(dst: Local<int8_t>, src, temp_buffer?, "
_DEQUANT = "<T, S, _mode: DeQuantMode = DEQUANT_WITH_SINGLE_ROW>(dst, src: Local<int32_t>, "
_MULTI_ROW = "mode == DEQUANT_WITH_MULTI_ROW"


def _anti_quant_with(factors: str) -> Overload:
    return Overload(
        f"<S, T, _is_transpose: bool>(dst, src: Local<S>, {factors}, temp_buffer?, k, "
        "_shape: AntiQuantShapeInfo = {})",
        body='if (isTranspose) not_simulated(here, "AscendAntiQuant with isTranspose");\n$call;',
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
    for tensor in dst, src:
        check_rows(core, tensor, rows, pitch, columns)
    need = partial(channel_bytes, pitch, work.size)
    scratch, batch = fit(core, temp, need, rows, (dst, rows * pitch), (src, rows * pitch))
    values = Matrix(scratch.take(work, batch * pitch), pitch)
    factors = dict(steps)
    for name, factor in steps:
        if isinstance(factor, LocalTensor) and factor.dtype is not work:
            factors[name] = converted = scratch.take(work, columns)
            convert(core, converted, factor, columns)
    for first, m in batches(rows, batch):
        x, y, count = src[first * pitch :], dst[first * pitch :], m * pitch
        if x.dtype is not work:
            convert(core, values.tensor, x, count)
            x = values.tensor
        result = Matrix(y, pitch) if y.dtype is work else values
        for name, factor in factors.items():
            if isinstance(factor, LocalTensor):
                operands = result, Matrix(x, pitch), Matrix(factor, 0)
                combine(core, getattr(basic, name), *operands, m, columns)
            else:
                step(core, getattr(basic, name + "s"), result.tensor, x, factor, count)
            x = result.tensor
        if y.dtype is not work:
            step(core, basic.cast, y, x, basic.RoundMode.CAST_RINT, count)


@on_host(by_row(channel_bytes), max_min(f"{SOURCE}, sizes"), size_factor("", size="2"))
@declare(
    "AscendQuant",
    f"{_QUANT}scale: float, offset: float, {ANY_COUNT})",
    f"{_QUANT}scale, offset: Scalar<T>)",
    f"{_QUANT}scale, offset)",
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
        steps, shape = (
            [("mul", scale), ("add", offset)],
            DequantParams(count // columns, columns, columns),
        )
        _by_column(core, dst, src, float16, steps, shape, temp_buffer)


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
    """An int32 src times a float scale, or one for each column.

    Unless `multi_row`, a single row is cut into rows of cal_count if those are whole blocks.
    """
    if isinstance(scale, LocalTensor) and scale.dtype.size == 8:
        raise NotSimulatedError("AscendDequant with a scale of uint64 is not simulated")
    with library_call(dequant, dst, src, others=[basic.bfloat16, int32]) as core:
        require_type(core, src.dtype, (int32,))
        n, columns, lanes = params.n, params.cal_count, BLOCK // dst.dtype.size
        if params.m == 1 and not multi_row and columns and not (columns % lanes or n % columns):
            params = DequantParams(n // columns, columns, columns)
        if params.n % lanes and params.n % 8 == 0:
            raise NotSimulatedError("AscendDequant into rows that need padding is not simulated")
        _by_column(core, dst, src, float32, [("mul", scale)], params, temp_buffer)


@on_host(
    by_row(channel_bytes),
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
    types=(float16,),
)
@decoded
def anti_quant(
    dst: LocalTensor,
    src: LocalTensor,
    offset: Factor | None,
    scale: Factor,
    k: int,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """(src + offset) * scale for k rows of int8, with one factor or one for each column."""
    if dst.dtype.name == "bfloat16" or src.dtype.bits == 4:
        raise NotSimulatedError(f"AscendAntiQuant from {src.dtype} to {dst.dtype} is not simulated")
    with library_call(anti_quant, dst, src, others=[int8]) as core:
        require_type(core, dst.dtype, (float16,))
        require_type(core, src.dtype, (int8,))
        if not isinstance(scale, LocalTensor):
            arguments: list[Factor] = [src, scale, 0 if offset is None else offset]
            evaluate(core, _shifted, float16, dst, arguments, None, temp_buffer)
            return
        require(core, k > 0, "is given no rows")
        columns = src.get_size() // k
        if scale.get_size() >= 2 * columns:
            raise NotSimulatedError("AscendAntiQuant by groups is not simulated")
        steps = [*([] if offset is None else [("add", offset)]), ("mul", scale)]
        _by_column(core, dst, src, float16, steps, DequantParams(k, columns, columns), temp_buffer)
