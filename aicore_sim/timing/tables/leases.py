"""The rounds that buffers make through their queues."""

import numpy as np

from aicore_sim.program.op import Action
from aicore_sim.program.stream import NO_TILE
from aicore_sim.program.timeline import LEASE
from aicore_sim.timing.decode import NO_ACTION, WORK
from aicore_sim.timing.schedule import NONE, Schedule
from aicore_sim.timing.tables.columns import Numbers, Tables, changes, table

_ROUND = (Action.ALLOC, Action.ENQUE, Action.DEQUE, Action.FREE)


class Leases:
    """Which queue calls of a Schedule belong to which round of which buffer."""

    def __init__(self, schedule: Schedule) -> None:
        action, queue, buffer = map(schedule.column, ("action", "queue", "buffer"))
        calls = np.flatnonzero(action != NO_ACTION)
        calls = calls[np.lexsort((buffer[calls], queue[calls]))]
        action = action[calls]
        opens = (action == Action.ALLOC.value) | (np.roll(action, 1) == Action.FREE.value)
        opens |= changes(queue[calls]) | changes(buffer[calls])
        firsts = np.sort(calls[opens])
        lease = np.searchsorted(firsts, calls[opens])[np.cumsum(opens) - 1]

        self._queue, self._buffer = queue[firsts], buffer[firsts]
        self._calls = np.full((len(_ROUND), len(firsts)), schedule.end)
        self._calls[action, lease] = calls

        # The pipe that first gives a buffer up has just worked on its tile.
        work = _last_work(schedule)[calls]
        gives = ((action == Action.ENQUE.value) | (action == Action.FREE.value)) & (work != NONE)
        self._given, self._work = lease[gives], work[gives]

    def tables(self, reached: Numbers, tiles: Numbers) -> Tables:
        """From when each call took effect, and each instruction's tile, by block and position."""
        # A step that never came takes the next one's time.
        backwards = np.minimum.accumulate(reached[:, self._calls[::-1]], axis=1)
        free, deque, enque, alloc = backwards.swapaxes(0, 1)

        found = tiles[:, self._work]
        block, call = np.nonzero(found != NO_TILE)
        first = changes(block) | changes(self._given[call])
        block, call = block[first], call[first]
        tile = np.full(free.shape, NO_TILE)
        tile[block, self._given[call]] = found[block, call]

        times = {"alloc": alloc, "enque": enque, "deque": deque, "free": free}
        owners = {"queue": self._queue, "buffer": self._buffer, "tile": tile}
        return list(table(LEASE, tile.shape, **owners, **times))


def _last_work(schedule: Schedule) -> Numbers:
    """By position, the last work that the same pipe was given."""
    works = schedule.column("role") == WORK
    last = np.full(len(works), NONE)
    for positions in schedule.positions.values():
        last[positions] = np.maximum.accumulate(np.where(works[positions], positions, NONE))
    return last
