"""Each load of the Cube core, against a model that moves one element at a time."""

import random
from itertools import product

import numpy as np
import pytest
from cube_harness import contents, empty, holding, on_cube
from harness import drain, gm, rules

from aicore_sim import asc, simulate
from aicore_sim.asc import TPosition
from aicore_sim.machine.core import current

SIZE = 32768
"""The bytes of GM and L1 that hold random data, and of the target that are compared."""
OLD = 0x5A
TYPES = {4: asc.int4, 8: asc.int8, 16: asc.float16, 32: asc.float32}
SEEDS = range(24)
DATA = np.random.default_rng(0).integers(0, 256, SIZE, np.uint8)


def elements(data, bits):
    if bits == 4:
        return np.stack([data & 15, data >> 4], axis=1).ravel()
    return data.view(f"u{bits // 8}").copy()


def blank(bits):
    return elements(np.full(SIZE, OLD, np.uint8), bits)


def run(body, dtype, position, from_gm=False):
    """The result, and the target's bytes after `body(dst, src)`. The source holds DATA."""
    after = []

    @asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
    def kernel(x):
        l1 = asc.LocalTensor(asc.uint8, TPosition.A1, 0, SIZE)
        asc.data_copy(l1, gm(x), SIZE)
        size = {TPosition.C2: 1024, TPosition.C2PIPE2GM: 2048}.get(position, SIZE)
        dst = asc.LocalTensor(asc.uint8, position, SIZE if position == TPosition.B1 else 0, size)
        seen = current().memories[dst.allocation.memory.space].data[dst.address :][:size]
        seen[:] = OLD
        drain()
        body(dst.reinterpret_cast(dtype), (gm(x) if from_gm else l1).reinterpret_cast(dtype))
        after.append(seen.copy())

    return simulate(kernel, x=DATA.copy(), cores=1), after[0] if after else None


def assert_gives(expected, body, bits, position, from_gm=False):
    def twice(dst, src):  # decoded, and then replayed
        for _ in range(2):
            current().memories[dst.allocation.memory.space].data[dst.address :][:SIZE] = OLD
            body(dst, src)
            drain()

    result, after = run(twice, TYPES[bits], position, from_gm)
    assert rules(result) == []
    np.testing.assert_array_equal(elements(after, bits), expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_nd_to_nz(seed):
    pick = random.Random(seed).randint
    type_bits = [4, 8, 16, 32][seed % 4]
    bits = max(type_bits, 8)
    c0, matrices, rows, columns = 256 // bits, pick(1, 3), pick(1, 20), pick(1, 40)
    columns = c0 * pick(1, 3) if seed % 3 == 0 else columns
    pitch, apart, row_stride = pick(1, 60), pick(0, 900), pick(1, 2)
    strip_stride = rows * row_stride + pick(0, 5)
    matrix_stride = (-(-columns // c0) * strip_stride + pick(0, 3)) * c0
    src, expected = elements(DATA, bits), blank(bits)
    for i, row, column in product(range(matrices), range(rows), range(-(-columns // c0) * c0)):
        to = i * matrix_stride + (column // c0 * strip_stride + row * row_stride) * c0 + column % c0
        expected[to] = src[i * apart + row * pitch + column] if column < columns else 0
    params = asc.Nd2NzParams(
        matrices, rows, columns, apart, pitch, strip_stride, row_stride, matrix_stride
    )
    expected = elements(expected.view(np.uint8), type_bits)
    assert_gives(expected, lambda *two: asc.data_copy(*two, params), type_bits, TPosition.B1, True)


@pytest.mark.parametrize("seed", SEEDS)
def test_fractals(seed):
    pick = random.Random(seed).randint
    position = [TPosition.A2, TPosition.B2, TPosition.B1][seed % 3]
    from_gm = position == TPosition.B1 or seed % 4 == 0
    transposes = not from_gm and seed % 2 == 1
    bits = 16 if transposes else [8, 16, 32, 8 if from_gm else 4][pick(0, 3)]
    backwards = position == TPosition.B1 and seed % 2 == 1
    start, count, stride, gap = pick(20, 30), pick(1, 6), pick(0, 4), pick(0, 3)
    src, expected, c0 = elements(DATA, bits), blank(bits), 256 // bits
    for i, row, column in product(range(count), range(16), range(c0)):
        fractal = start - i * stride if backwards else start + i * stride
        within = column * c0 + row if transposes else row * c0 + column
        expected[(i * (gap + 1) * 16 + row) * c0 + column] = src[fractal * 16 * c0 + within]
    params = asc.LoadData2DParams(start, count, stride, 0, gap, transposes, backwards)
    assert_gives(expected, lambda *two: asc.load_data(*two, params), bits, position, from_gm)


@pytest.mark.parametrize("seed", SEEDS)
def test_squares(seed):
    pick = random.Random(seed).randint
    bits, backwards = [4, 8, 16, 32][seed % 4], pick(0, 1)
    c0, start, count, stride = 256 // bits, pick(6, 8), pick(1, 3), pick(0, 3)
    side = max(c0, 16)
    fractals = side * side // (16 * c0)
    gap, inner_gap = (fractals - 1 + pick(0, 2), 0) if pick(0, 1) else (0, count - 1 + pick(0, 2))

    def place(row, column):
        """Its fractal in a square, and its place in that."""
        return row // 16 + column // c0, row % 16 * c0 + column % c0

    src, expected = elements(DATA, bits), blank(bits)
    for i, row, column in product(range(count), range(side), range(side)):
        square = start - i * stride if backwards else start + i * stride
        (old, at), (new, to) = place(row, column), place(column, row)
        value = src[(square * fractals + old) * 16 * c0 + at]
        expected[(i * (gap + 1) + new * (inner_gap + 1)) * 16 * c0 + to] = value
    params = asc.LoadData2dTransposeParams(start, count, stride, gap, inner_gap, backwards)
    assert_gives(
        expected, lambda *two: asc.load_data_with_transpose(*two, params), bits, TPosition.B2
    )


def image_to_column(p, bits, pad, boundary=SIZE):
    src, c0 = elements(DATA, bits), 256 // bits
    left, right, top, bottom = p.pad_list
    reach_h = (p.filter_h - 1) * p.dilation_filter_h
    reach_w = (p.filter_w - 1) * p.dilation_filter_w
    matrix = []
    for corner_y, corner_x in product(
        range(-top, p.l1_h + bottom - reach_h, p.stride_h),
        range(-left, p.l1_w + right - reach_w, p.stride_w),
    ):
        matrix.append(row := [])
        for first in range(0, p.channel_size, c0):
            depth = min(c0, p.channel_size - first)
            for i, j, channel in product(range(p.filter_h), range(p.filter_w), range(depth)):
                y, x = corner_y + i * p.dilation_filter_h, corner_x + j * p.dilation_filter_w
                at = first * p.l1_h * p.l1_w + (y * p.l1_w + x) * depth + channel
                inside = 0 <= y < p.l1_h and 0 <= x < p.l1_w
                row.append(src[at % (boundary * 8 // bits)] if inside else pad)
    return np.array(matrix, src.dtype)


def in_l0(part, bits, position, transposes):
    """Zz in L0A or Zn in L0B, for a part of whole fractals."""
    expected, c0 = blank(bits), 256 // bits
    part = part.T if transposes or position == TPosition.B2 else part
    lines, depth = part.shape
    for line, k in product(range(lines), range(depth)):
        fractal = line // 16 * (depth // c0) + k // c0
        if position == TPosition.B2:
            fractal = k // c0 * (lines // 16) + line // 16
        expected[(fractal * 16 + line % 16) * c0 + k % c0] = part[line, k]
    return expected


@pytest.mark.parametrize("seed", range(48))
def test_image_to_column(seed):
    pick = random.Random(seed).randint
    bits = [4, 8, 16, 32][seed % 4]
    position = TPosition.B2 if bits >= 16 and pick(0, 1) else TPosition.A2
    c0, transposes = 256 // bits, bits >= 16 and bool(pick(0, 1))
    width = max(c0, 16)
    p = asc.LoadData3DParamsV2(l1_h=pick(10, 11), l1_w=pick(10, 12), channel_size=3 * width)
    if seed % 3:
        p.pad_list = [pick(0, 2) for _ in range(4)]
        p.filter_h, p.filter_w, p.stride_w = pick(1, 3), pick(1, 3), pick(1, 2)
        p.dilation_filter_h, p.dilation_filter_w = pick(1, 2), pick(1, 2)
        p.channel_size += [0, c0 // 2, max(c0 // 8, 4)][pick(0, 2)]
    p.pad_value, p.en_transpose = 3, transposes
    pad = {16: 0x4200, 32: 0x40400000}.get(bits, 3)
    matrix = image_to_column(p, bits, pad)
    p.m_extension, p.k_extension = 16 * pick(1, min(3, len(matrix) // 16)), width * pick(1, 2)
    p.m_start_pt = pick(0, len(matrix) - p.m_extension)
    p.k_start_pt = c0 * pick(0, (matrix.shape[1] - p.k_extension) // c0)
    if pick(0, 1):
        p.k_start_pt = (matrix.shape[1] - p.k_extension) // c0 * c0
    part = matrix[p.m_start_pt :, p.k_start_pt :][: p.m_extension, : p.k_extension]
    expected = in_l0(part, bits, position, transposes)
    assert_gives(expected, lambda *two: asc.load_data(*two, p), bits, position)


def test_the_last_fractals_of_a_convolution_are_completed():
    p = asc.LoadData3DParamsV2((0,) * 4, 7, 7, 4, 36, 25, filter_w=3, filter_h=3)
    part = np.pad(image_to_column(p, 16, 0), ((0, 7), (0, 12)))
    expected = in_l0(part, 16, TPosition.A2, False)
    assert_gives(expected, lambda *two: asc.load_data(*two, p), 16, TPosition.A2)


@pytest.mark.parametrize(("along_k", "transposes"), list(product([0, 1], [False, True])))
def test_repeats_make_one_matrix(along_k, transposes):
    p = asc.LoadData3DParamsV2((0,) * 4, 1, 80, 80, 16, 16, en_transpose=transposes)
    matrix, taken = image_to_column(p, 16, 0), np.r_[0:16, 32:48, 64:80]
    part = matrix[:16, taken] if along_k else matrix[taken, :16]

    def body(dst, src):
        asc.set_load_data_repeat(asc.LoadDataRepeatParam(3, 2, along_k))
        asc.load_data(dst, src, p)

    assert_gives(in_l0(part, 16, TPosition.A2, transposes), body, 16, TPosition.A2)


def test_a_load_goes_round_at_the_boundary():
    p = asc.LoadData3DParamsV2((0,) * 4, 1, 32, 32, 32, 32)

    def body(dst, src):
        asc.set_load_data_boundary(1536)
        asc.load_data(dst, src, p)

    expected = in_l0(image_to_column(p, 16, 0, 1536), 16, TPosition.A2, False)
    assert_gives(expected, body, 16, TPosition.A2)


def test_one_line_follows_the_registers_from_call_to_call():
    packed = asc.LoadData3DParamsV2Pro(16, ext_config=3 << 48 | 16 << 32 | 16 << 16 | 32)
    packed.filter_config, packed.f_matrix_ctrl = 0x010102030102, True

    def body(dst, src):
        for width, pad in (9, 1.0), (12, 2.0):
            asc.set_fmatrix(8, width, [1, 0, 1, 0], asc.FmatrixMode.FMATRIX_RIGHT)
            asc.set_fmatrix(5, 5, [0] * 4, asc.FmatrixMode.FMATRIX_LEFT)
            asc.set_load_data_padding_value(pad, asc.float16)
            asc.load_data(dst, src, packed)
            drain()

    p = asc.LoadData3DParamsV2([1, 0, 1, 0], 8, 12, 16, stride_w=2, filter_w=3, filter_h=2)
    part = image_to_column(p, 16, 0x4000)[3:19, 16:48]
    assert_gives(in_l0(part, 16, TPosition.A2, False), body, 16, TPosition.A2)


@pytest.mark.parametrize("seed", range(12))
def test_fill(seed):
    pick = random.Random(seed).randint
    position, bits = [TPosition.A2, TPosition.B2, TPosition.B1][seed % 3], [16, 32][seed % 2]
    unit = (32 if position == TPosition.B1 else 512) * 8 // bits
    rows, blocks, gap, expected = pick(0, 5), pick(1, 4), pick(0, 3), blank(bits)
    for row, at in product(range(rows), range(blocks * unit)):
        expected[row * (blocks + gap) * unit + at] = {16: 0x3E00, 32: 0x3FC00000}[bits]
    params = asc.InitConstValueParams(rows, blocks, gap, 1.5)
    assert_gives(expected, lambda dst, _: asc.init_const_value(dst, params), bits, position)


def test_a_bias_of_half_is_widened():
    def body(dst, src):
        asc.data_copy(dst, src.reinterpret_cast(asc.float16), asc.DataCopyParams(2, 1, 1, 1))

    result, after = run(body, asc.float32, TPosition.C2)
    halves, expected = DATA.view("f2"), blank(32)[:256].view("f4")
    expected[:32], expected[48:80] = halves[:32], halves[48:80]
    assert rules(result) == []
    np.testing.assert_array_equal(after.view("f4"), expected)


def test_the_fixpipe_buffer_counts_128_bytes():
    params = asc.DataCopyParams(2, 1, 1, 2)
    result, after = run(lambda *two: asc.data_copy(*two, params), asc.uint64, TPosition.C2PIPE2GM)
    expected = blank(8)[:2048]
    expected[:128], expected[384:512] = DATA[:128], DATA[160:288]
    assert rules(result) == []
    np.testing.assert_array_equal(after, expected)


def test_a_matrix_goes_through_l1_and_back():
    @asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
    def kernel(x, y):
        l1 = asc.LocalTensor(asc.float16, TPosition.A1, 0, 32 * 48)
        asc.data_copy(l1, gm(x), asc.Nd2NzParams(1, 20, 48, 0, 48, 32, 1, 0))
        drain()
        asc.data_copy(gm(y), l1, asc.Nz2NdParamsFull(1, 20, 48, 1, 32, 48, 1))

    x, y = np.arange(20 * 48, dtype="f2"), np.zeros(20 * 48, "f2")
    assert rules(simulate(kernel, x=x, y=y, cores=1)) == []
    np.testing.assert_array_equal(y, x)


def image(**changes):
    sizes = {"l1_h": 1, "l1_w": 32, "channel_size": 32, "k_extension": 32, "m_extension": 32}
    return asc.LoadData3DParamsV2(**sizes | changes)


TRANSPOSING = asc.LoadData2DParams(0, 1, 1, if_transpose=True)
FAULTS = [
    (asc.load_data, TRANSPOSING, 32, "B2", "as if their elements had 16 bits"),
    (asc.load_data, TRANSPOSING, 16, "GM A2", "cannot transpose on the way from GM"),
    (asc.load_data, asc.LoadData2DParams(0, 256, 1), 16, "A2", "256 became 0"),
    (asc.load_data, asc.LoadData2DParams(0, 40, 1, 0, 1), 16, "A2", "past the end"),
    (asc.load_data, asc.LoadData2DParams(0, 1), 16, "B1", "cannot copy from L1 to L1"),
    (asc.load_data, asc.LoadData2DParams(0, 1), 4, "GM A2", "int4 only from L1"),
    (asc.load_data, image(), 8, "B2", "cannot transpose int8"),
    (asc.load_data, image(channel_size=30), 16, "A2", "channel_size of 30"),
    (asc.load_data, image(k_start_pt=8), 16, "A2", "k_start_pt that is a multiple of 16"),
    (asc.load_data, image(k_extension=20), 16, "A2", "k_extension that ends inside"),
    (asc.load_data, image(m_extension=20), 16, "A2", "m_extension that ends inside"),
    (asc.load_data, image(filter_h=2), 16, "A2", "larger than its padded feature map"),
    (asc.load_data, asc.LoadData3DParamsV2Pro(16), 16, "A2", "finds no feature map"),
    (asc.load_data_with_transpose, asc.LoadData2dTransposeParams(0, 2, 1), 8, "B2", "twice"),
    (asc.load_data_with_transpose, asc.LoadData2dTransposeParams(0, 1), 4, "A2", "only on the way"),
    (asc.data_copy, asc.Nd2NzParams(1, 20, 32, 0, 32, 16, 1), 16, "GM B1", "twice"),
    (asc.data_copy, asc.Nd2NzParams(1, 2, 16, 0, 65552, 16, 1), 16, "GM B1", "65552 became 16"),
    (asc.data_copy, asc.Nd2NzParams(1, 2, 16, 0, 0, 16, 1), 16, "GM B1", "src_d_value of 0"),
    (asc.data_copy_pad, asc.DataCopyExtParams(1, 10), 16, "GM B1", "not documented for L1"),
    (asc.data_copy, 256, 16, "A2", "cannot copy to L0A"),
    (asc.data_copy, asc.DataCopyParams(1, 32), 32, "C2", "outside BT"),
    (asc.data_copy, 64, 8, "C2", "cannot copy int8 to int8"),
]


@pytest.mark.parametrize(("call", "params", "bits", "route", "message"), FAULTS)
def test_constraints_are_findings(call, params, bits, route, message):
    position = TPosition[route.split()[-1]]
    result, _ = run(lambda *two: call(*two, params), TYPES[bits], position, "GM" in route)
    assert any(message in finding.summary for finding in result.findings)


def test_l0_must_be_aligned_to_a_fractal():
    params = asc.LoadData2DParams(0, 1)
    result, _ = run(lambda dst, src: asc.load_data(dst[16:], src, params), asc.int8, TPosition.A2)
    assert rules(result) == ["misaligned"]


JUNK_CARRIERS = [
    (asc.load_data, asc.LoadData2DParams(0, 2, 1), asc.int16),
    (asc.load_data, asc.LoadData2DParams(0, 2, 1, if_transpose=True), asc.int16),
    (asc.load_data_with_transpose, asc.LoadData2dTransposeParams(0, 1), asc.int8),
    (asc.load_data_with_transpose, asc.LoadData2dTransposeParams(0, 1), asc.int32),
    (asc.load_data, image(channel_size=16, k_extension=16), asc.float16),
    (
        asc.load_data,
        image(l1_h=2, l1_w=16, channel_size=16, pad_list=(1,) * 4, filter_w=3),
        asc.float16,
    ),
]


@pytest.mark.parametrize(("call", "params", "dtype"), JUNK_CARRIERS)
def test_junk_goes_where_its_values_go(call, params, dtype):
    marked = DATA[: 1024 // dtype.size] < 40

    def body():
        src = holding("A1", dtype, marked.astype(dtype.numpy), written=~marked)
        dst = holding("B2", dtype, np.zeros(4096, dtype.numpy))
        call(dst, src, params)
        values, junk = contents(dst)
        assert junk.any()
        np.testing.assert_array_equal(junk, values == 1)

    assert rules(on_cube(body)) == []


def product_with_a_short_k(k, fractals_of_b):
    """16 x 40 by 40 x 16 in int8, where B is stored as [N, K]. K takes two fractals."""
    a, b = DATA[:1280].view(np.int8).reshape(2, 16, 40).copy()
    c = np.zeros((16, 16), np.int32)

    def body(x, y, z):
        a1, b1 = empty("A1", asc.int8, 1024), empty("B1", asc.int8, 1024, 1024)
        a2, b2 = empty("A2", asc.int8, 1024), empty("B2", asc.int8, 1024)
        for tile, address in (a1, x), (b1, y):
            asc.data_copy(tile, gm(address), asc.Nd2NzParams(1, 16, 40, 0, 40, 16, 1))
        drain()
        asc.load_data(a2, a1, asc.LoadData2DParams(0, 2, 1))
        asc.load_data(b2, b1, asc.LoadData2DParams(0, fractals_of_b, 1))
        drain()
        asc.mmad(result := empty("CO1", asc.int32, 256), a2, b2, asc.MmadParams(16, 16, k))
        drain()
        asc.fixpipe(gm(z), result, asc.FixpipeParamsV220(16, 16, 16, 16))

    return rules(on_cube(body, a, b, c)), np.array_equal(c, a.astype(int) @ b.T)


@pytest.mark.parametrize("k", [40, 64])
def test_zeros_complete_the_last_k_tile(k):
    assert product_with_a_short_k(k, 2) == ([], True)


def test_a_last_k_tile_that_was_rounded_down_reads_stale_l0():
    assert product_with_a_short_k(40, 40 // 32) == (["uninitialized"], False)
