"""A named stretch of memory with bounds: a UB buffer or a GM argument."""

from typing import TYPE_CHECKING

import numpy as np

from aicore_sim.arch.language import BLOCK
from aicore_sim.machine.memory.storage import FRESH, Bytes, Memory, offsets
from aicore_sim.machine.memory.taint import Origin
from aicore_sim.program.access import UB, Access
from aicore_sim.program.op import Location
from aicore_sim.report.finding import describe_elements

if TYPE_CHECKING:
    from aicore_sim.machine.core import Core


class Allocation:
    """Every tensor is a view of one. Each access is checked against it, then done regardless."""

    __slots__ = ("end", "freed_at", "memory", "name", "start", "tile", "user_tag")

    def __init__(self, memory: Memory, name: str, start: int, nbytes: int) -> None:
        self.memory = memory
        self.name = name
        self.start = start
        self.end = start + nbytes
        self.user_tag = 0
        self.freed_at: Location | None = None
        """Set while a queue's buffer is free after use."""
        self.tile: int | None = None
        """For a queue's buffer, how many allocations from that queue came before its latest."""

    def check(self, core: "Core", access: Access, *, write: bool, hint: str = "") -> None:
        """Report what is wrong with an access. `hint` is a likely cause of an overrun."""
        _, base, length, stride, count, _ = access
        if self.freed_at is not None:
            self.report_use_after_free(core)
        if base < self.start or base + (count - 1) * stride + length > self.end:
            self._overrun(core, access, write, hint)

    def load(self, core: "Core", access: Access, itemsize: int) -> tuple[Bytes, Bytes | None]:
        """The bytes and their tags. Bytes never written or out of bounds get this line's tag."""
        data, tags = self.memory.load(access)
        _, base, length, stride, count, _ = access
        if base < self.start or base + (count - 1) * stride + length > self.end:
            tags = np.zeros(len(data), np.uint8) if tags is None else tags.copy()
            index = offsets(access)
            summary = self._describe_overrun(core, access, "reads")
            origin = Origin("out-of-bounds", summary, core.where, "", self._fix(), core.index)
            tags[(index < self.start) | (index >= self.end)] = core.origins.tag(origin, self.name)
        if tags is not None and (fresh := tags == FRESH).any():
            elements = (offsets(access)[fresh] - self.start) // itemsize
            tags = np.where(fresh, self.fresh_tag(core, elements.min(), elements.max()), tags)
        return data, tags

    def fresh_tag(self, core: "Core", first: int, last: int) -> int:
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

    def report_use_after_free(self, core: "Core") -> None:
        assert self.freed_at is not None
        core.report(
            "use-after-free",
            f"{core.call} uses a buffer of {self.name} after FreeTensor",
            (self.freed_at, "freed here, so the next tile may overwrite it"),
            (core.where, "used here"),
            fix="move FreeTensor after the tensor's last use",
            cause=self.freed_at,
        )

    def check_alignment(self, core: "Core", base: int, alignment: int = BLOCK) -> None:
        if self.memory.space != UB or base % alignment == 0:
            return
        core.report(
            "misaligned",
            f"{core.call} starts {base - self.start} bytes into {self.name}, "
            f"at a UB address that is not a multiple of {alignment}",
            (core.where, f"UB {base:#06x}"),
            fix=f"start the tensor on a {alignment}-byte boundary; "
            "a length may be unaligned, but a UB address may not",
        )

    def _overrun(self, core: "Core", access: Access, write: bool, hint: str) -> None:
        summary = self._describe_overrun(core, access, "writes" if write else "reads")
        harmful = write
        if access.space == UB:
            if access.base < 0 or access.end > self.memory.size:
                summary += ", and outside UB"
                harmful = True
            elif write:
                victim = self._victim(core, access)
                summary += f", into {victim or 'unused UB'}"
                harmful = victim is not None
        core.report(
            "out-of-bounds",
            summary,
            fix=hint or self._fix(),
            severity="error" if harmful else "warning",
        )

    def _victim(self, core: "Core", access: Access) -> str | None:
        """The first other buffer that a write past this one's bounds lands in."""
        index = offsets(access)
        spilt = index[(index < self.start) | (index >= self.end)]
        for buffer in core.live_buffers:
            if ((spilt >= buffer.address) & (spilt < buffer.address + buffer.nbytes)).any():
                return buffer.name if buffer.name != self.name else f"another buffer of {self.name}"
        return None

    def _describe_overrun(self, core: "Core", access: Access, verb: str) -> str:
        if access.base < self.start:
            offset = access.base - self.start
            place = f"byte offset {offset}"
            if access.space != UB:
                itemsize = core.device.gm.regions[access.space].itemsize
                place = f"element {offset // itemsize} ({place})"
            return f"{core.call} {verb} at {place}, before the start of {self.name}"
        return (
            f"{core.call} {verb} up to {access.end - self.end} bytes past the end of "
            f"{self.name} ({self.end - self.start} bytes)"
        )

    def _fix(self) -> str:
        if self.memory.space == UB:
            return "check the count, mask and strides against the buffer's size"
        return "check the offset for overflow, and move only what is left of the last tile"
