"""What a card's compiler would object to, from a check's violation to the report's finding."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from aicore_sim.cxx.build.syntax.text import source_lines
from aicore_sim.cxx.build.syntax.unit import Unit
from aicore_sim.report.finding import Finding, Mark


class Violation(NamedTuple):
    """What a check finds, at an offset in the unit."""

    offset: int
    summary: str
    fix: str
    rule: str = "device-compile"


class Remark(NamedTuple):
    """A violation at its file and line, in the form that the build cache keeps."""

    file: str
    line: int
    rule: str
    summary: str
    fix: str
    code: str


def remark(unit: Unit, violation: Violation) -> Remark:
    file, line = unit.place(violation.offset)
    code = "".join(source_lines(file)[line - 1 : line]).strip()
    return Remark(str(file), line, violation.rule, violation.summary, violation.fix, code)


def as_findings(remarks: Iterable[Remark], silenced: Collection[str]) -> list[Finding]:
    """They are all warnings, since toolkits differ in what they accept."""
    return [
        Finding(rule, "warning", summary, (Mark(file, line, "", code),), fix)
        for file, line, rule, summary, fix, code in remarks
        if rule not in silenced
    ]
