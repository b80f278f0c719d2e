"""Works out the figures that show why one run is faster than another."""

from collections import Counter

import numpy as np

from aicore_sim.analysis.accounting import lengths
from aicore_sim.analysis.kinds import buffer_bytes, slowest_by_kind
from aicore_sim.analysis.limit import find_limit
from aicore_sim.program.timeline import Stall
from aicore_sim.report.breakdown import Breakdown
from aicore_sim.report.result import RunRecord


def find_breakdown(result: RunRecord) -> Breakdown:
    timeline = result.timeline
    limit, clock = find_limit(timeline), timeline.clock_mhz
    cycles = Counter(limit.shares)
    for line in limit.lines:
        cycles[line.pipe.name] -= line.conflict
        cycles["conflict"] += line.conflict
    shares = {name: part / clock for name, part in cycles.items()}
    shares["launch"] = timeline.task_us - max(core.end for core in timeline.cores) / clock

    # In a mixed launch this is a Cube core, whichever kind ends last, so that runs compare.
    core = timeline.cores[next(iter(slowest_by_kind(timeline).values()))]
    for_buffers = limit.path["pipe"][limit.path["kind"] == Stall.BUFFER.value]
    stalls = core.stalls[core.stalls["cause"] == Stall.BUFFER.value]
    blocked: Counter[str] = Counter()
    starved = dict.fromkeys((pipe.stage for pipe in timeline.pipes), 0.0)
    for pipe in timeline.pipes:
        blocked[pipe.stage] += int(np.count_nonzero(for_buffers == pipe.number))
        starved[pipe.stage] += int(lengths(stalls[stalls["pipe"] == pipe.number]).sum()) / clock
    buffers = len(set(core.leases[["queue", "buffer"]].tolist()))
    return Breakdown(
        task_us=timeline.task_us,
        shares=shares,
        activities={pipe.name: pipe.activity for pipe in timeline.pipes},
        blocked=blocked,
        starved=starved,
        buffers=buffers,
        reused=len(core.leases) > buffers,
        buffer_bytes=buffer_bytes(result),
        copies=int(np.count_nonzero(core.spans["nbytes"])),
        nbytes=int(core.spans["nbytes"].sum()),
        clock_mhz=clock,
    )


def shifts(before: Breakdown, after: Breakdown) -> dict[str, float]:
    """How each share changes, from the largest saving to the largest loss."""
    changes = {
        name: after.shares.get(name, 0) - before.shares.get(name, 0)
        for name in before.shares | after.shares
    }
    return dict(sorted(changes.items(), key=lambda change: change[1]))
