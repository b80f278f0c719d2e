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
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor

from aicore_sim.cxx.child import die_with_parent
from aicore_sim.sweep.job import Answer, Job, describe_exit, remember_lines
from aicore_sim.sweep.pickling import pack

_work: Sequence[Job] = ()
"""In a worker, all of the sweep's jobs. A fork inherits them, so they need not pickle."""


def in_workers(
    work: Sequence[Job], first: int, count: int | None, fork: bool
) -> Iterator[tuple[int, Answer]]:
    """Run the jobs from `first` on, in `count` processes or one for each core."""
    context = multiprocessing.get_context("fork") if fork else None
    waiting = deque(range(first, len(work)))
    running: dict[Future[Answer], tuple[int, Any]] = {}
    workers = []
    sent = work if fork else pack(work)
    lines = work[first].point.source_lines()

    def hire() -> Any:
        workers.append(
            ProcessPoolExecutor(
                1, context=context, initializer=_settle, initargs=(sent, lines, scratch)
            )
        )
        return workers[-1]

    def assign(worker: Any) -> None:
        try:
            future = worker.submit(_run, waiting[0])
        except BrokenProcessPool:  # it died after its last job
            assign(hire())
        else:
            running[future] = waiting.popleft(), worker

    with tempfile.TemporaryDirectory(prefix="aicore-sim-", ignore_cleanup_errors=True) as scratch:
        try:
            for _ in range(min(count or cpu_count(), len(waiting))):
                assign(hire())
            while running:
                done = wait(running, return_when=FIRST_COMPLETED).done
                for future in [each for each in running if each in done]:
                    index, worker = running.pop(future)
                    try:
                        answer = future.result()
                    except BrokenProcessPool as error:
                        code = re.search(r"\{\w+\((-?\d+)\)\}", str(error))
                        answer = work[index].lost(describe_exit(int(code[1]) if code else None))
                    yield index, answer
                    if waiting:
                        assign(worker)
        finally:
            for worker in workers:
                worker.shutdown(kill_workers=True)


def _settle(work: Sequence[Job] | bytes, lines: dict[str, list[str]], scratch: str) -> None:
    global _work
    _work = pickle.loads(work) if isinstance(work, bytes) else work
    remember_lines(lines)
    # Ctrl-C is the parent's to act on. Unlike SIG_IGN, a handler is not passed on to compilers.
    signal.signal(signal.SIGINT, lambda *_: None)
    die_with_parent()
    tempfile.tempdir = scratch  # a worker that is killed cannot tidy up
    faulthandler.enable(2)  # the executor would ask sys.stderr, which in a notebook is no file
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf  # large tensors are no leak
    gc.freeze()  # collecting what a fork inherits would copy all its pages


def _run(index: int) -> Answer:
    try:
        return _work[index].run()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
