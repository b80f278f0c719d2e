"""How a core's pipes spent their time, in total and slice by slice."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.kinds import cube_pipe
from aicore_sim.arch.architecture import Pipe
from aicore_sim.program.timeline import CoreTimeline, Stall, Timeline
from aicore_sim.report.result import MemoryUse, RunRecord


class Usage(NamedTuple):
    """One pipe's totals. `start` and `end` bound its work, and are 0 if it had none."""

    start: int
    end: int
    busy_cycles: int
    busy_ratio: float
    stall_cycles: dict[Stall, int]


def on_pipe(rows: NDArray[np.void], pipe: int) -> NDArray[np.void]:
    """The spans or stalls of one pipe, in time order."""
    selected: NDArray[np.void] = rows[rows["pipe"] == pipe]
    return selected


def pipe_usage(core: CoreTimeline, pipe: int) -> Usage:
    spans, stalls = on_pipe(core.spans, pipe), on_pipe(core.stalls, pipe)
    start, end = (spans["start"][0], spans["end"][-1]) if len(spans) else (0, 0)
    busy = int((spans["end"] - spans["start"]).sum())
    waited = np.bincount(stalls["cause"], stalls["end"] - stalls["start"], len(Stall))
    stall_cycles = {cause: int(waited[cause]) for cause in Stall}
    return Usage(int(start), int(end), busy, busy / max(core.cycles, 1), stall_cycles)


def core_usage(timeline: Timeline, core: int) -> dict[Pipe, Usage]:
    return {pipe: pipe_usage(timeline.cores[core], pipe.number) for pipe in timeline.pipes_of(core)}


def cross_core_links(timeline: Timeline) -> list[NDArray[np.void]]:
    """For each core, the LINKs of its waits that another core ended."""
    return [core.links[core.links["core"] != index] for index, core in enumerate(timeline.cores)]


def shown_memories(result: RunRecord) -> list[MemoryUse]:
    """A Cube core has many memories, so its launches show only those that are in use."""
    if cube_pipe(result.timeline):
        return [memory for memory in result.memories if memory.used]
    return result.memories


def busiest(usage: dict[Pipe, Usage]) -> Pipe:
    """The pipe with the most busy cycles."""
    return max(usage, key=lambda pipe: usage[pipe].busy_cycles)


def coverage(
    starts: NDArray[Any], ends: NDArray[Any], edges: NDArray[np.float64]
) -> NDArray[np.float64]:
    """How many of the intervals are open, on average, between each two neighbouring edges.

    For the spans of one pipe, which never overlap, this is the busy share of each slice.
    """

    def elapsed(times: NDArray[Any]) -> NDArray[np.float64]:
        """At each edge, the total time since each of the `times` that precede it."""
        times = np.sort(times)
        passed = np.searchsorted(times, edges)
        total: NDArray[np.float64] = passed * edges - np.r_[0, np.cumsum(times)][passed]
        return total

    # Rounded so that an empty slice is exactly 0, and a full one exactly 1.
    return np.round(np.diff(elapsed(starts) - elapsed(ends)) / np.diff(edges), 6)
