"""How far an output may be from its reference."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_SAMPLE = 1 << 14
"""How many elements of a large reference are looked at."""

_HEADROOM = 8
"""Intermediate values are often larger than the results, and so are their rounding errors."""


class _Precision(NamedTuple):
    tolerance: float
    """The relative tolerance, which is also the absolute one for values of about 1."""
    step: float
    """The smallest number above zero."""


_PRECISIONS = {
    "float16": _Precision(1e-3, 2.0**-24),
    "bfloat16": _Precision(8e-3, 2.0**-133),
    "float32": _Precision(1e-4, 2.0**-149),
    "complex64": _Precision(1e-4, 2.0**-149),
    "float64": _Precision(1e-9, 2.0**-1074),
}


class Tolerance(NamedTuple):
    rtol: float
    atol: float

    def __str__(self) -> str:
        return f"rtol {self.rtol:g}, atol {self.atol:g}"

    def passes_zeros(self, expected: NDArray[Any]) -> bool:
        """Whether an output of zeros would match a reference that is not all zeros."""

        def covers(values: NDArray[Any]) -> bool:
            sizes = np.abs(as_doubles(values))
            return bool(np.isfinite(sizes).all() and (sizes <= self.atol + self.rtol * sizes).all())

        with np.errstate(all="ignore"):
            return covers(_sample(expected)) and covers(expected) and bool(expected.any())


def usual_tolerance(dtype: np.dtype[Any]) -> float:
    """The tolerance for values of about 1. It is 0 for integers, which must be equal."""
    return _PRECISIONS[dtype.name].tolerance if dtype.name in _PRECISIONS else 0.0


def choose_tolerance(
    dtype: np.dtype[Any], expected: NDArray[Any], rtol: float | None, atol: float | None
) -> Tolerance:
    """The user's rtol and atol. One that is None is chosen to suit the type and the reference."""
    rtol = usual_tolerance(dtype) if rtol is None else rtol
    if atol is None and dtype.name in _PRECISIONS:
        with np.errstate(all="ignore"):
            atol = _absolute(_PRECISIONS[dtype.name], rtol, expected)
    return Tolerance(float(rtol), float(atol or 0))


def as_doubles(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(np.complex128 if np.iscomplexobj(values) else np.float64)


def _absolute(precision: _Precision, rtol: float, expected: NDArray[Any]) -> float:
    """An atol for this reference. Quantiles keep a few large values, or many zeros, from swaying
    it."""
    usual, step = precision
    sample = as_doubles(_sample(expected))
    values = sample[np.isfinite(sample) & (sample != 0)]
    if len(values) < _SAMPLE // 64 and len(sample) < len(expected):  # too sparse for a sample
        values = as_doubles(_sample(expected[np.isfinite(expected) & (expected != 0)]))
    if not len(values):
        return usual
    # For small values it shrinks, until neither zeros nor their median would pass.
    spread = _quantile(np.abs(values - _quantile(values.real, 0.5)), 0.75)
    shrunk = min(usual, usual * _HEADROOM * _quantile(np.abs(values), 0.75), spread / 4)
    # It grows only if nearly all are large: a mask's -1e9 says nothing of the values beside it.
    distinct = np.unique(np.abs(np.concatenate([values, sample[sample == 0][:1]])))
    grown = min(usual, rtol) * _quantile(distinct, 0.1)
    return max(float(f"{max(shrunk, grown):.2g}"), step)


def _quantile(values: NDArray[Any], share: float) -> float:
    rank = int(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank])


def _sample(values: NDArray[Any]) -> NDArray[Any]:
    """Picked at random, since a stride could fall in step with the rows."""
    if len(values) <= _SAMPLE:
        return values
    return values[np.random.default_rng(0).integers(len(values), size=_SAMPLE)]
