"""Which lines of GM the shared L2 holds. It is write-back, and evicts what it took in first."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aicore_sim.isa.access import Access
from aicore_sim.isa.program import Region

LINE = 512
_ABSENT, _CLEAN, _DIRTY = b"\0", b"\1", b"\2"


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
        before = self._change(access, _DIRTY if write else _CLEAN)
        absent = before.count(0)
        written_back = 0
        if absent:
            self._arrivals.append(access)
            self._room -= absent
            while self._room < 0:
                evicted = self._change(self._arrivals.popleft(), _ABSENT)
                self._room += len(evicted) - evicted.count(0)
                written_back += evicted.count(_DIRTY)
        return len(before), absent, written_back

    def _change(self, access: Access, state: bytes) -> bytearray:
        """Put the lines into `state`, and return what they were. A read leaves dirty ones dirty."""
        space, base, length, stride, count, _ = access
        states = self._states.get(space)
        if states is None or length <= 0 or count <= 0:
            return bytearray()
        if count == 1 or 0 <= stride - length < LINE:  # no whole line is skipped
            end = base + (count - 1) * stride + length
            lines = slice(base // LINE if base > 0 else 0, (end - 1) // LINE + 1 if end > 0 else 0)
            before = states[lines]
            states[lines] = _after(before, state)
        else:
            view, indices = np.frombuffer(states, np.uint8), _scattered(access, len(states))
            before = bytearray(view[indices].data)
            view[indices] = np.frombuffer(_after(before, state), np.uint8)
        return before


def _after(before: bytearray, state: bytes) -> bytes | bytearray:
    return before.replace(_ABSENT, _CLEAN) if state is _CLEAN else state * len(before)


def _scattered(access: Access, limit: int) -> NDArray[np.int64]:
    """The lines of strided rows, as far as they lie inside a region of `limit` lines."""
    starts = access.base + access.stride * np.arange(access.count)
    firsts = np.maximum(starts // LINE, 0)
    lasts = np.minimum((starts + access.length - 1) // LINE, limit - 1)
    if access.stride < access.length:  # rows overlap, so together they are one stretch
        return np.arange(firsts.min(), lasts.max() + 1)
    lines = firsts[:, None] + np.arange(min(access.length // LINE + 2, limit))
    return np.asarray(lines[lines <= lasts[:, None]])
