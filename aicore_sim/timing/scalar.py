"""Scalar: it walks a block's stream, does its own work, and dispatches the rest to the pipes."""

from collections.abc import Generator
from typing import Any

from simpy import Event

from aicore_sim.isa.instruction import (
    Action,
    Await,
    Barrier,
    Bookkeeping,
    Copy,
    Flag,
    Instruction,
    Pipe,
    QueueStep,
    ScalarAccess,
    SetFlag,
    Signal,
    Vector,
    WaitFlag,
)
from aicore_sim.isa.timeline import CoreTimeline, Stall
from aicore_sim.timing.log import BUSY, LEASE_TILE, NEW_LEASE, NO_SITE, Log
from aicore_sim.timing.pipe import (
    AWAIT,
    BARRIER,
    COPY,
    DRAIN,
    NO_LEASE,
    NOTE,
    PASS,
    SET,
    SIGNAL,
    VECTOR,
    WAIT,
    Inflow,
    InstructionQueue,
    Shared,
    run_pipe,
)
from aicore_sim.timing.sync import NOBODY, Arrival, Mailbox, Process

_ALLOC, _ENQUE, _FREE = map(int, (Action.ALLOC, Action.ENQUE, Action.FREE))
_QUEUE_FULL = int(Stall.QUEUE_FULL)
_WAIT_CAUSES = {Action.DEQUE: Stall.DATA, Action.ALLOC: Stall.BUFFER, Action.SETTLE: Stall.BUFFER}


class FlagState(Mailbox[tuple[float, int]]):
    """The times and sites of a flag's sets."""

    unclaimed = 0
    """Sets that Scalar has dispatched, less the waits."""


class BufferState:
    """One buffer of a queue."""

    def __init__(self, queue: int, buffer: int) -> None:
        self.new_lease = (*NEW_LEASE, -1, queue, buffer)
        self.lease = NO_LEASE
        """Where its current round starts in Log.leases."""


Decoded = tuple[InstructionQueue | None, int, Any, int, float, BufferState | None, int]
"""Queue, kind, operand, site, Scalar's cycles, and a queue call's buffer and action.

A plain tuple, because it unpacks several times faster than a named one.
"""


class Scalar:
    def __init__(self, shared: Shared, block: int, start: float) -> None:
        self._shared, self._block = shared, block
        self._log = Log(start)
        self._flags: dict[Flag, FlagState] = {}
        self._buffers: dict[tuple[str, int], BufferState] = {}
        self._queues: dict[Pipe, InstructionQueue] = {}
        self.clock = start
        depths, inflow = shared.chip.pipes, Inflow()
        for pipe in (Pipe.MTE2, Pipe.V, Pipe.MTE3):
            depth = depths.vector_queue if pipe is Pipe.V else depths.copy_queue
            self._queues[pipe] = queue = InstructionQueue(shared.env, depth, start)
            shared.env.process(run_pipe(shared, block, pipe, queue, inflow, self._log))

    def run(self, instructions: list[Any], *, first: bool) -> Generator[Event, None, CoreTimeline]:
        """Execute a block until every pipe has drained. A core's `first` also fetches the code."""
        shared = self._shared
        timing, sites, names = shared.chip.scalar, shared.sites, shared.region_names
        queues, periods, leases = self._queues, self._log.periods[Pipe.S], self._log.leases
        calls, links, block = self._log.calls, self._log.links[Pipe.S], self._block
        decoded: dict[int, Decoded] = {}  # a loop's flags are the same few objects over and over
        blocked: dict[int, int] = {}
        clock = self.clock + timing.start_cycles
        if first and shared.fetch_cycles:
            clock += shared.fetch_cycles * len({each.call for each in instructions})
        calls += clock, NO_SITE
        queue: InstructionQueue | None

        for instruction in instructions:
            lease = NO_LEASE
            form = type(instruction)
            if form is Copy or form is Vector:
                if form is Copy:
                    kind, subject = COPY, names.get(instruction.gm.space, "")
                else:
                    kind, subject = VECTOR, ""
                operand, site = instruction, sites[instruction.call, instruction.where, subject]
                queue = queues[instruction.pipe]
                queue.tile = instruction.tile
                clock += timing.dispatch_cycles
            elif form is ScalarAccess:
                clock += len(instruction.offsets) * timing.access_cycles
                clock += instruction.misses * timing.miss_cycles
                calls += clock, sites[instruction.call, instruction.where, ""]
                continue
            else:
                try:
                    queue, kind, operand, site, cycles, buffer, action = decoded[id(instruction)]
                except KeyError:
                    known = decoded[id(instruction)] = self._decode(instruction)
                    queue, kind, operand, site, cycles, buffer, action = known
                clock += cycles
                if kind == SET:
                    operand.unclaimed += 1
                elif kind == WAIT:
                    if operand[0].unclaimed:
                        operand[0].unclaimed -= 1
                    else:
                        kind = PASS
                if buffer is not None:
                    if action == _ALLOC or buffer.lease < 0:
                        buffer.lease = len(leases)
                        leases += buffer.new_lease
                    lease = buffer.lease + action
                    if action in (_ENQUE, _FREE):
                        # The pipe that gives a buffer up has just worked on its tile.
                        if queue is not None and leases[buffer.lease + LEASE_TILE] < 0:
                            leases[buffer.lease + LEASE_TILE] = queue.tile
                        if action == _FREE:
                            buffer.lease = NO_LEASE

            calls += clock, site
            if queue is None:
                self.clock = clock
                yield from self._execute(kind, operand, site)
                clock = self.clock
                if lease >= 0:
                    leases[lease] = clock
                continue

            if kind != NOTE:
                slots = queue.slots
                if not slots.items:
                    yield slots.arrival()
                if (room := slots.items.popleft()) > clock:
                    key = site * 4 + instruction.pipe
                    if (full := blocked.get(key)) is None:
                        place = instruction.call, instruction.where, instruction.pipe.name
                        full = blocked[key] = sites[place]
                    periods += clock, BUSY, NO_SITE, room, _QUEUE_FULL, full
                    links += room, _QUEUE_FULL, full, block, instruction.pipe, room
                    clock = room
            inbox = queue.orders
            inbox.items.append((kind, operand, site, clock, lease))
            if inbox.reader is not None:
                inbox.wake()

        self.clock = clock
        yield from self._drain(NO_SITE)
        periods += self.clock, BUSY, NO_SITE
        return self._log.finish(self.clock)

    def _execute(self, kind: int, operand: Any, site: int) -> Process:
        """Carry out an instruction whose pipe is Scalar itself."""
        timing, signals = self._shared.chip.pipes, self._shared.signals
        if kind == SET:
            operand.put((self.clock, site))
        elif kind == WAIT:
            flag, source, cause = operand
            if not flag.items:
                yield flag.arrival()
            raised, set_site = flag.items.popleft()
            self._stall(
                Arrival(raised + timing.flag_cycles, self._block, source, raised), cause, site
            )
            self._log.handoffs += source, raised, Pipe.S, self.clock, site, set_site
        elif kind == BARRIER:
            yield from self._drain(site, timing.barrier_cycles)
        elif kind == SIGNAL:
            seen = self.clock + timing.flag_cycles
            signals.send(operand.token, Arrival(seen, self._block, Pipe.S, self.clock))
        elif kind == AWAIT:
            self._stall((yield from signals.receive(operand.tokens)), Stall.OTHER_CORES, site)

    def _drain(self, site: int, extra: float = 0.0) -> Process:
        answers: Mailbox[tuple[float, int]] = Mailbox(self._shared.env)
        for queue in self._queues.values():
            queue.orders.put((DRAIN, answers, site, 0.0, NO_LEASE))
        while len(answers.items) < len(self._queues):
            yield answers.arrival()
        done, pipe = max((self.clock, int(Pipe.S)), *answers.items)
        self._stall(Arrival(done + extra, self._block, pipe, done), Stall.BARRIER, site)

    def _stall(self, arrival: Arrival, cause: int, site: int) -> None:
        until, *sender = arrival
        if until > self.clock:
            if arrival.block != NOBODY:
                self._log.links[Pipe.S] += until, cause, site, *sender
            self._log.periods[Pipe.S] += self.clock, BUSY, NO_SITE, until, cause, site
            self.clock = until

    def _decode(self, instruction: Instruction) -> Decoded:
        timing = self._shared.chip.scalar
        step: QueueStep | None = getattr(instruction, "step", None)
        operand: Any = instruction
        kind, subject, cycles = NOTE, "", timing.dispatch_cycles
        match instruction:
            case SetFlag(flag=flag) | WaitFlag(flag=flag):
                if flag not in self._flags:
                    self._flags[flag] = FlagState(self._shared.env)
                kind, operand, subject = SET, self._flags[flag], flag.event
                if isinstance(instruction, WaitFlag):
                    cause = _WAIT_CAUSES.get(step.action, Stall.FLAG) if step else Stall.FLAG
                    kind, operand = WAIT, (operand, int(flag.source), int(cause))
            case Barrier():
                kind = BARRIER
            case Signal():
                kind = SIGNAL
            case Await():
                kind = AWAIT
            case Bookkeeping(call="InitBuffer", step=None):
                cycles = timing.init_buffer_cycles
            case Bookkeeping():
                cycles = timing.bookkeeping_cycles

        site = self._shared.sites[
            instruction.call, instruction.where, step.queue if step else subject
        ]
        queue = self._queues.get(instruction.pipe)
        if step is None or step.action is Action.SETTLE:
            return queue, kind, operand, site, cycles, None, 0
        queues = self._shared.queues
        state = BufferState(queues.setdefault(step.queue, len(queues)), step.buffer)
        buffer = self._buffers.setdefault((step.queue, step.buffer), state)
        return queue, kind, operand, site, timing.queue_call_cycles, buffer, int(step.action)
