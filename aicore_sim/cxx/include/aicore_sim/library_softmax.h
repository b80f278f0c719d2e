// SoftMax and its relatives.
#pragma once

#include "aicore_sim/library_functions.h"
#include "aicore_sim/library_tilings.h"

using AscendC::tiling::LogSoftMaxTiling;
using AscendC::tiling::SoftMaxTiling;

namespace AscendC {

using tiling::LogSoftMaxTiling;
using tiling::SoftMaxTiling;

struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;

    AICORE_SIM_STRUCT("adv.SoftMaxShapeInfo", srcM, srcK, oriSrcM, oriSrcK)
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0, oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

#define AICORE_SIM_CONFIG const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG
#define AICORE_SIM_OPTIONS \
    bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, AICORE_SIM_CONFIG
#define AICORE_SIM_SHAPED (const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {})
#define AICORE_SIM_STATISTICS const LocalTensor<U> &sum, const LocalTensor<U> &max
#define AICORE_SIM_TILING call<Object>({}, "adv.SoftmaxTiling", tiling.srcM, tiling.srcK)
#define AICORE_SIM_SHAPE keyword("shape_info", shape)
#define AICORE_SIM_ND static_assert(!isDataFormatNZ, "not simulated: SoftMax in the NZ format")
#define AICORE_SIM_BLOCKS                                       \
    static_assert(config.mode == SoftmaxMode::SOFTMAX_NORMAL, \
                  "not simulated: SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC")

AICORE_SIM_WITH_SCRATCH((class T, AICORE_SIM_OPTIONS, class U), SoftMax,
                        (AICORE_SIM_DST, AICORE_SIM_STATISTICS, AICORE_SIM_SRC(src)), AICORE_SIM_SHAPED,
                        AICORE_SIM_ND; AICORE_SIM_BLOCKS;
                        call(here, "adv.softmax", dst, sum, max, src, AICORE_SIM_TILING, tmp,
                             AICORE_SIM_SHAPE))
AICORE_SIM_WITH_SCRATCH((class T, bool isReuseSource = false, bool isBasicBlock = false, AICORE_SIM_CONFIG),
                        SoftMax, (AICORE_SIM_DST, AICORE_SIM_SRC(src)), AICORE_SIM_SHAPED,
                        call(here, "adv.softmax", dst, nullptr, nullptr, src, AICORE_SIM_TILING, tmp,
                             AICORE_SIM_SHAPE))
AICORE_SIM_WITH_SCRATCH((class T, AICORE_SIM_OPTIONS, class U), SimpleSoftMax,
                        (AICORE_SIM_DST, AICORE_SIM_STATISTICS, AICORE_SIM_SRC(src)), AICORE_SIM_SHAPED,
                        AICORE_SIM_ND; AICORE_SIM_BLOCKS;
                        call(here, "adv.simple_softmax", dst, sum, max, src, AICORE_SIM_TILING, tmp,
                             AICORE_SIM_SHAPE))
AICORE_SIM_WITH_SCRATCH((class T, bool isUpdate = false, AICORE_SIM_OPTIONS, class U), SoftmaxFlashV2,
                        (AICORE_SIM_DST, AICORE_SIM_STATISTICS, AICORE_SIM_SRC(src), AICORE_SIM_SRC(expMax),
                         const LocalTensor<U> &inSum, const LocalTensor<U> &inMax),
                        AICORE_SIM_SHAPED, AICORE_SIM_ND; AICORE_SIM_BLOCKS;
                        call(here, "adv.softmax_flash_v2", dst, sum, max, src, expMax, inSum, inMax,
                             AICORE_SIM_TILING, tmp, isUpdate, AICORE_SIM_SHAPE))
AICORE_SIM_WITH_SCRATCH((class T, bool isUpdate = false, AICORE_SIM_OPTIONS), SoftmaxFlashV2,
                        (AICORE_SIM_DST, AICORE_SIM_SRC(reduceMax), AICORE_SIM_SRC(sum), AICORE_SIM_SRC(max),
                         AICORE_SIM_SRC(src), AICORE_SIM_SRC(expMax), AICORE_SIM_SRC(inSum),
                         AICORE_SIM_SRC(inMax)),
                        AICORE_SIM_SHAPED, AICORE_SIM_REFUSE(T, "SoftmaxFlashV2 with outReduceMax"))
AICORE_SIM_WITH_SCRATCH((class T, bool isReuseSource = false, bool isDataFormatNZ = false), SoftmaxGrad,
                        (AICORE_SIM_DST, AICORE_SIM_SRC(grad), AICORE_SIM_SRC(src)),
                        (const SoftMaxTiling &tiling, bool isFront = false,
                         const SoftMaxShapeInfo &shape = {}),
                        AICORE_SIM_ND;
                        call(here, "adv.softmax_grad", dst, grad, src, AICORE_SIM_TILING, tmp, isFront,
                             AICORE_SIM_SHAPE))
AICORE_SIM_WITH_SCRATCH((class T, bool isBasicBlock = false, bool isDataFormatNZ = false), SoftmaxGradFront,
                        (AICORE_SIM_DST, AICORE_SIM_SRC(grad), AICORE_SIM_SRC(src)), AICORE_SIM_SHAPED,
                        AICORE_SIM_ND;
                        call(here, "adv.softmax_grad_front", dst, grad, src, AICORE_SIM_TILING, tmp,
                             AICORE_SIM_SHAPE))

template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>
void LogSoftMax(AICORE_SIM_DST, AICORE_SIM_SRC(sum), AICORE_SIM_SRC(max), AICORE_SIM_SRC(src),
                const aicore_sim::Scratch &tmp, const LogSoftMaxTiling &tiling,
                const SoftMaxShapeInfo &shape = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    if (isDataFormatNZ) {
        not_simulated(here, "LogSoftMax in the NZ format");
    }
    call(here, "adv.log_softmax", dst, sum, max, src, AICORE_SIM_TILING, tmp, AICORE_SIM_SHAPE);
}

template <class T, class U, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(AICORE_SIM_SRC(result), const LocalTensor<U> &max, uint32_t from,
                      aicore_sim::Scalar<T> to, const SoftMaxShapeInfo &shape, AICORE_SIM_HERE)
{
    AICORE_SIM_ND;
    return aicore_sim::call<bool>(here, "adv.adjust_softmax_res", result, max, from, to, shape, stepSizeMode);
}

// The kernel's own way to a tiling.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo &shape, uint32_t dataTypeSize1,
                                                 uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                 bool isUpdate = false, bool isBasicBlock = false,
                                                 bool isDataFormatNZ = false, bool isFlashOutputBrc = false)
{
    return aicore_sim::softmax_tiling(shape.srcM, shape.srcK, dataTypeSize2);
}

#undef AICORE_SIM_BLOCKS
#undef AICORE_SIM_ND
#undef AICORE_SIM_SHAPE
#undef AICORE_SIM_TILING
#undef AICORE_SIM_STATISTICS
#undef AICORE_SIM_SHAPED
#undef AICORE_SIM_OPTIONS
#undef AICORE_SIM_CONFIG

}  // namespace AscendC
