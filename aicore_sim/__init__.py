"""A cycle-approximate simulator of the Huawei Ascend AI Core."""

from typing import TYPE_CHECKING, Any

from aicore_sim import asc
from aicore_sim.base.errors import CompileError, NotSimulatedError, UsageError
from aicore_sim.report.finding import Finding
from aicore_sim.run.simulation import simulate
from aicore_sim.studies.edges.shapes import edge_shapes
from aicore_sim.targets.case import Case, TensorSpec
from aicore_sim.views.result import KernelError, Result

if TYPE_CHECKING:
    from aicore_sim.studies.sweep.api import compare
    from aicore_sim.targets.loading import load
    from aicore_sim.views.saved import read_runs as load_runs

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
    "compare",
    "edge_shapes",
    "load",
    "load_runs",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name == "compare":
        from aicore_sim.studies.sweep.api import compare

        return compare
    if name == "load_runs":
        from aicore_sim.views.saved import read_runs

        return read_runs
    if name != "load":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from aicore_sim.targets.loading import load  # only C++ users pay for importing its machinery

    return load
