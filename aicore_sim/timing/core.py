"""What the pipes of one core have in common, and how they wait for each other."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray
from simpy import Environment, Event

from aicore_sim.arch.chip import Chip
from aicore_sim.timing.clock import Clock
from aicore_sim.timing.memory.banks import LoadPort
from aicore_sim.timing.memory.gm import GlobalMemory
from aicore_sim.timing.signals import Signals
from aicore_sim.timing.trace import Trace


@dataclass(frozen=True)
class Device:
    """What all the cores of a launch share."""

    env: Environment
    chip: Chip
    clock: Clock
    gm: GlobalMemory
    signals: Signals
    signal_cycles: float
    """From a signal until another core's wait for it can pass."""


class Core:
    """Pipes pass each other times, through the trace. An event is only for one not yet known."""

    def __init__(self, device: Device, trace: Trace) -> None:
        self.device, self.trace, self.schedule = device, trace, trace.schedule
        self.load_ports = {
            pipe: LoadPort(lookahead) for pipe, lookahead in trace.schedule.lookahead.items()
        }
        self.watched: dict[int, Event] = {}
        """By position. Whoever executes the instruction there notifies the event."""
        self._starved: dict[int, Event] = {}

    def progress(self, position: int) -> Event:
        """Wait until the instruction at `position` has left its queue."""
        if position not in self.watched:
            self.watched[position] = Event(self.device.env)
        return self.watched[position]

    def dispatch(self, position: int) -> Event:
        """Wait until Scalar has sent the instruction at `position`."""
        self._starved[position] = event = Event(self.device.env)
        return event

    def announce(self, sent: int) -> None:
        """Wake the pipes that wait for one of the first `sent` instructions."""
        for position in tuple(self._starved):
            if position < sent:
                self.device.clock.notify(self._starved.pop(position))


def floats(column: NDArray[np.float64]) -> list[float]:
    """A view of a column that reads and writes Python's own numbers, which is much quicker."""
    return cast("list[float]", column.data)


def integers(column: NDArray[np.int64]) -> list[int]:
    """As `floats`."""
    return cast("list[int]", column.data)
