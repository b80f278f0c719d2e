"""The bytes that a call read or wrote, kept as they were.

Places are counted in bits, so that int4 and the bits of a comparison are elements like any other.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import BIT, DataType, int4
from aicore_sim.machine.core import Feeds
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import offsets
from aicore_sim.program.access import Access
from aicore_sim.report.lineage import Element

Ints = NDArray[np.int64]

_MOST_STRETCHES = 3


@dataclass(eq=False, slots=True)
class Part:
    """One operand of one instruction. A place in it counts bits of `data`, which is in the order
    of the instruction's lanes. An address counts bits of the memory."""

    buffer: Allocation
    accesses: tuple[Access, ...]
    dtype: DataType
    data: bytes
    feeds: Feeds | None = None

    @property
    def space(self) -> int:
        return self.accesses[0].space

    @property
    def size(self) -> int:
        return 8 * len(self.data) // self.dtype.bits

    @property
    def bounds(self) -> tuple[int, int]:
        """Its first byte in the memory, and the end of its last."""
        return min(each.base for each in self.accesses), max(each.end for each in self.accesses)

    def places(self) -> Ints:
        return np.arange(self.size) * self.dtype.bits

    def addresses(self, places: Ints) -> Ints:
        found: Ints = 8 * self.offsets()[places // 8] + places % 8
        return found

    def find(self, addresses: Ints) -> Ints:
        """The place of each address, or -1. If it holds a byte twice, the later one counts."""
        own = self.offsets()
        order = np.argsort(own, kind="stable")
        bytes_ = order[np.searchsorted(own[order], addresses // 8, "right") - 1]
        return np.where(own[bytes_] == addresses // 8, 8 * bytes_ + addresses % 8, -1)

    def overlaps(self, other: "Part") -> bool:
        return bool(np.isin(self.offsets(), other.offsets()).any())

    def values(self, places: Ints, dtype: DataType) -> NDArray[Any]:
        data = np.frombuffer(self.data, np.uint8)
        if dtype.bits < 8:
            small = (data[places // 8] >> places % 8) & ((1 << dtype.bits) - 1)
            return np.asarray((small ^ 8) - 8 if dtype is int4 else small)
        gathered = data.take(places[:, None] // 8 + np.arange(dtype.size), mode="clip")
        values = gathered.view(dtype.numpy)[:, 0]
        return values.astype(np.float64) if dtype.floating else values

    def indices(self, places: Ints, dtype: DataType) -> Ints:
        """The index of each place's element in the whole buffer or argument."""
        return (self.addresses(places) - 8 * self.buffer.start) // dtype.bits

    def offsets(self) -> Ints:
        return np.concatenate([offsets(access) for access in self.accesses]).astype(np.int64)


class Spot(NamedTuple):
    """One element of a Part. Bytes that are only moved keep the type in which they are used."""

    part: Part
    place: int
    dtype: DataType

    @property
    def address(self) -> int:
        return int(self.part.addresses(np.array([self.place]))[0])

    @property
    def value(self) -> Any:
        return self.part.values(np.array([self.place]), self.dtype)[0].item()

    def element(self, among: str = "") -> Element:
        index = int(self.part.indices(np.array([self.place]), self.dtype)[0])
        return Element(name_of(self.part, self.dtype), index, self.value, among)


def name_of(part: Part, dtype: DataType) -> str:
    return f"{part.buffer.name}.bits" if dtype is BIT else part.buffer.name


def describe(indices: Ints) -> str:
    """Such as "0..63", "0..7, 16..23" or "512 of 0..4095"."""
    indices = np.unique(indices)
    stretches = np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1)
    if len(stretches) > _MOST_STRETCHES:
        return f"{len(indices)} of {indices[0]}..{indices[-1]}"
    return ", ".join(f"{s[0]}..{s[-1]}" if len(s) > 1 else f"{s[0]}" for s in stretches)


def is_finite(value: Any) -> bool:
    return not isinstance(value, float) or bool(np.isfinite(value))


def is_same(first: Any, second: Any) -> bool:
    """NaN equals NaN."""
    return bool(first == second or (first != first and second != second))
