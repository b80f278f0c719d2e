"""A Python kernel that ends the process must not take the verdict with it."""

import os
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from aicore_sim.report.finding import Finding, Mark

_REAL_EXIT = os._exit
EXIT_FIX = "leave a kernel with return; only the host's code may exit"


@contextmanager
def exits_raised() -> Iterator[None]:
    """Make `os._exit` raise SystemExit in this thread, as `sys.exit` does."""
    owner = os.getpid(), threading.get_ident()

    def leave(status: int) -> NoReturn:
        if (os.getpid(), threading.get_ident()) == owner:
            raise SystemExit(status)
        _REAL_EXIT(status)

    os._exit = leave
    try:
        yield
    finally:
        os._exit = _REAL_EXIT


@contextmanager
def forks_ended() -> Iterator[None]:
    """If the kernel forks, its copy ends with the kernel, and does not go on as a simulator."""
    owner = os.getpid()
    try:
        yield
    finally:
        if os.getpid() != owner:
            _REAL_EXIT(0)


def exit_finding(stop: SystemExit) -> Finding:
    frames = traceback.extract_tb(stop.__traceback__)
    # The builtins `exit` and `quit` have a frame of their own, in a frozen module.
    *_, frame = (f for f in frames if f.filename != __file__ and "<frozen" not in f.filename)
    mark = Mark(frame.filename, frame.lineno or 0, "exits here", frame.line or "")
    summary = f"the kernel calls exit({0 if stop.code is None else stop.code!r})"
    return Finding("crash", "error", summary, (mark,), EXIT_FIX)
