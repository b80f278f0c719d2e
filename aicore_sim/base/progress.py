"""What a run is busy with, for a terminal to show. Forked children share the note."""

import mmap
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_WIDTH = 64
_QUIET_SECONDS = 2.0
_REFRESH_SECONDS = 0.25
_ERASE = b"\x1b[K"

_note = mmap.mmap(-1, _WIDTH)


def tell(activity: str) -> None:
    _note[:] = activity.encode()[:_WIDTH].ljust(_WIDTH)


@contextmanager
def busy(activity: str) -> Iterator[None]:
    """Name the activity for the length of a block. Outside such blocks nothing is drawn, so a
    user's program can prompt and print."""
    before = _note[:]
    tell(activity)
    try:
        yield
    finally:
        _note[:] = before


@contextmanager
def shown() -> Iterator[None]:
    """Keep one line of a terminal's standard error up to date, once the run has proved long."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    started, done = time.monotonic(), threading.Event()

    def draw() -> None:
        # Straight to the descriptor, since a fork must not inherit a stream's lock.
        line, pause = b"", _QUIET_SECONDS
        with suppress(OSError):
            while not done.wait(pause):
                activity, pause = _note[:].strip(b" \0"), _REFRESH_SECONDS
                if activity or line:
                    line = activity and b"%s (%d s)" % (activity, time.monotonic() - started)
                    os.write(2, b"\r" + line + _ERASE + b"\r")
            if line:
                os.write(2, b"\r" + _ERASE)

    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
