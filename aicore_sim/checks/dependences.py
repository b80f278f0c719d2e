"""What each instruction must come after on its own core.

A pipe's clock says that all its work before some position is complete. So of all the earlier
accesses that conflict with an instruction, only the latest on each pipe matters.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import SCALAR, Pipe
from aicore_sim.checks.accesses import CONFLICTS, READ, Accesses, Trace
from aicore_sim.checks.cells import Touches

NONE = -1

_CONFLICTS = np.array(CONFLICTS)


class Dependences:
    """For each pipe and each position in a Trace, the latest earlier access that conflicts with it.

    A read that the same vector pipe then overwrites is a lesser fault, and must not hide a worse
    one before it. So such reads have an extra row, after those of the pipes.
    """

    def __init__(self, trace: Trace, pipes: Sequence[Pipe]) -> None:
        self._bounds, self._pipes = trace.bounds, pipes
        self._latest = np.full((len(pipes) + 1, len(trace.ops)), NONE, np.int32)

    def of_stream(self, number: int) -> NDArray[np.int32]:
        """One stream's part, counted from its own start."""
        start, end = self._bounds[number : number + 2].tolist()
        part: NDArray[np.int32] = np.maximum(self._latest[:, start:end] - start, NONE)
        return part

    def add(self, accesses: Accesses, touches: Touches) -> None:
        # A key orders by cell and then by position, so a probe finds the latest mark by bisection.
        span, positions = self._latest.shape[1], accesses.positions[touches.accesses]
        marks = touches.marks * span + positions
        order = np.argsort(marks, kind="stable")
        marks, positions, rows = marks[order], positions[order], touches.accesses[order]
        cells, pipes, modes = (
            touches.probes[order] * span,
            accesses.pipes[rows],
            accesses.modes[rows],
        )
        classes = pipes * len(CONFLICTS) + modes
        for each in np.flatnonzero(np.bincount(classes)).tolist():
            pipe, mode = divmod(each, len(CONFLICTS))
            conflicting = _CONFLICTS[mode][modes]
            if pipe == SCALAR:
                # Scalar runs in order, and has the value of a read before it dispatches any more.
                conflicting &= (pipes != SCALAR) & (mode != READ)
            earlier = np.concatenate([[NONE], marks[classes == each]])
            cell, position = cells[conflicting], positions[conflicting]
            found = earlier[np.searchsorted(earlier, cell + position) - 1] - cell
            latest = np.maximum(found, NONE).astype(np.int32)
            if mode == READ and self._pipes[pipe].unit == "vector":
                own = pipes[conflicting] == pipe
                np.maximum.at(self._latest[-1], position[own], latest[own])
                latest[own] = NONE
            np.maximum.at(self._latest[pipe], position, latest)
