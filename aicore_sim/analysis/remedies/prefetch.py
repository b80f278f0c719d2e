"""`late-prefetch` on a vector core: Scalar waits for a value, and so sends the next load late."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from aicore_sim.analysis.remedies.evidence import Evidence, size_text
from aicore_sim.analysis.remedies.prediction import saved_by
from aicore_sim.analysis.remedies.rewriting import (
    edited,
    ops_of,
    paired,
    primed,
    taken,
    with_own_flags,
)
from aicore_sim.analysis.remedies.traffic import gm_copy
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.chip import Chip
from aicore_sim.base.phrases import listed
from aicore_sim.program.op import Action, Flag, Kind, Op
from aicore_sim.program.stream import Buffer, Program, Stream
from aicore_sim.program.timeline import Stall
from aicore_sim.report.advice import Advice

_SAMPLE = 5000
"""How many instructions at the start of a stream are read to see what the change needs."""


class Move(NamedTuple):
    """A load, or one of its flags, goes in front of the call in which Scalar waits."""

    position: int
    target: int
    buffer: Buffer


def late_prefetch(run: Evidence) -> Advice | None:
    unsent = max(run.waited(pipe, Stall.DISPATCH) for pipe in run.loaders) - run.lead_in
    late = min(unsent, run.waited(SCALAR, Stall.FLAG))
    if not run.may_save(late):
        return None
    loads = _loads_to_move(run)
    ops = ops_of(with_own_flags(run.program), run.stream.select(slice(_SAMPLE)))
    if not (moves := list(_moves(run, ops, loads))):
        return None
    held, guards, deep = _needs(ops, moves)
    if (extra := sum(buffer.nbytes for buffer in held)) > run.spare_bytes(moves[0].buffer.space):
        return None

    def change(program: Program, chip: Chip) -> tuple[Program, Chip]:
        program = with_own_flags(program)

        def edit(stream: Stream) -> Stream:
            places = np.arange(len(stream), dtype=float)
            for position, target, _ in _moves(run, ops_of(program, stream), loads):
                places[position] = target - 0.5
            return taken(stream, np.argsort(places, kind="stable"))

        moved = edited(program, run.core.kind, edit)
        return primed(moved, run.core.kind, _alike(program, guards)), chip

    copies = [copy for move in moves if (copy := gm_copy(ops[move.position]))]
    names = listed(run.program.regions[copy.gm.space].name for copy in copies)
    waits = Counter(ops[move.target].where for move in moves)
    fix = f"send the next tile's loads of {names} before that wait, unless they need its value"
    if held:
        memory = run.chip.arch.memory_name(held[0].space)
        fix += f"; give {listed(each.name for each in held)} one more buffer: "
        fix += f"{size_text(extra)} more {memory}, which fits"
    if deep:
        fix += f"; {listed(deep)} must have a depth of 2 or more"
    return run.advice(
        "late-prefetch",
        f"Scalar waits for a value, so the next loads of {names} start late",
        fix,
        [
            (waits.most_common(1)[0][0], "Scalar waits here"),
            *((copy.op.where, "and only then sends this") for copy in copies),
        ],
        saved_by(run, change, lambda each: each.times(loads.__contains__)),
        "prediction",
    )


def _loads_to_move(run: Evidence) -> dict[Op, Buffer]:
    """Loads of fresh data that no copy writes, each with the buffer that it fills."""
    traffic = run.traffic
    own = traffic.blocks == run.block
    regions = traffic.regions[own]
    # A tensor of which every round loads the same bytes is better loaded once.
    fixed = {n for n in set(regions.tolist()) if not np.ptp(traffic.starts[own][regions == n])}
    return {
        copy.op: buffer
        for copy in traffic.copies
        if copy.gm.space not in fixed | traffic.written and not copy.op.polled
        if (buffer := run.buffer_at(copy.local.space, copy.local.base))
    }


def _moves(run: Evidence, ops: list[Op], loads: dict[Op, Buffer]) -> Iterator[Move]:
    """Move the next load of each buffer in front of each wait of Scalar's.

    Of several waits with no load between them, the first counts. Nothing passes a barrier on all
    the pipes, a wait for another core, or a wait for a load, which may bring an index.
    """
    loaders = {op.pipe for op in loads}
    buffers = _buffers_served(ops, loads, loaders)
    target, has_loaded = None, True
    sealed: set[str] = set()
    for position, op in enumerate(ops):
        if op.pipe == SCALAR:
            is_wait = op.kind is Kind.WAIT_FLAG and op.flag is not None
            if is_wait and op.flag and op.flag.source in run.local_pipes:
                if has_loaded:
                    target, has_loaded, sealed = _start_of_call(ops, position), False, set()
            elif op.kind in (Kind.BARRIER, Kind.AWAIT) or (op.flag and op.flag.source in loaders):
                target, has_loaded = None, True
        elif buffer := buffers.get(position):
            has_loaded = True
            if target is not None and buffer.name not in sealed:
                yield Move(position, target, buffer)
                if op.kind is Kind.SET_FLAG:
                    sealed.add(buffer.name)


def _buffers_served(
    ops: list[Op], loads: dict[Op, Buffer], loaders: Collection[int]
) -> dict[int, Buffer | None]:
    """The buffer of each load and of each of its flags, by position.

    A flag that no queue manages belongs to the load that follows its wait, or precedes its set.
    """
    named = {buffer.name: buffer for buffer in loads.values()}
    served: dict[int, Buffer | None] = {}
    latest: Buffer | None = None
    waits: list[int] = []
    for position, op in enumerate(ops):
        if op.pipe not in loaders:
            continue
        if op.step:
            is_in_round = op.step.action is not Action.SETTLE
            served[position] = named.get(op.step.queue) if is_in_round else None
        elif op.kind is Kind.COPY:
            latest = loads.get(op)
            served |= dict.fromkeys([*waits, position], latest)
            waits = []
        elif op.kind is Kind.SET_FLAG:
            served[position] = latest
        else:
            waits.append(position)
    return served


def _start_of_call(ops: list[Op], position: int) -> int:
    while position and ops[position - 1].where == ops[position].where:
        position -= 1
    return position


def _needs(ops: list[Op], moves: list[Move]) -> tuple[list[Buffer], list[Op], list[str]]:
    """What the moves call for: the buffers that are still in use at their loads' new places, the
    waits that guard those, and the queues that would then hold a second tile."""
    sets = paired(ops)
    waits_for = {its_set: wait for wait, its_set in sets.items()}
    held: dict[str, Buffer] = {}
    guards, deep, guarded = [], [], set()
    enqueued: dict[str, int] = {}
    for position, target, buffer in moves:
        op = ops[position]
        if op.step or op.kind is Kind.WAIT_FLAG:
            guarded.add(buffer.name)
        if sets.get(position, -1) >= target:
            held[buffer.name] = buffer
            guards.append(op)
        if op.step and op.step.action is Action.ENQUE:
            if waits_for.get(enqueued.get(buffer.name, -1), -1) >= target:
                deep.append(buffer.name)
            enqueued[buffer.name] = position
    # Without a flag of its own, it was Scalar's wait that kept a load from a buffer in use.
    held |= {move.buffer.name: move.buffer for move in moves if move.buffer.name not in guarded}
    return list(held.values()), guards, deep


def _alike(program: Program, waits: list[Op]) -> set[Flag]:
    """The flags of these waits in a scale model, whose queues may have other IDs."""
    wanted = {(op.where, op.step or op.flag) for op in waits}
    return {op.flag for op in program.ops if op.flag and (op.where, op.step or op.flag) in wanted}
