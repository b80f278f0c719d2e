"""Where in an output the bad elements are, and who wrote them."""

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.access import Access
from aicore_sim.program.instruction import Copy, Pipe, ScalarAccess
from aicore_sim.program.legacy import Program, as_old
from aicore_sim.program.op import Location
from aicore_sim.report.finding import describe_cores, describe_elements


class Output:
    """An argument's elements, which begin `start` bytes into a GM region."""

    def __init__(self, program: Program, space: int, start: int, itemsize: int, size: int) -> None:
        self._program, self._space = as_old(program), space
        self._start, self._itemsize, self._size = start, itemsize, size

    def writer(self, element: int) -> list[tuple[Location, str]]:
        """A mark for the last call that wrote an element, if any did."""
        byte = self._start + element * self._itemsize
        for core, where, access in reversed(self._stores()):
            if access.base <= byte < access.end:
                starts, ends = access.intervals()
                if ((starts <= byte) & (byte < ends)).any():
                    return [(where, f"core {core} writes element {element}")]
        return []

    def last_store(self) -> list[tuple[Location, str]]:
        stores = self._stores()
        if not stores:
            return []
        return [(max(stores, key=lambda store: store[2].end)[1], "the furthest store")]

    def pattern(self, elements: NDArray[np.intp]) -> str:
        """What a sorted, non-empty set of elements looks like."""
        first, last, count = int(elements[0]), int(elements[-1]), len(elements)
        if count == self._size:
            return "all of them"
        stretch = describe_elements(first, last)
        breaks = np.flatnonzero(np.diff(elements) > 1) + 1
        if share := self._share(elements):
            return f"{share}, {stretch}"
        if not len(breaks):
            return f"the tail, {stretch}" if last == self._size - 1 else stretch
        periods = np.unique(np.diff(elements[np.r_[0, breaks]]))
        if len(periods) == 1 and count % (len(breaks) + 1) == 0:
            period, run = int(periods[0]), int(breaks[0])
            which = "the last " if (first + run) % period == 0 else ""
            return f"{which}{run} in every {period}, within {stretch}"
        dense = 2 * count > last - first and self._size - 1 - last <= (last - first) // 8
        return f"most of the tail, {stretch}" if dense and first else f"scattered over {stretch}"

    def _share(self, elements: NDArray[np.intp]) -> str:
        """Names the cores if the elements are most of their share, and none of the others'."""
        offsets = self._start + elements * self._itemsize
        hit: dict[int, int] = {}
        stored: dict[int, int] = {}
        for core, _, access in self._stores():
            starts, ends = access.intervals()
            inside = np.searchsorted(offsets, ends) - np.searchsorted(offsets, starts)
            hit[core] = hit.get(core, 0) + int(inside.sum())
            stored[core] = stored.get(core, 0) + access.nbytes // self._itemsize
        cores = [core for core, count in hit.items() if count]
        if 0 < len(cores) < len(hit) and all(2 * hit[core] > stored[core] for core in cores):
            return f"the share of {describe_cores(cores)}"
        return ""

    def _stores(self) -> list[tuple[int, Location, Access]]:
        return [
            (core, step.where, step.gm if isinstance(step, Copy) else step.access())
            for core, stream in enumerate(self._program.streams)
            for step in stream.instructions
            if (type(step) is Copy and step.pipe is Pipe.MTE3 and step.gm.space == self._space)
            or (type(step) is ScalarAccess and step.write and step.space == self._space)
        ]
