"""What a script has told pyasc's runtime so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from aicore_sim.run.settings import Settings


@dataclass
class RuntimeState:
    settings: Settings
    """The settings for the next launch."""
    model: bool = True
    device: int = 0


_states: list[RuntimeState] = []


def current() -> RuntimeState:
    return _states[-1]


@contextmanager
def fresh_state(settings: Settings) -> Iterator[RuntimeState]:
    _states.append(RuntimeState(settings))
    try:
        yield current()
    finally:
        _states.pop()
