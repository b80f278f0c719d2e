"""`double-buffer`: pipes take turns at a buffer, where a second one would let them overlap."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from aicore_sim.analysis.remedies.evidence import COPY_PIPES, Evidence, listed, size
from aicore_sim.program.instruction import Barrier, Copy, Pipe, WaitFlag
from aicore_sim.program.stream import Buffer
from aicore_sim.program.timeline import Stall
from aicore_sim.report.advice import Advice


def double_buffer(run: Evidence) -> Advice | None:
    queued, by_hand = _single_queues(run), _single_tensors(run)
    single = sorted({*queued, *by_hand}, key=lambda buffer: buffer.address)
    if not single:
        return None
    names = listed(buffer.name for buffer in single)
    extra = sum(buffer.nbytes for buffer in single)
    fix = f"give {names} two buffers"
    if by_hand:
        fix += ", and let tiles alternate between them, each with its own flag ID"
    if run.stream.ub_bytes + extra <= run.chip.ub_bytes:
        fix += f": {size(extra)} more UB, which fits"
    else:
        fix += f", and halve the tile, as {size(extra)} more UB would not fit"
    # The compiler's barriers between one tile's calls and the next's may go with the shared buffer.
    barriers = sum(barrier.automatic for barrier in run.every(Barrier))
    scalar = run.floor(Pipe.S) - barriers * run.chip.scalar.dispatch_cycles
    return run.advice(
        "double-buffer",
        f"with one buffer for {names}, each tile waits for the one before",
        fix,
        ((buffer.where, f"{buffer.name}: {size(buffer.nbytes)}") for buffer in single),
        run.room(scalar, *map(run.floor, (Pipe.V, *COPY_PIPES))),
    )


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
    hidden = run.spans[Pipe.MTE2]["latency"].sum() if (stalls["pipe"] == Pipe.MTE2).any() else 0
    if not run.worth(run.launch_wide((stalls["end"] - stalls["start"]).sum() + hidden)):
        return []
    return [buffer for buffer in run.stream.buffers if buffer.name in names]


def _single_tensors(run: Evidence) -> list[Buffer]:
    """Buffers outside queues that a pipe, after each wait, copies to or from in the same place."""
    waited = sum(run.waited(pipe, Stall.FLAG) for pipe in (Pipe.V, *COPY_PIPES))
    if not run.worth(run.launch_wide(waited + run.waited(Pipe.S, Stall.BARRIER, Stall.FLAG))):
        return []
    queues = set(run.timeline.queues)
    if all(buffer.name in queues for buffer in run.stream.buffers):
        return []
    waits = [0] * len(Pipe)
    rounds: dict[tuple[Pipe, int], dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for each in run.stream.instructions:
        if type(each) is Copy and not each.polled:
            rounds[each.pipe, each.gm.space][waits[each.pipe] + waits[Pipe.S]].add(each.ub.base)
        elif type(each) is WaitFlag or type(each) is Barrier:
            waits[each.pipe] += 1
    single = []
    for by_round in rounds.values():
        places = list(by_round.values())
        reused = [before & after for before, after in pairwise(places) if before & after]
        if 2 * len(reused) >= len(places):
            single += [run.buffer_at(address) for address in set().union(*reused)]
    return [buffer for buffer in single if buffer and buffer.name not in queues]
