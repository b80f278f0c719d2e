"""One AI Core, as the facade sees it while a kernel runs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from aicore_sim.arch.dtypes import DataType
from aicore_sim.base.errors import UsageError
from aicore_sim.machine.autosync import AutoSync
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import Memory
from aicore_sim.machine.scalar.unit import ScalarUnit
from aicore_sim.program.access import UB
from aicore_sim.program.instruction import Instruction
from aicore_sim.program.legacy import Stream
from aicore_sim.program.op import Location
from aicore_sim.program.stream import Buffer
from aicore_sim.report.finding import Severity

if TYPE_CHECKING:
    from aicore_sim.machine.device import Device

FULL_MASK = (1 << 128) - 1


class Halt(BaseException):
    """Ends a core that a reported fault leaves no way to go on. Kernels cannot catch it."""


class Core:
    def __init__(self, device: "Device", index: int, stream: Stream) -> None:
        self.device = device
        self.index = index
        self.values = device.settings.values
        self.origins = device.origins
        self.source = device.source
        self.locate = device.source.locate
        self.ub = Memory(UB, device.junk.copy(), fresh=self.values)
        self.stream = stream
        self.instructions: list[Instruction] = stream.instructions
        self.live_buffers: list[Buffer] = []
        self.sync = AutoSync(self, device.settings.auto_sync)
        self.scalar = ScalarUnit(self)
        self.heard: dict[int, int] = {}
        """For each other block, its latest token that this one is ordered after."""

        self.call = ""
        """The API call in progress."""
        self.where: Location = Location("", 0)
        """The kernel's line that made it."""
        self.counted = False
        """The vector instruction being prepared has the count form."""
        self.library_tile: int | None = None
        """The tile of the library call in progress, if there is one."""

        # Registers, which keep their values from call to call.
        self.mask = FULL_MASK
        self.mask_is_count = False
        self.atomic: tuple[str, DataType] | None = None
        self.registers: dict[object, Any] = {}
        """The rarer ones, each known only to the calls that use it."""

        self.float_exception = False
        """NumPy has met an overflow, a division by zero or an invalid operation."""
        self.forms: dict[object, Any] = {}
        """What vector calls have worked out about their addresses."""
        self._rounds: dict[Location, int] = {}

    def release(self) -> None:
        """Give up UB, and the cycles that would keep the streams for the garbage collector."""
        self.ub.release()
        del self.sync, self.scalar

    def reset_registers(self) -> None:
        self.mask, self.mask_is_count, self.atomic = FULL_MASK, False, None

    def reserve(self, name: str, address: int, nbytes: int) -> None:
        """Add a buffer to the UB layout."""
        buffer = Buffer(name, address, nbytes, self.where)
        if buffer in self.live_buffers:
            return
        self.live_buffers.append(buffer)
        if buffer not in self.stream.buffers:
            self.stream.buffers.append(buffer)

    def tile(self, allocations: Iterable[Allocation]) -> int:
        """The round of the kernel's loop: that of a queue's buffer, or else of the current line."""
        if self.library_tile is not None:
            return self.library_tile
        for allocation in allocations:
            if allocation.tile is not None:
                return allocation.tile
        self._rounds[self.where] = tile = self._rounds.get(self.where, -1) + 1
        return tile

    @contextmanager
    def one_call(self, *allocations: Allocation) -> Iterator[None]:
        """The calls made inside are steps of the current one, and take its name, line and tile."""
        self.library_tile = self.tile(allocations)
        try:
            yield
        finally:
            self.library_tile = None

    def report(
        self,
        rule: str,
        summary: str,
        *marks: tuple[Location, str],
        fix: str = "",
        severity: Severity | None = None,
        cause: object = None,
    ) -> None:
        """Note a finding, at the current line unless `marks` says where."""
        marks = marks or ((self.where, ""),)
        self.device.journal.add(
            rule, summary, *marks, fix=fix, core=self.index, severity=severity, cause=cause
        )

    def halt(self, rule: str, summary: str, *marks: tuple[Location, str], fix: str = "") -> Halt:
        """Note a finding that ends this core. The caller raises what is returned."""
        self.report(rule, summary, *marks, fix=fix)
        return Halt()


running: ContextVar[Core] = ContextVar("running")
"""Each greenlet has a context of its own, so this follows every switch between cores."""


def current() -> Core:
    try:
        return running.get()
    except LookupError:
        raise UsageError(
            "asc calls work only inside a running kernel; "
            "start it with aicore_sim.simulate(kernel, ...) or kernel[cores](...)"
        ) from None


def enter(call: str) -> Core:
    """Begin an API call: the running core, told what is called and from which line."""
    core = running.get(None) or current()
    if core.library_tile is None:
        core.call = call
        core.where = core.locate()
    return core
