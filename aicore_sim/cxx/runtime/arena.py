"""GM for native code, at real addresses.

Kernels form pointers far outside their arguments, by mistake or for a core with no work. Each
allocation therefore lies in the middle of a huge reserved stretch: such a pointer still tells which
argument it came from, and going through it crashes instead of touching something else. Where a
process may have only so many addresses, the stretches are shorter.
"""

import ctypes
import mmap
import sys
from bisect import bisect, insort

import numpy as np

from aicore_sim.arch.language import round_up
from aicore_sim.base.errors import UsageError
from aicore_sim.machine.memory.storage import Bytes

_REACH = 1 << 34
"""How far a 32-bit offset in 4-byte elements can go."""
_SLACK = 1 << 16
"""A card does not fault just past the end, and tiling structs are often read that way."""
_HUGE = 4 << 20
_ADDRESSES = 1 << 47
"""What a 64-bit process usually has."""
_LARGEST_CARD = 64 << 30
_MAP_FIXED = 0x10

_libc = ctypes.CDLL(None)
_libc.mmap.restype = ctypes.c_ssize_t
_libc.mmap.argtypes = [ctypes.c_size_t] * 2 + [ctypes.c_int] * 3 + [ctypes.c_long]
_libc.mprotect.argtypes = _libc.madvise.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]
_libc.munmap.argtypes = [ctypes.c_size_t, ctypes.c_size_t]


def address_limit() -> int | None:
    """`ulimit -v`, in bytes."""
    import resource  # not on Windows, which imports this module but runs no C++

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def make_private(shared: ctypes.Structure) -> None:
    """Put zeros of this process's own in the place of pages that it shares with others."""
    access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | mmap.MAP_ANON | _MAP_FIXED
    if _libc.mmap(ctypes.addressof(shared), ctypes.sizeof(shared), access, flags, -1, 0) == -1:
        raise MemoryError


class Arena:
    def __init__(self) -> None:
        self.blocks: dict[int, Bytes] = {}
        """Each allocation's bytes, by its address."""
        self._reaches: dict[int, int] = {}
        """By address, how much is reserved on either side."""
        self._starts: list[int] = []
        self._address_at: dict[int, int] = {}
        """Each allocation's address, by the start of its reserved stretch."""
        self._spare = (address_limit() or _ADDRESSES) // 8
        """The addresses that may still be spent on reserves."""

    def allocate(self, nbytes: int) -> int:
        """The address of `nbytes` zero bytes, or 0 if a card would have no room for them either."""
        usable = round_up(nbytes, _SLACK) + _SLACK
        wide = min(_REACH, round_up(max(self._spare // 32, 1), _SLACK))
        for reach in (wide, _SLACK):
            if address := _map(usable, reach):
                break
        else:
            if nbytes + sum(map(len, self.blocks.values())) > _LARGEST_CARD:
                return 0
            cap = " under ulimit -v" if address_limit() else ""
            raise UsageError(f"this machine has no memory{cap} for {nbytes:,} more bytes of GM")
        if nbytes >= _HUGE and sys.platform == "linux":  # as NumPy does, for far fewer page faults
            _libc.madvise(address, usable, mmap.MADV_HUGEPAGE)
        self.blocks[address] = np.asarray((ctypes.c_uint8 * nbytes).from_address(address))
        self._reaches[address], self._address_at[address - reach] = reach, address
        self._spare -= 2 * reach
        insort(self._starts, address - reach)
        return address

    def free(self, address: int) -> bool:
        if address not in self.blocks:
            return False
        usable = round_up(len(self.blocks.pop(address)), _SLACK) + _SLACK
        reach = self._reaches.pop(address)
        self._spare += 2 * reach
        self._starts.remove(address - reach)
        del self._address_at[address - reach]
        _libc.munmap(address - reach, usable + 2 * reach)
        return True

    def origin(self, pointer: int) -> int | None:
        """The allocation that a pointer was derived from."""
        index = bisect(self._starts, pointer) - 1
        if index < 0:
            return None
        address = self._address_at[self._starts[index]]
        end = address + len(self.blocks[address]) + self._reaches[address]
        return address if pointer < end else None


def _map(usable: int, reach: int) -> int:
    """The address of the usable bytes, which lie between two reserves; or 0."""
    start: int = _libc.mmap(0, usable + 2 * reach, 0, mmap.MAP_PRIVATE | mmap.MAP_ANON, -1, 0)
    if start == -1:
        return 0
    if _libc.mprotect(start + reach, usable, mmap.PROT_READ | mmap.PROT_WRITE):
        _libc.munmap(start, usable + 2 * reach)
        return 0
    return start + reach
