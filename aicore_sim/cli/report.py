"""Prints a command's report, as text or as JSON."""

import json
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from aicore_sim.base.errors import SimError, UsageError
from aicore_sim.cli.streams import console, discard, output_closed, print_note, print_to_stderr
from aicore_sim.report.finding import Finding
from aicore_sim.report.result import has_timeline
from aicore_sim.studies.edges.trials import Trial
from aicore_sim.targets import Outcome
from aicore_sim.views.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def json_report(
    ok: bool, results: Sequence[Result] = (), findings: Sequence[Finding] = (), **more: Any
) -> str:
    from aicore_sim.views.exports.json import report_entry

    return json.dumps(report_entry(ok, results, findings, **more), indent=2)


def comparison_report(ok: bool, rows: Sequence[Result], best: int | None, **more: Any) -> str:
    from aicore_sim.views.comparison.data import row_entries

    return json_report(ok, runs=row_entries(rows, best), best=best, **more)


def comparison_figure(rows: Sequence[Result], best: int | None, panel: str | None) -> "Figure":
    from aicore_sim.views.figures.comparison import plot_comparison

    if panel:
        try:
            return plot_comparison(rows, best, panel)
        except UsageError as error:  # Only the rows show this, and they must not be lost to it.
            print_note(f"{error}; drawing the panels that apply")
    return plot_comparison(rows, best)


def edge_keys(trials: Sequence[Trial]) -> dict[str, Any]:
    from aicore_sim.studies.edges.report import json_keys

    return json_keys(trials)


def print_edge_trials(trials: Sequence[Trial], runs: Sequence[Result]) -> None:
    if trials:
        from aicore_sim.studies.edges.report import print_trials

        print_trials(trials, runs, console())


def print_outcome(outcome: Outcome, explain: bool = False) -> None:
    from aicore_sim.views.terminal.findings import print_findings
    from aicore_sim.views.terminal.run import print_run

    screen = console()
    for index, result in enumerate(outcome.results):
        if index:
            screen.line()
        if has_timeline(result):
            print_run(result, screen, explain=explain)
        else:
            print_findings(result.findings, screen, result.timeline)
    if outcome.findings:
        print_findings(outcome.findings, screen)


def print_rows(rows: Sequence[Result], best: int | None) -> None:
    from aicore_sim.views.comparison.table import print_comparison

    print_comparison(rows, best, console())
    # The table has room only for a rule's name, which says too little of a row that never ran.
    reasons = (
        finding.message if row.baseline is None else f"{row.target}: {finding.message}"
        for row in rows
        if not row.cycles
        for finding in row.findings
    )
    for reason in dict.fromkeys(reasons):
        print_note(reason)


def print_failure(error: SimError, as_json: bool) -> int:
    """Print an error and return its exit status, even if neither stream can be written."""
    try:
        print_to_stderr(f"error: {error}")
    except OSError:
        discard(2)
    try:
        if as_json:
            print(json_report(False, error=str(error)))
        sys.stdout.flush()
    except BrokenPipeError:
        return output_closed()
    except OSError:
        discard(1)
    return error.status
