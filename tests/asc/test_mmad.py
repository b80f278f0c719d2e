"""Mmad against a model that finds each element by its own address, and the order of Mmads."""

import math
from fractions import Fraction

import numpy as np
import pytest
from cube_harness import contents, empty, holding, on_cube
from harness import gm, rules

from aicore_sim import asc
from aicore_sim.base.errors import NotSimulatedError

TYPES = [asc.float16, asc.bfloat16, asc.float32, asc.int8, asc.int4]
M = asc.PipeID.PIPE_M


def up(size, step):
    return -(-size // step) * step


def packed(values, dtype):
    if dtype is asc.int4:
        nibbles = values.astype(np.uint8) & 15
        return nibbles[::2] | nibbles[1::2] << 4
    return values.astype(dtype.numpy)


def a_at(i, j, m, k, c0, k_step):
    """Zz, or a plain row."""
    if m == 1:
        return j
    return (i // 16 * (up(k, k_step) // c0) + j // c0) * 16 * c0 + i % 16 * c0 + j % c0


def b_at(i, j, n, c0):
    """Zn."""
    return (i // c0 * (up(n, 16) // 16) + j // 16) * 16 * c0 + j % 16 * c0 + i % c0


def c_at(i, j, m):
    """Nz."""
    return (j // 16 * up(m, 16) + i) * 16 + j % 16


def multiply(dtype, a, b, params, old=None, bias=None, by_table=False, first=None, written=None):
    """The m by n result, which of it is junk, and the run."""
    result = asc.float32 if dtype.floating else asc.int32
    m, n, found = params.m, params.n, []
    written = written or (None, None)

    def body():
        size = up(m, 16) * up(n, 16)
        c = empty("CO1", result, size) if old is None else holding("CO1", result, old)
        fm = holding("A2", dtype, packed(a, dtype), written=written[0])
        weights = holding("B2", dtype, packed(b, dtype), written=written[1])
        table = [] if bias is None else [holding("C2", result, bias, 0 if by_table else 128)]
        if first:
            first()
        asc.mmad(c, fm, weights, *([] if by_table else table), params)
        found.extend(contents(c))

    run = on_cube(body)
    places = c_at(*np.indices((m, n)), m)
    return found[0][places], found[1][places], run


@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("seed", range(12))
def test_each_element_is_a_dot_product_plus_its_start(dtype, seed):
    rng = np.random.default_rng([seed, TYPES.index(dtype)])
    m, n, k = (int(size) for size in rng.integers(1, (40, 40, 140)))
    m = 1 if seed % 5 == 0 else m
    c0, aligned = 256 // dtype.bits, bool(rng.integers(2))
    k_step = 16 if aligned and dtype is asc.float32 else c0
    limit = 128 if dtype is asc.int8 else 8
    a = rng.integers(-limit, limit, up(m, 16) * up(k, k_step))
    b = rng.integers(-limit, limit, up(n, 16) * up(k, c0))
    kind = np.float32 if dtype.floating else np.int32
    old = rng.integers(-999, 999, up(m, 16) * up(n, 16)).astype(kind)
    start = ["zero", "old", "bias", "table"][seed % (2 if dtype is asc.int4 else 4)]
    bias = rng.integers(-999, 999, up(n, 16)).astype(kind) if start in ("bias", "table") else None
    params = asc.MmadParams(m, n, k, 0, start == "table", start == "zero", aligned)

    got, junk, run = multiply(dtype, a, b, params, old, bias, start == "table")

    along = np.arange(k)
    for i, j in np.ndindex(m, n):
        first = 0 if start == "zero" else old[c_at(i, j, m)] if start == "old" else bias[j]
        dot = a[a_at(i, along, m, k, c0, k_step)] @ b[b_at(along, j, n, c0)]
        assert got[i, j] == first + dot
    assert not junk.any()
    assert rules(run) == []


def test_long_integer_sums_are_exact_and_saturate():
    k, a, b = 4065, np.full(16 * 4096, 127), np.full(16 * 4096, -127)
    old = np.zeros(256, np.int32)
    old[1] = -(2**31) + 5
    got, _, _ = multiply(asc.int8, a, b, asc.MmadParams(16, 16, k, cmatrix_init_val=False), old)
    assert got[0, :2].tolist() == [-127 * 127 * k, -(2**31)]


@pytest.mark.parametrize("to_zero", [False, True])
def test_hf32_rounds_inputs_to_11_mantissa_bits(to_zero):
    rng = np.random.default_rng(0)
    a = (rng.integers(1 << 13, 1 << 14, 128) * rng.choice([-1, 1], 128) / 64).astype(np.float32)

    def rounded(x):
        steps = Fraction(abs(float(x))) * 16
        return math.copysign(math.ceil(steps - Fraction(1, 2)) if to_zero else round(steps), x) / 16

    def modes():
        asc.set_hf32_mode(asc.HF32Mode.ENABLE)
        asc.set_hf32_trans_mode(to_zero)

    identity = np.eye(16, 8).ravel()
    got, _, _ = multiply(asc.float32, a, identity, asc.MmadParams(16, 8, 8), first=modes)
    assert got.ravel().tolist() == [rounded(x) for x in a]


def test_junk_in_the_padding_is_harmless_and_junk_inside_taints_its_row_and_column():
    m, n, k = 20, 18, 21
    a, b = np.full(1024, np.nan), np.full(1024, np.nan)
    a[a_at(*np.indices((m, k)), m, k, 16, 16)] = 1
    b[b_at(*np.indices((k, n)), n, 16)] = 2
    written = ~np.isnan(a), ~np.isnan(b)
    got, junk, _ = multiply(asc.float16, a, b, asc.MmadParams(m, n, k), written=written)
    assert (got == 2 * k).all()
    assert not junk.any()

    written[0][a_at(17, 20, m, k, 16, 16)] = written[1][b_at(3, 5, n, 16)] = False
    _, junk, _ = multiply(asc.float16, a, b, asc.MmadParams(m, n, k), written=written)
    rows, columns = np.indices((m, n))
    np.testing.assert_array_equal(junk, (rows == 17) | (columns == 5))


def test_one_row_in_zz_gives_the_cards_wrong_sum():
    a = np.zeros(512)
    a[a_at(0, np.arange(32), 16, 32, 16, 16)] = 1
    got, _, _ = multiply(asc.float16, a, np.ones(512), asc.MmadParams(1, 16, 32))
    assert (got == 16).all()


@pytest.mark.parametrize(("k", "expected"), [(7, []), (8, ["non-finite"])])
def test_an_overflow_is_a_warning(k, expected):
    huge = np.where(np.arange(128) % 8 == 7, 1e30, 1)
    assert rules(multiply(asc.float32, huge, huge, asc.MmadParams(16, 16, k))[2]) == expected


def operands(size=64):
    ones = np.ones(size * 16, np.float16)
    c = empty("CO1", asc.float32, 2 * size * size)
    return c, holding("A2", asc.float16, ones), holding("B2", asc.float16, ones)


@pytest.mark.parametrize(
    ("m", "n", "barrier", "expected"),
    [(48, 48, False, 1), (48, 48, True, 0), (32, 80, False, 0), (31, 80, False, 1)],
)
def test_successive_mmads_race_only_below_ten_fractals(m, n, barrier, expected):
    def body():
        c, a, b = operands(80)
        for step in range(2):
            asc.mmad(c, a, b, asc.MmadParams(m, n, 16, cmatrix_init_val=step == 0))
            if barrier:
                asc.pipe_barrier(M)

    assert rules(on_cube(body)) == ["race"] * expected


@pytest.mark.parametrize(
    ("call", "rule"),
    [
        (lambda c, a, b, p: asc.mmad(c, b, a, p), "invalid-argument"),
        (lambda c, a, b, p: asc.mmad(c.reinterpret_cast(asc.int32), a, b, p), "invalid-argument"),
        (lambda c, a, b, p: asc.mmad(c[128], a, b, p), "misaligned"),
        (lambda c, a, b, p: asc.mmad(c, a[16], b, p), "misaligned"),
        (lambda c, a, b, p: asc.mmad(c, a, b, asc.MmadParams(16, 16, 4112)), "truncated"),
        (lambda c, a, b, p: asc.mmad(c, a, b, asc.MmadParams(16, 16, 16, 1)), "invalid-argument"),
        (lambda c, a, b, p: asc.mmad(c, a, b, asc.MmadParams(80, 16, 16)), "out-of-bounds"),
        (
            lambda c, a, b, p: asc.mmad(c, a, b, empty("C2", asc.float32, 16), p),
            "invalid-argument",
        ),
    ],
)
def test_broken_constraints_are_findings(call, rule):
    assert rules(on_cube(lambda: call(*operands(), asc.MmadParams(16, 16, 16)))) == [rule]


def with_unit_flags(mmads, fixpipes, tiles=2, columns=(64,), buffers=1, clear=False):
    out = np.zeros((tiles, 64, sum(columns)), np.float32)

    def body(address):
        both, a, b = operands()
        for tile in range(tiles):
            c = both[tile % buffers * 4096]
            for step, flag in enumerate(mmads):
                asc.mmad(c, a, b, asc.MmadParams(64, 64, 16, flag, False, step == 0))
            for part, (n, flag) in enumerate(zip(columns, fixpipes, strict=True)):
                first = sum(columns[:part])
                params = asc.FixpipeParamsV220(n, 64, 64, sum(columns), unit_flag=flag)
                asc.fixpipe(gm(address)[tile * out[0].size + first], c[first * 64], params)
            if clear:
                asc.set_fix_pipe_config(c, True)

    return on_cube(body, out), out


@pytest.mark.parametrize(
    "options",
    [
        {"fixpipes": [3]},
        {"fixpipes": [3], "buffers": 2},
        {"fixpipes": [3, 3], "columns": (16, 48)},
        {"fixpipes": [3], "columns": (32,), "clear": True},
    ],
)
def test_the_unit_flag_replaces_the_flags_between_m_and_fix(options):
    run, out = with_unit_flags([2, 2, 3], tiles=5, **options)
    assert rules(run) == []
    assert (out == 48).all()


@pytest.mark.parametrize(
    ("mmads", "fixpipe", "options", "expected"),
    [
        ([0], 0, {"tiles": 1}, {"race"}),
        ([0], 3, {}, {"deadlock", "race"}),
        ([2, 2], 3, {}, {"deadlock"}),
        ([3], 0, {"tiles": 1}, {"flag-misuse", "race"}),
        ([3], 0, {}, {"deadlock", "race"}),
        ([3], 2, {}, {"deadlock"}),
        ([3, 3], 3, {}, {"flag-misuse"}),
        ([3], 3, {"columns": (32,)}, {"deadlock"}),
        ([3], 3, {"columns": (32,), "tiles": 1}, {"flag-misuse"}),
    ],
)
def test_a_unit_flag_that_does_not_pair_up_is_a_finding(mmads, fixpipe, options, expected):
    run, _ = with_unit_flags(mmads, [fixpipe], **options)
    assert set(rules(run)) == expected


def test_a_fixpipe_that_only_a_later_mmad_releases_is_refused():
    def body(address):
        c, a, b = operands()
        asc.fixpipe(gm(address), c, asc.FixpipeParamsV220(16, 16, 16, 16, unit_flag=3))
        asc.mmad(c, a, b, asc.MmadParams(16, 16, 16, 3))

    with pytest.raises(NotSimulatedError, match="only a later instruction"):
        on_cube(body, np.zeros(256, np.float32))
