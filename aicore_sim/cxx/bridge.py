"""What the headers call: the facade by its own names, and `host.` for what only C++ needs."""

import ctypes
import functools
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from aicore_sim import asc
from aicore_sim.asc.tensor import GlobalTensor, LocalTensor, Tensor
from aicore_sim.cxx.arena import Arena
from aicore_sim.cxx.build import Library
from aicore_sim.cxx.child import Send, Status, flush_output
from aicore_sim.cxx.source import CxxSource
from aicore_sim.cxx.structs import Structs
from aicore_sim.cxx.tiling import Tiling
from aicore_sim.errors import CompileError, NotSimulatedError, UsageError, unknown
from aicore_sim.isa.access import round_up
from aicore_sim.isa.dtypes import DataType, data_type, uint8
from aicore_sim.isa.instruction import Location
from aicore_sim.launch import Launch
from aicore_sim.machine.allocation import Allocation
from aicore_sim.machine.core import current, enter
from aicore_sim.machine.gm import GlobalAddress
from aicore_sim.machine.memory import Memory
from aicore_sim.machine.raw import expose
from aicore_sim.result import Result
from aicore_sim.settings import DEFAULT_TIMEOUT, Settings
from aicore_sim.simulation import run_launch

_host: "Host"


class Started(NamedTuple):
    """Sent before a launch, so that the parent can name the one that crashed."""

    kernel: str
    cores: int


def lookup(name: str) -> Any:
    first, *rest = name.split(".")
    return functools.reduce(getattr, rest, _host if first == "host" else getattr(asc, first))


class Host:
    """A loaded library and its GM. A child process has one."""

    def __init__(self, library: Library, settings: Settings, status: Status, send: Send) -> None:
        global _host
        _host = self
        self.library, self.settings, self.arena = library, settings, Arena()
        self.tiling = Tiling(settings.chip)
        self.structs = Structs()
        self.logged: list[tuple[Location, str]] = []
        self.params: dict[str, Any] = {}
        self._status, self._send = status, send
        self._names: dict[int, str] = {}
        self._constants: dict[tuple[int, int], Allocation] = {}
        try:
            # PyDLL keeps the GIL, and raises what a call back into Python left pending.
            self._native = ctypes.PyDLL(str(library.path))
        except OSError as error:
            missing = str(error).rpartition("undefined symbol: ")[2]
            raise CompileError(
                f"{_readable(missing)} is used but not defined; is a source file missing?"
            ) from None
        self._run = self._native.aicore_sim_run
        self._run.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64]
        self._run.restype = None

    def exports(self, symbol: str) -> bool:
        return bool(symbol) and hasattr(self._native, symbol)

    def call(self, symbol: str, *arguments: Any, block: int = -1) -> None:
        """Call an exported `void symbol(void *tuple)`, on the host or else as a block."""
        function = ctypes.cast(self._native[symbol], ctypes.c_void_p)
        self._run(ctypes.addressof(self._status), function, id(arguments), block)

    def main(self, argv: Sequence[bytes]) -> int:
        strings = (ctypes.c_char_p * (len(argv) + 1))(*argv)
        status: list[int] = []
        main = ctypes.cast(self._native.main, ctypes.c_void_p).value
        self.call("aicore_sim_main", main, len(argv), ctypes.addressof(strings), status.append)
        return status[0]

    def run(
        self, launch: Launch, addresses: Mapping[int, str], body: Callable[[int], None]
    ) -> Result:
        """Simulate `body(block)`. The launch's arguments lie in the arena, at `addresses`."""
        seconds = self.settings.timeout or DEFAULT_TIMEOUT
        blocks, left = self.settings.cores or launch.cores, 0

        def kernel() -> None:
            nonlocal left
            block = asc.get_block_idx()
            if block == 0:
                left = blocks
                self._status.allow(seconds)
            try:
                body(block)
            finally:
                left -= 1
                if not left:
                    self._status.allow()  # checking and timing take as long as they take

        self._names, self._constants = dict(addresses), {}
        self._send(Started(launch.name, blocks))
        flush_output()
        launch = replace(launch, kernel=kernel, source=CxxSource(self._status))
        result = run_launch(launch, self.settings)
        self._status.allow()
        flush_output()
        return result

    # What follows is called from C++.

    def launch(self, name: str, blocks: int, function: int, data: int, *pointers: int) -> None:
        """`<<<>>>`. There is a pointer for each argument: 0 if it is anything else."""
        status = ctypes.addressof(self._status)
        self._launch(name, blocks, pointers, lambda block: self._run(status, function, data, block))

    def launch_entry(self, name: str, blocks: int, *arguments: Any) -> None:
        symbols = {entry.name: entry.symbol for entry in self.library.entries if entry.symbol}
        if name not in symbols:
            raise CompileError(unknown("kernel", name, symbols))
        pointers = [each if isinstance(each, int) else 0 for each in arguments]
        self._launch(
            name, blocks, pointers, lambda b: self.call(symbols[name], *arguments, block=b)
        )

    def _launch(
        self, name: str, blocks: int, pointers: Sequence[int], body: Callable[[int], None]
    ) -> None:
        if blocks < 1:
            raise UsageError(f"{name} is launched on {blocks} blocks")
        entry = next((entry for entry in self.library.entries if entry.name == name), None)
        addresses: dict[int, str] = {}
        for parameter, pointer in zip(entry.parameters if entry else (), pointers, strict=False):
            if (address := self.arena.origin(pointer)) is not None:
                addresses.setdefault(address, parameter.name)
        for index, address in enumerate(self.arena.blocks):
            addresses.setdefault(address, f"allocation {index}")
        arguments = {name: self.arena.blocks[address] for address, name in addresses.items()}
        launch = Launch(body, arguments, name, blocks, params=self.params)
        self._send(self.run(launch, addresses, body))
        self._status.allow(self.settings.timeout or DEFAULT_TIMEOUT)

    def address(self, pointer: int, dtype: DataType) -> GlobalAddress:
        gm, base = current().device.gm, self.arena.origin(pointer)
        if base is None or base not in self._names:
            name = "a null pointer" if pointer < 1 << 32 else "host memory, which is not GM"
            return GlobalAddress(Allocation(_nowhere(name), name, 0, 0), 0, dtype)
        argument: GlobalAddress = gm.arguments[self._names[base]]
        gm.learn_type(argument, dtype)
        return GlobalAddress(argument._allocation, argument._offset + pointer - base, dtype)

    def global_tensor(
        self, old: GlobalTensor | None, pointer: int, dtype: DataType, size: int
    ) -> GlobalTensor:
        tensor = GlobalTensor()
        tensor._bypass_l2 = old._bypass_l2 if old else 0
        # With a `main`, static storage is far more likely the host's, passed by mistake.
        if not self.library.has_main and self.arena.origin(pointer) is None and _is_static(pointer):
            tensor.set_global_buffer(self._constant(pointer, dtype, size), size)
        else:
            tensor.set_global_buffer(self.address(pointer, dtype), size)
        return tensor

    def _constant(self, pointer: int, dtype: DataType, size: int) -> GlobalAddress:
        """A table that the kernel's source defines as `const __gm__`."""
        name, nbytes = "a __gm__ table", size * dtype.size
        if not size:
            self.not_simulated(f"{name} whose size SetGlobalBuffer is not given")
        if (pointer, nbytes) not in self._constants:
            data = np.frombuffer(bytearray(ctypes.string_at(pointer, nbytes)), np.uint8)
            memory = current().device.gm.allocate(name, data, dtype.size, fresh=False)
            self._constants[pointer, nbytes] = Allocation(memory, name, 0, nbytes)
        return GlobalAddress(self._constants[pointer, nbytes], 0, dtype)

    def pointer(self, target: Tensor | GlobalAddress | None, offset: int = 0) -> int:
        """The real address of a tensor. What is done through it cannot be followed."""
        if target is None:
            return 0
        allocation, memory = target._allocation, target._allocation.memory
        start = target._offset if isinstance(target, GlobalAddress) else target._address
        if isinstance(target, LocalTensor):
            expose(enter("GetPhyAddr"), allocation)
        return int(memory.data.ctypes.data) + start + offset * target.dtype.bits // 8

    def clone(self, tensor: Tensor) -> Tensor:
        """C++ tensors are values, so one is copied before it is changed."""
        copy = tensor.reinterpret_cast(tensor.dtype)
        copy.set_shape_info(tensor.get_shape_info())
        return copy

    def malloc(self, nbytes: int) -> int:
        return self.arena.allocate(nbytes)

    def free(self, pointer: int) -> bool:
        return self.arena.free(pointer)

    def fits(self, pointer: int, nbytes: int) -> bool:
        """False if the bytes run out of the GM allocation that they start near."""
        base = self.arena.origin(pointer)
        return base is None or base <= pointer <= base + len(self.arena.blocks[base]) - nbytes

    def fill_struct(self, address: int, nbytes: int, value: bytes | int) -> None:
        """An entry's struct argument, from its bytes or from the address of the host's copy."""
        if not isinstance(value, bytes) and not self.library.has_main:
            raise UsageError(f"a struct argument takes its {nbytes} bytes, not {value!r}")
        if isinstance(value, bytes) and len(value) != nbytes:
            raise UsageError(f"a struct argument has {nbytes} bytes, but {len(value)} are given")
        ctypes.memmove(address, value, nbytes)

    def read_tiling(self, destination: int, nbytes: int, pointer: int, struct: str) -> None:
        """GET_TILING_DATA. Scalar reads the struct through its cache, a word at a time."""
        core, source = enter("GET_TILING_DATA"), self.address(pointer, uint8)
        given = source._allocation.end - source._offset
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
            core.scalar.peek(source._allocation, source._offset + offset, 8)
        ctypes.memmove(destination, pointer, min(nbytes, given))

    def log(self, text: str) -> None:
        self.logged.append((self._status.location(), text.strip()))
        print(text.strip(), file=sys.stderr)

    def event(self, source: asc.PipeID, target: asc.PipeID) -> IntEnum:
        return self.member("HardEvent", f"{source.name}_{target.name}".replace("PIPE_", ""), 0)

    def chip(self, field: str) -> Any:
        return getattr(self.settings.chip, field)

    def not_simulated(self, feature: str) -> None:
        where = self._status.location()
        raise NotSimulatedError(
            f"{where.file}:{where.line}: {feature} exists on a card, but is not simulated"
        )

    data_type = staticmethod(data_type)

    @functools.cache  # noqa: B019
    def member(self, enum: str, names: str, index: int) -> IntEnum:
        """The facade's member for a C++ enumerator. `names` lists them as the header does."""
        members, listed = lookup(enum).__members__, names.replace(",", " ").split()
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


def _readable(symbol: str) -> str:
    """The function's name in a mangled symbol."""
    mangled = re.match(r"_Z(\d+)(.*)", symbol)
    return mangled[2][: int(mangled[1])] if mangled else symbol
