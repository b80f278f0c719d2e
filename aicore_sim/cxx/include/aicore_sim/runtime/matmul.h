// The names of the Matmul library, so that a source may include its headers and declare its types.
// They have no methods: a call of one is reported as not simulated.
#pragma once

#include "kernel_operator.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

struct MatmulConfig {};

template <class... Options>
constexpr MatmulConfig GetNormalConfig(Options...) { return {}; }
template <class... Options>
constexpr MatmulConfig GetMDLConfig(Options...) { return {}; }
template <class... Options>
constexpr MatmulConfig GetSpecialMDLConfig(Options...) { return {}; }
template <class... Options>
constexpr MatmulConfig GetBasicConfig(Options...) { return {}; }
template <class... Options>
constexpr MatmulConfig GetIBShareNormConfig(Options...) { return {}; }

constexpr MatmulConfig CFG_NORM, CFG_MDL, CFG_IBSHARE_NORM;

namespace AscendC {

using ::CubeFormat, ::LayoutMode, ::MatmulConfig;

template <TPosition position, CubeFormat form, class Element, bool transposed = false,
          LayoutMode order = LayoutMode::NONE, bool shared = false>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = position;
    static constexpr CubeFormat format = form;
    static constexpr LayoutMode layout = order;
    static constexpr bool isTrans = transposed, ibShare = shared;
};

template <class A, class B, class C, class Bias = C, const auto &config = CFG_NORM, class... Rest>
class Matmul {};

template <class A, class B, class C, class Bias = C, const auto &config = CFG_NORM, class... Rest>
class MatmulImpl {};

}  // namespace AscendC

namespace matmul {
using AscendC::Matmul, AscendC::MatmulImpl, AscendC::MatmulType;
}

#define REGIST_MATMUL_OBJ(...) ::aicore_sim::not_simulated(::aicore_sim::Here::now(), "Matmul")
