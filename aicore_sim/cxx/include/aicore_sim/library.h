// The library: calls that are sequences of basic ones. Here are those that work on a matrix.
#pragma once

#include "aicore_sim/library_softmax.h"

using AscendC::tiling::LayerNormTiling;
using AscendC::tiling::PadTiling;
using AscendC::tiling::RmsNormTiling;
using AscendC::tiling::UnPadTiling;

namespace AscendC {

using tiling::LayerNormTiling;
using tiling::PadTiling;
using tiling::RmsNormTiling;
using tiling::UnPadTiling;

#define AICORE_SIM_DST_SRC (AICORE_SIM_DST, AICORE_SIM_SRC(src))

// Reductions.

struct SumParams {
    uint32_t outter = 1, inner = 0, n = 0;

    AICORE_SIM_STRUCT("adv.SumParams", outter, inner, n)
};
struct MeanParams {
    uint32_t outter = 1, inner = 0, n = 0;

    AICORE_SIM_STRUCT("adv.MeanParams", outter, inner, n)
};

AICORE_SIM_WITH_SCRATCH((class T, int32_t reduceDim = -1, bool isReuseSource = false,
                         bool isBasicBlock = false),
                        Sum, AICORE_SIM_DST_SRC, (const SumParams &params),
                        call(here, "adv.sum", dst, src, params, tmp))
AICORE_SIM_WITH_SCRATCH((class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false,
                         int32_t reduceDim = -1),
                        Mean, AICORE_SIM_DST_SRC, (const MeanParams &params),
                        static_assert(std::is_same_v<T, accType>, "not simulated: Mean of half in float");
                        call(here, "adv.mean", dst, src, params, tmp))

namespace Pattern::Reduce {
struct AR {
    static constexpr const char *aicore_sim_name = "AR";
};
struct RA {
    static constexpr const char *aicore_sim_name = "RA";
};
}  // namespace Pattern::Reduce

#define AICORE_SIM_REDUCTION(name, python)                                                              \
    AICORE_SIM_WITH_SCRATCH((class T, class pattern, bool isReuseSource = false), name,                 \
                            AICORE_SIM_DST_SRC, (const uint32_t srcShape[], bool srcInnerPad),          \
                            call(here, "adv." #python, dst, src, aicore_sim::span(srcShape, 2),         \
                                 pattern::aicore_sim_name, tmp, srcInnerPad, isReuseSource))
AICORE_SIM_REDUCTION(ReduceMax, reduce_max)
AICORE_SIM_REDUCTION(ReduceMean, reduce_mean)
AICORE_SIM_REDUCTION(ReduceMin, reduce_min)
AICORE_SIM_REDUCTION(ReduceSum, reduce_sum)
#undef AICORE_SIM_REDUCTION

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = {};
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
struct CumSumInfo {
    uint32_t outter = 0, inner = 0;

    AICORE_SIM_STRUCT("adv.CumSumInfo", outter, inner)
};

AICORE_SIM_WITH_SCRATCH((class T, const CumSumConfig &config = defaultCumSumConfig), CumSum,
                        (AICORE_SIM_DST, AICORE_SIM_SRC(lastRow), AICORE_SIM_SRC(src)),
                        (const CumSumInfo &info),
                        static_assert(config.algorithm == CumSumAlgorithm{},
                                      "not simulated: CUMSUM_ALGORITHM_SKLANSKY");
                        call(here, "adv.cumsum", dst, config.outputLastRow ? to_python(lastRow) : Object(),
                             src, info, tmp, config.isLastAxis))

// Normalisation.

#define AICORE_SIM_BSH tiling.bLength, tiling.sLength, tiling.hLength, tiling.originalHLength
AICORE_SIM_WITH_SCRATCH((class T, bool isBasicBlock = false), RmsNorm,
                        (AICORE_SIM_DST, AICORE_SIM_SRC(src), AICORE_SIM_SRC(gamma)),
                        (aicore_sim::Scalar<T> epsilon, const RmsNormTiling &tiling),
                        call(here, "adv.rmsnorm", dst, src, gamma, epsilon,
                             call<Object>({}, "adv.RmsNormTiling", AICORE_SIM_BSH,
                                          tiling.reciprocalOfHLength),
                             tmp))
AICORE_SIM_WITH_SCRATCH(AICORE_SIM_PLAIN, LayerNorm,
                        (AICORE_SIM_DST, AICORE_SIM_SRC(mean), AICORE_SIM_SRC(variance), AICORE_SIM_SRC(src),
                         AICORE_SIM_SRC(gamma), AICORE_SIM_SRC(beta)),
                        (aicore_sim::Scalar<T> epsilon, const LayerNormTiling &tiling),
                        call(here, "adv.layernorm", dst, mean, variance, src, gamma, beta, epsilon,
                             call<Object>({}, "adv.LayerNormTiling", AICORE_SIM_BSH), tmp))
#undef AICORE_SIM_BSH

// Changes of shape.

#define AICORE_SIM_BROADCAST(name)                                                                       \
    template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                            \
    void name(AICORE_SIM_DST, AICORE_SIM_SRC(src), const uint32_t dstShape[], const uint32_t srcShape[], \
              const aicore_sim::Scratch &tmp, AICORE_SIM_HERE)                                           \
    {                                                                                                    \
        aicore_sim::call(here, "adv.broadcast", dst, src, aicore_sim::span(dstShape, dim),               \
                         aicore_sim::span(srcShape, dim), tmp, dim, axis);                               \
    }                                                                                                    \
    template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                            \
    void name(AICORE_SIM_DST, AICORE_SIM_SRC(src), const uint32_t dstShape[], const uint32_t srcShape[], \
              AICORE_SIM_HERE)                                                                           \
    {                                                                                                    \
        aicore_sim::call(here, "adv.broadcast", dst, src, aicore_sim::span(dstShape, dim),               \
                         aicore_sim::span(srcShape, dim), nullptr, dim, axis);                           \
    }
AICORE_SIM_BROADCAST(Broadcast)
AICORE_SIM_BROADCAST(BroadCast)
#undef AICORE_SIM_BROADCAST

struct PadParams {
    uint16_t leftPad = 0, rightPad = 0;
    int32_t padValue = 0;

    PadParams() = default;
    PadParams(uint16_t left, uint16_t right, int32_t value)
        : leftPad(left), rightPad(right), padValue(value) {}
    AICORE_SIM_STRUCT("adv.PadParams", leftPad, rightPad, padValue)
};
struct UnPadParams {
    uint16_t leftPad = 0, rightPad = 0;

    UnPadParams() = default;
    UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}
    AICORE_SIM_STRUCT("adv.PadParams", leftPad, rightPad)
};

AICORE_SIM_WITH_SCRATCH((class T), Pad, (AICORE_SIM_DST, AICORE_SIM_SRC(src), const PadParams &params),
                        (const PadTiling &tiling),
                        call(here, "adv.pad", dst, src, params,
                             call<Object>({}, "adv.PadTiling", tiling.srcHeight, tiling.srcWidth,
                                          tiling.srcOriWidth),
                             tmp))
AICORE_SIM_WITH_SCRATCH((class T), UnPad, (AICORE_SIM_DST, AICORE_SIM_SRC(src), const UnPadParams &params),
                        (const UnPadTiling &tiling),
                        call(here, "adv.unpad", dst, src, params,
                             call<Object>({}, "adv.PadTiling", tiling.srcHeight, tiling.srcWidth)))

// Masks.

struct DropOutShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;

    AICORE_SIM_STRUCT("adv.MaskShapeInfo", firstAxis, srcLastAxis, maskLastAxis)
};
struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;

    AICORE_SIM_STRUCT("adv.MaskShapeInfo", firstAxis, srcLastAxis, maskLastAxis)
};

AICORE_SIM_WITH_SCRATCH((class T, bool isInitBitMode = false, uint32_t dropOutMode = 0), DropOut,
                        (AICORE_SIM_DST, AICORE_SIM_SRC(src), const LocalTensor<uint8_t> &mask),
                        (float keepProb, const DropOutShapeInfo &info),
                        call(here, "adv.drop_out", dst, src, mask, keepProb, info, tmp, dropOutMode))

#define AICORE_SIM_SELECT(name, first, second)                                                           \
    template <class T, class U, bool isReuseMask = true>                                                 \
    void name(AICORE_SIM_DST, first, second, const LocalTensor<U> &mask, const aicore_sim::Scratch &tmp, \
              const SelectWithBytesMaskShapeInfo &info, AICORE_SIM_HERE)                                 \
    {                                                                                                    \
        aicore_sim::call(here, "adv.select", dst, src0, src1, mask, tmp, info);                          \
    }
AICORE_SIM_SELECT(Select, AICORE_SIM_SRC(src0), aicore_sim::Scalar<T> src1)
AICORE_SIM_SELECT(Select, aicore_sim::Scalar<T> src0, AICORE_SIM_SRC(src1))
AICORE_SIM_SELECT(SelectWithBytesMask, AICORE_SIM_SRC(src0), aicore_sim::Scalar<T> src1)
AICORE_SIM_SELECT(SelectWithBytesMask, aicore_sim::Scalar<T> src0, AICORE_SIM_SRC(src1))
#undef AICORE_SIM_SELECT

// Quantisation.

#define AICORE_SIM_QUANT(after, ...)                                                                  \
    AICORE_SIM_WITH_SCRATCH(AICORE_SIM_PLAIN, AscendQuant,                                            \
                            (const LocalTensor<int8_t> &dst, AICORE_SIM_SRC(src)), after,             \
                            call(here, "adv.quant", dst, src, scale, offset, __VA_ARGS__))
AICORE_SIM_QUANT((float scale, float offset, aicore_sim::OptionalCount count = {}), count, tmp)
AICORE_SIM_QUANT((AICORE_SIM_SRC(scale), aicore_sim::Scalar<T> offset), nullptr, tmp)
AICORE_SIM_QUANT((AICORE_SIM_SRC(scale), AICORE_SIM_SRC(offset)), nullptr, tmp)
AICORE_SIM_QUANT((AICORE_SIM_SRC(scale), aicore_sim::Scalar<T> offset, int64_t scaleCount, int64_t count),
                 count, tmp, scaleCount)
AICORE_SIM_QUANT((AICORE_SIM_SRC(scale), AICORE_SIM_SRC(offset), int64_t scaleCount, int64_t offsetCount,
                  int64_t count),
                 count, tmp, scaleCount)
#undef AICORE_SIM_QUANT

enum DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
    uint32_t m = 0, n = 0, calCount = 0;

    AICORE_SIM_STRUCT("adv.DequantParams", m, n, calCount)
};

#define AICORE_SIM_DEQUANT(factor, after, ...)                                                         \
    AICORE_SIM_WITH_SCRATCH((class T, class S, DeQuantMode mode = DEQUANT_WITH_SINGLE_ROW),            \
                            AscendDequant, (AICORE_SIM_DST, const LocalTensor<int32_t> &src, factor),  \
                            after,                                                                     \
                            call(here, "adv.dequant", dst, src, scale, __VA_ARGS__, tmp,               \
                                 mode == DEQUANT_WITH_MULTI_ROW))
AICORE_SIM_DEQUANT(const LocalTensor<S> &scale, (const DequantParams &params), params)
AICORE_SIM_DEQUANT(S scale, (const DequantParams &params), params)
AICORE_SIM_DEQUANT(const LocalTensor<S> &scale, AICORE_SIM_ANY_COUNT,
                   DequantParams{1, src.GetSize(), count.given ? uint32_t(count.value) : scale.GetSize()})
#undef AICORE_SIM_DEQUANT

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

#define AICORE_SIM_ANTIQUANT(factors, offset)                                                           \
    AICORE_SIM_WITH_SCRATCH((class S, class T, bool isTranspose), AscendAntiQuant,                      \
                            (AICORE_SIM_DST, const LocalTensor<S> &src, AICORE_SIM_LIST factors),       \
                            (int64_t k, const AntiQuantShapeInfo &shape = {}),                          \
                            if (isTranspose) not_simulated(here, "AscendAntiQuant with isTranspose");   \
                            call(here, "adv.anti_quant", dst, src, offset, scale, k, tmp))
AICORE_SIM_ANTIQUANT((AICORE_SIM_SRC(offset), AICORE_SIM_SRC(scale)), offset)
AICORE_SIM_ANTIQUANT((AICORE_SIM_SRC(scale)), nullptr)
AICORE_SIM_ANTIQUANT((aicore_sim::Scalar<T> offset, aicore_sim::Scalar<T> scale), offset)
AICORE_SIM_ANTIQUANT((aicore_sim::Scalar<T> scale), nullptr)
#undef AICORE_SIM_ANTIQUANT

}  // namespace AscendC

#undef AICORE_SIM_DST_SRC
#undef AICORE_SIM_PLAIN
#undef AICORE_SIM_ANY_COUNT
#undef AICORE_SIM_SRC
#undef AICORE_SIM_DST
#undef AICORE_SIM_WITH_SCRATCH
#undef AICORE_SIM_LIST
