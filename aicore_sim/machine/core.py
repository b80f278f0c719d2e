"""One AI Core, as the facade sees it while a kernel runs."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.language import REPEAT
from aicore_sim.base.errors import NotSimulatedError, UsageError
from aicore_sim.machine.cores.polling import Polling
from aicore_sim.machine.cores.signals import Signals
from aicore_sim.machine.device import Device
from aicore_sim.machine.memory.allocation import Allocation, MemoryUser
from aicore_sim.machine.memory.storage import UB as UB
from aicore_sim.machine.memory.storage import Memory, aligned_copy
from aicore_sim.machine.scalar.dcache import DataCache
from aicore_sim.machine.scalar.stand_ins import StandIns
from aicore_sim.machine.scalar.unit import ScalarUnit
from aicore_sim.machine.source import PythonSource
from aicore_sim.machine.stream.autosync import AutoSync
from aicore_sim.program.access import Access
from aicore_sim.program.op import Kind, Location, Op
from aicore_sim.program.stream import NO_TILE, Buffer

FULL_MASK = (1 << REPEAT // 2) - 1
"""A bit for each 16-bit lane of a repeat."""

T = TypeVar("T")
Step = Callable[["Core"], object]
"""A part of a call. It keeps nothing of the core that decoded it, so any core can execute it."""
Feeds = Callable[[int], ArrayLike]
"""For the debugger: the elements of an operand that make an element of the result."""


class Core(MemoryUser):
    traced = False
    """Calls tell a traced core what they touch, through the `note_` methods; see `run.debug`."""

    def __init__(self, device: Device, index: int) -> None:
        super().__init__(index, device.chip.arch, device.lineup, device.table, device.journal)
        kind = self.kind
        self.decoded, self.queue_flags = device.decoded[kind.name], device.queue_flags[kind.name]
        self._emitted = device.emitted
        self.device, self.values = device, device.values
        self.regions, self.origins = device.gm.regions, device.origins
        self.scalar_stores = device.scalar_stores if device.hosted and device.values else None
        self.source, self.locate = device.source, device.source.locate
        self.memories = {
            space: Memory(space, aligned_copy(device.junk(space)), fresh=self.values)
            for space in kind.memories
        }
        self.ub = self.memory(UB)
        self.live_buffers = []
        self.stack_start = 0
        """Where the part of UB begins that lies above all the buffers."""

        self.sync = AutoSync(self, device.footprints, device.auto_sync)
        self.signals = Signals(self, device.exchange, device.scheduler)
        self.polling = Polling(self, self.signals, device.flag_writes)
        cache = DataCache(self, self.signals, self.polling, device.dirty_lines)
        stand_ins = None if self.values else StandIns(self, device.gm)
        self.scalar = ScalarUnit(self, self.sync, cache, self.polling, device.scheduler, stand_ins)

        # The call in progress.
        self.nested = False
        """It is a step of a library call, whose name, line and tile it takes."""
        self.nested_calls = 0
        """How many such steps were not decoded whole."""
        self.tile = NO_TILE
        self.tile_buffer: Allocation | None = None
        """The queue's buffer that the tile is that of."""
        self.immediate: Any = None
        """Its scalar or its GlobalTensor, which changes too often to be decoded."""
        self.counted = False
        """The vector instruction being decoded has the count form."""
        self.on_step: Callable[[Step], None] | None = None
        """Takes the steps, while the call is being decoded."""
        self.relay: Callable[..., bool] | None = None
        """May pass a call on to another core. It is asked about each that is not decoded yet."""
        self.float_exception = False
        """NumPy has met an overflow, a division by zero or an invalid operation."""

        # Registers, which keep their values from call to call. The rarer ones are in `state`.
        self.mask = FULL_MASK
        self.mask_is_count = False
        self.atomic: tuple[str, DataType] | None = None
        self.saturates_halves = False
        self.atomic_set_at: Location | None = None
        self.counter_mode_set_at: Location | None = None
        self._state: dict[type, Any] = {}
        self._rounds: dict[Location, int] = {}

    def state(self, kind: type[T]) -> T:
        """This core's one object of a class that holds the registers of a family of calls."""
        if kind not in self._state:
            self._state[kind] = kind()
        found: T = self._state[kind]
        return found

    def memory(self, space: int) -> Memory:
        """One of its own, or an empty stand-in for one that only the other kind of core has."""
        return self.memories.get(space) or Memory(space, np.empty(0, np.uint8), fresh=False)

    def leave_to_other_kind(self, what: str, rule: str = "invalid-argument") -> None:
        """Skip work that this kind of core cannot do. It is a fault if no core does it."""
        if self.lineup.is_mixed:
            return
        declared, other = self.device.kernel_type, "vector" if self.lineup.cube_cores else "Cube"
        spelling = declared.spelling if declared else ""
        native = type(self.source) is not PythonSource
        self.report(
            rule,
            f"{what} does nothing, since it needs a {other} core and "
            + (
                f"a {spelling} kernel has none"
                if spelling
                else "the kernel, which declares no type, has none"
            ),
            fix=f"give the kernel a type with {other} cores, such as "
            + ("__mix__(1, 2)" if native else "kernel_type=KernelType.MIX_AIC_1_2"),
            severity="warning" if spelling or self.lineup.cube_cores else "error",
            cause="the other kind of core",
        )

    def release(self) -> None:
        """Give up the memories and the rows, for which a decoded call would have no use."""
        for memory in self.memories.values():
            memory.release()
        self.rows.clear()
        self.executed.clear()
        del self.sync, self.scalar, self.signals, self.polling, self._state

    def reset_registers(self) -> None:
        self.mask, self.mask_is_count, self.atomic = FULL_MASK, False, None

    def reserve(self, buffer: Buffer) -> None:
        """Add a buffer to the layout."""
        if buffer in self.live_buffers:
            return
        self.live_buffers.append(buffer)
        if buffer not in self.buffers:
            self.buffers.append(buffer)
        if buffer.space == UB:
            self.stack_start = max(self.stack_start, buffer.address + buffer.nbytes)

    def pipe(self, name: str) -> int:
        """The number of a pipe that this core has."""
        number = self.arch.pipe_named(name)
        if number is None or number not in self.kind.pipes:
            raise NotSimulatedError(f"{self.call} on an {self.kind.name}, which has no {name} pipe")
        return number

    def find_tile(self, allocations: Iterable[Allocation]) -> None:
        """The round of the kernel's loop: that of a queue's buffer, or else of the current line."""
        if self.tile == NO_TILE:
            self.tile_buffer = buffer = next((a for a in allocations if a.tile != NO_TILE), None)
            self.tile = buffer.tile if buffer else self.next_round()

    def next_round(self) -> int:
        self._rounds[self.where] = tile = self._rounds.get(self.where, -1) + 1
        return tile

    def do(self, step: Callable[[Self], object]) -> None:
        """Execute a step of the current call, now and whenever the same call is made again."""
        if self.on_step is None:
            step(self)
        else:
            self.on_step(step)  # type: ignore[arg-type]

    def emit(self, kind: Kind, pipe: int = SCALAR, **fields: Any) -> None:
        """Add an instruction that touches no memory."""
        key = kind, pipe, self.call, self.where, *fields.items()
        if (row := self._emitted.get(key)) is None:
            row = self._emitted[key] = self.table.row(
                Op(kind, pipe, self.call, self.where, **fields)
            )
        if self.on_step is None:
            self.rows += row
        else:
            self.on_step(lambda core: core.rows.extend(row))

    def barrier(self, pipe: int, call: str = "") -> None:
        """Hold a pipe until its earlier work is complete. On Scalar, all the pipes drain."""
        row = self.table.row(Op(Kind.BARRIER, pipe, call or self.call, self.where))
        if pipe == SCALAR:
            self.do(lambda core: core.sync.emit_drain(row))
        elif self.arch.pipes[pipe].unit == "vector":
            self.do(lambda core: core.sync.emit_vector_barrier(row))
        else:
            self.do(lambda core: core.rows.extend(row))

    def handshake(self, event: str) -> None:
        """A set of a flag such as "V_S" and its wait, inside a call that is a software sequence."""
        source, target = map(self.pipe, event.split("_"))
        rows = self.device.footprints.handshake(self, source, target, False)
        self.do(lambda core: core.sync.handshake(source, target, rows))

    def note_read(
        self,
        buffer: Allocation,
        accesses: tuple[Access, ...],
        dtype: DataType,
        feeds: Feeds | None = None,
    ) -> None:
        """An operand of the next write. Without `feeds`, each element makes that of its lane."""

    def note_feeds(self, feeds: Feeds) -> None:
        """Give the latest read its `feeds`."""

    def note_write(
        self, buffer: Allocation, accesses: tuple[Access, ...], dtype: DataType, copies: bool
    ) -> None:
        """A result that has just been stored. One that `copies` has its operand's bytes."""

    def note_total(self, buffer: Allocation, access: Access, dtype: DataType) -> None:
        """Scalar has stored the result of a whole tensor's reduction."""

    def note_total_taken(self) -> None:
        """Scalar has read that result from its register."""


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
    core = running.get(None)
    if core is None:
        core = current()
    if core.nested:
        core.nested_calls += 1
        core.device.library_calls.add(core.call)
    else:
        core.call, core.where, core.tile = call, core.locate(), NO_TILE
    return core
