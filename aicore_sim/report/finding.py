"""What is wrong with a kernel, in its author's terms."""

import linecache
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from aicore_sim.program.op import Location

Severity = Literal["error", "warning"]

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
}
"""Every rule, with its usual severity."""


class Mark(NamedTuple):
    """A source line that a finding points to, and what happens there."""

    file: str
    line: int
    note: str = ""
    code: str = ""
    """The line's text, kept so that a saved run can show it without the file."""


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    summary: str
    locations: tuple[Mark, ...] = ()
    fix: str = ""
    cores: tuple[int, ...] = ()

    @property
    def message(self) -> str:
        return f"{self.summary}. Fix: {self.fix}" if self.fix else self.summary


class Journal:
    """Collects findings: one for each cause, however many cores and iterations repeat it."""

    def __init__(self, silenced: Collection[str] = ()) -> None:
        self._silenced = silenced
        self._findings: dict[object, Finding] = {}
        self._cores: dict[object, dict[int, None]] = {}
        self.noted = 0
        """How often `add` has been called."""

    def add(
        self,
        rule: str,
        summary: str,
        *marks: tuple[Location, str],
        fix: str = "",
        core: int | None = None,
        severity: Severity | None = None,
        cause: object = None,
    ) -> None:
        """Note a finding. Its cause is its lines, unless `cause` names something else.

        An error replaces a warning with the same cause.
        """
        self.noted += 1
        if cause is None:
            cause = frozenset(where for where, _ in marks) or summary
        severity = severity or RULES[rule]
        finding = self._findings.get((rule, cause))
        if finding is None or (finding.severity, severity) == ("warning", "error"):
            locations = tuple(
                Mark(*where, note, linecache.getline(*where).strip()) for where, note in marks
            )
            finding = self._findings[rule, cause] = Finding(rule, severity, summary, locations, fix)
            self._cores[rule, cause] = {}
        if core is not None and severity == finding.severity:
            self._cores[rule, cause][core] = None

    @property
    def findings(self) -> list[Finding]:
        """Errors first. A race at a line that is wrong for another reason is only its echo."""
        found = [
            replace(each, cores=tuple(self._cores[key]))
            for key, each in self._findings.items()
            if each.rule not in self._silenced
        ]
        explained = {
            (mark.file, mark.line)
            for each in found
            if each.rule in ("use-after-free", "out-of-bounds") and each.severity == "error"
            for mark in each.locations
        }
        found = [
            each
            for each in found
            if each.rule != "race" or explained.isdisjoint(mark[:2] for mark in each.locations)
        ]
        return sorted(found, key=lambda each: each.severity != "error")


def describe_cores(cores: Iterable[int]) -> str:
    """Such as "core 3" or "cores 0-5, 7"."""
    ranges: list[list[int]] = []
    for core in sorted(set(cores)):
        if ranges and ranges[-1][1] == core - 1:
            ranges[-1][1] = core
        else:
            ranges.append([core, core])
    text = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges)
    return f"core {text}" if text.isdigit() else f"cores {text}"


def describe_elements(first: int, last: int) -> str:
    return f"element {first}" if first == last else f"elements {first}-{last}"
