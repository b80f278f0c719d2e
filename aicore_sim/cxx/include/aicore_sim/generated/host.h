// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/host/library.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(BatchNormTiling)
TILING_DATA_FIELD_DEF(uint32_t, originalBLength)
TILING_DATA_FIELD_DEF(uint32_t, meanVarSize)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(BatchNormTiling)

BEGIN_TILING_DATA_DEF(ConfusionTransposeTiling)
TILING_DATA_FIELD_DEF(uint32_t, param0)
TILING_DATA_FIELD_DEF(uint32_t, param1)
TILING_DATA_FIELD_DEF(uint32_t, param2)
TILING_DATA_FIELD_DEF(uint32_t, param3)
TILING_DATA_FIELD_DEF(uint32_t, param4)
TILING_DATA_FIELD_DEF(uint32_t, param5)
TILING_DATA_FIELD_DEF(uint32_t, param6)
TILING_DATA_FIELD_DEF(uint32_t, param7)
TILING_DATA_FIELD_DEF(uint32_t, param8)
TILING_DATA_FIELD_DEF(uint32_t, param9)
TILING_DATA_FIELD_DEF(uint32_t, param10)
TILING_DATA_FIELD_DEF(uint32_t, param11)
TILING_DATA_FIELD_DEF(uint32_t, param12)
TILING_DATA_FIELD_DEF(uint32_t, param13)
TILING_DATA_FIELD_DEF(uint32_t, param14)
TILING_DATA_FIELD_DEF(uint32_t, param15)
TILING_DATA_FIELD_DEF(uint32_t, param16)
TILING_DATA_FIELD_DEF(uint32_t, param17)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(ConfusionTransposeTiling)

BEGIN_TILING_DATA_DEF(DeepNormTiling)
TILING_DATA_FIELD_DEF(uint32_t, bLength)
TILING_DATA_FIELD_DEF(uint32_t, sLength)
TILING_DATA_FIELD_DEF(uint32_t, hLength)
TILING_DATA_FIELD_DEF(uint32_t, originalHLength)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(DeepNormTiling)

BEGIN_TILING_DATA_DEF(GroupNormTiling)
TILING_DATA_FIELD_DEF(uint32_t, n)
TILING_DATA_FIELD_DEF(uint32_t, c)
TILING_DATA_FIELD_DEF(uint32_t, hw)
TILING_DATA_FIELD_DEF(uint32_t, g)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(GroupNormTiling)

BEGIN_TILING_DATA_DEF(LayerNormGradBetaTiling)
TILING_DATA_FIELD_DEF(uint32_t, bLength)
TILING_DATA_FIELD_DEF(uint32_t, sLength)
TILING_DATA_FIELD_DEF(uint32_t, hLength)
TILING_DATA_FIELD_DEF(uint32_t, originalHLength)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(LayerNormGradBetaTiling)

BEGIN_TILING_DATA_DEF(LayerNormGradTiling)
TILING_DATA_FIELD_DEF(uint32_t, bLength)
TILING_DATA_FIELD_DEF(uint32_t, sLength)
TILING_DATA_FIELD_DEF(uint32_t, hLength)
TILING_DATA_FIELD_DEF(uint32_t, originalHLength)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(LayerNormGradTiling)

BEGIN_TILING_DATA_DEF(LayerNormSeparateTiling)
TILING_DATA_FIELD_DEF(uint32_t, aLength)
TILING_DATA_FIELD_DEF(uint32_t, rLength)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(LayerNormSeparateTiling)

BEGIN_TILING_DATA_DEF(LayerNormTiling)
TILING_DATA_FIELD_DEF(uint32_t, bLength)
TILING_DATA_FIELD_DEF(uint32_t, sLength)
TILING_DATA_FIELD_DEF(uint32_t, hLength)
TILING_DATA_FIELD_DEF(uint32_t, originalHLength)
TILING_DATA_FIELD_DEF(uint32_t, inputXSize)
TILING_DATA_FIELD_DEF(uint32_t, meanVarSize)
TILING_DATA_FIELD_DEF(uint32_t, numberOfTmpBuf)
TILING_DATA_FIELD_DEF(uint32_t, meanTmpTensorPos)
TILING_DATA_FIELD_DEF(uint32_t, meanTmpTensorSize)
TILING_DATA_FIELD_DEF(uint32_t, varianceTmpTensorPos)
TILING_DATA_FIELD_DEF(uint32_t, varianceTmpTensorSize)
TILING_DATA_FIELD_DEF(uint32_t, tmpBufSize)
TILING_DATA_FIELD_DEF(uint32_t, oneTmpSize)
TILING_DATA_FIELD_DEF(uint32_t, firstTmpStartPos)
TILING_DATA_FIELD_DEF(uint32_t, secondTmpStartPos)
TILING_DATA_FIELD_DEF(uint32_t, thirdTmpStartPos)
TILING_DATA_FIELD_DEF(uint32_t, loopRound)
TILING_DATA_FIELD_DEF(uint32_t, inputRoundSize)
TILING_DATA_FIELD_DEF(uint32_t, inputTailSize)
TILING_DATA_FIELD_DEF(uint32_t, inputTailPos)
TILING_DATA_FIELD_DEF(uint32_t, meanVarRoundSize)
TILING_DATA_FIELD_DEF(uint32_t, meanVarTailSize)
TILING_DATA_FIELD_DEF(uint32_t, meanVarTailPos)
TILING_DATA_FIELD_DEF(uint32_t, bshCurLength)
TILING_DATA_FIELD_DEF(uint32_t, bsCurLength)
TILING_DATA_FIELD_DEF(float, lastDimValueBack)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(LayerNormTiling)

BEGIN_TILING_DATA_DEF(LogSoftMaxTiling)
TILING_DATA_FIELD_DEF(uint32_t, srcM)
TILING_DATA_FIELD_DEF(uint32_t, srcK)
TILING_DATA_FIELD_DEF(uint32_t, srcSize)
TILING_DATA_FIELD_DEF(uint32_t, outMaxM)
TILING_DATA_FIELD_DEF(uint32_t, outMaxK)
TILING_DATA_FIELD_DEF(uint32_t, outMaxSize)
TILING_DATA_FIELD_DEF(uint32_t, splitM)
TILING_DATA_FIELD_DEF(uint32_t, splitK)
TILING_DATA_FIELD_DEF(uint32_t, splitSize)
TILING_DATA_FIELD_DEF(uint32_t, reduceM)
TILING_DATA_FIELD_DEF(uint32_t, reduceK)
TILING_DATA_FIELD_DEF(uint32_t, reduceSize)
TILING_DATA_FIELD_DEF(uint32_t, rangeM)
TILING_DATA_FIELD_DEF(uint32_t, tailM)
TILING_DATA_FIELD_DEF(uint32_t, tailSplitSize)
TILING_DATA_FIELD_DEF(uint32_t, tailReduceSize)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(LogSoftMaxTiling)

BEGIN_TILING_DATA_DEF(PadTiling)
TILING_DATA_FIELD_DEF(uint32_t, srcHeight)
TILING_DATA_FIELD_DEF(uint32_t, srcWidth)
TILING_DATA_FIELD_DEF(uint32_t, srcOriWidth)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(PadTiling)

BEGIN_TILING_DATA_DEF(RmsNormTiling)
TILING_DATA_FIELD_DEF(uint32_t, bLength)
TILING_DATA_FIELD_DEF(uint32_t, sLength)
TILING_DATA_FIELD_DEF(uint32_t, hLength)
TILING_DATA_FIELD_DEF(uint32_t, originalHLength)
TILING_DATA_FIELD_DEF(float, reciprocalOfHLength)
TILING_DATA_FIELD_DEF(uint32_t, mainBshLength)
TILING_DATA_FIELD_DEF(uint32_t, mainBsLength)
TILING_DATA_FIELD_DEF(uint32_t, mainBsLengthAlign)
TILING_DATA_FIELD_DEF(uint32_t, loopRound)
TILING_DATA_FIELD_DEF(uint32_t, inputTailPos)
TILING_DATA_FIELD_DEF(uint32_t, tailBshLength)
TILING_DATA_FIELD_DEF(uint32_t, tailBsLength)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(RmsNormTiling)

BEGIN_TILING_DATA_DEF(SoftMaxTiling)
TILING_DATA_FIELD_DEF(uint32_t, srcM)
TILING_DATA_FIELD_DEF(uint32_t, srcK)
TILING_DATA_FIELD_DEF(uint32_t, srcSize)
TILING_DATA_FIELD_DEF(uint32_t, outMaxM)
TILING_DATA_FIELD_DEF(uint32_t, outMaxK)
TILING_DATA_FIELD_DEF(uint32_t, outMaxSize)
TILING_DATA_FIELD_DEF(uint32_t, splitM)
TILING_DATA_FIELD_DEF(uint32_t, splitK)
TILING_DATA_FIELD_DEF(uint32_t, splitSize)
TILING_DATA_FIELD_DEF(uint32_t, reduceM)
TILING_DATA_FIELD_DEF(uint32_t, reduceK)
TILING_DATA_FIELD_DEF(uint32_t, reduceSize)
TILING_DATA_FIELD_DEF(uint32_t, rangeM)
TILING_DATA_FIELD_DEF(uint32_t, tailM)
TILING_DATA_FIELD_DEF(uint32_t, tailSplitSize)
TILING_DATA_FIELD_DEF(uint32_t, tailReduceSize)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(SoftMaxTiling)

BEGIN_TILING_DATA_DEF(TCubeTiling)
TILING_DATA_FIELD_DEF(int32_t, usedCoreNum)
TILING_DATA_FIELD_DEF(int32_t, M)
TILING_DATA_FIELD_DEF(int32_t, N)
TILING_DATA_FIELD_DEF(int32_t, Ka)
TILING_DATA_FIELD_DEF(int32_t, Kb)
TILING_DATA_FIELD_DEF(int32_t, singleCoreM)
TILING_DATA_FIELD_DEF(int32_t, singleCoreN)
TILING_DATA_FIELD_DEF(int32_t, singleCoreK)
TILING_DATA_FIELD_DEF(int32_t, baseM)
TILING_DATA_FIELD_DEF(int32_t, baseN)
TILING_DATA_FIELD_DEF(int32_t, baseK)
TILING_DATA_FIELD_DEF(int32_t, depthA1)
TILING_DATA_FIELD_DEF(int32_t, depthB1)
TILING_DATA_FIELD_DEF(int32_t, stepM)
TILING_DATA_FIELD_DEF(int32_t, stepN)
TILING_DATA_FIELD_DEF(int32_t, isBias)
TILING_DATA_FIELD_DEF(int32_t, transLength)
TILING_DATA_FIELD_DEF(int32_t, iterateOrder)
TILING_DATA_FIELD_DEF(int32_t, shareMode)
TILING_DATA_FIELD_DEF(int32_t, shareL1Size)
TILING_DATA_FIELD_DEF(int32_t, shareL0CSize)
TILING_DATA_FIELD_DEF(int32_t, shareUbSize)
TILING_DATA_FIELD_DEF(int32_t, batchM)
TILING_DATA_FIELD_DEF(int32_t, batchN)
TILING_DATA_FIELD_DEF(int32_t, singleBatchM)
TILING_DATA_FIELD_DEF(int32_t, singleBatchN)
TILING_DATA_FIELD_DEF(int32_t, stepKa)
TILING_DATA_FIELD_DEF(int32_t, stepKb)
TILING_DATA_FIELD_DEF(int32_t, depthAL1CacheUB)
TILING_DATA_FIELD_DEF(int32_t, depthBL1CacheUB)
TILING_DATA_FIELD_DEF(int32_t, dbL0A)
TILING_DATA_FIELD_DEF(int32_t, dbL0B)
TILING_DATA_FIELD_DEF(int32_t, dbL0C)
TILING_DATA_FIELD_DEF(int32_t, ALayoutInfoB)
TILING_DATA_FIELD_DEF(int32_t, ALayoutInfoS)
TILING_DATA_FIELD_DEF(int32_t, ALayoutInfoN)
TILING_DATA_FIELD_DEF(int32_t, ALayoutInfoG)
TILING_DATA_FIELD_DEF(int32_t, ALayoutInfoD)
TILING_DATA_FIELD_DEF(int32_t, BLayoutInfoB)
TILING_DATA_FIELD_DEF(int32_t, BLayoutInfoS)
TILING_DATA_FIELD_DEF(int32_t, BLayoutInfoN)
TILING_DATA_FIELD_DEF(int32_t, BLayoutInfoG)
TILING_DATA_FIELD_DEF(int32_t, BLayoutInfoD)
TILING_DATA_FIELD_DEF(int32_t, CLayoutInfoB)
TILING_DATA_FIELD_DEF(int32_t, CLayoutInfoS1)
TILING_DATA_FIELD_DEF(int32_t, CLayoutInfoN)
TILING_DATA_FIELD_DEF(int32_t, CLayoutInfoG)
TILING_DATA_FIELD_DEF(int32_t, CLayoutInfoS2)
TILING_DATA_FIELD_DEF(int32_t, BatchNum)
TILING_DATA_FIELD_DEF(int32_t, mxTypePara)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(TCubeTiling)

BEGIN_TILING_DATA_DEF(TopkTiling)
TILING_DATA_FIELD_DEF(uint32_t, tmpLocalSize)
TILING_DATA_FIELD_DEF(int32_t, allDataSize)
TILING_DATA_FIELD_DEF(int32_t, innerDataSize)
TILING_DATA_FIELD_DEF(int32_t, sortRepeat)
TILING_DATA_FIELD_DEF(int32_t, mrgSortRepeat)
TILING_DATA_FIELD_DEF(int32_t, kAlignFourBytes)
TILING_DATA_FIELD_DEF(int32_t, kAlignTwoBytes)
TILING_DATA_FIELD_DEF(int32_t, maskOffset)
TILING_DATA_FIELD_DEF(int32_t, maskVreducev2FourBytes)
TILING_DATA_FIELD_DEF(int32_t, maskVreducev2TwoBytes)
TILING_DATA_FIELD_DEF(int32_t, mrgSortSrc1offset)
TILING_DATA_FIELD_DEF(int32_t, mrgSortSrc2offset)
TILING_DATA_FIELD_DEF(int32_t, mrgSortSrc3offset)
TILING_DATA_FIELD_DEF(int32_t, mrgSortTwoQueueSrc1Offset)
TILING_DATA_FIELD_DEF(int32_t, mrgFourQueueTailPara1)
TILING_DATA_FIELD_DEF(int32_t, mrgFourQueueTailPara2)
TILING_DATA_FIELD_DEF(int32_t, srcIndexOffset)
TILING_DATA_FIELD_DEF(int32_t, copyUbToUbBlockCount)
TILING_DATA_FIELD_DEF(int32_t, topkMrgSrc1MaskSizeOffset)
TILING_DATA_FIELD_DEF(int32_t, topkNSmallSrcIndexOffset)
TILING_DATA_FIELD_DEF(uint32_t, vreduceValMask0)
TILING_DATA_FIELD_DEF(uint32_t, vreduceValMask1)
TILING_DATA_FIELD_DEF(uint32_t, vreduceIdxMask0)
TILING_DATA_FIELD_DEF(uint32_t, vreduceIdxMask1)
TILING_DATA_FIELD_DEF(uint16_t, vreducehalfValMask0)
TILING_DATA_FIELD_DEF(uint16_t, vreducehalfValMask1)
TILING_DATA_FIELD_DEF(uint16_t, vreducehalfValMask2)
TILING_DATA_FIELD_DEF(uint16_t, vreducehalfValMask3)
TILING_DATA_FIELD_DEF(uint16_t, vreducehalfValMask4)
TILING_DATA_FIELD_DEF(uint16_t, vreducehalfValMask5)
TILING_DATA_FIELD_DEF(uint16_t, vreducehalfValMask6)
TILING_DATA_FIELD_DEF(uint16_t, vreducehalfValMask7)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(TopkTiling)

BEGIN_TILING_DATA_DEF(UnPadTiling)
TILING_DATA_FIELD_DEF(uint32_t, srcHeight)
TILING_DATA_FIELD_DEF(uint32_t, srcWidth)
END_TILING_DATA_DEF
AICORE_SIM_LIBRARY_TILING(UnPadTiling)

}

namespace AscendC {

inline bool GetAcosMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Acos", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetAcosTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Acos", typeSize, nodes, extraBuf);
}

inline bool GetAcoshMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Acosh", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetAcoshTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Acosh", typeSize, nodes, extraBuf);
}

inline bool GetArangeMaxMinTmpSize(uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Arange", {}, 4).into(maxValue, minValue);
}

inline bool GetArithProgressionMaxMinTmpSize(uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("ArithProgression", {}, 4).into(maxValue, minValue);
}

inline bool GetAscendAntiQuantMaxMinTmpSize(const ge::Shape &shape, const ge::Shape &scaleShape,
                                            bool isTranspose, ge::DataType inputType, ge::DataType outputType,
                                            uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("AscendAntiQuant", shape.GetDims(), 1).into(maxValue, minValue);
}

inline uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape &shape, const ge::Shape &scaleShape,
                                             bool isTranspose, ge::DataType inputType,
                                             ge::DataType outputType)
{
    using namespace aicore_sim;
    return scratch("AscendAntiQuant", shape.GetDims(), 1).most;
}

inline uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape &shape, const ge::Shape &scaleShape,
                                             bool isTranspose, ge::DataType inputType,
                                             ge::DataType outputType)
{
    using namespace aicore_sim;
    return scratch("AscendAntiQuant", shape.GetDims(), 1).least;
}

inline void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape &shape, const ge::Shape &scaleShape,
                                                  bool isTranspose, ge::DataType inputType,
                                                  ge::DataType outputType, uint32_t &nodes,
                                                  uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("AscendAntiQuant", 1, nodes, extraBuf);
}

inline bool GetAscendDequantMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t &maxValue,
                                          uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("AscendDequant", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetAscendDequantTmpBufferFactorSize(const ge::Shape &shape, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("AscendDequant", 4, nodes, extraBuf);
}

inline bool GetAscendQuantMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t &maxValue,
                                        uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("AscendQuant", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetAscendQuantTmpBufferFactorSize(uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("AscendQuant", 2, nodes, extraBuf);
}

inline bool GetAsinMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Asin", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetAsinTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Asin", typeSize, nodes, extraBuf);
}

inline bool GetAsinhMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Asinh", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetAsinhTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Asinh", typeSize, nodes, extraBuf);
}

inline bool GetAtanMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Atan", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetAtanTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Atan", typeSize, nodes, extraBuf);
}

inline bool GetAtanhMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Atanh", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetAtanhTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Atanh", typeSize, nodes, extraBuf);
}

inline bool GetAxpyMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Axpy", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetAxpyTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Axpy", typeSize, nodes, extraBuf);
}

inline bool GetBatchNormMaxMinTmpSize(const ge::Shape &shape, const ge::Shape &originShape, uint32_t typeSize,
                                      bool isReuseSource, uint32_t &maxValue, uint32_t &minValue,
                                      bool isBasicBlock = false)
{
    using namespace aicore_sim;
    return scratch("BatchNorm", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetBatchNormNDTilingInfo(const ge::Shape &shape, const ge::Shape &originShape,
                                     uint32_t scratchSize, uint32_t typeSize, bool isReuseSource,
                                     aicore_sim::Filled<optiling::BatchNormTiling, tiling::BatchNormTiling> tiling,
                                     bool isBasicBlock = false)
{
    using namespace aicore_sim;
    tiling.set({extent(originShape, 0), extent(shape, 1) * extent(shape, 2)});
    return scratchSize >= scratch("BatchNorm", shape.GetDims(), typeSize).least;
}

inline bool GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC &platform,
                                      const ge::Shape &srcShape, const ge::Shape &shape, uint32_t typeSize,
                                      bool isReuseSource, uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Broadcast", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetCeilMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Ceil", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetCeilTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Ceil", typeSize, nodes, extraBuf);
}

inline bool GetClampMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("ClampMax", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetClampTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("ClampMax", typeSize, nodes, extraBuf);
}

inline bool GetConfusionTransposeMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t kind,
                                               uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Transpose", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetConfusionTransposeOnlyTilingInfo(const ge::Shape &shape, uint32_t scratchSize,
                                                uint32_t typeSize,
                                                aicore_sim::Filled<optiling::ConfusionTransposeTiling, tiling::ConfusionTransposeTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set({32 / typeSize, rows_of(shape), columns_of(shape)});
}

inline void GetConfusionTransposeTilingInfo(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,
                                            uint32_t kind,
                                            aicore_sim::Filled<optiling::ConfusionTransposeTiling, tiling::ConfusionTransposeTiling> tiling)
{
    using namespace aicore_sim;
    auto dim = [&](size_t axis) { return uint32_t(shape.GetDim(axis)); };
    if (kind == 7) return tiling.set({32 / typeSize, rows_of(shape), columns_of(shape)});
    tiling.set({dim(0), dim(1), dim(2), dim(3)});
}

inline bool GetCosMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Cos", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetCosMaxMinTmpSize(const CosConfig &config, const ge::Shape &shape, uint32_t typeSize,
                                bool isReuseSource, uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Cos", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetCosTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Cos", typeSize, nodes, extraBuf);
}

inline void GetCosTmpBufferFactorSize(const CosConfig &config, uint32_t typeSize, uint32_t &nodes,
                                      uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Cos", typeSize, nodes, extraBuf);
}

inline bool GetCoshMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Cosh", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetCoshTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Cosh", typeSize, nodes, extraBuf);
}

inline bool GetCumSumMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isLastAxis,
                                   bool isReuseSource, uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch(isLastAxis ? "CumSum" : "CumSum.down", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetDeepNormMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                     bool isBasicBlock, uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("DeepNorm", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetDeepNormTilingInfo(const ge::Shape &shape, const ge::Shape &originShape, uint32_t scratchSize,
                                  uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                                  aicore_sim::Filled<optiling::DeepNormTiling, tiling::DeepNormTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set({extent(shape, 0), extent(shape, 1), extent(shape, 2), columns_of(originShape)});
    return scratchSize >= scratch("DeepNorm", leading(shape, 3), typeSize).least;
}

inline bool GetDigammaMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                    uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Digamma", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetDigammaTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Digamma", typeSize, nodes, extraBuf);
}

inline bool GetDropOutMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                    uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("DropOut", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline uint32_t GetDropOutMaxTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("DropOut", shape.GetDims(), typeSize).most;
}

inline uint32_t GetDropOutMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("DropOut", shape.GetDims(), typeSize).least;
}

inline bool GetErfMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Erf", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetErfTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Erf", typeSize, nodes, extraBuf);
}

inline bool GetErfcMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Erfc", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetErfcTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Erfc", typeSize, nodes, extraBuf);
}

inline bool GetExpMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Exp", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetExpTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Exp", typeSize, nodes, extraBuf);
}

inline bool GetFloorMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Floor", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetFloorTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Floor", typeSize, nodes, extraBuf);
}

inline bool GetFmodMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Fmod", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetFmodTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Fmod", typeSize, nodes, extraBuf);
}

inline bool GetFracMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Frac", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetFracTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Frac", typeSize, nodes, extraBuf);
}

inline bool GetGeGLUMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("GeGLU", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetGeGLUTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("GeGLU", typeSize, nodes, extraBuf);
}

inline bool GetGeluMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t &maxValue,
                                 uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Gelu", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline uint32_t GetGeluMaxTmpSize(const ge::Shape &shape, uint32_t typeSize)
{
    using namespace aicore_sim;
    return scratch("Gelu", shape.GetDims(), typeSize).most;
}

inline uint32_t GetGeluMinTmpSize(const ge::Shape &shape, uint32_t typeSize)
{
    using namespace aicore_sim;
    return scratch("Gelu", shape.GetDims(), typeSize).least;
}

inline bool GetGroupNormMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                      uint32_t groupNum, uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("GroupNorm", {extent(shape, 0), extent(shape, 1), extent(shape, 2), extent(shape, 3), groupNum}, typeSize).into(maxValue, minValue);
}

inline void GetGroupNormNDTilingInfo(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,
                                     bool isReuseSource, uint32_t groupNum,
                                     aicore_sim::Filled<optiling::GroupNormTiling, tiling::GroupNormTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set({extent(shape, 0), extent(shape, 1), extent(shape, 2) * extent(shape, 3), groupNum});
}

inline bool GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                              uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("LayerNormGradBeta", leading(shape, 3), typeSize).into(maxValue, minValue);
}

inline void GetLayerNormGradBetaNDTilingInfo(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,
                                             bool isReuseSource,
                                             aicore_sim::Filled<optiling::LayerNormGradBetaTiling, tiling::LayerNormGradBetaTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set({extent(shape, 0), extent(shape, 1), extent(shape, 2), columns_of(shape)});
}

inline bool GetLayerNormGradMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                          uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("LayerNormGrad", leading(shape, 3), typeSize).into(maxValue, minValue);
}

inline void GetLayerNormGradNDTilingInfo(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,
                                         bool isReuseSource,
                                         aicore_sim::Filled<optiling::LayerNormGradTiling, tiling::LayerNormGradTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set({extent(shape, 0), extent(shape, 1), extent(shape, 2), columns_of(shape)});
}

inline bool GetLayerNormMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                      uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("LayerNorm", leading(shape, 3), typeSize).into(maxValue, minValue);
}

inline bool GetLayerNormMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                      bool isComputeRstd, bool isOnlyOutput, uint32_t &maxValue,
                                      uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("LayerNorm.rstd", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetLayerNormNDTilingInfo(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,
                                     bool isReuseSource,
                                     aicore_sim::Filled<optiling::LayerNormTiling, tiling::LayerNormTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set({extent(shape, 0), extent(shape, 1), extent(shape, 2), columns_of(shape)});
}

inline void GetLayerNormNDTilingInfo(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,
                                     bool isReuseSource, bool isComputeRstd,
                                     aicore_sim::Filled<optiling::LayerNormSeparateTiling, tiling::LayerNormSeparateTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set({rows_of(shape), columns_of(shape)});
}

inline void GetLayerNormNDTillingInfo(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,
                                      bool isReuseSource,
                                      aicore_sim::Filled<optiling::LayerNormTiling, tiling::LayerNormTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set({extent(shape, 0), extent(shape, 1), extent(shape, 2), columns_of(shape)});
}

inline bool GetLgammaMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                   uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Lgamma", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetLgammaTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Lgamma", typeSize, nodes, extraBuf);
}

inline bool GetLog10MaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Log10", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetLog10TmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Log10", typeSize, nodes, extraBuf);
}

inline bool GetLog2MaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Log2", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetLog2TmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Log2", typeSize, nodes, extraBuf);
}

inline bool GetLogMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Log", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline uint32_t GetLogSoftMaxMaxTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("LogSoftMax", shape.GetDims(), typeSize).most;
}

inline uint32_t GetLogSoftMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("LogSoftMax", shape.GetDims(), typeSize).least;
}

inline void GetLogTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Log", typeSize, nodes, extraBuf);
}

inline bool GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t accTypeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Mean", {n}, typeSize).into(maxValue, minValue);
}

inline void GetMeanTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Mean", typeSize, nodes, extraBuf);
}

inline bool GetNormalizeMaxMinTmpSize(const ge::Shape &shape, uint32_t gammaTypeSize, uint32_t typeSize,
                                      bool isReuseSource, bool isComputeRstd, bool isOnlyOutput,
                                      uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Normalize", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetPadMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t &maxValue,
                                uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Pad", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetPowerMaxMinTmpSize(const ge::Shape &baseShape, const ge::Shape &shape, bool isInteger,
                                  uint32_t typeSize, bool isReuseSource, uint32_t &maxValue,
                                  uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Power", {std::max(baseShape.GetShapeSize(), shape.GetShapeSize())}, typeSize).into(maxValue, minValue);
}

inline void GetPowerTmpBufferFactorSize(bool isBaseTensor, bool isExponentTensor, bool isInteger,
                                        uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Power", typeSize, nodes, extraBuf);
}

inline bool GetReGluMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("ReGlu", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetReGluTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("ReGlu", typeSize, nodes, extraBuf);
}

inline bool GetReduceAllMaxMinTmpSize(const ge::Shape &shape, ge::DataType dataType, ReducePattern pattern,
                                      bool isSrcInnerPad, bool isReuseSource, uint32_t &maxValue,
                                      uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch(pattern == ReducePattern::RA ? "Reduce.RA" : "ReduceAll", shape.GetDims(), size_of(dataType)).into(maxValue, minValue);
}

inline bool GetReduceAnyMaxMinTmpSize(const ge::Shape &shape, ge::DataType dataType, ReducePattern pattern,
                                      bool isSrcInnerPad, bool isReuseSource, uint32_t &maxValue,
                                      uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch(pattern == ReducePattern::RA ? "Reduce.RA" : "ReduceAny", shape.GetDims(), size_of(dataType)).into(maxValue, minValue);
}

inline bool GetReduceMaxMaxMinTmpSize(const ge::Shape &shape, ge::DataType dataType, ReducePattern pattern,
                                      bool isSrcInnerPad, bool isReuseSource, uint32_t &maxValue,
                                      uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch(pattern == ReducePattern::RA ? "Reduce.RA" : "ReduceMax", shape.GetDims(), size_of(dataType)).into(maxValue, minValue);
}

inline bool GetReduceMeanMaxMinTmpSize(const ge::Shape &shape, ge::DataType dataType, ReducePattern pattern,
                                       bool isSrcInnerPad, bool isReuseSource, uint32_t &maxValue,
                                       uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch(pattern == ReducePattern::RA ? "Reduce.RA" : "ReduceMean", shape.GetDims(), size_of(dataType)).into(maxValue, minValue);
}

inline bool GetReduceMinMaxMinTmpSize(const ge::Shape &shape, ge::DataType dataType, ReducePattern pattern,
                                      bool isSrcInnerPad, bool isReuseSource, uint32_t &maxValue,
                                      uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch(pattern == ReducePattern::RA ? "Reduce.RA" : "ReduceMin", shape.GetDims(), size_of(dataType)).into(maxValue, minValue);
}

inline bool GetReduceProdMaxMinTmpSize(const ge::Shape &shape, ge::DataType dataType, ReducePattern pattern,
                                       bool isSrcInnerPad, bool isReuseSource, uint32_t &maxValue,
                                       uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch(pattern == ReducePattern::RA ? "Reduce.RA" : "ReduceProd", shape.GetDims(), size_of(dataType)).into(maxValue, minValue);
}

inline bool GetReduceSumMaxMinTmpSize(const ge::Shape &shape, ge::DataType dataType, ReducePattern pattern,
                                      bool isSrcInnerPad, bool isReuseSource, uint32_t &maxValue,
                                      uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch(pattern == ReducePattern::RA ? "Reduce.RA" : "ReduceSum", shape.GetDims(), size_of(dataType)).into(maxValue, minValue);
}

inline bool GetReduceXorSumMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                         uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("ReduceXorSum", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t &maxValue,
                                    uint32_t &minValue, bool isBasicBlock = false)
{
    using namespace aicore_sim;
    return scratch("RmsNorm", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetRmsNormTilingInfo(const ge::Shape &shape, const ge::Shape &originShape, uint32_t scratchSize,
                                 uint32_t typeSize,
                                 aicore_sim::Filled<optiling::RmsNormTiling, tiling::RmsNormTiling> tiling,
                                 bool isBasicBlock = false)
{
    using namespace aicore_sim;
    uint32_t b = extent(shape, 0), s = extent(shape, 1), h = extent(shape, 2);
    uint32_t n = columns_of(originShape), rows = b * s;
    tiling.set({b, s, h, n, 1.0f / n, rows * h, rows, (rows + 7) / 8 * 8, 1, rows * h});
    return shape.GetDimNum() == 3 &&
           scratchSize >= scratch("RmsNorm", shape.GetDims(), typeSize).least;
}

inline bool GetRoundMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Round", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC &platform, const ge::Shape &shape,
                                  uint32_t typeSize, bool isReuseSource, uint32_t &maxValue,
                                  uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Round", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetRoundTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Round", typeSize, nodes, extraBuf);
}

inline void GetRoundTmpBufferFactorSize(const platform_ascendc::PlatformAscendC &platform, uint32_t typeSize,
                                        uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Round", typeSize, nodes, extraBuf);
}

inline bool GetSelectMaxMinTmpSize(const ge::Shape &src0Shape, const ge::Shape &src1Shape, uint32_t typeSize,
                                   const ge::Shape &shape, uint32_t maskTypeSize, bool isReuseMask,
                                   uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Select", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline uint32_t GetSelectMaxTmpSize(const ge::Shape &src0Shape, const ge::Shape &src1Shape, uint32_t typeSize,
                                    const ge::Shape &shape, uint32_t maskTypeSize, bool isReuseMask)
{
    using namespace aicore_sim;
    return scratch("Select", shape.GetDims(), typeSize).most;
}

inline uint32_t GetSelectMinTmpSize(const ge::Shape &src0Shape, const ge::Shape &src1Shape, uint32_t typeSize,
                                    const ge::Shape &shape, uint32_t maskTypeSize, bool isReuseMask)
{
    using namespace aicore_sim;
    return scratch("Select", shape.GetDims(), typeSize).least;
}

inline bool GetSelectWithBytesMaskMaxMinTmpSize(const ge::Shape &src0Shape, const ge::Shape &src1Shape,
                                                uint32_t typeSize, const ge::Shape &shape,
                                                uint32_t maskTypeSize, bool isReuseMask, uint32_t &maxValue,
                                                uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Select", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline uint32_t GetSelectWithBytesMaskMaxTmpSize(const ge::Shape &src0Shape, const ge::Shape &src1Shape,
                                                 uint32_t typeSize, const ge::Shape &shape,
                                                 uint32_t maskTypeSize, bool isReuseMask)
{
    using namespace aicore_sim;
    return scratch("Select", shape.GetDims(), typeSize).most;
}

inline uint32_t GetSelectWithBytesMaskMinTmpSize(const ge::Shape &src0Shape, const ge::Shape &src1Shape,
                                                 uint32_t typeSize, const ge::Shape &shape,
                                                 uint32_t maskTypeSize, bool isReuseMask)
{
    using namespace aicore_sim;
    return scratch("Select", shape.GetDims(), typeSize).least;
}

inline bool GetSigmoidMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                    uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Sigmoid", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetSigmoidTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Sigmoid", typeSize, nodes, extraBuf);
}

inline bool GetSignMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Sign", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetSignTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Sign", typeSize, nodes, extraBuf);
}

inline bool GetSiluTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource, uint32_t &maxValue,
                           uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Silu", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetSinMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Sin", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetSinMaxMinTmpSize(const SinConfig &config, const ge::Shape &shape, uint32_t typeSize,
                                bool isReuseSource, uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Sin", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetSinTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Sin", typeSize, nodes, extraBuf);
}

inline void GetSinTmpBufferFactorSize(const SinConfig &config, uint32_t typeSize, uint32_t &nodes,
                                      uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Sin", typeSize, nodes, extraBuf);
}

inline bool GetSinhMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Sinh", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetSinhTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Sinh", typeSize, nodes, extraBuf);
}

inline uint32_t GetSoftMaxFlashMaxTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isUpdate,
                                          bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("SoftmaxFlash", shape.GetDims(), typeSize).most;
}

inline uint32_t GetSoftMaxFlashMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isUpdate,
                                          bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("SoftmaxFlash", shape.GetDims(), typeSize).least;
}

inline uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t sumTypeSize,
                                            bool isUpdate, bool isBasicBlock = false,
                                            bool isFlashOutputBrc = false)
{
    using namespace aicore_sim;
    return scratch(isUpdate || isFlashOutputBrc ? "SoftmaxFlashV2.update" : "SoftmaxFlashV2", shape.GetDims(), typeSize).most;
}

inline uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t sumTypeSize,
                                            bool isUpdate, bool isBasicBlock = false,
                                            bool isFlashOutputBrc = false)
{
    using namespace aicore_sim;
    return scratch(isUpdate || isFlashOutputBrc ? "SoftmaxFlashV2.update" : "SoftmaxFlashV2", shape.GetDims(), typeSize).least;
}

inline bool GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t sumTypeSize,
                                           uint32_t &maxValue, uint32_t &minValue, bool isUpdate,
                                           bool isBasicBlock = false)
{
    using namespace aicore_sim;
    return scratch("SoftmaxFlashV3", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isFront,
                                         bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("SoftmaxGrad", shape.GetDims(), typeSize).most;
}

inline uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isFront,
                                         bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("SoftmaxGrad", shape.GetDims(), typeSize).least;
}

inline uint32_t GetSoftMaxMaxTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("SoftMax", shape.GetDims(), typeSize).most;
}

inline uint32_t GetSoftMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("SoftMax", shape.GetDims(), typeSize).least;
}

inline bool GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource, uint32_t &maxValue,
                                uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Sum", {n}, typeSize).into(maxValue, minValue);
}

inline bool GetSwiGLUMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t &maxValue,
                                   uint32_t &minValue, bool isReuseSource)
{
    using namespace aicore_sim;
    return scratch("SwiGLU", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetSwiGLUTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("SwiGLU", typeSize, nodes, extraBuf);
}

inline bool GetSwishTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource, uint32_t &maxValue,
                            uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Swish", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetTanMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Tan", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetTanTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Tan", typeSize, nodes, extraBuf);
}

inline bool GetTanhMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                 uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Tanh", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetTanhTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Tanh", typeSize, nodes, extraBuf);
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC &platform, uint32_t inner,
                                 uint32_t outter, bool isReuseSource, bool isInitIndex, TopKMode mode,
                                 bool isLargest, uint32_t typeSize, uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    uint32_t bytes = call<uint32_t>({}, "adv.ranking.topk_bytes", inner, outter, typeSize,
                                    isInitIndex, mode, isLargest);
    maxValue = minValue = bytes;
    return true;
}

inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC &platform,
                                      const ge::Shape &shape, const ge::Shape &dstShape,
                                      ge::DataType dataType, const TransDataConfig &config,
                                      uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("TransData", shape.GetDims(), ge::GetSizeByDataType(dataType)).into(maxValue, minValue);
}

inline bool GetTransposeMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t kind,
                                      uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Transpose", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetTransposeTilingInfo(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,
                                   uint32_t kind,
                                   aicore_sim::Filled<optiling::ConfusionTransposeTiling, tiling::ConfusionTransposeTiling> tiling)
{
    using namespace aicore_sim;
    auto dim = [&](size_t axis) { return uint32_t(shape.GetDim(axis)); };
    if (kind == 7) return tiling.set({32 / typeSize, rows_of(shape), columns_of(shape)});
    tiling.set({dim(0), dim(1), dim(2), dim(3)});
}

inline bool GetTruncMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                  uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Trunc", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetTruncTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Trunc", typeSize, nodes, extraBuf);
}

inline bool GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC &platform, const ge::Shape &shape,
                                  uint32_t typeSize, uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("UnPad", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetWelfordFinalizeMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                            uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("WelfordFinalize", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetWelfordUpdateMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, uint32_t meanTypeSize,
                                          bool isReuseSource, bool isInplace, uint32_t &maxValue,
                                          uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("WelfordUpdate", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline bool GetXorMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool isReuseSource,
                                uint32_t &maxValue, uint32_t &minValue)
{
    using namespace aicore_sim;
    return scratch("Xor", shape.GetDims(), typeSize).into(maxValue, minValue);
}

inline void GetXorTmpBufferFactorSize(uint32_t typeSize, uint32_t &nodes, uint32_t &extraBuf)
{
    using namespace aicore_sim;
    scratch_factor("Xor", typeSize, nodes, extraBuf);
}

inline bool IsBasicBlockInSoftMax(aicore_sim::Filled<optiling::SoftMaxTiling, tiling::SoftMaxTiling> tiling,
                                  uint32_t typeSize = 2)
{
    using namespace aicore_sim;
    auto fields = tiling.get();
    return fields.srcM % 8 == 0 && fields.srcK % 64 == 0 && fields.srcK < 2048;
}

inline void LogSoftMaxTilingFunc(const ge::Shape &shape, uint32_t typeSize, uint32_t scratchSize,
                                 aicore_sim::Filled<optiling::LogSoftMaxTiling, tiling::LogSoftMaxTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set(softmax_tiling(rows_of(shape), columns_of(shape), typeSize));
}

inline void PadTilingFunc(const ge::Shape &shape, const ge::Shape &originShape, uint32_t scratchSize,
                          uint32_t typeSize,
                          aicore_sim::Filled<optiling::PadTiling, tiling::PadTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set({rows_of(shape), columns_of(shape), columns_of(originShape)});
}

inline void SoftMaxFlashTilingFunc(const ge::Shape &shape, uint32_t typeSize, uint32_t scratchSize,
                                   aicore_sim::Filled<optiling::SoftMaxTiling, tiling::SoftMaxTiling> tiling,
                                   bool isUpdate = false)
{
    using namespace aicore_sim;
    tiling.set(softmax_tiling(rows_of(shape), columns_of(shape), typeSize));
}

inline void SoftMaxFlashV2TilingFunc(const ge::Shape &shape, uint32_t typeSize, uint32_t sumTypeSize,
                                     uint32_t scratchSize,
                                     aicore_sim::Filled<optiling::SoftMaxTiling, tiling::SoftMaxTiling> tiling,
                                     bool isUpdate, bool isBasicBlock = false, bool isFlashOutputBrc = false)
{
    using namespace aicore_sim;
    tiling.set(softmax_tiling(rows_of(shape), columns_of(shape), typeSize));
}

inline void SoftMaxFlashV3TilingFunc(const ge::Shape &shape, uint32_t typeSize, uint32_t sumTypeSize,
                                     uint32_t scratchSize,
                                     aicore_sim::Filled<optiling::SoftMaxTiling, tiling::SoftMaxTiling> tiling,
                                     bool isUpdate, bool isBasicBlock = false)
{
    using namespace aicore_sim;
    tiling.set(softmax_tiling(rows_of(shape), columns_of(shape), typeSize));
}

inline void SoftMaxGradTilingFunc(const ge::Shape &shape, uint32_t typeSize, uint32_t scratchSize,
                                  aicore_sim::Filled<optiling::SoftMaxTiling, tiling::SoftMaxTiling> tiling,
                                  bool isFront = false)
{
    using namespace aicore_sim;
    tiling.set(softmax_tiling(rows_of(shape), columns_of(shape), typeSize));
}

inline void SoftMaxTilingFunc(const ge::Shape &shape, uint32_t typeSize, uint32_t scratchSize,
                              aicore_sim::Filled<optiling::SoftMaxTiling, tiling::SoftMaxTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set(softmax_tiling(rows_of(shape), columns_of(shape), typeSize));
}

inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC &platform, uint32_t inner, uint32_t outter,
                           uint32_t k, uint32_t typeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                           aicore_sim::Filled<optiling::TopkTiling, tiling::TopkTiling> tiling)
{
    using namespace aicore_sim;
    uint32_t bytes = call<uint32_t>({}, "adv.ranking.topk_bytes", inner, outter, typeSize,
                                    isInitIndex, mode, isLargest);
    tiling.set({bytes / 4});
    return inner % 32 == 0;
}

inline void UnPadTilingFunc(const ge::Shape &shape, uint32_t scratchSize, uint32_t typeSize,
                            aicore_sim::Filled<optiling::UnPadTiling, tiling::UnPadTiling> tiling)
{
    using namespace aicore_sim;
    tiling.set({rows_of(shape), columns_of(shape)});
}

}  // namespace AscendC
