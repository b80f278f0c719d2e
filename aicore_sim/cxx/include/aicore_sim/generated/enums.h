// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/generated/host_enums.h"

AICORE_SIM_ENUM(enum, QuantMode_t, "QuantModes", NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE,
                VQF322B8_PRE, REQ8, VREQ8)

AICORE_SIM_ENUM(enum, pipe_t, "PipeID", PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL,
                PIPE_FIX)

namespace AscendC {

AICORE_SIM_ENUM(enum class, CO2Layout, "CO2Layout", NZ, ROW_MAJOR, COLUMN_MAJOR)

AICORE_SIM_ENUM(enum class, FmatrixMode, "FmatrixMode", FMATRIX_LEFT, FMATRIX_RIGHT)

AICORE_SIM_ENUM(enum class, HF32Mode, "HF32Mode", DISABLE, ENABLE)

AICORE_SIM_ENUM(enum class, HF32TransMode, "HF32TransMode", NEAREST_EVEN, NEAREST_ZERO)

AICORE_SIM_ENUM(enum class, TPosition, "TPosition", GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT,
                VECCALC, MAX, TSCM, C2PIPE2GM, SPM, SHM, C2PIPE2LOCAL, LCM = VECCALC)

AICORE_SIM_ENUM(enum class, HardEvent, "HardEvent", MTE2_MTE1, MTE1_MTE2, MTE1_M, M_MTE1, MTE2_V, V_MTE2,
                MTE3_V, V_MTE3, M_V, V_M, V_V, MTE3_MTE1, MTE1_MTE3, MTE1_V, MTE2_M, M_MTE2, V_MTE1, M_FIX,
                FIX_M, MTE3_MTE2, MTE2_MTE3, S_V, V_S, S_MTE2, MTE2_S, S_MTE3, MTE3_S, MTE2_FIX, FIX_MTE2,
                FIX_S, M_S, FIX_MTE3, MTE1_FIX, FIX_MTE1, FIX_FIX)

AICORE_SIM_ENUM(enum class, MaskMode, "MaskMode", NORMAL, COUNTER)

AICORE_SIM_ENUM(enum class, CacheMode, "CacheMode", CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST,
                CACHE_MODE_PERSISTENT)

AICORE_SIM_ENUM(enum class, CacheRwMode, "CacheRwMode", READ, WRITE, RW)

AICORE_SIM_ENUM(enum class, CacheLine, "CacheLine", SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE)

AICORE_SIM_ENUM(enum class, DcciDst, "DcciDst", CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC)

AICORE_SIM_ENUM(enum class, MemDsbT, "MemDsbT", ALL, DDR, UB, SEQ)

AICORE_SIM_ENUM(enum class, Hardware, "Hardware", GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX)

AICORE_SIM_ENUM(enum class, ReduceType, "ReduceType", SUM, MAX, MIN)

AICORE_SIM_ENUM(enum class, ReduceOrder, "ReduceOrder", ORDER_VALUE_INDEX, ORDER_INDEX_VALUE,
                ORDER_ONLY_VALUE, ORDER_ONLY_INDEX)

AICORE_SIM_ENUM(enum class, GatherMaskMode, "GatherMaskMode", DEFAULT)

AICORE_SIM_ENUM(enum class, TransposeType, "TransposeType", TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213,
                TRANSPOSE_NZ2NZ_0213, TRANSPOSE_NZ2NZ_012_WITH_N, TRANSPOSE_NZ2ND_012_WITH_N,
                TRANSPOSE_NZ2ND_012_WITHOUT_N, TRANSPOSE_NZ2NZ_012_WITHOUT_N, TRANSPOSE_ND2ND_ONLY,
                TRANSPOSE_ND_UB_GM, TRANSPOSE_GRAD_ND_UB_GM, TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC,
                TRANSPOSE_NHWC2NCHW)

AICORE_SIM_ENUM(enum class, RoundMode, "RoundMode", CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND,
                CAST_TRUNC, CAST_ODD)

AICORE_SIM_ENUM(enum class, CMPMODE, "CMPMODE", LT, GT, EQ, LE, GE, NE)

AICORE_SIM_ENUM(enum class, SELMODE, "SelMode", VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE,
                VSEL_TENSOR_TENSOR_MODE)

AICORE_SIM_ENUM(enum class, SaturationMode, "SaturationMode", FLOAT, CAST)

AICORE_SIM_ENUM(enum class, AtomicDtype, "AtomicDtype", ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16,
                ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16)

AICORE_SIM_ENUM(enum class, AtomicOp, "AtomicOp", ATOMIC_SUM)

AICORE_SIM_ENUM(enum class, KernelType, "KernelType", AIV_ONLY, AIC_ONLY, MIX_AIV_HARD_SYNC,
                MIX_AIC_HARD_SYNC, MIX_AIV_1_0, MIX_AIC_1_0, MIX_AIC_1_1, MIX_AIC_1_2)

}  // namespace AscendC
