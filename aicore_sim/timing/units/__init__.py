"""A process for each sort of pipe. Scalar feeds the others, which are subclasses of Unit."""

from aicore_sim.arch.architecture import CoreKind
from aicore_sim.arch.chip import Chip
from aicore_sim.program.op import Op
from aicore_sim.timing.units.copy import CopyUnit
from aicore_sim.timing.units.matrix import MatrixUnit
from aicore_sim.timing.units.unit import Unit
from aicore_sim.timing.units.vector import VectorUnit

UNITS: dict[str, type[Unit]] = {"copy": CopyUnit, "vector": VectorUnit, "matrix": MatrixUnit}
"""By a pipe's `unit` in the architecture."""


def cost_of(op: Op, chip: Chip, kind: CoreKind) -> object:
    return UNITS[chip.arch.pipes[op.pipe].unit].cost_of(op, chip, kind)
