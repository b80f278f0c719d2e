"""The library from C++, with the host's side: the platform, tiling data and scratch sizes."""

import struct
import subprocess
import sys

import numpy as np
import pytest

SOURCE = r"""
#include "acl/acl.h"
#include "kernel_operator.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Data)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF(uint32_t, scratch);
TILING_DATA_FIELD_DEF_ARR(uint16_t, 2, pair);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
TILING_DATA_FIELD_DEF_STRUCT(RmsNormTiling, norm);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Library, Data)
}
using namespace AscendC;

struct Plain {
    uint8_t flag; uint32_t scratch; uint16_t pair[2]; SoftMaxTiling softmax; RmsNormTiling norm;
};
constexpr CumSumConfig DOWN = {false, false, false};
constexpr SinConfig USUAL = {SinAlgo::POLYNOMIAL_APPROXIMATION};

__global__ __aicore__ void library(GM_ADDR in, GM_ADDR out, Plain plain)
{
    TPipe pipe;
    TBuf<> xBuf, yBuf, tmpBuf;
    pipe.InitBuffer(xBuf, 256);
    pipe.InitBuffer(yBuf, 256);
    pipe.InitBuffer(tmpBuf, plain.scratch);
    LocalTensor<float> x = xBuf.Get<float>(), y = yBuf.Get<float>();
    LocalTensor<uint8_t> tmp = tmpBuf.Get<uint8_t>();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float *)in);
    yGm.SetGlobalBuffer((__gm__ float *)out);
    DataCopy(x, xGm, 64);
    PipeBarrier<PIPE_ALL>();
    int at = 0;
    auto keep = [&] {
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[64 * at++], y, 64);
        PipeBarrier<PIPE_ALL>();
    };
    uint32_t whole[] = {4, 16}, row[] = {1, 16};
    Tanh(y, x), keep();
    Sigmoid(y, x, tmp), keep();
    Sin<float, false, USUAL>(y, x, tmp, 64), keep();
    Floor(y, x, 64), keep();
    Exp<float, 10>(y, x, 64), keep();
    Power(y, x, 2), keep();
    Power(y, 2, x, 64), keep();
    ClampMax(y, x, 1, 64), keep();
    Swish(y, x, 64, 2), keep();
    SwiGLU(y, x, x, 1.0f), keep();
    ArithProgression<float>(y, 3, 2, 64), keep();
    SoftMax(y, x, tmp, plain.softmax), keep();
    RmsNorm(y, x, x, 0.5f, plain.norm), keep();
    CumSum<float, DOWN>(y, y, x, {4, 16}), keep();
    BroadCast<float, 2, 0>(y, x, whole, row), keep();
    ReduceSum<float, Pattern::Reduce::RA>(y, x, whole, true), keep();
    Mean(y, x, MeanParams{4, 16, 10}), keep();
}

int main()
{
    auto platform = platform_ascendc::PlatformAscendCManager::GetInstance();
    uint64_t ub;
    platform->GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
    ::printf("chip %u %u %u %u\n", unsigned(ub), platform->GetCoreNumAiv(),
             platform->GetCoreNumAic(), platform->CalcTschBlockDim(5, 24, 48));

    ge::Shape shape({1, 4, 16});
    uint32_t most, least;
    uint16_t pair[] = {5, 6};
    GetSinMaxMinTmpSize(shape, 4, false, most, least);
    optiling::Data data;
    data.set_flag(7);
    data.set_pair(pair);
    data.set_scratch(least + GetSoftMaxMinTmpSize(shape, 4, false));
    SoftMaxTilingFunc(shape, 4, data.get_scratch(), data.softmax);
    GetRmsNormTilingInfo(shape, shape, 4096, 4, data.norm);
    alignas(8) char saved[256];
    data.SaveToBuffer(saved, sizeof saved);

    float *x, *y;
    aclrtMalloc((void **)&x, 256, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void **)&y, 17 * 256, ACL_MEM_MALLOC_HUGE_FIRST);
    for (int i = 0; i < 64; ++i) x[i] = (i - 20) / 16.0f;
    library<<<1, nullptr, nullptr>>>((uint8_t *)x, (uint8_t *)y, *(Plain *)saved);
    FILE *file = fopen("out.bin", "wb");
    fwrite(y, 256, 17, file);
    fwrite(saved, 1, data.GetDataSize(), file);
    return fclose(file);
}
"""


@pytest.fixture
def run(tmp_path):
    def run(text):
        (tmp_path / "library.asc").write_text(text)
        command = [sys.executable, "-m", "aicore_sim", "run", "library.asc", "--chip", "910B2"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def test_library_calls_with_the_hosts_tiling(run, tmp_path):
    done = run(SOURCE)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"chip {192 * 1024 - 256} 48 24 3" in done.stdout + done.stderr

    output = (tmp_path / "out.bin").read_bytes()
    results, saved = np.frombuffer(output, np.float32, 17 * 64), output[17 * 256 :]
    assert len(saved) == 128  # 12 + 64 + 48, rounded up
    flag, _, *rest = struct.unpack_from("BI2H2I", saved)
    assert (flag, *rest) == (7, 5, 6, 4, 16)

    x = (np.arange(64).reshape(4, 16) - 20) / 16
    logistic = 1 / (1 + np.exp(-x))
    expected = [
        *(np.tanh(x), logistic, np.sin(x), np.floor(x), np.exp(x), x**2, 2**x, np.minimum(x, 1)),
        *(x / (1 + np.exp(-2 * x)), x * x * logistic, 3 + 2 * np.arange(64)),
        np.exp(x) / np.exp(x).sum(1, keepdims=True),
        x * x[0] / np.sqrt((x**2).mean(1, keepdims=True) + 0.5),
        *(x.cumsum(0), np.tile(x[0], 4), x.sum(0), x[:, :10].mean(1)),
    ]
    for result, wanted in zip(results.reshape(17, 64), expected, strict=True):
        np.testing.assert_allclose(result[: wanted.size], wanted.ravel(), rtol=1e-5, atol=1e-6)


def test_an_algorithm_that_is_not_simulated_is_named(run):
    done = run(SOURCE.replace("SinAlgo::POLYNOMIAL_APPROXIMATION", "SinAlgo::RADIAN_REDUCTION"))
    assert done.returncode == 4
    assert "algorithm for Sin" in done.stderr
