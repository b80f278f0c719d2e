// The sizes that host code and kernels both use. Each side deduces types from its own.
#pragma once

#include <stdint.h>

namespace AscendC {

#ifdef __CCE_AICORE__
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
#else
constexpr uint32_t ONE_BLK_SIZE = 32, BLOCK_CUBE = 16;
#endif

}  // namespace AscendC
