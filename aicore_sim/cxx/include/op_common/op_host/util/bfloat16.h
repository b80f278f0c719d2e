// The host's bfloat16, whose bits are in `value`.
#pragma once

#include "aicore_sim/runtime/bridge.h"

namespace Ops::Base {

struct bfloat16 {
    uint16_t value = 0;

    bfloat16() = default;
    template <class T>
    bfloat16(const T &number) : value(::bfloat16_t(float(number)).aicore_sim_bits) {}

    operator float() const { return __builtin_bit_cast(float, uint32_t{value} << 16); }
    bool IsZero() const { return float(*this) == 0; }
};

}  // namespace Ops::Base
