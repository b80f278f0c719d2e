"""GM for native code, at real addresses.

Kernels form pointers far outside their arguments, by mistake or for a core with no work. Each
allocation therefore lies in the middle of a huge reserved stretch: such a pointer still tells which
argument it came from, and going through it crashes instead of touching something else.
"""

import ctypes
import mmap
import sys
from bisect import bisect, insort

import numpy as np

from aicore_sim.arch.language import round_up
from aicore_sim.machine.memory.storage import Bytes

_REACH = 1 << 34
"""How far a 32-bit offset in 4-byte elements can go."""
_SLACK = 1 << 16
"""A card does not fault just past the end, and tiling structs are often read that way."""
_HUGE = 4 << 20

_libc = ctypes.CDLL(None)
_libc.mmap.restype = ctypes.c_ssize_t
_libc.mmap.argtypes = [ctypes.c_size_t] * 2 + [ctypes.c_int] * 3 + [ctypes.c_long]
_libc.mprotect.argtypes = _libc.madvise.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]
_libc.munmap.argtypes = [ctypes.c_size_t, ctypes.c_size_t]


class Arena:
    def __init__(self) -> None:
        self.blocks: dict[int, Bytes] = {}
        """By address."""
        self._addresses: list[int] = []

    def allocate(self, nbytes: int) -> int:
        """The address of so many zero bytes, or 0 if there is no room."""
        usable = round_up(nbytes, _SLACK) + _SLACK
        start: int = _libc.mmap(0, usable + 2 * _REACH, 0, mmap.MAP_PRIVATE | mmap.MAP_ANON, -1, 0)
        address = start + _REACH
        if start == -1 or _libc.mprotect(address, usable, mmap.PROT_READ | mmap.PROT_WRITE):
            return 0
        if nbytes >= _HUGE and sys.platform == "linux":  # as NumPy does, for far fewer page faults
            _libc.madvise(address, usable, mmap.MADV_HUGEPAGE)
        self.blocks[address] = np.asarray((ctypes.c_uint8 * nbytes).from_address(address))
        insort(self._addresses, address)
        return address

    def free(self, address: int) -> bool:
        if address not in self.blocks:
            return False
        usable = round_up(len(self.blocks.pop(address)), _SLACK) + _SLACK
        self._addresses.remove(address)
        _libc.munmap(address - _REACH, usable + 2 * _REACH)
        return True

    def origin(self, pointer: int) -> int | None:
        """The allocation that a pointer was derived from."""
        index = bisect(self._addresses, pointer + _REACH) - 1
        if index < 0:
            return None
        address = self._addresses[index]
        return address if pointer < address + len(self.blocks[address]) + _REACH else None
