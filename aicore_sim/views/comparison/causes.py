"""Why one row of a comparison is faster than another, or why it is not, in a few words."""

from collections.abc import Sequence

from aicore_sim.analysis.breakdown import shifts
from aicore_sim.report.breakdown import Breakdown
from aicore_sim.report.result import RunRecord
from aicore_sim.report.uncertainty import TIE_MARGIN
from aicore_sim.views.comparison.settings import configurations, dimensions
from aicore_sim.views.wording import assignments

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


def is_tie(reference_us: float, other_us: float) -> bool:
    """Whether two times are too close for the model to tell apart."""
    return abs(other_us - reference_us) <= TIE_MARGIN * reference_us


def why_different(before: Breakdown, after: Breakdown) -> str:
    if is_tie(before.task_us, after.task_us):
        return f"no real change: {_why_alike(before, after)}"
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


def settings_without_effect(
    results: Sequence[RunRecord], breakdowns: dict[int, Breakdown]
) -> dict[int, str]:
    """A note for each row that takes as long as the last one that differs in just one setting."""
    _, varying = configurations(results)
    notes: dict[int, str] = {}
    for names in dimensions([varying[index] for index in breakdowns]):
        latest: dict[tuple[str, ...], int] = {}
        for index, own in breakdowns.items():
            rest = tuple(str(value) for name, value in varying[index].items() if name not in names)
            twin, latest[rest] = latest.get(rest, index), index
            old, new = (assignments({n: varying[i][n] for n in names}) for i in (twin, index))
            comparable = old != new and results[twin].target == results[index].target
            if comparable and is_tie(breakdowns[twin].task_us, own.task_us):
                reason = _why_alike(breakdowns[twin], own)
                notes.setdefault(index, f"{new} changes nothing from {old}: {reason}")
    return notes


def _share_names(before: Breakdown, after: Breakdown) -> dict[str, str]:
    return OTHER_SHARES | before.activities | after.activities


def _buffer_waits(quick: Breakdown, slow: Breakdown, faster: bool) -> str:
    stage = max(slow.blocked, key=lambda stage: slow.blocked[stage] - quick.blocked[stage])
    if slow.blocked[stage] <= quick.blocked[stage]:
        return ""
    # Say "no longer" only if the faster run hardly waits at all, even off the critical path.
    if quick.blocked[stage] or quick.starved.get(stage, 0) > NOTABLE_SHARE * quick.task_us:
        return f"{stage} waits {'less' if faster else 'more'} for a free buffer"
    return f"{stage} {'no longer' if faster else 'now'} waits for a free buffer"


def _why_alike(before: Breakdown, after: Breakdown) -> str:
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
