"""Where untrustworthy bytes came from.

Working kernels compute on padding and on bytes just past a tensor's end, then discard the result.
So reading such bytes is no fault. The read tags them with an origin, every operation passes tags
on with its values, and the fault is reported only if they come to matter.
"""

from typing import NamedTuple

from aicore_sim.machine.memory.storage import FRESH
from aicore_sim.program.op import Location
from aicore_sim.report.faults import Fault, Severity
from aicore_sim.report.finding import Journal


class Origin(NamedTuple):
    rule: str
    summary: str
    where: Location
    note: str
    fix: str
    core: int


class Origins:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._tags: dict[tuple[str, Location, str], int] = {}
        self._origins: dict[int, Origin] = {}
        self._buffers: dict[int, str] = {}

    def tag(self, origin: Origin, buffer: str) -> int:
        """The tag for this origin. A line has one for each buffer, described by its first read."""
        key = origin.rule, origin.where, buffer
        if key not in self._tags:
            tag = min(len(self._tags) + 1, FRESH - 1)  # later origins share the last tag
            self._tags[key] = tag
            self._origins.setdefault(tag, origin)
            self._buffers.setdefault(tag, buffer)
        return self._tags[key]

    def __getitem__(self, tag: int) -> Origin:
        return self._origins[tag]

    def report(
        self, tag: int, consequence: str, *marks: tuple[Location, str], severity: Severity = "error"
    ) -> Fault:
        """Bytes with this tag have come to matter, in the way that `consequence` says."""
        origin, buffer = self._origins[tag], self._buffers[tag]
        fault = self._journal.add(
            origin.rule,
            f"{origin.summary}, and {consequence}",
            (origin.where, origin.note),
            *(mark for mark in marks if mark[0] != origin.where),
            fix=origin.fix,
            core=origin.core,
            severity=severity,
            cause=(origin.where, buffer),
        )
        fault.subject = buffer
        return fault
