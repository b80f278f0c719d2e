// The host's side of the library: its tilings, and the sizes of its scratch space. The sizes are
// those that the simulated calls use, which differ from a card's.
#pragma once

#ifdef DT_FLOAT  // an operator's kernel, in which the names of the types are macros
#include "kernel_operator.h"
#else

#include <iostream>  // programs count on it

#include "aicore_sim/generated/host.h"
#include "aicore_sim/host/matmul_tiling.h"
#include "aicore_sim/runtime/units.h"

// The host functions that belong to no call of the library.
namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC &platform, uint32_t elemCount,
                                 uint32_t typeSize)
{
    return 0;
}
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC &platform, uint32_t elemCount,
                               uint32_t typeSize)
{
    return aicore_sim::scratch("Sort", {elemCount}, typeSize).most;
}
inline void GetSortMaxMinTmpSize(const ge::Shape &shape, ge::DataType valueType, ge::DataType indexType,
                                 bool isReuseSource, const SortConfig &config, uint32_t &maxValue,
                                 uint32_t &minValue)
{
    aicore_sim::scratch("Sort", shape.GetDims(), 4).into(maxValue, minValue);
}

}  // namespace AscendC

#endif
