"""Atomic modes, which change what every later copy to GM does."""

import numpy as np

from aicore_sim.arch.dtypes import (
    DataType,
    bfloat16,
    data_type,
    float16,
    float32,
    int8,
    int16,
    int32,
)
from aicore_sim.asc.arguments import require_type
from aicore_sim.asc.declarations import (
    NAMES,
    declare,
)
from aicore_sim.asc.vector.rounding import saturate
from aicore_sim.asc.vector.specials import CANONICALIZE, Binary, greater, lesser
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.program.access import Access

_TYPES = (int8, int16, int32, float16, bfloat16, float32)
_OPERATIONS: dict[str, Binary] = {"add": np.add, "max": greater, "min": lesser}


@declare("SetAtomicAdd", types=_TYPES)
def set_atomic_add(dtype: DataType) -> None:
    """Make copies to GM add to what is there, as `dtype`. Nothing clears GM first."""
    _set_mode(enter(NAMES[set_atomic_add]), "add", dtype)


@declare("SetAtomicMax", types=_TYPES)
def set_atomic_max(dtype: DataType) -> None:
    """Make copies to GM keep the larger value."""
    _set_mode(enter(NAMES[set_atomic_max]), "max", dtype)


@declare("SetAtomicMin", types=_TYPES)
def set_atomic_min(dtype: DataType) -> None:
    """Make copies to GM keep the smaller value."""
    _set_mode(enter(NAMES[set_atomic_min]), "min", dtype)


@declare("SetAtomicType", types=_TYPES)
def set_atomic_type(dtype: DataType) -> None:
    """Keep the atomic operation, and change its type."""
    core = enter(NAMES[set_atomic_type])
    if core.atomic is not None:
        _set_mode(core, core.atomic[0], dtype)


@declare("SetAtomicNone", also="DisableDmaAtomic")
def set_atomic_none() -> None:
    """Make copies to GM plain again."""
    enter(NAMES[set_atomic_none]).atomic = None


disable_dma_atomic = set_atomic_none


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


def _set_mode(core: Core, operation: str, dtype: DataType) -> None:
    require_type(core, data_type(dtype), _TYPES)
    core.atomic, core.atomic_set_at = (operation, data_type(dtype)), core.where
