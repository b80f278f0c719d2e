"""What limits a run, and how much perfect overlap could gain."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.accounting import LineCost, lengths, most_on_a_core, path_lines
from aicore_sim.analysis.path import critical_path
from aicore_sim.arch.architecture import SCALAR, Pipe
from aicore_sim.program.timeline import Stall, Timeline
from aicore_sim.report.advice import Advice

FAR = 1.2
"""A run that takes this many times its bound is given a reason."""
_MENTION = 1 / 5
"""The share of the time over the bound that a change must save, to be named in the verdict."""
_BLAME = 1 / 3
"""The same for second buffers, before the verdict opens with the lack of them."""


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
    cause: Advice | None
    """Of the changes with which the run was timed again, the best, if it helped much."""

    @property
    def is_far(self) -> bool:
        return self.cycles > FAR * self.bound


def find_limit(timeline: Timeline, advice: Sequence[Advice] = ()) -> Limit:
    """`advice` is the run's own. Without it no cause is named, since none has been tested."""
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
    excess_us = (cycles - bound) / timeline.clock_mhz
    tested = (each for each in advice if each.estimate == "prediction")
    cause = next((each for each in tested if each.gain_us >= _MENTION * excess_us), None)
    resource = next(iter(ranked), timeline.pipes[SCALAR].name)
    pipe = timeline.pipes[bound_pipe]
    limit = Limit(resource, cycles, ranked, lines, lone, bound, pipe, path, cause)
    # Queues are told to get a second buffer only if one has helped, even if the gain is a bound.
    saved = sum(each.gain_us for each in advice if each.kind == "double-buffer")
    if lone and limit.is_far and saved >= _BLAME * excess_us:
        return limit._replace(resource="single-buffer")
    return limit


def gap(limit: Limit) -> dict[str, int]:
    """The critical path away from the busiest pipe's work, the most first.

    The names are those of `shares`, but Scalar's time before any other pipe works is `start-up`.
    """
    shares = Counter(limit.shares)
    pipes = limit.path["pipe"]
    first = int(np.argmax(pipes != SCALAR))
    if first and limit.bound_pipe.number != SCALAR:
        scalar = next(line.pipe.name for line in limit.lines if line.pipe.number == SCALAR)
        shares["start-up"] = min(int(limit.path["start"][first]), shares[scalar])
        shares[scalar] -= shares["start-up"]
    own = (line for line in limit.lines if line.pipe == limit.bound_pipe)
    for line in own:
        shares[line.pipe.name] -= line.work + line.conflict
        shares["gm-bandwidth"] -= line.contention
    return dict((+shares).most_common())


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
