"""Cores that wait for each other, and atomic copies."""

import numpy as np
import pytest
from harness import VECIN, drain, gm, rules

import aicore_sim
from aicore_sim import asc

CORES = 4


def store(address, value):
    local = asc.LocalTensor(asc.int32, VECIN, 0, 8)
    for i in range(8):
        local.set_value(i, value)
    asc.data_copy(gm(address), local, 8)
    drain()


def load(address):
    local = asc.LocalTensor(asc.int32, VECIN, 64, 8)
    asc.data_copy(local, gm(address), 8)
    return local.get_value(0)


def scratch():
    return asc.LocalTensor(asc.int32, VECIN, 1024, 8 * CORES)


def hard(flags, me, other):
    asc.sync_all()


def soft(flags, me, other):
    asc.sync_all(gm(flags), scratch())


def pairwise(flags, me, other):
    asc.ib_set(gm(flags), scratch(), me, 0)
    asc.ib_wait(gm(flags), scratch(), other, 0)


def counted(flags, me, other):
    asc.cross_core_set_flag(3, 0, asc.PipeID.PIPE_MTE3)
    asc.cross_core_wait_flag(3)


def polled_by_copy(flags, me, other):
    store(flags + 16 * me, 1)
    while load(flags + 16 * other) == 0:
        pass


def polled_by_scalar(flags, me, other):
    line = asc.CacheLine.SINGLE_CACHE_LINE
    gm(flags).set_value(16 * me, 1)
    asc.data_cache_clean_and_invalid(line, gm(flags)[16 * me :])
    while gm(flags).get_value(16 * other) == 0:
        asc.data_cache_clean_and_invalid(line, gm(flags)[16 * other :])


def polled_counter(flags, me, other):
    asc.set_atomic_add(asc.int32)
    store(flags, 1)
    asc.set_atomic_none()
    while asc.read_gm_by_pass_dcache(flags) < CORES:
        pass


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "meet", [hard, soft, pairwise, counted, polled_by_copy, polled_by_scalar, polled_counter]
)
def test_each_core_sees_its_neighbours_value(meet, step):
    def kernel(shared, flags, z):
        me = asc.get_block_idx()
        other = (me + step) % CORES
        store(shared + 8 * me, 10 + me)
        meet(flags, me, other)
        store(z + 8 * me, load(shared + 8 * other))

    shared, flags, z = np.zeros((3, 16 * CORES), np.int32)
    assert rules(aicore_sim.simulate(kernel, shared, flags, z, cores=CORES)) == []
    assert z[: 8 * CORES : 8].tolist() == [10 + (me + step) % CORES for me in range(CORES)]


def test_no_core_leaves_a_barrier_before_the_slowest_arrives():
    def kernel(z):
        for _ in range(20 if asc.get_block_idx() == 1 else 0):
            store(z, 1)
        asc.sync_all()

    alone = aicore_sim.simulate(lambda z: [store(z, 1) for _ in range(20)], np.zeros(8, "i4"))
    together = aicore_sim.simulate(kernel, np.zeros(8, "i4"), cores=2)
    assert together.timeline.cores[0].cycles > 0.9 * alone.cycles


def test_blocks_take_turns_in_index_order():
    order = []

    def kernel(flags):
        asc.init_determine_compute_workspace(gm(flags), scratch())
        for _ in range(2):
            asc.wait_pre_block(gm(flags), scratch())
            order.append(asc.get_block_idx())
            asc.notify_next_block(gm(flags), scratch())

    assert aicore_sim.simulate(kernel, np.zeros(64, "i4"), cores=3).ok
    assert order == [0, 1, 2, 0, 1, 2]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [(asc.set_atomic_add, 2 + 1 + 2 + 3 + 4), (asc.set_atomic_max, 4), (asc.set_atomic_min, 1)],
)
def test_atomic_copies_combine_with_what_gm_holds(mode, expected):
    def kernel(z):
        mode(asc.int32)
        store(z, asc.get_block_idx() + 1)
        asc.set_atomic_none()

    z = np.full(8, 2, np.int32)
    assert rules(aicore_sim.simulate(kernel, z, cores=4)) == []
    assert z.tolist() == [expected] * 8


@pytest.mark.parametrize(
    ("kernel", "cores", "words"),
    [
        (lambda z: asc.get_block_idx() == 2 or asc.sync_all(), 4, "core 2 left"),
        (lambda z: asc.sync_all(), 50, "cores 48-49 cannot start"),
        (lambda z: polled_by_copy(z, asc.get_block_idx(), 3), 2, "no core is going to change"),
    ],
)
def test_a_wait_that_cannot_end_is_a_deadlock(kernel, cores, words):
    (finding,) = aicore_sim.simulate(kernel, np.zeros(64, "i4"), cores=cores).findings
    assert finding.rule == "deadlock"
    assert words in finding.message


def test_a_second_pass_over_a_row_is_no_poll_and_can_race():
    def kernel(x):
        row, result = (asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, at, 64) for at in (0, 256))
        if asc.get_block_idx() == 1:
            asc.duplicate(row, 1, 64)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            asc.data_copy(gm(x), row, 64)
            return
        for _ in range(2):
            asc.data_copy(row, gm(x), 64)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            asc.exp(result, row, 64)
            result.get_value(0)

    result = aicore_sim.simulate(kernel, np.zeros(64, np.float32), cores=2)
    assert rules(result) == ["cross-core-race"]
