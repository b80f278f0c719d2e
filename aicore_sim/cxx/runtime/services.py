"""What C++ needs besides the calls in `asc`: pointers, enumerators and its host code's state."""

import ctypes
import functools
import mmap
import sys
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from aicore_sim import asc
from aicore_sim.arch.chip import Chip
from aicore_sim.arch.dtypes import DataType, data_type, uint8
from aicore_sim.arch.language import round_up
from aicore_sim.asc.matmul.context import change_context
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor
from aicore_sim.base.errors import NotSimulatedError, UsageError
from aicore_sim.cxx.runtime import tilers
from aicore_sim.cxx.runtime.aclnn import Aclnn
from aicore_sim.cxx.runtime.arena import Arena
from aicore_sim.cxx.runtime.child import Ask
from aicore_sim.cxx.runtime.device import DeviceState
from aicore_sim.cxx.runtime.platform import Platform
from aicore_sim.cxx.runtime.status import Status
from aicore_sim.cxx.runtime.structs import Structs
from aicore_sim.cxx.runtime.tiling import Tiling
from aicore_sim.cxx.runtime.windows import MappedWindows
from aicore_sim.machine.core import UB, current, enter, running
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.gm import GlobalAddress
from aicore_sim.machine.memory.storage import Memory
from aicore_sim.machine.raw import RawPointers, RawView
from aicore_sim.program.kernel_type import DEDUCED, KERNEL_TYPES
from aicore_sim.program.op import Location


class Services:
    """The headers call these methods by name, as in `"services.malloc"`."""

    def __init__(self, chip: Chip, arena: Arena, status: Status, has_main: bool, ask: Ask) -> None:
        self._chip, self._arena, self._status, self._has_main = chip, arena, status, has_main
        self.tiling = Tiling(chip)
        self.tilers = tilers
        change_context(chip=lambda: chip, log=self.log)
        self.platform = Platform(chip)
        self.structs = Structs()
        self.device = DeviceState(chip)
        self.aclnn = Aclnn(arena, self.device, ask)
        self.windows = MappedWindows()
        self.logged: list[tuple[Location, str]] = []
        self._names: dict[int, str] = {}
        self._constants: dict[tuple[int, int], Allocation] = {}

    def begin_launch(self, addresses: Mapping[int, str]) -> None:
        """Learn which of the launch's arguments lies at each address of the arena."""
        self._names, self._constants = dict(addresses), {}

    def address(self, pointer: int, dtype: DataType) -> GlobalAddress:
        gm, base = current().device.gm, self._arena.origin(pointer)
        if base is None or base not in self._names:
            name = "a null pointer" if pointer < 1 << 32 else "host memory, which is not GM"
            return GlobalAddress(Allocation(_nowhere(name), name, 0, 0), 0, dtype)
        argument: GlobalAddress = gm.arguments[self._names[base]]
        gm.learn_type(argument, dtype)
        return GlobalAddress(argument.allocation, argument.address + pointer - base, dtype)

    def global_tensor(
        self, old: GlobalTensor | None, pointer: int, dtype: DataType, size: int
    ) -> GlobalTensor:
        """SetGlobalBuffer. `size` is negative if the kernel gives none."""
        tensor = GlobalTensor()
        tensor.bypass_l2 = old.bypass_l2 if old else 0
        # With a `main`, static storage is far more likely the host's, passed by mistake.
        if not self._has_main and self._arena.origin(pointer) is None and _is_static(pointer):
            tensor.set_global_buffer(self._constant(pointer, dtype, size), size)
        else:
            tensor.set_global_buffer(self.address(pointer, dtype), None if size < 0 else size)
        return tensor

    def _constant(self, pointer: int, dtype: DataType, size: int) -> GlobalAddress:
        """A table that the kernel's source defines as `const __gm__`."""
        name, nbytes = "a __gm__ table", size * dtype.size
        if size <= 0:
            self.not_simulated(f"{name} whose size SetGlobalBuffer is not given")
        if (pointer, nbytes) not in self._constants:
            data = np.frombuffer(bytearray(ctypes.string_at(pointer, nbytes)), np.uint8)
            memory = current().device.gm.allocate(name, data, dtype.size, fresh=False)
            self._constants[pointer, nbytes] = Allocation(memory, name, 0, nbytes)
        return GlobalAddress(self._constants[pointer, nbytes], 0, dtype)

    def pointer(self, target: Tensor | GlobalAddress | None, offset: int = 0) -> int:
        """The real address of a tensor."""
        if target is None:
            return 0
        allocation, memory = target.allocation, target.allocation.memory
        start = target.address
        if isinstance(target, LocalTensor) and memory.size:
            core = enter("GetPhyAddr")
            core.state(RawPointers).expose(core, allocation)
        return int(memory.data.ctypes.data) + start + offset * target.dtype.bits // 8

    def rest_of_ub(self, length: int) -> int:
        """What `size - tensor.GetPhyAddr()` is on a card, where UB starts at address 0."""
        ub = current().memory(UB)
        rest = length + int(ub.data.ctypes.data)
        return rest if 0 <= rest <= ub.size else length

    def raw_view(self, pointer: int, width: int) -> tuple[bool, RawView | None, int, int]:
        """For raw.h: whether a pointer is into GM or UB, a view of the buffer that it is in, and
        the addresses between which the same answer holds."""
        core, base = current(), self._arena.origin(pointer)
        pointers = core.state(RawPointers)
        if base is not None and base in self._names:
            allocation = core.device.gm.arguments[self._names[base]].allocation
        elif (allocation := pointers.buffer_at(core, pointer)) is not None:
            base = core.ub.data.ctypes.data + allocation.start
        else:
            page = pointer - pointer % mmap.PAGESIZE
            return False, None, page, page + mmap.PAGESIZE
        end = base + allocation.end - allocation.start
        return True, pointers.view(allocation, width), base, end

    def stream_and_log(self) -> tuple[list[int], bytearray]:
        """For counters.h, which notes where in the stream each statement ran."""
        core = current()
        return core.rows, core.executed

    def user_workspace(self, pointer: int) -> int:
        """GetUserWorkspace. As on a card it is never null, even if there is no workspace."""
        start = self._arena.origin(pointer) or pointer
        return start + self._chip.arch.gm.system_workspace_bytes

    def split_workspace(self, pointer: int) -> int:
        """Give the system its part of an entry's workspace, and return the user's."""
        asc.set_sys_workspace(self.address(pointer, uint8))
        return self.user_workspace(pointer)

    def core_index(self) -> int:
        return current().index

    def clone(self, tensor: Tensor) -> Tensor:
        """C++ tensors are values, so one is copied before it is changed."""
        copy = tensor.reinterpret_cast(tensor.dtype)
        copy.set_shape_info(tensor.get_shape_info())
        return copy

    def malloc(self, nbytes: int) -> int:
        return self._arena.allocate(nbytes)

    def free(self, pointer: int) -> bool:
        return self._arena.free(pointer)

    def fits(self, pointer: int, nbytes: int) -> bool:
        """False if the bytes run out of the GM allocation that they start near."""
        base = self._arena.origin(pointer)
        return base is None or base <= pointer <= base + len(self._arena.blocks[base]) - nbytes

    def fill_struct(self, address: int, nbytes: int, value: bytes | int) -> None:
        """An entry's struct argument, from its bytes or from the address of the host's copy."""
        if not isinstance(value, bytes) and not self._has_main:
            raise UsageError(f"a struct argument takes its {nbytes} bytes, not {value!r}")
        if isinstance(value, bytes) and len(value) != nbytes:
            raise UsageError(f"a struct argument has {nbytes} bytes, but {len(value)} are given")
        ctypes.memmove(address, value, nbytes)

    def read_tiling(self, destination: int, nbytes: int, pointer: int, struct: str) -> None:
        """GET_TILING_DATA. Scalar reads the struct through its cache, a word at a time."""
        core, source = enter("GET_TILING_DATA"), self.address(pointer, uint8)
        given = source.allocation.end - source.address
        if round_up(given, 8) != round_up(nbytes, 8) and not (nbytes == 1 and given == 0):
            raise core.halt(
                "invalid-argument",
                f"the host gives {given} bytes of tiling data, "
                f"but the kernel's {struct} has {nbytes}",
                fix="give host and kernel the same struct"
                if given
                else "call SetDataSize in the tiling function",
            )
        for offset in range(0, given - 7, 8):
            core.scalar.peek(source.allocation, source.address + offset, 8)
        ctypes.memmove(destination, pointer, min(nbytes, given))

    def remainder_by_zero(self) -> None:
        enter("%").report(
            "invalid-argument",
            "a remainder by 0 is undefined; here `a % 0` gives a",
            fix="test the divisor first, unless the result is never used",
            severity="warning",
        )

    def log(self, text: str) -> None:
        self.logged.append((self._status.location(), text.strip()))
        print(text.strip(), file=sys.stderr)

    def event(self, source: asc.PipeID, target: asc.PipeID) -> IntEnum:
        return self.member("HardEvent", f"{source.name}_{target.name}".replace("PIPE_", ""), 0)

    def chip(self, field: str) -> Any:
        return getattr(self._chip, field)

    def default_to_cube(self, name: str) -> None:
        """Refuse a KERNEL_TASK_TYPE_DEFAULT for Cube cores that the build could not see in
        advance."""
        if running.get(None) is None:  # it stands at file scope
            return
        declared, name = current().device.kernel_type or DEDUCED, name.rpartition(":")[2]
        if not declared.spelling and KERNEL_TYPES.get(name, ())[:2] != declared[:2]:
            self.not_simulated(f"a kernel type that a condition chooses ({name})")

    def refuse(self, reason: str) -> None:
        raise NotSimulatedError(reason)

    def not_simulated(self, feature: str) -> None:
        where = self._status.location()
        place = f"{where.file}:{where.line}: " if where.file else ""
        raise NotSimulatedError(f"{place}{feature} exists on a card, but is not simulated")

    data_type = staticmethod(data_type)

    @functools.cache  # noqa: B019
    def member(self, enum: str, names: str, index: int) -> IntEnum:
        """The member of an enum in `asc` for a C++ enumerator. `names` is the header's list."""
        members, listed = getattr(asc, enum).__members__, names.replace(",", " ").split()
        name = listed[index] if 0 <= index < len(listed) else str(index)
        if name not in members:
            self.not_simulated(f"{enum}::{name}")
        found: IntEnum = members[name]
        return found


def _nowhere(name: str) -> Memory:
    return current().device.gm.allocate(name, np.empty(0, np.uint8), 1, fresh=False)


def _is_static(pointer: int) -> bool:
    found = (ctypes.c_void_p * 4)()  # a Dl_info
    return bool(ctypes.CDLL(None).dladdr(ctypes.c_void_p(pointer), found))
