"""Scalar: it walks a block's stream, does its own work, and dispatches the rest to the pipes."""

from collections import defaultdict, deque
from itertools import count
from typing import Any

from aicore_sim.isa.instruction import Pipe
from aicore_sim.isa.timeline import Stall
from aicore_sim.timing.decode import (
    ACCESS,
    AWAIT,
    BARRIER,
    COPY,
    DRAIN,
    NO_SITE,
    NOTE,
    SET,
    SIGNAL,
    VECTOR,
    WAIT,
    Op,
)
from aicore_sim.timing.log import BUSY, NOT_YET, Log
from aicore_sim.timing.pipe import Inflow, InstructionQueue, Shared, run_pipe
from aicore_sim.timing.sync import NOBODY, Alarm, Arrival, Mailbox, Process

_S, _QUEUE_FULL = int(Pipe.S), int(Stall.QUEUE_FULL)
_DRAIN = Op(-1, DRAIN, _S, NO_SITE)
_MOST_FRESH = 256
"""The instructions after which a Log is packed."""


class Scalar:
    def __init__(self, shared: Shared, log: Log) -> None:
        self._shared, self._log, self._clock = shared, log, log.start
        self._alarm = Alarm(shared.env)
        self._awaited: dict[int, Alarm] = {}
        """Who waits for the set at each position."""
        self._queues: dict[int, InstructionQueue] = {}
        depths, inflow = shared.chip.pipes, Inflow()
        for pipe in (Pipe.MTE2, Pipe.V, Pipe.MTE3):
            depth = depths.vector_queue if pipe is Pipe.V else depths.copy_queue
            self._queues[int(pipe)] = queue = InstructionQueue(depth, log.start)
            shared.env.process(run_pipe(shared, pipe, queue, self._awaited, inflow, log))

    def run(self, instructions: list[Any], *, first: bool) -> Process:
        """Execute a block until every pipe has drained. A core's `first` also fetches the code."""
        shared, log, queues, alarm = self._shared, self._log, self._queues, self._alarm
        timing, decode, wake = shared.chip.scalar, shared.decoder.decode, shared.env.schedule
        ops, calls = log.ops.fresh, log.calls.fresh
        periods, links = log.periods[_S].fresh, log.links[_S].fresh
        unclaimed: dict[int, deque[int]] = defaultdict(deque)  # by flag, the positions of its sets
        known: dict[int, Op] = {}  # a loop's flags are the same few objects over and over
        clock = log.start + timing.start_cycles
        if first and shared.fetch_cycles:
            clock += shared.fetch_cycles * len({each.call for each in instructions})
        calls.append(clock)
        seen = map(known.get, map(id, instructions))

        for position, operand, op in zip(count(), instructions, seen):
            if op is None:
                if len(ops) > _MOST_FRESH:
                    log.pack()
                op = decode(operand)
                if op.kind == ACCESS:
                    clock += len(operand.offsets) * timing.access_cycles
                    clock += operand.misses * timing.miss_cycles
                    ops.append(op.number)
                    calls.append(clock)
                    continue
                if op.kind != COPY and op.kind != VECTOR:
                    known[id(operand)] = op
            clock += op.cycles
            ops.append(op.number)
            calls.append(clock)
            kind = op.kind
            if kind == SET:
                unclaimed[op.flag].append(position)
            elif kind == WAIT:
                sets = unclaimed[op.flag]
                operand = sets.popleft() if sets else None

            if not op.pipe:
                self._clock = clock
                yield from self._execute(op, operand, position)
                clock = log.reached[position] = self._clock
                continue

            queue = queues[op.pipe]
            if kind != NOTE:
                if not queue.slots:
                    queue.writer = alarm
                    yield alarm.set()
                if (room := queue.slots.popleft()) > clock:
                    if op.queue_full == NO_SITE:
                        full = instructions[position]
                        op.queue_full = shared.decoder.site(full.call, full.where, full.pipe.name)
                    periods += clock, BUSY, NO_SITE, room, _QUEUE_FULL, op.queue_full
                    links += room, _QUEUE_FULL, op.queue_full, log.block, op.pipe, room
                    clock = room
            queue.orders.append((op, operand, position, clock))
            if queue.reader is not None:
                wake(queue.reader)
                queue.reader = None

        self._clock = clock
        yield from self._drain(NO_SITE)
        self._finish()

    def _execute(self, op: Op, operand: Any, position: int) -> Process:
        """Carry out an instruction whose pipe is Scalar itself."""
        log, timing, signals = self._log, self._shared.chip.pipes, self._shared.signals
        if op.kind == SET:
            if position in self._awaited:
                self._shared.env.schedule(self._awaited.pop(position))
        elif op.kind == WAIT and operand is not None:
            if log.reached[operand] == NOT_YET:
                self._awaited[operand] = self._alarm
                yield self._alarm.set()
            raised = log.reached[operand]
            arrival = Arrival(raised + timing.flag_cycles, log.block, op.source, raised)
            self._stall(arrival, op.cause, op.site)
            log.handoffs.fresh += operand, position
        elif op.kind == BARRIER:
            yield from self._drain(op.site, timing.barrier_cycles)
        elif op.kind == SIGNAL:
            seen = self._clock + timing.flag_cycles
            signals.send(operand.token, Arrival(seen, log.block, _S, self._clock))
        elif op.kind == AWAIT:
            self._stall((yield from signals.receive(operand.tokens)), Stall.OTHER_CORES, op.site)

    def _drain(self, site: int, extra: float = 0.0) -> Process:
        env = self._shared.env
        answers: Mailbox[tuple[float, int]] = Mailbox(env)
        for queue in self._queues.values():
            queue.orders.append((_DRAIN, answers, -1, 0.0))
            if queue.reader is not None:
                env.schedule(queue.reader)
                queue.reader = None
        while len(answers.items) < len(self._queues):
            yield answers.arrival()
        done, pipe = max((self._clock, _S), *answers.items)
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
        for queue in self._queues.values():
            assert queue.reader is not None
            queue.reader.cancel()
