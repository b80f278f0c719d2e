"""Sweeps from Python."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aicore_sim.analysis.ranking import best_row
from aicore_sim.arch.chip import DEFAULT_CHIP, load_chip
from aicore_sim.arch.torch_tensors import has_tensor
from aicore_sim.asc.kernel import Kernel
from aicore_sim.base.errors import UsageError
from aicore_sim.base.output_file import replacing
from aicore_sim.program.timeline import L2State
from aicore_sim.run.reference import require_tolerances
from aicore_sim.run.settings import Settings
from aicore_sim.studies.sweep import Sweep, run_points
from aicore_sim.studies.sweep.file import open_sweep
from aicore_sim.studies.sweep.versions import Version, find_versions
from aicore_sim.targets import Bindings
from aicore_sim.targets.arguments.parameters import cxx_literal, reported_value
from aicore_sim.targets.arguments.reference import Reference, ReferenceFunction
from aicore_sim.targets.arguments.tensors import TensorSource
from aicore_sim.targets.case import Case
from aicore_sim.targets.python.case_file import CaseFunction
from aicore_sim.views.exports.saved_run import write_runs
from aicore_sim.views.exports.trace import write_trace
from aicore_sim.views.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Name = str | os.PathLike[str]
_Target = _Name | Callable[..., Case]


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
        from aicore_sim.views.figures.comparison import plot_comparison

        return plot_comparison(self.results, self.best, panel)

    def to_dict(self) -> dict[str, Any]:
        """The report of `aicore-sim compare --json`."""
        from aicore_sim.views.comparison.data import row_entries
        from aicore_sim.views.exports.json import report_entry

        ok = any(row.ok for row in self.results) and not self.interrupted
        runs = row_entries(self.results, self.best)
        report = report_entry(ok, runs=runs, best=self.best)
        return report | ({"interrupted": True} if self.interrupted else {})

    def save_html(self, path: _Name) -> None:
        """Write the comparison as one web page, as `--html` does."""
        from aicore_sim.views.page import comparison_page

        with replacing(Path(path), "w") as file:
            file.write(comparison_page(self.results, self.best))

    def to_csv(self) -> str:
        """The table of `aicore-sim compare -o rows.csv`."""
        from aicore_sim.views.comparison.data import comparison_csv

        return comparison_csv(self.results, self.best)

    def save(self, path: _Name) -> None:
        """Write the runs as `--save` does, for `load_runs` and `aicore-sim plot`."""
        with replacing(Path(path), "wb") as file:
            write_runs(self.results, file)

    def save_trace(self, path: _Name) -> None:
        """Write a Chrome trace of the runs, one after another, as `--trace` does."""
        with replacing(Path(path), "w") as file:
            write_trace(self.results, file)

    def _repr_html_(self) -> str | None:
        from aicore_sim.views.notebook import comparison_html

        return comparison_html(self.results, self.best) if self.results else None

    def __repr__(self) -> str:
        best = "none is best" if self.best is None else f"the best is {self.best}"
        return f"<SweepResult of {len(self.results)} runs: {best}>"


def compare(
    target: _Target,
    /,
    params: Mapping[str, Any] | None = None,
    *,
    against: _Target | Iterable[_Target] = (),
    inputs: Mapping[str, Any] | None = None,
    outputs: Mapping[str, Any] | None = None,
    attributes: Mapping[str, Any] | None = None,
    reference: Callable[..., object] | str | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    entry: str | None = None,
    includes: Iterable[_Name] = (),
    defines: Mapping[str, object] | None = None,
    chips: _Name | Iterable[_Name] | None = None,
    cores: int | Iterable[int] | None = None,
    l2: L2State | None = None,
    values: bool = True,
    seed: int = 0,
    timeout: float | None = None,
    ignore: str | Iterable[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    estimate: bool = False,
) -> SweepResult:
    """Run every combination of `params`, `inputs`, `attributes`, `chips` and `cores`.

    Each value is a list or a single one. `target`, and each other version in `against`, is a `case`
    function, or a name or path as for `aicore-sim compare`, whose options the keywords mirror. A
    tensor is an array, a torch tensor, a TensorSpec, or text as for `--input`. The runs share
    `jobs` processes, by default one for each core, or the Dask cluster at the address `scheduler`.
    With `estimate`, each time comes from a sample of its launch.
    """
    if callable(target):
        label, function = _function_version(target)
        sweep = Sweep(function, label=label)
    else:
        sweep = open_sweep([os.fspath(target)])
    tensors = {name: _sources(name, given) for name, given in (inputs or {}).items()}
    sweep = replace(
        sweep,
        against=_versions(against) or sweep.against,
        params={**sweep.params, **_texts(params)},
        inputs={**sweep.inputs, **tensors},
        attributes={**sweep.attributes, **_texts(attributes)},
        chips=sweep.chips if chips is None else _listed("chips", chips),
        cores=sweep.cores if cores is None else reported_value(_listed("cores", cores)),
        l2=l2 or sweep.l2,
    )
    if not all(isinstance(count, int) for count in sweep.cores):
        raise UsageError(f"cores must be whole numbers, not {cores!r}")
    settings = Settings(
        load_chip(DEFAULT_CHIP),
        values=values and not estimate,
        estimate=estimate,
        seed=seed,
        timeout=timeout,
        ignore=frozenset([ignore] if isinstance(ignore, str) else ignore),
    )
    require_tolerances(rtol=rtol, atol=atol)
    bindings = Bindings(
        outputs={name: _source(name, given) for name, given in (outputs or {}).items()},
        reference=_reference(reference, has_tensor(list((inputs or {}).values())), settings),
        rtol=rtol,
        atol=atol,
        entry=entry,
        includes=tuple(Path(folder).absolute() for folder in includes),
        defines={name: cxx_literal(value) for name, value in (defines or {}).items()},
    )
    if not all(sink.is_random for sink in bindings.outputs.values()):
        raise UsageError("compare writes no tensors; `outputs` only states types and shapes")
    points = sweep.points(bindings, settings)
    rows, _, interruption = run_points(points, jobs=jobs, scheduler=scheduler)
    if interruption:
        warnings.warn(interruption, stacklevel=2)
    return SweepResult(rows, best_row(rows), bool(interruption))


def _function_version(function: Callable[..., Case]) -> Version:
    if isinstance(function, Kernel):
        raise UsageError("compare takes a `case` function or a path, not a kernel")
    target = CaseFunction.of(function)
    return Version(target.name, target)


def _versions(given: _Target | Iterable[_Target]) -> list[Version]:
    versions = []
    for each in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        if callable(each):
            versions.append(_function_version(each))
        else:
            versions += find_versions([os.fspath(each)])
    return versions


def _texts(lists: Mapping[str, Any] | None) -> dict[str, list[str]]:
    return {
        name: [str(reported_value(value)) for value in _listed(name, values)]
        for name, values in (lists or {}).items()
    }


def _sources(name: str, given: Any) -> list[TensorSource]:
    """Arrays are numbered, since those of one shape would otherwise look like one input."""
    if not isinstance(given, list | tuple):
        return [_source(name, given)]
    sources = [_source(name, each) for each in _listed(name, given)]
    return [
        each if each.array is None else replace(each, key=str(index))
        for index, each in enumerate(sources)
    ]


def _source(name: str, given: Any) -> TensorSource:
    if isinstance(given, str | os.PathLike):
        return TensorSource.parse(os.fspath(given))
    return TensorSource.of(name, given)


def _reference(given: object, from_torch: bool, settings: Settings) -> Reference | None:
    if given is None:
        return None
    if not settings.values:
        raise UsageError("this run computes no values, so a reference cannot check it")
    reference = ReferenceFunction.of(given) if callable(given) else Reference.parse(str(given))
    return replace(reference, from_torch=from_torch)


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | type) or not isinstance(values, Iterable):
        return [values]
    if not (listed := list(values)):
        raise UsageError(f"{name} has no values")
    return listed
