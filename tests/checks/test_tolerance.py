"""The default tolerance refuses garbage and forgives rounding, at any size of values."""

import ml_dtypes
import numpy as np
import pytest

from aicore_sim.arch.chip import load_chip
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import run_launch

NORMAL = np.random.default_rng(1).standard_normal(40_000)
FLOATS = [np.float16, ml_dtypes.bfloat16, np.float32]


def judged(actual, expected, **tolerances):
    launch = Launch(lambda z: None, {"z": actual}, "k", expected={"z": expected}, **tolerances)
    return run_launch(launch, Settings(load_chip("910B2")))


def verdict(actual, expected, **tolerances):
    return [(f.rule, f.severity) for f in judged(actual, expected, **tolerances).findings]


def softmax(x):
    rows = np.exp(x.reshape(10, -1) - x.max())
    return (rows / rows.sum(axis=1, keepdims=True)).ravel()


def with_first(values, *first):
    return np.concatenate([first, values[len(first) :]])


REFERENCES = {
    "softmax": softmax(NORMAL),
    "nearly flat softmax": softmax(NORMAL / 16),
    "softmax with tiny tails": softmax(NORMAL * 6),
    "subnormal halves": NORMAL * 2e-6,
    "outliers": with_first(NORMAL * 1e-5, 6e4, -6e4),
    "infinities": with_first(NORMAL * 1e-5, np.inf, -np.inf, np.nan),
    "sparse": with_first(np.zeros(500_000), *np.arange(1, 7) * 1e-5),
    "mask": np.where(np.arange(40_000) % 50, -6e4, NORMAL),
}
WRONG = [("mismatch", "error")]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", REFERENCES)
def test_only_the_rounded_reference_passes(name, dtype):
    expected = REFERENCES[name]
    assert verdict((expected * (1 + 2e-5)).astype(dtype), expected) == []
    finite = np.isfinite(expected)
    largest = np.abs(expected) >= np.sort(np.abs(expected[finite]))[-3]
    for garbage in (0, np.median(expected[finite]), np.where(largest, expected, 0)):
        assert verdict(np.where(finite, garbage, expected).astype(dtype), expected) == WRONG


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_cancellation_is_forgiven_at_any_scale(scale):
    terms = (NORMAL.reshape(-1, 40) * scale).astype(np.float32)
    terms[0, -1] = -terms[0, :-1].sum()
    expected = terms.sum(axis=1, dtype=np.float64)
    assert verdict(terms.cumsum(axis=1)[:, -1].copy(), expected) == []
    assert verdict((expected * 1.01).astype(np.float32), expected) == WRONG


def test_a_reference_of_zeros():
    zeros = np.zeros(64, np.float32)
    assert verdict(zeros + np.float32(1e-7), zeros) == []
    assert verdict(zeros + np.float32(1e-3), zeros) == WRONG
    assert verdict(zeros.copy(), zeros, atol=1) == []


@pytest.mark.parametrize("given", [{"atol": 0.1}, {"rtol": 1.0}])
def test_a_given_tolerance_is_kept_but_warns_if_zeros_pass(given):
    result = judged(np.zeros(40_000, np.float16), REFERENCES["softmax"], **given)
    assert [(f.rule, f.severity) for f in result.findings] == [("mismatch", "warning")]
    assert result.to_dict()["comparisons"][0].items() >= given.items()


def test_a_given_tolerance_that_zeros_fail_is_silent():
    assert verdict(NORMAL.astype(np.float16), NORMAL, atol=0.1) == []


def test_the_reports_give_the_tolerance(cli):
    assert "rtol 0.001, atol 0.25" in cli("run add --atol 0.25").out
    cli("run add --atol inf --save wide.run")
    assert "atol inf" in cli("plot wide.run -o wide.svg").out
