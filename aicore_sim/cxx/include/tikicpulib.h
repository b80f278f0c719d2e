// The vendor's CPU debugging library. A kernel that it launches is simulated like any other.
#pragma once

#include "acl/acl.h"
#include "kernel_operator.h"
#include "securec.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

inline void *GmAlloc(size_t size, AICORE_SIM_HERE)
{
    return aicore_sim::call<void *>(here, "services.malloc", size);
}
inline void GmFree(void *pointer, AICORE_SIM_HERE) { aicore_sim::call(here, "services.free", pointer); }
inline void SetKernelMode(KernelMode) {}

}  // namespace AscendC

#define ICPU_RUN_KF(kernel, blocks, ...) kernel<<<blocks>>>(__VA_ARGS__)
