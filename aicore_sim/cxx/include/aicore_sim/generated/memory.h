// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/generated/structs.h"

namespace AscendC {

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

template <MemDsbT arg0>
void DataSyncBarrier(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "data_sync_barrier", arg0);
}

template <class T>
T ReadGmByPassDCache(T *addr, AICORE_SIM_HERE)
{
    return aicore_sim::call<T>(here, "read_gm_by_pass_dcache", aicore_sim::address(here, addr));
}

template <class T>
void WriteGmByPassDCache(T *addr, aicore_sim::Scalar<T> value, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "write_gm_by_pass_dcache", aicore_sim::address(here, addr), value);
}

}  // namespace AscendC
