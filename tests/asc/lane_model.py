"""A plain model of vector calls: one element at a time, with rounding done in fractions."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np

from aicore_sim import asc

FORMS = ("count", "contiguous", "bits", "preset", "counter")
SIZE = 2048


def whole(x, mode):
    low = math.floor(x)
    if low == x:
        return low
    inward, outward = (low, low + 1) if x > 0 else (low + 1, low)
    return {
        "NONE": round(x),
        "RINT": round(x),
        "FLOOR": low,
        "CEIL": low + 1,
        "TRUNC": inward,
        "ROUND": outward if x - low == Fraction(1, 2) else round(x),
        "ODD": low | 1,
    }[mode]


def rounded(x, dtype, mode="RINT"):
    """The value of a floating type that the exact number x becomes."""
    if x == 0 or not math.isfinite(x):
        return float(x)
    info, x = ml_dtypes.finfo(dtype), Fraction(x)
    exponent = math.frexp(x)[1] - 1
    exponent -= abs(x) < Fraction(2) ** exponent
    step = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    size = float(abs(whole(x / step, mode) * step))
    if size > float(info.max):
        stops = mode in ("TRUNC", "ODD", "FLOOR" if x > 0 else "CEIL")
        size = float(info.max) if stops else math.inf
    return math.copysign(size, x)


def sample(rng, dtype, size=SIZE):
    """Ordinary values, ties, edge values and random bits, mixed."""
    dtype = np.dtype(dtype)
    values = np.frombuffer(rng.bytes(size * dtype.itemsize), dtype).copy()
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        usual = values >> rng.integers(0, info.bits, size).astype(dtype)
        edges = [info.min, info.max, 0, 1, info.max // 2 + 2]
    else:
        info = ml_dtypes.finfo(dtype)
        usual = (rng.integers(-600, 600, size) / rng.choice([2, 7, 64], size)).astype(dtype)
        edges = [info.min, info.max, info.smallest_subnormal, 0.0, -0.0, np.inf, -np.inf, np.nan]
    kind = rng.integers(0, 4, size)
    values[kind < 2] = usual[kind < 2]
    values[kind == 2] = rng.choice(np.array(edges, dtype), size)[kind == 2]
    return values


def numbers(array):
    with np.errstate(invalid="ignore"):
        return (array if array.dtype.kind in "iu" else array.astype(float)).tolist()


def assert_same(actual, expected):
    """Equal, with zeros of the same sign and any NaN as good as another."""
    assert list(map(repr, numbers(actual))) == list(map(repr, expected))


class Form:
    """A random way to call an operation on arrays, the destination first."""

    def __init__(self, rng, name, *arrays):
        self.name, self.sizes = name, [array.itemsize for array in arrays]
        per = self.per = 256 // max(self.sizes)
        self.repeats = int(rng.integers(1, 4))
        self.strides = [(int(rng.integers(1, 3)), int(rng.integers(16, 19)))]
        self.strides += [(int(rng.integers(3)), int(rng.integers(12))) for _ in arrays[1:]]
        if name in ("count", "counter"):
            self.mask = int(rng.integers(1, 3 * per))
            self.lanes = [divmod(i, per) for i in range(self.mask)]
            if name == "count":
                self.strides = [(1, per * size // 32) for size in self.sizes]
            return
        if name == "contiguous":
            self.mask = int(rng.integers(1, per + 1))
            active = range(self.mask)
        else:
            bits = int.from_bytes(rng.bytes(per // 8))
            self.mask = [bits % 2**64, bits >> 64]
            active = [lane for lane in range(per) if bits >> lane & 1]
        self.lanes = [(repeat, lane) for repeat in range(self.repeats) for lane in active]

    def places(self):
        """For each active lane, its element in each array."""
        for repeat, lane in self.lanes:
            yield [
                (repeat * far + lane // (32 // size) * near) * (32 // size) + lane % (32 // size)
                for (near, far), size in zip(self.strides, self.sizes, strict=True)
            ]

    def call(self, function, *arguments, kind=None):
        if self.name == "count":
            return function(*arguments, self.mask)
        near, far = zip(*self.strides, strict=True)
        kind = kind or (asc.UnaryRepeatParams if len(near) == 2 else asc.BinaryRepeatParams)
        params = [*near, *far] if len(near) == 1 else [kind(*near, *far)]
        if self.name == "preset":
            asc.set_vector_mask(self.mask[1], self.mask[0], asc.half, asc.MaskMode.NORMAL)
        elif self.name == "counter":
            asc.set_mask_count()
            asc.set_vector_mask(self.mask, asc.half, asc.MaskMode.COUNTER)
        else:
            return function(*arguments, self.mask, self.repeats, *params)
        result = function(*arguments, 0, self.repeats, *params, is_set_mask=False)
        asc.set_mask_norm()
        return result
