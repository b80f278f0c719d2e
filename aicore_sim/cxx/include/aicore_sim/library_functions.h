// The library's elementwise calls: mathematics and activations.
#pragma once

#include "aicore_sim/tensor.h"

namespace aicore_sim {

// A sharedTmpBuffer.
using Scratch = AscendC::LocalTensor<uint8_t>;

// A count that may be left out, and is then the source's size.
struct OptionalCount {
    bool given = false;
    int64_t value = 0;

    OptionalCount() = default;
    template <class I, class = std::enable_if_t<std::is_convertible_v<I, int64_t>>>
    OptionalCount(const I &count) : given(true), value(static_cast<int64_t>(count)) {}
    Object aicore_sim_object() const { return given ? to_python(value) : to_python(nullptr); }
};

}  // namespace aicore_sim

#define AICORE_SIM_LIST(...) __VA_ARGS__

// A call in its two forms: with a sharedTmpBuffer between `before` and `after`, and without, which
// leaves the call to use the free UB. The statements name the buffer `tmp`.
#define AICORE_SIM_WITH_SCRATCH(parameters, name, before, after, ...)                                    \
    template <AICORE_SIM_LIST parameters>                                                                \
    void name(AICORE_SIM_LIST before, const aicore_sim::Scratch &tmp, AICORE_SIM_LIST after,             \
              AICORE_SIM_HERE)                                                                           \
    {                                                                                                    \
        using namespace aicore_sim;                                                                      \
        __VA_ARGS__;                                                                                     \
    }                                                                                                    \
    template <AICORE_SIM_LIST parameters>                                                                \
    void name(AICORE_SIM_LIST before, AICORE_SIM_LIST after, AICORE_SIM_HERE)                            \
    {                                                                                                    \
        using namespace aicore_sim;                                                                      \
        decltype(nullptr) tmp = nullptr;                                                                 \
        __VA_ARGS__;                                                                                     \
    }

namespace AscendC {

// The first algorithm of each is that of Atlas A2.
#define AICORE_SIM_ALGORITHMS(name, ...)    \
    enum class name##Algo { __VA_ARGS__ };  \
    struct name##Config {                   \
        name##Algo algo = {};               \
    };
AICORE_SIM_ALGORITHMS(Atan, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
AICORE_SIM_ALGORITHMS(Cos, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
AICORE_SIM_ALGORITHMS(Erf, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
AICORE_SIM_ALGORITHMS(Power, INTRINSIC, DOUBLE_FLOAT_TECH)
AICORE_SIM_ALGORITHMS(Sin, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
AICORE_SIM_ALGORITHMS(Tanh, INTRINSIC, SUBSECTION_COMPENSATION)
#undef AICORE_SIM_ALGORITHMS

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
    FmodAlgo algo = {};
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};

#define AICORE_SIM_DST const LocalTensor<T> &dst
#define AICORE_SIM_SRC(name) const LocalTensor<T> &name
#define AICORE_SIM_ANY_COUNT (aicore_sim::OptionalCount count = {})
#define AICORE_SIM_PLAIN (class T, bool isReuseSource = false)

#define AICORE_SIM_CONFIGURED(name, python, sources, ...)                                               \
    AICORE_SIM_WITH_SCRATCH((class T, bool isReuseSource = false, const name##Config &...config), name, \
                            (AICORE_SIM_DST, AICORE_SIM_LIST sources), AICORE_SIM_ANY_COUNT,            \
                            static_assert(((config.algo == name##Algo{}) && ...),                       \
                                          "not simulated: the 950's algorithm for " #name);             \
                            call(here, "adv." #python, dst, __VA_ARGS__, count, tmp))
#define AICORE_SIM_COUNTED(name, python, counted)                                                   \
    AICORE_SIM_WITH_SCRATCH(AICORE_SIM_PLAIN, name, (AICORE_SIM_DST, AICORE_SIM_SRC(src)), counted, \
                            call(here, "adv." #python, dst, src, count, tmp))
#define AICORE_SIM_UNARY(name, python) AICORE_SIM_COUNTED(name, python, AICORE_SIM_ANY_COUNT)
#define AICORE_SIM_BINARY(name, python)                                                               \
    AICORE_SIM_WITH_SCRATCH(AICORE_SIM_PLAIN, name,                                                   \
                            (AICORE_SIM_DST, AICORE_SIM_SRC(src0), AICORE_SIM_SRC(src1)),             \
                            AICORE_SIM_ANY_COUNT, call(here, "adv." #python, dst, src0, src1, count, tmp))
#define AICORE_SIM_GELU(name, python)                                                                    \
    AICORE_SIM_WITH_SCRATCH((class T, bool highPrecision = false, bool highPerformance = false), name,   \
                            (AICORE_SIM_DST, AICORE_SIM_SRC(src)), (int64_t count),                      \
                            call(here, "adv." #python, dst, src, count, tmp, highPrecision, highPerformance))
#define AICORE_SIM_CLAMP(name, python)                                                     \
    AICORE_SIM_WITH_SCRATCH(AICORE_SIM_PLAIN, name, (AICORE_SIM_DST, AICORE_SIM_SRC(src)), \
                            (aicore_sim::Scalar<T> scalar, int64_t count),                 \
                            call(here, "adv." #python, dst, src, tmp, scalar, count))

AICORE_SIM_UNARY(Acos, acos)
AICORE_SIM_UNARY(Acosh, acosh)
AICORE_SIM_UNARY(Asin, asin)
AICORE_SIM_UNARY(Asinh, asinh)
AICORE_SIM_UNARY(Atanh, atanh)
AICORE_SIM_UNARY(Cosh, cosh)
AICORE_SIM_UNARY(Erfc, erfc)
AICORE_SIM_UNARY(Frac, frac)
AICORE_SIM_UNARY(Log, log)
AICORE_SIM_UNARY(Log2, log2)
AICORE_SIM_UNARY(Log10, log10)
AICORE_SIM_UNARY(Sigmoid, sigmoid)
AICORE_SIM_UNARY(Sign, sign)
AICORE_SIM_UNARY(Sinh, sinh)
AICORE_SIM_UNARY(Tan, tan)
AICORE_SIM_UNARY(Trunc, trunc)
AICORE_SIM_COUNTED(Ceil, ceil, (int64_t count))
AICORE_SIM_COUNTED(Floor, floor, (int64_t count))
AICORE_SIM_COUNTED(Round, round, (int64_t count))
AICORE_SIM_CONFIGURED(Atan, atan, (AICORE_SIM_SRC(src)), src)
AICORE_SIM_CONFIGURED(Cos, cos, (AICORE_SIM_SRC(src)), src)
AICORE_SIM_CONFIGURED(Erf, erf, (AICORE_SIM_SRC(src)), src)
AICORE_SIM_CONFIGURED(Sin, sin, (AICORE_SIM_SRC(src)), src)
AICORE_SIM_CONFIGURED(Tanh, tanh, (AICORE_SIM_SRC(src)), src)
AICORE_SIM_CONFIGURED(Fmod, fmod, (AICORE_SIM_SRC(src0), AICORE_SIM_SRC(src1)), src0, src1)
AICORE_SIM_CONFIGURED(Power, power, (AICORE_SIM_SRC(src0), AICORE_SIM_SRC(src1)), src0, src1)
AICORE_SIM_CONFIGURED(Power, power, (AICORE_SIM_SRC(src0), aicore_sim::Scalar<T> src1), src0, src1)
AICORE_SIM_CONFIGURED(Power, power, (aicore_sim::Scalar<T> src0, AICORE_SIM_SRC(src1)), src0, src1)
AICORE_SIM_BINARY(GeGLU, geglu)
AICORE_SIM_BINARY(Xor, xor)
AICORE_SIM_GELU(Gelu, gelu)
AICORE_SIM_GELU(FasterGelu, faster_gelu)
AICORE_SIM_GELU(FasterGeluV2, faster_gelu_v2)
AICORE_SIM_CLAMP(ClampMax, clamp_max)
AICORE_SIM_CLAMP(ClampMin, clamp_min)

AICORE_SIM_WITH_SCRATCH((class T, uint8_t taylorExpandLevel, bool isReuseSource = false), Exp,
                        (AICORE_SIM_DST, AICORE_SIM_SRC(src)), (int64_t count),
                        call(here, "adv.exp", dst, src, count, taylorExpandLevel, tmp))
AICORE_SIM_WITH_SCRATCH(AICORE_SIM_PLAIN, SwiGLU,
                        (AICORE_SIM_DST, AICORE_SIM_SRC(src0), AICORE_SIM_SRC(src1), float scalar),
                        AICORE_SIM_ANY_COUNT, call(here, "adv.swiglu", dst, src0, src1, scalar, count, tmp))

template <class T, bool isReuseSource = false>
void Silu(AICORE_SIM_DST, AICORE_SIM_SRC(src), int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.silu", dst, src, count);
}
template <class T, bool isReuseSource = false>
void Swish(AICORE_SIM_DST, AICORE_SIM_SRC(src), int64_t count, aicore_sim::Scalar<T> scalar, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.swish", dst, src, count, scalar);
}
template <class T, class U, bool isReuseSource = false>
void Axpy(AICORE_SIM_DST, const LocalTensor<U> &src, aicore_sim::Scalar<U> scalar,
          const aicore_sim::Scratch &tmp, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adv.axpy", dst, src, scalar, count, tmp);
}

#define AICORE_SIM_PROGRESSION(name, python)                                                          \
    template <class T>                                                                                \
    void name(AICORE_SIM_DST, aicore_sim::Scalar<T> first, aicore_sim::Scalar<T> step, int64_t count, \
              AICORE_SIM_HERE)                                                                        \
    {                                                                                                 \
        aicore_sim::call(here, "adv." #python, dst, first, step, count);                              \
    }
AICORE_SIM_PROGRESSION(Arange, arange)
AICORE_SIM_PROGRESSION(ArithProgression, arith_progression)

#undef AICORE_SIM_PROGRESSION
#undef AICORE_SIM_CLAMP
#undef AICORE_SIM_GELU
#undef AICORE_SIM_BINARY
#undef AICORE_SIM_UNARY
#undef AICORE_SIM_COUNTED
#undef AICORE_SIM_CONFIGURED

}  // namespace AscendC
