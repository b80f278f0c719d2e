"""The manual's failing kernels, hangs, and what is said of wrong outputs."""

import inspect
import json
import re
import textwrap
from pathlib import Path

import numpy as np
import pytest
from harness import drain, gm

import aicore_sim
from aicore_sim import asc
from aicore_sim.arch.chip import load_chip
from aicore_sim.cli import main
from aicore_sim.report.finding import RULES
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import run_launch

PAGE = (Path(__file__).parents[2] / "docs" / "rules.md").read_text("utf-8")
EXAMPLES = dict(re.findall(r"### (\S+)\n.*?```python\n(.*?)```", PAGE, re.S))
FRAME = re.search(r"```python\n(.*?)    \.\.\.\n```", PAGE, re.S)[1]
CASE = """
def case(bad: int = 1):
    global BAD
    BAD, x = bad, np.ones(64, np.float32)
    z = aicore_sim.TensorSpec(64, np.float32)
    return aicore_sim.Case(kernel, {"x": x}, {"z": z}, reference=lambda x: {"z": x})
"""


@pytest.fixture
def command(tmp_path, capfd):
    def run(body, line="run"):
        imports = "import numpy as np\nimport aicore_sim\nfrom aicore_sim import asc\n"
        file = tmp_path / "example.py"
        file.write_text(imports + FRAME + textwrap.indent(body, "    ") + CASE, "utf-8")
        status = main([*line.split(), str(file), "--json"])
        return status, json.loads(capfd.readouterr().out)

    return run


@pytest.mark.parametrize("rule", sorted(RULES.keys() - {"device-compile", "illegal-tiling"}))
def test_the_manual_has_a_kernel_that_breaks(rule, command):
    options = {"cross-core-race": "--cores 2", "timeout": "--timeout 0.2"}.get(rule, "")
    _, report = command(EXAMPLES[rule], f"run {options}")
    found = report["findings"] + [each for run in report["runs"] for each in run["findings"]]
    assert (rule, RULES[rule]) in [(each["rule"], each["severity"]) for each in found]
    assert (PAGE.index(f"### {rule}\n") > PAGE.index("## Warnings")) == (RULES[rule] == "warning")


def test_the_manual_shows_a_real_finding(command, cli):
    command(EXAMPLES["race"])
    assert re.search(r"```text\n(.*?)```", PAGE, re.S)[1] in cli("run example.py").out


def test_silencing_on_the_command_line(command):
    lines = "run", "run --ignore race --ignore leak", "run --ignore rase"
    assert [command(EXAMPLES["race"], line)[0] for line in lines] == [1, 0, 2]


def test_the_faster_row_is_not_best_if_it_races(command):
    body = "asc.abs(a, a, 64)\nBAD or asc.pipe_barrier(asc.PipeID.PIPE_ALL)\n"
    _, report = command(body + "asc.data_copy(z_gm, a, 64)\n", "compare -p bad=1,0")
    racy, correct = report["runs"]
    assert racy["task_us"] < correct["task_us"]
    assert report["best"] == 1


def test_a_wait_before_its_set_is_not_simulated(command):
    body = "asc.wait_flag(asc.HardEvent.V_MTE3, 0)\nasc.set_flag(asc.HardEvent.V_MTE3, 0)\n"
    status, report = command(body)
    assert status == 4
    assert "V_MTE3" in report["error"]


def empty_loop():
    while True:
        pass


def loop_of_calls():
    while True:
        asc.pipe_barrier(asc.PipeID.PIPE_V)


@pytest.mark.parametrize("kernel", [empty_loop, loop_of_calls])
def test_a_runaway_is_stopped_in_its_loop(kernel):
    (finding,) = aicore_sim.simulate(kernel, timeout=0.2, cores=2).findings
    assert finding.rule == "timeout"
    assert finding.locations[0].line - inspect.getsourcelines(kernel)[1] in (1, 2)


def ones(z, count):
    pipe, buffer = asc.TPipe(), asc.TBuf()
    pipe.init_buffer(buffer, 256)
    asc.duplicate(buffer.get(asc.float32), 1.0, 64)
    drain()
    asc.data_copy(gm(z + 64 * asc.get_block_idx()), buffer.get(asc.float32), count)


def judge(kernel, z, expected=None, cores=1, rtol=None, **scalars):
    references = {} if expected is None else {"z": expected}
    launch = Launch(kernel, {"z": z, **scalars}, "k", cores, frozenset("z"), references)
    launch.rtol = launch.atol = rtol
    return run_launch(launch, Settings(load_chip("910B2"))).findings


@pytest.mark.parametrize(
    ("wrong", "words", "writer"),
    [
        (np.s_[250:], ["6 of 256", "the tail, elements 250-255", "z[250]"], "core 3"),
        (np.s_[128:192], ["64 of 256", "the share of core 2"], "core 2"),
        (np.s_[15::16], ["the last 1 in every 16"], "core 0"),
        (np.s_[:], ["all of them"], "core 0"),
    ],
)
def test_a_mismatch_has_a_pattern_and_a_writer(wrong, words, writer):
    expected = np.ones(256, np.float32)
    expected[wrong] = 2
    (finding,) = judge(ones, np.zeros_like(expected), expected, cores=4, count=64)
    assert [word for word in words if word not in finding.message] == []
    assert writer in finding.message
    assert finding.locations[0].code.startswith("asc.data_copy(gm(z")


def test_a_gap_in_every_share():
    (finding,) = judge(ones, np.zeros(256, np.float32), cores=4, count=56)
    assert finding.rule == "unwritten-output"
    assert "the last 8 in every 64" in finding.message


def rounded(z, step):
    pipe, buffer = asc.TPipe(), asc.TBuf()
    pipe.init_buffer(buffer, 256)
    step(buffer.get(z.dtype))
    drain()
    asc.data_copy(gm(z), buffer.get(z.dtype), 16)


def test_a_half_accumulator_stalls():
    def count_up(total):
        asc.duplicate(total, 0.0, 16)
        for _ in range(4096):
            asc.adds(total, total, 1.0, 16)

    expected = np.full(16, 4096, np.float32)
    (finding,) = judge(rounded, np.zeros(16, np.float16), expected, step=count_up)
    assert finding.rule == "mismatch"
    assert judge(rounded, np.zeros(16, np.float32), expected, step=count_up) == []


def test_reciprocal_needs_a_wider_tolerance():
    def invert(a):
        asc.duplicate(a, 1.3, 16)
        asc.reciprocal(a, a, 16)

    z, expected = np.zeros(16, np.float32), np.full(16, 1 / 1.3)
    assert [each.rule for each in judge(rounded, z, expected, step=invert)] == ["mismatch"]
    assert judge(rounded, z, expected, rtol=2**-8, step=invert) == []
