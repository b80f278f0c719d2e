"""Adds up a launch's traffic and arithmetic, for the roofline and the chart of the memories."""

from collections import Counter

import numpy as np

from aicore_sim.arch.architecture import CoreKind
from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import REPEAT
from aicore_sim.program.op import Kind, MatrixWork, Op, VectorWork
from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.counters import Arithmetic, Counters, MemoryLayout, Traffic
from aicore_sim.timing.units.matrix import MatrixUnit

WHOLE_FRACTALS = 256
"""A side of a matrix that leaves no fractal partly empty, whatever the element type."""


def count(program: Program, timeline: Timeline, chip: Chip) -> Counters:
    traffic = Counter({("HBM", "L2"): timeline.hbm_read, ("L2", "HBM"): timeline.hbm_written})
    bypassed, arithmetic = 0, []
    for name in timeline.kinds:
        kind = chip.arch.kinds[name]
        executed = _executed(program, name)
        for op, times in executed:
            if op.kind is Kind.COPY and op.reads:
                ends = op.reads[0], op.writes[0]
                source, target = (
                    "L2" if end.in_gm else chip.arch.memory_name(end.space) for end in ends
                )
                nbytes = times * (op.gm or op.writes[0]).nbytes
                traffic[source, target] += nbytes
                bypassed += nbytes * op.bypass_l2
        cores = sum(core.kind == name and core.follows < 0 for core in timeline.cores)
        arithmetic += _arithmetic(executed, chip, kind, cores)
    routes = tuple(Traffic(*ends, nbytes) for ends, nbytes in traffic.items())
    return Counters(routes, bypassed, tuple(arithmetic), chip.hbm_gb_per_s, chip.l2_gb_per_s)


def buffer_layouts(program: Program) -> list[MemoryLayout]:
    """One for each memory that is used."""
    layouts = []
    # Most cores set aside the same buffers.
    distinct = {tuple(stream.buffers): stream for stream in program.streams}.values()
    for space, memory in program.arch.memories.items():
        fullest = max(distinct, key=lambda stream: stream.bytes_used(space))
        own = {each[:3]: each for each in fullest.buffers if each.space == space}
        if own:  # a buffer that is set aside twice, by name, address and size, is there once
            layouts.append(MemoryLayout(memory.name, list(own.values())))
    return layouts


def _executed(program: Program, kind: str) -> list[tuple[Op, int]]:
    """The Ops of one kind of core, and how often each ran."""
    times = np.bincount(np.concatenate([each.ops for each in program.streams if each.kind == kind]))
    return [(program.ops[number], int(times[number])) for number in np.flatnonzero(times).tolist()]


def _arithmetic(
    executed: list[tuple[Op, int]], chip: Chip, kind: CoreKind, cores: int
) -> list[Arithmetic]:
    operations: dict[int, float] = {}
    least_cycles: dict[int, float] = {}
    for op, times in executed:
        amount, per_cycle = _operations(op, chip, kind)
        if amount > 0:
            operations[op.pipe] = operations.get(op.pipe, 0) + times * amount
            least_cycles[op.pipe] = least_cycles.get(op.pipe, 0) + times * amount / per_cycle
    return [
        Arithmetic(chip.arch.pipes[pipe].title, total, cores, cores * total / least_cycles[pipe])
        for pipe, total in operations.items()
    ]


def _operations(op: Op, chip: Chip, kind: CoreKind) -> tuple[float, float]:
    """How many an instruction does, and how many of that type its unit could do in a cycle."""
    work = op.work
    if isinstance(work, VectorWork):
        touched = max((each.nbytes for each in op.reads + op.writes), default=0)
        return min(touched, work.repeats * REPEAT) / work.width, REPEAT / work.width
    if isinstance(work, MatrixWork):
        side = WHOLE_FRACTALS
        full = op._replace(work=work._replace(m=side, n=side, k=side))
        cycles = MatrixUnit.cost_of(full, chip, kind).cycles - chip.cube.mmad_issue_cycles
        return 2 * work.m * work.n * work.k, 2 * side**3 / cycles
    return 0, 0
