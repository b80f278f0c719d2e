"""Edits to a recorded Program, from which the remedies build the changes that they time.

An edited Program is only timed, so it needs the right instructions in the right order, and not the
right addresses. A wait pairs with the oldest set of its flag that comes before it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.op import Action, Flag, Kind, Location, Op
from aicore_sim.program.stream import Program, Stream

SPARE_FLAG_ID = 1000
"""No kernel has a flag with this ID, or with one above it."""

_FILLING = (Action.ENQUE, Action.DEQUE)


def taken(stream: Stream, rows: NDArray[np.intp]) -> Stream:
    """The instructions at these positions, in this order. One may come more than once.

    The kernel's own code stays in front of its instruction, or of the next one that is kept.
    """
    kept, firsts = np.unique(rows, return_index=True)
    code = stream.code.copy()
    code["position"] = np.append(firsts, len(rows))[np.searchsorted(kept, code["position"])]
    return replace(
        stream,
        ops=stream.ops[rows],
        operands=stream.operands[rows],
        tiles=stream.tiles[rows],
        code=code[np.argsort(code["position"], kind="stable")],
    )


def edited(program: Program, kind: str, edit: Callable[[Stream], Stream]) -> Program:
    """The program with `edit` applied to each stream of one kind of core."""
    streams = [edit(each) if each.kind == kind else each for each in program.streams]
    return replace(program, streams=streams)


def substituted(program: Program, kind: str, swap: Callable[[Op], Sequence[Op]]) -> Program:
    """The program with each Op replaced by those that `swap` gives for it, if any."""
    swaps = [swap(op) for op in program.ops]
    counts = np.array([len(each) for each in swaps], np.intp)
    firsts = len(program.ops) + np.cumsum(counts) - counts

    def edit(stream: Stream) -> Stream:
        rows = np.repeat(np.arange(len(stream)), counts[stream.ops])
        longer = taken(stream, rows)
        nth = np.arange(len(rows)) - np.searchsorted(rows, rows)
        return replace(longer, ops=(firsts[longer.ops] + nth).astype(np.int32))

    ops = [*program.ops, *(op for each in swaps for op in each)]
    return edited(replace(program, ops=ops), kind, edit)


def with_own_flags(program: Program) -> Program:
    """Give each queue flags of its own, in place of IDs from the common pool. Its calls can then be
    moved or left out, and still pair with each other."""
    ids: dict[tuple[str, bool], int] = {}

    def own(op: Op) -> Op:
        if not (op.step and op.flag):
            return op
        number = ids.setdefault((op.step.queue, op.step.action in _FILLING), len(ids))
        return op._replace(flag=op.flag._replace(id=SPARE_FLAG_ID + number))

    return replace(program, ops=list(map(own, program.ops)))


def free_flags(program: Program, queues: Iterable[str]) -> set[Flag]:
    """The flags that say that a buffer of one of these queues is free again."""
    names = set(queues)
    frees = (op for op in program.ops if op.step and op.step.action is Action.FREE)
    return {op.flag for op in frees if op.flag and op.step and op.step.queue in names}


def primed(program: Program, kind: str, flags: Iterable[Flag]) -> Program:
    """Set each flag once more at the start, which acts as one more buffer: each wait then takes the
    set of the round before."""
    sets = [handshake(flag, Location("", 0))[0] for flag in sorted(flags)]
    added = np.arange(len(sets), dtype=np.int32) + len(program.ops)
    longer = replace(program, ops=[*program.ops, *sets])
    return edited(longer, kind, lambda stream: stream.behind(added))


def handshake(flag: Flag, where: Location) -> tuple[Op, Op]:
    return (
        Op(Kind.SET_FLAG, flag.source, "SetFlag", where, flag=flag, automatic=True),
        Op(Kind.WAIT_FLAG, flag.target, "WaitFlag", where, flag=flag, automatic=True),
    )


def ops_of(program: Program, stream: Stream) -> list[Op]:
    """A stream's Op at each position."""
    return list(map(program.ops.__getitem__, stream.ops.tolist()))


def paired(ops: Sequence[Op]) -> dict[int, int]:
    """For the position of each wait, that of its set."""
    raised: dict[Flag, list[int]] = {}
    sets = {}
    for position, op in enumerate(ops):
        if op.flag is None:
            continue
        if op.kind is Kind.SET_FLAG:
            raised.setdefault(op.flag, []).append(position)
        elif raised.get(op.flag):
            sets[position] = raised[op.flag].pop(0)
    return sets
