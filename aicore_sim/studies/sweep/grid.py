"""The configurations of a sweep."""

import itertools
import linecache
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from aicore_sim.arch.chip import load_chip
from aicore_sim.base.errors import UsageError
from aicore_sim.program.timeline import L2State
from aicore_sim.run.settings import Settings
from aicore_sim.run.untimed import untimed_result
from aicore_sim.studies.sweep.baseline import Baseline
from aicore_sim.studies.sweep.versions import Version
from aicore_sim.targets.arguments.reference import Reference
from aicore_sim.targets.arguments.tensors import TensorSource
from aicore_sim.targets.python.case_file import CaseFunction
from aicore_sim.targets.target import Bindings, Outcome, Target
from aicore_sim.views.result import Result

MAX_POINTS = 10_000


@dataclass(frozen=True)
class Point:
    """One configuration. It pickles small, so that another process can run it."""

    target: Target
    bindings: Bindings
    settings: Settings
    label: str = ""
    """The target, as the user wrote it."""
    baseline: Baseline | None = None
    """The first version, in a comparison of versions."""
    rank: int = 0
    """Which version this is, from 0. The first version's point comes this many points earlier."""

    def run(self) -> Outcome:
        if self.baseline is None:
            return self.target.run(self.bindings, self.settings)
        if self.rank == 0:
            return self.baseline.run(self.bindings, self.settings)
        return self.baseline.run_rival(self.target, self.bindings, self.settings)

    @property
    def first_target(self) -> Target:
        return self.baseline.version.target if self.baseline else self.target

    def rows(self, outcome: Outcome) -> list[Result]:
        """A row for each launch. A fault outside the launches counts against them all."""
        results = outcome.results or [
            untimed_result(self.target.name, dict(self.bindings.params), [], self.settings)
        ]
        inputs = {name: str(source) for name, source in self.bindings.inputs.items()}
        return [
            replace(
                row,
                target=self.label or self.target.name,
                params=inputs | row.params,
                findings=row.findings + outcome.findings,
                workload=row.workload._replace(sources=tuple(inputs.values())),
            )
            for row in results
        ]


def source_lines(points: Iterable[Point]) -> dict[str, list[str]]:
    """The text of code that travels as functions, such as a notebook's cells, by file name."""
    paths = {str(each.target.path) for each in points if isinstance(each.target, CaseFunction)}
    if not paths:
        return {}
    cells = [name for name, entry in linecache.cache.items() if entry[1:2] == (None,)]
    return {name: linecache.getlines(name) for name in (*cells, *paths)}


@dataclass(frozen=True)
class Sweep:
    """Every combination of its chips, core counts, inputs, attributes, parameters and variants."""

    target: Target
    params: Mapping[str, Sequence[str]] = field(default_factory=dict)
    variants: Sequence[Mapping[str, str]] = ()
    """Parameters that change together."""
    chips: Sequence[str] = ()
    cores: Sequence[int] = ()
    inputs: Mapping[str, Sequence[TensorSource]] = field(default_factory=dict)
    """These lists advance together, and a list of one value goes with all the others' values."""
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    reference: Reference | None = None
    l2: L2State | None = None
    label: str = ""
    against: Sequence[Version] = ()
    """Other versions of the target. Each configuration is run with each of them."""

    def points(self, bindings: Bindings, settings: Settings) -> list[Point]:
        """The grid. What the sweep does not vary comes from `bindings` and `settings`."""
        # A name in `params` overrides the variants, which may leave some of them alike.
        variants: list[dict[str, str]] = []
        for variant in self.variants or [{}]:
            rest = {name: value for name, value in variant.items() if name not in self.params}
            if rest not in variants:
                variants.append(rest)
        chips = [load_chip(chip) for chip in self.chips] or [settings.chip]
        settings = replace(settings, l2=self.l2 or settings.l2)
        if self.chips:
            settings = replace(settings, chip_given=True)
        cores: Sequence[int | None] = self.cores or [settings.cores]
        inputs = self._input_sets()
        versions = self._versions()
        baseline = Baseline(versions[0]) if self.against else None
        lists = (*self.params.values(), *self.attributes.values())
        size = math.prod(map(len, (chips, cores, variants, inputs, versions, *lists)))
        if size > MAX_POINTS:
            raise UsageError(f"the sweep has {size} configurations; the limit is {MAX_POINTS}")
        axes = chips, cores, inputs, _grid(self.attributes), _grid(self.params), variants
        return [
            Point(
                target,
                replace(
                    bindings,
                    params={**bindings.params, **params, **variant},
                    inputs={**bindings.inputs, **tensors},
                    attributes={**bindings.attributes, **attributes},
                    reference=bindings.reference or (self.reference if settings.values else None),
                ),
                replace(settings, chip=chip, cores=count),
                label,
                baseline,
                rank,
            )
            for chip, count, tensors, attributes, params, variant in itertools.product(*axes)
            for rank, (label, target) in enumerate(versions)
        ]

    def _versions(self) -> list[Version]:
        """Each version once, since a pattern may match the first too. Equal names get a number."""
        targets = {self.target: self.label or self.target.name}
        for label, target in self.against:
            taken = label in targets.values()
            targets.setdefault(target, f"{label} ({len(targets) + 1})" if taken else label)
        return [Version(label, target) for target, label in targets.items()]

    def _input_sets(self) -> list[dict[str, TensorSource]]:
        counts = {name: len(each) for name, each in self.inputs.items() if len(each) > 1}
        if len(set(counts.values())) > 1:
            lengths = ", ".join(f"{name} has {count}" for name, count in counts.items())
            raise UsageError(f"the inputs' lists advance together, but {lengths}")
        for path in (source.path for each in self.inputs.values() for source in each):
            if path and not path.exists():
                raise UsageError(f"cannot read {path}: No such file or directory")
        return [
            {name: each[index % len(each)] for name, each in self.inputs.items()}
            for index in range(max(counts.values(), default=1))
        ]


def _grid(lists: Mapping[str, Sequence[str]]) -> list[dict[str, str]]:
    return [dict(zip(lists, values, strict=True)) for values in itertools.product(*lists.values())]
