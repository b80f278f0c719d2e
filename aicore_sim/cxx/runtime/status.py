"""The page of memory that a child shares with its parent: its latest call, and its deadline."""

import ctypes
import linecache
import math
import os
import signal
import time
from pathlib import Path

from aicore_sim.cxx.build.syntax.text import source_lines
from aicore_sim.cxx.runtime.arena import address_limit
from aicore_sim.program.op import Location
from aicore_sim.run.settings import CLOCK_FACTOR

_FOR_EVER = 1e8
_GRACE_SECONDS = 0.5
"""Extra time, so that a loop which makes calls is stopped from inside and keeps its recording."""
_handlers: list[object] = []
"""Keeps alive the callbacks that C++ holds pointers to."""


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
        """In the child: allow this much more processor time, after which SIGPROF ends it."""
        signal.setitimer(signal.ITIMER_PROF, seconds + _GRACE_SECONDS if seconds < _FOR_EVER else 0)
        self.set_deadline(seconds)

    def set_deadline(self, seconds: float) -> None:
        """Set the wall-clock time at which the parent ends a child that only sleeps."""
        self.deadline = time.monotonic() + CLOCK_FACTOR * (seconds + _GRACE_SECONDS)


def note_failed_new(library: ctypes.CDLL, status: Status) -> None:
    """Under a limit on memory, have C++ say so in the status before it throws `bad_alloc`."""
    if address_limit() and (install := getattr(library, "_ZSt15set_new_handlerPFvvE", None)):

        def note() -> None:
            status.new_failed = True
            install(None)

        _handlers.append(ctypes.CFUNCTYPE(None)(note))
        install(_handlers[-1])
