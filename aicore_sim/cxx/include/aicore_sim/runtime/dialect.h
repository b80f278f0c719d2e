// What the Ascend C compiler knows without any #include. It precedes every source.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The rewriter finds the entries by this word, and removes it.
#define __global__ aicore_sim_global
#define __aicore__
#define __vector__
#define __cube__
#define __mix__(cubes, vectors)
#define __host__
#define __host_aicore__
#define __gm__
#define __ubuf__
#define __inline__ inline
#define __forceinline__ inline
#define __schedmode__(mode)

// A macro, since `const GM_ADDR` must make the bytes constant rather than the pointer.
#define GM_ADDR __gm__ uint8_t *

#include "aicore_sim/runtime/bridge.h"
#include "aicore_sim/runtime/launch.h"
