// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/runtime/bridge.h"

namespace AscendC {

AICORE_SIM_ENUM(enum class, DataFormat, "DataFormat", ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0,
                FRACTAL_Z_3D)

AICORE_SIM_ENUM(enum class, TopKMode, "TopKMode", TOPK_NORMAL, TOPK_NSMALL)

}  // namespace AscendC
