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
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from aicore_sim.base.errors import UsageError
from aicore_sim.base.leftovers import group_ended_if_killed, signal_group
from aicore_sim.cxx.build.text import source_lines
from aicore_sim.cxx.runtime.arena import address_limit
from aicore_sim.cxx.runtime.channel import receive, send
from aicore_sim.program.op import Location
from aicore_sim.report.finding import Finding, Journal
from aicore_sim.run.settings import CLOCK_FACTOR, TIMEOUT_FIX

_POLL_MILLISECONDS = 50
_FOR_EVER = 1e8
_EXIT_SECONDS = 0.0005
_GRACE_SECONDS = 0.5
"""A loop that makes calls is stopped from inside the child, which keeps what it has recorded."""

_CAUSES = {
    "SIGSEGV": "an access through a bad pointer, or a stack overflow",
    "SIGBUS": "an access through a bad pointer",
    "SIGFPE": "an integer division by zero",
    "SIGILL": "a trap, or a function that ends without a return",
    "SIGABRT": "an abort, a failed assert or an uncaught exception",
}
_FROM_THE_MACHINE = {
    "SIGKILL": "a kill from outside, perhaps for lack of memory",
    "SIGTERM": "a kill from outside",
    "SIGXCPU": "the limit on processor time (ulimit -t)",
}

_handlers: list[object] = []
"""Those that C++ points to."""


class Status(ctypes.Structure):
    """A page that parent and child share. It begins with `Position` of bridge.h."""

    _fields_ = (
        ("site", ctypes.c_uint64),
        ("file", ctypes.c_char * 4096),
        ("deadline", ctypes.c_double),
        ("new_failed", ctypes.c_bool),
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
) -> Generator[Any, None, None]:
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
    code: int | None = None
    is_open = True
    try:
        with group_ended_if_killed(pid, "KILL"):
            while time.monotonic() < status.deadline or code is not None:
                if is_open and watched.poll(_POLL_MILLISECONDS if code is None else 0):
                    try:
                        message = receive(reader)
                    except (EOFError, OSError):
                        is_open = False
                        continue
                    if isinstance(message, BaseException):
                        raise message
                    if isinstance(message, Question) and answer:
                        reply = answer(message.content)
                        status.set_deadline(seconds)
                        send(reader, reply)
                    else:
                        yield message
                elif code is not None:
                    break
                elif (code := _exit_code(pid)) is not None:
                    signal_group(pid, signal.SIGKILL)  # what it forked may hold the channel open
                else:
                    time.sleep(_EXIT_SECONDS)
    finally:
        if code is None:
            os.kill(pid, signal.SIGKILL)
            signal_group(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        reader.close()
    yield _last_word(code, seconds, status)


def _exit_code(pid: int) -> int | None:
    has_ended, how = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(how) if has_ended else None


def _last_word(code: int | None, seconds: float, status: Status) -> Exit:
    """The code is None if the child ran out of time."""
    if code is None or code == -signal.SIGPROF:
        what = f"still running after {seconds:g} seconds"
        return Exit(1, _death("timeout", what, status, TIMEOUT_FIX))
    if code >= 0:
        return Exit(code)
    name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
    if name in _FROM_THE_MACHINE:
        raise UsageError(f"the run was ended by {name}: {_FROM_THE_MACHINE[name]}")
    if status.new_failed and (limit := address_limit()):
        raise UsageError(f"the C++ code needs more than the {limit >> 20:,} MiB of ulimit -v")
    return Exit(1, _death("crash", f"ended by {name}: {_CAUSES.get(name, 'a signal')}", status))


def note_failed_new(library: ctypes.CDLL, status: Status) -> None:
    """Under a limit on memory, have C++ say so in the status before it throws `bad_alloc`."""
    if address_limit() and (install := getattr(library, "_ZSt15set_new_handlerPFvvE", None)):

        def note() -> None:
            status.new_failed = True
            install(None)

        _handlers.append(ctypes.CFUNCTYPE(None)(note))
        install(_handlers[-1])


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
        os.setsid()  # a group for all that it starts; unlike setpgid, this lets it read a terminal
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
