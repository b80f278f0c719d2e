// The host's side of the library: the chip, tiling data, and the sizes of scratch space.
#pragma once

#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"
