"""Raw pointers. The build turns what a kernel does through them into GetValue and SetValue."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.machine.core import Core
from aicore_sim.machine.device import Device
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import CLEAN, FRESH, ValuesNeeded
from aicore_sim.program.access import Access

_LARGEST_WATCHED = 4 << 20
"""Bytes. Raw access is for small things, and a checksum of a large argument would cost time."""


RAW_LOAD, RAW_STORE = "raw load", "raw store"
"""What reports name in place of a call."""


class RawView(NamedTuple):
    """A buffer or a GM argument as a tensor of unsigned words."""

    allocation: Allocation
    address: int
    dtype: DataType


class RawPointers:
    """One core's."""

    def __init__(self) -> None:
        self._exposed: dict[tuple[int, int], Allocation] = {}
        """The buffers whose addresses have been given out, the latest last."""
        self._views: dict[tuple[Allocation, int], RawView] = {}
        """Kept, since native code tells one from another by its address."""

    def expose(self, core: Core, buffer: Allocation) -> None:
        """If the kernel's accesses cannot all be seen, the whole buffer counts as written."""
        if not core.values:
            raise ValuesNeeded
        if buffer.memory is core.ub:
            self._exposed.pop((buffer.start, buffer.end), None)
            self._exposed[buffer.start, buffer.end] = buffer
        if not core.source.shows_raw_accesses:
            whole = Access(buffer.memory.space, buffer.start, buffer.end - buffer.start)
            buffer.memory.store(whole, buffer.memory.load(whole)[0].copy(), None)

    def buffer_at(self, core: Core, pointer: int) -> Allocation | None:
        """The exposed buffer that a native address lies in or, if in UB at all, is nearest to."""
        offset = pointer - core.ub.data.ctypes.data
        if not self._exposed or not 0 <= offset < core.ub.size:
            return None
        buffers = reversed(self._exposed.values())
        return min(buffers, key=lambda each: max(each.start - offset, offset + 1 - each.end, 0))

    def view(self, allocation: Allocation, width: int) -> RawView:
        view = RawView(allocation, allocation.start, data_type(f"uint{8 * width}"))
        return self._views.setdefault((allocation, width), view)


def ub_offset(core: Core, address: int) -> int:
    """The place in UB of an offset, or of GetPhyAddr's native address, whole or its low word."""
    offset = (address - core.ub.data.ctypes.data) % (1 << 32)
    return offset if offset < core.ub.size <= address else address


@contextmanager
def raw_writes_noted(device: Device) -> Iterator[None]:
    """Find the GM arguments that change although no write to them was seen."""
    memories = list(device.gm.memories)
    sums = {
        each.space: zlib.crc32(each.data.data) for each in memories if each.size <= _LARGEST_WATCHED
    }
    yield
    for memory in memories:
        changed = (
            not memory.stored
            and memory.space in sums
            and sums[memory.space] != zlib.crc32(memory.data.data)
        )
        if memory.tags is not None and memory.tags.max(initial=CLEAN) == FRESH:
            unwritten = memory.tags == FRESH  # outputs start as zeros
            if memory.data[unwritten].any():
                memory.tags[unwritten], changed = CLEAN, True
        if changed:
            device.journal.add("not-simulated", _summary(device.gm.regions[memory.space].name))
            device.journal.omissions.add(_UNTIMED)


_UNTIMED = "some writes to GM are not timed"


def _summary(name: str) -> str:
    return f"{name} is written by code that was not followed, and so is neither checked nor timed"
