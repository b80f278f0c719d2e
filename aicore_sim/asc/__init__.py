"""The calls that a kernel makes, spelled as in the vendor's Python front end."""

from aicore_sim.asc.copies import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    data_copy,
    data_copy_pad,
    set_pad_value,
)
from aicore_sim.asc.elementwise import BinaryRepeatParams, add
from aicore_sim.asc.enums import CacheMode, CacheRwMode, HardEvent, MaskMode, PipeID, TPosition
from aicore_sim.asc.kernel import ConstExpr, jit
from aicore_sim.asc.pipe import TBuf, TBufPool, TPipe, get_tpipe_ptr
from aicore_sim.asc.queue import TQue, TQueBind
from aicore_sim.asc.sync import pipe_barrier, set_flag, wait_flag
from aicore_sim.asc.system import get_block_idx, get_block_num
from aicore_sim.asc.tensor import GlobalTensor, LocalTensor
from aicore_sim.isa.dtypes import (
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
from aicore_sim.machine.gm import GlobalAddress

half = float16

__all__ = [
    "BinaryRepeatParams",
    "CacheMode",
    "CacheRwMode",
    "ConstExpr",
    "DataCopyExtParams",
    "DataCopyPadExtParams",
    "DataCopyPadParams",
    "DataCopyParams",
    "DataType",
    "GlobalAddress",
    "GlobalTensor",
    "HardEvent",
    "LocalTensor",
    "MaskMode",
    "PipeID",
    "TBuf",
    "TBufPool",
    "TPipe",
    "TPosition",
    "TQue",
    "TQueBind",
    "add",
    "bfloat16",
    "data_copy",
    "data_copy_pad",
    "float16",
    "float32",
    "float64",
    "get_block_idx",
    "get_block_num",
    "get_tpipe_ptr",
    "half",
    "int4",
    "int8",
    "int16",
    "int32",
    "int64",
    "jit",
    "pipe_barrier",
    "set_flag",
    "set_pad_value",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "wait_flag",
]
