"""The card's treatment of NaN and of the two zeros, where NumPy leaves it to the host."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, bfloat16, float16, float32

Array = NDArray[Any]
Binary = Callable[[Array, Array], Array]

_SIGNED, _UNSIGNED = np.dtype(np.int16), np.dtype(np.uint16)


def _extreme(choose: Binary, sign: Binary) -> Binary:
    """The card takes -0 as less than 0."""

    def compute(a: Array, b: Array) -> Array:
        result = choose(a, b)
        if a.dtype.kind in "iu" or not np.count_nonzero(ties := a == b):  # quicker than `any`
            return result
        bits = f"u{a.itemsize}"
        return np.where(ties, sign(a.view(bits), b.view(bits)).view(a.dtype), result)

    return compute


greater = _extreme(np.maximum, np.bitwise_and)
lesser = _extreme(np.minimum, np.bitwise_or)


def _drop_payloads(values: Array) -> None:
    bits = values.view(f"i{values.itemsize}")
    bits[np.isnan(values)] = np.iinfo(bits.dtype).max


def _of_floats(values: Array) -> None:
    top = values.item(values.argmax())  # a NaN wins, and NumPy has no quicker search
    if top != top:
        _drop_payloads(values)


def _of_short_floats(infinity: int) -> Callable[[Array], None]:
    """NumPy is slow on 16-bit floats. As integers, the NaNs of each sign lie above its infinity."""
    negative_infinity = infinity | 0x8000

    def canonicalize(values: Array) -> None:
        signed, unsigned = values.view(_SIGNED), values.view(_UNSIGNED)
        if (
            signed.item(signed.argmax()) > infinity
            or unsigned.item(unsigned.argmax()) > negative_infinity
        ):
            _drop_payloads(values)

    return canonicalize


CANONICALIZE: dict[DataType, Callable[[Array], None]] = {
    float32: _of_floats,
    float16: _of_short_floats(0x7C00),
    bfloat16: _of_short_floats(0x7F80),
}
"""What turns each NaN among results, in place, into the one that has every bit set but the sign."""
