// What a kernel can ask about its launch, and printing.
#pragma once

#include <stdio.h>

#include "aicore_sim/tensor.h"

inline int64_t get_block_idx() { return aicore_sim::call<int64_t>({}, "get_block_idx"); }
inline int64_t get_block_num() { return aicore_sim::call<int64_t>({}, "get_block_num"); }

namespace aicore_sim {

template <class T>
auto as_printed(const T &value)
{
    if constexpr (is_real<T>) {
        return static_cast<double>(value);
    } else {
        return value;
    }
}

}  // namespace aicore_sim

namespace AscendC {

inline int64_t GetBlockIdx(AICORE_SIM_HERE) { return aicore_sim::call<int64_t>(here, "get_block_idx"); }
inline int64_t GetBlockNum(AICORE_SIM_HERE) { return aicore_sim::call<int64_t>(here, "get_block_num"); }
inline int64_t GetSubBlockIdx() { return aicore_sim::call<int64_t>({}, "get_sub_block_idx"); }
inline int64_t GetSubBlockNum() { return aicore_sim::call<int64_t>({}, "get_sub_block_num"); }
inline int64_t GetTaskRatio() { return aicore_sim::call<int64_t>({}, "get_task_ratio"); }
inline int64_t GetTaskRation() { return GetTaskRatio(); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
inline int64_t GetSystemCycle(AICORE_SIM_HERE) { return aicore_sim::call<int64_t>(here, "get_system_cycle"); }
inline void InitSocState(AICORE_SIM_HERE) { aicore_sim::call(here, "init_soc_state"); }
inline void Trap(AICORE_SIM_HERE) { aicore_sim::call(here, "trap"); }

inline void SetSysWorkspace(GM_ADDR workspace, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    call(here, "set_sys_workspace", call<Object>(here, "services.address", workspace, type<uint8_t>()));
}
inline void SetSysWorkSpace(GM_ADDR workspace, AICORE_SIM_HERE) { SetSysWorkspace(workspace, here); }

inline GM_ADDR GetUserWorkspace(GM_ADDR workspace, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    Object given = call<Object>(here, "services.address", workspace, type<uint8_t>());
    return workspace
               ? call<GM_ADDR>(here, "services.pointer", call<Object>(here, "get_user_workspace", given))
               : nullptr;
}

// Host code that opens the namespace finds this one too.
template <class... A>
int printf(const char *format, const A &...values)
{
    if (aicore_sim::in_kernel()) {
        return aicore_sim::call({}, "printf", format, values...), 0;
    }
    return ::printf(format, aicore_sim::as_printed(values)...);
}
template <class... A>
void PRINTF(const char *format, const A &...values) { AscendC::printf(format, values...); }

template <template <class> class Kind, class T>
void DumpTensor(const Kind<T> &tensor, uint32_t desc, uint32_t dumpSize, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "dump_tensor", tensor, desc, dumpSize);
}
template <template <class> class Kind, class T>
void DumpTensor(const Kind<T> &tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo &shape,
                AICORE_SIM_HERE)
{
    aicore_sim::call(here, "dump_tensor", tensor, desc, dumpSize, shape);
}
template <template <class> class Kind, class T>
void DumpAccChkPoint(const Kind<T> &tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize,
                     AICORE_SIM_HERE)
{
    aicore_sim::call(here, "dump_acc_chk_point", tensor, index, countOff, dumpSize);
}

}  // namespace AscendC

inline GM_ADDR GetSysWorkSpacePtr(AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    return call<GM_ADDR>(here, "services.pointer", call<Object>(here, "get_sys_workspace"));
}

#define ascendc_assert(condition, ...) ((condition) ? void() : AscendC::Trap())
