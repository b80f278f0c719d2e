"""Vector instructions run one after the other, and share the banks with the loads under way."""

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
    conflict: float
    """How many of them its own operands lose in the banks."""
    tiers: int
    """The banks that it reads."""
    load_conflict: float
    """Further cycles, for each byte a cycle that is being loaded into those banks."""
    blocking: float
    """The cycles for which it keeps a load out."""


class VectorUnit(Unit):
    overlaps = False  # an instruction's start-up includes its draining

    def __init__(self, core: Core, pipe: int) -> None:
        super().__init__(core, pipe)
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
        return VectorCost(
            float(cycles),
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
        if self.dequeued:
            start, self.dequeued = start + self._deque_cycles, False
        end = start + cycles
        return end, end
