"""`--strict`, which judges finished runs and changes nothing in how they are simulated."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from aicore_sim.cli import streams
from aicore_sim.report.finding import Finding
from aicore_sim.studies.edges.trials import Trial
from aicore_sim.views.result import Result


class StrictVerdict(NamedTuple):
    rules: list[str] | None
    """The rules whose warnings fail the command. None without --strict."""

    @property
    def ok(self) -> bool:
        return not self.rules

    @property
    def json_keys(self) -> dict[str, Any]:
        return {} if self.rules is None else {"strict": self.rules}

    def print(self) -> None:
        from aicore_sim.views.terminal.console import say

        if self.rules:
            reason = f"Failed by --strict, for the warnings of: {', '.join(self.rules)}."
            screen = streams.console()
            screen.line()
            say(screen, (reason, "red"))


def apply_strict(
    strict: bool,
    results: Sequence[Result],
    findings: Sequence[Finding] = (),
    trials: Sequence[Trial] = (),
) -> StrictVerdict:
    """With `strict`, mark each result as strict. `findings` are those outside any launch."""
    if not strict:
        return StrictVerdict(None)
    found = list(findings)
    for result in results:
        result.strict = True
        found += result.findings
    found += [each for trial in trials if trial.verdict != "refused" for each in trial.findings]
    return StrictVerdict(sorted({each.rule for each in found if each.severity == "warning"}))


def with_warnings_failed(trials: Sequence[Trial]) -> list[Trial]:
    return [t._replace(verdict="failed") if t.verdict == "ok" and t.findings else t for t in trials]
