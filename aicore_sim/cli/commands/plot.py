"""The `plot` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aicore_sim.base import progress
from aicore_sim.base.errors import UsageError
from aicore_sim.cli import files, options, parsing, report, streams
from aicore_sim.cli.strict import apply_strict
from aicore_sim.report.result import has_timeline
from aicore_sim.targets import find_target
from aicore_sim.targets.target import Bindings, Outcome
from aicore_sim.views.result import Result, load_runs


@options.with_common
def plot(
    common: options.Common,
    targets: Annotated[
        list[str], Argument(metavar="TARGET", help="A kernel as for run, or a saved run.")
    ],
    out: Annotated[
        Path | None, Option("-o", "--out", metavar="FILE", help="A .png, .svg or .pdf.")
    ] = None,
    show_cores: Annotated[
        str | None, Option(metavar="LIST", help="The cores to draw, such as 0,4-7.")
    ] = None,
    window: Annotated[
        str | None, Option(metavar="START:END", help="The cycles to draw; either may be left out.")
    ] = None,
    index: Annotated[
        int | None, Option("--run", metavar="N", help="Which of several runs to draw, from 0.")
    ] = None,
    outputs: options.Outputs = None,
    explain: options.Explain = False,
    strict: options.Strict = False,
) -> int:
    """Draw the timeline of a kernel or a saved run."""
    from aicore_sim.views.exports.saved_run import is_saved_run

    settings, bindings = common.settings(), common.bindings(outputs)
    if out:
        files.format_of(out, files.FIGURE_FORMATS)
    elif not common.html:
        raise UsageError("plot needs a file to write: -o for a figure, or --html for a page")
    elif show_cores or window or index is not None:
        raise UsageError("--show-cores, --window and --run need a figure to draw, as in -o run.png")
    files.check_destinations(targets, bindings, common, out)
    shown = None if show_cores is None else parsing.core_ranges(show_cores)
    cycles = None if window is None else parsing.cycle_window(window)

    path = Path(targets[0])
    if len(targets) == 1 and path.is_file() and is_saved_run(path):
        if bindings != Bindings() or settings != options.Common(common.context).settings():
            raise UsageError(
                f"{path} is a saved run, which is not simulated again; choose what to draw "
                "with --run, --show-cores and --window"
            )
        outcome = Outcome(load_runs(path))
    else:
        with streams.stdout_reserved(common.as_json), progress.shown():
            outcome = find_target(targets).run(bindings, settings)
    files.write_outcome(outcome, bindings, common)

    result = _choose_run(outcome.results, index) if out else None
    if out and result and has_timeline(result):
        from aicore_sim.views.figures.timeline import plot_timeline

        figure = plot_timeline(result, cores=_choose_cores(result, shown), window=cycles)
        files.write_figure(figure, out)
    elif out:
        streams.print_note(f"{out} is not written, because nothing was timed")
    verdict = apply_strict(strict, outcome.results, outcome.findings)
    ok = outcome.ok and verdict.ok
    if common.as_json:
        print(report.json_report(ok, outcome.results, outcome.findings, **verdict.json_keys))
    else:
        report.print_outcome(outcome, explain)
        verdict.print()
    return 0 if ok else 1


def _choose_run(results: list[Result], index: int | None) -> Result | None:
    if not results:
        return None
    if index is None and len(results) > 1:
        streams.print_note(f"drawing the first of {len(results)} runs; --run chooses another")
    if not 0 <= (index or 0) < len(results):
        raise UsageError(f"there is no run {index}: the runs are 0 to {len(results) - 1}")
    return results[index or 0]


def _choose_cores(result: Result, ranges: list[range] | None) -> list[int] | None:
    if ranges is None:
        return None
    count = len(result.timeline.cores)
    if (last := max(cores[-1] for cores in ranges)) >= count:
        raise UsageError(f"there is no core {last}: the run has cores 0 to {count - 1}")
    return sorted({core for cores in ranges for core in cores})
