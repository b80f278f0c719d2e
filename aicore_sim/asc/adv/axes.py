"""Reductions and running sums along either axis of a matrix."""

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Protocol

from aicore_sim.arch.dtypes import DataType, float16, float32, int16, int32, uint8, uint16
from aicore_sim.arch.language import BLOCK, REPEAT, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import batches, check_rows, check_size, convert, fit, step
from aicore_sim.asc.adv.library import (
    FLOATS,
    REUSE,
    Scratch,
    barrier,
    check_apart,
    check_card_scratch,
    library_call,
)
from aicore_sim.asc.adv.matrices import sum_bytes
from aicore_sim.asc.adv.rows import (
    Matrix,
    byte_offsets,
    collect,
    combine,
    copy,
    fold,
    reduce,
    spread,
)
from aicore_sim.asc.adv.shapes import CumSumInfo
from aicore_sim.asc.arguments import require, require_same_type
from aicore_sim.asc.declarations import Overload, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.hosts import SOURCE, by_row, max_min, on_host
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core

_BY_PATTERN = Overload(
    "<T, Pattern, is_reuse_source=false>"
    "(dst, src, temp_buffer?, src_shape: uint32_t[2], src_inner_pad)",
    pattern="Pattern::aicore_sim_name",
)


_HOST = max_min(
    "shape, dataType, ReducePattern pattern, isSrcInnerPad, isReuseSource, sizes",
    call='pattern == ReducePattern::RA ? "Reduce.RA" : "$name"',
    size="size_of(dataType)",
)


def fold_bytes(rows: int, columns: int, itemsize: int) -> int:
    return (rows + 1) // 2 * round_up(columns * itemsize)


def cumsum_bytes(columns: int, itemsize: int, rows: int) -> int:
    """The rows in float, as they are and transposed, and the offsets for going each way."""
    return 4 * (columns * (rows + 1) + round_up(rows, 8) * (columns + 1))


class Reduction(Protocol):
    def __call__(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        src_shape: Sequence[int],
        pattern: str,
        temp_buffer: LocalTensor | None = None,
        src_inner_pad: bool = True,
        is_reuse_source: bool = False,
    ) -> None: ...


def _reduction(name: str, kind: str, what: str, *types: DataType) -> Reduction:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        src_shape: Sequence[int],
        pattern: str,
        temp_buffer: LocalTensor | None = None,
        src_inner_pad: bool = True,
        is_reuse_source: bool = False,
    ) -> None:
        with library_call(declared, dst, src) as core:
            require_same_type(core, dst.dtype, src.dtype)
            require(core, pattern in ("AR", "RA"), f"has the patterns AR and RA, not {pattern}")
            require(core, len(src_shape) == 2, f"needs two dimensions, not {len(src_shape)}")
            (rows, columns), size = src_shape, src.dtype.size
            pitch = round_up(columns, BLOCK // size) if src_inner_pad else columns
            check_rows(core, src, rows, pitch, columns)
            kept, reduced = (rows, columns) if pattern == "AR" else (columns, rows)
            require(core, reduced > 0, "is given no rows")
            operands = (dst, kept), (src, rows * pitch)
            check_apart(core, *operands)
            if pattern == "AR":
                _reduce_rows(core, kind, dst, Matrix(src, pitch), rows, columns, temp_buffer)
            else:
                work, nbytes = src, fold_bytes(rows, columns, size)
                if not is_reuse_source:
                    scratch = Scratch(core, temp_buffer, nbytes, *operands)
                    work = scratch.take(src.dtype, nbytes // size)
                _reduce_columns(core, kind, dst, Matrix(src, pitch), rows, columns, work)
            if declared is reduce_mean:
                step(core, basic.muls, dst, dst, 1 / reduced, kept)

    call.__name__ = call.__qualname__ = "reduce_" + name.removeprefix("Reduce").lower()
    call.__doc__ = f'The {what} of each row with the pattern "AR", or of each column with "RA".'
    declared = declare(name, _BY_PATTERN, types=types)(decoded(call))
    return on_host(partial(_row_sizes, kind), _HOST)(declared)


def _product_bytes(columns: int, itemsize: int, rows: int) -> int:
    """For each row a repeat of partial products, its even and odd lanes, and a block."""
    return rows * 2 * REPEAT + round_up(rows, 8) * BLOCK


def _multiply_rows(
    core: Core, dst: LocalTensor, src: Matrix, rows: int, columns: int, room: LocalTensor
) -> None:
    """No instruction multiplies across lanes, so neighbours are parted and multiplied."""
    width = min(max(1 << (columns - 1).bit_length(), 8), REPEAT // 4)
    work, even, odd = Matrix(room, width), room[rows * 64 :], room[rows * 96 :]
    step(core, basic.duplicate, room, 1.0, rows * width)
    for first, n in batches(columns, width):
        combine(core, basic.mul, work, work, src._replace(tensor=src.tensor[first:]), rows, n)
    while width > 1:
        for pattern, half in ((1, even), (2, odd)):
            strides = basic.GatherMaskParams(1, 1, 8, 0)
            step(core, basic.gather_mask, half, room, pattern, True, rows * width, strides)
        width //= 2
        step(core, basic.mul, room, even, odd, rows * width)
    collect(core, dst, spread(core, room[rows * 128 :], room, rows).tensor, rows, room)


def _row_bytes(kind: str, total: int, columns: int, itemsize: int, rows: int) -> int:
    """For `rows` of the `total`. Bytes are reduced as halves, and narrowed when all are done."""
    if kind == "mul":
        return _product_bytes(columns, itemsize, rows)
    if itemsize == 1:
        return round_up(2 * total) + rows * 2 * round_up(columns) + sum_bytes(columns, 2, rows)
    return sum_bytes(columns, itemsize, rows)


def _row_sizes(kind: str, shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    return by_row(partial(_row_bytes, kind, prod(shape[:-1])))(shape, itemsize)


def _reduce_rows(
    core: Core,
    kind: str,
    dst: LocalTensor,
    src: Matrix,
    rows: int,
    columns: int,
    temp: LocalTensor | None,
) -> None:
    pitch, size = src.pitch, dst.dtype.size
    need = partial(_row_bytes, kind, rows, columns, size)
    scratch, batch = fit(core, temp, need, rows, (dst, rows), (src.tensor, rows * pitch))
    results, widened = dst, None
    if size == 1:
        results, widened = scratch.take(float16, rows), scratch.take(float16, batch * pitch)
    nbytes = sum_bytes(columns, 2, batch) if size == 1 else need(batch)
    room = scratch.take(results.dtype, nbytes // results.dtype.size)
    for first, m in batches(rows, batch):
        part = Matrix(src.tensor[first * pitch :], pitch)
        if widened is not None:
            convert(core, widened, part.tensor, m * pitch)
            part = Matrix(widened, pitch)
        if kind == "mul":
            _multiply_rows(core, results[first:], part, m, columns, room)
        else:
            reduce(core, results[first:], part, m, columns, room, kind)
    if size == 1:
        convert(core, dst, results, rows)


def _reduce_columns(
    core: Core, kind: str, dst: LocalTensor, src: Matrix, rows: int, columns: int, work: LocalTensor
) -> None:
    if dst.dtype is not uint8:
        folded = fold(core, getattr(basic, "add" if kind == "sum" else kind), work, src, rows)
        copy(core, Matrix(dst, src.pitch), folded, 1, columns)
        return
    # For bytes that are 0 or 1, logic on pairs of them gives the minimum and the maximum.
    join, pitch = basic.bitwise_and if kind == "min" else basic.bitwise_or, src.pitch // 2
    pairs = Matrix(src.tensor.reinterpret_cast(uint16), pitch)
    room = pairs.tensor if work is src.tensor else work.reinterpret_cast(uint16)
    folded = fold(core, join, room, pairs, rows)
    copy(core, Matrix(dst.reinterpret_cast(uint16), pitch), folded, 1, (columns + 1) // 2)


reduce_sum = _reduction("ReduceSum", "sum", "sum", float32)
reduce_mean = _reduction("ReduceMean", "sum", "mean", float32)
reduce_max = _reduction("ReduceMax", "max", "maximum", *FLOATS)
reduce_min = _reduction("ReduceMin", "min", "minimum", *FLOATS)
reduce_prod = _reduction("ReduceProd", "mul", "product", float32)
reduce_all = _reduction("ReduceAll", "min", "logical and, for values of 0 and 1,", uint8, float32)
reduce_any = _reduction("ReduceAny", "max", "logical or, for values of 0 and 1,", uint8, float32)


def _xor_bytes(count: int) -> int:
    """The total and a part of it; two operands of int16 and one of float; the partial sums."""
    return 2 * BLOCK + 8 * count + sum_bytes(count, 4, 1)


def _xor_sizes(shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    return _xor_bytes(round_up(prod(shape), 64)), _xor_bytes(64)


@on_host(_xor_sizes, max_min())
@declare("ReduceXorSum", f"<T, {REUSE}>(dst, src0, src1, temp_buffer?, count)", types=(int16,))
@decoded
def reduce_xor_sum(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    count: int,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """The sum of src0 ^ src1, added in float and then saturated."""
    with library_call(reduce_xor_sum, dst, src0, src1) as core:
        require(core, count >= 0, f"is given a negative count, {count}")
        check_size(core, src0, count)
        operands, repeats = ((dst, 1), (src0, count), (src1, count)), -(-count // 64)
        check_apart(core, *operands)
        scratch, batch = fit(core, temp_buffer, lambda n: _xor_bytes(64 * n), repeats, *operands)
        chunk = 64 * batch
        total, part, wide = (scratch.take(float32, n) for n in (1, 1, chunk))
        either, both = scratch.take(int16, chunk), scratch.take(int16, chunk)
        partials = scratch.take(float32, sum_bytes(chunk, 4, 1) // 4)
        step(core, basic.duplicate, total, 0.0, 1)
        for first, n in batches(count, chunk):
            step(core, basic.bitwise_or, either, src0[first:], src1[first:], n)
            step(core, basic.bitwise_and, both, src0[first:], src1[first:], n)
            step(core, basic.sub, either, either, both, n)
            convert(core, wide, either, n)
            reduce(core, part, Matrix(wide, chunk), 1, n, partials)
            step(core, basic.add, total, total, part, 1)
        step(core, basic.cast, dst, total, basic.RoundMode.CAST_RINT, 1)


@on_host(
    by_row(cumsum_bytes),
    max_min(
        f"{SOURCE}, isLastAxis, isReuseSource, sizes", call='isLastAxis ? "$name" : "$name.down"'
    ),
)
@declare(
    "CumSum",
    Overload(
        "<T, _config: const CumSumConfig & = defaultCumSumConfig>"
        "(dst, last_row, src, temp_buffer?, info)",
        refuses={"config.algorithm != CumSumAlgorithm{}": "CUMSUM_ALGORITHM_SKLANSKY"},
        last_row="config.outputLastRow ? to_python(lastRow) : Object()",
        is_last_axis="config.isLastAxis",
    ),
    types=FLOATS,
)
@decoded
def cumsum(
    dst: LocalTensor,
    last_row: LocalTensor | None,
    src: LocalTensor,
    info: CumSumInfo,
    temp_buffer: LocalTensor | None = None,
    is_last_axis: bool = True,
) -> None:
    """The running sum along each row, or down each column. last_row, if any, gets dst's."""
    outputs = (dst,) if last_row is None else (dst, last_row)
    with library_call(cumsum, src, *outputs) as core:
        require_same_type(core, src.dtype, *(output.dtype for output in outputs))
        rows, pitch = info.outter, info.inner
        require(core, rows > 0, "is given no rows")
        check_rows(core, src, rows, pitch, pitch)
        (_across if is_last_axis else _down)(core, dst, src, rows, pitch, temp_buffer)
        if last_row is not None:
            copy(core, Matrix(last_row, pitch), Matrix(dst[(rows - 1) * pitch :], pitch), 1, pitch)


def _down(
    core: Core, dst: LocalTensor, src: LocalTensor, rows: int, pitch: int, temp: LocalTensor | None
) -> None:
    copy(core, Matrix(dst, pitch), Matrix(src, pitch), 1, pitch)
    starts = range(pitch, rows * pitch, pitch)
    if src.dtype is float32:
        for start in starts:
            step(core, basic.add, dst[start:], dst[start - pitch :], src[start:], pitch)
        return
    scratch = Scratch(core, temp, 8 * pitch, (dst, rows * pitch), (src, rows * pitch))
    total, row = scratch.take(float32, pitch), scratch.take(float32, pitch)
    convert(core, total, src, pitch)
    for start in starts:
        convert(core, row, src[start:], pitch)
        step(core, basic.add, total, total, row, pitch)
        convert(core, dst[start:], total, pitch)


def _across(
    core: Core, dst: LocalTensor, src: LocalTensor, rows: int, pitch: int, temp: LocalTensor | None
) -> None:
    """Lanes cannot add to their neighbours, so the columns are turned into rows and back."""
    need, half = partial(cumsum_bytes, pitch, src.dtype.size), src.dtype is float16
    check_card_scratch(core, temp, pitch, src.dtype.size, need(1))
    scratch, batch = fit(core, temp, need, rows, (dst, rows * pitch), (src, rows * pitch))
    height = round_up(batch, 8)
    wide, turned = scratch.take(float32, batch * pitch), scratch.take(float32, height * pitch)
    down = byte_offsets(core, scratch.take(int32, batch), batch, 4 * pitch)
    along = byte_offsets(core, scratch.take(int32, pitch), pitch, 4 * height)
    for first, m in batches(rows, batch):
        x, y = (wide if half else tensor[first * pitch :] for tensor in (src, dst))
        if half:
            convert(core, wide, src[first * pitch :], m * pitch)
        for column in range(pitch):
            basic.gather(turned[column * height :], x, down, 4 * column, count=m)
        barrier(core)
        for start in range(height, pitch * height, height):
            step(core, basic.add, turned[start:], turned[start:], turned[start - height :], m)
        for row in range(m):
            basic.gather(y[row * pitch :], turned, along, 4 * row, count=pitch)
        barrier(core)
        if half:
            convert(core, dst[first * pitch :], wide, m * pitch)
