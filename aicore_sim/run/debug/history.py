"""Every value that a launch's calls read and write, in order, and the cores that note them."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from numbers import Real
from typing import Any

import numpy as np

from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.arch.scalars import from_bytes, to_bytes
from aicore_sim.machine.core import Core, Feeds
from aicore_sim.machine.device import Device
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.raw import RAW_LOAD, RAW_STORE
from aicore_sim.machine.scalar.unit import ScalarUnit
from aicore_sim.machine.stream.recorder import COLUMNS
from aicore_sim.program.access import Access
from aicore_sim.program.op import Cost, Kind, Location, Op, VectorWork
from aicore_sim.run.debug.parts import Part

MOST_BYTES = 256 << 20
"""When the history grows beyond this, its earlier half is forgotten."""
_EVENT_BYTES = 1024
"""Roughly what an Event takes beside its values."""
_MOST_SCALAR_READS = 4096
_WORK = Kind.COPY, Kind.VECTOR, Kind.MATRIX


class StopReplay(BaseException):
    """Ends the second run, once it has shown all that was asked."""


@dataclass(eq=False, slots=True)
class Event:
    """An instruction's effect, or one access by Scalar."""

    number: int
    core: int
    visit: int
    """Which of the core's calls it belongs to. A library call has many events."""
    call: str
    where: Location
    op: Op | None
    """None for Scalar's work."""
    reads: tuple[Part, ...]
    write: Part | None
    """None where Scalar reads."""
    nested: bool = False
    """It is a step of a library call."""
    copies: bool = False
    """It moves bytes unchanged, whatever their type."""
    scalar: Any = None
    taken: Sequence["Event"] = ()
    """Scalar's reads that `scalar` may have been worked out from, the latest first."""

    @property
    def nbytes(self) -> int:
        return _EVENT_BYTES + sum(len(part.data) for part in (*self.reads, self.write) if part)


def is_shuffle(op: Op | None) -> bool:
    """Whether an instruction reorders its elements, as a transpose or a sort does."""
    work = op and op.work
    return isinstance(work, VectorWork) and work.cost in (Cost.TRANSPOSE, Cost.SORT)


class History:
    def __init__(self, until: Mapping[int, int], watcher: Callable[[Event], bool]) -> None:
        """Events are kept until each core of `until` is past that instruction of its stream.

        `watcher` sees every event, and says whether it wants more.
        """
        self.events: list[Event] = []
        self.has_forgotten = False
        self.count = 0
        self.awaited = dict(until)
        self._watcher, self._nbytes, self._has_ended = watcher, 0, False

    def add(self, event: Event, instructions: int) -> None:
        self.count += 1
        if self.awaited:
            self.events.append(event)
            self._nbytes += event.nbytes
            if self._nbytes > MOST_BYTES:
                del self.events[: len(self.events) // 2]
                self._nbytes, self.has_forgotten = sum(each.nbytes for each in self.events), True
        # Scalar's accesses may still join an earlier instruction, until a pipe is given work.
        if event.op and instructions > self.awaited.get(event.core, instructions) + 1:
            del self.awaited[event.core]
        if not self._watcher(event) and not self.awaited and not self._has_ended:
            self._has_ended = True
            raise StopReplay


class TracedCore(Core):
    """A core that reports every read and write of its calls to a History."""

    traced = True

    def __init__(self, history: History, device: Device, index: int) -> None:
        self._history, self._visit = history, 0
        self._reads: list[tuple[int, Part]] = []
        """The reads since the last write, each with the stream's length at that time."""
        self._scalar: Any = None
        self._latest: Part | None = None
        self._total: Part | None = None
        self._taken: deque[Event] = deque(maxlen=_MOST_SCALAR_READS)
        self._scalar_uses: dict[Location, Event] = {}
        self._first_seen: dict[Location, int] = {}
        super().__init__(device, index)
        cache = self.scalar.cache
        self.scalar = _TracedScalar(self, self.sync, cache, self.polling, device.scheduler, None)

    @property
    def where(self) -> Location:
        return self._where

    @where.setter
    def where(self, where: Location) -> None:
        """Every call begins by setting it, except those inside a library call."""
        self._where, self._scalar = where, None
        self._visit += 1
        self._reads.clear()

    @property
    def immediate(self) -> Any:
        """Only a call that takes a scalar asks for this, so asking marks the scalar as used."""
        if isinstance(self._immediate, Real | np.generic):
            self._scalar = self._immediate
        return self._immediate

    @immediate.setter
    def immediate(self, value: Any) -> None:
        self._immediate = value

    def note_read(
        self,
        buffer: Allocation,
        accesses: tuple[Access, ...],
        dtype: DataType,
        feeds: Feeds | None = None,
    ) -> None:
        self._reads.append((len(self.rows), self._part(buffer, accesses, dtype, feeds)))

    def note_feeds(self, feeds: Feeds) -> None:
        self._reads[-1][1].feeds = feeds

    def note_write(
        self, buffer: Allocation, accesses: tuple[Access, ...], dtype: DataType, copies: bool
    ) -> None:
        op = self._latest_work()
        reads = [part for length, part in self._reads if length == len(self.rows)]
        # A call that branches on an operand reads it before its instruction joins the stream.
        for _, part in self._reads:
            if part.accesses[0] in op.reads and all(part.accesses != r.accesses for r in reads):
                reads.append(part)
        self._latest = self._part(buffer, accesses, dtype)
        copies = (copies and len(reads) == 1) or is_shuffle(op)
        is_padding = op.kind == Kind.MATRIX and not reads  # Matmul clears it with no instruction
        self._add(None if is_padding else op, reads, self._latest, copies)

    def note_total(self, buffer: Allocation, access: Access, dtype: DataType) -> None:
        # The count form of ReduceSum writes nothing on its way. The others end a pass with it.
        source = self._reads[-1][1] if self._reads else self._latest
        assert source is not None
        size = source.size
        feeds: Feeds = (lambda _: range(size)) if self._reads else lambda at: min(at, size - 1)
        read = Part(source.buffer, source.accesses, source.dtype, source.data, feeds)
        self._total = self._part(buffer, (access,), dtype)
        self._add(self._latest_work(), [read], self._total)

    def note_total_taken(self) -> None:
        if self._total is not None:
            self._add(None, [self._total], None)

    def note_scalar(
        self, buffer: Allocation, address: int, data: bytes, dtype: DataType | None, write: bool
    ) -> None:
        """The bytes are those that Scalar has, which in GM may be its cache's alone."""
        is_untyped = dtype is None or self.call in (RAW_LOAD, RAW_STORE)
        dtype = dtype or data_type(f"uint{8 * len(data)}")
        part = Part(buffer, (Access(buffer.memory.space, address, len(data)),), dtype, data)
        self._scalar = from_bytes(data, dtype) if write else None
        self._add(None, [] if write else [part], part if write else None, is_untyped)

    def release(self) -> None:
        """A Cube core stays whole, since its copies' conversions are asked about later."""
        self._history.awaited.pop(self.index, None)
        if self.ub.size:
            super().release()

    def _part(
        self,
        buffer: Allocation,
        accesses: tuple[Access, ...],
        dtype: DataType,
        feeds: Feeds | None = None,
    ) -> Part:
        memory = self.memories.get(accesses[0].space, buffer.memory)
        data = b"".join(memory.load(access)[0].tobytes() for access in accesses)
        return Part(buffer, accesses, dtype, data, feeds)

    def _latest_work(self) -> Op:
        numbers = (self.rows[at] for at in range(self.last_position, -1, -COLUMNS))
        ops = (self.table.ops[number] for number in numbers if number >= 0)
        return next(op for op in ops if op.kind in _WORK)

    def _add(
        self, op: Op | None, reads: Sequence[Part], write: Part | None, copies: bool = False
    ) -> None:
        nested = self.nested or self.call in self.device.library_calls
        place = self._history.count, self.index, self._visit, self.call, self.where
        event = Event(*place, op, tuple(reads), write, nested, copies, self._scalar)
        self._first_seen.setdefault(self.where, event.number)
        if write is None:
            self._taken.appendleft(event)
        elif event.scalar is not None:
            event.taken = self._taken_for(event)
        self._scalar = None
        self._reads.clear()
        self._history.add(event, len(self))

    def _taken_for(self, event: Event) -> Sequence[Event]:
        """Scalar's reads since this line last used a scalar. If there are none, those of last
        time."""
        if event.nested:
            return list(takewhile(lambda read: read.visit == event.visit, self._taken))
        before, self._scalar_uses[event.where] = self._scalar_uses.get(event.where), event
        since = takewhile(lambda read: not before or read.number > before.number, self._taken)
        reads, first = [read for read in since if not read.nested], self._first_seen
        # A read further down a loop's body belongs to the round before.
        in_this_round = [read for read in reads if first[read.where] <= first[event.where]]
        return in_this_round or reads or (before.taken if before else ())


class _TracedScalar(ScalarUnit):
    _core: TracedCore
    _dtype: DataType | None = None
    """That of the GetValue or SetValue in progress. Other calls give Scalar only bytes."""

    def get(self, allocation: Allocation, base: int, element: int, dtype: DataType) -> Any:
        self._dtype = dtype
        value = super().get(allocation, base, element, dtype)
        self._tell(allocation, base + int(element) * dtype.size, to_bytes(value, dtype), False)
        return value

    def set(
        self, allocation: Allocation, base: int, element: int, dtype: DataType, value: Any
    ) -> None:
        self._dtype = dtype
        super().set(allocation, base, element, dtype, value)

    def read(self, allocation: Allocation, address: int, size: int, **options: Any) -> bytes:
        data = super().read(allocation, address, size, **options)
        if self._dtype is None:
            self._tell(allocation, address, data, False)
        return data

    def write(
        self, allocation: Allocation, address: int, data: bytes, *, bypass: bool = False
    ) -> None:
        super().write(allocation, address, data, bypass=bypass)
        self._tell(allocation, address, data, True)

    def _tell(self, allocation: Allocation, address: int, data: bytes, write: bool) -> None:
        dtype, self._dtype = self._dtype, None
        if 0 <= address < allocation.memory.size:
            self._core.note_scalar(allocation, address, data, dtype, write)

    def _open(self, *args: Any, **kwargs: Any) -> None:
        """Open no windows, since accesses through them would not be seen."""
