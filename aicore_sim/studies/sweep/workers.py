"""Jobs on this machine's cores, in a pool of processes.

When a worker dies, an executor fails all of its jobs, and does not say which was the cause. Here
each worker has one job at a time and a connection of its own, so a death costs that job alone.
"""

import faulthandler
import gc
import math
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import time
import traceback
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import NamedTuple

import cloudpickle

from aicore_sim.base.leftovers import die_with_parent, scratch_folder
from aicore_sim.studies.sweep.grid import source_lines
from aicore_sim.studies.sweep.job import (
    PATIENCE_SECONDS,
    Job,
    JobResult,
    describe_exit,
    remember_lines,
)

_GRACE_SECONDS = 1.0
"""How long the workers that are told to stop have to end the programs that they started."""
_REPEAT_SECONDS = 0.05


def in_workers(
    work: Sequence[Job], first: int, count: int | None, fork: bool
) -> Iterator[tuple[int, JobResult]]:
    """Run the jobs from `first` on, in `count` processes or one for each core."""
    with (
        scratch_folder() as scratch,
        closing(_Pool(work, first, fork, str(scratch))) as pool,
    ):
        if fork and count is None:
            # A short sweep ends in one worker, before joblib would have loaded.
            pool.grow_to(1)
            yield from pool.results(PATIENCE_SECONDS)
        if pool.waiting:
            pool.grow_to(count or _usable_cores())
        yield from pool.results()


def _usable_cores() -> int:
    from joblib import cpu_count  # unlike os.cpu_count, it knows a container's limit

    return int(cpu_count())


class _Setup(NamedTuple):
    """What a worker starts with."""

    work: Sequence[Job] | bytes
    """All of the sweep's jobs. A fork inherits them, and a new interpreter gets them pickled."""
    lines: Mapping[str, list[str]]
    scratch: str


class _Worker(NamedTuple):
    process: BaseProcess
    connection: Connection

    def is_done(self) -> bool:
        """Whether it has sent a result or died. A dead worker's child may keep its connection
        open."""
        return self.connection.poll() or not self.process.is_alive()


class _Pool:
    def __init__(self, work: Sequence[Job], first: int, fork: bool, scratch: str) -> None:
        self.waiting = deque(range(first, len(work)))
        self._work = work
        self._workers: list[_Worker] = []
        self._running: dict[_Worker, int] = {}
        """The index of each busy worker's job."""
        self._setup = _Setup(work, source_lines(job.point for job in work), scratch)
        if fork:
            self._context = multiprocessing.get_context("fork")
        else:
            # Unlike "spawn", joblib's start method does not run the user's script again.
            from joblib.externals.loky.backend import get_context

            from aicore_sim.studies.sweep.pickling import pack

            self._context = get_context("loky")
            self._setup = self._setup._replace(work=pack(work))

    def grow_to(self, size: int) -> None:
        while self.waiting and len(self._running) < size:
            self._assign(self._start())

    def results(self, seconds: float = math.inf) -> Iterator[tuple[int, JobResult]]:
        """Each job's index and result as it finishes, for at most so long."""
        deadline = time.monotonic() + seconds
        while self._running and (left := deadline - time.monotonic()) > 0:
            wait([worker.connection for worker in self._running], min(left, 1))
            for worker in [each for each in self._running if each.is_done()]:
                yield self._running[worker], self._receive(worker)
                del self._running[worker]
                if self.waiting:
                    self._assign(worker if worker.process.is_alive() else self._start())

    def close(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        alive = [worker.process for worker in self._workers]
        while alive and time.monotonic() < deadline:
            # More than once, since a signal that another thread takes does not wake the main one.
            for process in alive:
                process.terminate()
            alive[0].join(_REPEAT_SECONDS)
            alive = [process for process in alive if process.is_alive()]
        for process, connection in self._workers:
            if process.pid and process.is_alive():
                os.kill(process.pid, signal.SIGKILL)
                process.join()
            connection.close()

    def _start(self) -> _Worker:
        ours, theirs = self._context.Pipe()
        with theirs:  # only the worker keeps this end, so its death ends the connection
            process = self._context.Process(target=_serve, args=(theirs, self._setup))
            process.start()
        self._workers.append(_Worker(process, ours))
        return self._workers[-1]

    def _assign(self, worker: _Worker) -> None:
        self._running[worker] = self.waiting.popleft()
        with suppress(ConnectionError):  # `_receive` reports a worker that has just died
            worker.connection.send(self._running[worker])

    def _receive(self, worker: _Worker) -> JobResult:
        message = None
        with suppress(EOFError, OSError):
            if worker.connection.poll():
                message = worker.connection.recv_bytes()
        if message is None:
            worker.process.join()
            return self._work[self._running[worker]].lost(describe_exit(worker.process.exitcode))
        result: JobResult | BaseException = pickle.loads(message)
        if isinstance(result, BaseException):
            raise result
        return result


class _Terminated(BaseException):
    """Unwinds a worker on SIGTERM, which ends the compilers and children that it waits for."""


def _on_sigterm(*_: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # a second one must not cut the tidying short
    raise _Terminated


def _serve(connection: Connection, setup: _Setup) -> None:
    """A worker's main loop: receive a job's index, and send back its result."""
    # Ctrl-C is the parent's to act on. Unlike SIG_IGN, a handler is not passed on to compilers.
    signal.signal(signal.SIGINT, lambda *_: None)
    die_with_parent()
    work = pickle.loads(setup.work) if isinstance(setup.work, bytes) else setup.work
    remember_lines(setup.lines)
    tempfile.tempdir = setup.scratch  # a worker that is killed cannot tidy up
    faulthandler.enable(2)  # by default it would ask sys.stderr, which in a notebook is no file
    gc.freeze()  # collecting what a fork inherits would copy all its pages
    try:
        signal.signal(signal.SIGTERM, _on_sigterm)
        while True:
            connection.send_bytes(cloudpickle.dumps(_attempt(work[connection.recv()])))
    except (_Terminated, EOFError, ConnectionError):
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)


def _attempt(job: Job) -> JobResult | BaseException:
    try:
        return job.run()
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return error
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
