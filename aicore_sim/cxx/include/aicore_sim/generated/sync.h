// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/generated/structs.h"

namespace AscendC {

template <bool isAivOnly = true>
void SyncAll(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sync_all", nullptr, nullptr, aicore_sim::keyword("is_aiv_only", isAivOnly));
}

template <bool isAivOnly = true>
void SyncAll(const GlobalTensor<int32_t> &gmWorkspace, const LocalTensor<int32_t> &ubWorkspace,
             int32_t usedCores = 0, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sync_all", gmWorkspace, ubWorkspace, usedCores);
}

template <bool isAivOnly = true>
void IBSet(const GlobalTensor<int32_t> &gmWorkspace, const LocalTensor<int32_t> &ubWorkspace,
           int32_t blockIdx, int32_t eventId, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "ib_set", gmWorkspace, ubWorkspace, blockIdx, eventId);
}

template <bool isAivOnly = true>
void IBWait(const GlobalTensor<int32_t> &gmWorkspace, const LocalTensor<int32_t> &ubWorkspace,
            int32_t blockIdx, int32_t eventId, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "ib_wait", gmWorkspace, ubWorkspace, blockIdx, eventId);
}

inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t> &gmWorkspace,
                                          const LocalTensor<int32_t> &ubWorkspace, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "init_determine_compute_workspace", gmWorkspace, ubWorkspace);
}

inline void WaitPreBlock(const GlobalTensor<int32_t> &gmWorkspace, const LocalTensor<int32_t> &ubWorkspace,
                         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "wait_pre_block", gmWorkspace, ubWorkspace);
}

inline void NotifyNextBlock(const GlobalTensor<int32_t> &gmWorkspace, const LocalTensor<int32_t> &ubWorkspace,
                            AICORE_SIM_HERE)
{
    aicore_sim::call(here, "notify_next_block", gmWorkspace, ubWorkspace);
}

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "cross_core_set_flag", flagId, modeId, pipe);
}

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "cross_core_wait_flag", flagId, modeId, pipe);
}

template <HardEvent event>
void SetFlag(int32_t eventId, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_flag", event, eventId);
}

template <HardEvent event>
void WaitFlag(int32_t eventId, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "wait_flag", event, eventId);
}

template <pipe_t pipe>
void PipeBarrier(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "pipe_barrier", pipe);
}

}  // namespace AscendC
