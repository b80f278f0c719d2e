"""The undocumented names that production kernels use, against NumPy."""

import numpy as np
import pytest

from aicore_sim import load, simulate

X = (np.random.default_rng(0).normal(size=256) * 20).astype(np.float32)
A, B = X[:64], X[64:128]

CASES = {
    "vadd(d, a, b, 1, 1, 1, 1, 8, 8, 8)": A + B,
    "vsub(d, a, b, 2, 1, 1, 1, 8, 8, 0)": np.concatenate([A - B, B - B]),
    "vabs(d, a, 1, 1, 1, 8, 8)": abs(A),
    "vmuls(d, a, 3, 1, 1, 1, 8, 8)": A * 3,
    "vconv_f322f32f(d, a, 1, 1, 1, 8, 8)": np.floor(A),
    "vconv_f322f32z(d, a, 1, 1, 1, 8, 8)": np.trunc(A),
    "AscendCUtils::SetMask<float>(5); vector_dup(d, 2, 1, 1, 1, 8, 0)": [2] * 5 + [0],
    "vcmp_lt(a, b, 1, 1, 1, 1, 8, 8, 8); pipe_barrier(PIPE_V); "
    "vsel(d, a, b, 1, 1, 1, 1, 8, 8, 8)": np.minimum(A, B),
    "vcmpvs_gt((uint8_t *)(d + 120), a, 0, 1, 1, 1, 8, 8); pipe_barrier(PIPE_V); "
    "set_cmpmask(d + 120); pipe_barrier(PIPE_V); "
    "vsel(d, a, b, 1, 1, 1, 1, 8, 8, 8)": np.where(A > 0, A, B),
    "vcmax(d, a, 2, 1, 1, 8, Order_t::ONLY_VALUE)": [A.max(), B.max()],
    "vcadd(d, a, 1, 1, 1, 8, false)": [A.sum()],
    "BlockReduceMaxIntrinsicsImpl(d, a, 1, 1, 1, 8)": A.reshape(8, 8).max(axis=1),
    "vbrcb((uint32_t *)d, (uint32_t *)a, 1, 8, 1)": A[:8].repeat(8),
    "CreateVecIndex(out[64].ReinterpretCast<int>(), 0, 8); Muls(out[64].ReinterpretCast<int>(), "
    "out[64].ReinterpretCast<int>(), 8, 8); set_vector_mask(0, 15); "
    "vgather(d, (uint32_t *)d + 64, (uint64_t)a + 4, 8, 1)": [*A[1:8:2], 0],
    "set_mask_count(); set_vector_mask(0, 6); vreducev2(d, a, a, 1, 1, 2, 8, 0); set_mask_norm()": [
        *A[1:6:2],
        0,
    ],
    "ReduceSum(out[64], input.Get<float>(), out[64], 8); uint64_t bits = GetAccVal(); "
    "Duplicate(out, *(float *)&bits, 1)": [A[:8].sum(), 0],
    "AscendCUtils::SetOverflow(1); Duplicate(out, GetCtrlSpr<48, 48>(), 1)": [1, 0],
    "copy_ubuf_to_ubuf(d, a, 0, 2, 1, 1, 0)": [*A[:8], *A[16:24]],
    "copy_gm_to_ubuf(d, x + 32, 0, 1, 2, 0, 0)": X[8:24],
    "set_mov_pad_val(GetScalarBitcodeValue(7.0f)); "
    "copy_gm_to_ubuf_align_b32(d, x, 0, 1, 12, 1, 4, 0, 0)": [7, *X[:3], 7, 7, 7, 7],
    "DataCopyPadGm2UBImpl(d, (__gm__ float *)x, {1, 8, 0, 0, 0}, {true, 0, 6, 1})": [
        *X[:2],
        *[1] * 6,
    ],
    "Duplicate(out, *(float *)&F32_NEG_INF, BRCB_BROADCAST_NUMBER)": [-np.inf] * 8 + [0],
    "Duplicate(out, 1, AscendCUtils::GetBitSize(2))": [1] * 16 + [0],
    "set_ctrl(sbitset0(get_ctrl(), 48)); "
    "Duplicate(out, GetSaturationFlag<SaturationMode::FLOAT>(), 1)": [1, 0],
}

KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;

static_assert(std::is_same_v<TBuf<>, TBuf<TPosition::VECCALC>>);

template <class T>
void NeverInstantiated(TQue<TPosition::VECIN, 1> &queue) { auto handle = queue.DeQue(); }

extern "C" __global__ __aicore__ void names(GM_ADDR x, GM_ADDR y)
{
    TPipe pipe;
    TBuf<> input, output;
    pipe.InitBuffer(input, 1024);
    pipe.InitBuffer(output, 512);
    ASSERT_MSG(x, "no input");
    auto out = output.Get<float>();
    auto a = (__ubuf__ float *)input.Get<float>().GetPhyAddr(), b = a + 64;
    auto d = (__ubuf__ float *)out.GetPhyAddr();
    auto row = (__gm__ float *)y;
    DataCopyGM2UBImpl(a, (__gm__ float *)x, {1, 32, 0, 0});
#define CASE(...) {                               \\
    Duplicate(out, 0, 128);                       \\
    ResetMask();                                  \\
    pipe_barrier(PIPE_ALL);                       \\
    __VA_ARGS__;                                  \\
    pipe_barrier(PIPE_ALL);                       \\
    DataCopyUB2GMImpl(row, d, {1, 16, 0, 0});     \\
    pipe_barrier(PIPE_ALL);                       \\
    row += 128; }
%s
}
"""


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    source = tmp_path_factory.mktemp("names") / "names.cpp"
    source.write_text(KERNEL % "\n".join(f"CASE({case})" for case in CASES))
    y = np.zeros((len(CASES), 128), np.float32)
    return simulate(load(source), X, y), y


@pytest.mark.parametrize(("row", "expected"), list(enumerate(CASES.values())), ids=list(CASES))
def test_values(outcome, row, expected):
    np.testing.assert_allclose(outcome[1][row, : len(expected)], expected, rtol=1e-5)


def test_there_is_no_finding(outcome):
    assert outcome[0].findings == []
