"""Scalar walks a block's stream, does its own work, and dispatches the rest to the other pipes."""

from bisect import bisect_left
from collections.abc import Generator
from itertools import count
from typing import Any

from simpy import Event

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.timing.clock import Process
from aicore_sim.timing.core import Core, floats, integers
from aicore_sim.timing.decode import AWAIT, BARRIER, SIGNAL, WAIT
from aicore_sim.timing.signals import Arrival
from aicore_sim.timing.trace import NOT_YET

Wait = Generator[Event, Any, float]
"""Its result is the time at which Scalar can go on."""


def run_scalar(core: Core, start_up: float) -> Process:
    """Execute a block, until all its pipes have drained."""
    trace, schedule, times = core.trace, core.schedule, core.trace.times
    sent, left, done = floats(times.sent), floats(times.left), floats(times.done)
    sets, end = integers(schedule.sets), schedule.end
    flag_cycles = float(core.device.chip.pipes.flag_cycles)
    now = trace.ready = trace.start + start_up

    for position, cycles, ahead in zip(
        count(), floats(trace.scalar_cycles), integers(schedule.ahead)
    ):
        now += cycles
        if (until := left[ahead]) > now:
            if ahead != end:  # the pipe's queue is full
                if until == NOT_YET:
                    core.announce(position)
                    yield core.progress(ahead)
                    until = left[ahead]
            elif (step := schedule.steps[position]).role == WAIT:
                raised, its_set = sent if step.source == SCALAR else done, sets[position]
                if raised[its_set] == NOT_YET:
                    core.announce(position)
                    yield core.progress(its_set)
                until = raised[its_set] + flag_cycles
            else:
                until = yield from _synchronize(core, position, step.role, now)
            if until > now:
                now = until
        sent[position] = now
    trace.end = now


def _synchronize(core: Core, position: int, role: int, now: float) -> Wait:
    device, trace = core.device, core.trace
    core.announce(position)
    if role == BARRIER:
        trace.arrivals[position] = yield from _drain(core, position, now)
    elif role == AWAIT:
        trace.arrivals[position] = yield device.signals.all_of(int(trace.stream.operands[position]))
    elif role == SIGNAL:
        arrival = Arrival(now + device.signal_cycles, trace.index, SCALAR, now)
        device.signals.send(int(trace.stream.operands[position]), arrival)
        return now
    return trace.arrivals[position].time


def _drain(core: Core, position: int, now: float) -> Generator[Event, Any, Arrival]:
    """Wait until every pipe has completed all that comes before `position`."""
    done, latest = floats(core.trace.times.done), (now, SCALAR)
    for pipe, positions in core.schedule.positions.items():
        if earlier := bisect_left(integers(positions), position):
            last = int(positions[earlier - 1])
            while done[last] == NOT_YET:
                yield core.progress(last)
            latest = max(latest, (done[last], pipe))
    since, pipe = latest
    extra = 0 if position == core.schedule.end else core.device.chip.pipes.barrier_cycles
    return Arrival(since + extra, core.trace.index, pipe, since)
