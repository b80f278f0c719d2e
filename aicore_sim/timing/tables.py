"""How Logs become CoreTimelines. Times are floats until here.

Most blocks are too short to repay a NumPy call, so the tables of many are made as one and then cut.
A lane is one pipe of one of these blocks.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.instruction import Pipe
from aicore_sim.program.op import Action
from aicore_sim.program.timeline import CALL, HANDOFF, LEASE, LINK, SPAN, STALL, CoreTimeline, Stall
from aicore_sim.timing.decode import COPY, NO_SITE, NO_STEP, VECTOR, Decoder, op_columns
from aicore_sim.timing.history import ScalarHistory
from aicore_sim.timing.log import BUSY, NOT_YET, PIPES, Log, Rows, joined, rows
from aicore_sim.timing.plan import NONE

Numbers = NDArray[np.int64]
Tables = list[NDArray[np.void]]
"""One for each block."""

_OP_FIELDS = ("kind", "pipe", "site", "source", "action", "queue", "buffer")
_STEPS = (Action.ALLOC, Action.ENQUE, Action.DEQUE, Action.FREE)


def tabulate(logs: Sequence[Log], decoder: Decoder) -> list[CoreTimeline]:
    batch = _Batch(logs, decoder)
    tables = *batch.spans_and_stalls(), batch.handoffs(), batch.leases(), batch.links()
    columns = batch.starts.tolist(), batch.ends.tolist(), *tables, batch.calls()
    return list(map(CoreTimeline, *columns, [log.follows for log in logs]))


class _Batch:
    """Its positions run on from each block to the next."""

    def __init__(self, logs: Sequence[Log], decoder: Decoder) -> None:
        self._logs, self._scalar = logs, ScalarHistory(logs, decoder)
        self.starts = _whole(np.array([log.start for log in logs]))
        self.ends = _whole(np.array([log.end for log in logs]))
        fields = op_columns(decoder.ops, *_OP_FIELDS).astype(np.int64)
        self._fields: dict[str, Numbers] = dict(zip(_OP_FIELDS, fields, strict=True))
        self._ops = np.concatenate([log.ops for log in logs])
        self._block = np.repeat(np.arange(len(logs)), [len(log.ops) for log in logs])
        self._firsts = np.searchsorted(self._block, np.arange(len(logs)))
        reached = joined(log.reached for log in logs)
        self._reached = _whole(np.where(reached == NOT_YET, -1.0, reached))
        self._work_lane, work = rows([own for log in logs for own in log.work], 6)
        self._work = _whole(work)

    def spans_and_stalls(self) -> tuple[Tables, Tables]:
        notes = [own for log in self._logs for own in log.periods]
        lane, (end, cause, site) = _by_lane(self._scalar.periods(), rows(notes, 3))
        start = np.where(_changes(lane), self.starts[lane // PIPES], np.roll(end, 1))
        scalar = lane % PIPES == Pipe.S.value

        # A copy or vector instruction keeps its row even if it rounds to no time.
        keep = np.flatnonzero((end > start) | ((cause == BUSY) & ~scalar))
        # Runs of Scalar's work become one row, as do runs of waiting for it.
        fluid = ((cause == Stall.DISPATCH.value) | (scalar & (cause == BUSY)))[keep]
        heads = ~(fluid & np.roll(fluid, 1)) | _changes(lane[keep])
        start, tails = start[keep[heads]], keep[np.roll(heads, -1)]
        lane, end, cause, site = (column[tails] for column in (lane, end, cause, site))
        block, pipe = np.divmod(lane, PIPES)

        busy, idle = np.flatnonzero(cause == BUSY), np.flatnonzero(cause != BUSY)
        stalls = _table(STALL, *(column[idle] for column in (pipe, start, end, cause, site)))
        spans = _table(SPAN, pipe[busy], start[busy], end[busy], site[busy], -1, 0, 0, 0, 0, 0)
        worked = np.flatnonzero(spans["pipe"] != Pipe.S.value)
        start, end = start[busy[worked]], end[busy[worked]]
        tile, nbytes, *losses, issued = self._work
        spans["tile"][worked], spans["nbytes"][worked] = tile, nbytes
        spans["lead"][worked] = start - issued
        room = end - start
        for name, loss in zip(("latency", "contention", "conflict"), losses, strict=True):
            spans[name][worked] = part = np.minimum(loss, room)
            room -= part
        return self._cut(spans, block[busy]), self._cut(stalls, block[idle])

    def handoffs(self) -> Tables:
        taken = np.frombuffer(b"".join([log.sets for log in self._logs]), np.intc)
        waits = np.flatnonzero(taken != NONE)
        block = self._block[waits]
        sets = taken[waits] + self._firsts[block]
        source, target, site = (self._at(waits, field) for field in ("source", "pipe", "site"))
        raised, passed, set_site = self._reached[sets], self._reached[waits], self._at(sets, "site")
        return self._cut(_table(HANDOFF, source, raised, target, passed, site, set_site), block)

    def links(self) -> Tables:
        notes = [own for log in self._logs for own in log.links]
        lane, columns = _by_lane(self._scalar.links(), rows(notes, 6))
        return self._cut(_table(LINK, lane % PIPES, *columns), lane // PIPES)

    def calls(self) -> Tables:
        block, end = self._scalar.block, _whole(self._scalar.calls())
        site = np.insert(self._fields["site"][self._ops], self._firsts, NO_SITE)  # start-ups
        return self._cut(_table(CALL, end, site), block)

    def leases(self) -> Tables:
        steps = np.flatnonzero((self._fields["action"] != NO_STEP)[self._ops])
        queue, buffer = self._at(steps, "queue"), self._at(steps, "buffer")
        owner = queue * (buffer.max(initial=0) + 1) + buffer
        order = np.argsort(owner.astype(np.min_scalar_type(owner.max(initial=0))), kind="stable")
        steps, owner = steps[order], owner[order]

        action = self._at(steps, "action")
        opens = (action == Action.ALLOC.value) | (np.roll(action, 1) == Action.FREE.value)
        opens |= _changes(owner) | _changes(self._block[steps])
        lease, firsts = np.cumsum(opens) - 1, steps[opens]
        block = self._block[firsts]
        times = np.tile(self.ends[block], (len(_STEPS), 1))
        times[action, lease] = np.minimum(self._reached[steps], times[0, lease])
        # A step that never came takes the next one's time.
        times = np.minimum.accumulate(times[::-1])[::-1]

        # The pipe that first gives a buffer up has just worked on its tile.
        gives = np.flatnonzero((action == Action.ENQUE.value) | (action == Action.FREE.value))
        found = self._last_tiles(steps[gives])
        owners, found = lease[gives[found >= 0]], found[found >= 0]
        tile, first = np.full(len(firsts), -1), _changes(owners)
        tile[owners[first]] = found[first]

        order = np.argsort(firsts, kind="stable")
        columns = self._at(firsts, "queue"), self._at(firsts, "buffer"), tile, *times
        return self._cut(_table(LEASE, *(column[order] for column in columns)), block[order])

    def _last_tiles(self, positions: Numbers) -> Numbers:
        """The tile of the work that each instruction's pipe was given last before it, or -1."""

        def lanes(positions: Numbers) -> Numbers:
            return self._block[positions] * PIPES + self._at(positions, "pipe")

        kinds, width = self._fields["kind"], len(self._ops)
        work = np.flatnonzero(((kinds == COPY) | (kinds == VECTOR))[self._ops])
        keys, lane = np.sort(lanes(work) * width + work), lanes(positions)
        last = np.searchsorted(keys, lane * width + positions) - 1
        same_lane = np.append(self._work_lane, -1)[last] == lane
        return np.where(same_lane, np.append(self._work[0], -1)[last], -1)

    def _at(self, positions: Numbers, field: str) -> Numbers:
        ops: Numbers = self._ops[positions]
        return self._fields[field][ops]

    def _cut(self, table: NDArray[np.void], block: Numbers) -> Tables:
        edges = np.searchsorted(block, np.arange(len(self._logs) + 1)).tolist()
        return [table[first:last] for first, last in pairwise(edges)]


def _by_lane(first: Rows, then: Rows) -> tuple[Numbers, Numbers]:
    lane = np.concatenate((first[0], then[0]))
    order = np.argsort(lane, kind="stable")
    return lane[order], _whole(np.hstack((first[1], then[1])).take(order, axis=1))


def _whole(cycles: NDArray[np.float64]) -> Numbers:
    """Round halves up. Unlike rounding to even, that keeps a whole duration as it is."""
    shifted = cycles + 0.5
    return np.floor(shifted, out=shifted).astype(np.int64)


def _changes(column: Numbers) -> NDArray[np.bool_]:
    """Where each run of equal numbers starts."""
    starts = np.ones(len(column), np.bool_)
    starts[1:] = column[1:] != column[:-1]
    return starts


def _table(dtype: np.dtype[np.void], *columns: Any) -> NDArray[np.void]:
    table = np.empty(len(columns[0]), dtype)
    for name, column in zip(dtype.names or (), columns, strict=True):
        table[name] = column
    return table
