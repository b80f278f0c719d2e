"""The quick sums of halves have NumPy's bits."""

import numpy as np
import pytest
from harness import in_ub, rules, same_bits

from aicore_sim import asc
from aicore_sim.asc.vector import halves

EVERY = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
SMALL = EVERY[np.abs(EVERY) < 32768]


@pytest.fixture(autouse=True)
def on_any_processor(monkeypatch):
    monkeypatch.setattr(halves, "_FEWEST", 1)


@pytest.mark.parametrize("operation", [np.add, np.subtract])
def test_every_half_with_its_neighbours_its_opposite_and_others(operation):
    random = np.random.default_rng(0)
    near = [np.roll(SMALL, step) for step in (0, 1, 2, 1023, 1024, 11 * 1024, 12 * 1024 + 1)]
    for other in (
        *near,
        *(-each for each in near),
        *(random.permutation(SMALL) for _ in range(20)),
    ):
        same_bits(halves.quick_on_halves(operation)(SMALL, other), operation(SMALL, other))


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
    x, y, z = (np.full(64, value, np.float16) for value in (a, b, 1))
    assert rules(in_ub(lambda x, y, z: asc.add(z, x, y, 64), x, y, z)) == found
    same_bits(z, np.full(64, total))
