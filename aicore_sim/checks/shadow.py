"""Shadow state for the bytes of GM that several cores touch.

As in FastTrack, a cell forgets an access once a later one is known to come after it. It keeps each
source line apart, so that every pair of lines that race is found.
"""

from collections import OrderedDict, defaultdict
from typing import NamedTuple

import numpy as np

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.language import BLOCK
from aicore_sim.checks.accesses import ATOMIC, CONFLICTS, READ, WRITE, Accesses, Intervals, Trace
from aicore_sim.checks.cells import Touches
from aicore_sim.checks.clocks import LaunchClock
from aicore_sim.checks.ragged import groups_of
from aicore_sim.program.op import Location, Op


class Event(NamedTuple):
    """An instruction, by its place in the launch."""

    core: int
    position: int
    pipe: int


Site = tuple[Location, int, int]
"""The line, pipe and mode of an access."""


class _History:
    """Each core's latest access to one cell from one site, oldest first."""

    __slots__ = ("covered_by", "events")

    def __init__(self) -> None:
        self.events: OrderedDict[int, Event] = OrderedDict()
        self.covered_by: LaunchClock | None = None
        """A clock that is after them all, so that after a SyncAll only one core has to look."""

    def unordered(self, core: int, known: LaunchClock) -> Event | None:
        """The latest access by another core that is not known to be complete."""
        covered = True
        for event in reversed(self.events.values()):
            if not known.covers(event.core, event.pipe, event.position):
                if event.core != core:
                    return event
                covered = False
        if covered:
            self.covered_by = known
        return None

    def add(self, event: Event, known: LaunchClock) -> None:
        """Add an access, and drop those known to precede it: what races with them races with it."""
        events, self.covered_by = self.events, None
        events.pop(event.core, None)
        while events:
            core, position, pipe = next(iter(events.values()))
            if not known.covers(core, pipe, position):
                break
            del events[core]
        events[event.core] = event


class Shadow:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self.watched: defaultdict[int, dict[int, list[tuple[int, int, int]]]] = defaultdict(dict)
        """By core and position: the mode, the marked cell and the probed cell of each touch."""
        self._cells: defaultdict[int, dict[Site, _History]] = defaultdict(dict)
        self._cell_count = 0

    def watch(self, accesses: Accesses, batch: Touches) -> None:
        """Take in those cells at which different cores may conflict."""
        positions, modes = accesses.positions[batch.accesses], accesses.modes[batch.accesses]
        base, cores = self._cell_count, self._trace.streams_at(positions)
        starts, lengths = groups_of(batch.nodes)
        shared = np.minimum.reduceat(cores, starts) < np.maximum.reduceat(cores, starts)
        present = np.bitwise_or.reduceat(1 << modes, starts)
        shared &= (present != 1 << READ) & (present != 1 << ATOMIC)
        rows = np.flatnonzero(np.repeat(shared, lengths))
        positions = positions[rows] - self._trace.bounds[cores[rows]]
        columns = modes[rows], base + batch.marks[rows], base + batch.probes[rows]
        touched = zip(*(column.tolist() for column in columns), strict=True)
        for core, at, touch in zip(cores[rows].tolist(), positions.tolist(), touched, strict=True):
            self.watched[core].setdefault(at, []).append(touch)
        self._cell_count = base + 2 * int(batch.nodes[-1]) + 2

    def visit(self, event: Event, op: Op, known: LaunchClock) -> list[Event]:
        """Record an instruction. The result is, for each site, one access that it races with."""
        touched = self.watched[event.core].get(event.position, ())
        racing: dict[Site, Event] = {}
        for mode, _, probe in touched:
            for site, history in self._cells[probe].items():
                if CONFLICTS[mode][site[2]] and history.covered_by is not known:
                    other = history.unordered(event.core, known)
                    if other:
                        racing[site] = max(other, racing.get(site, other))
        for mode, mark, _ in touched:
            cell, site = self._cells[mark], (op.where, op.pipe, mode)
            if site not in cell:
                cell[site] = _History()
            cell[site].add(event, known)
        return list(racing.values())


def partial_blocks(accesses: Accesses) -> Accesses:
    """The plain stores by copy, cut down to the 32-byte blocks that they fill only in part."""
    starts, ends, footprints = accesses.intervals
    edges, owners = np.concatenate([starts, ends]), np.tile(footprints, 2)
    partial = edges % BLOCK != 0
    blocks = edges[partial] // BLOCK
    intervals = Intervals(blocks, blocks + 1, owners[partial])
    rows = (accesses.modes == WRITE) & (accesses.pipes != SCALAR)
    positions, pipes, modes, footprints = (column[rows] for column in accesses[:4])
    return Accesses(positions, pipes, modes, footprints, intervals)
