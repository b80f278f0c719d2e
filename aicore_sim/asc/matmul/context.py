"""What the tilers and the Matmul objects of one run share. A forked child inherits it."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from aicore_sim.arch.chip import DEFAULT_CHIP, Chip, load_chip
from aicore_sim.asc.matmul.tiling import CXX_NAMES, TCubeTiling

SHARE_FIELDS = "used_core_num", "single_core_m", "single_core_n", "single_core_k"
_BLOCK_FIELDS = (
    *("base_m", "base_n", "base_k", "depth_a1", "depth_b1", "step_m", "step_n", "step_k_a"),
    *("step_k_b", "db_l0a", "db_l0b", "db_l0c", "iterate_order"),
)
PINNABLE = {
    spelling: name
    for name in (*SHARE_FIELDS, *_BLOCK_FIELDS)
    for spelling in (CXX_NAMES[name], name)
}
"""The fields that `-p` can set, by their names in C++ and in Python."""


@dataclass(frozen=True)
class TilingContext:
    chip: Callable[[], Chip] = lambda: load_chip(DEFAULT_CHIP)
    pins: Mapping[str, int] = field(default_factory=dict)
    """The fields that `-p` sets."""
    log: Callable[[str], None] = lambda text: print(text, file=sys.stderr)
    made: deque[TCubeTiling] = field(default_factory=lambda: deque(maxlen=256))
    """The tilers' latest tilings, by which a launch knows one of ours."""


_contexts = [TilingContext()]
"""Not a ContextVar, since each core is a greenlet and would have its own."""


def context() -> TilingContext:
    return _contexts[-1]


def change_context(**changes: Any) -> None:
    """For the rest of a child process's life."""
    _contexts.append(replace(context(), **changes))


@contextmanager
def fresh_context(**changes: Any) -> Iterator[None]:
    """For one run, in which no tiling has been made yet."""
    _contexts.append(replace(context(), made=TilingContext().made, **changes))
    try:
        yield
    finally:
        _contexts.pop()
