"""Findings and advice, laid out like a compiler's diagnostics."""

from collections.abc import Iterable
from pathlib import PurePath

from rich.console import Console

from aicore_sim.base.phrases import file_and_line
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.advice import Advice
from aicore_sim.report.finding import Finding
from aicore_sim.views.terminal.console import microseconds, padded, say
from aicore_sim.views.wording import core_name

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow"}


def print_findings(
    findings: Iterable[Finding], console: Console, timeline: Timeline | None = None
) -> None:
    """Print each finding as a compiler would word it, errors first."""
    for index, finding in enumerate(sorted(findings, key=lambda found: found.severity != "error")):
        if index:
            console.print()
        first, *rest = finding.summary.splitlines() or [""]
        say(
            console,
            (f"{finding.severity}[{finding.rule}]", SEVERITY_STYLES[finding.severity]),
            (f": {first}", "bold"),
            _on_cores(finding.cores, timeline),
        )
        for line in rest:
            say(console, f"  {line}")
        _print_marks(finding, console)
        for echo in finding.echoes:
            places = dict.fromkeys(file_and_line(m.file, m.line) for m in echo.locations)
            at = f" ({', '.join(places)})" if places else ""
            say(console, (f"  so [{echo.rule}]: {echo.summary}{at}", "dim"))
        for number, line in enumerate(finding.fix.splitlines()):
            say(console, ("       " if number else "  fix: ", "green"), line)


def print_advice(advice: Advice, console: Console) -> None:
    say(console, (f"advice[{advice.kind}]", "bold cyan"), (f": {advice.summary}", "bold"))
    _print_marks(advice, console)
    say(console, ("  fix: ", "green"), advice.fix)
    amount = f"{advice.gain_us:,.2f} {microseconds(console)}"
    say(console, ("  gain: ", "green"), f"{advice.saving} of the task time ({amount})")


def _on_cores(cores: tuple[int, ...], timeline: Timeline | None) -> str:
    if not cores:
        return ""
    others = f", and {len(cores) - 1} more" if len(cores) > 1 else ""
    # A run that ended before it was timed has none of its cores in the timeline.
    if timeline and cores[0] < len(timeline.cores):
        return f" ({core_name(timeline, cores[0])}{others})"
    return f" (core {cores[0]}{others})"


def _print_marks(finding: Finding | Advice, console: Console) -> None:
    """Print each mark's place, code and note. A file's folder is shown only if its name is
    shared."""
    files = {mark.file for mark in finding.locations}
    names = {file: PurePath(file).name for file in files}
    if len(set(names.values())) < len(files):
        names = {file: file for file in files}
    marks = finding.locations
    places = padded((f"{names[mark.file]}:{mark.line}" for mark in marks), console.encoding)
    codes = padded((mark.code for mark in marks), console.encoding)
    for place, code, mark in zip(places, codes, marks, strict=True):
        say(console, (f"  {place}", "cyan"), f"  {code}" if code else "", f"   {mark.note}")
