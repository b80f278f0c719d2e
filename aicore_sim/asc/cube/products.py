"""The arithmetic of Mmad, on whole fractals. All types are multiplied as floats, by BLAS."""

from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, bfloat16, float16, float32, int4, int8
from aicore_sim.arch.halves import widened
from aicore_sim.asc.cube.layout import SIDE
from aicore_sim.asc.cube.results import RESULT_SIZE
from aicore_sim.asc.vector.rounding import saturate
from aicore_sim.machine.memory.storage import Bytes

Floats = NDArray[np.float32]

_HF32_DROPS = 12
"""Of a float's 23 mantissa bits."""
_EXACT_TERMS = 1024
"""A float holds the sum of so many products of int8 exactly."""
_BAND = 64
"""The most rows in one call of BLAS, which starts threads for more and then waits on them."""
_INT32 = np.iinfo(np.int32)


def widen(data: Bytes, lines: int, k: int, dtype: DataType) -> Floats:
    """The first k elements of each of so many lines."""
    if data.ndim > 1:
        data = data.view(f"V{data.shape[-1]}").copy().view(np.uint8)  # quicker than by bytes
    data = data.reshape(lines, -1)
    if dtype is float16:
        return widened(data.view(np.float16)[:, :k])
    if dtype is bfloat16:
        return (data.view(np.uint16)[:, :k].astype(np.uint32) << 16).view(np.float32)
    if dtype is int4:
        nibbles = np.stack([data.view(np.int8) << 4, data.view(np.int8)], axis=-1) >> 4
        return nibbles.reshape(lines, -1)[:, :k].astype(np.float32)
    return data.view(dtype.numpy)[:, :k].astype(np.float32, copy=False)


def to_hf32(values: Floats, ties_to_zero: bool) -> Floats:
    bits = values.view(np.uint32)
    nudged = bits + (1 << _HF32_DROPS - 1) - 1
    if not ties_to_zero:
        nudged += bits >> _HF32_DROPS & 1
    rounded = (nudged >> _HF32_DROPS << _HF32_DROPS).view(np.float32)
    return np.where(np.isnan(values), values, rounded)


def multiply(rows: Floats, columns: Floats, dtype: DataType) -> NDArray[Any]:
    """The product, in columns of fractals: an array of n / 16 by m by 16."""
    m, k = rows.shape
    kind: Any = np.float64 if dtype is int8 and k > _EXACT_TERMS else np.float32
    a = rows.astype(kind, copy=False).reshape(-1, gcd(m, _BAND), k)
    b = columns.astype(kind, copy=False).reshape(-1, 1, SIDE, k).swapaxes(2, 3)
    product: NDArray[Any] = a @ b
    return product.reshape(-1, m, SIDE)


def accumulate(
    product: NDArray[Any], start: Bytes | None, dtype: DataType, saturating: bool
) -> NDArray[Any]:
    """The product plus the bytes of an earlier result or of a bias. Integers always saturate."""
    old = None if start is None else start.view(dtype.numpy).reshape(len(product), -1, SIDE)
    if dtype is float32:
        if old is not None:
            product += old
        return saturate(product, dtype) if saturating else product
    if old is not None:
        product = np.add(product, old, dtype=np.float64).clip(_INT32.min, _INT32.max)
    return product.astype(np.int32)


def spread_junk(
    shape: tuple[int, ...], used: int, a: Bytes | None, b: Bytes | None, start: Bytes | None
) -> Bytes | None:
    """The tags of a result. Junk in the first `used` bytes of a row of A or a column of B taints
    that row or column."""
    across, m, _ = shape
    tags = np.zeros(shape, np.uint8)
    if a is not None:
        np.maximum(tags, a.reshape(m, -1)[:, :used].max(axis=1, keepdims=True), out=tags)
    if b is not None:
        np.maximum(tags, b.reshape(across, 1, SIDE, -1)[..., :used].max(axis=3), out=tags)
    if start is not None:
        np.maximum(tags, element_tags(start).reshape(across, -1, SIDE), out=tags)
    return tags.repeat(RESULT_SIZE, axis=2) if tags.any() else None


def overflows(
    rows: Floats, columns: Floats, start: Bytes | None, sums: NDArray[Any], tags: Bytes | None
) -> NDArray[np.bool_]:
    """By row and column, the sums that are inf or NaN although their terms are finite and clean."""
    made = ~np.isfinite(sums)
    made &= np.isfinite(rows).all(axis=1, keepdims=True)
    made &= np.isfinite(columns).all(axis=1).reshape(-1, 1, SIDE)
    if start is not None:
        made &= np.isfinite(start.view(sums.dtype)).reshape(len(sums), -1, SIDE)
    if tags is not None:
        made &= element_tags(tags) == 0
    by_rows: NDArray[np.bool_] = made.swapaxes(0, 1).reshape(len(rows), -1)
    return by_rows


def element_tags(tags: Bytes, size: int = RESULT_SIZE) -> Bytes:
    """The worst of each element's tags."""
    worst: Bytes = np.maximum.reduce([tags[..., at::size] for at in range(size)])
    return worst
