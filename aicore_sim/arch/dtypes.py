"""Element types."""

from functools import cache, cached_property
from typing import Any

import numpy as np

from aicore_sim.base.errors import UsageError, unknown

Shape = tuple[int, ...]


class DataType:
    """An element type of the card. There is one object for each, so `is` compares them."""

    def __init__(self, name: str, bits: int) -> None:
        self.name = name
        self.bits = bits
        self.size = max(bits // 8, 1)
        self.floating = "float" in name

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        if self.name in ("bfloat16", "int4"):
            import ml_dtypes  # slow to import, and most kernels never need it

            scalar: type[np.generic] = getattr(ml_dtypes, self.name)
            return np.dtype(scalar)
        return np.dtype(self.name)

    def sizeof(self) -> int:
        return self.size

    def is_float(self) -> bool:
        return self.floating

    def is_int(self) -> bool:
        return "int" in self.name

    def is_signed(self) -> bool:
        return self.name.startswith("int")

    def is_unsigned(self) -> bool:
        return self.name.startswith("uint")

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return data_type, (self.name,)


int4 = DataType("int4", 4)
int8 = DataType("int8", 8)
int16 = DataType("int16", 16)
int32 = DataType("int32", 32)
int64 = DataType("int64", 64)
uint8 = DataType("uint8", 8)
uint16 = DataType("uint16", 16)
uint32 = DataType("uint32", 32)
uint64 = DataType("uint64", 64)
float16 = DataType("float16", 16)
bfloat16 = DataType("bfloat16", 16)
float32 = DataType("float32", 32)
float64 = DataType("float64", 64)
complex64 = DataType("complex64", 64)
"""Only tensors in GM have this type. A kernel works on the floats inside them."""
BIT = DataType("bit", 1)
"""No tensor has this type. The debugger uses it for what Compare makes and Select takes."""

_BY_NAME = {
    dtype.name: dtype
    for dtype in (
        *(float16, float32, bfloat16, float64, complex64),
        *(int4, int8, int16, int32, int64),
        *(uint8, uint16, uint32, uint64),
    )
}
_ALIASES = {
    "half": float16,
    "fp16": float16,
    "float": float32,
    "fp32": float32,
    "bf16": bfloat16,
    "double": float64,
    "bool": uint8,
}


@cache
def data_type(spec: Any) -> DataType:
    """The type that `spec` stands for: a DataType, a NumPy or torch type, or a name like "half"."""
    if isinstance(spec, DataType):
        return spec
    if type(spec).__module__ == "torch":
        spec = str(spec).removeprefix("torch.")
    name = spec.lower().removesuffix("_t") if isinstance(spec, str) else np.dtype(spec).name
    dtype = _BY_NAME.get(name) or _ALIASES.get(name)
    if dtype is None:
        raise UsageError(unknown("element type", name, _BY_NAME))
    return dtype
