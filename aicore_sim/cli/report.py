"""What goes to standard output and standard error."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

from aicore_sim.errors import SimError
from aicore_sim.isa.finding import Finding
from aicore_sim.result import Result
from aicore_sim.targets import Outcome

if TYPE_CHECKING:
    from rich.console import Console

JSON_FORMAT = 1


def json_report(
    ok: bool, results: Sequence[Result] = (), findings: Sequence[Finding] = (), **more: Any
) -> str:
    from aicore_sim.views.json import finding_entry, run_entry

    report = {
        "format": JSON_FORMAT,
        "ok": ok,
        "findings": [finding_entry(finding) for finding in findings],
        "runs": [run_entry(result) for result in results],
    }
    return json.dumps(report | more, indent=2)


def console() -> "Console":
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)


def print_outcome(outcome: Outcome, as_json: bool, explain: bool = False) -> None:
    if as_json:
        print(json_report(outcome.ok, outcome.results, outcome.findings))
        return
    from aicore_sim.views.text import print_findings, print_run

    screen = console()
    for index, result in enumerate(outcome.results):
        if index:
            screen.line()
        if result.ok or result.cycles:
            print_run(result, screen, explain=explain)
        else:
            print_findings(result.findings, screen)
    if outcome.findings:
        print_findings(outcome.findings, screen)


def print_rows(rows: Sequence[Result], best: int | None) -> None:
    from aicore_sim.views.comparison import print_comparison

    print_comparison(rows, best, console())
    # The table has room only for a rule's name, which says too little of a row that never ran.
    reasons = (finding.message for row in rows if not row.cycles for finding in row.findings)
    for reason in dict.fromkeys(reasons):
        print_note(reason)


def print_failure(error: SimError, as_json: bool) -> None:
    print(f"error: {error}", file=sys.stderr)
    if as_json:
        print(json_report(False, error=str(error)))


def print_note(message: str) -> None:
    print(f"note: {message}", file=sys.stderr)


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
