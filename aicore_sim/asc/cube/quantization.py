"""What Fixpipe does to each element of a result on its way out."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, bfloat16, float16, float32, int8, int32, uint8
from aicore_sim.arch.halves import as_type
from aicore_sim.asc.declarations import enumeration
from aicore_sim.asc.vector.rounding import saturate
from aicore_sim.asc.vector.specials import CANONICALIZE

Scales = NDArray[np.uint64]
"""In each, bits 13-31 are a float's top bits, 32-35 a right shift less one, 36 enables the shift,
37-45 are a signed offset, and 46 asks for a signed result."""


@enumeration("QuantMode_t")
class QuantModes(IntEnum):
    NoQuant = 0
    F322F16 = 1
    F322BF16 = 2
    DEQF16 = 3
    VDEQF16 = 4
    QF322B8_PRE = 5
    VQF322B8_PRE = 6
    REQ8 = 7
    VREQ8 = 8


class Conversion(NamedTuple):
    pairs: tuple[tuple[DataType, DataType], ...]
    """From and to."""
    scaled: bool = False
    by_column: bool = False


_DEQUANTIZE = Conversion(((int32, float16),), scaled=True)
_QUANTIZE = Conversion(((float32, int8), (float32, uint8)), scaled=True)
_REQUANTIZE = Conversion(((int32, int8), (int32, uint8)), scaled=True)
CONVERSIONS = {
    QuantModes.NoQuant: Conversion(((float32, float32), (int32, int32))),
    QuantModes.F322F16: Conversion(((float32, float16),)),
    QuantModes.F322BF16: Conversion(((float32, bfloat16),)),
    QuantModes.DEQF16: _DEQUANTIZE,
    QuantModes.VDEQF16: _DEQUANTIZE._replace(by_column=True),
    QuantModes.QF322B8_PRE: _QUANTIZE,
    QuantModes.VQF322B8_PRE: _QUANTIZE._replace(by_column=True),
    QuantModes.REQ8: _REQUANTIZE,
    QuantModes.VREQ8: _REQUANTIZE._replace(by_column=True),
}


def factors(scales: Scales) -> NDArray[np.float32]:
    return (scales & 0xFFFF_E000).astype(np.uint32).view(np.float32)


def are_normal(scales: Scales) -> bool:
    """Whether no factor is infinite, NaN or subnormal."""
    sizes = np.abs(scales.astype(np.uint32).view(np.float32))
    return bool((np.isfinite(sizes) & ((sizes == 0) | (sizes >= np.finfo(np.float32).tiny))).all())


def quantize(
    values: NDArray[Any], dtype: DataType, scales: Scales | None, relu: bool, saturating: bool
) -> NDArray[Any]:
    """A matrix of float or int32 as `dtype`, with one scale, one for each column, or none."""
    if relu:
        values = np.maximum(values, 0)
    if scales is not None:
        if values.dtype == np.int32 and (shifts := _field(scales, 36, 1)).any():
            shifted = values >> _field(scales, 32, 4) + 1
            values = np.where(shifts, shifted.clip(-(1 << 15), (1 << 15) - 1), values)
        values = values.astype(np.float32) * factors(scales)
        if dtype.size == 1:
            offsets, signed = (_field(scales, 37, 9) ^ 256) - 256, _field(scales, 46, 1)
            whole = np.rint(np.nan_to_num(values).clip(-256, 255)).astype(np.int32) + offsets
            clipped: NDArray[Any] = whole.clip(-128 * signed, 255 - 128 * signed)
            return clipped.astype(np.uint8)
    values = as_type(values, dtype.numpy)
    if dtype in CANONICALIZE:
        CANONICALIZE[dtype](values.reshape(-1))
    return saturate(values, dtype) if saturating and dtype.size == 2 else values


def _field(scales: Scales, first: int, bits: int) -> NDArray[np.int32]:
    return (scales >> first & (1 << bits) - 1).astype(np.int32)
