"""The Result that users get: a run's record, with methods that call the views.

Each view is imported on first use, since Matplotlib and Rich are slow to load.
"""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aicore_sim.base.errors import SimError
from aicore_sim.base.output_file import replacing
from aicore_sim.report.result import RunRecord

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(RunRecord):
    """One launch's findings, time and advice.

    `timeline`, `buffers`, `program` and the other fields that the manual does not list serve the
    reports, and are not public.
    """

    def to_dict(self) -> dict[str, Any]:
        """One entry of "runs" in the JSON report."""
        from aicore_sim.views.exports.json import run_entry

        return run_entry(self)

    def plot(self, **options: Any) -> "Figure":
        """Draw the timeline."""
        from aicore_sim.views.figures.timeline import plot_timeline

        return plot_timeline(self, **options)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the run as `--save` does, for `load_runs` and `aicore-sim plot`."""
        from aicore_sim.views.exports.saved_run import write_runs

        with replacing(Path(path), "wb") as file:
            write_runs([self], file)

    def save_trace(self, path: str | PathLike[str]) -> None:
        """Write a Chrome trace, as `--trace` does."""
        from aicore_sim.views.exports.trace import write_trace

        with replacing(Path(path), "w") as file:
            write_trace([self], file)

    def save_html(self, path: str | PathLike[str]) -> None:
        """Write the report as one web page, as `--html` does."""
        from aicore_sim.views.page import runs_page

        with replacing(Path(path), "w") as file:
            file.write(runs_page([self]))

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
            if finding.severity == "error" or self.result.strict
        )


def load_runs(path: str | PathLike[str]) -> list[Result]:
    """The runs in a file that `--save` or `save` has written."""
    from aicore_sim.views.exports.saved_run import read_runs

    return read_runs(path, Result)
