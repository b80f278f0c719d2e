"""Runs our twins of some other authors' kernels, so that a checkout can repeat their times."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import aicore_sim


class Twin(NamedTuple):
    entry: str
    """In twins.asc."""
    cores: int
    inputs: tuple
    """The shape of each."""
    reference: Callable
    scalars: tuple
    chip: str = "910B4"
    l2: str = "warm"

    def task_us(self):
        """Its values are checked too, so that it cannot be quick by leaving work out."""
        rng = np.random.default_rng(0)
        inputs = [rng.integers(1, 4, shape).astype(np.float16) for shape in self.inputs]
        expected = self.reference(*inputs)
        z = np.zeros(expected.shape, expected.dtype)
        kernel = aicore_sim.load(Path(__file__).with_name("twins.asc"), entry=self.entry)
        options = {"chip": self.chip, "cores": self.cores, "l2": self.l2}
        result = aicore_sim.simulate(kernel, *inputs, z, *self.scalars, **options)
        assert result.ok, result.findings
        np.testing.assert_allclose(z, expected, rtol=0.005)
        return result.task_us


def softmax(x):
    return np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)


def row_sums(x):
    return x.sum(axis=1)


def equal(x, y):
    return (x == y).view(np.uint8)


# By the run of public.csv that each stands for.
TWINS = {
    "bw_softmax_b2": Twin("softmax_rows", 20, ((512, 32),), softmax, (512, 32)),
    "bw_reduce_sum_b8": Twin("sum_rows", 20, ((2048, 384),), row_sums, (2048, 384)),
    "bw_div_b1": Twin("divide_rows", 20, ((3072, 256), (3072, 1)), np.divide, (3072,)),
    "bw_equal_b1": Twin("equal_bytes", 12, (98304, 98304), equal, (98304,)),
    "bw_transpose_b1": Twin("transpose_elements", 20, ((256, 384),), np.transpose, (256, 384, 32)),
    "vt_scalar_peak": Twin(
        "multiply_adds", 1, (), lambda: np.float32([2]), (1_000_000,), "910B3", "cold"
    ),
}
