"""Where in an output the bad elements are, and who wrote them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.checks.accesses import WRITE, AccessTable, Trace
from aicore_sim.checks.names import name_cores
from aicore_sim.checks.ragged import Ints, offsets_of, ranges
from aicore_sim.program.op import Location
from aicore_sim.program.stream import Program
from aicore_sim.report.finding import describe_elements


class _Stores(NamedTuple):
    """A row for each stretch of bytes that is written, core by core and in order."""

    starts: Ints
    ends: Ints
    cores: Ints
    ops: Ints
    positions: Ints
    """In the core's stream."""


class Output:
    """An argument's elements, which begin `start` bytes into a GM region."""

    def __init__(self, program: Program, space: int, start: int, itemsize: int, size: int) -> None:
        self._program, self._space = program, space
        self._start, self._itemsize, self._size = start, itemsize, size

    def writer(self, element: int) -> list[tuple[Location, str]]:
        """A list with the mark of the last call that wrote an element. Empty if none did."""
        byte = self._start + element * self._itemsize
        rows = np.flatnonzero((self._stores.starts <= byte) & (byte < self._stores.ends))
        if not len(rows):
            return []
        core = name_cores(self._program, [int(self._stores.cores[rows[-1]])])
        return [(self._where(rows[-1]), f"{core} writes element {element}")]

    def nearest_stores(self, element: int) -> dict[int, int]:
        """By core, the position of its last store to an element. If no core stores to it, the
        stores that come nearest to it."""
        byte, stores = self._start + element * self._itemsize, self._stores
        gaps = np.maximum(np.maximum(stores.starts - byte, byte + 1 - stores.ends), 0)
        rows = np.flatnonzero(gaps == gaps.min()) if len(gaps) else gaps
        rows = rows[np.argsort(stores.positions[rows])]
        return dict(zip(stores.cores[rows].tolist(), stores.positions[rows].tolist(), strict=True))

    def last_store(self) -> list[tuple[Location, str]]:
        ends = self._stores.ends
        return [(self._where(ends.argmax()), "the furthest store")] if len(ends) else []

    def pattern(self, elements: NDArray[np.intp]) -> str:
        """Words for where a sorted, non-empty set of elements lies, such as "the tail"."""
        first, last, count = int(elements[0]), int(elements[-1]), len(elements)
        if count == self._size:
            return "all of them"
        stretch = describe_elements(first, last)
        breaks = np.flatnonzero(np.diff(elements) > 1) + 1
        if share := self._share(elements):
            return f"{share}, {stretch}"
        if not len(breaks):
            return f"the tail, {stretch}" if last == self._size - 1 else stretch
        periods = np.unique(np.diff(elements[np.r_[0, breaks]]))
        if len(periods) == 1 and count % (len(breaks) + 1) == 0:
            period, run = int(periods[0]), int(breaks[0])
            which = "the last " if (first + run) % period == 0 else ""
            return f"{which}{run} in every {period}, within {stretch}"
        dense = 2 * count > last - first and self._size - 1 - last <= (last - first) // 8
        return f"most of the tail, {stretch}" if dense and first else f"scattered over {stretch}"

    def _share(self, elements: NDArray[np.intp]) -> str:
        """Names the cores if the elements are most of their share, and none of the others'."""
        offsets, stores = self._start + elements * self._itemsize, self._stores
        before = np.searchsorted(offsets, stores.starts), np.searchsorted(offsets, stores.ends)
        hit = np.bincount(stores.cores, before[1] - before[0])
        stored = np.bincount(stores.cores, stores.ends - stores.starts) // self._itemsize
        cores = np.flatnonzero(hit)
        if 0 < len(cores) < np.count_nonzero(stored) and (2 * hit > stored)[cores].all():
            return f"the share of {name_cores(self._program, cores.tolist())}"
        return ""

    def _where(self, row: np.intp) -> Location:
        return self._program.ops[int(self._stores.ops[row])].where

    @cached_property
    def _stores(self) -> _Stores:
        ops, trace = self._program.ops, Trace.of(self._program.streams)
        rows = [
            (number, op.pipe, WRITE, access)
            for number, op in enumerate(ops)
            for access in op.writes
            if access.space == self._space and access.nbytes
        ]
        if not rows:
            return _Stores(*np.empty((5, 0), np.int64))
        accesses = AccessTable(rows, len(ops)).accesses(trace)
        starts, ends, owners = accesses.intervals
        sizes, footprints = np.bincount(owners), accesses.footprints
        parts, which = ranges(offsets_of(sizes)[footprints], sizes[footprints])
        positions = accesses.positions[which]
        numbers = trace.ops[positions].astype(np.int64)
        cores = trace.streams_at(positions)
        return _Stores(starts[parts], ends[parts], cores, numbers, positions - trace.bounds[cores])
