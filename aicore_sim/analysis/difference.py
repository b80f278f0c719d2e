"""What to hold against another run's, to see why one of the two is faster."""

import numpy as np

from aicore_sim.analysis.accounting import account
from aicore_sim.analysis.limit import find_limit
from aicore_sim.program.instruction import Pipe
from aicore_sim.program.timeline import Stall, Timeline
from aicore_sim.report.profile import Profile


def profile(timeline: Timeline, ub_bytes: int) -> Profile:
    limit, clock = find_limit(timeline), timeline.clock_mhz
    conflict = sum(line.conflict for line in limit.lines)
    cycles = limit.shares | {"V": limit.shares.get("V", 0) - conflict, "conflict": conflict}
    shares = {name: part / clock for name, part in cycles.items()}
    shares["launch"] = timeline.task_us - max(core.end for core in timeline.cores) / clock

    block = timeline.slowest
    core = timeline.cores[block]
    for_buffers = limit.path[limit.path["kind"] == Stall.BUFFER.value]
    blocked = np.bincount(for_buffers["pipe"], minlength=len(Pipe))
    waits = (account(timeline, block, pipe).waits for pipe in Pipe)
    starved = [sum(w.cycles for w in each if w.cause is Stall.BUFFER) / clock for each in waits]
    buffers = len(set(core.leases[["queue", "buffer"]].tolist()))
    moved = core.spans["nbytes"]
    copies, nbytes = int(np.count_nonzero(moved)), int(moved.sum())
    storage = buffers, len(core.leases) > buffers, ub_bytes
    return Profile(
        timeline.task_us, shares, blocked.tolist(), starved, *storage, copies, nbytes, clock
    )


def shifts(before: Profile, after: Profile) -> dict[str, float]:
    """How each share changes, from the largest saving to the largest loss."""
    changes = {
        name: after.shares.get(name, 0) - before.shares.get(name, 0)
        for name in before.shares | after.shares
    }
    return dict(sorted(changes.items(), key=lambda change: change[1]))
