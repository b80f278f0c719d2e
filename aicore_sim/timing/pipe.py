"""MTE2, V and MTE3: each works through the instructions that Scalar has put into its queue."""

from collections import deque
from dataclasses import dataclass, field
from math import inf
from typing import Any

from simpy import Environment
from simpy.events import NORMAL

from aicore_sim.chip import Chip
from aicore_sim.isa.access import REPEAT, UB, Access
from aicore_sim.isa.instruction import Pipe
from aicore_sim.isa.timeline import Stall
from aicore_sim.timing.banks import blocked_share, tiers, vector_cycles
from aicore_sim.timing.decode import (
    AWAIT,
    BARRIER,
    COPY,
    DRAIN,
    NOTE,
    SET,
    SIGNAL,
    VECTOR,
    WAIT,
    Decoder,
    Op,
)
from aicore_sim.timing.log import BUSY, NOT_YET, Log
from aicore_sim.timing.memory import Memory
from aicore_sim.timing.sync import NOBODY, Alarm, Arrival, Process, Signals

Order = tuple[Op, Any, int, float]
"""Op, operand, position in the stream, and time of dispatch.

The operand is the instruction; for a wait it is the position of its set, or None if it has none.
"""

_DISPATCH, _BARRIER, _OTHER_CORES = map(int, (Stall.DISPATCH, Stall.BARRIER, Stall.OTHER_CORES))
_DATA, _SCALAR = int(Stall.DATA), int(Pipe.S)


@dataclass
class Shared:
    """What all the cores of a launch have in common."""

    env: Environment
    chip: Chip
    memory: Memory
    signals: Signals
    decoder: Decoder
    fetch_cycles: float
    """What a core waits for the code of each kind of call."""
    vector_costs: dict[object, tuple[float, float, float]] = field(default_factory=dict)
    """By pattern: cycles, those lost to conflicts, and the share of a load that it blocks."""


class InstructionQueue:
    __slots__ = ("orders", "reader", "slots", "writer")

    def __init__(self, depth: int, start: float) -> None:
        self.orders: deque[Order] = deque()
        self.slots = deque([start] * depth)
        """When each empty place became so."""
        self.reader: Alarm | None = None
        self.writer: Alarm | None = None
        """The pipe's alarm while it waits for an order, and Scalar's while it waits for a slot."""

    def release(self, time: float) -> None:
        self.slots.append(time)
        if self.writer is not None:
            self.writer.env.schedule(self.writer)
            self.writer = None


class Inflow:
    """The load that MTE2 is writing into UB, which V may meet in the banks."""

    __slots__ = ("blocked", "end", "rate", "start", "target")

    def __init__(self) -> None:
        self.start = self.end = 0.0
        self.target = Access(UB, 0, 0)
        self.rate = 0.0
        """Bytes a cycle. Until GM has answered, it is that of the load before."""
        self.blocked = 0.0
        """Bytes that could have arrived while V kept them out. The next transfer makes them up."""


def run_pipe(
    shared: Shared,
    pipe: Pipe,
    queue: InstructionQueue,
    awaited: dict[int, Alarm],
    inflow: Inflow,
    log: Log,
) -> Process:
    """The process of one pipe. It is one loop over local names, as it runs for every instruction.

    `clock` is when the pipe can start its next instruction, and `done` when all earlier ones are
    complete; a copy's latency lies between the two. The log reaches up to the later of them.
    """
    env, chip, transfer = shared.env, shared.chip, shared.memory.transfer
    alarm, wake, vector_costs = Alarm(env), env.schedule, shared.vector_costs
    orders, slots = queue.orders, queue.slots
    block, reached, handoffs = log.block, log.reached, log.handoffs.fresh
    periods, work, links = log.periods[pipe].fresh, log.work[pipe].fresh, log.links[pipe].fresh
    flag_cycles, deque_cycles = float(chip.pipes.flag_cycles), float(chip.vector.deque_cycles)
    count_form_cycles = chip.vector.count_form_cycles
    copy_conflict = chip.vector.conflict_weight * chip.vector.copy_conflict_cycles / REPEAT
    number, loads, computes = int(pipe), pipe is Pipe.MTE2, pipe is Pipe.V
    clock = done = log.start
    restart = 0.0

    while True:
        if not orders:
            queue.reader = alarm
            yield alarm.set()
        op, operand, position, dispatched = orders.popleft()
        kind, site = op.kind, op.site
        if dispatched > clock:
            clock = dispatched
            links += clock, _DISPATCH, site, block, _SCALAR, clock
            if clock > done:
                done = clock
                periods += done, _DISPATCH, site

        if kind == SET:
            reached[position] = done
            if position in awaited:
                wake(awaited.pop(position))

        elif kind == WAIT:
            if operand is not None:
                if (raised := reached[operand]) == NOT_YET:
                    awaited[operand] = alarm
                    yield alarm.set()
                    raised = reached[operand]
                if raised + flag_cycles > clock:
                    clock = raised + flag_cycles
                    links += clock, op.cause, site, block, op.source, raised
                    if clock > done:
                        done = clock
                        periods += done, op.cause, site
                handoffs.append(operand)
                handoffs.append(position)
                if op.cause == _DATA:
                    restart = deque_cycles
            reached[position] = clock

        elif kind == COPY:
            queue.release(clock)
            if loads:
                inflow.start, inflow.end, inflow.target = clock, inf, operand.ub
            if env.peek() < clock:  # GM must see all copies in time order, so let others catch up
                wake(alarm, NORMAL, clock - env.now)
                yield alarm.set()
            cycles, contention, latency = transfer(
                operand, block, clock, inflow.blocked if loads else 0.0
            )
            issued = clock
            clock += cycles + contention
            # Data comes back in order, so a quick copy cannot overtake a slow one.
            lost = clock + latency - done - cycles
            if lost < 0.0:
                lost = 0.0
            if contention > lost:
                contention = lost
            done += cycles + lost
            periods += done, BUSY, site
            gm = operand.gm
            nbytes = gm.length * gm.count
            work += operand.tile, nbytes, lost - contention, contention, 0.0, issued
            if loads:
                inflow.rate, inflow.end = nbytes / (clock - inflow.start or 1), done
                inflow.blocked = 0.0
            continue

        elif kind == VECTOR:
            queue.release(clock)
            pattern = (
                operand.cost,
                operand.width,
                operand.repeats,
                operand.sources,
                operand.destination,
            )
            if (cost := vector_costs.get(pattern)) is None:
                share = blocked_share(operand.destination)
                cost = vector_costs[pattern] = *vector_cycles(operand, chip.vector), share
            cycles, conflict, share = cost
            if operand.counted:
                links += done + count_form_cycles, _DISPATCH, site, block, number, done
                done += count_form_cycles
                periods += done, _DISPATCH, site
            if inflow.start <= done < inflow.end:
                if conflict:
                    inflow.blocked += conflict * inflow.rate * share
                if tiers(operand.reads) & tiers((inflow.target,)):
                    lost = operand.repeats * inflow.rate * copy_conflict
                    cycles, conflict = cycles + lost, conflict + lost
            work += operand.tile, 0.0, 0.0, 0.0, conflict, done
            clock = done = done + restart + cycles
            restart = 0.0
            periods += done, BUSY, site
            continue

        elif kind == BARRIER:
            if not computes:  # a vector instruction's start-up includes its draining
                clock = done = done + chip.pipes.barrier_cycles
                periods += done, _BARRIER, site

        elif kind == SIGNAL:
            shared.signals.send(operand.token, Arrival(done + flag_cycles, block, number, done))

        elif kind == AWAIT:
            time, *sender = yield from shared.signals.receive(operand.tokens)
            if time > clock and sender[0] != NOBODY:
                links += time, _OTHER_CORES, site, *sender
            clock = max(clock, time)
            if clock > done:
                done = clock
                periods += done, _OTHER_CORES, site

        elif kind == DRAIN:
            operand.put((done, number))
            continue

        elif kind == NOTE:
            reached[position] = clock
            continue

        # Work left the queue when it started. Anything else leaves now that it is over.
        slots.append(clock)
        if queue.writer is not None:
            wake(queue.writer)
            queue.writer = None
