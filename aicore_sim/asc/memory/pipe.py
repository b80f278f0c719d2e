"""TPipe, which deals out a core's memories and event IDs, and the buffers that need no queue."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import index

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.arch.language import round_up
from aicore_sim.asc.arguments import forbid, require
from aicore_sim.asc.declarations import public
from aicore_sim.asc.enums import HardEvent, Hardware, TPosition
from aicore_sim.asc.memory.events import EventPool, EventPools, PrimedFlags, pipes_of
from aicore_sim.asc.memory.queue import TQueBind, no_buffers
from aicore_sim.asc.memory.tensor import LocalTensor, reserve, space_of, whole
from aicore_sim.machine.core import UB, Core, current, enter
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.program.op import Kind, Location
from aicore_sim.program.stream import Buffer


@public
class TBuf:
    """One buffer, for temporaries. It synchronises nothing."""

    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        self.space = space_of(enter("TBuf"), pos)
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


@dataclass
class _Owners:
    """A core's TPipe, and how often each name has been given to a queue, a buffer or a pool."""

    pipe: "PipeMemory | None" = None
    names: Counter[str] = field(default_factory=Counter)
    set_aside: int = 0
    """Where the automatic tensors end, and so where a new TPipe's buffers begin."""


class _Allocator:
    """Packs buffers back to back, in the order of the calls. Nothing is cleared."""

    def __init__(self) -> None:
        self.next_free: defaultdict[int, int] = defaultdict(int)
        """By space."""
        self.queues: list[TQueBind] = []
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
            extents = [self._take(core, owner.space, _granted(core, owner.space, len or num))]
        else:
            most = core.kind.buffers
            require(core, 0 < num <= most, f"takes 1 to {most} buffers, not {num}")
            extents = [self._take(core, owner.space, len) for _ in range(num)]
        for address, nbytes in extents:
            buffer = Buffer(owner.name, address, nbytes, core.where, owner.space)
            self._claim(core, buffer)
            reserve(core, buffer)
            self._buffers.append(buffer)
        core.emit(Kind.BOOKKEEPING)
        if isinstance(owner, TBuf):
            owner.allocation = Allocation(core.memory(owner.space), owner.name, *extents[0])
        else:
            self.queues.append(owner)
            owner.attach(core, get_tpipe_ptr().event_pools, extents)
        return True

    def init_buf_pool(
        self, buf_pool: "TBufPool", len: int = 0, share_buf: "TBufPool | None" = None
    ) -> bool:
        """Give a pool `len` bytes of its own, or all the bytes of `share_buf`."""
        core = enter("InitBufPool")
        buf_pool.name = buf_pool.name or _name(core, buf_pool)
        if share_buf is None:
            address, nbytes = self._take(core, buf_pool.space, len)
            self._claim(core, Buffer(buf_pool.name, address, nbytes, core.where, buf_pool.space))
        else:
            address, nbytes, asked = share_buf.span.start, share_buf.nbytes, round_up(index(len))
            require(core, asked <= nbytes, f"cannot share {asked} bytes of a pool of {nbytes}")
        buf_pool.span = range(address, address + nbytes)
        buf_pool.next_free[buf_pool.space] = address
        core.emit(Kind.BOOKKEEPING)
        return True

    def release_all(self, core: Core) -> None:
        """For Reset: await the freed buffers' flags, and take every buffer out of the layout."""
        for queue in self.queues:
            queue.settle(core)
        core.live_buffers[:] = [b for b in core.live_buffers if b not in self._buffers]
        self._buffers.clear()
        _find_stack(core)

    def _take(self, core: Core, space: int, nbytes: int) -> tuple[int, int]:
        require(core, nbytes >= 0, f"is given a negative length, {nbytes}")
        extent = self.next_free[space], round_up(index(nbytes), core.arch.memories[space].alignment)
        self.next_free[space] += extent[1]
        _find_stack(core)
        return extent

    def _claim(self, core: Core, buffer: Buffer) -> None:
        """Report a buffer that this allocator has no room for."""
        raise NotImplementedError


class PipeMemory(_Allocator):
    """All of a TPipe but its SPM calls, which are copies and so in `copies/spill.py`."""

    def __init__(self) -> None:
        core = enter("TPipe")
        if earlier := core.state(_Owners).pipe:
            core.report(
                "queue-misuse",
                "a TPipe is made while another is alive, which can hang a card",
                (earlier.made_at, "the first"),
                (core.where, "the second"),
                fix="pass one TPipe around, or call Destroy on the first",
                severity="warning",
            )
            earlier.end(core)
        super().__init__()
        self.next_free[UB] = core.state(_Owners).set_aside
        self.made_at: Location = core.where
        self.event_pools = EventPools()
        self.buffer_pools: list[TBufPool] = []
        self.on_reset: list[Callable[[], None]] = []
        """How each library that has buffers and flags of this pipe's gives them up."""
        self.init()

    def init(self) -> None:
        core = enter("TPipe")
        core.state(_Owners).pipe = self
        core.state(PrimedFlags).unused = set(PrimedFlags.IDS)
        _find_stack(core)
        core.reset_registers()
        core.emit(Kind.BOOKKEEPING)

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
        core = enter("Reset")
        self._reset(core)
        core.reset_registers()

    def destroy(self) -> None:
        self.end(enter("Destroy"))

    def destroy_without_pipe_all(self) -> None:
        """As `destroy`, but the pipes do not drain."""
        self.end(enter("DestroyWithoutPipeAll"), drain=False)

    def end(self, core: Core, drain: bool = True) -> None:
        """What its destructor does. A pipe that a newer one has replaced may be in use again."""
        owners = core.state(_Owners)
        if owners.pipe is not self and not self._buffers:
            return
        for allocator in (self, *self.buffer_pools):
            for queue in allocator.queues:
                queue.report_leaks(core)
        self._reset(core)
        core.state(PrimedFlags).lower(core)
        if drain:
            core.barrier(SCALAR)
        if owners.pipe is self:
            owners.pipe = None

    def _pool(self, event: HardEvent) -> EventPool:
        return self.event_pools[pipes_of(current(), event)]

    def _claim(self, core: Core, buffer: Buffer) -> None:
        if buffer.address + buffer.nbytes > core.device.chip.capacity(buffer.space):
            reserve(core, buffer)
        if len(self._buffers) == (most := core.kind.buffers):
            core.report(
                "invalid-argument",
                f"{buffer.name} needs one more than the {most} buffers that a TPipe has",
                fix="merge temporaries into one TBuf, and slice it",
            )

    def _reset(self, core: Core) -> None:
        while self.on_reset:
            self.on_reset.pop()()
        self.next_free.clear()
        self.next_free[UB] = core.state(_Owners).set_aside
        for allocator in (self, *self.buffer_pools):
            allocator.release_all(core)
            allocator.queues.clear()
        self.event_pools.clear()


@public
class TBufPool(_Allocator):
    """A part of UB that is dealt out again, so that the phases of a kernel can share it."""

    def __init__(self, pos: TPosition = TPosition.VECCALC, buf_id_size: int = 4) -> None:
        core = enter("TBufPool")
        self.space, most = space_of(core, pos), core.kind.pool_buffers
        require(core, 0 < buf_id_size <= most, f"takes 1 to {most} buffers, not {buf_id_size}")
        super().__init__()
        self.name = ""
        self.span = range(0)
        self._most = buf_id_size
        self._placed: defaultdict[object, dict[int, tuple[int, int]]] = defaultdict(dict)
        """By queue and index: the buffers that a pool of the kernel's own has chosen so far."""

    @property
    def nbytes(self) -> int:
        return len(self.span)

    def reset(self) -> None:
        """Await the freed buffers' flags. What was handed out keeps its address."""
        self.release_all(enter("Reset"))
        self.next_free[self.space] = self.span.start

    def get_cur_addr(self) -> int:
        return self.next_free[self.space]

    def set_cur_addr(self, address: int) -> None:
        self.next_free[self.space] = address

    def init_buf_handle(
        self, que: TQueBind | TBuf, num: int, index: int, address: int, len: int
    ) -> None:
        """Place one of a queue's `num` buffers. The queue has them once all are placed."""
        require(enter("InitBufHandle"), 0 <= index < num, f"has no buffer {index} among {num}")
        placed = self._placed[que]
        placed[index] = address, len
        if all(each in placed for each in range(num)):
            self.init_buffer(que, [self._placed[que].pop(each) for each in range(num)])

    def _claim(self, core: Core, buffer: Buffer) -> None:
        if self not in get_tpipe_ptr().buffer_pools:
            get_tpipe_ptr().buffer_pools.append(self)
        if not self.name:
            raise no_buffers(core, self)
        if (needed := buffer.address + buffer.nbytes - self.span.start) > self.nbytes:
            core.report(
                "ub-overflow",
                f"{buffer.name} does not fit {self.name}: its buffers so far need "
                f"{needed} bytes of {self.nbytes}",
                fix="give the pool more bytes in InitBufPool",
            )
        if len(self._buffers) == self._most:
            core.report(
                "invalid-argument",
                f"{buffer.name} needs one more than the {self._most} buffers that {self.name} has",
                fix=f"raise the pool's number of buffers, to at most {core.kind.pool_buffers}",
            )


@public
class LocalMemAllocator:
    """Packs static tensors back to back, for kernels with no TPipe."""

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        core, name = enter("LocalMemAllocator"), Hardware(hard).name
        name = {"BIAS": "BT", "FIXBUF": "FB"}.get(name, name)
        memories = [each for each in core.arch.memories.values() if each.name == name]
        require(core, bool(memories), f"needs a memory inside a core, not {name}")
        self._memory = memories[0]
        self._next = 0

    def alloc(self, pos: TPosition, data_type: DataType, tile_size: int) -> LocalTensor:
        tensor = LocalTensor(data_type, pos, self._next, tile_size)
        if (space := tensor.allocation.memory.space) != self._memory.space:
            core = enter("Alloc")
            problem = f"is given a position in {core.arch.memory_name(space)}"
            forbid(core, problem, f"use this allocator only for {self._memory.name}")
        self._next += round_up(tensor.get_length(), self._memory.alignment)
        return tensor

    def get_cur_addr(self) -> int:
        return self._next


@public
def get_tpipe_ptr() -> PipeMemory:
    """The core's TPipe."""
    pipe = current().state(_Owners).pipe
    if pipe is None:
        raise enter("GetTPipePtr").halt(
            "queue-misuse", "this core has no TPipe", fix="make one before its first use"
        )
    return pipe


@public
def pop_stack_buffer(dtype: DataType, position: TPosition = TPosition.VECCALC) -> LocalTensor:
    """All of UB above the buffers. Nothing is reserved, so every call gets the same bytes."""
    core = enter("PopStackBuffer")
    require(core, space_of(core, position) == UB, "needs a position in UB")
    return free_ub(core, data_type(dtype), position)


def free_ub(core: Core, dtype: DataType, position: TPosition = TPosition.VECCALC) -> LocalTensor:
    start = round_up(core.stack_start)
    nbytes = max(core.ub.size - core.arch.memories[UB].message_bytes - start, 0)
    return whole(Allocation(core.ub, "the free UB", start, nbytes), dtype, position)


def set_aside(core: Core, nbytes: int) -> Allocation:
    """Take the next free bytes of UB for the rest of the kernel."""
    owners, start = core.state(_Owners), round_up(core.stack_start)
    name = core.source.assigned_name(core.where) or f"the tensor at {start:#06x}"
    reserve(core, Buffer(name, start, round_up(nbytes), core.where, UB))
    owners.set_aside = start + round_up(nbytes)
    if owners.pipe:
        owners.pipe.next_free[UB] = owners.set_aside
    return Allocation(core.ub, name, start, round_up(nbytes))


def end_kernel() -> None:
    """What the TPipe's destructor does when a kernel returns."""
    core = current()
    if pipe := core.state(_Owners).pipe:
        core.call, core.where = "Destroy", pipe.made_at
        pipe.end(core)


def _granted(core: Core, space: int, nbytes: int) -> int:
    """Shipped kernels ask for more of the fixpipe buffer than there is, and use only its start."""
    if core.arch.memory_name(space) == "FB":
        return min(nbytes, core.device.chip.capacity(space))
    return nbytes


def _find_stack(core: Core) -> None:
    pipe = core.state(_Owners).pipe
    ends = (each.address + each.nbytes for each in core.live_buffers if each.space == UB)
    core.stack_start = max((pipe.next_free[UB] if pipe else 0, *ends))


def _name(core: Core, owner: object) -> str:
    """The kernel's name for a queue, buffer or pool, made unique on its core."""
    taken = core.state(_Owners).names
    name = core.source.name(owner) or type(owner).__name__
    taken[name] += 1
    return name if taken[name] == 1 else f"{name}#{taken[name]}"
