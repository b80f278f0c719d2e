"""All of a launch's copies to and from GM, as columns."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.access import Access, merge_intervals
from aicore_sim.program.op import CopyWork, Kind, Op, Transform
from aicore_sim.program.stream import Program


class GmCopy(NamedTuple):
    """A copy's two ends, whichever way it goes."""

    op: Op
    gm: Access
    local: Access

    @property
    def is_load(self) -> bool:
        return self.op.reads[0].in_gm

    @property
    def is_nd2nz(self) -> bool:
        return isinstance(self.op.work, CopyWork) and self.op.work.transform is Transform.ND2NZ


def gm_copy(op: Op, operand: int = 0) -> GmCopy | None:
    """None for an Op that is no copy, or that stays inside the core."""
    if op.kind != Kind.COPY or not op.reads:
        return None
    local, gm = sorted((op.reads[0], *op.writes), key=lambda access: access.in_gm)
    return GmCopy(op, gm.at(operand), local) if gm.in_gm else None


class CopyTable:
    """A row for each copy, by block and then in the order of execution."""

    def __init__(self, program: Program) -> None:
        found = {number: copy for number, op in enumerate(program.ops) if (copy := gm_copy(op))}
        self.copies = list(found.values())
        """Each distinct copy, at offset 0 in GM."""
        places = np.full(len(program.ops), -1)
        places[list(found)] = range(len(found))
        is_copy, streams = places >= 0, program.streams
        picked = [(stream, np.flatnonzero(is_copy.take(stream.ops))) for stream in streams]
        self.which = places.take(np.concatenate([stream.ops[rows] for stream, rows in picked]))
        """Each row's index into `copies`."""
        self.operands = np.concatenate([stream.operands[rows] for stream, rows in picked])
        self.positions = np.concatenate([rows for _, rows in picked])
        """Each row's place in its stream."""
        self.blocks = np.repeat(np.arange(len(streams)), [len(rows) for _, rows in picked])
        self.starts = self.operands + self.column([copy.gm.base for copy in self.copies])
        counts = np.bincount(self.which, minlength=len(found)).tolist()
        self.loaded = self.stored = 0
        for copy, count in zip(self.copies, counts, strict=True):
            if copy.is_load:
                self.loaded += count * copy.gm.length * copy.gm.count
            else:
                self.stored += count * copy.gm.length * copy.gm.count

    @cached_property
    def written(self) -> set[int]:
        """The regions of GM that some copy stores to."""
        return {copy.gm.space for copy in self.copies if not copy.is_load}

    @cached_property
    def regions(self) -> NDArray[np.int64]:
        """Each row's region of GM."""
        return self.column([copy.gm.space for copy in self.copies])

    def __len__(self) -> int:
        return len(self.which)

    def column(self, values: list[Any]) -> NDArray[np.int64]:
        """Spread a value for each distinct copy over all the rows."""
        return np.array(values, np.int64).take(self.which)

    def numbered(self, keys: list[Any]) -> NDArray[np.int64]:
        """A column of numbers, which are equal in rows whose copies have equal `keys`."""
        numbers: dict[Any, int] = {}
        return self.column([numbers.setdefault(key, len(numbers)) for key in keys])

    def copy_at(self, row: int) -> GmCopy:
        copy = self.copies[int(self.which[row])]
        return copy._replace(gm=copy.gm.at(int(self.operands[row])))

    @cached_property
    def pieces(self) -> NDArray[np.int64]:
        """A column of numbers, which are equal where copies touch the same bytes of GM."""
        shapes = self.numbered([copy.gm._replace(base=0) for copy in self.copies])
        return np.asarray(self.starts * len(self.copies) + shapes)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        return self.column([copy.gm.length * copy.gm.count for copy in self.copies])

    def footprint(self, rows: NDArray[np.intp]) -> int:
        """The bytes that some copies of one region touch, without the gaps of strided ones."""
        starts = self.starts[rows]
        extents = self.column([copy.gm.end - copy.gm.base for copy in self.copies])[rows]
        distinct = rows[np.unique(self.pieces[rows], return_index=True)[1]]
        firsts, ends = merge_intervals(starts, starts + extents)
        return max(int(min((ends - firsts).sum(), self.sizes[distinct].sum())), 0)

    @cached_property
    def footprints(self) -> tuple[int, int]:
        """The bytes of GM that are read before they are written, and those that are written."""
        uses = self.numbered([(copy.gm.space, copy.is_load) for copy in self.copies])
        groups = [np.flatnonzero(uses == use) for use in np.flatnonzero(np.bincount(uses))]
        read, written, filled = 0, 0, set()
        for rows in sorted(groups, key=lambda rows: rows[0]):
            copy = self.copy_at(rows[0])
            if not copy.is_load:
                written += self.footprint(rows)
                filled.add(copy.gm.space)
            elif copy.gm.space not in filled:
                read += self.footprint(rows)
        return read, written
