"""One copy instruction, along whichever route the architecture has between its two memories."""

from collections.abc import Sequence

import numpy as np

from aicore_sim.arch.language import REPEAT
from aicore_sim.arch.scalars import wrapped
from aicore_sim.asc.arguments import require
from aicore_sim.asc.copies.atomic import combine
from aicore_sim.asc.copies.padding import Padding
from aicore_sim.asc.enums import CacheRwMode
from aicore_sim.asc.memory.tensor import GlobalTensor, Tensor
from aicore_sim.asc.vector.operands import emit_vector
from aicore_sim.machine.core import Core
from aicore_sim.machine.cores.polling import FlagWrite, undo
from aicore_sim.machine.memory.storage import offsets
from aicore_sim.machine.stream.autosync import Work
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Cost, Kind, Op, VectorWork

_ABSURD = 64
"""A copy of so many times its memory's size has been given junk, and would only waste time."""


def move(
    core: Core,
    dst: Tensor,
    target: Access,
    src: Tensor,
    source: Access,
    hint: str = "",
    padding: Padding | None = None,
) -> None:
    """Decode a copy. `hint` is a likely cause of an overrun on the core's side."""
    route = core.kind.route(source.space, target.space)
    if route is None:
        ends = " to ".join(core.arch.memory_name(each.space) for each in (source, target))
        require(core, False, f"cannot copy from {ends}", "copy through a LocalTensor")
    assert route is not None
    sides = (src, source, False), (dst, target, True)
    own = [side for side in sides if not side[1].in_gm]
    for tensor, access, _ in own:
        tensor.allocation.check_alignment(core, access.base)
    for tensor, access, write in own:
        tensor.allocation.check(core, access, write=write, hint=hint)
        if access.nbytes > _ABSURD * tensor.allocation.memory.size:
            memory = core.arch.memory_name(access.space)
            raise core.halt(
                "out-of-bounds", f"{core.call} moves far more bytes than {memory} holds"
            )
    core.find_tile(tensor.allocation for tensor, _, _ in reversed(own))

    op = Op(Kind.COPY, route.pipe, core.call, core.where, (source,), (target,))
    if isinstance(src, GlobalTensor):
        core.do(_Load(core, op, src, padding).execute)
    elif isinstance(dst, GlobalTensor):
        core.do(_Store(core, op, dst, src).execute)
    else:
        _within_the_core(core, op, src)


class _GmCopy:
    """Its place in GM comes with each execution, from the tensor in `core.immediate`."""

    def __init__(self, access: Access, tensor: GlobalTensor) -> None:
        self._allocation, self._memory = tensor.allocation, tensor.allocation.memory
        self._itemsize = tensor.dtype.size
        self._skipped = access.base - tensor.address
        self._shape = access._replace(base=0)
        self._first, self._last = self._allocation.start, self._allocation.end - self._shape.end

    def _locate(self, core: Core, write: bool) -> Access:
        address = core.immediate.address + self._skipped
        if self._first <= address <= self._last:
            return self._shape.at(address)
        self._allocation.check(core, self._shape.at(address), write=write)
        return self._shape.at(wrapped(address))


class _Load(_GmCopy):
    def __init__(self, core: Core, op: Op, src: GlobalTensor, padding: Padding | None) -> None:
        super().__init__(op.reads[0], src)
        op = op._replace(reads=(self._shape,), bypass_l2=bool(src.bypass_l2 & CacheRwMode.READ))
        self._work, self._padding = core.device.footprints.add(op), padding
        (self._target,) = op.writes

    def execute(self, core: Core) -> None:
        source = self._locate(core, False)
        hidden: Sequence[FlagWrite] = core.polling.before_read(source)
        core.sync.emit_copy(self._work, source.base, core.tile)
        core.polling.place_read(core.last_position)
        if hidden or core.device.dirty_lines:
            core.scalar.cache.before_gm_read(source, hidden)
        if not core.values:
            return
        data, tags = self._allocation.load(core, source, self._itemsize)
        if hidden:
            data = undo(hidden, data, offsets(source))
        if self._padding is not None:
            data, tags = self._padding.apply(core, data, tags)
        core.memories[self._target.space].store(self._target, data, tags)


class _Store(_GmCopy):
    def __init__(self, core: Core, op: Op, dst: GlobalTensor, src: Tensor) -> None:
        super().__init__(op.writes[0], dst)
        bypass_l2 = bool(dst.bypass_l2 & CacheRwMode.WRITE)
        self._op = op._replace(writes=(self._shape,), bypass_l2=bypass_l2)
        self._buffer, (self._source,) = src.allocation, op.reads
        self._variants: dict[tuple[bool, bool], Work] = {}

    def execute(self, core: Core) -> None:
        target, memory, atomic = self._locate(core, True), self._memory, core.atomic
        redundant = False
        if core.values:
            data, tags = self._buffer.load(core, self._source, self._itemsize)
            if core.device.hosted and memory.stored and atomic is None:
                redundant = np.array_equal(memory.load(target)[0], data)
        variant = atomic is not None, redundant
        if (work := self._variants.get(variant)) is None:
            op = self._op._replace(atomic=atomic is not None, redundant=redundant)
            work = self._variants[variant] = core.device.footprints.add(op)
        core.sync.emit_copy(work, target.base, core.tile)
        core.polling.before_write(work.pipe, memory, target)
        if not core.values:
            memory.skipped = True
            return
        if atomic is not None:
            data, tags = combine(core, atomic, self._allocation, target, data, tags)
        memory.store(target, data, tags)


def _within_the_core(core: Core, op: Op, src: Tensor) -> None:
    (source,), (target,), buffer, itemsize = op.reads, op.writes, src.allocation, src.dtype.size

    def compute(core: Core) -> None:
        core.memories[target.space].store(target, *buffer.load(core, source, itemsize))

    if core.arch.pipes[op.pipe].unit == "vector":
        repeats = source.count * -(-source.length // REPEAT)
        work = VectorWork(Cost.SIMPLE, itemsize, repeats, (Walk(source.base),), Walk(target.base))
        emit_vector(core, op._replace(kind=Kind.VECTOR, work=work), compute)
        return
    copy = core.device.footprints.add(op)
    core.do(lambda core: core.sync.emit_copy(copy, 0, core.tile))
    if core.values:
        core.do(compute)
