// Flags, barriers, synchronisation between cores, and the scalar cache.
#pragma once

#include "aicore_sim/tensor.h"

namespace AscendC {

AICORE_SIM_ENUM(enum class, CacheLine, "CacheLine", SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE)
AICORE_SIM_ENUM(enum class, DcciDst, "DcciDst", CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC)
AICORE_SIM_ENUM(enum class, MemDsbT, "MemDsbT", ALL, DDR, UB, SEQ)

template <HardEvent event>
void SetFlag(int32_t eventID, AICORE_SIM_HERE) { aicore_sim::call(here, "set_flag", event, eventID); }
template <HardEvent event>
void WaitFlag(int32_t eventID, AICORE_SIM_HERE) { aicore_sim::call(here, "wait_flag", event, eventID); }
template <pipe_t pipe>
void PipeBarrier(AICORE_SIM_HERE) { aicore_sim::call(here, "pipe_barrier", pipe); }
template <MemDsbT arg0>
void DataSyncBarrier(AICORE_SIM_HERE) { aicore_sim::call(here, "data_sync_barrier", arg0); }

// These act only inside a SuperKernel, which fuses launches. Each launch here stands alone.
template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
void SetNextTaskStart() {}
template <bool FORCE = false>
void WaitPreTaskEnd() {}

template <bool isAIVOnly = true>
void SyncAll(AICORE_SIM_HERE) { aicore_sim::call(here, "sync_all"); }
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t> &gm, const LocalTensor<int32_t> &ub, int32_t usedCores = 0,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sync_all", gm, ub, usedCores);
}

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t> &gm, const LocalTensor<int32_t> &ub, int32_t blockIdx,
           int32_t eventID, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "ib_set", gm, ub, blockIdx, eventID);
}
template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t> &gm, const LocalTensor<int32_t> &ub, int32_t blockIdx,
            int32_t eventID, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "ib_wait", gm, ub, blockIdx, eventID);
}

inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t> &gm, const LocalTensor<int32_t> &ub,
                                          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "init_determine_compute_workspace", gm, ub);
}
inline void WaitPreBlock(const GlobalTensor<int32_t> &gm, const LocalTensor<int32_t> &ub, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "wait_pre_block", gm, ub);
}
inline void NotifyNextBlock(const GlobalTensor<int32_t> &gm, const LocalTensor<int32_t> &ub, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "notify_next_block", gm, ub);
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

template <class T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_ALL,
          template <class> class Kind>
void DataCacheCleanAndInvalid(const Kind<T> &dst, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_cache_clean_and_invalid", entireType, dcciDst, dst);
}
template <class T>
void DataCachePreload(const GlobalTensor<uint64_t> &src, T cacheOffset, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_cache_preload", src, cacheOffset);
}

template <class T>
T ReadGmByPassDCache(T *addr, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    return call<T>(here, "read_gm_by_pass_dcache", call<Object>(here, "services.address", addr, type<T>()));
}
template <class T>
void WriteGmByPassDCache(T *addr, aicore_sim::Scalar<T> value, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    call(here, "write_gm_by_pass_dcache", call<Object>(here, "services.address", addr, type<T>()), value);
}

}  // namespace AscendC

// The compiler's intrinsics, which name a flag by its two pipes.
inline void pipe_barrier(pipe_t pipe, AICORE_SIM_HERE) { aicore_sim::call(here, "pipe_barrier", pipe); }

inline void set_flag(pipe_t source, pipe_t target, int32_t id, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    call(here, "set_flag", call<Object>(here, "services.event", source, target), id);
}

inline void wait_flag(pipe_t source, pipe_t target, int32_t id, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    call(here, "wait_flag", call<Object>(here, "services.event", source, target), id);
}

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

inline void dcci(const volatile void *address, int entire, int target = CACHELINE_ALL, AICORE_SIM_HERE)
{
    using namespace AscendC;
    GlobalTensor<uint8_t> line;
    line.SetGlobalBuffer((const uint8_t *)address, 0, here);
    aicore_sim::call(here, "data_cache_clean_and_invalid", CacheLine(entire), DcciDst(target), line);
}

namespace AscendC {

template <pipe_t src, pipe_t dst>
struct TQueSync {
    void SetFlag(TEventID id, AICORE_SIM_HERE) { set_flag(src, dst, id, here); }
    void WaitFlag(TEventID id, AICORE_SIM_HERE) { wait_flag(src, dst, id, here); }
};

}  // namespace AscendC
