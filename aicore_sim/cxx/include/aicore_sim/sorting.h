// Sorting and merging of score-and-index records.
#pragma once

#include "aicore_sim/masks.h"

namespace AscendC {

template <class T>
struct MrgSortSrcList {
    LocalTensor<T> src1, src2, src3, src4;

    MrgSortSrcList() = default;
    MrgSortSrcList(const LocalTensor<T> &src1, const LocalTensor<T> &src2, const LocalTensor<T> &src3,
                   const LocalTensor<T> &src4)
        : src1(src1), src2(src2), src3(src3), src4(src4) {}
    AICORE_SIM_STRUCT("MrgSortSrcList", aicore_sim::type<T>(), src1, src2, src3, src4)
};

struct MrgSort4Info {
    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    int64_t validBit = 15, repeatTimes = 1;

    MrgSort4Info() = default;
    MrgSort4Info(const uint16_t lengths[], bool ifExhaustedSuspension, int64_t validBit, int64_t repeatTimes)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(ifExhaustedSuspension), validBit(validBit), repeatTimes(repeatTimes) {}
    AICORE_SIM_STRUCT("MrgSort4Info", aicore_sim::span(elementLengths, 4),
                      ifExhaustedSuspension, validBit, repeatTimes)
};

template <class T>
void Sort32(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<uint32_t> &src1,
            int64_t repeatTime, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sort32", dst, src0, src1, repeatTime);
}
template <class T, bool isFullSort>
void Sort(const LocalTensor<T> &dst, const LocalTensor<T> &concat, const LocalTensor<uint32_t> &index,
          const LocalTensor<T> &tmp, int64_t repeatTime, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sort", dst, concat, index, tmp, repeatTime, isFullSort);
}
template <class T>
void Extract(const LocalTensor<T> &dstValue, const LocalTensor<uint32_t> &dstIndex,
             const LocalTensor<T> &sorted, int64_t repeatTime, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "extract", dstValue, dstIndex, sorted, repeatTime);
}

template <class T>
void Concat(LocalTensor<T> &concat, const LocalTensor<T> &src, const LocalTensor<T> &tmp, int64_t repeatTime,
            AICORE_SIM_HERE)
{
    concat = LocalTensor<T>(aicore_sim::call<aicore_sim::Object>(here, "LocalTensor"));
    aicore_sim::call(here, "concat", concat, src, tmp, repeatTime);
}

template <class T>
void MrgSort(const LocalTensor<T> &dst, const MrgSortSrcList<T> &lists, const MrgSort4Info &params,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mrg_sort", dst, lists, params);
}
template <class T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T> &dst, const MrgSortSrcList<T> &lists, const uint16_t elementCountList[],
             uint32_t sortedNum[], int64_t validBit, int64_t repeatTime, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    Object taken(Py_BuildValue("[]"));
    call(here, "mrg_sort", dst, lists, span(elementCountList, 4), taken, validBit,
         repeatTime, isExhaustedSuspension);
    if (taken.size()) {
        unpack(taken, sortedNum[0], sortedNum[1], sortedNum[2], sortedNum[3]);
    }
}
inline void GetMrgSortResult(uint16_t &list1, uint16_t &list2, uint16_t &list3, uint16_t &list4,
                             AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    unpack(call<Object>(here, "get_mrg_sort_result"), list1, list2, list3, list4);
}

template <class T>
uint32_t GetSortOffset(uint32_t elemOffset, AICORE_SIM_HERE)
{
    return aicore_sim::call<uint32_t>(here, "get_sort_offset", elemOffset, aicore_sim::type<T>());
}
template <class T>
uint32_t GetSortLen(uint32_t elemCount, AICORE_SIM_HERE)
{
    return aicore_sim::call<uint32_t>(here, "get_sort_len", elemCount, aicore_sim::type<T>());
}

}  // namespace AscendC
