"""What a card forgives is a warning. Each has a twin, with `bad` true, that stays an error."""

import numpy as np
import pytest
from harness import VECIN, drain, gm

import aicore_sim
from aicore_sim import asc
from aicore_sim.arch.chip import load_chip
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import run_launch

E, F32 = asc.HardEvent, asc.float32


def flag(event):
    asc.set_flag(event, 0)
    asc.wait_flag(event, 0)


def tensors(count, pipe=None):
    pipe, buffers = pipe or asc.TPipe(), [asc.TBuf() for _ in range(count)]
    for each in buffers:
        pipe.init_buffer(each, 256)
    return [each.get(F32) for each in buffers]


def verdicts(result):
    return [(each.rule, each.severity) for each in result.findings]


def run(kernel, bad):
    x, z = np.ones(256, np.float32), np.zeros(256, np.float32)
    return verdicts(aicore_sim.simulate(kernel, x, z, bad, auto_sync=False))


def overwrites_what_was_read(x, z, bad):
    a, b, c = tensors(3)
    asc.duplicate(a, 1.0, 64)
    bad or drain()
    asc.duplicate(c, 1.0, 64)
    bad or drain()
    asc.abs(b, a, 64)
    asc.abs(a, c, 64)


def constant_made_before_a_load(x, z, bad):
    a, b = tensors(2)
    bad and asc.data_copy(b, gm(x), 64)
    asc.duplicate(a, 2.0, 64)
    bad or asc.data_copy(b, gm(x), 64)
    flag(E.MTE2_V)
    asc.mul(b, b, a, 64)


def scalar_after_free(x, z, bad):
    pipe, rows = asc.TPipe(), asc.TQue(VECIN, 1)
    pipe.init_buffer(rows, 1, 256)
    a = rows.alloc_tensor(F32)
    asc.data_copy(a, gm(x), 64)
    drain()
    rows.free_tensor(a)
    a.set_value(0, 1.0) if bad else a.get_value(0)


def spill_that_is_overwritten(x, z, bad):
    a, b = tensors(2)
    asc.duplicate(a, 1.0, 72)
    drain()
    asc.duplicate(b, 2.0, 4 if bad else 8)
    drain()
    asc.data_copy(gm(z), b, 8)


def spill_over_a_value_that_was_used(x, z, bad):
    a, b = tensors(2)
    asc.data_copy(b, gm(x), 64)
    for last in (False, True):
        drain()
        if not last or bad:
            asc.data_copy(gm(z), b, 64)
        drain()
        last or asc.duplicate(a, 1.0, 72)


def spill_into_the_next_round(x, z, bad):
    *halves, _ = tensors(3)
    for each in halves * 2:
        asc.duplicate(each, 1.0, 72)
        drain()
        asc.data_copy(gm(z), halves[1] if bad else each, 64)
        drain()


@pytest.mark.parametrize(
    ("kernel", "rule"),
    [
        (overwrites_what_was_read, "race"),
        (constant_made_before_a_load, "race"),
        (scalar_after_free, "use-after-free"),
        (spill_that_is_overwritten, "out-of-bounds"),
        (spill_into_the_next_round, "out-of-bounds"),
        (spill_over_a_value_that_was_used, "out-of-bounds"),
    ],
)
def test_a_habit_and_its_faulty_twin(kernel, rule):
    assert set(run(kernel, False)) == {(rule, "warning")}
    assert run(kernel, True)[0] == (rule, "error")


def test_a_forgiven_race_hides_no_worse_one_before_it():
    def kernel(x, z, bad):
        a, b, c = tensors(3)
        asc.duplicate(a, 1.0, 64)
        drain()
        asc.duplicate(c, 1.0, 64)
        asc.abs(b, a, 64)
        asc.abs(a, c, 64)

    assert run(kernel, True) == [("race", "error")]


@pytest.mark.parametrize(("bad", "expected"), [(False, []), (True, [("race", "error")])])
def test_destroy_drains_a_pipe_that_was_made_before_another(bad, expected):
    def kernel(x, z, bad):
        first, second = asc.TPipe(), asc.TPipe()
        asc.duplicate(*tensors(1, first), 1.0, 64)
        first.destroy_without_pipe_all() if bad else first.destroy()
        asc.data_copy(*tensors(1, second), gm(x), 64)

    assert [each for each in run(kernel, bad) if each[0] == "race"] == expected


def launched(kernel, outputs, cores=1, **expected):
    arguments = {name: np.zeros(24, np.float32) for name in outputs}
    launch = Launch(
        name="kernel",
        kernel=kernel,
        arguments=arguments,
        cores=cores,
        outputs=frozenset(outputs),
        expected=expected,
    )
    return verdicts(run_launch(launch, Settings(load_chip("910B2"), hosted=True)))


@pytest.mark.parametrize("by_scalar", [False, True])
@pytest.mark.parametrize(("step", "severity"), [(0, "warning"), (1, "error")])
def test_shares_that_overlap_with_the_same_values(by_scalar, step, severity):
    def kernel(z):
        core, (a,) = asc.get_block_idx(), tensors(1)
        value = 1.0 + step * core
        if by_scalar:
            for element in (8, 0) if core else (16, 8):
                gm(z).set_value(element, value)
            asc.data_cache_clean_and_invalid(asc.CacheLine.ENTIRE_DATA_CACHE, dst=gm(z))
        else:
            asc.duplicate(a, value, 16)
            drain()
            asc.data_copy(gm(z + 8 * core), a, 16)

    found = launched(kernel, ["z"], cores=2)
    assert [each for each in found if each[0] == "cross-core-race"] == [
        ("cross-core-race", severity)
    ]


def test_a_tail_that_steps_back_over_a_cleared_output():
    def kernel(z):
        core, (a,) = asc.get_block_idx(), tensors(1)
        for value, start, count in ((0.0, 0, 24), (1.0, 8 * core, 16)):
            asc.duplicate(a, value, count)
            drain()
            asc.data_copy(gm(z + start), a, count)
            drain()
            asc.sync_all()

    assert set(launched(kernel, ["z"], cores=2)) == {("cross-core-race", "warning")}


def test_an_untouched_output_is_an_error_if_it_has_a_reference_or_nothing_is_written():
    def kernel(y, z):
        (a,) = tensors(1)
        asc.duplicate(a, 1.0, 24)
        drain()
        asc.data_copy(gm(y), a, 24)

    error = ("unwritten-output", "error")
    assert launched(kernel, "yz") == [("unwritten-output", "warning")]
    assert launched(kernel, "yz", z=np.ones(24, np.float32)) == [error]
    assert launched(lambda y, z: None, "yz") == [error, error]


def test_ub_starts_on_a_boundary_for_kernels_that_test_their_pointers():
    def kernel(x, z, bad):
        assert tensors(1)[0].allocation.memory.data.ctypes.data % 512 == 0

    assert run(kernel, False) == []
