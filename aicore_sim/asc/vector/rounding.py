"""Conversions between element types, exact in every rounding mode."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, bfloat16, float16, float32
from aicore_sim.arch.halves import as_type, widened
from aicore_sim.asc.enums import RoundMode

Doubles = NDArray[np.float64]

_FORMATS = {float16: (11, -24, 16), bfloat16: (8, -133, 128), float32: (24, -149, 128)}
"""Significant bits, the exponent of the smallest step, and the exponent that overflows."""

_EXPONENT = np.uint64(0x7FF << 52)
"""Its bits, in a double."""
_INT32 = np.iinfo(np.int32)
_NEAREST = (RoundMode.CAST_NONE, RoundMode.CAST_RINT)


def _away(x: Doubles) -> Doubles:
    whole = np.trunc(x)
    return _step_outwards(whole, np.abs(x - whole) >= 0.5)


def _odd(x: Doubles) -> Doubles:
    whole = np.trunc(x)
    return _step_outwards(whole, (whole != x) & (np.trunc(whole / 2) * 2 == whole))


def _step_outwards(whole: Doubles, where: NDArray[np.bool_]) -> Doubles:
    stepped: Doubles = whole + np.copysign(where, whole)
    return stepped


_TO_WHOLE: dict[RoundMode, Callable[[Doubles], Doubles]] = {
    RoundMode.CAST_NONE: np.rint,
    RoundMode.CAST_RINT: np.rint,
    RoundMode.CAST_FLOOR: np.floor,
    RoundMode.CAST_CEIL: np.ceil,
    RoundMode.CAST_ROUND: _away,
    RoundMode.CAST_TRUNC: np.trunc,
    RoundMode.CAST_ODD: _odd,
}


def convert(
    values: NDArray[Any],
    dtype: DataType,
    mode: RoundMode = RoundMode.CAST_RINT,
    saturating: bool = True,
) -> NDArray[Any]:
    """`values` as another type. Integers that do not fit saturate, or else keep their low bits."""
    if dtype.is_int():
        return _to_integer(values, dtype, mode, saturating)
    if mode in _NEAREST and values.dtype.type.__name__ != "int4":
        return as_type(values, dtype.numpy)
    return _to_float(_doubles(values), dtype, mode)


def to_whole(values: NDArray[Any], mode: RoundMode) -> Doubles:
    """The whole numbers that `values` round to. Zero loses its sign."""
    with np.errstate(invalid="ignore"):
        return _TO_WHOLE[mode](widened(values).astype(np.float64)) + 0.0


def saturate(values: NDArray[Any], dtype: DataType) -> NDArray[Any]:
    """Infinities become the largest finite values, and NaN becomes 0."""
    most = _largest(dtype)
    floats = as_type(values, float32.numpy)
    if not np.isfinite(floats).all():
        floats = np.nan_to_num(floats, posinf=most, neginf=-most)
    return as_type(floats, dtype.numpy)


def _largest(dtype: DataType) -> float:
    bits, _, overflow = _FORMATS[dtype]
    return (1 - 2.0**-bits) * 2.0**overflow


def _doubles(values: NDArray[Any]) -> Doubles:
    if values.dtype == np.int64:
        # Bits that a double would drop become one sticky bit, so that nothing is rounded twice.
        sticky = np.where(values & 0x7FF, values & ~0x7FF | 0x800, values)
        values = np.where((values > 1 << 53) | (values < -(1 << 53)), sticky, values)
    return values.astype(np.float64)


def _to_float(x: Doubles, dtype: DataType, mode: RoundMode) -> NDArray[Any]:
    bits, smallest, _ = _FORMATS[dtype]
    with np.errstate(invalid="ignore"):
        power_of_two = (x.view(np.uint64) & _EXPONENT).view(np.float64)
        step = np.maximum(power_of_two * 2.0 ** (1 - bits), 2.0**smallest)
        rounded = _TO_WHOLE[mode](x / step) * step
    most = _largest(dtype)
    inwards = mode in (RoundMode.CAST_TRUNC, RoundMode.CAST_ODD)
    low = -most if inwards or mode == RoundMode.CAST_CEIL else -np.inf
    high = most if inwards or mode == RoundMode.CAST_FLOOR else np.inf
    floats = np.where(np.isfinite(x), rounded.clip(low, high), x).astype(np.float32)
    return as_type(floats, dtype.numpy)


def _to_short_integer(values: NDArray[Any], mode: RoundMode) -> NDArray[np.int32] | None:
    """The usual case needs no doubles: all the values are finite, and fit 32 bits."""
    floats = widened(values)
    if floats.dtype != np.float32 or not floats.size:
        return None
    if not _INT32.min < floats.item(floats.argmin()) <= floats.item(floats.argmax()) < _INT32.max:
        return None
    return _TO_WHOLE[mode](floats).astype(np.int32)


def _to_integer(
    values: NDArray[Any], dtype: DataType, mode: RoundMode, saturating: bool
) -> NDArray[Any]:
    low = -(1 << dtype.bits - 1) if dtype.is_signed() else 0
    high = low + (1 << dtype.bits) - 1
    if values.dtype.kind in "iu":
        whole = values.astype(np.int64)
    elif (short := _to_short_integer(values, mode)) is not None:
        if saturating and (dtype.bits < 32 or not low):
            short = short.clip(np.int32(low), np.int32(min(high, _INT32.max)))
        return short.astype(dtype.numpy, copy=False)
    elif np.abs(x := to_whole(values, mode)).max(initial=0) < 2.0**63:
        whole = x.astype(np.int64)
    else:
        x = np.nan_to_num(x, posinf=high, neginf=low)
        fits = np.abs(x) < 2.0**63
        limits = np.where(x > 0, np.int64(high), np.int64(low))
        whole = np.where(fits, np.where(fits, x, 0).astype(np.int64), limits)
    if saturating:
        whole = np.minimum(np.maximum(whole, low), high)  # quicker than `clip`
    return whole.astype(dtype.numpy)
