"""What all the pipes behind Scalar do alike: work through a queue, and obey flags and barriers."""

from abc import ABC, abstractmethod

from aicore_sim.arch.architecture import SCALAR, CoreKind
from aicore_sim.arch.chip import Chip
from aicore_sim.program.op import Op
from aicore_sim.program.timeline import Stall
from aicore_sim.timing.clock import Process
from aicore_sim.timing.core import Core, floats, integers
from aicore_sim.timing.decode import AWAIT, BARRIER, SIGNAL, WAIT, WORK, Step
from aicore_sim.timing.schedule import NONE
from aicore_sim.timing.signals import Arrival
from aicore_sim.timing.trace import NOT_YET

_DATA = int(Stall.DATA)


class Unit(ABC):
    """One pipe of one block. A subclass says what its work costs, and executes it."""

    overlaps = True
    """Whether work can start before earlier work is complete. If not, a barrier adds nothing."""

    def __init__(self, core: Core, pipe: int) -> None:
        self.core, self.pipe = core, pipe
        self.now = core.trace.start
        """When the pipe can start its next instruction."""
        self.done = core.trace.start
        """When all its earlier ones are complete."""
        self.dequeued = False
        """Set when it passes a DeQue."""

    @staticmethod
    @abstractmethod
    def cost_of(op: Op, chip: Chip, kind: CoreKind) -> object:
        """All that can be known of an op's time in advance. It becomes `step.cost`."""

    @abstractmethod
    def execute(self, position: int, step: Step) -> Process:
        """Start a piece of work at `now`, and move `now` and `done` on."""

    def run(self) -> Process:
        core, schedule, times = self.core, self.core.schedule, self.core.trace.times
        sent, left, done = floats(times.sent), floats(times.left), floats(times.done)
        released, sets = floats(times.released), integers(schedule.sets)
        steps, watched, flag_cycles = (
            schedule.steps,
            core.watched,
            core.device.chip.pipes.flag_cycles,
        )
        synchronizing = {SIGNAL, AWAIT, BARRIER} if self.overlaps else {SIGNAL, AWAIT}

        for position in integers(schedule.positions[self.pipe]):
            step = steps[position]
            if (time := sent[position]) == NOT_YET:
                yield core.dispatch(position)
                time = sent[position]

            if (role := step.role) == WAIT and (its_set := sets[position]) != NONE:
                raised = sent if step.source == SCALAR else done
                if raised[its_set] == NOT_YET:
                    yield core.progress(its_set)
                if (passed := raised[its_set] + flag_cycles) > time:
                    time = passed
                if step.cause == _DATA:
                    self.dequeued = True

            if time > self.now:
                self.now = time
                if time > self.done:
                    self.done = time
            if role in synchronizing:
                yield from self._synchronize(position, role)

            left[position] = self.now
            if position in watched:
                watched.pop(position).succeed()
            if role == WORK:
                yield from self.execute(position, step)
                released[position] = self.now
            done[position] = self.done
            if position in watched:  # by Scalar, if it came to wait for all the pipes meanwhile
                watched.pop(position).succeed()

    def _synchronize(self, position: int, role: int) -> Process:
        device, trace = self.core.device, self.core.trace
        operand = int(trace.stream.operands[position])
        if role == BARRIER:
            self.now = self.done = self.done + device.chip.pipes.barrier_cycles
        elif role == SIGNAL:
            seen = self.done + device.chip.pipes.flag_cycles
            device.signals.send(operand, Arrival(seen, trace.index, self.pipe, self.done))
        else:
            arrival = trace.arrivals[position] = yield device.signals.all_of(operand)
            self.now = max(self.now, arrival.time)
            self.done = max(self.done, self.now)
