"""Cores that synchronise by hand: one writes a flag in GM, and another reads it until it changes.

Cores are recorded one after another, so a reader may find the flag already written, and then one
read looks the same whether or not a loop would have followed. To tell, a small write stays hidden
from another core's first read, unless that core is known to come after it. A kernel that does not
read again has a race, and the old value is one that a card could give it. A kernel that does read
again is polling: it now sees the write, and is ordered after it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.machine.cores.signals import Message, Signals
from aicore_sim.machine.memory.allocation import MemoryUser
from aicore_sim.machine.memory.storage import Bytes, Memory
from aicore_sim.program.access import Access
from aicore_sim.program.op import Kind, Location

_PATIENCE = 2000
"""How often a core may read the same bytes while GM is otherwise idle, before that is a hang."""


class FlagWrite(NamedTuple):
    """A write to GM that is small enough to be a flag."""

    message: Message
    base: int
    before: Bytes
    cached_since: tuple[int, Location] | None
    """For a line of the scalar cache: the token and the line of the SetValue that dirtied it."""


class FlagWrites:
    """Those of all the cores."""

    def __init__(self, line_bytes: int, cores: int, blocks: int) -> None:
        self.line_bytes = line_bytes
        self.largest = 2 * line_bytes if blocks > 1 else 0
        self.largest_poll = cores * line_bytes
        """A loop may read a line for each core at once."""
        self.by_line: defaultdict[tuple[int, int], list[FlagWrite]] = defaultdict(list)
        self.traffic = 0
        """Counts all but repeated small reads, so it stands still while the cores only poll."""


@dataclass(slots=True)
class _Read:
    scalar_reads: int
    traffic: int
    farthest_store: int
    position: int = -1
    earlier: "_Read | None" = None
    """The same read just before, if that may yet turn out to be the start of a poll."""
    polled: bool = False
    fruitless: int = 0


class Polling:
    """Watches one core's reads and writes of GM."""

    def __init__(self, core: MemoryUser, signals: Signals, writes: FlagWrites) -> None:
        self._core, self._signals, self._writes = core, signals, writes
        self._reads: dict[tuple[Location, Access], _Read] = {}
        self._latest: _Read | None = None
        self._farthest_store = -1

    def before_write(
        self,
        pipe: int,
        memory: Memory,
        access: Access,
        cached_since: tuple[int, Location] | None = None,
    ) -> None:
        writes = self._writes
        writes.traffic += 1
        if access.base > self._farthest_store:
            self._farthest_store = access.base
        if access.length > writes.largest or not 0 <= access.base >= access.end - writes.largest:
            return
        before = memory.data[access.base : access.end].copy()
        write = FlagWrite(self._signals.message(pipe), access.base, before, cached_since)
        for line in self._lines(access):
            writes.by_line[access.space, line].append(write)

    def before_read(self, access: Access) -> Sequence[FlagWrite]:
        """The writes to hide from a read. Once it has joined the stream, call `place_read`."""
        core, writes = self._core, self._writes
        _, _, length, stride, count, _ = access
        if length + (count - 1) * stride > writes.largest_poll:
            writes.traffic += 1
            self._latest = None
            return ()
        key = core.where, access
        earlier = self._reads.get(key)
        writes.traffic += earlier is None
        self._latest = self._reads[key] = _Read(
            core.scalar_reads, writes.traffic, self._farthest_store
        )
        if earlier is None or earlier.scalar_reads == core.scalar_reads:
            return self.unordered(access) if writes.by_line else ()
        self._poll(access, earlier, self._latest)
        return ()

    def place_read(self, position: int) -> None:
        if (read := self._latest) is not None:
            read.position = position
            if read.polled:
                self._core.polled.add(position)

    def unordered(self, access: Access) -> list[FlagWrite]:
        """Other cores' small writes to these bytes that this core is not ordered after."""
        by_line, is_after = self._writes.by_line, self._signals.is_after
        found = {
            write.message.token: write
            for line in (self._lines(access) if by_line else ())
            for write in by_line.get((access.space, line), ())
            if not is_after(write.message.block, write.message.token)
            and write.base < access.end
            and access.base < write.base + len(write.before)
        }
        return [found[token] for token in sorted(found)]

    def _poll(self, access: Access, earlier: _Read, this: _Read) -> None:
        """The line reads the same bytes again, and Scalar has looked at something in between."""
        core, writes = self._core, self._writes
        if not self.unordered(access):
            if not (earlier.polled or earlier.earlier) and self._has_computed(earlier.position):
                this.earlier = earlier  # a second pass over a row, unless a third follows
                return
            # A loop that stores further on each time is at work, and need not let the others run.
            if this.farthest_store == earlier.farthest_store:
                core.close_windows()
                self._signals.scheduler.suspend()
        if news := self.unordered(access):
            self._signals.await_all([write.message for write in news])
        elif earlier.traffic == writes.traffic:
            this.fruitless = earlier.fruitless + 1
        core.polled.update(read.position for read in (earlier, earlier.earlier) if read)
        this.polled, this.traffic = True, writes.traffic
        if this.fruitless >= _PATIENCE:
            raise core.halt(
                "deadlock",
                f"Scalar polls {core.regions[access.space].name} at byte {access.base}, "
                "which no core is going to change",
                (core.where, "reads it for ever"),
                fix="check that another running core writes it, and flushes it if by SetValue",
            )

    def _has_computed(self, since: int) -> bool:
        ops, numbers = self._core.table.ops, self._core.op_numbers(since)
        return any(ops[number].kind is Kind.VECTOR for number in numbers)

    def _lines(self, access: Access) -> range:
        size = self._writes.line_bytes
        return range(access.base // size, (access.end - 1) // size + 1)


def undo(writes: Sequence[FlagWrite], data: Bytes, offsets: NDArray[np.intp]) -> Bytes:
    """`data`, whose bytes lie at `offsets`, as it was before the writes."""
    data = data.copy()
    for write in reversed(writes):
        inside = (offsets >= write.base) & (offsets < write.base + len(write.before))
        data[inside] = write.before[offsets[inside] - write.base]
    return data
