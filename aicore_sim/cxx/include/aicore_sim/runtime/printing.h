// printf, for kernels and for the host code beside them.
#pragma once

#include <stdio.h>

#include "aicore_sim/runtime/bridge.h"

namespace aicore_sim {

template <class T>
auto as_printed(const T &value)
{
    if constexpr (is_real<T>) {
        return static_cast<double>(value);
    } else {
        return value;
    }
}

}  // namespace aicore_sim

namespace AscendC {

// Host code that opens the namespace finds this one too.
template <class... A>
int printf(const char *format, const A &...values)
{
    if (aicore_sim::in_kernel()) {
        return aicore_sim::call({}, "printf", format, values...), 0;
    }
    return ::printf(format, aicore_sim::as_printed(values)...);
}
template <class... A>
void PRINTF(const char *format, const A &...values) { AscendC::printf(format, values...); }

}  // namespace AscendC
