"""Python numbers as the card's elements."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType

_FITS_ALL = 65504.0
"""No smaller number overflows any float type, so it needs no `errstate`, which is slow."""


def to_element(value: Any, dtype: DataType) -> NDArray[Any]:
    """A 0-d array that holds `value` as C++ would convert it: integers wrap, floats round."""
    if type(value) in (float, int) and dtype.floating and -_FITS_ALL < value < _FITS_ALL:
        return np.array(float(value), dtype.numpy)
    if not hasattr(type(value), "__float__") or isinstance(value, str):
        raise TypeError(f"a {dtype} scalar must be a number, not a {type(value).__name__}")
    if dtype.is_float():
        with np.errstate(over="ignore"):
            return np.array(float(value), dtype.numpy)
    bits = int(value) % (1 << 64) if np.isfinite(float(value)) else 0
    return np.array(bits, np.uint64).astype(dtype.numpy)


def to_bytes(value: Any, dtype: DataType) -> bytes:
    if type(value) is int and dtype.is_int():
        return (value % (1 << 8 * dtype.size)).to_bytes(dtype.size, "little")
    return to_element(value, dtype).tobytes()


def from_bytes(data: bytes, dtype: DataType) -> Any:
    """An int, or a NumPy scalar, whose arithmetic rounds and overflows as the card's does."""
    if not dtype.floating and dtype.is_int():
        return int.from_bytes(data, "little", signed=dtype.is_signed())
    return np.frombuffer(data, dtype.numpy)[0]


def wrapped(address: int) -> int:
    """An index made of junk can be any size, but an address wraps at 64 bits."""
    return (address + 2**63) % 2**64 - 2**63
