"""A machine that is short of something is never the kernel's fault, and is left as it was found."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from aicore_sim import UsageError
from aicore_sim.base import cache
from aicore_sim.cxx.build.preprocessor import Sources, preprocess
from aicore_sim.targets.operators.project.sources import Project

PROGRAM = """\
#include <cstdio>
#include <string>
#include <unistd.h>
#include "acl/acl.h"
#include "forwarder.h"
void linger() { if (!fork()) { fprintf(fopen("pid", "w"), "%d", getpid()); fflush(0); sleep(600); }
                while (access("pid", F_OK)) {} usleep(100000); }
__global__ __vector__ void k(GM_ADDR z, bool forks) {
    AscendC::GlobalTensor<float> g; g.SetGlobalBuffer((__gm__ float *)z); g.SetValue(0, 1.f);
    if (forks) fork();
}
int main(int argc, char **argv) {
    std::string how = argv[1];
    uint8_t *z;
    for (int i = 0; i < 300; i++) aclrtMalloc((void **)&z, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    if (how == "gm") aclrtMalloc((void **)&z, 8ull << 30, ACL_MEM_MALLOC_HUGE_FIRST);
    if (how == "new") z = new uint8_t[8ull << 30];
    if (how == "linger" || how == "sleep") linger();
    do k<<<1, nullptr, nullptr>>>(z, how == "fork"); while (how == "loop");
    if (how == "sleep") sleep(600);
}
"""
STUCK_COMPILER = """\
#!/bin/sh
case " $* " in *" -c "*) echo $$ > pid; exec sleep 600;; esac
exec c++ "$@"
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    (folder / "k.asc").write_text(PROGRAM)
    (folder / "forwarder.h").write_text('#include "kernel_tensor.h"\n')  # it has a stand-in
    return folder


@pytest.fixture
def program(sources, monkeypatch, cli):
    """The folder is part of a build's key, so these tests share one."""
    monkeypatch.chdir(sources)
    Path("pid").unlink(missing_ok=True)


def shell(line):
    """`$sim` in the line is the command."""
    environment = os.environ | {"sim": f"{sys.executable} -m aicore_sim"}
    environment |= {"OPENBLAS_NUM_THREADS": "1"}  # each of its threads reserves addresses
    pipe = subprocess.PIPE
    return subprocess.Popen(["bash", "-c", line], env=environment, stderr=pipe, text=True)


def outcome(line):
    with shell(line) as command:
        complaints = command.communicate(timeout=300)[1]
    assert "Traceback" not in complaints
    return command.returncode, complaints


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def noted_pid():
    return int((Path("pid").exists() and Path("pid").read_text().strip()) or 0)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def rules(report):
    return [each["rule"] for part in (report, *report["runs"]) for each in part["findings"]]


@pytest.mark.parametrize(("how", "status"), [("plain", 0), ("gm", 2), ("new", 2)])
def test_under_a_limit_on_addresses(program, how, status):
    got, complaints = outcome(f"ulimit -v 6000000; $sim run k.asc -- {how}")
    assert (got, "ulimit -v" in complaints) == (status, status == 2)


def test_a_damaged_cache_is_built_again(cli, program, tmp_path, monkeypatch):
    monkeypatch.setenv("AICORE_SIM_CACHE", str(tmp_path))
    expected = cli("run k.asc --json -- plain").json
    assert expected["ok"]
    for pattern, damage in {
        "*.so": lambda data: data[: len(data) // 2],
        "*.json": lambda data: b"[]",
        "*.*o": lambda data: bytes(len(data)),
        "*": lambda data: b"",
    }.items():
        for file in filter(Path.is_file, tmp_path.rglob(pattern)):
            file.write_bytes(damage(file.read_bytes()))
        assert cli("run k.asc --json -- plain").json == expected, pattern


@pytest.fixture
def beside_the_cache(tmp_path, monkeypatch):
    """Gives a function that lists all that lies outside an empty cache, but near it."""
    monkeypatch.setenv("AICORE_SIM_CACHE", str(tmp_path / "cache"))
    return lambda: {
        path for path in tmp_path.rglob("*") if tmp_path / "cache" not in (path, *path.parents)
    }


@pytest.mark.parametrize("name", ["{}/a.h", "../a.h", "lib/../../a.h", "../new/../cache/a.h"])
def test_nothing_outside_the_cache_is_written(name, tmp_path, beside_the_cache):
    with pytest.raises(UsageError, match="not in the build cache"):
        cache.store(cache.cache_folder() / name.format(tmp_path), b"")
    assert not beside_the_cache()


def test_no_include_puts_a_stand_in_in_the_wrong_place(tmp_path, beside_the_cache):
    """The last two would leave a file where the stand-in for the real header needs a folder."""
    names = f"{tmp_path}/graph/a.h", "graph/../../../a.h", "../../lib/a.h", "lib/.", "lib/math"
    dead = "".join(f'#include "{name}"\n' for name in names)
    (source := tmp_path / "k.cpp").write_text(f"#if 0\n{dead}#endif\n")
    preprocess(Sources((source,)), ())
    source.write_text('#include "lib/math/tanh_tiling.h"\n')
    preprocess(Sources((source,)), ())
    assert beside_the_cache() == {source}


def test_no_include_of_an_operator_is_forwarded_from_outside_the_cache(tmp_path, beside_the_cache):
    (kernel := tmp_path / "op" / "op_kernel").mkdir(parents=True)
    (kernel / "a.h").touch()
    names = f"{tmp_path}/op/../op_kernel/a.h", "../../../../op/a.h"
    (source := kernel / "op.cpp").write_text("".join(f'#include "{name}"\n' for name in names))
    before = beside_the_cache()
    folders = Project(tmp_path / "op").includes("op_kernel", [source])
    assert any((folder / names[1]).is_file() for folder in folders)
    assert beside_the_cache() == before


def test_a_cache_that_takes_no_more_is_named(program, tmp_path):
    status, complaints = outcome(f"ulimit -f 8; AICORE_SIM_CACHE={tmp_path} $sim run k.asc")
    assert (status, f"cannot write to the build cache {tmp_path}" in complaints) == (2, True)
    assert not list(tmp_path.glob("aicore-sim-*"))


def test_a_full_cache_loses_what_was_unused_for_longest(tmp_path, monkeypatch):
    monkeypatch.setenv("AICORE_SIM_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MOST_BYTES", 2500)
    reused, oldest, old, older, new = (tmp_path / f"{digit * 32}.o" for digit in "01234")
    for days, path in {9: reused, 8: oldest, 7: older, 6: old, 99: tmp_path / "mine.o"}.items():
        cache.store(path, bytes(1000))
        for file in tmp_path.glob(f"{path.name}*"):
            os.utime(file, (0, time.time() - days * 86400))
    assert cache.is_intact(reused)
    cache._trim.cache_clear()
    cache.store(new, b"")
    assert set(tmp_path.glob("*.o")) == {reused, old, new, tmp_path / "mine.o"}
    assert len(list(tmp_path.glob("*.seal"))) == 4


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("exec c++ -E -xc++ /dev/null > /dev/full", "No space left on device"),
        ("echo 'cc1plus: out of memory allocating 8 bytes' >&2; exit 1", "out of memory"),
        ("echo 'g++: fatal error: Killed signal terminated program as' >&2; exit 1", "Killed"),
        ("kill -KILL $$", "Killed"),
    ],
)
def test_a_compiler_that_the_machine_stops(cli, monkeypatch, script, cause):
    Path("k.cpp").write_text("int main() {}")
    Path("cxx").write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec c++ --version\n{script}\n')
    Path("cxx").chmod(0o755)
    monkeypatch.setenv("CXX", str(Path("cxx").absolute()))
    reply = cli("run k.cpp")
    assert (reply.status, cause in reply.err) == (2, True), reply.err


def test_a_source_that_speaks_of_a_full_disk_still_does_not_compile(cli):
    Path("k.cpp").write_text("#error sorry: No space left on device\nint main() {}")
    assert cli("run k.cpp").status == 3


@pytest.mark.parametrize("value", ['"g++', "g++ \\", "''", "g++ -fnonsense", "gcc", "./junk", "/"])
def test_a_malformed_cxx(cli, monkeypatch, value):
    Path("junk").write_bytes(b"\0junk")
    Path("junk").chmod(0o755)
    monkeypatch.setenv("CXX", value)
    reply = cli("run add.asc")
    assert (reply.status, bool(re.search("CXX|cannot run", reply.err))) == (2, True)


@pytest.mark.parametrize("line", ["run add", "run add --json", "--help", "run talks.py"])
def test_a_full_standard_output(cli, line):
    Path("talks.py").write_text("print('x' * 100_000)")
    expected = "error: cannot write the output: No space left on device\n"
    assert outcome(f"$sim {line} > /dev/full") == (2, expected)


def test_the_status_survives_streams_that_are_full_or_closed():
    assert outcome("$sim run nothing --json &> /dev/full") == (2, "")
    assert outcome("$sim run add >&-") == (0, "")


def test_a_cxx_program_that_launches_for_ever(cli, program):
    report = cli("run k.asc --json --timeout 0.4 -- loop").json
    assert "timeout" in rules(report)
    assert len(report["runs"]) <= 11


@pytest.mark.parametrize(
    "body",
    [
        "while True: nothing[1]()",
        "nothing[1](); time.sleep(600)",
        "while True: pass",
        "asc.jit(lambda: time.sleep(600))[1]()",
    ],
)
def test_a_python_program_that_never_ends(cli, body):
    head = "import time; from aicore_sim import asc\nnothing = asc.jit(lambda: None)\n"
    Path("k.py").write_text(head + body)
    report = cli("run k.py --json --timeout 0.2").json
    [finding] = [each for part in (report, *report["runs"]) for each in part["findings"]]
    assert (finding["rule"], finding["locations"][0]["line"]) == ("timeout", 3)


def test_a_kernel_that_forks_is_reported_once(cli, program):
    report = cli("run k.asc --json -- fork").json
    assert (len(report["runs"]), report["ok"]) == (1, True)


@pytest.mark.parametrize(
    ("line", "is_late"), [("-- linger", False), ("--timeout 0.2 -- sleep", True)]
)
def test_what_a_program_starts_ends_with_it(cli, program, line, is_late):
    assert ("timeout" in rules(cli(f"run k.asc --json {line}").json)) == is_late
    eventually(lambda: has_ended(noted_pid()))


@pytest.mark.parametrize(
    "line",
    [
        "exec $sim run k.asc -- sleep",
        "CXX=$TMPDIR/../cxx AICORE_SIM_CACHE=$TMPDIR exec $sim run k.asc",
        "exec $sim compare $TMPDIR/../k.py --cores 1,2 -j 2",
    ],
    ids=["run", "build", "sweep"],
)
def test_a_killed_command_leaves_nothing_behind(program, tmp_path, line):
    (scratch := tmp_path / "scratch").mkdir()
    (tmp_path / "cxx").write_text(STUCK_COMPILER)
    (tmp_path / "cxx").chmod(0o755)
    (tmp_path / "k.py").write_text(
        "import os, time\nprint(os.getpid(), file=open('pid', 'w'), flush=True)\ntime.sleep(600)"
    )
    with shell(f"export TMPDIR={scratch}; {line}") as command:
        try:
            eventually(noted_pid)
            started = psutil.Process(command.pid).children(recursive=True)
        finally:
            command.kill()
    eventually(lambda: all(has_ended(each.pid) for each in started))
    assert not list(scratch.glob("aicore-sim-*"))
