// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/generated/structs.h"

namespace AscendC {

template <class dtype>
void SetAtomicAdd(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_atomic_add", aicore_sim::type<dtype>());
}

template <class dtype>
void SetAtomicMax(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_atomic_max", aicore_sim::type<dtype>());
}

template <class dtype>
void SetAtomicMin(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_atomic_min", aicore_sim::type<dtype>());
}

template <class dtype>
void SetAtomicType(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_atomic_type", aicore_sim::type<dtype>());
}

inline void SetAtomicNone(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_atomic_none");
}

inline void DisableDmaAtomic(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_atomic_none");
}

template <class T>
void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, count);
}

template <class T>
void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const DataCopyParams &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, params);
}

template <class T>
void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const SliceInfo dstSlices[],
              const SliceInfo srcSlices[], uint32_t dims = 1, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, aicore_sim::span(dstSlices, dims),
                     aicore_sim::span(srcSlices, dims), dims);
}

template <class T>
void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, count);
}

template <class T>
void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const DataCopyParams &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, params);
}

template <class T>
void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const SliceInfo dstSlices[],
              const SliceInfo srcSlices[], uint32_t dims = 1, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, aicore_sim::span(dstSlices, dims),
                     aicore_sim::span(srcSlices, dims), dims);
}

template <class T>
void DataCopy(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, count);
}

template <class T>
void DataCopy(const LocalTensor<T> &dst, const LocalTensor<T> &src, const DataCopyParams &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, params);
}

template <class T>
void DataCopy(const LocalTensor<T> &dst, const LocalTensor<T> &src, const SliceInfo dstSlices[],
              const SliceInfo srcSlices[], uint32_t dims = 1, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, aicore_sim::span(dstSlices, dims),
                     aicore_sim::span(srcSlices, dims), dims);
}

template <class T, class U>
void DataCopy(const LocalTensor<T> &dst, const LocalTensor<U> &src, const DataCopyParams &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, params);
}

template <class T>
void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const Nd2NzParams &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, params);
}

template <class T>
void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const Nz2NdParamsFull &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, params);
}

template <class T, class U>
void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<U> &src, const DataCopyCO12DstParams &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, params);
}

template <class T, class U>
void DataCopy(const LocalTensor<T> &dst, const LocalTensor<U> &src, const DataCopyCO12DstParams &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy", dst, src, params);
}

template <class T>
void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src,
                 const DataCopyExtParams &dataCopyParams,
                 const DataCopyPadExtParams<aicore_sim::Scalar<T>> &padParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy_pad", dst, src, dataCopyParams, padParams);
}

template <class T>
void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const DataCopyParams &dataCopyParams,
                 const DataCopyPadParams &padParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy_pad", dst, src, dataCopyParams, padParams);
}

template <class T>
void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src,
                 const DataCopyExtParams &dataCopyParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy_pad", dst, src, dataCopyParams);
}

template <class T>
void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const DataCopyParams &dataCopyParams,
                 AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_copy_pad", dst, src, dataCopyParams);
}

template <class T, TPosition pos = TPosition::MAX>
void SetPadValue(T paddingValue, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_pad_value", paddingValue);
}

template <class T>
void InitGlobalMemory(const GlobalTensor<T> &gmWorkspaceAddr, uint64_t size, aicore_sim::Scalar<T> value,
                      AICORE_SIM_HERE)
{
    aicore_sim::call(here, "init_global_memory", gmWorkspaceAddr, size, value);
}

template <class T>
void Fill(const GlobalTensor<T> &gmWorkspaceAddr, uint64_t size, aicore_sim::Scalar<T> value, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "init_global_memory", gmWorkspaceAddr, size, value);
}

template <class T>
void InitOutput(const GlobalTensor<T> &gmWorkspaceAddr, uint64_t size, aicore_sim::Scalar<T> value = 0,
                AICORE_SIM_HERE)
{
    aicore_sim::call(here, "init_output", gmWorkspaceAddr, size, value);
}

}  // namespace AscendC
