"""Runs that are too large, too long, or cut short."""

import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import aicore_sim
from aicore_sim.base import progress
from aicore_sim.run import settings
from aicore_sim.targets import launching

COMMAND = [sys.executable, "-m", "aicore_sim"]


@pytest.mark.parametrize("length", [20_000_000, 100_000_000], ids=["running", "rehearsed"])
def test_a_launch_that_is_too_large_is_refused_at_its_start(cli, length):
    reply = cli(f"run add -p length={length} -p tile=16 --timing-only --json")
    assert (reply.status, "--estimate" in reply.json["error"]) == (2, True)
    millions = int(reply.json["error"].partition("about ")[2].split()[0])
    # A tile takes three copies, an add, and four calls on each of three queues.
    assert millions * 1e6 >= 16 * length / 16


def test_one_launch_that_is_too_large_does_not_end_a_sweep(cli):
    large, small = cli("compare add -p length=100000000,64 -p tile=16 -j 1 --json").json["runs"]
    assert "--estimate" in large["findings"][0]["message"]
    assert small["ok"]


def test_time_that_a_kernel_waits_for_the_processor_does_not_count():
    assert aicore_sim.simulate(lambda: time.sleep(0.6), timeout=0.4).ok


def test_the_default_limit_spares_a_kernel_that_is_filling_its_output(cli, monkeypatch):
    monkeypatch.setattr(settings, "DEFAULT_TIMEOUT", 1)
    assert cli("run add -p length=400000 -p tile=16").status == 0


def test_tensors_that_the_machine_cannot_hold_are_refused(cli, monkeypatch):
    monkeypatch.setattr(launching, "_machine_bytes", lambda: 2**30)
    reply = cli(f"run add -p length={2**27} -p tile=8192")
    assert reply.status == 2
    assert "take 0.8 GiB and the run needs about 1.5, but this machine has 1.0" in reply.err


def test_a_timeout_says_how_to_raise_it(cli):
    assert "--timeout" in cli("run add -p length=1000000 -p tile=16 --timeout 0.05").out


def test_a_late_typing_error_ends_a_sweep_before_its_first_run(cli, user_file):
    user_file("""
        def case(count: int = 64):
            open("ran", "w").close()
            return aicore_sim.Case(scale, {"x": vector}, {"z": vector}, {"count": count})
    """)
    reply = cli("compare mine.py -p count=8,16,3z -j 1")
    assert (reply.status, "not '3z'" in reply.err) == (2, True)
    assert not Path("ran").exists()


def test_a_programs_runs_take_turns(cli, user_file):
    user_file("""
        import os, time
        os.mkdir("in use")
        time.sleep(0.4)
        os.rmdir("in use")
        scale[1](np.ones(64, np.float32), np.ones(64, np.float32), 64)
    """)
    runs = cli("compare mine.py --chip 910B1,910B2,910B3,910B4,910B2C --json").json["runs"]
    assert [run["ok"] for run in runs] == [True] * 5


def test_progress_is_drawn_on_a_terminal_and_then_erased(monkeypatch):
    reader, terminal = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    original = os.dup(2)
    os.dup2(terminal, 2)
    try:
        with os.fdopen(terminal, "w") as stream, monkeypatch.context() as patch:
            patch.setattr(sys, "stderr", stream)
            with progress.busy("compiling"), progress.shown():
                assert os.read(reader, 100).startswith(b"\rcompiling (")
        assert os.read(reader, 1000).endswith(b"\r\x1b[K")
    finally:
        os.dup2(original, 2)
        os.close(original)
        os.close(reader)


@pytest.mark.parametrize("line", ["run add", "run add --json", "list", "run nothing --json"])
def test_a_closed_pipe_ends_the_command_quietly(line):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, *line.split()], stdout=writer, stderr=subprocess.PIPE, text=True, check=False
    )
    os.close(writer)
    assert done.returncode == 141
    assert "Error" not in done.stderr


SLOW_COMPILER = """\
#!/bin/sh
[ "$1" = --version ] && exec echo g++ 12.1.0
sh -c 'echo $$ > started; exec sleep 60'
"""
ENDLESS_MAIN = """\
#include <stdio.h>
#include <unistd.h>
int main() { FILE *f = fopen("started", "w"); fprintf(f, "%d", getpid()); fclose(f); for (;;); }
"""
ENDLESS_KERNEL = """\
import os, pathlib, aicore_sim
def kernel():
    pathlib.Path("started").write_text(str(os.getpid()))
    while True: pass
def case(): return aicore_sim.Case(kernel)
"""


@pytest.mark.parametrize(
    ("line", "environment"),
    [
        ("run k.py", {}),
        ("calibrate k.py --task-us 3 -o out.toml", {}),
        ("run k.cpp", {}),
        ("run k.cpp", {"CXX": "./slow"}),
    ],
    ids=["python", "calibrate", "c++", "compiler"],
)
def test_ctrl_c_stops_everything(tmp_path, line, environment):
    for name, text in {
        "slow": SLOW_COMPILER,
        "k.cpp": ENDLESS_MAIN,
        "k.py": ENDLESS_KERNEL,
    }.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "slow").chmod(0o755)
    started = tmp_path / "started"
    with subprocess.Popen(
        [*COMMAND, *line.split()],
        cwd=tmp_path,
        env=os.environ | environment,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        while command.poll() is None and not (started.exists() and started.read_text()):
            time.sleep(0.02)
        command.send_signal(signal.SIGINT)
        complaints = command.communicate(timeout=30)[1]
    assert (command.returncode, complaints.strip()) == (130, b"")
    state = ["ps", "-o", "stat=", "-p", started.read_text().strip()]
    assert subprocess.run(state, capture_output=True, check=False).stdout.strip()[:1] in b"Z"
