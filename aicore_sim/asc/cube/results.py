"""What Mmad and Fixpipe share: the shape of a result in L0C, and the checks that both make."""

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType
from aicore_sim.asc.arguments import forbid, require
from aicore_sim.asc.cube.layout import SIDE
from aicore_sim.asc.memory.tensor import LocalTensor, Tensor
from aicore_sim.machine.core import Core
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.unit_flags import FLIP, KEEP

RESULT_SIZE = 4
"""The bytes of an element of L0C, which is a float or an int32."""
RESULT_ROW = SIDE * RESULT_SIZE
RESULT_FRACTAL = SIDE * RESULT_ROW

_POSITIONS = {"L0A": "A2", "L0B": "B2", "L0C": "CO1", "BT": "C2", "FB": "C2PIPE2GM", "L1": "C1"}


def require_memory(core: Core, tensor: Tensor, role: str, memory: str) -> None:
    found = core.arch.memory_name(tensor.allocation.memory.space)
    fix = f"give it a tensor at TPosition {_POSITIONS[memory]}"
    require(core, found == memory, f"needs {role} in {memory}, not in {found}", fix)


def whole_memory(core: Core, position: str, name: str, like: LocalTensor) -> LocalTensor:
    """A tensor of `like`'s type over a table that a call uses without being given it."""
    memory = core.memories[core.arch.positions[position].space]
    tensor = like.view(0, memory.size, like.dtype)
    tensor.allocation = Allocation(memory, name, 0, memory.size)
    return tensor


def warn_of_overflow(core: Core, made: NDArray[np.bool_], dtype: DataType) -> None:
    """`made` marks the elements of a matrix that became inf or NaN from finite, clean inputs."""
    if made.any():
        row, column = np.argwhere(made)[0]
        core.report(
            "non-finite",
            f"{core.call} overflows {dtype} in row {row}, column {column} of its result",
            fix="scale or clamp the inputs, or keep the result in a wider type",
            cause="the first of the launch",
        )


def unit_flag_of(core: Core, value: int) -> int:
    """0 unless the value turns the unit flags on."""
    if value in (0, KEEP, FLIP):
        return value
    forbid(core, f"takes a unitFlag of 0, 2 or 3, not {value}", "use 3 to flip the flags")
    return 0
