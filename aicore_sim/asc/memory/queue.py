"""Queues: Scalar's bookkeeping of buffers, and the flags that hand them from pipe to pipe.

No queue call makes Scalar wait. EnQue sets a flag that DeQue awaits, and FreeTensor sets one that
the buffer's next AllocTensor awaits.
"""

from collections import deque

from aicore_sim.arch.architecture import GM, Route
from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import public
from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.memory.events import EventId, EventPools
from aicore_sim.asc.memory.tensor import LocalTensor, space_of, whole
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import Memory
from aicore_sim.program.op import Action, Flag, Kind, Location, Op, QueueStep

_ALLOC, _ENQUE, _DEQUE, _FREE, _SETTLE = Action
_SET, _WAIT = Kind.SET_FLAG, Kind.WAIT_FLAG


def _route(core: Core, src: TPosition, dst: TPosition) -> Route:
    """A queue's flags follow its declared positions, not its uses."""
    ends = [GM if each == TPosition.GM else space_of(core, each) for each in (src, dst)]
    routes = (kind.route(*ends) for kind in core.arch.kinds.values())
    route = next(filter(None, routes), None)
    names = " to ".join(map(core.arch.memory_name, ends))
    require(core, route is not None, f"has no way from {names} on this chip")
    assert route is not None
    return route


class Slot(Allocation):
    """One buffer of a queue."""

    __slots__ = ("filled", "freed", "held_at", "index", "queue")

    def __init__(
        self, memory: Memory, queue: "TQueBind", index: int, start: int, nbytes: int
    ) -> None:
        super().__init__(memory, queue.name, start, nbytes)
        self.queue = queue
        self.index = index
        self.held_at: Location | None = None
        self.filled: EventId | None = None
        self.freed: EventId | None = None

    def send(self, core: Core, kind: Kind, action: Action, flag: Flag) -> None:
        """Emit a set or a wait."""
        key = core.call, core.where, flag, self.name, self.index
        try:
            core.rows += core.queue_flags[key]
        except KeyError:
            pipe = flag.source if kind is _SET else flag.target
            step = QueueStep(self.name, self.index, action)
            op = Op(kind, pipe, core.call, core.where, flag=flag, step=step)
            row = core.table.row(op) if self.memory.space in core.memories else ()
            core.rows += core.queue_flags.setdefault(key, row)


@public
class TQueBind:
    """A queue from `src` to `dst`.

    `depth` is how many tensors may be enqueued and not yet dequeued. The number of buffers is
    another thing, and is given to `init_buffer`. Depth 0 is the in-place mode: each buffer keeps
    its own two flags, and the calls take the tensor to bind instead of a type.
    """

    def __init__(
        self,
        src: TPosition = TPosition.VECIN,
        dst: TPosition = TPosition.VECIN,
        depth: int = 0,
        mask: int = 0,
    ) -> None:
        core = enter(type(self).__name__)
        self.route = _route(core, src, dst)
        require(core, depth >= 0, f"has a depth of {depth}, which is negative")
        self.name = ""
        self._position = TPosition(src if dst == TPosition.GM else dst)
        self.space = space_of(core, self._position)
        self._depth = depth
        self._slots: list[Slot] = []
        self._enqueued: deque[Slot] = deque()
        self._cursor = 0
        self._allocations = 0

    def attach(self, core: Core, pools: EventPools, extents: list[tuple[int, int]]) -> None:
        """For InitBuffer: take these buffers, and event IDs from these pools."""
        _, producer, consumer, *_ = self.route
        self._pools, memory = pools, core.memory(self.space)
        self._fill_ids, self._free_ids = pools[producer, consumer], pools[consumer, producer]
        self._slots = [Slot(memory, self, index, *extent) for index, extent in enumerate(extents)]
        self._enqueued.clear()
        self._cursor = 0
        if self._depth == 0:
            for slot in self._slots:
                slot.filled = self._fill_ids.take(core, self.name)
                slot.freed = self._free_ids.take(core, self.name)
                slot.send(core, _SET, _SETTLE, slot.freed.flag)

    def alloc_tensor(
        self, dtype: DataType | LocalTensor | None = None, tensor: LocalTensor | None = None
    ) -> LocalTensor:
        """Take the next free buffer. Its producer waits until its last consumer is done."""
        core = enter("AllocTensor")
        slot = self._next_free(core)
        slot.held_at, slot.freed_at, slot.tile = core.where, None, self._allocations
        self._allocations += 1
        if slot.freed is None:
            step = QueueStep(self.name, slot.index, _ALLOC)
            if self.space in core.memories:
                core.emit(Kind.BOOKKEEPING, self._fill_ids.source, step=step)
        else:
            slot.send(core, _WAIT, _ALLOC, slot.freed.flag)
            if self._depth:
                slot.freed.taken = False
                slot.freed = None
        if type(dtype) is DataType:
            return whole(slot, dtype, self._position)
        if self._depth and isinstance(tensor or dtype, LocalTensor):
            core.report(
                "queue-misuse",
                f"AllocTensor binds a given tensor only at depth 0, and {self.name} has depth "
                f"{self._depth}",
                fix="use the tensor that AllocTensor returns, or declare the queue with depth 0",
            )
        return self._tensor(slot, tensor or dtype)

    def enque(
        self,
        tensor: LocalTensor,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
    ) -> bool:
        """Hand a buffer to the consumer. Positions, if given, choose the flag for this step."""
        core = enter("EnQue")
        slot = tensor.allocation
        if type(slot) is not Slot or slot.queue is not self:
            slot = self._slot_of(core, tensor)
        if slot.freed_at is not None:
            slot.report_use_after_free(core)
        if self._depth:
            pool = self._fill_ids
            if src_user_pos is not None and dst_user_pos is not None:
                route = _route(core, src_user_pos, dst_user_pos)
                pool = self._pools[route.producer, route.consumer]
            if len(self._enqueued) == self._depth:
                raise core.halt(
                    "queue-misuse",
                    f"EnQue finds {self.name} full: its depth is {self._depth}, "
                    "so the card overwrites the oldest entry",
                    fix="DeQue first, or raise the queue's depth (not its number of buffers)",
                )
            self._enqueued.append(slot)
            slot.filled = pool.take(core, self.name)
        assert slot.filled is not None
        slot.send(core, _SET, _ENQUE, slot.filled.flag)
        return True

    def deque(
        self,
        dtype: DataType | LocalTensor | None = None,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
        *,
        tensor: LocalTensor | None = None,
    ) -> LocalTensor:
        """Take the oldest enqueued buffer, whole. Its consumer waits until it is filled."""
        core = enter("DeQue")
        wanted = tensor or dtype
        if self._depth == 0:
            require(
                core,
                isinstance(wanted, LocalTensor),
                f"on {self.name}, whose depth is 0, takes the tensor itself",
            )
            assert isinstance(wanted, LocalTensor)
            slot = self._slot_of(core, wanted)
        elif self._enqueued:
            slot = self._enqueued.popleft()
        else:
            self._require_buffers(core)
            raise core.halt(
                "queue-misuse",
                f"DeQue finds {self.name} empty: the card would return a stale tensor at once",
                fix="give every DeQue an EnQue before it, on every path through the kernel",
            )
        assert slot.filled is not None
        flag = slot.filled.flag
        slot.filled.taken = self._depth == 0
        if src_user_pos is not None and dst_user_pos is not None:
            route = _route(core, src_user_pos, dst_user_pos)
            flag = Flag(route.producer, route.consumer, flag.id)
        slot.send(core, _WAIT, _DEQUE, flag)
        if type(wanted) is DataType:
            return whole(slot, wanted, self._position)
        return self._tensor(slot, wanted)

    def free_tensor(self, tensor: LocalTensor) -> None:
        """Give a buffer back. Scalar may allocate it again at once; only the pipes wait."""
        core = enter("FreeTensor")
        slot = tensor.allocation
        if type(slot) is not Slot or slot.queue is not self:
            slot = self._slot_of(core, tensor)
        if slot.freed_at is not None:
            core.report(
                "queue-misuse",
                f"a buffer of {slot.name} is freed twice",
                (slot.freed_at, "freed here"),
                (core.where, "and again here"),
                fix="free each tensor once for each AllocTensor",
            )
            return
        slot.held_at, slot.freed_at = None, core.where
        if self._depth:
            slot.freed = self._free_ids.take(core, slot.name)
        assert slot.freed is not None
        slot.send(core, _SET, _FREE, slot.freed.flag)

    def free_all_event(self) -> None:
        """Await the flags of the freed buffers, so that their IDs can be used elsewhere."""
        self.settle(enter("FreeAllEvent"))

    def has_idle_buffer(self) -> bool:
        return any(slot.held_at is None for slot in self._slots)

    def has_tensor_in_que(self) -> bool:
        return bool(self._enqueued)

    def vacant_in_que(self) -> bool:
        return len(self._enqueued) < self._depth

    def get_tensor_count_in_que(self) -> int:
        return len(self._enqueued)

    def settle(self, core: Core) -> None:
        for slot in self._slots:
            if slot.freed is not None and slot.held_at is None:
                slot.send(core, _WAIT, _SETTLE, slot.freed.flag)
                slot.freed.taken = False
                slot.freed = None

    def report_leaks(self, core: Core) -> None:
        held = [slot.held_at for slot in self._slots if slot.held_at is not None]
        if held:
            core.report(
                "leak",
                f"{self.name} ends with {len(held)} of its {len(self._slots)} buffers not freed",
                *((where, "allocated here") for where in dict.fromkeys(held)),
                fix="give every AllocTensor a FreeTensor",
            )

    def _next_free(self, core: Core) -> Slot:
        slots = self._slots
        for _ in slots:
            slot = slots[self._cursor]
            self._cursor = (self._cursor + 1) % len(slots)
            if slot.held_at is None:
                return slot
        self._require_buffers(core)
        held = dict.fromkeys(slot.held_at for slot in slots if slot.held_at is not None)
        few = {1: "its one buffer is", 2: "both of its buffers are"}
        buffers = few.get(len(slots), f"all {len(slots)} of its buffers are")
        raise core.halt(
            "deadlock",
            f"allocation {self._allocations + 1} from {self.name} can never succeed: "
            f"{buffers} held",
            (core.where, "Scalar waits here for ever"),
            *((where, "allocated here, and not freed since") for where in held),
            fix="call FreeTensor before this allocation, or give the queue more buffers",
        )

    def _require_buffers(self, core: Core) -> None:
        if not self._slots:
            raise no_buffers(core, self)

    def _slot_of(self, core: Core, tensor: LocalTensor) -> Slot:
        """The card goes by the tensor's own buffer, so a twin queue's tensor does as well."""
        slot = tensor.allocation
        if isinstance(slot, Slot) and slot.queue is self:
            return slot
        self._require_buffers(core)
        if isinstance(slot, Slot) and slot.queue.route == self.route:
            return slot
        raise core.halt(
            "queue-misuse",
            f"{core.call} on {self.name} is given a tensor of {slot.name}",
            fix="pass a tensor that came from this queue's AllocTensor",
        )

    def _tensor(self, slot: Slot, wanted: DataType | LocalTensor | None) -> LocalTensor:
        if isinstance(wanted, LocalTensor):
            wanted.allocation, wanted.position = slot, self._position
            wanted.address, wanted.nbytes = slot.start, slot.end - slot.start
            return wanted
        if wanted is None:
            raise TypeError("the call needs the tensor's element type, such as asc.float16")
        return whole(slot, data_type(wanted), self._position)


@public
class TQue(TQueBind):
    """A queue between a position in a core and the copies that serve it."""

    def __init__(self, pos: TPosition = TPosition.VECIN, depth: int = 1) -> None:
        core = enter("TQue")
        space_of(core, pos)
        src, dst = (TPosition[name] for name in core.arch.positions[TPosition(pos).name].queue)
        super().__init__(src, dst, depth)


def no_buffers(core: Core, owner: object) -> BaseException:
    name = core.source.name(owner) or f"this {type(owner).__name__}"
    return core.halt(
        "queue-misuse",
        f"{core.call} on {name}, which InitBuffer has given no memory",
        fix=f"call InitBuffer on {name} first",
    )
