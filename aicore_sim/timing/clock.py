"""Simulated time, with temporal decoupling.

Each pipe has a clock of its own, which runs ahead of SimPy's for as long as the pipe depends on
nobody. Before it touches something that others share, it waits here for SimPy to catch up.

A pipe that waits for another of its own core is woken in no time at all. As in SystemC's delta
cycles, such pipes go on between two of SimPy's steps, without passing through its queue.
"""

from collections import deque
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from simpy import Environment, Event, Timeout
from simpy.core import EmptySchedule

Process = Generator[Event, Any, None]

INSTANTS_PER_CYCLE = 2**20
"""Times that round to the same instant count as a tie."""


class Clock:
    """Puts instructions in time order. A tie goes to the lower stream, then the lower position.

    SimPy's time is a whole number of ticks, and within an instant each instruction has a tick to
    itself. So no two turns coincide, and the order of SimPy's simultaneous events never matters.
    """

    def __init__(self, env: Environment, streams: int, positions: int) -> None:
        self._env = env
        self._positions = positions
        self._ticks_per_instant = 1 + streams * positions
        self._origin = 0
        """The instant that stands for time 0."""
        self.last_turn = 0.0
        """The latest time for which a turn was asked."""
        self._due: deque[Event] = deque()
        self.notify = self._due.append
        """Wake the processes that wait for an event, before SimPy's next step."""

    def run(self) -> None:
        """Until every process has ended or is stuck."""
        step, due, happened = self._env.step, self._due, self._env.event().succeed()
        with suppress(EmptySchedule):
            while True:
                step()
                while due:
                    for resume in due.popleft().callbacks:
                        resume(happened)

    def turn(self, time: float, stream: int, position: int) -> Event:
        """Wait until every turn that comes before this instruction's at `time` has been taken."""
        if time > self.last_turn:
            self.last_turn = time
        ticks = self._ticks_per_instant
        instant = self._origin + int(time * INSTANTS_PER_CYCLE + 0.5)
        delay = instant * ticks + 1 + stream * self._positions + position - self._env.now
        # One that was set going in no time may have missed its tick. It then takes its next one.
        return Timeout(self._env, delay if delay > 0 else delay % ticks or ticks)

    def reach(self, time: float) -> Event:
        """Wait until all the turns before `time` have been taken, and none of those at `time`."""
        delay = self._ticks_until(time)
        return Timeout(self._env, delay if delay > 0 else 0)

    def rewind(self) -> float:
        """Go back to the last turn, and return its time. That is for when every pipe is stuck."""
        self._origin += 1 - int(self._ticks_until(self.last_turn)) // self._ticks_per_instant
        return self.last_turn

    def _ticks_until(self, time: float) -> float:
        instant = self._origin + int(time * INSTANTS_PER_CYCLE + 0.5)
        return instant * self._ticks_per_instant - self._env.now
