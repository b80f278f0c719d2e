"""Native code runs in a forked child, so that a crash or an endless loop ends only the child."""

import ctypes
import faulthandler
import linecache
import math
import mmap
import os
import select
import signal
import socket
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from aicore_sim.cxx.build.text import source_lines
from aicore_sim.cxx.runtime.channel import receive, send
from aicore_sim.program.op import Location
from aicore_sim.report.finding import Finding, Journal
from aicore_sim.run.settings import CLOCK_FACTOR, TIMEOUT_FIX

_POLL_MILLISECONDS = 50
_FOR_EVER = 1e8
_GRACE_SECONDS = 0.5
"""A loop that makes calls is stopped from inside the child, which keeps what it has recorded."""

_CAUSES = {
    "SIGSEGV": "an access through a bad pointer, or a stack overflow",
    "SIGBUS": "an access through a bad pointer",
    "SIGFPE": "an integer division by zero",
    "SIGILL": "a trap, or a function that ends without a return",
    "SIGABRT": "an abort, a failed assert or an uncaught exception",
    "SIGKILL": "a kill from outside, perhaps for lack of memory",
}


class Status(ctypes.Structure):
    """A page that parent and child share. It begins with `Position` of bridge.h."""

    _fields_ = (
        ("site", ctypes.c_uint64),
        ("file", ctypes.c_char * 4096),
        ("deadline", ctypes.c_double),
    )

    def location(self) -> Location:
        """The line of the latest call."""
        file = os.fsdecode(self.file)
        if file not in linecache.cache and (lines := source_lines(Path(file))):
            linecache.cache[file] = 0, None, lines, file
        return Location(file, self.site & 0xFFFF_FFFF)

    def allow(self, seconds: float = math.inf) -> None:
        """In the child: SIGPROF ends it after so much more processor time."""
        signal.setitimer(signal.ITIMER_PROF, seconds + _GRACE_SECONDS if seconds < _FOR_EVER else 0)
        self.set_deadline(seconds)

    def set_deadline(self, seconds: float) -> None:
        """The parent ends a child that only sleeps, by the clock."""
        self.deadline = time.monotonic() + CLOCK_FACTOR * (seconds + _GRACE_SECONDS)


class Exit(NamedTuple):
    """The child's last word: its exit status, or what killed it."""

    status: int
    finding: Finding | None = None


class Question(NamedTuple):
    """A message that the child waits for the parent to answer."""

    content: Any


Send = Callable[[Any], Any]
"""It returns the answer to a Question."""
Ask = Callable[[Any], Any]


def in_child(
    work: Callable[[Status, Send], int], seconds: float, answer: Ask | None = None
) -> Iterator[Any]:
    """Yield all that `work` sends, and last an Exit. An exception in the child is raised here.

    Its Questions go to `answer`, whose time does not count against the child's.
    """
    status = Status.from_buffer(mmap.mmap(-1, ctypes.sizeof(Status)))
    status.set_deadline(seconds)
    reader, writer = socket.socketpair()
    for end in (reader, writer):
        end.setblocking(True)  # whatever the process's default timeout
    sys.stdout.flush()
    sys.stderr.flush()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the child uses no other thread's lock
        pid = os.fork()
    if pid == 0:
        reader.close()
        _live(work, status, writer, seconds)
    writer.close()
    watched = select.poll()
    watched.register(reader, select.POLLIN)
    late = ended = False
    try:
        while not ended and not (late := time.monotonic() > status.deadline):
            if watched.poll(_POLL_MILLISECONDS):
                try:
                    message = receive(reader)
                except (EOFError, OSError):
                    ended = True
                else:
                    if isinstance(message, BaseException):
                        raise message
                    if isinstance(message, Question) and answer:
                        reply = answer(message.content)
                        status.set_deadline(seconds)
                        send(reader, reply)
                    else:
                        yield message
    finally:
        if not ended:
            os.kill(pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        reader.close()
    if late or code == -signal.SIGPROF:
        what = f"still running after {seconds:g} seconds"
        yield Exit(1, _death("timeout", what, status, TIMEOUT_FIX))
    elif code < 0:
        name = signal.Signals(-code).name
        yield Exit(1, _death("crash", f"ended by {name}: {_CAUSES.get(name, 'a signal')}", status))
    else:
        yield Exit(code)


def flush_output() -> None:
    """Keep what C and Python print in order."""
    ctypes.CDLL(None).fflush(None)
    sys.stdout.flush()


def die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG


def _live(
    work: Callable[[Status, Send], int], status: Status, writer: socket.socket, seconds: float
) -> NoReturn:
    code = 1
    try:
        faulthandler.disable()
        # Python's handlers wait for C++ to return.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGPROF):
            signal.signal(number, signal.SIG_DFL)
        status.allow(seconds)
        die_with_parent()
        sys.stdout = open(1, "w", 1, "utf-8", "replace", closefd=False)  # noqa: SIM115
        code = work(status, partial(_tell, writer, partial(status.allow, seconds)))
    except Exception as error:
        error.add_note(f"In the child process:\n{traceback.format_exc()}")
        send(writer, error)
    finally:
        try:
            flush_output()
        finally:  # even with its output closed, a child must never return into its parent's code
            os._exit(code & 0xFF)


def _tell(parent: socket.socket, renew: Callable[[], None], message: Any) -> Any:
    if not isinstance(message, Question):
        return send(parent, message)
    flush_output()
    send(parent, message)
    reply = receive(parent)
    renew()
    return reply


def _death(rule: str, what: str, status: Status, fix: str = "") -> Finding:
    journal = Journal()
    marks = [(status.location(), "the last call before that")] if status.site else []
    journal.add(rule, f"the C++ code is {what}", *marks, fix=fix)
    return journal.findings[0]
