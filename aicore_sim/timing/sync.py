"""Where pipes and cores meet.

Every pipe has its own clock, which runs ahead of SimPy's for as long as the pipe knows what comes
next. So what passes between pipes is the time at which something happens, and SimPy is asked for
an event only when that time is not known yet.
"""

from collections.abc import Generator
from typing import Generic, NamedTuple, TypeVar

from simpy import Environment, Event

T = TypeVar("T")
Process = Generator[Event, None, None]


class Alarm(Event):
    """One process's event, used over and over, as a new one for each wait would cost more.

    The process yields `set()`, and goes on once somebody has passed the alarm to `env.schedule`.
    """

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._ok, self._value = True, None

    def set(self) -> Event:
        self.callbacks = []
        return self


class Mailbox(Generic[T]):
    """A list with one reader, who yields `arrival()` to wait for more `items`."""

    def __init__(self, env: Environment) -> None:
        self.items: list[T] = []
        self._env = env
        self._reader: Event | None = None

    def put(self, item: T) -> None:
        self.items.append(item)
        if self._reader is not None:
            self._reader.succeed()
            self._reader = None

    def arrival(self) -> Event:
        self._reader = event = Event(self._env)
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
