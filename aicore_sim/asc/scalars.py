"""Python numbers as the card's elements."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.isa.dtypes import DataType


def to_element(value: Any, dtype: DataType) -> NDArray[Any]:
    """A 0-d array that holds `value` as C++ would convert it: integers wrap, floats round."""
    if dtype.is_float():
        with np.errstate(over="ignore"):
            return np.array(float(value), dtype.numpy)
    bits = int(value) % (1 << 64) if np.isfinite(float(value)) else 0
    return np.array(bits, np.uint64).astype(dtype.numpy)
