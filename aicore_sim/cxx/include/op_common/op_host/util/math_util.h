// The arithmetic that the vendor's operator repositories share among their host sides.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace aicore_sim {

// Both operands have one type, as in the toolkit, so that a project's own overloads for mixed
// operands are not made ambiguous.
template <class T>
using IfInteger = std::enable_if_t<std::is_integral_v<T>, T>;

}  // namespace aicore_sim

namespace Ops::Base {

// A divisor of 0 leaves a quotient as it was, and aligns to 0.
template <class T>
constexpr aicore_sim::IfInteger<T> FloorDiv(T value, T divisor) { return divisor ? value / divisor : value; }
template <class T>
constexpr aicore_sim::IfInteger<T> CeilDiv(T value, T divisor)
{
    return divisor ? value / divisor + (value % divisor && (value < 0) == (divisor < 0)) : value;
}
template <class T>
constexpr aicore_sim::IfInteger<T> FloorAlign(T value, T unit) { return Base::FloorDiv(value, unit) * unit; }
template <class T>
constexpr aicore_sim::IfInteger<T> CeilAlign(T value, T unit) { return Base::CeilDiv(value, unit) * unit; }

template <class T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b)
{
    return a == b || std::abs(a - b) <= std::numeric_limits<T>::epsilon();
}

}  // namespace Ops::Base
