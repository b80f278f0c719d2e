"""Masked basic calls that together cover a matrix, whatever its shape."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from aicore_sim.arch.dtypes import float16
from aicore_sim.arch.language import BLOCK, REPEAT, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.library import barrier
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core

_MOST_REPEATS = 248
"""The most that fit the 8-bit field and keep the next piece aligned."""
_MOST_STRIDE = 255
_BLOCKS = REPEAT // BLOCK

SEGMENT = 64 * 64
"""So many floats leave one repeat of partial results."""


class Matrix(NamedTuple):
    """`pitch` counts the elements from one row's start to the next, in whole blocks."""

    tensor: LocalTensor
    pitch: int
    spread: bool = False
    """Each row is one block, which stands for all of its columns."""

    def at(self, piece: "Piece") -> LocalTensor:
        return self.tensor[piece.row * self.pitch + (0 if self.spread else piece.column) :]

    def block_stride(self) -> int:
        return 0 if self.spread else 1

    def repeat_stride(self, piece: "Piece") -> int:
        if piece.downwards:
            return self.pitch * self.tensor.dtype.size // BLOCK
        return 0 if self.spread else _BLOCKS


class Piece(NamedTuple):
    """One instruction's share. Its repeats run down the rows, or else along one of them."""

    row: int
    column: int
    mask: int
    repeats: int
    downwards: bool


def pieces(rows: int, columns: int, widest: Matrix) -> Iterator[Piece]:
    lanes = REPEAT // widest.tensor.dtype.size
    whole, tail = divmod(columns, lanes)
    if rows >= whole and widest.pitch * widest.tensor.dtype.size <= _MOST_STRIDE * BLOCK:
        for row in range(0, rows, _MOST_REPEATS):
            repeats = min(rows - row, _MOST_REPEATS)
            for column in range(0, columns, lanes):
                yield Piece(row, column, min(columns - column, lanes), repeats, True)
        return
    for row in range(rows):
        for first in range(0, whole, _MOST_REPEATS):
            yield Piece(row, first * lanes, lanes, min(whole - first, _MOST_REPEATS), False)
        if tail:
            yield Piece(row, whole * lanes, tail, 1, False)


def combine(
    core: Core,
    call: Callable[..., None],
    dst: Matrix,
    src0: Matrix,
    src1: Matrix,
    rows: int,
    columns: int,
) -> None:
    operands = dst, src0, src1
    for piece in pieces(rows, columns, max(operands, key=lambda each: each.pitch)):
        strides = basic.BinaryRepeatParams(
            *(matrix.block_stride() for matrix in operands),
            *(matrix.repeat_stride(piece) for matrix in operands),
        )
        call(*(matrix.at(piece) for matrix in operands), piece.mask, piece.repeats, strides)
    barrier(core)


def copy(core: Core, dst: Matrix, src: Matrix, rows: int, columns: int) -> None:
    for piece in pieces(rows, columns, dst._replace(pitch=max(dst.pitch, src.pitch))):
        strides = basic.CopyRepeatParams(
            1, src.block_stride(), dst.repeat_stride(piece), src.repeat_stride(piece)
        )
        basic.copy(dst.at(piece), src.at(piece), piece.mask, piece.repeats, strides)
    barrier(core)


def move(
    core: Core,
    dst: Matrix,
    src: Matrix,
    rows: int,
    columns: int,
    mode: basic.RoundMode = basic.RoundMode.CAST_NONE,
) -> None:
    """Copy, or cast if the types differ."""
    if dst.tensor.dtype is src.tensor.dtype:
        copy(core, dst, src, rows, columns)
        return
    if rows == 1 or dst.pitch == src.pitch == columns:
        basic.cast(dst.tensor, src.tensor, mode, rows * columns)
    else:
        pair = [(each, each.tensor.dtype.size) for each in (dst, src)]
        wider, width = max(pair, key=lambda each: each[1])
        pitch = max(each.pitch * size for each, size in pair) // width
        for piece in pieces(rows, columns, Matrix(wider.tensor, pitch)):
            along = (_BLOCKS * size // width for _, size in pair)
            down = (each.repeat_stride(piece) for each, _ in pair)
            to, of = down if piece.downwards else along
            form = piece.mask, piece.repeats, basic.UnaryRepeatParams(1, 1, to, of)
            basic.cast(dst.at(piece), src.at(piece), mode, *form)
    barrier(core)


def fold(
    core: Core, join: Callable[..., None], work: LocalTensor, src: Matrix, rows: int
) -> Matrix:
    """Join the lower half of the rows with the upper half, until one is left."""
    pitch = src.pitch
    while rows > 1:
        pairs, left = rows // 2 * pitch, (rows + 1) // 2
        if rows % 2 and src.tensor is not work:
            copy(core, Matrix(work[pairs:], pitch), Matrix(src.tensor[pairs:], pitch), 1, pitch)
        join(work, src.tensor, src.tensor[left * pitch :], pairs)
        barrier(core)
        src, rows = Matrix(work, pitch), left
    return src


def spread(core: Core, blocks: LocalTensor, values: LocalTensor, rows: int) -> Matrix:
    """Give each value a block. Brcb fills `blocks` up to a multiple of eight.

    If `blocks` is `values`, there is one row, and its value is spread within its own block.
    """
    lanes, most = BLOCK // blocks.dtype.size, _MOST_REPEATS * _BLOCKS
    if blocks is values:
        basic.whole_reduce_sum(blocks, values, 1, lanes, 1, 1, 0)
        barrier(core)
        return Matrix(blocks, lanes, spread=True)
    for row in range(0, rows, most):
        repeats, strides = -(-min(rows - row, most) // _BLOCKS), basic.BrcbRepeatParams(1, _BLOCKS)
        basic.brcb(blocks[row * lanes :], values[row:], repeats, strides)
    barrier(core)
    return Matrix(blocks, lanes, spread=True)


def spread_bytes(rows: int) -> int:
    """The staging space that `spread_part` and `collect` need."""
    return round_up(rows + 7, 8) * BLOCK + round_up(rows + 15, 8) * 4


def spread_part(
    core: Core, staging: LocalTensor, given: LocalTensor, first: int, rows: int
) -> Matrix:
    """Give a block of float to each of some values, which may start inside a block."""
    skip = first % 8
    values = given[first - skip :]
    if given.dtype is float16:
        start, widened = first - first % 16, staging[round_up(rows + 7, 8) * 8 :]
        basic.cast(widened, given[start:], basic.RoundMode.CAST_NONE, first + rows - start)
        barrier(core)
        values = widened[first - skip - start :]
    return spread(core, staging, values, skip + rows)._replace(tensor=staging[skip * 8 :])


def collect(
    core: Core, output: LocalTensor, blocks: LocalTensor, rows: int, staging: LocalTensor
) -> None:
    """Store one value of each block of float. Only a reduction can start inside a block."""
    if output.dtype is float16:
        halves, strides = staging.reinterpret_cast(float16), basic.UnaryRepeatParams(1, 1, 1, 1)
        basic.cast(halves, blocks, basic.RoundMode.CAST_NONE, 1, rows, strides)
        barrier(core)
        blocks = halves
    basic.whole_reduce_sum(output, blocks, 1, rows, 1, 1, 1)
    barrier(core)


def byte_offsets(
    core: Core, offsets: LocalTensor, count: int, stride: int, skip: int = 0
) -> LocalTensor:
    """For Gather: 0, stride, 2 * stride and so on, after `skip` more zeros."""
    basic.create_vec_index(offsets, -skip, count)
    barrier(core)
    if skip:
        basic.maxs(offsets, offsets, 0, count)
        barrier(core)
    basic.muls(offsets, offsets, stride, count)
    barrier(core)
    return offsets.reinterpret_cast(basic.uint32)


def partial_bytes(columns: int, itemsize: int) -> int:
    """The scratch space that `reduce` needs for each row."""
    parts = -(-columns * itemsize // REPEAT)
    return 0 if parts <= 1 else round_up(parts * itemsize) + partial_bytes(parts, itemsize)


def reduce(
    core: Core,
    dst: LocalTensor,
    src: Matrix,
    rows: int,
    columns: int,
    partials: LocalTensor,
    kind: str = "sum",
) -> None:
    """Each row's "sum", "max" or "min": of each repeat first, then of those results."""
    size = dst.dtype.size
    lanes = REPEAT // size
    parts = -(-columns // lanes)
    target, pitch = (dst, 1) if parts == 1 else (partials, round_up(parts, BLOCK // size))
    for piece in pieces(rows, columns, src):
        into, part = target[piece.row * pitch + piece.column // lanes :], src.at(piece)
        form = (
            piece.mask,
            piece.repeats,
            pitch if piece.downwards else 1,
            1,
            src.repeat_stride(piece),
        )
        if kind == "sum":
            basic.whole_reduce_sum(into, part, *form)
        else:
            extreme = basic.whole_reduce_max if kind == "max" else basic.whole_reduce_min
            extreme(into, part, *form, basic.ReduceOrder.ORDER_ONLY_VALUE)
        if target is src.tensor:  # the next piece writes where this one has read
            barrier(core)
    barrier(core)
    if parts > 1:
        reduce(
            core,
            dst,
            Matrix(partials, pitch),
            rows,
            parts,
            partials if rows == 1 else partials[rows * pitch :],
            kind,
        )


def lean_partial_bytes(columns: int) -> int:
    """The scratch space that `reduce_row` needs."""
    return min(partial_bytes(columns, 4), REPEAT)


def reduce_row(
    core: Core, dst: LocalTensor, src: LocalTensor, columns: int, partials: LocalTensor, kind: str
) -> None:
    """`reduce` for one row of float, in the same order. `dst` holds a result for each segment."""
    starts = range(0, columns, SEGMENT)
    for at, start in enumerate(starts):
        length = min(columns - start, SEGMENT)
        reduce(core, dst[at:], Matrix(src[start:], round_up(length, 8)), 1, length, partials, kind)
    if len(starts) > 1:
        reduce(core, dst, Matrix(dst, 8), 1, len(starts), partials, kind)
