"""Lends Scalar's windows to C++, so that a loop of GetValue and SetValue need not call Python."""

import ctypes
from typing import Any

import numpy as np

from aicore_sim.asc.tensor import GlobalTensor, LocalTensor
from aicore_sim.machine.core import current
from aicore_sim.machine.scalar import ScalarUnit
from aicore_sim.machine.window import Window


class _Loan(ctypes.Structure):
    """`Lent` of loans.h. Its pointers and indices count from the tensor's start."""

    _fields_ = (
        ("values", ctypes.c_int64),
        ("tags", ctypes.c_int64),
        ("dirty", ctypes.c_int64),
        ("first", ctypes.c_int64),
        ("end", ctypes.c_int64),
        ("count", ctypes.c_int64),
        ("log", ctypes.c_int64 * 512),
    )


class _Borrower:
    """One of C++'s few places for a loan."""

    def __init__(self, address: int) -> None:
        self._loan = _Loan.from_address(address)
        self._log = np.asarray(self._loan.log)
        self._lent: tuple[ScalarUnit, Window, GlobalTensor | LocalTensor] | None = None

    def lend(self, scalar: ScalarUnit, window: Window, tensor: GlobalTensor | LocalTensor) -> None:
        loan, size, skipped = self._loan, window.dtype.size, window.start - tensor._address
        if skipped % size:
            return
        if window.on_close is not None:
            window.on_close()
        loan.values = _address(window.values) - skipped
        loan.tags = _address(window.tags) - skipped
        loan.dirty = 0 if window.dirty is None else _address(window.dirty) - skipped
        loan.first, loan.end = skipped // size, (window.end - tensor._address) // size
        self._lent, window.on_close = (scalar, window, tensor), self.take_back

    def take_back(self) -> None:
        """End the loan, and add what was done with it to its line's run."""
        if self._lent is None:
            return
        (scalar, window, tensor), loan = self._lent, self._loan
        addresses = self._log[: loan.count] * window.dtype.size + tensor._address
        window.run.offsets.frombytes(addresses.tobytes())
        scalar.reads += 0 if window.run.write else loan.count
        loan.first = loan.end = loan.count = 0
        self._lent = window.on_close = None


class Loans:
    """C++ calls these in place of a tensor's own methods, with the place for a loan."""

    def __init__(self) -> None:
        self._borrowers: dict[int, _Borrower] = {}

    def get_value(self, tensor: GlobalTensor | LocalTensor, index: int, place: int) -> Any:
        borrower = self._emptied(place)
        value = tensor.get_value(index)
        self._offer(borrower, tensor, write=False)
        return value

    def set_value(
        self, tensor: GlobalTensor | LocalTensor, index: int, value: Any, place: int
    ) -> None:
        borrower = self._emptied(place)
        tensor.set_value(index, value)
        self._offer(borrower, tensor, write=True)

    def _emptied(self, place: int) -> _Borrower:
        if place not in self._borrowers:
            self._borrowers[place] = _Borrower(place)
        self._borrowers[place].take_back()
        return self._borrowers[place]

    def _offer(
        self, borrower: _Borrower, tensor: GlobalTensor | LocalTensor, *, write: bool
    ) -> None:
        scalar = current().scalar
        if window := scalar.window(tensor._allocation, tensor.dtype, write=write):
            borrower.take_back()  # another core may have used the place in the meantime
            borrower.lend(scalar, window, tensor)


def _address(view: Any) -> int:
    buffer = view.base if isinstance(view, np.ndarray) else view  # bfloat16 gives no buffer
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))  # type: ignore[arg-type]
