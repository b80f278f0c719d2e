"""Notices a Python kernel that changes its own objects, such as a list of the blocks that it ran.

Such a change would be lost with the worker that made it.
"""

import gc
import pickle
import random
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType

import numpy as np

from aicore_sim.asc.kernel import Kernel

_LIBRARIES = "aicore_sim", "builtins", "numpy", "ml_dtypes", "enum", "typing"
_MOST_OBJECTS = 20_000
_LARGEST_ARRAY = 1 << 20


class Surroundings:
    """What some objects refer to, directly or not, at one moment."""

    def __init__(self, roots: Iterable[object]) -> None:
        self._roots = list(roots)
        self._reached: dict[int, object] = {}
        """By identity. They are kept alive, so that no later object takes one's place."""
        self._contents: list[object] = [random.getstate(), pickle.dumps(np.random.get_state())]
        pending = self._roots[:]
        while pending and self.is_whole:
            if id(thing := pending.pop()) not in self._reached:
                self._reached[id(thing)] = thing
                parts = list(_parts(thing))
                pending += parts
                self._contents += [list(map(id, parts)), _hidden_state(thing)]

    @property
    def is_whole(self) -> bool:
        return len(self._reached) < _MOST_OBJECTS

    def have_changed(self) -> bool:
        return Surroundings(self._roots)._contents != self._contents  # noqa: SLF001


def _parts(thing: object) -> Iterable[object]:
    if isinstance(thing, ModuleType):
        return ()
    if not isinstance(thing, FunctionType | type):
        is_ours = type(thing).__module__.startswith("aicore_sim.") and not isinstance(thing, Kernel)
        return () if is_ours else gc.get_referents(thing)
    if _is_library(thing.__module__):
        return ()
    if isinstance(thing, type):
        return *vars(thing).values(), *thing.__bases__
    names = list(_names(thing.__code__))
    used = list(map(thing.__globals__.get, names))
    modules = [
        each for each in used if isinstance(each, ModuleType) and not _is_library(each.__name__)
    ]
    used += (vars(module).get(name) for module in modules for name in names)
    return thing.__closure__, thing.__defaults__, thing.__dict__, *used


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _hidden_state(thing: object) -> object:
    """What an object holds beside references to others."""
    if isinstance(thing, np.ndarray):
        return thing.tobytes() if thing.nbytes <= _LARGEST_ARRAY else None
    if isinstance(thing, np.random.BitGenerator):
        return repr(thing.state)
    return None
