// Moving elements within UB: broadcasts, gathers and scatters.
#pragma once

#include "aicore_sim/masks.h"

namespace AscendC {

// Reserved: the default is its only documented value.
enum class GatherMaskMode {};
constexpr GatherMaskMode defaultGatherMaskMode = {};

struct BrcbRepeatParams {
    int64_t dstBlkStride = 1;
    int64_t dstRepStride = 8;

    constexpr BrcbRepeatParams() = default;
    constexpr BrcbRepeatParams(int64_t dstBlkStride, int64_t dstRepStride)
        : dstBlkStride(dstBlkStride), dstRepStride(dstRepStride) {}
    AICORE_SIM_STRUCT("BrcbRepeatParams", dstBlkStride, dstRepStride)
};

struct CopyRepeatParams {
    int64_t dstStride = 0;
    int64_t srcStride = 0;
    int64_t dstRepeatSize = 0;
    int64_t srcRepeatSize = 0;

    constexpr CopyRepeatParams() = default;
    constexpr CopyRepeatParams(int64_t dstStride, int64_t srcStride, int64_t dstRepeatSize,
                               int64_t srcRepeatSize)
        : dstStride(dstStride), srcStride(srcStride), dstRepeatSize(dstRepeatSize),
          srcRepeatSize(srcRepeatSize) {}
    AICORE_SIM_STRUCT("CopyRepeatParams", dstStride, srcStride, dstRepeatSize, srcRepeatSize)
};

struct GatherRepeatParams {
    int64_t dstBlkStride = 1;
    int64_t dstRepStride = 8;

    constexpr GatherRepeatParams() = default;
    constexpr GatherRepeatParams(int64_t dstBlkStride, int64_t dstRepStride)
        : dstBlkStride(dstBlkStride), dstRepStride(dstRepStride) {}
    AICORE_SIM_STRUCT("GatherRepeatParams", dstBlkStride, dstRepStride)
};

struct GatherMaskParams {
    int64_t src0BlockStride = 1;
    int64_t repeatTimes = 1;
    int64_t src0RepeatStride = 0;
    int64_t src1RepeatStride = 0;

    constexpr GatherMaskParams() = default;
    constexpr GatherMaskParams(int64_t src0BlockStride, int64_t repeatTimes, int64_t src0RepeatStride,
                               int64_t src1RepeatStride)
        : src0BlockStride(src0BlockStride), repeatTimes(repeatTimes), src0RepeatStride(src0RepeatStride),
          src1RepeatStride(src1RepeatStride) {}
    AICORE_SIM_STRUCT("GatherMaskParams", src0BlockStride, repeatTimes, src0RepeatStride, src1RepeatStride)
};

template <class T>
void Brcb(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t repeatTime,
          const BrcbRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "brcb", dst, src, repeatTime, params);
}
template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask, int64_t repeatTime,
          const CopyRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "copy", dst, src, mask, repeatTime, params, isSetMask);
}

template <class T>
void CreateVecIndex(const LocalTensor<T> &dst, aicore_sim::Scalar<T> firstValue, int64_t count,
                    AICORE_SIM_HERE)
{
    aicore_sim::call(here, "create_vec_index", dst, firstValue, aicore_sim::keyword("count", count));
}
template <class T>
void CreateVecIndex(const LocalTensor<T> &dst, aicore_sim::Scalar<T> firstValue, aicore_sim::Mask mask,
                    int64_t repeatTime, int64_t dstBlkStride, int64_t dstRepStride, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "create_vec_index", dst, firstValue, mask, repeatTime, dstBlkStride, dstRepStride);
}

#define AICORE_SIM_BY_OFFSETS(Name, python)                                                                 \
    template <class T>                                                                                      \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &offsets,   \
              uint32_t base, int64_t count, AICORE_SIM_HERE)                                                \
    {                                                                                                       \
        aicore_sim::call(here, python, dst, src, offsets, base, aicore_sim::keyword("count", count));       \
    }                                                                                                       \
    template <class T>                                                                                      \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &offsets,   \
              uint32_t base, aicore_sim::Mask mask, int64_t repeatTime, int64_t repStride, AICORE_SIM_HERE) \
    {                                                                                                       \
        aicore_sim::call(here, python, dst, src, offsets, base, mask, repeatTime, repStride);               \
    }

AICORE_SIM_BY_OFFSETS(Gather, "gather")
AICORE_SIM_BY_OFFSETS(Scatter, "scatter")
#undef AICORE_SIM_BY_OFFSETS

template <class T>
void Gatherb(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &offsets,
             int64_t repeatTime, const GatherRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "gatherb", dst, src, offsets, repeatTime, params);
}

template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<U> &pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams &params, uint64_t &rsvdCnt,
                AICORE_SIM_HERE)
{
    rsvdCnt = aicore_sim::call<uint64_t>(here, "gather_mask", dst, src, pattern, reduceMode, mask, params);
}
template <class T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T> &dst, const LocalTensor<T> &src, uint8_t pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams &params, uint64_t &rsvdCnt, AICORE_SIM_HERE)
{
    rsvdCnt = aicore_sim::call<uint64_t>(here, "gather_mask", dst, src, pattern, reduceMode, mask, params);
}
inline int64_t GetGatherMaskRemainCount(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_gather_mask_remain_count");
}

}  // namespace AscendC
