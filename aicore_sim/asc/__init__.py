"""The calls that a kernel makes, spelled as in the vendor's Python front end."""

from importlib import import_module
from typing import Any

from aicore_sim.asc.atomic import (
    set_atomic_add,
    set_atomic_max,
    set_atomic_min,
    set_atomic_none,
    set_atomic_type,
)
from aicore_sim.asc.bits import (
    align_up,
    ceildiv,
    count_bits_cnt_same_as_sign_bit,
    scalar_count_leading_zero,
    scalar_get_count_of_value,
    scalar_get_sff_value,
)
from aicore_sim.asc.caches import (
    data_cache_clean_and_invalid,
    data_cache_preload,
    data_sync_barrier,
    read_gm_by_pass_dcache,
    write_gm_by_pass_dcache,
)
from aicore_sim.asc.copies import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    data_copy,
    data_copy_pad,
    set_pad_value,
)
from aicore_sim.asc.cross_core import (
    cross_core_set_flag,
    cross_core_wait_flag,
    ib_set,
    ib_wait,
    init_determine_compute_workspace,
    notify_next_block,
    sync_all,
    wait_pre_block,
)
from aicore_sim.asc.debug import dump_acc_chk_point, dump_tensor, printf
from aicore_sim.asc.elementwise import BinaryRepeatParams, add
from aicore_sim.asc.enums import (
    CacheLine,
    CacheMode,
    CacheRwMode,
    DataFormat,
    DcciDst,
    GatherMaskMode,
    HardEvent,
    Hardware,
    MaskMode,
    MemDsbT,
    PipeID,
    ReduceOrder,
    ReduceType,
    TPosition,
    TransposeType,
)
from aicore_sim.asc.fill import init_global_memory, init_output
from aicore_sim.asc.kernel import ConstExpr, jit
from aicore_sim.asc.language import array, number, range, static_assert, static_range
from aicore_sim.asc.moves import BrcbRepeatParams, CopyRepeatParams, brcb, copy
from aicore_sim.asc.pipe import (
    LocalMemAllocator,
    TBuf,
    TBufPool,
    TPipe,
    get_tpipe_ptr,
    pop_stack_buffer,
)
from aicore_sim.asc.queue import TQue, TQueBind
from aicore_sim.asc.reductions import (
    block_reduce_max,
    block_reduce_min,
    block_reduce_sum,
    pair_reduce_sum,
    reduce_data_block,
    reduce_pair_elem,
    reduce_repeat,
    repeat_reduce_sum,
    whole_reduce_max,
    whole_reduce_min,
    whole_reduce_sum,
)
from aicore_sim.asc.slices import SliceInfo
from aicore_sim.asc.sync import pipe_barrier, set_flag, wait_flag
from aicore_sim.asc.system import (
    ascend_is_aic,
    ascend_is_aiv,
    get_block_idx,
    get_block_num,
    get_data_block_size_in_bytes,
    get_sub_block_idx,
    get_sub_block_num,
    get_sys_workspace,
    get_system_cycle,
    get_task_ratio,
    get_user_workspace,
    init_soc_state,
    set_sys_workspace,
    trap,
)
from aicore_sim.asc.tensor import GlobalTensor, LocalTensor, ShapeInfo, get_shape_size
from aicore_sim.asc.totals import (
    get_acc_val,
    get_reduce_max_min_count,
    get_reduce_repeat_max_min_spr,
    get_reduce_repeat_sum_spr,
    reduce_max,
    reduce_min,
    reduce_sum,
)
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
float_ = float32
double = float64
int_ = int32
disable_dma_atomic = set_atomic_none

__all__ = [
    "BinaryRepeatParams",
    "BrcbRepeatParams",
    "CacheLine",
    "CacheMode",
    "CacheRwMode",
    "ConstExpr",
    "CopyRepeatParams",
    "DataCopyExtParams",
    "DataCopyPadExtParams",
    "DataCopyPadParams",
    "DataCopyParams",
    "DataFormat",
    "DataType",
    "DcciDst",
    "GatherMaskMode",
    "GlobalAddress",
    "GlobalTensor",
    "HardEvent",
    "Hardware",
    "LocalMemAllocator",
    "LocalTensor",
    "MaskMode",
    "MemDsbT",
    "PipeID",
    "ReduceOrder",
    "ReduceType",
    "ShapeInfo",
    "SliceInfo",
    "TBuf",
    "TBufPool",
    "TPipe",
    "TPosition",
    "TQue",
    "TQueBind",
    "TransposeType",
    "add",
    "align_up",
    "array",
    "ascend_is_aic",
    "ascend_is_aiv",
    "bfloat16",
    "block_reduce_max",
    "block_reduce_min",
    "block_reduce_sum",
    "brcb",
    "ceildiv",
    "copy",
    "count_bits_cnt_same_as_sign_bit",
    "cross_core_set_flag",
    "cross_core_wait_flag",
    "data_cache_clean_and_invalid",
    "data_cache_preload",
    "data_copy",
    "data_copy_pad",
    "data_sync_barrier",
    "disable_dma_atomic",
    "double",
    "dump_acc_chk_point",
    "dump_tensor",
    "float16",
    "float32",
    "float64",
    "float_",
    "get_acc_val",
    "get_block_idx",
    "get_block_num",
    "get_data_block_size_in_bytes",
    "get_reduce_max_min_count",
    "get_reduce_repeat_max_min_spr",
    "get_reduce_repeat_sum_spr",
    "get_shape_size",
    "get_sub_block_idx",
    "get_sub_block_num",
    "get_sys_workspace",
    "get_system_cycle",
    "get_task_ratio",
    "get_tpipe_ptr",
    "get_user_workspace",
    "half",
    "ib_set",
    "ib_wait",
    "init_determine_compute_workspace",
    "init_global_memory",
    "init_output",
    "init_soc_state",
    "int4",
    "int8",
    "int16",
    "int32",
    "int64",
    "int_",
    "jit",
    "notify_next_block",
    "number",
    "pair_reduce_sum",
    "pipe_barrier",
    "pop_stack_buffer",
    "printf",
    "range",
    "read_gm_by_pass_dcache",
    "reduce_data_block",
    "reduce_max",
    "reduce_min",
    "reduce_pair_elem",
    "reduce_repeat",
    "reduce_sum",
    "repeat_reduce_sum",
    "scalar_count_leading_zero",
    "scalar_get_count_of_value",
    "scalar_get_sff_value",
    "set_atomic_add",
    "set_atomic_max",
    "set_atomic_min",
    "set_atomic_none",
    "set_atomic_type",
    "set_flag",
    "set_pad_value",
    "set_sys_workspace",
    "static_assert",
    "static_range",
    "sync_all",
    "trap",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "wait_flag",
    "wait_pre_block",
    "whole_reduce_max",
    "whole_reduce_min",
    "whole_reduce_sum",
    "write_gm_by_pass_dcache",
]


def __getattr__(name: str) -> Any:
    """The library calls load on first use. They are in `asc.adv`, and here too if no basic call
    has their name."""
    from aicore_sim.asc.missing import no_such_name

    if name.startswith("_"):
        raise AttributeError(name)
    library = import_module("aicore_sim.asc.adv")
    if name == "adv":
        return library
    if name in library.__all__:
        return getattr(library, name)
    raise no_such_name("asc", name, [*__all__, *library.__all__])
