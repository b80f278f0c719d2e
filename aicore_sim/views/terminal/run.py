"""One run's report."""

import numpy as np
from rich.console import Console

from aicore_sim.analysis.kinds import all_pipes, slowest_by_kind
from aicore_sim.analysis.limit import find_limit
from aicore_sim.base.phrases import counted
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.result import Comparison, RunRecord
from aicore_sim.report.sample import Sample
from aicore_sim.views.terminal.console import microseconds, say
from aicore_sim.views.terminal.explain import explanation_lines
from aicore_sim.views.terminal.findings import print_advice, print_findings
from aicore_sim.views.terminal.lineage import debugger_lines
from aicore_sim.views.terminal.tilings import tiling_lines
from aicore_sim.views.usage import busiest, core_usage, coverage, on_pipe, shown_memories
from aicore_sim.views.verdict import verdict
from aicore_sim.views.wording import assignments, core_name, headline, kibibytes, time_range

PIPE_STYLES = ("white", "blue", "yellow", "green", "magenta", "cyan", "red")
"""By a pipe's number, and round again if there are more pipes."""
# From an idle slice of time to a busy one.
SHADES = "·░▒▓█"
ASCII_SHADES = ".:-=#"
SHADE_LIMITS = (0, 0.35, 0.65, 0.95)  # work never rounds down to idle, however brief it is
WIDEST_TIMELINE = 100


def print_run(result: RunRecord, console: Console, *, explain: bool = False) -> None:
    """Print the verdict on the values, the time, the pipes' timelines, the advice and the
    findings."""
    params = f" ({assignments(result.params)})" if result.params else ""
    say(console, (headline(result), "bold"), params)
    for index, values in enumerate(value_verdicts(result)):
        say(console, "          " if index else "  values  ", values)
    if result.cycles:
        _print_time(result, console)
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
        print_advice(advice, console)
    if result.findings:
        console.print()
        print_findings(result.findings, console, result.timeline)
    for pieces in debugger_lines(result):
        say(console, *pieces)
    if result.has_errors:
        console.print()
        say(console, ("The kernel has errors, so its timing is not to be trusted.", "red"))


def _print_time(result: RunRecord, console: Console) -> None:
    us = microseconds(console)
    say(
        console,
        "  time    ",
        (f"{result.cycles:,} cycles", "bold"),
        f" = {result.cycles / result.timeline.clock_mhz:,.2f} {us}",
        f"; {result.task_us:,.2f} {us} with the launch",
    )
    if likely := time_range(result):
        say(console, f"  range   {likely} {us} on a card, four times in five")
    if result.incomplete:
        say(console, "          ", (f"The time is incomplete: {result.incomplete}.", "yellow"))
    if result.sample:
        _print_sample(result.sample, console)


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
        for line in explanation_lines(result.timeline, limit, console.encoding):
            say(console, line)
