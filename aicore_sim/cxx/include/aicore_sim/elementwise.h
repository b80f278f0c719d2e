// Arithmetic and logic, lane by lane.
#pragma once

#include "aicore_sim/masks.h"

namespace AscendC {

#define AICORE_SIM_UNARY(Name, python)                                                              \
    template <class T>                                                                              \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE) \
    {                                                                                               \
        aicore_sim::call(here, python, dst, src, count);                                            \
    }                                                                                               \
    template <class T, bool isSetMask = true>                                                       \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask,          \
              int64_t repeatTime, const UnaryRepeatParams &params, AICORE_SIM_HERE)                 \
    {                                                                                               \
        aicore_sim::call(here, python, dst, src, mask, repeatTime, params, isSetMask);              \
    }

AICORE_SIM_UNARY(Abs, "abs")
AICORE_SIM_UNARY(Exp, "exp")
AICORE_SIM_UNARY(Ln, "ln")
AICORE_SIM_UNARY(Not, "bitwise_not")
AICORE_SIM_UNARY(Reciprocal, "reciprocal")
AICORE_SIM_UNARY(Relu, "relu")
AICORE_SIM_UNARY(Rsqrt, "rsqrt")
AICORE_SIM_UNARY(Sqrt, "sqrt")
#undef AICORE_SIM_UNARY

#define AICORE_SIM_BINARY(Name, python)                                                                     \
    template <class T>                                                                                      \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,            \
              int64_t count, AICORE_SIM_HERE)                                                               \
    {                                                                                                       \
        aicore_sim::call(here, python, dst, src0, src1, count);                                             \
    }                                                                                                       \
    template <class T, bool isSetMask = true>                                                               \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,            \
              aicore_sim::Mask mask, int64_t repeatTime, const BinaryRepeatParams &params, AICORE_SIM_HERE) \
    {                                                                                                       \
        aicore_sim::call(here, python, dst, src0, src1, mask, repeatTime, params, isSetMask);               \
    }

AICORE_SIM_BINARY(Add, "add")
AICORE_SIM_BINARY(AddRelu, "add_relu")
AICORE_SIM_BINARY(And, "bitwise_and")
AICORE_SIM_BINARY(Div, "div")
AICORE_SIM_BINARY(FusedMulAdd, "fused_mul_add")
AICORE_SIM_BINARY(FusedMulAddRelu, "fused_mul_add_relu")
AICORE_SIM_BINARY(Max, "max")
AICORE_SIM_BINARY(Min, "min")
AICORE_SIM_BINARY(Mul, "mul")
AICORE_SIM_BINARY(MulAddRelu, "fused_mul_add_relu")
AICORE_SIM_BINARY(Or, "bitwise_or")
AICORE_SIM_BINARY(Sub, "sub")
AICORE_SIM_BINARY(SubRelu, "sub_relu")
#undef AICORE_SIM_BINARY

// These have a destination whose type may differ from the sources'.
#define AICORE_SIM_MIXED(Name, python)                                                                      \
    template <class T, class U>                                                                             \
    void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,            \
              int64_t count, AICORE_SIM_HERE)                                                               \
    {                                                                                                       \
        aicore_sim::call(here, python, dst, src0, src1, count);                                             \
    }                                                                                                       \
    template <class T, class U, bool isSetMask = true>                                                      \
    void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,            \
              aicore_sim::Mask mask, int64_t repeatTime, const BinaryRepeatParams &params, AICORE_SIM_HERE) \
    {                                                                                                       \
        aicore_sim::call(here, python, dst, src0, src1, mask, repeatTime, params, isSetMask);               \
    }

AICORE_SIM_MIXED(AddDeqRelu, "add_deq_relu")
AICORE_SIM_MIXED(AddReluCast, "add_relu_cast")
AICORE_SIM_MIXED(MulAddDst, "mul_add_dst")
AICORE_SIM_MIXED(MulCast, "mul_cast")
AICORE_SIM_MIXED(SubReluCast, "sub_relu_cast")
#undef AICORE_SIM_MIXED

template <bool isSetMask>
void AddDeqRelu(const LocalTensor<half> &dst, const LocalTensor<int32_t> &src0,
                const LocalTensor<int32_t> &src1, aicore_sim::Mask mask, int64_t repeatTime,
                const BinaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add_deq_relu", dst, src0, src1, mask, repeatTime, params, isSetMask);
}

// The overloads with U serve callers that spell out the scalar's type.
#define AICORE_SIM_WITH_SCALAR(Name, python)                                                               \
    template <class T, bool isSetMask = true>                                                              \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,          \
              int64_t count, AICORE_SIM_HERE)                                                              \
    {                                                                                                      \
        aicore_sim::call(here, python, dst, src, scalar, count,                                            \
                         aicore_sim::keyword("is_set_mask", isSetMask));                                   \
    }                                                                                                      \
    template <class T, bool isSetMask = true>                                                              \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,          \
              aicore_sim::Mask mask, int64_t repeatTime, const UnaryRepeatParams &params, AICORE_SIM_HERE) \
    {                                                                                                      \
        aicore_sim::call(here, python, dst, src, scalar, mask, repeatTime, params, isSetMask);             \
    }                                                                                                      \
    template <class T, class U, bool isSetMask = true>                                                     \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,          \
              int64_t count, AICORE_SIM_HERE)                                                              \
    {                                                                                                      \
        aicore_sim::call(here, python, dst, src, scalar, count,                                            \
                         aicore_sim::keyword("is_set_mask", isSetMask));                                   \
    }                                                                                                      \
    template <class T, class U, bool isSetMask = true>                                                     \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,          \
              aicore_sim::Mask mask, int64_t repeatTime, const UnaryRepeatParams &params, AICORE_SIM_HERE) \
    {                                                                                                      \
        aicore_sim::call(here, python, dst, src, scalar, mask, repeatTime, params, isSetMask);             \
    }

AICORE_SIM_WITH_SCALAR(Adds, "adds")
AICORE_SIM_WITH_SCALAR(LeakyRelu, "leaky_relu")
AICORE_SIM_WITH_SCALAR(Maxs, "maxs")
AICORE_SIM_WITH_SCALAR(Mins, "mins")
AICORE_SIM_WITH_SCALAR(Muls, "muls")
AICORE_SIM_WITH_SCALAR(ShiftLeft, "shift_left")
AICORE_SIM_WITH_SCALAR(ShiftRight, "shift_right")
#undef AICORE_SIM_WITH_SCALAR

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
                aicore_sim::Mask mask, int64_t repeatTime, const UnaryRepeatParams &params, bool roundEn,
                AICORE_SIM_HERE)
{
    aicore_sim::call(here, "shift_right", dst, src, scalar, mask, repeatTime, params, isSetMask,
                     aicore_sim::keyword("round_en", roundEn));
}

template <class T, class U>
void Axpy(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Scalar<U> scalar, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "axpy", dst, src, scalar, count);
}
template <class T, class U, bool isSetMask = true>
void Axpy(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Scalar<U> scalar,
          aicore_sim::Mask mask, int64_t repeatTime, const UnaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "axpy", dst, src, scalar, mask, repeatTime, params, isSetMask);
}

template <class T>
void Duplicate(const LocalTensor<T> &dst, aicore_sim::Scalar<T> scalar, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "duplicate", dst, scalar, count);
}
template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T> &dst, aicore_sim::Scalar<T> scalar, aicore_sim::Mask mask,
               int64_t repeatTime, int64_t dstBlockStride, int64_t dstRepeatStride, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "duplicate", dst, scalar, mask, repeatTime, dstBlockStride, dstRepeatStride,
                     isSetMask);
}

}  // namespace AscendC
