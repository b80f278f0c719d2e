// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/runtime/arguments.h"
#include "aicore_sim/runtime/library_types.h"

namespace AscendC {

struct SoftMaxParams {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8;
    float alpha = 0.9375;

    AICORE_SIM_STRUCT("adv.SoftMaxParams", srcM, srcK, oriSrcM, oriSrcK, loopCnt, splitMeanCnt, alpha)
};

struct LayerNormPara {
    uint32_t aLength = 0;
    uint32_t rLength = 0;
    uint32_t rLengthWithPadding = 0;

    AICORE_SIM_STRUCT("adv.LayerNormPara", aLength, rLength, rLengthWithPadding)
};

struct NormalizePara {
    uint32_t aLength = 0;
    uint32_t rLength = 0;
    uint32_t rLengthWithPadding = 0;

    AICORE_SIM_STRUCT("adv.LayerNormPara", aLength, rLength, rLengthWithPadding)
};

struct TopKInfo {
    int32_t outter = 1;
    int32_t inner = 0;
    int32_t n = 0;

    AICORE_SIM_STRUCT("adv.TopKInfo", outter, inner, n)
};

struct SumParams {
    uint32_t outter = 1;
    uint32_t inner = 0;
    uint32_t n = 0;

    AICORE_SIM_STRUCT("adv.SumParams", outter, inner, n)
};

struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner = 0;
    uint32_t n = 0;

    AICORE_SIM_STRUCT("adv.MeanParams", outter, inner, n)
};

struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;

    AICORE_SIM_STRUCT("adv.SoftMaxShapeInfo", srcM, srcK, oriSrcM, oriSrcK)
};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;

    AICORE_SIM_STRUCT("adv.CumSumInfo", outter, inner)
};

struct DropOutShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;

    AICORE_SIM_STRUCT("adv.MaskShapeInfo", firstAxis, srcLastAxis, maskLastAxis)
};

struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;

    AICORE_SIM_STRUCT("adv.MaskShapeInfo", firstAxis, srcLastAxis, maskLastAxis)
};

struct PadParams {
    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
    int32_t padValue = 0;

    PadParams() = default;
    constexpr PadParams(uint16_t leftPad, uint16_t rightPad, int32_t padValue)
        : leftPad(leftPad), rightPad(rightPad), padValue(padValue) {}
    AICORE_SIM_STRUCT("adv.PadParams", leftPad, rightPad, padValue)
};

struct UnPadParams {
    uint16_t leftPad = 0;
    uint16_t rightPad = 0;

    UnPadParams() = default;
    constexpr UnPadParams(uint16_t leftPad, uint16_t rightPad)
        : leftPad(leftPad), rightPad(rightPad) {}
    AICORE_SIM_STRUCT("adv.PadParams", leftPad, rightPad)
};

struct DequantParams {
    uint32_t m = 0;
    uint32_t n = 0;
    uint32_t calCount = 0;

    AICORE_SIM_STRUCT("adv.DequantParams", m, n, calCount)
};

struct WelfordUpdateParam {
    uint32_t rnLength = 1;
    uint32_t abLength = 0;
    uint32_t abComputeLength = 0;
    float nRec = 0.0;

    AICORE_SIM_STRUCT("adv.WelfordUpdateParam", rnLength, abLength, abComputeLength, nRec)
};

struct WelfordFinalizePara {
    uint32_t rnLength = 0;
    uint32_t abLength = 0;
    uint32_t headCount = 0;
    uint32_t headCountLength = 0;
    uint32_t tailCount = 0;
    uint32_t tailCountLength = 0;
    float abRec = 0.0;
    float rRec = 0.0;
    float rRecWithCorrection = {};

    AICORE_SIM_STRUCT("adv.WelfordFinalizePara", rnLength, abLength, headCount, headCountLength, tailCount,
                      tailCountLength, abRec, rRec)
};

struct DataCopyParams {
    int64_t blockCount = 1;
    int64_t blockLen = 0;
    union { int64_t srcStride = 0, srcGap; };
    union { int64_t dstStride = 0, dstGap; };

    DataCopyParams() = default;
    constexpr DataCopyParams(int64_t blockCount, int64_t blockLen, int64_t srcStride, int64_t dstStride)
        : blockCount(blockCount), blockLen(blockLen), srcStride(srcStride), dstStride(dstStride) {}
    AICORE_SIM_STRUCT("DataCopyParams", blockCount, blockLen, srcStride, dstStride)
};

struct DataCopyExtParams {
    int64_t blockCount = 1;
    int64_t blockLen = 0;
    int64_t srcStride = 0;
    int64_t dstStride = 0;
    int64_t rsv = 0;

    DataCopyExtParams() = default;
    constexpr DataCopyExtParams(int64_t blockCount, int64_t blockLen, int64_t srcStride, int64_t dstStride,
                                int64_t rsv)
        : blockCount(blockCount), blockLen(blockLen), srcStride(srcStride), dstStride(dstStride), rsv(rsv) {}
    AICORE_SIM_STRUCT("DataCopyExtParams", blockCount, blockLen, srcStride, dstStride)
};

struct DataCopyPadParams {
    bool isPad = false;
    int64_t leftPadding = 0;
    int64_t rightPadding = 0;
    uint64_t paddingValue = 0;

    DataCopyPadParams() = default;
    constexpr DataCopyPadParams(bool isPad, int64_t leftPadding, int64_t rightPadding, uint64_t paddingValue)
        : isPad(isPad), leftPadding(leftPadding), rightPadding(rightPadding), paddingValue(paddingValue) {}
    AICORE_SIM_STRUCT("DataCopyPadParams", isPad, leftPadding, rightPadding, paddingValue)
};

template <class T>
struct DataCopyPadExtParams {
    bool isPad = false;
    int64_t leftPadding = 0;
    int64_t rightPadding = 0;
    T paddingValue = T(0);

    DataCopyPadExtParams() = default;
    constexpr DataCopyPadExtParams(bool isPad, int64_t leftPadding, int64_t rightPadding, T paddingValue)
        : isPad(isPad), leftPadding(leftPadding), rightPadding(rightPadding), paddingValue(paddingValue) {}
    AICORE_SIM_STRUCT("DataCopyPadExtParams", aicore_sim::type<T>(), isPad, leftPadding, rightPadding,
                      paddingValue)
};

struct Nd2NzParams {
    int64_t ndNum = 0;
    int64_t nValue = 0;
    int64_t dValue = 0;
    int64_t srcNdMatrixStride = 0;
    int64_t srcDValue = 0;
    int64_t dstNzC0Stride = 0;
    int64_t dstNzNStride = 0;
    int64_t dstNzMatrixStride = 0;

    Nd2NzParams() = default;
    constexpr Nd2NzParams(int64_t ndNum, int64_t nValue, int64_t dValue, int64_t srcNdMatrixStride,
                          int64_t srcDValue, int64_t dstNzC0Stride, int64_t dstNzNStride,
                          int64_t dstNzMatrixStride)
        : ndNum(ndNum), nValue(nValue), dValue(dValue), srcNdMatrixStride(srcNdMatrixStride),
          srcDValue(srcDValue), dstNzC0Stride(dstNzC0Stride), dstNzNStride(dstNzNStride),
          dstNzMatrixStride(dstNzMatrixStride) {}
    AICORE_SIM_STRUCT("Nd2NzParams", ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride,
                      dstNzNStride, dstNzMatrixStride)
};

struct Nz2NdParamsFull {
    int64_t ndNum = 1;
    int64_t nValue = 0;
    int64_t dValue = 0;
    int64_t srcNdMatrixStride = 1;
    int64_t srcNStride = 0;
    int64_t dstDStride = 0;
    int64_t dstNdMatrixStride = 1;

    Nz2NdParamsFull() = default;
    constexpr Nz2NdParamsFull(int64_t ndNum, int64_t nValue, int64_t dValue, int64_t srcNdMatrixStride,
                              int64_t srcNStride, int64_t dstDStride, int64_t dstNdMatrixStride)
        : ndNum(ndNum), nValue(nValue), dValue(dValue), srcNdMatrixStride(srcNdMatrixStride),
          srcNStride(srcNStride), dstDStride(dstDStride), dstNdMatrixStride(dstNdMatrixStride) {}
    AICORE_SIM_STRUCT("Nz2NdParamsFull", ndNum, nValue, dValue, srcNdMatrixStride, srcNStride, dstDStride,
                      dstNdMatrixStride)
};

struct SliceInfo {
    uint32_t startIndex = 0;
    uint32_t endIndex = 31;
    uint32_t stride = 0;
    uint32_t burstLen = 32;
    uint32_t shapeValue = 0;

    AICORE_SIM_STRUCT("SliceInfo", startIndex, endIndex, stride, burstLen, shapeValue)
};

struct FixpipeParamsV220 {
    int64_t nSize = 0;
    int64_t mSize = 0;
    int64_t srcStride = 0;
    int64_t dstStride = 0;
    QuantMode_t quantPre = QuantMode_t::NoQuant;
    uint64_t deqScalar = 0;
    int64_t ndNum = 1;
    int64_t srcNdStride = 0;
    int64_t dstNdStride = 0;
    bool reluEn = false;
    int64_t unitFlag = 0;
    bool isChannelSplit = false;

    FixpipeParamsV220() = default;
    constexpr FixpipeParamsV220(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride,
                                QuantMode_t quantPre, uint64_t deqScalar, int64_t ndNum, int64_t srcNdStride,
                                int64_t dstNdStride, bool reluEn, int64_t unitFlag, bool isChannelSplit)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), quantPre(quantPre),
          deqScalar(deqScalar), ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride),
          reluEn(reluEn), unitFlag(unitFlag), isChannelSplit(isChannelSplit) {}
    constexpr FixpipeParamsV220(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride,
                                bool reluEn)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), reluEn(reluEn) {}
    constexpr FixpipeParamsV220(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride,
                                bool reluEn, QuantMode_t quantPre, uint64_t deqScalar, int64_t ndNum,
                                int64_t srcNdStride, int64_t dstNdStride, int64_t unitFlag)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), quantPre(quantPre),
          deqScalar(deqScalar), ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride),
          reluEn(reluEn), unitFlag(unitFlag) {}
    AICORE_SIM_STRUCT("FixpipeParamsV220", nSize, mSize, srcStride, dstStride, quantPre, deqScalar, ndNum,
                      srcNdStride, dstNdStride, reluEn, unitFlag, isChannelSplit)
};

struct DataCopyCO12DstParams {
    int64_t nSize = 0;
    int64_t mSize = 0;
    int64_t dstStride = 0;
    int64_t srcStride = 0;
    QuantMode_t quantPre = QuantMode_t::NoQuant;
    int64_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;
    int64_t unitFlag = 0;
    uint8_t sid = {};

    DataCopyCO12DstParams() = default;
    constexpr DataCopyCO12DstParams(int64_t nSize, int64_t mSize, int64_t dstStride, int64_t srcStride,
                                    QuantMode_t quantPre, int64_t reluPre, bool channelSplit, bool nz2ndEn,
                                    int64_t unitFlag, uint8_t sid)
        : nSize(nSize), mSize(mSize), dstStride(dstStride), srcStride(srcStride), quantPre(quantPre),
          reluPre(reluPre), channelSplit(channelSplit), nz2ndEn(nz2ndEn), unitFlag(unitFlag), sid(sid) {}
    constexpr DataCopyCO12DstParams(int64_t nSize, int64_t mSize, int64_t dstStride, int64_t srcStride,
                                    QuantMode_t quantPre, int64_t reluPre, bool channelSplit, bool nz2ndEn)
        : nSize(nSize), mSize(mSize), dstStride(dstStride), srcStride(srcStride), quantPre(quantPre),
          reluPre(reluPre), channelSplit(channelSplit), nz2ndEn(nz2ndEn) {}
    AICORE_SIM_STRUCT("DataCopyCO12DstParams", nSize, mSize, dstStride, srcStride, quantPre, reluPre,
                      channelSplit, nz2ndEn, unitFlag)
};

struct LoadData2DParams {
    int64_t startIndex = 0;
    int64_t repeatTimes = 0;
    int64_t srcStride = 0;
    int64_t sid = 0;
    int64_t dstGap = 0;
    bool ifTranspose = false;
    int64_t addrMode = 0;

    LoadData2DParams() = default;
    constexpr LoadData2DParams(int64_t startIndex, int64_t repeatTimes, int64_t srcStride, int64_t sid,
                               int64_t dstGap, bool ifTranspose, int64_t addrMode)
        : startIndex(startIndex), repeatTimes(repeatTimes), srcStride(srcStride), sid(sid), dstGap(dstGap),
          ifTranspose(ifTranspose), addrMode(addrMode) {}
    AICORE_SIM_STRUCT("LoadData2DParams", startIndex, repeatTimes, srcStride, sid, dstGap, ifTranspose,
                      addrMode)
};

struct LoadData2dTransposeParams {
    int64_t startIndex = 0;
    int64_t repeatTimes = 0;
    int64_t srcStride = 0;
    int64_t dstGap = 0;
    int64_t dstFracGap = 0;
    int64_t addrMode = 0;

    LoadData2dTransposeParams() = default;
    constexpr LoadData2dTransposeParams(int64_t startIndex, int64_t repeatTimes, int64_t srcStride,
                                        int64_t dstGap, int64_t dstFracGap, int64_t addrMode)
        : startIndex(startIndex), repeatTimes(repeatTimes), srcStride(srcStride), dstGap(dstGap),
          dstFracGap(dstFracGap), addrMode(addrMode) {}
    constexpr LoadData2dTransposeParams(int64_t startIndex, int64_t repeatTimes, int64_t srcStride,
                                        int64_t dstGap, int64_t dstFracGap)
        : startIndex(startIndex), repeatTimes(repeatTimes), srcStride(srcStride), dstGap(dstGap),
          dstFracGap(dstFracGap) {}
    AICORE_SIM_STRUCT("LoadData2dTransposeParams", startIndex, repeatTimes, srcStride, dstGap, dstFracGap,
                      addrMode)
};

template <class T>
struct LoadData3DParamsV2 {
    uint8_t padList[4] = {};
    int64_t l1H = 0;
    int64_t l1W = 0;
    int64_t channelSize = 0;
    int64_t kExtension = 0;
    int64_t mExtension = 0;
    int64_t kStartPt = 0;
    int64_t mStartPt = 0;
    int64_t strideW = 1;
    int64_t strideH = 1;
    int64_t filterW = 1;
    int64_t filterH = 1;
    int64_t dilationFilterW = 1;
    int64_t dilationFilterH = 1;
    bool enTranspose = false;
    bool enSmallK = false;
    T padValue = {};
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;

    LoadData3DParamsV2() = default;
    constexpr LoadData3DParamsV2(const uint8_t padList[], int64_t l1H, int64_t l1W, int64_t channelSize,
                                 int64_t kExtension, int64_t mExtension, int64_t kStartPt, int64_t mStartPt,
                                 int64_t strideW, int64_t strideH, int64_t filterW, int64_t filterH,
                                 int64_t dilationFilterW, int64_t dilationFilterH, bool enTranspose,
                                 bool enSmallK, T padValue, bool filterSizeW, bool filterSizeH,
                                 bool fMatrixCtrl)
        : padList{padList[0], padList[1], padList[2], padList[3]}, l1H(l1H), l1W(l1W),
          channelSize(channelSize), kExtension(kExtension), mExtension(mExtension), kStartPt(kStartPt),
          mStartPt(mStartPt), strideW(strideW), strideH(strideH), filterW(filterW), filterH(filterH),
          dilationFilterW(dilationFilterW), dilationFilterH(dilationFilterH), enTranspose(enTranspose),
          enSmallK(enSmallK), padValue(padValue), filterSizeW(filterSizeW), filterSizeH(filterSizeH),
          fMatrixCtrl(fMatrixCtrl) {}
    constexpr LoadData3DParamsV2(const uint8_t padList[], int64_t l1H, int64_t l1W, int64_t channelSize,
                                 int64_t kExtension, int64_t mExtension, int64_t kStartPt, int64_t mStartPt,
                                 int64_t strideW, int64_t strideH, int64_t filterW, int64_t filterH,
                                 int64_t dilationFilterW, int64_t dilationFilterH, bool enTranspose,
                                 bool enSmallK, T padValue)
        : padList{padList[0], padList[1], padList[2], padList[3]}, l1H(l1H), l1W(l1W),
          channelSize(channelSize), kExtension(kExtension), mExtension(mExtension), kStartPt(kStartPt),
          mStartPt(mStartPt), strideW(strideW), strideH(strideH), filterW(filterW), filterH(filterH),
          dilationFilterW(dilationFilterW), dilationFilterH(dilationFilterH), enTranspose(enTranspose),
          enSmallK(enSmallK), padValue(padValue) {}
    AICORE_SIM_STRUCT("LoadData3DParamsV2", aicore_sim::span(padList, 4), l1H, l1W, channelSize, kExtension,
                      mExtension, kStartPt, mStartPt, strideW, strideH, filterW, filterH, dilationFilterW,
                      dilationFilterH, enTranspose, padValue, filterSizeW, filterSizeH, fMatrixCtrl, enSmallK)
};

struct LoadData3DParamsV2Pro {
    int64_t channelSize = 0;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
    uint64_t extConfig = 0;
    uint64_t filterConfig = 1103823438081;

    LoadData3DParamsV2Pro() = default;
    constexpr LoadData3DParamsV2Pro(int64_t channelSize, bool enTranspose, bool enSmallK, bool filterSizeW,
                                    bool filterSizeH, bool fMatrixCtrl, uint64_t extConfig,
                                    uint64_t filterConfig)
        : channelSize(channelSize), enTranspose(enTranspose), enSmallK(enSmallK), filterSizeW(filterSizeW),
          filterSizeH(filterSizeH), fMatrixCtrl(fMatrixCtrl), extConfig(extConfig),
          filterConfig(filterConfig) {}
    AICORE_SIM_STRUCT("LoadData3DParamsV2Pro", channelSize, enTranspose, enSmallK, filterSizeW, filterSizeH,
                      fMatrixCtrl, extConfig, filterConfig)
};

struct LoadDataRepeatParam {
    int64_t repeatStride = 0;
    int64_t repeatTime = 1;
    int64_t repeatMode = 0;

    LoadDataRepeatParam() = default;
    constexpr LoadDataRepeatParam(int64_t repeatStride, int64_t repeatTime, int64_t repeatMode)
        : repeatStride(repeatStride), repeatTime(repeatTime), repeatMode(repeatMode) {}
    AICORE_SIM_STRUCT("LoadDataRepeatParam", repeatTime, repeatStride, repeatMode)
};

template <class T>
struct InitConstValueParams {
    int64_t repeatTimes = 0;
    int64_t blockNum = 0;
    int64_t dstGap = 0;
    T initValue = 0;

    InitConstValueParams() = default;
    constexpr InitConstValueParams(int64_t repeatTimes, int64_t blockNum, int64_t dstGap, T initValue)
        : repeatTimes(repeatTimes), blockNum(blockNum), dstGap(dstGap), initValue(initValue) {}
    AICORE_SIM_STRUCT("InitConstValueParams", repeatTimes, blockNum, dstGap, initValue)
};

struct MmadParams {
    int64_t m = 0;
    int64_t n = 0;
    int64_t k = 0;
    int64_t unitFlag = 0;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
    bool kDirectionAlign = false;
    bool isBias = false;
    int64_t fmOffset = 0;
    bool enSsparse = false;
    bool enWinogradA = false;
    bool enWinogradB = false;
    bool disableGemv = {};

    MmadParams() = default;
    constexpr MmadParams(int64_t m, int64_t n, int64_t k, int64_t unitFlag, bool cmatrixSource,
                         bool cmatrixInitVal, bool kDirectionAlign, bool isBias, int64_t fmOffset,
                         bool enSsparse, bool enWinogradA, bool enWinogradB, bool disableGemv)
        : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixSource(cmatrixSource), cmatrixInitVal(cmatrixInitVal),
          kDirectionAlign(kDirectionAlign), isBias(isBias), fmOffset(fmOffset), enSsparse(enSsparse),
          enWinogradA(enWinogradA), enWinogradB(enWinogradB), disableGemv(disableGemv) {}
    constexpr MmadParams(int64_t m, int64_t n, int64_t k, int64_t unitFlag, bool cmatrixSource,
                         bool cmatrixInitVal)
        : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixSource(cmatrixSource),
          cmatrixInitVal(cmatrixInitVal) {}
    constexpr MmadParams(int64_t m, int64_t n, int64_t k, bool isBias, int64_t fmOffset, bool enSsparse,
                         bool enWinogradA, bool enWinogradB)
        : m(m), n(n), k(k), isBias(isBias), fmOffset(fmOffset), enSsparse(enSsparse),
          enWinogradA(enWinogradA), enWinogradB(enWinogradB) {}
    AICORE_SIM_STRUCT("MmadParams", m, n, k, unitFlag, cmatrixSource, cmatrixInitVal, kDirectionAlign, isBias,
                      fmOffset, enSsparse, enWinogradA, enWinogradB)
};

struct CheckLocalMemoryIAParam {
    int64_t enableBit = 0;
    int64_t startAddr = 0;
    int64_t endAddr = 0;
    bool isScalarRead = false;
    bool isScalarWrite = false;
    bool isVectorRead = false;
    bool isVectorWrite = false;
    bool isMteRead = false;
    bool isMteWrite = false;
    bool isEnable = false;

    CheckLocalMemoryIAParam() = default;
    constexpr CheckLocalMemoryIAParam(int64_t enableBit, int64_t startAddr, int64_t endAddr,
                                      bool isScalarRead, bool isScalarWrite, bool isVectorRead,
                                      bool isVectorWrite, bool isMteRead, bool isMteWrite, bool isEnable)
        : enableBit(enableBit), startAddr(startAddr), endAddr(endAddr), isScalarRead(isScalarRead),
          isScalarWrite(isScalarWrite), isVectorRead(isVectorRead), isVectorWrite(isVectorWrite),
          isMteRead(isMteRead), isMteWrite(isMteWrite), isEnable(isEnable) {}
    AICORE_SIM_STRUCT("CheckLocalMemoryIAParam", enableBit, startAddr, endAddr, isScalarRead, isScalarWrite,
                      isVectorRead, isVectorWrite, isMteRead, isMteWrite, isEnable)
};

struct VdeqInfo {
    float vdeqScale[16] = {};
    int16_t vdeqOffset[16] = {};
    bool vdeqSignMode[16] = {};

    VdeqInfo() = default;
    constexpr VdeqInfo(const float vdeqScale[], const int16_t vdeqOffset[], const bool vdeqSignMode[])
        : vdeqScale{vdeqScale[0], vdeqScale[1], vdeqScale[2], vdeqScale[3], vdeqScale[4], vdeqScale[5], vdeqScale[6], vdeqScale[7], vdeqScale[8], vdeqScale[9], vdeqScale[10], vdeqScale[11], vdeqScale[12], vdeqScale[13], vdeqScale[14], vdeqScale[15]},
          vdeqOffset{vdeqOffset[0], vdeqOffset[1], vdeqOffset[2], vdeqOffset[3], vdeqOffset[4], vdeqOffset[5], vdeqOffset[6], vdeqOffset[7], vdeqOffset[8], vdeqOffset[9], vdeqOffset[10], vdeqOffset[11], vdeqOffset[12], vdeqOffset[13], vdeqOffset[14], vdeqOffset[15]},
          vdeqSignMode{vdeqSignMode[0], vdeqSignMode[1], vdeqSignMode[2], vdeqSignMode[3], vdeqSignMode[4], vdeqSignMode[5], vdeqSignMode[6], vdeqSignMode[7], vdeqSignMode[8], vdeqSignMode[9], vdeqSignMode[10], vdeqSignMode[11], vdeqSignMode[12], vdeqSignMode[13], vdeqSignMode[14], vdeqSignMode[15]} {}
    AICORE_SIM_STRUCT("VdeqInfo", aicore_sim::span(vdeqScale, 16), aicore_sim::span(vdeqOffset, 16),
                      aicore_sim::span(vdeqSignMode, 16))
};

struct UnaryRepeatParams {
    int64_t dstBlkStride = 1;
    int64_t srcBlkStride = 1;
    int64_t dstRepStride = 8;
    int64_t srcRepStride = 8;

    UnaryRepeatParams() = default;
    constexpr UnaryRepeatParams(int64_t dstBlkStride, int64_t srcBlkStride, int64_t dstRepStride,
                                int64_t srcRepStride)
        : dstBlkStride(dstBlkStride), srcBlkStride(srcBlkStride), dstRepStride(dstRepStride),
          srcRepStride(srcRepStride) {}
    AICORE_SIM_STRUCT("UnaryRepeatParams", dstBlkStride, srcBlkStride, dstRepStride, srcRepStride)
};

struct BinaryRepeatParams {
    int64_t dstBlkStride = 1;
    int64_t src0BlkStride = 1;
    int64_t src1BlkStride = 1;
    int64_t dstRepStride = 8;
    int64_t src0RepStride = 8;
    int64_t src1RepStride = 8;
    uint32_t blockNumber = 0;
    uint32_t repeatStrideMode = 0;
    uint32_t strideSizeMode = 0;

    BinaryRepeatParams() = default;
    constexpr BinaryRepeatParams(int64_t dstBlkStride, int64_t src0BlkStride, int64_t src1BlkStride,
                                 int64_t dstRepStride, int64_t src0RepStride, int64_t src1RepStride)
        : dstBlkStride(dstBlkStride), src0BlkStride(src0BlkStride), src1BlkStride(src1BlkStride),
          dstRepStride(dstRepStride), src0RepStride(src0RepStride), src1RepStride(src1RepStride) {}
    AICORE_SIM_STRUCT("BinaryRepeatParams", dstBlkStride, src0BlkStride, src1BlkStride, dstRepStride,
                      src0RepStride, src1RepStride)
};

struct GatherRepeatParams {
    int64_t dstBlkStride = 1;
    int64_t dstRepStride = 8;

    GatherRepeatParams() = default;
    constexpr GatherRepeatParams(int64_t dstBlkStride, int64_t dstRepStride)
        : dstBlkStride(dstBlkStride), dstRepStride(dstRepStride) {}
    AICORE_SIM_STRUCT("GatherRepeatParams", dstBlkStride, dstRepStride)
};

struct GatherMaskParams {
    int64_t src0BlockStride = 1;
    int64_t repeatTimes = 1;
    int64_t src0RepeatStride = 0;
    int64_t src1RepeatStride = 0;

    GatherMaskParams() = default;
    constexpr GatherMaskParams(int64_t src0BlockStride, int64_t repeatTimes, int64_t src0RepeatStride,
                               int64_t src1RepeatStride)
        : src0BlockStride(src0BlockStride), repeatTimes(repeatTimes), src0RepeatStride(src0RepeatStride),
          src1RepeatStride(src1RepeatStride) {}
    AICORE_SIM_STRUCT("GatherMaskParams", src0BlockStride, repeatTimes, src0RepeatStride, src1RepeatStride)
};

struct BrcbRepeatParams {
    int64_t dstBlkStride = 1;
    int64_t dstRepStride = 8;

    BrcbRepeatParams() = default;
    constexpr BrcbRepeatParams(int64_t dstBlkStride, int64_t dstRepStride)
        : dstBlkStride(dstBlkStride), dstRepStride(dstRepStride) {}
    AICORE_SIM_STRUCT("BrcbRepeatParams", dstBlkStride, dstRepStride)
};

struct CopyRepeatParams {
    int64_t dstStride = 0;
    int64_t srcStride = 0;
    int64_t dstRepeatSize = 0;
    int64_t srcRepeatSize = 0;

    CopyRepeatParams() = default;
    constexpr CopyRepeatParams(int64_t dstStride, int64_t srcStride, int64_t dstRepeatSize,
                               int64_t srcRepeatSize)
        : dstStride(dstStride), srcStride(srcStride), dstRepeatSize(dstRepeatSize),
          srcRepeatSize(srcRepeatSize) {}
    AICORE_SIM_STRUCT("CopyRepeatParams", dstStride, srcStride, dstRepeatSize, srcRepeatSize)
};

template <class T>
struct MrgSortSrcList {
    LocalTensor<T> src1 = {};
    LocalTensor<T> src2 = {};
    LocalTensor<T> src3 = {};
    LocalTensor<T> src4 = {};

    MrgSortSrcList() = default;
    constexpr MrgSortSrcList(const LocalTensor<T> &src1, const LocalTensor<T> &src2,
                             const LocalTensor<T> &src3, const LocalTensor<T> &src4)
        : src1(src1), src2(src2), src3(src3), src4(src4) {}
    AICORE_SIM_STRUCT("MrgSortSrcList", aicore_sim::type<T>(), src1, src2, src3, src4)
};

struct MrgSort4Info {
    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    int64_t validBit = 15;
    int64_t repeatTimes = 1;

    MrgSort4Info() = default;
    constexpr MrgSort4Info(const uint16_t elementLengths[], bool ifExhaustedSuspension, int64_t validBit,
                           int64_t repeatTimes)
        : elementLengths{elementLengths[0], elementLengths[1], elementLengths[2], elementLengths[3]},
          ifExhaustedSuspension(ifExhaustedSuspension), validBit(validBit), repeatTimes(repeatTimes) {}
    AICORE_SIM_STRUCT("MrgSort4Info", aicore_sim::span(elementLengths, 4), ifExhaustedSuspension, validBit,
                      repeatTimes)
};

struct TransposeParamsExt {
    int64_t nSize = 0;
    int64_t cSize = 0;
    int64_t hSize = 0;
    int64_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

    TransposeParamsExt() = default;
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

    TransDataTo5HDParams() = default;
    constexpr TransDataTo5HDParams(bool dstHighHalf, bool srcHighHalf, int64_t repeatTimes,
                                   int64_t dstRepStride, int64_t srcRepStride)
        : dstHighHalf(dstHighHalf), srcHighHalf(srcHighHalf), repeatTimes(repeatTimes),
          dstRepStride(dstRepStride), srcRepStride(srcRepStride) {}
    AICORE_SIM_STRUCT("TransDataTo5HDParams", dstHighHalf, srcHighHalf, repeatTimes, dstRepStride,
                      srcRepStride)
};

}  // namespace AscendC
