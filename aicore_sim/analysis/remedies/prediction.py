"""What a change saves: the launch, or a scale model of a long one, is timed again with it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.arch.chip import Chip
from aicore_sim.program.stream import Program
from aicore_sim.timing import time_program

MODEL_INSTRUCTIONS = 1600
MODEL_CORES = 8
LONG = 5 * MODEL_INSTRUCTIONS
"""The instructions from which timing a model twice is much quicker than timing the launch once."""
LIKENESS = 1.15
"""How far the share of the time that a fault costs may differ between a model and its launch."""

Change = Callable[[Program, Chip], tuple[Program, Chip]]


def is_long(run: Evidence) -> bool:
    return len(run.program) >= LONG


def saved_by(run: Evidence, change: Change, fault: Callable[[Evidence], float]) -> float:
    """The cycles that `change` saves. `fault` measures how much a core has of what it removes.

    A scale model is trusted only if it has about as much of the fault per cycle as the launch.
    When a kernel's phases or cores differ it has not, and the whole launch is timed instead.
    """
    if is_long(run):
        model = _timed(*_scale_model(run), run)
        if (part := fault(model)) and _working(model):
            scale = _working(run) / _working(model)
            if 1 / LIKENESS < fault(run) / part / scale < LIKENESS:
                changed = _timed(*change(model.program, model.chip), run)
                once = model.lead_in - changed.lead_in
                return once + scale * (_working(model) - _working(changed))
    timeline = time_program(*change(run.program, run.chip), l2=run.l2)
    return (run.timeline.task_us - timeline.task_us) * run.chip.clock_mhz


def _timed(program: Program, chip: Chip, like: Evidence) -> Evidence:
    return Evidence(program, time_program(program, chip, l2=like.l2), chip, like.l2)


def _working(run: Evidence) -> int:
    """The cycles that grow with the data."""
    return run.end - run.lead_in


def _scale_model(run: Evidence) -> tuple[Program, Chip]:
    """The start of the first few cores' work, on a chip with their share of the memory system.

    A stream can be cut anywhere, since a wait only pairs with a set that comes before it.
    """
    chip, streams = run.chip, run.program.streams
    cores = min(run.cores, MODEL_CORES)
    each = MODEL_INSTRUCTIONS // cores
    waves = max(each // max(len(run.stream), 1), 1)
    starts = [stream.select(slice(each)) for stream in streams[: waves * cores]]
    program = _without_unused_ops(replace(run.program, streams=starts))
    return program, replace(
        chip,
        cores=cores,
        l2_bytes=chip.l2_bytes * len(program) // len(run.program),
        l2_gb_per_s=chip.l2_gb_per_s * cores / run.cores,
        hbm_gb_per_s=chip.hbm_gb_per_s * cores / run.cores,
    )


def _without_unused_ops(program: Program) -> Program:
    used = np.unique(np.concatenate([stream.ops for stream in program.streams]))
    streams = [
        replace(stream, ops=np.searchsorted(used, stream.ops).astype(np.int32))
        for stream in program.streams
    ]
    return replace(program, ops=[program.ops[number] for number in used.tolist()], streams=streams)
