"""The arithmetic of an atomic copy to GM, from either kind of core."""

import numpy as np

from aicore_sim.arch.dtypes import DataType, bfloat16, float16
from aicore_sim.asc.vector.rounding import saturate
from aicore_sim.asc.vector.specials import CANONICALIZE, Binary, greater, lesser
from aicore_sim.machine.core import Core
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.program.access import Access

_OPERATIONS: dict[str, Binary] = {"add": np.add, "max": greater, "min": lesser}


def combine(
    core: Core,
    mode: tuple[str, DataType],
    allocation: Allocation,
    target: Access,
    data: Bytes,
    tags: Bytes | None,
) -> tuple[Bytes, Bytes | None]:
    """What an atomic copy of `data` leaves in GM."""
    operation, dtype = mode
    old, old_tags = allocation.load(core, target, dtype.size)
    if core.traced:
        core.note_read(allocation, (target,), dtype)
    whole = len(data) - len(data) % dtype.size
    new = data.copy()
    operands = old[:whole].view(dtype.numpy), data[:whole].view(dtype.numpy)
    result = _OPERATIONS[operation](*operands)
    if core.saturates_halves and dtype in (float16, bfloat16):
        result = saturate(result, dtype)
    if whole and dtype in CANONICALIZE:
        CANONICALIZE[dtype](result)
    new[:whole] = result.view(np.uint8)
    if tags is None or old_tags is None:
        return new, old_tags if tags is None else tags
    return new, np.maximum(tags, old_tags)
