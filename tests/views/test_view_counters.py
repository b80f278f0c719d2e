"""Traffic and arithmetic against what the kernels' shapes say, and the stalls in the trace."""

import json

import pytest

from aicore_sim import load_runs
from aicore_sim.views.page.charts import roofline


@pytest.fixture
def saved(cli):
    def run(arguments):
        assert cli(f"run {arguments} --save kernel.run").status == 0
        return load_runs("kernel.run")[0]

    return run


def traffic(result):
    return {(source, target): nbytes for source, target, nbytes in result.counters.traffic}


@pytest.mark.parametrize(
    ("l2", "read", "written"), [("cold", 2, 0), ("warm", 0, 0), ("dirty", 2, 1.5)]
)
def test_add_moves_its_three_tensors(saved, l2, read, written):
    result, tensor = saved(f"add -p length=65536 --cores 4 --l2 {l2}"), 65536 * 2
    assert traffic(result) == {
        ("HBM", "L2"): read * tensor,
        ("L2", "HBM"): written * tensor,
        ("L2", "UB"): 2 * tensor,
        ("UB", "L2"): tensor,
    }
    assert result.counters.arithmetic == (("Vector", 65536, 4, 4 * 128),)


def test_the_roofline_puts_add_at_one_operation_for_six_bytes(saved):
    result = saved("add -p length=65536")
    point = next(each for each in roofline(result)["data"] if "against L2" in each["name"])
    assert point["x"] == pytest.approx([1 / 6])
    assert point["y"] == pytest.approx([65536 / result.cycles * 1.8e9])


def test_attention_counts_both_products_and_lays_out_both_kinds_of_core(saved):
    result = saved("flash_attention -p heads=1 -p seq=256 -p dim=64 --timing-only")
    cube = next(each for each in result.counters.arithmetic if each.unit == "Cube")
    assert (cube.operations, cube.peak_per_cycle) == (2 * 2 * 256 * 256 * 64, 2 * 16**3)
    assert traffic(result)["HBM", "L2"] == 3 * 256 * 64 * 2
    assert traffic(result)["L0C", "L2"] == (256 * 256 + 256 * 64) * 4
    assert list(dict(result.layouts)) == ["UB", "L1", "L0A", "L0B", "L0C"]


def test_the_trace_leaves_no_gap_before_a_pipe_finishes(cli, tmp_path):
    cli("run add -p length=8192 --trace trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    slices = [event for event in events if event.get("dur")]
    for thread in range(1, 5):
        own = sorted((each["ts"], each["dur"]) for each in slices if each["tid"] == thread)
        ends = [0, *(start + length for start, length in own[:-1])]
        assert [start for start, _ in own] == pytest.approx(ends)
    stalls = {(each["name"], each["args"]["detail"]) for each in slices if each["cat"] == "stall"}
    assert ("waiting for data in in_x", "DeQue") in stalls
    assert ("waiting for a free buffer of in_x", "AllocTensor") in stalls
