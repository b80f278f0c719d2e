"""The C++ spellings of Mmad and Fixpipe, whose constructors order the fields in their own ways."""

import numpy as np

import aicore_sim

SOURCE = """\
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __cube__ void square(__gm__ half *x, __gm__ float *nd, __gm__ half *nz)
{
    GlobalTensor<half> input, halves;
    GlobalTensor<float> floats;
    input.SetGlobalBuffer(x);
    floats.SetGlobalBuffer(nd);
    halves.SetGlobalBuffer(nz);
    LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
    LocalTensor<float> c(TPosition::CO1, 0, 256);
    LoadData2DParams load;
    load.repeatTimes = 1;
    LoadData(a, input, load);
    LoadData(b, input, load);
    SetHF32Mode(HF32Mode::DISABLE);
    SetHF32TransMode(false);
    SetMMRowMajor();
    PipeBarrier<PIPE_ALL>();

    Mmad(c, a, b, MmadParams(16, 16, 16, false, 0, false, false, false));
    PipeBarrier<PIPE_M>();
    Mmad(c, a, b, {16, 16, 16, 3, false, false});
    FixpipeParamsV220 rectified(16, 16, 16, 16, true);
    rectified.unitFlag = 2;
    Fixpipe(floats, c, rectified);
    Fixpipe<half, float, CFG_NZ>(halves, c, {16, 16, 16, 16, false, F322F16, 0, 1, 0, 0, 2});
    DataCopyCO12DstParams copy(16, 16, 16, 16, QuantMode_t::F322F16, 1, false, true);
    copy.unitFlag = 3;
    SetFixpipeNz2ndFlag(1, 0, 0);
    DataCopy(halves[256], c, copy);
}
"""


def test_each_constructor_reaches_its_fields(tmp_path):
    (path := tmp_path / "square.asc").write_text(SOURCE)
    x = np.random.default_rng(0).integers(-4, 5, (16, 16)).astype(np.float16)
    nd, nz = np.zeros((16, 16), np.float32), np.zeros((2, 16, 16), np.float16)
    result = aicore_sim.simulate(aicore_sim.load(path), x, nd, nz)
    assert result.findings == []
    np.testing.assert_array_equal(nd, np.maximum(2 * x @ x.T, 0))
    np.testing.assert_array_equal(nz, [2 * x @ x.T, nd])
