"""What a core notes while it runs, and how that becomes a CoreTimeline.

The notes are flat lists of numbers, which are cheap to append to. Times are floats until here.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.isa.instruction import Action, Location, Pipe
from aicore_sim.isa.timeline import (
    CALL,
    HANDOFF,
    LEASE,
    LINK,
    SPAN,
    STALL,
    CoreTimeline,
    Site,
    Stall,
)

BUSY = 255
"""In place of a stall's cause."""
NO_SITE = -1

_STEPS = (Action.ALLOC, Action.ENQUE, Action.DEQUE, Action.FREE)
NEW_LEASE = (np.inf,) * len(_STEPS)
LEASE_TILE = len(_STEPS)


class Sites(dict[tuple[str, Location, str], int]):
    """Numbers each site when it is first looked up."""

    def __missing__(self, site: tuple[str, Location, str]) -> int:
        number = self[site] = len(self)
        return number

    def as_list(self) -> list[Site]:
        return [Site(*site) for site in self]


class Log:
    def __init__(self, start: float) -> None:
        self.start = start
        self.periods: list[list[float]] = [[] for _ in Pipe]
        """By pipe: end, cause, site. Each starts where the last ended, so they cannot overlap."""
        self.work: list[list[float]] = [[] for _ in Pipe]
        """By pipe but for S, for each BUSY period: tile, nbytes, three losses, time of issue."""
        self.handoffs: list[float] = []
        """The fields of HANDOFF."""
        self.links: list[list[float]] = [[] for _ in Pipe]
        """By pipe: the other fields of LINK."""
        self.calls: list[float] = []
        """The fields of CALL."""
        self.leases: list[float] = []
        """The time of each step, then tile, queue and buffer."""

    def finish(self, end: float) -> CoreTimeline:
        for periods in self.periods:
            periods += end, Stall.FINISHED, NO_SITE
        first, last = int(_whole(self.start)), int(_whole(end))
        spans, stalls = self._spans_and_stalls(first)
        handoffs = _table(HANDOFF, *_whole(_columns(self.handoffs, 6)))
        pipe = np.repeat(np.arange(len(Pipe)), [len(links) // 6 for links in self.links])
        links = _table(LINK, pipe, *_whole(np.hstack([_columns(own, 6) for own in self.links])))
        calls = _table(CALL, *_whole(_columns(self.calls, 2)))
        return CoreTimeline(first, last, spans, stalls, handoffs, self._leases(end), links, calls)

    def _spans_and_stalls(self, first: int) -> tuple[NDArray[np.void], NDArray[np.void]]:
        pipe = np.repeat(np.arange(len(Pipe), dtype="u1"), [len(p) // 3 for p in self.periods])
        end, cause, site = np.hstack([_whole(_columns(periods, 3)) for periods in self.periods])
        start = np.empty_like(end)
        start[0] = first
        start[1:] = np.where(pipe[1:] == pipe[:-1], end[:-1], first)
        scalar = pipe == Pipe.S.value

        # A copy or vector instruction keeps its row even if it rounds to no time.
        keep = (end > start) | ((cause == BUSY) & ~scalar)
        pipe, start, end, cause, site, scalar = (
            column[keep] for column in (pipe, start, end, cause, site, scalar)
        )
        # Runs of Scalar's work become one row, as do runs of waiting for it.
        fluid = (cause == Stall.DISPATCH.value) | (scalar & (cause == BUSY))
        heads, tails = np.ones((2, len(pipe)), np.bool_)
        heads[1:] = tails[:-1] = ~(fluid[1:] & fluid[:-1] & (pipe[1:] == pipe[:-1]))
        start = start[heads]
        pipe, end, cause, site = (column[tails] for column in (pipe, end, cause, site))

        busy = cause == BUSY
        stalls = _table(STALL, *(column[~busy] for column in (pipe, start, end, cause, site)))
        spans = _table(SPAN, pipe[busy], start[busy], end[busy], site[busy], -1, 0, 0, 0, 0, 0)
        tile, nbytes, *losses, issued = _whole(np.hstack([_columns(work, 6) for work in self.work]))
        worked = spans[len(spans) - len(tile) :]  # Scalar's rows come first
        worked["tile"], worked["nbytes"] = tile, nbytes
        worked["lead"] = worked["start"] - issued
        room = worked["end"] - worked["start"]
        for name, loss in zip(("latency", "contention", "conflict"), losses, strict=True):
            worked[name] = np.minimum(loss, room)
            room -= worked[name]
        return spans, stalls

    def _leases(self, end: float) -> NDArray[np.void]:
        columns = _columns(self.leases, LEASE_TILE + 3)
        tile, queue, buffer = columns[LEASE_TILE:]
        steps = np.minimum(columns[:LEASE_TILE], end)
        # A step that never came is still infinite, and so takes the next one's time.
        steps = np.minimum.accumulate(steps[::-1])[::-1]
        return _table(LEASE, queue, buffer, tile, *_whole(steps))


def _columns(notes: list[float], width: int) -> NDArray[np.float64]:
    return np.fromiter(notes, np.float64, len(notes)).reshape(-1, width).T


def _whole(cycles: float | NDArray[np.float64]) -> NDArray[np.int64]:
    """Round halves up. Unlike rounding to even, that keeps a whole duration as it is."""
    return np.asarray(np.floor(cycles + 0.5), np.int64)


def _table(dtype: np.dtype[np.void], *columns: Any) -> NDArray[np.void]:
    table = np.empty(len(columns[0]), dtype)
    for name, column in zip(dtype.names or (), columns, strict=True):
        table[name] = column
    return table
