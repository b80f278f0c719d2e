// The enumerations, constants and macros that are not particular to one family of calls.
#pragma once

#include "aicore_sim/dialect.h"

using float16_t = half;
using float32_t = float;

AICORE_SIM_ENUM(enum, pipe_t, "PipeID", PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3,
                PIPE_ALL, PIPE_FIX)

enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
};

#define KERNEL_TASK_TYPE_DEFAULT(kind)                                                        \
    if (kind == KERNEL_TYPE_AIC_ONLY || (kind >= KERNEL_TYPE_MIX_AIC_1_0 &&                   \
                                         kind <= KERNEL_TYPE_MIX_AIC_1_2))                    \
    ::aicore_sim::not_simulated(::aicore_sim::Here::now(), "a kernel for the Cube unit (" #kind ")")
#define KERNEL_TASK_TYPE(key, kind)

#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

// These vanish from a card's build, so real kernels pass them things that do not compile.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)

namespace AscendC {

using ::int4b_t;

AICORE_SIM_ENUM(enum class, TPosition, "TPosition", GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN,
                VECOUT, VECCALC, MAX, LCM, TSCM, SPM, SHM, C2PIPE2GM, C2PIPE2LOCAL)
using QuePosition = TPosition;

AICORE_SIM_ENUM(enum class, Hardware, "Hardware", GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX)
AICORE_SIM_ENUM(enum class, DataFormat, "DataFormat", ND, NZ, NCHW, NC1HWC0, NHWC)
AICORE_SIM_ENUM(enum class, CacheMode, "CacheMode", CACHE_MODE_DISABLE, CACHE_MODE_NORMAL,
                CACHE_MODE_LAST, CACHE_MODE_PERSISTENT)
AICORE_SIM_ENUM(enum class, CacheRwMode, "CacheRwMode", READ, WRITE, RW)
AICORE_SIM_ENUM(enum class, HardEvent, "HardEvent", MTE2_MTE1, MTE1_MTE2, MTE1_M, M_MTE1, MTE2_V, V_MTE2,
                MTE3_V, V_MTE3, M_V, V_M, V_V, MTE3_MTE1, MTE1_MTE3, MTE1_V, MTE2_M, M_MTE2, V_MTE1,
                M_FIX, FIX_M, MTE3_MTE2, MTE2_MTE3, S_V, V_S, S_MTE2, MTE2_S, S_MTE3, MTE3_S)

using TEventID = int8_t;

constexpr int32_t AIC = 1, AIV = 2, MIX = 3;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t FULL_MASK = ~uint64_t{0};
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
constexpr int32_t K_MAX_DIM = 8, K_MAX_SHAPE_DIM = 8;

template <class T, class U>
struct IsSameType : std::is_same<T, U> {};

}  // namespace AscendC

constexpr int32_t g_coreType = AscendC::AIV;
