"""How traces become CoreTimelines. Times are floats until here.

A block's time is laid out in slots, pipe by pipe. Scalar has a slot for every instruction, and each
other pipe one for each of its own. All pipes have a last slot for the END. A slot has two parts:

              first part                 second part
    Scalar    works on the instruction   waits
    others    wait for Scalar            work, or wait for what the instruction says

Blocks with the same Schedule have the same slots, so they are done together, as rows of a matrix.
"""

from collections import defaultdict
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.program.stream import NO_TILE
from aicore_sim.program.timeline import CALL, HANDOFF, LINK, SPAN, STALL, CoreTimeline, Stall
from aicore_sim.timing.columns import Numbers, Tables, changes, cut, table, whole
from aicore_sim.timing.decode import AWAIT, NO_SITE, SET, WAIT, WORK, Decoder
from aicore_sim.timing.leases import Leases
from aicore_sim.timing.schedule import NONE, Schedule
from aicore_sim.timing.signals import NOBODY
from aicore_sim.timing.trace import Times, Trace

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
            timelines = Batch(self._slots(schedule), traces).timelines()
            self._timelines.update(zip((trace.index for trace in traces), timelines, strict=True))
        self._finished.clear()
        self._backlog = 0


class Slots:
    """What is known of each slot without running the block."""

    def __init__(self, schedule: Schedule, decoder: Decoder) -> None:
        self.schedule, self._decoder, self.leases = schedule, decoder, Leases(schedule)
        lanes = {SCALAR: np.arange(schedule.end), **schedule.positions}
        self.position = at = np.concatenate(
            [np.append(own, schedule.end) for own in lanes.values()]
        )
        self.pipe = np.repeat(list(lanes), [len(own) + 1 for own in lanes.values()])
        self.first, self.last = np.flatnonzero(changes(self.pipe)), at == schedule.end
        self.scalar = self.pipe == SCALAR

        pipes, roles = schedule.column("pipe"), schedule.column("role")
        self.on_scalar = np.flatnonzero(pipes == SCALAR)
        self.is_set, self.waits = roles == SET, np.flatnonzero(schedule.sets != NONE)
        self.for_room = self.scalar & (pipes[at] != SCALAR)
        self.works = ~self.scalar & (roles[at] == WORK)
        self.awaits = ~self.scalar & ((roles[at] == WAIT) | (roles[at] == AWAIT))
        self.target = pipes[at]
        self.source = np.where(self.for_room, self.target, schedule.column("source")[at])
        self.site = schedule.column("site")[at]
        self.gm_bytes = schedule.column("gm_bytes")[at] * self.works
        self.setup = schedule.column("setup_cycles")[at] * self.works
        self.cause = np.where(self.for_room, Stall.QUEUE_FULL.value, schedule.column("cause")[at])
        self.cause[self.last & ~self.scalar] = Stall.FINISHED.value
        self.wait_site = np.where(self.for_room, NO_SITE, self.site)

    def name_full_queues(self, slots: Numbers) -> None:
        """Give a site to those of Scalar's waits for room that do occur."""
        slots = slots[self.for_room[slots] & (self.wait_site[slots] == NO_SITE)]
        keys = self.site[slots] * (self.pipe[-1] + 1) + self.target[slots]
        _, examples, which = np.unique(keys, return_index=True, return_inverse=True)
        ops = [self.schedule.steps[slot].op for slot in slots[examples].tolist()]
        self.wait_site[slots] = np.array([*map(self._decoder.site_of_full_queue, ops)])[which]


class Batch:
    """Its matrices have a row for each block, and a column for each slot or position."""

    def __init__(self, slots: Slots, traces: list[Trace]) -> None:
        self._slots, self._traces = slots, traces
        self._starts = np.array([[trace.start] for trace in traces])
        self._ready = np.array([[trace.ready] for trace in traces])
        self._times = times = Times(*np.array([trace.times for trace in traces]).swapaxes(0, 1))
        own = slots.on_scalar
        times.left[:, own] = times.done[:, own] = times.sent[:, own]
        self._tiles = np.full(times.sent.shape, NO_TILE)
        self._tiles[:, : slots.schedule.end] = [trace.stream.tiles for trace in traces]

        steps = len(slots.schedule.steps)
        queued = slots.position[steps:]
        self._sent = times.sent.take(slots.position, axis=1) * ~(slots.scalar | slots.last)
        """When the slot's instruction came from Scalar; 0 where none did."""
        self._end = np.hstack((times.sent[:, :steps], times.done.take(queued, axis=1)))
        begin = self._before(self._end)
        self._dispatched = np.maximum(begin, self._sent)
        self._middle = self._dispatched + slots.setup
        self._middle[:, 0] = self._ready[:, 0]
        self._middle[:, :steps] += slots.schedule.scalar_cycles
        self._held = self._end[:, :steps] > self._middle[:, :steps]
        slots.name_full_queues(np.flatnonzero(self._held.any(axis=0)))

    def timelines(self) -> list[CoreTimeline]:
        slots, times = self._slots, self._times
        steps = len(slots.is_set)
        reached = whole(np.where(slots.is_set, times.done[:, :steps], times.left[:, :steps]))
        spans, stalls = self._spans_and_stalls()
        handoffs, leases = self._handoffs(reached), slots.leases.tables(reached, self._tiles)
        links, calls = self._links(), self._calls()
        return [
            CoreTimeline(
                int(trace.start + 0.5),
                int(trace.end + 0.5),
                *(each[row] for each in (spans, stalls, handoffs, leases, links, calls)),  # type: ignore[arg-type]
                follows=trace.follows,
                kind=trace.stream.kind,
            )
            for row, trace in enumerate(self._traces)
        ]

    def _before(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each slot, the time of the one before it on its pipe, or the block's start."""
        before = np.empty_like(times)
        before[:, 1:] = times[:, :-1]
        before[:, self._slots.first] = self._starts
        return before

    def _spans_and_stalls(self) -> tuple[Tables, Tables]:
        slots, blocks = self._slots, len(self._traces)
        begin, middle, end = map(whole, (self._before(self._end), self._middle, self._end))
        # First parts run together up to a second part that counts. Work counts even if it rounds
        # to no time. A run of waits for Scalar takes the site of the last of them.
        cells = np.flatnonzero((end > middle) | slots.works | slots.last)
        block, slot = np.divmod(cells, len(slots.pipe))
        delays = np.flatnonzero(middle > begin)
        since = begin.take(np.append(0, cells[:-1] + 1))
        middle, end = middle.take(cells), end.take(cells)
        scalar, works = slots.scalar[slot], slots.works[slot]

        busy = np.flatnonzero(works | (scalar & (middle > since)))
        spans = self._spans(
            block[busy],
            slot[busy],
            np.where(scalar, since, middle)[busy],
            np.where(scalar, middle, end)[busy],
        )

        idle, second = _parts(~scalar & (middle > since), ~works & (end > middle))
        held, dispatch = slot[idle], np.flatnonzero(~second)
        site = slots.wait_site[held]
        last_delay = delays[np.searchsorted(delays, cells[idle[dispatch]], side="right") - 1]
        site[dispatch] = slots.site[last_delay % len(slots.pipe)]
        stalls = table(
            STALL,
            len(idle),
            pipe=slots.pipe[held],
            start=np.where(second, middle[idle], since[idle]),
            end=np.where(second, end[idle], middle[idle]),
            cause=np.where(second, slots.cause[held], Stall.DISPATCH.value),
            site=site,
        )
        return cut(spans, block[busy], blocks), cut(stalls, block[idle], blocks)

    def _spans(
        self, block: Numbers, slot: Numbers, start: Numbers, end: Numbers
    ) -> NDArray[np.void]:
        slots, times = self._slots, self._times
        works = slots.works[slot]
        # Scalar's spans read the END's row, which has no tile and no losses.
        cell = block * times.sent.shape[1] + np.where(
            works, slots.position[slot], slots.schedule.end
        )
        losses, room = {}, end - start
        for name in ("latency", "contention", "conflict"):
            losses[name] = np.minimum(whole(getattr(times, name).take(cell)), room)
            room -= losses[name]
        return table(
            SPAN,
            len(slot),
            pipe=slots.pipe[slot],
            start=start,
            end=end,
            site=np.where(works, slots.site[slot], NO_SITE),
            tile=self._tiles.take(cell),
            nbytes=slots.gm_bytes[slot],
            lead=(whole(self._dispatched[block, slot]) - whole(times.left.take(cell))) * works,
            **losses,
        )

    def _links(self) -> Tables:
        slots, times, width = self._slots, self._times, len(self._slots.pipe)
        left = times.left.take(slots.position, axis=1)
        free = self._before(
            np.where(slots.works, times.released.take(slots.position, axis=1), left)
        )
        waited = (slots.awaits & (left > np.maximum(free, self._sent))) | (slots.setup > 0)
        waited[:, : self._held.shape[1]] = self._held
        cells, second = _parts(((self._sent > free) & ~slots.scalar).ravel(), waited.ravel())
        block, slot = np.divmod(cells, width)

        sent = whole(self._sent.take(cells))
        links = table(
            LINK,
            len(cells),
            pipe=slots.pipe[slot],
            time=sent,
            cause=Stall.DISPATCH.value,
            site=np.where(second, slots.wait_site[slot], slots.site[slot]),
            core=np.array([trace.index for trace in self._traces])[block],
            source=SCALAR,
            since=sent,
        )
        rows = np.flatnonzero(second & slots.works[slot])  # the setup of work
        links["time"][rows] = whole(self._middle.take(cells[rows]))
        links["source"][rows] = slots.pipe[slot[rows]]
        links["since"][rows] = whole(self._dispatched.take(cells[rows]))

        rows = np.flatnonzero(second & ~slots.works[slot])
        held, cell = slot[rows], cells[rows]
        time = np.where(slots.scalar[held], self._end.take(cell), left.take(cell))
        raised = times.done[block[rows], slots.schedule.sets[slots.position[held]]]
        links["time"][rows] = whole(time)
        links["cause"][rows], links["source"][rows] = slots.cause[held], slots.source[held]
        links["since"][rows] = whole(np.where(slots.for_room[held] | (raised < 0), time, raised))

        rows = rows[(raised < 0) & ~slots.for_room[held]]  # neither a flag nor a full queue
        places = zip(block[rows].tolist(), slots.position[slot[rows]].tolist(), strict=True)
        arrivals = [self._traces[row].arrivals[position] for row, position in places]
        _, core, source, since = np.array(arrivals).reshape(-1, 4).T
        links["core"][rows], links["source"][rows], links["since"][rows] = (
            core,
            source,
            whole(since),
        )
        if NOBODY in core:
            links, block = (np.delete(each, rows[core == NOBODY]) for each in (links, block))
        return cut(links, block, len(self._traces))

    def _handoffs(self, reached: Numbers) -> Tables:
        slots = self._slots
        waits, sets = slots.waits, slots.schedule.sets[slots.waits]
        handoffs = table(
            HANDOFF,
            (len(reached), len(waits)),
            source=slots.target[sets],
            set=reached[:, sets],
            target=slots.target[waits],
            passed=reached[:, waits],
            site=slots.site[waits],
            set_site=slots.site[sets],
        )
        return list(handoffs)

    def _calls(self) -> Tables:
        """The start-up, and then Scalar's work on each instruction."""
        count = self._slots.schedule.end
        end = whole(np.hstack((self._ready, self._middle[:, :count])))
        return list(
            table(CALL, end.shape, end=end, site=np.append(NO_SITE, self._slots.site[:count]))
        )


def _parts(
    first: NDArray[np.bool_], second: NDArray[np.bool_]
) -> tuple[Numbers, NDArray[np.bool_]]:
    """The chosen parts in time order: the index of each, and whether it is a second part."""
    chosen = np.flatnonzero(np.stack((first, second), axis=1))
    return chosen >> 1, (chosen & 1).astype(np.bool_)
