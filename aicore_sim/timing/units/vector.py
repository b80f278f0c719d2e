"""A vector instruction holds its pipe for its repeats, and the next one enters while it drains.

They share the banks with the loads under way.
"""

from dataclasses import dataclass

from aicore_sim.arch.architecture import CoreKind
from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import REPEAT
from aicore_sim.program.op import Op, VectorWork
from aicore_sim.timing.core import Core, floats
from aicore_sim.timing.decode import Step
from aicore_sim.timing.memory.banks import blocked_share, tiers, vector_cycles
from aicore_sim.timing.units.unit import Execution, Unit


@dataclass(frozen=True, slots=True)
class VectorCost:
    cycles: float
    """For which it holds the pipe."""
    latency: float
    """From then until its result is in UB."""
    conflict: float
    """How many of those cycles its own operands lose in the banks."""
    tiers: int
    """The banks that it reads."""
    load_conflict: float
    """Further cycles, for each byte a cycle that is being loaded into those banks."""
    blocking: float
    """The cycles for which it keeps a load out."""


class VectorUnit(Unit):
    def __init__(self, core: Core, pipe: int) -> None:
        super().__init__(core, pipe)
        self.barrier_cycles = 0.0  # the wait for the pipe to drain is all of its cost
        self._ports = tuple(core.load_ports.values())
        self._conflict = floats(core.trace.times.conflict)
        self._deque_cycles = core.device.chip.vector.deque_cycles

    @staticmethod
    def cost_of(op: Op, chip: Chip, kind: CoreKind) -> VectorCost:
        work, timing = op.work, chip.vector
        assert isinstance(work, VectorWork)
        space = next((each.space for each in op.reads + op.writes), kind.memories[0])
        banks = chip.arch.memories[space].banks
        cycles, conflict = vector_cycles(work, timing, banks)
        per_repeat = timing.conflict_weight * timing.copy_conflict_cycles / REPEAT
        held = min(max(cycles - getattr(timing, work.cost).start, timing.issue_cycles), cycles)
        return VectorCost(
            float(held),
            cycles - held,
            conflict,
            tiers(op.reads, chip.arch),
            load_conflict=work.repeats * per_repeat,
            blocking=conflict * blocked_share(work.destination, banks),
        )

    def execute(self, position: int, step: Step, now: float, done: float) -> Execution:
        cost: VectorCost = step.cost
        start, cycles, conflict = now + step.setup_cycles, cost.cycles, cost.conflict
        for port in self._ports:
            if position > port.lookahead and start > port.idle_until:
                yield self.core.device.clock.reach(start)  # another load may begin before then
            if start < port.busy_until:
                port.blocked += cost.blocking * port.rate
                if cost.tiers & port.tiers:
                    lost = cost.load_conflict * port.rate
                    cycles, conflict = cycles + lost, conflict + lost
        if conflict:
            self._conflict[position] = conflict
        latency = cost.latency
        if self.dequeued:
            latency, self.dequeued = latency + self._deque_cycles, False
        # Results leave in order, so a quick instruction cannot overtake a slow one.
        return start + cycles, max(done, start + latency) + cycles
