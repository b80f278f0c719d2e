"""Nothing that a run starts or writes for itself should outlast it, even if the run is killed.

A killed process runs no more code. So a shell waits on a pipe, and tidies up if the pipe closes
before it is dismissed.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

SCRATCH_PREFIX = "aicore-sim-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """In `parent`, or else among the system's temporary files."""
    with (
        tempfile.TemporaryDirectory("", SCRATCH_PREFIX, parent, ignore_cleanup_errors=True) as path,
        _if_killed('command -p rm -rf -- "$1"', path),
    ):
        yield Path(path)


def group_ended_if_killed(leader: int, signal: str) -> AbstractContextManager[None]:
    """If this process is killed, the process group gets the signal, which is named as `TERM`."""
    return _if_killed(f'kill -s {signal} -- "-$1"', str(leader))


def signal_group(leader: int, signal: int) -> None:
    """The group may have ended already."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal)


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
