"""Gathers finished blocks into batches, and makes their CoreTimelines."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.timeline import CALL, HANDOFF, CoreTimeline
from aicore_sim.timing.decode import NO_SITE, Decoder
from aicore_sim.timing.schedule import Schedule
from aicore_sim.timing.tables.columns import Numbers, Tables, table, whole
from aicore_sim.timing.tables.links import links
from aicore_sim.timing.tables.slots import Batch, Slots
from aicore_sim.timing.tables.spans import spans_and_stalls
from aicore_sim.timing.trace import Trace

_BATCH = 10_000
"""Traces become tables as soon as the finished blocks have this many instructions."""


class Tabulator:
    def __init__(self, decoder: Decoder) -> None:
        self._slots = lru_cache(maxsize=4)(lambda schedule: Slots(schedule, decoder))
        self._finished: dict[Schedule, list[Trace]] = defaultdict(list)
        self._backlog = 0
        self._timelines: dict[int, CoreTimeline] = {}

    def add(self, trace: Trace) -> None:
        self._finished[trace.schedule].append(trace)
        self._backlog += len(trace.schedule.steps)
        if self._backlog >= _BATCH:
            self._clear_backlog()

    def timelines(self) -> list[CoreTimeline]:
        self._clear_backlog()
        return [self._timelines[index] for index in sorted(self._timelines)]

    def _clear_backlog(self) -> None:
        for schedule, traces in self._finished.items():
            timelines = _timelines(Batch(self._slots(schedule), traces))
            self._timelines.update(zip((trace.index for trace in traces), timelines, strict=True))
        self._finished.clear()
        self._backlog = 0


def _timelines(batch: Batch) -> list[CoreTimeline]:
    slots, times, steps = batch.slots, batch.times, len(batch.slots.is_set)
    reached = whole(np.where(slots.is_set, times.done[:, :steps], times.left[:, :steps]))
    tables = (
        *spans_and_stalls(batch),
        _handoffs(batch, reached),
        slots.leases.tables(reached, batch.tiles),
        links(batch),
        _calls(batch),
    )
    starts, ends = whole(np.array([(each.start, each.end) for each in batch.traces])).T.tolist()
    places = (
        (each.follows, each.stream.kind, each.stream.block, each.stream.sub_block)
        for each in batch.traces
    )
    return list(map(CoreTimeline, starts, ends, *tables, *zip(*places, strict=True)))


def _handoffs(batch: Batch, reached: Numbers) -> Tables:
    slots = batch.slots
    waits, sets = slots.waits, slots.schedule.sets[slots.waits]
    handoffs = table(
        HANDOFF,
        (len(reached), len(waits)),
        source=slots.target[sets],
        set=np.minimum(reached[:, sets], reached[:, waits]),  # the unit flag passes early
        target=slots.target[waits],
        passed=reached[:, waits],
        site=slots.site[waits],
        set_site=slots.site[sets],
    )
    return list(handoffs)


def _calls(batch: Batch) -> Tables:
    """The start-up, and then Scalar's work on each instruction and on the code between them."""
    count = batch.slots.schedule.end
    end = whole(np.hstack((batch.ready, batch.middle[:, :count])))
    calls = table(CALL, end.shape, end=end, site=np.append(NO_SITE, batch.slots.site[:count]))
    return list(map(_with_code, calls, batch.traces, batch.middle))


def _with_code(calls: NDArray[np.void], trace: Trace, finished: NDArray[Any]) -> NDArray[np.void]:
    """`finished` is, by position, when Scalar had done its work there."""
    positions, cycles, sites = trace.code
    if not len(positions):
        return calls
    total = np.cumsum(cycles)
    still_to_run = total[np.searchsorted(positions, positions, "right") - 1] - total
    end = whole(finished[positions] - trace.schedule.scalar_cycles[positions] - still_to_run)
    end = np.maximum(end, calls["end"][positions])
    return np.insert(calls, positions + 1, table(CALL, len(end), end=end, site=sites))
