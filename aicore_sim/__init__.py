"""A cycle-approximate simulator of the Huawei Ascend AI Core."""

from aicore_sim import asc
from aicore_sim.case import Case, TensorSpec
from aicore_sim.errors import CompileError, NotSimulatedError, UsageError
from aicore_sim.isa.finding import Finding
from aicore_sim.result import KernelError, Result
from aicore_sim.simulation import simulate

__all__ = [
    "Case",
    "CompileError",
    "Finding",
    "KernelError",
    "NotSimulatedError",
    "Result",
    "TensorSpec",
    "UsageError",
    "asc",
    "simulate",
]
