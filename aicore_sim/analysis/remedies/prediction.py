"""What a change saves: the launch, or a scale model of a long one, is timed again with it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from aicore_sim.analysis.kinds import cube_pipe
from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.arch.chip import Chip
from aicore_sim.program.code import SCALAR_CODE
from aicore_sim.program.op import Kind
from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import L2State
from aicore_sim.timing import time_program

MODEL_INSTRUCTIONS = 1600
MODEL_CORES = 4
MODEL_TILES = 10
"""The rounds of its loop that a model has, so that filling the pipeline counts for little."""
LONG = 5 * MODEL_INSTRUCTIONS
"""The instructions from which timing a model twice is much quicker than timing the launch once."""
LIKENESS = 1.15
"""How far the share of the time that a fault costs may differ between a model and its launch."""
_SMALLER = 20
"""How many times smaller than its launch the model of one block is, at the least."""

Change = Callable[[Program, Chip], tuple[Program, Chip]]
Fault = Callable[[Evidence], float]


def is_long(run: Evidence) -> bool:
    return len(run.program) >= LONG


def count_copies(run: Evidence) -> int:
    """A Fault for changes that concern every tile alike."""
    return run.times(lambda op: op.kind is Kind.COPY)


def saved_by(run: Evidence, change: Change, fault: Fault, tiles: int = MODEL_TILES) -> float:
    """The cycles that `change` saves. `fault` measures how much a core has of what it removes.

    A scale model is trusted only if it has about as much of the fault per cycle as the launch.
    When a kernel's phases or cores differ it has not, and the whole launch is timed instead.
    """
    if is_long(run) and not run.is_thorough:
        if cube_pipe(run.timeline):
            saved = _saved_on_one_block(run, change, fault)
        else:
            saved = _saved_on_a_few_cores(run, change, fault, tiles)
        if saved is not None:
            return saved
    timeline = time_program(*change(run.program, run.chip), l2=run.l2, tables=False)
    return (run.timeline.task_us - timeline.task_us) * run.chip.clock_mhz


def _saved_on_a_few_cores(run: Evidence, change: Change, fault: Fault, tiles: int) -> float | None:
    for model in _scale_models(run, tiles):
        if not ((part := fault(model)) and _working(model)):
            continue
        scale = _working(run) / _working(model)
        if 1 / LIKENESS < fault(run) / part / scale < LIKENESS:
            changed = timed(*change(model.program, model.chip), run.l2)
            return model.lead_in - changed.lead_in + scale * (_working(model) - _working(changed))
    return None


def _scale_models(run: Evidence, tiles: int) -> Iterator[Evidence]:
    """The start of a few cores' work and then all of it, if that is much less than the launch."""
    cores, whole = min(run.cores, MODEL_CORES), len(run.stream)
    rounds = int(run.stream.tiles.max(initial=0)) + 1
    start = max(MODEL_INSTRUCTIONS // cores, min(whole * tiles // rounds, whole))
    for each in dict.fromkeys([start, max(start, whole)]):
        if 3 * cores * each <= len(run.program):
            if (cores, each) not in run.models:
                run.models[cores, each] = timed(*_scale_model(run, cores, each), run.l2)
            yield run.models[cores, each]


def _saved_on_one_block(run: Evidence, change: Change, fault: Fault) -> float | None:
    """Cube cores fetch operands into L2 for each other, which one block alone does not show.

    So it is timed with L2 cold and with L2 warm, and the two are mixed in the ratio that gives
    the time that the block really took.
    """
    program, chip, core, share = _one_block(run)
    cold = timed(program, chip, "dirty" if run.l2 == "dirty" else "cold", core)
    warm = timed(program, chip, "warm", core)
    if share < 1 and not 1 / LIKENESS < fault(cold) / (share * fault(run) or 1) < LIKENESS:
        return None
    ends = (each.end for each in run.timeline.cores if each.block == run.core.block)
    real = share * (max(ends) - run.core.start - run.set_up)
    slow, quick = (each.end - each.set_up for each in (cold, warm))
    coldness = np.clip((real - quick) / max(slow - quick, 1), 0, 1)
    mixed = coldness * slow + (1 - coldness) * quick
    if not mixed / LIKENESS < real < mixed * LIKENESS:
        return None
    changed = change(program, chip)
    saved = sum(
        weight * (model.end - timed(*changed, model.l2).end)
        for weight, model in ((coldness, cold), (1 - coldness, warm))
        if weight
    )
    return run.launch_wide(saved * real / mixed / share)


def timed(program: Program, chip: Chip, l2: L2State, block: int | None = None) -> Evidence:
    return Evidence(program, time_program(program, chip, l2=l2), chip, l2, block)


def _working(run: Evidence) -> int:
    """The cycles that grow with the data."""
    return run.end - run.lead_in


def _scale_model(run: Evidence, cores: int, each: int) -> tuple[Program, Chip]:
    """The start of a few cores' work, the slowest's too, with their share of the memory system.

    A stream can be cut anywhere, since a wait only pairs with a set that comes before it.
    """
    chip, streams = run.chip, run.program.streams
    waves = max(each // max(len(run.stream), 1), 1)
    chosen = streams[: waves * cores]
    if run.block >= len(chosen):
        chosen[-1] = run.stream
    starts = [stream.select(slice(each)) for stream in chosen]
    program = _without_unused_ops(replace(run.program, streams=starts))
    return program, replace(
        chip,
        cores=cores,
        l2_bytes=chip.l2_bytes * len(program) // len(run.program),
        l2_gb_per_s=chip.l2_gb_per_s * cores / run.cores,
        hbm_gb_per_s=chip.hbm_gb_per_s * cores / run.cores,
    )


def _one_block(run: Evidence) -> tuple[Program, Chip, int, float]:
    """The start of one block, on a chip with its share of the memory system.

    Also the place in it of the core that `run` is about, and the share of its work that is kept.
    """
    program, chip, cores = run.program, run.chip, run.timeline.cores
    members = [n for n, stream in enumerate(program.streams) if stream.block == run.stream.block]
    streams = [program.streams[n] for n in members]
    # All its cores stop at the same time. Site -1 is the block's start-up.
    is_call = np.array([site.call != SCALAR_CODE for site in run.timeline.sites] + [False])
    sent = [cores[n].calls["end"][is_call[cores[n].calls["site"]]] for n in members]
    times, most = np.sort(np.concatenate(sent)), max(MODEL_INSTRUCTIONS, len(program) // _SMALLER)
    if len(times) > most:
        kept = (np.searchsorted(each, times[most]) for each in sent)
        streams = [stream.select(slice(n)) for stream, n in zip(streams, kept, strict=True)]
    signals = np.array([op.kind is Kind.SIGNAL for op in program.ops])
    tokens = {token for each in streams for token in each.operands[signals[each.ops]].tolist()}
    groups = [tuple(token for token in group if token in tokens) for group in program.groups]
    blocks = len({core.block for core in cores if core.follows < 0})
    model = replace(program, streams=[replace(each, block=0) for each in streams], groups=groups)
    chip = replace(
        chip, l2_gb_per_s=chip.l2_gb_per_s / blocks, hbm_gb_per_s=chip.hbm_gb_per_s / blocks
    )
    return model, chip, members.index(run.block), len(model) / len(times)


def _without_unused_ops(program: Program) -> Program:
    used = np.unique(np.concatenate([stream.ops for stream in program.streams]))
    streams = [
        replace(stream, ops=np.searchsorted(used, stream.ops).astype(np.int32))
        for stream in program.streams
    ]
    return replace(program, ops=[program.ops[number] for number in used.tolist()], streams=streams)
