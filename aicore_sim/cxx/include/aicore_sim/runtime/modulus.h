// Lets a kernel survive `a % 0`. Kernels that work on a card compute such remainders and then
// discard them, but this processor would trap.
#pragma once

#include "aicore_sim/runtime/bridge.h"

namespace aicore_sim {

// `a % b` is rewritten as `a % Modulus() ->* b`, since that operator takes exactly the operand
// that `%` would.
struct Modulus {
    Here here;

    constexpr explicit Modulus(AICORE_SIM_HERE) : here(here) {}

    template <class T, class = std::enable_if_t<std::is_integral_v<T>>>
    constexpr auto operator->*(T divisor) const -> decltype(+divisor)
    {
        if (divisor != 0 || !in_kernel()) {
            return divisor;
        }
        call(here, "services.remainder_by_zero");
        return std::make_unsigned_t<decltype(+divisor)>(-1) >> 1;  // so large that `a` remains
    }

    template <class T, class = std::enable_if_t<!std::is_integral_v<std::decay_t<T>>>>
    constexpr T &&operator->*(T &&divisor) const { return static_cast<T &&>(divisor); }
};

}  // namespace aicore_sim
