"""The short cut for loops of GetValue and SetValue.

Once a line has made a few accesses to a buffer, Scalar's checks would come out the same for every
further one, until anything else joins the stream. It then opens a window: bytes that this line may
read, or write, with no more than a note of each address. In GM a window is one line of the cache.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.language import round_up
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.machine.stream.table import ScalarRun

_UNSIGNED = {1: "B", 2: "H", 4: "I", 8: "Q"}


class Elements:
    """Bytes, their tags and in the cache their dirty marks, with one item for each element."""

    def __init__(self, dtype: DataType, data: Bytes, tags: Bytes, dirty: Bytes | None) -> None:
        self.dtype, self._arrays = dtype, (data, tags, dirty)
        whole = slice(len(data) - len(data) % dtype.size)
        unsigned: Any = _UNSIGNED[dtype.size]
        self.tags = tags.data[whole].cast(unsigned)
        self.dirty = None if dirty is None else dirty.data[whole].cast(unsigned)
        self.all_dirty = int.from_bytes(b"\1" * dtype.size)
        self.values: Any = data[whole].view(dtype.numpy)
        self.least = self.most = 0
        if dtype.is_int():  # a memoryview gives plain ints, and NumPy its own floats
            self.values = self.values.data
            self.least = -(1 << dtype.bits - 1) if dtype.is_signed() else 0
            self.most = self.least + (1 << dtype.bits) - 1

    @cached_property
    def pointers(self) -> list[int]:
        """To the values, tags and dirty marks, for native code."""
        return [0 if array is None else array.ctypes.data for array in self._arrays]


class ElementsByType(dict[DataType, Elements]):
    """A core's memory, or its cache's storage, seen as each type."""

    def __init__(self, data: Bytes, tags: Bytes, dirty: Bytes | None = None) -> None:
        self._arrays = data, tags, dirty

    def __missing__(self, dtype: DataType) -> Elements:
        return self.setdefault(dtype, Elements(dtype, *self._arrays))


class Window:
    """It spans the addresses from `start` to `end`. Item 0 of its elements would lie at `base`."""

    __slots__ = ("base", "dtype", "elements", "end", "note", "on_close", "run", "start")

    def __init__(
        self, elements: Elements, run: ScalarRun, within: Allocation, base: int, span: range
    ) -> None:
        self.elements, self.dtype, self.base = elements, elements.dtype, base
        self.run, self.note = run, run.offsets.append
        self.start = span.start if span.start >= within.start else round_up(within.start, run.width)
        end = span.stop if span.stop <= within.end else within.end
        self.end = end - end % run.width
        self.on_close: Callable[[], None] | None = None

    def close(self) -> None:
        self.start = self.end
        if self.on_close is not None:
            self.on_close()
