"""`asc.lib.runtime`. A launch is complete when it returns, so streams have nothing to order."""

from ctypes import c_void_p
from typing import Any

from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.targets.python.pyasc.config import Platform, set_soc_version
from aicore_sim.targets.python.pyasc.state import current

__all__ = [
    "Stream",
    "create_stream",
    "current_device",
    "current_platform",
    "current_stream",
    "default_device",
    "destroy_stream",
    "device_count",
    "get_soc_version",
    "is_available",
    "is_initialized",
    "is_model",
    "reset_device",
    "set_device",
    "set_soc_version",
    "synchronize",
    "synchronize_device",
    "use_model",
    "use_npu",
]

Stream = c_void_p

_NOT_SIMULATED = {
    *("malloc", "free", "free_mem", "memcpy", "copy_data_to_device", "copy_data_from_device"),
    *("register_device_binary_kernel", "unregister_device_binary_kernel", "register_function"),
    *("launch_kernel", "acl_init", "acl_finalize", "current_tick", "set_pro_switch"),
    *("device_info", "DeviceInfoType", "DeviceModuleType"),
}


def __getattr__(name: str) -> Any:
    if name in _NOT_SIMULATED:
        raise NotSimulatedError(f"asc.lib.runtime.{name} is not simulated")
    raise AttributeError(f"module 'asc.lib.runtime' has no attribute {name!r}")


def use_model(custom_lib_prefix: str | None = None) -> None:
    current().model = True


def use_npu(custom_lib_prefix: str | None = None) -> None:
    current().model = False


def is_model() -> bool:
    return current().model


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return True


def current_platform() -> str:
    return f"Ascend{current().settings.chip.name}"


def get_soc_version() -> Platform:
    return Platform(current_platform())


def device_count() -> int:
    return 1


def default_device() -> int:
    return 0


def current_device() -> int:
    return current().device


def set_device(device_id: int) -> None:
    current().device = device_id


def reset_device(device_id: int | None = None) -> None:
    """The device keeps nothing between launches."""


def current_stream(device_id: int | None = None) -> Stream:
    return Stream(1)


def create_stream(priority: int = 0) -> Stream:
    return Stream(1)


def destroy_stream(stream_handle: Stream) -> None:
    """A stream holds nothing."""


def synchronize(stream_handle: Stream | None = None, timeout: int = 0) -> None:
    """Every launch has finished already."""


def synchronize_device() -> None:
    """Every launch has finished already."""
