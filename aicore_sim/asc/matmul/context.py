"""What the tilers and the Matmul objects of one run share. A forked child inherits it."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from aicore_sim.arch.chip import DEFAULT_CHIP, Chip, load_chip
from aicore_sim.asc.matmul.tiling import TCubeTiling


@dataclass(frozen=True)
class TilingContext:
    chip: Callable[[], Chip] = lambda: load_chip(DEFAULT_CHIP)
    pins: Mapping[str, int] = field(default_factory=dict)
    """The fields that `-p` sets."""
    log: Callable[[str], None] = lambda text: print(text, file=sys.stderr)
    made: deque[TCubeTiling] = field(default_factory=lambda: deque(maxlen=256))
    """The tilers' latest tilings, by which a launch knows one of ours."""


_context = ContextVar("tiling", default=TilingContext())  # noqa: B039
context = _context.get


def change_context(**changes: Any) -> None:
    """For the rest of a child process's life."""
    _context.set(replace(context(), **changes))


@contextmanager
def fresh_context(**changes: Any) -> Iterator[None]:
    """For one run, in which no tiling has been made yet."""
    token = _context.set(replace(context(), made=TilingContext().made, **changes))
    try:
        yield
    finally:
        _context.reset(token)
