"""The scalar data cache: private to a core, write-back, and coherent with nothing.

Not even the same core's copies see it. So a SetValue can be missed, a GetValue can be stale, and a
line's write-back can undo a neighbour's bytes. All three happen here as on a card, with a warning.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from aicore_sim.isa.access import Access
from aicore_sim.isa.instruction import Location, Pipe
from aicore_sim.machine.memory import Memory, offsets
from aicore_sim.machine.polling import LINE, Post, undo
from aicore_sim.machine.window import Window

if TYPE_CHECKING:
    from aicore_sim.machine.core import Core

_LINES = 32 * 1024 // LINE
_FLUSH = "DataCacheCleanAndInvalid"


class Line:
    __slots__ = (
        "base",
        "block",
        "data",
        "dirtied",
        "dirty",
        "filled_at",
        "memory",
        "seen",
        "tags",
        "windows",
    )

    def __init__(self, core: "Core", memory: Memory, base: int, hidden: list[Post]) -> None:
        self.memory, self.base, self.block, self.filled_at = memory, base, core.index, core.where
        access = Access(memory.space, base, min(LINE, memory.size - base))
        data, tags = memory.load(access)
        self.seen = data.tobytes()
        """What GM held when the line was filled."""
        self.data = bytearray(undo(hidden, data, offsets(access)) if hidden else self.seen)
        self.tags = bytearray(access.length if tags is None else tags.tobytes())
        self.dirty = bytearray(access.length)
        self.windows: list[Window] = []
        self.dirtied: tuple[int, Location] | None = None
        """The token and the source line of the first SetValue."""

    def changed_in_gm(self, start: int, end: int) -> bool:
        """Whether GM has changed under any of these bytes that the core has not written itself."""
        now = self.memory.data[self.base + start : self.base + end].tobytes()
        return now != self.seen[start:end] and any(
            byte != self.seen[i] and not self.dirty[i] for i, byte in enumerate(now, start)
        )


class DataCache:
    def __init__(self, core: "Core") -> None:
        self._core = core
        self._lines: dict[tuple[int, int], Line] = {}

    def holds(self, memory: Memory, address: int) -> bool:
        return (memory.space, address // LINE) in self._lines

    def fresh_line(self, memory: Memory, address: int) -> Line | None:
        """The cached line of an address, unless any of it is stale."""
        line = self._lines.get((memory.space, address // LINE))
        return None if line is None or line.changed_in_gm(0, len(line.data)) else line

    def fill(self, memory: Memory, address: int, hidden: list[Post]) -> None:
        if len(self._lines) == _LINES:
            self._evict(next(iter(self._lines)))
        line = Line(self._core, memory, address - address % LINE, hidden)
        self._lines[memory.space, address // LINE] = line

    def read(self, memory: Memory, address: int, size: int) -> tuple[bytes, int]:
        line = self._lines[memory.space, address // LINE]
        start, end = address % LINE, address % LINE + size
        if line.changed_in_gm(start, end):
            self._core.report(
                "scalar-cache",
                f"GetValue returns a stale element of {_name(self._core, line)}: "
                "GM has changed since its line came into the scalar cache",
                (self._core.where, "reads the cached line"),
                *([(line.filled_at, "cached here")] if line.filled_at != self._core.where else []),
                fix=f"call {_FLUSH} before the read; flags and barriers invalidate nothing",
            )
        return bytes(line.data[start:end]), max(line.tags[start:end])

    def write(self, memory: Memory, address: int, data: bytes) -> bool:
        """True if it missed."""
        missed = not self.holds(memory, address)
        if missed:
            self.fill(memory, address, [])
        core, line = self._core, self._lines[memory.space, address // LINE]
        part = slice(address % LINE, address % LINE + len(data))
        line.data[part], line.tags[part], line.dirty[part] = (
            data,
            bytes(len(data)),
            b"\1" * len(data),
        )
        if line.dirtied is None:
            line.dirtied = next(core.device.signals.tokens), core.where
            core.device.coherence.note_dirty(line)
        return missed

    def flush(self, memory: Memory | None = None, address: int = 0) -> None:
        """Write back and drop the line that holds an address or, with none, every line."""
        if memory is None:
            for key in list(self._lines):
                self._evict(key)
        elif self.holds(memory, address):
            self._evict((memory.space, address // LINE))

    def _evict(self, key: tuple[int, int]) -> None:
        core, line = self._core, self._lines.pop(key)
        for window in line.windows:
            window.close()
        if line.dirtied is None:
            return
        access = Access(line.memory.space, line.base, len(line.data))
        core.device.coherence.note_clean(core, line, access)
        core.device.polling.before_write(core, Pipe.S, line.memory, access, line.dirtied)
        if core.values:
            tags = np.frombuffer(line.tags, np.uint8) if any(line.tags) else None
            line.memory.store(access, np.frombuffer(line.data, np.uint8), tags)


class Coherence:
    """Watches the dirty lines of all cores, for the hazards that no one cache can see."""

    def __init__(self) -> None:
        self.dirty: defaultdict[int, dict[int, list[Line]]] = defaultdict(dict)
        """By GM region, then by address: the cores' copies of that line."""

    def note_dirty(self, line: Line) -> None:
        self.dirty[line.memory.space].setdefault(line.base, []).append(line)

    def note_clean(self, core: "Core", line: Line, access: Access) -> None:
        assert line.dirtied is not None
        dirty = self.dirty[access.space]
        dirty[line.base].remove(line)
        if not dirty[line.base]:
            del dirty[line.base]
        where, name = line.dirtied[1], _name(core, line)
        if others := core.device.polling.unheard(core, access):
            other = others[0]
            core.report(
                "scalar-cache",
                f"cores {other.message.block} and {core.index} write one 64-byte line of {name}, "
                f"at byte {line.base}; each writes the whole line back, and can undo the other",
                (where, "dirties the line"),
                fix="give each core whole 64-byte lines, or store through UB with DataCopyPad",
            )
        elif line.changed_in_gm(0, access.length):
            core.report(
                "scalar-cache",
                f"the write-back of a 64-byte line of {name}, at byte {line.base}, "
                "undoes what was stored beside SetValue's element in the meantime",
                (where, "dirties the line"),
                fix=f"call {_FLUSH} after SetValue and before the other store",
            )

    def before_read(self, core: "Core", access: Access, hidden: Sequence[Post]) -> None:
        """Warn of a read from GM that comes after a SetValue, but before its write-back."""
        if not hidden and not self.dirty.get(access.space):
            return
        dirty = self.dirty[access.space]
        spanned = range(access.base - access.base % LINE, access.end, LINE)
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
    dirty = line.base + np.flatnonzero(np.frombuffer(line.dirty, np.uint8))
    starts, ends = access.intervals()
    return bool(
        (np.searchsorted(starts, dirty, "right") > np.searchsorted(ends, dirty, "right")).any()
    )


def _name(core: "Core", line: Line) -> str:
    return core.device.gm.regions[line.memory.space].name
