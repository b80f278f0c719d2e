"""Where pipes and cores meet.

Every pipe has its own clock, which runs ahead of SimPy's for as long as the pipe knows what comes
next. So what passes between pipes is the time at which something happens, and SimPy is asked for
an event only when that time is not known yet.
"""

from collections import deque
from collections.abc import Generator
from typing import Generic, NamedTuple, TypeVar

from simpy import Environment, Event

T = TypeVar("T")
Process = Generator[Event, None, None]


class Mailbox(Generic[T]):
    """A queue with one reader, who yields `arrival()` when there are no `items`."""

    __slots__ = ("env", "items", "reader")

    def __init__(self, env: Environment) -> None:
        self.env = env
        self.items: deque[T] = deque()
        self.reader: Event | None = None

    def put(self, item: T) -> None:
        self.items.append(item)
        if self.reader is not None:
            self.wake()

    def wake(self) -> None:
        """The second half of `put`, for the loops that cannot afford a call for every item."""
        assert self.reader is not None
        self.reader.succeed()
        self.reader = None

    def arrival(self) -> Event:
        self.reader = event = Event(self.env)
        return event


class Arrival(NamedTuple):
    """When a token can be seen, and the block and pipe that sent it, and when."""

    time: float
    block: int
    pipe: int
    sent: float


NOBODY = -1
"""In place of the block, for a token that was never sent."""


class Signals:
    """The tokens that cores send each other."""

    def __init__(self, env: Environment) -> None:
        self._env = env
        self._sent: dict[int, Arrival] = {}
        self._awaited: dict[int, Event] = {}

    def send(self, token: int, arrival: Arrival) -> None:
        self._sent[token] = arrival
        if (event := self._awaited.pop(token, None)) is not None:
            event.succeed()

    def receive(self, tokens: tuple[int, ...]) -> Generator[Event, None, Arrival]:
        """Wait for all of `tokens`, and return the last."""
        latest = Arrival(0.0, NOBODY, 0, 0.0)
        for token in tokens:
            if token not in self._sent:
                yield self._awaited.setdefault(token, Event(self._env))
            latest = max(latest, self._sent[token])
        return latest

    def break_deadlock(self) -> bool:
        """Send the token that has been awaited longest, if there is one.

        A hang is for the checks to report; the timeline still shows the rest of the run.
        """
        if not self._awaited:
            return False
        self.send(next(iter(self._awaited)), Arrival(self._env.now, NOBODY, 0, 0.0))
        return True
