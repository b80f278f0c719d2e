"""Which rows of a comparison can race each other, and which of them wins."""

from collections.abc import Sequence
from typing import NamedTuple

from aicore_sim.analysis.kinds import buffer_bytes
from aicore_sim.report.result import RunRecord, is_timed

FAR_FEWER = 0.8
"""A row that writes less than this share of what another does has skipped some of the work."""


class Size(NamedTuple):
    """The rows that were given the same work, by their indices."""

    rows: list[int]
    contenders: list[int]
    """Those that are correct, have a complete time, and did all the work."""
    written: int
    """The most bytes that a correct one writes."""
    best: int | None
    """The quickest contender; of equals, the first of those that use the least buffer memory."""


def find_sizes(results: Sequence[RunRecord]) -> list[Size]:
    """In the order of their first rows. A row that never ran belongs to none."""
    groups: dict[object, list[int]] = {}
    for index, row in enumerate(results):
        if row.task_us:
            key = tuple(sorted(row.workload.tensors)), row.workload.sources
            groups.setdefault(key, []).append(index)
    return [_size(results, rows) for rows in groups.values()]


def best_row(results: Sequence[RunRecord]) -> int | None:
    """The best of the largest size that has one, so that no row wins by having less to do."""
    winners = (size.best for size in find_sizes(results) if size.best is not None)
    return max(winners, key=lambda index: results[index].workload.nbytes, default=None)


def _size(results: Sequence[RunRecord], rows: list[int]) -> Size:
    correct = [index for index in rows if is_timed(results[index])]
    written = max((results[index].workload.written for index in correct), default=0)
    contenders = [
        index
        for index in correct
        if not results[index].incomplete and results[index].workload.written >= FAR_FEWER * written
    ]
    best = min(
        contenders, key=lambda i: (results[i].task_us, buffer_bytes(results[i])), default=None
    )
    return Size(rows, contenders, written, best)
