"""The lines and names of a running C++ kernel."""

import ctypes
import linecache
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from aicore_sim.cxx.build.library import Library
from aicore_sim.cxx.runtime.arena import make_private
from aicore_sim.cxx.runtime.child import flush_output
from aicore_sim.cxx.runtime.status import Status
from aicore_sim.machine.source import PythonSource
from aicore_sim.program.op import Location

_FIRST_ARGUMENT = re.compile(r"\bInitBuf(?:fer|Pool)\s*\(\s*(?:this\s*->\s*)?([^,]+?)\s*,")
_DECLARED = re.compile(r"(\w+)\s*(?:\[[^\]]*\]\s*)?=[^=]|LocalTensor\s*<[^()]*>\s*(\w+)\s*[({]")


class CxxSource(PythonSource):
    """Each binding notes its caller's line in the status page before it calls `asc`."""

    def __init__(self, status: Status, library: Library) -> None:
        self._status = status
        self.statements, self.shows_raw_accesses = library.statements, library.is_counted
        self._site = memoryview(ctypes.c_uint64.from_buffer(status)).cast("B").cast("Q")
        self._sites: dict[int, Location] = {}

    def locate(self, depth: int = 0) -> Location:
        try:
            return self._sites[self._site[0]]
        except KeyError:
            return self._sites.setdefault(self._site[0], self._status.location())

    def allow(self, seconds: float) -> None:
        self._status.allow(seconds)

    def name(self, thing: object) -> str | None:
        line = linecache.getline(*self.locate())
        found = _FIRST_ARGUMENT.search(line) or re.search(
            r"(\w+)\s*\.\s*(?:template )?\w+\s*<", line
        )
        return found[1] if found else None

    @contextmanager
    def silenced(self) -> Iterator[None]:
        flush_output()
        kept, nowhere = (
            {stream: os.dup(stream) for stream in (1, 2)},
            os.open(os.devnull, os.O_WRONLY),
        )
        try:
            for stream in kept:
                os.dup2(nowhere, stream)
            yield
        finally:
            flush_output()
            os.close(nowhere)
            for stream, copy in kept.items():
                os.dup2(copy, stream)
                os.close(copy)
            self._status.allow()  # a run that is cut short leaves its deadline behind

    @contextmanager
    def in_worker(self) -> Iterator[None]:
        make_private(self._status)
        yield
        flush_output()

    def assigned_name(self, where: Location) -> str | None:
        found = _DECLARED.search(linecache.getline(*where))
        return (found[1] or found[2]) if found else None

    def reached(self, interruption: BaseException) -> Location | None:
        return self.locate() if self._site[0] else None
