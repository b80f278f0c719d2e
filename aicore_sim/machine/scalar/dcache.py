"""The scalar data cache: private to a core, write-back, and coherent with nothing.

Not even the same core's copies see it. So a SetValue can be missed, a GetValue can be stale, and a
line's write-back can undo a neighbour's bytes. All three happen here as on a card, with a warning.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from aicore_sim.machine.cores.polling import LINE, Post, undo
from aicore_sim.machine.memory.storage import Memory, offsets
from aicore_sim.machine.scalar.window import Pane
from aicore_sim.program.access import Access, stretch
from aicore_sim.program.instruction import Pipe
from aicore_sim.program.op import Location

if TYPE_CHECKING:
    from aicore_sim.machine.core import Core

_LINES = 32 * 1024 // LINE
_STORAGE_BYTES = 32 * LINE
"""A cache grows by so much at a time, since most blocks touch only a few lines."""
_S = Pipe.S
_ZEROS = bytes(LINE)
_FLUSH = "DataCacheCleanAndInvalid"


class Storage:
    """The bytes of some of a cache's lines, their tags, and which of them SetValue has written."""

    def __init__(self) -> None:
        self.data, self.tags, self.dirty = planes = [bytearray(_STORAGE_BYTES) for _ in range(3)]
        self.arrays = [np.frombuffer(plane, np.uint8) for plane in planes]
        self.pane = Pane(*self.arrays)


class Line:
    """A line of GM, which lies in the storage from `place` on."""

    __slots__ = (
        *("access", "base", "block", "dirtied", "filled_at"),
        *("in_gm", "memory", "place", "seen", "storage"),
    )

    def __init__(
        self, core: "Core", room: tuple[Storage, int], memory: Memory, base: int, hidden: list[Post]
    ) -> None:
        self.memory, self.base, self.block, self.filled_at = memory, base, core.index, core.where
        self.storage, self.place = storage, place = room
        length = LINE if base + LINE <= memory.size else memory.size - base
        self.access = stretch(memory.space, base, length)
        self.in_gm, tags = memory.load(self.access)
        self.seen = self.in_gm.tobytes()
        """What GM held when the line was filled."""
        part, zeros = slice(place, place + length), _ZEROS[:length]
        storage.data[part] = (
            undo(hidden, self.in_gm, offsets(self.access)).data if hidden else self.seen
        )
        storage.tags[part], storage.dirty[part] = zeros if tags is None else tags.data, zeros
        self.dirtied: tuple[int, Location] | None = None
        """The token and the source line of the first SetValue."""

    def dirty_bytes(self) -> NDArray[np.intp]:
        return self.base + np.flatnonzero(
            self.storage.dirty[self.place : self.place + len(self.seen)]
        )

    def changed_in_gm(self, start: int = 0, end: int = LINE) -> bool:
        """Whether GM has changed under any of these bytes that the core has not written itself."""
        now = self.in_gm.tobytes()
        return now != self.seen and any(
            byte != self.seen[i] and not self.storage.dirty[self.place + i]
            for i, byte in enumerate(now[start:end], start)
        )

    def write_back(self) -> None:
        (data, tags, _), length = self.storage.arrays, len(self.seen)
        part = slice(self.place, self.place + length)
        clean = self.storage.tags.startswith(_ZEROS[:length], self.place)
        self.memory.store(self.access, data[part], None if clean else tags[part])


class DataCache:
    def __init__(self, core: "Core") -> None:
        self._core = core
        self._lines: OrderedDict[tuple[int, int], Line] = OrderedDict()
        self._vacant: list[tuple[Storage, int]] = []

    def line(self, memory: Memory, address: int) -> Line | None:
        return self._lines.get((memory.space, address // LINE))

    def fill(self, memory: Memory, address: int, hidden: list[Post]) -> Line:
        if len(self._lines) == _LINES:
            self._evict(self._lines.popitem(last=False)[1])
        elif not self._vacant:
            self._vacant += zip(repeat(Storage()), range(0, _STORAGE_BYTES, LINE))
        line = Line(self._core, self._vacant.pop(), memory, address - address % LINE, hidden)
        self._lines[memory.space, address // LINE] = line
        return line

    def read(self, line: Line, address: int, size: int) -> tuple[bytes, int]:
        start = address % LINE
        if line.changed_in_gm(start, start + size):
            self._core.report(
                "scalar-cache",
                f"GetValue returns a stale element of {_name(self._core, line)}: "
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
        line = held or self.fill(memory, address, [])
        storage, start = line.storage, line.place + address % LINE
        part = slice(start, start + size)
        storage.data[part], storage.tags[part] = data, _ZEROS[:size]
        storage.dirty[part] = b"\1" * size
        self.dirty(line)
        return held is None

    def dirty(self, line: Line) -> None:
        if line.dirtied is None:
            device = self._core.device
            line.dirtied = next(device.signals.tokens), self._core.where
            device.coherence.note_dirty(line)

    def flush(self, memory: Memory | None = None, address: int = 0) -> None:
        """Write back and drop the line that holds an address or, with none, every line."""
        for key in list(self._lines) if memory is None else [(memory.space, address // LINE)]:
            if line := self._lines.pop(key, None):
                self._evict(line)

    def _evict(self, line: Line) -> None:
        core = self._core
        core.scalar.close_windows_on(line)
        if line.dirtied is not None:
            core.device.coherence.note_clean(core, line)
            core.device.polling.before_write(core, _S, line.memory, line.access, line.dirtied)
            if core.values:
                line.write_back()
        self._vacant.append((line.storage, line.place))


class Coherence:
    """Watches the dirty lines of all cores, for the hazards that no one cache can see."""

    def __init__(self) -> None:
        self.dirty: defaultdict[int, dict[int, list[Line]]] = defaultdict(dict)
        """By GM region, then by address: the cores' copies of that line."""

    def note_dirty(self, line: Line) -> None:
        self.dirty[line.memory.space].setdefault(line.base, []).append(line)

    def note_clean(self, core: "Core", line: Line) -> None:
        assert line.dirtied is not None
        dirty = self.dirty[line.memory.space]
        dirty[line.base].remove(line)
        if not dirty[line.base]:
            del dirty[line.base]
        where = line.dirtied[1]
        if others := core.device.polling.unheard(core, line.access):
            other, name = others[0], _name(core, line)
            core.report(
                "scalar-cache",
                f"cores {other.message.block} and {core.index} write one 64-byte line of {name}, "
                f"at byte {line.base}; each writes the whole line back, and can undo the other",
                (where, "dirties the line"),
                fix="give each core whole 64-byte lines, or store through UB with DataCopyPad",
            )
        elif line.changed_in_gm():
            core.report(
                "scalar-cache",
                f"the write-back of a 64-byte line of {_name(core, line)}, at byte {line.base}, "
                "undoes what was stored beside SetValue's element in the meantime",
                (where, "dirties the line"),
                fix=f"call {_FLUSH} after SetValue and before the other store",
            )

    def before_read(self, core: "Core", access: Access, hidden: Sequence[Post]) -> None:
        """Warn of a read from GM that comes after a SetValue, but before its write-back."""
        dirty, first = self.dirty[access.space], access.base - access.base % LINE
        if not hidden and (not dirty or (first not in dirty and access.end <= first + LINE)):
            return
        spanned = range(first, access.end, LINE)
        bases = spanned if len(spanned) < len(dirty) else [b for b in dirty if b in spanned]
        missed = [(post.message.block, post.cached_since) for post in hidden] + [
            (line.block, line.dirtied)
            for base in bases
            for line in dirty.get(base, ())
            if _reads(access, line)
        ]
        for block, since in missed:
            if since is not None and (block == core.index or core.heard.get(block, 0) > since[0]):
                core.report(
                    "scalar-cache",
                    f"{core.call} reads old data from {core.device.gm.regions[access.space].name}: "
                    f"SetValue's write is still in the scalar cache of core {block}",
                    (since[1], "writes only the cache"),
                    (core.where, "reads GM"),
                    fix=f"call {_FLUSH} after SetValue; flags and barriers flush nothing",
                )


def _reads(access: Access, line: Line) -> bool:
    """Whether the access takes in any of the line's dirty bytes."""
    dirty = line.dirty_bytes()
    starts, ends = access.intervals()
    return bool(
        (np.searchsorted(starts, dirty, "right") > np.searchsorted(ends, dirty, "right")).any()
    )


def _name(core: "Core", line: Line) -> str:
    return core.device.gm.regions[line.memory.space].name
