"""How each row of a comparison stands among the others, and why."""

from collections.abc import Sequence
from typing import NamedTuple

from aicore_sim.analysis.breakdown import find_breakdown
from aicore_sim.analysis.kinds import buffer_bytes
from aicore_sim.analysis.ranking import Size, find_sizes
from aicore_sim.report.result import RunRecord
from aicore_sim.views.comparison.causes import is_tie, settings_without_effect, why_different


class Standing(NamedTuple):
    """How one row stands. The fields are keys in the JSON and columns in the CSV."""

    tie: bool = False
    pareto: bool = False
    why: str | None = None
    """Why it differs from the first contender of its size. That one is compared with the very
    first."""
    no_effect: str | None = None
    """Set when an earlier row differs in one setting, but not in time."""
    size: int | None = None
    """Rows with the same number were given the same work."""
    best_of_size: bool = False
    work_differs: str | None = None
    """How its work differs from the best row's, or from that of others of its size."""

    @property
    def notes(self) -> list[str]:
        """`why` and `no_effect`, or only the second if both give the same reason."""
        notes = [note for note in (self.why, self.no_effect) if note]
        return notes[-1:] if len({note.rpartition(": ")[2] for note in notes}) == 1 else notes


def standings(results: Sequence[RunRecord], best: int | None) -> list[Standing]:
    sizes = find_sizes(results)
    breakdowns = {
        index: results[index].breakdown or find_breakdown(results[index])
        for index in sorted(index for size in sizes for index in size.contenders)
    }
    rows = [Standing() for _ in results]
    tied, won, idle = (
        ties(results, best),
        winners(results, best),
        settings_without_effect(results, breakdowns),
    )
    front = {index for each in pareto_fronts(results) for index in each}
    first = min(breakdowns, default=0)
    main = next((size for size in sizes if best in size.work), None)
    for number, size in enumerate(sizes):
        for index in size.rows:
            why = None
            if index in breakdowns and index != first:
                base = first if index == size.contenders[0] else size.contenders[0]
                why = why_different(breakdowns[base], breakdowns[index])
            differs = _other_work(results[index], index, size, main)
            rows[index] = Standing(
                index in tied, index in front, why, idle.get(index), number, index in won, differs
            )
    return rows


def rank_words(results: Sequence[RunRecord], best: int | None) -> list[str]:
    """For each row, the words with which every view marks it, such as "best" or "tie"."""
    words = [""] * len(results)
    won, tied = winners(results, best), ties(results, best)
    for size in find_sizes(results):
        contenders = set(size.contenders)
        for index in filter(lambda index: results[index].ok, size.rows):
            if index not in contenders:
                words[index] = "incomplete" if results[index].incomplete else "less work"
            elif index in won:
                words[index] = "best" if index == best else "best of size"
            elif index in tied:
                words[index] = "tie"
            elif best is not None and best not in contenders:
                words[index] = "other size"
    return words


def speedups(results: Sequence[RunRecord]) -> list[float | None]:
    """Each contender's speed-up over the first of its size. Other rows have none."""
    ratios = {
        index: results[size.contenders[0]].task_us / results[index].task_us
        for size in find_sizes(results)
        for index in size.contenders
    }
    return [ratios.get(index) for index in range(len(results))]


def winners(results: Sequence[RunRecord], best: int | None) -> dict[int, Size]:
    """The best row, and the best of each other size that has more than one row."""
    won = {}
    for size in find_sizes(results):
        if best is not None and best in size.contenders:
            won[best] = size
        elif size.best is not None and len(size.rows) > 1:
            won[size.best] = size
    return won


def ties(results: Sequence[RunRecord], best: int | None) -> set[int]:
    """The other rows that the model cannot tell from the best of their size."""
    return {
        index
        for winner, size in winners(results, best).items()
        for index in size.contenders
        if index != winner and is_tie(results[winner].task_us, results[index].task_us)
    }


def pareto_fronts(results: Sequence[RunRecord]) -> list[list[int]]:
    """For each size, the rows that no other beats in both time and memory, by rising memory."""
    fronts = []
    for size in find_sizes(results):
        points = sorted((buffer_bytes(results[i]), results[i].task_us, i) for i in size.contenders)
        front = points[:1]
        for point in points[1:]:
            if point[1] < front[-1][1] or point[:2] == front[-1][:2]:
                front.append(point)
        fronts.append([index for *_, index in front])
    return fronts


def _other_work(row: RunRecord, index: int, size: Size, main: Size | None) -> str | None:
    """How a row's work differs from that of `main`, the size of the best row."""
    own = size.work[index]
    if not row.ok:
        return None
    if not row.incomplete and index not in size.contenders:
        return f"it writes {own.written:,} bytes, where another row writes {size.written:,}"
    if main is None or main is size:
        return None
    other = main.work[main.rows[0]]
    if own.nbytes != other.nbytes:
        return f"its tensors have {own.nbytes:,} bytes, and the best row's {other.nbytes:,}"
    if own.layouts != other.layouts:
        return "its tensors have other types or shapes than the best row's"
    return "it has other inputs than the best row"
