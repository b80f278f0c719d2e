// Type traits. Those of AscendC::Std are the standard library's.
#pragma once

#include <tuple>

#include "aicore_sim/runtime/types.h"

namespace AscendC::Std {

using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::add_const, std::add_const_t;
using std::add_cv, std::add_cv_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t;
using std::add_pointer, std::add_pointer_t;
using std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::add_volatile, std::add_volatile_t;
using std::conditional, std::conditional_t;
using std::enable_if, std::enable_if_t;
using std::remove_const, std::remove_const_t;
using std::remove_cv, std::remove_cv_t;
using std::remove_pointer, std::remove_pointer_t;
using std::remove_reference, std::remove_reference_t;
using std::remove_volatile, std::remove_volatile_t;
using std::is_array, std::is_array_v;
using std::is_base_of, std::is_base_of_v;
using std::is_const, std::is_const_v;
using std::is_convertible, std::is_convertible_v;
using std::is_integral, std::is_integral_v;
using std::is_pointer, std::is_pointer_v;
using std::is_reference, std::is_reference_v;
using std::is_same, std::is_same_v;
using std::is_void, std::is_void_v;
using std::index_sequence, std::make_index_sequence;
using std::forward, std::move;
using std::forward_as_tuple, std::get, std::make_tuple, std::tie;
using std::tuple, std::tuple_element, std::tuple_size, std::tuple_size_v;

template <class T>
struct is_tuple : false_type {};
template <class... T>
struct is_tuple<tuple<T...>> : true_type {};
template <class T>
constexpr bool is_tuple_v = is_tuple<T>::value;

template <size_t value>
using Int = integral_constant<size_t, value>;

// The standard library leaves out half.
template <class T>
struct is_floating_point
    : bool_constant<std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, half>> {};
template <class T>
constexpr bool is_floating_point_v = is_floating_point<T>::value;

}  // namespace AscendC::Std

namespace AscendC {

template <bool condition, class Then, class Else>
struct Conditional : std::conditional<condition, Then, Else> {};

template <class T>
struct SizeOfBits
    : std::integral_constant<size_t, std::is_same_v<std::remove_cv_t<T>, int4b_t> ? 4 : 8 * sizeof(T)> {};

template <class T>
using PrimT = aicore_sim::Scalar<T>;

}  // namespace AscendC
