"""A kernel's own scalar code: its arithmetic and its branches, between the calls."""

from typing import NamedTuple

import numpy as np

from aicore_sim.program.op import Location

SCALAR_CODE = "scalar code"
"""What reports name in place of a call."""

EXECUTED = np.dtype([("position", "i4"), ("statement", "i4"), ("times", "i8")])
"""A statement ran so many times just before the instruction at a position, or after the last."""


class Operations(NamedTuple):
    """Scalar's instructions by kind. A count is a mean where one statement is compiled twice."""

    integer: float = 0
    real: float = 0
    """Floating-point arithmetic and conversions."""
    division: float = 0
    """By a divisor that the compiler does not know; also square roots."""
    branch: float = 0


ALLOWANCE = Operations(integer=2, branch=1)
"""Stands for the code round one call of a Python kernel: an offset, and a share of a loop."""


class Statement(NamedTuple):
    where: Location
    operations: Operations


class CodeSize(NamedTuple):
    """How much distinct code a core executes."""

    calls: int
    """Calls of the API that give an instruction, each line's counted once."""
    kinds: int
    """Different calls of the API."""
    operations: float
    """Of its own statements, each counted once. For a Python kernel, the calls' allowances."""
