"""The C++ side of TopK, the formats, layouts and TPipe's rarer calls, against NumPy."""

import numpy as np
import pytest
from harness import rules

from aicore_sim import load, simulate

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;

// The examples of the vendor's reference.
constexpr auto flat = MakeLayout(MakeShape(3, 4, 5), MakeStride(20, 5, 1));
static_assert(flat(MakeCoord(1, 2, 3)) == 33 && is_layout<Layout<Shape<>, Stride<>>>::value);
static_assert(Crd2Idx(MakeCoord(11, 12), MakeShape(MakeShape(2, 4), MakeShape(3, 5)),
                      MakeStride(MakeStride(3, 6), MakeStride(1, 24))) == 3 + 5 * 6 + 4 * 24);

class Backwards {
public:
    template <class Queue>
    __aicore__ void InitBuffer(Queue &que, uint8_t num, uint32_t len)
    {
        que.InitStartBufHandle(GetBufHandle(GetCurBufSize()), num, len);
        for (uint8_t i = 0; i < num; ++i) {
            que.InitBufHandle(this, i, GetBufHandle(i), GetCurAddr() + (num - 1 - i) * len, len);
        }
        SetCurAddr(GetCurAddr() + num * len);
        SetCurBufSize(GetCurBufSize() + num);
    }
    EXTERN_IMPL_BUFPOOL(Backwards, TPosition::VECCALC, 4);
};

constexpr TransDataConfig toBlocks = {DataFormat::NCDHW, DataFormat::NDC1HWC0};

extern "C" __global__ __aicore__ void rare(GM_ADDR x, GM_ADDR y, GM_ADDR spm, int32_t which)
{
    using Trait = TensorTrait<half>;
    TPipe pipe;
    TQue<TPosition::VECIN, 2> queue;
    GlobalTensor<half> input, output, spill;
    input.SetGlobalBuffer((__gm__ half *)x);
    output.SetGlobalBuffer((__gm__ half *)y);
    spill.SetGlobalBuffer((__gm__ half *)spm);
    LocalTensor<half> a(TPosition::VECIN, 8192, 512), d(TPosition::VECOUT, 9216, 512);
    LocalTensor<int32_t> indices(TPosition::VECCALC, 10240, 64), none;
    DataCopy(a, input, 512);
    Duplicate(d, 0, 512);
    PipeBarrier<PIPE_ALL>();
    if (which == 0) {
        TopK<half>(d, indices, a, none, {}, 16, {}, {2, 256, 256}, false);
    } else if (which == 1) {
        ConfusionTransposeTiling tiling{16, 16, 32};
        Transpose(d, a, TransposeType::TRANSPOSE_ND2ND_ONLY, tiling);
    } else if (which == 2) {
        Layout from = MakeLayout(MakeShape(2, 16, 1, 4, 4), MakeStride());
        Layout to = MakeLayout(MakeShape(2, 1, 1, 4, 4, 16), MakeStride());
        TransData<toBlocks>(d, a, TransDataParams<decltype(from), decltype(to)>{from, to});
    } else if (which == 3) {
        auto shape = MakeShape(Std::Int<4>{}, Std::Int<8>{});
        auto trait = MakeTensorTrait<half, TPosition::VECIN>(MakeLayout(shape, shape));
        auto own = LocalMemAllocator<>().Alloc<decltype(trait)>();
        d.SetValue(32, own.GetSize());
        Adds(d.ReinterpretCast<Trait>(), a.ReinterpretCast<Trait>(), half(2), 32);
    } else if (which == 4) {
        pipe.InitSpmBuffer(spill, 1024);
        pipe.WriteSpmBuffer(a, 64, 32);
        pipe.ReadSpmBuffer(d, {2, 1, 1, 0}, 32);
    } else if (which <= 6) {
        Backwards pool;
        if (which == 5) {
            pipe.InitBuffer(queue, Std::make_tuple(64, 64), Std::make_tuple(0, 64));
        } else {
            pipe.InitBufPool(pool, 128);
            pool.InitBuffer(queue, 2, 64);
        }
        auto first = queue.AllocTensor<half>(), second = queue.AllocTensor<half>();
        Duplicate(first, 1, 32);
        Duplicate(second, 2, 32);
        DataCopy(d, LocalTensor<half>(TPosition::VECIN, 0, 64), 64);
        queue.FreeTensor(first);
        queue.FreeTensor(second);
    } else {
        uint32_t version;
        GetArchVersion(version);
        PrintTimeStamp(70000);
        TRACE_START(USER_DEFINE_0);
        assert(version != 0x220, "version %x", version);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(output, d, 512);
}
"""

X = np.random.default_rng(0).permutation(512).astype(np.float16)
EXPECTED = {
    "TopK": np.sort(X.reshape(2, 256))[:, :16],
    "Transpose": X.reshape(16, 32).T,
    "TransData": X.reshape(2, 16, 16).swapaxes(1, 2),
    "TensorTrait": [*(X[:32] + 2), 32],
    "SPM": [*X[:16], *X[32:48]],
    "InitBuffer with tuples": np.repeat([2, 1], 32),
    "a pool of the kernel's own": np.repeat([2, 1], 32),
}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    source = tmp_path_factory.mktemp("rare") / "rare.cpp"
    source.write_text(SOURCE)
    return load(source)


@pytest.mark.parametrize(("which", "expected"), list(enumerate(EXPECTED.values())), ids=EXPECTED)
def test_values(kernel, which, expected):
    y, expected = np.zeros_like(X), np.ravel(expected)
    assert rules(simulate(kernel, X, y, np.zeros_like(X), which)) == []
    np.testing.assert_array_equal(y[: expected.size], expected)


def test_a_failed_assertion_prints_its_message_and_stops_the_kernel(kernel, capfd):
    result = simulate(kernel, X, np.zeros_like(X), np.zeros_like(X), len(EXPECTED))
    assert rules(result) == ["crash"]
    assert "`version != 0x220` fails. version 220" in capfd.readouterr().out


HOSTED = """
#include "kernel_operator.h"
#include "tiling/tiling_api.h"
using namespace AscendC;

// Each call gets just the scratch space that its host function asks for.
extern "C" __global__ __aicore__ void tight(GM_ADDR x, GM_ADDR y)
{
    auto &platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
    uint32_t most, least;
    GlobalTensor<half> input, output;
    input.SetGlobalBuffer((__gm__ half *)x);
    output.SetGlobalBuffer((__gm__ half *)y);
    LocalTensor<half> a(TPosition::VECIN, 0, 512), d(TPosition::VECOUT, 1024, 1536);
    LocalTensor<int32_t> indices(TPosition::VECCALC, 4096, 512), none;
    auto scratch = [&] { return LocalTensor<uint8_t>(TPosition::VECCALC, 8192, least); };
    DataCopy(a, input, 512);
    PipeBarrier<PIPE_ALL>();

    constexpr auto small = TopKMode::TOPK_NSMALL;
    TopkTiling topk;
    GetTopKMaxMinTmpSize(platform, 32, 16, false, false, small, false, 2, most, least);
    TopKTilingFunc(platform, 32, 16, 32, 2, false, small, false, topk);
    TopK<half, false, false, false, small>(d, indices, a, none, {}, scratch(), 32, topk,
                                           {16, 32, 32}, false);

    ConfusionTransposeTiling heads;
    GetTransposeMaxMinTmpSize(TensorShape({1, 2, 16, 16}), 2, 1, most, least);
    GetTransposeTilingInfo(TensorShape({1, 2, 16, 16}), least, 2, 1, heads);
    Transpose(d[512], a, scratch(), TransposeType::TRANSPOSE_NZ2ND_0213, heads);

    static constexpr TransDataConfig back = {DataFormat::NDC1HWC0, DataFormat::NCDHW};
    GetTransDataMaxMinTmpSize(platform, TensorShape({1, 1, 1, 4, 8, 16}),
                              TensorShape({1, 16, 1, 4, 8}), ge::DT_FLOAT16, back, most, least);
    Layout from = MakeLayout(MakeShape(1, 1, 1, 4, 8, 16), MakeStride());
    Layout to = MakeLayout(MakeShape(1, 16, 1, 4, 8), MakeStride());
    TransData<back>(d[1024], a, scratch(), TransDataParams<decltype(from), decltype(to)>{from, to});
    PipeBarrier<PIPE_ALL>();
    DataCopy(output, d, 1536);
}
"""


def test_the_host_functions_give_enough_scratch_space_and_the_right_tilings(tmp_path):
    source, y = tmp_path / "tight.cpp", np.zeros((3, 512), np.float16)
    source.write_text(HOSTED)
    # This kernel calls the host functions itself.
    assert rules(simulate(load(source), X, y, ignore="device-compile")) == []
    expected = np.sort(X.reshape(16, 32)), X.reshape(2, 16, 16).swapaxes(0, 1), X.reshape(32, 16).T
    np.testing.assert_array_equal(y, [each.ravel() for each in expected])
