"""What a script has told pyasc's runtime so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from aicore_sim.run.settings import Settings


@dataclass
class Host:
    settings: Settings
    """Those of the next launch."""
    model: bool = True
    device: int = 0


_hosts: list[Host] = []


def current() -> Host:
    return _hosts[-1]


@contextmanager
def hosting(settings: Settings) -> Iterator[Host]:
    _hosts.append(Host(settings))
    try:
        yield current()
    finally:
        _hosts.pop()
