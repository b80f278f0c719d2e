"""Scalar's own reads and writes of single elements."""

from array import array
from functools import cached_property
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np

from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.scalars import from_bytes, to_bytes
from aicore_sim.machine.cores.polling import LINE, Post, undo
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import CLEAN, FRESH, ValuesNeeded, offsets
from aicore_sim.machine.scalar.dcache import DataCache, Line
from aicore_sim.machine.scalar.window import Pane, Window
from aicore_sim.program.access import UB, Access, stretch
from aicore_sim.program.instruction import Pipe, ScalarAccess
from aicore_sim.program.op import Location

if TYPE_CHECKING:
    from aicore_sim.machine.core import Core

_TURN = 1 << 15
"""After so many reads a core lets the others run, in case it is spinning on their work."""


_WORTH_A_WINDOW = 4
_S = Pipe.S
_REALS = float, np.floating


def _wrapped(address: int) -> int:
    """An index made of junk can be any size, but an address wraps at 64 bits."""
    return (address + 2**63) % 2**64 - 2**63


class ScalarUnit:
    """UB is reached directly, and GM through the data cache."""

    def __init__(self, core: "Core") -> None:
        self._core = core
        self.cache = DataCache(core)
        self.reads = 0
        self._runs: dict[tuple[Location, Allocation, int, bool], ScalarAccess] = {}
        """The accesses since the last instruction of another kind, packed by their line."""
        self._windows: dict[tuple[Location, Allocation, bool], Window] = {}
        self._turn_ends = _TURN
        self._runs_end = 0
        self._length_at_turn = -1

    @cached_property
    def _ub(self) -> Pane:
        assert self._core.ub.tags is not None
        return Pane(self._core.ub.data, self._core.ub.tags)

    def get(self, allocation: Allocation, base: int, element: int, dtype: DataType) -> Any:
        """GetValue. In a loop, most go through their line's window."""
        core, size = self._core, dtype.size
        address = base + index(element) * size
        window = self._windows.get((core.where, allocation, False))
        if (
            window is not None
            and window.dtype is dtype
            and window.start <= address <= window.end  # inside, or walking out of its end
            and not address % size
            and self._runs_end == len(core.instructions)
            and self.reads < self._turn_ends
        ):
            if address < window.end:
                item, elements = (address - window.base) // size, window.elements
                if not elements.tags[item]:
                    self.reads += 1
                    window.note(address)
                    return elements.values[item]
            elif self._walks_into_a_miss(allocation, address, size):
                return self._get_from_gm(window, allocation, address)
        value = from_bytes(self.read(allocation, _wrapped(address), size), dtype)
        self._open(window, allocation, address, dtype, write=False)
        return value

    def _walks_into_a_miss(self, allocation: Allocation, address: int, size: int) -> bool:
        memory = allocation.memory
        return (
            memory.space != UB
            and address + size <= allocation.end
            and self.cache.line(memory, address) is None
        )

    def _get_from_gm(self, old: Window, allocation: Allocation, address: int) -> Any:
        """The first element of a walk's next line. It is in bounds, and cannot be stale."""
        dtype = old.dtype
        hidden = self._note_miss(allocation, address, dtype.size)
        line = self.cache.fill(allocation.memory, address, hidden)
        elements, item = line.storage.pane[dtype], (line.place + address % LINE) // dtype.size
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
        window = self._windows.get((core.where, allocation, True))
        if (
            window is not None
            and window.dtype is dtype
            and not address % size
            and self._runs_end == len(core.instructions)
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
        self.write(allocation, _wrapped(address), to_bytes(value, dtype))
        self._open(window, allocation, address, dtype, write=True)

    def window(self, allocation: Allocation, dtype: DataType, *, write: bool) -> Window | None:
        """The one that the current line has open."""
        window = self._windows.get((self._core.where, allocation, write))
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
        run = self._runs.get((core.where, allocation, dtype.size, write))
        if run is None or not core.values or allocation.freed_at or dtype.bits < 8:
            return None
        if not (old and old.end == address) and len(run.offsets) % _WORTH_A_WINDOW:
            return None
        if address % dtype.size or not allocation.start <= address <= allocation.end - dtype.size:
            return None
        if memory is core.ub:
            window = Window(self._ub[dtype], run, allocation, None)
        elif (line := self.cache.line(memory, address)) and not line.changed_in_gm():
            window = Window(line.storage.pane[dtype], run, allocation, line)
            if write:
                self.cache.dirty(line)
        else:
            return None
        if old is not None:
            old.close()
        self._windows[core.where, allocation, write] = window
        return window

    def read(
        self, allocation: Allocation, address: int, size: int, *, bypass: bool = False
    ) -> bytes:
        """An element that the kernel will act on, so junk in it is an error."""
        data, tag = self.peek(allocation, address, size, bypass=bypass)
        self._take(allocation, tag)
        return data

    def _take(self, allocation: Allocation, tag: int) -> None:
        if tag:
            where = self._core.where
            self._core.origins.report(tag, "Scalar takes the value", (where, "Scalar reads it"))
        self.reads += 1
        if self.reads > self._turn_ends:
            self._end_turn(allocation)

    def _end_turn(self, allocation: Allocation) -> None:
        """A whole turn of nothing but the same reads is a spin on values that cannot change."""
        core, self._turn_ends = self._core, self.reads + _TURN
        self.close_windows()
        if self._length_at_turn == len(core.instructions) and all(
            not run.write and len(set(run.offsets[-_TURN:])) == 1 for run in self._runs.values()
        ):
            for run in self._runs.values():
                run.polled = True
            cached = allocation.memory.space != UB
            raise core.halt(
                "deadlock",
                f"Scalar spins on an element of {allocation.name} that cannot change"
                + (": GetValue keeps reading it from the scalar cache" if cached else ""),
                (core.where, "reads it for ever"),
                fix="call DataCacheCleanAndInvalid inside the loop, before the read"
                if cached
                else "copy the flag in from GM again inside the loop",
            )
        self._length_at_turn = len(core.instructions)
        core.device.scheduler.suspend()

    def peek(
        self, allocation: Allocation, address: int, size: int, *, bypass: bool = False
    ) -> tuple[bytes, int]:
        """An element's bytes and its tag."""
        core, memory = self._core, allocation.memory
        if not core.values and (memory.skipped or memory.space == UB):
            raise ValuesNeeded
        inside = self._check(allocation, address, size, write=False)
        if inside and memory.space == UB:
            self._note(allocation, address, size, write=False)
            assert memory.tags is not None
            data = memory.data[address : address + size].tobytes()
            tag = max(memory.tags[address : address + size].tobytes())
        elif inside and not bypass:
            data, tag = self._read_cached(allocation, address, size)
        else:
            data, tag = self._read_uncached(allocation, address, size)
        return data, self._named(tag, allocation, address, size)

    def _named(self, tag: int, allocation: Allocation, address: int, size: int) -> int:
        if tag != FRESH:
            return tag
        element = (address - allocation.start) // size
        return allocation.fresh_tag(self._core, element, element)

    def write(
        self,
        allocation: Allocation,
        address: int,
        data: bytes,
        tag: int = CLEAN,
        *,
        bypass: bool = False,
    ) -> None:
        core, memory, size = self._core, allocation.memory, len(data)
        inside = self._check(allocation, address, size, write=True)
        run = self._note(allocation, address, size, write=True)
        if not core.values:
            memory.skipped = True
        if memory.space != UB and inside and not bypass:
            run.misses += self.cache.write(memory, address, data)
            return
        access = Access(memory.space, address, size)
        if memory.space != UB:
            self.close_windows()  # a cached line may now be stale
            run.misses += 1
            core.device.polling.before_write(core, Pipe.S, memory, access)
        if core.values:
            tags = np.full(size, tag, np.uint8) if tag else None
            memory.store(access, np.frombuffer(data, np.uint8), tags)

    def _check(self, allocation: Allocation, address: int, size: int, *, write: bool) -> bool:
        """Report what is wrong with an access. True if it is aligned and in bounds."""
        inside = allocation.start <= address <= allocation.end - size
        if not inside or allocation.freed_at is not None:
            access = Access(allocation.memory.space, address, size)
            allocation.check(self._core, access, write=write)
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
        hidden = []
        if access.space == UB:
            self._note(allocation, address, size, write=False)
        else:
            hidden = self._note_miss(allocation, address, size)
        data, tags = allocation.load(self._core, access, size)
        return undo(hidden, data, offsets(access)).tobytes(), 0 if tags is None else int(tags.max())

    def _note_miss(self, allocation: Allocation, address: int, size: int) -> list[Post]:
        """Record a read that goes out to GM. The result is the writes that it must not see yet."""
        core, access = self._core, stretch(allocation.memory.space, address, size)
        read = ScalarAccess(_S, core.call, core.where, access.space, False, size, array("q"))
        hidden = core.device.polling.before_read(core, read, access)
        core.device.coherence.before_read(core, access, hidden)
        self._note(allocation, address, size, write=False, start=read).misses += 1
        return hidden

    def _note(
        self,
        allocation: Allocation,
        address: int,
        size: int,
        *,
        write: bool,
        start: ScalarAccess | None = None,
    ) -> ScalarAccess:
        """Add an access to its line's run, or to `start` as a new one."""
        core, space = self._core, allocation.memory.space
        if self._runs_end != len(core.instructions):
            self.end_runs()
        key = core.where, allocation, size, write
        run = self._runs.get(key)
        if run is None:
            low, high = min(allocation.start, address), max(allocation.end, address + size)
            before = len(core.instructions)
            core.sync.before_scalar_access(Access(space, low, high - low), write)
            if len(core.instructions) != before:
                self.end_runs()
        if run is None or start is not None:
            run = start or ScalarAccess(_S, core.call, core.where, space, write, size, array("q"))
            core.sync.emit(run)
            self._runs[key] = run
            self._runs_end = len(core.instructions)
        run.offsets.append(address)
        return run

    def end_runs(self) -> None:
        """Keep later accesses apart from earlier ones, which another core may wait for."""
        self._runs.clear()
        self.close_windows()

    def close_windows_on(self, line: Line) -> None:
        for window in self._windows.values():
            if window.line is line:
                window.close()

    def close_windows(self) -> None:
        for window in self._windows.values():
            window.close()
        self._windows.clear()
