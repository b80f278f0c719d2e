"""What is wrong with a kernel, in its author's terms."""

import linecache
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from aicore_sim.program.op import Location
from aicore_sim.report.faults import Fault, by_cause, severity_of
from aicore_sim.report.faults import Severity as Severity

RULES: dict[str, Severity] = {
    "race": "error",
    "cross-core-race": "error",
    "deadlock": "error",
    "flag-misuse": "error",
    "queue-misuse": "error",
    "use-after-free": "error",
    "ub-overflow": "error",
    "out-of-bounds": "error",
    "misaligned": "error",
    "invalid-argument": "error",
    "illegal-tiling": "error",
    "uninitialized": "error",
    "unwritten-output": "error",
    "mismatch": "error",
    "crash": "error",
    "timeout": "error",
    "truncated": "warning",
    "scalar-cache": "warning",
    "non-finite": "warning",
    "leak": "warning",
    "not-simulated": "warning",
    "device-compile": "warning",
}
"""Every rule, with its usual severity."""
NOT_BUILT = "does-not-build"
"""Takes the place of a rule in a comparison, where a compiler's error fails only one row."""


class Mark(NamedTuple):
    """A source line that a finding points to, and what happens there."""

    file: str
    line: int
    note: str = ""
    code: str = ""
    """The line's text, kept so that a saved run can show it without the file."""


def mark_at(where: Location, note: str = "") -> Mark:
    return Mark(*where, note, linecache.getline(*where).strip())


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    summary: str
    locations: tuple[Mark, ...] = ()
    fix: str = ""
    cores: tuple[int, ...] = ()
    echoes: tuple["Finding", ...] = ()
    """The findings under other rules that only follow from this one, such as a wrong output."""

    @property
    def message(self) -> str:
        return f"{self.summary}. Fix: {self.fix}" if self.fix else self.summary


class Journal:
    """Collects findings: one for each cause, however many cores and iterations repeat it."""

    def __init__(self, silenced: Collection[str] = ()) -> None:
        self._silenced = silenced
        self._faults: dict[object, Fault] = {}
        self._stoppers: set[Fault] = set()
        self.noted = 0
        """How often `add` has been called."""
        self.omissions: set[str] = set()
        """What the launch's time leaves out, as phrases. Silencing a rule does not hide them."""
        self.stand_ins: dict[Location, None] = {}
        """The lines at which Scalar was given a number in place of one that was not computed."""

    def add(
        self,
        rule: str,
        summary: str,
        *marks: tuple[Location, str],
        fix: str = "",
        core: int | None = None,
        severity: Severity | None = None,
        cause: object = None,
    ) -> Fault:
        """Note a finding. Its cause is its lines, unless `cause` names something else.

        An error replaces a warning with the same cause. The caller may add evidence to the result.
        """
        self.noted += 1
        if cause is None:
            cause = frozenset(where for where, _ in marks) or summary
        severity = severity or RULES[rule]
        fault = self._faults.get((rule, cause))
        if fault is None:
            fault = self._faults[rule, cause] = Fault(rule, severity, summary, marks, fix)
        elif (fault.severity, severity) == ("warning", "error"):
            fault.severity, fault.summary, fault.marks, fault.fix = severity, summary, marks, fix
            fault.cores = {}
        if core is not None and severity == fault.severity:
            fault.cores[core] = None
        return fault

    def note_stop(self) -> None:
        """Note that one of the errors so far has stopped a core. They then cannot all be
        silenced."""
        self._stoppers = {fault for fault in self._faults.values() if fault.severity == "error"}

    @property
    def faults(self) -> Iterable[Fault]:
        return self._faults.values()

    @property
    def findings(self) -> list[Finding]:
        """Errors come first. The echoes of a silenced fault are reported in their own right."""
        faults = self._faults.values()
        heard = [fault for fault in faults if fault.rule not in self._silenced]
        if self._stoppers.isdisjoint(heard):
            reason = " (not ignored, since the kernel did not reach its end)"
            heard += [replace(f, summary=f.summary + reason) for f in faults if f in self._stoppers]
        return [_folded(group) for group in by_cause(heard)]


def _folded(group: list[Fault]) -> Finding:
    """One finding for a cause, with the other lines that break its rule, and with its echoes."""
    first = group[0]
    alike = [fault for fault in group if fault.rule == first.rule]
    marks = list(first.marks)
    for fault in alike[1:]:
        marks += [(where, fault.summary) for where, _ in fault.marks[:1]]
        marks += [mark for mark in fault.marks[1:] if mark[0] not in dict(marks)]
    fix = first.fix
    short = {f.buffer.name: f for f in sorted(alike, key=lambda f: f.needed) if f.buffer}
    for fault in short.values():
        assert fault.buffer is not None
        name, _, nbytes, where, _ = fault.buffer
        marks.append((where, f"{name} is given {nbytes} bytes here, and needs {fault.needed}"))
        if first.buffer and name == first.buffer.name:
            fix += (
                f"; if the calls are right, give {name} {fault.needed} bytes instead of {nbytes} "
                "where it is made (InitBuffer, for a queue or a TBuf)"
            )
    cores = {core: None for f in alike if f.severity == first.severity for core in f.cores}
    whole = _finding(replace(first, marks=tuple(marks), fix=fix, cores=cores))
    echoes = tuple(_finding(each) for each in group if each not in alike)
    return replace(whole, severity=severity_of(group), echoes=echoes)


def _finding(fault: Fault) -> Finding:
    marks = (mark_at(where, note) for where, note in fault.marks)
    return Finding(
        fault.rule, fault.severity, fault.summary, tuple(marks), fault.fix, tuple(fault.cores)
    )


def describe_cores(cores: Iterable[int], kind: str = "") -> str:
    """Such as "core 3" or "cores 0-5, 7", or with a kind "AIC 0-5"."""
    ranges: list[list[int]] = []
    for core in sorted(set(cores)):
        if ranges and ranges[-1][1] == core - 1:
            ranges[-1][1] = core
        else:
            ranges.append([core, core])
    text = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges)
    return f"{kind or ('core' if text.isdigit() else 'cores')} {text}"


def describe_elements(first: int, last: int) -> str:
    return f"element {first}" if first == last else f"elements {first}-{last}"
