"""A named stretch of memory with bounds: a core's buffer or a GM argument."""

import sys

import numpy as np

from aicore_sim.base.tensor_names import is_workspace
from aicore_sim.machine.memory.storage import FRESH, Bytes, Memory, offsets
from aicore_sim.machine.memory.taint import Origin, Origins
from aicore_sim.machine.stream.recorder import Recorder
from aicore_sim.program.access import Access
from aicore_sim.program.op import Location
from aicore_sim.program.stream import NO_TILE, Buffer, Region
from aicore_sim.report.faults import Fault, Span
from aicore_sim.report.finding import describe_elements


class MemoryUser(Recorder):
    """A core, with what is needed to carry out and to explain its accesses."""

    memories: dict[int, Memory]
    """Its own, by space."""
    live_buffers: list[Buffer]
    regions: list[Region]
    origins: Origins
    scalar_stores: dict[tuple[int, int], tuple[int, bytes]] | None
    """By space and address in GM, who wrote what last. Kept only where cores may repeat a store."""
    values: bool
    """False in a timing-only run."""


class Allocation:
    """Every tensor is a view of one. Each access is checked against it, then done regardless."""

    __slots__ = (
        "end", "extent", "freed_at", "memory", "name", "spilt_to", "start", "tile", "user_tag",
    )  # fmt: skip

    def __init__(self, memory: Memory, name: str, start: int, nbytes: int) -> None:
        self.memory = memory
        self.name = name
        self.start = start
        self.end = start + nbytes
        self.spilt_to = self.end
        """How far its writes have run on into memory that no buffer has."""
        self.extent = sys.intern(f"{name} {memory.space} {start} {nbytes}")
        """Equal for the buffers that stand for each other on different cores."""
        self.user_tag = 0
        self.freed_at: Location | None = None
        """Set while a queue's buffer is free after use."""
        self.tile = NO_TILE
        """For a queue's buffer, how many allocations from that queue came before its latest."""

    def check(
        self,
        core: MemoryUser,
        access: Access,
        *,
        write: bool,
        hint: str = "",
        by_scalar: bool = False,
    ) -> None:
        """Report what is wrong with an access. `hint` is a likely cause of an overrun."""
        _, base, length, stride, count, _ = access
        if self.freed_at is not None:
            self.report_use_after_free(core, forgiven=by_scalar and not write)
        if base < self.start or base + (count - 1) * stride + length > self.end:
            self._overrun(core, access, write, hint)

    def load(self, core: MemoryUser, access: Access, itemsize: int) -> tuple[Bytes, Bytes | None]:
        """The bytes and their tags. Bytes never written or out of bounds get this line's tag.

        They come from `core`'s memory, so a call that one core has decoded serves the others.
        """
        space, base, length, stride, count, _ = access
        data, tags = core.memories.get(space, self.memory).load(access)
        if base < self.start or base + (count - 1) * stride + length > self.end:
            tags = np.zeros(len(data), np.uint8) if tags is None else tags.copy()
            index = offsets(access)
            summary = self._describe_overrun(core, access, "reads")
            origin = Origin("out-of-bounds", summary, core.where, "", self._fix(), core.index)
            # What it has itself written past its end is still there to be read back.
            beyond = (index >= self.spilt_to) | ((index >= self.end) & (tags == FRESH))
            tags[(index < self.start) | beyond] = core.origins.tag(origin, self.name)
        if tags is not None and (fresh := tags == FRESH).any():
            elements = (offsets(access)[fresh] - self.start) // itemsize
            tags = np.where(fresh, self.fresh_tag(core, elements.min(), elements.max()), tags)
        return data, tags

    def fresh_tag(self, core: MemoryUser, first: int, last: int) -> int:
        """The tag for elements that the current call reads before anything has written them."""
        origin = Origin(
            "uninitialized",
            f"{describe_elements(first, last)} of {self.name} "
            f"{'is' if first == last else 'are'} read before anything has written there",
            core.where,
            f"{core.call} reads the junk",
            "write those elements first, or leave them out of the count or mask",
            core.index,
        )
        return core.origins.tag(origin, self.name)

    def report_use_after_free(self, core: MemoryUser, *, forgiven: bool = False) -> None:
        """A read by Scalar is forgiven: it has its value before the next tile's load is issued."""
        assert self.freed_at is not None
        core.report(
            "use-after-free",
            f"{core.call} uses a buffer of {self.name} after FreeTensor",
            (self.freed_at, "freed here, so the next tile may overwrite it"),
            (core.where, "used here"),
            fix="move FreeTensor after the tensor's last use",
            severity="warning" if forgiven else "error",
            cause=self.freed_at,
        )

    def check_alignment(self, core: MemoryUser, base: int, alignment: int | None = None) -> None:
        """By default it is the memory's own. GM has none."""
        memory = core.arch.memories.get(self.memory.space)
        if memory is None or base % (alignment := alignment or memory.alignment) == 0:
            return
        fault = core.journal.add(
            "misaligned",
            f"{core.call} starts {base - self.start} bytes into {self.name}, "
            f"at a {memory.name} address that is not a multiple of {alignment}",
            (core.where, f"{memory.name} {base:#06x}"),
            fix=f"start the tensor on a {alignment}-byte boundary; "
            f"a length may be unaligned, but a {memory.name} address may not",
            core=core.index,
        )
        fault.subject = fault.subject or f"{self.name} + {base - self.start}"

    def _overrun(self, core: MemoryUser, access: Access, write: bool, hint: str) -> None:
        summary = self._describe_overrun(core, access, "writes" if write else "reads")
        harmful, victim = write, None
        if not access.in_gm:
            memory = core.arch.memory_name(access.space)
            if access.base < 0 or access.end > self.memory.size:
                summary += f", and outside {memory}"
                harmful = True
            elif write:
                victim = self._victim(core, access)
                summary += f", into {victim or f'unused {memory}'}"
                harmful = victim is not None
                if not harmful:
                    self.spilt_to = max(self.spilt_to, access.end)
        fault = core.journal.add(
            "out-of-bounds",
            summary,
            (core.where, ""),
            fix=hint or self._fix(),
            core=core.index,
            severity="error" if harmful else "warning",
            cause=(core.where, self.name),
        )
        fault.corrupts |= write and harmful and not access.in_gm
        if victim and access.base >= self.start:
            spill = Span(access.space, self.end, access.end)
            fault.spills[access.base] = max(spill, fault.spills.get(access.base, spill))
        elif harmful:
            fault.fatal = True
        self._add_evidence(fault, core, access)

    def _add_evidence(self, fault: Fault, core: MemoryUser, access: Access) -> None:
        """Say where an overrun lands, and how much room it would need."""
        fault.subject = self.name
        if access.base < self.start:
            fault.spans.add(Span(access.space, access.base, self.start))
            return
        fault.spans.add(Span(access.space, self.end, access.end))
        if access.in_gm:
            excess = (access.end - self.end) // core.regions[access.space].itemsize
            fault.excess = max(fault.excess, excess)
        elif access.end - self.start > fault.needed:
            own = self.name, self.start
            buffers = (each for each in core.live_buffers if (each.name, each.address) == own)
            fault.buffer, fault.needed = next(buffers, None), access.end - self.start

    def _victim(self, core: MemoryUser, access: Access) -> str | None:
        """The first other buffer that a write past this one's bounds lands in."""
        index = offsets(access)
        spilt = index[(index < self.start) | (index >= self.end)]
        for buffer in core.live_buffers:
            inside = (spilt >= buffer.address) & (spilt < buffer.address + buffer.nbytes)
            if buffer.space == access.space and inside.any():
                return buffer.name if buffer.name != self.name else f"another buffer of {self.name}"
        return None

    def _describe_overrun(self, core: MemoryUser, access: Access, verb: str) -> str:
        if access.base < self.start:
            offset = access.base - self.start
            place = f"byte offset {offset}"
            if access.in_gm:
                itemsize = core.regions[access.space].itemsize
                place = f"element {offset // itemsize} ({place})"
            return f"{core.call} {verb} at {place}, before the start of {self.name}"
        return (
            f"{core.call} {verb} up to {access.end - self.end} bytes past the end of "
            f"{self.name} ({self.end - self.start} bytes)"
        )

    def _fix(self) -> str:
        if self.memory.space < 0:
            return "check the count, mask and strides against the buffer's size"
        if is_workspace(self.name):
            return (
                "check the offset, and that the size includes GetLibApiWorkSpaceSize(), "
                "since the kernel's part of the workspace begins after the system's"
            )
        return "check the offset for overflow, and move only what is left of the last tile"
