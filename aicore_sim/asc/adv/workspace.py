"""Scratch space for a call that works in float on a batch of rows, with a statistic for each."""

from collections.abc import Callable, Iterator
from functools import partial

from aicore_sim.arch.dtypes import float32
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import batches, fit, step
from aicore_sim.asc.adv.library import Scratch, Span, scratch_length
from aicore_sim.asc.adv.rows import (
    Matrix,
    collect,
    combine,
    move,
    partial_bytes,
    reduce,
    spread,
    spread_bytes,
    spread_part,
)
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core


def workspace_bytes(copies: int, columns: int, itemsize: int, rows: int, group: int = 1) -> int:
    """For `copies` of the rows in float, whatever their own type."""
    per_row = copies * columns * 4 + partial_bytes(columns, 4)
    return rows * per_row + round_up(rows, 8) * 36 + spread_bytes(max(rows, group))


def lean_bytes(copies: int, columns: int) -> int:
    """For one row whose statistic is spread in place, with one block of staging."""
    return copies * columns * 4 + partial_bytes(columns, 4) + 2 * BLOCK


class Workspace:
    """Iterating over it moves from batch to batch, and its methods act on the current one.

    `shape` is the number of rows, their stored length and their true length. `width` is how many
    columns are written. `staging` has room to spread `group` values, or one for each row. A call
    that never fetches may be `lean`, and then works in `lean_bytes` if it must.
    """

    def __init__(
        self,
        core: Core,
        given: LocalTensor | None,
        copies: int,
        shape: tuple[int, int, int],
        *operands: Span,
        width: int = 0,
        group: int = 1,
        lean: bool = False,
    ) -> None:
        self.core, (self._total, self.pitch, self.columns) = core, shape
        self.width, self.first, self.rows = width or self.pitch, 0, 0
        need = partial(workspace_bytes, copies, self.pitch, 4, group=group)
        lean = lean and scratch_length(core, given) < need(1)
        if lean:
            scratch, batch = Scratch(core, given, lean_bytes(copies, self.pitch), *operands), 1
        else:
            scratch, batch = fit(core, given, need, self._total, *operands)
        self.batch, take = batch, partial(scratch.take, float32)
        self.copies = [Matrix(take(batch * self.pitch), self.pitch) for _ in range(copies)]
        self._values = take(batch)
        self.blocks = self._values if lean else take(round_up(batch, 8) * 8)
        self._partials = take(batch * partial_bytes(self.pitch, 4) // 4)
        self.staging = take(8 if lean else spread_bytes(max(batch, group)) // 4)

    def __iter__(self) -> Iterator[None]:
        for self.first, self.rows in batches(self._total, self.batch):  # noqa: B020
            yield

    def part(self, tensor: LocalTensor) -> Matrix:
        return Matrix(tensor[self.first * self.pitch :], self.pitch)

    def load(self, tensor: LocalTensor, room: Matrix) -> Matrix:
        """The tensor's rows in float: where they are, or else widened into `room`."""
        if tensor.dtype is float32:
            return self.part(tensor)
        move(self.core, room, self.part(tensor), self.rows, self.width)
        return room

    def store(self, tensor: LocalTensor, matrix: Matrix) -> None:
        move(self.core, self.part(tensor), matrix, self.rows, self.width)

    def weights(self, tensor: LocalTensor, room: Matrix) -> Matrix:
        """One row in float that stands for all."""
        if tensor.dtype is float32:
            return Matrix(tensor, 0)
        move(self.core, room, Matrix(tensor, self.pitch), 1, self.width)
        return Matrix(room.tensor, 0)

    def apply(self, call: Callable[..., None], dst: Matrix, src0: Matrix, src1: Matrix) -> Matrix:
        combine(self.core, call, dst, src0, src1, self.rows, self.width)
        return dst

    def average(self, matrix: Matrix, scale: float | None = None) -> Matrix:
        """Each row's sum times `scale`, or else its mean. It replaces the last statistic."""
        core, values, rows = self.core, self._values, self.rows
        reduce(core, values, matrix, rows, self.columns, self._partials)
        step(core, basic.muls, values, values, 1 / self.columns if scale is None else scale, rows)
        return spread(core, self.blocks, values, rows)

    def fetch(self, given: LocalTensor) -> Matrix:
        """The batch's part of a vector with a value for each row, in `staging`."""
        return spread_part(self.core, self.staging, given, self.first, self.rows)

    def publish(self, output: LocalTensor, statistic: Matrix) -> Matrix:
        collect(self.core, output[self.first :], statistic.tensor, self.rows, self.staging)
        return statistic

    def deviation(self, variance: Matrix, epsilon: float) -> Matrix:
        """sqrt(variance + epsilon). It replaces the last statistic."""
        step(self.core, basic.adds, self.blocks, variance.tensor, epsilon, self.rows * 8)
        step(self.core, basic.sqrt, self.blocks, self.blocks, self.rows * 8)
        return variance._replace(tensor=self.blocks)

    def invert(self, statistic: Matrix) -> Matrix:
        """By a division, since Reciprocal is coarse."""
        blocks, lanes = statistic.tensor, self.rows * 8
        step(self.core, basic.duplicate, self.staging, 1.0, lanes)
        step(self.core, basic.div, blocks, self.staging, blocks, lanes)
        return statistic
