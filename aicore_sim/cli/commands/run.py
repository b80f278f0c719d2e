"""The `run` command."""

from dataclasses import replace

from aicore_sim.base import progress
from aicore_sim.cli import files, options, report, streams
from aicore_sim.cli.strict import apply_strict, with_warnings_failed
from aicore_sim.report.lineage import require_subject
from aicore_sim.studies.edges.trials import smallest_failure, try_edge_shapes
from aicore_sim.studies.sweep import Point
from aicore_sim.targets import find_target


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
    files.check_destinations(targets, bindings, common)
    with streams.stdout_reserved(common.as_json), progress.shown():
        point = Point(find_target(targets), bindings, settings)
        if edge_shapes:
            point.target.following_shape(bindings)  # refuses now what it would after the run
        outcome = point.run()
        require_subject(result.lineage_of for result in outcome.results)
        trials = try_edge_shapes(point, outcome) if edge_shapes else []
    if not outcome.results and not outcome.findings:
        streams.print_note(f"{point.target.name} ran to its end, but launched no kernel")
    files.write_outcome(outcome, bindings, common)
    trials = with_warnings_failed(trials) if strict else trials
    verdict = apply_strict(strict, outcome.results, outcome.findings, trials)
    ok = outcome.ok and verdict.ok and smallest_failure(trials) is None
    if common.as_json:
        more = verdict.json_keys | (report.edge_keys(trials) if edge_shapes else {})
        print(report.json_report(ok, outcome.results, outcome.findings, **more))
    else:
        report.print_outcome(outcome, explain)
        report.print_edge_trials(trials, outcome.results)
        verdict.print()
    return 0 if ok else 1
