// Short ways to ask about the chip. Each takes a context, and the chip is the run's whichever it is.
#pragma once

#include "exe_graph/runtime/context.h"
#include "op_common/log/log.h"

namespace Ops::Base {

#define AICORE_SIM_QUERY(name, answer) \
    template <class Context>           \
    uint32_t name(const Context *) { return answer; }
AICORE_SIM_QUERY(GetAivCoreNum, platform_ascendc::PlatformAscendC(nullptr).GetCoreNumAiv())
AICORE_SIM_QUERY(GetAicCoreNum, platform_ascendc::PlatformAscendC(nullptr).GetCoreNumAic())
AICORE_SIM_QUERY(GetWorkspaceSize, platform_ascendc::PlatformAscendC(nullptr).GetLibApiWorkSpaceSize())
AICORE_SIM_QUERY(GetUbSize, aicore_sim::memory_size(platform_ascendc::CoreMemType::UB))
AICORE_SIM_QUERY(GetUbBlockSize, aicore_sim::platform_number("AICoreSpec", "ubblock_size"))
// The toolkit gives the same answers to these on every chip.
AICORE_SIM_QUERY(GetVRegSize, 256)
AICORE_SIM_QUERY(GetCacheLineSize, 256)
AICORE_SIM_QUERY(GetSectorCacheLineSize, 128)
AICORE_SIM_QUERY(GetNddmaDcacheSize, 8192)
AICORE_SIM_QUERY(GetSimtMaxThreadNum, 2048)
AICORE_SIM_QUERY(GetSimtMaxDCacheSize, 128 * 1024)
#undef AICORE_SIM_QUERY

}  // namespace Ops::Base
