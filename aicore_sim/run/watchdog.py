"""Stops a kernel that runs away, even in a loop that makes no call."""

import ctypes
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_POLL_SECONDS = 0.1


class Runaway(BaseException):
    """Raised inside the kernel, at whatever line it has reached."""


@contextmanager
def watchdog(seconds: float, too_long: Callable[[], bool]) -> Iterator[None]:
    """Interrupt this thread once `seconds` have passed, or `too_long` holds.

    A signal would be simpler, but reaches only the main thread, and not on Windows.
    """
    watched = ctypes.c_ulong(threading.get_ident())
    deadline = time.monotonic() + seconds
    done = threading.Event()

    def watch() -> None:
        while not done.wait(min(_POLL_SECONDS, seconds)):
            if (time.monotonic() >= deadline or too_long()) and not done.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(watched, ctypes.py_object(Runaway))
                done.wait(_POLL_SECONDS)

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
