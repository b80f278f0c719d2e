"""A forked copy of this process, which does a piece of work and sends back what it made."""

import io
import multiprocessing
import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Generic, NoReturn, TypeVar

from aicore_sim.base.errors import UsageError
from aicore_sim.base.leftovers import die_with_parent

T = TypeVar("T")
Work = Callable[[], tuple[T, Iterable[memoryview]] | None]
"""It gives a result and the bytes that follow it, or None if it has failed."""

_MOST_PROCESSORS = 8


def usable_processors() -> int:
    """Only Linux forks safely, and a worker of somebody's pool already has its fair share."""
    if sys.platform != "linux" or multiprocessing.parent_process():
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_PROCESSORS)


class Worker(Generic[T]):
    """Its work fails if it crashes, prints anything, or takes more than so many seconds."""

    def __init__(self, work: Work[T], seconds: float) -> None:
        reader, writer = os.pipe()
        self._results = open(reader, "rb")  # noqa: PTH123, SIM115
        with open(writer, "wb") as results, warnings.catch_warnings():  # noqa: PTH123
            warnings.simplefilter("ignore", DeprecationWarning)  # it uses no other thread's lock
            self._pid = os.fork()
            if self._pid == 0:
                self._results.close()
                _live(work, seconds, results)

    def result(self) -> T | None:
        try:
            result: T = pickle.load(self._results)
        except (EOFError, pickle.UnpicklingError):
            return None
        return result

    def read_into(self, pieces: Iterable[memoryview]) -> None:
        """Take the bytes that follow the result."""
        for piece in pieces:
            if self._results.readinto(piece) < len(piece):
                raise UsageError("a worker process was killed, perhaps for lack of memory")

    def close(self) -> None:
        with suppress(ProcessLookupError, ChildProcessError):  # a program may ignore SIGCHLD
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
        self._results.close()


def _live(work: Work[T], seconds: float, results: io.BufferedWriter) -> NoReturn:
    try:
        die_with_parent()
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        native_output, output = os.memfd_create("output"), io.StringIO()
        for stream in (1, 2):
            os.dup2(native_output, stream)
        with redirect_stdout(output), redirect_stderr(output):
            made = work()
        signal.setitimer(signal.ITIMER_REAL, 0)
        if made and not output.tell() and not os.fstat(native_output).st_size:
            result, pieces = made
            pickle.dump(result, results)
            results.writelines(pieces)
            results.flush()
    finally:
        os._exit(0)  # whatever went wrong, the parent meets it when it does the work itself
