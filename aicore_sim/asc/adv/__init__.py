"""The library: calls that are sequences of basic ones, and so cost their time and scratch space."""

from aicore_sim.asc.adv.exports import *  # noqa: F403
from aicore_sim.asc.adv.exports import __all__ as __all__
from aicore_sim.asc.missing import no_such_name


def __getattr__(name: str) -> object:
    raise no_such_name("asc.adv", name, __all__)
