"""`asc.runtime.config`: the backend and the chip that a script asks for."""

from dataclasses import replace
from enum import Enum

from aicore_sim.arch.chip import load_chip
from aicore_sim.asc.kernel import KernelType
from aicore_sim.targets.python.pyasc.state import current

__all__ = ["Backend", "KernelType", "Platform", "set_platform"]


class Backend(Enum):
    Model = "Model"
    NPU = "NPU"


class Platform(Enum):
    Ascend910B1 = "Ascend910B1"
    Ascend910B2 = "Ascend910B2"
    Ascend910B2C = "Ascend910B2C"
    Ascend910B3 = "Ascend910B3"
    Ascend910B4 = "Ascend910B4"
    Ascend910B4_1 = "Ascend910B4-1"
    Ascend910_9362 = "Ascend910_9362"
    Ascend910_9372 = "Ascend910_9372"
    Ascend910_9381 = "Ascend910_9381"
    Ascend910_9382 = "Ascend910_9382"
    Ascend910_9391 = "Ascend910_9391"
    Ascend910_9392 = "Ascend910_9392"


def set_platform(
    backend: Backend | str,
    soc_version: Platform | str | None = None,
    device_id: int | None = None,
    check: bool = True,
) -> None:
    """Choose the chip of later launches, unless the user has. Either backend is the simulator."""
    state = current()
    state.model = Backend(backend) is Backend.Model
    if device_id is not None:
        state.device = device_id
    if soc_version is not None:
        set_soc_version(soc_version)


def set_soc_version(soc_version: Platform | str) -> None:
    state = current()
    chip = load_chip(soc_version.value if isinstance(soc_version, Platform) else soc_version)
    if not state.settings.chip_given:
        state.settings = replace(state.settings, chip=chip)
