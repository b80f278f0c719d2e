"""What DataCopyPad puts round each row that it loads."""

from dataclasses import dataclass

import numpy as np

from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.language import round_up
from aicore_sim.arch.scalars import to_element
from aicore_sim.machine.core import UB, Core
from aicore_sim.machine.memory.storage import CLEAN, FRESH, Bytes


@dataclass
class PadRegister:
    """What SetPadValue or a load with `is_pad` was last given: a number, or an element's bytes."""

    value: float | bytes | None = None

    def element(self, dtype: DataType) -> bytes | None:
        if isinstance(self.value, bytes):
            return self.value.ljust(dtype.size, b"\0")[: dtype.size]
        return None if self.value is None else to_element(self.value, dtype).tobytes()


@dataclass
class Padding:
    """Widens each row: left pad, data, right pad, then filler to a whole block. Sizes are bytes."""

    dtype: DataType
    left: int
    length: int
    right: int
    value: bytes | None
    """One element. Without it, the pad is the register's."""

    @property
    def row(self) -> int:
        return round_up(self.left + self.length + self.right)

    def feeds(self, element: int) -> list[int]:
        """The element of the source that one of the padded rows' is, if any."""
        row, byte = divmod(element * self.dtype.size, self.row)
        is_data = self.left <= byte < self.left + self.length
        return [(row * self.length + byte - self.left) // self.dtype.size] if is_data else []

    def apply(self, core: Core, data: Bytes, tags: Bytes | None) -> tuple[Bytes, Bytes | None]:
        if not self.left and not self.right:  # the row's first element fills its last block
            return self._widen(data, None), None if tags is None else self._widen(tags, None)
        value, tag = self.value or core.state(PadRegister).element(self.dtype), CLEAN
        if value is None:
            value, tag = core.device.junk(UB)[: self.dtype.size].tobytes(), FRESH
        wide = self._widen(data, value)
        if tags is None and tag == CLEAN:
            return wide, None
        return wide, self._widen(np.zeros_like(data) if tags is None else tags, bytes([tag]))

    def _widen(self, data: Bytes, fill: bytes | None) -> Bytes:
        rows = data.reshape(-1, self.length)
        element = (
            rows[:, : self.dtype.size] if fill is None else np.frombuffer(fill, np.uint8)[None]
        )
        wide = np.empty((len(rows), self.row), np.uint8)
        end = self.left + self.length
        for pad in np.arange(self.left), np.arange(end, self.row):
            wide[:, pad] = element[:, pad % element.shape[1]]
        wide[:, self.left : end] = rows
        return wide.ravel()
