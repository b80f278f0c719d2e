"""The scalar data cache: private to a core, write-back, and coherent with nothing.

Not even the same core's copies see it. So a SetValue can be missed, a GetValue can be stale, and a
line's write-back can undo a neighbour's bytes. All three happen here as on a card, with a warning.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.machine.cores.polling import FlagWrite, Polling, undo
from aicore_sim.machine.cores.signals import Signals
from aicore_sim.machine.memory.allocation import MemoryUser
from aicore_sim.machine.memory.storage import Memory, offsets
from aicore_sim.machine.scalar.window import ElementsByType, Window
from aicore_sim.program.access import Access
from aicore_sim.program.op import Location

_LINES_AT_A_TIME = 32
"""A cache's storage grows by so many, since most blocks touch only a few."""
_FLUSH = "DataCacheCleanAndInvalid"


class Storage:
    """The bytes of some of a cache's lines, their tags, and which of them SetValue has written."""

    def __init__(self, nbytes: int) -> None:
        self.data, self.tags, self.dirty = planes = [bytearray(nbytes) for _ in range(3)]
        self.arrays = [np.frombuffer(plane, np.uint8) for plane in planes]
        self.elements = ElementsByType(*self.arrays)


class CacheLine:
    """A line of GM, which lies in the storage from `place` on."""

    __slots__ = (
        *("access", "base", "block", "dirtied", "filled_at"),
        *("in_gm", "memory", "place", "seen", "storage", "windows"),
    )

    def __init__(
        self,
        core: MemoryUser,
        room: tuple[Storage, int],
        memory: Memory,
        access: Access,
        hidden: Sequence[FlagWrite],
    ) -> None:
        self.memory, self.access, self.base = memory, access, access.base
        self.block, self.filled_at = core.index, core.where
        self.storage, self.place = storage, place = room
        self.in_gm, tags = memory.load(access)
        self.seen = self.in_gm.tobytes()
        """What GM held when the line was filled."""
        part, zeros = slice(place, place + access.length), bytes(access.length)
        storage.data[part] = undo(hidden, self.in_gm, offsets(access)).data if hidden else self.seen
        storage.tags[part], storage.dirty[part] = zeros if tags is None else tags.data, zeros
        self.dirtied: tuple[int, Location] | None = None
        """The token and the source line of the first SetValue."""
        self.windows: dict[object, Window] = {}

    def dirty_bytes(self) -> NDArray[np.intp]:
        return self.base + np.flatnonzero(
            self.storage.dirty[self.place : self.place + len(self.seen)]
        )

    def changed_in_gm(self, start: int = 0, end: int | None = None) -> bool:
        """Whether GM has changed under any of these bytes that the core has not written itself."""
        now = self.in_gm.tobytes()
        return now != self.seen and any(
            byte != self.seen[i] and not self.storage.dirty[self.place + i]
            for i, byte in enumerate(now[start:end], start)
        )

    def write_back(self) -> None:
        (data, tags, _), length = self.storage.arrays, len(self.seen)
        part = slice(self.place, self.place + length)
        clean = self.storage.tags.startswith(bytes(length), self.place)
        self.memory.store(self.access, data[part], None if clean else tags[part])


DirtyLines = defaultdict[int, dict[int, list[CacheLine]]]
"""Those of all the cores, by GM region and address, for the hazards that no one cache can see."""


class DataCache:
    def __init__(
        self, core: MemoryUser, signals: Signals, polling: Polling, dirty: DirtyLines
    ) -> None:
        self._core, self._signals, self._polling, self._dirty = core, signals, polling, dirty
        nbytes, self.line_bytes = core.kind.scalar_cache
        self._most_lines = nbytes // self.line_bytes
        self._lines: OrderedDict[tuple[int, int], CacheLine] = OrderedDict()
        self._vacant: list[tuple[Storage, int]] = []

    def line(self, memory: Memory, address: int) -> CacheLine | None:
        return self._lines.get((memory.space, address // self.line_bytes))

    def holds_line_before(self, memory: Memory, address: int) -> bool:
        return (memory.space, address // self.line_bytes - 1) in self._lines

    def fill(self, memory: Memory, address: int, hidden: Sequence[FlagWrite]) -> CacheLine:
        size = self.line_bytes
        if len(self._lines) == self._most_lines:
            self._evict(self._lines.popitem(last=False)[1])
        elif not self._vacant:
            storage = Storage(_LINES_AT_A_TIME * size)
            self._vacant += ((storage, place * size) for place in range(_LINES_AT_A_TIME))
        base = address - address % size
        access = Access(memory.space, base, min(size, memory.size - base))
        line = CacheLine(self._core, self._vacant.pop(), memory, access, hidden)
        self._lines[memory.space, address // size] = line
        return line

    def read(self, line: CacheLine, address: int, size: int) -> tuple[bytes, int]:
        start = address - line.base
        if line.changed_in_gm(start, start + size):
            self._core.report(
                "scalar-cache",
                f"GetValue returns a stale element of {self._name(line)}: "
                "GM has changed since its line came into the scalar cache",
                (self._core.where, "reads the cached line"),
                *([(line.filled_at, "cached here")] if line.filled_at != self._core.where else []),
                fix=f"call {_FLUSH} before the read; flags and barriers invalidate nothing",
            )
        part = slice(line.place + start, line.place + start + size)
        return bytes(line.storage.data[part]), max(line.storage.tags[part])

    def write(self, memory: Memory, address: int, data: bytes) -> bool:
        """True if it missed."""
        held, size = self.line(memory, address), len(data)
        line = held or self.fill(memory, address, ())
        storage, start = line.storage, line.place + address - line.base
        part = slice(start, start + size)
        storage.data[part], storage.tags[part] = data, bytes(size)
        storage.dirty[part] = b"\1" * size
        self.dirty(line)
        return held is None

    def dirty(self, line: CacheLine) -> None:
        if line.dirtied is None:
            line.dirtied = next(self._signals.exchange.tokens), self._core.where
            self._dirty[line.memory.space].setdefault(line.base, []).append(line)

    def flush(self, memory: Memory | None = None, address: int = 0) -> None:
        """Write back and drop the line that holds an address or, with none, every line."""
        keys = [(memory.space, address // self.line_bytes)] if memory else list(self._lines)
        for key in keys:
            if line := self._lines.pop(key, None):
                self._evict(line)

    def before_gm_read(self, access: Access, hidden: Sequence[FlagWrite]) -> None:
        """Warn of a read from GM that comes after a SetValue, but before its write-back."""
        dirty, core = self._dirty.get(access.space, {}), self._core
        if not hidden and not dirty:
            return
        spanned = range(access.base - access.base % self.line_bytes, access.end, self.line_bytes)
        bases = spanned if len(spanned) < len(dirty) else [b for b in dirty if b in spanned]
        missed = [(write.message.block, write.cached_since) for write in hidden] + [
            (line.block, line.dirtied)
            for base in bases
            for line in dirty.get(base, ())
            if _reads(access, line)
        ]
        for block, since in missed:
            if since is not None and self._signals.is_after(block, since[0]):
                core.report(
                    "scalar-cache",
                    f"{core.call} reads old data from {core.regions[access.space].name}: "
                    f"SetValue's write is still in the scalar cache of core {block}",
                    (since[1], "writes only the cache"),
                    (core.where, "reads GM"),
                    fix=f"call {_FLUSH} after SetValue; flags and barriers flush nothing",
                )

    def _evict(self, line: CacheLine) -> None:
        for window in line.windows.values():
            window.close()
        if line.dirtied is not None:
            dirty = self._dirty[line.memory.space]
            dirty[line.base].remove(line)
            if not dirty[line.base]:
                del dirty[line.base]
            self._check_write_back(line, line.dirtied[1])
            self._polling.before_write(SCALAR, line.memory, line.access, line.dirtied)
            if self._core.values:
                line.write_back()
        self._vacant.append((line.storage, line.place))

    def _check_write_back(self, line: CacheLine, dirtied_at: Location) -> None:
        core, size = self._core, self.line_bytes
        if others := self._polling.unordered(line.access):
            core.report(
                "scalar-cache",
                f"{core.lineup.pair(others[0].message.block, core.index)} write one {size}-byte "
                "line of "
                f"{self._name(line)}, at byte {line.base}; "
                "each writes the whole line back, and can undo the other",
                (dirtied_at, "dirties the line"),
                fix=f"give each core whole {size}-byte lines, or store through UB with DataCopyPad",
            )
        elif line.changed_in_gm():
            core.report(
                "scalar-cache",
                f"the write-back of a {size}-byte line of {self._name(line)}, at byte {line.base}, "
                "undoes what was stored beside SetValue's element in the meantime",
                (dirtied_at, "dirties the line"),
                fix=f"call {_FLUSH} after SetValue and before the other store",
            )

    def _name(self, line: CacheLine) -> str:
        return self._core.regions[line.memory.space].name


def _reads(access: Access, line: CacheLine) -> bool:
    """Whether the access takes in any of the line's dirty bytes."""
    dirty = line.dirty_bytes()
    starts, ends = access.intervals()
    return bool(
        (np.searchsorted(starts, dirty, "right") > np.searchsorted(ends, dirty, "right")).any()
    )
