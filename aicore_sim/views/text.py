"""The report in a terminal."""

from collections.abc import Iterable
from pathlib import PurePath

import numpy as np
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from aicore_sim.analysis.kinds import all_pipes, slowest_by_kind
from aicore_sim.analysis.limit import find_limit
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.advice import Advice
from aicore_sim.report.finding import Finding
from aicore_sim.report.result import Comparison, RunRecord
from aicore_sim.report.sample import Sample
from aicore_sim.views.explanation import explanation, verdict
from aicore_sim.views.lineage import debugger_lines
from aicore_sim.views.tilings import tiling_lines
from aicore_sim.views.usage import busiest, core_usage, coverage, on_pipe, shown_memories
from aicore_sim.views.wording import (
    assignments,
    core_name,
    counted,
    headline,
    kibibytes,
    printable,
    time_range,
)

PIPE_STYLES = ("white", "blue", "yellow", "green", "magenta", "cyan", "red")
"""By a pipe's number, and round again if there are more pipes."""
SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow"}
# From an idle slice of time to a busy one.
SHADES = "·░▒▓█"
ASCII_SHADES = ".:-=#"
SHADE_LIMITS = (0, 0.35, 0.65, 0.95)  # work never rounds down to idle, however brief it is
WIDEST_TIMELINE = 100


def print_run(result: RunRecord, console: Console, *, explain: bool = False) -> None:
    """The verdict on the values, the time, each kind's slowest core's pipes, and the findings."""
    params = f" ({assignments(result.params)})" if result.params else ""
    say(console, (headline(result), "bold"), params)
    for index, values in enumerate(value_verdicts(result)):
        say(console, "          " if index else "  values  ", values)
    if result.cycles:
        say(
            console,
            "  time    ",
            (f"{result.cycles:,} cycles", "bold"),
            f" = {result.cycles / result.timeline.clock_mhz:,.2f} {microseconds(console)}",
            f"; {result.task_us:,.2f} {microseconds(console)} with the launch",
        )
        if likely := time_range(result):
            say(
                console, f"  range   {likely} {microseconds(console)} on a card, four times in five"
            )
        if result.incomplete:
            say(console, "          ", (f"The time is incomplete: {result.incomplete}.", "yellow"))
    if result.sample and result.cycles:
        _print_sample(result.sample, console)
    for assumption in result.assumptions:
        say(console, "  assumed ", (assumption, "yellow"))
    if result.tiling:
        say(console, "  tiling  ", assignments(result.tiling))
    for index, line in enumerate(tiling_lines(result.matmul_tilings)):
        say(console, "          " if index else "  Matmul  ", line)
    for name, used, capacity in shown_memories(result):
        sizes = f"{kibibytes(used)} of {kibibytes(capacity)}"
        say(console, f"  {name:<7} {sizes} ({used / capacity:.0%})")
    if result.cycles:
        for core in slowest_by_kind(result.timeline).values():
            console.print()
            _print_timeline(result.timeline, core, console)
        _print_limit(result, console, explain)
    for advice in result.advice:
        console.print()
        _print_advice(advice, console)
    if result.findings:
        console.print()
        print_findings(result.findings, console, result.timeline)
    for pieces in debugger_lines(result):
        say(console, *pieces)
    if result.has_errors:
        console.print()
        say(console, ("The kernel has errors, so its timing is not to be trusted.", "red"))


def _print_sample(sample: Sample, console: Console) -> None:
    if not sample.is_partial:
        say(console, "  sample  100% of the instructions, so the estimate is the full run's time")
        return
    share = f"{100 * sample.share:.2g}%"
    say(console, f"  sample  The time is an estimate from {share} of the instructions;")
    say(console, f"          {sample.basis}.")
    for doubt in sample.doubts:
        say(console, "          ", (f"The sample may not stand for the whole: {doubt}.", "yellow"))
    say(console, "          All that follows is about the sample alone.")


def print_findings(
    findings: Iterable[Finding], console: Console, timeline: Timeline | None = None
) -> None:
    """Each finding as a compiler would word it, errors first."""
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
            places = dict.fromkeys(f"{PurePath(m.file).name}:{m.line}" for m in echo.locations)
            at = f" ({', '.join(places)})" if places else ""
            say(console, (f"  so [{echo.rule}]: {echo.summary}{at}", "dim"))
        for number, line in enumerate(finding.fix.splitlines()):
            say(console, ("       " if number else "  fix: ", "green"), line)


def say(console: Console, *parts: str | tuple[str, str]) -> None:
    """Print one line of (text, style) parts: never as markup, and unbroken so that grep works."""
    line = Text()
    for part in parts:
        text, style = (part, "") if isinstance(part, str) else part
        line.append(printable(text, console.encoding), style)
    line.rstrip()
    console.print(line, soft_wrap=True)


def microseconds(console: Console) -> str:
    return "us" if console.options.ascii_only else "µs"


def value_verdicts(result: RunRecord) -> list[tuple[str, str]]:
    if not result.values:
        return [(f"not computed ({'an estimate' if result.estimated else 'timing only'})", "")]
    if not result.comparisons:
        return [("not compared" if result.has_errors else "no reference to compare with", "")]
    return [_verdict(comparison) for comparison in result.comparisons]


def _verdict(comparison: Comparison) -> tuple[str, str]:
    name, elements = comparison.name, counted(comparison.elements, "element")
    error = f"largest error {comparison.max_error:.3g}"
    used = (
        "" if comparison.atol is None else f"; rtol {comparison.rtol:g}, atol {comparison.atol:g}"
    )
    if comparison.wrong:
        wrong = f"{comparison.wrong:,} of {elements}"
        return f"{name} differs from the reference in {wrong}{used}", "red"
    if comparison.exact:
        return f"{name} matches the reference, bit-exact ({elements}){used}", "green"
    return f"{name} matches the reference within tolerance ({elements}, {error}){used}", "green"


def _print_timeline(timeline: Timeline, index: int, console: Console) -> None:
    """One row a pipe. The darker a character, the busier the pipe in that slice of time."""
    core, usage = timeline.cores[index], core_usage(timeline, index)
    # Every kind of core gets the same margin and the same scale, so that their rows line up.
    pipes = all_pipes(timeline)
    cycles = timeline.cores[timeline.slowest].cycles
    stage_width = max(len(pipe.stage) for pipe in pipes)
    names = {pipe: f"{pipe.stage:<{stage_width}} {pipe.name}" for pipe in pipes}
    name_width = max(map(len, names.values()))
    labels = {
        pipe: f"  {names[pipe]:<{name_width}} {usage[pipe].busy_ratio:4.0%} " for pipe in usage
    }
    margin = max(map(len, labels.values()))
    width = min(max(console.width - margin - 1, 1), WIDEST_TIMELINE)
    edges = np.linspace(core.start, core.start + cycles, width + 1)
    shades = ASCII_SHADES if console.options.ascii_only else SHADES

    which = core_name(timeline, index) if len(timeline.cores) > 1 else ""
    end = f"{cycles:,} cycles"
    axis = "0" + end.rjust(width - 1) if width > len(end) + 1 else ""
    say(console, (f"  {which:<{name_width}} busy {axis}", "dim"))
    for pipe in usage:
        spans, style = on_pipe(core.spans, pipe.number), PIPE_STYLES[pipe.number % len(PIPE_STYLES)]
        busy = coverage(spans["start"], spans["end"], edges)
        levels = np.digitize(busy, SHADE_LIMITS, right=True)
        say(
            console,
            (labels[pipe], "bold" if pipe is busiest(usage) else ""),
            *((shades[level], style if level else "dim") for level in levels),
        )


def _print_limit(result: RunRecord, console: Console, explain: bool) -> None:
    limit = find_limit(result.timeline, result.advice)
    if not limit.cycles:
        return
    if sentences := verdict(result, limit):
        console.print()
    for index, sentence in enumerate(sentences):
        say(console, "          " if index else "  verdict ", sentence)
    if explain:
        for line in explanation(result.timeline, limit, console.encoding):
            say(console, line)


def _on_cores(cores: tuple[int, ...], timeline: Timeline | None) -> str:
    if not cores:
        return ""
    others = f", and {len(cores) - 1} more" if len(cores) > 1 else ""
    # A run that ended before it was timed has none of its cores in the timeline.
    if timeline and cores[0] < len(timeline.cores):
        return f" ({core_name(timeline, cores[0])}{others})"
    return f" (core {cores[0]}{others})"


def _print_advice(advice: Advice, console: Console) -> None:
    say(console, (f"advice[{advice.kind}]", "bold cyan"), (f": {advice.summary}", "bold"))
    _print_marks(advice, console)
    say(console, ("  fix: ", "green"), advice.fix)
    amount = f"{advice.gain_us:,.2f} {microseconds(console)}"
    say(console, ("  gain: ", "green"), f"{advice.saving} of the task time ({amount})")


def _print_marks(finding: Finding | Advice, console: Console) -> None:
    """Place, code and note, in columns. A file goes by its name unless another shares it."""
    files = {mark.file for mark in finding.locations}
    names = {file: PurePath(file).name for file in files}
    if len(set(names.values())) < len(files):
        names = {file: file for file in files}
    places = _aligned([f"{names[mark.file]}:{mark.line}" for mark in finding.locations], console)
    codes = _aligned([mark.code for mark in finding.locations], console)
    for place, code, mark in zip(places, codes, finding.locations, strict=True):
        say(console, (f"  {place}", "cyan"), f"  {code}" if code else "", f"   {mark.note}")


def _aligned(cells: list[str], console: Console) -> list[str]:
    cells = [printable(cell, console.encoding) for cell in cells]
    width = max(map(cell_len, cells), default=0)
    return [cell + " " * (width - cell_len(cell)) for cell in cells]
