"""Launches with Cube cores: who runs, the flags between them, and the faults of synchronisation."""

import re

import numpy as np
import pytest
from harness import drain, gm, rules

import aicore_sim
from aicore_sim import asc

Type, Event, Pipe, At = asc.KernelType, asc.HardEvent, asc.PipeID, asc.TPosition
TILE = 256  # halves in a fractal


def launch(body, kernel_type, *arrays, blocks=1):
    return aicore_sim.simulate(asc.jit(body, kernel_type=kernel_type), *arrays, cores=blocks)


def verdicts(result):
    return [(finding.rule, finding.severity) for finding in result.findings]


def flag(event):
    asc.set_flag(event, 0)
    asc.wait_flag(event, 0)


def tile(position, dtype=asc.float16):
    return asc.LocalTensor(dtype, position, 0, TILE)


def halves(count=TILE):
    return np.arange(count, dtype=np.float16)


CUBES = [("AIC", 0, 0, 1), ("AIC", 1, 0, 1)]
VECTORS = [("AIV", 0, 0, 1), ("AIV", 1, 0, 1)]
PAIRS = [("AIV", 0, 0, 2), ("AIV", 1, 1, 2), ("AIV", 2, 0, 2), ("AIV", 3, 1, 2)]


@pytest.mark.parametrize(
    ("kernel_type", "cores"),
    [
        (Type.AIV_ONLY, VECTORS),
        (Type.MIX_AIV_1_0, VECTORS),
        (Type.AIC_ONLY, CUBES),
        (Type.MIX_AIC_1_0, CUBES),
        (Type.MIX_AIC_1_1, CUBES + VECTORS),
        (Type.MIX_AIC_1_2, CUBES + PAIRS),
    ],
)
def test_what_each_core_is_told(kernel_type, cores):
    seen = []

    def kernel():
        assert asc.get_block_num() == 2
        kind = "AIC" if asc.ascend_is_aic() else "AIV"
        seen.append((kind, asc.get_block_idx(), asc.get_sub_block_idx(), asc.get_task_ratio()))

    assert rules(launch(kernel, kernel_type, blocks=2)) == []
    assert sorted(seen) == cores


@pytest.mark.parametrize("position", ["A1", "B1", "C1", "TSCM", "A2", "B2", "C2", "CO1"])
def test_a_queue_at_each_cube_position(position):
    addresses = []

    def kernel():
        pipe, queue = asc.TPipe(), asc.TQue(At[position], 1)
        pipe.init_buffer(queue, 2, 512)
        for _ in range(3):
            queue.enque(queue.alloc_tensor(asc.float16))
            tensor = queue.deque(asc.float16)
            addresses.append(tensor.get_phy_addr())
            queue.free_tensor(tensor)

    assert rules(launch(kernel, Type.AIC_ONLY)) == []
    assert addresses == [0, 512, 0]


def test_each_kind_passes_over_the_others_calls():
    def kernel(x, by_cube, by_vector):
        for position, out in ((At.A1, by_cube), (At.VECCALC, by_vector)):
            asc.data_copy(tile(position), gm(x), TILE)
            drain()
            if position is At.VECCALC:
                asc.adds(tile(position), tile(position), 1, TILE)
                flag(Event.V_MTE3)
            asc.data_copy(gm(out), tile(position), TILE)

    by_cube, by_vector = np.zeros((2, TILE), np.float16)
    assert rules(launch(kernel, Type.MIX_AIC_1_1, halves(), by_cube, by_vector)) == []
    np.testing.assert_array_equal(by_cube, halves())
    np.testing.assert_array_equal(by_vector, halves() + 1)


@pytest.mark.parametrize(
    ("kernel_type", "position", "severity"),
    [
        (None, At.A1, "error"),
        (Type.AIV_ONLY, At.A1, "warning"),
        (Type.AIC_ONLY, At.VECIN, "warning"),
    ],
)
def test_a_call_that_no_core_carries_out_is_reported(kernel_type, position, severity):
    result = launch(lambda x: asc.data_copy(tile(position), gm(x), TILE), kernel_type, halves())
    assert verdicts(result) == [("invalid-argument", severity)]
    assert "DataCopy does nothing" in result.findings[0].summary


def hand_over(synchronise):
    """Each Cube core copies a tile to the workspace, and its vector cores each double a half."""

    def kernel(x, workspace, z):
        if asc.ascend_is_aic():
            start = asc.get_block_idx() * TILE
            asc.data_copy(tile(At.A1), gm(x + start), TILE)
            flag(Event.MTE2_MTE3)
            asc.data_copy(gm(workspace + start), tile(At.A1), TILE)
        synchronise()
        if asc.ascend_is_aiv():
            start, ub = asc.get_block_idx() * TILE // 2, tile(At.VECCALC)
            asc.data_copy(ub, gm(workspace + start), TILE // 2)
            flag(Event.MTE2_V)
            asc.muls(ub, ub, 2, TILE // 2)
            flag(Event.V_MTE3)
            asc.data_copy(gm(z + start), ub, TILE // 2)

    workspace, z = np.zeros((2, 2 * TILE), np.float16)
    return launch(kernel, Type.MIX_AIC_1_2, halves(2 * TILE), workspace, z, blocks=2), z


def flag_on(pipe):
    if asc.ascend_is_aic():
        asc.cross_core_set_flag(3, 2, pipe)
    else:
        asc.cross_core_wait_flag(3)


@pytest.mark.parametrize(
    "synchronise", [lambda: flag_on(Pipe.PIPE_MTE3), lambda: asc.sync_all(is_aiv_only=False)]
)
def test_a_cube_core_hands_over_to_its_vector_cores(synchronise):
    result, z = hand_over(synchronise)
    assert rules(result) == []
    np.testing.assert_array_equal(z, 2 * halves(2 * TILE))


@pytest.mark.parametrize("synchronise", [lambda: flag_on(Pipe.PIPE_FIX), asc.sync_all])
def test_a_hand_over_that_orders_nothing_is_a_race(synchronise):
    (race,) = hand_over(synchronise)[0].findings
    assert race.rule == "cross-core-race"
    assert re.match("AIC (0 writes and AIV [01]|1 writes and AIV [23]) reads", race.summary)
    assert "mode 2" in race.fix


@pytest.mark.parametrize("setters", [(0, 1), (0,)])
def test_a_cube_core_waits_for_both_its_vector_cores(setters):
    def kernel():
        if asc.ascend_is_aic():
            asc.cross_core_wait_flag(0)
        elif asc.get_sub_block_idx() in setters:
            asc.cross_core_set_flag(0, 2, Pipe.PIPE_MTE3)

    hang = "CrossCoreWaitFlag on AIC 0-1 can never finish: AIV 1, 3 left without it"
    found = launch(kernel, Type.MIX_AIC_1_2, blocks=2).findings
    assert [each.summary for each in found] == [hang] * (len(setters) == 1)


@pytest.mark.parametrize(
    ("on_cube", "mode", "partners"),
    [
        (True, 0, [{0, 1}] * 2),
        (False, 0, [{0, 1, 2, 3}] * 4),
        (False, 1, [{0, 1}] * 2 + [{2, 3}] * 2),
    ],
)
def test_modes_0_and_1_join_cores_of_one_kind(on_cube, mode, partners):
    arrived = set()

    def kernel():
        if asc.ascend_is_aic() == on_cube:
            own = asc.get_block_idx()
            arrived.add(own)
            asc.cross_core_set_flag(5, mode, Pipe.PIPE_MTE3)
            asc.cross_core_wait_flag(5)
            assert partners[own] <= arrived
            if mode == 1 and own == 1:
                assert arrived == {0, 1}

    assert rules(launch(kernel, Type.MIX_AIC_1_2, blocks=2)) == []


@pytest.mark.parametrize(
    ("sets", "replies", "found"), [(15, False, []), (16, False, ["flag-misuse"]), (40, True, [])]
)
def test_a_counter_holds_15_sets(sets, replies, found):
    def kernel():
        for turn in range(1, sets + 1):
            flag_on(Pipe.PIPE_FIX)
            if replies and turn % 15 == 0 and asc.ascend_is_aic():
                asc.cross_core_wait_flag(4)
            elif replies and turn % 15 == 0:
                asc.cross_core_set_flag(4, 2, Pipe.PIPE_MTE3)

    assert rules(launch(kernel, Type.MIX_AIC_1_2)) == found


def test_a_set_that_the_other_kind_never_awaits():
    def kernel():
        if asc.ascend_is_aic():
            flag_on(Pipe.PIPE_FIX)

    (leak,) = launch(kernel, Type.MIX_AIC_1_2).findings
    assert leak.summary.endswith("waited for on AIV 0-1")


@pytest.mark.parametrize(
    ("filled", "freed", "missing"),
    [
        (Event.MTE2_MTE1, Event.MTE1_MTE2, None),
        (Event.MTE2_MTE1, Event.MTE1_M, "MTE1_MTE2"),
        (Event.MTE3_MTE1, Event.MTE1_MTE2, "MTE2_MTE1"),
    ],
)
def test_the_flags_of_a_k_loop(filled, freed, missing):
    def kernel(x):
        l1 = tile(At.A1)
        for step in range(2):
            asc.data_copy(l1, gm(x), TILE)
            flag(filled)
            l0 = asc.LocalTensor(asc.float16, At.A2, 512 * step, TILE)
            asc.load_data(l0, l1, asc.LoadData2DParams(repeat_times=1))
            flag(freed)

    found = launch(kernel, Type.AIC_ONLY, halves()).findings
    assert [each.rule for each in found] == ["race"] * bool(missing)
    assert all(f"WaitFlag({missing})" in each.fix for each in found)


def set_only(event):
    return lambda: asc.set_flag(event, 0)


def barrier(pipe):
    return lambda: asc.pipe_barrier(pipe)


def buffer_of(position, nbytes):
    return lambda: asc.TPipe().init_buffer(asc.TBuf(position), nbytes)


@pytest.mark.parametrize(
    ("kernel", "kernel_type", "found"),
    [
        (set_only(Event.FIX_M), Type.AIC_ONLY, ("leak", "error")),
        (lambda: flag(Event.FIX_M), Type.AIC_ONLY, None),
        (buffer_of(At.B2, 128 << 10), Type.AIC_ONLY, ("ub-overflow", "error")),
        (buffer_of(At.B2, 64 << 10), Type.AIC_ONLY, None),
        (barrier(Pipe.PIPE_FIX), Type.MIX_AIC_1_2, ("deadlock", "error")),
        (barrier(Pipe.PIPE_FIX), Type.AIC_ONLY, None),
        (lambda: flag(Event.M_V), Type.MIX_AIC_1_2, ("flag-misuse", "error")),
        (lambda: flag(Event.MTE2_V), Type.AIC_ONLY, ("flag-misuse", "warning")),
        (lambda: flag(Event.MTE2_S), Type.AIC_ONLY, ("flag-misuse", "warning")),
        (lambda: flag(Event.MTE2_V), Type.MIX_AIC_1_2, None),
        (lambda: tile(At.A1).get_value(0), Type.AIC_ONLY, ("invalid-argument", "error")),
        (lambda: tile(At.B2).set_value(0, 1), Type.AIC_ONLY, ("invalid-argument", "error")),
        (lambda: tile(At.VECIN).set_value(0, 1), Type.MIX_AIC_1_2, None),
        (lambda: flag_on(Pipe.PIPE_V), Type.MIX_AIC_1_2, ("invalid-argument", "error")),
        (lambda: flag_on(Pipe.PIPE_FIX), Type.MIX_AIC_1_0, ("invalid-argument", "error")),
    ],
)
def test_faults_and_their_clean_twins(kernel, kernel_type, found):
    assert verdicts(launch(kernel, kernel_type)) == [found] * bool(found)


def test_a_cube_core_prints(capsys):
    def kernel(x):
        asc.data_copy(tile(At.A1), gm(x), TILE)
        asc.dump_tensor(tile(At.A1), 7, 3)

    assert rules(launch(kernel, Type.MIX_AIC_1_2, halves())) == []
    assert (
        capsys.readouterr().out == "DumpTensor: desc=7, core=AIC 0, float16 in L1\n[0., 1., 2.]\n"
    )
