"""Nothing that a run starts or writes for itself should outlast it, even if the run is killed.

A killed process runs no more code. So a shell waits on a pipe, and tidies up if the pipe closes
before it is dismissed.
"""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

SCRATCH_PREFIX = "aicore-sim-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A temporary folder in `parent`, or else in the system's. It is removed even after a kill."""
    with (
        tempfile.TemporaryDirectory("", SCRATCH_PREFIX, parent, ignore_cleanup_errors=True) as path,
        _if_killed('command -p rm -rf -- "$1"', path),
    ):
        yield Path(path)


def group_ended_if_killed(leader: int, name: str) -> AbstractContextManager[None]:
    """If this process is killed, send a process group the signal of that name, such as `TERM`."""
    return _if_killed(f'kill -s {name} -- "-$1"', str(leader))


def die_with_parent() -> None:
    """In a child: have Linux kill this process when its parent ends."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG


def signal_group(leader: int, number: int) -> None:
    """Send a signal to a process group, unless it has ended already."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


@contextmanager
def _if_killed(command: str, argument: str) -> Iterator[None]:
    if os.name != "posix":
        yield
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", f"read dismissed || {command}", "sh", argument],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # out of reach of a signal to our own group
    ) as shell:
        try:
            yield
        finally:
            shell.communicate(b"\n")
