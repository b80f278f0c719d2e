"""Scalar: it walks a block's stream, does its own work, and dispatches the rest to the pipes."""

from itertools import count

from aicore_sim.isa.instruction import Pipe
from aicore_sim.isa.timeline import Stall
from aicore_sim.timing.decode import ACCESS, AWAIT, BARRIER, NO_SITE, NOTE, SET, SIGNAL, WAIT, Op
from aicore_sim.timing.dispatch import Dispatch
from aicore_sim.timing.log import BUSY, NOT_YET, Log
from aicore_sim.timing.pipe import Inflow, Shared, run_pipe
from aicore_sim.timing.plan import NONE, OWN
from aicore_sim.timing.sync import NOBODY, Alarm, Arrival, Process

_S, _QUEUE_FULL = int(Pipe.S), int(Stall.QUEUE_FULL)
_MOST_FRESH = 512
"""The instructions after which a Log is packed."""


class Scalar:
    def __init__(self, shared: Shared, dispatch: Dispatch, log: Log) -> None:
        self._shared, self._dispatch, self._log, self._clock = shared, dispatch, log, log.start
        self._alarm = Alarm(shared.env)
        inflow = Inflow()
        for pipe in dispatch.plan.lanes:
            shared.env.process(run_pipe(shared, pipe, dispatch, inflow, log))

    def run(self, *, first: bool) -> Process:
        """Execute a block until every pipe has drained. A core's `first` also fetches the code."""
        shared, dispatch, log, alarm = self._shared, self._dispatch, self._log, self._alarm
        timing, plan, sent, left = shared.chip.scalar, dispatch.plan, dispatch.sent, dispatch.left
        ops, calls, block = plan.ops, log.calls.fresh, log.block
        periods, links = log.periods[_S].fresh, log.links[_S].fresh
        clock = log.start + timing.start_cycles
        if first:
            clock += shared.fetch_cycles * plan.kinds_of_call
        calls.append(clock)

        for position, cycles, ahead in zip(count(), plan.cycles, plan.ahead):
            clock += cycles
            calls.append(clock)
            if (room := left[ahead]) <= clock:
                sent[position] = clock
                continue

            op = ops[position]
            if ahead != OWN:
                if room == NOT_YET:
                    yield dispatch.await_room(position, ahead, alarm)
                    room = left[ahead]
                if room > clock:
                    if op.queue_full == NO_SITE:
                        full = dispatch.instructions[position]
                        op.queue_full = shared.decoder.site(full.call, full.where, full.pipe.name)
                    periods += clock, BUSY, NO_SITE, room, _QUEUE_FULL, op.queue_full
                    links += room, _QUEUE_FULL, op.queue_full, block, op.pipe, room
                    clock = room
                sent[position] = clock
            elif op.kind == ACCESS:
                run = dispatch.instructions[position]
                clock += len(run.offsets) * timing.access_cycles
                clock = calls[-1] = clock + run.misses * timing.miss_cycles
            elif op.kind == NOTE:
                log.reached[position] = clock
            else:
                self._clock = clock
                yield from self._execute(op, position)
                clock = log.reached[position] = self._clock
            if len(calls) > _MOST_FRESH:
                log.pack()

        self._clock = clock
        yield from self._drain(len(log.ops), NO_SITE)
        self._finish()

    def _execute(self, op: Op, position: int) -> Process:
        """Carry out a flag or a barrier whose pipe is Scalar itself."""
        log, timing, signals = self._log, self._shared.chip.pipes, self._shared.signals
        dispatch, instruction = self._dispatch, self._dispatch.instructions[position]
        dispatch.wake_pipes(position)
        if op.kind == SET:
            if position in dispatch.awaits_set:
                self._shared.env.schedule(dispatch.awaits_set.pop(position))
        elif op.kind == WAIT and (its_set := dispatch.plan.sets[position]) != NONE:
            if log.reached[its_set] == NOT_YET:
                dispatch.awaits_set[its_set] = self._alarm
                yield self._alarm.set()
            raised = log.reached[its_set]
            arrival = Arrival(raised + timing.flag_cycles, log.block, op.source, raised)
            self._stall(arrival, op.cause, op.site)
        elif op.kind == BARRIER:
            yield from self._drain(position, op.site, timing.barrier_cycles)
        elif op.kind == SIGNAL:
            seen = self._clock + timing.flag_cycles
            signals.send(instruction.token, Arrival(seen, log.block, _S, self._clock))
        elif op.kind == AWAIT:
            arrival = yield from signals.receive(instruction.tokens)
            self._stall(arrival, Stall.OTHER_CORES, op.site)

    def _drain(self, position: int, site: int, extra: float = 0.0) -> Process:
        dispatch, answers = self._dispatch, self._dispatch.drained
        dispatch.sent[position] = 0.0  # no pipe counts the wait for this as one for Scalar
        dispatch.wake_pipes(position + 1)
        while len(answers.items) < len(dispatch.plan.lanes):
            yield answers.arrival()
        done, pipe = max((self._clock, _S), *answers.items)
        answers.items.clear()
        self._stall(Arrival(done + extra, self._log.block, pipe, done), Stall.BARRIER, site)

    def _stall(self, arrival: Arrival, cause: int, site: int) -> None:
        until, *sender = arrival
        if until > self._clock:
            if arrival.block != NOBODY:
                self._log.links[_S].fresh += until, cause, site, *sender
            self._log.periods[_S].fresh += self._clock, BUSY, NO_SITE, until, cause, site
            self._clock = until

    def _finish(self) -> None:
        log = self._log
        log.end = self._clock
        log.periods[_S].fresh += log.end, BUSY, NO_SITE
        for periods in log.periods:
            periods.fresh += log.end, Stall.FINISHED, NO_SITE
        log.pack()
