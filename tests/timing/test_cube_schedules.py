"""One test for each of the Cube core's timing rules, worked out by hand.

On this chip an Mmad holds M for 4 cycles more than its fractals, and its result lands 20 later.
The port reads 16 bytes a cycle from HBM, and 64 from L2, or 32 through ND2NZ. It writes 16, which
land 30 later.
"""

from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simpy import Environment
from test_time_order import Shuffled
from timing_programs import (
    MTE2,
    MTE3,
    REAL,
    ROUND,
    S,
    V,
    await_tokens,
    barrier,
    instruction,
    load,
    program,
    set_flag,
    signal,
    spans,
    stalls,
    store,
    vector,
    wait_flag,
)

from aicore_sim.arch.chip import CubeTiming
from aicore_sim.program.access import Access
from aicore_sim.program.op import CopyWork, Kind, MatrixWork, Transform
from aicore_sim.timing.launch import Replay

MTE1, M, FIX = map(REAL.arch.pipe_named, ("MTE1", "M", "FIX"))
L1, L0A, L0B, L0C, FB = (
    REAL.arch.positions[name].space for name in ("A1", "A2", "B2", "CO1", "C2PIPE2GM")
)
AIC, MIXED = [("AIC", 0)], [("AIC", 0), ("AIV", 0), ("AIV", 1)]
UNIT_FLAG = -1
CHIP = replace(
    ROUND,
    l2_bytes=2**20,
    cube=CubeTiming(
        mmad_issue_cycles=4,
        mmad_latency_cycles=20,
        image_to_column_cycles=22,
        fill_bytes_per_cycle=64,
        fill_latency_cycles=6,
        burst_cycles=10,
        nd2nz_bytes_per_cycle=32,
        write_bytes_per_cycle=16,
        miss_gb_per_s=16,
        write_latency_ns=30,
        cross_core_cycles=50,
    ),
)


def run(*streams, block=AIC, chip=CHIP, l2="cold", env=None):
    """The streams go round the cores of a `block`."""
    launch = program(*streams)
    for index, stream in enumerate(launch.streams):
        stream.block, place = divmod(index, len(block))
        stream.kind, stream.sub_block = block[place]
    return Replay(env or Environment(), launch, chip, l2=l2).run()


def mmad(m=64, n=64, k=96, bits=16, hf32=False):
    """By default it holds M for 4 * 4 * 6 + 4 = 100 cycles."""
    return instruction(Kind.MATRIX, M, "Mmad", work=MatrixWork(m, n, k, bits, hf32))


def move(pipe, source, target, nbytes, transform=Transform.FRACTALS, tables=()):
    reads = () if source is None else (Access(source, 0, nbytes), *tables)
    ends = {"reads": reads, "writes": (Access(target, 0, nbytes),)}
    return instruction(Kind.COPY, pipe, "LoadData", work=CopyWork(transform, nbytes), **ends)


def fixpipe(nbytes=5120, target=L1):
    """By default it holds FIX for 20 cycles, and lands 20 later."""
    return move(FIX, L0C, target, nbytes, Transform.FIXPIPE, (Access(FB, 0, 128),))


def nd2nz(*rows, **options):
    return load(*rows, into=L1, work=CopyWork(Transform.ND2NZ, 0), **options)


def hand_over(source, target, id=0):
    return [set_flag(source, target, id), wait_flag(source, target, id)]


@pytest.mark.parametrize(
    ("shape", "cycles"),
    [
        ((32, 48, 64, 16), 2 * 3 * 4),
        ((1, 17, 17, 16), 1 * 2 * 2),
        ((32, 48, 64, 8), 2 * 3 * 2),
        ((32, 48, 64, 4), 2 * 3 * 1),
        ((32, 48, 64, 32), 2 * 3 * 16),
        ((32, 48, 64, 32, True), 2 * 3 * 8),
        ((16, 16, 9, 32), 4),
    ],
)
def test_an_mmad_takes_a_cycle_for_each_pair_of_fractals(shape, cycles):
    assert spans(run([mmad(*shape)]), M) == [(1, 1 + 4 + cycles + 20)]


def test_back_to_back_mmads_drain_once():
    assert spans(run([mmad(), mmad()]), M) == [(1, 121), (121, 221)]


def test_a_barrier_drains_the_cube_and_an_automatic_one_is_free():
    assert spans(run([mmad(), barrier(M), mmad()]), M) == [(1, 121), (124, 244)]
    timeline = run([mmad(), instruction(Kind.BARRIER, M, "Mmad", automatic=True), mmad()])
    assert spans(timeline, M) == [(1, 121), (121, 221)]
    assert spans(timeline, S) == [(0, 2)]


def test_loads_of_l0_add_up_and_pay_their_latency_once():
    timeline = run([move(MTE1, L1, L0A, 1024), move(MTE1, L1, L0B, 1024)])
    assert spans(timeline, MTE1) == [(1, 1 + 4 + 28), (33, 33 + 8)]


def test_the_3d_form_has_a_longer_latency():
    timeline = run([move(MTE1, L1, L0A, 1024, Transform.IMAGE_TO_COLUMN)])
    assert spans(timeline, MTE1) == [(1, 1 + 4 + 50)]


@pytest.mark.parametrize(("pipe", "target"), [(MTE2, L1), (MTE1, L0B)])
def test_a_fill_has_no_source(pipe, target):
    assert spans(run([move(pipe, None, target, 640, Transform.FILL)]), pipe) == [(1, 1 + 10 + 6)]


def test_the_cube_core_has_its_own_port():
    assert spans(run([load(into=L1)]), MTE2) == [(1, 1 + 64 + 100)]
    assert spans(run([load(into=L1)], l2="warm"), MTE2) == [(1, 1 + 16 + 40)]
    assert spans(run([nd2nz()], l2="warm"), MTE2) == [(1, 1 + 32 + 40)]
    assert spans(run([store(into=L1)]), MTE3) == [(1, 1 + 64 + 30)]
    assert spans(run([fixpipe(1024, target=2)]), FIX) == [(1, 1 + 64 + 30)]


def test_its_bursts_are_those_of_the_vector_core_only_past_l2():
    chip = replace(CHIP, copy=replace(CHIP.copy, burst_cycles=15))
    assert spans(run([nd2nz(0, 32, 512, 8)], chip=chip), MTE2) == [(1, 1 + 80 + 100)]
    past = nd2nz(0, 32, 512, 8, bypass_l2=True)
    assert spans(run([past], chip=chip), MTE2) == [(1, 1 + 120 + 100)]


def test_a_misaligned_nd2nz_row_takes_twice_as_long():
    assert spans(run([nd2nz(2, 1024)]), MTE2) == [(1, 1 + 2 * 64 + 100)]


def test_only_the_rows_of_several_matrices_are_moved():
    rows = Access(0, 0, 8192 + 256, 1024, 2, runs=((0, 256), (8192, 256)))
    copy = instruction(Kind.COPY, MTE2, "DataCopy", reads=(rows,), writes=(Access(L1, 0, 1024),))
    timeline = run([copy, barrier(MTE2), load(8192 + 1024, 256, into=L1)])
    assert spans(timeline, MTE2) == [(1, 1 + 64 + 100), (168, 168 + 8 + 40)]  # the second hits
    assert timeline.cores[0].spans["nbytes"].sum() == 1024 + 256


def test_a_fixpipe_is_no_quicker_than_l0c_can_be_read():
    chip = replace(CHIP, l2_gb_per_s=10**5, cube=replace(CHIP.cube, write_bytes_per_cycle=1000))
    assert spans(run([fixpipe(target=2)], chip=chip), FIX) == [(1, 1 + 20 + 30)]


def test_one_tile_passes_through_every_pipe():
    stream = [nd2nz(), *hand_over(MTE2, MTE1), move(MTE1, L1, L0A, 1024), *hand_over(MTE1, M)]
    timeline = run([*stream, mmad(), *hand_over(M, FIX), fixpipe(1024, target=2)])
    found = [spans(timeline, pipe) for pipe in (MTE2, MTE1, M, FIX)]
    assert found == [[(1, 165)], [(167, 199)], [(201, 321)], [(323, 417)]]


def test_with_the_unit_flag_a_short_fixpipe_ends_just_behind_its_mmad():
    timeline = run([mmad(), *hand_over(M, FIX, UNIT_FLAG), fixpipe()])
    assert spans(timeline, FIX) == [(121 + 2 - 20, 121 + 2 + 20)]
    assert spans(timeline, S) == [(0, 2)]
    [core] = timeline.cores
    assert (core.links["since"] <= core.links["time"]).all()
    assert core.handoffs[["set", "passed"]].tolist() == [(103, 103)]


def test_with_the_unit_flag_a_long_fixpipe_starts_just_behind_its_mmad():
    stream = [mmad(), *hand_over(M, FIX, UNIT_FLAG), fixpipe(256 * 300)]
    timeline = run([*stream, *hand_over(FIX, M, UNIT_FLAG), mmad()])
    assert spans(timeline, FIX) == [(3, 3 + 300 + 20)]
    # The next Mmad has to stay behind the Fixpipe in its turn, which is through at 303.
    assert spans(timeline, M) == [(1, 121), (303 + 2 - 100, 303 + 2 + 20)]


def test_the_queues_are_those_of_the_kind_of_core():
    loads = [load(2**14 * n, 1600, into=L1) for n in range(34)]  # one runs and 32 wait
    assert stalls(run(loads), S)[0] == (34, 1 + 13 * 128 // 16, "QUEUE_FULL")
    assert stalls(run([mmad()] * 18), S)[0] == (18, 101, "QUEUE_FULL")


def test_a_signal_in_a_mixed_kernel_takes_longer():
    follower = [await_tokens(S, 0), vector()]
    timeline = run([mmad(), signal(M, 0)], follower, follower, block=MIXED)
    assert [spans(timeline, V, core) for core in (1, 2)] == [[(121 + 50 + 1, 192)]] * 2


def test_both_kinds_of_core_share_hbm():
    timeline = run([load(into=L1)], [load(4096)], block=MIXED[:2])
    assert spans(timeline, MTE2, 1) == [(1, 1 + 2 * 32 + 100)]


def test_four_vector_cores_mean_two_cube_cores():
    timeline = run(*[[mmad()]] * 3)
    assert [(core.start, core.follows) for core in timeline.cores] == [(0, -1), (0, -1), (121, 0)]
    assert timeline.task_us == pytest.approx(1 + 2 * 0.5 + 0.242)


@pytest.mark.parametrize("vector_cores", [1, 2])
def test_a_block_stays_with_one_cube_core_and_those_beside_it(vector_cores):
    slow, quick = ([[mmad()], *[[vector(repeats)]] * vector_cores] for repeats in (50, 10))
    timeline = run(*slow, *quick, *quick, block=MIXED[: 1 + vector_cores])
    size = 1 + vector_cores
    last = timeline.cores[2 * size :]
    assert [(core.kind, core.sub_block) for core in last] == MIXED[:size]
    assert [(core.block, core.follows) for core in last] == [(2, size + n) for n in range(size)]
    assert [core.start for core in last] == [121] + [21] * vector_cores


def test_a_chip_file_without_a_cube_table_takes_the_bundled_numbers():
    assert CubeTiming() == REAL.cube


steps = st.sampled_from(
    [
        *([each] for each in (mmad(), nd2nz(), fixpipe(), barrier(M), barrier(S))),
        [mmad(), *hand_over(M, FIX, UNIT_FLAG), fixpipe(target=2)],
        [fixpipe(target=2), *hand_over(FIX, M, UNIT_FLAG), mmad(16, 16, 16)],
        hand_over(M, FIX, UNIT_FLAG),
        hand_over(MTE2, M),
        hand_over(FIX, MTE2),
    ]
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(steps, max_size=20))
def test_any_program_fills_every_pipes_time_whatever_the_order_of_processes(parts):
    streams = [[each for part in parts for each in part]] * 3
    timeline, shuffled = run(*streams), run(*streams, env=Shuffled(1))
    for index, core in enumerate(timeline.cores):
        assert core.spans.tolist() == shuffled.cores[index].spans.tolist()
        assert (core.links["since"] <= core.links["time"]).all()
        for pipe in timeline.kinds["AIC"]:
            idle = [row[:2] for row in stalls(timeline, pipe, index)]
            rows = [(0, core.start), *sorted(spans(timeline, pipe, index) + idle), (core.end, 0)]
            assert all(before[1] == after[0] for before, after in pairwise(rows))
