"""How much work a stretch of a stream holds, and how much of GM it is the first to touch."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.program.op import Kind, MatrixWork, Op, ScalarWork
from aicore_sim.program.stream import Program, Stream

Numbers = NDArray[np.float64]
Positions = NDArray[np.int64]

_START_UP = 256
"""The bytes that an instruction counts for, beside those that it touches."""
_SPACE_BITS = 40


class Window(NamedTuple):
    """The part of a stream that stands for the rest."""

    stream: Stream
    start: int
    end: int


class Footprint(NamedTuple):
    """Bytes of each region of GM."""

    before: Numbers
    """Touched before the windows."""
    fresh: Numbers
    """Touched for the first time in them."""
    written: Numbers
    """Written for the first time in them."""
    moved: Numbers
    """Touched in them, with every repeat counted."""


class Meter:
    """For the ops that a Program has so far."""

    def __init__(self, program: Program) -> None:
        ops, self._pipes = program.ops, len(program.arch.pipes)
        self.sizes = np.array([region.nbytes for region in program.regions], float)
        self._pipe = np.array([op.pipe for op in ops], int)
        self._amount = np.array([_amount(op) for op in ops], float)
        places: dict[object, int] = {}
        keys = ((op.kind, op.pipe, op.call, op.where) for op in ops)
        self.site = np.array([places.setdefault(key, len(places)) for key in keys], int)
        """By op, a number for its call in the source, whatever its operands."""
        self.is_signal = np.array([op.kind is Kind.SIGNAL for op in ops], bool)
        """A stream has these only in a Program, and only those that were awaited."""
        self.is_automatic = np.array([op.automatic for op in ops], bool) | self.is_signal
        in_gm = [
            (gm.space, gm.base, gm.nbytes, gm in op.writes) if (gm := op.gm) else (-1, 0, 0, 0)
            for op in ops
        ]
        self._space, self._base, self._nbytes, self._writes = np.array(in_gm, int).reshape(-1, 4).T

    def work(self, stream: Stream, start: int = 0, end: int | None = None) -> Numbers:
        """By pipe, each in a unit of its own. Scalar has some for every instruction."""
        ops = stream.ops[start:end]
        work = np.bincount(self._pipe[ops], self._amount[ops], self._pipes).astype(float)
        work[SCALAR] += len(ops) - self.is_signal[ops].sum()
        return work

    def footprint(self, windows: Iterable[Window]) -> Footprint:
        """Copies that start at one address count as the same bytes, and others as apart."""
        columns = [
            (stream.ops[:end], stream.operands[:end], np.arange(end) >= start)
            for stream, start, end in windows
        ]
        ops, operands, inside = map(np.concatenate, zip(*columns, strict=True))
        rows = np.flatnonzero((self._space[ops] >= 0) & (self._space[ops] < len(self.sizes)))
        rows = rows[np.argsort(inside[rows], kind="stable")]
        ops, inside = ops[rows], inside[rows]
        spaces, nbytes = self._space[ops], self._nbytes[ops]
        places = (spaces << _SPACE_BITS) + self._base[ops] + operands[rows]

        def first_of(among: NDArray[np.bool_]) -> NDArray[np.bool_]:
            first = np.zeros_like(among)
            first[np.flatnonzero(among)[np.unique(places[among], return_index=True)[1]]] = True
            return first

        touched, written = first_of(np.ones_like(inside)), first_of(self._writes[ops] > 0)
        kinds = touched & ~inside, touched & inside, written & inside, inside
        totals = (np.bincount(spaces, nbytes * each, len(self.sizes)) for each in kinds)
        return Footprint(*(each.astype(float) for each in totals))

    def addresses(self, stream: Stream, space: int) -> Positions:
        """Where each of a stream's accesses to a region starts."""
        rows = self._space[stream.ops] == space
        starts: Positions = self._base[stream.ops[rows]] + stream.operands[rows]
        return starts


def _amount(op: Op) -> int:
    if isinstance(op.work, ScalarWork):
        return op.work.accesses
    if isinstance(op.work, MatrixWork):
        return op.work.m * op.work.n * op.work.k
    nbytes = sum(access.nbytes for access in op.reads + op.writes)
    return nbytes and nbytes + _START_UP
