// The names of the Matmul library, so that a source may include its headers and declare its types.
// They have no methods: a call of one is reported as not simulated.
#pragma once

#include "aicore_sim/runtime/matmul_config.h"

namespace AscendC {

template <class A, class B, class C, class Bias = C, const auto &config = CFG_NORM, class... Rest>
class Matmul {};

template <class A, class B, class C, class Bias = C, const auto &config = CFG_NORM, class... Rest>
class MatmulImpl {};

}  // namespace AscendC

#define REGIST_MATMUL_OBJ(...) ::aicore_sim::not_simulated(::aicore_sim::Here::now(), "Matmul")
