"""A cycle-approximate simulator of the Huawei Ascend AI Core."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from aicore_sim import asc
from aicore_sim.base.errors import CompileError, NotSimulatedError, UsageError
from aicore_sim.report.finding import Finding
from aicore_sim.run.simulation import simulate
from aicore_sim.studies.edges.shapes import edge_shapes
from aicore_sim.targets.case import Case, TensorSpec
from aicore_sim.views.result import KernelError, Result, load_runs

if TYPE_CHECKING:
    from aicore_sim.studies.sweep.api import compare
    from aicore_sim.targets.loading import load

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
    """These two are slow to import, so only those who use them pay for it."""
    modules = {"compare": "aicore_sim.studies.sweep.api", "load": "aicore_sim.targets.loading"}
    if name not in modules:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(modules[name]), name)
