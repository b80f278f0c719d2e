"""`small-transfers`: copies are so small that the time goes on the calls, and not on the data."""

import numpy as np

from aicore_sim.analysis.remedies.evidence import (
    Estimate,
    Evidence,
    bytes_moved,
    duration,
    size_text,
)
from aicore_sim.analysis.remedies.prediction import MODEL_TILES, count_copies, saved_by
from aicore_sim.analysis.remedies.tiles import (
    count_steps,
    is_elementwise,
    tiled_queues,
    with_joined_copies,
    with_larger_tiles,
)
from aicore_sim.analysis.remedies.traffic import GmCopy, gm_copy
from aicore_sim.arch.language import ceil_div
from aicore_sim.base.phrases import listed
from aicore_sim.program.op import Action, Kind, Op
from aicore_sim.program.stream import Buffer
from aicore_sim.report.advice import Advice

_ROUND = (Action.ALLOC, Action.ENQUE, Action.DEQUE, Action.FREE)


_Remedy = tuple[str, float, Estimate]
"""A fix, the cycles that it saves, and how those were found."""


def small_transfers(run: Evidence) -> Advice | None:
    small = [copy for pipe in run.gm_pipes for copy in _small_copies(run, pipe)]
    if not small:
        return None
    names = listed(run.program.regions[copy.gm.space].name for copy in small)
    worst = max(small, key=lambda copy: (_short_bursts(run, copy), copy.gm.nbytes))
    summary = f"copies of {names} move only {size_text(worst.gm.nbytes)} at a time"
    buffer = run.buffer_at(worst.local.space, worst.local.base)
    remedy: _Remedy | None
    if _short_bursts(run, worst):
        summary = f"copies of {names} move rows of only {size_text(worst.gm.length)}"
        remedy = _widen_the_rows(run)
    elif buffer and buffer.nbytes >= 2 * worst.gm.nbytes:
        remedy = _fill_the_buffer(run, small, worst, buffer)
    else:
        remedy = _enlarge_the_tile(run, small, worst)
    if remedy is None:
        return None
    fix, saved, estimate = remedy
    marks = ((copy.op.where, f"{size_text(copy.gm.nbytes)} a copy") for copy in small)
    return run.advice("small-transfers", summary, fix, marks, saved, estimate)


def _widen_the_rows(run: Evidence) -> _Remedy:
    burst = run.chip.arch.gm.row_bytes
    fix = f"make the tile wider, so that each row of a copy is {burst} bytes or more"
    return fix, run.room(run.bulk_floor), "bound"


def _fill_the_buffer(run: Evidence, small: list[GmCopy], worst: GmCopy, buffer: Buffer) -> _Remedy:
    fix = (
        f"move up to all {size_text(buffer.nbytes)} of {buffer.name} in one copy, "
        "with a stride if its rows lie apart"
    )
    most = min(run.room(run.bulk_floor), run.launch_wide(_cost_of_lines(run, small)))
    if not (run.worth(most, "prediction") and (queues := tiled_queues(run, [worst]))):
        return fix, most, "bound"
    if _copies_like(run, worst) > count_steps(run, queues, Action.ALLOC):
        return fix, _saved_by_joining(run, small), "prediction"
    return fix, _saved_by_larger_tiles(run, queues, buffer.nbytes // worst.gm.nbytes), "prediction"


def _enlarge_the_tile(run: Evidence, small: list[GmCopy], worst: GmCopy) -> _Remedy | None:
    """None if a tile of twice the size would not fit, or there is only one tile."""
    space, nbytes = worst.local.space, worst.gm.nbytes
    used = run.stream.bytes_used(space)
    fits = run.chip.capacity(space) // max(used, 1)
    wanted = ceil_div(run.chip.arch.gm.full_copy_bytes, nbytes)
    if (factor := min(wanted, _copies_like(run, worst), fits)) < 2:
        return None
    elements = factor * nbytes // run.program.regions[worst.gm.space].itemsize
    fix = (
        f"make the tile {factor} times as large, {elements} elements: "
        f"about {size_text(factor * used)} of {run.chip.arch.memory_name(space)}, which fits"
    )
    most = run.room(run.bulk_floor)
    if not is_elementwise(run):
        fix += "; the vector calls can still take one part of it at a time"
        most = min(most, run.launch_wide(_cost_of_lines(run, small)) * (1 - 1 / factor))
    if run.worth(most, "prediction") and (queues := tiled_queues(run, small)):
        return fix, _saved_by_larger_tiles(run, queues, factor), "prediction"
    return fix, most, "bound"


def _copies_like(run: Evidence, example: GmCopy) -> int:
    """How many copies the core makes with the same line, direction and region."""

    def is_alike(op: Op) -> bool:
        copy, other = gm_copy(op), example.op
        same_line = (op.where, op.pipe) == (other.where, other.pipe)
        return copy is not None and same_line and copy.gm.space == example.gm.space

    return run.times(is_alike)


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
            nbytes += bytes_moved(line)
            overhead += (
                duration(line) - line["contention"].sum() - run.streaming(pipe, bytes_moved(line))
            )
    if not run.worth(run.launch_wide(overhead)):
        return []
    busiest = max(run.pipes, key=lambda each: duration(run.spans[each]))
    main_flow = 4 * nbytes >= sum(bytes_moved(run.spans[each]) for each in run.gm_pipes)
    if main_flow and busiest not in run.local_pipes:
        return small
    critical = run.critical[np.isin(run.critical["site"], sites)]
    return small if run.worth(duration(critical)) else []
