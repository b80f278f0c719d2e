"""Reciprocal and Rsqrt, which look their result up by the input's leading bits.

The tables follow FRECPE and FRSQRTE in the Arm Architecture Reference Manual, which give the values
that the vendor documents. An entry is the result for the middle of an interval of 1/512, with 8
bits after the point.
"""

from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_STEPS = 512


def _reciprocal_entry(step: int) -> int:
    return (2**19 // (2 * step + 1) + 1) // 2


def _rsqrt_entry(step: int) -> int:
    middle = 2 * step + 1 if step < _STEPS // 2 else 2 * (step | 1)  # from 0.5, steps go in pairs
    return (isqrt((2**28 - 1) // middle) + 1) // 2


_RECIPROCALS, _RSQRTS = (
    np.array([entry(step) for step in range(_STEPS)]) / 256
    for entry in (_reciprocal_entry, _rsqrt_entry)
)


def reciprocal_estimate(x: Array) -> Array:
    wide = x.astype(np.float64)
    fraction, exponent = np.frexp(wide)
    return _look_up(_RECIPROCALS, fraction, -exponent, 1 / wide).astype(x.dtype)


def rsqrt_estimate(x: Array) -> Array:
    wide = x.astype(np.float64)
    fraction, exponent = np.frexp(wide)
    odd = exponent & 1
    exact = 1 / np.sqrt(wide)
    return _look_up(_RSQRTS, fraction / (1 + odd), -(exponent + odd) // 2, exact).astype(x.dtype)


def _look_up(table: Array, fraction: Array, exponent: Array, exact: Array) -> Array:
    """A result of 0, inf or NaN is the `exact` one."""
    ordinary = np.isfinite(exact) & (exact != 0)
    steps = (np.where(ordinary, np.abs(fraction), 0) * _STEPS).astype(np.intp)
    return np.where(ordinary, np.copysign(np.ldexp(table[steps], exponent), exact), exact)
