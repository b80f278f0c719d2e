"""One test for each timing rule, worked out by hand on the chip in timing_programs.py.

There a cold load of 1024 bytes holds MTE2 for 32 cycles and lands 100 later, a store holds MTE3
for 32 and lands 50 later, a vector instruction takes 10 + 10, and a dispatch takes 1.
"""

from dataclasses import replace
from math import e

import pytest
from timing_programs import (
    MTE2,
    MTE3,
    ROUND,
    UB,
    S,
    V,
    add_stream,
    await_tokens,
    barrier,
    bookkeeping,
    instruction,
    load,
    queue_calls,
    run,
    set_flag,
    signal,
    spans,
    stalls,
    store,
    vector,
    wait_flag,
)

from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Cost, Kind, ScalarWork

ROOMY = replace(ROUND, pipes=replace(ROUND.pipes, vector_queue=64))


def work(timeline, pipe, *columns, core=0):
    rows = timeline.cores[core].spans
    return rows[rows["pipe"] == pipe][list(columns)].tolist()


def test_a_load_takes_its_transfer_and_its_latency():
    timeline = run([load()])
    assert work(timeline, MTE2, "start", "end", "nbytes", "latency") == [(1, 133, 1024, 100)]
    assert stalls(timeline, MTE2) == [(0, 1, "DISPATCH")]
    assert stalls(timeline, S) == [(1, 133, "BARRIER")]
    assert stalls(timeline, V) == [(0, 133, "FINISHED")]


def test_a_store_has_its_own_rate_and_latency():
    assert spans(run([store()]), MTE3) == [(1, 83)]


def test_back_to_back_copies_overlap_their_latency():
    assert spans(run([load(), load(1024)]), MTE2) == [(1, 133), (133, 165)]


def test_a_barrier_stops_that_overlap():
    timeline = run([load(), barrier(MTE2), load(1024)])
    assert spans(timeline, MTE2) == [(1, 133), (136, 268)]
    assert stalls(timeline, MTE2)[1] == (133, 136, "BARRIER")


def test_a_barrier_on_scalar_drains_every_pipe():
    timeline = run([load(), store(), barrier(S), vector()])
    assert spans(timeline, V) == [(137, 157)]


@pytest.mark.parametrize(
    ("rows", "cycles"),
    [
        pytest.param((0, 32), 8, id="issue"),
        pytest.param((0, 1025), 9 * 128 // 64, id="whole sectors"),
        pytest.param((32, 1024), 16 * 1.5, id="misaligned"),
        pytest.param((0, 1024, 1088, 2), 16 + 16 * 1.5, id="every other burst misaligned"),
    ],
)
def test_what_holds_the_port(rows, cycles):
    assert spans(run([load(*rows)], l2="warm"), MTE2) == [(1, 1 + cycles + 40)]


def test_bursts_follow_each_other_sooner_from_l2():
    stream = [load(0, 32, 128, 8), barrier(MTE2), load(0, 32, 128, 8)]
    chip = replace(ROUND, copy=replace(ROUND.copy, burst_cycles=10))
    assert spans(run(stream, chip=chip), MTE2) == [(1, 1 + 80 + 100), (184, 184 + 32 + 40)]


def test_a_second_read_hits_l2():
    assert spans(run([load(), barrier(MTE2), load()]), MTE2)[1] == (136, 136 + 16 + 40)


def test_a_hit_cannot_overtake_a_miss():
    assert spans(run([load(), load()]), MTE2) == [(1, 133), (133, 149)]


def test_l2_holds_only_the_lines_of_strided_rows():
    stream = [load(0, 512, 1024, 2), barrier(MTE2), load(1024, 512), barrier(MTE2), load(512, 512)]
    assert work(run(stream), MTE2, "latency") == [(100,), (40,), (100,)]


@pytest.mark.parametrize(("kib", "latency"), [(4, 40), (5, 100)])
def test_a_sweep_hits_only_if_it_fits_l2(kib, latency):
    sweep = [step for i in range(kib) for step in (load(1024 * i), barrier(MTE2))]
    assert work(run(sweep * 2), MTE2, "latency")[kib:] == [(latency,)] * kib


def test_l2_is_filled_by_the_sector():
    assert work(run([load(0, 128), barrier(MTE2), load(128, 128)]), MTE2, "latency")[1] == (100,)


@pytest.mark.parametrize("again", [load(0), load(0, 512)], ids=["same copy", "another"])
def test_l2_evicts_the_least_recently_used(again):
    copies = [*(load(1024 * i) for i in range(4)), again, load(4096), load(0, 512), load(1024)]
    stream = [step for copy in copies for step in (copy, barrier(MTE2))]
    assert work(run(stream), MTE2, "latency")[-2:] == [(40,), (100,)]


def test_a_busy_hbm_answers_later():
    chip = replace(ROUND, memory=replace(ROUND.memory, loaded_latency_ns=1000))
    timeline = run([load(0, 64_000)], [load(64_000)], chip=chip)  # busy for one window
    assert work(timeline, MTE2, "latency", core=0) == [(100,)]
    assert work(timeline, MTE2, "latency", core=1) == [(round(100 + 1000 * (1 - 1 / e) ** 2),)]


def test_a_hit_waits_behind_other_cores_misses():
    timeline = run([load(), barrier(MTE2), load()], [load(0, 6400, space=1, bypass_l2=True)])
    assert spans(timeline, MTE2)[1] == (136, 1 + 32 + (6400 + 64) // 32 + 40)


def test_evicting_dirty_lines_takes_hbm_time():
    timeline = run([store(0, 4096), barrier(S), load()])
    assert work(timeline, MTE2, "contention") == [(4096 * 2 // 32,)]


def test_a_dirty_l2_writes_back_a_sector_for_each_that_comes_in():
    # A write-back costs two reads, and HBM moves 32 bytes a cycle.
    timeline = run([load(), barrier(MTE2), load()], l2="dirty")
    assert work(timeline, MTE2, "contention") == [(1024 * 2 // 32,), (0,)]
    assert run([store()], l2="dirty").task_us > run([store()]).task_us


def test_a_dirty_l2_has_only_its_own_size_to_write_back():
    timeline = run([load(0, 4096), barrier(MTE2), load(4096)], l2="dirty")
    assert work(timeline, MTE2, "contention") == [(ROUND.l2_bytes * 2 // 32,), (0,)]


def test_only_the_dirty_share_of_an_earlier_kernels_data_is_written_back():
    chip = replace(ROUND, memory=replace(ROUND.memory, dirty_share=0.25))
    assert work(run([load()], chip=chip, l2="dirty"), MTE2, "contention") == [(256 * 2 // 32,)]


def test_a_burst_that_ends_inside_a_block_is_handled_by_itself():
    assert spans(run([load(0, 30, 128, 10)], l2="warm"), MTE2) == [(1, 1 + 10 * 12 + 40)]
    assert spans(run([store(0, 30, 128, 10)]), MTE3) == [(1, 1 + 10 * 30 + 50)]
    assert spans(run([store(0, 32, 128, 10)]), MTE3) == [(1, 1 + 10 * 128 // 32 + 50)]


@pytest.mark.parametrize(("apart", "ends"), [(4, [91, 131, 171]), (512, [91, 91, 91])])
def test_partial_writes_to_one_line_take_turns(apart, ends):
    timeline = run(*([store(core * apart, 4)] for core in range(3)))
    assert [core.end for core in timeline.cores] == ends


def test_a_bypassing_load_never_hits_and_pays_for_each_burst():
    assert spans(run([load(bypass_l2=True)], l2="warm"), MTE2) == [(1, 1 + 1088 // 32 + 100)]


def test_cores_share_hbm():
    timeline = run([load()], [load(1024)])
    assert work(timeline, MTE2, "end", "contention", core=0) == [(133, 0)]
    assert work(timeline, MTE2, "end", "contention", core=1) == [(165, 32)]


def test_cores_share_l2_bandwidth():
    chip = replace(ROUND, l2_gb_per_s=64)
    timeline = run([load()], [load(1024)], chip=chip, l2="warm")
    assert [core.end for core in timeline.cores] == [57, 73]


def test_gm_serves_copies_in_time_order_not_block_order():
    timeline = run([bookkeeping("SetMaskNorm"), load()], [load(1024)])
    assert [core.end for core in timeline.cores] == [165, 133]


def test_reads_of_one_address_take_turns():
    timeline = run([load()], [load()], chip=replace(ROUND, l2_gb_per_s=64), l2="warm")
    assert [core.end for core in timeline.cores] == [57, 1 + 16 + 2 * 16 + 40]


def test_a_write_takes_less_l2_bandwidth_than_a_read():
    assert spans(run([store()], chip=replace(ROUND, l2_gb_per_s=8)), MTE3) == [(1, 1 + 64 + 50)]


@pytest.mark.parametrize(
    ("instruction", "cycles"),
    [
        (vector(10), 20),
        (vector(10, width=4), 30),
        (vector(0), 10),
        (vector(10, cost=Cost.TRANSCENDENTAL), 24 + 40),
        (vector(10, (Walk(0), Walk(4096)), Walk(8192)), 30),
    ],
)
def test_vector_time_is_start_up_plus_repeats(instruction, cycles):
    assert spans(run([instruction]), V) == [(1, 1 + cycles)]


@pytest.mark.parametrize(
    ("stream", "expected"),
    [
        pytest.param([vector(), vector()], [(1, 21), (21, 31)], id="start-up is paid once"),
        pytest.param([vector(), barrier(V), vector()], [(1, 21), (21, 41)], id="a barrier drains"),
        pytest.param([vector(1), vector(1)], [(1, 12), (12, 15)], id="the least between two"),
        pytest.param([vector(counted=True)], [(5, 25)], id="the count form sets the mask first"),
        pytest.param([vector(), vector(counted=True)], [(1, 21), (21, 35)], id="while V drains"),
        pytest.param(
            [vector(cost=Cost.TRANSCENDENTAL), vector()], [(1, 65), (65, 75)], id="no overtaking"
        ),
    ],
)
def test_vector_instructions_overlap_unless_a_barrier_parts_them(stream, expected):
    assert spans(run(stream, chip=ROOMY), V) == expected


@pytest.mark.parametrize(("address", "lost"), [(4096, 10), (65536, 0)])
def test_a_load_takes_cycles_from_v_in_the_banks_that_it_reads(address, lost):
    chip = replace(ROUND, vector=replace(ROUND.vector, copy_conflict_cycles=8))
    reader = vector(reads=(Access(UB, address, 2560),))
    stream = [load(), set_flag(MTE2, V), load(1024), wait_flag(MTE2, V), reader]
    assert work(run(stream, chip=chip), V, "conflict") == [(lost,)]


def test_writes_to_one_group_keep_a_load_out():
    scatter = vector(16, destination=Walk(0, 16, 1))  # 8 turns, so 7 lost in each repeat
    stream = [load(), set_flag(MTE2, V), load(1024), wait_flag(MTE2, V), scatter]
    stream += [set_flag(V, MTE2), wait_flag(V, MTE2), load(2048)]  # which makes up for it
    start = 135 + 10 + 16 * 8 + 2
    assert spans(run(stream, chip=ROOMY), MTE2)[1:] == [
        (133, 165),
        (start, start + 32 + 16 * 7 // 4 + 100),
    ]


def test_a_cold_core_fetches_the_code_of_each_kind_of_call_once():
    chip = replace(ROUND, cores=1, scalar=replace(ROUND.scalar, fetch_ns=100))
    stream = [vector(), barrier(V), vector()]
    assert [core.cycles for core in run(stream, stream, chip=chip).cores] == [200 + 41, 41]
    assert run(stream, chip=chip, l2="warm").cores[0].cycles == 41


def test_fetching_grows_with_the_code_and_when_cold_with_the_cores():
    fetching = {"call_fetch_ns": 10, "cold_start_ns": 500, "crowded_fetch_ns": 3}
    chip = replace(ROUND, scalar=replace(ROUND.scalar, **fetching))
    stream = [vector(), barrier(V), vector()]  # two calls, as all share a line
    assert run(stream, chip=chip, l2="warm").cores[0].cycles == 2 * 10 + 41
    assert run(stream, chip=chip).cores[0].cycles == 500 + 2 * (10 + 3) + 41
    assert run(*[stream] * 4, chip=chip).cores[0].cycles == 500 + 2 * (10 + 4 * 3) + 41


def test_a_tpipe_and_a_vector_call_take_scalar_longer_than_other_calls():
    chip = replace(ROUND, scalar=replace(ROUND.scalar, pipe_cycles=600, vector_call_cycles=8))
    assert spans(run([bookkeeping("TPipe"), vector()], chip=chip), V) == [(611, 631)]


@pytest.mark.parametrize(
    ("before", "extra"),
    [
        ([], 0),
        ([vector()], 30),
        ([vector(), set_flag(V, S), wait_flag(V, S)], 0),
        ([vector(), barrier(S)], 0),
    ],
)
def test_scalars_load_from_ub_is_slower_while_v_may_be_at_work(before, extra):
    get_value = instruction(Kind.SCALAR_ACCESS, S, "GetValue", work=ScalarWork(10, 0))
    chip = replace(ROUND, scalar=replace(ROUND.scalar, busy_load_cycles=30))
    plain, busy = (run([*before, get_value], chip=each).cores[0].cycles for each in (ROUND, chip))
    assert busy - plain == extra


def test_a_wait_holds_its_pipe_until_the_set_has_completed():
    timeline = run([load(), set_flag(MTE2, V), wait_flag(MTE2, V), vector()])
    assert stalls(timeline, V) == [(0, 3, "DISPATCH"), (3, 135, "FLAG")]
    assert timeline.cores[0].handoffs[["source", "set", "target", "passed"]].tolist() == [
        (MTE2, 133, V, 135)
    ]
    assert timeline.sites[timeline.cores[0].handoffs["site"][0]].subject == "MTE2_V"


def test_a_set_does_not_hold_back_its_own_pipe():
    assert spans(run([load(), set_flag(MTE2, V), load(1024)]), MTE2)[1] == (133, 165)


def test_scalar_can_wait_and_be_waited_for():
    stream = [vector(), set_flag(V, S), wait_flag(V, S), set_flag(S, V), wait_flag(S, V), vector()]
    timeline = run(stream)
    assert stalls(timeline, S)[0] == (3, 23, "FLAG")
    assert spans(timeline, V) == [(1, 21), (26, 46)]


def test_a_wait_with_no_earlier_set_passes():
    assert spans(run([wait_flag(MTE2, V), vector(), load(), set_flag(MTE2, V)]), V) == [(2, 22)]


def test_double_sets_count_up():
    sets = [load(), set_flag(MTE2, V), load(1024), set_flag(MTE2, V)]
    timeline = run(sets + [wait_flag(MTE2, V), vector()] * 2)
    assert spans(timeline, V) == [(135, 155), (167, 187)]


def test_a_full_queue_holds_up_dispatch_to_other_pipes():
    timeline = run([vector()] * 4 + [load()])  # one runs and two wait, so the fourth has no room
    assert stalls(timeline, S)[0] == (4, 11, "QUEUE_FULL")
    assert timeline.sites[timeline.cores[0].stalls["site"][0]].subject == "V"
    assert spans(timeline, MTE2) == [(12, 144)]


def test_scalar_work_is_one_span():
    reads = instruction(Kind.SCALAR_ACCESS, S, "GetValue", work=ScalarWork(3, misses=1))
    stream = [bookkeeping("InitBuffer"), bookkeeping("SetMaskNorm"), reads]
    chip = replace(ROUND, scalar=replace(ROUND.scalar, start_cycles=1000))
    assert spans(run(stream, chip=chip), S) == [(0, 1000 + 50 + 2 + 3 * 5 + 100)]


def test_a_buffer_goes_round_its_queue():
    first, alloc, enque, deque, free = queue_calls("in_x", 0, MTE2, V, 0)
    stream = [first, load(), enque, deque, vector(), free, alloc, load(1024, tile=1), enque]
    timeline = run(stream, chip=ROOMY)
    core = timeline.cores[0]
    assert spans(timeline, V) == [(145, 145 + 7 + 20)]
    assert stalls(timeline, V)[:2] == [(0, 31, "DISPATCH"), (31, 145, "DATA")]
    assert stalls(timeline, MTE2)[1] == (143, 174, "BUFFER")
    assert {timeline.sites[site].subject for site in core.handoffs["site"]} == {"in_x"}
    assert timeline.queues == ["in_x"]
    assert core.leases.tolist() == [(0, 0, 0, 10, 143, 145, 172), (0, 0, 1, 174, 306, 306, 306)]


def test_one_tile_of_add():
    timeline = run(add_stream(1, 1024, 1), chip=ROOMY)
    assert spans(timeline, MTE2) == [(21, 153), (153, 185)]
    assert spans(timeline, V) == [(187, 187 + 7 + 10 + 4 * 2)]
    assert spans(timeline, MTE3) == [(214, 296)]


def test_a_core_awaits_another():
    timeline = run([await_tokens(S, 7), vector()], [store(), signal(MTE3, 7)])
    assert stalls(timeline, S)[0] == (1, 85, "OTHER_CORES")
    assert spans(timeline, V) == [(86, 106)]


def test_extra_blocks_wait_for_the_first_free_core():
    timeline = run(*([vector(repeats)] for repeats in (40, 10, 20, 50, 10, 10)))
    assert [(core.start, core.end) for core in timeline.cores[4:]] == [(21, 42), (31, 52)]
    assert timeline.task_us == pytest.approx(1 + 4 * 0.5 + 0.061)
