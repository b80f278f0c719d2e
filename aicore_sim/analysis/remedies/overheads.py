"""`small-transfers` and `scalar-bound`: the time goes on calls, rather than on the data."""

from collections import Counter

import numpy as np

from aicore_sim.analysis.remedies.evidence import Estimate, Evidence, duration, moved, size
from aicore_sim.analysis.remedies.prediction import MODEL_TILES, count_copies, saved_by
from aicore_sim.analysis.remedies.tiles import (
    count_steps,
    is_elementwise,
    tiled_queues,
    with_joined_copies,
    with_larger_tiles,
)
from aicore_sim.analysis.remedies.traffic import GmCopy, gm_copy
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.base.phrases import listed
from aicore_sim.program.code import ALLOWANCE
from aicore_sim.program.op import Action, Kind, Location, ScalarWork
from aicore_sim.program.timeline import Stall
from aicore_sim.report.advice import Advice
from aicore_sim.timing.decode import code_cycles, scalar_cycles

_ROUND = (Action.ALLOC, Action.ENQUE, Action.DEQUE, Action.FREE)

SCALAR_SHARE = 0.75
"""Scalar sets the pace when it is busy for this share of a block's time after the set-up."""


def small_transfers(run: Evidence) -> Advice | None:
    small = [copy for pipe in run.gm_pipes for copy in _small_copies(run, pipe)]
    if not small:
        return None
    names = listed(run.program.regions[copy.gm.space].name for copy in small)
    worst = max(small, key=lambda copy: (_short_bursts(run, copy), copy.gm.nbytes))
    summary = f"copies of {names} move only {size(worst.gm.nbytes)} at a time"
    space = worst.local.space
    buffer, saved = run.buffer_at(space, worst.local.base), run.room(run.bulk_floor)
    tiles = run.times(lambda op: _same_line(gm_copy(op), worst))
    estimate: Estimate = "bound"
    if _short_bursts(run, worst):
        summary = f"copies of {names} move rows of only {size(worst.gm.length)}"
        burst = run.chip.arch.gm.row_bytes
        fix = f"make the tile wider, so that each row of a copy is {burst} bytes or more"
    elif buffer and buffer.nbytes >= 2 * worst.gm.nbytes:
        fix = (
            f"move up to all {size(buffer.nbytes)} of {buffer.name} in one copy, "
            "with a stride if its rows lie apart"
        )
        saved = min(saved, run.launch_wide(_cost_of_lines(run, small)))
        if run.worth(saved, "prediction") and (queues := tiled_queues(run, [worst])):
            if tiles > count_steps(run, queues, Action.ALLOC):
                saved = _saved_by_joining(run, small)
            else:
                saved = _saved_by_larger_tiles(run, queues, buffer.nbytes // worst.gm.nbytes)
            estimate = "prediction"
    else:
        used = run.stream.bytes_used(space)
        fits = run.chip.capacity(space) // max(used, 1)
        factor = min(-(-run.chip.arch.gm.full_copy_bytes // worst.gm.nbytes), tiles, fits)
        if factor < 2:
            return None
        elements = factor * worst.gm.nbytes // run.program.regions[worst.gm.space].itemsize
        fix = (
            f"make the tile {factor} times as large, {elements} elements: "
            f"about {size(factor * used)} of {run.chip.arch.memory_name(space)}, which fits"
        )
        if not is_elementwise(run):
            fix += "; the vector calls can still take one part of it at a time"
            saved = min(saved, run.launch_wide(_cost_of_lines(run, small)) * (1 - 1 / factor))
        if run.worth(saved, "prediction") and (queues := tiled_queues(run, small)):
            saved, estimate = _saved_by_larger_tiles(run, queues, factor), "prediction"
    marks = ((copy.op.where, f"{size(copy.gm.nbytes)} a copy") for copy in small)
    return run.advice("small-transfers", summary, fix, marks, saved, estimate)


def _saved_by_joining(run: Evidence, copies: list[GmCopy]) -> float:
    lines = {copy.op.where for copy in copies}
    return saved_by(
        run,
        lambda program, chip: (with_joined_copies(program, run.core.kind, lines), chip),
        count_copies,
    )


def _saved_by_larger_tiles(run: Evidence, queues: set[str], factor: int) -> float:
    return saved_by(
        run,
        lambda program, chip: (with_larger_tiles(program, run, queues, factor), chip),
        count_copies,
        tiles=factor * MODEL_TILES,
    )


def _cost_of_lines(run: Evidence, examples: list[GmCopy]) -> float:
    """The cycles of these lines' copies, each with its queue calls and one vector start-up."""
    lines = {copy.op.where for copy in examples}
    sites = [number for number, site in enumerate(run.timeline.sites) if site.where in lines]
    spans = np.concatenate([run.spans[pipe] for pipe in run.gm_pipes])
    spans = spans[np.isin(spans["site"], sites)]
    scalar, vector = run.chip.scalar, run.chip.vector
    each = scalar.dispatch_cycles + len(_ROUND) * scalar.queue_call_cycles
    return duration(spans) + len(spans) * (each + vector.deque_cycles + vector.add.start)


def _same_line(copy: GmCopy | None, other: GmCopy) -> bool:
    """Whether one source line makes both, in the same direction and with the same region."""
    if copy is None or copy.gm.space != other.gm.space:
        return False
    return (copy.op.where, copy.op.pipe) == (other.op.where, other.op.pipe)


def _short_bursts(run: Evidence, copy: GmCopy) -> bool:
    return copy.gm.count > 1 and copy.gm.length < min(
        run.chip.arch.gm.row_bytes // 2, copy.gm.stride
    )


def _small_copies(run: Evidence, pipe: int) -> list[GmCopy]:
    """The largest copy from each line whose copies are small, if together they hold the run up."""
    spans = run.spans[pipe]
    ops = run.program.ops
    is_own = np.array([op.pipe == pipe and op.kind == Kind.COPY for op in ops], np.bool_)
    copies = run.stream.ops[is_own.take(run.stream.ops)]  # one for each span
    small, sites, overhead, nbytes = [], [], 0.0, 0
    for site in np.flatnonzero(np.bincount(spans["site"])):
        rows = np.flatnonzero(spans["site"] == site)
        line = spans.take(rows)
        if not (copy := gm_copy(ops[copies[rows[line["nbytes"].argmax()]]])):
            continue
        repeated = len(rows) > 1 and 0 < copy.gm.nbytes < run.chip.arch.gm.full_copy_bytes
        if (repeated or _short_bursts(run, copy)) and not copy.op.polled:
            small.append(copy)
            sites.append(site)
            nbytes += moved(line)
            overhead += duration(line) - line["contention"].sum() - run.streaming(pipe, moved(line))
    if not run.worth(run.launch_wide(overhead)):
        return []
    busiest = max(run.pipes, key=lambda each: duration(run.spans[each]))
    main_flow = 4 * nbytes >= sum(moved(run.spans[each]) for each in run.gm_pipes)
    if main_flow and busiest not in run.local_pipes:
        return small
    critical = run.critical[np.isin(run.critical["site"], sites)]
    return small if run.worth(duration(critical)) else []


def scalar_bound(run: Evidence) -> Advice | None:
    busy = duration(run.spans[SCALAR])
    set_up = min(run.set_up, busy)
    work = busy - set_up
    if not run.worth(run.launch_wide(work)):
        return None
    cycles: Counter[tuple[Location, str]] = Counter()
    calls: Counter[tuple[Location, str]] = Counter()
    for op, count in run.executed:
        if isinstance(op.work, ScalarWork) and not op.polled:
            allowance = run.program.allowances(op) * code_cycles(ALLOWANCE, run.chip)
            calls[op.where, op.call] += count * op.work.accesses
            cycles[op.where, op.call] += round(count * (scalar_cycles(op, run.chip) + allowance))
    summary = f"Scalar is busy for {busy / run.core.cycles:.0%} of the time"
    code = _code_by_line(run)
    repeated = sum(cycles[line] for line, count in calls.items() if count > 1)
    if 2 * code.total() > work and code.total() > 4 * repeated:
        if 4 * code.total() < run.core.cycles - set_up:
            return None
        return run.advice(
            "scalar-bound",
            f"{summary}, mostly with the kernel's own arithmetic",
            "compute with vector calls, move what does not change out of the loop, "
            "and let the host work out the divisions",
            ((where, f"{each:,} cycles") for where, each in code.most_common()),
            min(run.room(run.bulk_floor - run.fetch), run.launch_wide(code.total())),
        )
    # A loop over elements has arithmetic of its own, which goes when the loop does.
    looping = cycles.total() + min(code.total(), 4 * cycles.total())
    if 2 * looping > work:
        lines = [line for line, _ in cycles.most_common()]
        # Other calls have other code, so fetching it may take less time too.
        removable = work + run.fetch + run.waited(SCALAR, Stall.FLAG) + _loop_work(run)
        if 4 * looping < run.core.cycles - set_up:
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
    issued: Counter[Location] = Counter()
    for op, count in (*run.every(Kind.COPY), *run.every(Kind.VECTOR)):
        issued[op.where] += count
    if max(issued.values(), default=0) < 2:
        return None
    return run.advice(
        "scalar-bound",
        f"{summary}, issuing {len(run.stream):,} instructions",
        "do more in each call, with a larger tile or with repeats in place of a loop",
        ((where, f"{count:,} calls") for where, count in issued.most_common()),
        run.room(run.bulk_floor),
    )


def _code_by_line(run: Evidence) -> Counter[Location]:
    """The cycles of the slowest block's own statements."""
    code = run.stream.code
    times = np.bincount(code["statement"], code["times"])
    cycles: Counter[Location] = Counter()
    for number in np.flatnonzero(times).tolist():
        where, operations = run.program.statements[number]
        cycles[where] += round(times[number] * code_cycles(operations, run.chip))
    return cycles


def _loop_work(run: Evidence) -> float:
    """The vector unit's start-ups, which may go as well when one call replaces a loop."""
    pipes = (pipe.number for pipe in run.pipes.values() if pipe.unit == "vector")
    return sum(duration(run.spans[pipe]) for pipe in pipes) - run.repeat_cycles
