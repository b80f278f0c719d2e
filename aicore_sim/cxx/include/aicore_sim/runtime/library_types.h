// The types of the library's calls that Python has no need of: mostly template configurations.
#pragma once

#include "aicore_sim/runtime/library_tilings.h"

using AscendC::tiling::LayerNormTiling;
using AscendC::tiling::LogSoftMaxTiling;
using AscendC::tiling::PadTiling;
using AscendC::tiling::RmsNormTiling;
using AscendC::tiling::SoftMaxTiling;
using AscendC::tiling::UnPadTiling;

namespace AscendC {

using tiling::LayerNormTiling;
using tiling::LogSoftMaxTiling;
using tiling::PadTiling;
using tiling::RmsNormTiling;
using tiling::SoftMaxTiling;
using tiling::UnPadTiling;

// The first algorithm of each is that of Atlas A2.
#define AICORE_SIM_ALGORITHMS(name, ...)    \
    enum class name##Algo { __VA_ARGS__ };  \
    struct name##Config {                   \
        name##Algo algo = {};               \
    };
AICORE_SIM_ALGORITHMS(Atan, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
AICORE_SIM_ALGORITHMS(Cos, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
AICORE_SIM_ALGORITHMS(Erf, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
AICORE_SIM_ALGORITHMS(Power, INTRINSIC, DOUBLE_FLOAT_TECH)
AICORE_SIM_ALGORITHMS(Sin, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
AICORE_SIM_ALGORITHMS(Tanh, INTRINSIC, SUBSECTION_COMPENSATION)
#undef AICORE_SIM_ALGORITHMS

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

enum DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

}  // namespace AscendC
