"""Native code runs in a forked child, so that a crash or an endless loop ends only the child."""

import ctypes
import faulthandler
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
from typing import Any, NamedTuple, NoReturn

from aicore_sim.base.leftovers import die_with_parent, group_ended_if_killed, signal_group
from aicore_sim.cxx.runtime.channel import receive, send
from aicore_sim.cxx.runtime.endings import exit_of
from aicore_sim.cxx.runtime.status import Status

_POLL_MILLISECONDS = 50
_EXIT_SECONDS = 0.0005


class Question(NamedTuple):
    """A message that the child waits for the parent to answer."""

    content: Any


Send = Callable[[Any], Any]
"""Sends a message to the parent. For a Question, it returns the answer."""
Ask = Callable[[Any], Any]


def in_child(
    work: Callable[[Status, Send], int], seconds: float, answer: Ask | None = None
) -> Generator[Any, None, None]:
    """Run `work` in a child. Yield all that it sends, and then an Exit.

    An exception in the child is raised here. Its Questions go to `answer`, whose time does not
    count against the child's.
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
        _run_child(work, status, writer, seconds)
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
    yield exit_of(code, seconds, status)


def _exit_code(pid: int) -> int | None:
    has_ended, how = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(how) if has_ended else None


def flush_output() -> None:
    """Keep what C and Python print in order."""
    ctypes.CDLL(None).fflush(None)
    sys.stdout.flush()


def _run_child(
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
        code = work(status, partial(_send_to_parent, writer, partial(status.allow, seconds)))
    except Exception as error:
        error.add_note(f"In the child process:\n{traceback.format_exc()}")
        send(writer, error)
    finally:
        try:
            flush_output()
        finally:  # even with its output closed, a child must never return into its parent's code
            os._exit(code & 0xFF)


def _send_to_parent(parent: socket.socket, renew: Callable[[], None], message: Any) -> Any:
    """A Question waits for its answer, and then `renew` gives the child its time again."""
    if not isinstance(message, Question):
        return send(parent, message)
    flush_output()
    send(parent, message)
    reply = receive(parent)
    renew()
    return reply
