"""Scalar's own reads and writes of single elements."""

from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.scalars import from_bytes, to_bytes, wrapped
from aicore_sim.machine.cores.polling import FlagWrite, Polling, undo
from aicore_sim.machine.cores.scheduler import Scheduler
from aicore_sim.machine.memory.allocation import Allocation, MemoryUser
from aicore_sim.machine.memory.storage import CLEAN, FRESH, UB, offsets
from aicore_sim.machine.scalar.dcache import DataCache
from aicore_sim.machine.scalar.stand_ins import StandIns
from aicore_sim.machine.scalar.window import ElementsByType, Window
from aicore_sim.machine.stream.autosync import AutoSync
from aicore_sim.machine.stream.table import ScalarRun
from aicore_sim.program.access import Access

_TURN = 1 << 15
"""After so many reads a core lets the others run, in case it is spinning on their work."""

_WORTH_A_WINDOW = 4
_REALS = float, np.floating


class ScalarUnit:
    """The core's own memories are reached directly, and GM through the data cache."""

    def __init__(
        self,
        core: MemoryUser,
        sync: AutoSync,
        cache: DataCache,
        polling: Polling,
        scheduler: Scheduler,
        stand_ins: StandIns | None,
    ) -> None:
        self._core, self._sync, self.cache = core, sync, cache
        self._polling, self._scheduler = polling, scheduler
        self._stand_ins = stand_ins
        """None in a run with values."""
        self._elements: dict[int, ElementsByType] = {}
        self._ub = core.memories.get(UB)
        """The only one of a core's memories that Scalar can reach."""
        self._turn_ends = _TURN
        self._length_at_turn = -1

    def get(self, allocation: Allocation, base: int, element: int, dtype: DataType) -> Any:
        """GetValue. In a loop, most go through their line's window."""
        core, size = self._core, dtype.size
        address = base + index(element) * size
        window = core.windows.get((core.where, allocation, False))
        if (
            window is not None
            and window.dtype is dtype
            and window.start <= address <= window.end  # inside, or walking out of its end
            and not address % size
            and core.runs_end == len(core.rows)
            and core.scalar_reads < self._turn_ends
        ):
            if address < window.end:
                item, elements = (address - window.base) // size, window.elements
                if not elements.tags[item]:
                    core.scalar_reads += 1
                    window.note(address)
                    return elements.values[item]
            elif self._walks_into_a_miss(allocation, address, size):
                if self._stand_ins:
                    self._stand_ins.provide(allocation, address, size, dtype)
                return self._get_from_gm(window, allocation, address)
        memory = allocation.memory
        plain = allocation.start <= address <= allocation.end - size and not allocation.freed_at
        if plain and memory is self._ub and not address % size:
            if self._stand_ins:
                self._stand_ins.provide(allocation, address, size, dtype)
            run = self._note(allocation, address, size, write=False)
            data, tag = memory.load_element(address, size)
            self._take(allocation, tag and self._named(tag, allocation, address, size))
            if len(run.offsets) % _WORTH_A_WINDOW:
                return from_bytes(data, dtype)
        else:
            data = self.read(allocation, wrapped(address), size, dtype=dtype)
        value = from_bytes(data, dtype)
        self._open(window, allocation, address, dtype, write=False)
        return value

    def _walks_into_a_miss(self, allocation: Allocation, address: int, size: int) -> bool:
        memory = allocation.memory
        return (
            memory.space >= 0
            and address + size <= allocation.end
            and self.cache.line(memory, address) is None
        )

    def _get_from_gm(self, old: Window, allocation: Allocation, address: int) -> Any:
        """The first element of a walk's next line. It is in bounds, and cannot be stale."""
        dtype = old.dtype
        hidden = self._note_miss(allocation, address, dtype.size)
        line = self.cache.fill(allocation.memory, address, hidden)
        elements = line.storage.elements[dtype]
        item = (line.place + address - line.base) // dtype.size
        value, tag = elements.values[item], CLEAN
        if elements.tags[item]:
            _, tag = self.cache.read(line, address, dtype.size)
            tag = self._named(tag, allocation, address, dtype.size)
        self._take(allocation, tag)
        self._open(old, allocation, address, dtype, write=False)
        return value

    def set(
        self, allocation: Allocation, base: int, element: int, dtype: DataType, value: Any
    ) -> None:
        """SetValue, likewise."""
        core, size = self._core, dtype.size
        address = base + index(element) * size
        window = core.windows.get((core.where, allocation, True))
        if (
            window is not None
            and window.dtype is dtype
            and not address % size
            and core.runs_end == len(core.rows)
        ):
            if address == window.end:  # the next line, which a GetValue may just have fetched
                window = self._open(window, allocation, address, dtype, write=True) or window
            item, elements = (address - window.base) // size, window.elements
            if elements.most:
                fits = type(value) is int and elements.least <= value <= elements.most
            else:
                fits = isinstance(value, _REALS)
            if fits and window.start <= address < window.end:
                window.note(address)
                elements.values[item], elements.tags[item] = value, CLEAN
                if elements.dirty is not None:
                    elements.dirty[item] = elements.all_dirty
                return
        self.write(allocation, wrapped(address), to_bytes(value, dtype))
        self._open(window, allocation, address, dtype, write=True)

    def window(self, allocation: Allocation, dtype: DataType, *, write: bool) -> Window | None:
        """The one that the current line has open."""
        window: Window | None = self._core.windows.get((self._core.where, allocation, write))
        return window if window and window.dtype is dtype and window.start < window.end else None

    def _open(
        self,
        old: Window | None,
        allocation: Allocation,
        address: int,
        dtype: DataType,
        *,
        write: bool,
    ) -> Window | None:
        """Open a window round an access, if its line's accesses have begun to repeat.

        One for writing dirties its line of the cache at once, since its writes do not.
        """
        core, memory = self._core, allocation.memory
        run = core.runs.get((core.where, allocation.extent, dtype.size, write))
        if run is None or (not (old and old.end == address) and len(run.offsets) % _WORTH_A_WINDOW):
            return None
        if allocation.freed_at or dtype.bits < 8:
            return None
        if address % dtype.size or not allocation.start <= address <= allocation.end - dtype.size:
            return None
        key = core.where, allocation, write
        if memory.space < 0:
            window = Window(self._own(memory.space)[dtype], run, allocation, 0, range(memory.size))
        elif (line := self.cache.line(memory, address)) and not line.changed_in_gm():
            elements = line.storage.elements[dtype]
            span = range(line.base, line.base + self.cache.line_bytes)
            window = Window(elements, run, allocation, line.base - line.place, span)
            line.windows[key] = window
            if write:
                self.cache.dirty(line)
        else:
            return None
        if old is not None:
            old.close()
        core.windows[key] = window
        return window

    def _own(self, space: int) -> ElementsByType:
        if space not in self._elements:
            memory = self._core.memories[space]
            assert memory.tags is not None
            self._elements[space] = ElementsByType(memory.data, memory.tags)
        return self._elements[space]

    def read(
        self,
        allocation: Allocation,
        address: int,
        size: int,
        *,
        bypass: bool = False,
        dtype: DataType | None = None,
    ) -> bytes:
        """An element that the kernel will act on, so junk in it is an error."""
        data, tag = self.peek(allocation, address, size, bypass=bypass, dtype=dtype)
        self._take(allocation, tag)
        return data

    def _take(self, allocation: Allocation, tag: int) -> None:
        core = self._core
        if tag:
            core.origins.report(tag, "Scalar takes the value", (core.where, "Scalar reads it"))
        core.scalar_reads += 1
        if core.scalar_reads > self._turn_ends:
            self._end_turn(allocation)

    def _end_turn(self, allocation: Allocation) -> None:
        """A whole turn of nothing but the same reads is a spin on values that cannot change."""
        core = self._core
        self._turn_ends = core.scalar_reads + _TURN
        core.close_windows()
        if self._length_at_turn == len(core.rows) and all(
            not run.write and len(set(run.offsets[-_TURN:])) == 1 for run in core.runs.values()
        ):
            core.polled.update(run.position for run in core.runs.values())
            cached = allocation.memory.space >= 0
            raise core.halt(
                "deadlock",
                f"Scalar spins on an element of {allocation.name} that cannot change"
                + (": GetValue keeps reading it from the scalar cache" if cached else ""),
                (core.where, "reads it for ever"),
                fix="call DataCacheCleanAndInvalid inside the loop, before the read"
                if cached
                else "copy the flag in from GM again inside the loop",
            )
        self._length_at_turn = len(core.rows)
        self._scheduler.suspend()

    def peek(
        self,
        allocation: Allocation,
        address: int,
        size: int,
        *,
        bypass: bool = False,
        dtype: DataType | None = None,
    ) -> tuple[bytes, int]:
        """An element's bytes and its tag."""
        memory = allocation.memory
        own = memory.space < 0
        if own and memory is not self._ub:
            self._out_of_reach(allocation)
            return bytes(size), CLEAN
        if self._stand_ins:
            self._stand_ins.provide(allocation, address, size, dtype)
        if self._check(allocation, address, size, write=False) and not (own or bypass):
            data, tag = self._read_cached(allocation, address, size)
        else:
            data, tag = self._read_uncached(allocation, address, size)
        return data, tag and self._named(tag, allocation, address, size)

    def _named(self, tag: int, allocation: Allocation, address: int, size: int) -> int:
        if tag != FRESH:
            return tag
        element = (address - allocation.start) // size
        return allocation.fresh_tag(self._core, element, element)

    def write(
        self, allocation: Allocation, address: int, data: bytes, *, bypass: bool = False
    ) -> None:
        core, memory, size = self._core, allocation.memory, len(data)
        if memory.space < 0 and memory is not self._ub:
            self._out_of_reach(allocation)
            return
        inside = self._check(allocation, address, size, write=True)
        repeats = self._repeats_another_core(memory.space, address, data)
        run = self._note(allocation, address, size, write=True, anew=repeats)
        if repeats:
            run.redundant = True
            core.end_runs()
        if self._stand_ins:
            self._stand_ins.before_store(memory, address, size)
        if memory.space >= 0:
            if inside and not bypass:
                if self.cache.write(memory, address, data):
                    run.misses += 1
                    run.sequential += self.cache.holds_line_before(memory, address)
                return
            core.close_windows()  # a cached line may now be stale
            run.misses += 1
            self._polling.before_write(SCALAR, memory, Access(memory.space, address, size))
        if core.values or memory is self._ub:
            memory.store_element(address, data, CLEAN)

    def _out_of_reach(self, allocation: Allocation) -> None:
        """In a mixed kernel a Cube core passes over the vector cores' accesses to UB."""
        core, space = self._core, allocation.memory.space
        if space != UB or not core.lineup.is_mixed:
            core.report(
                "invalid-argument",
                f"{core.call} uses {allocation.name} in {core.arch.memory_name(space)}, "
                f"which the Scalar of an {core.kind.name} cannot reach",
                fix="copy the data to GM, and use it there",
            )

    def _repeats_another_core(self, space: int, address: int, data: bytes) -> bool:
        core, stores = self._core, self._core.scalar_stores
        if stores is None or space < 0:
            return False
        writer, stored = stores.get((space, address), (core.index, b""))
        stores[space, address] = core.index, data
        return writer != core.index and stored == data

    def _check(self, allocation: Allocation, address: int, size: int, *, write: bool) -> bool:
        """Report what is wrong with an access. True if it is aligned and in bounds."""
        inside = allocation.start <= address <= allocation.end - size
        if not inside or allocation.freed_at is not None:
            access = Access(allocation.memory.space, address, size)
            allocation.check(self._core, access, write=write, by_scalar=True)
        return inside and address % size == 0

    def _read_cached(self, allocation: Allocation, address: int, size: int) -> tuple[bytes, int]:
        if line := self.cache.line(allocation.memory, address):
            self._note(allocation, address, size, write=False)
        else:
            hidden = self._note_miss(allocation, address, size)
            line = self.cache.fill(allocation.memory, address, hidden)
        return self.cache.read(line, address, size)

    def _read_uncached(self, allocation: Allocation, address: int, size: int) -> tuple[bytes, int]:
        access = Access(allocation.memory.space, address, size)
        hidden: Sequence[FlagWrite] = ()
        if access.in_gm:
            hidden = self._note_miss(allocation, address, size)
        else:
            self._note(allocation, address, size, write=False)
        data, tags = allocation.load(self._core, access, size)
        return undo(hidden, data, offsets(access)).tobytes(), 0 if tags is None else int(tags.max())

    def _note_miss(self, allocation: Allocation, address: int, size: int) -> Sequence[FlagWrite]:
        """Record a read that goes out to GM. The result is the writes that it must not see yet."""
        access = Access(allocation.memory.space, address, size)
        hidden = self._polling.before_read(access)
        self.cache.before_gm_read(access, hidden)
        run = self._note(allocation, address, size, write=False, anew=True)
        run.misses += 1
        run.sequential += self.cache.holds_line_before(allocation.memory, address)
        self._polling.place_read(run.position)
        return hidden

    def _note(
        self, allocation: Allocation, address: int, size: int, *, write: bool, anew: bool = False
    ) -> ScalarRun:
        """Add an access to its line's run, or start one with it."""
        core, space = self._core, allocation.memory.space
        key = core.where, allocation.extent, size, write
        run = core.runs.get(key) if core.runs_end == len(core.rows) else None
        if run is None:
            start, end = allocation.start, allocation.end
            if not start <= address <= end - size:
                start, end = min(start, address), max(end, address + size)
            self._sync.before_scalar_access(space, start, end, write)
            if core.runs_end != len(core.rows):
                core.end_runs()
        elif not anew:
            run.offsets.append(address)
            return run
        return core.start_run(key, space, write, size, address)
