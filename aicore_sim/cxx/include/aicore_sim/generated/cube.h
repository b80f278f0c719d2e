// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/generated/structs.h"

namespace AscendC {

template <class T, class U, const FixpipeConfig &config = CFG_ROW_MAJOR>
void Fixpipe(const GlobalTensor<T> &dst, const LocalTensor<U> &src, const FixpipeParamsV220 &params,
             AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "fixpipe", dst, src, nullptr, params, config.format);
}

template <class T, class U, const FixpipeConfig &config = CFG_ROW_MAJOR, class S = uint64_t>
void Fixpipe(const GlobalTensor<T> &dst, const LocalTensor<U> &src, const LocalTensor<S> &cbufWorkspace,
             const FixpipeParamsV220 &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "fixpipe", dst, src, cbufWorkspace, params, config.format);
}

template <class T, class U, const FixpipeConfig &config = CFG_ROW_MAJOR>
void Fixpipe(const LocalTensor<T> &dst, const LocalTensor<U> &src, const FixpipeParamsV220 &params,
             AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "fixpipe", dst, src, nullptr, params, config.format);
}

template <class T, class U, const FixpipeConfig &config = CFG_ROW_MAJOR, class S = uint64_t>
void Fixpipe(const LocalTensor<T> &dst, const LocalTensor<U> &src, const LocalTensor<S> &cbufWorkspace,
             const FixpipeParamsV220 &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "fixpipe", dst, src, cbufWorkspace, params, config.format);
}

inline void SetFixpipeNz2ndFlag(int64_t ndNum, int64_t srcNdStride, int64_t dstNdStride, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_fixpipe_nz2nd_flag", ndNum, srcNdStride, dstNdStride);
}

inline void SetFixpipePreQuantFlag(uint64_t config, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_fix_pipe_pre_quant_flag", config);
}

template <class T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T> &quantPre, bool isUnitFlag = false, AICORE_SIM_HERE)
{
    static_assert(!(setRelu), "not simulated: SetFixPipeConfig with a ReLU tensor");
    aicore_sim::call(here, "set_fix_pipe_config", quantPre, isUnitFlag);
}

template <class T>
void SetFixPipeConfig(const LocalTensor<T> &reluPre, const LocalTensor<T> &quantPre, bool isUnitFlag = false,
                      AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_fix_pipe_config", quantPre, isUnitFlag);
}

template <class T, class U, class S>
void Mmad(const LocalTensor<T> &dst, const LocalTensor<U> &fm, const LocalTensor<S> &filter,
          const MmadParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mmad", dst, fm, filter, nullptr, params);
}

template <class T, class U, class S, class V>
void Mmad(const LocalTensor<T> &dst, const LocalTensor<U> &fm, const LocalTensor<S> &filter,
          const LocalTensor<V> &bias, const MmadParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mmad", dst, fm, filter, bias, params);
}

inline void SetHF32Mode(bool hf32Mode, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_hf32_mode", hf32Mode);
}

inline void SetHF32Mode(HF32Mode hf32Mode, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_hf32_mode", hf32Mode);
}

inline void SetHF32TransMode(bool transMode, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_hf32_trans_mode", transMode);
}

inline void SetHF32TransMode(HF32TransMode transMode, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_hf32_trans_mode", transMode);
}

inline void SetMMLayoutTransform(bool mmLayoutMode, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_mm_layout_transform", mmLayoutMode);
}

inline void SetMMRowMajor(AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "set_mm_layout_transform", true);
}

inline void SetMMColumnMajor(AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "set_mm_layout_transform", false);
}

}  // namespace AscendC
