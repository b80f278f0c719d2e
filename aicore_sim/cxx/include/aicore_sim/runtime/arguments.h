// The types of parameters that take an argument in more than one spelling, and addresses.
#pragma once

#include "aicore_sim/runtime/tensor.h"

namespace aicore_sim {

// Either spelling of a mask: a number of lanes, or two words of bits.
struct Mask {
    const uint64_t *words = nullptr;
    int64_t lanes = 0;

    Mask(const uint64_t *words) : words(words) {}
    template <class I, class = decltype(static_cast<int64_t>(std::declval<I>()))>
    Mask(const I &lanes) : lanes(static_cast<int64_t>(lanes)) {}
    Object aicore_sim_object() const { return words ? to_python(span(words, 2)) : to_python(lanes); }
};

// A count that may be left out, and is then the source's size.
struct OptionalCount {
    bool given = false;
    int64_t value = 0;

    OptionalCount() = default;
    template <class I, class = std::enable_if_t<std::is_convertible_v<I, int64_t>>>
    OptionalCount(const I &count) : given(true), value(static_cast<int64_t>(count)) {}
    Object aicore_sim_object() const { return given ? to_python(value) : to_python(nullptr); }
};

// The GlobalAddress that a pointer stands for.
template <class T>
Object address(Here here, T *pointer) { return call<Object>(here, "services.address", pointer, type<T>()); }

}  // namespace aicore_sim
