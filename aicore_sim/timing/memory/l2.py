"""Which sectors of GM L2 holds. It is write-back, and evicts the least recently used.

Copies queue up in the order of their last use, and each sector counts the queued copies that
touch it. The sector leaves when the last of them does.
"""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.stream import Region

Rows = tuple[int, int, int, int, int]
"""The space, base, length, stride and count of an Access."""
Found = tuple[int, int, float]
"""The sectors of an access, those of them that were absent, and the dirty ones that it evicted."""

# A sector's state is one byte: its count of copies, and a bit for being dirty.
_ABSENT, _COUNT, _DIRTY = 0, 0x7F, 0x80
_PRESENT = bytearray([1])


def _transition(change: Callable[[int], int]) -> bytes:
    return bytes(map(change, range(256)))


# What becomes of a sector in each state. Pairs are for a read and for a write.
_JOIN = (
    _transition(lambda state: state + (state & _COUNT < _COUNT)),
    _transition(lambda state: state + (state & _COUNT < _COUNT) | _DIRTY),
)
_REJOIN = (
    _transition(lambda state: state or 1),
    _transition(lambda state: (state or 1) | _DIRTY),
)
_LEAVE = _transition(lambda state: state - 1 if state & _COUNT > 1 else _ABSENT)


class L2:
    """A byte for each sector, so that a whole copy is looked up by a few calls on a bytearray."""

    def __init__(
        self, nbytes: int, sector: int, regions: Sequence[Region], dirty_share: float = 0.0
    ) -> None:
        self._sector = sector
        self._room = nbytes // sector
        self._stale = self._room if dirty_share else 0
        """Sectors from before the launch. They are the oldest, so they leave first."""
        self._dirty_share = dirty_share
        """Of those."""
        self._states = {
            space: bytearray(-(-region.nbytes // sector)) for space, region in enumerate(regions)
        }
        self._can_fill = sum(map(len, self._states.values())) > self._room
        self._queue: OrderedDict[Rows, None] = OrderedDict()

    def touch(self, access: Rows, write: bool) -> Found:
        """Bring `access` in."""
        queue, sector, transitions = self._queue, self._sector, _REJOIN
        space, base, length, _, count = access
        if self._can_fill:
            if access in queue:
                queue.move_to_end(access)
            else:
                queue[access], transitions = None, _JOIN
        elif count == 1 and base >= 0 and length > 0 and (states := self._states.get(space)):
            # Nothing will ever leave, so the commonest copy need only mark its sectors.
            first, last = base // sector, -(-(base + length) // sector)
            if last <= len(states):
                if absent := states.count(_ABSENT, first, last):
                    states[first:last] = _PRESENT * (last - first)
                return last - first, absent, self._evict_stale(absent) if self._stale else 0
        before = self._change(access, transitions[write])
        absent = before.count(_ABSENT)
        written_back = self._evict_stale(absent)
        self._room -= absent
        while self._room < 0:
            left = self._change(queue.popitem(last=False)[0], _LEAVE)
            dirty = left.count(1 | _DIRTY)
            self._room += left.count(1) + dirty
            written_back += dirty
        return len(before), absent, written_back

    def _evict_stale(self, sectors: int) -> float:
        evicted = min(sectors, self._stale)
        self._stale -= evicted
        return evicted * self._dirty_share

    def _change(self, access: Rows, transition: bytes) -> bytearray:
        """Take the sectors through `transition`, and return the states that they had."""
        space, base, length, stride, count = access
        states, sector = self._states.get(space), self._sector
        if states is None or length <= 0 or count <= 0:
            return bytearray()
        if stride < 0:
            base, stride = base + (count - 1) * stride, -stride
        end = base + (count - 1) * stride + length
        if count == 1 or stride - length < sector:  # no whole sector is skipped
            first, last = base // sector if base > 0 else 0, -(-end // sector) if end > 0 else 0
            before = states[first:last]
            states[first:last] = before.translate(transition)
            return before
        inside = base >= 0 and end <= len(states) * sector
        if inside and stride % sector == 0:
            first, offset = divmod(base, sector)
            shape = count, -(-(offset + length) // sector)
            grid = np.ndarray(shape, np.uint8, states, first, (stride // sector, 1))
            before = bytearray(grid.tobytes())
            grid[...] = np.ndarray(shape, np.uint8, before.translate(transition))
            return before
        sectors = base // sector + _scattered(base % sector, length, stride, count, sector)
        if not inside:
            sectors = sectors[(sectors >= 0) & (sectors < len(states))]
        view = np.frombuffer(states, np.uint8)
        before = bytearray(view[sectors].data)
        view[sectors] = np.frombuffer(before.translate(transition), np.uint8)
        return before


@lru_cache(maxsize=256)
def _scattered(offset: int, length: int, stride: int, count: int, sector: int) -> NDArray[np.int64]:
    """The sectors of strided rows, the first of which starts `offset` bytes into sector 0."""
    starts = offset + stride * np.arange(count)
    sectors = (starts // sector)[:, None] + np.arange(length // sector + 2)
    return np.asarray(sectors[sectors <= ((starts + length - 1) // sector)[:, None]])
