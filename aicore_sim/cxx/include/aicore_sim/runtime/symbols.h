// Calls on whole tensors, written as `dst = a + b` or `mask = a < b`.
#pragma once

#include "aicore_sim/runtime/tensor.h"

namespace aicore_sim {

// An operator cannot have a default argument, so its right side notes the line as it is converted.
template <class T>
struct RightSide {
    using Type = RightSide;

    AscendC::LocalTensor<T> tensor;
    Here here;

    RightSide(const AscendC::LocalTensor<T> &tensor, AICORE_SIM_HERE) : tensor(tensor), here(here) {}
};

}  // namespace aicore_sim

namespace AscendC {

#define AICORE_SIM_SYMBOL(symbol, python, ...)                                              \
    template <class T>                                                                      \
    auto operator symbol(const LocalTensor<T> &a, typename aicore_sim::RightSide<T>::Type b) \
    {                                                                                       \
        return aicore_sim::Pending{[=](const auto &dst) {                                   \
            aicore_sim::call(b.here, python, dst, a, b.tensor, __VA_ARGS__);                \
        }};                                                                                 \
    }

AICORE_SIM_SYMBOL(+, "add", dst.GetSize(b.here))
AICORE_SIM_SYMBOL(-, "sub", dst.GetSize(b.here))
AICORE_SIM_SYMBOL(*, "mul", dst.GetSize(b.here))
AICORE_SIM_SYMBOL(/, "div", dst.GetSize(b.here))
AICORE_SIM_SYMBOL(&, "bitwise_and", dst.GetSize(b.here))
AICORE_SIM_SYMBOL(|, "bitwise_or", dst.GetSize(b.here))
AICORE_SIM_SYMBOL(<, "compare", CMPMODE::LT, a.GetSize(b.here))
AICORE_SIM_SYMBOL(>, "compare", CMPMODE::GT, a.GetSize(b.here))
AICORE_SIM_SYMBOL(<=, "compare", CMPMODE::LE, a.GetSize(b.here))
AICORE_SIM_SYMBOL(>=, "compare", CMPMODE::GE, a.GetSize(b.here))
AICORE_SIM_SYMBOL(==, "compare", CMPMODE::EQ, a.GetSize(b.here))
AICORE_SIM_SYMBOL(!=, "compare", CMPMODE::NE, a.GetSize(b.here))
#undef AICORE_SIM_SYMBOL

}  // namespace AscendC
