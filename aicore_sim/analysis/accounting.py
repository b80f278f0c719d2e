"""Where the cycles went: by pipe, and by source line."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.path import LOSSES, WORK
from aicore_sim.arch.architecture import SCALAR, Pipe
from aicore_sim.program.op import Location
from aicore_sim.program.timeline import CoreTimeline, Site, Stall, Timeline

NOWHERE = Site("", Location("", 0))
"""Stands for site -1: a block's start-up, and the waits at its end."""

_NAMED = (Stall.DATA, Stall.BUFFER, Stall.FLAG, Stall.QUEUE_FULL)


class WaitTotal(NamedTuple):
    cause: Stall
    subject: str
    """The queue, the flag, or the pipe whose instruction queue is full; else empty."""
    cycles: int


class Account(NamedTuple):
    """One pipe of one block. Its parts of busy time and its waits add up to the block's cycles."""

    busy: dict[str, int]
    """`work`, and each of LOSSES."""
    waits: list[WaitTotal]
    """The longest first."""


class LineCost(NamedTuple):
    """The cycles of one call of a source line on one pipe."""

    where: Location
    call: str
    pipe: Pipe
    work: int
    latency: int
    contention: int
    conflict: int
    waiting: int

    @property
    def cycles(self) -> int:
        return self.work + self.latency + self.contention + self.conflict + self.waiting


def account(timeline: Timeline, block: int, pipe: int) -> Account:
    """How one pipe of one core spent its cycles."""
    core, sites = timeline.cores[block], [*timeline.sites, NOWHERE]
    own = core.spans["pipe"] == pipe
    losses = {name: int(core.spans[name][own].sum()) for name in LOSSES}
    work = int(lengths(core.spans)[own].sum()) - sum(losses.values())
    stalls = core.stalls[core.stalls["pipe"] == pipe]
    waits: Counter[tuple[Stall, str]] = Counter()
    for cause, site, cycles in _totals(stalls["cause"], stalls["site"], lengths(stalls)):
        waits[Stall(cause), sites[site].subject if cause in _NAMED else ""] += cycles
    return Account({"work": work, **losses}, [WaitTotal(*key, n) for key, n in waits.most_common()])


def path_lines(timeline: Timeline, path: NDArray[np.void]) -> list[LineCost]:
    """The critical path by source line, the longest first."""
    working = path["kind"] == WORK
    columns = *_busy(path, lengths(path) * working), lengths(path) * ~working
    return _lines(timeline, _totals(path["pipe"], path["site"], *columns))


def core_lines(timeline: Timeline, block: int) -> list[LineCost]:
    """All that a block's pipes do until they finish, by source line, the longest first."""
    core = timeline.cores[block]
    spans, stalls = dispatched_spans(core), waits_of(core)
    starts, ends, sites = scalar_work(core)
    rows = [
        (*row, 0) for row in _totals(spans["pipe"], spans["site"], *_busy(spans, lengths(spans)))
    ]
    rows += [(*row, 0, 0, 0, 0) for row in _totals(np.zeros_like(sites), sites, ends - starts)]
    waits = _totals(stalls["pipe"], stalls["site"], lengths(stalls))
    return _lines(timeline, rows + [(pipe, site, 0, 0, 0, 0, n) for pipe, site, n in waits])


def dispatched_spans(core: CoreTimeline) -> NDArray[np.void]:
    """The spans of all a core's pipes but Scalar."""
    spans: NDArray[np.void] = core.spans[core.spans["pipe"] != SCALAR]
    return spans


def waits_of(core: CoreTimeline) -> NDArray[np.void]:
    """A core's stalls, without the time that a pipe stands idle once it has finished."""
    stalls: NDArray[np.void] = core.stalls[core.stalls["cause"] != Stall.FINISHED.value]
    return stalls


def scalar_work(core: CoreTimeline) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Scalar's spans, cut into its work on each instruction: starts, ends and sites."""
    spans = core.spans[core.spans["pipe"] == SCALAR]
    if not (len(core.calls) and len(spans)):
        return spans["start"], spans["end"], spans["site"]
    ends = core.calls["end"]
    span = np.maximum(np.searchsorted(spans["start"], ends) - 1, 0)
    starts = np.maximum(np.r_[core.start, ends[:-1]], spans["start"][span])
    lasting = (starts < ends) & (ends <= spans["end"][span])
    return starts[lasting], ends[lasting], core.calls["site"][lasting]


def most_on_a_core(timeline: Timeline, amounts: Iterable[Any]) -> NDArray[Any]:
    """Add up the amounts of blocks that take turns on a core, and give the largest total."""
    totals: list[Any] = []
    for core, amount in zip(timeline.cores, amounts, strict=True):
        totals.append(amount + totals[core.follows] if core.follows >= 0 else amount)
    return np.asarray(np.max(totals, axis=0))


def lengths(rows: NDArray[np.void]) -> NDArray[np.int64]:
    return np.asarray(rows["end"] - rows["start"])


def _busy(rows: NDArray[np.void], cycles: NDArray[np.int64]) -> list[NDArray[Any]]:
    losses = [rows[name] for name in LOSSES]
    return [cycles - sum(losses), *losses]


def _totals(
    group: NDArray[Any], site: NDArray[Any], *columns: NDArray[Any]
) -> list[tuple[int, ...]]:
    """For each pair of a pipe or cause and a site: those two, and the sum of each column."""
    groups = int(group.max(initial=0)) + 1
    keys = (site.astype(np.int64) + 1) * groups + group
    sums = np.array([np.bincount(keys, column) for column in columns], np.int64)
    return [
        (key % groups, key // groups - 1, *sums[:, key].tolist())
        for key in np.flatnonzero(sums.any(axis=0)).tolist()
    ]


def _lines(timeline: Timeline, rows: list[tuple[int, ...]]) -> list[LineCost]:
    sites = [*timeline.sites, NOWHERE]
    totals: dict[tuple[Location, str, Pipe], NDArray[np.int64]] = {}
    for pipe, site, *cycles in rows:
        key = sites[site].where, sites[site].call, timeline.pipes[pipe]
        totals[key] = np.add(totals.get(key, 0), cycles)
    lines = [LineCost(*key, *cycles.tolist()) for key, cycles in totals.items()]
    return sorted(lines, key=lambda line: -line.cycles)
