"""The work on one point, which is the same in whichever process it is done."""

import linecache
import signal
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from aicore_sim.analysis.breakdown import find_breakdown
from aicore_sim.base.errors import TooLargeError
from aicore_sim.report.finding import Finding
from aicore_sim.report.result import is_timed
from aicore_sim.run.untimed import untimed_result
from aicore_sim.studies.sweep.grid import Point
from aicore_sim.targets.python.case_file import PythonCase
from aicore_sim.targets.target import Outcome, RefusedError

PATIENCE_SECONDS = 1.0
"""How long a sweep runs in one process before it is worth starting more."""

FollowUp = Callable[[Point, Outcome], Sequence[Any]]
"""Further runs of a point, which depend on what it gave."""


class JobResult(NamedTuple):
    outcome: Outcome
    trials: Sequence[Any] = ()
    refusal: RefusedError | None = None


class Job(NamedTuple):
    point: Point
    follow_up: FollowUp | None
    later: Sequence[Mapping[str, str]] = ()
    """The parameters of later points. The first job checks them, so that a typing error ends the
    sweep early."""

    def run(self) -> JobResult:
        point = self.point
        if self.later and not point.baseline and isinstance(point.target, PythonCase):
            point.target.check_values(self.later, point.settings)
        try:
            outcome = point.run()
        except RefusedError as refusal:
            return JobResult(self._untimed(refusal.params, refusal.finding), refusal=refusal)
        except TooLargeError as error:
            too_large = RefusedError(str(error), point.bindings.reported)
            return JobResult(self._untimed(too_large.params, too_large.finding), refusal=too_large)
        trials = self.follow_up(point, outcome) if self.follow_up else ()
        for result in outcome.results:
            result.outputs = {}  # no row shows them, and they would cross between processes
            if is_timed(result):
                result.breakdown = find_breakdown(result)
        return JobResult(Outcome(outcome.results, outcome.findings), trials)

    def lost(self, how: str) -> JobResult:
        """Stand in for the answer that a dead worker never gave."""
        summary = f"the worker that ran this configuration {how}"
        crash = Finding("crash", "error", summary)
        return JobResult(self._untimed(self.point.bindings.reported, crash))

    def _untimed(self, params: dict[str, Any], finding: Finding) -> Outcome:
        point = self.point
        return Outcome([untimed_result(point.target.name, params, [finding], point.settings)])


def remember_lines(lines: Mapping[str, list[str]]) -> None:
    """Give this process the text of sources that have no file, which findings quote."""
    linecache.cache.update({name: (0, None, text, name) for name, text in lines.items()})


def describe_exit(code: int | None) -> str:
    if code is None:
        return "died"
    return f"died: {signal.strsignal(-code)}" if code < 0 else f"exited with status {code}"
