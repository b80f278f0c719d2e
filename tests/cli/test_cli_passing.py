"""What keeps a run from passing, beside errors: --strict, an exit and a stop."""

import json
import shutil
from pathlib import Path

import pytest

import aicore_sim
from aicore_sim import asc

LEAKY = """
    def leaky(x, z, count, leak):
        scale(x, z, count)
        if leak:
            asc.set_flag(asc.HardEvent.S_MTE2, 0)

    def case(leak: int = 1):
        return aicore_sim.Case(leaky, {"x": vector}, {"z": vector}, {"count": 64, "leak": leak})
"""


@pytest.mark.parametrize(
    "command", ["run", "plot -o a.svg", "compare -j 1 -p leak=1,0 -o a.csv -o a.svg"]
)
def test_strict_fails_on_a_warning(cli, user_file, command):
    user_file(LEAKY)
    assert cli(f"{command} mine.py").status == 0
    assert cli(f"{command} mine.py --strict --ignore leak").status == 0
    failed = cli(f"{command} mine.py --strict")
    assert failed.status == 1
    assert "Failed by --strict, for the warnings of: leak" in failed.out
    assert "has errors" not in failed.out
    report = json.loads(cli(f"{command} mine.py --strict --json").out)
    assert (report["ok"], report["strict"], report["runs"][0]["ok"]) == (False, ["leak"], False)


def test_strict_judges_a_saved_run_and_is_not_saved(cli, user_file):
    user_file(LEAKY)
    assert cli("run mine.py --strict --save a.run").status == 1
    assert [cli(f"plot a.run -o a.svg {flag}").status for flag in ("", "--strict")] == [0, 1]


def test_strict_from_python():
    def leaky():
        asc.set_flag(asc.HardEvent.S_MTE2, 0)

    def has_its_own(strict):
        seen.append(strict)
        leaky()

    seen = []
    assert aicore_sim.simulate(leaky).ok
    assert not aicore_sim.simulate(leaky, strict=True).ok
    assert aicore_sim.simulate(has_its_own, strict=7).ok
    assert seen == [7]


@pytest.mark.parametrize("leave", ["sys.exit()", "os._exit(0)"])
def test_a_python_kernel_that_exits(cli, user_file, leave):
    user_file(f"""
        import os, sys
        def leaves():
            {leave}
        aicore_sim.simulate(lambda: None)
        aicore_sim.simulate(leaves)
        sys.exit(0)
    """)
    ran = cli("run mine.py --ignore crash")
    assert ran.status == 1
    assert "the kernel calls exit(0)" in ran.out
    assert leave in ran.out


EXITS = """
#include <cstdlib>
#include <unistd.h>
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __aicore__ void leave(int how) {
    if (how == 1) exit(0);
    if (how == 2) _exit(0);
    if (how == 3) quick_exit(0);
    if (how == 4) exit(3);
}
int main(int, char **argv) {
    leave<<<1, nullptr, nullptr>>>(0);
    leave<<<1, nullptr, nullptr>>>(atoi(argv[1]));
    exit(0);
}
"""


@pytest.mark.parametrize("how", range(5))
@pytest.mark.parametrize("form", ["-- {}", "--entry leave -p how={}"])
def test_a_cxx_kernel_that_exits(cli, form, how):
    Path("leave.asc").write_text(EXITS, "utf-8")
    ran = cli(f"run leave.asc --ignore crash {form.format(how)}")
    assert (ran.status, "the kernel calls exit" in ran.out) == ((1, True) if how else (0, False))


def endless():
    while True:
        pass


def empty_queue():
    pipe, queue = asc.TPipe(), asc.TQue()
    pipe.init_buffer(queue, 1, 32)
    queue.deque(asc.float32)


@pytest.mark.parametrize(
    ("kernel", "rule", "seconds"),
    [(endless, "timeout", 0.2), (empty_queue, "queue-misuse", None), (asc.trap, "crash", None)],
)
def test_a_stop_cannot_be_ignored(kernel, rule, seconds):
    result = aicore_sim.simulate(kernel, ignore=rule, timeout=seconds)
    assert [(each.rule, each.severity) for each in result.findings] == [(rule, "error")]


def test_an_operator_that_does_not_list_the_chip(cli):
    shutil.copytree(Path(__file__).parents[2] / "kernels" / "ScaledAdd", "Op")
    host = Path("Op/op_host/scaled_add.cpp")
    host.write_text(host.read_text("utf-8").replace("ascend910_93", "ascend310p"), "utf-8")
    command = "run Op --input x=float16[64] --input y=float16[64] --strict"
    assert cli(command).status == 0
    ran = cli(f"{command} --chip 910_9382")
    assert ran.status == 1
    assert "but not ascend910_93" in ran.out
    assert "ascend310p" in ran.out
