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
    """Turn a spill into a warning if, on every core, the bytes that it overwrites are dead."""
    for fault in journal.faults:
        if fault.spills and fault.severity == "error" and not fault.fatal:
            streams = [program.streams[core] for core in fault.cores]
            distinct = {stream.ops.tobytes(): stream for stream in streams}.values()
            finished = all(stream.finished for stream in streams)
            if finished and not any(_does_harm(fault, program, stream) for stream in distinct):
                fault.severity, fault.corrupts = "warning", False
                fault.summary += ", where nothing that is needed lies in this run"


def _does_harm(fault: Fault, program: Program, stream: Stream) -> bool:
    """Whether a spill overwrites a value before its first read, or is itself read."""
    spaces, starts, ends = zip(*fault.spills.values(), strict=True)
    hull, steps = Span(spaces[0], min(starts), max(ends)), {}
    for number in np.unique(stream.ops).tolist():
        op = program.ops[number]
        reads, writes = _touched(op.reads, hull), _touched(op.writes, hull)
        spilt = writes[:0]
        for access in op.writes if op.where in fault.lines else ():
            if span := fault.spills.get(access.base):
                spilt = writes[writes >= span.start - hull.start]
        if len(reads) or len(writes):
            steps[number] = reads, writes, spilt
    state, seen = np.full(hull.end - hull.start, _DEAD, np.uint8), False
    for number in stream.ops[np.isin(stream.ops, list(steps))].tolist():
        reads, writes, spilt = steps[number]
        if (state[reads] == _SPILT).any() or (state[spilt] == _UNREAD).any():
            return True
        state[reads], state[writes], state[spilt] = _DEAD, _UNREAD, _SPILT
        seen |= len(spilt) > 0
    return not seen  # a spill that no instruction accounts for gets no benefit of the doubt


def _touched(accesses: tuple[Access, ...], span: Span) -> NDArray[np.intp]:
    """The bytes of a span that some accesses touch, counted from its start."""
    touched = np.zeros(span.end - span.start, np.bool_)
    for access in accesses:
        if access.nbytes and span.overlaps(Span(access.space, access.base, access.end)):
            for start, end in np.maximum(np.transpose(access.intervals()) - span.start, 0):
                touched[start:end] = True
    return np.flatnonzero(touched)
