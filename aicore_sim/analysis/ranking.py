"""Which rows of a comparison can fairly be compared, and which of them wins."""

from collections.abc import Sequence
from typing import NamedTuple

from aicore_sim.analysis.kinds import buffer_bytes
from aicore_sim.report.result import RunRecord, is_timed
from aicore_sim.report.workload import Workload

FAR_FEWER = 0.8
"""A row that writes less than this share of what another does has skipped some of the work."""


class Size(NamedTuple):
    """The rows that were given the same work, by their indices."""

    rows: list[int]
    contenders: list[int]
    """Those that are correct, have a complete time, and did all the work."""
    work: dict[int, Workload]
    """Each row's workload, without scratch tensors."""
    written: int
    """The most bytes that a correct one writes."""
    best: int | None
    """The quickest contender; of equals, the first of those that use the least buffer memory."""


def find_sizes(results: Sequence[RunRecord]) -> list[Size]:
    """Group the rows by their work, in order of appearance. A row that never ran is in no group."""
    # What one row uses as scratch, another may not need at all.
    scratch = {each.name for row in results for each in row.workload.tensors if each.scratch}
    groups: dict[object, dict[int, Workload]] = {}
    for index, row in enumerate(results):
        if row.task_us:
            work = row.workload.without(scratch)
            groups.setdefault((work.layouts, work.sources), {})[index] = work
    return [_size(results, work) for work in groups.values()]


def best_row(results: Sequence[RunRecord]) -> int | None:
    """The best row of the largest size, so that no row wins by having less to do."""
    sizes = find_sizes(results)
    nbytes = {size.best: size.work[size.best].nbytes for size in sizes if size.best is not None}
    return max(nbytes, key=nbytes.__getitem__, default=None)


def _size(results: Sequence[RunRecord], work: dict[int, Workload]) -> Size:
    correct = [index for index in work if is_timed(results[index])]
    written = max((work[index].written for index in correct), default=0)
    contenders = [
        index
        for index in correct
        if not results[index].incomplete and work[index].written >= FAR_FEWER * written
    ]
    best = min(
        contenders, key=lambda i: (results[i].task_us, buffer_bytes(results[i])), default=None
    )
    return Size(list(work), contenders, work, written, best)
