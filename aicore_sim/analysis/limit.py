"""What limits a run, and how much perfect overlap could gain."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.accounting import LineCost, lengths, most_on_a_core, path_lines
from aicore_sim.analysis.kinds import cube_pipe
from aicore_sim.analysis.path import critical_path
from aicore_sim.arch.architecture import SCALAR, Pipe
from aicore_sim.program.timeline import Stall, Timeline

SERIAL_GAP = 1.2
"""Lone buffers are blamed only in a run that takes this many times its bound."""


class Limit(NamedTuple):
    resource: str
    """`single-buffer`, or else the largest of `shares`."""
    cycles: int
    """The length of the critical path."""
    shares: dict[str, int]
    """The path's cycles, the most first: each pipe's name for its own work (with its bank
    conflicts, and its latency inside the core), `gm-latency`, `gm-bandwidth` and
    `synchronisation`."""
    lines: list[LineCost]
    lone_queues: list[str]
    """The queues that use one buffer over and over, if the path waits for any of them."""
    bound: int
    """The cycles if no pipe ever waited, for another or for GM's answer."""
    bound_pipe: Pipe
    """The pipe that would then never rest."""
    path: NDArray[np.void]


def find_limit(timeline: Timeline) -> Limit:
    path = critical_path(timeline)
    lines = path_lines(timeline, path)
    shares: Counter[str] = Counter()
    for line in lines:
        shares[line.pipe.name] += line.work + line.conflict
        shares["gm-latency" if line.pipe.reaches_gm else line.pipe.name] += line.latency
        shares["gm-bandwidth"] += line.contention
        shares["synchronisation"] += line.waiting
    ranked = dict((+shares).most_common())
    cycles, lone = shares.total(), _lone_queues(timeline, path)
    bound, bound_pipe = overlap_bound(timeline)
    # One buffer in L0C is usual, and is waited for only once in many steps. It may cost little.
    if lone and cube_pipe(timeline) and _idle_for(lone, timeline, path) < (cycles - bound) / 2:
        lone = []
    scalar = timeline.pipes[SCALAR].name
    resource = next(iter(ranked), scalar)
    # A second buffer would not relieve Scalar, nor make room on a crowded bus.
    if lone and cycles > SERIAL_GAP * bound and resource not in (scalar, "gm-bandwidth"):
        resource = "single-buffer"
    return Limit(resource, cycles, ranked, lines, lone, bound, timeline.pipes[bound_pipe], path)


def overlap_bound(timeline: Timeline) -> tuple[int, int]:
    """The most cycles that any core's pipe is busy, leaving out latency, and that pipe.

    Blocks that take turns on one core are added up.
    """
    busy = (
        np.bincount(spans["pipe"], lengths(spans) - spans["latency"], len(timeline.pipes))
        for spans in (core.spans for core in timeline.cores)
    )
    most = most_on_a_core(timeline, busy)
    return int(most.max()), int(most.argmax())


def _idle_for(queues: list[str], timeline: Timeline, path: NDArray[np.void]) -> int:
    """How long pipes had stood still, wherever the path waits for a buffer of these queues."""
    sites = [number for number, site in enumerate(timeline.sites) if site.subject in queues]
    waits = path[(path["kind"] == Stall.BUFFER.value) & np.isin(path["site"], sites)]
    idle = 0
    for index, pipe in set(waits[["core", "pipe"]].tolist()):
        core = timeline.cores[index]
        times = waits["end"][(waits["core"] == index) & (waits["pipe"] == pipe)]
        ends = np.r_[core.start, core.spans["end"][core.spans["pipe"] == pipe]]
        idle += int((times - ends[np.searchsorted(ends, times, "right") - 1]).sum())
    return idle


def _lone_queues(timeline: Timeline, path: NDArray[np.void]) -> list[str]:
    waits = path[path["kind"] == Stall.BUFFER.value]
    if not len(waits):
        return []
    # Blocks run the same code, so one core of each kind shows how many buffers each queue has.
    waiters = {timeline.cores[core].kind: timeline.cores[core] for core in waits["core"].tolist()}
    leases = np.concatenate([core.leases for core in waiters.values()])
    awaited = {timeline.sites[site].subject for site in set(waits["site"].tolist())}
    lone = []
    for queue, name in enumerate(timeline.queues):
        buffers = leases["buffer"][leases["queue"] == queue]
        if len(buffers) > 1 and buffers.min() == buffers.max():
            lone.append(name)
    return lone if awaited.intersection(lone) else []
