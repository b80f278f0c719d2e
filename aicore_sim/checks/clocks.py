"""Vector clocks, within a core and between cores.

A clock holds a stream position for each pipe of a core: all of that pipe's work before there is
complete.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.stream import Program

Clock = list[int]
"""Never changed in place, so that pipes and flags can share one."""


def join(first: Clock, second: Clock) -> Clock:
    return [a if a > b else b for a, b in zip(first, second)]  # noqa: B905


@dataclass(eq=False, slots=True)
class LaunchClock:
    """A clock for every core. All the cores that leave one SyncAll share the same object."""

    cores: NDArray[np.int32]
    serial: int
    includes: frozenset[int] = frozenset()
    """The serial numbers of the launch clocks that it was joined from."""

    def covers(self, core: int, pipe: int, position: int) -> bool:
        return position < self.cores.item(core, pipe)


class Signals:
    """The clocks that signals carry. Each is kept only until its last await."""

    def __init__(self, program: Program, awaited_groups: list[int]) -> None:
        self._serials = count()
        shape = len(program.streams), len(program.arch.pipes)
        self.start = LaunchClock(np.zeros(shape, np.int32), next(self._serials))
        self.sent = 0
        self._groups = program.groups
        self._awaits_left = Counter(awaited_groups)
        self._missing = {group: list(self._groups[group]) for group in self._awaits_left}
        self._joins_left = Counter(chain.from_iterable(self._missing.values()))
        self._carried: dict[int, tuple[LaunchClock, int, Clock]] = {}
        self._joined: dict[int, LaunchClock] = {}

    def send(self, token: int, known: LaunchClock, core: int, clock: Clock) -> None:
        self._carried[token] = known, core, clock
        self.sent += 1

    def is_ready(self, group: int) -> bool:
        missing = self._missing[group]
        while missing and missing[-1] in self._carried:
            missing.pop()
        return not missing

    def receive(self, group: int, known: LaunchClock) -> LaunchClock:
        """The clock of a core that had `known`, once it has waited for a group that is ready."""
        joined = self._joined.pop(group, None) or self._join(group)
        self._awaits_left[group] -= 1
        if self._awaits_left[group]:
            self._joined[group] = joined
        if known is self.start or known.serial in joined.includes:
            return joined
        return LaunchClock(np.maximum(known.cores, joined.cores), next(self._serials))

    def _join(self, group: int) -> LaunchClock:
        cores, includes = self.start.cores.copy(), set()
        for token in self._groups[group]:
            known, core, clock = self._carried[token]
            if known.serial not in includes:
                includes.add(known.serial)
                np.maximum(cores, known.cores, out=cores)
            cores[core] = join(cores[core].tolist(), clock)
            self._joins_left[token] -= 1
            if not self._joins_left[token]:
                del self._carried[token]
        return LaunchClock(cores, next(self._serials), frozenset(includes))
