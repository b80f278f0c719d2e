"""The commands. Each returns its exit status, and imports only the views that it uses."""

import ast
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aicore_sim.analysis.ranking import best_row
from aicore_sim.arch.chip import bundled_chips, load_chip
from aicore_sim.base import progress
from aicore_sim.base.errors import UsageError
from aicore_sim.base.output_file import replacing
from aicore_sim.cli import files, options, report
from aicore_sim.cli.strict import judge, with_warnings_failed
from aicore_sim.report.lineage import require_subject
from aicore_sim.studies.edges.trials import smallest_failure, try_edge_shapes
from aicore_sim.studies.sweep import Point, run_points
from aicore_sim.targets import Bindings, Outcome, bundled_kernels, find_target
from aicore_sim.targets.tensors import TensorSource
from aicore_sim.views.result import Result, load_runs


@options.with_common
def run(
    common: options.Common,
    targets: options.Targets,
    outputs: options.Outputs = None,
    explain: options.Explain = False,
    edge_shapes: options.EdgeShapes = False,
    strict: options.Strict = False,
    why: options.Why = None,
    watch: options.Watch = None,
) -> int:
    """Simulate, check and summarise a kernel.

    A .py file without a `case` function runs as a program, with the arguments that follow --.
    """
    settings, bindings = common.settings(), common.bindings(outputs)
    settings = replace(settings, why=why, watch=tuple(watch or ()))
    files.check_destinations(targets, bindings, common.trace, common.save, common.html)
    files.check_folder(common.msprof)
    with report.stdout_reserved(common.as_json), progress.shown():
        point = Point(find_target(targets), bindings, settings)
        if edge_shapes:
            point.target.following_shape(bindings)  # refuses now what it would after the run
        outcome = point.run()
        require_subject(result.lineage_of for result in outcome.results)
        trials = try_edge_shapes(point, outcome) if edge_shapes else []
    if not outcome.results and not outcome.findings:
        report.print_note(f"{point.target.name} ran to its end, but launched no kernel")
    files.write_tensors(outcome, bindings)
    files.write_timelines(outcome.results, common.trace, common.save, common.msprof)
    files.write_page(outcome, common.html)
    trials = with_warnings_failed(trials) if strict else trials
    objections = judge(strict, outcome.results, outcome.findings, trials)
    ok = outcome.ok and objections.ok and smallest_failure(trials) is None
    if common.as_json:
        more = objections.json_keys | (report.edge_keys(trials) if edge_shapes else {})
        print(report.json_report(ok, outcome.results, outcome.findings, **more))
    else:
        report.print_outcome(outcome, as_json=False, explain=explain)
        report.print_edge_trials(trials, outcome.results)
        objections.print()
    return 0 if ok else 1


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
    files.check_destinations(targets, bindings, out, common.trace, common.save, common.html)
    files.check_folder(common.msprof)
    shown = None if show_cores is None else options.core_ranges(show_cores)
    cycles = None if window is None else options.cycle_window(window)

    path = Path(targets[0])
    if len(targets) == 1 and path.is_file() and is_saved_run(path):
        if bindings != Bindings() or settings != options.Common(common.context).settings():
            raise UsageError(
                f"{path} is a saved run, which is not simulated again; choose what to draw "
                "with --run, --show-cores and --window"
            )
        outcome = Outcome(load_runs(path))
    else:
        with report.stdout_reserved(common.as_json), progress.shown():
            outcome = find_target(targets).run(bindings, settings)
    files.write_tensors(outcome, bindings)
    files.write_timelines(outcome.results, common.trace, common.save, common.msprof)
    files.write_page(outcome, common.html)

    result = _choose_run(outcome.results, index) if out else None
    if out and result and (result.ok or result.cycles):
        from aicore_sim.views.figures.timeline import plot_timeline

        figure = plot_timeline(result, cores=_choose_cores(result, shown), window=cycles)
        files.write_figure(figure, out)
    elif out:
        report.print_note(f"{out} is not written, because nothing was timed")
    objections = judge(strict, outcome.results, outcome.findings)
    ok = outcome.ok and objections.ok
    if common.as_json:
        print(report.json_report(ok, outcome.results, outcome.findings, **objections.json_keys))
    else:
        report.print_outcome(outcome, as_json=False, explain=explain)
        objections.print()
    return 0 if ok else 1


def _choose_run(results: list[Result], index: int | None) -> Result | None:
    if not results:
        return None
    if index is None and len(results) > 1:
        report.print_note(f"drawing the first of {len(results)} runs; --run chooses another")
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


@options.with_common
def compare(
    common: options.Common,
    targets: Annotated[
        list[str],
        Argument(metavar="TARGET", help="A kernel as for run, or a sweep's file or name."),
    ],
    out: Annotated[
        list[Path] | None,
        Option(
            "-o", "--out", metavar="FILE", help="A .csv, .json, .png, .svg or .pdf; repeatable."
        ),
    ] = None,
    outputs: Annotated[
        list[str] | None,
        Option("--output", metavar="NAME=TYPE[SHAPE]", help="State an output's type and shape."),
    ] = None,
    against: options.Against = None,
    panel: options.Panel = None,
    edge_shapes: options.EdgeShapes = False,
    strict: options.Strict = False,
    jobs: Annotated[
        int | None,
        Option("-j", "--jobs", metavar="N", help="Processes (one a core; 1 for a program)."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
) -> int:
    """Run a grid of configurations and mark the best.

    -p, --input, --attr, --chip and --cores take lists, as in -p buffers=1,2,3, and override a
    sweep file's.
    """
    from aicore_sim.studies.sweep.file import open_sweep
    from aicore_sim.studies.sweep.versions import find_versions
    from aicore_sim.views.comparison.data import comparison_csv

    fixed = replace(common, chip=None, cores=None, params=None, inputs=None, attributes=None)
    settings, bindings = fixed.settings(), fixed.bindings(outputs)
    if any(sink.path for sink in bindings.outputs.values()):
        raise UsageError("compare writes no tensors; --output only states one, as float16[8,2048]")
    formats = {
        path: files.format_of(path, ("csv", "json", *files.FIGURE_FORMATS)) for path in out or ()
    }
    if panel and set(formats.values()).isdisjoint(files.FIGURE_FORMATS):
        raise UsageError("--panel needs a figure to draw, as in -o rows.png")
    sources = [*targets, *(against or ())]
    files.check_destinations(sources, bindings, *formats, common.trace, common.save, common.html)
    files.check_folder(common.msprof)

    sweep = open_sweep(targets)
    inputs = {
        name: [TensorSource.parse(text) for text in texts]
        for name, texts in options.lists("--input", common.inputs).items()
    }
    counts = [
        options.whole_number("--cores", n) for n in options.split_list("--cores", common.cores)
    ]
    sweep = replace(
        sweep,
        params={**sweep.params, **options.lists("-p", common.params)},
        inputs={**sweep.inputs, **inputs},
        attributes={**sweep.attributes, **options.lists("--attr", common.attributes)},
        chips=options.split_list("--chip", common.chip) or sweep.chips,
        cores=counts or sweep.cores,
        l2=None if common.l2 else sweep.l2,
        against=find_versions(against) if against else sweep.against,
    )
    points = sweep.points(bindings, settings)
    with report.stdout_reserved(common.as_json):
        if edge_shapes:
            sweep.target.following_shape(points[0].bindings)  # as in `run`
        rows, tried, interruption = run_points(
            points, try_edge_shapes if edge_shapes else None, jobs=jobs, scheduler=scheduler
        )
    trials = [trial._replace(run=row) for row, trial in tried]
    trials = with_warnings_failed(trials) if strict else trials
    objections = judge(strict, rows, trials=trials)
    best = best_row(rows)
    correct = any(row.ok for row in rows)
    ok = correct and objections.ok and smallest_failure(trials) is None and not interruption
    more = objections.json_keys | (report.edge_keys(trials) if edge_shapes else {})
    if interruption:
        report.print_note(interruption)
        more["interrupted"] = True
        if not rows:  # leave the files of an earlier sweep as they are
            if common.as_json:
                print(report.json_report(ok, best=None, **more))
            return report.INTERRUPTED

    files.write_timelines(rows, common.trace, common.save, common.msprof)
    files.write_comparison_page(rows, best, common.html)
    for path, kind in formats.items():
        if kind == "csv":
            with replacing(path, "w") as file:
                file.write(comparison_csv(rows, best))
        elif kind == "json":
            with replacing(path, "w") as file:
                print(report.comparison_report(ok, rows, best, **more), file=file)
        else:
            files.write_figure(report.comparison_figure(rows, best, panel), path)
    if common.as_json:
        print(report.comparison_report(ok, rows, best, **more))
    else:
        report.print_rows(rows, best)
        report.print_edge_trials(trials, rows)
        objections.print()
    if interruption:
        return report.INTERRUPTED
    return 0 if ok else 1


def list_bundled(as_json: options.Json = False) -> int:
    """List the bundled kernels, chips and sweeps."""
    from aicore_sim.studies.sweep.file import bundled_sweeps

    chips = [load_chip(name) for name in bundled_chips()]
    sections = {
        "kernels": {name: _summary(path) for name, path in bundled_kernels().items()},
        "chips": {
            chip.name: f"{chip.cores} vector cores at {chip.clock_mhz:g} MHz, "
            f"{chip.ub_bytes / 2**10:g} KiB of UB each, {chip.l2_bytes / 2**20:g} MiB of L2"
            for chip in chips
        },
        "sweeps": {
            name: _first_line(path.read_text(encoding="utf-8")).removeprefix("# ")
            for name, path in bundled_sweeps().items()
        },
    }
    if as_json:
        print(report.json_report(True, (), (), **sections))
        return 0
    width = max(len(name) for entries in sections.values() for name in entries)
    for title, entries in sections.items():
        print(title.capitalize())
        for name, summary in entries.items():
            print(f"  {name:{width}}  {summary}")
    return 0


def _summary(kernel: Path) -> str:
    if kernel.is_dir():
        [source] = kernel.glob("op_kernel/*.cpp")
        return _first_line(source.read_text(encoding="utf-8")).removeprefix("// ")
    return _first_line(ast.get_docstring(ast.parse(kernel.read_bytes())) or "")


def _first_line(text: str) -> str:
    return text.partition("\n")[0]
