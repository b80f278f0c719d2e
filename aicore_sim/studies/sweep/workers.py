"""Jobs on this machine's cores, through joblib's process executor.

Each worker has an executor of its own. A death breaks a whole executor, so this way it loses one
job, and there is no doubt which.
"""

import faulthandler
import gc
import math
import multiprocessing
import pickle
import re
import signal
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import ExitStack
from typing import Any

from aicore_sim.cxx.runtime.child import die_with_parent
from aicore_sim.studies.sweep.job import (
    PATIENCE_SECONDS,
    Answer,
    Job,
    describe_exit,
    remember_lines,
)

_work: Sequence[Job] = ()
"""In a worker, all of the sweep's jobs. A fork inherits them, so they need not pickle."""


class _Scout(ProcessPoolExecutor):
    """A sweep's first fork. A short sweep ends in it, and never spends the time to load joblib."""

    def __init__(self, *setup: Any) -> None:
        super().__init__(1, multiprocessing.get_context("fork"), _settle, setup)
        self.latest: Future[Answer] | None = None
        self.process: Any = None

    def submit(self, *call: Any) -> Future[Answer]:  # type: ignore[override]
        self.latest = super().submit(*call)
        [self.process] = self._processes.values()
        return self.latest

    def stop(self) -> None:
        if self.latest and not self.latest.done():  # it may have a compiler running
            from joblib.externals.loky.backend.utils import kill_process_tree

            kill_process_tree(self.process)
        elif self.process:
            self.process.kill()
        self.shutdown()


def in_workers(
    work: Sequence[Job], first: int, count: int | None, fork: bool
) -> Iterator[tuple[int, Answer]]:
    """Run the jobs from `first` on, in `count` processes or one for each core."""
    waiting = deque(range(first, len(work)))
    running: dict[Future[Answer], tuple[int, Any]] = {}
    sent: Sequence[Job] | bytes = work
    if not fork:
        from aicore_sim.studies.sweep.pickling import pack

        sent = pack(work)

    def hire() -> Any:
        from joblib.externals import loky

        context = multiprocessing.get_context("fork") if fork else None
        worker = loky.ProcessPoolExecutor(1, context=context, initializer=_settle, initargs=setup)
        ending.callback(worker.shutdown, kill_workers=True)
        return worker

    def assign(worker: Any) -> None:
        try:
            future = worker.submit(_run, waiting[0])
        except BrokenProcessPool:
            assign(hire())
        else:
            running[future] = waiting.popleft(), worker

    def collect(seconds: float = math.inf) -> Iterator[tuple[int, Answer]]:
        deadline = time.monotonic() + seconds
        while running and (left := deadline - time.monotonic()) > 0:
            done = wait(running, min(left, 1), FIRST_COMPLETED).done
            for future in [each for each in running if each in done]:
                index, worker = running.pop(future)
                try:
                    answer = future.result()
                except BrokenProcessPool as error:
                    answer = work[index].lost(describe_exit(_exit_code(worker, error)))
                yield index, answer
                if waiting:
                    assign(worker)

    with ExitStack() as ending:
        scratch = tempfile.TemporaryDirectory(prefix="aicore-sim-", ignore_cleanup_errors=True)
        setup = sent, work[first].point.source_lines(), ending.enter_context(scratch)
        if fork and count is None:
            scout = _Scout(*setup)
            ending.callback(scout.stop)
            assign(scout)
            yield from collect(PATIENCE_SECONDS)
        if waiting:
            from joblib import cpu_count

            for _ in range(min((count or cpu_count()) - len(running), len(waiting))):
                assign(hire())
        yield from collect()


def _exit_code(worker: Any, error: BrokenProcessPool) -> int | None:
    if isinstance(worker, _Scout):
        worker.stop()
        code: int | None = worker.process.exitcode
        return code
    stated = re.search(r"\{\w+\((-?\d+)\)\}", str(error))
    return int(stated[1]) if stated else None


def _settle(work: Sequence[Job] | bytes, lines: dict[str, list[str]], scratch: str) -> None:
    global _work
    _work = pickle.loads(work) if isinstance(work, bytes) else work
    remember_lines(lines)
    # Ctrl-C is the parent's to act on. Unlike SIG_IGN, a handler is not passed on to compilers.
    signal.signal(signal.SIGINT, lambda *_: None)
    die_with_parent()
    tempfile.tempdir = scratch  # a worker that is killed cannot tidy up
    faulthandler.enable(2)  # the executor would ask sys.stderr, which in a notebook is no file
    if loky := sys.modules.get("joblib.externals.loky.process_executor"):
        vars(loky)["_MAX_MEMORY_LEAK_SIZE"] = math.inf  # large tensors are no leak
    gc.freeze()  # collecting what a fork inherits would copy all its pages


def _run(index: int) -> Answer:
    try:
        return _work[index].run()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
