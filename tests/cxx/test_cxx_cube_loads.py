"""The C++ spellings of the Cube core's loads, in a convolution that NumPy checks."""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

PROGRAM = """\
#include <cstdio>
#include "kernel_operator.h"
#include "tikicpulib.h"
using namespace AscendC;
constexpr uint8_t PADS[PAD_SIZE] = {1, 1, 1, 1};
constexpr IsResetLoad3dConfig KEEP = {false, false};

// A 4 x 4 image of 16 channels, padded with 2, under sixteen 3 x 3 filters, with a bias of 5.
__global__ __cube__ void convolve(__gm__ half *x, __gm__ float *y, int form)
{
    GlobalTensor<half> in;
    GlobalTensor<float> out;
    in.SetGlobalBuffer(x);
    out.SetGlobalBuffer(y);
    LocalTensor<half> image(TPosition::A1, 0, 256), filters(TPosition::B1, 512, 2304);
    LocalTensor<half> bias(TPosition::C1, 8192, 32);
    LocalTensor<half> a(TPosition::A2, 0, 2304), b(TPosition::B2, 0, 2304);
    LocalTensor<float> table(TPosition::C2, 0, 32), c(TPosition::CO1, 0, 256);
    DataCopy(image, in, 256);
    DataCopy(filters, in[256], Nd2NzParams{1, 144, 16, 0, 16, 144, 1, 0});
    Fill(bias, {1, 2, 0, 5});
    PipeBarrier<PIPE_ALL>();
    DataCopy(table, bias, {1, 1, 0, 0});
    if (form == 0) {
        LoadData(a, image, {PADS, 4, 4, 16, 144, 16, 0, 0, 1, 1, 3, 3, 1, 1, false, false, 2});
        LoadData(b, filters, {0, 9, 1, 0, 0, true, 0});
    } else if (form == 1) {
        SetFmatrix(4, 4, PADS, FmatrixMode::FMATRIX_LEFT);
        SetLoadDataPaddingValue(half(2));
        SetLoadDataRepeat({1, 9, 1});
        LoadData3DParamsV2<half> params;
        params.channelSize = params.kExtension = params.mExtension = 16;
        params.filterW = params.filterH = 3;
        LoadData<half, KEEP>(a, image, params);
        LoadDataWithTranspose(b, filters, {0, 9, 1, 0, 0});
    } else {
        Load3DSetFMatrixCal(4, 4, PADS);
        SetLoadDataPaddingValue(half(2));
        LoadData3DParamsV2Pro params;
        params.channelSize = 16;
        params.extConfig = 16 << 16 | 144;
        params.filterConfig = 0x010103030101;
        LoadData<half>(a, image, params);
        LoadData(b, filters, LoadData2dParams{0, 9, 1, 0, 0, true, 0});
    }
    LoadData(a.ReinterpretCast<int4b_t>(), image.ReinterpretCast<int4b_t>(),
             LoadData3DParamsV2<int4b_t>());  // of no size, so it does nothing
    PipeBarrier<PIPE_ALL>();
    MmadParams shape;
    shape.m = shape.n = 16;
    shape.k = 144;
    shape.cmatrixInitVal = false;
    Mmad(c, a, b, table, shape);
    PipeBarrier<PIPE_ALL>();
    Fixpipe(out, c, FixpipeParamsV220(16, 16, 16, 16, false));
}

int main()
{
    half *x = (half *)GmAlloc(2560 * 2);
    float *y = (float *)GmAlloc(3 * 1024);
    for (int i = 0; i < 2560; ++i) x[i] = i * i % 11;
    for (int form = 0; form < 3; ++form) convolve<<<1>>>(x, y + 256 * form, form);
    FILE *file = std::fopen("y.bin", "wb");
    std::fwrite(y, 1024, 3, file);
    std::fclose(file);
}
"""


def test_each_form_of_load_gives_the_convolution(cli):
    Path("convolve.asc").write_text(PROGRAM)
    reply = cli("run convolve.asc --json")
    assert [run["findings"] for run in reply.json["runs"]] == [[]] * 3, reply.err
    x = np.arange(2560) ** 2 % 11
    image = np.pad(x[:256].reshape(4, 4, 16), ((1, 1), (1, 1), (0, 0)), constant_values=2)
    windows = sliding_window_view(image, (3, 3), axis=(0, 1))
    expected = np.einsum("yxcij,ijcn->yxn", windows, x[256:].reshape(3, 3, 16, 16)) + 5
    np.testing.assert_array_equal(np.fromfile("y.bin", "f4").reshape(3, 4, 4, 16), [expected] * 3)
