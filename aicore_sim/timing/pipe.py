"""MTE2, V and MTE3: each works through the instructions that Scalar has put into its queue."""

from dataclasses import dataclass, field
from math import inf

from simpy import Environment
from simpy.events import NORMAL

from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import REPEAT
from aicore_sim.program.access import UB, Access
from aicore_sim.program.instruction import Pipe
from aicore_sim.program.timeline import Stall
from aicore_sim.timing.banks import blocked_share, tiers, vector_cycles
from aicore_sim.timing.decode import (
    AWAIT,
    BARRIER,
    COPY,
    NOTE,
    SET,
    SIGNAL,
    VECTOR,
    WAIT,
    Decoder,
)
from aicore_sim.timing.dispatch import Dispatch
from aicore_sim.timing.log import BUSY, NOT_YET, Log
from aicore_sim.timing.memory import Memory
from aicore_sim.timing.plan import NONE
from aicore_sim.timing.sync import NOBODY, Alarm, Arrival, Process, Signals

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


def run_pipe(shared: Shared, pipe: Pipe, dispatch: Dispatch, inflow: Inflow, log: Log) -> Process:
    """The process of one pipe. It is one loop over local names, as it runs for every instruction.

    `clock` is when the pipe can start its next instruction, and `done` when all earlier ones are
    complete; a copy's latency lies between the two. The log reaches up to the later of them.
    """
    env, chip, transfer = shared.env, shared.chip, shared.memory.transfer
    alarm, wake, vector_costs = Alarm(env), env.schedule, shared.vector_costs
    ops, sets, instructions = dispatch.plan.ops, dispatch.plan.sets, dispatch.instructions
    sent, left = log.sent, dispatch.left
    awaits_set, awaits_room = dispatch.awaits_set, dispatch.awaits_room
    block, reached = log.block, log.reached
    periods, work, links = log.periods[pipe].fresh, log.work[pipe].fresh, log.links[pipe].fresh
    flag_cycles, deque_cycles = float(chip.pipes.flag_cycles), float(chip.vector.deque_cycles)
    count_form_cycles = chip.vector.count_form_cycles
    copy_conflict = chip.vector.conflict_weight * chip.vector.copy_conflict_cycles / REPEAT
    number, loads, computes = int(pipe), pipe is Pipe.MTE2, pipe is Pipe.V
    clock = done = log.start
    restart = 0.0

    for position in dispatch.plan.lanes[pipe]:
        op = ops[position]
        kind, site = op.kind, op.site
        if (dispatched := sent[position]) > clock:
            if dispatched == NOT_YET:
                yield dispatch.await_order(position, number, alarm)
                dispatched = sent[position]
            if dispatched > clock:
                clock = dispatched
                links += clock, _DISPATCH, site, block, _SCALAR, clock
                if clock > done:
                    done = clock
                    periods += done, _DISPATCH, site

        if kind == SET:
            reached[position] = done
            if position in awaits_set:
                wake(awaits_set.pop(position))

        elif kind == WAIT:
            if (its_set := sets[position]) != NONE:
                if (raised := reached[its_set]) == NOT_YET:
                    awaits_set[its_set] = alarm
                    yield alarm.set()
                    raised = reached[its_set]
                if raised + flag_cycles > clock:
                    clock = raised + flag_cycles
                    links += clock, op.cause, site, block, op.source, raised
                    if clock > done:
                        done = clock
                        periods += done, op.cause, site
                if op.cause == _DATA:
                    restart = deque_cycles
            reached[position] = clock

        elif kind == COPY:
            operand, left[position] = instructions[position], clock
            if position in awaits_room:
                wake(awaits_room.pop(position))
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
            operand, left[position] = instructions[position], clock
            if position in awaits_room:
                wake(awaits_room.pop(position))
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

        elif op.pipe == _SCALAR:  # PIPE_ALL, or the block's end
            dispatch.drained.put((done, number))
            continue

        elif kind == BARRIER:
            if not computes:  # a vector instruction's start-up includes its draining
                clock = done = done + chip.pipes.barrier_cycles
                periods += done, _BARRIER, site

        elif kind == SIGNAL:
            arrival = Arrival(done + flag_cycles, block, number, done)
            shared.signals.send(instructions[position].token, arrival)

        elif kind == AWAIT:
            time, *sender = yield from shared.signals.receive(instructions[position].tokens)
            if time > clock and sender[0] != NOBODY:
                links += time, _OTHER_CORES, site, *sender
            clock = max(clock, time)
            if clock > done:
                done = clock
                periods += done, _OTHER_CORES, site

        elif kind == NOTE:
            reached[position] = clock
            continue

        # Work left the queue when it started. Anything else leaves now that it is over.
        left[position] = clock
        if position in awaits_room:
            wake(awaits_room.pop(position))
