import io

import numpy as np
import pytest
from rich.console import Console

from aicore_sim.program.op import Location
from aicore_sim.program.stream import Buffer
from aicore_sim.program.timeline import (
    HANDOFF,
    LEASE,
    SPAN,
    STALL,
    CoreTimeline,
    Site,
    Stall,
    Timeline,
)
from aicore_sim.report.finding import Finding, Mark
from aicore_sim.report.result import Comparison
from aicore_sim.views.result import Result

WHERE = Location("/kernels/scale.py", 18)
S, MTE2, V, MTE3 = range(4)


def serial_core(tiles, scale=1):
    """Each tile takes 100 cycles: 10 on Scalar, then 50 in, 15 computing and 25 out."""
    steps = {S: (0, 10), MTE2: (10, 60), V: (60, 75), MTE3: (75, 100)}
    causes = {S: Stall.BARRIER, MTE2: Stall.BUFFER}
    spans, stalls, leases = [], [], []
    for tile in range(tiles):
        at = [(100 * tile + offset) * scale for offset in range(101)]
        for pipe, (start, end) in steps.items():
            nbytes = 4096 if pipe in (MTE2, MTE3) else 0
            site_and_tile = (pipe, tile) if pipe else (-1, -1)
            spans.append((pipe, at[start], at[end], *site_and_tile, nbytes, 0, 0, 0, 0))
            for first, last in ((0, start), (end, 100)):
                if first < last:
                    stalls.append((pipe, at[first], at[last], causes.get(pipe, Stall.DATA), pipe))
        leases.append((0, 0, tile, at[10], at[60], at[60], at[75]))
    tables = np.array(spans, SPAN), np.array(stalls, STALL), np.zeros(0, HANDOFF)
    return CoreTimeline(0, 100 * tiles * scale, *tables, np.array(leases, LEASE))


@pytest.fixture
def make_run():
    """A run at 1000 MHz with 1 µs of launch overhead. Core n is n + 1 times as slow as core 0."""

    def make(tiles=2, cores=1, name="x", **changes):
        calls = ("InitBuffer", ""), ("DataCopy", name), ("Muls", ""), ("DataCopy", "y")
        timeline = Timeline(
            [serial_core(tiles, core + 1) for core in range(cores)],
            [Site(call, WHERE, subject) for call, subject in calls],
            [name],
            1000.0,
            1 + tiles * cores / 10,
        )
        fields = {
            "kernel": "scale",
            "chip": "910B2",
            "params": {"tiles": tiles},
            "findings": [],
            "timeline": timeline,
            "buffers": [Buffer(name, 0, 4096, WHERE)],
            "ub_capacity": 16384,
            "comparisons": [Comparison("y", 2048, 0, True, 0.0)],
        }
        return Result(**fields | changes)

    return make


@pytest.fixture
def race():
    marks = (
        Mark(*WHERE, "MTE2 writes it", "copy(x[i], gm)"),
        Mark(WHERE.file, 19, "V reads it", "muls(y, x)"),
    )
    return Finding("race", "error", "V may read x too early", marks, "use a queue", tuple(range(8)))


@pytest.fixture
def printed():
    """What a view writes to a terminal of some width and encoding."""

    def capture(view, *arguments, width=80, encoding="utf-8"):
        stream = io.TextIOWrapper(io.BytesIO(), encoding, newline="")
        view(*arguments, Console(file=stream, width=width, color_system=None))
        stream.flush()
        return stream.buffer.getvalue().decode(encoding)

    return capture
