"""What a core notes while it runs: flat lists of numbers, which are cheap to append to."""

import struct
from array import array
from math import inf
from typing import Any

from aicore_sim.isa.instruction import Pipe
from aicore_sim.timing.plan import Plan

BUSY = 255
"""In place of a stall's cause."""
NOT_YET = inf
PIPES = len(Pipe)


class Notes:
    """Numbers gather in `fresh`, and are packed now and then into a quarter of the memory."""

    __slots__ = ("fresh", "packed")

    def __init__(self) -> None:
        self.fresh: list[Any] = []
        self.packed = bytearray()

    def pack(self) -> None:
        if self.fresh:  # this is quicker than any of NumPy's own ways to read a list
            self.packed += struct.pack(f"{len(self.fresh)}d", *self.fresh)
            self.fresh.clear()


class Log:
    """One block's. A position is an index into its stream."""

    def __init__(self, block: int, follows: int, start: float, plan: Plan) -> None:
        self.block, self.follows = block, follows
        self.start = self.end = start
        self.ops, self.sets = plan.numbers, plan.sets
        self.calls = Notes()
        """When Scalar finished its start-up, and then its work on each instruction."""
        self.reached = array("d", [NOT_YET]) * len(self.ops)
        """By position, for flags and queue calls: when the instruction took effect on its pipe."""
        self.periods = [Notes() for _ in range(PIPES)]
        """By pipe: end, cause, site. Each starts where the last ended, so they cannot overlap."""
        self.work = [Notes() for _ in range(PIPES)]
        """By pipe but for S, for each BUSY period: tile, nbytes, three losses, time of issue."""
        self.links = [Notes() for _ in range(PIPES)]
        """By pipe: the other fields of LINK."""

    def pack(self) -> None:
        for notes in (self.calls, *self.periods, *self.work, *self.links):
            notes.pack()
