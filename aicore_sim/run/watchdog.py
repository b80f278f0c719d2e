"""Stops a kernel that runs away, even in a loop that makes no call."""

import ctypes
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from aicore_sim.run.settings import CLOCK_FACTOR

_POLL_SECONDS = 0.1


class Runaway(BaseException):
    """Raised inside the kernel, at whatever line it has reached."""


def _timer(seconds: float) -> Callable[[], bool]:
    processor, clock = time.process_time() + seconds, time.monotonic() + CLOCK_FACTOR * seconds
    return lambda: time.process_time() >= processor or time.monotonic() >= clock


@contextmanager
def watchdog(
    seconds: float, too_long: Callable[[], bool], spared: Callable[[], bool] = lambda: False
) -> Iterator[None]:
    """Interrupt this thread once `too_long` holds, or it has had `seconds` of processor time.

    If it is then `spared`, it gets as many again.
    A signal would be simpler, but reaches only the main thread, and not on Windows.
    Where it can, one is sent too, to end a sleep or a wait, in which Python looks for no exception.
    """
    watched = ctypes.c_ulong(threading.get_ident())
    done = threading.Event()
    can_wake = threading.current_thread() is threading.main_thread() and hasattr(signal, "SIGURG")
    handler = signal.signal(signal.SIGURG, lambda *_: None) if can_wake else None

    def watch() -> None:
        is_late = _timer(seconds)
        while not done.wait(min(_POLL_SECONDS, seconds)):
            if (late := is_late()) and spared():
                is_late = _timer(seconds)
            elif (late or too_long()) and not done.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(watched, ctypes.py_object(Runaway))
                if can_wake:
                    signal.pthread_kill(watched.value, signal.SIGURG)
                done.wait(_POLL_SECONDS)

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        if handler is not None:
            signal.signal(signal.SIGURG, handler)
