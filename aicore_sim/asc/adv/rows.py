"""Masked basic calls that together cover a matrix, whatever its shape."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from aicore_sim.arch.language import BLOCK, REPEAT, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.library import barrier
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core

_MOST_REPEATS = 248
"""The most that fit the 8-bit field and keep the next piece aligned."""
_MOST_STRIDE = 255
_BLOCKS = REPEAT // BLOCK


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
    for piece in pieces(rows, columns, dst):
        strides = basic.BinaryRepeatParams(
            *(matrix.block_stride() for matrix in operands),
            *(matrix.repeat_stride(piece) for matrix in operands),
        )
        call(*(matrix.at(piece) for matrix in operands), piece.mask, piece.repeats, strides)
    barrier(core)


def copy(core: Core, dst: Matrix, src: Matrix, rows: int, columns: int) -> None:
    for piece in pieces(rows, columns, dst):
        strides = basic.CopyRepeatParams(
            1, src.block_stride(), dst.repeat_stride(piece), src.repeat_stride(piece)
        )
        basic.copy(dst.at(piece), src.at(piece), piece.mask, piece.repeats, strides)
    barrier(core)


def spread(core: Core, blocks: LocalTensor, values: LocalTensor, rows: int) -> Matrix:
    """Give each value a block. Brcb fills `blocks` up to a multiple of eight."""
    basic.brcb(blocks, values, -(-rows // _BLOCKS), basic.BrcbRepeatParams(1, _BLOCKS))
    barrier(core)
    return Matrix(blocks, BLOCK // blocks.dtype.size, spread=True)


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
    barrier(core)
    if parts > 1:
        reduce(
            core,
            dst,
            Matrix(partials, pitch),
            rows,
            parts,
            partials[rows * pitch :],
            kind,
        )
