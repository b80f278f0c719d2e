// Conversions between types, of tensors and of scalars.
#pragma once

#include "aicore_sim/masks.h"

namespace AscendC {

AICORE_SIM_ENUM(enum class, RoundMode, "RoundMode", CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND,
                CAST_TRUNC, CAST_ODD)

struct VdeqInfo {
    float vdeqScale[16] = {};
    int16_t vdeqOffset[16] = {};
    bool vdeqSignMode[16] = {};

    VdeqInfo() = default;
    VdeqInfo(const float scale[], const int16_t offset[], const bool signMode[])
    {
        __builtin_memcpy(vdeqScale, scale, sizeof vdeqScale);
        __builtin_memcpy(vdeqOffset, offset, sizeof vdeqOffset);
        __builtin_memcpy(vdeqSignMode, signMode, sizeof vdeqSignMode);
    }
    AICORE_SIM_STRUCT("VdeqInfo", aicore_sim::span(vdeqScale, 16), aicore_sim::span(vdeqOffset, 16),
                      aicore_sim::span(vdeqSignMode, 16))
};

template <class T, class U>
void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode roundMode, int64_t count,
          AICORE_SIM_HERE)
{
    aicore_sim::call(here, "cast", dst, src, roundMode, count);
}
template <class T, class U, bool isSetMask = true>
void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode roundMode, aicore_sim::Mask mask,
          int64_t repeatTime, const UnaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "cast", dst, src, roundMode, mask, repeatTime, params, isSetMask);
}

#define AICORE_SIM_CAST_DEQ(Name)                                                                   \
    template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                        \
    void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src, int64_t count, AICORE_SIM_HERE) \
    {                                                                                               \
        aicore_sim::call(here, "cast_deq", dst, src, count, isVecDeq, halfBlock);                   \
    }                                                                                               \
    template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true> \
    void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src, aicore_sim::Mask mask,          \
              int64_t repeatTime, const UnaryRepeatParams &params, AICORE_SIM_HERE)                 \
    {                                                                                               \
        aicore_sim::call(here, "cast_deq", dst, src, mask, repeatTime, params, isSetMask, isVecDeq, \
                         halfBlock);                                                                \
    }

AICORE_SIM_CAST_DEQ(CastDeq)
AICORE_SIM_CAST_DEQ(CastDequant)
#undef AICORE_SIM_CAST_DEQ

inline void SetDeqScale(half scale, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_deq_scale", scale);
}
inline void SetDeqScale(float scale, int16_t offset, bool signMode, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_deq_scale", scale, offset, signMode);
}
template <class T>
void SetDeqScale(const LocalTensor<T> &vdeq, const VdeqInfo &vdeqInfo, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_deq_scale", vdeq, vdeqInfo);
}

template <class T, class U, RoundMode roundMode>
U ScalarCast(aicore_sim::Scalar<T> value, AICORE_SIM_HERE)
{
    return aicore_sim::call<U>(here, "scalar_cast", value, aicore_sim::type<U>(), roundMode);
}
template <class T>
float ToFloat(const T &value, AICORE_SIM_HERE) { return aicore_sim::call<float>(here, "to_float", value); }
inline bfloat16_t ToBfloat16(float value, AICORE_SIM_HERE)
{
    return aicore_sim::call<bfloat16_t>(here, "to_bfloat16", value);
}

// The newer spellings of those three.
template <class T, class U, RoundMode roundMode>
U Cast(aicore_sim::Scalar<T> value, AICORE_SIM_HERE) { return ScalarCast<T, U, roundMode>(value, here); }
inline float Cast(const bfloat16_t &value, AICORE_SIM_HERE) { return ToFloat(value, here); }
inline bfloat16_t Cast(float value, AICORE_SIM_HERE) { return ToBfloat16(value, here); }

}  // namespace AscendC
