// The types of the library's calls that Python has no need of: mostly template configurations.
#pragma once

#include "aicore_sim/generated/enums.h"
#include "aicore_sim/generated/global_tilings.h"
#include "aicore_sim/runtime/library_tilings.h"

namespace AscendC {

struct FixpipeConfig {
    CO2Layout format = CO2Layout::ROW_MAJOR;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
    FmodAlgo algo = {};
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0, oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

// The shape that a softmax is given, or else the constant one of its configuration.
template <class T, class Shape>
constexpr Shape aicore_sim_shape(const Shape &given, const SoftmaxConfig &config)
{
    if (given.srcM || !config.oriSrcM || !config.oriSrcK) return given;
    constexpr uint32_t lanes = 32 / sizeof(T);
    return {config.oriSrcM, (config.oriSrcK + lanes - 1) / lanes * lanes, config.oriSrcM, config.oriSrcK};
}

namespace Pattern::Reduce {
struct AR {
    static constexpr const char *aicore_sim_name = "AR";
};
struct RA {
    static constexpr const char *aicore_sim_name = "RA";
};
}  // namespace Pattern::Reduce

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = {};
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct LayerNormConfig {
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
struct WelfordUpdateConfig {
    bool isInplace = false;
};
struct WelfordFinalizeConfig {
    bool isCorrection = false;
};
inline constexpr LayerNormConfig LNCFG_NORM;
inline constexpr NormalizeConfig NLCFG_NORM;
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG;

// ND is the only format that the call has.
struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct AscendQuantConfig {
    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;

// The kernel's way to a tiling from the rows and columns alone.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t srcM, uint32_t srcK, uint32_t dataTypeSize1,
                                                     uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                     bool isUpdate = false, bool isBasicBlock = false,
                                                     bool isDataFormatNZ = false, bool isFlashOutputBrc = false)
{
    return aicore_sim::softmax_tiling(srcM, srcK, dataTypeSize2);
}

// Whether LoadData's 3D form sets the registers of the feature map and the pad value.
struct IsResetLoad3dConfig {
    bool isSetFMatrix = true, isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;
constexpr int32_t PAD_SIZE = 4;

struct LoadData2DParams;
using LoadData2dParams = LoadData2DParams;

enum DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

}  // namespace AscendC
