// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/generated/structs.h"

namespace AscendC {

template <int countValue>
int64_t ScalarGetCountOfValue(uint64_t valueIn, AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "scalar_get_count_of_value", valueIn, countValue);
}

template <int countValue>
int64_t GetBitCount(uint64_t valueIn, AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "scalar_get_count_of_value", valueIn, countValue);
}

template <int countValue>
int64_t ScalarGetSFFValue(uint64_t valueIn, AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "scalar_get_sff_value", valueIn, countValue);
}

template <int countValue>
int64_t GetSFFValue(uint64_t valueIn, AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "scalar_get_sff_value", valueIn, countValue);
}

inline int64_t ScalarCountLeadingZero(uint64_t valueIn, AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "scalar_count_leading_zero", valueIn);
}

inline int64_t CountLeadingZero(uint64_t valueIn, AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "scalar_count_leading_zero", valueIn);
}

inline int64_t CountBitsCntSameAsSignBit(int64_t valueIn, AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "count_bits_cnt_same_as_sign_bit", valueIn);
}

template <template <class> class Kind, class T>
void DumpTensor(const Kind<T> &tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo &shapeInfo,
                AICORE_SIM_HERE)
{
    aicore_sim::call(here, "dump_tensor", tensor, desc, dumpSize, shapeInfo);
}

template <template <class> class Kind, class T>
void DumpTensor(const Kind<T> &tensor, uint32_t desc, uint32_t dumpSize, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "dump_tensor", tensor, desc, dumpSize);
}

template <template <class> class Kind, class T>
void DumpAccChkPoint(const Kind<T> &tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize,
                     AICORE_SIM_HERE)
{
    aicore_sim::call(here, "dump_acc_chk_point", tensor, index, countOff, dumpSize);
}

inline void PrintTimeStamp(uint32_t descId, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    #ifdef ASCENDC_TIME_STAMP_ON
    aicore_sim::call(here, "print_time_stamp", descId);
    #endif
}

inline void MetricsProfStart(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "metrics_prof_start");
}

inline void MetricsProfStop(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "metrics_prof_stop");
}

inline void CheckLocalMemoryIA(const CheckLocalMemoryIAParam &checkParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "check_local_memory_ia", checkParams);
}

inline int64_t GetProgramCounter(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_program_counter");
}

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_ctrl_spr", startBit, endBit);
}

template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_ctrl_spr", startBit, endBit, value);
}

template <AtomicDtype atomicType, AtomicOp atomicOp>
void SetStoreAtomicConfig(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_store_atomic_config", atomicType, atomicOp);
}

inline void GetStoreAtomicConfig(uint16_t &atomicType, uint16_t &atomicOp, AICORE_SIM_HERE)
{
    aicore_sim::unpack(aicore_sim::call<aicore_sim::Object>(here,
                                                            "get_store_atomic_config"), atomicType, atomicOp);
}

inline void ICachePreLoad(int64_t preFetchLen, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "icache_preload", preFetchLen);
}

inline int64_t GetICachePreloadStatus(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_icache_preload_status");
}

inline int64_t GetBlockIdx(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_block_idx");
}

inline int64_t GetBlockNum(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_block_num");
}

inline int64_t GetSubBlockIdx(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_sub_block_idx");
}

inline int64_t GetSubBlockNum(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_sub_block_num");
}

inline int64_t GetTaskRatio(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_task_ratio");
}

inline int64_t GetTaskRation(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_task_ratio");
}

inline int64_t GetSystemCycle(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_system_cycle");
}

inline void GetArchVersion(uint32_t &coreVersion, AICORE_SIM_HERE)
{
    coreVersion = aicore_sim::call<uint32_t>(here, "get_arch_version");
}

inline void InitSocState(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "init_soc_state");
}

inline void SetSysWorkspace(uint8_t *workspace, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_sys_workspace", aicore_sim::address(here, workspace));
}

inline void SetSysWorkSpace(uint8_t *workspace, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_sys_workspace", aicore_sim::address(here, workspace));
}

inline uint8_t *GetUserWorkspace(uint8_t *workspace, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    return call<uint8_t *>(here, "services.user_workspace", workspace);
}

inline void Trap(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "trap");
}

}  // namespace AscendC
