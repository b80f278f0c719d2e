"""What goes to standard output and standard error."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from typing import TYPE_CHECKING, Any

from aicore_sim.base.errors import SimError, UsageError
from aicore_sim.report.finding import Finding
from aicore_sim.studies.edges.trials import Trial
from aicore_sim.targets import Outcome
from aicore_sim.views.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from rich.console import Console

# Exit statuses, as a shell reports SIGINT and SIGPIPE.
INTERRUPTED = 130
OUTPUT_CLOSED = 141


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


def console() -> "Console":
    from rich.console import Console

    class Screen(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # rich would exit with the status of a wrong kernel

    return Screen(markup=False, emoji=False, highlight=False)


def print_outcome(outcome: Outcome, as_json: bool, explain: bool = False) -> None:
    if as_json:
        print(json_report(outcome.ok, outcome.results, outcome.findings))
        return
    from aicore_sim.views.terminal.findings import print_findings
    from aicore_sim.views.terminal.run import print_run

    screen = console()
    for index, result in enumerate(outcome.results):
        if index:
            screen.line()
        if result.ok or result.cycles:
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
    """The exit status, which must come through even if neither stream can be written."""
    try:
        _print_aside(f"error: {error}")
    except OSError:
        _discard(2)
    try:
        if as_json:
            print(json_report(False, error=str(error)))
        sys.stdout.flush()
    except BrokenPipeError:
        return output_closed()
    except OSError:
        _discard(1)
    return error.status


def print_note(message: str) -> None:
    _print_aside(f"note: {message}")


def print_warning(message: str) -> None:
    _print_aside(f"warning: {message}")


def _print_aside(text: str) -> None:
    """A message quotes users' names and files, which must not steer the terminal."""
    from aicore_sim.views.wording import printable

    print(*map(printable, text.split("\n")), sep="\n", file=sys.stderr)


def quiet_on_closed_output(command: Callable[..., int]) -> Callable[..., int]:
    """As with `| head`, the reader has seen enough."""

    @wraps(command)
    def guarded(**given: Any) -> int:
        try:
            status = command(**given)
            sys.stdout.flush()
        except BrokenPipeError:
            return output_closed()
        return status

    return guarded


def output_closed() -> int:
    _discard(1)
    return OUTPUT_CLOSED


def replace_closed_streams() -> None:
    """After a shell's `>&-`, Python has no stream to print to."""
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is None:
            _discard(descriptor)
            setattr(sys, name, os.fdopen(descriptor, "w", encoding="utf-8", closefd=False))


def _discard(descriptor: int) -> None:
    """What is still in its buffer then goes nowhere, when Python flushes it on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


@contextmanager
def stdout_reserved(reserved: bool) -> Iterator[None]:
    """Send what kernels print to standard error, even from native code and child processes."""
    if not reserved:
        yield
        return
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(original, 1)
        os.close(original)
