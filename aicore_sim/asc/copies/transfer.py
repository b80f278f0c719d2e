"""One copy instruction, along whichever route the architecture has between its two memories."""

from collections.abc import Sequence

import numpy as np

from aicore_sim.arch.language import BLOCK, REPEAT
from aicore_sim.arch.scalars import wrapped
from aicore_sim.asc.arguments import require
from aicore_sim.asc.atomics import combine
from aicore_sim.asc.copies.padding import Padding
from aicore_sim.asc.enums import CacheRwMode
from aicore_sim.asc.memory.tensor import GlobalTensor, Tensor
from aicore_sim.asc.vector.operands import emit_vector
from aicore_sim.machine.core import Core
from aicore_sim.machine.cores.polling import FlagWrite, undo
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import FRESH, Bytes, Memory, offsets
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
        core.do(_Load(core, op, dst, src, padding).execute)
    elif isinstance(dst, GlobalTensor):
        core.do(_Store(core, op, dst, src).execute)
    else:
        _within_the_core(core, op, dst, src)


class _GmCopy:
    """Its place in GM comes with each execution, from the tensor in `core.immediate`."""

    def __init__(
        self, core: Core, access: Access, tensor: GlobalTensor, own: Access, buffer: Allocation
    ) -> None:
        self._allocation, self._memory = tensor.allocation, tensor.allocation.memory
        self._dtype, self._itemsize, self._buffer = tensor.dtype, tensor.dtype.size, buffer
        self._skipped = access.base - tensor.address
        self._shape = access._replace(base=0)
        self._alignment = self._itemsize if core.call == "DataCopy" else 1
        last = self._allocation.end - self._shape.end
        self._inside = range(self._allocation.start, last + 1, self._alignment)
        """The addresses at which it is in bounds and aligned."""
        fits = max(buffer.start, 0) <= own.base and own.end <= min(buffer.end, buffer.memory.size)
        self._plain = fits and own.count == 1 and own.length == access.length and not core.traced
        """It is one row, with no padding, and in bounds on the core's side."""

    def _check_address(self, core: Core, address: int, write: bool) -> int:
        if address % self._alignment:
            core.report(
                "misaligned",
                f"DataCopy starts {address} bytes into {self._allocation.name}, which is not a "
                f"multiple of its elements' {self._alignment} bytes",
                fix="start on a whole element, or use DataCopyPad, which takes any address in GM",
            )
        self._allocation.check(core, self._shape.at(address), write=write)
        return wrapped(address)


class _Load(_GmCopy):
    def __init__(
        self, core: Core, op: Op, dst: Tensor, src: GlobalTensor, padding: Padding | None
    ) -> None:
        super().__init__(core, op.reads[0], src, op.writes[0], dst.allocation)
        op = op._replace(reads=(self._shape,), bypass_l2=bool(src.bypass_l2 & CacheRwMode.READ))
        self._work, self._padding = core.device.footprints.add(op), padding
        (self._target,) = op.writes
        if padding and padding.left:
            core.device.gm.padded_on_the_left.add(op)

    def execute(self, core: Core) -> None:
        address = core.immediate.address + self._skipped
        if not (inside := address in self._inside):
            address = self._check_address(core, address, False)
        source, (space, base, length, _, _, _) = self._shape.at(address), self._target
        hidden: Sequence[FlagWrite] = core.polling.before_read(source)
        core.sync.emit_copy(self._work, address, core.tile)
        core.polling.place_read(core.last_position)
        if hidden or core.device.dirty_lines:
            core.scalar.cache.before_gm_read(source, hidden)
        plain = self._plain and inside and not hidden
        if not core.values or (
            plain and core.memories[space].copy_clean(base, self._memory, address, length)
        ):
            return
        data, tags = self._allocation.load(core, source, self._itemsize)
        if hidden:
            data = undo(hidden, data, offsets(source))
        if self._padding is not None:
            data, tags = self._padding.apply(core, data, tags)
        core.memories[space].store(self._target, data, tags)
        if core.traced:
            feeds = self._padding.feeds if self._padding else None
            core.note_read(self._allocation, (source,), self._dtype, feeds)
            core.note_write(self._buffer, (self._target,), self._dtype, True)


class _Store(_GmCopy):
    def __init__(self, core: Core, op: Op, dst: GlobalTensor, src: Tensor) -> None:
        super().__init__(core, op.writes[0], dst, op.reads[0], src.allocation)
        bypass_l2 = bool(dst.bypass_l2 & CacheRwMode.WRITE)
        self._op = op._replace(writes=(self._shape,), bypass_l2=bypass_l2)
        (self._source,) = op.reads
        self._variants: dict[tuple[bool, range | None], Work] = {}

    def execute(self, core: Core) -> None:
        address = core.immediate.address + self._skipped
        if not (inside := address in self._inside):
            address = self._check_address(core, address, True)
        target, memory, atomic = self._shape.at(address), self._memory, core.atomic
        space, base, length, _, _, _ = self._source
        changes = None
        if core.device.hosted and core.values and memory.stored and atomic is None:
            changes = _changes(memory, target, core.memories[space].load(self._source)[0])
        variant = atomic is not None, changes
        if (work := self._variants.get(variant)) is None:
            op = self._op._replace(atomic=atomic is not None, changes=changes)
            work = self._variants[variant] = core.device.footprints.add(op)
        core.sync.emit_copy(work, target.base, core.tile)
        core.polling.before_write(work.pipe, memory, target)
        if not core.values:
            memory.skipped = True
            return
        plain = self._plain and inside and atomic is None
        if plain and memory.copy_clean(address, core.memories[space], base, length):
            return
        data, tags = self._buffer.load(core, self._source, self._itemsize)
        if core.traced:
            core.note_read(self._buffer, (self._source,), self._dtype)
        if atomic is not None:
            data, tags = combine(core, atomic, self._allocation, target, data, tags)
        memory.store(target, data, tags)
        if core.traced:
            core.note_write(self._allocation, (target,), self._dtype, True)


def _changes(memory: Memory, target: Access, new: Bytes) -> range | None:
    """The value of `Op.changes`. It is None unless a good part of the store is a repeat."""
    old, tags = memory.load(target)
    written = np.ones(len(old), np.bool_) if tags is None else tags != FRESH
    changed = written & (old != new)
    if not changed.any():
        return range(0) if written.any() else None
    first, last = int(changed.argmax()), len(changed) - 1 - int(changed[::-1].argmax())
    if np.count_nonzero(written[:first]) + np.count_nonzero(written[last + 1 :]) < BLOCK:
        return None
    places = offsets(target) - target.base
    return range(places[first], places[last] + 1)


def _within_the_core(core: Core, op: Op, dst: Tensor, src: Tensor) -> None:
    written, dtype = dst.allocation, src.dtype
    (source,), (target,), buffer, itemsize = op.reads, op.writes, src.allocation, src.dtype.size

    def compute(core: Core) -> None:
        if core.traced:
            core.note_read(buffer, (source,), dtype)
        core.memories[target.space].store(target, *buffer.load(core, source, itemsize))
        if core.traced:
            core.note_write(written, (target,), dtype, True)

    if core.arch.pipes[op.pipe].unit == "vector":
        repeats = source.count * -(-source.length // REPEAT)
        work = VectorWork(Cost.SIMPLE, itemsize, repeats, (Walk(source.base),), Walk(target.base))
        emit_vector(core, op._replace(kind=Kind.VECTOR, work=work), compute)
        return
    copy = core.device.footprints.add(op)
    core.do(lambda core: core.sync.emit_copy(copy, 0, core.tile))
    if core.values:
        core.do(compute)
