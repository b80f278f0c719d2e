"""The library calls that work row by row, on as many rows at once as their scratch space holds."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import prod

from aicore_sim import asc
from aicore_sim.asc.adv.library import FLOATS, Scratch, Span, barrier, library_call, round_up
from aicore_sim.asc.adv.rows import Matrix, combine, copy, partial_bytes, reduce, spread
from aicore_sim.asc.adv.shapes import RmsNormTiling, SoftMaxShapeInfo, SoftmaxTiling, SumParams
from aicore_sim.asc.arguments import require, require_same_type, takes
from aicore_sim.asc.tensor import LocalTensor
from aicore_sim.errors import NotSimulatedError
from aicore_sim.isa.access import BLOCK
from aicore_sim.isa.dtypes import float16, float32, int8, uint8
from aicore_sim.machine.core import Core

_MOST_ROWS = 224
"""Few enough for one repeat each, and whole blocks of any type."""


def sum_bytes(columns: int, itemsize: int, rows: int) -> int:
    return rows * partial_bytes(columns, itemsize)


def softmax_bytes(columns: int, itemsize: int, rows: int) -> int:
    widened = rows * columns * 4 if itemsize == 2 else 0
    return widened + round_up(rows, 8) * (4 + BLOCK) + sum_bytes(columns, 4, rows)


def rmsnorm_bytes(columns: int, itemsize: int, rows: int) -> int:
    """Half needs gamma in float. Float needs room for the squares, in case dst is src."""
    return softmax_bytes(columns, 2, rows) + (columns * 4 if itemsize == 2 else 0)


def broadcast_bytes(columns: int, itemsize: int, rows: int) -> int:
    """For a column. Its rows come in whole blocks, and bytes are moved as halves."""
    rows, width = round_up(rows, BLOCK // itemsize), max(itemsize, 2)
    padded = round_up(columns * width) if columns * width % BLOCK else 0
    halves = (1 + columns) * width if itemsize == 1 else 0
    return rows * (BLOCK + padded + halves)


def single_bytes(count: int, itemsize: int) -> int:
    """For broadcasting one element."""
    return 8 * BLOCK + (BLOCK + round_up(2 * count) if itemsize == 1 else 0)


def _check_rows(core: Core, tensor: LocalTensor, rows: int, pitch: int, columns: int) -> None:
    require(
        core,
        rows >= 0 and 0 < columns <= pitch,
        f"is given {rows} rows of {columns} elements that lie {pitch} apart",
        "give the number of rows, their stored length, and a true length from 1 up to that",
    )
    require(
        core,
        pitch * tensor.dtype.size % BLOCK == 0,
        f"needs rows that are a multiple of {BLOCK} bytes, not {pitch * tensor.dtype.size}",
        "pad each row",
    )
    _check_size(core, tensor, rows * pitch)


def _check_size(core: Core, tensor: LocalTensor, count: int) -> None:
    if count * tensor.dtype.size > core.ub.size:
        raise core.halt("out-of-bounds", f"{core.call} over {count} elements outruns UB")


def _fit(
    core: Core, given: LocalTensor | None, need: Callable[[int], int], rows: int, *operands: Span
) -> tuple[Scratch, int]:
    """The scratch space, and how many rows it holds."""
    scratch = Scratch(core, given, need(1), *operands)
    batch = bisect_right(range(1, min(rows, _MOST_ROWS) + 1), scratch.nbytes, key=need)
    return scratch, max(batch, 1)


def _batches(rows: int, batch: int) -> Iterator[tuple[int, int]]:
    return ((first, min(batch, rows - first)) for first in range(0, rows, batch))


def _step(core: Core, call: Callable[..., object], *arguments: object) -> None:
    call(*arguments)
    barrier(core)


def _convert(core: Core, dst: LocalTensor, src: LocalTensor, count: int) -> None:
    _step(core, asc.cast, dst, src, asc.RoundMode.CAST_NONE, count)


def _total(
    name: str,
    dst: LocalTensor,
    src: LocalTensor,
    params: SumParams | LocalTensor,
    temp: SumParams | LocalTensor | None,
) -> None:
    """C++ has the buffer before the shape."""
    shape, given = (temp, params) if isinstance(temp, SumParams) else (params, temp)
    if not isinstance(shape, SumParams) or isinstance(given, SumParams):
        raise TypeError(f"{name} needs a {name}Params")
    with library_call(name, FLOATS, dst, src) as core:
        require_same_type(core, dst.dtype, src.dtype)
        rows, pitch, size = shape.outter, shape.inner, src.dtype.size
        _check_rows(core, src, rows, pitch, shape.n)
        need = partial(sum_bytes, shape.n, size)
        scratch, batch = _fit(core, given, need, rows, (dst, rows), (src, rows * pitch))
        partials = scratch.take(src.dtype, need(batch) // size)
        for first, m in _batches(rows, batch):
            reduce(core, dst[first:], Matrix(src[first * pitch :], pitch), m, shape.n, partials)
        if name == "Mean":
            _step(core, asc.muls, dst, dst, 1 / shape.n, rows)


@takes(*FLOATS)
def sum(
    dst: LocalTensor,
    src: LocalTensor,
    params: SumParams | LocalTensor,
    temp_buffer: SumParams | LocalTensor | None = None,
) -> None:
    """The sum of each row."""
    _total("Sum", dst, src, params, temp_buffer)


@takes(*FLOATS)
def mean(
    dst: LocalTensor,
    src: LocalTensor,
    params: SumParams | LocalTensor,
    temp_buffer: SumParams | LocalTensor | None = None,
) -> None:
    """The mean of each row, summed in the tensors' type."""
    _total("Mean", dst, src, params, temp_buffer)


def _softmax_shape(
    src: LocalTensor, tiling: SoftmaxTiling | None, given: SoftMaxShapeInfo | None
) -> tuple[int, int, int]:
    if given and given.src_m:
        return given.src_m, given.src_k, given.ori_src_k or given.src_k
    carried = src.get_shape_info()
    if carried.dims:
        return (
            prod(carried.dims[:-1]),
            carried.dims[-1],
            (carried.original_dims or carried.dims)[-1],
        )
    return (tiling.src_m, tiling.src_k, tiling.src_k) if tiling else (0, 0, 0)


def _publish(core: Core, output: LocalTensor | None, first: int, blocks: Matrix, rows: int) -> None:
    """Fill a block of SoftMax's sum or max for each row."""
    if output is None:
        return
    lanes = BLOCK // output.dtype.size
    output = output[first * lanes :]
    if output.dtype is float32:
        copy(core, Matrix(output, lanes), blocks, rows, lanes)
    else:
        strides = asc.UnaryRepeatParams(1, 0, 1, 1)
        _step(core, asc.cast, output, blocks.tensor, asc.RoundMode.CAST_NONE, lanes, rows, strides)


@takes(*FLOATS)
def softmax(
    dst: LocalTensor,
    sum: LocalTensor | None,
    max: LocalTensor | None,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    reuse_source: bool = False,
    basic_block: bool = False,
    data_format_nz: bool = False,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
) -> None:
    """exp(src - max) / sum along each row. sum and max get a block a row, unless they are None.

    The shape is that of `shape_info`, or else src's own, or else the tiling's.
    """
    if data_format_nz:
        raise NotSimulatedError("SoftMax in the NZ format is not simulated")
    outputs = [tensor for tensor in (sum, max) if tensor is not None]
    with library_call("SoftMax", FLOATS, dst, src, *outputs) as core:
        require_same_type(core, dst.dtype, src.dtype)
        rows, pitch, columns = _softmax_shape(src, tiling, shape_info)
        require(
            core, pitch != 0, "is given no shape", "pass shape_info=SoftMaxShapeInfo(m, k, m, k)"
        )
        _check_rows(core, src, rows, pitch, columns)
        need = partial(softmax_bytes, pitch, src.dtype.size)
        scratch, batch = _fit(
            core, temp_buffer, need, rows, (dst, rows * pitch), (src, rows * pitch)
        )
        widened = scratch.take(float32, batch * pitch) if src.dtype is float16 else None
        values, blocks = scratch.take(float32, batch), scratch.take(float32, round_up(batch, 8) * 8)
        partials = scratch.take(float32, sum_bytes(pitch, 4, batch) // 4)
        for first, m in _batches(rows, batch):
            x, y, count = src[first * pitch :], dst[first * pitch :], m * pitch
            work = Matrix(y if widened is None else widened, pitch)
            if widened is not None:
                _convert(core, widened, x, count)
                x = widened
            reduce(core, values, Matrix(x, pitch), m, columns, partials, largest=True)
            each = spread(core, blocks, values, m)
            _publish(core, max, first, each, m)
            combine(core, asc.sub, work, Matrix(x, pitch), each, m, pitch)
            _step(core, asc.exp, work.tensor, work.tensor, count)
            reduce(core, values, work, m, columns, partials)
            each = spread(core, blocks, values, m)
            _publish(core, sum, first, each, m)
            combine(core, asc.div, work, work, each, m, pitch)
            if widened is not None:
                _convert(core, y, widened, count)


@takes(*FLOATS)
def rmsnorm(
    dst: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    epsilon: float,
    tiling: RmsNormTiling,
    temp_buffer: LocalTensor | None = None,
    basic_block: bool = False,
) -> None:
    """src * gamma / sqrt(mean(src ** 2) + epsilon) along each row."""
    with library_call("RmsNorm", FLOATS, dst, src, gamma) as core:
        require_same_type(core, dst.dtype, src.dtype, gamma.dtype)
        rows, pitch = tiling.b_length * tiling.s_length, tiling.h_length
        columns, half = tiling.original_h_length or pitch, src.dtype is float16
        _check_rows(core, src, rows, pitch, columns)
        need = partial(rmsnorm_bytes, pitch, src.dtype.size)
        operands = (dst, rows * pitch), (src, rows * pitch), (gamma, pitch)
        scratch, batch = _fit(core, temp_buffer, need, rows, *operands)
        work = Matrix(scratch.take(float32, batch * pitch), pitch)
        values, blocks = scratch.take(float32, batch), scratch.take(float32, round_up(batch, 8) * 8)
        partials = scratch.take(float32, sum_bytes(pitch, 4, batch) // 4)
        weights = Matrix(scratch.take(float32, pitch) if half else gamma, 0)
        if half:
            _convert(core, weights.tensor, gamma, pitch)
        for first, m in _batches(rows, batch):
            given, y, count = src[first * pitch :], dst[first * pitch :], m * pitch
            x, result = (work, work) if half else (Matrix(given, pitch), Matrix(y, pitch))
            if half:
                _convert(core, work.tensor, given, count)
            _step(core, asc.mul, work.tensor, x.tensor, x.tensor, count)
            reduce(core, values, work, m, columns, partials)
            _step(core, asc.muls, values, values, tiling.reciprocal_of_h_length or 1 / columns, m)
            _step(core, asc.adds, values, values, epsilon, m)
            _step(core, asc.sqrt, values, values, m)
            if half:  # a second Cast saves a second copy of the rows
                _convert(core, work.tensor, given, count)
            combine(core, asc.div, result, x, spread(core, blocks, values, m), m, pitch)
            combine(core, asc.mul, result, result, weights, m, pitch)
            if half:
                _convert(core, y, work.tensor, count)


@takes(*FLOATS, int8, uint8)
def broadcast(
    dst: LocalTensor,
    src: LocalTensor,
    dst_shape: Sequence[int],
    src_shape: Sequence[int],
    temp_buffer: LocalTensor | None = None,
    dim: int | None = None,
    axis: int | None = None,
    is_reuse_source: bool = False,
) -> None:
    """Repeat a row or a column. The shapes, of one or two dimensions, tell which."""
    with library_call("Broadcast", (*FLOATS, int8, uint8), dst, src) as core:
        require_same_type(core, dst.dtype, src.dtype)
        wanted, given = tuple(dst_shape[:dim]), tuple(src_shape[:dim])
        problem = f"cannot make the shape {wanted} from {given}"
        require(core, len(wanted) == len(given) in (1, 2), problem, "give one or two dimensions")
        grown = [n for n in range(len(given)) if given[n] != wanted[n]]
        fits = min(wanted) > 0 and all(given[n] == 1 for n in grown)
        along = prod(given) == 1 or axis is None or grown in ([], [axis])
        require(core, fits and along, problem, "src must have length 1 on the axis to be repeated")
        _check_size(core, dst, prod(wanted))
        rows, columns = (1, *wanted)[-2:]
        if prod(given) == 1:
            _repeat_column(core, dst, src, 1, rows * columns, temp_buffer)
        elif grown == [1]:
            _repeat_column(core, dst, src, rows, columns, temp_buffer)
        else:
            if grown:
                _check_rows(core, dst, rows, columns, columns)
            else:
                rows, columns = 1, rows * columns
            if columns * dst.dtype.size % 2:  # Copy moves pairs of bytes, so Cast takes the tail
                tail = columns % BLOCK
                columns -= tail
                operands = (dst, columns + tail), (src, columns + tail)
                wide = Scratch(core, temp_buffer, 2 * BLOCK, *operands).take(float16, tail)
                _convert(core, wide, src[columns:], tail)
                _convert(core, dst[columns:], wide, tail)
            halves = columns * dst.dtype.size // 2
            into, row = dst.reinterpret_cast(float16), src.reinterpret_cast(float16)
            copy(core, Matrix(into, round_up(halves, 16)), Matrix(row, 0), rows, halves)


def _repeat_column(
    core: Core,
    dst: LocalTensor,
    src: LocalTensor,
    rows: int,
    columns: int,
    given: LocalTensor | None,
) -> None:
    size = dst.dtype.size
    dtype = float16 if size == 1 else dst.dtype
    lanes = BLOCK // dtype.size
    pitch = round_up(columns, lanes)
    packs = pitch != columns and rows > 1
    need = (
        partial(broadcast_bytes, columns, size)
        if rows > 1
        else lambda _: single_bytes(columns, size)
    )
    scratch, batch = _fit(core, given, need, rows, (dst, rows * columns), (src, rows))
    blocks = scratch.take(dtype, round_up(batch, 8) * lanes)
    padded = scratch.take(dtype, batch * pitch) if packs else None
    halves = [scratch.take(dtype, batch * n) for n in (1, columns) if size == 1]
    for first, m in _batches(rows, batch):
        x, y = halves or (src[first:], dst[first * columns :])
        if halves:
            _convert(core, x, src[first:], m)
        copy(
            core,
            Matrix(y if padded is None else padded, pitch),
            spread(core, blocks, x, m),
            m,
            columns,
        )
        if padded is not None:
            strides = asc.GatherMaskParams(1, m, pitch // lanes, 0)
            _step(core, asc.gather_mask, y, padded, 7, True, columns, strides)
        if halves:
            _convert(core, dst[first * columns :], y, m * columns)
