"""The registers that outlive a kernel. The next one on that core starts with them."""

from typing import NamedTuple

from aicore_sim.arch.dtypes import DataType
from aicore_sim.machine.core import Core


class LastingRegisters(NamedTuple):
    """Those that InitSocState resets, as making a TPipe does."""

    mask: int
    mask_is_count: bool
    atomic: tuple[str, DataType] | None

    @classmethod
    def left_by(cls, core: Core) -> "LastingRegisters":
        return cls(core.mask, core.mask_is_count, core.atomic)

    def restore(self, core: Core) -> None:
        core.mask, core.mask_is_count, core.atomic = self


def report_modes_left_on(core: Core) -> None:
    """At a kernel's end. A mode that it only inherited has been reported where it was set."""
    modes = (
        (core.atomic is not None, core.atomic_set_at, "atomic mode", "SetAtomicNone"),
        (core.mask_is_count, core.counter_mode_set_at, "counter mode", "SetMaskNorm"),
    )
    for is_on, where, mode, remedy in modes:
        if is_on and where is not None:
            core.report(
                "leak",
                f"the kernel ends in {mode}, which stays on for the next kernel on the core "
                "unless that one resets it",
                (where, "turned on here"),
                fix=f"call {remedy} before the kernel ends",
            )
