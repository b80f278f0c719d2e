"""What the debugger finds: the calls that made an element, and the operands of a line's calls."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from aicore_sim.base.errors import UsageError

MANY = "many"
"""The value of `Element.among` where a call combines its elements in several passes."""


class Element(NamedTuple):
    """An element of an argument or a buffer, by its flat index. A call's scalar has no index."""

    tensor: str
    index: int | None  # type: ignore[assignment]
    value: Any
    among: str = ""
    """If the call combines many elements, as a reduction does: the indices of them all."""


class Step(NamedTuple):
    """A call, with its operands and its result at one element."""

    file: str
    line: int
    call: str
    value: Any
    """None if the call leaves the element alone."""
    result: Element
    operands: tuple[Element, ...] = ()
    core: str = ""
    note: str = ""
    code: str = ""
    times: int = 1
    """How often the chain was seen to pass through this call, for any element or round."""


class Subject(NamedTuple):
    """The element that a lineage explains."""

    element: str
    value: Any = None
    expected: Any = None
    notes: tuple[str, ...] = ()
    """Where the chain could not be followed, and why."""
    exists: bool = True


class Values(NamedTuple):
    """One operand of a watched call, in the order in which the call takes it."""

    tensor: str
    dtype: str
    elements: str
    size: int
    values: tuple[Any, ...]
    """The first few of its elements."""
    least: Any = None
    greatest: Any = None
    non_finite: int = 0


class WatchedCall(NamedTuple):
    call: str
    core: str
    operands: tuple[Values, ...]
    results: tuple[Values, ...]


class Watch(NamedTuple):
    file: str
    line: int
    hits: tuple[WatchedCall, ...] = ()
    note: str = ""
    code: str = ""


class DebuggerAnswers(NamedTuple):
    steps: Sequence[Step] = ()
    subject: Subject | None = None
    watches: Sequence[Watch] = ()


def require_subject(subjects: Iterable[Subject | None]) -> None:
    """Refuse a --why whose element exists in none of a program's launches."""
    asked = [subject for subject in subjects if subject]
    if asked and not any(subject.exists for subject in asked):
        raise UsageError(f"cannot explain {asked[0].element}: {asked[0].notes[0]}")
