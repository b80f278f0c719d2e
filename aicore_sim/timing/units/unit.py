"""What all the pipes behind Scalar do alike: work through a queue, and obey flags and barriers."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import Any

from simpy import Event

from aicore_sim.arch.architecture import SCALAR, CoreKind
from aicore_sim.arch.chip import Chip
from aicore_sim.program.op import Kind, Op
from aicore_sim.program.timeline import Stall
from aicore_sim.timing.clock import Process
from aicore_sim.timing.core import Core, floats, integers
from aicore_sim.timing.decode import AWAIT, BARRIER, SIGNAL, WAIT, WORK, Step
from aicore_sim.timing.schedule import NONE
from aicore_sim.timing.signals import Arrival
from aicore_sim.timing.trace import NOT_YET

Execution = Generator[Event, Any, tuple[float, float]]
"""Its result is the pipe's `now` and `done` afterwards."""

_DATA = int(Stall.DATA)


class Unit(ABC):
    """One pipe of one block. A subclass says what its work costs, and executes it.

    A pipe has two clocks. `now` is when it can start its next instruction, and `done` is when all
    its earlier ones are complete. An instruction's latency lies between the two.
    """

    def __init__(self, core: Core, pipe: int) -> None:
        self.core, self.pipe = core, pipe
        self.dequeued = False
        """Set when it passes a DeQue."""
        self.barrier_cycles = core.device.chip.pipes.barrier_cycles
        """What a barrier takes once the earlier work is complete."""

    @staticmethod
    @abstractmethod
    def cost_of(op: Op, chip: Chip, kind: CoreKind) -> object:
        """All that can be known of an op's time in advance. It becomes `step.cost`."""

    @abstractmethod
    def execute(self, position: int, step: Step, now: float, done: float) -> Execution:
        """Carry out a piece of work, and note in the trace what it loses."""

    def run(self) -> Process:
        core, schedule, times = self.core, self.core.schedule, self.core.trace.times
        sent, left, released = floats(times.sent), floats(times.left), floats(times.released)
        completed, sets = floats(times.done), integers(schedule.sets)
        steps, watched, notify = schedule.steps, core.watched, core.device.clock.notify
        flag_cycles = float(core.device.chip.pipes.flag_cycles)
        now = done = core.trace.start

        for position in integers(schedule.positions[self.pipe]):
            step = steps[position]
            role = step.role
            if role == WAIT and (its_set := sets[position]) != NONE:
                by_scalar = step.source == SCALAR
                if (raised := (sent if by_scalar else completed)[its_set]) == NOT_YET:
                    yield core.dispatch(position) if by_scalar else core.progress(its_set)
                    raised = (sent if by_scalar else completed)[its_set]
                if step.unit_flag and position in schedule.overlaps:
                    raised = self._hand_over(*schedule.overlaps[position])
                if raised + flag_cycles > now:
                    now = raised + flag_cycles
                if step.cause == _DATA:
                    self.dequeued = True
            if (dispatched := sent[position]) > now:
                if dispatched == NOT_YET:
                    yield core.dispatch(position)
                    dispatched = max(sent[position], now)
                now = dispatched
            if now > done:
                done = now

            if role == WORK:
                left[position] = now
                if position in watched:
                    notify(watched.pop(position))
                now, done = yield from self.execute(position, step, now, done)
                released[position] = now
            else:
                if role == BARRIER:
                    now = done = done + self.barrier_cycles
                elif role in (SIGNAL, AWAIT):
                    now, done = yield from self._synchronize(position, role, now, done)
                left[position] = now
            completed[position] = done
            if position in watched:
                notify(watched.pop(position))

    def _hand_over(self, giver: int, taker: int) -> float:
        """The unit flag passes L0C on piece by piece, so the taker need only stay behind the giver.

        It neither starts before the giver has started, nor ends before the giver is through.
        """
        times, steps = self.core.trace.times, self.core.schedule.steps
        # An Mmad's results are there when it is done; a Fixpipe's source is free before then.
        through = times.done if steps[giver].op.kind is Kind.MATRIX else times.released
        return float(max(times.left[giver], through[giver] - steps[taker].cost.cycles))

    def _synchronize(self, position: int, role: int, now: float, done: float) -> Execution:
        device, trace = self.core.device, self.core.trace
        operand = int(trace.stream.operands[position])
        if role == SIGNAL:
            arrival = Arrival(done + device.signal_cycles, trace.index, self.pipe, done)
            device.signals.send(operand, arrival)
        else:
            arrival = trace.arrivals[position] = yield device.signals.all_of(operand)
            now = max(now, arrival.time)
        return now, max(now, done)
