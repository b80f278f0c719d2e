// What the host tells the kernel. The kernel's own struct is generated from this.
#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ScaledAddTiling)
TILING_DATA_FIELD_DEF(uint64_t, length);  // elements in each tensor
TILING_DATA_FIELD_DEF(uint64_t, share);   // elements for each core; the last gets what is left
TILING_DATA_FIELD_DEF(uint32_t, tile);    // elements in each buffer
TILING_DATA_FIELD_DEF(float, alpha);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ScaledAdd, ScaledAddTiling)

}  // namespace optiling
