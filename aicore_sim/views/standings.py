"""How each row of a comparison stands among the others, and why."""

from collections.abc import Sequence
from typing import NamedTuple

from aicore_sim.analysis.difference import profile, shifts
from aicore_sim.analysis.kinds import buffer_bytes
from aicore_sim.analysis.ranking import Size, find_sizes
from aicore_sim.report.profile import Profile
from aicore_sim.report.result import RunRecord
from aicore_sim.report.uncertainty import TIE_MARGIN
from aicore_sim.views.wording import assignments, configurations

OTHER_SHARES = {
    "conflict": "bank conflict",
    "gm-latency": "GM latency",
    "gm-bandwidth": "GM contention",
    "synchronisation": "synchronisation",
    "launch": "launch overhead",
}
NOTABLE = 1.2
"""Data or copies must change by this factor to be named as a cause."""
NOTABLE_SHARE = 0.016
"""A part of the task's time that is smaller than this is not worth naming."""


class Standing(NamedTuple):
    """The fields are keys in the JSON and columns in the CSV."""

    tie: bool = False
    pareto: bool = False
    why: str | None = None
    """Why it differs from the first contender of its size, or if it is that, of all."""
    no_effect: str | None = None
    """Set when an earlier row differs in one setting, but not in time."""
    size: int | None = None
    """Rows with the same number were given the same work."""
    best_of_size: bool = False
    work_differs: str | None = None
    """How its work differs from the best row's, or from that of others of its size."""

    @property
    def notes(self) -> list[str]:
        """Both phrases, or the second alone where it gives the first one's reason."""
        notes = [note for note in (self.why, self.no_effect) if note]
        return notes[-1:] if len({note.rpartition(": ")[2] for note in notes}) == 1 else notes


def standings(results: Sequence[RunRecord], best: int | None) -> list[Standing]:
    sizes = find_sizes(results)
    profiles = {
        index: results[index].profile or profile(results[index])
        for index in sorted(index for size in sizes for index in size.contenders)
    }
    rows = [Standing() for _ in results]
    tied, won, idle = ties(results, best), winners(results, best), _no_effects(results, profiles)
    front = {index for each in pareto_fronts(results) for index in each}
    first = min(profiles, default=0)
    main = next((size for size in sizes if best in size.work), None)
    for number, size in enumerate(sizes):
        for index in size.rows:
            why = None
            if index in profiles and index != first:
                base = first if index == size.contenders[0] else size.contenders[0]
                why = _why(profiles[base], profiles[index])
            differs = _other_work(results[index], index, size, main)
            rows[index] = Standing(
                index in tied, index in front, why, idle.get(index), number, index in won, differs
            )
    return rows


def verdicts(results: Sequence[RunRecord], best: int | None) -> list[str]:
    """For each row, the words with which every view marks it, if any."""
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
    """Each contender's task time against the first of its size. Other rows have none."""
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
        if index != winner and _alike(results[winner].task_us, results[index].task_us)
    }


def pareto_fronts(results: Sequence[RunRecord]) -> list[list[int]]:
    """For each size, by memory: the rows that none beats in time or memory at no loss in either."""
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
    """`main` is the size of the best row."""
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


def dimensions(varying: Sequence[dict[str, object]]) -> list[list[str]]:
    """The settings that vary. Those that only ever change together are one dimension."""
    groups: dict[tuple[int, ...], list[str]] = {}
    for name in varying[0] if varying else ():
        seen: dict[str, int] = {}
        pattern = tuple(seen.setdefault(str(row[name]), len(seen)) for row in varying)
        groups.setdefault(pattern, []).append(name)
    return list(groups.values())


def _alike(reference_us: float, other_us: float) -> bool:
    return abs(other_us - reference_us) <= TIE_MARGIN * reference_us


def _share_names(before: Profile, after: Profile) -> dict[str, str]:
    return OTHER_SHARES | before.activities | after.activities


def _why(before: Profile, after: Profile) -> str:
    if _alike(before.task_us, after.task_us):
        return f"no real change: {_why_not(before, after)}"
    change = after.task_us / before.task_us - 1
    faster = change < 0
    quick, slow = (after, before) if faster else (before, after)
    # Only what explains the change's direction is named.
    causes, by_clock = [], False
    if slow.nbytes > NOTABLE * quick.nbytes:
        causes.append(f"{'less' if faster else 'more'} data per core")
    elif slow.copies > NOTABLE * quick.copies:
        causes.append("fewer copies" if faster else "more copies")
    elif quick.clock_mhz > slow.clock_mhz:
        causes.append("a faster clock" if faster else "a slower clock")
        by_clock = quick.clock_mhz / slow.clock_mhz >= slow.task_us / quick.task_us
    name, saved = next(iter(shifts(slow, quick).items()))
    if quick.buffers > slow.buffers and (waits := _buffer_waits(quick, slow, faster)):
        causes.append(waits.replace("free ", "") if causes else waits)
    elif saved < 0 and not by_clock:
        path = "" if causes or name == "launch" else " on the critical path"
        causes.append(f"{'less' if faster else 'more'} {_share_names(before, after)[name]}{path}")
    return f"{', '.join(causes) or ('faster' if faster else 'slower')}: {change:+.0%}"


def _buffer_waits(quick: Profile, slow: Profile, faster: bool) -> str:
    stage = max(slow.blocked, key=lambda stage: slow.blocked[stage] - quick.blocked[stage])
    if slow.blocked[stage] <= quick.blocked[stage]:
        return ""
    # Say "no longer" only if the faster run hardly waits at all, even off the critical path.
    if quick.blocked[stage] or quick.starved.get(stage, 0) > NOTABLE_SHARE * quick.task_us:
        return f"{stage} waits {'less' if faster else 'more'} for a free buffer"
    return f"{stage} {'no longer' if faster else 'now'} waits for a free buffer"


def _why_not(before: Profile, after: Profile) -> str:
    """Why two runs take the same time."""
    names = _share_names(before, after)
    stage = max(before.blocked, key=lambda stage: min(before.blocked[stage], after.blocked[stage]))
    limit, other = (max(run.shares, key=run.shares.__getitem__) for run in (before, after))
    same_work = (before.buffers, before.copies) == (after.buffers, after.copies)
    if (
        same_work
        and before.buffers
        and not before.reused
        and before.buffer_bytes != after.buffer_bytes
    ):
        return "no buffer is used twice"
    if limit == other and before.shares[limit] > before.task_us / 2 and limit != "gm-latency":
        return f"{names[limit]} limits both"
    if same_work and before.blocked[stage] and after.blocked[stage]:
        return f"{stage} waits for the same buffers"
    changes = shifts(before, after)
    saving, *_, loss = changes
    if min(-changes[saving], changes[loss]) > NOTABLE_SHARE * before.task_us:
        return f"less {names[saving]}, but more {names[loss]}"
    return "the critical path is much the same"


def _no_effects(results: Sequence[RunRecord], profiles: dict[int, Profile]) -> dict[int, str]:
    """Each row is held against the last one before it that differs in one dimension alone."""
    _, varying = configurations(results)
    notes: dict[int, str] = {}
    for names in dimensions([varying[index] for index in profiles]):
        latest: dict[tuple[str, ...], int] = {}
        for index, own in profiles.items():
            rest = tuple(str(value) for name, value in varying[index].items() if name not in names)
            twin, latest[rest] = latest.get(rest, index), index
            old, new = (assignments({n: varying[i][n] for n in names}) for i in (twin, index))
            comparable = old != new and results[twin].target == results[index].target
            if comparable and _alike(profiles[twin].task_us, own.task_us):
                reason = _why_not(profiles[twin], own)
                notes.setdefault(index, f"{new} changes nothing from {old}: {reason}")
    return notes
