"""The quick ways with halves give NumPy's bits, with a compiler and without one."""

import shutil

import numpy as np
import pytest
from harness import in_ub, rules, same_bits

from aicore_sim import asc
from aicore_sim.arch import halves

EVERY = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
FINITE = EVERY[np.isfinite(EVERY)]


@pytest.fixture(autouse=True, params=["with a compiler", "without one"])
def machine(request, monkeypatch, tmp_path):
    if request.param == "without one":
        monkeypatch.setenv("PATH", "")
        monkeypatch.setenv("AICORE_SIM_CACHE", str(tmp_path))
    halves._conversions.cache_clear()
    with np.errstate(all="ignore"):
        yield
    halves._conversions.cache_clear()


def same_but_for_payloads(got, expected):
    same_bits(*(np.where(np.isnan(each), np.nan, each) for each in (got, expected)))


@pytest.mark.parametrize("values", [EVERY, EVERY[3:-2], EVERY[::-3], EVERY.reshape(256, -1).T])
def test_every_half_is_widened(values):
    same_but_for_payloads(halves.widened(values), values.astype(np.float32))


def test_the_processor_converts_wherever_it_can():
    possible = halves._NUMPY.__cpu_features__.get("F16C") and shutil.which("cc")
    assert isinstance(halves._conversions()[0], np.ufunc) == bool(possible)


def test_floats_at_and_beside_every_tie_are_narrowed():
    bits = EVERY.astype(np.float32).view(np.uint32)
    nudges = np.array([0, 1, 0xFFF, 0x1000, 0x1001, 0x1FFF], np.uint32)
    subnormal_ties = (np.arange(1024, dtype=np.float32) + 0.5) * 2**-24
    others = np.random.default_rng(0).integers(1 << 32, size=100_001, dtype=np.uint32)
    ties = (bits[:, None] + nudges).ravel()
    for floats in (ties.view(np.float32), subnormal_ties, others.view(np.float32)[::3]):
        narrow = halves.as_type(floats, np.dtype(np.float16))
        same_but_for_payloads(narrow, floats.astype(np.float16))


@pytest.mark.parametrize("operation", [np.add, np.subtract, np.multiply, np.divide])
def test_every_half_with_its_neighbours_its_opposite_and_others(operation):
    random = np.random.default_rng(0)
    near = [np.roll(EVERY, step) for step in (0, 1, 2, 1023, 1024, 11 * 1024, 12 * 1024 + 1)]
    for other in (*near, *(-each for each in near), *(random.permutation(EVERY) for _ in range(9))):
        quick = halves.through_floats(operation)(EVERY, other)
        same_but_for_payloads(quick, operation(EVERY, other))


def test_a_table_holds_its_functions_results():
    same_bits(halves.tabulated(np.tanh)(FINITE), np.tanh(FINITE))


@pytest.mark.parametrize(
    ("a", "b", "total", "found"),
    [
        (32752, 32752, 65504, []),
        (32768, 32768, np.inf, ["non-finite"]),
        (np.inf, -65504, np.inf, []),
        (-0.0, -0.0, -0.0, []),
    ],
)
def test_the_edges_of_the_range(a, b, total, found):
    x, y, z = (np.full(1024, value, np.float16) for value in (a, b, 1))
    assert rules(in_ub(lambda x, y, z: asc.add(z, x, y, 1024), x, y, z)) == found
    same_bits(z, np.full(1024, total))


@pytest.mark.parametrize(("value", "found"), [(11, []), (12, ["non-finite"]), (np.inf, [])])
def test_a_tabulated_call_still_warns_of_an_overflow(value, found):
    x, z = np.full(1024, value, np.float16), np.ones(1024, np.float16)
    assert rules(in_ub(lambda x, z: asc.exp(z, x, 1024), x, z)) == found
    same_bits(z, np.exp(x.astype(np.float64)).astype(np.float16))
