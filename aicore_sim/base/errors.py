"""The failures that end a run without a verdict. A kernel's own faults are findings instead."""

import errno
import re
from collections.abc import Iterable

SHORTAGES = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOMEM, errno.EMFILE, errno.ENFILE
"""The system's ways of saying that it has run out of disk, memory or open files."""
_NO_ROOM = re.compile("failed to map segment|can't start new thread")


class SimError(Exception):
    """A failure whose message is written for the user. `status` is the command's exit status."""

    status = 2


class UsageError(SimError, ValueError):
    """A wrong name, option, file or value."""


class TooLargeError(UsageError):
    """A launch needs more instructions than can be simulated whole. The kernel may be right."""


class CompileError(SimError):
    """The kernel's source does not compile."""

    status = 3


class NotSimulatedError(SimError, NotImplementedError):
    """The kernel uses something that a card has and the simulator lacks."""

    status = 4


def shortage(error: BaseException) -> UsageError | None:
    """What to tell the user, if the error means that the machine has run out of something."""
    if isinstance(error, MemoryError):
        return UsageError("this machine has too little memory; simulate a smaller size")
    if isinstance(error, OSError) and error.errno in SHORTAGES:
        is_disk = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        what = f"write {error.filename or 'the output'}" if is_disk else "go on"
        return UsageError(f"cannot {what}: {error.strerror}")
    if isinstance(error, ImportError | RuntimeError) and _NO_ROOM.search(str(error)):
        return UsageError(f"this machine allows too little memory or too few threads: {error}")
    return None


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not among `known`, with the nearest spelling or else the choices."""
    from difflib import get_close_matches

    spellings = {choice.lower(): choice for choice in known}
    if close := get_close_matches(name.lower(), spellings, n=1):
        return f"unknown {what} {name!r}; did you mean {spellings[close[0]]!r}?"
    return f"unknown {what} {name!r}; the choices are: {', '.join(spellings.values()) or 'none'}"
