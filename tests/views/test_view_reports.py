import csv
import io
import json

import numpy as np
import pytest

from aicore_sim.report.finding import Finding
from aicore_sim.report.result import Comparison
from aicore_sim.views.comparison.data import comparison_csv
from aicore_sim.views.comparison.table import print_comparison
from aicore_sim.views.exports.json import run_entry
from aicore_sim.views.exports.trace import write_trace
from aicore_sim.views.terminal.findings import print_findings
from aicore_sim.views.terminal.run import print_run
from aicore_sim.views.usage import coverage

OVERFLOW = Finding("ub-overflow", "error", "the buffers need too much")


def test_coverage_agrees_with_counting_cycles():
    starts = np.random.default_rng(0).integers(0, 90, 40)
    ends = starts + np.arange(40) % 11
    open_at = [((starts <= cycle) & (cycle < ends)).sum() for cycle in range(100)]
    expected = np.reshape(open_at, (10, 10)).mean(axis=1)
    assert coverage(starts, ends, np.linspace(0, 100, 11)) == pytest.approx(expected)


def test_json_describes_the_slowest_core(make_run):
    entry = run_entry(make_run(tiles=2, cores=2))
    assert (entry["cycles"], entry["bottleneck"], entry["ub_bytes"]) == (400, "MTE2", 4096)
    pipe = entry["pipes"]["MTE2"]
    assert (pipe["stage"], pipe["start"], pipe["end"]) == ("CopyIn", 20, 320)
    assert (pipe["busy_cycles"], pipe["busy_ratio"]) == (200, 0.5)
    assert pipe["stall_cycles"]["buffer"] == sum(pipe["stall_cycles"].values()) == 200


def test_json_is_strict_whatever_the_parameters(make_run, race):
    params = {"a": np.float32("nan"), "b": np.arange(2), "c": np.float16, "d": (-np.inf, np.True_)}
    result = make_run(0, params=params, findings=[race])
    entry = json.loads(json.dumps(run_entry(result), allow_nan=False))
    assert entry["params"] == {"a": "nan", "b": [0, 1], "c": "float16", "d": ["-inf", True]}
    assert entry["findings"][0]["locations"][1] == {
        "file": "/kernels/scale.py",
        "line": 19,
        "note": "V reads it",
    }


def test_a_whole_report(make_run, printed):
    assert printed(print_run, make_run(1), width=41).splitlines() == [
        "scale on 910B2, 1 core (tiles=1)",
        "  values  y matches the reference, bit-exact (2,048 elements)",
        "  time    100 cycles = 0.10 µs; 1.10 µs with the launch",
        "  UB      4 KiB of 16 KiB (25%)",
        "",
        "               busy 0         100 cycles",
        "  Scalar  S     10% ██··················",
        "  CopyIn  MTE2  50% ··██████████········",
        "  Compute V     15% ············███·····",
        "  CopyOut MTE3  25% ···············█████",
    ]


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"values": False}, "timing only"),
        ({"comparisons": []}, "no reference"),
        ({"comparisons": [Comparison("y", 9, 0, False, 0.5)]}, "within tolerance"),
        ({"comparisons": [Comparison("y", 9, 2, False, 0.5)]}, "in 2 of 9 elements"),
        ({"findings": [OVERFLOW]}, "not to be trusted"),
    ],
)
def test_verdicts(make_run, printed, changes, verdict):
    assert verdict in printed(print_run, make_run(**changes))


def test_a_finding_reads_like_a_compilers(printed, race):
    assert printed(print_findings, [race]).splitlines() == [
        "error[race]: V may read x too early (core 0, and 7 more)",
        "  scale.py:18  copy(x[i], gm)   MTE2 writes it",
        "  scale.py:19  muls(y, x)       V reads it",
        "  fix: use a queue",
    ]


@pytest.mark.parametrize(
    ("encoding", "name"), [("utf-8", "加"), ("gbk", "加"), ("ascii", "\\u52a0")]
)
def test_users_text_stays_text(make_run, printed, encoding, name):
    result = make_run(kernel="[red]加:smile:\x1b[2J")
    for text in (
        printed(print_run, result, encoding=encoding),
        printed(print_comparison, [result, make_run()], 0, encoding=encoding),
    ):
        assert f"[red]{name}:smile:\\x1b[2J" in text


def test_the_table_has_what_varies_and_says_why_a_row_failed(make_run, printed):
    runs = [make_run(0, findings=[OVERFLOW]), make_run(30), make_run(10)]
    assert printed(print_comparison, runs, 2).splitlines()[:6] == [
        "kernel=scale, chip=910B2, cores=1",
        "",
        "  tiles  cycles  task µs  range  speed-up     UB    S  MTE2    V  MTE3",
        "      0  does not fit UB",
        "     30   3,000     4.00            1.00x  4 KiB  10%   50%  15%   25%",
        "*    10   1,000     2.00            2.00x  4 KiB  10%   50%  15%   25%",
    ]


def test_csv_keeps_numbers_and_disarms_formulas(make_run):
    runs = [
        make_run(30, params={"=a": "=1+1", "cycles": -2.5}),
        make_run(10, params={"=a": "@b", "cycles": -2.5}, findings=[OVERFLOW]),
    ]
    good, bad = csv.DictReader(io.StringIO(comparison_csv(runs, 0)))
    assert (good["'=a"], good["param.cycles"], good["cycles"]) == ("'=1+1", "-2.5", "3000")
    assert (good["best"], bad["ok"], bad["'=a"], bad["cycles"]) == ("true", "false", "'@b", "")
    assert bad["error"] == "ub-overflow: the buffers need too much"


def test_the_trace_has_launches_one_after_another(make_run):
    file = io.StringIO()
    write_trace([make_run(1, name='"加\\'), make_run(1, cores=2)], file)
    trace = json.loads(file.getvalue())
    assert (trace["displayTimeUnit"], trace["profilingType"]) == ("ns", "op")
    events = trace["traceEvents"]
    threads = {e["args"]["name"]: e["tid"] for e in events if e["name"] == "thread_name"}
    assert set(threads) == {"SCALAR", "VECTOR", "MTE2", "MTE3"}
    assert 0 not in threads.values()
    events = [event for event in events if event.get("cat") != "stall"]
    scalar = [e for e in events if e["ph"] == "X" and e["tid"] == threads["SCALAR"]]
    assert {(e["name"], e["args"]["code"]) for e in scalar} == {("Dispatch", "")}
    loads = [e for e in events if e["ph"] == "X" and e["tid"] == threads["MTE2"]]
    assert [(e["pid"], e["ts"], e["dur"]) for e in loads] == [
        (0, 0.01, 0.05),
        (0, 1.11, 0.05),
        (1, 1.12, 0.1),
    ]
    assert loads[0]["args"] == {
        "code": "/kernels/scale.py:18",
        "detail": 'DataCopy "加\\, tile 0, 4096 bytes',
    }


def test_a_trace_of_nothing_is_valid():
    file = io.StringIO()
    write_trace([], file)
    assert json.loads(file.getvalue())["traceEvents"] == []


def test_a_table_of_many_settings_fits_80_columns(make_run, printed):
    names = ("length", "tile", "depth", "buffers", "dtype")
    runs = [make_run(params=dict.fromkeys(names, value)) for value in (1, 262144)]
    table = printed(print_comparison, runs, 0).splitlines()[2:5]
    assert max(map(len, table)) <= 80
    assert table[2].split()[-6:] == ["1.00x", "4", "KiB", "50%", "15%", "25%"]
