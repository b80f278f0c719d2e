"""`repeated-load`: a core reads the same bytes of GM again and again, and has room to keep them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.kinds import is_cube_core
from aicore_sim.analysis.remedies.evidence import Evidence, bytes_moved, duration, size_text
from aicore_sim.analysis.remedies.prediction import saved_by
from aicore_sim.analysis.remedies.rewriting import ops_of, with_own_flags
from aicore_sim.analysis.remedies.traffic import CopyTable, GmCopy
from aicore_sim.base.phrases import listed
from aicore_sim.program.access import Access, merge_intervals
from aicore_sim.program.op import Action, Cost, Kind, Op, Routine, VectorWork
from aicore_sim.program.stream import Program
from aicore_sim.report.advice import Advice

Rows = NDArray[np.intp]


def repeated_load(run: Evidence) -> Advice | None:
    traffic, memories = run.traffic, run.chip.arch.memory_name
    again = _repeats(traffic, run.block)
    regions = traffic.regions
    wasted = np.bincount(regions[again], traffic.sizes[again])
    spare = {space: run.spare_bytes(space) for space in run.chip.arch.memories}
    kept: list[GmCopy] = []
    needs, repeats, reads = [], [], []
    for region in np.argsort(-wasted, kind="stable")[: np.count_nonzero(wasted)].tolist():
        rows = np.flatnonzero((traffic.blocks == run.block) & (regions == region))
        own = again[regions[again] == region]
        copy, need = traffic.copy_at(own[0]), _held_at_once(traffic, rows)
        more = need - _landing_bytes(traffic, rows)
        if more <= spare[copy.local.space] and run.worth(_cost(run, own), "prediction"):
            spare[copy.local.space] -= max(more, 0)
            kept.append(copy)
            name = run.program.regions[region].name
            needs.append(f"{size_text(need)} of {name} in {memories(copy.local.space)}")
            total = int(traffic.sizes[rows].sum())
            reads.append(f"{name} {total / (total - wasted[region]):.3g} times")
            repeats.append(f"{size_text(wasted[region])} of {name} read again")
    floors = (run.floor(pipe) for pipe in run.local_pipes)
    if not kept or not run.worth(run.launch_wide(run.core.cycles - max(floors, default=0))):
        return None
    spaces = {copy.gm.space for copy in kept}
    casts = _casts(run, spaces)
    fix = f"load each part once and keep it until its last use: {listed(needs)}, which fits"
    if casts:
        fix += "; convert it only once, too"
    if is_cube_core(run.timeline, run.block):
        fix += ". In a Matmul tiling, depthA1 and depthB1 count the base blocks that L1 keeps"
        if Routine.MATMUL_MESSAGE in run.routines:
            fix += ", and IBShare lets both vector cores use one copy"

    def share(each: Evidence) -> float:
        rows = _repeats(each.traffic, each.block, spaces)
        return float(each.traffic.sizes[rows].sum())

    return run.advice(
        "repeated-load",
        f"a core reads the same bytes of {listed(reads)} from GM",
        fix,
        [
            *((copy.op.where, note) for copy, note in zip(kept, repeats, strict=True)),
            *((op.where, "and converted again") for op in casts),
        ],
        saved_by(
            run, lambda program, chip: (_loaded_once(program, run, spaces, casts), chip), share
        ),
        "prediction",
    )


def _repeats(traffic: CopyTable, block: int, regions: Collection[int] | None = None) -> Rows:
    """One core's loads of what it has loaded before, from regions that no copy writes."""
    steady = [
        not copy.op.polled
        and copy.gm.space not in traffic.written
        and (regions is None or copy.gm.space in regions)
        for copy in traffic.copies
    ]
    rows = np.arange(*np.searchsorted(traffic.blocks, [block, block + 1]))
    rows = rows[np.array(steady, np.bool_)[traffic.which[rows]]]
    return np.delete(rows, np.unique(traffic.pieces[rows], return_index=True)[1])


def _held_at_once(traffic: CopyTable, rows: Rows) -> int:
    """The most bytes that the core would hold, if each piece stayed from its first load to its
    last."""
    pieces, sizes = traffic.pieces[rows], traffic.sizes[rows]
    firsts = np.unique(pieces, return_index=True)[1]
    lasts = len(rows) - 1 - np.unique(pieces[::-1], return_index=True)[1]
    changes = np.zeros(len(rows) + 1, np.int64)
    changes[firsts] += sizes[firsts]
    changes[lasts + 1] -= sizes[lasts]
    return int(changes.cumsum().max())


def _landing_bytes(traffic: CopyTable, rows: Rows) -> int:
    """The bytes of the core's memory that these loads fill already."""
    places = [traffic.copies[n].local for n in np.unique(traffic.which[rows]).tolist()]
    starts, ends = merge_intervals(*np.array([(each.base, each.end) for each in places]).T)
    return int((ends - starts).sum())


def _cost(run: Evidence, rows: Rows) -> float:
    """Roughly the cycles of these loads: their share of their pipe's, by bytes or by number."""
    spans = run.spans[run.traffic.copy_at(rows[0]).op.pipe]
    share = max(
        run.traffic.sizes[rows].sum() / (bytes_moved(spans) or 1), len(rows) / (len(spans) or 1)
    )
    return run.launch_wide(share * duration(spans))


def _casts(run: Evidence, regions: Collection[int]) -> list[Op]:
    """Casts of what these regions' loads bring, whose results nothing else overwrites."""
    landed = [copy.local for copy in run.traffic.copies if copy.gm.space in regions]
    casts = [
        op
        for op, _ in run.every(Kind.VECTOR)
        if isinstance(op.work, VectorWork) and op.work.cost is Cost.CAST
        if op.reads and any(op.reads[0].overlaps(each) for each in landed)
    ]
    others = [each for op, _ in run.executed if op not in casts for each in op.writes]
    return [op for op in casts if not any(op.writes[0].overlaps(each) for each in others)]


def _loaded_once(
    program: Program, run: Evidence, regions: Collection[int], casts: list[Op]
) -> Program:
    is_vector_core = not is_cube_core(run.timeline, run.block)
    program = with_own_flags(program) if is_vector_core else program
    traffic, streams = CopyTable(program), list(program.streams)
    for block, stream in enumerate(streams):
        if stream.kind == run.core.kind:
            stays = np.ones(len(stream), np.bool_)
            stays[traffic.positions[_repeats(traffic, block, regions)]] = False
            if is_vector_core:
                stays[_empty_rounds(run, ops_of(program, stream), stays, casts)] = False
            streams[block] = stream.select(stays)
    return replace(program, streams=streams)


def _empty_rounds(
    run: Evidence, ops: list[Op], stays: NDArray[np.bool_], casts: list[Op]
) -> list[int]:
    """The queue calls and the casts of each round of a buffer in which nothing is loaded now."""
    places = Counter[str]()
    slots = {}
    for buffer in run.stream.buffers:
        slots[buffer] = buffer.name, places[buffer.name]
        places[buffer.name] += 1

    @cache
    def slot_of(access: Access) -> tuple[str, int] | None:
        buffer = run.buffer_at(access.space, access.base)
        return slots[buffer] if buffer else None

    rounds: list[tuple[list[int], list[bool]]] = []
    current: dict[tuple[str, int] | None, tuple[list[int], list[bool]]] = {}
    for position, op in enumerate(ops):
        if op.step and op.step.action is not Action.SETTLE:
            slot = op.step.queue, op.step.buffer
            if op.step.action is Action.ALLOC:
                rounds.append(([], []))
                current[slot] = rounds[-1]
            current.get(slot, ([], []))[0].append(position)
        elif op.kind is Kind.COPY and (found := current.get(slot_of(op.writes[0]))):
            found[1].append(stays[position])
        elif op in casts and (found := current.get(slot_of(op.reads[0]))):
            found[0].append(position)
    return [n for calls, loads in rounds if loads and not any(loads) for n in calls]
