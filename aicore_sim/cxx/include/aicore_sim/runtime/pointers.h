// Calls that take pointers in place of tensors: the compiler's instructions, and the functions
// beneath the API. Neither is documented. Each is the API's call on the same bytes.
#pragma once

#include "aicore_sim/generated/calls.h"

namespace aicore_sim {

template <class T, class P>
AscendC::LocalTensor<T> ub_as(P *pointer, Here here)
{
    return call<AscendC::LocalTensor<T>>(here, "memory.tensor.tensor_at", pointer, type<T>());
}

template <class T>
auto ub(T *pointer, Here here) { return ub_as<std::remove_cv_t<T>>(pointer, here); }

template <class T>
AscendC::GlobalTensor<T> gm_as(const void *pointer, Here here)
{
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(static_cast<const T *>(pointer), 0, here);
    return tensor;
}

// An instruction obeys the mask that is already set.
#define AICORE_SIM_MASKED(python, ...) \
    ::aicore_sim::call(here, python, __VA_ARGS__, ::aicore_sim::keyword("is_set_mask", false))

}  // namespace aicore_sim

// The strides of an instruction with one source, and with two.
#define AICORE_SIM_STRIDES_1 int dstBlock, int srcBlock, int dstRepeat, int srcRepeat
#define AICORE_SIM_PARAMS_1 AscendC::UnaryRepeatParams(dstBlock, srcBlock, dstRepeat, srcRepeat)
#define AICORE_SIM_STRIDES_2 int dstBlock, int aBlock, int bBlock, int dstRepeat, int aRepeat, int bRepeat
#define AICORE_SIM_PARAMS_2 AscendC::BinaryRepeatParams(dstBlock, aBlock, bBlock, dstRepeat, aRepeat, bRepeat)
#define AICORE_SIM_UB(pointer) ::aicore_sim::ub(pointer, here)

// Any further arguments follow the source.
#define AICORE_SIM_UNARY(name, python, ...)                                                      \
    template <class T, class U>                                                                  \
    void name(T *dst, U *src, int repeats, AICORE_SIM_STRIDES_1, AICORE_SIM_HERE)                \
    {                                                                                            \
        AICORE_SIM_MASKED(python, AICORE_SIM_UB(dst), AICORE_SIM_UB(src), ##__VA_ARGS__, 0,      \
                          repeats, AICORE_SIM_PARAMS_1);                                         \
    }
#define AICORE_SIM_WITH_SCALAR(name, python, ...)                                                \
    template <class T, class U>                                                                  \
    void name(T *dst, U *src, aicore_sim::Scalar<U> scalar, int repeats, AICORE_SIM_STRIDES_1,   \
              AICORE_SIM_HERE)                                                                   \
    {                                                                                            \
        AICORE_SIM_MASKED(python, AICORE_SIM_UB(dst), AICORE_SIM_UB(src), scalar, ##__VA_ARGS__, \
                          0, repeats, AICORE_SIM_PARAMS_1);                                      \
    }
#define AICORE_SIM_BINARY(name, python, ...)                                                     \
    template <class T, class A, class B>                                                         \
    void name(T *dst, A *a, B *b, int repeats, AICORE_SIM_STRIDES_2, AICORE_SIM_HERE)            \
    {                                                                                            \
        AICORE_SIM_MASKED(python, AICORE_SIM_UB(dst), AICORE_SIM_UB(a), AICORE_SIM_UB(b),        \
                          ##__VA_ARGS__, 0, repeats, AICORE_SIM_PARAMS_2);                       \
    }

AICORE_SIM_UNARY(vabs, "abs")
AICORE_SIM_UNARY(vexp, "exp")
AICORE_SIM_UNARY(vln, "ln")
AICORE_SIM_UNARY(vnot, "bitwise_not")
AICORE_SIM_UNARY(vrec, "reciprocal")
AICORE_SIM_UNARY(vrelu, "relu")
AICORE_SIM_UNARY(vrsqrt, "rsqrt")
AICORE_SIM_UNARY(vsqrt, "sqrt")
AICORE_SIM_WITH_SCALAR(vadds, "adds")
AICORE_SIM_WITH_SCALAR(vaxpy, "axpy")
AICORE_SIM_WITH_SCALAR(vlrelu, "leaky_relu")
AICORE_SIM_WITH_SCALAR(vmaxs, "maxs")
AICORE_SIM_WITH_SCALAR(vmins, "mins")
AICORE_SIM_WITH_SCALAR(vmuls, "muls")
AICORE_SIM_BINARY(vadd, "add")
AICORE_SIM_BINARY(vand, "bitwise_and")
AICORE_SIM_BINARY(vdiv, "div")
AICORE_SIM_BINARY(vmadd, "fused_mul_add")
AICORE_SIM_BINARY(vmax, "max")
AICORE_SIM_BINARY(vmin, "min")
AICORE_SIM_BINARY(vmla, "mul_add_dst")
AICORE_SIM_BINARY(vmul, "mul")
AICORE_SIM_BINARY(vor, "bitwise_or")
AICORE_SIM_BINARY(vsub, "sub")

// A conversion's last letter is its rounding.
#define AICORE_SIM_CAST(name, mode) AICORE_SIM_UNARY(name, "cast", AscendC::RoundMode::mode)
#define AICORE_SIM_ROUNDED(name)         \
    AICORE_SIM_CAST(name##a, CAST_ROUND) \
    AICORE_SIM_CAST(name##c, CAST_CEIL)  \
    AICORE_SIM_CAST(name##f, CAST_FLOOR) \
    AICORE_SIM_CAST(name##r, CAST_RINT)  \
    AICORE_SIM_CAST(name##z, CAST_TRUNC)

AICORE_SIM_CAST(vconv_bf162f32, CAST_NONE)
AICORE_SIM_CAST(vconv_f162f32, CAST_NONE)
AICORE_SIM_CAST(vconv_f162s8, CAST_NONE)
AICORE_SIM_CAST(vconv_f162u8, CAST_NONE)
AICORE_SIM_CAST(vconv_f322f16, CAST_NONE)
AICORE_SIM_CAST(vconv_f322f16o, CAST_ODD)
AICORE_SIM_CAST(vconv_s162f16, CAST_NONE)
AICORE_SIM_CAST(vconv_s162f32, CAST_NONE)
AICORE_SIM_CAST(vconv_s322f32, CAST_NONE)
AICORE_SIM_CAST(vconv_s82f16, CAST_NONE)
AICORE_SIM_CAST(vconv_u82f16, CAST_NONE)
AICORE_SIM_ROUNDED(vconv_f162s16)
AICORE_SIM_ROUNDED(vconv_f162s32)
AICORE_SIM_ROUNDED(vconv_f162s8)
AICORE_SIM_ROUNDED(vconv_f322bf16)
AICORE_SIM_ROUNDED(vconv_f322f16)
AICORE_SIM_ROUNDED(vconv_f322f32)
AICORE_SIM_ROUNDED(vconv_f322s16)
AICORE_SIM_ROUNDED(vconv_f322s32)

// Into a tensor from two tensors or from a tensor and a scalar, and into the compare-mask register.
#define AICORE_SIM_COMPARE(relation, mode)                                                          \
    AICORE_SIM_BINARY(vcmpv_##relation, "compare", AscendC::CMPMODE::mode)                          \
    AICORE_SIM_WITH_SCALAR(vcmpvs_##relation, "compare_scalar", AscendC::CMPMODE::mode)             \
    template <class T>                                                                              \
    void vcmp_##relation(T *a, T *b, int, AICORE_SIM_STRIDES_2, AICORE_SIM_HERE)                    \
    {                                                                                               \
        AICORE_SIM_MASKED("compare", AICORE_SIM_UB(a), AICORE_SIM_UB(b), AscendC::CMPMODE::mode, 0, \
                          AICORE_SIM_PARAMS_2);                                                     \
    }

AICORE_SIM_COMPARE(eq, EQ)
AICORE_SIM_COMPARE(ge, GE)
AICORE_SIM_COMPARE(gt, GT)
AICORE_SIM_COMPARE(le, LE)
AICORE_SIM_COMPARE(lt, LT)
AICORE_SIM_COMPARE(ne, NE)

template <class T>
void set_cmpmask(T *src, AICORE_SIM_HERE) { AscendC::SetCmpMask(aicore_sim::ub_as<uint8_t>(src, here), here); }

template <class T, class U>
void vsel(T *dst, T *a, U *b, int repeats, AICORE_SIM_STRIDES_2, uint8_t mode = 0, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    using Bits = std::conditional_t<sizeof(T) == 2, half, float>;
    auto target = ub_as<Bits>(dst, here), first = ub_as<Bits>(a, here);
    if (AscendC::SELMODE(mode) == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE) {
        call(here, "select", target, ub_as<uint8_t>(b, here), first, repeats, AICORE_SIM_PARAMS_2);
    } else {
        call(here, "select", target, first, ub_as<Bits>(b, here), repeats, AICORE_SIM_PARAMS_2,
             AscendC::SELMODE(mode));
    }
}

template <class T>
void vector_dup(T *dst, aicore_sim::Scalar<T> scalar, int repeats, int dstBlock, int, int dstRepeat, int,
                AICORE_SIM_HERE)
{
    AscendC::Duplicate<T, false>(AICORE_SIM_UB(dst), scalar, 0, repeats, dstBlock, dstRepeat, here);
}

template <class T>
void vbrcb(T *dst, T *src, int dstBlock, int dstRepeat, int repeats, AICORE_SIM_HERE)
{
    AscendC::Brcb(AICORE_SIM_UB(dst), AICORE_SIM_UB(src), repeats, {dstBlock, dstRepeat}, here);
}

template <class T>
void vgather(T *dst, uint32_t *offsets, uint32_t srcAddress, int dstRepeat, int repeats, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "vector.gathers.vgather", AICORE_SIM_UB(dst), AICORE_SIM_UB(offsets), srcAddress,
                     dstRepeat, repeats);
}

template <class T>
void vreducev2(T *dst, T *src, T *bits, int repeats, int srcBlock, int pattern, int srcRepeat, int bitsRepeat,
               AICORE_SIM_HERE)
{
    aicore_sim::call(here, "vector.gathers.vreducev2", AICORE_SIM_UB(dst), AICORE_SIM_UB(src),
                     AICORE_SIM_UB(bits), pattern, AscendC::GatherMaskParams(srcBlock, repeats, srcRepeat, bitsRepeat));
}

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define AICORE_SIM_EXTREME(name, Call)                                                                     \
    template <class T>                                                                                     \
    void name(T *dst, T *src, int repeats, int dstRepeat, int srcBlock, int srcRepeat, Order_t order,      \
              AICORE_SIM_HERE)                                                                             \
    {                                                                                                      \
        AscendC::Call<T, false>(AICORE_SIM_UB(dst), AICORE_SIM_UB(src), 0, repeats, dstRepeat, srcBlock,   \
                                srcRepeat, AscendC::ReduceOrder(order), here);                             \
    }
#define AICORE_SIM_PARTIAL(name, Call)                                                                     \
    template <class T>                                                                                     \
    void name(T *dst, T *src, int repeats, int dstRepeat, int srcBlock, int srcRepeat, AICORE_SIM_HERE)    \
    {                                                                                                      \
        AscendC::Call<T, false>(AICORE_SIM_UB(dst), AICORE_SIM_UB(src), repeats, 0, dstRepeat, srcBlock,   \
                                srcRepeat, here);                                                          \
    }

AICORE_SIM_EXTREME(vcmax, WholeReduceMax)
AICORE_SIM_EXTREME(vcmin, WholeReduceMin)
AICORE_SIM_PARTIAL(vcgadd, BlockReduceSum)
AICORE_SIM_PARTIAL(vcgmax, BlockReduceMax)
AICORE_SIM_PARTIAL(vcgmin, BlockReduceMin)
AICORE_SIM_PARTIAL(vcpadd, PairReduceSum)

template <class T>
void vcadd(T *dst, T *src, int repeats, int dstRepeat, int srcBlock, int srcRepeat, bool accumulate,
           AICORE_SIM_HERE)
{
    if (accumulate) {
        aicore_sim::not_simulated(here, "vcadd into the accumulator");
    }
    AscendC::WholeReduceSum<T, false>(AICORE_SIM_UB(dst), AICORE_SIM_UB(src), 0, repeats, dstRepeat, srcBlock,
                                      srcRepeat, here);
}

// Copies of whole blocks. The third argument, a stream's ID, changes nothing.
#define AICORE_SIM_COPY(name, to, from)                                                                 \
    template <class = void>                                                                             \
    void name(void *dst, const void *src, int, int64_t rows, int64_t blocks, int64_t srcGap,            \
              int64_t dstGap, AICORE_SIM_HERE)                                                          \
    {                                                                                                   \
        AscendC::DataCopy(aicore_sim::to<uint16_t>(dst, here), aicore_sim::from<uint16_t>(src, here),   \
                          AscendC::DataCopyParams(rows, blocks, srcGap, dstGap), here);                 \
    }

AICORE_SIM_COPY(copy_gm_to_ubuf, ub_as, gm_as)
AICORE_SIM_COPY(copy_ubuf_to_gm, gm_as, ub_as)
AICORE_SIM_COPY(copy_ubuf_to_ubuf, ub_as, ub_as)

#define AICORE_SIM_PADDED_COPIES(bits)                                                                  \
    template <class T = uint##bits##_t>                                                                 \
    void copy_gm_to_ubuf_align_b##bits(void *dst, const void *src, int, int64_t rows, int64_t bytes,    \
                                       int left, int right, int64_t srcGap, int64_t dstGap,             \
                                       AICORE_SIM_HERE)                                                 \
    {                                                                                                   \
        AscendC::DataCopyPad(aicore_sim::ub_as<T>(dst, here), aicore_sim::gm_as<T>(src, here),          \
                             AscendC::DataCopyExtParams(rows, bytes, srcGap, dstGap, 0),                \
                             AscendC::DataCopyPadExtParams<T>(false, left, right, 0), here);            \
    }                                                                                                   \
    template <class T = uint##bits##_t>                                                                 \
    void copy_ubuf_to_gm_align_b##bits(void *dst, const void *src, int, int64_t rows, int64_t bytes,    \
                                       int, int, int64_t srcGap, int64_t dstGap, AICORE_SIM_HERE)       \
    {                                                                                                   \
        AscendC::DataCopyPad(aicore_sim::gm_as<T>(dst, here), aicore_sim::ub_as<T>(src, here),          \
                             AscendC::DataCopyExtParams(rows, bytes, srcGap, dstGap, 0), here);         \
    }

AICORE_SIM_PADDED_COPIES(8)
AICORE_SIM_PADDED_COPIES(16)
AICORE_SIM_PADDED_COPIES(32)

template <class = void>
void set_mov_pad_val(uint64_t bits, AICORE_SIM_HERE) { AscendC::SetPadValue(uint32_t(bits), here); }

namespace AscendC {

AICORE_SIM_PARTIAL(BlockReduceMaxIntrinsicsImpl, BlockReduceMax)
AICORE_SIM_PARTIAL(BlockReduceMinIntrinsicsImpl, BlockReduceMin)
AICORE_SIM_PARTIAL(BlockReduceSumIntrinsicsImpl, BlockReduceSum)

template <class T>
void DataCopyGM2UBImpl(T *dst, const T *src, const DataCopyParams &params, AICORE_SIM_HERE)
{
    DataCopy(AICORE_SIM_UB(dst), aicore_sim::gm_as<T>(src, here), params, here);
}

template <class T>
void DataCopyUB2GMImpl(T *dst, T *src, const DataCopyParams &params, AICORE_SIM_HERE)
{
    DataCopy(aicore_sim::gm_as<T>(dst, here), AICORE_SIM_UB(src), params, here);
}

template <class T, class Params = DataCopyExtParams, class Padding = DataCopyPadExtParams<T>>
void DataCopyPadGm2UBImpl(T *dst, const T *src, const Params &params, const Padding &padding, AICORE_SIM_HERE)
{
    DataCopyPad(AICORE_SIM_UB(dst), aicore_sim::gm_as<T>(src, here), params, padding, here);
}

template <class T, class Params = DataCopyExtParams>
void DataCopyPadUB2GMImpl(T *dst, T *src, const Params &params, AICORE_SIM_HERE)
{
    DataCopyPad(aicore_sim::gm_as<T>(dst, here), AICORE_SIM_UB(src), params, here);
}

template <class T>
void TransDataTo5HDImpl(T *dstList[16], T *srcList[16], const TransDataTo5HDParams &params, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    call(here, "trans_data_to_5hd", span(dstList, 16), span(srcList, 16), params, keyword("dtype", type<T>()));
}

}  // namespace AscendC
