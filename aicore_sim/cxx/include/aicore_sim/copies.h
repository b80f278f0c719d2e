// DataCopy, DataCopyPad and the atomic modes.
#pragma once

#include "aicore_sim/tensor.h"

namespace AscendC {

struct DataCopyParams {
    int64_t blockCount, blockLen;
    union {
        int64_t srcStride, srcGap;
    };
    union {
        int64_t dstStride, dstGap;
    };

    DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}
    DataCopyParams(int64_t count, int64_t len, int64_t srcGap, int64_t dstGap)
        : blockCount(count), blockLen(len), srcStride(srcGap), dstStride(dstGap) {}
    AICORE_SIM_STRUCT("DataCopyParams", blockCount, blockLen, srcStride, dstStride)
};

struct DataCopyExtParams {
    int64_t blockCount = 1, blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;

    DataCopyExtParams() = default;
    DataCopyExtParams(int64_t count, int64_t len, int64_t srcGap, int64_t dstGap, int64_t rsv)
        : blockCount(count), blockLen(len), srcStride(srcGap), dstStride(dstGap), rsv(rsv) {}
    AICORE_SIM_STRUCT("DataCopyExtParams", blockCount, blockLen, srcStride, dstStride)
};

struct DataCopyPadParams {
    bool isPad = false;
    int64_t leftPadding = 0, rightPadding = 0;
    uint64_t paddingValue = 0;

    AICORE_SIM_STRUCT("DataCopyPadParams", isPad, leftPadding, rightPadding, paddingValue)
};

template <class T>
struct DataCopyPadExtParams {
    bool isPad = false;
    int64_t leftPadding = 0, rightPadding = 0;
    T paddingValue = T(0);

    DataCopyPadExtParams() = default;
    DataCopyPadExtParams(bool isPad, int64_t left, int64_t right, T value)
        : isPad(isPad), leftPadding(left), rightPadding(right), paddingValue(value) {}
    AICORE_SIM_STRUCT("DataCopyPadExtParams", aicore_sim::type<T>(), isPad, leftPadding, rightPadding,
                      paddingValue)
};

struct SliceInfo {
    uint32_t startIndex = 0, endIndex = ONE_BLK_SIZE - 1, stride = 0, burstLen = ONE_BLK_SIZE, shapeValue = 0;

    AICORE_SIM_STRUCT("SliceInfo", startIndex, endIndex, stride, burstLen, shapeValue)
};

#define AICORE_SIM_DATA_COPY(Dst, Src)                                                              \
    template <class T>                                                                              \
    void DataCopy(const Dst<T> &dst, const Src<T> &src, int64_t count, AICORE_SIM_HERE)             \
    {                                                                                               \
        aicore_sim::call(here, "data_copy", dst, src, count);                                       \
    }                                                                                               \
    template <class T>                                                                              \
    void DataCopy(const Dst<T> &dst, const Src<T> &src, const DataCopyParams &rows, AICORE_SIM_HERE) \
    {                                                                                               \
        aicore_sim::call(here, "data_copy", dst, src, rows);                                        \
    }                                                                                               \
    template <class T>                                                                              \
    void DataCopy(const Dst<T> &dst, const Src<T> &src, const SliceInfo dstSlice[],                 \
                  const SliceInfo srcSlice[], uint32_t dims = 1, AICORE_SIM_HERE)                   \
    {                                                                                               \
        using namespace aicore_sim;                                                                 \
        call(here, "data_copy", dst, src, span(dstSlice, dims), span(srcSlice, dims), dims);        \
    }

AICORE_SIM_DATA_COPY(LocalTensor, GlobalTensor)
AICORE_SIM_DATA_COPY(GlobalTensor, LocalTensor)
AICORE_SIM_DATA_COPY(LocalTensor, LocalTensor)
#undef AICORE_SIM_DATA_COPY

template <class T>
void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const DataCopyExtParams &rows,
                 const DataCopyPadExtParams<aicore_sim::Scalar<T>> &pads, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy_pad", dst, src, rows, pads);
}

template <class T>
void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const DataCopyParams &rows,
                 const DataCopyPadParams &pads, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy_pad", dst, src, rows, pads);
}

template <class T>
void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const DataCopyExtParams &rows,
                 AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy_pad", dst, src, rows);
}

template <class T>
void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const DataCopyParams &rows,
                 AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy_pad", dst, src, rows);
}

template <class T, TPosition pos = TPosition::MAX>
void SetPadValue(T paddingValue, AICORE_SIM_HERE) { aicore_sim::call(here, "set_pad_value", paddingValue); }

template <class T>
void SetAtomicAdd(AICORE_SIM_HERE) { aicore_sim::call(here, "set_atomic_add", aicore_sim::type<T>()); }
template <class T>
void SetAtomicMax(AICORE_SIM_HERE) { aicore_sim::call(here, "set_atomic_max", aicore_sim::type<T>()); }
template <class T>
void SetAtomicMin(AICORE_SIM_HERE) { aicore_sim::call(here, "set_atomic_min", aicore_sim::type<T>()); }
template <class T>
void SetAtomicType(AICORE_SIM_HERE) { aicore_sim::call(here, "set_atomic_type", aicore_sim::type<T>()); }
inline void SetAtomicNone(AICORE_SIM_HERE) { aicore_sim::call(here, "set_atomic_none"); }
inline void DisableDmaAtomic(AICORE_SIM_HERE) { SetAtomicNone(here); }

template <class T>
void Fill(const GlobalTensor<T> &gm, uint64_t size, aicore_sim::Scalar<T> value, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "init_global_memory", gm, size, value);
}

template <class T>
void InitGlobalMemory(const GlobalTensor<T> &gm, uint64_t size, aicore_sim::Scalar<T> value, AICORE_SIM_HERE)
{
    Fill(gm, size, value, here);
}

template <class T>
void InitOutput(const GlobalTensor<T> &gm, uint64_t size, aicore_sim::Scalar<T> value = 0, AICORE_SIM_HERE)
{
    Fill(gm, size, value, here);
}

}  // namespace AscendC
