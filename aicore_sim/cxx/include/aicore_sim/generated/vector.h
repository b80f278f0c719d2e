// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/generated/structs.h"

namespace AscendC {

template <class T, class U>
void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode roundMode, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "cast", dst, src, roundMode, count);
}

template <class T, class U, bool isSetMask = true>
void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode roundMode, aicore_sim::Mask mask,
          int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "cast", dst, src, roundMode, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U>
void AddReluCast(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
                 int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add_relu_cast", dst, src0, src1, count);
}

template <class T, class U, bool isSetMask = true>
void AddReluCast(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
                 aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams,
                 AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add_relu_cast", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U>
void SubReluCast(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
                 int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sub_relu_cast", dst, src0, src1, count);
}

template <class T, class U, bool isSetMask = true>
void SubReluCast(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
                 aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams,
                 AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sub_relu_cast", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U>
void MulCast(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1, int64_t count,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mul_cast", dst, src0, src1, count);
}

template <class T, class U, bool isSetMask = true>
void MulCast(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
             aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mul_cast", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U>
void AddDeqRelu(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
                int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add_deq_relu", dst, src0, src1, count);
}

template <class T, class U, bool isSetMask = true>
void AddDeqRelu(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
                aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams,
                AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add_deq_relu", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <bool isSetMask>
void AddDeqRelu(const LocalTensor<half> &dst, const LocalTensor<int32_t> &src0,
                const LocalTensor<int32_t> &src1, aicore_sim::Mask mask, int64_t repeatTimes,
                const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add_deq_relu", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

inline void SetDeqScale(half scale, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_deq_scale", scale);
}

inline void SetDeqScale(float scale, int16_t offset, bool signMode, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_deq_scale", scale, offset, signMode);
}

template <class T>
void SetDeqScale(const LocalTensor<T> &vdeq, const VdeqInfo &info, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_deq_scale", vdeq, info);
}

template <class T, class U, bool isVecDeq = true, bool halfBlock = true>
void CastDeq(const LocalTensor<T> &dst, const LocalTensor<U> &src, int64_t count, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "cast_deq", dst, src, count, isVecDeq, halfBlock);
}

template <class T, class U, bool isVecDeq = true, bool halfBlock = true>
void CastDequant(const LocalTensor<T> &dst, const LocalTensor<U> &src, int64_t count, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "cast_deq", dst, src, count, isVecDeq, halfBlock);
}

template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>
void CastDeq(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Mask mask, int64_t repeatTimes,
             const UnaryRepeatParams &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "cast_deq", dst, src, mask, repeatTimes, params, isSetMask, isVecDeq, halfBlock);
}

template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>
void CastDequant(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Mask mask,
                 int64_t repeatTimes, const UnaryRepeatParams &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "cast_deq", dst, src, mask, repeatTimes, params, isSetMask, isVecDeq, halfBlock);
}

template <class T, class dtype, RoundMode roundMode>
dtype ScalarCast(aicore_sim::Scalar<T> valueIn, AICORE_SIM_HERE)
{
    return aicore_sim::call<dtype>(here, "scalar_cast", valueIn, aicore_sim::type<dtype>(), roundMode);
}

template <class T, class dtype, RoundMode roundMode>
dtype Cast(aicore_sim::Scalar<T> valueIn, AICORE_SIM_HERE)
{
    return aicore_sim::call<dtype>(here, "scalar_cast", valueIn, aicore_sim::type<dtype>(), roundMode);
}

template <class T>
float ToFloat(const T &value, AICORE_SIM_HERE)
{
    return aicore_sim::call<float>(here, "to_float", value);
}

inline float Cast(const bfloat16_t &value, AICORE_SIM_HERE)
{
    return aicore_sim::call<float>(here, "to_float", value);
}

inline bfloat16_t ToBfloat16(float value, AICORE_SIM_HERE)
{
    return aicore_sim::call<bfloat16_t>(here, "to_bfloat16", value);
}

inline bfloat16_t Cast(float value, AICORE_SIM_HERE)
{
    return aicore_sim::call<bfloat16_t>(here, "to_bfloat16", value);
}

template <class T>
void Add(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void Add(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
         aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Sub(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sub", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void Sub(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
         aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sub", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Mul(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mul", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void Mul(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
         aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mul", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Div(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "div", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void Div(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
         aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "div", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Max(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "max", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void Max(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
         aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "max", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Min(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "min", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void Min(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
         aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "min", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void And(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "bitwise_and", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void And(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
         aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "bitwise_and", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Or(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
        AICORE_SIM_HERE)
{
    aicore_sim::call(here, "bitwise_or", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void Or(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
        aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "bitwise_or", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void AddRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add_relu", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void AddRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
             aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add_relu", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void SubRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sub_relu", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void SubRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
             aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sub_relu", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U>
void MulAddDst(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
               int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mul_add_dst", dst, src0, src1, count);
}

template <class T, class U, bool isSetMask = true>
void MulAddDst(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,
               aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams,
               AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mul_add_dst", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void FusedMulAdd(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                 int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "fused_mul_add", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void FusedMulAdd(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                 aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams,
                 AICORE_SIM_HERE)
{
    aicore_sim::call(here, "fused_mul_add", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void FusedMulAddRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                     int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "fused_mul_add_relu", dst, src0, src1, count);
}

template <class T>
void MulAddRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "fused_mul_add_relu", dst, src0, src1, count);
}

template <class T, bool isSetMask = true>
void FusedMulAddRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                     aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams,
                     AICORE_SIM_HERE)
{
    aicore_sim::call(here, "fused_mul_add_relu", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void MulAddRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                aicore_sim::Mask mask, int64_t repeatTimes, const BinaryRepeatParams &repeatParams,
                AICORE_SIM_HERE)
{
    aicore_sim::call(here, "fused_mul_add_relu", dst, src0, src1, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void Adds(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adds", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, bool isSetMask = true>
void Adds(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
          aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adds", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void Adds(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adds", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void Adds(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,
          aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "adds", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void Muls(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "muls", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, bool isSetMask = true>
void Muls(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
          aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "muls", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void Muls(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "muls", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void Muls(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,
          aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "muls", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void Maxs(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "maxs", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, bool isSetMask = true>
void Maxs(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
          aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "maxs", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void Maxs(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "maxs", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void Maxs(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,
          aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "maxs", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void Mins(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mins", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, bool isSetMask = true>
void Mins(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
          aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mins", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void Mins(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mins", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void Mins(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,
          aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mins", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void LeakyRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
               int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "leaky_relu", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, bool isSetMask = true>
void LeakyRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
               aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams,
               AICORE_SIM_HERE)
{
    aicore_sim::call(here, "leaky_relu", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void LeakyRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,
               int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "leaky_relu", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void LeakyRelu(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,
               aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams,
               AICORE_SIM_HERE)
{
    aicore_sim::call(here, "leaky_relu", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U>
void Axpy(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Scalar<U> scalar, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "axpy", dst, src, scalar, count);
}

template <class T, class U, bool isSetMask = true>
void Axpy(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Scalar<U> scalar,
          aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "axpy", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void ShiftLeft(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
               int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "shift_left", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, bool isSetMask = true>
void ShiftLeft(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
               aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams,
               AICORE_SIM_HERE)
{
    aicore_sim::call(here, "shift_left", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void ShiftLeft(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,
               int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "shift_left", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void ShiftLeft(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,
               aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams,
               AICORE_SIM_HERE)
{
    aicore_sim::call(here, "shift_left", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
                int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "shift_right", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
                aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams,
                AICORE_SIM_HERE)
{
    aicore_sim::call(here, "shift_right", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void ShiftRight(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,
                int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "shift_right", dst, src, scalar, count, nullptr, nullptr, isSetMask);
}

template <class T, class U, bool isSetMask = true>
void ShiftRight(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<U> scalar,
                aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams,
                AICORE_SIM_HERE)
{
    aicore_sim::call(here, "shift_right", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Scalar<T> scalar,
                aicore_sim::Mask mask, int64_t repeatTimes, const UnaryRepeatParams &repeatParams,
                bool roundEn, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "shift_right", dst, src, scalar, mask, repeatTimes, repeatParams, isSetMask,
                     aicore_sim::keyword("round_en", roundEn));
}

template <class T>
void Abs(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "abs", dst, src, count);
}

template <class T, bool isSetMask = true>
void Abs(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask, int64_t repeatTimes,
         const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "abs", dst, src, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Relu(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "relu", dst, src, count);
}

template <class T, bool isSetMask = true>
void Relu(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask, int64_t repeatTimes,
          const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "relu", dst, src, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Not(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "bitwise_not", dst, src, count);
}

template <class T, bool isSetMask = true>
void Not(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask, int64_t repeatTimes,
         const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "bitwise_not", dst, src, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Exp(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "exp", dst, src, count);
}

template <class T, bool isSetMask = true>
void Exp(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask, int64_t repeatTimes,
         const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "exp", dst, src, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Ln(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "ln", dst, src, count);
}

template <class T, bool isSetMask = true>
void Ln(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask, int64_t repeatTimes,
        const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "ln", dst, src, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Sqrt(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sqrt", dst, src, count);
}

template <class T, bool isSetMask = true>
void Sqrt(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask, int64_t repeatTimes,
          const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sqrt", dst, src, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Rsqrt(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "rsqrt", dst, src, count);
}

template <class T, bool isSetMask = true>
void Rsqrt(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask, int64_t repeatTimes,
           const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "rsqrt", dst, src, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Reciprocal(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reciprocal", dst, src, count);
}

template <class T, bool isSetMask = true>
void Reciprocal(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask,
                int64_t repeatTimes, const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reciprocal", dst, src, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T>
void Duplicate(const LocalTensor<T> &dst, aicore_sim::Scalar<T> scalar, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "duplicate", dst, scalar, count);
}

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T> &dst, aicore_sim::Scalar<T> scalar, aicore_sim::Mask mask,
               int64_t repeatTimes, int64_t dstBlockStride, int64_t dstRepeatStride, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "duplicate", dst, scalar, mask, repeatTimes, dstBlockStride, dstRepeatStride,
                     isSetMask);
}

template <class T>
void Gather(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &srcOffset,
            uint32_t srcBase, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "gather", dst, src, srcOffset, srcBase, count);
}

template <class T>
void Gather(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &srcOffset,
            uint32_t srcBase, aicore_sim::Mask mask, int64_t repeatTimes, int64_t dstRepStride,
            AICORE_SIM_HERE)
{
    aicore_sim::call(here, "gather", dst, src, srcOffset, srcBase, mask, repeatTimes, dstRepStride);
}

template <class T>
void Gatherb(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<uint32_t> &offset,
             int64_t repeatTimes, const GatherRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "gatherb", dst, src0, offset, repeatTimes, repeatParams);
}

template <class T>
void Scatter(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &dstOffset,
             uint32_t dstBase, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "scatter", dst, src, dstOffset, dstBase, count);
}

template <class T>
void Scatter(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &dstOffset,
             uint32_t dstBase, aicore_sim::Mask mask, int64_t repeatTimes, int64_t srcRepStride,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "scatter", dst, src, dstOffset, dstBase, mask, repeatTimes, srcRepStride);
}

template <class T, class U, GatherMaskMode gatherMaskMode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<U> &src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams &params, uint64_t &kept,
                AICORE_SIM_HERE)
{
    kept = aicore_sim::call<uint64_t>(here, "gather_mask", dst, src0, src1Pattern, reduceMode, mask, params);
}

template <class T, GatherMaskMode gatherMaskMode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T> &dst, const LocalTensor<T> &src0, uint8_t src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams &params, uint64_t &kept, AICORE_SIM_HERE)
{
    kept = aicore_sim::call<uint64_t>(here, "gather_mask", dst, src0, src1Pattern, reduceMode, mask, params);
}

inline int64_t GetGatherMaskRemainCount(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_gather_mask_remain_count");
}

template <class T>
void CreateVecIndex(const LocalTensor<T> &dst, aicore_sim::Scalar<T> firstValue, int64_t count,
                    AICORE_SIM_HERE)
{
    aicore_sim::call(here, "create_vec_index", dst, firstValue, count);
}

template <class T>
void CreateVecIndex(const LocalTensor<T> &dst, aicore_sim::Scalar<T> firstValue, aicore_sim::Mask mask,
                    int64_t repeatTime, int64_t dstBlkStride, int64_t dstRepStride, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "create_vec_index", dst, firstValue, mask, repeatTime, dstBlkStride, dstRepStride);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "set_vector_mask", high, low, type<T>(), mode);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    aicore_sim::call(here, "set_vector_mask", length, type<T>(), mode);
}

inline void SetMaskCount(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_mask_count");
}

inline void SetMaskNorm(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_mask_norm");
}

inline void ResetMask(AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reset_mask");
}

template <SaturationMode mode>
void SetSaturationFlag(bool enableSat, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_saturation_flag", enableSat, mode);
}

template <SaturationMode mode>
bool GetSaturationFlag(AICORE_SIM_HERE)
{
    return aicore_sim::call<bool>(here, "get_saturation_flag", mode);
}

template <class T>
void Brcb(const LocalTensor<T> &dst, const LocalTensor<T> &src0, int64_t repeatTimes,
          const BrcbRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "brcb", dst, src0, repeatTimes, repeatParams);
}

template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask, int64_t repeatTime,
          const CopyRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "copy", dst, src, mask, repeatTime, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void WholeReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask,
                    int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    AICORE_SIM_HERE)
{
    aicore_sim::call(here, "whole_reduce_sum", dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                     srcRepStride, isSetMask);
}

template <class T, bool isSetMask = true>
void WholeReduceMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask,
                    int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "whole_reduce_max", dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                     srcRepStride, order, isSetMask);
}

template <class T, bool isSetMask = true>
void WholeReduceMin(const LocalTensor<T> &dst, const LocalTensor<T> &src, aicore_sim::Mask mask,
                    int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "whole_reduce_min", dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                     srcRepStride, order, isSetMask);
}

template <class T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t repeatTime,
                     aicore_sim::Mask mask, int64_t dstBlkStride, int64_t srcBlkStride, int64_t dstRepStride,
                     int64_t srcRepStride, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "repeat_reduce_sum", dst, src, repeatTime, mask, dstBlkStride, srcBlkStride,
                     dstRepStride, srcRepStride, isSetMask);
}

template <ReduceType reduceType, class T, class U, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Mask mask,
                  int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_repeat", dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                     srcRepStride, order, aicore_sim::keyword("reduce_type", reduceType),
                     aicore_sim::keyword("is_set_mask", isSetMask));
}

template <class T, bool isSetMask = true>
void BlockReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t repeat,
                    aicore_sim::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    AICORE_SIM_HERE)
{
    aicore_sim::call(here, "block_reduce_sum", dst, src, repeat, mask, dstRepStride, srcBlkStride,
                     srcRepStride, isSetMask);
}

template <class T, bool isSetMask = true>
void BlockReduceMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t repeat,
                    aicore_sim::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    AICORE_SIM_HERE)
{
    aicore_sim::call(here, "block_reduce_max", dst, src, repeat, mask, dstRepStride, srcBlkStride,
                     srcRepStride, isSetMask);
}

template <class T, bool isSetMask = true>
void BlockReduceMin(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t repeat,
                    aicore_sim::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    AICORE_SIM_HERE)
{
    aicore_sim::call(here, "block_reduce_min", dst, src, repeat, mask, dstRepStride, srcBlkStride,
                     srcRepStride, isSetMask);
}

template <ReduceType reduceType, class T, class U, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Mask mask,
                     int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                     AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_data_block", dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                     srcRepStride, aicore_sim::keyword("reduce_type", reduceType),
                     aicore_sim::keyword("is_set_mask", isSetMask));
}

template <class T, bool isSetMask = true>
void PairReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t repeatTime,
                   aicore_sim::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                   AICORE_SIM_HERE)
{
    aicore_sim::call(here, "pair_reduce_sum", dst, src, repeatTime, mask, dstRepStride, srcBlkStride,
                     srcRepStride, isSetMask);
}

template <ReduceType reduceType, class T, class U, bool isSetMask = true>
void ReducePairElem(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Mask mask,
                    int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_pair_elem", dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                     srcRepStride, aicore_sim::keyword("reduce_type", reduceType),
                     aicore_sim::keyword("is_set_mask", isSetMask));
}

template <class T, class U>
void Compare(const LocalTensor<U> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
             CMPMODE cmpMode, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "compare", dst, src0, src1, cmpMode, count);
}

template <class T, class U, bool isSetMask = true>
void Compare(const LocalTensor<U> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
             CMPMODE cmpMode, aicore_sim::Mask mask, int64_t repeatTimes,
             const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "compare", dst, src0, src1, cmpMode, mask, repeatTimes, repeatParams, isSetMask);
}

template <class T, bool isSetMask = true>
void Compare(const LocalTensor<T> &src0, const LocalTensor<T> &src1, CMPMODE mode, aicore_sim::Mask mask,
             const BinaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "compare", src0, src1, mode, mask, params, isSetMask);
}

template <class T, class U>
void CompareScalar(const LocalTensor<U> &dst, const LocalTensor<T> &src0, aicore_sim::Scalar<T> src1Scalar,
                   CMPMODE cmpMode, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "compare_scalar", dst, src0, src1Scalar, cmpMode, count);
}

template <class T, class U>
void Compares(const LocalTensor<U> &dst, const LocalTensor<T> &src0, aicore_sim::Scalar<T> src1Scalar,
              CMPMODE cmpMode, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "compare_scalar", dst, src0, src1Scalar, cmpMode, count);
}

template <class T, class U, bool isSetMask = true>
void CompareScalar(const LocalTensor<U> &dst, const LocalTensor<T> &src0, aicore_sim::Scalar<T> src1Scalar,
                   CMPMODE cmpMode, aicore_sim::Mask mask, int64_t repeatTimes,
                   const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "compare_scalar", dst, src0, src1Scalar, cmpMode, mask, repeatTimes, repeatParams,
                     isSetMask);
}

template <class T, class U, bool isSetMask = true>
void Compares(const LocalTensor<U> &dst, const LocalTensor<T> &src0, aicore_sim::Scalar<T> src1Scalar,
              CMPMODE cmpMode, aicore_sim::Mask mask, int64_t repeatTimes,
              const UnaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "compare_scalar", dst, src0, src1Scalar, cmpMode, mask, repeatTimes, repeatParams,
                     isSetMask);
}

template <class T>
void GetCmpMask(const LocalTensor<T> &dst, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "get_cmp_mask", dst);
}

template <class T>
void SetCmpMask(const LocalTensor<T> &src, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_cmp_mask", src);
}

template <class T, class U>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
            const LocalTensor<T> &src1, SELMODE selMode, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, selMask, src0, src1, selMode, count);
}

template <class T, class U, bool isSetMask = true>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
            const LocalTensor<T> &src1, SELMODE selMode, aicore_sim::Mask mask, int64_t repeatTimes,
            const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, selMask, src0, src1, selMode, mask, repeatTimes, repeatParams,
                     isSetMask);
}

template <class T, class U>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
            aicore_sim::Scalar<T> src1, SELMODE selMode, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, selMask, src0, src1, selMode, count);
}

template <class T, class U, bool isSetMask = true>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
            aicore_sim::Scalar<T> src1, SELMODE selMode, aicore_sim::Mask mask, int64_t repeatTimes,
            const BinaryRepeatParams &repeatParams, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, selMask, src0, src1, selMode, mask, repeatTimes, repeatParams,
                     isSetMask);
}

template <class T, class U>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
            int64_t repeatTimes, const BinaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, selMask, src0, repeatTimes, params);
}

template <class T, SELMODE mode>
void Select(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
            int64_t repeatTimes, const BinaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, src0, src1, repeatTimes, params, mode);
}

template <class T>
void Sort32(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<uint32_t> &src1,
            int64_t repeatTime, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sort32", dst, src0, src1, repeatTime);
}

template <class T>
void MrgSort(const LocalTensor<T> &dst, const MrgSortSrcList<T> &sortList, const MrgSort4Info &params,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "mrg_sort", dst, sortList, params);
}

template <class T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T> &dst, const MrgSortSrcList<T> &sortList, const uint16_t lengths[],
             uint32_t *sortedNum, int64_t validBit, int64_t repeatTime, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    Object taken(Py_BuildValue("[]"));
    aicore_sim::call(here, "mrg_sort", dst, sortList, aicore_sim::span(lengths, 4), taken, validBit,
                     repeatTime, isExhaustedSuspension);
    if (taken.size()) unpack(taken, sortedNum[0], sortedNum[1], sortedNum[2], sortedNum[3]);
}

inline void GetMrgSortResult(uint16_t &list1, uint16_t &list2, uint16_t &list3, uint16_t &list4,
                             AICORE_SIM_HERE)
{
    aicore_sim::unpack(aicore_sim::call<aicore_sim::Object>(here,
                                                            "get_mrg_sort_result"), list1, list2, list3, list4);
}

template <class T>
void Concat(LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &tmp, int64_t repeatTime,
            AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    dst = LocalTensor<T>(call<Object>(here, "LocalTensor"));
    aicore_sim::call(here, "concat", dst, src, tmp, repeatTime);
}

template <class T, bool isFullSort>
void Sort(const LocalTensor<T> &dst, const LocalTensor<T> &concat, const LocalTensor<uint32_t> &index,
          const LocalTensor<T> &tmp, int64_t repeatTime, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "sort", dst, concat, index, tmp, repeatTime, isFullSort);
}

template <class T>
void Extract(const LocalTensor<T> &dstValue, const LocalTensor<uint32_t> &dstIndex, const LocalTensor<T> &src,
             int64_t repeatTime, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "extract", dstValue, dstIndex, src, repeatTime);
}

template <class dtype>
uint32_t GetSortOffset(uint32_t elemOffset, AICORE_SIM_HERE)
{
    return aicore_sim::call<uint32_t>(here, "get_sort_offset", elemOffset, aicore_sim::type<dtype>());
}

template <class dtype>
uint32_t GetSortLen(uint32_t elemCount, AICORE_SIM_HERE)
{
    return aicore_sim::call<uint32_t>(here, "get_sort_len", elemCount, aicore_sim::type<dtype>());
}

template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &sharedTmpBuffer,
               int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_sum", dst, src, sharedTmpBuffer, count,
                     aicore_sim::keyword("is_set_mask", isSetMask));
}

template <class T>
void ReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &sharedTmpBuffer,
               aicore_sim::Mask mask, int64_t repeatTime, int64_t srcRepStride, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_sum", dst, src, sharedTmpBuffer, mask, repeatTime, srcRepStride);
}

template <class T>
void ReduceMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &sharedTmpBuffer,
               int64_t count, bool calIndex = false, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_max", dst, src, sharedTmpBuffer, count, nullptr, nullptr, calIndex);
}

template <class T>
void ReduceMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &sharedTmpBuffer,
               aicore_sim::Mask mask, int64_t repeatTime, int64_t srcRepStride, bool calIndex = false,
               AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_max", dst, src, sharedTmpBuffer, mask, repeatTime, srcRepStride, calIndex);
}

template <class T>
void ReduceMin(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &sharedTmpBuffer,
               int64_t count, bool calIndex = false, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_min", dst, src, sharedTmpBuffer, count, nullptr, nullptr, calIndex);
}

template <class T>
void ReduceMin(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &sharedTmpBuffer,
               aicore_sim::Mask mask, int64_t repeatTime, int64_t srcRepStride, bool calIndex = false,
               AICORE_SIM_HERE)
{
    aicore_sim::call(here, "reduce_min", dst, src, sharedTmpBuffer, mask, repeatTime, srcRepStride, calIndex);
}

template <class dtype>
dtype GetAccVal(AICORE_SIM_HERE)
{
    return aicore_sim::call<dtype>(here, "get_acc_val", aicore_sim::type<dtype>());
}

template <class dtype>
dtype GetReduceRepeatSumSpr(AICORE_SIM_HERE)
{
    return aicore_sim::call<dtype>(here, "get_reduce_repeat_sum_spr", aicore_sim::type<dtype>());
}

template <class dtype>
void GetReduceMaxMinCount(dtype &value, dtype &index, AICORE_SIM_HERE)
{
    aicore_sim::unpack(aicore_sim::call<aicore_sim::Object>(here, "get_reduce_max_min_count",
                                                            aicore_sim::type<dtype>()), value, index);
}

template <class dtype>
void GetReduceRepeatMaxMinSpr(dtype &value, dtype &index, AICORE_SIM_HERE)
{
    aicore_sim::unpack(aicore_sim::call<aicore_sim::Object>(here, "get_reduce_repeat_max_min_spr",
                                                            aicore_sim::type<dtype>()), value, index);
}

template <class T>
void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "transpose", dst, src);
}

template <class T>
void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src,
               const LocalTensor<uint8_t> &sharedTmpBuffer, const TransposeParamsExt &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "transpose", dst, src, sharedTmpBuffer, params);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[16], const LocalTensor<T> (&srcList)[16],
                    const TransDataTo5HDParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "trans_data_to_5hd", aicore_sim::span(dstList, 16), aicore_sim::span(srcList, 16),
                     params);
}

template <class dtype>
void TransDataTo5HD(const uint64_t dstList[], const uint64_t srcList[], const TransDataTo5HDParams &params,
                    AICORE_SIM_HERE)
{
    aicore_sim::call(here, "trans_data_to_5hd", aicore_sim::span(dstList, 16), aicore_sim::span(srcList, 16),
                     params, aicore_sim::keyword("dtype", aicore_sim::type<dtype>()));
}

template <class dtype>
void TransDataTo5HD(const LocalTensor<uint64_t> &dstList, const LocalTensor<uint64_t> &srcList,
                    const TransDataTo5HDParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "trans_data_to_5hd", dstList, srcList, params,
                     aicore_sim::keyword("dtype", aicore_sim::type<dtype>()));
}

}  // namespace AscendC
