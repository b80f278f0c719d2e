"""The operands of a vector instruction, and how the instruction joins the stream."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.arguments import require
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import UB, Core, Feeds, Step
from aicore_sim.machine.memory.storage import Bytes, offsets
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Cost, Kind, Op, VectorWork

Array = NDArray[Any]
Tagged = tuple[Array, Bytes | None]
"""Values, and a tag for each unless all are clean."""


_WORTH_AN_INDEX = 4
"""The uses after which a strided or masked operand is worth listing element by element."""


@dataclass(eq=False)
class _Scattered:
    places: NDArray[np.intp]
    """Of each element, in all of UB."""


class Operand:
    """The elements of one tensor that one instruction reads or writes, on whichever core."""

    __slots__ = (
        *("_scattered", "_uses", "accesses", "allocation"),
        *("dtype", "feeds", "shown_as", "walk"),
    )

    def __init__(self, tensor: LocalTensor, accesses: tuple[Access, ...], walk: Walk) -> None:
        self.allocation = tensor.allocation
        self.dtype = self.shown_as = tensor.dtype
        self.feeds: Feeds | None = None
        """Only the debugger uses these two."""
        self.accesses = accesses
        self.walk = walk
        self._uses = 0
        self._scattered: _Scattered | None = None

    def check(self, core: Core, *, write: bool, alignment: int = BLOCK) -> None:
        allocation = self.allocation
        if allocation.memory.space != UB:
            memory = core.arch.memory_name(allocation.memory.space)
            require(core, False, f"works in UB, but {allocation.name} is in {memory}")
        for access in self.accesses:
            allocation.check(core, access, write=write)
        allocation.check_alignment(core, self.walk.address, alignment)

    def load(self, core: Core) -> Tagged:
        """The values may be a view of UB."""
        if (values := core.ub.clean_views.get(self)) is not None:
            return values, None
        if self._scattered and (ub := core.ub.clean_views.get(self._scattered)) is not None:
            return ub.take(self._scattered.places), None
        if core.traced:
            core.note_read(self.allocation, self.accesses, self.shown_as, self.feeds)
        size = self.dtype.size
        if len(self.accesses) == 1:
            data, tags = self.allocation.load(core, self.accesses[0], size)
        else:
            parts = [self.allocation.load(core, access, size) for access in self.accesses]
            data = np.concatenate([part for part, _ in parts])
            tags = None
            if any(marks is not None for _, marks in parts):
                tags = np.concatenate([np.zeros_like(p) if m is None else m for p, m in parts])
        if tags is None:
            self._remember_clean(core)
        else:
            tags = np.maximum.reduce([tags[byte::size] for byte in range(size)])
        if self.dtype.bits == 4:  # two to a byte, the low half first
            data = np.stack([data & 15, data >> 4], axis=1).ravel()
            tags = None if tags is None else tags.repeat(2)
        return data.view(self.dtype.numpy), tags

    def load_if_clean(self, core: Core) -> Array | None:
        """None if it has junk or is out of bounds, or if the debugger must see the read."""
        if self in core.ub.clean_views or self._scattered in core.ub.clean_views:
            return self.load(core)[0]
        if core.traced or not self._is_inside(core):
            return None
        is_clean = all(core.ub.load(access)[1] is None for access in self.accesses)
        return self.load(core)[0] if is_clean else None

    def store(self, core: Core, values: Array, tags: Bytes | None = None) -> None:
        """`values` must be of this operand's type, one for each active lane."""
        if tags is None and (target := core.ub.clean_views.get(self)) is not None:
            alike = values.ndim == 1 and values.dtype is target.dtype
            target[...] = values if alike else values.ravel().view(target.dtype)
            return
        scattered = None if tags is not None else self._scattered
        if scattered and (ub := core.ub.clean_views.get(scattered)) is not None:
            ub[scattered.places] = values.ravel().view(ub.dtype)
            return
        data = values.ravel().view(np.uint8)
        if self.dtype.bits == 4:
            data = (data[::2] & 15 | data[1::2] << 4).astype(np.uint8)
            tags = None if tags is None else np.maximum(tags[::2], tags[1::2])
        if tags is not None:
            tags = np.repeat(tags, self.dtype.size)
        start, several = 0, len(self.accesses) > 1
        data = data.copy() if several else data
        for access in self.accesses:
            part = slice(start, start := start + access.nbytes) if several else slice(None)
            core.ub.store(access, data[part], None if tags is None else tags[part])
        if core.traced:
            core.note_write(self.allocation, self.accesses, self.shown_as, False)
        if tags is None:
            self._remember_clean(core)

    def _is_inside(self, core: Core) -> bool:
        first, last = max(self.allocation.start, 0), min(self.allocation.end, core.ub.size)
        return all(first <= access.base and access.end <= last for access in self.accesses)

    def _remember_clean(self, core: Core) -> None:
        """Until UB is next given junk, elements that are in bounds need no look at their tags."""
        if core.traced or self.dtype.bits == 4 or not self._is_inside(core):
            return
        accesses, size, ub = self.accesses, self.dtype.size, core.ub
        (_, base, length, stride, count, runs), *others = accesses
        if not others and not runs and (count == 1 or stride == length):
            ub.remember_clean(self, ub.data[base : base + length * count].view(self.dtype.numpy))
            return
        self._uses += 1
        if self._uses == _WORTH_AN_INDEX:
            starts = np.concatenate([offsets(access) for access in accesses])[::size]
            self._scattered = None if (starts % size).any() else _Scattered(starts // size)
        if self._scattered:
            ub.remember_clean(self._scattered, ub.data.view(self.dtype.numpy))


def issue(
    core: Core,
    cost: Cost,
    width: int,
    repeats: int,
    dst: Operand | None,
    sources: Sequence[Operand],
    compute: Step | None = None,
    *,
    dst_alignment: int = BLOCK,
) -> None:
    """Check an instruction and add it to the stream. `compute` runs if it has values to compute."""
    for source in sources:
        source.check(core, write=False)
    if dst is not None:
        dst.check(core, write=True, alignment=dst_alignment)
    core.find_tile(each.allocation for each in (*sources, dst) if each is not None)
    reads = tuple(access for source in sources for access in source.accesses)
    walks = tuple(source.walk for source in sources)
    writes, walk = ((), None) if dst is None else (dst.accesses, dst.walk)
    work = VectorWork(cost, width, repeats, walks, walk, core.counted)
    core.counted = False
    op = Op(Kind.VECTOR, core.pipe("V"), core.call, core.where, reads, writes, work)
    emit_vector(core, op, compute if repeats > 0 else None)


def emit_vector(core: Core, op: Op, compute: Step | None) -> None:
    work = core.device.footprints.add(op)
    barrier = core.table.row(Op(Kind.BARRIER, op.pipe, "PipeBarrier", op.where, automatic=True))
    core.do(lambda core: core.sync.emit_vector(work, barrier, core.tile))
    if compute is not None and core.values:
        core.do(compute)


def worst(*tags: Bytes | None) -> Bytes | None:
    """The tags of a result whose every lane depends on that lane of each source."""
    found = [marks for marks in tags if marks is not None]
    return np.maximum.reduce(found) if found else None
