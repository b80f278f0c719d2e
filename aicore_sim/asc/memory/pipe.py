"""TPipe, which deals out UB and event IDs, and the buffers that need no queue."""

from collections.abc import Sequence
from operator import index

from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc.arguments import require
from aicore_sim.asc.enums import HardEvent, Hardware, TPosition
from aicore_sim.asc.memory.queue import TQueBind, no_buffers
from aicore_sim.asc.memory.tensor import LocalTensor, require_ub, reserve, whole
from aicore_sim.asc.sync.events import EventPool
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.machine.core import Core, current, enter
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.program.instruction import Barrier, Bookkeeping, Pipe
from aicore_sim.program.stream import Buffer

_MOST_BUFFERS = 64
_MESSAGE_SLOT = 128
"""Bytes at the very top of UB that the runtime keeps."""


class TBuf:
    """One buffer, for temporaries. It synchronises nothing."""

    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        require_ub(enter("TBuf"), pos)
        self.name = ""
        self._position = TPosition(pos)
        self.allocation: Allocation | None = None

    def get(
        self, dtype: DataType, len: int | None = None, shape: Sequence[int] | None = None
    ) -> LocalTensor:
        """A tensor at the buffer's start: `len` elements, or all of it."""
        if self.allocation is None:
            raise no_buffers(enter("Get"), self)
        tensor = whole(self.allocation, data_type(dtype), self._position)
        if len is not None:
            tensor.set_size(len)
        return tensor

    def get_with_offset(self, size: int, buf_offset: int, dtype: DataType) -> LocalTensor:
        """`size` elements that begin `buf_offset` bytes into the buffer."""
        tensor = self.get(dtype, size)
        tensor.address += index(buf_offset)
        return tensor


class _Allocator:
    """Packs buffers back to back, in the order of the calls. Nothing is cleared."""

    def __init__(self) -> None:
        self._next = 0
        self._queues: list[TQueBind] = []
        self._buffers: list[Buffer] = []

    def init_buffer(
        self,
        que: TQueBind | TBuf | None = None,
        num: int | Sequence[tuple[int, int]] = 0,
        len: int = 0,
        *,
        buf: TBuf | None = None,
    ) -> bool:
        """`init_buffer(que, num, len)` gives a queue `num` buffers of `len` bytes, and
        `init_buffer(buf, len)` gives a TBuf its one. Lengths are rounded up to 32.

        A list of (address, length) pairs in place of `num` puts a queue's buffers just there.
        """
        core = enter("InitBuffer")
        owner = que or buf
        if not isinstance(owner, TQueBind | TBuf):
            raise TypeError(f"init_buffer takes a queue or a TBuf, not {type(owner).__name__}")
        owner.name = owner.name or _name(core, owner)
        if isinstance(num, Sequence):
            extents = [(index(address), round_up(index(nbytes))) for address, nbytes in num]
        elif isinstance(owner, TBuf):
            extents = [self._take(core, len or num)]
        else:
            require(core, 0 < num <= _MOST_BUFFERS, f"takes 1 to 64 buffers, not {num}")
            extents = [self._take(core, len) for _ in range(num)]
        for address, nbytes in extents:
            self._add(core, owner.name, address, nbytes)
        core.sync.emit(Bookkeeping(Pipe.S, core.call, core.where))
        if isinstance(owner, TBuf):
            owner.allocation = Allocation(core.ub, owner.name, *extents[0])
        else:
            self._queues.append(owner)
            owner._attach(core, get_tpipe_ptr(), extents)
        return True

    def init_buf_pool(
        self, buf_pool: "TBufPool", len: int = 0, share_buf: "TBufPool | None" = None
    ) -> bool:
        """Give a pool `len` bytes of its own, or the same bytes as `share_buf`."""
        core = enter("InitBufPool")
        buf_pool.name = buf_pool.name or _name(core, buf_pool)
        if share_buf is None:
            address, nbytes = self._take(core, len)
            self._claim(core, buf_pool.name, address, nbytes)
        else:
            address, nbytes = share_buf._start, round_up(index(len))
            room = share_buf._end - share_buf._start
            require(core, nbytes <= room, f"cannot share {nbytes} bytes of a pool of {room}")
        buf_pool._start = buf_pool._next = address
        buf_pool._end = address + nbytes
        core.sync.emit(Bookkeeping(Pipe.S, core.call, core.where))
        return True

    def _take(self, core: Core, nbytes: int) -> tuple[int, int]:
        require(core, nbytes >= 0, f"is given a negative length, {nbytes}")
        extent = self._next, round_up(index(nbytes), BLOCK)
        self._next += extent[1]
        return extent

    def _add(self, core: Core, name: str, address: int, nbytes: int) -> None:
        self._claim(core, name, address, nbytes)
        reserve(core, name, address, nbytes)
        self._buffers.append(Buffer(name, address, nbytes, core.where))

    def _claim(self, core: Core, name: str, address: int, nbytes: int) -> None:
        """Report an extent that this allocator has no room for."""
        raise NotImplementedError

    def _release_all(self, core: Core) -> None:
        for queue in self._queues:
            queue._settle(core)
        core.live_buffers[:] = [b for b in core.live_buffers if b not in self._buffers]
        self._buffers.clear()


class TPipe(_Allocator):
    """Owns UB and the event IDs. A core has one at a time; it ends with the kernel."""

    def __init__(self) -> None:
        core = enter("TPipe")
        if "pipe" in core.registers:
            core.registers["pipe"]._end(core)
        super().__init__()
        self._made_at = core.where
        self._pools: dict[HardEvent, EventPool] = {}
        self._buffer_pools: list[TBufPool] = []
        self.init()

    def init(self) -> None:
        core = enter("TPipe")
        core.registers["pipe"] = self
        core.reset_registers()
        core.sync.emit(Bookkeeping(Pipe.S, core.call, core.where))

    def alloc_event_id(self, event: HardEvent = HardEvent.V_S) -> int:
        return self._pool(event).take(enter("AllocEventID"), "AllocEventID").flag.id

    def release_event_id(self, id: int, event: HardEvent = HardEvent.V_S) -> None:
        for each in self._pool(event).ids:
            each.taken &= each.flag.id != id

    def fetch_event_id(self, event: HardEvent = HardEvent.V_S) -> int:
        """The lowest free ID. It stays free, so two fetches give the same one."""
        lowest = self._pool(event).take(enter("FetchEventID"), "FetchEventID")
        lowest.taken = False
        return lowest.flag.id

    def reset(self) -> None:
        """Start again with empty UB and ID pools. Nothing makes the pipes wait for each other."""
        self._reset(enter("Reset"))

    def destroy(self) -> None:
        self._end(enter("Destroy"))

    def _pool(self, event: HardEvent) -> EventPool:
        if event not in self._pools:
            self._pools[event] = EventPool(event)
        return self._pools[event]

    def _claim(self, core: Core, name: str, address: int, nbytes: int) -> None:
        if address + nbytes > core.ub.size:
            reserve(core, name, address, nbytes)
        if len(self._buffers) == _MOST_BUFFERS:
            core.report(
                "invalid-argument",
                f"{name} needs one more than the {_MOST_BUFFERS} buffers that a TPipe has",
                fix="merge temporaries into one TBuf, and slice it",
            )

    def _reset(self, core: Core) -> None:
        for allocator in (self, *self._buffer_pools):
            allocator._release_all(core)
            allocator._queues.clear()
        self._next = 0
        self._pools.clear()
        core.reset_registers()

    def _end(self, core: Core) -> None:
        if core.registers.get("pipe") is not self:
            return
        for allocator in (self, *self._buffer_pools):
            for queue in allocator._queues:
                queue._report_leaks(core)
        self._reset(core)
        core.sync.emit_barrier(Barrier(Pipe.S, core.call, core.where))
        del core.registers["pipe"]


class TBufPool(_Allocator):
    """A part of UB that is dealt out again, so that the phases of a kernel can share it."""

    def __init__(self, pos: TPosition = TPosition.VECCALC, buf_id_size: int = 4) -> None:
        core = enter("TBufPool")
        require_ub(core, pos)
        require(core, 0 < buf_id_size <= 16, f"takes 1 to 16 buffers, not {buf_id_size}")
        super().__init__()
        self.name = ""
        self._most = buf_id_size
        self._start = self._end = 0

    def reset(self) -> None:
        """Await the freed buffers' flags. What was handed out keeps its address."""
        self._release_all(enter("Reset"))
        self._next = self._start

    def _claim(self, core: Core, name: str, address: int, nbytes: int) -> None:
        if self not in get_tpipe_ptr()._buffer_pools:
            get_tpipe_ptr()._buffer_pools.append(self)
        if not self.name:
            raise no_buffers(core, self)
        if address + nbytes > self._end:
            core.report(
                "ub-overflow",
                f"{name} does not fit {self.name}: its buffers so far need "
                f"{address + nbytes - self._start} bytes of {self._end - self._start}",
                fix="give the pool more bytes in InitBufPool",
            )
        if len(self._buffers) == self._most:
            core.report(
                "invalid-argument",
                f"{name} needs one more than the {self._most} buffers that {self.name} has",
                fix="raise the pool's number of buffers, to at most 16",
            )


class LocalMemAllocator:
    """Packs static tensors back to back, for kernels with no TPipe."""

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        if hard != Hardware.UB:
            raise NotSimulatedError(
                f"{Hardware(hard).name} is the Cube unit's, which is not simulated"
            )
        self._next = 0

    def alloc(self, pos: TPosition, data_type: DataType, tile_size: int) -> LocalTensor:
        tensor = LocalTensor(data_type, pos, self._next, tile_size)
        self._next += round_up(tensor.get_length())
        return tensor

    def get_cur_addr(self) -> int:
        return self._next


def get_tpipe_ptr() -> TPipe:
    """The core's TPipe."""
    pipe: TPipe | None = current().registers.get("pipe")
    if pipe is None:
        raise enter("GetTPipePtr").halt(
            "queue-misuse", "this core has no TPipe", fix="make one before its first use"
        )
    return pipe


def pop_stack_buffer(dtype: DataType, position: TPosition = TPosition.VECCALC) -> LocalTensor:
    """All of UB above the buffers. Nothing is reserved, so every call gets the same bytes."""
    core = enter("PopStackBuffer")
    require_ub(core, position)
    pipe = core.registers.get("pipe")
    ends = (buffer.address + buffer.nbytes for buffer in core.live_buffers)
    start = round_up(max(pipe._next if pipe else 0, max(ends, default=0)))
    nbytes = max(core.ub.size - _MESSAGE_SLOT - start, 0)
    return whole(Allocation(core.ub, "the free UB", start, nbytes), data_type(dtype), position)


def end_kernel() -> None:
    """What the TPipe's destructor does when a kernel returns."""
    core = current()
    if pipe := core.registers.get("pipe"):
        core.call, core.where = "Destroy", pipe._made_at
        pipe._end(core)


def _name(core: Core, owner: object) -> str:
    """The kernel's name for a queue, buffer or pool, made unique on its core."""
    taken: dict[str, int] = core.registers.setdefault("names", {})
    name = core.source.name(owner) or type(owner).__name__
    taken[name] = taken.get(name, 0) + 1
    return name if taken[name] == 1 else f"{name}#{taken[name]}"
