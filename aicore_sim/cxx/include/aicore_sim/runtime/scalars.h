// Arithmetic on scalars, which runs as native code.
#pragma once

#include "aicore_sim/runtime/tensor.h"

namespace aicore_sim {

template <class T>
struct NumberOf : std::enable_if<std::is_arithmetic_v<T> || std::is_enum_v<T> || is_real<T>, T> {};
template <class T>
struct NumberOf<Element<T>> : NumberOf<T> {};

// The type of a numeric argument. `Rest` must be empty: a function that ends in such a pack yields
// to any other of its name, be it the standard library's or the user's own.
template <class T, class... Rest>
using Number = std::enable_if_t<sizeof...(Rest) == 0, typename NumberOf<std::remove_cv_t<T>>::type>;

template <class T, class U, class... Rest>
using Common = std::common_type_t<Number<T, Rest...>, Number<U>>;

}  // namespace aicore_sim

template <class T, class U, class... Rest>
constexpr aicore_sim::Common<T, U, Rest...> min(T a, U b, Rest...)
{
    aicore_sim::Common<T, U> first = a, second = b;
    return second < first ? second : first;
}

template <class T, class U, class... Rest>
constexpr aicore_sim::Common<T, U, Rest...> max(T a, U b, Rest...)
{
    aicore_sim::Common<T, U> first = a, second = b;
    return first < second ? second : first;
}

template <class T, class... Rest>
constexpr aicore_sim::Number<T, Rest...> abs(T value, Rest...)
{
    aicore_sim::Number<T> number = value;
    return number <= 0 ? decltype(number)(0 - number) : number;
}

template <class T, class... Rest, class N = aicore_sim::Number<T, Rest...>>
std::conditional_t<aicore_sim::is_real<N>, N, double> sqrt(T value, Rest...)
{
    return __builtin_sqrt(static_cast<double>(N(value)));
}

namespace AscendC {

using ::abs;
using ::max;
using ::min;
using ::sqrt;

namespace Std {

using ::abs;
using ::max;
using ::min;
using ::sqrt;

}  // namespace Std

template <class T>
uint64_t GetScalarBitcodeValue(T value)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

// Templates, so that a kernel's own function of the same name and types is preferred.
template <class = void>
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
template <class = void>
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
template <class = void>
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
template <class = void>
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b ? (a + b - 1) / b : 0; }

}  // namespace AscendC
