"""The bytes of GM that some cores touch, and whether they need what other cores write."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.machine.device import Device
from aicore_sim.program.access import merge_intervals
from aicore_sim.program.op import Kind, Op
from aicore_sim.program.stream import Stream

Numbers = NDArray[np.int64]


class Intervals(NamedTuple):
    """Of bytes. They are sorted and disjoint."""

    starts: Numbers
    ends: Numbers

    def overlaps(self, other: "Intervals") -> bool:
        begun = np.searchsorted(self.starts, other.ends)
        return bool((begun > np.searchsorted(self.ends, other.starts, "right")).any())

    def slices(self) -> Iterator[slice]:
        return map(slice, self.starts.tolist(), self.ends.tolist())


Footprint = dict[int, Intervals]
"""By region."""


class Blocks:
    """Some blocks of a launch. Only the first `regions` count, since any later one is private."""

    def __init__(
        self, device: Device, ops: Sequence[Op], streams: Iterable[Stream], regions: int
    ) -> None:
        self._device, self._ops, self._streams = device, ops, list(streams)
        self.written = self._footprint(range(regions), write=True)

    def depend_on(self, earlier: Sequence["Blocks"]) -> bool:
        """Whether they read or write a byte that earlier blocks write."""
        theirs = [each for blocks in earlier for each in blocks.written.items()]
        read = self._footprint({space for space, _ in theirs}, write=False)
        return any(
            space in own and intervals.overlaps(own[space])
            for space, intervals in theirs
            for own in (read, self.written)
        )

    def _footprint(self, spaces: Container[int], *, write: bool) -> Footprint:
        line = self._device.flag_writes.line_bytes
        parts: dict[int, list[Numbers]] = defaultdict(list)
        for op, operands in self._executed():
            for access in op.writes if write else op.reads:
                if access.space in spaces and access.nbytes > 0:
                    starts, ends = (np.add.outer(operands, e).ravel() for e in access.intervals())
                    if op.kind is Kind.SCALAR_ACCESS:  # the scalar cache moves whole lines
                        starts, ends = starts - starts % line, ends + -ends % line
                    size = self._device.gm.regions[access.space].nbytes
                    parts[access.space].append(np.clip([starts, ends], 0, size))
        return {
            space: Intervals(*merge_intervals(*np.hstack(each))) for space, each in parts.items()
        }

    def _executed(self) -> Iterator[tuple[Op, Numbers]]:
        """Each Op that reaches GM, with its distinct operands."""
        numbers = np.concatenate([stream.ops for stream in self._streams])
        operands = np.concatenate([stream.operands for stream in self._streams])
        rows = np.flatnonzero(np.array([op.gm is not None for op in self._ops], np.bool_)[numbers])
        rows = rows[np.argsort(numbers[rows])]
        distinct, firsts = np.unique(numbers[rows], return_index=True)
        for number, own in zip(distinct.tolist(), np.split(rows, firsts)[1:], strict=True):
            yield self._ops[number], np.unique(operands[own])
