// The names with which a kernel writes its own modules for a MatmulPolicy. They let such a source
// compile, so that its other tiling keys run. A Matmul with such a policy is refused when it is used.
#pragma once

#include <type_traits>

namespace aicore_sim {

#define AICORE_SIM_MODULES(X)                                                                              \
    X(Context) X(Scheduler) X(MLoop) X(NLoop) X(KLoop) X(BatchLoop) X(BatchScheduler) X(MmadCompute)       \
    X(CopyCubeInA) X(CopyCubeInB) X(BatchCopyCubeInA) X(BatchCopyCubeInB) X(CubeInBufferA) X(CubeInBufferB) \
    X(LoadToA2) X(LoadToB2) X(TBufPoolL0) X(CopyBiasIn) X(LoadBias2C2) X(BiasScheduler) X(CopyCubeOut)     \
    X(CubeOutBuffer)
#define AICORE_SIM_OURS(name) using name = Modules;
#define AICORE_SIM_IS_REPLACED(name) || !std::is_same_v<typename Policy::name, Modules>

// The base of the library's policies. One of a kernel's that only derives from them is as good.
struct Modules {
    AICORE_SIM_MODULES(AICORE_SIM_OURS)
};
template <class Policy>
constexpr bool replaces_a_module = false AICORE_SIM_MODULES(AICORE_SIM_IS_REPLACED);

// Nothing is known of a module until its template is instantiated, which never happens.
template <class Impl>
typename Impl::aicore_sim_module *module_of();

}  // namespace aicore_sim

#define MATMUL_USE_MODULE(name) static_assert(true)
#define MATMUL_USE_MODULE_ON(name, ...) static_assert(true)
#define MATMUL_MODULE(name) ::aicore_sim::module_of<IMPL>()

namespace AscendC {

enum class InputTypeTag { A, B, C };

template <class Operand, class Element>
struct MatmulInputAType;
template <class Operand, class Element>
struct MatmulInputBType;

}  // namespace AscendC
