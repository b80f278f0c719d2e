"""The accesses of a Program as columns, one space at a time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.checks.ragged import Ints, offsets_of, ranges
from aicore_sim.program.access import Access
from aicore_sim.program.op import Op
from aicore_sim.program.stream import Stream

READ, WRITE, ATOMIC = range(3)
"""The modes of an access."""

CONFLICTS = ((False, True, True), (True, True, True), (True, True, False))
"""Whether accesses of two modes to the same byte need an order."""


def modes_of(op: Op) -> list[tuple[Access, int]]:
    """An Op's accesses and their modes. A read that polls is left out: it is meant to meet a
    write."""
    modes = [(each, READ) for each in op.reads if not (op.polled and each.in_gm)]
    for each in op.writes:
        modes.append((each, ATOMIC if op.atomic and each.in_gm else WRITE))
    return modes


class Intervals(NamedTuple):
    """Stretches of bytes, each part of a footprint."""

    starts: Ints
    ends: Ints
    footprints: Ints

    def select(self, rows: Ints | NDArray[np.bool_]) -> "Intervals":
        return Intervals(self.starts[rows], self.ends[rows], self.footprints[rows])


class Accesses(NamedTuple):
    """Every access to one space, in the order of a Trace.

    A footprint is a distinct set of bytes. A loop has many accesses with few footprints.
    """

    positions: Ints
    pipes: Ints
    modes: Ints
    footprints: Ints
    intervals: Intervals


@dataclass
class Trace:
    """Several streams joined end to end. A position is an index into the whole."""

    ops: NDArray[np.int32]
    operands: Ints
    bounds: Ints
    """Where each stream begins, and where the last ends."""

    @classmethod
    def of(cls, streams: Sequence[Stream]) -> "Trace":
        return cls(
            np.concatenate([stream.ops for stream in streams]),
            np.concatenate([stream.operands for stream in streams]),
            np.cumsum([0, *map(len, streams)]),
        )

    def streams_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self.bounds, positions, "right") - 1


class AccessTable:
    """What each Op does in one space. A shape is a distinct Access, before any operand is added."""

    def __init__(self, rows: list[tuple[int, int, int, Access]], op_count: int) -> None:
        """Each row is the number of an Op, its pipe, a mode and an access, sorted by the first."""
        numbers: dict[Access, int] = {}
        columns = [(*row[:3], numbers.setdefault(row[3], len(numbers))) for row in rows]
        ops, self._pipes, self._modes, self._shapes = np.array(columns, np.int64).T
        self._counts = np.bincount(ops, minlength=op_count)
        self._intervals = _intervals_of(list(numbers))
        self._sizes = np.bincount(self._intervals.footprints, minlength=len(numbers))
        self._in_gm = rows[0][3].in_gm
        self.is_written = bool((self._modes != READ).any())

    def accesses(self, trace: Trace) -> Accesses:
        positions = np.flatnonzero((self._counts > 0)[trace.ops])
        ops = trace.ops[positions]
        rows, which = ranges(offsets_of(self._counts)[ops], self._counts[ops])
        positions, footprints, intervals = positions[which], self._shapes[rows], self._intervals
        if self._in_gm:
            footprints, intervals = self._place(footprints, trace.operands[positions])
        return Accesses(positions, self._pipes[rows], self._modes[rows], footprints, intervals)

    def _place(self, shapes: Ints, operands: Ints) -> tuple[Ints, Intervals]:
        """In GM, each distinct pair of a shape and an operand is a footprint."""
        offsets, ranks = np.unique(operands, return_inverse=True)
        pairs, footprints = np.unique(ranks * len(self._sizes) + shapes, return_inverse=True)
        ranks, shapes = np.divmod(pairs, len(self._sizes))
        rows, owners = ranges(offsets_of(self._sizes)[shapes], self._sizes[shapes])
        shifts = offsets[ranks[owners]]
        starts, ends, _ = self._intervals
        return footprints, Intervals(starts[rows] + shifts, ends[rows] + shifts, owners)


def tabulate(ops: Sequence[Op]) -> dict[int, AccessTable]:
    """A table for each space that some Op writes."""
    rows = defaultdict(list)
    for number, op in enumerate(ops):
        for access, mode in modes_of(op):
            if access.length > 0 and access.count > 0:
                rows[access.space].append((number, op.pipe, mode, access))
    tables = {space: AccessTable(each, len(ops)) for space, each in rows.items()}
    return {space: table for space, table in tables.items() if table.is_written}


def shared_bytes(first: Access, second: Access) -> tuple[int, int] | None:
    """From the first byte that both touch to the end of the last, if there is any."""
    if first.space != second.space or not (first.nbytes and second.nbytes):
        return None
    if _is_dense(first) and _is_dense(second):
        start, end = max(first.base, second.base), min(first.end, second.end)
        return (start, end) if start < end else None
    (starts, ends), (other_starts, other_ends) = first.intervals(), second.intervals()
    low = np.searchsorted(other_ends, starts, "right")
    high = np.searchsorted(other_starts, ends, "left")
    meeting = np.flatnonzero(low < high)
    if not len(meeting):
        return None
    head, tail = meeting[[0, -1]]
    start = max(starts[head], other_starts[low[head]])
    return int(start), int(min(ends[tail], other_ends[high[tail] - 1]))


def _is_dense(access: Access) -> bool:
    return not access.runs and (access.count == 1 or 0 <= access.stride <= access.length)


def _intervals_of(shapes: list[Access]) -> Intervals:
    """The intervals of each shape in turn."""
    dense, parts = [], []
    for number, shape in enumerate(shapes):
        if _is_dense(shape):
            dense.append((shape.base, shape.end, number))
        else:
            starts, ends = shape.intervals()
            parts.append(np.stack([starts, ends, np.full(len(starts), number)], axis=1))
    table = np.concatenate([np.array(dense, np.int64).reshape(-1, 3), *parts])
    return Intervals(*table.T).select(np.argsort(table[:, 2], kind="stable"))
