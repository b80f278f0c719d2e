"""What a card asks of a library call: scratch space, separate operands and a free top of UB."""

import numpy as np
import pytest
from harness import in_ub, rules

from aicore_sim import asc, simulate
from aicore_sim.arch.chip import load_chip
from aicore_sim.asc import adv
from aicore_sim.asc.adv.sizes import scratch_bytes
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import watch

F16, F32 = np.float16, np.float32

# The least and the most for elements of two bytes, then of four, as the host functions of the
# vendor's published library (asc-devkit 82b89a15) give them for 4,096 elements or [8, 512].
CARD = {
    "Acos": (1536, 49152, 512, 32768),
    "Acosh": (512, 16384, 256, 16384),
    "Asin": (1536, 49152, 512, 32768),
    "Asinh": (768, 24576, 768, 49152),
    "Atan": (3072, 98304, 1280, 81920),
    "Atanh": (1024, 32768, 256, 16384),
    "Axpy": (1024, 32768, 0, 0),
    "Ceil": (512, 16384, 256, 16384),
    "Cos": (2048, 65536, 768, 49152),
    "Cosh": (1536, 49152, 512, 32768),
    "Erf": (2048, 65536, 768, 49152),
    "Erfc": (4096, 131072, 1792, 114688),
    "Exp": (1024, 65536, 768, 49152),
    "Floor": (512, 16384, 0, 0),
    "Fmod": (2048, 65536, 256, 16384),
    "Frac": (1024, 32768, 0, 0),
    "Log": (0, 0, 0, 0),
    "Sign": (768, 24576, 768, 49152),
    "Sin": (2048, 65536, 768, 49152),
    "Sinh": (1024, 32768, 256, 16384),
    "Tan": (2560, 81920, 1024, 65536),
    "Tanh": (1024, 32768, 256, 16384),
    "Trunc": (512, 16384, 256, 16384),
    "Xor": (256, 8192, 256, 16384),
    "Log2": (256, 16384, 0, 0),
    "ClampMax": (128, 4096, 64, 4096),
    "Power": (2048, 114944, 1280, 65792),
    "Sigmoid": (256, 8192, 256, 16384),
    "Gelu": (768, 49152, 768, 49152),
    "GeGLU": (1024, 32768, 0, 0),
    "SwiGLU": (1536, 49152, 0, 0),
    "Silu": (0, 0, 0, 0),
    "SoftMax": (2368, 18944, 2336, 18688),
    "SoftmaxFlashV2": (2368, 18944, 288, 2304),
    "RmsNorm": (4128, 32832, 2080, 16416),
    "LayerNorm": (6208, 49216, 6208, 49216),
    "CumSum": (49152, 49152, 65536, 65536),
    "Sum": (64, 64, 256, 256),
    "AscendQuant": (512, 8192, 512, 8192),
}
BY_ROW = ("SoftMax", "SoftmaxFlashV2", "RmsNorm", "LayerNorm", "CumSum")


def run(body, *arrays):
    with watch(lambda: Settings(load_chip("910B2"), auto_sync=False), lambda result: None):
        return in_ub(body, *arrays)


def severities(result):
    return [(finding.rule, finding.severity) for finding in result.findings]


def noise(dtype, *shape):
    return np.random.default_rng(0).normal(size=shape).astype(dtype)


@pytest.mark.parametrize("name", CARD)
def test_the_host_gives_the_cards_sizes(name):
    shape = [8, 512] if name in BY_ROW else [4096]
    sizes = [size for itemsize in (2, 4) for size in scratch_bytes(name, shape, itemsize)[::-1]]
    assert tuple(sizes) == CARD[name]


def softmax(y, stats, x, w, temp, k):
    adv.softmax(y, stats, stats[64:], x, None, temp, shape_info=adv.SoftMaxShapeInfo(2, k, 2, k))


def flash(y, stats, x, w, temp, k):
    shape, statistics = adv.SoftMaxShapeInfo(2, k, 2, k), (stats, stats[64:])
    adv.softmax_flash_v2(y, *statistics, x, stats, *statistics, None, temp, shape_info=shape)


def layernorm(y, stats, x, w, temp, k):
    adv.layernorm(y, stats, stats[64:], x, w, w, 0.1, adv.LayerNormTiling(1, 2, k, k), temp)


def rmsnorm(y, stats, x, w, temp, k):
    adv.rmsnorm(y, x, w, 0.1, adv.RmsNormTiling(1, 2, k, k), temp)


CALLS = {
    "SoftMax": softmax,
    "SoftmaxFlashV2": flash,
    "LayerNorm": layernorm,
    "RmsNorm": rmsnorm,
    "Sum": lambda y, s, x, w, t, k: adv.sum(y, x, adv.SumParams(2, k, k), t),
    "AscendQuant": lambda y, s, x, w, t, k: adv.quant(
        y.reinterpret_cast(asc.int8), x, w, w, None, t
    ),
    "Axpy": lambda y, s, x, w, t, k: adv.axpy(y, x, 3, 64, t),
    "Exp": lambda y, s, x, w, t, k: adv.exp(y, x, 64, 10, t),
    "Fmod": lambda y, s, x, w, t, k: adv.fmod(y, x, x[32:], 32, t),
    "GeGLU": lambda y, s, x, w, t, k: adv.geglu(y, x, x, 64, t),
    "Power": lambda y, s, x, w, t, k: adv.power(y, w, w, 32, t),
    "SwiGLU": lambda y, s, x, w, t, k: adv.swiglu(y, x, x, 1.5, 64, t),
}
WIDTHS = [(name, 32) for name in CALLS] + [(name, k) for name in [*CALLS][:6] for k in (480, 4256)]


@pytest.mark.parametrize("dtype", [F16, F32])
@pytest.mark.parametrize(("name", "k"), WIDTHS)
def test_the_cards_least_scratch_space_gives_the_same_values(name, k, dtype):
    least = scratch_bytes(name, [2, k] if name != "Sum" else [k], np.dtype(dtype).itemsize)[1]

    def outputs(tight):
        def body(y, stats, x, w, temp):
            given = temp if least else temp[32:]
            CALLS[name](y, stats, x, w, given if tight else None, k)

        y, stats = np.ones(2 * k, dtype), np.ones(128, dtype)
        temp = np.zeros(max(least, 32), np.uint8)
        assert not run(body, y, stats, noise(dtype, 2 * k), abs(noise(dtype, k)), temp).findings
        return y.tobytes(), stats.tobytes()

    assert outputs(tight=True) == outputs(tight=False)


@pytest.mark.parametrize(
    ("nbytes", "reuses", "found"),
    [
        (224, False, [("invalid-argument", "error")]),
        (224, True, [("invalid-argument", "warning")]),
        (256, False, []),
    ],
)
def test_scratch_space_under_the_cards_least(nbytes, reuses, found):
    x, temp = noise(F32, 64), np.zeros(nbytes, np.uint8)
    assert severities(run(lambda y, x, t: adv.tanh(y, x, 64, t, reuses), x * 0, x, temp)) == found


def test_a_little_too_little_free_ub_is_a_warning():
    def kernel():
        pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
        pipe.init_buffer(buffer, 191 * 1024 + 256)
        x = buffer.get(asc.float32)
        asc.duplicate(x, 1.0, 64)
        adv.sin(x[64:], x, 64)

    assert severities(simulate(kernel)) == [("invalid-argument", "warning")]


def test_dequant_leaves_the_columns_past_its_count_unscaled():
    y, x = np.zeros(8, F32), np.arange(8, dtype=np.int32)
    run(lambda y, x, k: adv.dequant(y, x, k, adv.DequantParams(1, 8, 5)), y, x, np.full(8, 3, F32))
    assert y.tolist() == [0, 3, 6, 9, 12, 5, 6, 7]


@pytest.mark.parametrize(
    ("call", "shift", "severity"),
    [
        (adv.silu, 0, "error"),
        (adv.silu, 56, "error"),
        (adv.silu, 64, None),
        (adv.floor, 0, "warning"),
        (adv.floor, 8, "error"),
        (adv.gelu, 0, None),
        (adv.trunc, 0, None),
        (lambda y, x, n: adv.reduce_sum(y, x, (8, 8), "AR"), 0, "error"),
        (lambda y, x, n: adv.reduce_sum(y, x, (8, 8), "AR"), 64, None),
    ],
)
def test_a_destination_that_overlaps_its_source(call, shift, severity):
    result = run(lambda x: call(x[shift:], x, 64), noise(F32, 128))
    assert severities(result) == ([("invalid-argument", severity)] if severity else [])


USE_THE_TOP = {
    "Sign": lambda y, x: adv.sign(y, x, 64),
    "Power": lambda y, x: adv.power(y, x, 2, 64),
    "Lgamma": lambda y, x: adv.lgamma(y, x, 64),
    "Digamma": lambda y, x: adv.digamma(y, x, 64),
    "LayerNorm": lambda y, x: layernorm(y, y[64:], x, x, None, 32),
    "DropOut": lambda y, x: adv.drop_out(
        y, x, x.reinterpret_cast(asc.uint8), 0.5, adv.MaskShapeInfo(1, 64, 64)
    ),
}


@pytest.mark.parametrize("is_used", [True, False])
@pytest.mark.parametrize("name", USE_THE_TOP)
def test_data_in_the_reserved_top_of_ub(name, is_used):
    def body(y, x):
        top = asc.pop_stack_buffer(asc.float32)
        top = top[(190 * 1024 - top.get_phy_addr()) // 4 :]
        asc.duplicate(top, 1.0, 8)
        USE_THE_TOP[name](y, x)
        if is_used:
            asc.adds(y, top, 0, 8)

    result = in_ub(body, np.ones(192, F32), np.full(64, 1.5, F32))
    assert rules(result) == ["out-of-bounds"] * is_used
    assert all(each.summary.startswith(f"{name} overwrites UB") for each in result.findings)


@pytest.mark.parametrize("name", ["Sign", "Power", "Lgamma", "Digamma"])
def test_a_calls_own_operand_in_the_reserved_top_of_ub(name):
    def body(y, x):
        top = asc.pop_stack_buffer(asc.float32)
        top = top[(190 * 1024 - top.get_phy_addr()) // 4 :]
        asc.duplicate(top, 1.5, 64)
        asc.pipe_barrier(asc.PipeID.PIPE_V)
        USE_THE_TOP[name](y, top)

    assert rules(in_ub(body, np.ones(192, F32), np.full(64, 1.5, F32))) == []


@pytest.mark.parametrize(
    ("call", "given", "expected"),
    [
        (lambda y, x: adv.sign(y, x), [np.nan, -0.0, -1e-45, np.inf], [0, 0, -1, 1]),
        (lambda y, x: adv.exp(y, x, 8, 10), [-np.inf, -1e30, 0, 1e30], [np.nan, 0, 1, np.inf]),
        (lambda y, x: adv.fmod(y, x, x[8:], 8), [3, 3] * 4 + [np.inf, 2] * 4, [np.nan, 1]),
        (lambda y, x: adv.asinh(y, x), [1e20, -1e20, 0, 0], [np.nan, np.nan, 0, 0]),
    ],
)
def test_the_cards_edge_values(call, given, expected):
    y = np.ones(8, F32)
    run(call, y, np.resize(F32(given), max(len(given), 8)))
    np.testing.assert_array_equal(y, np.resize(F32(expected), 8))


@pytest.mark.parametrize(("count", "found"), [(8, []), (9, ["misaligned"])])
def test_a_short_progression_starts_anywhere(count, found):
    def body(y):
        for _ in range(2):
            asc.duplicate(y, 0, 16)
            adv.arange(y[3:], 5, 2, count)

    y = np.zeros(16, np.int32)
    assert rules(in_ub(body, y)) == found
    if not found:
        assert y.tolist() == [0, 0, 0, *range(5, 21, 2), 0, 0, 0, 0, 0]
