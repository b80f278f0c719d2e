// The integer helpers that the toolkit offers to kernels. A divisor of 0 leaves the value as it is.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

template <class T>
__aicore__ constexpr T CeilDiv(T value, T divisor) { return divisor ? (value + divisor - 1) / divisor : value; }
template <class T>
__aicore__ constexpr T FloorDiv(T value, T divisor) { return divisor ? value / divisor : value; }
template <class T>
__aicore__ constexpr T CeilAlign(T value, T unit) { return unit ? CeilDiv(value, unit) * unit : value; }
template <class T>
__aicore__ constexpr T FloorAlign(T value, T unit) { return unit ? value / unit * unit : value; }

}  // namespace Ops::Base
