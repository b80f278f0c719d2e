"""The calls that a kernel makes, spelled as in the vendor's Python front end."""

from importlib import import_module
from typing import Any

from aicore_sim.asc.basic import *  # noqa: F403
from aicore_sim.asc.basic import __all__ as __all__
from aicore_sim.asc.missing import no_such_name


def __getattr__(name: str) -> Any:
    """The library calls load on first use. They are in `asc.adv`, and here too if no basic call
    has their name."""
    if name.startswith("_"):
        raise AttributeError(name)
    library = import_module("aicore_sim.asc.adv")
    if name == "adv":
        return library
    if name in library.__all__:
        return getattr(library, name)
    raise no_such_name("asc", name, [*__all__, *library.__all__])
