"""Simulated time, with temporal decoupling.

Each pipe has a clock of its own, which runs ahead of SimPy's for as long as the pipe depends on
nobody. Before it touches something that others share, it waits here for SimPy to catch up.
"""

from collections.abc import Generator
from typing import Any

from simpy import Environment, Event

Process = Generator[Event, Any, None]

INSTANTS_PER_CYCLE = 2**20
"""Times that round to the same instant count as a tie."""


class Clock:
    """Puts the pipes of a launch in time order. A tie goes to the lower stream, then pipe.

    SimPy's time is a whole number of ticks, and within an instant each pipe has a tick to itself.
    So no two turns coincide, and the order in which SimPy runs simultaneous events never matters.
    """

    def __init__(self, env: Environment, streams: int, pipes: int) -> None:
        self._env = env
        self._pipes = pipes
        self._ticks_per_instant = 1 + streams * pipes
        self.last_turn = 0.0
        """The latest time for which a turn was asked."""

    def turn(self, time: float, stream: int, pipe: int) -> Event:
        """Wait until every turn that comes before this pipe's at `time` has been taken."""
        ticks = self._ticks_per_instant
        tick = int(time * INSTANTS_PER_CYCLE + 0.5) * ticks + 1 + stream * self._pipes + pipe
        delay = tick - self._env.now
        if time > self.last_turn:
            self.last_turn = time
        # A pipe can miss its tick if it was set going in no time. It then takes its next one.
        return self._env.timeout(delay if delay > 0 else delay % ticks or ticks)

    def reach(self, time: float) -> Event:
        """Wait until all the turns before `time` have been taken, and none of those at `time`."""
        delay = int(time * INSTANTS_PER_CYCLE + 0.5) * self._ticks_per_instant - self._env.now
        return self._env.timeout(delay if delay > 0 else 0)
