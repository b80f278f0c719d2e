import csv
import json
from pathlib import Path


def test_the_grid_has_every_combination(cli):
    report = cli("compare add -p buffers=1,2 --cores 1,2 --chip 910B2,910B4 --json").json
    rows = [(run["chip"], run["cores"], run["params"]["buffers"]) for run in report["runs"]]
    assert rows == [(chip, n, b) for chip in ("910B2", "910B4") for n in (1, 2) for b in (1, 2)]
    times = [run["task_us"] for run in report["runs"]]
    assert times[report["best"]] == min(times)


def test_failed_configurations_are_rows_and_never_best(cli):
    reply = cli("compare add -p tile=65536,0,2048 -o rows.csv -o rows.json -o rows.svg --save runs")
    report = json.loads(Path("rows.json").read_text())
    rules = [[finding["rule"] for finding in run["findings"]] for run in report["runs"]]
    assert (reply.status, report["best"]) == (0, 2)
    assert "ub-overflow" in rules[0]
    assert rules[1:] == [["invalid-argument"], []]
    with Path("rows.csv").open() as file:
        assert [row["tile"] for row in csv.DictReader(file)] == ["65536", "0", "2048"]
    assert "tile must be at least 1" in reply.err
    assert "<svg" in Path("rows.svg").read_text(encoding="utf-8")


def test_no_correct_row_is_a_failure(cli):
    reply = cli("compare add -p length=8192 -p depth=2,3 -p buffers=1 --json")
    assert (reply.status, reply.json["ok"], reply.json["best"]) == (1, False, None)


def test_the_bundled_sweep_runs_from_any_folder(cli):
    report = cli("compare configs/sweeps/queue_depth.toml -p length=32768 --json").json
    assert report == cli("compare queue_depth -p length=32768 --json").json
    assert all(run["ok"] and run["params"]["length"] == 32768 for run in report["runs"])
    assert report["runs"][report["best"]]["params"]["buffers"] > 1
