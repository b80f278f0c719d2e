"""The library calls that work row by row, on as many rows at once as their scratch space holds."""

from collections.abc import Sequence
from functools import partial
from math import prod

from aicore_sim.arch.dtypes import float16, float32, int8, uint8
from aicore_sim.arch.language import BLOCK, REPEAT, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import batches, check_rows, check_size, convert, fit, step
from aicore_sim.asc.adv.library import (
    BASIC_BLOCK,
    FLOATS,
    REUSE,
    Scratch,
    check_apart,
    check_card_scratch,
    library_call,
    scratch_length,
)
from aicore_sim.asc.adv.rows import Matrix, combine, copy, move, partial_bytes, reduce, spread
from aicore_sim.asc.adv.shapes import RmsNormTiling, SumParams
from aicore_sim.asc.adv.workspace import Workspace, workspace_bytes
from aicore_sim.asc.arguments import require, require_same_type
from aicore_sim.asc.declarations import NAMES, Call, Overload, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.hosts import SOURCE, USUAL, HostFunction, by_row, max_min, on_host, size_factor
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core


def sum_bytes(columns: int, itemsize: int, rows: int) -> int:
    """One row's partial results are reduced in place."""
    parts = -(-columns * itemsize // REPEAT)
    if rows == 1 and parts > 1:
        return round_up(parts * itemsize)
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


def _mean_sizes(shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    """Half may be summed in float."""
    return by_row(partial(workspace_bytes, 1) if itemsize == 2 else sum_bytes)(shape, itemsize)


def _broadcast_sizes(shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    """The shape is dst's."""
    rows, single = prod(shape[:-1]), single_bytes(prod(shape), itemsize)
    if rows == 1:
        return single, single
    most, least = (max(broadcast_bytes(shape[-1], itemsize, n), single) for n in (rows, 1))
    return most, least


def _total(
    call: Call,
    dst: LocalTensor,
    src: LocalTensor,
    params: SumParams | LocalTensor,
    temp: SumParams | LocalTensor | None,
    in_float: bool = False,
) -> None:
    """C++ has the buffer before the shape."""
    name = NAMES[call]
    shape, given = (temp, params) if isinstance(temp, SumParams) else (params, temp)
    if not isinstance(shape, SumParams) or isinstance(given, SumParams):
        raise TypeError(f"{name} needs a {name}Params")
    with library_call(call, dst, src) as core:
        require_same_type(core, dst.dtype, src.dtype)
        rows, pitch, size = shape.outter, shape.inner, src.dtype.size
        check_rows(core, src, rows, pitch, shape.n)
        operands = (dst, rows), (src, rows * pitch)
        check_apart(core, *operands)
        if in_float and src.dtype is float16:
            space = Workspace(core, given, 1, (rows, round_up(shape.n, 16), shape.n), *operands)
            for _batch in space:
                x = Matrix(src[space.first * pitch :], pitch)
                move(core, space.copies[0], x, space.rows, shape.n)
                space.publish(dst, space.average(space.copies[0]))
            return
        need = partial(sum_bytes, shape.n, size)
        check_card_scratch(core, given, shape.n, size, need(1))
        scratch, batch = fit(core, given, need, rows, *operands)
        partials = scratch.take(src.dtype, need(batch) // size)
        for first, m in batches(rows, batch):
            reduce(core, dst[first:], Matrix(src[first * pitch :], pitch), m, shape.n, partials)
        if call is mean:
            step(core, basic.muls, dst, dst, 1 / shape.n, rows)


@on_host(by_row(sum_bytes), max_min("n, typeSize, isReuseSource, sizes", dims="{n}"))
@declare(
    "Sum",
    f"<T, _reduce_dim: int32_t = -1, {REUSE}, {BASIC_BLOCK}>(dst, src, temp_buffer?, params)",
    types=FLOATS,
)
@decoded
def sum(
    dst: LocalTensor,
    src: LocalTensor,
    params: SumParams | LocalTensor,
    temp_buffer: SumParams | LocalTensor | None = None,
) -> None:
    """The sum of each row."""
    _total(sum, dst, src, params, temp_buffer)


@on_host(
    _mean_sizes,
    max_min("n, typeSize, accTypeSize, isReuseSource, sizes", dims="{n}"),
    size_factor(),
)
@declare(
    "Mean",
    Overload(
        f"<T, Total=T, {REUSE}, {BASIC_BLOCK}, _reduce_dim: int32_t = -1>"
        "(dst, src, temp_buffer?, params: MeanParams)",
        in_float="std::is_same_v<Total, float>",
    ),
    types=FLOATS,
)
@decoded
def mean(
    dst: LocalTensor,
    src: LocalTensor,
    params: SumParams | LocalTensor,
    temp_buffer: SumParams | LocalTensor | None = None,
    *,
    in_float: bool = False,
) -> None:
    """The mean of each row, summed in the tensors' type unless `in_float`."""
    _total(mean, dst, src, params, temp_buffer, in_float)


@on_host(
    by_row(rmsnorm_bytes),
    max_min(f"{SOURCE}, sizes, isBasicBlock = false"),
    HostFunction(
        "bool",
        "GetRmsNormTilingInfo",
        "shape, originShape, scratchSize, typeSize, tiling, isBasicBlock = false",
        "uint32_t b = extent(shape, 0), s = extent(shape, 1), h = extent(shape, 2);\n"
        "uint32_t n = columns_of(originShape), rows = b * s;\n"
        "tiling.set({b, s, h, n, 1.0f / n, rows * h, rows, (rows + 7) / 8 * 8, 1, rows * h});\n"
        "return shape.GetDimNum() == 3 &&\n"
        '       scratchSize >= scratch("$name", shape.GetDims(), typeSize).least;',
        "RmsNormTiling",
    ),
)
@declare(
    "RmsNorm",
    f"<T, {BASIC_BLOCK}>(dst, src, gamma, temp_buffer?, epsilon, tiling)",
    types=FLOATS,
)
@decoded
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
    with library_call(rmsnorm, dst, src, gamma) as core:
        require_same_type(core, dst.dtype, src.dtype, gamma.dtype)
        rows, pitch = tiling.b_length * tiling.s_length, tiling.h_length
        columns, half = tiling.original_h_length or pitch, src.dtype is float16
        check_rows(core, src, rows, pitch, columns)
        need = partial(rmsnorm_bytes, pitch, src.dtype.size)
        operands = (dst, rows * pitch), (src, rows * pitch), (gamma, pitch)
        least = pitch * (8 if half else 4) + BLOCK
        check_card_scratch(core, temp_buffer, pitch, src.dtype.size, least)
        if scratch_length(core, temp_buffer) < need(1):  # one row, reduced and spread in place
            scratch, batch = Scratch(core, temp_buffer, least, *operands), 1
            work = Matrix(scratch.take(float32, pitch), pitch)
            values = blocks = scratch.take(float32, 1)
            partials = work.tensor
        else:
            scratch, batch = fit(core, temp_buffer, need, rows, *operands)
            work = Matrix(scratch.take(float32, batch * pitch), pitch)
            values, blocks = (scratch.take(float32, n) for n in (batch, round_up(batch, 8) * 8))
            partials = scratch.take(float32, sum_bytes(pitch, 4, batch) // 4)
        weights = Matrix(scratch.take(float32, pitch) if half else gamma, 0)
        if half:
            convert(core, weights.tensor, gamma, pitch)
        for first, m in batches(rows, batch):
            given, y, count = src[first * pitch :], dst[first * pitch :], m * pitch
            x, result = (work, work) if half else (Matrix(given, pitch), Matrix(y, pitch))
            if half:
                convert(core, work.tensor, given, count)
            step(core, basic.mul, work.tensor, x.tensor, x.tensor, count)
            reduce(core, values, work, m, columns, partials)
            step(core, basic.muls, values, values, tiling.reciprocal_of_h_length or 1 / columns, m)
            step(core, basic.adds, values, values, epsilon, m)
            step(core, basic.sqrt, values, values, m)
            if half:  # a second Cast saves a second copy of the rows
                convert(core, work.tensor, given, count)
            combine(core, basic.div, result, x, spread(core, blocks, values, m), m, pitch)
            combine(core, basic.mul, result, result, weights, m, pitch)
            if half:
                convert(core, y, work.tensor, count)


@on_host(
    _broadcast_sizes,
    max_min(f"platform, srcShape, {USUAL}, sizes", name="GetBroadCastMaxMinTmpSize"),
)
@declare(
    "Broadcast",
    f"<T, dim: int32_t, axis: int32_t, {REUSE}>"
    "(dst, src, dst_shape: uint32_t[dim], src_shape: uint32_t[dim], temp_buffer?)",
    also="BroadCast",
    types=(*FLOATS, int8, uint8),
)
@decoded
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
    with library_call(broadcast, dst, src) as core:
        require_same_type(core, dst.dtype, src.dtype)
        wanted, given = tuple(dst_shape[:dim]), tuple(src_shape[:dim])
        problem = f"cannot make the shape {wanted} from {given}"
        require(core, len(wanted) == len(given) in (1, 2), problem, "give one or two dimensions")
        grown = [n for n in range(len(given)) if given[n] != wanted[n]]
        fits = min(wanted) > 0 and all(given[n] == 1 for n in grown)
        along = prod(given) == 1 or axis is None or grown in ([], [axis])
        require(core, fits and along, problem, "src must have length 1 on the axis to be repeated")
        check_size(core, dst, prod(wanted))
        check_apart(core, (dst, prod(wanted)), (src, prod(given)))
        rows, columns = (1, *wanted)[-2:]
        if prod(given) == 1:
            _repeat_column(core, dst, src, 1, rows * columns, temp_buffer)
        elif grown == [1]:
            _repeat_column(core, dst, src, rows, columns, temp_buffer)
        else:
            if grown:
                check_rows(core, dst, rows, columns, columns)
            else:
                rows, columns = 1, rows * columns
            if columns * dst.dtype.size % 2:  # Copy moves pairs of bytes, so Cast takes the tail
                tail = columns % BLOCK
                columns -= tail
                operands = (dst, columns + tail), (src, columns + tail)
                wide = Scratch(core, temp_buffer, 2 * BLOCK, *operands).take(float16, tail)
                convert(core, wide, src[columns:], tail)
                convert(core, dst[columns:], wide, tail)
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
    scratch, batch = fit(core, given, need, rows, (dst, rows * columns), (src, rows))
    blocks = scratch.take(dtype, round_up(batch, 8) * lanes)
    padded = scratch.take(dtype, batch * pitch) if packs else None
    halves = [scratch.take(dtype, batch * n) for n in (1, columns) if size == 1]
    for first, m in batches(rows, batch):
        x, y = halves or (src[first:], dst[first * columns :])
        if halves:
            convert(core, x, src[first:], m)
        copy(
            core,
            Matrix(y if padded is None else padded, pitch),
            spread(core, blocks, x, m),
            m,
            columns,
        )
        if padded is not None:
            strides = basic.GatherMaskParams(1, m, pitch // lanes, 0)
            step(core, basic.gather_mask, y, padded, 7, True, columns, strides)
        if halves:
            convert(core, dst[first * columns :], y, m * columns)
