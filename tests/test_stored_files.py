"""Files as earlier releases wrote them. Add to these, and never change them."""

import json
from pathlib import Path

from aicore_sim import load_runs
from aicore_sim.arch.chip import load_chip

STORED = Path(__file__).with_name("stored")


def test_a_saved_run_of_format_1(cli):
    clean, stuck = load_runs(STORED / "format-1.run")
    assert (clean.kernel, clean.cycles, clean.ub_bytes) == ("add", 7685, 3 * 4096)
    assert len(clean.timeline.cores[0].leases) == 3 * 8
    assert "double-buffer" in [advice.kind for advice in clean.advice]
    assert clean.to_dict()["critical_path"]["cycles"] == clean.cycles
    assert [(each.rule, each.cores) for each in stuck.findings] == [("deadlock", (0, 1))]
    entry = clean.to_dict()
    assert list(entry["pipes"]) == ["S", "MTE2", "V", "MTE3"]
    assert entry["memories"] == {"UB": {"bytes": 3 * 4096, "capacity": 196_608}}
    assert entry["instructions"] is None
    cli("plot -o run.png", str(STORED / "format-1.run"))
    assert Path("run.png").read_bytes().startswith(b"\x89PNG")


def test_a_saved_run_of_format_2(cli):
    (run,) = load_runs(STORED / "format-2.run")
    entry = run.to_dict()
    assert list(entry["pipes"]) == ["S", "MTE2", "MTE1", "V", "MTE3"]
    assert (run.cycles, run.ub_bytes, entry["instructions"]) == (7983, 16384, 88)
    assert entry["memories"]["L1"] == {"bytes": 65536, "capacity": 524_288}
    assert entry["critical_path"]["cycles"] == run.cycles
    cli("plot -o run.svg", str(STORED / "format-2.run"))
    assert "Split (MTE1)" in Path("run.svg").read_text("utf-8")


def test_a_chip_file_of_format_1():
    chip = load_chip(STORED / "chip-format-1.toml")
    assert (chip.clock_mhz, chip.cores, chip.memory.hbm_latency_ns) == (1500, 40, 300)


def test_a_measurements_file_of_format_1(cli):
    reply = cli("calibrate --json -o card.toml", str(STORED / "measurements-format-1.toml"))
    calibration = reply.json["calibration"]
    assert {each["name"]: each["measured"] for each in calibration["measurements"]} == {
        "tiny": {"task_us": 3.5, "pipe_us": {}},
        "add length=16384 on 2 cores": {
            "task_us": 9.5,
            "pipe_us": {"S": 1.2, "MTE2": 4.1, "V": 0.3, "MTE3": 2.2},
        },
    }
    assert list(calibration["parameters"]) == ["launch.base_us", "memory.hbm_latency_ns"]
    assert load_chip("card.toml").clock_mhz == 1500


def test_a_sweep_file_of_format_1(cli):
    runs = cli("compare --json --jobs 1", str(STORED / "sweep-format-1.toml")).json["runs"]
    rows = [(run["chip"], run["cores"], run["params"]["depth"]) for run in runs]
    assert rows == [("mine", 1, 2), ("mine", 2, 2)]


def keys(entry, path=""):
    """Each key's path. The items of a list share theirs."""
    if isinstance(entry, dict):
        for key, value in entry.items():
            yield f"{path}/{key}"
            yield from keys(value, f"{path}/{key}")
    elif isinstance(entry, list):
        for item in entry:
            yield from keys(item, path)


def test_a_report_still_has_the_keys_of_format_1(cli):
    stored = json.loads((STORED / "report-format-1.json").read_text("utf-8"))
    report = cli("run add -p length=16384 --cores 2 --json").json
    assert report["format"] == stored["format"]
    assert set(keys(stored)) <= set(keys(report))
