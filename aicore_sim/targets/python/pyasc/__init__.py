"""Replaces the modules of pyasc, the vendor's Python front end, while a user's file runs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from aicore_sim import asc
from aicore_sim.asc.matmul.context import fresh_context
from aicore_sim.run.settings import Settings
from aicore_sim.targets.python.pyasc import config, host, runtime
from aicore_sim.targets.python.pyasc.state import RuntimeState, fresh_state

__all__ = ["aliased"]


def _facade(name: str) -> Any:
    return getattr(asc, name)


def _library(name: str) -> Any:
    return getattr(_facade("adv"), name)


def _nothing(name: str) -> Any:
    raise AttributeError(f"module 'asc.lib' has no attribute {name!r}")


_MODULES: dict[str, Callable[[str], Any]] = {
    "asc": _facade,
    "asc.adv": _library,
    "asc.language": _facade,
    "asc.language.adv": _library,
    "asc.language.basic": _facade,
    "asc.language.core": _facade,
    "asc.language.core.constexpr": _facade,
    "asc.language.core.dtype": _facade,
    "asc.language.core.enums": _facade,
    "asc.language.core.properties": _facade,
    "asc.language.core.struct": _facade,
    "asc.language.core.tensor": _facade,
    "asc.language.core.types": _facade,
    "asc.language.fwk": _facade,
    "asc.language.fwk.tpipe": _facade,
    "asc.lib": _nothing,
    "asc.lib.host": lambda name: getattr(host, name),
    "asc.lib.runtime": lambda name: getattr(runtime, name),
    "asc.runtime": _facade,
    "asc.runtime.compiler": _facade,
    "asc.runtime.config": lambda name: getattr(config, name),
    "asc.runtime.jit": _facade,
}
"""Each module, after its parent, and where its names come from."""


@contextmanager
def aliased(settings: Settings) -> Iterator[RuntimeState]:
    """Make `import asc` give the simulator. A real pyasc is hidden meanwhile, and then put back."""
    hidden = _unload()
    try:
        for name, look_up in _MODULES.items():
            _install(name, look_up)
        with fresh_state(settings) as state, fresh_context(chip=lambda: state.settings.chip):
            yield state
    finally:
        _unload()
        sys.modules.update(hidden)


def _install(name: str, look_up: Callable[[str], Any]) -> None:
    # A module of its own, so that `runtime` and `lib` never become attributes of the facade. Its
    # empty path keeps the import system from finding a real pyasc's files under it.
    module = sys.modules[name] = ModuleType(name)
    spec = ModuleSpec(name, None, is_package=True)
    vars(module).update(__getattr__=look_up, __path__=[], __spec__=spec, __file__=None)
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)


def _unload() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == "asc"]
    return {name: sys.modules.pop(name) for name in names}
