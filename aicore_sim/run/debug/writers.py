"""Looks back through a history for the calls that wrote some bytes, or that passed them over."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.run.debug.history import Event
from aicore_sim.run.debug.parts import Ints, Part

_MOST_TRIED = 256


class Write(NamedTuple):
    event: Event
    part: Part


class Written(NamedTuple):
    """Some of the addresses that were asked about, and the last write to them."""

    which: Ints
    write: Write | None
    places: Ints
    """Where in that write each of them lies."""


class MemoryWrites:
    """The writes to one memory, in order."""

    def __init__(self, writes: list[Write]) -> None:
        self._writes = writes
        rows = [(event.number, *part.bounds) for event, part in writes]
        self._numbers, self._starts, self._ends = np.array(rows, np.int64).reshape(-1, 3).T

    def last_to(self, addresses: Ints, before: int) -> Iterator[Written]:
        """Group the addresses by the last write to each before event number `before`."""
        left = np.arange(len(addresses))
        for write in self._within(addresses.min() // 8, addresses.max() // 8 + 1, -1, before):
            places = write.part.find(addresses[left])
            if (hit := places >= 0).any():
                yield Written(left[hit], write, places[hit])
                if not len(left := left[~hit]):
                    return
        yield Written(left, None, left)

    def passing_over(self, old: Write, reader: Event, read: Part) -> Write | None:
        """The last write that replaced some of what `reader` would have had from `old`."""
        later = self._within(*read.bounds, old.event.number, reader.number)
        for _, write in zip(range(_MOST_TRIED), later, strict=False):
            own_step = (write.event.core, write.event.visit) == (old.event.core, old.event.visit)
            if not own_step and write.part.overlaps(old.part) and write.part.overlaps(read):
                return write
        return None

    def nearest(self, buffer: Allocation, address: int, before: int) -> Write | None:
        """Of the writes to a buffer, the one that comes closest to a byte that none covers."""
        byte, starts, ends = address // 8, self._starts, self._ends
        inside = (self._numbers < before) & (starts < buffer.end) & (ends > buffer.start)
        if not inside.any():
            return None
        gaps = np.maximum(np.maximum(starts - byte, byte - ends), 0)
        closest = np.flatnonzero(inside & (gaps == gaps[inside].min()))
        return self._writes[int(closest[-1])]

    def _within(self, start: int, end: int, after: int, before: int) -> Iterator[Write]:
        """The writes to some bytes between two events, the latest first."""
        span = slice(*np.searchsorted(self._numbers, (after + 1, before)))
        near = span.start + np.flatnonzero((self._starts[span] < end) & (self._ends[span] > start))
        return map(self._writes.__getitem__, near[::-1])


class Writers:
    def __init__(self, events: list[Event]) -> None:
        self._writes: defaultdict[tuple[int, int], list[Write]] = defaultdict(list)
        self._memories: dict[tuple[int, int], MemoryWrites] = {}
        for event in events:
            if event.write is not None:
                self._writes[_key(event.write.space, event.core)].append(Write(event, event.write))

    def of(self, space: int, core: int) -> MemoryWrites:
        if (key := _key(space, core)) not in self._memories:
            self._memories[key] = MemoryWrites(self._writes[key])
        return self._memories[key]


def _key(space: int, core: int) -> tuple[int, int]:
    """All cores share GM."""
    return space, core if space < 0 else -1
