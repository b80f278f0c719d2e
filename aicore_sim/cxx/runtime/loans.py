"""Lends Scalar's windows to C++, so that a loop of GetValue and SetValue need not call Python."""

import ctypes
import struct
from typing import Any

from aicore_sim.asc.memory.tensor import Tensor
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.scalar.window import Window

# `Lent` of loans.h is these terms, and then the log. They count from the tensor's start.
_TERMS = struct.Struct("7q")
_FIRST, _END, _COUNT, _LOG = range(4, 8)
_LOG_LENGTH = 512


class _Borrower:
    """One of C++'s few places for a loan."""

    def __init__(self, place: int) -> None:
        lent = (ctypes.c_int64 * (_LOG + _LOG_LENGTH)).from_address(place)
        self._bytes = memoryview(lent).cast("B")
        self._words = self._bytes.cast("q")
        self._lent: tuple[Core, Window] | None = None

    def offer(self, core: Core, tensor: Tensor, *, write: bool) -> None:
        """Lend the window that the current line has open, if it has one."""
        window = core.scalar.window(tensor.allocation, tensor.dtype, write=write)
        address, size = tensor.address, tensor.dtype.size
        if window is None or address % size:
            return
        self.take_back()  # another core may have used the place in the meantime
        if window.on_close is not None:
            window.on_close()
        (values, tags, dirty), shift = window.elements.pointers, address - window.base
        first, end = (window.start - address) // size, (window.end - address) // size
        dirty = dirty and dirty + shift
        _TERMS.pack_into(
            self._bytes, 0, values + shift, tags + shift, dirty, address, first, end, 0
        )
        self._lent, window.on_close = (core, window), self.take_back

    def take_back(self) -> None:
        """End the loan, and add what was done with it to its line's run."""
        if self._lent is None:
            return
        (core, window), words = self._lent, self._words
        count = words[_COUNT]
        window.run.offsets.frombytes(self._bytes[8 * _LOG : 8 * (_LOG + count)])
        core.scalar_reads += 0 if window.run.write else count
        words[_FIRST] = words[_END] = words[_COUNT] = 0
        self._lent = window.on_close = None


class Loans(dict[int, _Borrower]):
    """C++ calls these in place of a tensor's own methods, with the place for a loan."""

    def get_value(self, tensor: Tensor, index: int, place: int) -> Any:
        core, borrower = enter("GetValue"), self[place]
        borrower.take_back()
        value = core.scalar.get(tensor.allocation, tensor.address, index, tensor.dtype)
        borrower.offer(core, tensor, write=False)
        return value

    def set_value(self, tensor: Tensor, index: int, value: Any, place: int) -> None:
        core, borrower = enter("SetValue"), self[place]
        borrower.take_back()
        core.scalar.set(tensor.allocation, tensor.address, index, tensor.dtype, value)
        borrower.offer(core, tensor, write=True)

    def __missing__(self, place: int) -> _Borrower:
        return self.setdefault(place, _Borrower(place))
