"""A loaded library: calls into it, the launches that it makes, and the names that it calls."""

import ctypes
import functools
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from aicore_sim import asc
from aicore_sim.base.errors import CompileError, NotSimulatedError, UsageError, unknown
from aicore_sim.cxx.build.library import Library
from aicore_sim.cxx.runtime.arena import Arena
from aicore_sim.cxx.runtime.child import Question, Send, flush_output, in_child
from aicore_sim.cxx.runtime.services import Services
from aicore_sim.cxx.runtime.source import CxxSource
from aicore_sim.cxx.runtime.status import Status, note_failed_new
from aicore_sim.machine.core import current
from aicore_sim.machine.lasting import LastingRegisters
from aicore_sim.machine.lineup import CUBE, VECTOR
from aicore_sim.program.kernel_type import CUBE_ONLY, DEDUCED, MIXED, KernelType
from aicore_sim.run.exits import forks_ended
from aicore_sim.run.launch import Launch
from aicore_sim.run.probe import has_work
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import run_in_process
from aicore_sim.views.result import Result

_host: "Host"


class Started(NamedTuple):
    """Sent before a launch, so that the parent can name the one that crashed."""

    kernel: str
    cores: int


def lookup(name: str) -> Any:
    """Resolve a name for bridge.h: `host.x`, `services.x`, `matmul.x`, or else a name in `asc`."""
    first, *rest = name.split(".")
    roots: dict[str, object] = {"host": _host, "services": _host.services}
    if first == "matmul":
        roots[first] = import_module("aicore_sim.cxx.runtime.matmul")
    return functools.reduce(getattr, rest, roots[first] if first in roots else getattr(asc, first))


class Host:
    """A loaded library and its GM. A child process has one."""

    def __init__(self, library: Library, settings: Settings, status: Status, send: Send) -> None:
        global _host
        _host = self
        self.library, self.settings, self.arena = library, settings, Arena()
        self.services = Services(
            settings.chip, self.arena, status, library.has_main, lambda call: send(Question(call))
        )
        self.params: dict[str, Any] = {}
        self._registers: dict[int, LastingRegisters] = {}
        self._status, self._send = status, send
        self._native = _load(library.path)
        self._cube = _load(library.cube_path) if library.cube_path else None
        note_failed_new(self._native, status)

    def exports(self, symbol: str) -> bool:
        return bool(symbol) and hasattr(self._native, symbol)

    def call(self, symbol: str, *arguments: Any, block: int = -1) -> None:
        """Call an exported `void symbol(void *tuple)`, on the host or else as a block."""
        native = self._native if block < 0 else self._of_this_core()
        function = ctypes.cast(native[symbol], ctypes.c_void_p)
        native.aicore_sim_run(ctypes.addressof(self._status), function, id(arguments), block)

    def callback(self, function: int) -> Callable[..., None]:
        """A kernel's `void function(void *tuple)`, for a library to call on the running core."""
        run, status = self._of_this_core().aicore_sim_run, ctypes.addressof(self._status)
        return lambda *arguments: run(status, function, id(arguments), current().block)

    def _of_this_core(self) -> ctypes.PyDLL:
        return self._cube if self._cube and asc.ascend_is_aic() else self._native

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
        # An estimate times its sample while the kernel is paused, which counts as running here.
        seconds = self.settings.seconds_allowed * (3 if self.settings.estimate else 1)
        blocks = self.settings.cores or launch.cores

        def kernel() -> None:
            core = current()
            if core.index == 0:
                self._status.allow(seconds)
                self.services.begin_launch(addresses)  # a launch may be run more than once
                if not self.library.is_counted:
                    core.journal.omissions.add("some of the kernel's scalar code is not timed")
            with forks_ended():
                body(core.block)

        self.services.begin_launch(addresses)
        self._send(Started(launch.name, blocks))
        flush_output()
        launch = replace(launch, kernel=kernel, source=CxxSource(self._status, self.library))
        if self._cube and not (launch.kernel_type and launch.kernel_type.spelling):
            trial = replace(launch, kernel=lambda: body(current().block))
            launch.kernel_type = self._deduce_type(trial)
        result = run_in_process(launch, self.settings)
        self._status.allow()
        flush_output()
        return result

    def _deduce_type(self, launch: Launch) -> KernelType:
        """The type of a kernel that declares none. A card's compiler goes by the instructions in
        each build, and this goes by those that run in a trial."""
        if not self._has_work(launch, CUBE):
            return DEDUCED
        return MIXED if self._has_work(launch, VECTOR) else CUBE_ONLY

    def _has_work(self, launch: Launch, kind: str) -> bool:
        """A trial that fails counts as work, so that the launch itself shows the fault."""

        def trial(status: Status, send: Send) -> int:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            with suppress(Exception):
                send(has_work(launch, self.settings, kind))
            return 0

        self._status.allow()
        return False not in list(in_child(trial, self.settings.seconds_allowed))

    def launch(
        self, name: str, blocks: int, site: str, function: int, data: int, *pointers: int
    ) -> None:
        """What `<<<>>>` calls. `pointers` has an item for each argument, which is 0 for a
        non-pointer."""
        status = ctypes.addressof(self._status)

        def body(block: int) -> None:
            native = self._of_this_core()
            own = function if native is self._native else native.aicore_sim_site(site.encode())
            if not own:
                raise NotSimulatedError(
                    f"a launch of {name} that is not the same in the build for Cube cores"
                )
            native.aicore_sim_run(status, own, data, block)

        self._launch(name, blocks, pointers, body)

    def launch_entry(self, name: str, blocks: int, *arguments: Any) -> None:
        """What ACLRT_LAUNCH_KERNEL calls, which knows the kernel only by name."""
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
        launch.kernel_type, launch.registers = entry.kernel_type if entry else None, self._registers
        result = self.run(launch, addresses, body)
        self.services.device.clock_us += result.task_us
        self._send(result)
        self._status.allow(self.settings.seconds_allowed)


@functools.cache
def _load(path: Path) -> ctypes.PyDLL:
    try:
        # PyDLL keeps the GIL, and raises what a call back into Python left pending.
        native = ctypes.PyDLL(str(path))
    except OSError as error:
        _, is_undefined, missing = str(error).rpartition("undefined symbol: ")
        if not is_undefined and "not found in flat namespace" not in missing:
            raise UsageError(f"cannot load the build: {error}") from None
        raise CompileError(
            f"{_readable(missing)} is used but not defined; is a source file missing?"
        ) from None
    run, site = native.aicore_sim_run, native.aicore_sim_site
    run.argtypes, run.restype = [*[ctypes.c_void_p] * 3, ctypes.c_int64], None
    site.argtypes, site.restype = [ctypes.c_char_p], ctypes.c_void_p
    return native


def _readable(symbol: str) -> str:
    """The function's name in a mangled symbol."""
    mangled = re.match(r"_Z(\d+)(.*)", symbol)
    return mangled[2][: int(mangled[1])] if mangled else symbol
