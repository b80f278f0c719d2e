"""`compare --against`: versions of a kernel on the same inputs and reference."""

import csv
import textwrap
from pathlib import Path

import numpy as np
import pytest

import aicore_sim
from aicore_sim.base import bundled

ADD = "asc.add(b, a, a, count)"
TRIPLE = "asc.muls(b, a, 3.0, count)"


@pytest.fixture
def version(user_file):
    """Write a version of z = x + x, with `compute` in place of its one vector call."""

    def write(name, compute=ADD, x="vector", more="reference=lambda x: 2 * x"):
        tensors = f'{{"x": {x}}}, {{"z": vector}}, {{"count": count}}'
        user_file(f"def case(count=64): return aicore_sim.Case(scale, {tensors}, {more})", name)
        lines = textwrap.indent(compute, "    ").lstrip()
        Path(name).write_text(Path(name).read_text().replace(ADD, lines))

    return write


def outcomes(reply):
    return {run["target"]: [f["rule"] for f in run["findings"]] for run in reply.json["runs"]}


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_every_candidate_is_a_row(cli, version, jobs):
    version("first.py")
    version("tries/right.py", "asc.muls(b, a, 2.0, count)")
    version("tries/own_reference.py", TRIPLE, more="reference=lambda x: 3 * x")
    version("tries/own_tolerance.py", TRIPLE, more="atol=10")
    version("tries/own_inputs.py", TRIPLE, x="np.zeros(64, 'f')")
    version("tries/other_size.py", x="np.zeros(32, 'f')")
    version("tries/typo.py", "asc.add(b, a")
    reply = cli(f"compare first.py --against tries/*.py --against first.py --json -j {jobs}")
    assert reply.status == 0
    assert outcomes(reply) == {
        "first.py": [],
        "tries/other_size.py": ["invalid-argument"],
        "tries/own_inputs.py": ["mismatch"],
        "tries/own_reference.py": ["mismatch"],
        "tries/own_tolerance.py": ["mismatch"],
        "tries/right.py": [],
        "tries/typo.py": ["does-not-build"],
    }


def test_without_a_reference_the_first_versions_outputs_judge(cli, version):
    version("first.py", x="np.random.rand(64).astype('f')", more="")
    version("right.py", "asc.muls(b, a, 2.0, count)", more="")
    version("wrong.py", TRIPLE, more="")
    version("typo.py", "asc.add(b, a")
    line = "compare first.py --against right.py --against wrong.py"
    assert list(outcomes(cli(f"{line} --json")).values()) == [[], [], ["mismatch"]]
    assert "checked against the outputs of first.py" in cli(line).out
    reply = cli("compare typo.py --against right.py")
    assert "does not build" in reply.out
    assert "No reference has checked the values of: right.py" in reply.out


def test_a_tensor_that_is_updated_in_place_is_judged(cli, version):
    for name, compute in (("first.py", ADD), ("same.py", ADD), ("wrong.py", TRIPLE)):
        version(name, compute, more="")
        text = Path(name).read_text().replace("(z_gm, b", "(x_gm, b")
        text = text.replace('{"x": vector}, {"z": vector}', '{"x": vector, "z": vector}, {}')
        Path(name).write_text(text)
    reply = cli("compare first.py --against same.py --against wrong.py --json")
    assert list(outcomes(reply).values()) == [[], [], ["mismatch"]]


def test_a_case_takes_the_size_of_every_input(cli):
    source = (bundled.KERNELS / "matmul.py").read_text()
    for name, m, n in (("first.py", 32, 48), ("other.py", 16, 64)):
        sized = source.replace(" m: int = 512", f" m: int = {m}")
        Path(name).write_text(sized.replace(" n: int = 512", f" n: int = {n}"))
    other = cli("compare first.py --against other.py -p k=128 --json").json["runs"][1]
    assert (other["ok"], other["params"]["m"], other["params"]["n"]) == (True, 32, 48)


def test_changes_by_pipe_and_by_line(cli, version):
    version("first.py")
    version("slower.py", f"# which moves every later line\nasc.exp(b, a, count)\n{ADD}")
    first, slower = cli("compare first.py --against slower.py --json").json["runs"]
    changes = slower["changes"]
    assert changes["pipes"] == {
        name: [first["pipes"][name]["busy_cycles"], pipe["busy_cycles"]]
        for name, pipe in slower["pipes"].items()
    }
    edits = [(each["edit"], each["after"]["code"]) for each in changes["lines"]]
    assert [each for each in edits if each[0] != "same"] == [("added", "asc.exp(b, a, count)")]
    on_path = [
        sum(line[side]["path_cycles"] for line in changes["lines"] if line[side])
        for side in ("before", "after")
    ]
    longer = slower["critical_path"]["cycles"] - first["critical_path"]["cycles"]
    assert on_path[1] - on_path[0] == longer > 0
    assert "+ asc.exp(b, a, count)" in cli("compare first.py --against slower.py").out


def test_each_configuration_has_its_own_baseline(cli):
    Path("s.toml").write_text('format = 1\ntarget = "add"\nagainst = "add_flags"\ncores = [1, 2]')
    reply = cli("compare s.toml -p length=8192 -o rows.csv -o rows.json --save rows.run")
    assert "add_flags against add (cores=2)" in reply.out
    rows = csv.DictReader(Path("rows.csv").read_text().splitlines())
    assert [(row["target"], row["cores"]) for row in rows] == [
        (target, cores) for cores in "12" for target in ("add", "add_flags")
    ]
    assert [run.baseline for run in aicore_sim.load_runs("rows.run")] == [None, 0, None, 2]


def test_cxx_and_an_operator_against_python(cli):
    Path("typo.asc").write_text(
        (bundled.KERNELS / "add.asc").read_text().replace("::Add(", "::Ad(")
    )
    reply = cli("compare add --against add.asc --against typo.asc --against ScaledAdd --json")
    assert list(outcomes(reply).values()) == [[], [], ["does-not-build"], []]
    assert [len(run["comparisons"]) for run in reply.json["runs"]] == [1, 1, 0, 1]


def test_edge_shapes_are_tried_on_each_version(cli):
    reply = cli("compare add --against add_flags --edge-shapes --json")
    shapes = reply.json["edge_shapes"]["shapes"]
    assert {(each["run"], each["verdict"]) for each in shapes} == {(0, "ok"), (1, "ok")}


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--against none.py", "no such file"),
        ("--against none/*.py", "no file matches"),
        ("--against add_flags -p lenght=8", "did you mean 'length'"),
    ],
)
def test_a_slip_in_the_command_is_bad_input(cli, more, cause):
    reply = cli(f"compare add {more}")
    assert reply.status == 2
    assert cause in reply.err


def test_from_python_with_arrays_and_a_reference(cli):
    xs = [np.full(100, value, np.float32) for value in (1, 2)]
    sweep = aicore_sim.compare(
        "ScaledAdd",
        against="ScaledAdd",
        inputs={"x": xs, "y": aicore_sim.TensorSpec(100, "float32")},
        attributes={"alpha": [2, 3]},
        reference=lambda x, y, alpha: 1 + alpha * y,
    )
    assert [(run.params["x"], run.ok) for run in sweep.results] == [
        *[("float32[100]#0", True)] * 2,
        *[("float32[100]#1", False)] * 2,
    ]
    sweep.save("sweep.run")
    assert len(aicore_sim.load_runs("sweep.run")) == len(sweep.to_csv().splitlines()) - 1 == 4
