// Transposes of tiles and of layouts.
#pragma once

#include "aicore_sim/masks.h"

namespace AscendC {

AICORE_SIM_ENUM(enum class, TransposeType, "TransposeType", TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213,
                TRANSPOSE_NZ2NZ_0213, TRANSPOSE_NZ2NZ_012_WITH_N, TRANSPOSE_NZ2ND_012_WITH_N,
                TRANSPOSE_NZ2ND_012_WITHOUT_N, TRANSPOSE_NZ2NZ_012_WITHOUT_N, TRANSPOSE_ND2ND_ONLY,
                TRANSPOSE_ND_UB_GM, TRANSPOSE_GRAD_ND_UB_GM, TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC,
                TRANSPOSE_NHWC2NCHW)

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransposeParamsExt {
    int64_t nSize = 0;
    int64_t cSize = 0;
    int64_t hSize = 0;
    int64_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

    constexpr TransposeParamsExt() = default;
    constexpr TransposeParamsExt(int64_t nSize, int64_t cSize, int64_t hSize, int64_t wSize,
                                 TransposeType transposeType)
        : nSize(nSize), cSize(cSize), hSize(hSize), wSize(wSize), transposeType(transposeType) {}
    AICORE_SIM_STRUCT("TransposeParamsExt", nSize, cSize, hSize, wSize, transposeType)
};

struct TransDataTo5HDParams {
    bool dstHighHalf = false;
    bool srcHighHalf = false;
    int64_t repeatTimes = 1;
    int64_t dstRepStride = 0;
    int64_t srcRepStride = 0;

    constexpr TransDataTo5HDParams() = default;
    constexpr TransDataTo5HDParams(bool dstHighHalf, bool srcHighHalf, int64_t repeatTimes,
                                   int64_t dstRepStride, int64_t srcRepStride)
        : dstHighHalf(dstHighHalf), srcHighHalf(srcHighHalf), repeatTimes(repeatTimes),
          dstRepStride(dstRepStride), srcRepStride(srcRepStride) {}
    AICORE_SIM_STRUCT("TransDataTo5HDParams", dstHighHalf, srcHighHalf, repeatTimes, dstRepStride,
                      srcRepStride)
};

template <class T>
void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "transpose", dst, src);
}
template <class T>
void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &tmp,
               const TransposeParamsExt &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "transpose", dst, src, tmp, params);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const TransDataTo5HDParams &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    call(here, "trans_data_to_5hd", span(dstList, NCHW_CONV_ADDR_LIST_SIZE),
         span(srcList, NCHW_CONV_ADDR_LIST_SIZE), params);
}
template <class T>
void TransDataTo5HD(const uint64_t dstList[], const uint64_t srcList[], const TransDataTo5HDParams &params,
                    AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    call(here, "trans_data_to_5hd", span(dstList, NCHW_CONV_ADDR_LIST_SIZE),
         span(srcList, NCHW_CONV_ADDR_LIST_SIZE), params, keyword("dtype", type<T>()));
}
template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t> &dst, const LocalTensor<uint64_t> &src,
                    const TransDataTo5HDParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "trans_data_to_5hd", dst, src, params,
                     aicore_sim::keyword("dtype", aicore_sim::type<T>()));
}

}  // namespace AscendC
