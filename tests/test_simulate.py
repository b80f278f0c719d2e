"""`simulate`, and the arrays that it is given."""

import numpy as np
import pytest
from harness import VECIN, drain, example, gm

import aicore_sim
from aicore_sim import asc

add = example("add")["add"]
SHAPE = (64, 64, 1, 1)  # length, tile, depth, buffers


def ramp():
    return np.arange(64, dtype=np.float32)


def test_one_array_can_be_every_argument():
    x = ramp()
    assert aicore_sim.simulate(add, x, x, x, *SHAPE).ok
    np.testing.assert_array_equal(x, 2 * ramp())


@pytest.mark.parametrize(
    "z", [np.zeros(128, "f4")[::2], np.zeros(64, ">f4"), np.zeros((8, 8), "f4", order="F")]
)
def test_any_layout_is_updated_in_place(z):
    x = np.broadcast_to(np.float32(3), 64)
    aicore_sim.simulate(add, x, ramp().astype(">f4"), z, *SHAPE)
    np.testing.assert_array_equal(z.ravel(), ramp() + 3)


def test_writing_a_read_only_array_is_refused():
    with pytest.raises(aicore_sim.UsageError, match="writes z"):
        aicore_sim.simulate(add, ramp(), ramp(), np.frombuffer(bytes(256), "f4"), *SHAPE)


def test_empty_arrays():
    assert aicore_sim.simulate(add, *np.zeros((3, 0), "f4"), 0, 64, 1, 1).ok


def test_timing_only_leaves_the_arrays_alone():
    z = np.zeros(64, "f4")
    aicore_sim.simulate(add, ramp(), ramp(), z, *SHAPE, values=False)
    assert not z.any()


def test_fresh_ub_holds_junk():
    def kernel(z):
        asc.data_copy(gm(z), asc.LocalTensor(asc.uint8, VECIN, 0, 256), 256)

    z = np.zeros(256, np.uint8)
    aicore_sim.simulate(kernel, z)
    assert len(set(z.tolist())) > 100


def test_values_pass_through_ub():
    def kernel(x, z):
        asc.data_copy(asc.LocalTensor(asc.float32, VECIN, 0, 64), gm(x), 64)
        drain()
        asc.data_copy(gm(z), asc.LocalTensor(asc.float32, VECIN, 32, 56), 56)

    z = np.zeros(56, "f4")
    aicore_sim.simulate(kernel, ramp(), z)
    np.testing.assert_array_equal(z, ramp()[8:])


def test_the_launch_syntax_raises_on_an_error():
    with pytest.raises(aicore_sim.KernelError, match="deadlock") as raised:
        add[1](ramp(), ramp(), ramp(), 64, 8, 2, 1)
    assert not raised.value.result.ok


def test_a_python_exception_keeps_its_traceback():
    def kernel():
        return 1 // asc.get_block_idx()

    with pytest.raises(ZeroDivisionError) as raised:
        aicore_sim.simulate(kernel)
    assert raised.traceback[-1].name == "kernel"


def test_a_missing_argument_is_named():
    with pytest.raises(aicore_sim.UsageError, match="'length'"):
        aicore_sim.simulate(add, ramp(), ramp(), ramp())


def test_a_call_outside_a_kernel_says_so():
    with pytest.raises(aicore_sim.UsageError, match="running kernel"):
        asc.TPipe()
