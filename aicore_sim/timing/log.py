"""What a core notes while it runs: flat lists of numbers, which are cheap to append to."""

import struct
from collections.abc import Iterable, Sequence
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.instruction import Pipe
from aicore_sim.timing.plan import Plan

BUSY = 255
"""In place of a stall's cause."""
NOT_YET = inf
PIPES = len(Pipe)

Rows = tuple[NDArray[np.int64], NDArray[np.float64]]
"""Which of several notes each row is from, and the columns."""


class Notes:
    """Numbers gather in `fresh`, and are packed now and then into a quarter of the memory."""

    __slots__ = ("fresh", "packed")

    def __init__(self) -> None:
        self.fresh: list[Any] = []
        self.packed = bytearray()

    def pack(self) -> None:
        if self.fresh:
            self.packed += _packed(self.fresh)
            self.fresh.clear()


class Log:
    """One block's. A position is an index into its stream."""

    def __init__(self, block: int, follows: int, start: float, plan: Plan) -> None:
        self.block, self.follows = block, follows
        self.start = self.end = start
        self.ops, self.sets = plan.numbers, plan.sets
        self.ready = start
        """When Scalar finished its start-up."""
        self.sent = [NOT_YET] * len(plan.ops)
        """By position, and then for the END: when Scalar was done with it, waits included."""
        self.senders = Notes()
        """For each of Scalar's waits but those for room: who ended it, as in an Arrival."""
        self.reached = [NOT_YET] * len(self.ops)
        """By position, for flags and queue calls: when the instruction took effect on its pipe."""
        self.periods = [Notes() for _ in range(PIPES)]
        """By pipe: end, cause, site. Each starts where the last ended. See `history` for S."""
        self.work = [Notes() for _ in range(PIPES)]
        """By pipe but for S, for each BUSY period: tile, nbytes, three losses, time of issue."""
        self.links = [Notes() for _ in range(PIPES)]
        """By pipe but for S: the other fields of LINK."""

    def pack(self) -> None:
        for notes in (self.senders, *self.periods, *self.work, *self.links):
            notes.pack()


def joined(times: Iterable[list[float]]) -> NDArray[np.float64]:
    return np.frombuffer(b"".join(map(_packed, times)))


def rows(notes: Sequence[Notes], width: int) -> Rows:
    """All of the notes, as rows of `width` numbers."""
    numbers = np.frombuffer(b"".join([own.packed for own in notes]))
    counts = np.array([len(own.packed) for own in notes]) // (width * numbers.itemsize)
    return np.repeat(np.arange(len(notes)), counts), numbers.reshape(-1, width).T


def _packed(numbers: list[float]) -> bytes:
    """This is quicker than any of NumPy's own ways to read a list."""
    return struct.pack(f"{len(numbers)}d", *numbers)
