"""Everything that one launch gives. Every report is a function of it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from aicore_sim.arch.chip import Chip
from aicore_sim.program.stream import Buffer, Program
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.advice import Advice
from aicore_sim.report.breakdown import Breakdown
from aicore_sim.report.counters import Counters, MemoryLayout
from aicore_sim.report.finding import Finding
from aicore_sim.report.lineage import Step, Subject, Watch
from aicore_sim.report.sample import Sample
from aicore_sim.report.uncertainty import Uncertainty
from aicore_sim.report.workload import Workload

UB_SPACE = -1
"""An architecture's first memory, which is the one that `ub_bytes` reports."""
STOPPED = "the kernel did not reach its end"
_STOPPING_RULES = ("timeout", "crash", "deadlock")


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
    rtol: float | None = None
    atol: float | None = None
    """This and `rtol` are the tolerance that was used. Older saved runs lack them."""


class MemoryUse(NamedTuple):
    """How many bytes of one of a core's memories the kernel sets aside, at the most."""

    name: str
    used: int
    capacity: int


class MatmulTiling(NamedTuple):
    """A TCubeTiling that a Matmul has used."""

    fields: dict[str, int]
    source: Literal["simulator", "constant", "program"]
    """What made it: the simulator's tiler, its GetMatmulApiTiling, or the program itself."""
    changed: tuple[str, ...] = ()
    """The fields that were changed after the simulator's tiler had set them."""


def memory_use(program: Program, chip: Chip) -> list[MemoryUse]:
    """For each memory of the kinds of core that ran, in the architecture's order."""
    kinds = [program.arch.kinds[name] for name in {stream.kind for stream in program.streams}]
    return [
        MemoryUse(
            memory.name,
            max(stream.bytes_used(space) for stream in program.streams),
            chip.capacity(space),
        )
        for space, memory in program.arch.memories.items()
        if any(space in kind.memories for kind in kinds)
    ]


@dataclass(repr=False)
class RunRecord:
    """One launch's findings, time and advice, as plain data. Users get its subclass, `Result`."""

    kernel: str
    chip: str
    params: dict[str, Any]
    findings: list[Finding]
    timeline: Timeline
    buffers: list[Buffer]
    """The buffers of the core that uses the most UB."""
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
    instructions: int | None = None
    """How many were recorded, on all cores. A saved run of format 1 does not say."""
    memories: list[MemoryUse] = field(default_factory=list)
    """Left empty, it becomes UB alone."""
    breakdown: Breakdown | None = None
    """What a comparison needs of the timeline, if a sweep's worker has worked it out already."""
    counters: Counters | None = None
    layouts: list[MemoryLayout] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)
    """The text of the source files that it names, by path. Older saved runs lack this, `counters`
    and `layouts`."""
    strict: bool = False
    """A warning fails it too. This is the reader's choice, so it is never saved."""
    matmul_tilings: list[MatmulTiling] = field(default_factory=list)
    l2: str | None = None
    """The state of L2 at the launch's start. Older saved runs lack it."""

    uncertainty: Uncertainty | None = None
    """How far a card may be from the model that timed it. Older saved runs lack it."""
    omissions: list[str] = field(default_factory=list)
    """What its time leaves out. These stay even if the findings that say so are ignored."""
    workload: Workload = field(default_factory=Workload)
    lineage: list[Step] = field(default_factory=list)
    """The calls that made the element `lineage_of`, from the inputs on."""
    lineage_of: Subject | None = None
    watches: list[Watch] = field(default_factory=list)
    sample: Sample | None = None
    """Set for an estimate. The timeline and the findings are then those of the sample."""
    assumptions: list[str] = field(default_factory=list)
    """What stood in for values that the run did not have."""
    target: str | None = None
    """In a comparison: the row's target, as the user wrote it."""
    baseline: int | None = None
    """In a comparison of versions: the index of the first version's row. None for that row
    itself."""
    judged_by: str | None = None
    """In a comparison of versions: what this row's values were checked against."""

    def __post_init__(self) -> None:
        self.outputs: dict[str, Any] = {}
        """The arrays that an operator launched from Python has written. They are never saved."""
        self.memories = self.memories or [MemoryUse("UB", self.ub_bytes, self.ub_capacity)]

    @property
    def ok(self) -> bool:
        """True when no finding is an error, or, if it is strict, when there is none at all."""
        return not (self.findings if self.strict else self.has_errors)

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)

    @property
    def cores(self) -> int:
        """The blocks launched. In a mixed kernel, each has a Cube core and its vector cores."""
        cores = self.timeline.cores
        return len({core.block for core in cores} if len(self.timeline.kinds) > 1 else cores)

    @property
    def cycles(self) -> int:
        """The cycles of the slowest core."""
        if self.sample and self.sample.is_partial:
            return self.sample.cycles
        return self.timeline.cores[self.timeline.slowest].cycles

    @property
    def estimated(self) -> bool:
        return self.sample is not None

    @property
    def task_us(self) -> float:
        """Microseconds with the launch overhead, as the profiler's Task Duration."""
        return self.timeline.task_us

    @property
    def task_us_range(self) -> tuple[float, float] | None:
        """Four measurements of Task Duration in five should lie in this range."""
        if not self.task_us:
            return 0.0, 0.0
        return self.uncertainty.around(self.task_us) if self.uncertainty else None

    @property
    def incomplete(self) -> str | None:
        """Why `task_us` and its range do not cover the whole launch, or None if they do."""
        if not self.task_us:
            return "the kernel did not run"
        errors = (finding.rule for finding in self.findings if finding.severity == "error")
        stopped = [STOPPED for rule in errors if rule in _STOPPING_RULES]
        return "; ".join(dict.fromkeys(stopped + self.omissions)) or None

    @property
    def ub_bytes(self) -> int:
        ends = (each.address + each.nbytes for each in self.buffers if each.space == UB_SPACE)
        return max(ends, default=0)


def is_timed(result: RunRecord) -> bool:
    """Whether the run is correct and has a time, so that the time can be trusted."""
    return result.ok and result.task_us > 0


def has_timeline(result: RunRecord) -> bool:
    """False only for a run that failed before anything was timed."""
    return result.ok or result.cycles > 0
