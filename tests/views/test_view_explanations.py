"""The accounts, verdict, critical path and trace of real kernels."""

import io
import json
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aicore_sim
from aicore_sim import asc, load_runs
from aicore_sim.analysis.path import WORK, critical_path
from aicore_sim.arch.chip import load_chip
from aicore_sim.run.settings import Settings
from aicore_sim.targets import Bindings, find_target
from aicore_sim.views.exports.saved_run import write_runs
from aicore_sim.views.exports.trace import write_trace
from aicore_sim.views.terminal.run import print_run

CHIP = load_chip("910B2")
V = CHIP.arch.pipe_named("V")


def run(kernel, cores=1, chip=CHIP, **params):
    bindings = Bindings({name: str(value) for name, value in params.items()})
    return find_target([kernel]).run(bindings, Settings(chip, cores=cores)).results[0]


def count_up(z, count):
    numbers = asc.GlobalTensor()
    numbers.set_global_buffer(z)
    for index in range(count):
        numbers.set_value(index, index)


def counting(count):
    return aicore_sim.simulate(count_up, np.zeros(count, np.int32), count)


def take_turns(turns):
    """Before each SyncAll, one core has work to do."""
    pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buffer, 16384)
    for worker in turns:
        if worker == asc.get_block_idx():
            asc.duplicate(buffer.get(np.float16), 1.0, 8192)
        asc.sync_all()


def taking_turns(turns):
    return aicore_sim.simulate(take_turns, turns, cores=4)


lengths = st.integers(1, 12).map(lambda tiles: 2048 * tiles)
blocks = st.integers(1, 7)
three_cores = st.just(replace(CHIP, cores=3))
runs = st.one_of(
    st.builds(
        partial(run, "add"),
        blocks,
        three_cores,
        length=lengths,
        tile=st.sampled_from([512, 2048]),
        buffers=st.integers(1, 3),
    ),
    st.builds(run, st.sampled_from(["add_flags", "gelu"]), blocks, three_cores, length=lengths),
    st.builds(partial(run, "sum_cores"), blocks, length=lengths),
    st.builds(partial(run, "softmax"), blocks, three_cores, rows=st.integers(1, 9)),
    st.builds(taking_turns, st.lists(st.integers(0, 3), max_size=6).map(tuple)),
    st.builds(counting, st.integers(1, 50)),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(runs)
def test_every_cycle_is_accounted_for(result):
    entry = json.loads(json.dumps(result.to_dict()))
    for name, pipe in entry["pipes"].items():
        stalls = pipe["stall_cycles"]
        assert pipe["busy_cycles"] + sum(stalls.values()) == result.cycles
        assert sum(pipe["busy_parts"].values()) == pipe["busy_cycles"]
        for cause, cycles in stalls.items():
            assert sum(wait["cycles"] for wait in pipe["waits"] if wait["cause"] == cause) == cycles
        for wait in pipe["waits"]:
            assert (
                wait["cause"] not in ("data", "buffer") or wait["subject"] in result.timeline.queues
            )
        lines = [line["cycles"] for line in entry["lines"] if line["pipe"] == name]
        assert sum(lines) + stalls["finished"] == result.cycles

    path, cores = entry["critical_path"], result.timeline.cores
    waves = any(core.start for core in cores)
    assert path["cycles"] == (max(core.end for core in cores) if waves else result.cycles)
    assert sum(line["cycles"] for line in path["lines"]) == path["cycles"]
    assert sum(path["shares"].values()) == path["cycles"] >= entry["overlap_bound_cycles"]
    # No wait stands in for the work that it waits for.
    steps = critical_path(result.timeline)
    waits = steps[steps["kind"] != WORK]
    assert (waits["end"] - waits["start"] <= CHIP.pipes.flag_cycles + 1).all()


@pytest.mark.parametrize(
    ("kernel", "options", "limit", "words"),
    [
        ("add", {"length": 65536}, "single-buffer", "in_x, in_y and out_z have one buffer each"),
        ("add", {"length": 16384, "tile": 128, "buffers": 4}, "S", "Scalar limits"),
        ("add", {"length": 2**20, "tile": 8192, "buffers": 3}, "MTE2", "Copying in (MTE2) limits"),
        ("add", {"length": 2**22, "tile": 8192, "buffers": 2, "cores": 48}, "gm-bandwidth", "GM"),
        ("add_flags", {"length": 65536}, "gm-latency", "GM latency limits"),
        ("gelu", {"length": 65536}, "V", "mostly in Gelu"),
    ],
)
def test_the_verdict_names_the_limit(kernel, options, limit, words):
    entry = run(kernel, **options).to_dict()
    assert entry["limit"] == limit
    assert words in entry["verdict"]


def test_one_buffer_is_not_blamed_where_a_second_would_not_help():
    one, two = (run("add_norm", rows=12, buffers=buffers) for buffers in (1, 2))
    assert two.task_us > 0.97 * one.task_us
    entry = one.to_dict()
    assert entry["limit"] != "single-buffer"
    assert "one buffer" not in entry["verdict"]
    assert "with the fix for late-prefetch" in entry["verdict"]


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(runs)
def test_a_run_far_from_its_bound_is_given_a_reason(result):
    entry = result.to_dict()
    is_far = entry["critical_path"]["cycles"] > 1.2 * entry["overlap_bound_cycles"]
    assert ("The rest is mostly" in entry["verdict"]) == is_far


def test_a_run_with_errors_has_no_verdict(printed):
    result = aicore_sim.simulate(count_up, np.zeros(8, np.int32), 9)
    assert result.cycles
    assert (result.to_dict()["verdict"], result.to_dict()["limit"]) == ("", None)
    assert "verdict" not in printed(print_run, result)


def test_scalars_time_goes_to_the_line_of_its_loop():
    line = counting(1000).to_dict()["critical_path"]["lines"][0]
    loop = count_up.__code__.co_firstlineno + 4
    assert (line["file"], line["line"], line["call"]) == (__file__, loop, "SetValue")
    assert line["work"] >= 1000 * CHIP.scalar.access_cycles * CHIP.scalar.store_share


def test_the_json_counts_the_instructions_of_all_cores():
    def barriers(count):
        for _ in range(count):
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)

    assert aicore_sim.simulate(barriers, 5, cores=3).to_dict()["instructions"] == 15


def test_the_path_goes_to_the_core_that_sync_all_waits_for():
    steps = critical_path(taking_turns((2, 1, 3)).timeline)
    assert steps["core"][(steps["pipe"] == V) & (steps["kind"] == WORK)].tolist() == [2, 1, 3]


def test_a_saved_run_explains_itself_alike(tmp_path, printed):
    result = run("add", 5, replace(CHIP, cores=2), length=65536)
    with (tmp_path / "run").open("wb") as file:
        write_runs([result], file)
    text = printed(partial(print_run, explain=True), *load_runs(tmp_path / "run"))
    assert text == printed(partial(print_run, explain=True), result)
    assert "waiting for a free buffer of in_x" in text
    assert "all the waves" in text


def test_the_trace_has_bound_flows_and_counters():
    file = io.StringIO()
    write_trace([run("add", length=16384, buffers=2)], file)
    events = json.loads(file.getvalue())["traceEvents"]
    flows, slices, counters = defaultdict(list), defaultdict(list), defaultdict(list)
    for before, event in pairwise(events):
        if event["ph"] in "sf":
            assert [before[key] for key in ("ph", "tid", "ts")] == ["X", event["tid"], event["ts"]]
            flows[event["id"]].append(before)
        elif event["ph"] == "X" and event["dur"]:
            slices[event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
        elif event["ph"] == "C":
            ((series, level),) = event["args"].items()
            counters[event["name"], series].append((event["ts"], level))

    assert all(tail["ts"] <= head["ts"] for tail, head in flows.values())
    handed_on = [tail for tail, head in flows.values() if head["name"] == "DeQue"]
    assert [tail["name"] for tail in handed_on] == ["EnQue"] * 3 * 8
    assert all("add.py:" in end["args"]["code"] for ends in flows.values() for end in ends)
    for own in slices.values():
        assert all(first[1] <= second[0] + 1e-9 for first, second in pairwise(sorted(own)))
    assert {level for _, level in counters["in_x", "in use"]} == {0, 1, 2}
    read = pairwise(counters["GM read", "GB/s"])
    nbytes = sum((end - start) * 1000 * rate for (start, rate), (end, _) in read)
    assert nbytes == pytest.approx(2 * 16384 * 2, rel=0.01)
