"""One copy instruction of the Cube core, from one layout to another."""

from collections.abc import Callable
from functools import partial

import numpy as np

from aicore_sim.arch.scalars import wrapped
from aicore_sim.asc.arguments import forbid, require
from aicore_sim.asc.atomics import combine
from aicore_sim.asc.cube.layout import Layout, Tagged
from aicore_sim.asc.enums import CacheRwMode
from aicore_sim.asc.memory.tensor import GlobalTensor, Tensor
from aicore_sim.machine.core import Core, Step
from aicore_sim.machine.cores.polling import undo
from aicore_sim.machine.memory.storage import Bytes, offsets
from aicore_sim.machine.stream.autosync import Work
from aicore_sim.program.access import Access
from aicore_sim.program.op import CopyWork, Kind, Op

Convert = Callable[[Core, Bytes, Bytes | None], Tagged]
"""From the source's bytes and tags, in its layout's shape, to the target's, in its order."""

_ABSURD = 64
"""A copy of so many times its memory's size has been given junk, and would only waste time."""


def rearranging(rearrange: Callable[[Bytes], Bytes]) -> Convert:
    """A conversion that only moves bytes or pads with zeros, so that tags go the same way."""
    return lambda core, data, tags: (rearrange(data), None if tags is None else rearrange(tags))


def check(core: Core, layout: Layout, *, write: bool, hint: str = "", alignment: int = 0) -> None:
    """Report what is wrong with an operand in one of the core's own memories."""
    buffer = layout.allocation
    if layout.nbytes > _ABSURD * buffer.memory.size:
        memory = core.arch.memory_name(layout.space)
        raise core.halt("out-of-bounds", f"{core.call} moves far more bytes than {memory} holds")
    buffer.check_alignment(core, layout.base - layout.offset, alignment)
    buffer.check(core, layout.access, write=write, hint=hint)


def forbid_overlap(core: Core, target: Layout, fix: str) -> None:
    """The hardware writes pieces that overlap in any order, and gives no error."""
    if target.overlaps_itself():
        forbid(core, f"writes some bytes of {target.allocation.name} twice, in no set order", fix)


def move(
    core: Core,
    dst: Tensor,
    target: Layout,
    src: Tensor,
    source: Layout,
    work: CopyWork | None,
    convert: Convert | None = None,
    *,
    tables: tuple[Access, ...] = (),
    hint: str = "",
) -> None:
    """Decode a copy. Without `convert`, the two layouts have one shape.

    `tables` are what `convert` reads besides, and `hint` is a likely cause of an overrun.
    """
    core.do(prepare(core, dst, target, src, source, work, convert, tables=tables, hint=hint))


def prepare(
    core: Core,
    dst: Tensor,
    target: Layout,
    src: Tensor,
    source: Layout,
    work: CopyWork | None,
    convert: Convert | None = None,
    *,
    tables: tuple[Access, ...] = (),
    hint: str = "",
) -> Step:
    """Check a copy, and give the step that executes it."""
    route = core.kind.route(source.space, target.space)
    ends = " to ".join(core.arch.memory_name(each.space) for each in (source, target))
    require(core, route is not None, f"cannot copy from {ends}")
    assert route is not None
    own = [layout for layout in (source, target) if layout.space < 0]
    for layout in own:
        check(core, layout, write=layout is target, hint=hint)
    core.find_tile(layout.allocation for layout in reversed(own))

    reads, writes = (source.access, *tables), (target.access,)
    op = Op(Kind.COPY, route.pipe, core.call, core.where, reads, writes, work)
    if isinstance(src, GlobalTensor):
        op = op._replace(bypass_l2=bool(src.bypass_l2 & CacheRwMode.READ))
        return _Copy(core, op, target, source, convert).from_gm
    if isinstance(dst, GlobalTensor):
        op = op._replace(bypass_l2=bool(dst.bypass_l2 & CacheRwMode.WRITE))
        return _Copy(core, op, target, source, convert).to_gm
    return _Copy(core, op, target, source, convert).within_the_core


class _Copy:
    """Its place in GM comes with each execution, from the tensor in `core.immediate`."""

    def __init__(
        self, core: Core, op: Op, target: Layout, source: Layout, convert: Convert | None
    ) -> None:
        self._op, self._target, self._source, self._convert = op, target, source, convert
        self._work = core.device.footprints.add(op)
        self._atomic_work: Work | None = None

    def within_the_core(self, core: Core) -> None:
        core.sync.emit_copy(self._work, 0, core.tile)
        if core.values:
            self._carry(core, 0, 0)

    def from_gm(self, core: Core) -> None:
        source = self._source
        address = _address(core, source, write=False)
        access = source.access.at(address)
        hidden = core.polling.before_read(access)
        core.sync.emit_copy(self._work, address, core.tile)
        core.polling.place_read(core.last_position)
        if hidden or core.device.dirty_lines:
            core.scalar.cache.before_gm_read(access, hidden)
        if core.values and hidden:
            data, tags = source.load(core, address)
            data = undo(hidden, data.ravel(), offsets(source.in_order.at(address)))
            self._target.store(core, *self._converted(core, data.reshape(source.shape), tags))
        elif core.values:
            self._carry(core, 0, address)

    def to_gm(self, core: Core) -> None:
        target, work = self._target, self._work
        address, memory = _address(core, target, write=True), target.allocation.memory
        if core.atomic is not None:
            work = self._atomic_work or core.device.footprints.add(self._op._replace(atomic=True))
            self._atomic_work = work
        core.sync.emit_copy(work, address, core.tile)
        core.polling.before_write(work.pipe, memory, target.access.at(address))
        if not core.values:
            memory.skipped = True
        elif core.atomic is None:
            self._carry(core, address, 0)
        else:
            data, tags = self._converted(core, *self._source.load(core))
            flat, access = None if tags is None else tags.ravel(), target.in_order.at(address)
            sums = combine(core, core.atomic, target.allocation, access, data.ravel(), flat)
            target.store(core, *sums, address)

    def _carry(self, core: Core, to: int, from_: int) -> None:
        self._target.store(core, *self._converted(core, *self._source.load(core, from_)), to)

    def _converted(self, core: Core, data: Bytes, tags: Bytes | None) -> Tagged:
        if self._convert is None:
            return data, tags
        if core.traced:
            core.note_feeds(partial(self._source_of, core, self._convert))
        return self._convert(core, data, tags)

    def _source_of(self, core: Core, convert: Convert, element: int) -> list[int]:
        """The element that one of the target's comes from, or none if it is padding.

        A conversion passes tags on as it does values, so the elements' numbers are sent through it
        as tags, seven bits at a time.
        """
        source, found = self._source, 0
        numbers = np.arange(source.nbytes).reshape(source.shape) // source.itemsize
        for shift in range(0, source.nbytes.bit_length(), 7):
            digits = ((numbers >> shift & 127) + 1).astype(np.uint8)
            _, tags = convert(core, np.zeros(source.shape, np.uint8), digits)
            digit = 0 if tags is None else int(tags.flat[element * self._target.dtype.bits // 8])
            if not 1 <= digit <= 128:
                return []
            found |= digit - 1 << shift
        return [2 * found + element % 2 if source.dtype.bits == 4 else found]


def _address(core: Core, layout: Layout, *, write: bool) -> int:
    """Where a layout in GM begins this time."""
    address: int = core.immediate.address + layout.offset
    if address in layout.inside:
        return address
    layout.allocation.check(core, layout.access.at(address), write=write)
    return wrapped(address)
