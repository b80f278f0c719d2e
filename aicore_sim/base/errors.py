"""The failures that end a run without a verdict. A kernel's own faults are findings instead."""

from collections.abc import Iterable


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


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not among `known`, with the nearest spelling or else the choices."""
    from difflib import get_close_matches

    spellings = {choice.lower(): choice for choice in known}
    if close := get_close_matches(name.lower(), spellings, n=1):
        return f"unknown {what} {name!r}; did you mean {spellings[close[0]]!r}?"
    return f"unknown {what} {name!r}; the choices are: {', '.join(spellings.values()) or 'none'}"
