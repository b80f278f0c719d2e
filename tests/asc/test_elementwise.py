import math

import ml_dtypes
import numpy as np
import pytest
from harness import VECCALC, in_ub, rules
from lane_model import FORMS, Form, assert_same, numbers, rounded, sample

from aicore_sim import asc

FLOATS, WORDS = ["f2", "f4"], ["i2", "u2"]
NUMBERS, INTEGERS = [*FLOATS, "i2", "i4"], [*WORDS, "i4", "u4"]


def extreme(choose):
    def model(a, b):
        return (
            math.nan if a != a or b != b else choose(a, b, key=lambda x: (x, math.copysign(1, x)))
        )

    return model


def relu(x):
    return extreme(max)(x, type(x)(0))


def divide(a, b):
    return a / b if b else a * math.copysign(math.inf, b)


def fma(a, b, c):
    """The result waits for a type, to which the product is rounded."""
    return lambda dtype: rounded(a * b, dtype) + c


# Each model is given dst's old value first. An "s" among the operands is a scalar.
MODELS = {
    "add": ("tt", NUMBERS, lambda d, a, b: a + b),
    "sub": ("tt", NUMBERS, lambda d, a, b: a - b),
    "mul": ("tt", NUMBERS, lambda d, a, b: a * b),
    "div": ("tt", FLOATS, lambda d, a, b: divide(a, b)),
    "max": ("tt", NUMBERS, lambda d, a, b: extreme(max)(a, b)),
    "min": ("tt", NUMBERS, lambda d, a, b: extreme(min)(a, b)),
    "bitwise_and": ("tt", WORDS, lambda d, a, b: a & b),
    "bitwise_or": ("tt", WORDS, lambda d, a, b: a | b),
    "add_relu": ("tt", FLOATS, lambda d, a, b: relu(a + b)),
    "sub_relu": ("tt", FLOATS, lambda d, a, b: relu(a - b)),
    "mul_add_dst": ("tt", FLOATS, lambda d, a, b: fma(a, b, d)),
    "fused_mul_add": ("tt", FLOATS, lambda d, a, b: fma(a, d, b)),
    "fused_mul_add_relu": ("tt", FLOATS, lambda d, a, b: lambda t: relu(fma(a, d, b)(t))),
    "adds": ("ts", NUMBERS, lambda d, a, s: a + s),
    "muls": ("ts", NUMBERS, lambda d, a, s: a * s),
    "maxs": ("ts", NUMBERS, lambda d, a, s: extreme(max)(a, s)),
    "mins": ("ts", NUMBERS, lambda d, a, s: extreme(min)(a, s)),
    "leaky_relu": ("ts", FLOATS, lambda d, a, s: a * s if math.copysign(1, a) < 0 else a),
    "axpy": ("ts", FLOATS, lambda d, a, s: fma(a, s, d)),
    "shift_left": ("ts", INTEGERS, lambda d, a, s: a << s),
    "shift_right": ("ts", INTEGERS, lambda d, a, s: a >> s),
    "abs": ("t", FLOATS, lambda d, a: abs(a)),
    "relu": ("t", [*FLOATS, "i4"], lambda d, a: relu(a)),
    "bitwise_not": ("t", WORDS, lambda d, a: ~a),
    "exp": ("t", FLOATS, lambda d, a: math.inf if a > 700 else math.exp(a)),
    "ln": ("t", FLOATS, lambda d, a: math.log(a) if a > 0 else math.nan if a else -math.inf),
    "sqrt": ("t", FLOATS, lambda d, a: math.nan if a < 0 else math.sqrt(a)),
    "duplicate": ("s", [*FLOATS, *INTEGERS], lambda d, s: s),
}


def stored(value, dtype):
    if dtype.kind == "f":
        return rounded(value(dtype) if callable(value) else value, dtype)
    info = np.iinfo(dtype)
    return (value - info.min) % 2**info.bits + info.min


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("form_name", FORMS)
def test_each_operation_agrees_with_the_model(name, form_name):
    operands, types, model = MODELS[name]
    rng = np.random.default_rng(list(f"{name} {form_name}".encode()))
    for dtype in map(np.dtype, types):
        arrays = [sample(rng, dtype) for _ in range(1 + operands.count("t"))]
        scalars = numbers(sample(rng, dtype, operands.count("s")))
        if "shift" in name:
            scalars = [int(rng.integers(8 * dtype.itemsize + 1))]
        form, before = Form(rng, form_name, *arrays), [numbers(array) for array in arrays]
        expected = before[0].copy()
        for places in form.places():
            values = [array[place] for array, place in zip(before, places, strict=True)]
            expected[places[0]] = stored(model(*values, *scalars), dtype)
        result = in_ub(lambda *t, f=form, s=scalars: f.call(getattr(asc, name), *t, *s), *arrays)
        assert set(rules(result)) <= {"non-finite"}
        assert_same(arrays[0], expected)


@pytest.mark.parametrize("form_name", FORMS)
@pytest.mark.parametrize(("call", "power"), [(asc.reciprocal, -1), (asc.rsqrt, -0.5)])
def test_coarse_calls_in_each_form(call, power, form_name):
    rng = np.random.default_rng(1)
    for dtype in map(np.dtype, FLOATS):
        size = sample(rng, dtype).size
        y, x = np.zeros(size, dtype), rng.uniform(0.01, 100, size).astype(dtype)
        form, expected = Form(rng, form_name, y, x), np.zeros(size)
        for to, source in form.places():
            expected[to] = float(x[source]) ** power
        assert not in_ub(lambda *t, f=form: f.call(call, *t), y, x).findings
        np.testing.assert_allclose(y, expected, rtol=2**-8)


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("by", [0, 1, 5, 16])
def test_shift_right_rounds_signed_types_half_up(dtype, by):
    info = np.iinfo(dtype)
    x = np.array([*range(info.min, info.min + 4), info.max, *range(-20, 39)]).astype(dtype)
    half = 0.5 if info.min else 0
    expected = [math.floor(value / 2**by + half) for value in x.tolist()]
    assert in_ub(lambda t: asc.shift_right(t, t, by, 64, round_en=True), x).ok
    assert x.tolist() == expected


@pytest.mark.parametrize(("call", "sign"), [(asc.add_relu, 1), (asc.sub_relu, -1)])
def test_int16_is_rectified(call, sign):
    a, b = np.random.default_rng(0).integers(-16000, 16000, (2, 160)).astype("i2")
    expected = [max(p + sign * q, 0) for p, q in zip(a.tolist(), b.tolist(), strict=True)]
    assert in_ub(lambda a, b: call(a, a, b, 160), a, b).ok
    assert a.tolist() == expected


def test_half_sources_accumulate_in_float():
    total, x = np.ones(128, "f4"), np.full(128, 300, "f2")

    def body(total, x):
        asc.mul_add_dst(total, x, x, 128)
        asc.axpy(total, x, 2, 128)

    assert rules(in_ub(body, total, x)) == []
    assert set(total) == {90601}


def test_repeats_may_accumulate_into_one_row_by_keywords():
    total, x = np.zeros(64, "f4"), np.arange(256, dtype="f4")
    params = asc.BinaryRepeatParams(dst_rep_stride=0, src1_rep_stride=0)
    in_ub(lambda t, x: asc.add(t, x, t, mask=64, repeat_times=4, repeat_params=params), total, x)
    assert total.tolist() == x.reshape(4, 64).sum(axis=0).tolist()


@pytest.mark.parametrize("dtype", ["f2", "f4", "i4"])
@pytest.mark.parametrize("repeats", [2, 7, 20])
@pytest.mark.parametrize(
    ("call", "model"),
    [(asc.add, np.add), (asc.sub, np.subtract), (asc.max, np.maximum), (asc.min, np.minimum)],
)
def test_a_running_total_is_rounded_after_each_repeat(call, model, repeats, dtype):
    x = np.random.default_rng(0).uniform(-99, 99, (1 + repeats, 256 // np.dtype(dtype).itemsize))
    x, lanes = x.astype(dtype), 50
    expected = x.copy()
    for _ in range(2):
        for row in x[1:]:
            expected[0, :lanes] = model(row[:lanes], expected[0, :lanes])

    def body(x_local):
        params = asc.BinaryRepeatParams(dst_rep_stride=0, src1_rep_stride=0)
        for _ in range(2):
            call(x_local, x_local[x.shape[1] :], x_local, lanes, repeats, params)

    assert rules(in_ub(body, x.reshape(-1))) == []
    assert x.tolist() == expected.tolist()


def test_a_running_total_that_overflows_is_reported():
    total, x = np.zeros(128, "f2"), np.full(512, 30000, "f2")
    params = asc.BinaryRepeatParams(dst_rep_stride=0, src1_rep_stride=0)
    (finding,) = in_ub(lambda t, x: asc.add(t, x, t, 128, 4, params), total, x).findings
    assert finding.summary == "Add makes inf in float16 from 30000 and 60000"


def test_rows_that_fold_their_halves_in_place():
    x = np.arange(5 * 128, dtype="f4")
    expected = x.reshape(5, 2, 64).sum(axis=1)
    params = asc.BinaryRepeatParams(1, 1, 1, 8, 16, 16)
    in_ub(lambda x: asc.add(x, x, x[64:], 64, 5, params), x)
    assert x[: 5 * 64].tolist() == expected.ravel().tolist()


def test_unary_params_take_both_sets_of_names():
    aliased = asc.UnaryRepeatParams(block_count=2, block_len=3, src_stride=4, dst_stride=5)
    assert aliased == asc.UnaryRepeatParams(2, 3, dst_rep_stride=4, src_rep_stride=5)


def test_the_mask_persists_until_it_is_reset():
    x, params = np.zeros(64, "f4"), asc.UnaryRepeatParams()

    def body(x):
        asc.adds(x, x, 1, 3, 1, params)
        asc.adds(x, x, 10, 64, 1, params, False)
        asc.set_mask_count()
        asc.set_mask_norm()
        asc.reset_mask()
        asc.adds(x, x, 100, 1, 1, params, False)

    in_ub(body, x)
    assert x.tolist() == [111] * 3 + [100] * 61


def test_saturation_clamps_half_and_zeroes_nan():
    x = np.array([300, -np.inf, np.nan, 1] * 4, "f2")

    def body(x):
        assert not asc.get_saturation_flag()
        asc.set_saturation_flag(True)
        asc.muls(x, x, 300, 16)

    assert rules(in_ub(body, x)) == []
    assert x[:4].tolist() == [65504, -65504, 0, 300]


def test_only_the_first_overflow_of_trusted_finite_values_is_reported():
    def body(x, y):
        junk = asc.LocalTensor(asc.half, VECCALC, 4096, 1024)
        asc.exp(junk, junk, 1024)
        asc.sub(y, y, y, 16)
        asc.mul(x, x, x, 16)
        asc.exp(x[16:], x[16:], 16)

    (finding,) = in_ub(body, np.full(32, 300, "f2"), np.full(16, np.inf, "f2")).findings
    assert (finding.rule, finding.summary) == (
        "non-finite",
        "Mul makes inf in float16 from 300 and 300",
    )


@pytest.mark.parametrize(
    ("dtype", "body"),
    [
        (ml_dtypes.bfloat16, lambda x: asc.add(x, x, x, 16)),
        ("i4", lambda x: asc.div(x, x, x, 16)),
        ("f4", lambda x: asc.abs(x, x.reinterpret_cast(asc.half), 16)),
        ("i2", lambda x: asc.shift_left(x, x, 17, 16)),
        ("i1", lambda x: asc.duplicate(x, 0, 16)),
        ("f4", lambda x: asc.exp(x, x, -1)),
        ("f4", lambda x: asc.cast(x.reinterpret_cast(asc.int8), x, asc.RoundMode.CAST_RINT, 8)),
        ("f4", lambda x: asc.cast(x.reinterpret_cast(asc.int32), x, asc.RoundMode.CAST_NONE, 8)),
        ("f2", lambda x: asc.cast(x.reinterpret_cast(asc.int4), x, asc.RoundMode.CAST_NONE, 7)),
        ("i4", lambda x: asc.compare(x, x, x, asc.CMPMODE.LT, 64)),
        ("f4", lambda x: asc.select(x, x, x, 0.0, asc.SelMode.VSEL_CMPMASK_SPR, 64)),
    ],
)
def test_what_the_chip_lacks_is_an_invalid_argument_at_its_line(dtype, body):
    result = in_ub(body, np.zeros(64, dtype))
    (finding,) = [each for each in result.findings if each.rule == "invalid-argument"]
    assert finding.locations[0].line == body.__code__.co_firstlineno
