"""Reductions and running sums along either axis of a matrix."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

from aicore_sim.arch.dtypes import DataType, float16, float32, int32
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import batches, check_rows, convert, fit, step
from aicore_sim.asc.adv.hosts import (
    SOURCE,
    by_row,
    max_min,
    on_host,
)
from aicore_sim.asc.adv.library import (
    FLOATS,
    Scratch,
    barrier,
    library_call,
)
from aicore_sim.asc.adv.matrices import sum_bytes
from aicore_sim.asc.adv.rows import Matrix, byte_offsets, copy, reduce
from aicore_sim.asc.adv.shapes import CumSumInfo
from aicore_sim.asc.arguments import require, require_same_type
from aicore_sim.asc.declarations import (
    Overload,
    declare,
)
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core

_BY_PATTERN = Overload(
    "<T, Pattern, is_reuse_source=false>"
    "(dst, src, temp_buffer?, src_shape: uint32_t[2], src_inner_pad)",
    pattern="Pattern::aicore_sim_name",
)


_HOST = max_min(
    "shape, dataType, ReducePattern pattern, isSrcInnerPad, isReuseSource, sizes",
    call='pattern == ReducePattern::AR ? "$name" : "Reduce.RA"',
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
            if pattern == "AR":
                need = partial(sum_bytes, columns, size)
                scratch, batch = fit(core, temp_buffer, need, rows, *operands)
                partials = scratch.take(src.dtype, need(batch) // size)
                for first, m in batches(rows, batch):
                    part = Matrix(src[first * pitch :], pitch)
                    reduce(core, dst[first:], part, m, columns, partials, kind)
            else:
                work, nbytes = src, fold_bytes(rows, columns, size)
                if not is_reuse_source:
                    scratch = Scratch(core, temp_buffer, nbytes, *operands)
                    work = scratch.take(src.dtype, nbytes // size)
                folded = _fold(core, kind, work, Matrix(src, pitch), rows)
                copy(core, Matrix(dst, pitch), folded, 1, columns)
            if declared is reduce_mean:
                step(core, basic.muls, dst, dst, 1 / reduced, kept)

    call.__name__ = call.__qualname__ = "reduce_" + name.removeprefix("Reduce").lower()
    call.__doc__ = f'The {what} of each row with the pattern "AR", or of each column with "RA".'
    declared = declare(name, _BY_PATTERN, types=types)(decoded(call))
    return on_host(by_row(sum_bytes), _HOST)(declared)


def _fold(core: Core, kind: str, work: LocalTensor, src: Matrix, rows: int) -> Matrix:
    """Join the lower half of the rows with the upper half, until one is left."""
    join, pitch = getattr(basic, "add" if kind == "sum" else kind), src.pitch
    while rows > 1:
        pairs, left = rows // 2 * pitch, (rows + 1) // 2
        if rows % 2 and src.tensor is not work:
            copy(core, Matrix(work[pairs:], pitch), Matrix(src.tensor[pairs:], pitch), 1, pitch)
        step(core, join, work, src.tensor, src.tensor[left * pitch :], pairs)
        src, rows = Matrix(work, pitch), left
    return src


reduce_sum = _reduction("ReduceSum", "sum", "sum", float32)
reduce_mean = _reduction("ReduceMean", "sum", "mean", float32)
reduce_max = _reduction("ReduceMax", "max", "maximum", *FLOATS)
reduce_min = _reduction("ReduceMin", "min", "minimum", *FLOATS)


@on_host(by_row(cumsum_bytes), max_min(f"{SOURCE}, isLastAxis, isReuseSource, sizes"))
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
