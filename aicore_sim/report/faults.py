"""Faults as the checks note them, and which of them only follow from another.

One mistake trips many checks. A buffer that is too short is overrun by every call that uses it, the
bytes that spill race with its neighbour's, and the output is wrong. All but the first are echoes.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from aicore_sim.program.op import Location
from aicore_sim.program.stream import Buffer

Severity = Literal["error", "warning"]


class Span(NamedTuple):
    """Bytes of a core's memory, or of a region of GM."""

    space: int
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.space == other.space and self.start < other.end and other.start < self.end


@dataclass(eq=False)
class Fault:
    """One breach of a rule. The journal groups faults by their cause, and makes findings of
    them."""

    rule: str
    severity: Severity
    summary: str
    marks: tuple[tuple[Location, str], ...]
    fix: str
    cores: dict[int, None] = field(default_factory=dict)

    # The rest is evidence, which a check adds where it has any.
    subject: str = ""
    """The buffer, argument or event that it is about. For a race on one core, the missing event."""
    first_element: tuple[str, int] | None = None
    """The first element of an argument that it spoils."""
    spans: set[Span] = field(default_factory=set)
    """The bytes that are raced for, or that an access reaches outside its bounds."""
    buffer: Buffer | None = None
    """A buffer whose end is overrun."""
    needed: int = 0
    """The bytes that would be enough for that buffer."""
    excess: int = 0
    """By how many elements an argument's end is overrun."""
    corrupts: bool = False
    """It changes values without leaving junk that can be traced, so any output may be wrong."""
    spills: dict[int, Span] = field(default_factory=dict)
    """For each write that overruns into other buffers, by its address: the bytes that land
    there."""
    fatal: bool = False
    """One of its accesses is an error whatever becomes of the bytes, so it is never forgiven."""
    causes: list["Fault"] = field(default_factory=list)
    """The faults that it is known to follow from."""

    @property
    def lines(self) -> set[Location]:
        return {where for where, _ in self.marks}


def by_cause(faults: Iterable[Fault]) -> list[list[Fault]]:
    """The faults in groups, each with its cause first."""
    subjects: dict[object, list[Fault]] = {}
    for fault in sorted(faults, key=lambda each: each.severity != "error"):
        subjects.setdefault(_topic(fault), []).append(fault)
    groups: list[list[Fault]] = []
    # A cause must be in place before its echoes, and a wider fault before those that it includes.
    for group in sorted(subjects.values(), key=_precedence):
        if home := next((each for each in groups if _explains(each, group)), None):
            home += group
        else:
            groups.append(group)
    order = [group[0] for group in subjects.values()]
    return sorted(groups, key=lambda group: (severity_of(group) != "error", order.index(group[0])))


def severity_of(group: list[Fault]) -> Severity:
    return "error" if any(fault.severity == "error" for fault in group) else "warning"


_ECHOES = (
    "invalid-argument",
    "cross-core-race",
    "race",
    "flag-misuse",
    "leak",
    "uninitialized",
    "unwritten-output",
    "mismatch",
)
"""The rules that can follow from another fault, in order: none causes one that comes before it."""

_MISUSES = ("out-of-bounds", "uninitialized", "misaligned")
"""The rules that every call on a faulty tensor breaks again."""


def _topic(fault: Fault) -> object:
    """A key that is equal for the calls that misuse one buffer or argument in the same way."""
    if fault.subject and fault.rule in _MISUSES:
        return fault.rule, fault.subject
    return fault


def _precedence(group: list[Fault]) -> tuple[int, bool, int]:
    first = group[0]
    rank = _ECHOES.index(first.rule) if first.rule in _ECHOES else -1
    return rank, first.severity != "error", -len(_calls(group))


def _calls(group: list[Fault]) -> set[Location]:
    return {fault.marks[0][0] for fault in group if fault.marks}


def _explains(group: list[Fault], others: list[Fault]) -> bool:
    """Whether the faults in `others` are only echoes of those in `group`."""
    first = others[0]
    if first.subject and first.rule in _MISUSES:
        alike = [fault for fault in group if fault.rule == first.rule]
        if _calls(others) <= _calls(alike) or any(_twins(each, first) for each in alike):
            return True
    # An overrun that looks harmless by itself is not, if its bytes meet those of another operand.
    collides = group[0].rule == "out-of-bounds" and first.rule in ("race", "invalid-argument")
    able = collides or severity_of(group) == "error"
    return able and any(_follows(first, cause) for cause in group)


def _twins(one: Fault, other: Fault) -> bool:
    """Whether two overruns come from one InitBuffer, or from one length or offset in GM."""
    if one.buffer and other.buffer:
        return one.buffer.where == other.buffer.where and one.needed == other.needed
    return one.excess == other.excess > 0 and one.cores == other.cores


def _follows(echo: Fault, cause: Fault) -> bool:
    same_line = not echo.lines.isdisjoint(cause.lines)
    same_subject = echo.subject == cause.subject != ""
    match cause.rule, echo.rule:
        case "race", "flag-misuse" | "leak":
            return same_subject  # the flag is set, but its wait is missing
        case "out-of-bounds", "invalid-argument":
            return cause.buffer is not None and same_line and "overlap" in echo.summary
        case "use-after-free", "race":
            return same_line
        case "out-of-bounds", "cross-core-race" if same_subject and echo.lines == cause.lines:
            return True  # a store that is too long also runs into the next core's share
        case "out-of-bounds", "race" | "cross-core-race":
            return same_line and any(a.overlaps(b) for a in echo.spans for b in cause.spans)
        case "cross-core-race", "cross-core-race" | "uninitialized":
            return same_line and same_subject
        case "out-of-bounds" | "cross-core-race", "unwritten-output":
            return same_subject
        case "out-of-bounds" | "cross-core-race", "mismatch" if same_subject or cause.corrupts:
            return True
    return cause in echo.causes
