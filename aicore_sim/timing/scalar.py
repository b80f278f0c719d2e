"""Scalar: it walks a block's stream, does its own work, and dispatches the rest to the pipes."""

from collections.abc import Generator
from itertools import count

from simpy import Event

from aicore_sim.program.instruction import Pipe
from aicore_sim.program.timeline import Stall
from aicore_sim.timing.decode import ACCESS, AWAIT, BARRIER, NO_SITE, SET, SIGNAL, WAIT
from aicore_sim.timing.dispatch import Dispatch
from aicore_sim.timing.log import BUSY, NOT_YET, Log
from aicore_sim.timing.pipe import Inflow, Shared, run_pipe
from aicore_sim.timing.plan import NONE, OWN
from aicore_sim.timing.sync import Alarm, Arrival, Process

Task = Generator[Event, None, float]
"""Something that Scalar may have to wait for. Its result is Scalar's clock afterwards."""

_S = int(Pipe.S)
_MOST_FRESH = 512
"""The instructions after which a Log is packed."""


class Scalar:
    def __init__(self, shared: Shared, dispatch: Dispatch, log: Log) -> None:
        self._shared, self._dispatch, self._log = shared, dispatch, log
        self._alarm = Alarm(shared.env)
        inflow = Inflow()
        for pipe in dispatch.plan.lanes:
            shared.env.process(run_pipe(shared, pipe, dispatch, inflow, log))

    def run(self, *, first: bool) -> Process:
        """Execute a block until every pipe has drained. A core's `first` also fetches the code."""
        shared, dispatch, log, alarm = self._shared, self._dispatch, self._log, self._alarm
        timing, plan, sent, left = shared.chip.scalar, dispatch.plan, log.sent, dispatch.left
        clock = log.start + timing.start_cycles
        if first:
            clock += shared.fetch_cycles * plan.kinds_of_call
        log.ready, packed = clock, 0

        for position, cycles, ahead in zip(count(), plan.cycles, plan.ahead):
            clock += cycles
            if (room := left[ahead]) > clock:
                if ahead == OWN:
                    clock = yield from self._execute(position, clock)
                elif room != NOT_YET:
                    clock = room
                else:
                    yield dispatch.await_room(position, ahead, alarm)
                    if (room := left[ahead]) > clock:
                        clock = room
                if position > packed + _MOST_FRESH:
                    log.pack()
                    packed = position
            sent[position] = clock

        log.end = sent[-1] = yield from self._drain(len(log.ops), clock)
        log.periods[_S].fresh += log.end, BUSY, NO_SITE
        for periods in log.periods:
            periods.fresh += log.end, Stall.FINISHED, NO_SITE
        log.pack()

    def _execute(self, position: int, clock: float) -> Task:
        """Carry out an instruction whose pipe is Scalar itself."""
        shared, dispatch, log = self._shared, self._dispatch, self._log
        op, instruction = dispatch.plan.ops[position], dispatch.instructions[position]
        if op.kind == ACCESS:
            clock += len(instruction.offsets) * shared.chip.scalar.access_cycles
            return float(clock + instruction.misses * shared.chip.scalar.miss_cycles)

        dispatch.wake_pipes(position)
        timing = shared.chip.pipes
        if op.kind == SET:
            if position in dispatch.awaits_set:
                shared.env.schedule(dispatch.awaits_set.pop(position))
        elif op.kind == WAIT and (its_set := dispatch.plan.sets[position]) != NONE:
            if log.reached[its_set] == NOT_YET:
                dispatch.awaits_set[its_set] = self._alarm
                yield self._alarm.set()
            raised = log.reached[its_set]
            arrival = Arrival(raised + timing.flag_cycles, log.block, op.source, raised)
            clock = self._wait(clock, arrival)
        elif op.kind == BARRIER:
            clock = yield from self._drain(position, clock, timing.barrier_cycles)
        elif op.kind == SIGNAL:
            arrival = Arrival(clock + timing.flag_cycles, log.block, _S, clock)
            shared.signals.send(instruction.token, arrival)
        elif op.kind == AWAIT:
            clock = self._wait(clock, (yield from shared.signals.receive(instruction.tokens)))
        log.reached[position] = clock
        return clock

    def _drain(self, position: int, clock: float, extra: float = 0.0) -> Task:
        dispatch, answers = self._dispatch, self._dispatch.drained
        self._log.sent[position] = 0.0  # so that no pipe counts this as a wait for Scalar
        dispatch.wake_pipes(position + 1)
        while len(answers.items) < len(dispatch.plan.lanes):
            yield answers.arrival()
        done, pipe = max((clock, _S), *answers.items)
        answers.items.clear()
        return self._wait(clock, Arrival(done + extra, self._log.block, pipe, done))

    def _wait(self, clock: float, arrival: Arrival) -> float:
        if arrival.time <= clock:
            return clock
        self._log.senders.fresh += arrival[1:]
        return arrival.time
