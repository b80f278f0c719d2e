"""What --edge-shapes adds to the report."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from rich.console import Console

from aicore_sim.base.phrases import shape_text
from aicore_sim.studies.edges.trials import Trial, smallest_failure
from aicore_sim.views.comparison.settings import configurations
from aicore_sim.views.exports.json import finding_entry
from aicore_sim.views.result import Result
from aicore_sim.views.terminal.console import say
from aicore_sim.views.terminal.findings import print_findings
from aicore_sim.views.wording import assignments


def json_keys(trials: Sequence[Trial]) -> dict[str, Any]:
    smallest = smallest_failure(trials)
    shapes = [_entry(trial) for trial in trials]
    return {"edge_shapes": {"shapes": shapes, "smallest_failure": smallest and _entry(smallest)}}


def print_trials(trials: Sequence[Trial], runs: Sequence[Result], screen: Console) -> None:
    names = [f" ({assignments(each)})" if each else "" for each in configurations(runs)[1]]
    shape_width = max(len(shape_text(trial.shape)) for trial in trials)
    reason_width = max(len(trial.reason) for trial in trials)
    for run, group in groupby(trials, lambda trial: trial.run):
        screen.line()
        say(screen, (f"Edge shapes{names[run]}", "bold"))
        for trial in group:
            start = f"  {shape_text(trial.shape):>{shape_width}}  {trial.reason:{reason_width}}  "
            say(screen, start, _verdict(trial))
    screen.line()
    if smallest := smallest_failure(trials):
        title = (
            f"The smallest shape that fails is {shape_text(smallest.shape)}{names[smallest.run]}:"
        )
        say(screen, (title, "bold red"))
        if set(smallest.inputs.values()) - {smallest.shape}:
            shapes = (f"{name} is {shape_text(shape)}" for name, shape in smallest.inputs.items())
            say(screen, ", ".join(shapes))
        print_findings(smallest.findings, screen)
    else:
        refused = sum(trial.verdict == "refused" for trial in trials)
        rest = f"; {refused} of {len(trials)} are refused" if refused else ""
        say(screen, (f"No edge shape fails{rest}.", "green"))


def _entry(trial: Trial) -> dict[str, Any]:
    return trial._asdict() | {"findings": [finding_entry(each) for each in trial.findings]}


def _verdict(trial: Trial) -> tuple[str, str]:
    if trial.verdict == "refused":
        return f"refused: {trial.findings[0].summary}", "yellow"
    if trial.verdict == "ok":
        return "ok", "green"
    rules = dict.fromkeys(each.rule for each in trial.findings if each.severity == "error")
    return f"fails: {', '.join(rules)}", "red"
