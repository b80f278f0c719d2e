"""The synchronisation that the compiler adds unasked.

It puts a barrier between dependent vector calls, and a flag between Scalar and any pipe whose
work depends on Scalar's, or the other way about. It never orders the other pipes among themselves.
How fine its alias analysis is has not been published. Here a vector call or a copy counts as all
from its first block to its last, a scalar access as its whole buffer, and GM by the argument.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import BLOCK
from aicore_sim.machine.stream.recorder import COLUMNS, Recorder
from aicore_sim.machine.stream.table import OpTable, Row
from aicore_sim.program.access import Access
from aicore_sim.program.op import Flag, Kind, Location, Op


class Work(NamedTuple):
    """A copy or vector instruction, with the footprints of all it touches and of what it writes."""

    number: int
    pipe: int
    touches: int
    writes: int


class Footprints:
    """A footprint has a bit for each block of a core's memories, then one for each GM region."""

    def __init__(self, chip: Chip, table: OpTable) -> None:
        self._table, self._arch = table, chip.arch
        synced = {
            each for kind in chip.arch.kinds.values() if kind.auto_sync for each in kind.memories
        }
        # Footprints are slow when they are long, so memories that need none take no bits.
        self._blocks = {
            space: chip.capacity(space) // BLOCK if space in synced else 0
            for space in chip.arch.memories
        }
        *firsts, self._gm = accumulate(self._blocks.values(), initial=0)
        self._firsts = dict(zip(self._blocks, firsts, strict=True))
        self._handshakes: dict[tuple[Location, int, int, bool], tuple[int, ...]] = {}
        self.of = lru_cache(maxsize=1024)(self._of)
        self.work: dict[int, Work] = {}
        """By the Op's number."""

    def _of(self, space: int, start: int, end: int) -> int:
        if space >= 0:
            return 1 << self._gm + space
        blocks = self._blocks[space]
        first = min(max(start // BLOCK, 0), blocks)
        last = min(max(-(-end // BLOCK), first), blocks)
        return (1 << last) - (1 << first) << self._firsts[space]

    def add(self, op: Op) -> Work:
        number = self._table.number(op)
        footprints = map(self._of_all, (op.reads + op.writes, op.writes))
        work = self.work[number] = Work(number, op.pipe, *footprints)
        return work

    def handshake(
        self, core: Recorder, source: int, target: int, automatic: bool
    ) -> tuple[int, ...]:
        """The rows of a set and its wait, with the compiler's own event ID."""
        key = core.where, source, target, automatic
        if (rows := self._handshakes.get(key)) is None:
            flag = Flag(source, target, core.kind.compiler_event_id)
            first = Op(Kind.SET_FLAG, source, "SetFlag", core.where, flag=flag, automatic=automatic)
            second = first._replace(kind=Kind.WAIT_FLAG, pipe=target, call="WaitFlag")
            rows = self._handshakes[key] = self._table.row(first) + self._table.row(second)
        return rows

    def _of_all(self, accesses: Iterable[Access]) -> int:
        bits = 0
        for access in accesses:
            bits |= self._of(access.space, access.base, access.end)
        return bits


class AutoSync:
    """Work joins the stream here, behind a barrier or a flag if it needs one."""

    def __init__(self, core: Recorder, footprints: Footprints, enabled: bool) -> None:
        self._core, self._rows, self._footprints = core, core.rows, footprints
        self.enabled = enabled and core.kind.auto_sync
        self._pipes = [pipe for pipe in core.kind.pipes if pipe != SCALAR]
        self._vector_touched = self._vector_written = 0
        """The footprints of the vector instructions since the last barrier."""
        self._scalar_before: dict[int, tuple[int, int]] = {}
        """By pipe: what Scalar has touched and written that it is not yet ordered after."""
        self._before_scalar: dict[int, tuple[int, int]] = {}
        """By pipe: what it has touched and written that Scalar is not, up to position `_seen`."""
        self._seen = 0

    def emit_copy(self, work: Work, operand: int, tile: int) -> None:
        number, pipe, touches, writes = work
        earlier = self._scalar_before.get(pipe)
        if earlier and (touches & earlier[1] or writes & earlier[0]):
            self.handshake(SCALAR, pipe)
        self._rows += number, operand, tile

    def emit_vector(self, work: Work, barrier: Row, tile: int) -> None:
        """`barrier` goes before it, if it depends on an instruction since the last one."""
        number, pipe, touches, writes = work
        if self.enabled:
            earlier = self._scalar_before.get(pipe)
            if earlier and (touches & earlier[1] or writes & earlier[0]):
                self.handshake(SCALAR, pipe)
            if touched := self._vector_touched:
                if touches & self._vector_written or writes & touched:
                    self._rows += barrier
                else:
                    touches, writes = touches | touched, writes | self._vector_written
            self._vector_touched, self._vector_written = touches, writes
        self._rows += number, 0, tile

    def emit_vector_barrier(self, row: Row) -> None:
        self._rows += row
        self._vector_touched = self._vector_written = 0

    def emit_drain(self, row: Row) -> None:
        """A barrier on all the pipes."""
        self.emit_vector_barrier(row)
        self._scalar_before.clear()
        self._before_scalar.clear()
        self._seen = len(self._rows)

    def before_scalar_access(self, space: int, start: int, end: int, write: bool) -> None:
        """Order Scalar's accesses to a buffer after the pipes', and note them for later ones."""
        if not self.enabled:
            return
        self._catch_up()
        bits = self._footprints.of(space, start, end)
        for pipe in self._pipes:
            if (theirs := self._before_scalar.get(pipe)) and bits & theirs[not write]:
                self.handshake(pipe, SCALAR)
        own = bits, bits if write else 0
        merged = dict.fromkeys(self._pipes, own)
        for pipe, (touched, written) in self._scalar_before.items():
            merged[pipe] = touched | bits, written | own[1]
        self._scalar_before = merged

    def handshake(self, source: int, target: int, rows: tuple[int, ...] = ()) -> None:
        """A set and its wait: the compiler's, or the `rows` that a software sequence has."""
        if source == SCALAR:
            self._scalar_before.pop(target, None)
        elif target == SCALAR:
            self._catch_up(source)
            self._before_scalar.pop(source, None)
        self._rows += rows or self._footprints.handshake(self._core, source, target, True)

    def _catch_up(self, but: int = SCALAR) -> None:
        """Most kernels make no scalar access, so the pipes' footprints are found only on demand."""
        before = self._before_scalar
        recent = map(self._footprints.work.get, self._rows[self._seen :: COLUMNS])
        for _, pipe, touches, writes in filter(None, recent):
            if pipe != but:
                touched, written = before.get(pipe, (0, 0))
                before[pipe] = touched | touches, written | writes
        self._seen = len(self._rows)
