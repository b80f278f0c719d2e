"""BatchNorm and GroupNorm, whose gamma and beta have a value for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from aicore_sim.arch.dtypes import float32
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import check_rows, step
from aicore_sim.asc.adv.library import BASIC_BLOCK, FLOATS, REUSE, Scratch, library_call
from aicore_sim.asc.adv.rows import Matrix, combine, fold, move, spread_bytes, spread_part
from aicore_sim.asc.adv.workspace import Workspace, workspace_bytes
from aicore_sim.asc.arguments import require, require_same_type
from aicore_sim.asc.declarations import declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.hosts import USUAL, fills, max_min, on_host, tiling
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core

_OPERANDS = "(dst, mean, variance, src, gamma, beta, temp_buffer?, epsilon, tiling)"


@tiling()
@dataclass
class BatchNormTiling:
    """For the shape [b, s, h]: b, and s * h."""

    original_b_length: int = 0
    mean_var_size: int = 0


@tiling()
@dataclass
class GroupNormTiling:
    """For the shape [n, c, h, w]: n, c, h * w, and the number of groups."""

    n: int = 0
    c: int = 0
    hw: int = 0
    g: int = 0


def _rescale(
    core: Core,
    work: Matrix,
    weights: tuple[LocalTensor, LocalTensor],
    staging: LocalTensor,
    first: int,
    rows: int,
    columns: int,
) -> None:
    """Multiply each row by its gamma and add its beta, taking those from `first` on."""
    for call, given in zip((basic.mul, basic.add), weights, strict=True):
        each = spread_part(core, staging, given, first, rows)
        combine(core, call, work, work, each, rows, columns)


def _strip_bytes(rows: int, columns: int) -> int:
    """Some columns in float, their squares and their statistic, and room to spread gamma."""
    return 4 * columns * (2 * rows + 1) + spread_bytes(rows)


def _batch_sizes(shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    lanes = BLOCK // itemsize
    return _strip_bytes(shape[0], round_up(prod(shape[1:]), lanes)), _strip_bytes(shape[0], lanes)


@on_host(
    _batch_sizes,
    max_min("shape, originShape, typeSize, isReuseSource, sizes, isBasicBlock = false"),
    fills(
        "Get$nameNDTilingInfo",
        "shape, originShape, scratchSize, typeSize, isReuseSource, tiling, isBasicBlock = false",
        "$nameTiling",
        "{extent(originShape, 0), extent(shape, 1) * extent(shape, 2)}",
        dims="shape.GetDims()",
    ),
)
@declare("BatchNorm", f"<T, {REUSE}, {BASIC_BLOCK}>{_OPERANDS}", types=FLOATS)
@decoded
def batchnorm(
    dst: LocalTensor,
    mean: LocalTensor,
    variance: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    epsilon: float,
    tiling: BatchNormTiling,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """(src - mean) / sqrt(variance + epsilon) down each column, times gamma[b] plus beta[b]."""
    tensors = dst, mean, variance, src, gamma, beta
    with library_call(batchnorm, *tensors) as core:
        require_same_type(core, *(tensor.dtype for tensor in tensors))
        rows, pitch, lanes = tiling.original_b_length, tiling.mean_var_size, BLOCK // src.dtype.size
        require(core, rows > 0, "is given no rows")
        check_rows(core, src, rows, pitch, pitch)
        operands = (dst, rows * pitch), (src, rows * pitch), (gamma, rows), (beta, rows)
        scratch = Scratch(core, temp_buffer, _strip_bytes(rows, lanes), *operands)
        fixed = _strip_bytes(rows, 0)
        strip = min((scratch.nbytes - fixed) // (_strip_bytes(rows, lanes) - fixed) * lanes, pitch)
        centred, squares = (scratch.take(float32, rows * strip) for _ in range(2))
        statistic, staging = scratch.take(float32, strip), scratch.take(float32, fixed // 4)

        def average(output: LocalTensor, terms: Matrix) -> Matrix:
            width, sums = terms.pitch, fold(core, basic.add, squares, terms, rows)
            step(core, basic.muls, statistic, sums.tensor, 1 / rows, width)
            move(core, Matrix(output, width), Matrix(statistic, width), 1, width)
            return Matrix(statistic, 0)

        for first in range(0, pitch, strip):
            width = min(strip, pitch - first)
            work = Matrix(centred, width)
            move(core, work, Matrix(src[first:], pitch), rows, width)
            combine(core, basic.sub, work, work, average(mean[first:], work), rows, width)
            step(core, basic.mul, squares, centred, centred, rows * width)
            each = average(variance[first:], Matrix(squares, width))
            step(core, basic.adds, statistic, statistic, epsilon, width)
            step(core, basic.sqrt, statistic, statistic, width)
            combine(core, basic.div, work, work, each, rows, width)
            _rescale(core, work, (gamma, beta), staging, 0, rows, width)
            move(core, Matrix(dst[first:], pitch), work, rows, width)


def _group_sizes(shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    """The shape is [n, c, h, w], and then the number of groups."""
    n, c, *plane, groups = shape
    channels = -(-c // groups)
    columns = channels * round_up(prod(plane), BLOCK // itemsize)
    most, least = (workspace_bytes(2, columns, 4, rows, channels) for rows in (n * groups, 1))
    return most, least


@on_host(
    _group_sizes,
    max_min(
        f"{USUAL}, groupNum, sizes",
        dims="{extent(shape, 0), extent(shape, 1), extent(shape, 2), extent(shape, 3), groupNum}",
    ),
    fills(
        "Get$nameNDTilingInfo",
        "shape, scratchSize, typeSize, isReuseSource, groupNum, tiling",
        "$nameTiling",
        "{extent(shape, 0), extent(shape, 1), extent(shape, 2) * extent(shape, 3), groupNum}",
    ),
)
@declare("GroupNorm", f"<T, {REUSE}>{_OPERANDS}", types=FLOATS)
@decoded
def groupnorm(
    dst: LocalTensor,
    mean: LocalTensor,
    variance: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    epsilon: float,
    tiling: GroupNormTiling,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """(src - mean) / sqrt(variance + epsilon) over each group, times gamma[c] plus beta[c].

    Each channel's h * w elements start on a block.
    """
    tensors = dst, mean, variance, src, gamma, beta
    with library_call(groupnorm, *tensors) as core:
        require_same_type(core, *(tensor.dtype for tensor in tensors))
        n, c, hw, groups = tiling.n, tiling.c, tiling.hw, tiling.g
        even = 0 < groups <= c and c % groups == 0
        require(core, even, f"cannot split {c} channels into {groups} equal groups")
        channels, pitch = c // groups, round_up(hw, BLOCK // src.dtype.size)
        check_rows(core, src, n * c, pitch, hw)
        length, scale = channels * pitch, 1 / (channels * hw)
        operands = (dst, n * c * pitch), (src, n * c * pitch), (gamma, c), (beta, c)
        shape = n * groups, length, length
        space = Workspace(core, temp_buffer, 2, shape, *operands, group=channels)
        work, squares = space.copies
        planes, square_planes = (each._replace(pitch=pitch) for each in space.copies)
        for _batch in space:
            rows = space.rows * channels
            if hw < pitch:  # zeros keep the padding out of the sums
                for each in space.copies:
                    step(core, basic.duplicate, each.tensor, 0.0, rows * pitch)
            move(core, planes, space.part(src)._replace(pitch=pitch), rows, hw)
            space.apply(basic.sub, work, work, space.publish(mean, space.average(work, scale)))
            combine(core, basic.mul, square_planes, planes, planes, rows, hw)
            each = space.publish(variance, space.average(squares, scale))
            space.apply(basic.div, work, work, space.deviation(each, epsilon))
            for row in range(space.rows):
                group = Matrix(work.tensor[row * length :], pitch)
                first = (space.first + row) % groups * channels
                _rescale(core, group, (gamma, beta), space.staging, first, channels, hw)
            move(core, space.part(dst)._replace(pitch=pitch), planes, rows, hw)
