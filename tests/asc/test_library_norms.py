"""The normalisations, online softmaxes, reductions and quantisers, against NumPy in float64.

Each runs in the free UB and in the least scratch space that the host would report.
"""

import numpy as np
import pytest
from harness import in_ub
from ml_dtypes import bfloat16
from scipy import special

from aicore_sim import asc
from aicore_sim.arch.chip import load_chip
from aicore_sim.asc import adv
from aicore_sim.asc.adv.sizes import scratch_bytes
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import watch

F32, F16 = np.float32, np.float16
UNTOUCHED = 77
EPSILON = 0.25

floats = pytest.mark.parametrize("dtype", [F32, F16])


def padded(values, dtype):
    array = np.full(np.size(values) // 32 * 32 + 32, UNTOUCHED, dtype)
    array[: np.size(values)] = np.ravel(values)
    return array


def noise(seed, dtype, *shape):
    return (np.random.default_rng(seed).normal(size=shape) * 2 + 1).astype(dtype)


@pytest.fixture(params=["tight", "roomy"])
def check(request):
    """Call `body(*outputs, *inputs, scratch)`. A NaN among the wanted values matches anything."""

    def check(body, sized, wanted, inputs, tolerance=1e-5):
        outputs = [padded(np.full(np.size(each), UNTOUCHED), dtype) for each, dtype in wanted]
        name, shape, dtype = sized
        least = scratch_bytes(name, shape, np.dtype(dtype).itemsize)[1]
        arrays = *outputs, *(padded(each, each.dtype) for each in inputs)

        def kernel(*tensors):
            body(*tensors[:-1], tensors[-1] if request.param == "tight" else None)

        with watch(lambda: Settings(load_chip("910B2"), auto_sync=False), lambda result: None):
            result = in_ub(kernel, *arrays, np.zeros(max(least, 32), np.uint8))
        assert not [f.summary for f in result.findings if f.severity != "note"]
        for output, (values, dtype) in zip(outputs, wanted, strict=True):
            expected, limit = padded(values, float), 2e-3 if dtype is F16 else tolerance
            known = ~np.isnan(expected)
            np.testing.assert_allclose(output[known].astype(float), expected[known], limit, limit)

    return check


def widened(values, pitch, fill=np.nan):
    return np.pad(values, [(0, 0), (0, pitch - values.shape[1])], constant_values=fill)


def standardized(x, axis):
    x = x.astype(float)
    mean, variance = x.mean(axis, keepdims=True), x.var(axis, keepdims=True)
    return (x - mean) / np.sqrt(variance + EPSILON), mean, variance


@floats
def test_deepnorm(check, dtype):
    x, gx = noise(0, dtype, 2, 19, 80)
    beta, gamma = noise(1, dtype, 2, 80)
    unit, mean, variance = standardized((1.5 * x.astype(float) + gx)[:, :70], 1)
    y = widened(unit * gamma[:70] + beta[:70], 80)
    tiling = adv.NormTiling(1, 19, 80, 70)
    check(
        lambda *t: adv.deepnorm(*t[:-1], 1.5, EPSILON, tiling, t[-1]),
        ("DeepNorm", (19, 80), dtype),
        [(y, dtype), (mean, dtype), (variance, dtype)],
        [x, gx, beta, gamma],
    )


@pytest.mark.parametrize(("dtype", "weights"), [(F32, F32), (F16, F16), (F16, F32)])
@pytest.mark.parametrize("has_beta", [True, False])
def test_layernorm_rstd_and_normalize(check, dtype, weights, has_beta):
    x, (gamma, beta) = noise(0, dtype, 19, 80), noise(1, weights, 2, 70)
    unit, mean, variance = standardized(x[:, :70], 1)
    y, rstd = widened(unit * gamma + beta * has_beta, 80, UNTOUCHED), (variance + EPSILON) ** -0.5
    para = adv.LayerNormPara(19, 70, 80)

    def body(call):
        return lambda *t: call(*t[:-2], t[-2] if has_beta else None, EPSILON, para, t[-1])

    wanted, inputs = [(y, dtype), (mean, F32), (rstd, F32)], [x, gamma, beta]
    check(body(adv.layernorm_rstd), ("LayerNorm.rstd", (19, 80), dtype), wanted, inputs)
    inputs = [mean.astype(F32), variance.astype(F32), *inputs]
    check(body(adv.normalize), ("Normalize", (19, 80), dtype), wanted[::2], inputs)


@floats
def test_layernorm_gradients(check, dtype):
    (x, dy), gamma = noise(0, dtype, 2, 19, 80), noise(1, dtype, 80)
    mean, variance = (each.astype(dtype) for each in standardized(x, 1)[1:])
    centred, rstd = x - mean.astype(float), (variance.astype(float) + EPSILON) ** -0.5
    scaled = dy.astype(float) * gamma
    d_variance = (-0.5 * scaled * centred * rstd**3).sum(1, keepdims=True)
    d_mean = (-scaled * rstd - d_variance / 40 * centred).sum(1, keepdims=True)
    dx = scaled * rstd + d_variance / 40 * centred + d_mean / 80
    tiling = adv.NormTiling(1, 19, 80, 80)
    check(
        lambda *t: adv.layernorm_grad(*t[:-1], EPSILON, tiling, t[-1]),
        ("LayerNormGrad", (19, 80), dtype),
        [(dx, dtype), (centred * rstd, dtype)],
        [dy, x, variance, mean, gamma],
    )
    check(
        lambda *t: adv.layernorm_grad_beta(*t[:-1], tiling, t[-1]),
        ("LayerNormGradBeta", (19, 80), dtype),
        [((x.astype(float) * dy).sum(0), dtype), (dy.astype(float).sum(0), dtype)],
        [x, dy],
    )


@floats
@pytest.mark.parametrize(("rows", "columns"), [(1, 16), (11, 144), (2, 4112)])
def test_batchnorm(check, dtype, rows, columns):
    x, (gamma, beta) = noise(0, dtype, rows, columns), noise(1, dtype, 2, rows, 1)
    unit, mean, variance = standardized(x, 0)
    check(
        lambda *t: adv.batchnorm(*t[:-1], EPSILON, adv.BatchNormTiling(rows, columns), t[-1]),
        ("BatchNorm", (rows, 1, columns), dtype),
        [(unit * gamma + beta, dtype), (mean, dtype), (variance, dtype)],
        [x, gamma, beta],
    )


@floats
@pytest.mark.parametrize(("groups", "hw"), [(7, 32), (3, 27), (1, 25)])
def test_groupnorm(check, dtype, groups, hw):
    x, (gamma, beta) = noise(0, dtype, 2, 21, 32), noise(1, dtype, 2, 21, 1)
    unit, mean, variance = standardized(x[..., :hw].reshape(2, groups, -1), 2)
    y = (unit.reshape(2, 21, hw) * gamma + beta).reshape(42, hw)
    check(
        lambda *t: adv.groupnorm(*t[:-1], EPSILON, adv.GroupNormTiling(2, 21, hw, groups), t[-1]),
        ("GroupNorm", (2, 21, hw, 1, groups), dtype),
        [(widened(y, 32, UNTOUCHED), dtype), (mean, dtype), (variance, dtype)],
        [x, gamma, beta],
    )


@floats
@pytest.mark.parametrize("is_inplace", [False, True])
def test_welford_update(check, dtype, is_inplace):
    seen = noise(0, dtype, 4, 160).astype(float)
    before = [seen[:3].mean(0).astype(F32), (3 * seen[:3].var(0)).astype(F32)]
    after = [seen.mean(0), 4 * seen.var(0)]
    for new, old in zip(after, before, strict=True):
        new[150:] = old[150:] if is_inplace else UNTOUCHED
    para = adv.WelfordUpdateParam(1, 160, 150, 1 / 4)
    check(
        lambda *t: adv.welford_update(*t[:-1], para, t[-1], is_inplace),
        ("WelfordUpdate", (1, 160), dtype),
        [(each, F32) for each in after],
        [*before, seen[3].astype(dtype)],
    )


@pytest.mark.parametrize(("tail", "has_counts"), [(0, False), (21, False), (21, True)])
def test_welford_finalize(check, tail, has_counts):
    row = noise(0, float, 4 * 72 - tail)
    lanes = [row[lane::72] for lane in range(72)]
    state = np.array([(each.mean(), each.var() * each.size) for each in lanes], F32).T
    para = adv.WelfordFinalizePara(4, 72, 4, 72 - tail, 3, tail, 1 / 72, 1 / row.size)
    check(
        lambda *t: adv.welford_finalize(*t[:4], para, t[4] if has_counts else None, t[5]),
        ("WelfordFinalize", (72,), F32),
        [(row.mean(), F32), (row.var(), F32)],
        [*state, np.array([each.size for each in lanes], np.int32)],
    )


def blocks(values, dtype):
    return np.repeat(values, 32 // np.dtype(dtype).itemsize).astype(dtype)


def online(x, in_sum, in_max):
    largest = np.maximum(x.astype(float).max(1, keepdims=True), in_max)
    y, factor = np.exp(x - largest), np.exp(in_max - largest)
    return y, y.sum(1, keepdims=True) + factor * in_sum, largest, factor


@floats
@pytest.mark.parametrize("is_update", [False, True])
def test_softmax_flash(check, dtype, is_update):
    x, (in_sum, in_max) = noise(0, dtype, 5, 80), abs(noise(1, F32, 2, 5, 1)) + 3
    y, total, largest, factor = online(x, in_sum, in_max if is_update else -np.inf)
    share = factor * in_sum / total if is_update else np.full(5, UNTOUCHED)
    tiling = adv.SoftmaxTiling(5, 80)
    check(
        lambda y, s, m, e, x, *t: adv.softmax_flash(y, s, m, x, e, *t[:2], tiling, t[2], is_update),
        ("SoftmaxFlash", (5, 80), dtype),
        [
            (y / total, dtype),
            *((blocks(each, F32), F32) for each in (total, largest)),
            (blocks(share, dtype), dtype),
        ],
        [x, blocks(in_sum, F32), blocks(in_max, F32)],
    )


@floats
def test_softmax_flash_v2_without_brc_and_with_its_own_maximum(check, dtype):
    x, (in_sum, in_max) = noise(0, dtype, 19, 80), abs(noise(1, dtype, 2, 19, 1)) + 3
    tiling = adv.SoftmaxTiling(19, 80)

    def body(y, total, largest, factor, own, x, in_sum, in_max, scratch):
        tensors = y, total, largest, x, factor, in_sum, in_max
        adv.softmax_flash_v2(*tensors, tiling, scratch, True, without_brc=True, reduce_max=own)

    wanted = [(each, dtype) for each in (*online(x, in_sum, in_max), x.max(1))]
    check(body, ("SoftmaxFlashV2.update", (19, 80), dtype), wanted, [x, in_sum, in_max])


@pytest.mark.parametrize("is_update", [False, True])
def test_softmax_flash_v3(check, is_update):
    x, (in_mean, in_sum, in_max) = noise(0, F16, 8, 640), abs(noise(1, F32, 3, 8, 1)) / 4 + 1
    wide, weight = x.astype(float), 15
    sums = wide[:, :512].reshape(8, 8, 64).sum(2) + wide[:, 512:].reshape(8, 2, 8, 8).sum((1, 3))
    own = wide.mean(1, keepdims=True)
    shifted = wide - np.repeat((own - sums / 80) * weight, 80, axis=1)
    mean = (own + 2 * in_mean) / 3 if is_update else own
    earlier = in_max + (in_mean - mean) * weight if is_update else -np.inf
    y, total, largest, factor = online(shifted + (own - mean) * weight, in_sum, earlier)
    params = adv.SoftMaxParams(8, 640, 8, 640, 3, 8, 0.9375)
    check(
        lambda *t: adv.softmax_flash_v3(*t[:4], t[5], t[4], *t[6:9], params, t[9], is_update),
        ("SoftmaxFlashV3", (8, 640), F16),
        [
            (y, F16),
            *((blocks(each, F32), F32) for each in (mean, total, largest)),
            (blocks(factor if is_update else np.full(8, UNTOUCHED), F16), F16),
        ],
        [x, *(blocks(each, F32) for each in (in_mean, in_sum, in_max))],
        tolerance=1e-4,
    )


def fractals(matrix):
    return matrix.reshape(len(matrix), -1, 16).swapaxes(0, 1)


@floats
def test_softmax_and_its_gradient_in_nz(check, dtype):
    x, grad = noise(0, dtype, 2, 16, 48)
    y, tiling = special.softmax(x.astype(float), 1), adv.SoftmaxTiling(16, 48)
    check(
        lambda y, x, t: adv.softmax(y, None, None, x, tiling, t, data_format_nz=True),
        ("SoftMax", (16, 48), dtype),
        [(fractals(y), dtype)],
        [fractals(x)],
    )
    y = y.astype(dtype).astype(float)
    check(
        lambda *t: adv.softmax_grad(*t[:3], tiling, t[3], data_format_nz=True),
        ("SoftmaxGrad", (16, 48), dtype),
        [(fractals((grad - (grad * y).sum(1, keepdims=True)) * y), dtype)],
        [fractals(grad), fractals(y).astype(dtype)],
    )


def test_mean_of_halves_whose_sum_needs_float(check):
    x = noise(0, F16, 19, 96) + F16(3000)
    check(
        lambda y, x, t: adv.mean(y, x, adv.MeanParams(19, 96, 70), t, in_float=True),
        ("Mean", (70,), F16),
        [(x[:, :70].astype(float).mean(1), F16)],
        [x],
    )


@pytest.mark.parametrize("pattern", ["AR", "RA"])
@pytest.mark.parametrize("columns", [6, 150])
@pytest.mark.parametrize(
    ("name", "dtype"),
    [("Prod", F32), ("All", F32), ("All", np.uint8), ("Any", F32), ("Any", np.uint8)],
)
def test_reductions_by_pattern(check, name, dtype, columns, pattern):
    axis, lanes = pattern.index("R"), 32 // np.dtype(dtype).itemsize
    draws = np.random.default_rng(0).random((11, -(-columns // lanes) * lanes))
    rare = draws < 0.7 / (11, columns)[axis]
    x = {"Prod": draws + 0.55, "All": ~rare, "Any": rare}[name].astype(dtype)
    call, reference = getattr(adv, f"reduce_{name.lower()}"), getattr(np, name.lower())
    check(
        lambda y, x, t: call(y, x, (11, columns), pattern, t),
        (f"Reduce{name}" if pattern == "AR" else "Reduce.RA", (11, columns), dtype),
        [(reference(x[:, :columns].astype(float), axis), dtype)],
        [x],
    )


@pytest.mark.parametrize(("low", "high"), [(-200, 200), (0, 30000)])
def test_reduce_xor_sum_saturates(check, low, high):
    x, y = np.random.default_rng(0).integers(low, high, (2, 150), np.int16)
    check(
        lambda *t: adv.reduce_xor_sum(*t[:3], 150, t[3]),
        ("ReduceXorSum", (150,), np.int16),
        [(min((x ^ y).sum(), 32767), np.int16)],
        [x, y],
        tolerance=0,
    )


@pytest.mark.parametrize("dtype", [F32, F16, bfloat16])
def test_reglu(check, dtype):
    x, gate = noise(0, dtype, 2, 50)
    y = (x.astype(F32) * np.maximum(gate.astype(F32), 0)).astype(dtype)
    check(lambda *t: adv.reglu(*t[:3], 50, t[3]), ("ReGlu", (50,), dtype), [(y, dtype)], [x, gate])


@floats
@pytest.mark.parametrize(
    ("name", "reference"), [("Lgamma", special.gammaln), ("Digamma", special.digamma)]
)
def test_gamma_functions(check, dtype, name, reference):
    x = np.concatenate([np.arange(-20, 20, 0.5) + 0.15, np.geomspace(1e-3, 5e3, 30), [1, 2]])
    x, call = x.astype(dtype), getattr(adv, name.lower())
    wanted = [(reference(x.astype(float)), dtype)]
    check(lambda *t: call(*t[:2], x.size, t[2]), (name, x.shape, dtype), wanted, [x], 3e-6)


@pytest.mark.parametrize("dtype", [F16, bfloat16])
@pytest.mark.parametrize("bits", [8, 4])
@pytest.mark.parametrize("form", ["scalars", "columns", "rows"])
def test_anti_quant_by_groups(check, dtype, bits, form):
    rng, is_transpose = np.random.default_rng(0), form == "rows"
    x = rng.integers(-8, 8, (11, 128) if is_transpose else (6, 64), np.int8)
    factors = (rng.integers(1, 9, (2, 11, 2) if is_transpose else (2, 2, 64)) / 4).astype(dtype)
    k, axis = x.shape[is_transpose], 1 + is_transpose
    offset, scale = (1, 0.5) if form == "scalars" else factors.astype(float).repeat(k // 2, axis)
    stored = x if bits == 8 else x.ravel()[::2] & 15 | x.ravel()[1::2] << 4

    def body(y, src, offsets, scales, scratch):
        src.set_size(stored.size)
        given = (1, 0.5) if form == "scalars" else (offsets, scales)
        src = src if bits == 8 else src.reinterpret_cast(asc.int4)
        adv.anti_quant(y, src, *given, k, scratch, is_transpose=is_transpose, groups=2)

    wanted = [(((x + offset) * scale).astype(dtype), dtype)]
    check(body, ("AscendAntiQuant", x.shape, np.int8), wanted, [stored, *factors])


def test_dequant_by_64_bit_scales_into_padded_rows(check):
    x, scale = np.arange(72, dtype=np.int32).reshape(3, 24), noise(0, F32, 24)
    words = scale.view(np.uint32).astype(np.uint64) | np.uint64(1 << 46)
    check(
        lambda *t: adv.dequant(*t[:3], adv.DequantParams(3, 24, 24), t[3]),
        ("AscendDequant", (3, 24), F32),
        [(widened(x * scale, 32, UNTOUCHED), F16)],
        [x, words],
    )


@pytest.mark.parametrize("kind", [np.int16, np.uint16, np.int32, np.uint32])
def test_select_by_a_wide_mask(check, kind):
    x, top = noise(0, F32, 2, 16), 1 << 8 * np.dtype(kind).itemsize - 1
    mask = np.resize([0, 1, 256, 0, top, top >> 1, 0], (2, 32)).astype(kind)
    check(
        lambda y, x, mask, t: adv.select(y, x, 9, mask, t, adv.MaskShapeInfo(2, 16, 32)),
        ("Select", (2, 16), F32),
        [(np.where(mask[:, :16], 9, x), F32)],
        [x, mask],
    )


def test_gamma_functions_at_their_poles():
    x, logs, slopes = (padded([0, -3, np.inf], F32) for _ in range(3))
    in_ub(lambda x, a, b: (adv.lgamma(a, x, 3), adv.digamma(b, x, 3)), x, logs, slopes)
    np.testing.assert_array_equal([logs[:3], slopes[:3]], [[np.inf] * 3, [-np.inf, np.nan, np.inf]])


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (lambda t: adv.groupnorm(*[t] * 6, 0, adv.GroupNormTiling(1, 4, 8, 3)), "3 equal groups"),
        (lambda t: adv.batchnorm(*[t] * 6, 0, adv.BatchNormTiling(2, 12)), "multiple of 32"),
        (lambda t: adv.welford_update(*[t] * 5, adv.WelfordUpdateParam(2, 8, 8, 1)), "one row"),
        (
            lambda t: adv.welford_finalize(
                t, t, t[8:], t[8:], adv.WelfordFinalizePara(2, 8, 2, 4, 1, 3)
            ),
            "a head of 4 and a tail of 3",
        ),
        (
            lambda t: adv.softmax_flash_v2(*[t] * 7, adv.SoftmaxTiling(1, 8), reduce_max=t),
            "does nothing on a card",
        ),
    ],
)
def test_bad_arguments_are_findings(body, complaint):
    result = in_ub(body, np.ones(64, F32))
    assert any(complaint in f.summary for f in result.findings if f.severity == "error")
