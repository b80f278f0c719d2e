"""The normalisations and online softmaxes from C++, with the host's tilings and least scratch."""

import subprocess
import sys

import numpy as np
from scipy import special

SOURCE = r"""
#include "acl/acl.h"
#include "kernel_operator.h"
#include "lib/math/lgamma_tiling.h"
using namespace AscendC;

struct Plan {
    uint32_t scratch;
    BatchNormTiling batch; DeepNormTiling deep; GroupNormTiling group; LayerNormSeparateTiling rows;
    LayerNormGradTiling grad; LayerNormGradBetaTiling beta; SoftMaxTiling flash;
};
constexpr LayerNormConfig NO_BETA = {true, false, false};
constexpr AscendQuantConfig FIRST_32 = {32, 0, 0, 0};
constexpr SoftmaxConfig TWO_ROWS = {true, 2, 32};
constexpr SoftmaxConfig COMPACT = {false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

__global__ __aicore__ void norms(GM_ADDR in, GM_ADDR out, Plan plan)
{
    TPipe pipe;
    TBuf<> data, scratch;
    pipe.InitBuffer(data, 32768);
    pipe.InitBuffer(scratch, plan.scratch);
    auto x = data.Get<float>(), g = x[64], y = x[128], a = x[192], b = x[256], c = x[320];
    auto d = x[384], zeros = x[448];
    auto tmp = scratch.Get<uint8_t>();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float *)in);
    yGm.SetGlobalBuffer((__gm__ float *)out);
    Duplicate(y, 0.0f, 8064);
    DataCopy(x, xGm, 128);
    PipeBarrier<PIPE_ALL>();
    int at = 0;
    auto keep = [&](const LocalTensor<float> &result) {
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[64 * at++], result, 64);
        PipeBarrier<PIPE_ALL>();
    };
    auto own = SoftMaxFlashV2TilingFuncImpl(4, 16, 4, 4, plan.scratch, true);
    uint32_t shape[] = {4, 16};
    BatchNorm(y, a, b, x, g, g[8], tmp, 0.5f, plan.batch), keep(y);
    GroupNorm(y, a, b, x, g, g[8], tmp, 0.5f, plan.group), keep(y);
    DeepNorm(y, a, b, x, zeros, g[16], g, tmp, 1.0f, 0.5f, plan.deep), keep(y);
    Normalize(y, c, a, b, x, g, g[16], tmp, 0.5f, {4, 16, 16}), keep(y);
    LayerNormGrad(y, c, g, x, b, a, g, tmp, 0.5f, plan.grad), keep(c);
    LayerNormGradBeta(y, a, c, g, tmp, plan.beta), keep(y);
    LayerNorm<float, float, false, NO_BETA>(y, a, b, x, g, g, 0.5f, tmp, {4, 16, 16}, plan.rows);
    keep(y);
    WelfordUpdate(a, b, x, zeros, g, tmp, {1, 64, 64, 0.5f});
    WelfordFinalizePara para = {2, 64, 2, 64, 0, 0, 1 / 64.0f, 1 / 128.0f};
    WelfordFinalize(y, c, a, b, tmp, para), keep(c);
    SoftmaxFlash(y, a, b, x, c, a, b, tmp, plan.flash), keep(y);
    SoftmaxFlashV2<float, true, false, false, false, COMPACT>(y, d, a, b, x, c, g, g, own);
    keep(d);
    SoftMax<float, false, false, true, TWO_ROWS>(y, a, b, x, plan.flash), keep(y);
    ReGlu(y, x, g, 64), keep(y);
    Lgamma(y, x, 64), keep(y);
    Digamma(y, x, tmp, 64), keep(y);
    ReduceProd<float, Pattern::Reduce::AR>(y, x, tmp, shape, true), keep(y);
    ReduceAny<float, Pattern::Reduce::RA>(y, zeros, shape, true), keep(y);
    ReduceAll<float, Pattern::Reduce::AR>(y, zeros, shape, true), keep(y);

    auto bits = x.ReinterpretCast<int16_t>();
    ReduceXorSum(a.ReinterpretCast<int16_t>(), bits, bits, tmp, 128);
    auto bytes = a.ReinterpretCast<int8_t>();
    auto halves = b.ReinterpretCast<half>(), scales = c.ReinterpretCast<half>();
    bytes.SetSize(64);
    Duplicate(a, 0.0f, 64), Duplicate(scales, half(3), 16), PipeBarrier<PIPE_V>();
    AscendQuant<float, false, FIRST_32>(bytes, x, 16.0f, 0.5f);
    AscendAntiQuant<int8_t, half, true>(halves, bytes, scales, 32, {2, 1, 2, 1});
    Cast(y, halves, RoundMode::CAST_NONE, 64), keep(y);
    auto row = x[512].ReinterpretCast<half>();
    SoftmaxFlashV3<half, float>(row, a, y, b, row, row, a, y, b, plan.flash,
                                {8, 512, 8, 512, 1, 8, 0.9375f});
    keep(y);
}

int main()
{
    ge::Shape shape({4, 1, 16}), matrix({4, 16}), image({1, 4, 4, 4});
    Plan plan{};
    uint32_t most, least;
    auto allow = [&] { plan.scratch = std::max(plan.scratch, least); };
    GetBatchNormMaxMinTmpSize(shape, shape, 4, false, most, least), allow();
    GetGroupNormMaxMinTmpSize(image, 4, false, 2, most, least), allow();
    GetDeepNormMaxMinTmpSize(shape, 4, false, false, most, least), allow();
    GetNormalizeMaxMinTmpSize(matrix, 4, 4, false, true, false, most, least), allow();
    GetLayerNormMaxMinTmpSize(matrix, 4, false, true, false, most, least), allow();
    GetLayerNormGradMaxMinTmpSize(shape, 4, false, most, least), allow();
    GetLayerNormGradBetaMaxMinTmpSize(shape, 4, false, most, least), allow();
    GetWelfordUpdateMaxMinTmpSize(ge::Shape({1, 64}), 4, 4, false, false, most, least), allow();
    GetWelfordFinalizeMaxMinTmpSize(ge::Shape({64}), 4, false, most, least), allow();
    GetDigammaMaxMinTmpSize(matrix, 4, false, most, least), allow();
    GetReduceXorSumMaxMinTmpSize(matrix, 2, false, most, least), allow();
    GetReduceProdMaxMinTmpSize(matrix, ge::DT_FLOAT, ReducePattern::AR, true, false, most, least);
    allow();
    least = GetSoftMaxFlashMinTmpSize(matrix, 4, false, false), allow();
    if (GetDeepNormTilingInfo(shape, shape, 32, 4, false, false, plan.deep)) return 9;
    if (!GetBatchNormNDTilingInfo(shape, shape, plan.scratch, 4, false, plan.batch)) return 9;
    GetGroupNormNDTilingInfo(image, plan.scratch, 4, false, 2, plan.group);
    GetLayerNormNDTilingInfo(matrix, plan.scratch, 4, false, true, plan.rows);
    GetLayerNormGradNDTilingInfo(shape, plan.scratch, 4, false, plan.grad);
    GetLayerNormGradBetaNDTilingInfo(shape, plan.scratch, 4, false, plan.beta);
    SoftMaxFlashTilingFunc(matrix, 4, plan.scratch, plan.flash);

    float *x, *y;
    aclrtMalloc((void **)&x, 512, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void **)&y, 19 * 256, ACL_MEM_MALLOC_HUGE_FIRST);
    for (int i = 0; i < 128; ++i) x[i] = (i * 37 % 61 - 20.5f) / 16;
    norms<<<1, nullptr, nullptr>>>((uint8_t *)x, (uint8_t *)y, plan);
    FILE *file = fopen("out.bin", "wb");
    fwrite(y, 256, 19, file);
    return fclose(file);
}
"""


def standardized(x, axis):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 0.5)


def test_each_call_with_the_hosts_tiling(tmp_path):
    (tmp_path / "norms.asc").write_text(SOURCE)
    command = [sys.executable, "-m", "aicore_sim", "run", "norms.asc", "--chip", "910B2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr

    x, g = both = (np.arange(128).reshape(2, 4, 16) * 37 % 61 - 20.5) / 16
    gamma, beta, unit = g[0, :4, None], g[0, 8:12, None], standardized(x, 1)
    expected = [
        standardized(x, 0) * gamma + beta,
        standardized(x.reshape(2, 32), 1).reshape(4, 16) * gamma + beta,
        *(unit * g[0] + g[1], unit * g[0] + g[1], unit, (unit * g).sum(0), unit * g[0], both.var()),
        *(special.softmax(x, 1), x.max(1), special.softmax(x.reshape(2, 2, 16), (0, 2))),
        *(x * np.maximum(g, 0), special.gammaln(x), special.digamma(x), x.prod(1)),
        *(np.zeros(16), np.zeros(4), np.append(48 * x[:2] + 1.5, np.zeros(32)), np.full(64, 512)),
    ]
    results = np.fromfile(tmp_path / "out.bin", np.float32).reshape(19, 64)
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(result[: wanted.size], wanted.ravel(), rtol=1e-5, atol=3e-6)
