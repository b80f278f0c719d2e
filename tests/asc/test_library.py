"""Library calls against NumPy in float64, with automatic synchronisation off."""

import math

import numpy as np
import pytest
from harness import in_ub, rules

from aicore_sim import asc
from aicore_sim.arch.chip import load_chip
from aicore_sim.asc import adv
from aicore_sim.asc.adv.sizes import scratch_bytes
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import watch

FLOATS = [np.float32, np.float16]
UNTOUCHED = 77


def run(body, *arrays):
    with watch(lambda: Settings(load_chip("910B2"), auto_sync=False), lambda result: None):
        result = in_ub(body, *arrays)
    assert not [f.summary for f in result.findings if f.severity == "error"]
    return result


def padded(values, dtype):
    array = np.full(np.size(values) // 32 * 32 + 32, UNTOUCHED, dtype)
    array[: np.size(values)] = np.ravel(values)
    return array


def least(name, shape, dtype):
    return np.zeros(max(scratch_bytes(name, shape, np.dtype(dtype).itemsize)[1], 32), np.uint8)


def check(dst, expected, rtol=1e-6, atol=1e-37):
    if dst.dtype == np.float16:
        rtol, atol = rtol * 1500, max(atol * 1000, 1e-7)
    with np.errstate(over="ignore"):
        np.testing.assert_allclose(dst, padded(expected, dst.dtype), rtol=rtol, atol=atol)


def noise(shape, dtype, scale=3):
    return (np.random.default_rng(0).normal(size=shape) * scale).astype(dtype)


def logistic(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def gelu_v2(x):
    return x * (
        np.sign(x) * (0.5 - 0.1444 * (np.minimum(abs(0.7071 * x), 1.769) - 1.769) ** 2) + 0.5
    )


NEAR = np.concatenate(
    [np.linspace(-9, 9, 73), np.geomspace(1e-6, 1, 20), -np.geomspace(1e-6, 1, 9)]
)
TURNS = np.concatenate([NEAR, np.linspace(-65000, 65000, 41)])
ALL = np.concatenate([TURNS, [0.999, 1.001, 89, 1e30, -1e30, np.inf, -np.inf, np.nan]])
UNARY = {
    "Acos": (np.arccos, ALL),
    "Acosh": (np.arccosh, ALL),
    "Asin": (np.arcsin, ALL),
    "Asinh": (np.arcsinh, TURNS),
    "Atan": (np.arctan, ALL),
    "Atanh": (np.arctanh, ALL),
    "Ceil": (np.ceil, ALL),
    "Cos": (np.cos, TURNS),
    "Cosh": (np.cosh, ALL),
    "Erf": (np.vectorize(math.erf), ALL),
    "Erfc": (np.vectorize(math.erfc), ALL, 5e-6),
    "FasterGelu": (lambda x: x * logistic(1.702 * x), NEAR, 2e-6, 1e-6),
    "FasterGeluV2": (gelu_v2, NEAR, 2e-6, 1e-6),
    "Floor": (np.floor, ALL),
    "Frac": (lambda x: np.modf(x)[0], TURNS),
    "Gelu": (gelu, NEAR, 2e-6, 1e-6),
    "Log": (np.log, ALL),
    "Log2": (np.log2, ALL),
    "Log10": (np.log10, ALL),
    "Round": (np.rint, ALL),
    "Sigmoid": (logistic, ALL),
    "Sign": (lambda x: np.nan_to_num(np.sign(x)), ALL),
    "Silu": (lambda x: x * logistic(x), TURNS),
    "Sin": (np.sin, TURNS),
    "Sinh": (np.sinh, ALL),
    "Tan": (np.tan, TURNS),
    "Tanh": (np.tanh, ALL, 1e-6, 1e-7),
    "Trunc": (np.trunc, ALL),
}
CALLS = {name.replace("_", ""): getattr(adv, name) for name in adv.__all__}


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", UNARY)
def test_functions_of_one_source(name, dtype):
    reference, points, *tolerance = UNARY[name]
    with np.errstate(all="ignore"):
        x = points.astype(dtype)
        expected = reference(x.astype(float))
    call, dst, src = CALLS[name.lower()], padded(np.zeros(x.size), dtype), padded(x, dtype)

    tight = src if name in ("FasterGelu", "Gelu", "Round", "Tanh", "Trunc") else dst.copy()

    def body(dst, src, temp, *own):
        call(dst, src, x.size)
        call(own[0] if own else src, src, temp, x.size)

    run(body, dst, src, least(name, x.shape, dtype), *([] if tight is src else [tight]))
    check(dst, expected, *tolerance)
    np.testing.assert_array_equal(tight, dst)


BINARY = [
    (lambda d, a, b, n: adv.swiglu(d, a, b, 1.5, n), lambda a, b: a * b * logistic(1.5 * b)),
    (adv.geglu, lambda a, b: a * gelu(b)),
    (adv.fmod, np.fmod),
    (adv.power, np.power),
    (lambda d, a, b, n: adv.power(d, a, 3, n), lambda a, b: a**3),
    (lambda d, a, b, n: adv.power(d, 2, b, n), lambda a, b: 2**b),
    (lambda d, a, b, n: adv.swish(d, a, n, 0.5), lambda a, b: a * logistic(a / 2)),
    (lambda d, a, b, n: adv.exp(d, a, n, 10), lambda a, b: np.exp(a)),
    (lambda d, a, b, n: adv.clamp_max(d, a, None, 1, n), lambda a, b: np.minimum(a, 1)),
    (lambda d, a, b, n: adv.clamp_min(d, a, None, 1, n), lambda a, b: np.maximum(a, 1)),
    (lambda d, a, b, n: adv.axpy(d, a, 2, n), lambda a, b: 1 + 2 * a),
    (lambda d, a, b, n: adv.arange(d, 3, 0.5, n), lambda a, b: 3 + np.arange(a.size) / 2),
]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("call", "reference"), BINARY)
def test_functions_of_two_arguments(call, reference, dtype):
    a, b = (grid.ravel() for grid in np.meshgrid(*[np.arange(-3, 3.5, 0.5)] * 2))
    dst = padded(np.ones(a.size), dtype)
    run(lambda *tensors: call(*tensors, a.size), dst, padded(a, dtype), padded(b, dtype))
    with np.errstate(all="ignore"):
        check(dst, reference(a, b), 2e-6, 1e-6)


def test_integer_power_and_xor():
    a, b = np.arange(-16, 16, dtype=np.int32), np.arange(32, dtype=np.int32)
    dst = np.zeros_like(a)
    run(adv.power, dst, a, b)
    np.testing.assert_array_equal(dst, a**b)
    run(lambda d, x: adv.power(d, x, 5), dst, a)
    np.testing.assert_array_equal(dst, a**5)
    run(adv.xor, dst.view(np.int16), a.view(np.int16), b.view(np.int16))
    np.testing.assert_array_equal(dst, a ^ b)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("tight", [False, True])
@pytest.mark.parametrize(
    ("m", "k", "n"), [(3, 16, 5), (9, 208, 200), (260, 16, 16), (2, 4208, 4201)]
)
def test_rows(m, k, n, tight, dtype):
    stored, gamma = noise((m, k), dtype), noise(k, dtype)
    x = stored[:, :n].astype(float)

    def result(name, call, size, *others):
        dst = padded(np.zeros(size), dtype)
        run(
            lambda d, s, t, *rest: call(d, s, t if tight else None, *rest),
            dst,
            stored,
            least(name, (m, k), dtype),
            *others,
        )
        return dst

    check(
        result("Sum", lambda d, s, t: adv.sum(d, s, adv.SumParams(m, k, n), t), m),
        x.sum(1),
        atol=1e-4,
    )
    check(
        result("Mean", lambda d, s, t: adv.mean(d, s, adv.MeanParams(m, k, n), t), m),
        x.mean(1),
        atol=2e-6,
    )

    lanes, shape = 32 // stored.itemsize, adv.SoftMaxShapeInfo(m, k, m, n)
    sums, tops = (padded(np.zeros(m * lanes), dtype) for _ in range(2))
    dst = result(
        "SoftMax",
        lambda d, s, t, a, b: adv.softmax(d, a, b, s, None, t, shape_info=shape),
        m * k,
        sums,
        tops,
    )
    top = x.max(1, keepdims=True)
    total = np.exp(x - top).sum(1, keepdims=True)
    check(dst, np.exp(stored - top) / total, 2e-6)
    check(sums, total.repeat(lanes))
    check(tops, top.repeat(lanes))

    tiling = adv.RmsNormTiling(1, m, k, n)
    dst = result("RmsNorm", lambda d, s, t, g: adv.rmsnorm(d, s, g, 0.01, tiling, t), m * k, gamma)
    check(dst, stored / np.sqrt((x * x).mean(1, keepdims=True) + 0.01) * gamma)


@pytest.mark.parametrize("dtype", [*FLOATS, np.int8])
@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ((1,), (301,)),
        ((1, 160), (5, 160)),
        ((70, 1), (70, 96)),
        ((37, 1), (37, 5)),
        ((3, 6), (3, 6)),
        ((3, 5), (3, 5)),
        ((77,), (77,)),
    ],
)
def test_broadcast(given, wanted, dtype):
    x, dst = noise(given, dtype, 20), padded(np.zeros(wanted), dtype)
    run(
        lambda d, s, t: adv.broadcast(d, s, wanted, given, t),
        dst,
        padded(x, dtype),
        least("Broadcast", wanted, dtype),
    )
    np.testing.assert_array_equal(dst, padded(np.broadcast_to(x, wanted), dtype))


def test_less_scratch_space_costs_time():
    x = noise(1024, np.float32)
    slow, fast = (
        run(lambda d, s, t: asc.sigmoid(d, s, t, 1024), x * 0, x, np.zeros(size, np.uint8))
        for size in (256, 4096)
    )
    assert slow.cycles > fast.cycles


@pytest.mark.parametrize(
    ("body", "summary"),
    [
        (
            lambda d, s, t: adv.tanh(d, s, temp_buffer=t),
            "Tanh needs at least 1024 bytes of scratch",
        ),
        (
            lambda d, s, t: adv.round(d, s, temp_buffer=s),
            "Round has scratch space that overlaps",
        ),
        (lambda d, s, t: adv.sin(t, t), "Sin does not take uint8"),
        (
            lambda d, s, t: adv.sum(d, s, adv.SumParams(2, 5, 5)),
            "Sum needs rows that are a multiple",
        ),
        (lambda d, s, t: adv.softmax(d, None, None, s), "SoftMax is given no shape"),
        (lambda d, s, t: adv.broadcast(d, s, (4, 16), (2, 16)), "Broadcast cannot make the shape"),
    ],
)
def test_findings_name_the_library_call(body, summary):
    result = in_ub(body, np.ones(64, np.float16), np.ones(64, np.float16), np.zeros(32, np.uint8))
    assert rules(result) == ["invalid-argument"]
    assert result.findings[0].summary.startswith(summary)


def test_only_a_result_that_is_not_finite_warns():
    x = np.full(8, -200, np.float32)
    assert not run(adv.sigmoid, x * 0, x).findings
    (finding,) = run(adv.log, x * 0, x).findings
    assert "Log" in finding.summary


@pytest.mark.parametrize("values", [True, False])
def test_junk_in_padding_and_scratch_space_does_not_reach_the_result(values):
    def body(dst, src):
        row = asc.pop_stack_buffer(asc.float32)[4096:]
        asc.adds(row, src, 0, 5)
        adv.softmax(row, None, None, row, shape_info=adv.SoftMaxShapeInfo(1, 32, 1, 5))
        adv.erf(dst, row, 5)

    dst = padded(np.zeros(5), np.float32)
    assert not in_ub(body, dst, np.ones(8, np.float32), values=values).findings
    if values:
        check(dst, [math.erf(0.2)] * 5)


def blocks(values, dtype):
    return np.repeat(values, 32 // np.dtype(dtype).itemsize)


@pytest.mark.parametrize("dtype", FLOATS)
def test_relatives_of_softmax(dtype):
    m, k = 3, 80
    x, g = noise((m, k), dtype, 1), noise((k, m), dtype, 1).T.copy()
    wide, shape = x.astype(float), {"shape_info": adv.SoftMaxShapeInfo(m, k, m, k)}
    top = wide.max(1, keepdims=True)
    total = np.exp(wide - top).sum(1, keepdims=True)
    products = (g * wide).sum(1, keepdims=True)
    old_max, old_sum = np.array([[-1.0], [9], [0]]), np.array([[2.0], [3], [4]])
    new_max = np.maximum(top, old_max)

    def outcome(name, body):
        stats = (padded(blocks(each, dtype), dtype) for each in (old_sum, old_max))
        arrays = padded(0 * x, dtype), *stats, padded(x, dtype), padded(g, dtype)
        run(body, *arrays, least(name, (m, k), dtype))
        return arrays

    y, *_ = outcome(
        "LogSoftMax", lambda y, s, t, x, g, tmp: adv.log_softmax(y, s, t, x, None, tmp, **shape)
    )
    check(y, np.log10(np.exp(wide - top) / total), 2e-6)
    y, *_ = outcome(
        "SoftMax", lambda y, s, t, x, g, tmp: adv.simple_softmax(y, s, t, x, None, tmp, **shape)
    )
    check(y, np.exp(wide - old_max) / old_sum, 2e-6)
    y, *_ = outcome(
        "SoftmaxGrad", lambda y, s, t, x, g, tmp: adv.softmax_grad(y, g, x, None, tmp, **shape)
    )
    check(y, (g - products) * wide, 2e-6, 1e-5)
    _, s, *_ = outcome(
        "SoftmaxGrad",
        lambda y, s, t, x, g, tmp: adv.softmax_grad_front(s, g, x, None, tmp, **shape),
    )
    check(s, blocks(products, dtype), 2e-6, 1e-5)
    y, s, t, _, factors = outcome(
        "SoftmaxFlashV2",
        lambda y, s, t, x, g, tmp: adv.softmax_flash_v2(
            y, s, t, x, g, s, t, None, tmp, True, **shape
        ),
    )
    factor, powers = np.exp(old_max - new_max), np.exp(wide - new_max)
    check(y, powers, 2e-6)
    check(t, blocks(new_max, dtype))
    check(s, blocks(factor * old_sum + powers.sum(1, keepdims=True), dtype))
    np.testing.assert_allclose(factors[: 96 // x.itemsize], blocks(factor, dtype), rtol=1e-3)

    nine = int(np.array(9, dtype).view(f"u{x.itemsize}"))
    _, _, _, adjusted, _ = outcome(
        "SoftMax", lambda y, s, t, x, g, tmp: adv.adjust_softmax_res(x, t, nine, 5, **shape)
    )
    check(adjusted, np.where(old_max == 9, 5, wide))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("tight", [False, True])
def test_layernorm(tight, dtype):
    x, weights = noise((5, 80), dtype) + 1, noise((2, 80), dtype, 1)
    y, stats = padded(0 * x, dtype), np.zeros(32, dtype)

    def body(y, stats, x, w, tmp):
        tiling, given = adv.LayerNormTiling(1, 5, 80, 70), tmp if tight else None
        adv.layernorm(y, stats, stats[16:], x, w, w[80:], 0.01, tiling, given)

    run(body, y, stats, x.ravel(), weights.ravel(), least("LayerNorm", (5, 80), dtype))
    used = x[:, :70].astype(float)
    mean, variance = used.mean(1, keepdims=True), used.var(1, keepdims=True)
    check(y, (x - mean) / np.sqrt(variance + 0.01) * weights[0] + weights[1], atol=2e-6)
    np.testing.assert_allclose([stats[:5], stats[16:21]], [mean[:, 0], variance[:, 0]], rtol=1e-3)


@pytest.mark.parametrize("rows", [1, 7, 12])
@pytest.mark.parametrize(("pattern", "axis"), [("AR", 1), ("RA", 0)])
@pytest.mark.parametrize("kind", ["sum", "mean", "max", "min"])
def test_reductions_by_pattern(kind, pattern, axis, rows):
    x, call = noise((rows, 72), np.float32), getattr(adv, f"reduce_{kind}")
    expected = getattr(np, kind)(x[:, :67].astype(float), axis)
    for reuse in False, True:
        y = padded(0 * expected, np.float32)
        run(lambda y, x, r=reuse: call(y, x, (rows, 67), pattern, None, True, r), y, x.flatten())
        check(y, expected, atol=1e-5)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("tight", [False, True])
@pytest.mark.parametrize("axis", [0, 1])
def test_cumsum(axis, tight, dtype):
    x = noise((5, 16), dtype)
    y, last = padded(0 * x, dtype), padded(np.zeros(16), dtype)

    def body(y, last, x, tmp):
        adv.cumsum(y, last, x, adv.CumSumInfo(5, 16), tmp if tight else None, axis == 1)

    run(body, y, last, x.ravel(), least("CumSum", (5, 16), dtype))
    expected = x.astype(np.float32).cumsum(axis)
    check(y, expected)
    check(last, expected[-1])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("pitch", [288, 320])
def test_masks_of_bytes_and_bits(pitch, dtype):
    x, mask = noise((2, 288), dtype), (noise((2, pitch), float) > 0).astype(np.uint8) * 3
    info, chosen = adv.MaskShapeInfo(2, 288, pitch), mask[:, :288] > 0
    bits = np.packbits(np.pad(chosen, ((0, 0), (0, 224))), bitorder="little")
    results = np.zeros((4, 576), dtype)

    def body(y, x, mask, bits, tmp):
        adv.select(y, x, 5, mask, tmp, info)
        adv.select(y[576:], 5, x, mask, tmp, info)
        adv.drop_out(y[1152:], x, mask, 0.5, info)
        adv.drop_out(y[1728:], x, bits, 0.5, adv.MaskShapeInfo(2, 288, 64))

    run(body, results.ravel(), x.ravel(), mask.ravel(), bits, least("Select", x.shape, dtype))
    expected = np.where(chosen, 5, x), np.where(chosen, x, 5), 2 * x * chosen, 2 * x * chosen
    np.testing.assert_array_equal(results.ravel(), np.ravel(expected))


@pytest.mark.parametrize("dtype", [np.float16, np.int32])
def test_pad_and_unpad(dtype):
    x, results = noise((16, 29), dtype, 50), np.zeros((3, 512), dtype)

    def body(y, x):
        adv.pad(y, x, adv.PadParams(2, 1, 9), adv.PadTiling(16, 29, 29))
        adv.pad(y[512:], y, adv.PadParams(0, 3, 4), adv.PadTiling(16, 32, 29))
        adv.unpad(y[1024:], y, adv.PadParams(0, 3), adv.PadTiling(16, 32))

    run(body, results.ravel(), x.ravel())
    wide = np.pad(x, ((0, 0), (2, 1)), constant_values=9)
    assert (results[0] == wide.ravel()).all()
    assert (results[1] == np.where(np.arange(32) < 29, wide, 4).ravel()).all()
    assert (results[2, :464] == wide[:, :29].ravel()).all()


def test_quantisation():
    whole, factors = noise((3, 32), np.int8, 9), (np.arange(32) % 4 + 1).astype(np.float16)
    halves, codes = np.zeros((3, 96), np.float16), np.zeros((2, 96), np.int8)

    def body(halves, codes, small, large, factors, wide_factors):
        adv.anti_quant(halves, small, factors, factors, 3)
        adv.anti_quant(halves[96:], small, 1, 0.25, 3)
        adv.dequant(halves[192:], large, wide_factors, adv.DequantParams(1, 96, 32))
        adv.quant(codes, halves[96:], 2, 1, 96)
        adv.quant(codes[96:], halves[96:], factors, factors, 96)

    inputs = whole.ravel(), whole.ravel().astype(np.int32), factors, factors.astype(np.float32)
    run(body, halves.ravel(), codes.ravel(), *inputs)
    quarter = (whole + 1) / 4
    expected = (whole + factors) * factors, quarter, whole * factors
    assert (halves.ravel() == np.ravel(expected)).all()
    assert (codes.ravel() == np.rint([quarter * 2 + 1, quarter * factors + factors]).ravel()).all()
