"""Bytes, and beside each a tag that says whether it can be trusted."""

from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.access import Access, Runs

Bytes = NDArray[np.uint8]

UB = -1
"""The space that vector calls work in, which an architecture lists first."""

CLEAN = 0
FRESH = 255
"""The tag of a byte that nothing has written. The tags between name an origin; see `taint`."""

_JUNK = 0xA5
_MOST_VIEWS = 4096


class ValuesNeeded(BaseException):
    """A timing-only run is about to branch on a value that it skipped. It must start again."""


def aligned_copy(data: Bytes, alignment: int = 512) -> Bytes:
    """C++ kernels test their pointers for alignment, so a memory must start on a boundary."""
    room = np.empty(len(data) + alignment, np.uint8)
    copy = room[-room.ctypes.data % alignment :][: len(data)]
    copy[:] = data
    return copy


class Memory:
    """One of a core's own memories, or one region of GM.

    Loads give the bytes of an access in order, and may share them with the memory. Bytes outside
    the memory read as junk and are not stored.
    """

    __slots__ = (
        *("clean_views", "data", "raw", "size", "space"),
        *("skipped", "stored", "tag_bytes", "tags"),
    )

    def __init__(self, space: int, data: Bytes, *, fresh: bool) -> None:
        self.space = space
        self.data = data
        self.raw = data.data
        """The same bytes. Most accesses are dense and clean, and quicker without NumPy."""
        self.size = len(data)
        self.tags: Bytes | None = None
        self.tag_bytes: bytearray | None = None
        """The tags, likewise."""
        self.clean_views: dict[object, NDArray[Any]] = {}
        """Views of stretches whose bytes are all still clean, by the operand that uses each."""
        if fresh:
            self.start_tags(FRESH)
        self.stored = False
        self.skipped = False
        """A timing-only run left out a store to it, so its contents are not to be read."""

    def load(self, access: Access) -> tuple[Bytes, Bytes | None]:
        """The bytes, and their tags unless all are clean."""
        _, base, length, _, count, runs = access
        dense = count == 1 and not runs and 0 <= base <= self.size - length
        if dense and (self.tag_bytes is None or self.tag_bytes.startswith(_clean(length), base)):
            return self.data[base : base + length], None
        data = _take(self.data, access, _JUNK)
        if self.tags is None:
            return data, None
        tags = _take(self.tags, access, CLEAN)
        return data, tags if np.count_nonzero(tags) else None

    def store(self, access: Access, data: Bytes, tags: Bytes | None) -> None:
        self.stored = True
        _, base, length, _, count, runs = access
        if tags is None and count == 1 and not runs and 0 <= base <= self.size - length:
            self.data[base : base + length] = data
            if self.tag_bytes is not None:
                self.tag_bytes[base : base + length] = _clean(length)
            return
        if tags is not None and np.count_nonzero(tags):
            self.clean_views.clear()
            if self.tags is None:
                self.start_tags(CLEAN)
        _put(self.data, access, data)
        if self.tags is not None:
            _put(self.tags, access, CLEAN if tags is None else tags)

    def copy_clean(self, start: int, source: "Memory", source_start: int, length: int) -> bool:
        """Copy a stretch that lies inside both memories, unless some of it is not clean."""
        clean = _clean(length)
        if source.tag_bytes is not None and not source.tag_bytes.startswith(clean, source_start):
            return False
        self.raw[start : start + length] = source.raw[source_start : source_start + length]
        self.stored = True
        if self.tag_bytes is not None:
            self.tag_bytes[start : start + length] = clean
        return True

    def load_element(self, address: int, size: int) -> tuple[bytes, int]:
        """Bytes that lie inside the memory, and the worst of their tags."""
        tag = max(self.tag_bytes[address : address + size]) if self.tag_bytes else CLEAN
        return self.raw[address : address + size].tobytes(), tag

    def store_element(self, address: int, data: bytes, tag: int) -> None:
        end = address + len(data)
        if tag or address < 0 or end > self.size:
            tags = np.full(len(data), tag, np.uint8)
            self.store(Access(self.space, address, len(data)), np.frombuffer(data, np.uint8), tags)
            return
        self.raw[address:end], self.stored = data, True
        if self.tag_bytes is not None:
            self.tag_bytes[address:end] = bytes(len(data))

    def remember_clean(self, operand: object, view: NDArray[Any]) -> None:
        if len(self.clean_views) == _MOST_VIEWS:
            self.clean_views.clear()
        self.clean_views[operand] = view

    def release(self) -> None:
        """Give up the bytes now, as its tensors may wait for the garbage collector."""
        self.clean_views.clear()
        self.data, self.size, self.tags, self.tag_bytes = self.data[:0].copy(), 0, None, None
        self.raw = self.data.data

    def start_tags(self, tag: int) -> None:
        self.tag_bytes = bytearray([tag]) * self.size
        self.tags = np.frombuffer(self.tag_bytes, np.uint8)


_clean = lru_cache(maxsize=64)(bytearray)
"""So many clean tags, which are never changed."""


def offsets(access: Access) -> NDArray[np.intp]:
    """Where each byte of an access lies, in order."""
    row = _columns(access.runs) if access.runs else np.arange(access.length)
    return ((access.base + access.stride * np.arange(access.count))[:, None] + row).ravel()


def _take(array: Bytes, access: Access, outside: int) -> Bytes:
    _, base, length, stride, count, runs = access
    if base < 0 or base + (count - 1) * stride + length > len(array):
        index = offsets(access)
        inside = (index >= 0) & (index < len(array))
        taken = np.full(len(index), outside, np.uint8)
        taken[inside] = array[index[inside]]
        return taken
    if count == 1 and not runs:
        return array[base : base + length]
    rows: Bytes = np.ndarray((count, length), np.uint8, array, base, (stride, 1))
    return (rows.take(_columns(runs), axis=1) if runs else rows).ravel()


def _put(array: Bytes, access: Access, data: Bytes | int) -> None:
    _, base, length, stride, count, runs = access
    overlapping = count > 1 and stride < length
    if overlapping or base < 0 or base + (count - 1) * stride + length > len(array):
        index = offsets(access)
        inside = (index >= 0) & (index < len(array))
        array[index[inside]] = np.broadcast_to(data, index.shape)[inside]
    elif count == 1 and not runs:
        array[base : base + length] = data
    else:
        rows: Bytes = np.ndarray((count, length), np.uint8, array, base, (stride, 1))
        columns = _columns(runs) if runs else slice(None)
        rows[:, columns] = data if isinstance(data, int) else data.reshape(count, -1)


@lru_cache(maxsize=1024)
def _columns(runs: Runs) -> NDArray[np.intp]:
    starts, sizes = np.fromiter(chain.from_iterable(runs), np.intp).reshape(-1, 2).T
    ends = sizes.cumsum()
    return np.asarray(np.arange(ends[-1]) + (starts + sizes - ends).repeat(sizes))
