"""Printing, filling, slicing, Scalar's helpers, and names that are not simulated."""

import numpy as np
import pytest
from harness import VECIN, drain, gm, in_ub, rules
from hypothesis import given
from hypothesis import strategies as st

import aicore_sim
from aicore_sim import asc


def test_printf_takes_c_formats(capsys):
    def kernel():
        asc.printf("%lu of %d: %5.1f%% %s %x\n", asc.get_block_idx(), 2, 99.54, "ok", 255)

    aicore_sim.simulate(kernel, cores=2)
    assert capsys.readouterr().out == "0 of 2:  99.5% ok ff\n1 of 2:  99.5% ok ff\n"


@pytest.mark.parametrize("values", [True, False])
def test_dump_tensor_prints_once_even_if_the_run_starts_again(capsys, values):
    def body(tensor):
        asc.printf("before\n")
        asc.dump_tensor(tensor, 5, 4, asc.ShapeInfo([2, 2]))

    in_ub(body, np.arange(8, dtype=np.int32), values=values)
    assert capsys.readouterr().out == (
        "before\nDumpTensor: desc=5, core=0, int32 in UB\n[[0, 1],\n [2, 3]]\n"
    )


@pytest.mark.parametrize(("dtype", "value"), [("i1", -3), ("f2", 1.5), ("f4", 2.25), ("i8", 0)])
@pytest.mark.parametrize("size", [1, 70_001])
def test_init_global_memory_fills_just_its_elements(dtype, value, size):
    z = np.full(size + 2, 9, dtype)
    result = aicore_sim.simulate(lambda z: asc.init_global_memory(gm(z)[1:], size, value), z)
    assert rules(result) == []
    assert z.tolist() == [9, *[value] * size, 9]


def test_a_slice_copy_takes_pieces_of_rows():
    def kernel(x, z):
        local = asc.LocalTensor(asc.float32, VECIN, 0, 32)
        to = [asc.SliceInfo(0, 15, 0, 1, 16), asc.SliceInfo(0, 1, 0, 1, 2)]
        from_ = [asc.SliceInfo(3, 23, 5, 1, 30), asc.SliceInfo(1, 3, 1, 1, 4)]
        asc.data_copy(local, gm(x), to, from_, 2)
        drain()
        asc.data_copy(gm(z), local, 32)

    x, z = np.arange(120, dtype="f4").reshape(4, 30), np.zeros((2, 16), "f4")
    assert rules(aicore_sim.simulate(kernel, x, z)) == []
    np.testing.assert_array_equal(z, np.hstack([x[1::2, 3:11], x[1::2, 16:24]]))


@given(st.integers(0, 2**64 - 1))
def test_bit_helpers_against_strings(value):
    text = f"{value:064b}"
    assert asc.scalar_get_count_of_value(value, 0) == text.count("0")
    assert asc.scalar_get_sff_value(value, 1) == text[::-1].find("1")
    assert asc.scalar_count_leading_zero(value) == 64 - len(text.lstrip("0"))
    same = 63 - len(text.lstrip(text[0]))
    assert asc.count_bits_cnt_same_as_sign_bit(value) == (same if same < 63 else -1)


def test_the_stack_buffer_starts_above_the_pipes_buffers():
    seen = []

    def kernel():
        asc.TPipe().init_buffer(asc.TBuf(), 1000)
        stack = asc.pop_stack_buffer(asc.uint8)
        seen.extend([stack.get_phy_addr(), stack.get_size()])

    aicore_sim.simulate(kernel)
    assert seen == [1024, 192 * 1024 - 128 - 1024]


@pytest.mark.parametrize("use", [lambda: asc.mmad_with_sparse, lambda: asc.adv.get_mm_config])
def test_a_real_call_that_is_not_simulated_says_so(use):
    with pytest.raises(aicore_sim.NotSimulatedError, match="not simulated"):
        aicore_sim.simulate(use)


def test_an_invented_call_is_a_plain_mistake():
    with pytest.raises(AttributeError, match="did you mean 'data_copy'") as raised:
        asc.data_cpy  # noqa: B018
    assert not isinstance(raised.value, aicore_sim.NotSimulatedError)


@pytest.mark.parametrize(
    ("use", "fix"),
    [
        (lambda: asc.GlobalTensor()[3:], "set_global_buffer"),
        (lambda: asc.GlobalTensor().get_value(0), "set_global_buffer"),
        (lambda: asc.duplicate(asc.LocalTensor(asc.float16), 1, 16), "alloc_tensor"),
    ],
)
def test_a_tensor_without_memory_is_a_finding_at_its_use(use, fix):
    (finding,) = aicore_sim.simulate(use).findings
    assert (finding.rule, fix in finding.fix) == ("invalid-argument", True)
    assert finding.locations[0][:2] == (__file__, use.__code__.co_firstlineno)


@pytest.mark.parametrize(
    ("use", "error", "words"),
    [
        (lambda: asc.LocalTensor().get_vaule, AttributeError, "did you mean 'get_value'"),
        (lambda: asc.LocalTensor().to_file, aicore_sim.NotSimulatedError, "not simulated"),
        (lambda: None.dtype, AttributeError, "NoneType"),
    ],
)
def test_a_missing_method_is_explained(use, error, words):
    with pytest.raises(error, match=words):
        aicore_sim.simulate(use)
