// What steers a vector call: its mask, its strides, and the core's modes.
#pragma once

#include "aicore_sim/tensor.h"

namespace aicore_sim {

// Either spelling of a mask: a number of lanes, or two words of bits.
struct Mask {
    const uint64_t *words = nullptr;
    int64_t lanes = 0;

    Mask(const uint64_t *words) : words(words) {}
    template <class I, class = decltype(static_cast<int64_t>(std::declval<I>()))>
    Mask(const I &lanes) : lanes(static_cast<int64_t>(lanes)) {}
    Object aicore_sim_object() const { return words ? to_python(span(words, 2)) : to_python(lanes); }
};

}  // namespace aicore_sim

namespace AscendC {

AICORE_SIM_ENUM(enum class, MaskMode, "MaskMode", NORMAL, COUNTER)
AICORE_SIM_ENUM(enum class, SaturationMode, "SaturationMode", FLOAT, CAST)

struct UnaryRepeatParams {
    int64_t dstBlkStride = 1, srcBlkStride = 1, dstRepStride = 8, srcRepStride = 8;

    constexpr UnaryRepeatParams() = default;
    constexpr UnaryRepeatParams(int64_t dstBlk, int64_t srcBlk, int64_t dstRep, int64_t srcRep)
        : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep) {}
    AICORE_SIM_STRUCT("UnaryRepeatParams", dstBlkStride, srcBlkStride, dstRepStride, srcRepStride)
};

struct BinaryRepeatParams {
    int64_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    int64_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;

    constexpr BinaryRepeatParams() = default;
    constexpr BinaryRepeatParams(int64_t dstBlk, int64_t src0Blk, int64_t src1Blk, int64_t dstRep,
                                 int64_t src0Rep, int64_t src1Rep)
        : dstBlkStride(dstBlk), src0BlkStride(src0Blk), src1BlkStride(src1Blk), dstRepStride(dstRep),
          src0RepStride(src0Rep), src1RepStride(src1Rep) {}
    AICORE_SIM_STRUCT("BinaryRepeatParams", dstBlkStride, src0BlkStride, src1BlkStride, dstRepStride,
                      src0RepStride, src1RepStride)
};

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t maskHigh, uint64_t maskLow, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_vector_mask", maskHigh, maskLow, aicore_sim::type<T>(), mode);
}
template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t len, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_vector_mask", len, aicore_sim::type<T>(), mode);
}
inline void SetMaskCount(AICORE_SIM_HERE) { aicore_sim::call(here, "set_mask_count"); }
inline void SetMaskNorm(AICORE_SIM_HERE) { aicore_sim::call(here, "set_mask_norm"); }
inline void ResetMask(AICORE_SIM_HERE) { aicore_sim::call(here, "reset_mask"); }

template <SaturationMode mode>
void SetSaturationFlag(bool enableSat, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_saturation_flag", enableSat, mode);
}
template <SaturationMode mode>
bool GetSaturationFlag(AICORE_SIM_HERE) { return aicore_sim::call<bool>(here, "get_saturation_flag", mode); }

}  // namespace AscendC

// The compiler's intrinsics.
inline void set_mask_count(AICORE_SIM_HERE) { AscendC::SetMaskCount(here); }
inline void set_mask_norm(AICORE_SIM_HERE) { AscendC::SetMaskNorm(here); }
inline void set_vector_mask(uint64_t high, uint64_t low, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_vector_mask", high, low);
}
