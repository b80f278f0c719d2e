"""Running a grid's points, here or elsewhere, and putting their rows back in order."""

import sys
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from aicore_sim.base.errors import UsageError
from aicore_sim.studies.sweep.grid import Point
from aicore_sim.studies.sweep.job import PATIENCE_SECONDS, FollowUp, Job, JobResult
from aicore_sim.views.result import Result


class Finished(NamedTuple):
    rows: list[Result]
    trials: list[tuple[int, Any]]
    """The results of the follow-up, each with the index of its point's first row."""
    interruption: str
    """How far the sweep had come, if Ctrl-C ended it."""


def run_points(
    points: Sequence[Point],
    follow_up: FollowUp | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Finished:
    """Run all the points, or those that finish before Ctrl-C.

    A grid often has corners that the kernel refuses. Each is a row that says so, unless the kernel
    refuses them all: then the input is wrong.
    """
    if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
        raise UsageError(f"jobs must be 1 or more, not {jobs!r}")
    if jobs is not None and scheduler is not None:
        raise UsageError("give jobs or a scheduler, not both: a cluster has its own workers")
    first, *rest = points
    work = [Job(first, follow_up, _new_values(points)), *(Job(point, follow_up) for point in rest)]
    answers: dict[int, JobResult] = {}
    interruption = ""
    try:
        with _progress(len(work)) as advance, closing(_answers(work, jobs, scheduler)) as arriving:
            for index, answer in arriving:
                answers[index] = answer
                advance()
    except KeyboardInterrupt:
        interruption = f"interrupted after {len(answers)} of {len(work)} configurations"

    finished = Finished([], [], interruption)
    refusals = []
    places: dict[int, range] = {}
    for index, (outcome, trials, refusal) in sorted(answers.items()):
        point, start = points[index], len(finished.rows)
        rows = point.rows(outcome)
        places[index] = range(start, start + len(rows))
        # Programs are held against each other launch by launch.
        for row, place in zip(rows, places.get(index - point.rank, ()), strict=False):
            row.baseline = place if point.rank else None
        finished.trials.extend((start, trial) for trial in trials)
        finished.rows.extend(rows)
        if refusal:
            refusals.append(refusal)
    if refusals and len(refusals) == len(points):
        raise refusals[0]
    return finished


def _new_values(points: Sequence[Point]) -> list[Mapping[str, str]]:
    """The parameters of each point after the first that brings a value not seen before."""
    seen, found = set(points[0].bindings.params.items()), []
    for bindings in (point.bindings for point in points):
        if not seen.issuperset(bindings.params.items()):
            seen.update(bindings.params.items())
            found.append(bindings.resolved().params)
    return found


def _answers(
    work: Sequence[Job], jobs: int | None, scheduler: str | None
) -> Generator[tuple[int, JobResult], None, None]:
    """Each job's index and answer, as they finish. Closing this stops the workers."""
    if scheduler is not None:
        try:
            from aicore_sim.studies.sweep.cluster import on_cluster
        except ImportError:
            raise UsageError("a scheduler needs Dask: pip install 'aicore-sim[dask]'") from None
        yield from on_cluster(work, scheduler)
        return
    # A fork is ready in milliseconds, but torch's thread pool hangs in one.
    fork = sys.platform == "linux" and "torch" not in sys.modules
    patience = 0 if fork or jobs else PATIENCE_SECONDS
    # A program's runs share the current folder's files, so by default they take turns.
    point = work[0].point
    count = 1 if jobs is None and point.target.is_program(point.bindings) else jobs
    started = time.monotonic()
    for index, job in enumerate(work):
        if jobs != 1 and len(work) - index > 1 and time.monotonic() - started >= patience:
            from aicore_sim.studies.sweep.workers import in_workers

            yield from in_workers(work, index, count, fork)
            return
        yield index, job.run()


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    with Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        # A forked worker must inherit neither a drawing thread's lock nor a redirected stream.
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.update(task, advance=1, refresh=True)
