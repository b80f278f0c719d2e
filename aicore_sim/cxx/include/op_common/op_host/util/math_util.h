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

// Only declared, since what they do is not documented. A call is reported as not simulated.
struct SplitResult {
    int32_t splitCount = 0;
    int64_t splitFactor = 0, splitTailFactor = 0;
};
bool SplitIntoEqualByParts(int64_t length, int32_t parts, SplitResult &result);
bool SplitIntoEqualByFactor(int64_t length, int32_t factor, SplitResult &result);
uint64_t LastPow2(uint64_t value);
uint32_t MurmurHash(const void *bytes, uint32_t count, uint32_t seed = 271828);

}  // namespace Ops::Base
