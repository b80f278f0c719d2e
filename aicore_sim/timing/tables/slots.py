"""The traces of some blocks, laid out as the tables need them.

A block's time is laid out in slots, pipe by pipe. Scalar has a slot for every instruction, and each
other pipe one for each of its own. All pipes have a last slot for the END. A slot has two parts:

              first part                 second part
    Scalar    works on the instruction   waits
    others    wait for Scalar            work, or wait for what the instruction says

Blocks with the same Schedule have the same slots, so they are done together, as rows of a matrix.
"""

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.program.stream import NO_TILE
from aicore_sim.program.timeline import Stall
from aicore_sim.timing.decode import AWAIT, NO_SITE, SET, WAIT, WORK, Decoder
from aicore_sim.timing.schedule import NONE, Schedule
from aicore_sim.timing.tables.columns import Numbers, changes
from aicore_sim.timing.tables.leases import Leases
from aicore_sim.timing.trace import Times, Trace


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
        """Where Scalar can only wait for room in a queue."""
        self.works = ~self.scalar & (roles[at] == WORK)
        self.awaits = ~self.scalar & ((roles[at] == WAIT) | (roles[at] == AWAIT))
        self.target = pipes[at]
        """The pipe that executes the instruction; `source` is the one that can end its wait."""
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
        self.slots, self.traces = slots, traces
        self.starts = np.array([[trace.start] for trace in traces])
        self.ready = np.array([[trace.ready] for trace in traces])
        self.times = times = Times(*np.array([trace.times for trace in traces]).swapaxes(0, 1))
        own = slots.on_scalar
        times.left[:, own] = times.done[:, own] = times.sent[:, own]
        self.tiles = np.full(times.sent.shape, NO_TILE)
        self.tiles[:, : slots.schedule.end] = [trace.stream.tiles for trace in traces]

        steps = len(slots.schedule.steps)
        queued = slots.position[steps:]
        self.sent = times.sent.take(slots.position, axis=1) * ~(slots.scalar | slots.last)
        """When the slot's instruction came from Scalar; 0 where none did."""
        self.end = np.hstack((times.sent[:, :steps], times.done.take(queued, axis=1)))
        begin = self.before(self.end)
        self.dispatched = np.maximum(begin, self.sent)
        entered = times.left.take(slots.position, axis=1) + slots.setup
        self.middle = np.where(slots.setup > 0, np.maximum(begin, entered), self.dispatched)
        """Where a slot's two parts meet."""
        self.middle[:, 0] = self.ready[:, 0]
        self.middle[:, :steps] += [trace.scalar_cycles for trace in traces]
        self.held = self.end[:, :steps] > self.middle[:, :steps]
        """Where Scalar waited."""
        slots.name_full_queues(np.flatnonzero(self.held.any(axis=0)))

    def before(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each slot, the time of the one before it on its pipe, or the block's start."""
        before = np.empty_like(times)
        before[:, 1:] = times[:, :-1]
        before[:, self.slots.first] = self.starts
        return before
