"""All that one launch gives. Every report is a function of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from aicore_sim.analysis.difference import Profile
from aicore_sim.base.errors import SimError
from aicore_sim.program.legacy import Program
from aicore_sim.program.stream import Buffer
from aicore_sim.program.timeline import HANDOFF, LEASE, SPAN, STALL, CoreTimeline, Timeline
from aicore_sim.report.advice import Advice
from aicore_sim.report.finding import Finding
from aicore_sim.run.settings import Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Comparison(NamedTuple):
    """How one output compares with its reference."""

    name: str
    elements: int
    wrong: int
    """Elements outside the tolerance."""
    exact: bool
    """Every element equals its reference; NaN equals NaN."""
    max_error: float
    """The largest absolute difference among the finite pairs."""


@dataclass(repr=False)
class Result:
    """One launch's findings, time and advice.

    `timeline`, `buffers`, `ub_capacity` and `program` serve the reports, and are not public.
    """

    kernel: str
    chip: str
    params: dict[str, Any]
    findings: list[Finding]
    timeline: Timeline
    buffers: list[Buffer]
    """The UB layout of the core that uses the most."""
    ub_capacity: int
    values: bool = True
    """False for a timing-only run."""
    comparisons: list[Comparison] = field(default_factory=list)
    program: Program | None = None
    """Only with `Settings.keep_program`. It is never saved or shown."""
    advice: list[Advice] = field(default_factory=list)
    """What would make the kernel faster, the largest gain first."""
    tiling: dict[str, Any] = field(default_factory=dict)
    """For a custom operator: its tiling key, its workspace's size and its tiling data's fields."""
    _profile: Profile | None = None
    """What a comparison needs of the timeline, if a sweep's worker has worked it out already."""

    def __post_init__(self) -> None:
        self.outputs: dict[str, Any] = {}
        """The arrays that an operator launched from Python has written. They are never saved."""

    @property
    def ok(self) -> bool:
        """True when no finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)

    @property
    def cores(self) -> int:
        return len(self.timeline.cores)

    @property
    def cycles(self) -> int:
        """The slowest core's."""
        return self.timeline.cores[self.timeline.slowest].cycles

    @property
    def task_us(self) -> float:
        """Microseconds with the launch overhead, as the profiler's Task Duration."""
        return self.timeline.task_us

    @property
    def ub_bytes(self) -> int:
        return max((buffer.address + buffer.nbytes for buffer in self.buffers), default=0)

    def to_dict(self) -> dict[str, Any]:
        """One entry of "runs" in the JSON report."""
        from aicore_sim.views.json import run_entry

        return run_entry(self)

    def plot(self, **options: Any) -> "Figure":
        """Draw the timeline."""
        from aicore_sim.views.plot import plot_timeline

        return plot_timeline(self, **options)

    def _repr_html_(self) -> str:
        from aicore_sim.views.notebook import run_html

        return run_html(self)

    def __repr__(self) -> str:
        verdict = "ok" if self.ok else "wrong"
        return f"<Result of {self.kernel} on {self.chip}: {verdict}, {self.cycles} cycles>"


class KernelError(SimError):
    """Raised by `kernel[cores](...)` when a finding is an error. `result` has them all."""

    status = 1

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return "\n".join(
            f"{finding.rule}: {finding.message}"
            + "".join(f"\n  {mark.file}:{mark.line}  {mark.note}" for mark in finding.locations)
            for finding in self.result.findings
            if finding.severity == "error"
        )


def is_timed(result: Result) -> bool:
    """Whether it has a time that can be trusted."""
    return result.ok and result.task_us > 0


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
