"""The `compare` command."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aicore_sim.analysis.ranking import best_row
from aicore_sim.base.errors import UsageError
from aicore_sim.base.output_file import replacing
from aicore_sim.cli import files, options, parsing, report, streams
from aicore_sim.cli.strict import apply_strict, with_warnings_failed
from aicore_sim.studies.edges.trials import smallest_failure, try_edge_shapes
from aicore_sim.studies.sweep.grid import Sweep
from aicore_sim.studies.sweep.running import run_points
from aicore_sim.targets.arguments.tensors import TensorSource
from aicore_sim.views.result import Result

_FORMATS = ("csv", "json", *files.FIGURE_FORMATS)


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
    fixed = replace(common, chip=None, cores=None, params=None, inputs=None, attributes=None)
    settings, bindings = fixed.settings(), fixed.bindings(outputs)
    if any(sink.path for sink in bindings.outputs.values()):
        raise UsageError("compare writes no tensors; --output only states one, as float16[8,2048]")
    formats = {path: files.format_of(path, _FORMATS) for path in out or ()}
    if panel and set(formats.values()).isdisjoint(files.FIGURE_FORMATS):
        raise UsageError("--panel needs a figure to draw, as in -o rows.png")
    sources = [*targets, *(against or ())]
    files.check_destinations(sources, bindings, common, *formats)

    sweep = _sweep(targets, against, common)
    points = sweep.points(bindings, settings)
    with streams.stdout_reserved(common.as_json):
        if edge_shapes:
            sweep.target.following_shape(points[0].bindings)  # as in `run`
        rows, tried, interruption = run_points(
            points, try_edge_shapes if edge_shapes else None, jobs=jobs, scheduler=scheduler
        )
    trials = [trial._replace(run=row) for row, trial in tried]
    trials = with_warnings_failed(trials) if strict else trials
    verdict = apply_strict(strict, rows, trials=trials)
    best = best_row(rows)
    correct = any(row.ok for row in rows)
    ok = correct and verdict.ok and smallest_failure(trials) is None and not interruption
    more = verdict.json_keys | (report.edge_keys(trials) if edge_shapes else {})
    if interruption:
        streams.print_note(interruption)
        more["interrupted"] = True
        if not rows:  # leave the files of an earlier sweep as they are
            if common.as_json:
                print(report.json_report(ok, best=None, **more))
            return streams.INTERRUPTED

    files.write_rows(rows, best, common)
    for path in formats:
        _write(path, rows, best, panel, lambda: report.comparison_report(ok, rows, best, **more))
    if common.as_json:
        print(report.comparison_report(ok, rows, best, **more))
    else:
        report.print_rows(rows, best)
        report.print_edge_trials(trials, rows)
        verdict.print()
    if interruption:
        return streams.INTERRUPTED
    return 0 if ok else 1


def _sweep(targets: list[str], against: list[str] | None, common: options.Common) -> Sweep:
    """The target's own sweep, if it is one, with the lists of the command line laid over it."""
    from aicore_sim.studies.sweep.file import open_sweep
    from aicore_sim.studies.sweep.versions import find_versions

    sweep = open_sweep(targets)
    inputs = {
        name: [TensorSource.parse(text) for text in texts]
        for name, texts in parsing.named_lists("--input", common.inputs).items()
    }
    counts = [
        parsing.whole_number("--cores", n) for n in parsing.split_list("--cores", common.cores)
    ]
    return replace(
        sweep,
        params={**sweep.params, **parsing.named_lists("-p", common.params)},
        inputs={**sweep.inputs, **inputs},
        attributes={**sweep.attributes, **parsing.named_lists("--attr", common.attributes)},
        chips=parsing.split_list("--chip", common.chip) or sweep.chips,
        cores=counts or sweep.cores,
        l2=None if common.l2 else sweep.l2,
        against=find_versions(against) if against else sweep.against,
    )


def _write(
    path: Path, rows: list[Result], best: int | None, panel: str | None, as_json: Callable[[], str]
) -> None:
    from aicore_sim.views.comparison.data import comparison_csv

    kind = files.format_of(path, _FORMATS)
    if kind in files.FIGURE_FORMATS:
        files.write_figure(report.comparison_figure(rows, best, panel), path)
        return
    with replacing(path, "w") as file:
        file.write(comparison_csv(rows, best) if kind == "csv" else as_json() + "\n")
