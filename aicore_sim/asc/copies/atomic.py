"""Atomic modes, which change what every later copy to GM does."""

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
from aicore_sim.asc.declarations import NAMES, declare
from aicore_sim.machine.core import Core, enter

_TYPES = (int8, int16, int32, float16, bfloat16, float32)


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
    """Keep the atomic operation, and change its type. With no operation set, it adds.

    The manual omits that case, but ops-transformer's NsaSelectedAttentionGrad counts on it.
    """
    core = enter(NAMES[set_atomic_type])
    _set_mode(core, core.atomic[0] if core.atomic else "add", dtype)


@declare("SetAtomicNone", also="DisableDmaAtomic")
def set_atomic_none() -> None:
    """Make copies to GM plain again."""
    enter(NAMES[set_atomic_none]).atomic = None


disable_dma_atomic = set_atomic_none


def _set_mode(core: Core, operation: str, dtype: DataType) -> None:
    require_type(core, data_type(dtype), _TYPES)
    core.atomic, core.atomic_set_at = (operation, data_type(dtype)), core.where
