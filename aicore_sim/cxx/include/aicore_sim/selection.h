// Compare and Select.
#pragma once

#include "aicore_sim/masks.h"

namespace AscendC {

AICORE_SIM_ENUM(enum class, CMPMODE, "CMPMODE", LT, GT, EQ, LE, GE, NE)
AICORE_SIM_ENUM(enum class, SELMODE, "SelMode", VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE,
                VSEL_TENSOR_TENSOR_MODE)

template <class T, class U>
void Compare(const LocalTensor<U> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
             CMPMODE cmpMode, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "compare", dst, src0, src1, cmpMode, count);
}
template <class T, class U, bool isSetMask = true>
void Compare(const LocalTensor<U> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
             CMPMODE cmpMode, aicore_sim::Mask mask, int64_t repeatTime, const BinaryRepeatParams &params,
             AICORE_SIM_HERE)
{
    aicore_sim::call(here, "compare", dst, src0, src1, cmpMode, mask, repeatTime, params, isSetMask);
}
template <class T, bool isSetMask = true>
void Compare(const LocalTensor<T> &src0, const LocalTensor<T> &src1, CMPMODE cmpMode, aicore_sim::Mask mask,
             const BinaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "compare", src0, src1, cmpMode, mask, params, isSetMask);
}

#define AICORE_SIM_COMPARE_SCALAR(Name)                                                                    \
    template <class T, class U>                                                                            \
    void Name(const LocalTensor<U> &dst, const LocalTensor<T> &src0, aicore_sim::Scalar<T> src1,           \
              CMPMODE cmpMode, int64_t count, AICORE_SIM_HERE)                                             \
    {                                                                                                      \
        aicore_sim::call(here, "compare_scalar", dst, src0, src1, cmpMode, count);                         \
    }                                                                                                      \
    template <class T, class U, bool isSetMask = true>                                                     \
    void Name(const LocalTensor<U> &dst, const LocalTensor<T> &src0, aicore_sim::Scalar<T> src1,           \
              CMPMODE cmpMode, aicore_sim::Mask mask, int64_t repeatTime, const UnaryRepeatParams &params, \
              AICORE_SIM_HERE)                                                                             \
    {                                                                                                      \
        aicore_sim::call(here, "compare_scalar", dst, src0, src1, cmpMode, mask, repeatTime, params,       \
                         isSetMask);                                                                       \
    }

AICORE_SIM_COMPARE_SCALAR(CompareScalar)
AICORE_SIM_COMPARE_SCALAR(Compares)
#undef AICORE_SIM_COMPARE_SCALAR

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
            const LocalTensor<T> &src1, SELMODE selMode, aicore_sim::Mask mask, int64_t repeatTime,
            const BinaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, selMask, src0, src1, selMode, mask, repeatTime, params, isSetMask);
}

template <class T, class U>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
            aicore_sim::Scalar<T> src1, SELMODE selMode, int64_t count, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, selMask, src0, src1, selMode, count);
}
template <class T, class U, bool isSetMask = true>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
            aicore_sim::Scalar<T> src1, SELMODE selMode, aicore_sim::Mask mask, int64_t repeatTime,
            const BinaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, selMask, src0, src1, selMode, mask, repeatTime, params, isSetMask);
}

// These two take the rest of their operands from the compare-mask register.
template <class T, class U>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
            int64_t repeatTime, const BinaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, selMask, src0, repeatTime, params);
}
template <class T, SELMODE selMode>
void Select(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
            int64_t repeatTime, const BinaryRepeatParams &params, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "select", dst, src0, src1, repeatTime, params, selMode);
}

}  // namespace AscendC
