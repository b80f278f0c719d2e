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

inline void SetFmatrix(int64_t l1H, int64_t l1W, const uint8_t padList[], FmatrixMode fmatrixMode,
                       AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_fmatrix", l1H, l1W, aicore_sim::span(padList, 4), fmatrixMode);
}

inline void Load3DSetFMatrixCal(int64_t l1H, int64_t l1W, const uint8_t padList[], AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_fmatrix", l1H, l1W, aicore_sim::span(padList, 4));
}

template <class T>
void SetLoadDataPaddingValue(T padValue, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_load_data_padding_value", padValue, aicore_sim::type<T>());
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam &param, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_load_data_repeat", param);
}

inline void SetLoadDataBoundary(int64_t boundary, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_load_data_boundary", boundary);
}

template <class T>
void LoadData(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LoadData2DParams &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "load_data", dst, src, params);
}

template <class T>
void LoadData(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const LoadData2DParams &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "load_data", dst, src, params);
}

template <class T, const IsResetLoad3dConfig &config = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadData(const LocalTensor<T> &dst, const LocalTensor<T> &src,
              const LoadData3DParamsV2<aicore_sim::Scalar<T>> &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "load_data", dst, src, params, config.isSetFMatrix, config.isSetPadding);
}

template <class T>
void LoadData(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LoadData3DParamsV2Pro &params,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "load_data", dst, src, params);
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T> &dst, const LocalTensor<T> &src,
                           const LoadData2dTransposeParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "load_data_with_transpose", dst, src, params);
}

template <class T>
void InitConstValue(const LocalTensor<T> &dst,
                    const InitConstValueParams<aicore_sim::Scalar<T>> &initConstValueParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "init_const_value", dst, initConstValueParams);
}

template <class T>
void Fill(const LocalTensor<T> &dst, const InitConstValueParams<aicore_sim::Scalar<T>> &initConstValueParams,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "init_const_value", dst, initConstValueParams);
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
