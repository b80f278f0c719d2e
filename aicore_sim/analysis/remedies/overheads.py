"""`small-transfers` and `scalar-bound`: the time goes on calls, rather than on the data."""

from collections import Counter

import numpy as np

from aicore_sim.analysis.remedies.evidence import (
    COPY_PIPES,
    Evidence,
    duration,
    listed,
    moved,
    size,
)
from aicore_sim.program.instruction import Copy, Pipe, ScalarAccess, Vector
from aicore_sim.program.op import Action, Location
from aicore_sim.program.timeline import Stall
from aicore_sim.report.advice import Advice

FULL_COPY = 16 * 1024
"""The bytes at which a copy nears the peak bandwidth, by the vendor's guide."""
FULL_BURST = 512
_ROUND = (Action.ALLOC, Action.ENQUE, Action.DEQUE, Action.FREE)

SCALAR_SHARE = 0.75
"""Scalar sets the pace when it is busy for this share of a block's time after the set-up."""


def small_transfers(run: Evidence) -> Advice | None:
    small = [copy for pipe in COPY_PIPES for copy in _small_copies(run, pipe)]
    if not small:
        return None
    names = listed(run.program.regions[copy.gm.space].name for copy in small)
    worst = max(small, key=lambda copy: (_short_bursts(copy), copy.gm.nbytes))
    summary = f"copies of {names} move only {size(worst.gm.nbytes)} at a time"
    buffer, saved = run.buffer_at(worst.ub.base), run.room(run.bulk_floor)
    if _short_bursts(worst):
        summary = f"copies of {names} move rows of only {size(worst.gm.length)}"
        fix = f"make the tile wider, so that each row of a copy is {FULL_BURST} bytes or more"
    elif buffer and buffer.nbytes >= 2 * worst.gm.nbytes:
        fix = (
            f"move up to all {size(buffer.nbytes)} of {buffer.name} in one copy, "
            "with a stride if its rows lie apart"
        )
        saved = min(saved, run.launch_wide(_cost_of_lines(run, small)))
    else:
        tiles = sum(copy.where == worst.where and _same(copy, worst) for copy in run.every(Copy))
        fits = run.chip.ub_bytes // max(run.stream.ub_bytes, 1)
        factor = min(-(-FULL_COPY // worst.gm.nbytes), tiles, fits)
        if factor < 2:
            return None
        elements = factor * worst.gm.nbytes // run.program.regions[worst.gm.space].itemsize
        fix = (
            f"make the tile {factor} times as large, {elements} elements: "
            f"about {size(factor * run.stream.ub_bytes)} of UB, which fits"
        )
    marks = ((copy.where, f"{size(copy.gm.nbytes)} a copy") for copy in small)
    return run.advice("small-transfers", summary, fix, marks, saved)


def _cost_of_lines(run: Evidence, examples: list[Copy]) -> float:
    """All that these lines' copies take, each with a buffer's round and a start of V."""
    lines = {copy.where for copy in examples}
    sites = [number for number, site in enumerate(run.timeline.sites) if site.where in lines]
    spans = np.concatenate([run.spans[pipe] for pipe in COPY_PIPES])
    spans = spans[np.isin(spans["site"], sites)]
    scalar, vector = run.chip.scalar, run.chip.vector
    each = scalar.dispatch_cycles + len(_ROUND) * scalar.queue_call_cycles
    return duration(spans) + len(spans) * (each + vector.deque_cycles + vector.add.start)


def _same(copy: Copy, other: Copy) -> bool:
    return copy.pipe is other.pipe and copy.gm.space == other.gm.space


def _short_bursts(copy: Copy) -> bool:
    return copy.gm.count > 1 and copy.gm.length < min(FULL_BURST // 2, copy.gm.stride)


def _small_copies(run: Evidence, pipe: Pipe) -> list[Copy]:
    """The largest copy from each line whose copies are small, if together they hold the run up."""
    spans = run.spans[pipe]
    copies = [copy for copy in run.every(Copy) if copy.pipe is pipe]
    small, sites, overhead, nbytes = [], [], 0.0, 0
    for site in np.flatnonzero(np.bincount(spans["site"])):
        rows = np.flatnonzero(spans["site"] == site)
        line = spans[rows]
        copy = copies[rows[line["nbytes"].argmax()]]
        repeated = len(rows) > 1 and 0 < copy.gm.nbytes < FULL_COPY
        if (repeated or _short_bursts(copy)) and not copy.polled:
            small.append(copy)
            sites.append(site)
            nbytes += moved(line)
            overhead += duration(line) - line["contention"].sum() - run.streaming(pipe, moved(line))
    if not run.worth(run.launch_wide(overhead)):
        return []
    busiest = max(Pipe, key=lambda each: duration(run.spans[each]))
    main_flow = 4 * nbytes >= sum(moved(run.spans[each]) for each in COPY_PIPES)
    if main_flow and busiest is not Pipe.V:
        return small
    critical = run.critical[np.isin(run.critical["site"], sites)]
    return small if run.worth(duration(critical)) else []


def scalar_bound(run: Evidence) -> Advice | None:
    busy, timing = duration(run.spans[Pipe.S]), run.chip.scalar
    set_up = min(run.set_up, busy)
    work = busy - set_up
    if not run.worth(run.launch_wide(work)):
        return None
    cycles: Counter[tuple[Location, str]] = Counter()
    calls: Counter[tuple[Location, str]] = Counter()
    for each in run.every(ScalarAccess):
        if not each.polled:
            line = each.where, each.call
            calls[line] += len(each.offsets)
            cycles[line] += round(
                len(each.offsets) * timing.access_cycles + each.misses * timing.miss_cycles
            )
    summary = f"Scalar is busy for {busy / run.core.cycles:.0%} of the time"
    if 2 * cycles.total() > work:
        lines = [line for line, _ in cycles.most_common()]
        # Other calls have other code, so fetching it may take less time too.
        removable = work + run.fetch + run.waited(Pipe.S, Stall.FLAG) + _loop_work(run)
        if 4 * cycles.total() < run.core.cycles - set_up:
            return None
        return run.advice(
            "scalar-bound",
            f"{summary}, mostly with {calls.total():,} calls of {listed(c for _, c in lines)}",
            "replace the loop over elements with vector calls, and reach GM with DataCopy",
            ((line[0], f"{calls[line]:,} calls") for line in lines),
            min(run.room(run.bulk_floor - run.fetch), run.launch_wide(removable)),
        )
    if work < SCALAR_SHARE * (run.core.cycles - set_up):
        return None
    issued = Counter(each.where for each in (*run.every(Copy), *run.every(Vector)))
    if max(issued.values(), default=0) < 2:
        return None
    return run.advice(
        "scalar-bound",
        f"{summary}, issuing {len(run.stream.instructions):,} instructions",
        "do more in each call, with a larger tile or with repeats in place of a loop",
        ((where, f"{count:,} calls") for where, count in issued.most_common()),
        run.room(run.bulk_floor),
    )


def _loop_work(run: Evidence) -> float:
    """V's start-ups, which may go as well when one call replaces a loop."""
    return duration(run.spans[Pipe.V]) - run.repeat_cycles
