// Sums, maxima and minima: of a tensor, of each repeat, of each block and of each pair.
#pragma once

#include "aicore_sim/masks.h"

namespace AscendC {

AICORE_SIM_ENUM(enum class, ReduceType, "ReduceType", SUM, MAX, MIN)
AICORE_SIM_ENUM(enum class, ReduceOrder, "ReduceOrder", ORDER_VALUE_INDEX, ORDER_INDEX_VALUE,
                ORDER_ONLY_VALUE, ORDER_ONLY_INDEX)

template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &tmp, int64_t count,
               AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_sum", dst, src, tmp, count, aicore_sim::keyword("is_set_mask", isSetMask));
}
template <class T>
void ReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &tmp,
               aicore_sim::Mask mask, int64_t repeatTime, int64_t srcRepStride, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_sum", dst, src, tmp, mask, repeatTime, srcRepStride);
}

#define AICORE_SIM_EXTREME(Name, OfRepeats, python, of_repeats)                                          \
    template <class T>                                                                                   \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &tmp,           \
              int64_t count, bool calIndex = false, AICORE_SIM_HERE)                                     \
    {                                                                                                    \
        aicore_sim::call(here, python, dst, src, tmp, count, calIndex);                                  \
    }                                                                                                    \
    template <class T>                                                                                   \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &tmp,           \
              aicore_sim::Mask mask, int64_t repeatTime, int64_t srcRepStride, bool calIndex = false,    \
              AICORE_SIM_HERE)                                                                           \
    {                                                                                                    \
        aicore_sim::call(here, python, dst, src, tmp, mask, repeatTime, srcRepStride, calIndex);         \
    }                                                                                                    \
    template <class T, bool isSetMask = true>                                                            \
    void OfRepeats(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask,          \
                   int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride, \
                   ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, AICORE_SIM_HERE)                  \
    {                                                                                                    \
        aicore_sim::call(here, of_repeats, dst, src, mask, repeatTime, dstRepStride, srcBlkStride,       \
                         srcRepStride, order, isSetMask);                                                \
    }

AICORE_SIM_EXTREME(ReduceMax, WholeReduceMax, "reduce_max", "whole_reduce_max")
AICORE_SIM_EXTREME(ReduceMin, WholeReduceMin, "reduce_min", "whole_reduce_min")
#undef AICORE_SIM_EXTREME

template <class T, bool isSetMask = true>
void WholeReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask,
                    int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    AICORE_SIM_HERE)
{
    aicore_sim::call(here, "whole_reduce_sum", dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                     srcRepStride, isSetMask);
}
template <class T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t repeatTime,
                     aicore_sim::Mask mask, int64_t dstBlkStride, int64_t srcBlkStride, int64_t dstRepStride,
                     int64_t srcRepStride, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "repeat_reduce_sum", dst, src, repeatTime, mask, dstBlkStride, srcBlkStride,
                     dstRepStride, srcRepStride, isSetMask);
}

#define AICORE_SIM_IN_GROUPS(Name, python)                                                                   \
    template <class T, bool isSetMask = true>                                                                \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t repeatTime,                      \
              aicore_sim::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,       \
              AICORE_SIM_HERE)                                                                               \
    {                                                                                                        \
        aicore_sim::call(here, python, dst, src, repeatTime, mask, dstRepStride, srcBlkStride, srcRepStride, \
                         isSetMask);                                                                         \
    }

AICORE_SIM_IN_GROUPS(BlockReduceMax, "block_reduce_max")
AICORE_SIM_IN_GROUPS(BlockReduceMin, "block_reduce_min")
AICORE_SIM_IN_GROUPS(BlockReduceSum, "block_reduce_sum")
AICORE_SIM_IN_GROUPS(PairReduceSum, "pair_reduce_sum")
#undef AICORE_SIM_IN_GROUPS

// The newer spellings, which take the operation as a template argument.
template <ReduceType reduceType, class T, class U, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Mask mask,
                  int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_repeat", dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                     srcRepStride, order, aicore_sim::keyword("reduce_type", reduceType),
                     aicore_sim::keyword("is_set_mask", isSetMask));
}
template <ReduceType reduceType, class T, class U, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Mask mask,
                     int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                     AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_data_block", dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                     srcRepStride, aicore_sim::keyword("reduce_type", reduceType),
                     aicore_sim::keyword("is_set_mask", isSetMask));
}
template <ReduceType reduceType, class T, class U, bool isSetMask = true>
void ReducePairElem(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Mask mask,
                    int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_pair_elem", dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                     srcRepStride, aicore_sim::keyword("reduce_type", reduceType),
                     aicore_sim::keyword("is_set_mask", isSetMask));
}

#define AICORE_SIM_REGISTERS(Sum, Extreme, sum, extreme)                           \
    template <class T>                                                             \
    T Sum(AICORE_SIM_HERE)                                                         \
    {                                                                              \
        return aicore_sim::call<T>(here, sum, aicore_sim::type<T>());              \
    }                                                                              \
    template <class T>                                                             \
    void Extreme(T &value, T &index, AICORE_SIM_HERE)                              \
    {                                                                              \
        using namespace aicore_sim;                                                \
        unpack(call<Object>(here, extreme, type<T>()), value, index);              \
    }

AICORE_SIM_REGISTERS(GetAccVal, GetReduceMaxMinCount, "get_acc_val", "get_reduce_max_min_count")
AICORE_SIM_REGISTERS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr, "get_reduce_repeat_sum_spr",
                     "get_reduce_repeat_max_min_spr")
#undef AICORE_SIM_REGISTERS

}  // namespace AscendC
