"""The tokens that cores send each other."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

from simpy import Environment, Event

NOBODY = -1
"""In place of the stream, for a token that was never sent."""


class Arrival(NamedTuple):
    """A wait can end at `time`, because of what `pipe` of `stream` did at `since`."""

    time: float
    stream: int
    pipe: int
    since: float


class Signals:
    def __init__(self, env: Environment, groups: Sequence[tuple[int, ...]]) -> None:
        self._env, self._groups = env, groups
        self._tokens: dict[int, Event] = defaultdict(env.event)
        self._collectors: dict[int, Event] = {}
        self._awaited: dict[int, int] = {}
        """For each group that is still being collected, the token that it waits for."""

    def send(self, token: int, arrival: Arrival) -> None:
        if not self._tokens[token].triggered:
            self._tokens[token].succeed(arrival)

    def all_of(self, group: int) -> Event:
        """The last Arrival of a group. One process collects it, however many cores wait."""
        if group not in self._collectors:
            self._collectors[group] = self._env.process(self._collect(group))
        return self._collectors[group]

    def break_deadlock(self, time: float) -> bool:
        """Stand in for the lowest token that is awaited, if there is one.

        A hang is for the checks to report; the timeline still shows the rest of the run.
        """
        if not self._awaited:
            return False
        self.send(min(self._awaited.values()), Arrival(time, NOBODY, 0, 0.0))
        return True

    def _collect(self, group: int) -> Generator[Event, Any, Arrival]:
        last = Arrival(0.0, NOBODY, 0, 0.0)
        for token in self._groups[group]:
            self._awaited[group] = token
            last = max(last, (yield self._tokens[token]))
        self._awaited.pop(group, None)
        return last
