// The constants and macros of the API, and the enumerations that Python has no need of.
#pragma once

#include "aicore_sim/generated/enums.h"
#include "aicore_sim/runtime/dialect.h"
#include "aicore_sim/runtime/units.h"

using float16_t = half;
using float32_t = float;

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

// A kernel's type is needed before it runs, so kernel_types.py finds these calls in its text.
constexpr bool aicore_sim_default_type(KernelMetaType) { return true; }
constexpr bool aicore_sim_key_type(uint64_t, uint64_t, KernelMetaType) { return true; }

// A declaration, since kernels put it at file scope too.
#define KERNEL_TASK_TYPE_DEFAULT(kind)                                                                      \
    const bool AICORE_SIM_NUMBERED(aicore_sim_typed, __COUNTER__) =                                         \
        aicore_sim_default_type(kind) &&                                                                    \
        (kind == KERNEL_TYPE_AIC_ONLY || (kind >= KERNEL_TYPE_MIX_AIC_1_0 && kind <= KERNEL_TYPE_MIX_AIC_1_2)) && \
        (::aicore_sim::call(::aicore_sim::Here::now(), "services.default_to_cube", #kind), true)
#define AICORE_SIM_JOIN(first, second) first##second
#define AICORE_SIM_NUMBERED(name, number) AICORE_SIM_JOIN(name, number)
#define KERNEL_TASK_TYPE(key, kind)

#define ASCEND_IS_AIV constexpr(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

// These vanish from a card's build, so real kernels pass them things that do not compile.
#define ASSERT(...)
#define ASSERT_MSG(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)

namespace AscendC {

using ::int4b_t;

using QuePosition = TPosition;

using TEventID = int8_t;
using TTagType = int32_t;
using TBufHandle = uint8_t *;

// A queue may take a pointer to one of these in place of its mask. It only saves Scalar's time.
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

constexpr int32_t AIC = 1, AIV = 2, MIX = 3;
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
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024 - 256;
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024, TOTAL_L0B_SIZE = 64 * 1024, TOTAL_L0C_SIZE = 128 * 1024;
constexpr int32_t K_MAX_DIM = 8;
#ifndef K_MAX_SHAPE_DIM  // a kernel may define it, to save a card's stack
constexpr int32_t K_MAX_SHAPE_DIM = K_MAX_DIM;
#endif
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint16_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr int32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - 8 * 1024;
constexpr TEventID INVALID_TEVENTID = -1;
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::DEFAULT;

template <class T, class U>
struct IsSameType : std::is_same<T, U> {};

}  // namespace AscendC

#ifdef __DAV_C220_CUBE__
constexpr int32_t g_coreType = AscendC::AIC;
#else
constexpr int32_t g_coreType = AscendC::AIV;
#endif
