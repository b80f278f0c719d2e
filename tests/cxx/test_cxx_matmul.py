"""The Matmul library from C++, in both modes, against NumPy."""

from pathlib import Path

import numpy as np
import pytest

PROGRAM = """\
#include <cstdio>
#include "lib/matmul_intf.h"
#include "tikicpulib.h"
#include "tiling/tiling_api.h"
using namespace AscendC;
constexpr int M = 64, N = 48, K = 80;
using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Float = MatmulType<TPosition::GM, CubeFormat::ND, float>;
constexpr MatmulShapeParams SHAPE = {M, N, K, 32, 16, 32};
constexpr auto CONSTANT =
    GetMatmulApiTiling<Half, Half, Float, Float>(GetMMConfig<MatmulConfigMode::CONFIG_MDL>(SHAPE));

template <class T>
__aicore__ inline GlobalTensor<T> in_gm(__gm__ T *pointer)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(pointer);
    return tensor;
}

// Every block of A comes from its first row of blocks.
__aicore__ inline void repeat_rows(const LocalTensor<int8_t> &l1, const __gm__ void *a, int row,
                                   int column, int m, int k, uint64_t base_k, uint64_t)
{
    Nd2NzParams layout(1, m, k, 0, K, m, 1, 0);
    DataCopy(l1.ReinterpretCast<half>(), in_gm((__gm__ half *)a)[column * base_k], layout);
}

__aicore__ inline void rectify(const __gm__ void *c, const LocalTensor<int8_t> &sums,
                               const void *given, uint64_t, uint64_t)
{
    auto *block = static_cast<const DataCopyOutParams *>(given);
    FixpipeParamsV220 params(block->oriNSize, block->burstLen / 2, 32, block->dstStride, true);
    params.unitFlag = block->enUnitFlag ? 3 : 0;
    Fixpipe(in_gm((__gm__ float *)c), sums.ReinterpretCast<float>(), params);
}

__global__ __aicore__ void products(__gm__ half *a, __gm__ half *b, __gm__ float *c, TCubeTiling t)
{
    TPipe pipe;
    Matmul<Half, Half, Float, Float, CONSTANT> constant;
    Matmul<Half, Half, Float, Float, CFG_NORM, MatmulCallBackFunc<rectify, repeat_rows>> own;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), constant, nullptr, own, &t);
    if (GetBlockIdx() > 0) return;
    constant.SetTensorA(in_gm(a));
    constant.SetTensorB(in_gm(b));
    while (constant.Iterate()) constant.GetTensorC(in_gm(c));
    constant.End();
    own.SetUserDefInfo(t.baseK);
    own.SetTensorA(in_gm(a));
    own.SetTensorB(in_gm(b));
    own.IterateAll(in_gm(c + M * N));
    own.End();
}

int main()
{
    namespace host = matmul_tiling;
    host::MatmulApiTiling tiler;
    tiler.SetAType(host::TPosition::GM, host::CubeFormat::ND, host::DataType::DT_FLOAT16);
    tiler.SetBType(host::TPosition::GM, host::CubeFormat::ND, host::DataType::DT_FLOAT16);
    tiler.SetOrgShape(M, N, K);
    tiler.SetFixSplit(32, 16);
    TCubeTiling tiling;
    if (tiler.GetTiling(tiling)) return 1;
    half *x = (half *)GmAlloc((M + N) * K * 2);
    float *c = (float *)GmAlloc(2 * M * N * 4);
    for (int i = 0; i < (M + N) * K; ++i) x[i] = i * i % 11 - 4;
    products<<<1>>>(x, x + M * K, c, tiling);
    FILE *file = std::fopen("c.bin", "wb");
    std::fwrite(c, 4, 2 * M * N, file);
    std::fclose(file);
}
"""


@pytest.mark.parametrize(
    ("mode", "kinds"), [("", {"AIC", "AIV"}), ("#define ASCENDC_CUBE_ONLY\n", {"AIC"})]
)
def test_constant_tilings_and_callbacks(cli, mode, kinds):
    Path("products.asc").write_text(mode + PROGRAM)
    reply = cli("run products.asc --json")
    (run,) = reply.json["runs"]
    assert (reply.status, run["findings"]) == (0, [])
    assert set(run["core_kinds"]) == kinds

    x = np.float32(np.arange((64 + 48) * 80) ** 2 % 11 - 4)
    product = x[: 64 * 80].reshape(64, 80) @ x[64 * 80 :].reshape(80, 48)
    plain, own = np.fromfile("c.bin", np.float32).reshape(2, 64, 48)
    np.testing.assert_array_equal(plain, product)
    np.testing.assert_array_equal(own, np.maximum(np.tile(product[:32], (2, 1)), 0))
