"""How much scratch space a library call can use, and how little it accepts."""

from collections.abc import Sequence
from math import prod

from aicore_sim.arch.language import round_up
from aicore_sim.asc.adv.axes import fold_bytes
from aicore_sim.asc.adv.limits import card_sizes
from aicore_sim.asc.hosts import SIZES
from aicore_sim.base.errors import NotSimulatedError


def scratch_bytes(call_name: str, shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    """The most and the least for a call, by C++ name: a card's, where they are known.

    A reduction's own name stands for the pattern AR, and "Reduce.RA" for the other. Another name
    with a dot is a form for which a card's sizes are not known.
    """
    if sizes := card_sizes(call_name, shape, itemsize):
        return sizes
    if call_name == "CumSum.down":
        return (8 * round_up(shape[-1], 16),) * 2
    if call_name == "SoftmaxFlashV2.update":
        stem = "SoftmaxFlashV2"
        most, least = map(max, SIZES[stem](shape, itemsize), scratch_bytes(stem, shape, itemsize))
        return most, least
    if call_name == "LayerNorm.rstd":
        return scratch_bytes("Normalize", shape, itemsize)
    if call_name == "Sort":
        return (8 * round_up(prod(shape), 32),) * 2
    if call_name == "Reduce.RA":
        return (fold_bytes(shape[0], shape[-1], itemsize),) * 2
    if call_name not in SIZES:
        raise NotSimulatedError(f"{call_name} is not simulated")
    return SIZES[call_name](shape, itemsize)
