"""All of `asc` but the library.

Written by `python -m codegen` from the declarations. It imports this file, so a name that no
longer exists has to be deleted here before it can run. Make no other edit.
"""

# ruff: noqa: I001, RUF022
# fmt: off
from aicore_sim.asc.bits import (
    align_up, ceildiv, count_bits_cnt_same_as_sign_bit, scalar_count_leading_zero,
    scalar_get_count_of_value, scalar_get_sff_value,
)
from aicore_sim.asc.copies.atomic import (
    disable_dma_atomic, set_atomic_add, set_atomic_max, set_atomic_min, set_atomic_none,
    set_atomic_type,
)
from aicore_sim.asc.copies.data_copy import (
    DataCopyExtParams, DataCopyPadExtParams, DataCopyPadParams, DataCopyParams, data_copy,
    data_copy_pad, set_pad_value,
)
from aicore_sim.asc.copies.fill import (
    init_global_memory, init_output,
)
from aicore_sim.asc.copies.fractals import (
    Nd2NzParams, Nz2NdParamsFull,
)
from aicore_sim.asc.copies.slices import (
    SliceInfo,
)
from aicore_sim.asc.copies.spill import (
    TPipe,
)
from aicore_sim.asc.cube.copy_out import (
    FixpipeParamsV220,
)
from aicore_sim.asc.cube.fixpipe import (
    CO2Layout, DataCopyCO12DstParams, FixpipeConfig, fixpipe, set_fix_pipe_config,
    set_fix_pipe_pre_quant_flag, set_fixpipe_nz2nd_flag,
)
from aicore_sim.asc.cube.load_2d import (
    LoadData2DParams, LoadData2dTransposeParams,
)
from aicore_sim.asc.cube.load_registers import (
    FmatrixMode, LoadData3DParamsV2, LoadData3DParamsV2Pro, LoadDataRepeatParam, set_fmatrix,
    set_load_data_boundary, set_load_data_padding_value, set_load_data_repeat,
)
from aicore_sim.asc.cube.loads import (
    InitConstValueParams, init_const_value, load_data, load_data_with_transpose,
)
from aicore_sim.asc.cube.mmad import (
    HF32Mode, HF32TransMode, MmadParams, mmad, set_hf32_mode, set_hf32_trans_mode,
    set_mm_layout_transform,
)
from aicore_sim.asc.cube.quantization import (
    QuantModes,
)
from aicore_sim.asc.debug import (
    CheckLocalMemoryIAParam, check_local_memory_ia, dump_acc_chk_point, dump_tensor,
    get_program_counter, metrics_prof_start, metrics_prof_stop, print_time_stamp, printf,
)
from aicore_sim.asc.enums import (
    AtomicDtype, AtomicOp, CMPMODE, CacheLine, CacheMode, CacheRwMode, DataFormat, DcciDst,
    GatherMaskMode, HardEvent, Hardware, MaskMode, MemDsbT, PipeID, ReduceOrder, ReduceType,
    RoundMode, SaturationMode, SelMode, TPosition, TopKMode, TransposeType,
)
from aicore_sim.asc.kernel import (
    CompileOptions, ConstExpr, KernelType, jit,
)
from aicore_sim.asc.language import (
    array, number, property, static_assert,
)
from aicore_sim.asc.memory.automatic import (
    LocalTensorAuto,
)
from aicore_sim.asc.memory.caches import (
    data_cache_clean_and_invalid, data_cache_preload, data_sync_barrier, read_gm_by_pass_dcache,
    write_gm_by_pass_dcache,
)
from aicore_sim.asc.memory.pipe import (
    LocalMemAllocator, TBuf, TBufPool, get_tpipe_ptr, pop_stack_buffer,
)
from aicore_sim.asc.memory.queue import (
    TQue, TQueBind,
)
from aicore_sim.asc.memory.tensor import (
    GlobalTensor, LocalTensor, ShapeInfo, get_shape_size,
)
from aicore_sim.asc.registers import (
    get_ctrl_spr, get_icache_preload_status, get_store_atomic_config, icache_preload, set_ctrl_spr,
    set_store_atomic_config,
)
from aicore_sim.asc.structs import (
    Field, Struct, StructField,
)
from aicore_sim.asc.sync.cross_core import (
    GroupBarrier, cross_core_set_flag, cross_core_wait_flag, ib_set, ib_wait,
    init_determine_compute_workspace, notify_next_block, sync_all, wait_pre_block,
)
from aicore_sim.asc.sync.flags import (
    pipe_barrier, set_flag, wait_flag,
)
from aicore_sim.asc.system import (
    ascend_is_aic, ascend_is_aiv, get_arch_version, get_block_idx, get_block_num,
    get_data_block_size_in_bytes, get_sub_block_idx, get_sub_block_num, get_sys_workspace,
    get_system_cycle, get_task_ratio, get_user_workspace, init_soc_state, set_sys_workspace, trap,
)
from aicore_sim.asc.values import (
    DEFAULT_C0_SIZE, DataType, GlobalAddress, KnownTypes, ONE_BLK_SIZE, bfloat16, double, float16,
    float32, float64, float_, half, int16, int32, int4, int64, int8, int_, range, static_range,
    uint16, uint32, uint64, uint8,
)
from aicore_sim.asc.vector.casts import (
    VdeqInfo, add_deq_relu, add_relu_cast, cast, cast_deq, mul_cast, scalar_cast, set_deq_scale,
    sub_relu_cast, to_bfloat16, to_float,
)
from aicore_sim.asc.vector.elementwise import (
    abs, add, add_relu, adds, axpy, bitwise_and, bitwise_not, bitwise_or, div, duplicate, exp,
    fused_mul_add, fused_mul_add_relu, leaky_relu, ln, max, maxs, min, mins, mul, mul_add_dst, muls,
    reciprocal, relu, rsqrt, shift_left, shift_right, sqrt, sub, sub_relu,
)
from aicore_sim.asc.vector.forms import (
    BinaryRepeatParams, UnaryRepeatParams,
)
from aicore_sim.asc.vector.gathers import (
    GatherMaskParams, GatherRepeatParams, create_vec_index, gather, gather_mask, gatherb,
    get_gather_mask_remain_count, scatter,
)
from aicore_sim.asc.vector.masks import (
    get_saturation_flag, reset_mask, set_mask_count, set_mask_norm, set_saturation_flag,
    set_vector_mask,
)
from aicore_sim.asc.vector.moves import (
    BrcbRepeatParams, CopyRepeatParams, brcb, copy,
)
from aicore_sim.asc.vector.reductions import (
    block_reduce_max, block_reduce_min, block_reduce_sum, pair_reduce_sum, reduce_data_block,
    reduce_pair_elem, reduce_repeat, repeat_reduce_sum, whole_reduce_max, whole_reduce_min,
    whole_reduce_sum,
)
from aicore_sim.asc.vector.selection import (
    compare, compare_scalar, compares, get_cmp_mask, select, set_cmp_mask,
)
from aicore_sim.asc.vector.sorting import (
    MrgSort4Info, MrgSortSrcList, concat, extract, get_mrg_sort_result, get_sort_len,
    get_sort_offset, mrg_sort, sort, sort32,
)
from aicore_sim.asc.vector.totals import (
    get_acc_val, get_reduce_max_min_count, get_reduce_repeat_max_min_spr, get_reduce_repeat_sum_spr,
    reduce_max, reduce_min, reduce_sum,
)
from aicore_sim.asc.vector.transposes import (
    TransDataTo5HDParams, TransposeParamsExt, trans_data_to_5hd, transpose,
)

__all__ = [
    "AtomicDtype", "AtomicOp", "BinaryRepeatParams", "BrcbRepeatParams", "CMPMODE", "CO2Layout",
    "CacheLine", "CacheMode", "CacheRwMode", "CheckLocalMemoryIAParam", "CompileOptions",
    "ConstExpr", "CopyRepeatParams", "DEFAULT_C0_SIZE", "DataCopyCO12DstParams",
    "DataCopyExtParams", "DataCopyPadExtParams", "DataCopyPadParams", "DataCopyParams",
    "DataFormat", "DataType", "DcciDst", "Field", "FixpipeConfig", "FixpipeParamsV220",
    "FmatrixMode", "GatherMaskMode", "GatherMaskParams", "GatherRepeatParams", "GlobalAddress",
    "GlobalTensor", "GroupBarrier", "HF32Mode", "HF32TransMode", "HardEvent", "Hardware",
    "InitConstValueParams", "KernelType", "KnownTypes", "LoadData2DParams",
    "LoadData2dTransposeParams", "LoadData3DParamsV2", "LoadData3DParamsV2Pro",
    "LoadDataRepeatParam", "LocalMemAllocator", "LocalTensor", "LocalTensorAuto", "MaskMode",
    "MemDsbT", "MmadParams", "MrgSort4Info", "MrgSortSrcList", "Nd2NzParams", "Nz2NdParamsFull",
    "ONE_BLK_SIZE", "PipeID", "QuantModes", "ReduceOrder", "ReduceType", "RoundMode",
    "SaturationMode", "SelMode", "ShapeInfo", "SliceInfo", "Struct", "StructField", "TBuf",
    "TBufPool", "TPipe", "TPosition", "TQue", "TQueBind", "TopKMode", "TransDataTo5HDParams",
    "TransposeParamsExt", "TransposeType", "UnaryRepeatParams", "VdeqInfo", "abs", "add",
    "add_deq_relu", "add_relu", "add_relu_cast", "adds", "align_up", "array", "ascend_is_aic",
    "ascend_is_aiv", "axpy", "bfloat16", "bitwise_and", "bitwise_not", "bitwise_or",
    "block_reduce_max", "block_reduce_min", "block_reduce_sum", "brcb", "cast", "cast_deq",
    "ceildiv", "check_local_memory_ia", "compare", "compare_scalar", "compares", "concat", "copy",
    "count_bits_cnt_same_as_sign_bit", "create_vec_index", "cross_core_set_flag",
    "cross_core_wait_flag", "data_cache_clean_and_invalid", "data_cache_preload", "data_copy",
    "data_copy_pad", "data_sync_barrier", "disable_dma_atomic", "div", "double",
    "dump_acc_chk_point", "dump_tensor", "duplicate", "exp", "extract", "fixpipe", "float16",
    "float32", "float64", "float_", "fused_mul_add", "fused_mul_add_relu", "gather", "gather_mask",
    "gatherb", "get_acc_val", "get_arch_version", "get_block_idx", "get_block_num", "get_cmp_mask",
    "get_ctrl_spr", "get_data_block_size_in_bytes", "get_gather_mask_remain_count",
    "get_icache_preload_status", "get_mrg_sort_result", "get_program_counter",
    "get_reduce_max_min_count", "get_reduce_repeat_max_min_spr", "get_reduce_repeat_sum_spr",
    "get_saturation_flag", "get_shape_size", "get_sort_len", "get_sort_offset",
    "get_store_atomic_config", "get_sub_block_idx", "get_sub_block_num", "get_sys_workspace",
    "get_system_cycle", "get_task_ratio", "get_tpipe_ptr", "get_user_workspace", "half", "ib_set",
    "ib_wait", "icache_preload", "init_const_value", "init_determine_compute_workspace",
    "init_global_memory", "init_output", "init_soc_state", "int16", "int32", "int4", "int64",
    "int8", "int_", "jit", "leaky_relu", "ln", "load_data", "load_data_with_transpose", "max",
    "maxs", "metrics_prof_start", "metrics_prof_stop", "min", "mins", "mmad", "mrg_sort", "mul",
    "mul_add_dst", "mul_cast", "muls", "notify_next_block", "number", "pair_reduce_sum",
    "pipe_barrier", "pop_stack_buffer", "print_time_stamp", "printf", "property", "range",
    "read_gm_by_pass_dcache", "reciprocal", "reduce_data_block", "reduce_max", "reduce_min",
    "reduce_pair_elem", "reduce_repeat", "reduce_sum", "relu", "repeat_reduce_sum", "reset_mask",
    "rsqrt", "scalar_cast", "scalar_count_leading_zero", "scalar_get_count_of_value",
    "scalar_get_sff_value", "scatter", "select", "set_atomic_add", "set_atomic_max",
    "set_atomic_min", "set_atomic_none", "set_atomic_type", "set_cmp_mask", "set_ctrl_spr",
    "set_deq_scale", "set_fix_pipe_config", "set_fix_pipe_pre_quant_flag", "set_fixpipe_nz2nd_flag",
    "set_flag", "set_fmatrix", "set_hf32_mode", "set_hf32_trans_mode", "set_load_data_boundary",
    "set_load_data_padding_value", "set_load_data_repeat", "set_mask_count", "set_mask_norm",
    "set_mm_layout_transform", "set_pad_value", "set_saturation_flag", "set_store_atomic_config",
    "set_sys_workspace", "set_vector_mask", "shift_left", "shift_right", "sort", "sort32", "sqrt",
    "static_assert", "static_range", "sub", "sub_relu", "sub_relu_cast", "sync_all", "to_bfloat16",
    "to_float", "trans_data_to_5hd", "transpose", "trap", "uint16", "uint32", "uint64", "uint8",
    "wait_flag", "wait_pre_block", "whole_reduce_max", "whole_reduce_min", "whole_reduce_sum",
    "write_gm_by_pass_dcache",
]
