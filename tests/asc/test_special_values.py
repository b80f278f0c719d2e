"""Estimates, NaN, saturation, and the registers that a call leaves behind."""

import math

import ml_dtypes
import numpy as np
import pytest
from harness import drain, gm, in_ub, rules, same_bits

import aicore_sim
from aicore_sim import asc

INF, NAN, MOST = math.inf, math.nan, 65504


def reciprocal_of_middle(x):
    """1 / the middle of the 256th of a binade that holds x, to 9 significant bits."""
    step = 2.0 ** (math.floor(math.log2(x)) - 8)
    return nine_bits(1 / ((x // step + 0.5) * step))


def rsqrt_of_middle(x):
    step = 2.0 ** (math.floor(math.log2(x)) - 7)
    return nine_bits(((x // step + 0.5) * step) ** -0.5)


def nine_bits(x):
    step = 2.0 ** (math.floor(math.log2(x)) - 8)
    return round(x / step) * step


@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize(
    ("call", "model"), [(asc.reciprocal, reciprocal_of_middle), (asc.rsqrt, rsqrt_of_middle)]
)
def test_an_estimate_is_the_result_for_the_middle_of_an_interval(call, model, dtype):
    x = np.outer([2**-15, 0.5, 1, 2, 2**15], 1 + np.arange(512) / 512).ravel().astype(dtype)
    y = np.zeros_like(x)
    assert rules(in_ub(lambda y, x: call(y, x, x.get_size()), y, x)) == []
    assert y.tolist() == [model(each) for each in x.tolist()]
    assert y[x == 1] == 511 / 512


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (asc.reciprocal, [INF, -INF, 0, -0.0, NAN, -511 / 2048, INF]),
        (asc.rsqrt, [INF, -INF, 0, NAN, NAN, NAN, 1022]),
    ],
)
def test_estimates_of_edge_values(call, expected):
    x = np.resize(np.array([0, -0.0, INF, -INF, NAN, -4, 2**-20], "f2"), 16)
    in_ub(lambda x: call(x, x, 16), x)
    assert list(map(repr, x[:7].tolist())) == [repr(float(each)) for each in expected]


def with_a_nan(bits):
    """Ones, and in lane 5 the NaN with these bits."""
    x = np.ones(128, "f2" if bits < 2**16 else "f4")
    x.view(f"u{x.itemsize}")[5] = bits
    return x


NANS = [(0x7C01, 0x7FFF), (0xFE12, 0x7FFF), (0x7F80_0001, 2**31 - 1), (0xFFC0_1234, 2**31 - 1)]
ARITHMETIC = {
    "muls": (5, lambda y, x: asc.muls(y, x, 1, 64)),
    "add": (5, lambda y, x: asc.add(y, x, x, 64)),
    "max": (5, lambda y, x: asc.max(y, x, x, 64)),
    "exp": (5, lambda y, x: asc.exp(y, x, 64)),
    "sum": (0, lambda y, x: asc.reduce_sum(y, x, y[64:], 64)),
    "least": (0, lambda y, x: asc.block_reduce_min(y, x, 1, 64, 1, 1, 8)),
}


@pytest.mark.parametrize(("given", "canonical"), NANS)
@pytest.mark.parametrize("name", ARITHMETIC)
def test_arithmetic_drops_a_payload(name, given, canonical):
    x, (lane, call) = with_a_nan(given), ARITHMETIC[name]
    y = np.zeros_like(x)
    in_ub(lambda y, x: [call(y, x) for _ in range(3)], y, x)  # a repeated call takes a short cut
    assert y.view(f"u{y.itemsize}")[lane] == canonical
    assert np.isnan(y).sum() == 1
    same_bits(x, with_a_nan(given))


@pytest.mark.parametrize("given", [given for given, _ in NANS])
def test_moves_keep_a_payload(given):
    def body(copied, chosen, x, bits):
        asc.data_copy(copied, x, 128)
        asc.select(chosen, bits, x, x, asc.SelMode.VSEL_TENSOR_TENSOR_MODE, 128)

    x = with_a_nan(given)
    copied, chosen = np.zeros_like(x), np.zeros_like(x)
    in_ub(body, copied, chosen, x, np.zeros(32, "u1"))
    same_bits(copied, x)
    same_bits(chosen, x)


def test_a_cast_drops_a_payload_and_keeps_the_infinities():
    x, y = with_a_nan(0xFFC1_0000), np.zeros(128, ml_dtypes.bfloat16)
    x[:2] = INF, -INF
    in_ub(lambda y, x: asc.cast(y, x, asc.RoundMode.CAST_RINT, 128), y, x)
    assert y.view("u2")[:6].tolist() == [0x7F80, 0xFF80, 0x3F80, 0x3F80, 0x3F80, 0x7FFF]


@pytest.mark.parametrize(
    ("mode", "saturates", "expected"),
    [
        (asc.set_atomic_add, True, [MOST, -MOST, 0, 0, 0]),
        (asc.set_atomic_max, True, [50_000, 3, 0, 0, 0]),
        (asc.set_atomic_min, True, [40_000, -MOST, 0, -0.0, -0.0]),
        (asc.set_atomic_min, False, [40_000, -INF, np.uint16(0x7FFF).view("f2"), -0.0, -0.0]),
    ],
)
def test_half_atomics_obey_saturation(mode, saturates, expected):
    def kernel(x, z):
        local = asc.LocalTensor(asc.half, asc.TPosition.VECOUT, 0, 16)
        asc.data_copy(local, gm(x), 16)
        drain()
        asc.set_saturation_flag(saturates)
        mode(asc.half)
        asc.data_copy(gm(z), local, 16)
        asc.set_atomic_none()
        asc.set_saturation_flag(False)

    x = np.resize(np.array([40_000, -INF, NAN, 0, -0.0], "f2"), 16)
    z = np.resize(np.array([50_000, 3, 3, -0.0, 0], "f2"), 16)
    aicore_sim.simulate(kernel, x, z, cores=1)
    same_bits(z[:5], np.array([np.float16(each) for each in expected]))


def saturated(body, *arrays):
    def with_the_flag(*tensors):
        asc.set_saturation_flag(True)
        body(*tensors)
        asc.set_saturation_flag(False)

    assert rules(in_ub(with_the_flag, *arrays)) == []


@pytest.mark.parametrize(
    ("call", "expected"),
    [(asc.block_reduce_max, [MOST, 2, 0, 2]), (asc.block_reduce_min, [2, -MOST, 0, 2])],
)
def test_extremes_obey_saturation(call, expected):
    x, y = np.full(64, 2, "f2"), np.ones(16, "f2")
    x[[3, 20, 40]] = INF, -INF, NAN
    saturated(lambda y, x: call(y, x, 1, 64, 1, 1, 8), y, x)
    assert y[:4].tolist() == expected


def test_a_product_saturates_before_it_is_added():
    x, y = np.full(16, 300, "f2"), np.full(16, -65_024, "f2")
    saturated(lambda y, x: asc.mul_add_dst(y, x, x, 16), y, x)
    assert y[0] == MOST - 65_024


@pytest.mark.parametrize("counter", [False, True])
@pytest.mark.parametrize("form", [(64,), (64, 1, asc.BinaryRepeatParams())])
def test_compare_leaves_the_mask_and_its_mode_alone(form, counter):
    def body(x, bits):
        if counter:
            asc.set_mask_count()
        asc.set_vector_mask(70 if counter else 5, asc.float32, asc.MaskMode(counter))
        asc.compare(bits, x, x, asc.CMPMODE.EQ, *form)
        drain()
        asc.adds(x, x, 1, 0, 1, asc.UnaryRepeatParams(), is_set_mask=False)
        asc.set_mask_norm()
        asc.reset_mask()

    x, bits = np.zeros(128, "f4"), np.zeros(32, "u1")
    assert rules(in_ub(body, x, bits)) == []
    assert (x.sum(), bits[:9].tolist()) == (70 if counter else 5, [255] * 8 + [0])


def test_select_sets_its_mask_whatever_is_set_mask_says():
    def body(y, x, bits):
        asc.set_vector_mask(3, asc.float32, asc.MaskMode.NORMAL)
        mode, params = asc.SelMode.VSEL_CMPMASK_SPR, asc.BinaryRepeatParams()
        asc.select(y, bits, x, x, mode, 10, 1, params, is_set_mask=False)

    y = np.zeros(64, "f4")
    in_ub(body, y, np.ones(64, "f4"), np.zeros(32, "u1"))
    assert y.sum() == 10


def test_a_padded_load_leaves_its_value_in_the_register():
    def kernel(x, z):
        local, row = asc.LocalTensor(asc.half, asc.TPosition.VECIN, 0, 96), gm(x)
        for start in 0, 48:  # the second time round, the calls are already decoded
            asc.set_pad_value(7)
            for at, is_pad in (0, False), (16, True), (32, False):
                pad = asc.DataCopyPadExtParams(asc.half, is_pad, 0, 12, 9)
                asc.data_copy_pad(local[at:], row, asc.DataCopyExtParams(1, 8), pad)
            drain()
            asc.data_copy(gm(z)[start:], local, 48)
            drain()

    z = np.zeros(96, "f2")
    aicore_sim.simulate(kernel, np.ones(4, "f2"), z, cores=1)
    assert z[15::16].tolist() == [7, 9, 9] * 2


@pytest.mark.parametrize("dtype", ["i4", "u4"])
@pytest.mark.parametrize(
    ("call", "model"), [(asc.bitwise_and, np.bitwise_and), (asc.bitwise_or, np.bitwise_or)]
)
def test_logic_on_32_bits_counts_16_bit_words_and_has_no_mask_form(call, model, dtype):
    a, b = np.random.default_rng(0).integers(0, 2**32, (2, 64)).astype(dtype)
    y = np.zeros_like(a)
    assert rules(in_ub(lambda *tensors: call(*tensors, 48), y, a, b)) == []
    assert y.tolist() == model(a, b)[:24].tolist() + [0] * 40
    masked = in_ub(lambda *tensors: call(*tensors, 64, 1, asc.BinaryRepeatParams()), y, a, b)
    assert rules(masked) == ["invalid-argument"]
