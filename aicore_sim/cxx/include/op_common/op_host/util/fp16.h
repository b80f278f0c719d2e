// The host's float16, whose bits are in `val`.
#pragma once

#include "aicore_sim/runtime/bridge.h"

namespace Ops::Base {

struct fp16_t {
    uint16_t val = 0;

    fp16_t() = default;
    fp16_t(uint16_t bits) : val(bits) {}
    template <class T>
    fp16_t(const T &number) { *this = number; }
    template <class T>
    fp16_t &operator=(const T &number)
    {
        return val = __builtin_bit_cast(uint16_t, _Float16(double(number))), *this;
    }

    operator float() const { return __builtin_bit_cast(_Float16, val); }
    float toFloat() const { return *this; }
    double toDouble() const { return toFloat(); }
    int IsInf() const { return __builtin_isinf_sign(toFloat()); }
};

}  // namespace Ops::Base
