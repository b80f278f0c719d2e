// The host's side of the library: its tilings, and the sizes of its scratch space. The sizes are
// those that the simulated calls use, which differ from a card's.
#pragma once

#include "aicore_sim/runtime/library_tilings.h"
#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
#define AICORE_SIM_HOSTS(name, FIELDS)                                            \
    BEGIN_TILING_DATA_DEF(name) FIELDS(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF \
    inline const bool aicore_sim_own_##name =                                     \
        (aicore_sim::call({}, "services.structs.library.add", #name), true);
AICORE_SIM_TILINGS(AICORE_SIM_HOSTS)
#undef AICORE_SIM_HOSTS
}  // namespace optiling

namespace aicore_sim {

struct ScratchSizes {
    uint32_t most, least;

    bool into(uint32_t &maxValue, uint32_t &minValue) const
    {
        maxValue = most;
        minValue = least;
        return true;
    }
};

inline ScratchSizes scratch(const char *name, const std::vector<int64_t> &dims, uint32_t typeSize)
{
    Object both = call<Object>({}, "services.tiling.scratch", name, span(dims.data(), dims.size()), typeSize);
    return {from_python<uint32_t>(both.item(0)), from_python<uint32_t>(both.item(1))};
}

// The most scratch space, in multiples of the source.
inline void scratch_factor(const char *name, uint32_t typeSize, uint32_t &nodes, uint32_t &extra)
{
    nodes = call<uint32_t>({}, "services.tiling.scratch_factor", name, typeSize);
    extra = 0;
}

inline uint32_t columns_of(const ge::Shape &shape) { return shape.GetDim(shape.GetDimNum() - 1); }
inline uint32_t rows_of(const ge::Shape &shape)
{
    return columns_of(shape) ? shape.GetShapeSize() / columns_of(shape) : 0;
}

// A tiling to be filled: the host's class or the kernel's struct, which have the same bytes.
template <class Host, class Kernel>
class Filled {
public:
    Filled(Host &tiling) : bytes(&tiling) {}
    Filled(Kernel &tiling) : bytes(&tiling) {}
    template <class Fields = Kernel>
    void set(const Fields &fields) const { memcpy(bytes, &fields, sizeof(Kernel)); }
    Kernel get() const
    {
        Kernel fields;
        return memcpy(&fields, bytes, sizeof fields), fields;
    }

private:
    void *bytes;
};

}  // namespace aicore_sim

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

#define AICORE_SIM_SOURCE const ge::Shape &shape, uint32_t typeSize
#define AICORE_SIM_BOTH uint32_t &maxValue, uint32_t &minValue
#define AICORE_SIM_CHIP const platform_ascendc::PlatformAscendC &platform
#define AICORE_SIM_FILLED(name) aicore_sim::Filled<optiling::name, tiling::name> tiling

// Each `function(...)` answers for the call `name`; its parameters include `shape` and `typeSize`.
#define AICORE_SIM_SIZES(function, name, ...)                                            \
    inline bool function(__VA_ARGS__)                                                    \
    {                                                                                    \
        return aicore_sim::scratch(#name, shape.GetDims(), typeSize).into(maxValue, minValue); \
    }
#define AICORE_SIM_EITHER(stem, name, ...)                                    \
    inline uint32_t Get##stem##MaxTmpSize(__VA_ARGS__)                        \
    {                                                                         \
        return aicore_sim::scratch(#name, shape.GetDims(), typeSize).most;    \
    }                                                                         \
    inline uint32_t Get##stem##MinTmpSize(__VA_ARGS__)                        \
    {                                                                         \
        return aicore_sim::scratch(#name, shape.GetDims(), typeSize).least;   \
    }
#define AICORE_SIM_USUAL(function, name) \
    AICORE_SIM_SIZES(function, name, AICORE_SIM_SOURCE, bool isReuseSource, AICORE_SIM_BOTH)
#define AICORE_SIM_FACTOR(stem, name)                                                                     \
    inline void Get##stem##TmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)    \
    {                                                                                                     \
        aicore_sim::scratch_factor(#name, typeSize, nodes, extraBuf);                                     \
    }
#define AICORE_SIM_FUNCTION(name) \
    AICORE_SIM_USUAL(Get##name##MaxMinTmpSize, name) AICORE_SIM_FACTOR(name, name)

AICORE_SIM_FUNCTION(Acos)
AICORE_SIM_FUNCTION(Acosh)
AICORE_SIM_FUNCTION(Asin)
AICORE_SIM_FUNCTION(Asinh)
AICORE_SIM_FUNCTION(Atan)
AICORE_SIM_FUNCTION(Atanh)
AICORE_SIM_FUNCTION(Axpy)
AICORE_SIM_FUNCTION(Ceil)
AICORE_SIM_FUNCTION(Cos)
AICORE_SIM_FUNCTION(Cosh)
AICORE_SIM_FUNCTION(Erf)
AICORE_SIM_FUNCTION(Erfc)
AICORE_SIM_FUNCTION(Exp)
AICORE_SIM_FUNCTION(Floor)
AICORE_SIM_FUNCTION(Fmod)
AICORE_SIM_FUNCTION(Frac)
AICORE_SIM_FUNCTION(GeGLU)
AICORE_SIM_FUNCTION(Log)
AICORE_SIM_FUNCTION(Log2)
AICORE_SIM_FUNCTION(Log10)
AICORE_SIM_FUNCTION(Round)
AICORE_SIM_FUNCTION(Sign)
AICORE_SIM_FUNCTION(Sin)
AICORE_SIM_FUNCTION(Sinh)
AICORE_SIM_FUNCTION(Tan)
AICORE_SIM_FUNCTION(Tanh)
AICORE_SIM_FUNCTION(Trunc)
AICORE_SIM_FUNCTION(Xor)
AICORE_SIM_USUAL(GetClampMaxMinTmpSize, ClampMax)
AICORE_SIM_USUAL(GetDropOutMaxMinTmpSize, DropOut)
AICORE_SIM_USUAL(GetSigmoidMaxMinTmpSize, Sigmoid)
AICORE_SIM_USUAL(GetSiluTmpSize, Silu)
AICORE_SIM_USUAL(GetSwishTmpSize, Swish)
AICORE_SIM_FACTOR(Clamp, ClampMax)
AICORE_SIM_FACTOR(SwiGLU, SwiGLU)

AICORE_SIM_SIZES(GetAscendDequantMaxMinTmpSize, AscendDequant, AICORE_SIM_SOURCE, AICORE_SIM_BOTH)
AICORE_SIM_SIZES(GetAscendQuantMaxMinTmpSize, AscendQuant, AICORE_SIM_SOURCE, AICORE_SIM_BOTH)
AICORE_SIM_SIZES(GetCumSumMaxMinTmpSize, CumSum, AICORE_SIM_SOURCE, bool isLastAxis, bool isReuseSource,
                 AICORE_SIM_BOTH)
AICORE_SIM_SIZES(GetGeluMaxMinTmpSize, Gelu, AICORE_SIM_SOURCE, AICORE_SIM_BOTH)
AICORE_SIM_SIZES(GetPadMaxMinTmpSize, Pad, AICORE_SIM_SOURCE, AICORE_SIM_BOTH)
AICORE_SIM_SIZES(GetRmsNormMaxMinTmpSize, RmsNorm, AICORE_SIM_SOURCE, AICORE_SIM_BOTH,
                 bool isBasicBlock = false)
AICORE_SIM_SIZES(GetRoundMaxMinTmpSize, Round, AICORE_SIM_CHIP, AICORE_SIM_SOURCE, bool isReuseSource,
                 AICORE_SIM_BOTH)
AICORE_SIM_SIZES(GetSwiGLUMaxMinTmpSize, SwiGLU, AICORE_SIM_SOURCE, AICORE_SIM_BOTH, bool isReuseSource)
AICORE_SIM_SIZES(GetUnPadMaxMinTmpSize, UnPad, AICORE_SIM_CHIP, AICORE_SIM_SOURCE, AICORE_SIM_BOTH)
AICORE_SIM_SIZES(GetBroadCastMaxMinTmpSize, Broadcast, AICORE_SIM_CHIP, const ge::Shape &srcShape,
                 AICORE_SIM_SOURCE, bool isReuseSource, AICORE_SIM_BOTH)

AICORE_SIM_EITHER(DropOut, DropOut, AICORE_SIM_SOURCE, bool isReuseSource)
AICORE_SIM_EITHER(Gelu, Gelu, AICORE_SIM_SOURCE)
AICORE_SIM_EITHER(LogSoftMax, LogSoftMax, AICORE_SIM_SOURCE, bool isReuseSource)
AICORE_SIM_EITHER(SoftMax, SoftMax, AICORE_SIM_SOURCE, bool isReuseSource)
AICORE_SIM_EITHER(SoftMaxGrad, SoftmaxGrad, AICORE_SIM_SOURCE, bool isFront, bool isReuseSource)
AICORE_SIM_EITHER(SoftMaxFlashV2, SoftmaxFlashV2, AICORE_SIM_SOURCE, uint32_t sumTypeSize, bool isUpdate,
                  bool isBasicBlock = false, bool isFlashOutputBrc = false)

#define AICORE_SIM_MASKED                                                                     \
    const ge::Shape &src0Shape, const ge::Shape &src1Shape, uint32_t typeSize, const ge::Shape &shape, \
        uint32_t maskTypeSize, bool isReuseMask
AICORE_SIM_EITHER(Select, Select, AICORE_SIM_MASKED)
AICORE_SIM_EITHER(SelectWithBytesMask, Select, AICORE_SIM_MASKED)
AICORE_SIM_SIZES(GetSelectMaxMinTmpSize, Select, AICORE_SIM_MASKED, AICORE_SIM_BOTH)
AICORE_SIM_SIZES(GetSelectWithBytesMaskMaxMinTmpSize, Select, AICORE_SIM_MASKED, AICORE_SIM_BOTH)

#define AICORE_SIM_REDUCTION(name)                                                                        \
    inline void Get##name##MaxMinTmpSize(const ge::Shape &shape, ge::DataType type, ReducePattern pattern, \
                                         bool isSrcInnerPad, bool isReuseSource, AICORE_SIM_BOTH)         \
    {                                                                                                     \
        const char *call = pattern == ReducePattern::AR ? "Sum" : "Reduce.RA";                            \
        aicore_sim::scratch(call, shape.GetDims(), type == ge::DT_FLOAT16 ? 2 : 4).into(maxValue, minValue); \
    }
AICORE_SIM_REDUCTION(ReduceMax)
AICORE_SIM_REDUCTION(ReduceMean)
AICORE_SIM_REDUCTION(ReduceMin)
AICORE_SIM_REDUCTION(ReduceSum)

inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, AICORE_SIM_BOTH)
{
    aicore_sim::scratch("Sum", {n}, typeSize).into(maxValue, minValue);
}
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t accTypeSize, bool isReuseSource,
                                 AICORE_SIM_BOTH)
{
    aicore_sim::scratch("Mean", {n}, typeSize).into(maxValue, minValue);
}
AICORE_SIM_FACTOR(Mean, Mean)

inline void GetPowerMaxMinTmpSize(const ge::Shape &base, const ge::Shape &exponent, bool typeIsInt,
                                  uint32_t typeSize, bool isReuseSource, AICORE_SIM_BOTH)
{
    const ge::Shape &larger = base.GetShapeSize() > exponent.GetShapeSize() ? base : exponent;
    aicore_sim::scratch("Power", larger.GetDims(), typeSize).into(maxValue, minValue);
}
inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt,
                                        uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    aicore_sim::scratch_factor("Power", typeSize, nodes, extraBuf);
}

inline void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape &shape, const ge::Shape &scaleShape,
                                            bool isTranspose, ge::DataType input, ge::DataType output,
                                            AICORE_SIM_BOTH)
{
    aicore_sim::scratch("AscendAntiQuant", shape.GetDims(), 1).into(maxValue, minValue);
}

// A fourth dimension is the third without its padding.
inline void GetLayerNormMaxMinTmpSize(AICORE_SIM_SOURCE, bool isReuseSource, AICORE_SIM_BOTH)
{
    std::vector<int64_t> dims = {shape.GetDim(0), shape.GetDim(1), shape.GetDim(2)};
    aicore_sim::scratch("LayerNorm", dims, typeSize).into(maxValue, minValue);
}

inline void GetArangeMaxMinTmpSize(AICORE_SIM_BOTH) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(AICORE_SIM_BOTH) { maxValue = minValue = 0; }

inline uint32_t GetConcatTmpSize(AICORE_SIM_CHIP, uint32_t elemCount, uint32_t typeSize) { return 0; }
inline uint32_t GetSortTmpSize(AICORE_SIM_CHIP, uint32_t elemCount, uint32_t typeSize)
{
    return aicore_sim::scratch("Sort", {elemCount}, typeSize).most;
}
inline void GetSortMaxMinTmpSize(const ge::Shape &shape, ge::DataType valueType, ge::DataType indexType,
                                 bool isReuseSource, const SortConfig &config, AICORE_SIM_BOTH)
{
    aicore_sim::scratch("Sort", shape.GetDims(), 4).into(maxValue, minValue);
}

// Tilings.

#define AICORE_SIM_SOFTMAX(function, ...)                                                              \
    inline void function(AICORE_SIM_SOURCE, __VA_ARGS__)                                               \
    {                                                                                                  \
        using namespace aicore_sim;                                                                    \
        tiling.set(softmax_tiling(rows_of(shape), columns_of(shape), typeSize));                       \
    }
AICORE_SIM_SOFTMAX(SoftMaxTilingFunc, uint32_t scratchSize, AICORE_SIM_FILLED(SoftMaxTiling))
AICORE_SIM_SOFTMAX(LogSoftMaxTilingFunc, uint32_t scratchSize, AICORE_SIM_FILLED(LogSoftMaxTiling))
AICORE_SIM_SOFTMAX(SoftMaxGradTilingFunc, uint32_t scratchSize, AICORE_SIM_FILLED(SoftMaxTiling),
                   bool isFront = false)
AICORE_SIM_SOFTMAX(SoftMaxFlashV2TilingFunc, uint32_t sumTypeSize, uint32_t scratchSize,
                   AICORE_SIM_FILLED(SoftMaxTiling), bool isUpdate, bool isBasicBlock = false,
                   bool isFlashOutputBrc = false)

inline bool IsBasicBlockInSoftMax(AICORE_SIM_FILLED(SoftMaxTiling), uint32_t typeSize = 2)
{
    auto fields = tiling.get();
    return fields.srcM % 8 == 0 && fields.srcK % 64 == 0 && fields.srcK < 2048;
}

inline bool GetRmsNormTilingInfo(const ge::Shape &shape, const ge::Shape &original, uint32_t scratchSize,
                                 uint32_t typeSize, AICORE_SIM_FILLED(RmsNormTiling),
                                 bool isBasicBlock = false)
{
    using namespace aicore_sim;
    uint32_t b = shape.GetDim(0), s = shape.GetDim(1), h = shape.GetDim(2), columns = columns_of(original);
    tiling.set({b, s, h, columns, 1.0f / columns, b * s * h, b * s, (b * s + 7) / 8 * 8, 1, b * s * h});
    return shape.GetDimNum() == 3 && scratchSize >= scratch("RmsNorm", shape.GetDims(), typeSize).least;
}

#define AICORE_SIM_LAYERNORM(function)                                                                \
    inline void function(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,             \
                         bool isReuseSource, AICORE_SIM_FILLED(LayerNormTiling))                      \
    {                                                                                                 \
        uint32_t b = shape.GetDim(0), s = shape.GetDim(1), h = shape.GetDim(2);                       \
        uint32_t original = aicore_sim::columns_of(shape); /* a fourth dimension, if there is one */  \
        tiling.set({b, s, h, original, b * s * h, b * s});                                            \
    }
AICORE_SIM_LAYERNORM(GetLayerNormNDTilingInfo)
AICORE_SIM_LAYERNORM(GetLayerNormNDTillingInfo)

inline void PadTilingFunc(const ge::Shape &shape, const ge::Shape &original, uint32_t scratchSize,
                          uint32_t typeSize, AICORE_SIM_FILLED(PadTiling))
{
    using namespace aicore_sim;
    tiling.set({rows_of(shape), columns_of(shape), columns_of(original)});
}
inline void UnPadTilingFunc(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,
                            AICORE_SIM_FILLED(UnPadTiling))
{
    tiling.set({aicore_sim::rows_of(shape), aicore_sim::columns_of(shape)});
}

#undef AICORE_SIM_LAYERNORM
#undef AICORE_SIM_SOFTMAX
#undef AICORE_SIM_REDUCTION
#undef AICORE_SIM_MASKED
#undef AICORE_SIM_FUNCTION
#undef AICORE_SIM_FACTOR
#undef AICORE_SIM_USUAL
#undef AICORE_SIM_EITHER
#undef AICORE_SIM_SIZES
#undef AICORE_SIM_FILLED
#undef AICORE_SIM_CHIP
#undef AICORE_SIM_BOTH
#undef AICORE_SIM_SOURCE

}  // namespace AscendC
