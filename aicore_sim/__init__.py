"""A cycle-approximate simulator of the Huawei Ascend AI Core."""

from typing import TYPE_CHECKING, Any

from aicore_sim import asc
from aicore_sim.case import Case, TensorSpec
from aicore_sim.edges import edge_shapes
from aicore_sim.errors import CompileError, NotSimulatedError, UsageError
from aicore_sim.isa.finding import Finding
from aicore_sim.result import KernelError, Result
from aicore_sim.simulation import simulate

if TYPE_CHECKING:
    from aicore_sim.cxx.kernel import load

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
    "edge_shapes",
    "load",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name != "load":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from aicore_sim.cxx.kernel import load  # only C++ users pay for importing its machinery

    return load
