"""What holds for every program, and how whole Add kernels behave on a real chip's numbers."""

import pickle
from dataclasses import replace
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from timing_programs import (
    MTE2,
    MTE3,
    REAL,
    ROUND,
    S,
    V,
    add_stream,
    await_tokens,
    barrier,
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

from aicore_sim.program.access import Walk
from aicore_sim.program.op import Cost

PIPES = S, MTE2, V, MTE3
pipes = st.sampled_from(PIPES)
addresses = st.integers(-5000, 5000) | st.integers(2**26 - 5000, 2**26 + 5000)
walks = st.builds(Walk, addresses, st.integers(0, 20), st.integers(0, 20), st.integers(0, 255))
instructions = st.one_of(
    st.builds(
        lambda copy, *rows, **options: copy(*rows, **options),
        st.sampled_from([load, store]),
        addresses,
        st.integers(0, 5000),
        st.integers(-3000, 3000),
        st.integers(0, 5),
        space=st.integers(0, 3),
        pipe=st.sampled_from([MTE2, MTE3]),
        bypass_l2=st.booleans(),
    ),
    st.builds(vector, st.integers(0, 300), st.tuples(walks), st.none() | walks, st.from_type(Cost)),
    st.builds(set_flag, pipes, pipes),
    st.builds(wait_flag, pipes, pipes),
    st.sampled_from(queue_calls("in", 0, MTE2, V, 0) + queue_calls("out", 0, S, MTE3, 0)),
    st.builds(barrier, pipes),
    st.builds(signal, pipes, st.integers(0, 2)),
    st.builds(await_tokens, pipes, st.integers(0, 2)),
)
cramped = replace(REAL, cores=2, l2_bytes=1024, pipes=replace(REAL.pipes, copy_queue=1))


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(
    st.lists(st.lists(instructions, max_size=30), min_size=1, max_size=5),
    st.sampled_from([ROUND, REAL, cramped]),
    st.sampled_from(["cold", "warm", "dirty"]),
)
def test_spans_and_stalls_tile_every_pipe_of_any_program(streams, chip, l2):
    timeline = run(*streams, chip=chip, l2=l2)
    for block, core in enumerate(timeline.cores):
        for pipe in PIPES:
            busy = spans(timeline, pipe, block)
            idle = [row[:2] for row in stalls(timeline, pipe, block)]
            assert (busy, idle) == (sorted(busy), sorted(idle))
            rows = [(core.start, core.start), *sorted(busy + idle), (core.end, core.end)]
            assert all(start <= end for start, end in rows)
            assert all(before[1] == after[0] for before, after in pairwise(rows))
        lost = core.spans["latency"] + core.spans["contention"] + core.spans["conflict"]
        assert ((lost >= 0) & (lost <= core.spans["end"] - core.spans["start"])).all()
        assert (core.handoffs["set"] <= core.handoffs["passed"]).all()
        for steps in core.leases[["alloc", "enque", "deque", "free"]].tolist():
            assert [core.start, *steps, core.end] == sorted([core.start, *steps, core.end])
    assert timeline.task_us * chip.clock_mhz > max(core.end for core in timeline.cores)


def add(tiles, buffers, cores=1, chip=REAL):
    each = tiles // cores
    return run(*(add_stream(each, 16384, buffers, c * each) for c in range(cores)), chip=chip)


def test_runs_repeat_exactly():
    assert pickle.dumps(add(96, 2, cores=12)) == pickle.dumps(add(96, 2, cores=12))


def test_two_buffers_overlap_the_stages():
    single, double = add(32, 1), add(32, 2)

    def computes_during_a_load(timeline):
        return any(a < d and c < b for a, b in spans(timeline, V) for c, d in spans(timeline, MTE2))

    assert computes_during_a_load(double)
    assert not computes_during_a_load(single)
    assert double.task_us < 0.7 * single.task_us


def test_more_cores_help_until_gm_saturates():
    timelines = {cores: add(384, 2, cores) for cores in (1, 4, 24, 48)}
    cycles = {cores: max(core.end for core in each.cores) for cores, each in timelines.items()}
    bytes_per_cycle = REAL.hbm_gb_per_s * REAL.memory.hbm_efficiency * 1000 / REAL.clock_mhz
    bound = 384 * 2 * 16384 / bytes_per_cycle
    assert cycles[4] < cycles[1] / 3.6
    for cores in 24, 48:  # counted from the first load, since fetching the code comes before it
        first = min(spans(timelines[cores], MTE2, core)[0][0] for core in range(cores))
        assert bound < cycles[cores] - first < 1.2 * bound


def test_a_fraction_of_a_cycle_in_a_parameter_shows_in_the_total():
    slower = replace(REAL, pipes=replace(REAL.pipes, flag_cycles=REAL.pipes.flag_cycles + 0.001))
    assert 0 < add(8, 1, chip=slower).task_us - add(8, 1).task_us < 0.1 / REAL.clock_mhz
