// The library's plain tiling structs. A host gets only those, since the kernel's names, such as
// AscendC::Shape, would clash with its own.
#pragma once

#ifdef __CCE_AICORE__
#include "kernel_operator.h"
#else
#include "aicore_sim/generated/global_tilings.h"
#endif
