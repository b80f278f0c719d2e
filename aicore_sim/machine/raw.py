"""Raw pointers. What native code does through them happens, but cannot be checked or timed."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from aicore_sim.machine.core import Core
from aicore_sim.machine.device import Device
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import CLEAN, FRESH, ValuesNeeded
from aicore_sim.program.access import Access

_LARGEST_WATCHED = 4 << 20
"""Bytes. Raw access is for small things, and a checksum of a large argument would cost time."""


def expose(core: Core, buffer: Allocation) -> None:
    """A buffer's address has been given out, so all of it counts as written."""
    if not core.values:
        raise ValuesNeeded
    whole = Access(buffer.memory.space, buffer.start, buffer.end - buffer.start)
    buffer.memory.store(whole, buffer.memory.load(whole)[0].copy(), None)
    core.report("not-simulated", _summary(buffer.name))
    core.device.journal.omissions.add(_UNTIMED)


def ub_offset(core: Core, address: int) -> int:
    """The place in UB of an offset, or of GetPhyAddr's native address, whole or its low word."""
    offset = (address - core.ub.data.ctypes.data) % (1 << 32)
    return offset if offset < core.ub.size <= address else address


@contextmanager
def raw_writes_noted(device: Device) -> Iterator[None]:
    """Find the GM arguments that change although no call writes them there."""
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


_UNTIMED = "accesses through raw pointers are not timed"


def _summary(name: str) -> str:
    return f"{name} is reached through a raw pointer; those accesses are neither checked nor timed"
