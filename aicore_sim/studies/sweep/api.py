"""Sweeps from Python."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aicore_sim.analysis.ranking import best_row
from aicore_sim.arch.chip import DEFAULT_CHIP, load_chip
from aicore_sim.base.errors import UsageError
from aicore_sim.base.output_file import replacing
from aicore_sim.run.settings import Settings
from aicore_sim.studies.sweep import Sweep, run_points
from aicore_sim.studies.sweep.file import find_sweep, load_sweep
from aicore_sim.targets import Bindings, find_target
from aicore_sim.targets.case import Case
from aicore_sim.targets.parameters import plain
from aicore_sim.targets.python_case import CaseFunction
from aicore_sim.views.json import run_entry
from aicore_sim.views.result import Result
from aicore_sim.views.standings import standings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Name = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class SweepResult:
    results: list[Result]
    """In the grid's order."""
    best: int | None
    """The index of the quickest correct result with a complete time, of the largest size."""
    interrupted: bool = False
    """Ctrl-C ended the sweep, so `results` has only those that had finished."""

    def plot(self, panel: str | None = None) -> "Figure":
        """Draw the panels that apply, or one of "timelines", "heatmap" and "pareto"."""
        from aicore_sim.views.comparison_plot import plot_comparison

        return plot_comparison(self.results, self.best, panel)

    def to_dict(self) -> dict[str, Any]:
        """The report of `aicore-sim compare --json`."""
        ok = any(row.ok for row in self.results) and not self.interrupted
        places = standings(self.results, self.best) if self.results else []
        runs = [run_entry(row) | at._asdict() for row, at in zip(self.results, places, strict=True)]
        report = {"format": 1, "ok": ok, "findings": [], "runs": runs, "best": self.best}
        return report | ({"interrupted": True} if self.interrupted else {})

    def save_html(self, path: _Name) -> None:
        """Write the comparison as one web page, as `--html` does."""
        from aicore_sim.views.page import comparison_page

        with replacing(Path(path), "w") as file:
            file.write(comparison_page(self.results, self.best))

    def _repr_html_(self) -> str | None:
        from aicore_sim.views.notebook import comparison_html

        return comparison_html(self.results, self.best) if self.results else None

    def __repr__(self) -> str:
        best = "none is best" if self.best is None else f"the best is {self.best}"
        return f"<SweepResult of {len(self.results)} runs: {best}>"


def compare(
    target: _Name | Callable[..., Case],
    /,
    params: Mapping[str, Any] | None = None,
    *,
    chips: _Name | Iterable[_Name] | None = None,
    cores: int | Iterable[int] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    estimate: bool = False,
) -> SweepResult:
    """Run every combination of `params`, `chips` and `cores`, each a list or a single value.

    `target` is a `case` function, or a name or path as for `aicore-sim compare`. The runs share
    `jobs` processes, by default one for each core, or the Dask cluster at the address `scheduler`.
    With `estimate`, each time comes from a sample of its launch.
    """
    if callable(target):
        sweep = Sweep(CaseFunction.of(target))
    elif file := find_sweep(os.fspath(target)):
        sweep = load_sweep(file)
    else:
        sweep = Sweep(find_target([os.fspath(target)]))
    texts = {
        name: [str(plain(value)) for value in _listed(name, values)]
        for name, values in (params or {}).items()
    }
    sweep = replace(
        sweep,
        params={**sweep.params, **texts},
        chips=sweep.chips if chips is None else _listed("chips", chips),
        cores=sweep.cores if cores is None else plain(_listed("cores", cores)),
    )
    if not all(isinstance(count, int) for count in sweep.cores):
        raise UsageError(f"cores must be whole numbers, not {cores!r}")
    settings = Settings(load_chip(DEFAULT_CHIP), values=not estimate, estimate=estimate)
    points = sweep.points(Bindings(), settings)
    rows, _, interruption = run_points(points, jobs=jobs, scheduler=scheduler)
    if interruption:
        warnings.warn(interruption, stacklevel=2)
    return SweepResult(rows, best_row(rows), bool(interruption))


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | type) or not isinstance(values, Iterable):
        return [values]
    if not (listed := list(values)):
        raise UsageError(f"{name} has no values")
    return listed
