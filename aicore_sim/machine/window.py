"""The short cut for loops of GetValue and SetValue.

Once a line has made a few accesses to a buffer, Scalar's checks would come out the same for every
further one, until anything else joins the stream. It then opens a window: bytes that this line may
read, or write, with no more than a note of each address. In GM a window is one line of the cache.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from aicore_sim.isa.dtypes import DataType
from aicore_sim.isa.instruction import ScalarAccess
from aicore_sim.machine.allocation import Allocation

Bytes = bytearray | memoryview


class Window:
    """It spans the addresses from `start` to `end`. Its views hold one item for each element."""

    __slots__ = (
        *("allocation", "dtype", "end", "note", "on_close", "run", "start"),
        *("all_dirty", "dirty", "least", "most", "tags", "values"),
    )

    def __init__(
        self,
        allocation: Allocation,
        dtype: DataType,
        run: ScalarAccess,
        base: int,
        data: Bytes,
        tags: Bytes,
        dirty: Bytes | None = None,
    ) -> None:
        """`data`, `tags` and `dirty` are the bytes from the address `base` on."""
        self.allocation, self.dtype, self.run, self.note = (
            allocation,
            dtype,
            run,
            run.offsets.append,
        )
        size = dtype.size
        self.start = -(-max(base, allocation.start) // size) * size
        self.end = min(base + len(data), allocation.end) // size * size
        part = slice(self.start - base, self.end - base)
        unsigned: Any = _UNSIGNED[size]
        self.tags = memoryview(tags)[part].cast(unsigned)
        self.dirty = None if dirty is None else memoryview(dirty)[part].cast(unsigned)
        self.all_dirty = int.from_bytes(b"\1" * size)
        self.values: Any
        if dtype.is_int():  # a memoryview gives plain ints, and NumPy its own floats
            self.values = memoryview(data)[part].cast(
                unsigned.lower() if dtype.is_signed() else unsigned
            )
            self.least = -(1 << dtype.bits - 1) if dtype.is_signed() else 0
            self.most = self.least + (1 << dtype.bits) - 1
        else:
            self.values = np.frombuffer(memoryview(data)[part], dtype.numpy)
            self.least = self.most = 0
        self.on_close: Callable[[], None] | None = None

    def close(self) -> None:
        self.start = self.end
        if self.on_close is not None:
            self.on_close()


_UNSIGNED = {1: "B", 2: "H", 4: "I", 8: "Q"}
