"""A sweep gives the same rows wherever it runs, and loses none that has finished."""

import json
import linecache
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import aicore_sim
from aicore_sim.base import bundled
from aicore_sim.studies.sweep import cluster as cluster_module

ADD = (bundled.KERNELS / "add.py").read_text("utf-8")
GRID = "-p length=8192 -p tile=0,512,131072 -p buffers=1,2"
MOODY = """
import os, time
from pathlib import Path
import adder

def case(tile: int = 512, mood: str = "calm"):
    print("hello from", mood)
    if mood == "fatal":
        os.kill(os.getpid(), 9)
    if mood == "gone":
        os._exit(3)
    if mood.startswith("/"):  # wait at this gate until it opens
        Path(f"{mood}.{os.getppid()}.{os.getpid()}").touch()
        while not Path(mood).exists():
            time.sleep(0.02)
    return adder.case(8192, tile)
"""


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def rules(runs):
    return [[finding["rule"] for finding in run["findings"]] for run in runs]


@pytest.fixture
def project(cli, tmp_path, monkeypatch):
    folder = tmp_path / "my project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    Path("adder.py").write_text(ADD, "utf-8")
    Path("moody.py").write_text(MOODY, "utf-8")
    yield folder
    sys.modules.pop("adder", None)


@pytest.fixture
def notebook_case(monkeypatch):
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, ADD.splitlines(True), "<cell>"))
    names = {"__name__": "__main__"}
    exec(compile(ADD, "<cell>", "exec"), names)
    return names["case"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.wait_for_workers(2)
        yield cluster.scheduler_address


def test_workers_give_the_serial_rows(cli):
    serial = cli(f"compare add {GRID} --json --jobs 1").json
    assert rules(serial["runs"])[:4] == [["invalid-argument"]] * 2 + [[]] * 2
    assert cli(f"compare add {GRID} --json --jobs 3").json == serial


def test_new_interpreters_give_them_too(notebook_case, monkeypatch):
    serial = aicore_sim.compare(notebook_case, {"tile": [512, 1024]}, jobs=1)
    monkeypatch.setitem(sys.modules, "torch", None)
    parallel = aicore_sim.compare(notebook_case, {"tile": [512, 1024]}, jobs=2)
    assert parallel.to_dict() == serial.to_dict()


def test_a_point_that_kills_its_worker_is_a_crash_row(cli, project):
    reply = cli("compare moody.py -p tile=512,1024 -p mood=fatal,calm --json")
    assert rules(reply.json["runs"]) == [["crash"], [], ["crash"], []]
    assert reply.json["runs"][2]["params"] == {"tile": 1024, "mood": "fatal"}
    assert reply.err.count("hello from calm") == 2


@pytest.mark.parametrize("fork", [True, False])
def test_a_crash_row_says_how_its_worker_ended(cli, project, monkeypatch, fork):
    if not fork:
        monkeypatch.setitem(sys.modules, "torch", None)
    killed, gone, calm = cli("compare moody.py -j 2 -p mood=fatal,gone,calm --json").json["runs"]
    assert f"died: {signal.strsignal(9)}" in killed["findings"][0]["message"]
    assert "exited with status 3" in gone["findings"][0]["message"]
    assert calm["ok"]


def test_bad_input_does_not_wait_for_other_points(cli, project):
    reply = cli("compare moody.py -j 2 -p tile=512,wide -p", f"mood={project}/never")
    assert (reply.status, "whole number" in reply.err) == (2, True)


@pytest.mark.parametrize(("jobs", "gates"), [("-j 2", 2), ("", 1)])
def test_ctrl_c_keeps_the_finished_rows_and_no_process(project, jobs, gates):
    line = f"-m aicore_sim compare moody.py {jobs} --json -o rows.csv -p"
    moods = f"mood=calm,glad,{project}/gate1,{project}/gate2,late"
    with subprocess.Popen(
        [sys.executable, *line.split(), moods],
        stdout=subprocess.PIPE,
        start_new_session=True,
        env=os.environ | {"LOKY_MAX_CPU_COUNT": "1"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
    ) as command:
        try:
            wait_for(lambda: len(list(project.glob("gate*"))) >= gates)
            children = psutil.Process(command.pid).children(recursive=True)
            os.killpg(command.pid, signal.SIGINT)
            report = json.loads(command.communicate(timeout=60)[0])
        finally:
            command.kill()
    assert (command.returncode, report["ok"], report["interrupted"]) == (130, False, True)
    assert [run["params"]["mood"] for run in report["runs"]] == ["calm", "glad"]
    assert len(Path("rows.csv").read_text("utf-8").splitlines()) == 3
    assert not any(child.is_running() for child in children)


def test_ctrl_c_ends_the_workers_compilers(project):
    stuck = project / "stuck"
    stuck.write_text('#!/bin/sh\ncase "$*" in *-E*) touch pid.$$; exec sleep 600;; esac; c++ "$@"')
    stuck.chmod(0o755)
    with subprocess.Popen(
        [sys.executable, "-m", "aicore_sim", "compare", "add.asc", "--cores", "1,2", "-j", "2"],
        start_new_session=True,
        env=os.environ | {"CXX": "./stuck"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        try:
            wait_for(lambda: len(list(project.glob("pid.*"))) == 2)
            os.killpg(command.pid, signal.SIGINT)
            assert command.wait(60) == 130
        finally:
            command.kill()
    compilers = [int(path.suffix[1:]) for path in project.glob("pid.*")]
    wait_for(lambda: not any(map(psutil.pid_exists, compilers)))


def test_a_cluster_without_the_files_survives_a_dead_worker(cli, project, cluster, monkeypatch):
    gate = project.with_name("gate")
    np.save("x.npy", np.arange(8192).astype(np.float16))
    Path("truth.py").write_text("def add(x, y):\n    return x + y\n")
    Path("chip.toml").write_text('format = 1\nextends = "910B4"\n')
    line = "compare moody.py --json --input x=x.npy --reference truth.py:add --chip chip.toml"
    grid = "-p", "tile=512,131072", "-p", f"mood=calm,{gate}"
    gate.touch()
    serial = cli(line, *grid, "--jobs", "1").json
    assert [run["ok"] for run in serial["runs"]] == [True, True, False, False]
    assert serial["runs"][2]["findings"][0]["locations"][0]["file"] == str(project / "adder.py")
    assert cli(line, *grid, "--jobs", "2").json == serial
    for path in gate.parent.glob("gate*"):
        path.unlink()

    submit = cluster_module._submit

    def submit_with_the_files_gone(client, work):
        """Workers are on this machine, so the files go before they hear of any job."""
        calls = []

        class Recorder:
            def submit(self, function, *args, **options):
                if function is bytes:
                    return client.submit(function, *args, **options)
                return calls.append((function, args, options))

        list(submit(Recorder(), work))
        for path in project.glob("*.*"):
            path.unlink()
        return [client.submit(function, *args, **options) for function, args, options in calls]

    def kill_a_busy_worker():
        try:
            [mark, *_] = wait_for(lambda: list(gate.parent.glob("gate.*")))
            os.kill(int(mark.name.split(".")[1]), signal.SIGKILL)
        finally:
            gate.touch()

    monkeypatch.setattr(cluster_module, "_submit", submit_with_the_files_gone)
    with ThreadPoolExecutor() as pool:
        killed = pool.submit(kill_a_busy_worker)
        reply = cli(line, *grid, "--scheduler", cluster)
        killed.result()
    assert reply.json == serial
    assert reply.err.count("hello from") == 4


def test_an_operator_runs_on_a_cluster(cli, project, cluster):
    shutil.copytree(bundled.KERNELS / "ScaledAdd", "Op")
    Path("extra.h").write_text("// outside the operator's folder\n")
    [source] = Path("Op/op_kernel").glob("*.cpp")
    source.write_text('#include "../../extra.h"\n' + source.read_text("utf-8"), "utf-8")
    Path("truth.py").write_text("def scaled(x, y, alpha):\n    return x + alpha * y\n")
    tensors = "--input x=float16[4096] --input y=float16[4096] --reference truth.py:scaled"
    [run] = cli(f"compare Op {tensors} --attr alpha=2 --json --scheduler", cluster).json["runs"]
    assert (run["ok"], run["findings"], run["cycles"] > 0) == (True, [], True)


def test_a_notebooks_case_runs_everywhere(notebook_case, cluster):
    params = {"length": 8192, "tile": [512, 131072], "dtype": np.float32}
    serial = aicore_sim.compare(notebook_case, params, jobs=1)
    assert ([result.ok for result in serial.results], serial.best) == ([True, False], 0)
    for where in ({"jobs": 2}, {"scheduler": cluster}):
        sweep = aicore_sim.compare(notebook_case, params, **where)
        assert sweep.to_dict() == serial.to_dict()
        assert sweep.results[1].findings == serial.results[1].findings


def test_other_versions_go_to_a_cluster(notebook_case, cluster, tmp_path):
    other = tmp_path / "other.py"
    other.write_text((bundled.KERNELS / "add_flags.py").read_text())
    options = {"against": other, "params": {"length": 4096}}
    sweep = aicore_sim.compare(notebook_case, scheduler=cluster, **options)
    assert [result.ok for result in sweep.results] == [True, True]
    assert sweep.to_dict() == aicore_sim.compare(notebook_case, jobs=1, **options).to_dict()


def test_a_chips_architecture_goes_everywhere(cli, project, cluster):
    Path("arch.toml").write_text('extends = "2201"\nmacros = { LENGTH = 8 }\n')
    Path("chip.toml").write_text('extends = "910B2"\narch = "arch.toml"\n')
    Path("fill.asc").write_text(
        '#include "kernel_operator.h"\n'
        "__global__ __aicore__ void fill(__gm__ float *z, int k) { z[0] = k * LENGTH; }\n"
    )
    np.save("z.npy", np.float32([16]))
    line = "compare fill.asc --chip chip.toml --expect z=z.npy -p k=1,2 --json"
    for where in ("--jobs 1", "--jobs 2", f"--scheduler {cluster}"):
        assert [run["ok"] for run in cli(f"{line} {where}").json["runs"]] == [False, True]


def test_the_manuals_example_is_the_commands_report(cli):
    page = (Path(__file__).parents[2] / "docs" / "sweeps.md").read_text("utf-8")
    names = {}
    reply = cli("compare add -p length=65536 -p buffers=1,2 --cores 1,4 --json")
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    assert names["sweep"].to_dict() == reply.json
    assert "<table" in names["sweep"]._repr_html_()
    assert names["sweep"].plot().axes


def test_a_scheduler_that_cannot_be_used_is_bad_input(cli, monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        line = f"compare add --scheduler tcp://127.0.0.1:{silent.getsockname()[1]}"
        reply = cli(line)
        assert (reply.status, reply.err.count("\n")) == (2, 1)
        assert "no Dask scheduler answers" in reply.err
        monkeypatch.setitem(sys.modules, cluster_module.__name__, None)
        assert "aicore-sim[dask]" in cli(line).err
    assert cli("compare add --jobs 0").status == 2
