"""A Program with larger tiles: several rounds of each queue, or several copies, become one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.analysis.remedies.rewriting import (
    edited,
    free_flags,
    ops_of,
    primed,
    with_own_flags,
)
from aicore_sim.analysis.remedies.traffic import GmCopy, gm_copy
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.language import ceil_div
from aicore_sim.program.access import Access
from aicore_sim.program.op import Action, Cost, Kind, Location, Op, VectorWork
from aicore_sim.program.stream import Program, Stream


def tiled_queues(run: Evidence, copies: Collection[GmCopy]) -> set[str]:
    """The queues of these copies, if their tiles can be merged, or else none.

    Each must only load or only store, and no flags that are set by hand may order the copies.
    """
    names = {_queue(run, copy.op) for copy in copies}
    queues = names.intersection(run.timeline.queues)
    moves = {(_queue(run, op), op.pipe) for op, _ in run.every(Kind.COPY) if op.gm}
    rounds = count_steps(run, queues, Action.ALLOC)
    is_plain = (
        queues == names
        and sum(queue in queues for queue, _ in moves) == len(queues)
        and count_steps(run, queues, Action.ENQUE) == rounds
        and 2 * run.times(_orders_by_hand) * len(queues) < rounds
    )
    return {name for name in queues if name and is_plain}


def count_steps(run: Evidence, queues: Collection[str | None], action: Action) -> int:
    return run.times(
        lambda op: bool(op.step and op.step.action is action and op.step.queue in queues)
    )


def _orders_by_hand(op: Op) -> bool:
    if op.flag:
        is_own = not (op.step or op.automatic) and op.kind is Kind.WAIT_FLAG
        return is_own and SCALAR not in (op.flag.source, op.flag.target)
    return op.kind is Kind.BARRIER and op.pipe == SCALAR


def is_elementwise(run: Evidence) -> bool:
    """Whether one call could do the work of several tiles. If not, a tile is a row or the like."""
    return not run.times(
        lambda op: (
            (op.kind is Kind.SCALAR_ACCESS and not op.gm)
            or (isinstance(op.work, VectorWork) and op.work.cost in (Cost.WHOLE_REDUCE, Cost.SORT))
        )
    )


def with_larger_tiles(program: Program, run: Evidence, queues: set[str], factor: int) -> Program:
    """Merge every `factor` rounds of these queues into one.

    The first round takes the buffer and loads, and the last stores and frees it. The first also
    does the elementwise work of them all. Any other work stays as it is.
    """
    program, merges_work = with_own_flags(program), is_elementwise(run)
    ops = list(program.ops)
    scaled = _scaler(ops)
    stored = {_queue(run, op) for op in ops if (copy := gm_copy(op)) and not copy.is_load}
    queue_of = [_queue(run, op) for op in ops]

    def edit(stream: Stream) -> Stream:
        numbers, own = stream.ops.tolist(), ops_of(program, stream)
        rounds = Counter(op.step.queue for op in own if op.step and op.step.action is Action.ALLOC)
        operands, pitches = stream.operands.copy(), _pitches(own, stream)
        seen = Counter[tuple[str, Action]]()
        kept, group, is_first = np.ones(len(stream), np.bool_), 1, True
        for position, op in enumerate(own):
            queue, action = queue_of[numbers[position]], op.step and op.step.action
            if queue and queue in queues and action is not Action.SETTLE:
                if action is not None:
                    seen[queue, action] += 1
                opener = Action.DEQUE if queue in stored else Action.ALLOC
                nth = seen[queue, opener if action is None else action] - 1
                members = min(factor, rounds[queue] - nth + nth % factor)
                is_late = action is Action.FREE or (queue in stored and action is not Action.ALLOC)
                kept[position] = nth % factor == (members - 1 if is_late else 0)
                if (gm := op.gm) and (pitch := pitches[op.where, gm.space]):
                    numbers[position] = scaled(numbers[position], members)
                    if gm.count == 1 and pitch > gm.length:
                        # Where cores take turns at tiles, those before this one have grown too.
                        operands[position] += (operands[position] + gm.base) % pitch * (members - 1)
                elif action is (Action.ALLOC if queue in stored else Action.DEQUE):
                    group, is_first = members, nth % factor == 0  # for the work that follows
            elif merges_work and op.pipe in run.local_pipes and not op.flag:
                kept[position] = is_first
                numbers[position] = scaled(numbers[position], group)
        merged = replace(stream, ops=np.array(numbers, np.int32), operands=operands)
        return _without(merged, kept) if merges_work else merged.select(kept)

    program = replace(edited(program, run.core.kind, edit), ops=ops)
    # A buffer's first round waits for nothing, and some of those rounds are gone.
    buffers = Counter(each.name for each in run.stream.buffers if each.name in queues)
    gone = {name: count - ceil_div(count, factor) for name, count in buffers.items()}
    flags = [flag for name, n in gone.items() for flag in [*free_flags(program, [name])] * n]
    return primed(program, run.core.kind, flags)


def _pitches(ops: list[Op], stream: Stream) -> dict[tuple[Location, int], int]:
    """For each line and region of GM, the usual step from one copy to the next."""
    starts = defaultdict(list)
    for op, operand in zip(ops, stream.operands.tolist(), strict=True):
        if op.kind is Kind.COPY and (gm := op.gm):
            starts[op.where, gm.space].append(operand + gm.base)
    return {key: median_high(np.diff(each).tolist() or [0]) for key, each in starts.items()}


def with_joined_copies(program: Program, kind: str, lines: Collection[Location]) -> Program:
    """Copies of one line and one tensor, with no flag on their pipe between them, become one."""
    ops = list(program.ops)
    scaled = _scaler(ops)

    def edit(stream: Stream) -> Stream:
        firsts: defaultdict[int, dict[tuple[Location, int], int]] = defaultdict(dict)
        members = np.ones(len(stream), np.int64)
        for position, op in enumerate(ops_of(program, stream)):
            if op.kind is not Kind.COPY:
                firsts[op.pipe].clear()
            elif op.where in lines and (gm := op.gm):
                members[position] = 0
                members[firsts[op.pipe].setdefault((op.where, gm.space), position)] += 1
        numbers = stream.ops.copy()
        for position in np.flatnonzero(members > 1).tolist():
            numbers[position] = scaled(int(numbers[position]), int(members[position]))
        return _without(replace(stream, ops=numbers), members > 0)

    return replace(edited(program, kind, edit), ops=ops)


def _without(stream: Stream, kept: NDArray[np.bool_]) -> Stream:
    """Drop instructions, and with each the kernel's own code in front of it."""
    code = stream.code[np.append(kept, True)[stream.code["position"]]]
    return replace(stream, code=code).select(kept)


def _queue(run: Evidence, op: Op) -> str | None:
    """The name of the buffer that a queue call hands on, or that a copy from or to GM uses."""
    if op.step:
        return op.step.queue
    buffer = (copy := gm_copy(op)) and run.buffer_at(copy.local.space, copy.local.base)
    return buffer.name if buffer else None


def _scaler(ops: list[Op]) -> Callable[[int, int], int]:
    """A function that adds to `ops` a copy of an Op with a multiple of its work, and numbers it."""

    @cache
    def scaled(number: int, times: int) -> int:
        ops.append(_scaled(ops[number], times))
        return len(ops) - 1

    return scaled


def _scaled(op: Op, times: int) -> Op:
    if isinstance(op.work, VectorWork):
        return op._replace(work=op.work._replace(repeats=op.work.repeats * times))
    if op.kind is not Kind.COPY or not op.gm:
        return op

    def longer(access: Access) -> Access:
        if access.count > 1:
            return access._replace(count=access.count * times)
        return access._replace(length=access.length * times)

    return op._replace(reads=tuple(map(longer, op.reads)), writes=tuple(map(longer, op.writes)))
