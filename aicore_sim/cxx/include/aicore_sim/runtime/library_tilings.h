// The library's types that both the kernel and the host name.
#pragma once

#include "aicore_sim/generated/host_enums.h"
#include "aicore_sim/generated/tilings.h"

namespace AscendC {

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

enum class ReducePattern : uint32_t {
    AR, RA, R, ARA, ARAR, ARARA, ARARAR, ARARARA, ARARARAR, ARARARARA,
    RAR, RARA, RARAR, RARARA, RARARAR, RARARARA,
};

struct TransDataConfig {
    DataFormat srcFormat;
    DataFormat dstFormat;
};

// Only the 950 sorts by a configuration, but host code for every chip names it.
enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
};

}  // namespace AscendC

namespace aicore_sim {

// All the rows in one piece.
constexpr AscendC::tiling::SoftMaxTiling softmax_tiling(uint32_t m, uint32_t k, uint32_t typeSize)
{
    uint32_t block = typeSize ? 32 / typeSize : 0;
    return {m, k, m * k, m, block, m * block, m, k, m * k, m, block, m * block, 1};
}

}  // namespace aicore_sim
