// The library's tiling structs, as lists of fields: the kernel's are plain, and the host's have
// accessors. Only the shapes in them are read; the scratch space decides how rows are split.
#pragma once

#include <stdint.h>

#define AICORE_SIM_SOFTMAX_FIELDS(F)                                                                      \
    F(uint32_t, srcM) F(uint32_t, srcK) F(uint32_t, srcSize) F(uint32_t, outMaxM) F(uint32_t, outMaxK)    \
    F(uint32_t, outMaxSize) F(uint32_t, splitM) F(uint32_t, splitK) F(uint32_t, splitSize)                \
    F(uint32_t, reduceM) F(uint32_t, reduceK) F(uint32_t, reduceSize) F(uint32_t, rangeM)                 \
    F(uint32_t, tailM) F(uint32_t, tailSplitSize) F(uint32_t, tailReduceSize)

#define AICORE_SIM_NORM_SHAPE(F) \
    F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength)

#define AICORE_SIM_RMSNORM_FIELDS(F)                                                                      \
    AICORE_SIM_NORM_SHAPE(F) F(float, reciprocalOfHLength) F(uint32_t, mainBshLength)                     \
    F(uint32_t, mainBsLength) F(uint32_t, mainBsLengthAlign) F(uint32_t, loopRound)                       \
    F(uint32_t, inputTailPos) F(uint32_t, tailBshLength) F(uint32_t, tailBsLength)

#define AICORE_SIM_LAYERNORM_FIELDS(F)                                                                    \
    AICORE_SIM_NORM_SHAPE(F) F(uint32_t, inputXSize) F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf) \
    F(uint32_t, meanTmpTensorPos) F(uint32_t, meanTmpTensorSize) F(uint32_t, varianceTmpTensorPos)        \
    F(uint32_t, varianceTmpTensorSize) F(uint32_t, tmpBufSize) F(uint32_t, oneTmpSize)                    \
    F(uint32_t, firstTmpStartPos) F(uint32_t, secondTmpStartPos) F(uint32_t, thirdTmpStartPos)            \
    F(uint32_t, loopRound) F(uint32_t, inputRoundSize) F(uint32_t, inputTailSize)                         \
    F(uint32_t, inputTailPos) F(uint32_t, meanVarRoundSize) F(uint32_t, meanVarTailSize)                  \
    F(uint32_t, meanVarTailPos) F(uint32_t, bshCurLength) F(uint32_t, bsCurLength)                        \
    F(float, lastDimValueBack)

#define AICORE_SIM_UNPAD_FIELDS(F) F(uint32_t, srcHeight) F(uint32_t, srcWidth)
#define AICORE_SIM_PAD_FIELDS(F) AICORE_SIM_UNPAD_FIELDS(F) F(uint32_t, srcOriWidth)

#define AICORE_SIM_TILINGS(DEFINE)                       \
    DEFINE(SoftMaxTiling, AICORE_SIM_SOFTMAX_FIELDS)     \
    DEFINE(LogSoftMaxTiling, AICORE_SIM_SOFTMAX_FIELDS)  \
    DEFINE(RmsNormTiling, AICORE_SIM_RMSNORM_FIELDS)     \
    DEFINE(LayerNormTiling, AICORE_SIM_LAYERNORM_FIELDS) \
    DEFINE(PadTiling, AICORE_SIM_PAD_FIELDS)             \
    DEFINE(UnPadTiling, AICORE_SIM_UNPAD_FIELDS)

#define AICORE_SIM_ZEROED(type, name) type name = 0;
#define AICORE_SIM_KERNELS(name, FIELDS) \
    struct name {                      \
        FIELDS(AICORE_SIM_ZEROED)       \
    };

namespace AscendC {

namespace tiling {
AICORE_SIM_TILINGS(AICORE_SIM_KERNELS)
}

enum class ReducePattern : uint32_t { AR, RA };

// Only the 950 sorts by a configuration, but host code for every chip names it.
enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
};

}  // namespace AscendC

#undef AICORE_SIM_KERNELS
#undef AICORE_SIM_ZEROED

namespace aicore_sim {

// All the rows in one piece.
constexpr AscendC::tiling::SoftMaxTiling softmax_tiling(uint32_t m, uint32_t k, uint32_t typeSize)
{
    uint32_t block = typeSize ? 32 / typeSize : 0;
    return {m, k, m * k, m, block, m * block, m, k, m * k, m, block, m * block, 1};
}

}  // namespace aicore_sim
