"""The kernel's own lines and variable names, found from inside a call that it made."""

import contextlib
import io
import linecache
import os
import re
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from sys import _getframe
from types import CodeType, FrameType

from aicore_sim.program.code import Statement
from aicore_sim.program.op import Location

_PACKAGE = Path(__file__).parent.parent
# A library call enters through a context manager, whose frame is not the kernel's either.
_WATCHDOG = str(_PACKAGE / "run" / "watchdog.py")
_OURS = (f"{_PACKAGE / 'asc'}{os.sep}", f"{_PACKAGE / 'machine'}{os.sep}", contextlib.__file__)
_ASSIGNMENT = re.compile(r"\s*(?:self\.)?([\w\[\]]+)\s*(?::[^=]+)?=[^=]")


class PythonSource:
    """Reads the stack. A kernel in another language brings a subclass of its own."""

    statements: Sequence[Statement] = ()
    """Those that the kernel counts as it runs. A Python kernel counts none."""
    shows_raw_accesses = True

    def __init__(self) -> None:
        self._locations: dict[tuple[str, int], Location] = {}
        self._call_sites: dict[int, Location] = {}
        """By the address of the calling bytecode, which is far quicker to get than its line."""
        self._callers: list[CodeType] = []
        """Kept alive, so that no other code takes their addresses."""

    def locate(self, depth: int = 3) -> Location:
        """The line of the kernel that is running. It is most often `depth` frames up."""
        caller = _getframe(depth)
        try:
            return self._call_sites[id(caller.f_code) + caller.f_lasti]
        except KeyError:
            return self._locate_anew(caller)

    def allow(self, seconds: float) -> None:
        """Give the kernel so long from now. Only native code has a limit of its own to move."""

    def _locate_anew(self, caller: FrameType) -> Location:
        frame = _kernel_frame(caller)
        key = frame.f_code.co_filename, frame.f_lineno
        location = self._locations.get(key) or self._locations.setdefault(key, Location(*key))
        if frame is caller:
            self._call_sites[id(caller.f_code) + caller.f_lasti] = location
            self._callers.append(caller.f_code)
        return location

    def name(self, thing: object) -> str | None:
        """What the running function, or failing that one of its callers, calls `thing`."""
        frame: FrameType | None = _kernel_frame(_getframe(1))
        found = None
        while frame is not None and not frame.f_code.co_filename.startswith(_OURS):
            # A loop variable or a helper's parameter is a second name. The first is in a caller,
            # in an attribute, or earlier among the locals.
            found = next((name for name, value in _names(frame) if value is thing), found)
            frame = frame.f_back
        return found

    def reached(self, interruption: BaseException) -> Location | None:
        """The kernel's line at which it was interrupted."""
        reached = None
        for frame, line in traceback.walk_tb(interruption.__traceback__):
            file = frame.f_code.co_filename
            if not file.startswith((*_OURS, str(_PACKAGE / "run" / "recording.py"), _WATCHDOG)):
                reached = Location(file, line or frame.f_code.co_firstlineno)
            elif reached is not None and frame.f_code.co_name != "__call__":
                break  # inside a call, which may have gone on into a library
        return reached

    @contextlib.contextmanager
    def silenced(self) -> Iterator[None]:
        """Drop what the kernel prints."""
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            yield

    @contextlib.contextmanager
    def in_worker(self) -> Iterator[None]:
        """Round the kernel's run in a forked process, while its parent runs the kernel too."""
        yield

    def assigned_name(self, where: Location) -> str | None:
        """The variable that a line assigns to."""
        assignment = _ASSIGNMENT.match(linecache.getline(*where))
        return assignment[1] if assignment else None


def _kernel_frame(frame: FrameType) -> FrameType:
    while frame.f_code.co_filename.startswith(_OURS) and frame.f_back is not None:
        frame = frame.f_back
    return frame


def _names(frame: FrameType) -> Iterator[tuple[str, object]]:
    variables = dict(frame.f_locals)
    variables = getattr(variables.get("self"), "__dict__", {}) | variables
    for name, value in variables.items():
        yield name, value
        if isinstance(value, list | tuple):
            yield from ((f"{name}[{index}]", item) for index, item in enumerate(value[:64]))
        elif isinstance(value, dict) and len(value) <= 64:
            yield from ((f"{name}[{key!r}]", item) for key, item in value.items())
