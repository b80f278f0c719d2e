"""The times that a block's pipes note as they run, and read from each other."""

from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.stream import Stream
from aicore_sim.timing.decode import Code
from aicore_sim.timing.schedule import NONE, Schedule
from aicore_sim.timing.signals import Arrival

NOT_YET = inf
"""A time that is not known so far."""


class Times(NamedTuple):
    """Columns by position. A further last row, NONE, is for an instruction that does not exist."""

    sent: NDArray[np.float64]
    """When Scalar was finished with the instruction, its waits included."""
    left: NDArray[np.float64]
    """When it left its pipe's queue. Work leaves as it starts, anything else when it is over."""
    done: NDArray[np.float64]
    """When it, and all before it on its pipe, were complete."""
    released: NDArray[np.float64]
    """Of work: when its pipe could start the next instruction."""
    latency: NDArray[np.float64]
    contention: NDArray[np.float64]
    conflict: NDArray[np.float64]
    """The cycles that work lost, as in a span."""


class Trace:
    """One block's."""

    def __init__(
        self, index: int, stream: Stream, schedule: Schedule, code: Code, start: float, follows: int
    ) -> None:
        self.index, self.stream, self.schedule = index, stream, schedule
        self.code, self.scalar_cycles = code, schedule.scalar_cycles
        """By position, Scalar's work on the instruction and on the kernel's code before it."""
        if len(code.cycles):
            own = np.bincount(code.positions, code.cycles, schedule.end + 1)
            self.scalar_cycles = self.scalar_cycles + own
        self.start = self.end = start
        self.ready = start
        """When Scalar finished its start-up."""
        self.follows = follows
        self.times = times = Times(*np.zeros((len(Times._fields), schedule.end + 2)))
        for column in (times.sent, times.left, times.done):
            column[:NONE], column[NONE] = NOT_YET, -inf
        self.arrivals: dict[int, Arrival] = {}
        """By position, what ended each await, and each of Scalar's waits for all the pipes."""
