"""Who does what in a block. None of it depends on a time, so blocks with the same ops share one."""

from array import array
from collections import defaultdict, deque

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.chip import PipeTiming
from aicore_sim.program.instruction import Pipe
from aicore_sim.timing.decode import BARRIER, END, NOTE, SET, WAIT, Op, op_columns

NONE, OWN = -1, -2
"""In place of a position: there is no such instruction; Scalar carries this one out itself."""


class Plan:
    """Its lists are by position. After the last comes the END, at which every pipe drains."""

    def __init__(self, numbers: NDArray[np.int64], known: list[Op], depths: PipeTiming) -> None:
        self.numbers = numbers
        self.ops = [*map(known.__getitem__, numbers.tolist()), END]
        self.sets = _pair_flags(self.ops[:-1])
        """For a wait, the set that it takes."""

        used = np.bincount(numbers).nonzero()[0].tolist()
        self.kinds_of_call = len({known[number].call for number in used})

        pipes, kinds, cycles = op_columns(known, "pipe", "kind", "cycles").take(numbers, axis=1)
        self.cycles = array("d", cycles.tobytes())
        """Scalar's."""

        own = pipes == Pipe.S.value
        drains = own & (kinds == BARRIER)
        ahead = np.where(own, OWN, NONE)
        self.lanes: dict[Pipe, array[int]] = {}
        """The positions that each pipe works through."""
        for pipe in (Pipe.MTE2, Pipe.V, Pipe.MTE3):
            given = pipes == pipe.value
            self.lanes[pipe] = _positions(np.flatnonzero(np.append(given | drains, True)))
            queued = np.flatnonzero(given & (kinds != NOTE))
            depth = depths.vector_queue if pipe is Pipe.V else depths.copy_queue
            ahead[queued[depth:]] = queued[:-depth]
        self.ahead = _positions(ahead)
        """The instruction that has to leave the pipe's queue to make room for this one."""


def _pair_flags(ops: list[Op]) -> "array[int]":
    sets = array("i", [NONE]) * len(ops)
    unclaimed: dict[int, deque[int]] = defaultdict(deque)
    for position, op in enumerate(ops):
        if op.kind == SET:
            unclaimed[op.flag].append(position)
        elif op.kind == WAIT and (raised := unclaimed[op.flag]):
            sets[position] = raised.popleft()
    return sets


def _positions(numbers: NDArray[np.int64]) -> "array[int]":
    return array("i", numbers.astype(np.intc).tobytes())
