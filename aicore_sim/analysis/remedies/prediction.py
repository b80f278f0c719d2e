"""What a change saves: the launch, or a scale model of a long one, is timed again with it."""

from collections.abc import Callable
from dataclasses import replace

from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.arch.chip import Chip
from aicore_sim.program.legacy import Program
from aicore_sim.timing import time_program

MODEL_INSTRUCTIONS = 1600
MODEL_CORES = 8
LONG = 5 * MODEL_INSTRUCTIONS
"""The instructions from which timing a model twice is much quicker than timing the launch once."""
LIKENESS = 1.15
"""How far the share of the time that a fault costs may differ between a model and its launch."""

Change = Callable[[Program, Chip], tuple[Program, Chip]]


def is_long(run: Evidence) -> bool:
    return _length(run.program) >= LONG


def saved_by(run: Evidence, change: Change, fault: Callable[[Evidence], float]) -> float:
    """The cycles that `change` saves. `fault` measures how much a core has of what it removes.

    A model stands for the launch only if it has as much of the fault for each cycle that it runs.
    That of a kernel with unlike phases or cores has not, and the whole launch is timed.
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
    waves = max(each // max(len(run.stream.instructions), 1), 1)
    starts = [replace(s, instructions=s.instructions[:each]) for s in streams[: waves * cores]]
    program = replace(run.program, streams=starts)
    return program, replace(
        chip,
        cores=cores,
        l2_bytes=chip.l2_bytes * _length(program) // _length(run.program),
        l2_gb_per_s=chip.l2_gb_per_s * cores / run.cores,
        hbm_gb_per_s=chip.hbm_gb_per_s * cores / run.cores,
    )


def _length(program: Program) -> int:
    return sum(len(stream.instructions) for stream in program.streams)
