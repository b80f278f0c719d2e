"""The table of Ops that all the cores of a launch share."""

from array import array
from dataclasses import dataclass

import numpy as np

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.program.access import Access, merge_intervals
from aicore_sim.program.op import Kind, Location, Op, ScalarWork
from aicore_sim.program.stream import NO_TILE

Row = tuple[int, int, int]
"""One instruction: the number of its Op, its operand and its tile."""


@dataclass(slots=True, eq=False)
class ScalarRun:
    """GetValue or SetValue calls from one line, which become one instruction when they end."""

    call: str
    where: Location
    space: int
    write: bool
    width: int
    position: int
    offsets: "array[int]"
    misses: int = 0
    sequential: int = 0
    redundant: bool = False
    follows: "ScalarRun | None" = None
    """The run whose first load from UB came straight before this one's first."""

    @property
    def loads_from_ub(self) -> bool:
        return self.space < 0 and not self.write

    @property
    def overlapped(self) -> bool:
        """Two runs that start together and are equally long are in one round of a loop."""
        return self.follows is not None and len(self.follows.offsets) == len(self.offsets)


class OpTable:
    def __init__(self) -> None:
        self.ops: list[Op] = []
        self._numbers: dict[Op, int] = {}
        self._runs: dict[tuple[object, ...], int] = {}

    def number(self, op: Op) -> int:
        if (number := self._numbers.get(op)) is None:
            self.ops.append(op)
            number = self._numbers[op] = len(self.ops) - 1
        return number

    def row(self, op: Op) -> Row:
        """For an Op that has neither an operand nor a tile."""
        return self.number(op), 0, NO_TILE

    def op_of_run(self, run: ScalarRun) -> tuple[int, int]:
        """Its number and its operand."""
        offsets = run.offsets
        count, first = len(offsets), offsets[0]
        if count > 1 and not _is_walk(offsets, run.width):
            touched = _scattered(run)
            operand = touched.base if touched.in_gm else 0
            return self._number_of_run(run, touched.at(-operand)), operand
        operand = first if run.space >= 0 else 0
        key = (
            run.call,
            run.where,
            run.space,
            run.write,
            run.width,
            first - operand,
            count,
            run.misses,
            run.sequential,
            run.overlapped,
            run.redundant,
        )
        if (number := self._runs.get(key)) is None:
            touched = Access(run.space, first - operand, count * run.width)
            number = self._runs[key] = self._number_of_run(run, touched)
        return number, operand

    def _number_of_run(self, run: ScalarRun, touched: Access) -> int:
        reads, writes = ((), (touched,)) if run.write else ((touched,), ())
        work = ScalarWork(len(run.offsets), run.misses, run.sequential, run.overlapped)
        op = Op(Kind.SCALAR_ACCESS, SCALAR, run.call, run.where, reads, writes, work)
        return self.number(op._replace(changes=range(0)) if run.redundant else op)


def _is_walk(offsets: "array[int]", width: int) -> bool:
    """Whether each element follows the one before. A walk through GM has many such short runs."""
    expected = range(offsets[0], offsets[0] + len(offsets) * width, width)
    return len(offsets) <= 64 and offsets.tolist() == [*expected]


def _scattered(run: ScalarRun) -> Access:
    offsets = np.asarray(run.offsets)
    starts, ends = merge_intervals(offsets, offsets + run.width)
    base = int(starts[0])
    runs = tuple(zip((starts - base).tolist(), (ends - starts).tolist(), strict=True))
    return Access(run.space, base, int(ends[-1]) - base, runs=runs if len(runs) > 1 else ())
