"""The element types and the other names of `asc` that are defined elsewhere."""

import builtins

from aicore_sim.arch.dtypes import (
    DataType,
    bfloat16,
    float16,
    float32,
    float64,
    int4,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from aicore_sim.arch.language import BLOCK
from aicore_sim.machine.memory.gm import GlobalAddress

half, float_, double, int_ = float16, float32, float64, int32
ONE_BLK_SIZE = DEFAULT_C0_SIZE = BLOCK
KnownTypes = type(
    "KnownTypes", (), {name: each for name, each in globals().items() if isinstance(each, DataType)}
)
range = static_range = builtins.range

__all__ = [
    "DEFAULT_C0_SIZE",
    "ONE_BLK_SIZE",
    "DataType",
    "GlobalAddress",
    "KnownTypes",
    "bfloat16",
    "double",
    "float16",
    "float32",
    "float64",
    "float_",
    "half",
    "int4",
    "int8",
    "int16",
    "int32",
    "int64",
    "int_",
    "range",
    "static_range",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]
