"""`double-buffer`: pipes take turns at a buffer, where a second one would let them overlap."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from aicore_sim.analysis.remedies.evidence import Evidence, size_text
from aicore_sim.analysis.remedies.prediction import count_copies, saved_by
from aicore_sim.analysis.remedies.rewriting import free_flags, primed, with_own_flags
from aicore_sim.analysis.remedies.traffic import gm_copy
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.chip import Chip
from aicore_sim.base.phrases import listed
from aicore_sim.program.op import Flag, Kind
from aicore_sim.program.stream import Buffer, Program
from aicore_sim.program.timeline import Stall
from aicore_sim.report.advice import Advice

_WAITS = (Kind.WAIT_FLAG, Kind.BARRIER)


def double_buffer(run: Evidence) -> Advice | None:
    queued, by_hand = _single_queues(run), _single_tensors(run)
    single = sorted({*queued, *by_hand}, key=lambda buffer: (-buffer.space, buffer.address))
    if not single:
        return None
    names = listed(buffer.name for buffer in single)
    extra: Counter[int] = Counter()
    for buffer in single:
        extra[buffer.space] += buffer.nbytes
    fix = f"give {names} two buffers"
    if by_hand:
        fix += ", and let tiles alternate between them, each with its own flag ID"
    needs = {
        space: f"{size_text(n)} more {run.chip.arch.memory_name(space)}"
        for space, n in extra.items()
    }
    if lacking := [needs[space] for space, n in extra.items() if n > run.spare_bytes(space)]:
        fix += f", and halve the tile, as {listed(lacking)} would not fit"
    else:
        fix += f": {listed(needs.values())}, which fits"
    # The compiler's barriers between one tile's calls and the next's may go with the shared buffer.
    barriers = sum(count for op, count in run.every(Kind.BARRIER) if op.automatic)
    scalar = run.floor(SCALAR) - barriers * run.chip.scalar.dispatch_cycles
    room = run.room(scalar, *map(run.floor, run.workers))
    if not run.worth(room, "prediction"):
        return None
    returning = _returning_flags(run) if by_hand else set()

    def change(program: Program, chip: Chip) -> tuple[Program, Chip]:
        program = with_own_flags(program)
        flags = free_flags(program, (buffer.name for buffer in queued)) | returning
        return primed(program, run.core.kind, flags), chip

    # Where barriers order the tiles, there is no flag that a second buffer would let pass sooner.
    drains = run.times(lambda op: op.kind is Kind.BARRIER and op.pipe == SCALAR)
    can_replay = not by_hand or (bool(returning) and 4 * drains < count_copies(run))
    saved = saved_by(run, change, count_copies) if can_replay else room
    if not run.worth(saved, "prediction"):
        return None
    is_exact = can_replay and not lacking
    if can_replay:  # smaller tiles fill the pipeline sooner, but by less than one round
        room = min(room, saved + run.end / (int(run.stream.tiles.max()) + 1))
    return run.advice(
        "double-buffer",
        f"with one buffer for {names}, each tile waits for the one before",
        fix,
        ((buffer.where, f"{buffer.name}: {size_text(buffer.nbytes)}") for buffer in single),
        saved if is_exact else room,
        "prediction" if is_exact else "bound",
    )


def _returning_flags(run: Evidence) -> set[Flag]:
    """Flags set by hand that go against the flow of the data, and so give a buffer back."""
    stages = dict.fromkeys(run.local_pipes, 1)
    stages |= {pipe: 0 if run.pipes[pipe].reads_gm else 2 for pipe in run.gm_pipes}
    flags = (op.flag for op, _ in run.every(Kind.WAIT_FLAG) if op.flag and not op.step)
    return {flag for flag in flags if stages.get(flag.source, 0) > stages.get(flag.target, 2)}


def _single_queues(run: Evidence) -> list[Buffer]:
    """The buffer of each queue that has only one and reuses it, if pipes wait for them."""
    counts = Counter(buffer.name for buffer in run.stream.buffers)
    if 1 not in counts.values():
        return []
    rounds = np.bincount(run.core.leases["queue"], minlength=len(run.timeline.queues))
    names = {
        name
        for name, used in zip(run.timeline.queues, rounds, strict=True)
        if used > 1 and counts[name] == 1
    }
    stalls = run.core.stalls[run.core.stalls["cause"] == Stall.BUFFER]
    sites = [number for number, site in enumerate(run.timeline.sites) if site.subject in names]
    stalls = stalls[np.isin(stalls["site"], sites)]
    # A load that waits for its buffer also shows its latency, which the next load would hide.
    loading = (pipe for pipe in np.unique(stalls["pipe"]).tolist() if run.pipes[pipe].reads_gm)
    hidden = sum(run.spans[pipe]["latency"].sum() for pipe in loading)
    if not run.worth(run.launch_wide((stalls["end"] - stalls["start"]).sum() + hidden)):
        return []
    return [buffer for buffer in run.stream.buffers if buffer.name in names]


def _single_tensors(run: Evidence) -> list[Buffer]:
    """Buffers outside queues that a pipe copies to or from again in every round of a loop."""
    waited = sum(run.waited(pipe, Stall.FLAG) for pipe in run.workers)
    if not run.worth(run.launch_wide(waited + run.waited(SCALAR, Stall.BARRIER, Stall.FLAG))):
        return []
    queues = set(run.timeline.queues)
    if all(buffer.name in queues for buffer in run.stream.buffers):
        return []
    waits = dict.fromkeys(run.pipes, 0)
    rounds: dict[tuple[int, int], dict[int, set[tuple[int, int]]]]
    rounds = defaultdict(lambda: defaultdict(set))
    ops = run.program.ops
    copies = {number: gm_copy(ops[number]) for number in np.unique(run.stream.ops).tolist()}
    for number in run.stream.ops.tolist():
        op = ops[number]
        if (copy := copies[number]) and not op.polled:
            place = copy.local.space, copy.local.base
            rounds[op.pipe, copy.gm.space][waits[op.pipe] + waits[SCALAR]].add(place)
        elif op.kind in _WAITS:
            waits[op.pipe] += 1
    single = []
    for by_round in rounds.values():
        places = list(by_round.values())
        reused = [before & after for before, after in pairwise(places) if before & after]
        if 2 * len(reused) >= len(places):
            single += [run.buffer_at(*place) for place in set().union(*reused)]
    return [buffer for buffer in single if buffer and buffer.name not in queues]
