"""MTE2, V and MTE3: each works through the instructions that Scalar has put into its queue."""

from dataclasses import dataclass, field
from math import inf
from typing import Any

from simpy import Environment, Timeout

from aicore_sim.chip import Chip
from aicore_sim.isa.access import REPEAT, UB, Access
from aicore_sim.isa.instruction import Pipe
from aicore_sim.isa.timeline import Stall
from aicore_sim.timing.banks import blocked_share, tiers, vector_cycles
from aicore_sim.timing.log import BUSY, Log, Sites
from aicore_sim.timing.memory import Memory
from aicore_sim.timing.sync import NOBODY, Arrival, Mailbox, Process, Signals

# What a pipe can be told to do. These are plain numbers because enum members are slow to look up.
SET, WAIT, COPY, VECTOR, BARRIER, SIGNAL, AWAIT, PASS, NOTE, DRAIN = range(10)
"""PASS is a wait that no set will answer. NOTE and DRAIN take no room in the queue."""

NO_LEASE = -1

Order = tuple[int, Any, int, float, int]
"""Kind, operand, site, time of dispatch, and where in Log.leases to note the time."""

_DISPATCH, _BARRIER, _OTHER_CORES = map(int, (Stall.DISPATCH, Stall.BARRIER, Stall.OTHER_CORES))
_DATA, _SCALAR = int(Stall.DATA), int(Pipe.S)


@dataclass
class Shared:
    """What all the cores of a launch have in common."""

    env: Environment
    chip: Chip
    memory: Memory
    signals: Signals
    region_names: dict[int, str]
    fetch_cycles: float
    """What a core waits for the code of each kind of call."""
    sites: Sites = field(default_factory=Sites)
    queues: dict[str, int] = field(default_factory=dict)
    vector_costs: dict[object, tuple[float, float]] = field(default_factory=dict)


class InstructionQueue:
    def __init__(self, env: Environment, depth: int, start: float) -> None:
        self.orders: Mailbox[Order] = Mailbox(env)
        self.slots: Mailbox[float] = Mailbox(env)
        """When each empty place became so."""
        self.slots.items.extend([start] * depth)
        self.tile = -1
        """That of the last work dispatched."""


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
    shared: Shared, block: int, pipe: Pipe, queue: InstructionQueue, inflow: Inflow, log: Log
) -> Process:
    """The process of one pipe. It is one loop over local names, as it runs for every instruction.

    `clock` is when the pipe can start its next instruction, and `done` when all earlier ones are
    complete; a copy's latency lies between the two. The log reaches up to the later of them.
    """
    env, chip, transfer = shared.env, shared.chip, shared.memory.transfer
    flag_cycles = chip.pipes.flag_cycles
    inbox, orders = queue.orders, queue.orders.items
    slots, free_slots = queue.slots, queue.slots.items
    periods, work, handoffs, leases = log.periods[pipe], log.work[pipe], log.handoffs, log.leases
    links = log.links[pipe]
    count_form_cycles = chip.vector.count_form_cycles
    copy_conflict = chip.vector.conflict_weight * chip.vector.copy_conflict_cycles / REPEAT
    number, loads = int(pipe), pipe is Pipe.MTE2
    clock = done = log.start
    restart = 0.0

    while True:
        if not orders:
            yield inbox.arrival()
        kind, operand, site, dispatched, lease = orders.popleft()
        if dispatched > clock:
            clock = dispatched
            links += clock, _DISPATCH, site, block, _SCALAR, clock
            if clock > done:
                done = clock
                periods += done, _DISPATCH, site

        if kind == SET:
            operand.items.append((done, site))
            if operand.reader is not None:
                operand.wake()
            if lease >= 0:
                leases[lease] = done

        elif kind == WAIT:
            flag, source, cause = operand
            if not flag.items:
                yield flag.arrival()
            raised, set_site = flag.items.popleft()
            if raised + flag_cycles > clock:
                clock = raised + flag_cycles
                links += clock, cause, site, block, source, raised
                if clock > done:
                    done = clock
                    periods += done, cause, site
            handoffs += source, raised, number, clock, site, set_site
            if lease >= 0:
                leases[lease] = clock
                if cause == _DATA:
                    restart = chip.vector.deque_cycles

        elif kind == COPY:
            slots.put(clock)
            if loads:
                inflow.start, inflow.end, inflow.target = clock, inf, operand.ub
            if env.peek() < clock:  # GM must see all copies in time order, so let others catch up
                yield Timeout(env, clock - env.now)
            cycles, contention, latency = transfer(operand, block, clock, loads * inflow.blocked)
            issued = clock
            clock += cycles + contention
            # Data comes back in order, so a quick copy cannot overtake a slow one.
            lost = clock + latency - done - cycles
            if lost < 0:
                lost = 0.0
            if contention > lost:
                contention = lost
            done += cycles + lost
            periods += done, BUSY, site
            gm = operand.gm
            nbytes = gm.length * gm.count
            work += operand.tile, nbytes, lost - contention, contention, 0, issued
            if loads:
                inflow.rate, inflow.end = nbytes / (clock - inflow.start or 1), done
                inflow.blocked = 0.0
            continue

        elif kind == VECTOR:
            slots.put(clock)
            pattern = (
                operand.cost,
                operand.width,
                operand.repeats,
                operand.sources,
                operand.destination,
            )
            if (cost := shared.vector_costs.get(pattern)) is None:
                cost = shared.vector_costs[pattern] = vector_cycles(operand, chip.vector)
            cycles, conflict = cost
            if operand.counted:
                links += done + count_form_cycles, _DISPATCH, site, block, number, done
                done += count_form_cycles
                periods += done, _DISPATCH, site
            if inflow.start <= done < inflow.end:
                if conflict:
                    inflow.blocked += conflict * inflow.rate * blocked_share(operand.destination)
                if tiers(operand.reads) & tiers((inflow.target,)):
                    lost = operand.repeats * inflow.rate * copy_conflict
                    cycles, conflict = cycles + lost, conflict + lost
            work += operand.tile, 0, 0, 0, conflict, done
            clock = done = done + restart + cycles
            restart = 0.0
            periods += done, BUSY, site
            continue

        elif kind == BARRIER:
            if pipe is not Pipe.V:  # a vector instruction's start-up includes its draining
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

        else:
            if lease >= 0:
                leases[lease] = clock
            if kind == NOTE:
                continue

        # Work left the queue when it started. Anything else leaves now that it is over.
        free_slots.append(clock)
        if slots.reader is not None:
            slots.wake()
