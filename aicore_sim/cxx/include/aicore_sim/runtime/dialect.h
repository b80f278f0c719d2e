// What the Ascend C compiler knows without any #include. It precedes every source.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Each qualifier expands to itself, so that the front end finds it in the preprocessed text.
// The compiler proper is told to ignore them.
#define __aicore__ __aicore__
#define __host__ __host__
#define __host_aicore__ __host_aicore__
#define __vector__ __vector__
#define __cube__ __cube__
#define __mix__(...) __mix__(__VA_ARGS__)
#define __schedmode__(...) __schedmode__(__VA_ARGS__)
#define __gm__ __gm__
#define __ubuf__ __ubuf__
#define __cbuf__ __cbuf__
#define __ca__ __ca__
#define __cb__ __cb__
#define __cc__ __cc__
#define __fbuf__ __fbuf__
#define __kfc_workspace__ __kfc_workspace__
#define __BLOCK_LOCAL__ __BLOCK_LOCAL__

// These build definitions say which parameter of every entry is its workspace, counted from the end.
#if defined(HAVE_WORKSPACE) && defined(HAVE_TILING)
#define __global__ __global__ __have_workspace__(2)
#elif defined(HAVE_WORKSPACE)
#define __global__ __global__ __have_workspace__(1)
#else
#define __global__ __global__
#endif

#define __inline__ inline
#define __forceinline__ inline

// Hints for the compiler's automatic synchronisation, which here sees every access anyway.
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __sync_alias__
#define __sync_noalias__

// A macro, since `const GM_ADDR` must make the bytes constant rather than the pointer.
#define GM_ADDR __gm__ uint8_t *

// Makes a constant of a struct's bytes, as ahead-of-time tilings do.
template <class T>
constexpr T convert_from_bytes(const uint8_t *bytes)
{
    struct {
        uint8_t bytes[sizeof(T)];
    } copy{};
    for (size_t i = 0; i < sizeof(T); ++i) {
        copy.bytes[i] = bytes[i];
    }
    return __builtin_bit_cast(T, copy);
}

#include "aicore_sim/runtime/bridge.h"
#include "aicore_sim/runtime/launch.h"
#include "aicore_sim/runtime/modulus.h"
#include "aicore_sim/runtime/raw.h"
