"""Which lines of GM the shared L2 holds. It is write-back, and evicts what it took in first."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aicore_sim.isa.access import Access
from aicore_sim.isa.program import Region

LINE = 512
_ABSENT, _CLEAN, _DIRTY = _STATES = bytes(range(3))

# What becomes of a line in each state.
_READ = bytes.maketrans(_STATES, bytes([_CLEAN, _CLEAN, _DIRTY]))
_WRITE = bytes.maketrans(_STATES, bytes([_DIRTY, _DIRTY, _DIRTY]))
_EVICT = bytes.maketrans(_STATES, bytes([_ABSENT, _ABSENT, _ABSENT]))


class L2:
    """A byte for each line, so that a whole copy is looked up by a few calls on a bytearray."""

    def __init__(self, nbytes: int, regions: Sequence[Region]) -> None:
        self._room = nbytes // LINE
        self._states = {
            space: bytearray(-(-region.nbytes // LINE)) for space, region in enumerate(regions)
        }
        self._arrivals: deque[Access] = deque()

    def touch(self, access: Access, write: bool) -> tuple[int, int, int]:
        """Bring `access` in. Count its lines, those that were absent, and dirty lines evicted."""
        before = self._change(access, _WRITE if write else _READ)
        if _ABSENT not in before:
            return len(before), 0, 0
        absent, written_back = before.count(_ABSENT), 0
        self._arrivals.append(access)
        self._room -= absent
        while self._room < 0:
            evicted = self._change(self._arrivals.popleft(), _EVICT)
            self._room += len(evicted) - evicted.count(_ABSENT)
            written_back += evicted.count(_DIRTY)
        return len(before), absent, written_back

    def _change(self, access: Access, transition: bytes) -> bytearray:
        """Take the lines through `transition`, and return the states that they had."""
        states = self._states.get(access.space)
        if states is None or access.length <= 0 or access.count <= 0:
            return bytearray()
        base = access.base
        if access.count == 1:
            end = base + access.length
        elif 0 <= access.stride - access.length < LINE:  # no whole line is skipped
            end = access.end
        else:
            view, lines = np.frombuffer(states, np.uint8), _scattered(access, len(states))
            before = bytearray(view[lines].data)
            view[lines] = np.frombuffer(before.translate(transition), np.uint8)
            return before
        first, last = base // LINE if base > 0 else 0, -(-end // LINE) if end > 0 else 0
        before = states[first:last]
        states[first:last] = before.translate(transition)
        return before


def _scattered(access: Access, limit: int) -> NDArray[np.int64]:
    """The lines of strided rows, as far as they lie inside a region of `limit` lines."""
    starts = access.base + access.stride * np.arange(access.count)
    firsts = np.maximum(starts // LINE, 0)
    lasts = np.minimum((starts + access.length - 1) // LINE, limit - 1)
    if access.stride < access.length:  # rows overlap, so together they are one stretch
        return np.arange(firsts.min(), lasts.max() + 1)
    lines = firsts[:, None] + np.arange(min(access.length // LINE + 2, limit))
    return np.asarray(lines[lines <= lasts[:, None]])
