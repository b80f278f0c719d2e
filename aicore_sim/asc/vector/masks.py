"""The registers that steer vector calls: the mask, its mode, and saturation."""

from dataclasses import dataclass
from operator import index
from typing import Any

from aicore_sim.arch.dtypes import DataType, data_type, float16
from aicore_sim.arch.language import REPEAT
from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import NAMES, Call, Overload, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.enums import MaskMode, SaturationMode
from aicore_sim.machine.core import FULL_MASK, Core, enter
from aicore_sim.program.op import Kind


@dataclass
class _CastMode:
    saturates: bool = True


def enter_setter(call: Call) -> Core:
    """Begin a call that only touches a register, which takes Scalar's time."""
    core = enter(NAMES[call])
    core.emit(Kind.BOOKKEEPING)
    return core


@declare(
    "SetVectorMask",
    Overload(
        "<T, _mode=MaskMode::NORMAL>(_high: uint64_t, _low: uint64_t)",
        values="high, low, type<T>(), mode",
    ),
    Overload("<T, _mode=MaskMode::NORMAL>(_length: int32_t)", values="length, type<T>(), mode"),
)
@decoded
def set_vector_mask(
    *values: Any,
    length: int | None = None,
    mask_high: int | None = None,
    mask_low: int | None = None,
    dtype: DataType = float16,
    mode: MaskMode = MaskMode.NORMAL,
) -> None:
    """Set the mask for calls with `is_set_mask=False`: a length, or two words, the high one first.

    The forms are `(length, dtype, mode)` and `(mask_high, mask_low, dtype, mode)`.
    """
    core = enter_setter(set_vector_mask)
    words = []
    for value in (*values, length, mask_high, mask_low):
        if isinstance(value, MaskMode):
            mode = value
        elif isinstance(value, DataType):
            dtype = value
        elif value is not None:
            words.append(index(value))
    if len(words) == 2:
        core.mask = words[0] % (1 << 64) << 64 | words[1] % (1 << 64)
    elif len(words) == 1:
        require(core, words[0] >= 0, f"is given a negative length, {words[0]}")
        lanes = min(words[0], REPEAT // max(data_type(dtype).size, 2))
        core.mask = words[0] if mode == MaskMode.COUNTER else (1 << lanes) - 1
    else:
        raise TypeError("set_vector_mask takes either a length, or mask_high and mask_low")


@declare("SetMaskCount")
@decoded
def set_mask_count() -> None:
    """Take the mask as a count of elements, and ignore repeat_times."""
    core = enter_setter(set_mask_count)
    core.mask_is_count = True
    core.do(_note_counter_mode)


def _note_counter_mode(core: Core) -> None:
    core.counter_mode_set_at = core.where


@declare("SetMaskNorm")
@decoded
def set_mask_norm() -> None:
    """Take the mask as the active lanes of each repeat, as at the kernel's start."""
    enter_setter(set_mask_norm).mask_is_count = False


@declare("ResetMask")
@decoded
def reset_mask() -> None:
    """Make every lane active."""
    enter_setter(reset_mask).mask = FULL_MASK


@declare("SetSaturationFlag", "<mode>(...)")
def set_saturation_flag(enable_sat: bool, mode: SaturationMode = SaturationMode.FLOAT) -> None:
    """Clamp half and bfloat16 results (FLOAT, at first off) or casts to integers (CAST, on)."""
    core = enter_setter(set_saturation_flag)
    require(core, mode in tuple(SaturationMode), f"has no mode {mode!r}")
    set_saturates(core, mode, bool(enable_sat))


@declare("GetSaturationFlag", "<mode>(...)")
def get_saturation_flag(mode: SaturationMode = SaturationMode.FLOAT) -> bool:
    """Whether results saturate in this mode."""
    return saturates(enter_setter(get_saturation_flag), mode)


def saturates(core: Core, mode: SaturationMode) -> bool:
    if mode == SaturationMode.FLOAT:
        return core.saturates_halves
    return core.state(_CastMode).saturates


def set_saturates(core: Core, mode: SaturationMode, enabled: bool) -> None:
    if mode == SaturationMode.FLOAT:
        core.saturates_halves = enabled
    else:
        core.state(_CastMode).saturates = enabled
