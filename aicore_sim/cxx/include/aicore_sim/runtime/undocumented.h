// Names that the manual leaves out, but that the vendor's own Cube operators use. Each has the
// meaning that those uses show.
#pragma once

#include "aicore_sim/generated/calls.h"

// Fetches the next instructions early. The instruction cache is not modelled.
#define PRELOAD(count)

#ifndef __clang__
using __bf16 = bfloat16_t;
#endif

// Copies tiling data to the stack.
inline void copy_data_align64(void *to, const void *from, size_t nbytes) { __builtin_memcpy(to, from, nbytes); }

enum pad_t { PAD_NONE };

namespace AscendC {

using TrueType = std::true_type;
using FalseType = std::false_type;

constexpr uint64_t RESERVED_WORKSPACE = 16 * 1024 * 1024;
constexpr uint16_t SYNC_AIC_FLAG = 11;  // the first of the flags that SyncAll uses
constexpr uint8_t UFMode2 = 2, UFMode3 = 3;  // values of unitFlag
constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 2, DROPOUT_MODE_BIT_MISALIGN = 4;

// Flags between a Cube core and its vector cores.
template <pipe_t pipe>
void NotifyEvent(uint16_t flagId, AICORE_SIM_HERE) { CrossCoreSetFlag<2, pipe>(flagId, here); }
template <pipe_t pipe = PIPE_S>
void WaitEvent(uint16_t flagId, AICORE_SIM_HERE) { CrossCoreWaitFlag<2, pipe>(flagId, here); }

// Our DropOut and Fixpipe keep no state that these would prepare.
template <class... Scratch>
void DropOutBitModeInit(const Scratch &...) {}
inline void SetNdParaImpl(uint64_t) {}

// Kernels only bring these into scope.
void InitDump();
struct ReduceLastND;

// The 950's element types, which shared code only compares with its own.
struct fp8_e8m0_t;
struct fp4x2_e2m1_t;
struct int2b_t;
struct uint1b_t;

}  // namespace AscendC
