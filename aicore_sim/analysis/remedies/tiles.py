"""A Program with larger tiles: several rounds of each queue become one."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np

from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.analysis.remedies.rewriting import (
    edited,
    free_flags,
    ops_of,
    primed,
    taken,
    with_own_flags,
)
from aicore_sim.analysis.remedies.traffic import GmCopy, gm_copy
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.program.access import Access
from aicore_sim.program.op import Action, Cost, Kind, Op, VectorWork
from aicore_sim.program.stream import Program, Stream


def tiled_queues(run: Evidence, copies: Collection[GmCopy]) -> set[str]:
    """The queues of these copies, if each round has one copy and the queues alone order them."""
    buffers = [run.buffer_at(copy.local.space, copy.local.base) for copy in copies]
    queues = {buffer.name for buffer in buffers if buffer and buffer.name in run.timeline.queues}
    if not all(buffer and buffer.name in queues for buffer in buffers):
        return set()
    rounds = run.times(
        lambda op: bool(op.step and op.step.action is Action.ALLOC and op.step.queue in queues)
    )
    by_hand = run.times(
        lambda op: (
            (
                not (op.step or op.automatic)
                and op.kind is Kind.WAIT_FLAG
                and op.flag is not None
                and SCALAR not in (op.flag.source, op.flag.target)
            )
            or (op.kind is Kind.BARRIER and op.pipe == SCALAR)
        )
    )
    is_plain = rounds == run.times(lambda op: _queue(run, op) in queues and op.kind is Kind.COPY)
    return queues if is_plain and 2 * by_hand * len(queues) < rounds else set()


def is_elementwise(run: Evidence) -> bool:
    """Whether one call could do the work of several tiles. If not, a tile is a row or the like."""
    return not run.times(
        lambda op: (
            (op.kind is Kind.SCALAR_ACCESS and not op.gm)
            or (isinstance(op.work, VectorWork) and op.work.cost in (Cost.WHOLE_REDUCE, Cost.SORT))
        )
    )


def with_larger_tiles(program: Program, run: Evidence, queues: set[str], factor: int) -> Program:
    """Of `factor` rounds, the first takes the buffer and loads, and the last stores and frees it.

    Elementwise work is done by the first, for all of them. Any other stays as it is.
    """
    program, merges_work = with_own_flags(program), is_elementwise(run)
    ops = list(program.ops)
    stored = {_queue(run, op) for op in ops if (copy := gm_copy(op)) and not copy.is_load}
    queue_of = [_queue(run, op) for op in ops]

    @cache
    def scaled(number: int, times: int) -> int:
        ops.append(_scaled(ops[number], times))
        return len(ops) - 1

    def edit(stream: Stream) -> Stream:
        numbers, own = stream.ops.tolist(), ops_of(program, stream)
        keys = [
            (queue_of[number], op.step and op.step.action)
            for number, op in zip(numbers, own, strict=True)
        ]
        totals, seen = Counter(keys), Counter[object]()
        kept, group, is_first = np.ones(len(stream), np.bool_), 1, True
        for position, (key, op) in enumerate(zip(keys, own, strict=True)):
            queue, action = key
            if queue in queues and action is not Action.SETTLE:
                nth, seen[key] = seen[key], seen[key] + 1
                members = min(factor, totals[key] - nth + nth % factor)
                is_late = action is Action.FREE or (queue in stored and action is not Action.ALLOC)
                kept[position] = nth % factor == (members - 1 if is_late else 0)
                if action is None:
                    numbers[position] = scaled(numbers[position], members)
                elif action is (Action.ALLOC if queue in stored else Action.DEQUE):
                    group, is_first = members, nth % factor == 0  # the work that follows
            elif merges_work and op.pipe in run.local_pipes and not op.flag:
                kept[position] = is_first
                numbers[position] = scaled(numbers[position], group)
        code = stream.code
        if merges_work:
            code = code[np.append(kept, True)[code["position"]]]
        merged = replace(stream, ops=np.array(numbers, np.int32), code=code)
        return taken(merged, np.flatnonzero(kept))

    program = replace(edited(program, run.core.kind, edit), ops=ops)
    # A buffer's first round waits for nothing, and some of those rounds are gone.
    buffers = Counter(each.name for each in run.stream.buffers if each.name in queues)
    gone = {name: count - -(-count // factor) for name, count in buffers.items()}
    flags = [flag for name, n in gone.items() for flag in [*free_flags(program, [name])] * n]
    return primed(program, run.core.kind, flags)


def _queue(run: Evidence, op: Op) -> str | None:
    """The name of the buffer that a queue call hands on, or that a copy from or to GM uses."""
    if op.step:
        return op.step.queue
    buffer = (copy := gm_copy(op)) and run.buffer_at(copy.local.space, copy.local.base)
    return buffer.name if buffer else None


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
