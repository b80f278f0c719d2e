"""Fixpipe, and DataCopy from L0C, against a model that takes one element at a time."""

import struct

import numpy as np
import pytest
from cube_harness import contents, empty, holding, on_cube
from harness import gm, rules, same_bits

from aicore_sim import asc

Q = asc.QuantModes
NZ = asc.FixpipeConfig.cfg_nz()
CONVERSIONS = [
    (Q.NoQuant, asc.float32, asc.float32),
    (Q.NoQuant, asc.int32, asc.int32),
    (Q.F322F16, asc.float32, asc.float16),
    (Q.F322BF16, asc.float32, asc.bfloat16),
    (Q.DEQF16, asc.int32, asc.float16),
    (Q.VDEQF16, asc.int32, asc.float16),
    (Q.QF322B8_PRE, asc.float32, asc.int8),
    (Q.VQF322B8_PRE, asc.float32, asc.uint8),
    (Q.REQ8, asc.int32, asc.uint8),
    (Q.VREQ8, asc.int32, asc.int8),
]


def random_scale(rng, dtype):
    (bits,) = struct.unpack("I", struct.pack("f", rng.uniform(-0.5, 0.5)))
    shift, shifts, offset = (int(each) for each in rng.integers((0, 0, -40), (3, 2, 40)))
    return bits | shift << 32 | shifts << 36 | offset % 512 << 37 | (dtype is asc.int8) << 46


def clamp(x, low, high):
    return min(max(x, low), high)


def converted(x, mode, dtype, scale, relu):
    if relu and x < 0:
        x = type(x)(0)
    if mode in (Q.NoQuant, Q.F322F16, Q.F322BF16):
        return dtype.numpy.type(x)
    if isinstance(x, np.int32) and scale >> 36 & 1:
        x = clamp(int(x) // 2 ** ((scale >> 32 & 15) + 1), -32768, 32767)
    (factor,) = struct.unpack("f", struct.pack("I", scale % 2**32 >> 13 << 13))
    x = np.float32(x) * np.float32(factor)
    if dtype is asc.float16:
        return np.float16(x)
    offset = scale >> 37 & 511
    whole = clamp(round(float(x)), -256, 255) + offset - 512 * (offset > 255)
    return clamp(whole, -128, 127) if scale >> 46 & 1 else clamp(whole, 0, 255)


def nz_place(i, j, p, size):
    width = 32 if size == 1 else 8 if p.is_channel_split else 16
    first = j // width * width
    return j // width * p.dst_stride * 32 // size + i * min(width, p.n_size - first) + j - first


@pytest.mark.parametrize("conversion", CONVERSIONS, ids=lambda each: f"{each[0].name}-{each[2]}")
@pytest.mark.parametrize("way", ["nd", "nz", "l1"])
@pytest.mark.parametrize("by_data_copy", [False, True])
def test_each_element_is_converted_and_lands_in_its_place(conversion, way, by_data_copy):
    mode, source, dtype = conversion
    if way == "l1" and mode == Q.NoQuant:
        way = "split" if dtype is asc.float32 else "nz"
    rng = np.random.default_rng([CONVERSIONS.index(conversion), ord(way[1]), by_data_copy])
    m, n, gap = (int(each) for each in rng.integers(1, (24, 50, 4)))
    p = asc.FixpipeParamsV220(n, m, 32, n + gap, mode, random_scale(rng, dtype))
    p.relu_en, p.is_channel_split = bool(rng.integers(2)), way == "split"
    if way == "nd":
        p.nd_num, p.src_nd_stride, p.dst_nd_stride = int(rng.integers(1, 3)), 9, m * (n + gap) + 3
    else:
        p.n_size, p.dst_stride = n + -n % (8 if way == "split" else 16), 2 * m + gap
    values = rng.normal(0, 400, 5120).astype(source.numpy)
    scales = [random_scale(rng, dtype) for _ in range(64)]
    by_column = mode.name.startswith("V")
    out = np.full(8192, 7, dtype.numpy)
    expected = out.copy()
    for matrix, i, j in np.ndindex(p.nd_num, m, p.n_size):
        x = values[matrix * 9 * 256 + (j // 16 * 32 + i) * 16 + j % 16]
        in_nd = matrix * p.dst_nd_stride + i * p.dst_stride + j
        place = in_nd if way == "nd" else nz_place(i, j, p, dtype.size)
        scale = scales[j] if by_column else p.deq_scalar
        expected[place] = converted(x, mode, dtype, scale, p.relu_en)

    def body(address):
        dst = holding("A1", dtype, out, 1024) if way == "l1" else gm(address)
        src = holding("CO1", source, values)
        table = holding("C2PIPE2GM" if by_data_copy else "C1", asc.uint64, np.uint64(scales))
        if by_data_copy:
            asc.set_fix_pipe_config(table)
            asc.set_fix_pipe_pre_quant_flag(p.deq_scalar)
            asc.set_fixpipe_nz2nd_flag(p.nd_num, p.src_nd_stride, p.dst_nd_stride)
            shape = p.n_size, m, p.dst_stride, p.src_stride
            options = mode, int(p.relu_en), p.is_channel_split, way == "nd"
            asc.data_copy(dst, src, asc.DataCopyCO12DstParams(*shape, *options))
        else:
            asc.fixpipe(dst, src, *[table] * by_column, p, *[NZ] * (way != "nd"))
        if way == "l1":
            out[:] = contents(dst)[0]

    assert rules(on_cube(body, np.zeros(1) if way == "l1" else out)) == []
    same_bits(out, expected)


def test_data_copy_sees_a_new_scale_from_the_same_line():
    out = np.zeros((2, 16), np.float16)

    def body(address):
        src = holding("CO1", asc.int32, np.full(256, 3, np.int32))
        for row, scale in enumerate(np.float32([2, 5]).view(np.uint32)):
            asc.set_fix_pipe_pre_quant_flag(scale)
            asc.data_copy(gm(address)[16 * row], src, asc.DataCopyCO12DstParams(16, 1, 1, 16, 3))

    assert rules(on_cube(body, out)) == []
    assert out[:, 0].tolist() == [6, 15]


def test_an_atomic_fixpipe_adds_to_gm():
    out, values = np.full((16, 16), 5, np.float32), np.arange(256, dtype=np.float32)

    def body(address):
        asc.set_atomic_add(asc.float32)
        src = holding("CO1", asc.float32, values)
        asc.fixpipe(gm(address), src, asc.FixpipeParamsV220(16, 16, 16, 16))
        asc.set_atomic_none()

    assert rules(on_cube(body, out)) == []
    same_bits(out.ravel(), values + 5)


@pytest.mark.parametrize(("saturating", "expected"), [(False, np.inf), (True, 65504)])
def test_a_half_that_overflows_follows_the_saturation_mode(saturating, expected):
    out = np.zeros(16, np.float16)

    def body(address):
        asc.set_saturation_flag(saturating)
        src = holding("CO1", asc.float32, np.full(256, 1e6, np.float32))
        asc.fixpipe(gm(address), src, asc.FixpipeParamsV220(16, 1, 16, 16, Q.F322F16))

    assert rules(on_cube(body, out)) == ["non-finite"] * (not saturating)
    assert (out == expected).all()


@pytest.mark.parametrize(("n", "expected"), [(10, []), (11, ["uninitialized"])])
def test_junk_matters_only_in_the_columns_that_are_copied(n, expected):
    def body(address):
        src = holding("CO1", asc.float32, np.ones(256, "f4"), written=np.arange(256) % 16 < 10)
        asc.fixpipe(gm(address), src, asc.FixpipeParamsV220(n, 16, 16, n))

    assert rules(on_cube(body, np.zeros(16 * n, np.float32))) == expected


@pytest.mark.parametrize(
    ("dtype", "fields", "offset", "rule"),
    [
        (np.float16, {}, 0, "invalid-argument"),
        (np.int8, {"quant_pre": Q.VQF322B8_PRE}, 0, "invalid-argument"),
        (np.int8, {"quant_pre": Q.QF322B8_PRE, "deq_scalar": 0x7F80_0000}, 0, "invalid-argument"),
        (np.int8, {"quant_pre": Q.QF322B8_PRE, "deq_scalar": 2}, 0, "invalid-argument"),
        (np.float32, {"dst_stride": 0}, 0, "invalid-argument"),
        (np.float32, {"n_size": 32, "src_stride": 0, "dst_stride": 16}, 0, "invalid-argument"),
        (np.float32, {"n_size": 12}, 0, "invalid-argument"),
        (np.float32, {"n_size": 4112}, 0, "truncated"),
        (np.float32, {}, 1, "misaligned"),
        (np.float32, {}, 512, "out-of-bounds"),
    ],
)
def test_broken_constraints_are_findings(dtype, fields, offset, rule):
    def body(address):
        plain = {"n_size": 16, "m_size": 16, "src_stride": 16, "dst_stride": 32}
        src = holding("CO1", asc.float32, np.ones(256, np.float32))
        asc.fixpipe(gm(address)[offset], src, asc.FixpipeParamsV220(**plain | fields), NZ)

    assert rules(on_cube(body, np.zeros(512, dtype))) == [rule]


def test_data_copy_needs_its_registers_set():
    def body(address):
        params = asc.DataCopyCO12DstParams(16, 16, 16, 16, nz2nd_en=True)
        asc.data_copy(gm(address), empty("CO1", asc.float32, 256), params)

    (finding,) = on_cube(body, np.zeros(256, np.float32)).findings
    assert "SetFixpipeNz2ndFlag" in finding.fix


@pytest.mark.parametrize(("n", "address"), [(16, 0), (272, 4096)])
def test_scales_are_fetched_first_so_that_the_result_may_overwrite_them(n, address):
    found, factors = [], np.arange(n, dtype=np.float32)

    def body():
        table = holding("C1", asc.uint64, factors.view(np.uint32).astype(np.uint64))
        src = holding("CO1", asc.int32, np.full(16 * n, 2, np.int32))
        dst = empty("A1", asc.float16, n, address)
        asc.fixpipe(dst, src, table, asc.FixpipeParamsV220(n, 1, 16, 1, Q.VDEQF16))
        found.extend(contents(dst))

    assert rules(on_cube(body)) == []
    same_bits(found[0], 2 * factors)
