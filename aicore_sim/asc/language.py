"""What pyasc adds to Python so that it can compile it. Here kernels simply run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.arch.scalars import from_bytes, to_bytes
from aicore_sim.asc.declarations import public
from aicore_sim.base.errors import CompileError


@public
def number(value: float, dtype: DataType) -> Any:
    """A scalar of the given type."""
    return from_bytes(to_bytes(value, data_type(dtype)), data_type(dtype))


@public
def array(
    dtype: DataType, length: int | Sequence[float], /, fill_value: float | None = None
) -> NDArray[Any]:
    """An array on Scalar's stack, from its length or its values."""
    if isinstance(length, Sequence):
        return np.array(length, data_type(dtype).numpy)
    return np.full(length, fill_value or 0, data_type(dtype).numpy)


@public
def static_assert(cond: bool, message: str = "") -> None:
    """Refuse to build the kernel unless the condition holds."""
    if not cond:
        raise CompileError(f"static assertion failed: {message}".removesuffix(": "))


@public
def property(prop: int) -> int:
    """The value of a constant such as ONE_BLK_SIZE, which here is that value already."""
    return prop
