// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/generated/structs.h"

namespace AscendC {

template <class T, class Pattern, bool isReuseSource = false>
void ReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
               const uint32_t srcShape[], bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_sum", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, tempBuffer, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t srcShape[],
               bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_sum", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, nullptr, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceMean(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
                const uint32_t srcShape[], bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_mean", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, tempBuffer, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceMean(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t srcShape[],
                bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_mean", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, nullptr, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
               const uint32_t srcShape[], bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_max", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, tempBuffer, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t srcShape[],
               bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_max", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, nullptr, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceMin(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
               const uint32_t srcShape[], bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_min", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, tempBuffer, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceMin(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t srcShape[],
               bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_min", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, nullptr, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceProd(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
                const uint32_t srcShape[], bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_prod", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, tempBuffer, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceProd(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t srcShape[],
                bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_prod", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, nullptr, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceAll(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
               const uint32_t srcShape[], bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_all", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, tempBuffer, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceAll(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t srcShape[],
               bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_all", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, nullptr, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceAny(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
               const uint32_t srcShape[], bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_any", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, tempBuffer, srcInnerPad, isReuseSource);
}

template <class T, class Pattern, bool isReuseSource = false>
void ReduceAny(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t srcShape[],
               bool srcInnerPad, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.reduce_any", dst, src, aicore_sim::span(srcShape, 2),
                     Pattern::aicore_sim_name, nullptr, srcInnerPad, isReuseSource);
}

template <class T, bool isReuseSource = false>
void ReduceXorSum(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                  const LocalTensor<uint8_t> &tempBuffer, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.reduce_xor_sum", dst, src0, src1, count, tempBuffer);
}

template <class T, bool isReuseSource = false>
void ReduceXorSum(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                  int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.reduce_xor_sum", dst, src0, src1, count);
}

template <class T, const CumSumConfig &config = defaultCumSumConfig>
void CumSum(const LocalTensor<T> &dst, const LocalTensor<T> &lastRow, const LocalTensor<T> &src,
            const LocalTensor<uint8_t> &tempBuffer, const CumSumInfo &info, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    static_assert(!(config.algorithm != CumSumAlgorithm{}), "not simulated: CUMSUM_ALGORITHM_SKLANSKY");
    aicore_sim::call(here, "adv.cumsum", dst, config.outputLastRow ? to_python(lastRow) : Object(), src, info,
                     tempBuffer, config.isLastAxis);
}

template <class T, const CumSumConfig &config = defaultCumSumConfig>
void CumSum(const LocalTensor<T> &dst, const LocalTensor<T> &lastRow, const LocalTensor<T> &src,
            const CumSumInfo &info, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    static_assert(!(config.algorithm != CumSumAlgorithm{}), "not simulated: CUMSUM_ALGORITHM_SKLANSKY");
    aicore_sim::call(here, "adv.cumsum", dst, config.outputLastRow ? to_python(lastRow) : Object(), src, info,
                     nullptr, config.isLastAxis);
}

template <class T>
void BilinearInterpolation(const LocalTensor<T> &dst, const LocalTensor<T> &src0,
                           const LocalTensor<uint32_t> &src0Offset, const LocalTensor<T> &src1,
                           aicore_sim::Mask mask, int64_t hRepeat, bool repeatMode, int64_t dstBlkStride,
                           int64_t vROffset, int64_t vRepeat, const LocalTensor<uint8_t> &sharedTmpBuffer,
                           AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.bilinear_interpolation", dst, src0, src0Offset, src1, mask, hRepeat,
                     repeatMode, dstBlkStride, vROffset, vRepeat, sharedTmpBuffer);
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false>
void BatchNorm(const LocalTensor<T> &dst, const LocalTensor<T> &mean, const LocalTensor<T> &variance,
               const LocalTensor<T> &src, const LocalTensor<T> &gamma, const LocalTensor<T> &beta,
               const LocalTensor<uint8_t> &tempBuffer, aicore_sim::Scalar<T> epsilon,
               const BatchNormTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.batchnorm", dst, mean, variance, src, gamma, beta, epsilon, tiling,
                     tempBuffer);
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false>
void BatchNorm(const LocalTensor<T> &dst, const LocalTensor<T> &mean, const LocalTensor<T> &variance,
               const LocalTensor<T> &src, const LocalTensor<T> &gamma, const LocalTensor<T> &beta,
               aicore_sim::Scalar<T> epsilon, const BatchNormTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.batchnorm", dst, mean, variance, src, gamma, beta, epsilon, tiling);
}

template <class T, bool isReuseSource = false>
void GroupNorm(const LocalTensor<T> &dst, const LocalTensor<T> &mean, const LocalTensor<T> &variance,
               const LocalTensor<T> &src, const LocalTensor<T> &gamma, const LocalTensor<T> &beta,
               const LocalTensor<uint8_t> &tempBuffer, aicore_sim::Scalar<T> epsilon,
               const GroupNormTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.groupnorm", dst, mean, variance, src, gamma, beta, epsilon, tiling,
                     tempBuffer);
}

template <class T, bool isReuseSource = false>
void GroupNorm(const LocalTensor<T> &dst, const LocalTensor<T> &mean, const LocalTensor<T> &variance,
               const LocalTensor<T> &src, const LocalTensor<T> &gamma, const LocalTensor<T> &beta,
               aicore_sim::Scalar<T> epsilon, const GroupNormTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.groupnorm", dst, mean, variance, src, gamma, beta, epsilon, tiling);
}

template <class T, class U, bool isReuseMask = true>
void Select(const LocalTensor<T> &dst, const LocalTensor<T> &src0, aicore_sim::Scalar<T> src1,
            const LocalTensor<U> &mask, const LocalTensor<uint8_t> &tempBuffer,
            const SelectWithBytesMaskShapeInfo &info, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.select", dst, src0, src1, mask, tempBuffer, info);
}

template <class T, class U, bool isReuseMask = true>
void SelectWithBytesMask(const LocalTensor<T> &dst, const LocalTensor<T> &src0, aicore_sim::Scalar<T> src1,
                         const LocalTensor<U> &mask, const LocalTensor<uint8_t> &tempBuffer,
                         const SelectWithBytesMaskShapeInfo &info, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.select", dst, src0, src1, mask, tempBuffer, info);
}

template <class T, class U, bool isReuseMask = true>
void Select(const LocalTensor<T> &dst, aicore_sim::Scalar<T> src0, const LocalTensor<T> &src1,
            const LocalTensor<U> &mask, const LocalTensor<uint8_t> &tempBuffer,
            const SelectWithBytesMaskShapeInfo &info, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.select", dst, src0, src1, mask, tempBuffer, info);
}

template <class T, class U, bool isReuseMask = true>
void SelectWithBytesMask(const LocalTensor<T> &dst, aicore_sim::Scalar<T> src0, const LocalTensor<T> &src1,
                         const LocalTensor<U> &mask, const LocalTensor<uint8_t> &tempBuffer,
                         const SelectWithBytesMaskShapeInfo &info, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.select", dst, src0, src1, mask, tempBuffer, info);
}

template <class T, bool isInitBitMode = false, uint32_t mode = 0>
void DropOut(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &mask,
             const LocalTensor<uint8_t> &tempBuffer, float keepProb, const DropOutShapeInfo &info,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.drop_out", dst, src, mask, keepProb, info, tempBuffer, mode);
}

template <class T, bool isInitBitMode = false, uint32_t mode = 0>
void DropOut(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &mask,
             float keepProb, const DropOutShapeInfo &info, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.drop_out", dst, src, mask, keepProb, info, nullptr, mode);
}

template <class T>
void Pad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const PadParams &params,
         const LocalTensor<uint8_t> &tempBuffer, const PadTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.pad", dst, src, params, tiling, tempBuffer);
}

template <class T>
void Pad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const PadParams &params,
         const PadTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.pad", dst, src, params, tiling);
}

template <class T>
void UnPad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const UnPadParams &params,
           const LocalTensor<uint8_t> &tempBuffer, const UnPadTiling &tiling, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.unpad", dst, src, params,
                     call<Object>({}, "adv.PadTiling", tiling.srcHeight, tiling.srcWidth));
}

template <class T>
void UnPad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const UnPadParams &params,
           const UnPadTiling &tiling, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.unpad", dst, src, params,
                     call<Object>({}, "adv.PadTiling", tiling.srcHeight, tiling.srcWidth));
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false, class U>
void SoftmaxFlash(const LocalTensor<T> &dst, const LocalTensor<U> &sum, const LocalTensor<U> &max,
                  const LocalTensor<T> &src, const LocalTensor<T> &expMax, const LocalTensor<U> &inSum,
                  const LocalTensor<U> &inMax, const LocalTensor<uint8_t> &tempBuffer,
                  const SoftMaxTiling &tiling, bool isUpdate = false, const SoftMaxShapeInfo &shapeInfo = {},
                  AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.softmax_flash", dst, sum, max, src, expMax, inSum, inMax, tiling, tempBuffer,
                     isUpdate, aicore_sim::keyword("shape_info", shapeInfo));
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false, class U>
void SoftmaxFlash(const LocalTensor<T> &dst, const LocalTensor<U> &sum, const LocalTensor<U> &max,
                  const LocalTensor<T> &src, const LocalTensor<T> &expMax, const LocalTensor<U> &inSum,
                  const LocalTensor<U> &inMax, const SoftMaxTiling &tiling, bool isUpdate = false,
                  const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.softmax_flash", dst, sum, max, src, expMax, inSum, inMax, tiling, nullptr,
                     isUpdate, aicore_sim::keyword("shape_info", shapeInfo));
}

template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool dataFormatNz = false, const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG, class U>
void SoftmaxFlashV2(const LocalTensor<T> &dst, const LocalTensor<U> &sum, const LocalTensor<U> &max,
                    const LocalTensor<T> &src, const LocalTensor<T> &expMax, const LocalTensor<U> &inSum,
                    const LocalTensor<U> &inMax, const LocalTensor<uint8_t> &tempBuffer,
                    const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.softmax_flash_v2", dst, sum, max, src,
                     isUpdate ? to_python(expMax) : Object(), inSum, inMax, tiling, tempBuffer, isUpdate,
                     aicore_sim::keyword("shape_info", aicore_sim_shape<T>(shapeInfo, config)),
                     aicore_sim::keyword("data_format_nz", dataFormatNz),
                     aicore_sim::keyword("without_brc", config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC));
}

template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool dataFormatNz = false, const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG, class U>
void SoftmaxFlashV2(const LocalTensor<T> &dst, const LocalTensor<U> &sum, const LocalTensor<U> &max,
                    const LocalTensor<T> &src, const LocalTensor<T> &expMax, const LocalTensor<U> &inSum,
                    const LocalTensor<U> &inMax, const SoftMaxTiling &tiling,
                    const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.softmax_flash_v2", dst, sum, max, src,
                     isUpdate ? to_python(expMax) : Object(), inSum, inMax, tiling, nullptr, isUpdate,
                     aicore_sim::keyword("shape_info", aicore_sim_shape<T>(shapeInfo, config)),
                     aicore_sim::keyword("data_format_nz", dataFormatNz),
                     aicore_sim::keyword("without_brc", config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC));
}

template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool dataFormatNz = false, const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV2(const LocalTensor<T> &dst, const LocalTensor<T> &reduceMax, const LocalTensor<T> &sum,
                    const LocalTensor<T> &max, const LocalTensor<T> &src, const LocalTensor<T> &expMax,
                    const LocalTensor<T> &inSum, const LocalTensor<T> &inMax,
                    const LocalTensor<uint8_t> &tempBuffer, const SoftMaxTiling &tiling,
                    const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.softmax_flash_v2", dst, sum, max, src, expMax, inSum, inMax, tiling,
                     tempBuffer, isUpdate,
                     aicore_sim::keyword("shape_info", aicore_sim_shape<T>(shapeInfo, config)),
                     aicore_sim::keyword("data_format_nz", dataFormatNz),
                     aicore_sim::keyword("without_brc", config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC),
                     aicore_sim::keyword("reduce_max", reduceMax));
}

template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool dataFormatNz = false, const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV2(const LocalTensor<T> &dst, const LocalTensor<T> &reduceMax, const LocalTensor<T> &sum,
                    const LocalTensor<T> &max, const LocalTensor<T> &src, const LocalTensor<T> &expMax,
                    const LocalTensor<T> &inSum, const LocalTensor<T> &inMax, const SoftMaxTiling &tiling,
                    const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.softmax_flash_v2", dst, sum, max, src, expMax, inSum, inMax, tiling, nullptr,
                     isUpdate, aicore_sim::keyword("shape_info", aicore_sim_shape<T>(shapeInfo, config)),
                     aicore_sim::keyword("data_format_nz", dataFormatNz),
                     aicore_sim::keyword("without_brc", config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC),
                     aicore_sim::keyword("reduce_max", reduceMax));
}

template <class T, class U, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNz = false, const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV3(const LocalTensor<T> &dst, const LocalTensor<U> &mean, const LocalTensor<U> &sum,
                    const LocalTensor<U> &max, const LocalTensor<T> &src, const LocalTensor<T> &expMax,
                    const LocalTensor<U> &inMean, const LocalTensor<U> &inSum, const LocalTensor<U> &inMax,
                    const LocalTensor<uint8_t> &tempBuffer, const SoftMaxTiling &tiling,
                    const SoftMaxParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.softmax_flash_v3", dst, mean, sum, max, src, expMax, inMean, inSum, inMax,
                     params, tempBuffer, isUpdate);
}

template <class T, class U, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNz = false, const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV3(const LocalTensor<T> &dst, const LocalTensor<U> &mean, const LocalTensor<U> &sum,
                    const LocalTensor<U> &max, const LocalTensor<T> &src, const LocalTensor<T> &expMax,
                    const LocalTensor<U> &inMean, const LocalTensor<U> &inSum, const LocalTensor<U> &inMax,
                    const SoftMaxTiling &tiling, const SoftMaxParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.softmax_flash_v3", dst, mean, sum, max, src, expMax, inMean, inSum, inMax,
                     params, nullptr, isUpdate);
}

template <class T>
void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
               TransposeType transposeType, const ConfusionTransposeTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.transpose", dst, src, transposeType, tiling, tempBuffer);
}

template <class T>
void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src, TransposeType transposeType,
               const ConfusionTransposeTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.transpose", dst, src, transposeType, tiling);
}

template <class T>
void ConfusionTranspose(const LocalTensor<T> &dst, const LocalTensor<T> &src,
                        const LocalTensor<uint8_t> &tempBuffer, TransposeType transposeType,
                        const ConfusionTransposeTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.transpose", dst, src, transposeType, tiling, tempBuffer);
}

template <class T>
void ConfusionTranspose(const LocalTensor<T> &dst, const LocalTensor<T> &src, TransposeType transposeType,
                        const ConfusionTransposeTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.transpose", dst, src, transposeType, tiling);
}

template <const TransDataConfig &config, class T, class U, class S>
void TransData(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
               const TransDataParams<U, S> &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.trans_data", dst, src, config.srcFormat, config.dstFormat,
                     config.srcFormat == DataFormat::NCDHW ? shape_of(params.srcLayout) : shape_of(params.dstLayout),
                     tempBuffer);
}

template <const TransDataConfig &config, class T, class U, class S>
void TransData(const LocalTensor<T> &dst, const LocalTensor<T> &src, const TransDataParams<U, S> &params,
               AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.trans_data", dst, src, config.srcFormat, config.dstFormat,
                     config.srcFormat == DataFormat::NCDHW ? shape_of(params.srcLayout) : shape_of(params.dstLayout));
}

template <class T, bool isReuseSource = false>
void Acos(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.acos", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Acos(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.acos", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Acosh(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
           aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.acosh", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Acosh(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
           AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.acosh", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Asin(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.asin", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Asin(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.asin", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Asinh(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
           aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.asinh", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Asinh(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
           AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.asinh", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false, const AtanConfig &...config>
void Atan(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != AtanAlgo{}) || ...)), "not simulated: the 950's algorithm for Atan");
    aicore_sim::call(here, "adv.atan", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false, const AtanConfig &...config>
void Atan(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
          AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != AtanAlgo{}) || ...)), "not simulated: the 950's algorithm for Atan");
    aicore_sim::call(here, "adv.atan", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Atanh(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
           aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.atanh", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Atanh(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
           AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.atanh", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Ceil(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.ceil", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Ceil(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.ceil", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false, const CosConfig &...config>
void Cos(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
         aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != CosAlgo{}) || ...)), "not simulated: the 950's algorithm for Cos");
    aicore_sim::call(here, "adv.cos", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false, const CosConfig &...config>
void Cos(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
         AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != CosAlgo{}) || ...)), "not simulated: the 950's algorithm for Cos");
    aicore_sim::call(here, "adv.cos", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Cosh(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.cosh", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Cosh(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.cosh", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Digamma(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
             int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.digamma", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Digamma(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.digamma", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false, const ErfConfig &...config>
void Erf(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
         aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != ErfAlgo{}) || ...)), "not simulated: the 950's algorithm for Erf");
    aicore_sim::call(here, "adv.erf", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false, const ErfConfig &...config>
void Erf(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
         AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != ErfAlgo{}) || ...)), "not simulated: the 950's algorithm for Erf");
    aicore_sim::call(here, "adv.erf", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Erfc(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.erfc", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Erfc(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.erfc", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Floor(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
           int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.floor", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Floor(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.floor", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Frac(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.frac", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Frac(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.frac", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Lgamma(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
            int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.lgamma", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Lgamma(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.lgamma", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Log(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
         aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.log", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Log(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.log", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Log2(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.log2", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Log2(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.log2", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Log10(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
           aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.log10", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Log10(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
           AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.log10", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Round(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
           int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.round", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Round(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.round", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Sigmoid(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
             aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.sigmoid", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Sigmoid(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.sigmoid", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Sign(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.sign", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Sign(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.sign", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Silu(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.silu", dst, src, count);
}

template <class T, bool isReuseSource = false, const SinConfig &...config>
void Sin(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
         aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != SinAlgo{}) || ...)), "not simulated: the 950's algorithm for Sin");
    aicore_sim::call(here, "adv.sin", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false, const SinConfig &...config>
void Sin(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
         AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != SinAlgo{}) || ...)), "not simulated: the 950's algorithm for Sin");
    aicore_sim::call(here, "adv.sin", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Sinh(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.sinh", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Sinh(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.sinh", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Tan(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
         aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.tan", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Tan(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.tan", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false, const TanhConfig &...config>
void Tanh(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != TanhAlgo{}) || ...)), "not simulated: the 950's algorithm for Tanh");
    aicore_sim::call(here, "adv.tanh", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false, const TanhConfig &...config>
void Tanh(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
          AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != TanhAlgo{}) || ...)), "not simulated: the 950's algorithm for Tanh");
    aicore_sim::call(here, "adv.tanh", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Trunc(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
           aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.trunc", dst, src, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Trunc(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::OptionalCount count = {},
           AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.trunc", dst, src, count, nullptr, isReuseSource);
}

template <class T, bool highPrecision = false, bool highPerformance = false>
void Gelu(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.gelu", dst, src, count, tempBuffer, highPrecision, highPerformance);
}

template <class T, bool highPrecision = false, bool highPerformance = false>
void Gelu(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.gelu", dst, src, count, nullptr, highPrecision, highPerformance);
}

template <class T, bool highPrecision = false, bool highPerformance = false>
void FasterGelu(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
                int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.faster_gelu", dst, src, count, tempBuffer, highPrecision, highPerformance);
}

template <class T, bool highPrecision = false, bool highPerformance = false>
void FasterGelu(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.faster_gelu", dst, src, count, nullptr, highPrecision, highPerformance);
}

template <class T, bool highPrecision = false, bool highPerformance = false>
void FasterGeluV2(const LocalTensor<T> &dst, const LocalTensor<T> &src,
                  const LocalTensor<uint8_t> &tempBuffer, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.faster_gelu_v2", dst, src, count, tempBuffer, highPrecision, highPerformance);
}

template <class T, bool highPrecision = false, bool highPerformance = false>
void FasterGeluV2(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.faster_gelu_v2", dst, src, count, nullptr, highPrecision, highPerformance);
}

template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>
void Exp(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
         int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.exp", dst, src, count, taylorExpandLevel, tempBuffer, isReuseSource);
}

template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>
void Exp(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.exp", dst, src, count, taylorExpandLevel, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Swish(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, aicore_sim::Scalar<T> scalar,
           AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.swish", dst, src, count, scalar);
}

template <class T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, float scalar,
            const LocalTensor<uint8_t> &tempBuffer, aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.swiglu", dst, src0, src1, scalar, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, float scalar,
            aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.swiglu", dst, src0, src1, scalar, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void GeGLU(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
           const LocalTensor<uint8_t> &tempBuffer, aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.geglu", dst, src0, src1, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void GeGLU(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
           aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.geglu", dst, src0, src1, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void ReGlu(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
           const LocalTensor<uint8_t> &tempBuffer, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.reglu", dst, src0, src1, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void ReGlu(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
           AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.reglu", dst, src0, src1, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false, const FmodConfig &...config>
void Fmod(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
          const LocalTensor<uint8_t> &tempBuffer, aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != FmodAlgo{}) || ...)), "not simulated: the 950's algorithm for Fmod");
    aicore_sim::call(here, "adv.fmod", dst, src0, src1, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false, const FmodConfig &...config>
void Fmod(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
          aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != FmodAlgo{}) || ...)), "not simulated: the 950's algorithm for Fmod");
    aicore_sim::call(here, "adv.fmod", dst, src0, src1, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Xor(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
         const LocalTensor<uint8_t> &tempBuffer, aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.xor", dst, src0, src1, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void Xor(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
         aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.xor", dst, src0, src1, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false>
void ClampMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
              aicore_sim::Scalar<T> scalar, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.clamp_max", dst, src, tempBuffer, scalar, count, isReuseSource);
}

template <class T, bool isReuseSource = false>
void ClampMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
              int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.clamp_max", dst, src, nullptr, scalar, count, isReuseSource);
}

template <class T, bool isReuseSource = false>
void ClampMin(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
              aicore_sim::Scalar<T> scalar, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.clamp_min", dst, src, tempBuffer, scalar, count, isReuseSource);
}

template <class T, bool isReuseSource = false>
void ClampMin(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
              int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.clamp_min", dst, src, nullptr, scalar, count, isReuseSource);
}

template <class T, bool isReuseSource = false, const PowerConfig &...config>
void Power(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
           const LocalTensor<uint8_t> &tempBuffer, aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != PowerAlgo{}) || ...)), "not simulated: the 950's algorithm for Power");
    aicore_sim::call(here, "adv.power", dst, src0, src1, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false, const PowerConfig &...config>
void Power(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
           aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != PowerAlgo{}) || ...)), "not simulated: the 950's algorithm for Power");
    aicore_sim::call(here, "adv.power", dst, src0, src1, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false, const PowerConfig &...config>
void Power(const LocalTensor<T> &dst, const LocalTensor<T> &src0, aicore_sim::Scalar<T> src1,
           const LocalTensor<uint8_t> &tempBuffer, aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != PowerAlgo{}) || ...)), "not simulated: the 950's algorithm for Power");
    aicore_sim::call(here, "adv.power", dst, src0, src1, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false, const PowerConfig &...config>
void Power(const LocalTensor<T> &dst, const LocalTensor<T> &src0, aicore_sim::Scalar<T> src1,
           aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != PowerAlgo{}) || ...)), "not simulated: the 950's algorithm for Power");
    aicore_sim::call(here, "adv.power", dst, src0, src1, count, nullptr, isReuseSource);
}

template <class T, bool isReuseSource = false, const PowerConfig &...config>
void Power(const LocalTensor<T> &dst, aicore_sim::Scalar<T> src0, const LocalTensor<T> &src1,
           const LocalTensor<uint8_t> &tempBuffer, aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != PowerAlgo{}) || ...)), "not simulated: the 950's algorithm for Power");
    aicore_sim::call(here, "adv.power", dst, src0, src1, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false, const PowerConfig &...config>
void Power(const LocalTensor<T> &dst, aicore_sim::Scalar<T> src0, const LocalTensor<T> &src1,
           aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    static_assert(!(((config.algo != PowerAlgo{}) || ...)), "not simulated: the 950's algorithm for Power");
    aicore_sim::call(here, "adv.power", dst, src0, src1, count, nullptr, isReuseSource);
}

template <class T, class U, bool isReuseSource = false>
void Axpy(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Scalar<U> scalar,
          const LocalTensor<uint8_t> &tempBuffer, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.axpy", dst, src, scalar, count, tempBuffer, isReuseSource);
}

template <class T, bool isReuseSource = false>
void LayerNorm(const LocalTensor<T> &dst, const LocalTensor<T> &mean, const LocalTensor<T> &variance,
               const LocalTensor<T> &src, const LocalTensor<T> &gamma, const LocalTensor<T> &beta,
               const LocalTensor<uint8_t> &tempBuffer, aicore_sim::Scalar<T> epsilon,
               const LayerNormTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.layernorm", dst, mean, variance, src, gamma, beta, epsilon, tiling,
                     tempBuffer);
}

template <class T, bool isReuseSource = false>
void LayerNorm(const LocalTensor<T> &dst, const LocalTensor<T> &mean, const LocalTensor<T> &variance,
               const LocalTensor<T> &src, const LocalTensor<T> &gamma, const LocalTensor<T> &beta,
               aicore_sim::Scalar<T> epsilon, const LayerNormTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.layernorm", dst, mean, variance, src, gamma, beta, epsilon, tiling);
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false>
void DeepNorm(const LocalTensor<T> &dst, const LocalTensor<T> &mean, const LocalTensor<T> &variance,
              const LocalTensor<T> &src, const LocalTensor<T> &gx, const LocalTensor<T> &beta,
              const LocalTensor<T> &gamma, const LocalTensor<uint8_t> &tempBuffer,
              aicore_sim::Scalar<T> alpha, aicore_sim::Scalar<T> epsilon, const DeepNormTiling &tiling,
              AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.deepnorm", dst, mean, variance, src, gx, beta, gamma, alpha, epsilon, tiling,
                     tempBuffer);
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false>
void DeepNorm(const LocalTensor<T> &dst, const LocalTensor<T> &mean, const LocalTensor<T> &variance,
              const LocalTensor<T> &src, const LocalTensor<T> &gx, const LocalTensor<T> &beta,
              const LocalTensor<T> &gamma, aicore_sim::Scalar<T> alpha, aicore_sim::Scalar<T> epsilon,
              const DeepNormTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.deepnorm", dst, mean, variance, src, gx, beta, gamma, alpha, epsilon, tiling);
}

template <class U, class T, bool isReuseSource = false, const LayerNormConfig &config = LNCFG_NORM>
void LayerNorm(const LocalTensor<T> &dst, const LocalTensor<float> &mean, const LocalTensor<float> &rstd,
               const LocalTensor<T> &src, const LocalTensor<U> &gamma, const LocalTensor<U> &beta,
               float epsilon, const LocalTensor<uint8_t> &tempBuffer, const LayerNormPara &para,
               const LayerNormSeparateTiling &tiling, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    static_assert(!(config.isOnlyOutput), "not simulated: LayerNorm with isOnlyOutput");
    static_assert(!(!config.isOutputRstd), "not simulated: the 950's LayerNorm that gives the variance");
    aicore_sim::call(here, "adv.layernorm_rstd", dst, mean, rstd, src,
                     config.isNoGamma ? Object() : to_python(gamma),
                     config.isNoBeta ? Object() : to_python(beta), epsilon, para, tempBuffer);
}

template <class U, class T, bool isReuseSource = false, const LayerNormConfig &config = LNCFG_NORM>
void LayerNorm(const LocalTensor<T> &dst, const LocalTensor<float> &mean, const LocalTensor<float> &rstd,
               const LocalTensor<T> &src, const LocalTensor<U> &gamma, const LocalTensor<U> &beta,
               float epsilon, const LayerNormPara &para, const LayerNormSeparateTiling &tiling,
               AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    static_assert(!(config.isOnlyOutput), "not simulated: LayerNorm with isOnlyOutput");
    static_assert(!(!config.isOutputRstd), "not simulated: the 950's LayerNorm that gives the variance");
    aicore_sim::call(here, "adv.layernorm_rstd", dst, mean, rstd, src,
                     config.isNoGamma ? Object() : to_python(gamma),
                     config.isNoBeta ? Object() : to_python(beta), epsilon, para);
}

template <class U, class T, bool isReuseSource = false, const NormalizeConfig &config = NLCFG_NORM>
void Normalize(const LocalTensor<T> &dst, const LocalTensor<float> &rstd, const LocalTensor<float> &mean,
               const LocalTensor<float> &variance, const LocalTensor<T> &src, const LocalTensor<U> &gamma,
               const LocalTensor<U> &beta, const LocalTensor<uint8_t> &tempBuffer, float epsilon,
               const NormalizePara &para, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    static_assert(!(config.isOnlyOutput), "not simulated: Normalize with isOnlyOutput");
    static_assert(!(config.reducePattern != ReducePattern::AR), "not simulated: Normalize with the pattern RA");
    aicore_sim::call(here, "adv.normalize", dst, rstd, mean, variance, src,
                     config.isNoGamma ? Object() : to_python(gamma),
                     config.isNoBeta ? Object() : to_python(beta), epsilon, para, tempBuffer);
}

template <class U, class T, bool isReuseSource = false, const NormalizeConfig &config = NLCFG_NORM>
void Normalize(const LocalTensor<T> &dst, const LocalTensor<float> &rstd, const LocalTensor<float> &mean,
               const LocalTensor<float> &variance, const LocalTensor<T> &src, const LocalTensor<U> &gamma,
               const LocalTensor<U> &beta, float epsilon, const NormalizePara &para, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    static_assert(!(config.isOnlyOutput), "not simulated: Normalize with isOnlyOutput");
    static_assert(!(config.reducePattern != ReducePattern::AR), "not simulated: Normalize with the pattern RA");
    aicore_sim::call(here, "adv.normalize", dst, rstd, mean, variance, src,
                     config.isNoGamma ? Object() : to_python(gamma),
                     config.isNoBeta ? Object() : to_python(beta), epsilon, para);
}

template <class T, bool isReuseSource = false>
void LayerNormGrad(const LocalTensor<T> &dx, const LocalTensor<T> &normalized, const LocalTensor<T> &dy,
                   const LocalTensor<T> &src, const LocalTensor<T> &variance, const LocalTensor<T> &mean,
                   const LocalTensor<T> &gamma, const LocalTensor<uint8_t> &tempBuffer,
                   aicore_sim::Scalar<T> epsilon, const LayerNormGradTiling &tiling,
                   const LayerNormGradShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.layernorm_grad", dx, normalized, dy, src, variance, mean, gamma, epsilon,
                     tiling, tempBuffer);
}

template <class T, bool isReuseSource = false>
void LayerNormGrad(const LocalTensor<T> &dx, const LocalTensor<T> &normalized, const LocalTensor<T> &dy,
                   const LocalTensor<T> &src, const LocalTensor<T> &variance, const LocalTensor<T> &mean,
                   const LocalTensor<T> &gamma, aicore_sim::Scalar<T> epsilon,
                   const LayerNormGradTiling &tiling, const LayerNormGradShapeInfo &shapeInfo = {},
                   AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.layernorm_grad", dx, normalized, dy, src, variance, mean, gamma, epsilon,
                     tiling);
}

template <class T, bool isReuseSource = false>
void LayerNormGradBeta(const LocalTensor<T> &dgamma, const LocalTensor<T> &dbeta,
                       const LocalTensor<T> &normalized, const LocalTensor<T> &dy,
                       const LocalTensor<uint8_t> &tempBuffer, const LayerNormGradBetaTiling &tiling,
                       AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.layernorm_grad_beta", dgamma, dbeta, normalized, dy, tiling, tempBuffer);
}

template <class T, bool isReuseSource = false>
void LayerNormGradBeta(const LocalTensor<T> &dgamma, const LocalTensor<T> &dbeta,
                       const LocalTensor<T> &normalized, const LocalTensor<T> &dy,
                       const LayerNormGradBetaTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.layernorm_grad_beta", dgamma, dbeta, normalized, dy, tiling);
}

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
         const SumParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.sum", dst, src, params, tempBuffer);
}

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const SumParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.sum", dst, src, params);
}

template <class T, class Total = T, bool isReuseSource = false, bool isBasicBlock = false,
          int32_t reduceDim = -1>
void Mean(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
          const MeanParams &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.mean", dst, src, params, tempBuffer,
                     aicore_sim::keyword("in_float", std::is_same_v<Total, float>));
}

template <class T, class Total = T, bool isReuseSource = false, bool isBasicBlock = false,
          int32_t reduceDim = -1>
void Mean(const LocalTensor<T> &dst, const LocalTensor<T> &src, const MeanParams &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.mean", dst, src, params,
                     aicore_sim::keyword("in_float", std::is_same_v<Total, float>));
}

template <class T, bool isBasicBlock = false>
void RmsNorm(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &gamma,
             const LocalTensor<uint8_t> &tempBuffer, aicore_sim::Scalar<T> epsilon,
             const RmsNormTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.rmsnorm", dst, src, gamma, epsilon, tiling, tempBuffer);
}

template <class T, bool isBasicBlock = false>
void RmsNorm(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &gamma,
             aicore_sim::Scalar<T> epsilon, const RmsNormTiling &tiling, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.rmsnorm", dst, src, gamma, epsilon, tiling);
}

template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>
void Broadcast(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t dstShape[],
               const uint32_t srcShape[], const LocalTensor<uint8_t> &tempBuffer, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.broadcast", dst, src, aicore_sim::span(dstShape, dim),
                     aicore_sim::span(srcShape, dim), tempBuffer, dim, axis);
}

template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>
void Broadcast(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t dstShape[],
               const uint32_t srcShape[], AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.broadcast", dst, src, aicore_sim::span(dstShape, dim),
                     aicore_sim::span(srcShape, dim), nullptr, dim, axis);
}

template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>
void BroadCast(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t dstShape[],
               const uint32_t srcShape[], const LocalTensor<uint8_t> &tempBuffer, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.broadcast", dst, src, aicore_sim::span(dstShape, dim),
                     aicore_sim::span(srcShape, dim), tempBuffer, dim, axis);
}

template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>
void BroadCast(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t dstShape[],
               const uint32_t srcShape[], AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.broadcast", dst, src, aicore_sim::span(dstShape, dim),
                     aicore_sim::span(srcShape, dim), nullptr, dim, axis);
}

template <class T>
void Arange(const LocalTensor<T> &dst, aicore_sim::Scalar<T> firstValue, aicore_sim::Scalar<T> diffValue,
            int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.arange", dst, firstValue, diffValue, count);
}

template <class T>
void ArithProgression(const LocalTensor<T> &dst, aicore_sim::Scalar<T> firstValue,
                      aicore_sim::Scalar<T> diffValue, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.arith_progression", dst, firstValue, diffValue, count);
}

template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src,
                 const LocalTensor<uint8_t> &tempBuffer, float scale, float offset,
                 aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.quant", dst, src, scale, offset,
                     config.calcCount ? OptionalCount(config.calcCount) : count, tempBuffer,
                     config.scaleCount ? OptionalCount(config.scaleCount) : OptionalCount());
}

template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src, float scale, float offset,
                 aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.quant", dst, src, scale, offset,
                     config.calcCount ? OptionalCount(config.calcCount) : count, nullptr,
                     config.scaleCount ? OptionalCount(config.scaleCount) : OptionalCount());
}

template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src,
                 const LocalTensor<uint8_t> &tempBuffer, const LocalTensor<T> &scale,
                 aicore_sim::Scalar<T> offset, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.quant", dst, src, scale, offset,
                     config.calcCount ? OptionalCount(config.calcCount) : OptionalCount(), tempBuffer,
                     config.scaleCount ? OptionalCount(config.scaleCount) : OptionalCount());
}

template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src, const LocalTensor<T> &scale,
                 aicore_sim::Scalar<T> offset, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.quant", dst, src, scale, offset,
                     config.calcCount ? OptionalCount(config.calcCount) : OptionalCount(), nullptr,
                     config.scaleCount ? OptionalCount(config.scaleCount) : OptionalCount());
}

template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src,
                 const LocalTensor<uint8_t> &tempBuffer, const LocalTensor<T> &scale,
                 const LocalTensor<T> &offset, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.quant", dst, src, scale, offset,
                     config.calcCount ? OptionalCount(config.calcCount) : OptionalCount(), tempBuffer,
                     config.scaleCount ? OptionalCount(config.scaleCount) : OptionalCount());
}

template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src, const LocalTensor<T> &scale,
                 const LocalTensor<T> &offset, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.quant", dst, src, scale, offset,
                     config.calcCount ? OptionalCount(config.calcCount) : OptionalCount(), nullptr,
                     config.scaleCount ? OptionalCount(config.scaleCount) : OptionalCount());
}

template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src,
                 const LocalTensor<uint8_t> &tempBuffer, const LocalTensor<T> &scale,
                 aicore_sim::Scalar<T> offset, int64_t scaleCount, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.quant", dst, src, scale, offset, count, tempBuffer, scaleCount);
}

template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src, const LocalTensor<T> &scale,
                 aicore_sim::Scalar<T> offset, int64_t scaleCount, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.quant", dst, src, scale, offset, count, nullptr, scaleCount);
}

template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src,
                 const LocalTensor<uint8_t> &tempBuffer, const LocalTensor<T> &scale,
                 const LocalTensor<T> &offset, int64_t scaleCount, int64_t offsetCount, int64_t count,
                 AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.quant", dst, src, scale, offset, count, tempBuffer, scaleCount);
}

template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src, const LocalTensor<T> &scale,
                 const LocalTensor<T> &offset, int64_t scaleCount, int64_t offsetCount, int64_t count,
                 AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.quant", dst, src, scale, offset, count, nullptr, scaleCount);
}

template <class T, class S, DeQuantMode mode = DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T> &dst, const LocalTensor<int32_t> &src, const LocalTensor<S> &scale,
                   const LocalTensor<uint8_t> &tempBuffer, const DequantParams &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.dequant", dst, src, scale, params, tempBuffer,
                     mode == DEQUANT_WITH_MULTI_ROW);
}

template <class T, class S, DeQuantMode mode = DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T> &dst, const LocalTensor<int32_t> &src, const LocalTensor<S> &scale,
                   const DequantParams &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.dequant", dst, src, scale, params, nullptr, mode == DEQUANT_WITH_MULTI_ROW);
}

template <class T, class S, DeQuantMode mode = DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T> &dst, const LocalTensor<int32_t> &src, S scale,
                   const LocalTensor<uint8_t> &tempBuffer, const DequantParams &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.dequant", dst, src, scale, params, tempBuffer,
                     mode == DEQUANT_WITH_MULTI_ROW);
}

template <class T, class S, DeQuantMode mode = DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T> &dst, const LocalTensor<int32_t> &src, S scale,
                   const DequantParams &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.dequant", dst, src, scale, params, nullptr, mode == DEQUANT_WITH_MULTI_ROW);
}

template <class T, class S, DeQuantMode mode = DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T> &dst, const LocalTensor<int32_t> &src, const LocalTensor<S> &scale,
                   const LocalTensor<uint8_t> &tempBuffer, aicore_sim::OptionalCount count = {},
                   AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.dequant", dst, src, scale,
                     DequantParams{1, src.GetSize(), count.given ? uint32_t(count.value) : scale.GetSize()},
                     tempBuffer, mode == DEQUANT_WITH_MULTI_ROW);
}

template <class T, class S, DeQuantMode mode = DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T> &dst, const LocalTensor<int32_t> &src, const LocalTensor<S> &scale,
                   aicore_sim::OptionalCount count = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.dequant", dst, src, scale,
                     DequantParams{1, src.GetSize(), count.given ? uint32_t(count.value) : scale.GetSize()},
                     nullptr, mode == DEQUANT_WITH_MULTI_ROW);
}

template <class S, class T, bool isTranspose>
void AscendAntiQuant(const LocalTensor<T> &dst, const LocalTensor<S> &src, const LocalTensor<T> &offset,
                     const LocalTensor<T> &scale, const LocalTensor<uint8_t> &tempBuffer, int64_t k,
                     const AntiQuantShapeInfo &shape = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.anti_quant", dst, src, offset, scale, k, tempBuffer,
                     aicore_sim::keyword("is_transpose", isTranspose),
                     aicore_sim::keyword("groups", isTranspose ? shape.scaleWidth : shape.scaleHeight));
}

template <class S, class T, bool isTranspose>
void AscendAntiQuant(const LocalTensor<T> &dst, const LocalTensor<S> &src, const LocalTensor<T> &offset,
                     const LocalTensor<T> &scale, int64_t k, const AntiQuantShapeInfo &shape = {},
                     AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.anti_quant", dst, src, offset, scale, k,
                     aicore_sim::keyword("is_transpose", isTranspose),
                     aicore_sim::keyword("groups", isTranspose ? shape.scaleWidth : shape.scaleHeight));
}

template <class S, class T, bool isTranspose>
void AscendAntiQuant(const LocalTensor<T> &dst, const LocalTensor<S> &src, const LocalTensor<T> &scale,
                     const LocalTensor<uint8_t> &tempBuffer, int64_t k, const AntiQuantShapeInfo &shape = {},
                     AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.anti_quant", dst, src, nullptr, scale, k, tempBuffer,
                     aicore_sim::keyword("is_transpose", isTranspose),
                     aicore_sim::keyword("groups", isTranspose ? shape.scaleWidth : shape.scaleHeight));
}

template <class S, class T, bool isTranspose>
void AscendAntiQuant(const LocalTensor<T> &dst, const LocalTensor<S> &src, const LocalTensor<T> &scale,
                     int64_t k, const AntiQuantShapeInfo &shape = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.anti_quant", dst, src, nullptr, scale, k,
                     aicore_sim::keyword("is_transpose", isTranspose),
                     aicore_sim::keyword("groups", isTranspose ? shape.scaleWidth : shape.scaleHeight));
}

template <class S, class T, bool isTranspose>
void AscendAntiQuant(const LocalTensor<T> &dst, const LocalTensor<S> &src, aicore_sim::Scalar<T> offset,
                     aicore_sim::Scalar<T> scale, const LocalTensor<uint8_t> &tempBuffer, int64_t k,
                     const AntiQuantShapeInfo &shape = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.anti_quant", dst, src, offset, scale, k, tempBuffer,
                     aicore_sim::keyword("is_transpose", isTranspose),
                     aicore_sim::keyword("groups", isTranspose ? shape.scaleWidth : shape.scaleHeight));
}

template <class S, class T, bool isTranspose>
void AscendAntiQuant(const LocalTensor<T> &dst, const LocalTensor<S> &src, aicore_sim::Scalar<T> offset,
                     aicore_sim::Scalar<T> scale, int64_t k, const AntiQuantShapeInfo &shape = {},
                     AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.anti_quant", dst, src, offset, scale, k,
                     aicore_sim::keyword("is_transpose", isTranspose),
                     aicore_sim::keyword("groups", isTranspose ? shape.scaleWidth : shape.scaleHeight));
}

template <class S, class T, bool isTranspose>
void AscendAntiQuant(const LocalTensor<T> &dst, const LocalTensor<S> &src, aicore_sim::Scalar<T> scale,
                     const LocalTensor<uint8_t> &tempBuffer, int64_t k, const AntiQuantShapeInfo &shape = {},
                     AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.anti_quant", dst, src, nullptr, scale, k, tempBuffer,
                     aicore_sim::keyword("is_transpose", isTranspose),
                     aicore_sim::keyword("groups", isTranspose ? shape.scaleWidth : shape.scaleHeight));
}

template <class S, class T, bool isTranspose>
void AscendAntiQuant(const LocalTensor<T> &dst, const LocalTensor<S> &src, aicore_sim::Scalar<T> scale,
                     int64_t k, const AntiQuantShapeInfo &shape = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.anti_quant", dst, src, nullptr, scale, k,
                     aicore_sim::keyword("is_transpose", isTranspose),
                     aicore_sim::keyword("groups", isTranspose ? shape.scaleWidth : shape.scaleHeight));
}

template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
          TopKMode mode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T> &dstValue, const LocalTensor<int32_t> &dstIndex, const LocalTensor<T> &src,
          const LocalTensor<int32_t> &srcIndex, const LocalTensor<bool> &finish,
          const LocalTensor<uint8_t> &tempBuffer, int32_t k, const TopkTiling &tiling, const TopKInfo &info,
          bool isLargest = true, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.topk", dstValue, dstIndex, src, k, info, isLargest,
                     isInitIndex ? to_python(srcIndex) : Object(), isHasfinish ? to_python(finish) : Object(),
                     mode, tempBuffer);
}

template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
          TopKMode mode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T> &dstValue, const LocalTensor<int32_t> &dstIndex, const LocalTensor<T> &src,
          const LocalTensor<int32_t> &srcIndex, const LocalTensor<bool> &finish, int32_t k,
          const TopkTiling &tiling, const TopKInfo &info, bool isLargest = true, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.topk", dstValue, dstIndex, src, k, info, isLargest,
                     isInitIndex ? to_python(srcIndex) : Object(), isHasfinish ? to_python(finish) : Object(),
                     mode);
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false, bool dataFormatNz = false,
          const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG, class U>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<U> &sum, const LocalTensor<U> &max,
             const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer, const SoftMaxTiling &tiling,
             const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    static_assert(!(config.mode != SoftmaxMode::SOFTMAX_NORMAL), "not simulated: SoftMax without Brcb, which is reserved");
    aicore_sim::call(here, "adv.softmax", dst, sum, max, src, tiling, tempBuffer,
                     aicore_sim::keyword("data_format_nz", dataFormatNz),
                     aicore_sim::keyword("shape_info", aicore_sim_shape<T>(shapeInfo, config)));
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false, bool dataFormatNz = false,
          const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG, class U>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<U> &sum, const LocalTensor<U> &max,
             const LocalTensor<T> &src, const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shapeInfo = {},
             AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    static_assert(!(config.mode != SoftmaxMode::SOFTMAX_NORMAL), "not simulated: SoftMax without Brcb, which is reserved");
    aicore_sim::call(here, "adv.softmax", dst, sum, max, src, tiling, nullptr,
                     aicore_sim::keyword("data_format_nz", dataFormatNz),
                     aicore_sim::keyword("shape_info", aicore_sim_shape<T>(shapeInfo, config)));
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
             const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.softmax", dst, nullptr, nullptr, src, tiling, tempBuffer,
                     aicore_sim::keyword("shape_info", aicore_sim_shape<T>(shapeInfo, config)));
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const SoftMaxTiling &tiling,
             const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.softmax", dst, nullptr, nullptr, src, tiling,
                     aicore_sim::keyword("shape_info", aicore_sim_shape<T>(shapeInfo, config)));
}

template <class T, bool isReuseSource = false, bool dataFormatNz = false>
void LogSoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &sum, const LocalTensor<T> &max,
                const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
                const LogSoftMaxTiling &tiling, const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.log_softmax", dst, sum, max, src, tiling, tempBuffer,
                     aicore_sim::keyword("shape_info", shapeInfo),
                     aicore_sim::keyword("data_format_nz", dataFormatNz));
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false, bool dataFormatNz = false,
          const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG, class U>
void SimpleSoftMax(const LocalTensor<T> &dst, const LocalTensor<U> &sum, const LocalTensor<U> &max,
                   const LocalTensor<T> &src, const LocalTensor<uint8_t> &tempBuffer,
                   const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    static_assert(!(config.mode != SoftmaxMode::SOFTMAX_NORMAL), "not simulated: SimpleSoftMax without Brcb, which is reserved");
    aicore_sim::call(here, "adv.simple_softmax", dst, sum, max, src, tiling, tempBuffer,
                     aicore_sim::keyword("shape_info", aicore_sim_shape<T>(shapeInfo, config)),
                     aicore_sim::keyword("data_format_nz", dataFormatNz));
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false, bool dataFormatNz = false,
          const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG, class U>
void SimpleSoftMax(const LocalTensor<T> &dst, const LocalTensor<U> &sum, const LocalTensor<U> &max,
                   const LocalTensor<T> &src, const SoftMaxTiling &tiling,
                   const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    static_assert(!(config.mode != SoftmaxMode::SOFTMAX_NORMAL), "not simulated: SimpleSoftMax without Brcb, which is reserved");
    aicore_sim::call(here, "adv.simple_softmax", dst, sum, max, src, tiling,
                     aicore_sim::keyword("shape_info", aicore_sim_shape<T>(shapeInfo, config)),
                     aicore_sim::keyword("data_format_nz", dataFormatNz));
}

template <class T, bool isReuseSource = false, bool dataFormatNz = false>
void SoftmaxGrad(const LocalTensor<T> &dst, const LocalTensor<T> &grad, const LocalTensor<T> &src,
                 const LocalTensor<uint8_t> &tempBuffer, const SoftMaxTiling &tiling, bool isFront = false,
                 const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.softmax_grad", dst, grad, src, tiling, tempBuffer, isFront,
                     aicore_sim::keyword("shape_info", shapeInfo),
                     aicore_sim::keyword("data_format_nz", dataFormatNz));
}

template <class T, bool isReuseSource = false, bool dataFormatNz = false>
void SoftmaxGrad(const LocalTensor<T> &dst, const LocalTensor<T> &grad, const LocalTensor<T> &src,
                 const SoftMaxTiling &tiling, bool isFront = false, const SoftMaxShapeInfo &shapeInfo = {},
                 AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.softmax_grad", dst, grad, src, tiling, nullptr, isFront,
                     aicore_sim::keyword("shape_info", shapeInfo),
                     aicore_sim::keyword("data_format_nz", dataFormatNz));
}

template <class T, bool isBasicBlock = false, bool dataFormatNz = false>
void SoftmaxGradFront(const LocalTensor<T> &dst, const LocalTensor<T> &grad, const LocalTensor<T> &src,
                      const LocalTensor<uint8_t> &tempBuffer, const SoftMaxTiling &tiling,
                      const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.softmax_grad_front", dst, grad, src, tiling, tempBuffer,
                     aicore_sim::keyword("shape_info", shapeInfo),
                     aicore_sim::keyword("data_format_nz", dataFormatNz));
}

template <class T, bool isBasicBlock = false, bool dataFormatNz = false>
void SoftmaxGradFront(const LocalTensor<T> &dst, const LocalTensor<T> &grad, const LocalTensor<T> &src,
                      const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shapeInfo = {}, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.softmax_grad_front", dst, grad, src, tiling,
                     aicore_sim::keyword("shape_info", shapeInfo),
                     aicore_sim::keyword("data_format_nz", dataFormatNz));
}

template <class T, class U, bool dataFormatNz = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T> &result, const LocalTensor<U> &max, uint32_t fromBits,
                      aicore_sim::Scalar<T> to, const SoftMaxShapeInfo &shapeInfo, AICORE_SIM_HERE)
{
    return aicore_sim::call<bool>(here, "adv.adjust_softmax_res", result, max, fromBits, to, shapeInfo,
                                  stepSizeMode, aicore_sim::keyword("data_format_nz", dataFormatNz));
}

template <class T, class U, bool isReuseSource = false,
          const WelfordUpdateConfig &config = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(const LocalTensor<U> &mean, const LocalTensor<U> &squares, const LocalTensor<U> &inMean,
                   const LocalTensor<U> &inSquares, const LocalTensor<T> &src,
                   const LocalTensor<uint8_t> &tempBuffer, const WelfordUpdateParam &para, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.welford_update", mean, squares, inMean, inSquares, src, para, tempBuffer,
                     config.isInplace);
}

template <class T, class U, bool isReuseSource = false,
          const WelfordUpdateConfig &config = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(const LocalTensor<U> &mean, const LocalTensor<U> &squares, const LocalTensor<U> &inMean,
                   const LocalTensor<U> &inSquares, const LocalTensor<T> &src, const WelfordUpdateParam &para,
                   AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "adv.welford_update", mean, squares, inMean, inSquares, src, para, nullptr,
                     config.isInplace);
}

template <bool isReuseSource = false, const WelfordFinalizeConfig &config = WFFINALIZE_DEFAULT_CFG>
void WelfordFinalize(const LocalTensor<float> &mean, const LocalTensor<float> &variance,
                     const LocalTensor<float> &inMean, const LocalTensor<float> &inSquares,
                     const LocalTensor<uint8_t> &tempBuffer, const WelfordFinalizePara &para, AICORE_SIM_HERE)
{
    static_assert(!(config.isCorrection), "not simulated: the 950's WelfordFinalize with isCorrection");
    aicore_sim::call(here, "adv.welford_finalize", mean, variance, inMean, inSquares, para, nullptr,
                     tempBuffer);
}

template <bool isReuseSource = false, const WelfordFinalizeConfig &config = WFFINALIZE_DEFAULT_CFG>
void WelfordFinalize(const LocalTensor<float> &mean, const LocalTensor<float> &variance,
                     const LocalTensor<float> &inMean, const LocalTensor<float> &inSquares,
                     const WelfordFinalizePara &para, AICORE_SIM_HERE)
{
    static_assert(!(config.isCorrection), "not simulated: the 950's WelfordFinalize with isCorrection");
    aicore_sim::call(here, "adv.welford_finalize", mean, variance, inMean, inSquares, para);
}

template <bool isReuseSource = false, const WelfordFinalizeConfig &config = WFFINALIZE_DEFAULT_CFG>
void WelfordFinalize(const LocalTensor<float> &mean, const LocalTensor<float> &variance,
                     const LocalTensor<float> &inMean, const LocalTensor<float> &inSquares,
                     const LocalTensor<int32_t> &counts, const LocalTensor<uint8_t> &tempBuffer,
                     const WelfordFinalizePara &para, AICORE_SIM_HERE)
{
    static_assert(!(config.isCorrection), "not simulated: the 950's WelfordFinalize with isCorrection");
    aicore_sim::call(here, "adv.welford_finalize", mean, variance, inMean, inSquares, para, counts,
                     tempBuffer);
}

template <bool isReuseSource = false, const WelfordFinalizeConfig &config = WFFINALIZE_DEFAULT_CFG>
void WelfordFinalize(const LocalTensor<float> &mean, const LocalTensor<float> &variance,
                     const LocalTensor<float> &inMean, const LocalTensor<float> &inSquares,
                     const LocalTensor<int32_t> &counts, const WelfordFinalizePara &para, AICORE_SIM_HERE)
{
    static_assert(!(config.isCorrection), "not simulated: the 950's WelfordFinalize with isCorrection");
    aicore_sim::call(here, "adv.welford_finalize", mean, variance, inMean, inSquares, para, counts);
}

}  // namespace AscendC
