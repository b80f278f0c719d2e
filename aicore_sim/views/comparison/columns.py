"""The columns, cells and notes that a comparison has in a terminal, in a notebook and in CSV."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aicore_sim.analysis.kinds import is_mixed, slowest_by_kind
from aicore_sim.report.result import RunRecord
from aicore_sim.report.uncertainty import TIE_MARGIN
from aicore_sim.views.comparison.standings import Standing
from aicore_sim.views.usage import core_usage, shown_memories
from aicore_sim.views.wording import failure, kibibytes, overfull, time_range

TIES = f"within {TIE_MARGIN:.0%} of the best, which the model cannot tell apart"
RANGES = "Four measurements on a card in five should lie within the range."
BASELINE = "Speed-up and why are in task time, against the first ok row of the same size."


class Columns(NamedTuple):
    """The names of the memories and pipes that get a column, which are those that any row has."""

    memories: list[str]
    pipes: list[str]


def find_columns(results: Sequence[RunRecord]) -> Columns:
    # A row that never ran has an idle vector core, whatever its kernel would have run on.
    results = [result for result in results if result.cycles] or results
    return Columns(
        _merged([memory.name for memory in shown_memories(result)] for result in results),
        _merged(list(busy_ratios(result)) for result in results),
    )


def _merged(lists: Iterable[list[str]]) -> list[str]:
    """Every name once, in the order of the longest list."""
    longest_first = sorted(lists, key=len, reverse=True)
    return list(dict.fromkeys(name for names in longest_first for name in names))


def reasons(result: RunRecord, place: Standing) -> list[str]:
    """What to say of a correct row: why it cannot be the best, or why it differs."""
    if not result.ok:
        return []
    if result.incomplete:
        return [f"incomplete: {result.incomplete}"]
    return place.notes or ([place.work_differs] if place.work_differs else [])


def no_best(results: Sequence[RunRecord]) -> str:
    if any(result.ok for result in results):
        return "No correct configuration has a complete time, so none is the best."
    return "No configuration ran without errors."


def figure_cells(result: RunRecord, speedup: float | None, columns: Columns) -> list[str]:
    if not result.ok:
        return []
    used, busy = bytes_used(result), busy_ratios(result)
    return [
        f"{result.cycles:,}",
        f"{result.task_us:,.2f}",
        time_range(result, "-"),
        f"{speedup:.2f}x" if speedup else "",
        *(kibibytes(used[name]) if name in used else "" for name in columns.memories),
        *(f"{busy[name]:.0%}" if name in busy else "" for name in columns.pipes),
    ]


def failure_note(result: RunRecord) -> str:
    if memory := overfull(result):
        sizes = f"{kibibytes(memory.used)} of {kibibytes(memory.capacity)}"
        return f"{failure(result)} (needs at least {sizes})"
    return failure(result)


def bytes_used(result: RunRecord) -> dict[str, int]:
    return {memory.name: memory.used for memory in result.memories}


def busy_ratios(result: RunRecord) -> dict[str, float]:
    """Each pipe's, on each kind's slowest core. In a mixed launch a name is like `AIC.MTE2`."""
    timeline = result.timeline
    return {
        f"{kind}.{pipe.name}" if is_mixed(timeline) else pipe.name: used.busy_ratio
        for kind, core in slowest_by_kind(timeline).items()
        for pipe, used in core_usage(timeline, core).items()
    }
