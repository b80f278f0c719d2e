"""What the vendor's reference forbids in the basic calls. Each fault has a twin that is clean."""

import numpy as np
import pytest
from harness import VECCALC, VECIN, drain, gm, in_ub

import aicore_sim
from aicore_sim import asc

NONE, MTE3 = asc.RoundMode.CAST_NONE, asc.PipeID.PIPE_MTE3
ERROR, WARNING = [("invalid-argument", "error")], [("invalid-argument", "warning")]
TOP = 184 * 1024


def found(result):
    assert all(each.fix and each.locations for each in result.findings)
    return [(each.rule, each.severity) for each in result.findings]


def halves(x):
    return x.reinterpret_cast(asc.half)


def strides(dst, src0, src1):
    return asc.BinaryRepeatParams(1, 1, 1, dst, src0, src1)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda x: asc.adds(x, x, 1.0, 200), []),
        (lambda x: asc.adds(x[8:], x, 1.0, 8), []),
        (lambda x: asc.adds(x[8:], x, 1.0, 64), ERROR),
        (lambda x: asc.adds(x, x[8:], 1.0, 64), WARNING),
        (lambda x: asc.adds(x[64:], x, 1.0, 128), ERROR),
        (lambda x: asc.adds(x, x[64:], 1.0, 128), []),
        (lambda x: asc.adds(x[8:], x, 1.0, 32, 2, asc.UnaryRepeatParams(2, 2, 8, 8)), []),
        (lambda x: asc.add(x, x[64:], x, 64, 3, strides(0, 8, 0)), []),
        (lambda x: asc.add(x, x, x[64:], 64, 3, strides(0, 0, 8)), WARNING),
        (lambda x: asc.div(x, x[64:], x, 64, 3, strides(0, 8, 0)), WARNING),
        (lambda x: asc.copy(x[64:], x, 64, 1, asc.CopyRepeatParams(1, 1, 8, 8)), []),
        (lambda x: asc.copy(x[64:], x, 64, 2, asc.CopyRepeatParams(1, 1, 8, 8)), ERROR),
        (lambda x: asc.cast(halves(x), x, NONE, 256), []),
        (lambda x: asc.cast(x, halves(x)[256:], NONE, 256), []),
        (lambda x: asc.cast(x, halves(x), NONE, 256), ERROR),
        (lambda x: asc.cast(halves(x), x[128:], NONE, 0), WARNING),
        (lambda x: asc.data_copy(x, x[128:], 0), WARNING),
        (lambda x: asc.data_copy(x, x[128:], asc.DataCopyParams(1, 0)), []),
        (lambda x: asc.brcb(x, x[128:], 1, asc.BrcbRepeatParams(1, 8)), []),
        (lambda x: asc.brcb(x, x[128:], 1, asc.BrcbRepeatParams(0, 8)), ERROR),
    ],
)
def test_operands_in_ub(body, expected):
    assert found(in_ub(body, np.ones(256, np.float32))) == expected


def select(x):
    bits = x.reinterpret_cast(asc.uint8)
    asc.select(x[64:], bits, x[64:], 0.0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64)


def add_deq_relu(x):
    asc.set_deq_scale(1.0)
    whole = x.reinterpret_cast(asc.int32)
    asc.add_deq_relu(halves(x[64:]), whole, whole, 64)


@pytest.mark.parametrize(
    ("call", "address", "is_kept", "is_lost"),
    [
        (select, TOP - 32, True, False),
        (select, TOP + 8000, True, True),
        (select, TOP + 8000, False, False),
        (add_deq_relu, TOP + 224, True, True),
        (add_deq_relu, TOP + 256, True, False),
    ],
)
def test_data_in_the_reserved_top_of_ub(call, address, is_kept, is_lost):
    def kernel(z):
        x, high = (asc.LocalTensor(asc.float32, VECCALC, *at) for at in ((0, 128), (address, 8)))
        asc.duplicate(x, 0.0, 128)
        asc.duplicate(high, 3.0, 8)
        call(x)
        drain()
        asc.data_copy(gm(z), high if is_kept else x, 8)

    result = aicore_sim.simulate(kernel, np.zeros(8, np.float32))
    assert found(result) == [("out-of-bounds", "error")] * is_lost


def load_padded(length, value):
    padding = asc.DataCopyPadExtParams(asc.int64, True, 0, 1, value)
    return lambda a, x: asc.data_copy_pad(a, x, asc.DataCopyExtParams(1, length), padding)


def off_element(x):
    return x.reinterpret_cast(asc.uint8)[4:].reinterpret_cast(asc.int64)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (load_padded(24, 0), []),
        (load_padded(20, 0), ERROR),
        (load_padded(24, 7), ERROR),
        (lambda a, x: asc.data_copy(a, x[1:], 4), []),
        (lambda a, x: asc.data_copy(a, off_element(x), 4), [("misaligned", "error")]),
        (lambda a, x: asc.data_copy_pad(a, off_element(x), asc.DataCopyExtParams(1, 32)), []),
        (lambda a, x: x[2:].get_size(), [("uninitialized", "warning")]),
    ],
)
def test_operands_in_gm(body, expected):
    def kernel(x):
        body(asc.LocalTensor(asc.int64, VECCALC, 0, 8), gm(x))

    assert found(aicore_sim.simulate(kernel, np.ones(8, np.int64))) == expected


def test_a_size_of_zero_is_a_size():
    def kernel(x):
        tensor = asc.GlobalTensor()
        tensor.set_global_buffer(x, 0)
        assert tensor[0:].get_size() == 0

    assert found(aicore_sim.simulate(kernel, np.ones(8, np.int64))) == []


@pytest.mark.parametrize(
    ("then", "event", "races"),
    [
        (2.0, None, True),
        (2.0, asc.HardEvent.MTE3_V, False),
        (1.0, None, False),
        ("load", None, True),
        ("load", asc.HardEvent.MTE3_MTE2, False),
    ],
)
def test_what_follows_a_fill(then, event, races):
    def kernel(y, z):
        asc.init_global_memory(gm(y), 64, 1.0)
        if event is not None:
            asc.set_flag(event, 0)
            asc.wait_flag(event, 0)
        if then == "load":
            asc.data_copy(asc.LocalTensor(asc.float32, VECCALC, 0, 64), gm(z), 64)
        else:
            asc.init_global_memory(gm(z), 64, then)

    result = aicore_sim.simulate(kernel, *np.zeros((2, 64), np.float32))
    assert found(result) == [("race", "error")] * races


@pytest.mark.parametrize(("burst", "overflows"), [(15, False), (16, True)])
def test_sets_pending_on_a_cross_core_flag(burst, overflows):
    def kernel():
        for _ in range(3):
            for _ in range(burst):
                asc.cross_core_set_flag(2, 0, MTE3)
            for _ in range(burst):
                asc.cross_core_wait_flag(2)

    assert found(aicore_sim.simulate(kernel, cores=3)) == [("flag-misuse", "error")] * overflows


@pytest.mark.parametrize("eager", [0, 1])
@pytest.mark.parametrize("held_back", [False, True])
def test_a_counter_is_judged_by_order_whichever_core_runs_ahead(eager, held_back):
    """The other core's 16th set can be made to follow the eager core's first wait."""

    def kernel(flags):
        is_eager, local = asc.get_block_idx() == eager, asc.LocalTensor(asc.int32, VECCALC, 0, 8)
        for turn in range(16):
            if turn == 15 and held_back and not is_eager:
                asc.ib_wait(gm(flags), local, eager, 0)
            asc.cross_core_set_flag(0, 0, MTE3)
            if not is_eager:
                asc.cross_core_wait_flag(0)
        for turn in range(16 * is_eager):
            asc.cross_core_wait_flag(0)
            if turn == 0 and held_back:
                asc.ib_set(gm(flags), local, eager, 0)

    result = aicore_sim.simulate(kernel, np.zeros(16, np.int32), cores=2)
    assert found(result) == [("flag-misuse", "error")] * (not held_back)


@pytest.mark.parametrize("initialised", [False, True])
def test_taking_turns_needs_its_workspace_initialised(initialised):
    def kernel(flags):
        spaces = gm(flags), asc.LocalTensor(asc.int32, VECCALC, 0, 24)
        if initialised:
            asc.init_determine_compute_workspace(*spaces)
        asc.wait_pre_block(*spaces)
        asc.notify_next_block(*spaces)

    result = aicore_sim.simulate(kernel, np.zeros(16, np.int32), cores=2)
    assert found(result) == ([] if initialised else ERROR)


@pytest.mark.parametrize("blocks", [1, 2])
def test_taking_turns_needs_a_block_of_gm_for_each_core(blocks):
    def kernel(flags):
        asc.init_determine_compute_workspace(gm(flags), asc.LocalTensor(asc.int32, VECCALC, 0, 24))

    result = aicore_sim.simulate(kernel, np.zeros(8 * blocks, np.int32), cores=2)
    assert found(result) == [("out-of-bounds", "error")] * (blocks == 1)


@pytest.mark.parametrize("flag", [10, 11])
def test_the_flags_that_sync_all_uses(flag):
    def kernel():
        asc.cross_core_set_flag(flag, 0, MTE3)
        asc.sync_all()
        asc.cross_core_wait_flag(flag)

    assert found(aicore_sim.simulate(kernel, cores=2)) == [("flag-misuse", "warning")] * (flag > 10)


@pytest.mark.parametrize("undone", [False, True])
@pytest.mark.parametrize(
    ("do", "undo"),
    [
        (lambda: asc.set_atomic_max(asc.half), asc.set_atomic_none),
        (asc.set_mask_count, asc.set_mask_norm),
        (lambda: asc.cross_core_set_flag(1, 0, MTE3), lambda: asc.cross_core_wait_flag(1)),
    ],
)
def test_state_that_outlives_the_kernel(do, undo, undone):
    def kernel():
        asc.TPipe()
        do()
        if undone:
            undo()

    assert found(aicore_sim.simulate(kernel, cores=2)) == [("leak", "warning")] * (not undone)


@pytest.mark.parametrize("destroyed", [False, True])
def test_a_second_pipe(destroyed):
    def kernel():
        first = asc.TPipe()
        if destroyed:
            first.destroy()
        asc.TPipe()

    assert found(aicore_sim.simulate(kernel)) == [("queue-misuse", "warning")] * (not destroyed)


@pytest.mark.parametrize("depth", [0, 1])
def test_allocating_in_place(depth):
    def kernel():
        pipe, que, tensor = asc.TPipe(), asc.TQue(VECIN, depth), asc.LocalTensor(asc.half)
        pipe.init_buffer(que, 1, 64)
        que.alloc_tensor(tensor)
        que.free_tensor(tensor)

    assert found(aicore_sim.simulate(kernel)) == [("queue-misuse", "error")] * depth


@pytest.mark.parametrize(("nbytes", "fits"), [(1024, True), (1056, False)])
def test_a_pool_has_the_length_of_the_pool_that_it_shares(nbytes, fits):
    def kernel():
        pipe, first, second = asc.TPipe(), asc.TBufPool(), asc.TBufPool()
        pipe.init_buf_pool(first, 1024)
        pipe.init_buf_pool(second, 256, first)
        second.init_buffer(asc.TBuf(), nbytes)

    assert found(aicore_sim.simulate(kernel)) == [("ub-overflow", "error")] * (not fits)


@pytest.mark.parametrize("system", [0, 16 << 20])
def test_the_workspace_must_include_the_systems_part(system):
    def kernel(workspace):
        asc.init_global_memory(gm(asc.get_user_workspace(workspace)), 64, 1)

    result = aicore_sim.simulate(kernel, np.zeros(system + 64, np.uint8))
    assert found(result) == [("out-of-bounds", "error")] * (not system)
    assert all("GetLibApiWorkSpaceSize" in each.fix for each in result.findings)
