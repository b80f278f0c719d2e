"""The core's special registers, and its instruction cache."""

from dataclasses import dataclass

from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import declare
from aicore_sim.asc.enums import AtomicDtype, AtomicOp, SaturationMode
from aicore_sim.asc.vector.masks import enter_setter, saturates, set_saturates

_NOT_SATURATED = {48: SaturationMode.FLOAT, 59: SaturationMode.CAST}
"""The bits of CTRL that turn saturation off."""
_COUNTER_MODE = 56
_SIMULATED = sum(1 << bit for bit in (*_NOT_SATURATED, _COUNTER_MODE))


@dataclass
class _Registers:
    control: int = 0
    """The bits of CTRL that steer nothing here."""
    store_atomic: AtomicDtype = AtomicDtype.ATOMIC_NONE


@declare("GetCtrlSpr", "<start_bit: int8_t, end_bit: int8_t>()")
def get_ctrl_spr(start_bit: int, end_bit: int) -> int:
    """Bits `start_bit` to `end_bit` of the control register."""
    core = enter_setter(get_ctrl_spr)
    require(core, 0 <= start_bit <= end_bit < 64, "needs 0 <= start_bit <= end_bit <= 63")
    control = core.state(_Registers).control | core.mask_is_count << _COUNTER_MODE
    control |= sum((not saturates(core, mode)) << bit for bit, mode in _NOT_SATURATED.items())
    return control % (2 << end_bit) >> start_bit


@declare("SetCtrlSpr", "<start_bit: int8_t, end_bit: int8_t>(value)")
def set_ctrl_spr(start_bit: int, end_bit: int, value: int) -> None:
    """Write bits of the control register. A 1 in bit 48 or 59 turns saturation off, for floats or
    for casts, and in bit 56 makes the mask a count. A change to any other gives a warning."""
    core = enter_setter(set_ctrl_spr)
    require(core, 0 <= start_bit <= end_bit < 64, "needs 0 <= start_bit <= end_bit <= 63")
    field, bits = (2 << end_bit) - (1 << start_bit), int(value) % (1 << 64) << start_bit
    require(core, not bits & ~field, f"cannot fit {value} in bits {start_bit} to {end_bit}")
    for bit, mode in _NOT_SATURATED.items():
        if field >> bit & 1:
            set_saturates(core, mode, not bits >> bit & 1)
    if field >> _COUNTER_MODE & 1:
        core.mask_is_count = bool(bits >> _COUNTER_MODE & 1)
        core.counter_mode_set_at = core.where
    registers = core.state(_Registers)
    if changed := (registers.control ^ bits) & field & ~_SIMULATED:
        registers.control ^= changed
        core.report(
            "not-simulated",
            f"bit {changed.bit_length() - 1} of the control register has no effect here",
        )


@declare("SetStoreAtomicConfig", "<atomic_type, atomic_op>()")
def set_store_atomic_config(
    atomic_type: AtomicDtype, atomic_op: AtomicOp = AtomicOp.ATOMIC_SUM
) -> None:
    """Set the register for Scalar's atomic stores. Those stay plain here, with a warning."""
    core = enter_setter(set_store_atomic_config)
    require(core, atomic_op == AtomicOp.ATOMIC_SUM, "can only sum")
    core.state(_Registers).store_atomic = AtomicDtype(atomic_type)
    if atomic_type != AtomicDtype.ATOMIC_NONE:
        core.report("not-simulated", "Scalar's stores stay plain here after SetStoreAtomicConfig")


@declare("GetStoreAtomicConfig", "(atomic_type: out uint16_t, atomic_op: out uint16_t)")
def get_store_atomic_config() -> tuple[int, int]:
    """The type and the operation that `set_store_atomic_config` was given."""
    core = enter_setter(get_store_atomic_config)
    return int(core.state(_Registers).store_atomic), int(AtomicOp.ATOMIC_SUM)


@declare("ICachePreLoad")
def icache_preload(pre_fetch_len: int) -> None:
    """Prefetch so many times 2 KiB of code. Fetches are not modelled, so it saves no time here."""
    core = enter_setter(icache_preload)
    require(core, pre_fetch_len >= 0, f"is given a negative length, {pre_fetch_len}")


@declare("GetICachePreloadStatus")
def get_icache_preload_status() -> int:
    """0, for a prefetch that is complete: fetches are not modelled."""
    enter_setter(get_icache_preload_status)
    return 0
