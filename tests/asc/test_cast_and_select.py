import math
import operator
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from harness import VECCALC, in_ub, rules
from lane_model import FORMS, Form, assert_same, numbers, rounded, sample, whole

from aicore_sim import asc

BF16 = ml_dtypes.bfloat16
FIVE = ["RINT", "ROUND", "FLOOR", "CEIL", "TRUNC"]
PAIRS = [
    ("f4", "f2", [*FIVE, "ODD", "NONE"]),
    *[("f4", to, FIVE) for to in (BF16, "f4", "i2", "i4", "i8")],
    *[
        (source, to, FIVE)
        for source, to in [("f2", "i2"), ("f2", "i4"), (BF16, "i4"), ("i8", "f4")]
    ],
    *[
        (s, to, [*FIVE, "NONE"])
        for s, to in [("f2", "i1"), ("f2", "u1"), ("i2", "f2"), ("i4", "f4")]
    ],
    *[(source, "f4", ["NONE"]) for source in ("f2", BF16, "i2")],
    *[(source, "f2", ["NONE"]) for source in ("i1", "u1", "i4")],
    *[(source, to, ["NONE"]) for source, to in [("i4", "i2"), ("i4", "i8"), ("i8", "i4")]],
]
NONE, RINT = asc.RoundMode.CAST_NONE, asc.RoundMode.CAST_RINT
RELATIONS = {name: getattr(operator, name.lower()) for name in ("LT", "GT", "EQ", "LE", "GE", "NE")}


def converted(x, dtype, mode="RINT"):
    if dtype.kind not in "iu":
        return rounded(x, dtype, mode)
    info = np.iinfo(dtype)
    return 0 if x != x else whole(Fraction(min(max(x, info.min), info.max)), mode)


@pytest.mark.parametrize(("source", "target", "modes"), PAIRS)
@pytest.mark.parametrize("form_name", FORMS)
def test_cast_rounds_as_fractions_do(source, target, modes, form_name):
    rng = np.random.default_rng(FORMS.index(form_name))
    for mode in modes:
        dst, src = np.ones(2048, target), sample(rng, source)
        form, expected, values = Form(rng, form_name, dst, src), numbers(dst), numbers(src)
        for to, place in form.places():
            x = values[place]
            if source == target and math.isfinite(x):
                x = whole(Fraction(x), mode)
            x = x * Fraction(3, 8) if (source, target) == ("i4", "f2") else x
            expected[to] = converted(x, dst.dtype, mode)

        def body(dst, src, form=form, mode=mode):
            asc.set_deq_scale(0.375)
            form.call(asc.cast, dst, src, asc.RoundMode[f"CAST_{mode}"])

        assert set(rules(in_ub(body, dst, src))) <= {"non-finite"}
        assert_same(dst, expected)


@pytest.mark.parametrize(
    ("call", "source", "target", "model"),
    [
        (asc.add_relu_cast, "f4", "f2", lambda a, b: 0 if a + b <= 0 else a + b),
        (asc.sub_relu_cast, "i2", "i1", lambda a, b: max(a - b, 0)),
        (asc.mul_cast, "f2", "u1", operator.mul),
        (asc.add_deq_relu, "i4", "f2", lambda a, b: max(a + b, 0) / 4),
    ],
)
@pytest.mark.parametrize("form_name", FORMS)
def test_fused_casts(call, source, target, model, form_name):
    rng = np.random.default_rng(1)
    dst, a, b = np.ones(2048, target), sample(rng, source), sample(rng, source)
    form, expected, x, y = Form(rng, form_name, dst, a, b), numbers(dst), numbers(a), numbers(b)
    for to, i, j in form.places():
        expected[to] = converted(model(x[i], y[j]), dst.dtype)
    in_ub(lambda *tensors: (asc.set_deq_scale(0.25), form.call(call, *tensors)), dst, a, b)
    assert_same(dst, expected)


def test_int4_is_packed_low_half_first_and_saturates():
    packed, x = np.zeros(32, "u1"), np.array([1, -2, 100, -100] * 16, "f2")

    def body(packed, x):
        asc.cast(packed.reinterpret_cast(asc.int4), x, RINT, 64)
        asc.cast(x, packed.reinterpret_cast(asc.int4), NONE, 64)

    assert rules(in_ub(body, packed, x)) == []
    assert (packed.tolist(), x.tolist()) == ([0xE1, 0x87] * 16, [1, -2, 7, -8] * 16)


def test_cast_deq_fills_half_of_each_block():
    dst, x = np.zeros(64, "i1"), np.arange(-16, 16, dtype="i2") * 8

    def body(dst, x, table):
        asc.set_deq_scale(2.0, -3, True)
        asc.cast_deq(dst, x, 32, False, False)
        asc.set_deq_scale(table, asc.VdeqInfo([0.5] * 16, range(16), [True] * 16))
        asc.cast_deq(dst, x, count=32)

    assert rules(in_ub(body, dst, x, np.zeros(16, "u8"))) == []
    rows = x.reshape(2, 16)
    expected = np.hstack([(2 * rows - 3).clip(-128, 127), rows // 2 + np.arange(16)])
    assert dst.tolist() == expected.ravel().tolist()


@pytest.mark.parametrize(("dtype", "value"), [("f2", 90000), (BF16, 3.4e38)])
def test_a_cast_that_overflows_is_non_finite(dtype, value):
    arrays = np.zeros(16, dtype), np.full(16, value, "f4")
    assert rules(in_ub(lambda y, x: asc.cast(y, x, RINT, 16), *arrays)) == ["non-finite"]


def test_scalar_conversions():
    seen = []

    def body(_):
        seen.append(asc.scalar_cast(2.5, asc.int32, asc.RoundMode.CAST_ROUND))
        seen.append(asc.scalar_cast(2048.5, asc.half, asc.RoundMode.CAST_ODD))
        seen.append(asc.to_float(asc.to_bfloat16(259.0)))

    in_ub(body, np.zeros(8, "f4"))
    assert seen == [3, 2050, 260]


@pytest.mark.parametrize("mode", RELATIONS)
@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize("form_name", FORMS)
@pytest.mark.parametrize("scalar", [False, True])
def test_compare_takes_whole_repeats_and_is_false_for_nan(mode, dtype, form_name, scalar):
    rng = np.random.default_rng(list(mode.encode()))
    dst, sources = np.zeros(64, "u1"), [sample(rng, dtype) for _ in range(2 - scalar)]
    form = Form(rng, form_name, sources[0], *sources)
    repeats = form.mask // form.per if form_name == "count" else form.lanes[-1][0] + 1
    form.lanes = [divmod(i, form.per) for i in range(repeats * form.per)]
    expected, values = [0] * 512, [numbers(each) for each in sources]
    for bit, (_, i, *j) in enumerate(form.places()):
        a, b = values[0][i], values[1][j[0]] if j else 0.0
        expected[bit] = a == a and b == b and RELATIONS[mode](a, b)
    call, extra = (asc.compare_scalar, [0.0]) if scalar else (asc.compare, [])
    result = in_ub(lambda *t: form.call(call, *t, *extra, asc.CMPMODE[mode]), dst, *sources)
    assert rules(result) == ["truncated"] * (form_name == "count" and form.mask % form.per > 0)
    assert np.unpackbits(dst, bitorder="little").tolist() == expected


@pytest.mark.parametrize("mode", asc.SelMode)
@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize("form_name", ["count", "contiguous", "bits"])
def test_select_agrees_with_the_model(mode, dtype, form_name):
    rng = np.random.default_rng(mode)
    dst, a, b, bits = (sample(rng, each) for each in (dtype, dtype, dtype, "u1"))
    form, expected, x, y = Form(rng, form_name, dst, a, b), numbers(dst), numbers(a), numbers(b)
    for (repeat, lane), (to, i, j) in zip(form.lanes, form.places(), strict=True):
        bit = lane + (repeat * form.per if mode else 0)
        expected[to] = x[i] if bits[bit // 8] >> bit % 8 & 1 else 7.0 if mode == 1 else y[j]

    def body(dst, bits, a, b):
        form.call(asc.select, dst, bits, a, 7 if mode == 1 else b, mode)

    assert rules(in_ub(body, dst, bits, a, b)) == []
    assert_same(dst, expected)


def test_forms_that_go_through_the_register():
    x, out, bits = np.arange(64, dtype="f4"), np.zeros(192, "f4"), np.zeros(32, "u1")
    params = asc.BinaryRepeatParams()

    def body(x, out, bits, limit, pointer):
        asc.compare(x, limit, asc.CMPMODE.LT, 64, params)
        asc.select(out, x, limit, 1, params, asc.SelMode.VSEL_CMPMASK_SPR)
        asc.get_cmp_mask(bits)
        asc.set_cmp_mask(limit)
        asc.select(out[64:], bits, x, 1, params)
        asc.duplicate(pointer, bits.get_phy_addr(), 8)
        asc.set_cmp_mask(pointer)
        asc.select(out[128:], x, limit, 1, params, asc.SelMode.VSEL_TENSOR_TENSOR_MODE)

    assert rules(in_ub(body, x, out, bits, np.full(64, 9, "f4"), np.zeros(8, "u4"))) == []
    assert out.tolist() == np.minimum(x, 9).tolist() * 3


@pytest.mark.parametrize(("bits", "found"), [(0xFF, []), (0xFE, ["uninitialized"])])
def test_select_passes_on_only_the_junk_that_it_chooses(bits, found):
    def body(x, selector):
        junk = asc.LocalTensor(asc.float32, VECCALC, 4096, 64)
        asc.select(x, selector, x, junk, asc.SelMode.VSEL_TENSOR_TENSOR_MODE, 64)
        x.get_value(0)

    assert rules(in_ub(body, np.ones(64, "f4"), np.full(32, bits, "u1"))) == found


@pytest.mark.parametrize(("written", "found"), [(57, []), (56, ["uninitialized"])])
def test_a_compared_byte_is_junk_only_if_all_its_lanes_are(written, found):
    def body(bits):
        x = asc.LocalTensor(asc.float32, VECCALC, 4096, 64)
        asc.duplicate(x, 1, written)
        asc.compares(bits, x, 0, asc.CMPMODE.GT, 64)
        bits.get_value(7)

    assert rules(in_ub(body, np.zeros(32, "u1"))) == found


def test_select_spoils_what_is_kept_in_its_scratch_space():
    def body(x, bits):
        kept = asc.LocalTensor(asc.float32, VECCALC, 184 * 1024, 64)
        asc.duplicate(kept, 1, 64)
        asc.select(x, bits, x, 0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64)
        asc.add(x, x, kept, 64)
        x.get_value(0)

    (finding,) = in_ub(body, np.ones(64, "f4"), np.zeros(32, "u1")).findings
    assert "scratch space" in finding.summary


@pytest.mark.parametrize(
    ("source", "target", "mode"),
    [("i4", "i2", "NONE"), ("i8", "i4", "NONE"), ("f4", "i2", "RINT"), ("f2", "i1", "RINT")],
)
def test_without_saturation_a_cast_keeps_the_low_bits(source, target, mode):
    limit = np.iinfo(target).max + 1
    values = [5, -5, limit, limit + 3, -limit - 1, 2 * limit + 7, -3 * limit, limit - 1] * 4
    dst = np.zeros(32, target)

    def body(d, s):
        asc.set_saturation_flag(False, asc.SaturationMode.CAST)
        asc.cast(d, s, asc.RoundMode[f"CAST_{mode}"], 32)

    assert in_ub(body, dst, np.array(values, source)).ok
    assert dst.tolist() == [(value + limit) % (2 * limit) - limit for value in values]
