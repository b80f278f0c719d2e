"""The time limit of a whole program, which may launch for ever or never get to a launch."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from aicore_sim.base.phrases import counted
from aicore_sim.report.finding import Finding, Mark
from aicore_sim.run.settings import TIMEOUT_FIX, Settings
from aicore_sim.run.watchdog import Runaway
from aicore_sim.views.result import Result

_TIMEOUTS = 5
"""A program gets this many times as long as a kernel, by the clock."""
_LAUNCHES_KEPT = 10

_running: list["Stopwatch"] = []


@contextmanager
def stopwatches_paused() -> Iterator[None]:
    """Around a build, which is the simulator's work and not the program's."""
    watches, began = _running[:], time.monotonic()
    for watch in watches:
        watch.builds += 1
    try:
        yield
    finally:
        for watch in watches:
            watch.started += time.monotonic() - began
            watch.builds -= 1


class Stopwatch:
    """It leaves out builds and the longest launch, which has a limit of its own."""

    def __init__(self, settings: Settings) -> None:
        self.seconds = _TIMEOUTS * settings.seconds_allowed
        self.started = time.monotonic()
        self.builds = 0
        """Those under way."""
        self._launched: float | None = None
        self._longest = 0.0

    def __enter__(self) -> None:
        _running.append(self)

    def __exit__(self, *_: object) -> None:
        _running.remove(self)

    def begin_launch(self) -> None:
        if self.has_run_out():
            raise Runaway
        self._launched = self._elapsed()

    def end_launch(self) -> None:
        if self._launched is not None:
            self._longest = max(self._longest, self._elapsed() - self._launched)
        self._launched = None

    def has_run_out(self) -> bool:
        """Never during a build or a launch."""
        is_waiting = self.builds > 0 or self._launched is not None
        return not is_waiting and self._elapsed() - self._longest > self.seconds

    def stop(self, results: list[Result], *marks: Mark) -> Finding:
        """The finding. Only the first few of the `results` stay, and the first that failed."""
        summary = f"the program is still running after {counted(self.seconds, 'second')}"
        if len(results) > _LAUNCHES_KEPT:
            summary += f" and {len(results):,} launches, of which the first are shown"
            failed = [result for result in results[_LAUNCHES_KEPT:] if not result.ok]
            results[_LAUNCHES_KEPT:] = failed[:1]
        return Finding("timeout", "error", summary, marks, TIMEOUT_FIX)

    def _elapsed(self) -> float:
        return time.monotonic() - self.started
