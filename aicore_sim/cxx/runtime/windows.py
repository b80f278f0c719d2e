"""Maps Scalar's windows into C++, so that a loop of GetValue and SetValue need not call Python."""

import ctypes
import struct
from typing import Any

from aicore_sim.asc.memory.tensor import Tensor
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.raw import RAW_LOAD, RAW_STORE, RawView
from aicore_sim.machine.scalar.window import Window

# `Mapping` of windows.h is these fields, and then the log. They count from the tensor's start.
_FIELDS = struct.Struct("7q")
_FIRST, _END, _COUNT, _LOG = range(4, 8)
_LOG_LENGTH = 512


class _Slot:
    """One of C++'s few slots for a mapped window."""

    def __init__(self, slot_address: int) -> None:
        shared = (ctypes.c_int64 * (_LOG + _LOG_LENGTH)).from_address(slot_address)
        self._bytes = memoryview(shared).cast("B")
        self._words = self._bytes.cast("q")
        self._mapped: tuple[Core, Window] | None = None

    def map(self, core: Core, tensor: Tensor | RawView, *, write: bool) -> None:
        """Map the window that the current line has open, if it has one."""
        window = core.scalar.window(tensor.allocation, tensor.dtype, write=write)
        address, size = tensor.address, tensor.dtype.size
        if window is None or address % size:
            return
        self.unmap()  # another core may have used the slot in the meantime
        if window.on_close is not None:
            window.on_close()
        (values, tags, dirty), shift = window.elements.pointers, address - window.base
        first, end = (window.start - address) // size, (window.end - address) // size
        dirty = dirty and dirty + shift
        _FIELDS.pack_into(
            self._bytes, 0, values + shift, tags + shift, dirty, address, first, end, 0
        )
        self._mapped, window.on_close = (core, window), self.unmap

    def unmap(self) -> None:
        """End the mapping, and add what was done through it to its line's run."""
        if self._mapped is None:
            return
        (core, window), words = self._mapped, self._words
        count = words[_COUNT]
        window.run.offsets.frombytes(self._bytes[8 * _LOG : 8 * (_LOG + count)])
        core.scalar_reads += 0 if window.run.write else count
        words[_FIRST] = words[_END] = words[_COUNT] = 0
        self._mapped = window.on_close = None


class MappedWindows(dict[int, _Slot]):
    """C++ calls these in place of a tensor's own methods, with the address of a slot."""

    def get_value(self, tensor: Tensor | RawView, index: int, slot_address: int) -> Any:
        core, slot = enter(RAW_LOAD if type(tensor) is RawView else "GetValue"), self[slot_address]
        slot.unmap()
        value = core.scalar.get(tensor.allocation, tensor.address, index, tensor.dtype)
        slot.map(core, tensor, write=False)
        return value

    def set_value(
        self, tensor: Tensor | RawView, index: int, value: Any, slot_address: int
    ) -> None:
        core, slot = enter(RAW_STORE if type(tensor) is RawView else "SetValue"), self[slot_address]
        slot.unmap()
        core.scalar.set(tensor.allocation, tensor.address, index, tensor.dtype, value)
        slot.map(core, tensor, write=True)

    def __missing__(self, slot_address: int) -> _Slot:
        return self.setdefault(slot_address, _Slot(slot_address))
