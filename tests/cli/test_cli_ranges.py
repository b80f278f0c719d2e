"""The range of a time, and which rows of a comparison may race each other."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text

import aicore_sim
from aicore_sim import asc, load_runs
from aicore_sim.report.uncertainty import LEFT_OUT, Uncertainty


def copy_tiles(x, y, workspace, tiles):
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(y)
    pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buffer, 1024)
    local = buffer.get(asc.float32)
    for tile in range(tiles):
        asc.data_copy(local, source[256 * tile :], 256)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(target[256 * tile :], local, 256)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def test_a_range_has_a_relative_and_an_absolute_part():
    terms = Uncertainty(low=0.9, low_us=0.5, high=1.2, high_us=1)
    assert terms.around(100) == pytest.approx((89.5, 121))
    assert terms.around(0.5) == pytest.approx((0, 1.6))
    assert terms.widened(0.05) == terms
    assert terms.widened(1).around(100) == pytest.approx((49.5, 201))


def test_the_text_the_json_and_a_saved_run_have_the_same_range(cli):
    [run] = cli("run add --json --save add.run").json["runs"]
    low, high = run["task_us_range"]
    assert low == pytest.approx(LEFT_OUT.low * run["task_us"] - LEFT_OUT.low_us)
    assert high == pytest.approx(LEFT_OUT.high * run["task_us"] + LEFT_OUT.high_us)
    assert run["incomplete"] is None
    assert f"range   {low:.1f} to {high:.1f} µs" in cli("run add").out
    assert load_runs("add.run")[0].task_us_range == (low, high)


def test_a_kernel_that_stops_has_an_incomplete_time(cli):
    line = "run add -p length=8192 -p depth=2 -p buffers=1"
    assert "did not reach its end" in cli(f"{line} --json").json["runs"][0]["incomplete"]
    text = cli(line).out
    assert "The time is incomplete" in text
    assert "four times in five" not in text


def test_each_size_has_its_own_best_in_every_report(cli):
    reply = cli("compare add -p length=32768,131072 -p buffers=1,2 -j 1 -o rows.json -o rows.csv")
    report = json.loads(Path("rows.json").read_text())
    runs = report["runs"]
    assert report["best"] == 3
    assert [run["size"] for run in runs] == [0, 0, 1, 1]
    assert [run["best_of_size"] for run in runs] == [False, True, False, True]
    assert [bool(run["work_differs"]) for run in runs] == [True, True, False, False]
    assert f"{3 * 2 * 32768:,} bytes" in runs[0]["work_differs"]
    assert [line[0] for line in reply.out.splitlines()[3:7]] == [*"~+ *"]
    rows = list(csv.DictReader(Path("rows.csv").read_text().splitlines()))
    assert [row["best_of_size"] for row in rows] == ["false", "true", "false", "true"]
    assert [rows[0]["speedup"], rows[2]["speedup"]] == ["1.0", "1.0"]
    for row, run in zip(rows, runs, strict=True):
        ends = [float(row["task_us_low"]), float(row["task_us_high"])]
        assert ends == pytest.approx(run["task_us_range"], abs=1e-4)


def test_other_input_files_are_other_work(cli):
    for name in "ab":
        np.save(f"{name}.npy", np.ones(2048, np.float16))
    runs = cli("compare add --input x=a.npy,b.npy -j 1 --json").json["runs"]
    assert [(run["size"], run["tie"]) for run in runs] == [(0, False), (1, False)]


def test_a_row_that_writes_far_less_is_never_best_and_a_workspace_is_no_work():
    def case(tiles: int = 16):
        x, y = np.ones(4096, np.float32), np.zeros(4096, np.float32)
        inputs = {"x": x, "y": y, "workspace": np.zeros(1024 * tiles, np.uint8)}
        return aicore_sim.Case(copy_tiles, inputs, scalars={"tiles": tiles})

    sweep = aicore_sim.compare(case, {"tiles": [4, 16]}, jobs=1)
    lazy, whole = sweep.to_dict()["runs"]
    assert lazy["task_us"] < whole["task_us"]
    assert (sweep.best, lazy["size"], lazy["pareto"], lazy["best_of_size"]) == (1, 0, False, False)
    assert "writes 4,096 bytes, where another row writes 16,384" in lazy["work_differs"]
    assert any("less work" in text.get_text() for text in sweep.plot().findobj(Text))


def test_scratch_and_scalar_stores_do_not_make_other_work():
    def kernel(x, y, spare, way):
        if way == "through spare":
            copy_tiles(x, spare, None, 1)
        if way != "scalar":
            copy_tiles(x if way == "direct" else spare, y, None, 1)
            return
        target = asc.GlobalTensor()
        target.set_global_buffer(y)
        for index in range(256):
            target.set_value(index, 1.0)

    def case(way: str = "direct"):
        sizes = {"x": 256, "y": 256, "spare": 512 if way == "direct" else 256}
        inputs = {name: np.ones(size, np.float32) for name, size in sizes.items()}
        return aicore_sim.Case(kernel, inputs, scalars={"way": way})

    sweep = aicore_sim.compare(case, {"way": ["direct", "through spare", "scalar"]}, jobs=1)
    rows = [(run["ok"], run["size"], run["work_differs"]) for run in sweep.to_dict()["runs"]]
    assert rows == [(True, 0, None)] * 3


def test_a_sweep_file_sets_l2_and_the_option_overrides_it(cli):
    Path("s.toml").write_text('format = 1\ntarget = "add"\nl2 = "dirty"\n')
    assert cli("compare s.toml --json").json["runs"][0]["l2"] == "dirty"
    assert cli("compare s.toml --l2 cold --json").json["runs"][0]["l2"] == "cold"
    Path("s.toml").write_text('format = 1\ntarget = "add"\nl2 = "hot"\n')
    assert cli("compare s.toml").status == 2
