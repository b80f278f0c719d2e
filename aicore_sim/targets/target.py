"""What every kind of target takes and gives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from aicore_sim.errors import UsageError
from aicore_sim.isa.finding import Finding
from aicore_sim.isa.timeline import HANDOFF, LEASE, SPAN, STALL, CoreTimeline, Timeline
from aicore_sim.result import Result
from aicore_sim.settings import Settings
from aicore_sim.targets.tensors import TensorSource


@dataclass(frozen=True)
class Bindings:
    """What the user gives a target, by name. It holds no tensor data, so it pickles small."""

    params: Mapping[str, str] = field(default_factory=dict)
    """As typed: only the target knows each one's type."""
    inputs: Mapping[str, TensorSource] = field(default_factory=dict)
    outputs: Mapping[str, TensorSource] = field(default_factory=dict)
    expected: Mapping[str, TensorSource] = field(default_factory=dict)
    rtol: float | None = None
    atol: float | None = None
    argv: tuple[str, ...] = ()
    """A program's arguments."""


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)
    """One for each launch."""
    findings: list[Finding] = field(default_factory=list)
    """Those outside any launch."""
    tensors: dict[str, NDArray[Any]] = field(default_factory=dict)
    """What `Bindings.outputs` asked for."""

    @property
    def ok(self) -> bool:
        return all(result.ok for result in self.results) and all(
            finding.severity != "error" for finding in self.findings
        )


class Target(Protocol):
    """Something to simulate. It names its sources and holds no loaded code, so it pickles."""

    @property
    def name(self) -> str: ...

    def run(self, bindings: Bindings, settings: Settings) -> Outcome: ...


class RefusedError(UsageError):
    """The target understands its parameters, but does not take these values."""

    def __init__(self, message: str, params: dict[str, Any]) -> None:
        super().__init__(message, params)
        self.message = message
        self.params = params

    def __str__(self) -> str:
        return self.message


def untimed_result(
    kernel: str, params: dict[str, Any], findings: Iterable[Finding], settings: Settings
) -> Result:
    """Stand in for a launch that `findings` kept from being timed."""
    spans, stalls, handoffs, leases = (np.empty(0, row) for row in (SPAN, STALL, HANDOFF, LEASE))
    idle = CoreTimeline(0, 0, spans, stalls, handoffs, leases)
    chip = settings.chip
    timeline = Timeline([idle] * (settings.cores or 1), [], [], chip.clock_mhz, task_us=0.0)
    return Result(
        kernel, chip.name, params, list(findings), timeline, [], chip.ub_bytes, settings.values
    )
