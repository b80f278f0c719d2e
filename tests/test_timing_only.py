"""What Scalar reads in a run without values."""

import numpy as np
import pytest

import aicore_sim
from aicore_sim import asc

VECIN = asc.TPosition.VECIN


def gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def both(kernel, *arrays):
    """The run without values, how often it started, and the run with them."""
    starts = []

    def counted(*tensors):
        starts.append(1)
        kernel(*tensors)

    quick = aicore_sim.simulate(counted, *(each.copy() for each in arrays), values=False)
    return quick, len(starts), aicore_sim.simulate(counted, *arrays)


def loaded(x, count=64):
    local = asc.LocalTensor(x.dtype, VECIN, 0, count)
    asc.data_copy(local, gm(x), count)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    return local


@pytest.mark.parametrize("reads", [1, 64])
def test_a_computed_float_gets_a_stand_in_and_the_report_says_so(reads):
    def kernel(x):
        local = loaded(x)
        asc.exp(local, local, 64)
        total = sum(float(local.get_value(i)) for i in range(reads))
        asc.muls(local, local, 1 / total, 64)

    quick, starts, full = both(kernel, np.ones(64, np.float32))
    assert (starts, quick.values, quick.cycles) == (1, False, full.cycles)
    assert "test_timing_only.py" in quick.assumptions[0]
    assert not full.assumptions


@pytest.mark.parametrize(("left", "expected_starts"), [(0, 1), (1, 2)])
def test_a_count_that_was_copied_in_is_the_true_one(left, expected_starts):
    def kernel(x):
        local = asc.LocalTensor(asc.int32, VECIN, 0, 64)
        pad = asc.DataCopyPadExtParams(asc.int32, True, left, 0, 0)
        asc.data_copy_pad(local, gm(x)[4:], asc.DataCopyExtParams(1, 12), pad)
        local.set_value(9, local.get_value(2))
        asc.duplicate(local, 0, 8)
        for _ in range(local.get_value(9)):
            asc.duplicate(local, 0, 8)

    quick, starts, full = both(kernel, np.arange(64, dtype=np.int32))
    assert (starts, quick.instructions, quick.cycles) == (
        expected_starts,
        full.instructions,
        full.cycles,
    )
    assert not quick.assumptions


def test_a_computed_count_needs_values():
    def kernel(x):
        local = loaded(x)
        asc.adds(local, local, 5, 64)
        for _ in range(local.get_value(0)):
            asc.add(local, local, local, 8)

    quick, _, full = both(kernel, np.full(64, 20, np.int32))
    assert (quick.values, quick.cycles) == (True, full.cycles)


@pytest.mark.parametrize("raises", [False, True])
def test_a_stand_in_never_makes_a_kernel_wrong(raises):
    def kernel(x):
        local = loaded(x)
        asc.adds(local, local, 2.0, 64)
        if local.get_value(0) != 3:
            assert not raises
            asc.data_copy(gm(x)[1000:], local, 64)

    quick, _, _ = both(kernel, np.ones(64, np.float32))
    assert quick.findings == []
