"""Writes that spill from one buffer into another, and destroy nothing that is needed there."""

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.access import Access
from aicore_sim.program.stream import Program, Stream
from aicore_sim.report.faults import Fault, Span
from aicore_sim.report.finding import Journal

_DEAD, _UNREAD, _SPILT = range(3)
"""What a byte holds: nothing or a value that has been read, a value yet to be read, or a spill."""


def forgive_spills(program: Program, journal: Journal) -> None:
    """Make a warning of each spill whose bytes are dead on every core, as liveness has it."""
    for fault in journal.faults:
        if fault.spills and fault.severity == "error":
            streams = [program.streams[core] for core in fault.cores]
            distinct = {stream.ops.tobytes(): stream for stream in streams}.values()
            if all(each.finished for each in streams) and not any(
                _does_harm(fault, span, program, stream)
                for stream in distinct
                for span in _hulls(fault.spans)
            ):
                fault.severity, fault.corrupts = "warning", False
                fault.summary += ", where nothing that is needed lies in this run"


def _hulls(spans: set[Span]) -> list[Span]:
    """The longest of those that start at each place."""
    return list({span[:2]: span for span in sorted(spans)}.values())


def _does_harm(fault: Fault, span: Span, program: Program, stream: Stream) -> bool:
    """Whether a spill overwrites a value before its first read, or is itself read."""
    steps = {}
    for number in np.unique(stream.ops).tolist():
        op = program.ops[number]
        reads, writes = _touched(op.reads, span), _touched(op.writes, span)
        if len(reads) or len(writes):
            steps[number] = reads, writes, op.where in fault.lines
    state = np.full(span.end - span.start, _DEAD, np.uint8)
    for number in stream.ops[np.isin(stream.ops, list(steps))].tolist():
        reads, writes, spills = steps[number]
        if (state[reads] == _SPILT).any() or (spills and (state[writes] == _UNREAD).any()):
            return True
        state[reads] = _DEAD
        state[writes] = _SPILT if spills else _UNREAD
    return False


def _touched(accesses: tuple[Access, ...], span: Span) -> NDArray[np.intp]:
    """The bytes of a span that some accesses touch, counted from its start."""
    touched = np.zeros(span.end - span.start, np.bool_)
    for access in accesses:
        if access.nbytes and span.overlaps(Span(access.space, access.base, access.end)):
            for start, end in np.maximum(np.transpose(access.intervals()) - span.start, 0):
                touched[start:end] = True
    return np.flatnonzero(touched)
