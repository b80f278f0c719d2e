"""One target under many configurations."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from aicore_sim.chip import load_chip
from aicore_sim.errors import UsageError
from aicore_sim.isa.finding import Finding
from aicore_sim.result import Result, untimed_result
from aicore_sim.settings import Settings
from aicore_sim.targets.target import Bindings, RefusedError, Target

MAX_POINTS = 10_000


@dataclass(frozen=True)
class Point:
    """One configuration. It pickles small, so that another process can run it."""

    target: Target
    bindings: Bindings
    settings: Settings

    def run(self) -> list[Result]:
        """Its rows, one for each launch. A fault outside the launches counts against them all."""
        outcome = self.target.run(self.bindings, self.settings)
        if not outcome.results:
            params = dict(self.bindings.params)
            return [untimed_result(self.target.name, params, outcome.findings, self.settings)]
        return [replace(row, findings=row.findings + outcome.findings) for row in outcome.results]


@dataclass(frozen=True)
class Sweep:
    """Every combination of its chips, core counts, parameter values and variants."""

    target: Target
    params: Mapping[str, Sequence[str]] = field(default_factory=dict)
    variants: Sequence[Mapping[str, str]] = ()
    """Parameters that change together."""
    chips: Sequence[str] = ()
    cores: Sequence[int] = ()

    def points(self, bindings: Bindings, settings: Settings) -> list[Point]:
        """The grid. What the sweep does not vary comes from `bindings` and `settings`."""
        # A name in `params` overrides the variants, which may leave some of them alike.
        variants: list[dict[str, str]] = []
        for variant in self.variants or [{}]:
            rest = {name: value for name, value in variant.items() if name not in self.params}
            if rest not in variants:
                variants.append(rest)
        chips = [load_chip(chip) for chip in self.chips] or [settings.chip]
        if self.chips:
            settings = replace(settings, chip_given=True)
        cores: Sequence[int | None] = self.cores or [settings.cores]
        size = math.prod(map(len, (chips, cores, variants, *self.params.values())))
        if size > MAX_POINTS:
            raise UsageError(f"the sweep has {size} configurations; the limit is {MAX_POINTS}")
        grid = [
            dict(zip(self.params, values, strict=True))
            for values in itertools.product(*self.params.values())
        ]
        return [
            Point(
                self.target,
                replace(bindings, params={**bindings.params, **params, **variant}),
                replace(settings, chip=chip, cores=count),
            )
            for chip, count, params, variant in itertools.product(chips, cores, grid, variants)
        ]


def run_points(points: Sequence[Point]) -> list[Result]:
    """Run each in turn.

    A grid often has corners that the kernel refuses. Each is a row that says so, unless the kernel
    refuses them all: then the input is wrong.
    """
    rows: list[Result] = []
    refusals = []
    for point in points:
        try:
            rows += point.run()
        except RefusedError as refusal:
            refusals.append(refusal)
            finding = Finding("invalid-argument", "error", refusal.message)
            rows.append(
                untimed_result(point.target.name, refusal.params, [finding], point.settings)
            )
    if refusals and len(refusals) == len(points):
        raise refusals[0]
    return rows


def best_row(rows: Sequence[Result]) -> int | None:
    """The quickest correct row; in a tie, the first of those that use the least UB."""
    correct = (index for index, row in enumerate(rows) if row.ok)
    return min(correct, key=lambda index: (rows[index].task_us, rows[index].ub_bytes), default=None)
