"""The Cube multiplies one pair of fractals a cycle. The next Mmad enters while the last drains."""

from typing import NamedTuple

from aicore_sim.arch.architecture import CoreKind
from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import BLOCK
from aicore_sim.program.op import MatrixWork, Op
from aicore_sim.timing.decode import Step
from aicore_sim.timing.units.unit import Execution, Unit

_FRACTAL_ROWS = 16


class MatrixCost(NamedTuple):
    cycles: float
    """For which it holds the pipe."""


class MatrixUnit(Unit):
    @staticmethod
    def cost_of(op: Op, chip: Chip, kind: CoreKind) -> MatrixCost:
        work = op.work
        assert isinstance(work, MatrixWork)
        depth = 8 * BLOCK // work.bits  # a fractal's row is one block
        steps = -(-work.m // _FRACTAL_ROWS) * -(-work.n // _FRACTAL_ROWS) * -(-work.k // depth)
        passes = 2 if work.bits == 32 and not work.hf32 else 1
        return MatrixCost(chip.cube.mmad_issue_cycles + passes * steps)

    def execute(self, position: int, step: Step, now: float, done: float) -> Execution:
        yield from ()  # it shares nothing with other pipes, so it never waits for its turn
        released = now + step.cost.cycles
        return released, released + self.core.device.chip.cube.mmad_latency_cycles
