"""Sums of halves in a few whole-array steps. On x86, NumPy converts each element by itself.

A half's bits, shifted into a float's places, are the same number times 2^-112, subnormals too. So
they can be added as floats, and the sum rounded to the nearest even and shifted back.
"""

import platform
from collections.abc import Callable
from math import ulp
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_FEWEST = 4096 if platform.machine() in ("x86_64", "AMD64") else np.inf
"""The elements from which this is the quicker way."""
_TINIEST = ulp(0.0)
_HALF = np.dtype(np.float16)
_MAY_OVERFLOW = 0x7800  # the bits of 32768; inf and NaN lie above

# As arrays, since NumPy takes longer to convert a Python number than to use it.
_SHIFT, _KEPT, _ONE, _UNDER_HALF, _SIGN_DROP = (
    np.array(bits, np.uint32) for bits in (13, 0x8FFF_FFFF, 1, 0xFFF, 2**18 - 2**15)
)
_MAGNITUDE = np.array(0x7FFF, np.int16)


def quick_on_halves(operation: np.ufunc) -> Callable[[Array, Array], Array]:
    """`np.add` or `np.subtract` of two vectors, with the same bits in about half the time."""

    def compute(a: Array, b: Array) -> Any:
        count = len(a)
        # Some libraries set the processor to take subnormals for zero.
        if count < _FEWEST or a.dtype != _HALF or _TINIEST + _TINIEST == 0:
            return operation(a, b)
        halves = np.concatenate((a, b)).view(np.int16)
        magnitudes = halves & _MAGNITUDE
        if magnitudes.item(magnitudes.argmax()) >= _MAY_OVERFLOW:  # quicker than `max`
            return operation(a, b)

        bits = halves.astype(np.uint32)  # which repeats the sign all the way up
        bits <<= _SHIFT
        bits &= _KEPT
        floats, total, spare = bits.view(np.float32), bits[:count], bits[count:]
        operation(floats[:count], floats[count:], out=floats[:count])

        np.right_shift(total, _SHIFT, out=spare)
        spare &= _ONE
        total += spare
        total += _UNDER_HALF
        total >>= _SHIFT
        np.subtract(total, _SIGN_DROP, out=spare)  # moves a sign down, or wraps round to be huge
        return np.minimum(total, spare, out=total).astype(np.uint16).view(_HALF)

    return compute
