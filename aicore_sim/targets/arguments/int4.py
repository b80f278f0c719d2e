"""int4 tensors. NumPy gives each element a byte, while a card packs two into one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import int4


def packed(array: NDArray[Any]) -> NDArray[Any]:
    """An int4 array as a card holds it, two elements to a byte. Any other array is left as it
    is."""
    if array.dtype.name != int4.name:
        return array
    halves = np.pad(array.reshape(-1).view(np.uint8) & 15, (0, array.size % 2))
    pairs: NDArray[np.uint8] = halves[::2] | halves[1::2] << 4
    return pairs


def unpacked(pairs: NDArray[np.uint8], count: int) -> NDArray[Any]:
    """The first `count` int4 elements of these bytes."""
    return np.stack([pairs & 15, pairs >> 4], axis=-1).reshape(-1)[:count].view(int4.numpy)
