"""The critical path of hand-built programs, on a chip whose numbers are easy to add up."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st
from test_timing_properties import cramped, instructions
from timing_programs import (
    MTE2,
    REAL,
    ROUND,
    S,
    V,
    await_tokens,
    load,
    run,
    set_flag,
    signal,
    vector,
    wait_flag,
)

from aicore_sim.analysis.accounting import core_lines
from aicore_sim.analysis.limit import overlap_bound
from aicore_sim.analysis.path import WORK, critical_path
from aicore_sim.program.timeline import Stall

instant = replace(
    ROUND,
    pipes=replace(ROUND.pipes, flag_cycles=0, barrier_cycles=0, copy_queue=1),
    scalar=replace(ROUND.scalar, dispatch_cycles=0, queue_call_cycles=0),
)


def steps(timeline, *columns):
    path = critical_path(timeline)
    return path[path["end"] > path["start"]][["pipe", "start", "end", *columns]].tolist()


def test_it_follows_a_flag():
    timeline = run([load(), set_flag(MTE2, V), wait_flag(MTE2, V), vector()])
    assert steps(timeline, "kind", "latency") == [
        (S, 0, 1, WORK, 0),
        (MTE2, 1, 133, WORK, 100),
        (V, 133, 135, Stall.FLAG, 0),
        (V, 135, 155, WORK, 0),
    ]


def test_back_to_back_copies_pay_one_latency():
    timeline = run([load(), load(1024), load(2048)])
    assert critical_path(timeline)["latency"].sum() == 100
    assert overlap_bound(timeline) == (3 * 32, MTE2)


def test_it_follows_a_wait_that_an_earlier_copy_hides():
    stream = [load(), vector(50), set_flag(V, MTE2), wait_flag(V, MTE2), load(1024)]
    assert steps(run(stream))[-3:] == [(V, 2, 62), (MTE2, 62, 64), (MTE2, 64, 196)]


def test_it_follows_a_full_instruction_queue():
    timeline = run([*[vector(100)] * 4, load(length=8192)])
    assert steps(timeline) == [(S, 0, 1), (V, 1, 101), (S, 101, 102), (MTE2, 102, 458)]


def test_it_crosses_to_the_core_that_is_awaited():
    timeline = run([await_tokens(S, 0), vector()], [vector(90), signal(V, 0)])
    assert steps(timeline, "core") == [
        (S, 0, 1, 1),
        (V, 1, 101, 1),
        (S, 101, 103, 0),
        (S, 103, 104, 0),
        (V, 104, 124, 0),
    ]


def test_it_runs_through_waves_of_blocks():
    timeline = run(*([vector(repeats)] for repeats in (40, 30, 20, 50, 60)))
    assert steps(timeline, "core") == [(S, 0, 1, 2), (V, 1, 31, 2), (S, 31, 32, 4), (V, 32, 102, 4)]
    assert overlap_bound(timeline) == (30 + 70, V)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(
    st.lists(st.lists(instructions, max_size=30), min_size=1, max_size=5),
    st.sampled_from([ROUND, REAL, cramped, instant]),
)
def test_it_covers_the_launch_of_any_program(streams, chip):
    timeline = run(*streams, chip=chip)
    path, last = critical_path(timeline), max(core.end for core in timeline.cores)
    assert [*path["start"], last] == [0, *path["end"]]
    assert (path["latency"] + path["contention"] + path["conflict"] >= 0).all()
    assert (path["start"] <= path["end"]).all()
    assert overlap_bound(timeline)[0] <= last
    for block, core in enumerate(timeline.cores):
        finished = core.stalls[core.stalls["cause"] == Stall.FINISHED]
        idle = (finished["end"] - finished["start"]).sum()
        assert sum(line.cycles for line in core_lines(timeline, block)) + idle == 4 * core.cycles
