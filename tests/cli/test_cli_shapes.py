"""References, lists of shapes, and the shapes that break kernels."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import aicore_sim
from aicore_sim.base import bundled
from aicore_sim.studies.edges.axes import followed

REFERENCES = """\
import numpy as np
from numpy import add

def by_name(y, x): return x + y
def by_position(a, b, unused=0): return (a + b,)
def with_scalar(x, y, length): return {"z": (x + y)[:length]}
def wide(*inputs): return np.sum(inputs, axis=0, dtype=np.float64)
def wrong(x, y): return x - y
def short(x, y): return x[:3]
def broken(x, y): return 1 // 0
def silent(x, y): pass
def misspelt(x, y, lenght): return x
def scaled(x, y, alpha): return x + alpha * y
def double(x): return 2 * x
def triple(x): return 3 * x
"""
CASE = """
def case(count=64):
    if count == 1:
        raise ValueError("too few")
    spec = aicore_sim.TensorSpec((count,), np.float32)
    return aicore_sim.Case(scale, {"x": spec}, {"z": spec}, {"count": count}, lambda x: 2 * x)
"""


@pytest.fixture(autouse=True)
def references(cli):
    Path("ref.py").write_text(REFERENCES)


def rules(run):
    return {finding["rule"] for finding in run["findings"]}


def verdicts(reply):
    return {tuple(each["shape"]): each["verdict"] for each in reply.json["edge_shapes"]["shapes"]}


@pytest.mark.parametrize("function", ["by_name", "by_position", "with_scalar", "wide", "add"])
def test_the_forms_of_a_reference(cli, function):
    assert cli(f"run add --reference ref.py:{function}").status == 0


def test_the_sides_of_a_square_are_not_varied_apart(cli):
    Path("square.py").write_text(
        "import aicore_sim\n"
        "def case(n=8):\n"
        "    square = aicore_sim.TensorSpec((n, n), 'float32')\n"
        "    return aicore_sim.Case(lambda x: None, {'x': square}, {})\n"
    )
    reply = cli("run square.py --edge-shapes")
    assert (reply.status, "sets just one axis" in reply.err) == (2, True)


def test_a_reference_replaces_that_of_the_case(cli):
    reply = cli("run add --json --reference ref.py:wrong")
    assert (reply.status, rules(reply.json["runs"][0])) == (1, {"mismatch"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ref.py", "FILE.py:FUNCTION"),
        ("none.py:f", "none.py does not exist"),
        ("ref.py:by_nmae", "did you mean 'by_name'"),
        ("ref.py:short", "z is float16[2048], but its reference is (3,)"),
        ("ref.py:broken", "ZeroDivisionError at line 10"),
        ("ref.py:silent", "not NoneType"),
        ("ref.py:misspelt", "did you mean 'length'"),
        ("ref.py:add --timing-only", "computes no values"),
        ("ref.py:add --trace ref.py", "it is the reference"),
    ],
)
def test_a_bad_reference_is_explained(cli, text, cause):
    reply = cli(f"run add --reference {text}")
    assert reply.status == 2
    assert cause in reply.err


def test_a_reference_judges_a_programs_launches(cli, user_file):
    user_file("aicore_sim.simulate(scale, np.ones(64, 'f'), np.zeros(64, 'f'), 64)")
    assert cli("run mine.py --reference ref.py:double").status == 0
    assert rules(cli("run mine.py --json --reference ref.py:triple").json["runs"][0]) == {
        "mismatch"
    }
    assert "cannot change a program's tensors" in cli("run mine.py --edge-shapes").err


def test_an_entry_takes_its_output_and_its_size_from_the_inputs(cli):
    line = "run add.asc --input x=float16[2,64] --input y=float16[2,64] --reference ref.py:wide"
    assert "-p length=x.size" in cli(f"{line} -p length=128 --edge-shapes").err
    reply = cli(f"{line} -p length=x.size --output z=z.npy --edge-shapes --json")
    assert reply.status == 0
    assert verdicts(reply)[1, 17] == "ok"
    assert (np.load("z.npy").dtype, np.load("z.npy").shape) == (np.float16, (2, 64))


def test_lists_of_inputs_advance_together(cli):
    line = "compare add -p length=x.size -p dtype=x.dtype --input x=float16[8,16],float32[100]"
    reply = cli(f"{line} --input y=float16[128],float32[100] -o rows.csv")
    assert "float16[8,16]" in reply.out
    rows = csv.DictReader(Path("rows.csv").read_text().splitlines())
    assert [(row["x"], row["y"], row["length"], row["ok"]) for row in rows] == [
        ("float16[8,16]", "float16[128]", "128", "true"),
        ("float32[100]", "float32[100]", "100", "true"),
    ]
    assert "x has 2, y has 3" in cli(f"{line} --input y=[1],[2],[3]").err
    assert "only compare takes lists" in cli("run add --input x=float16[1],float16[2]").err


def test_an_operator_over_shapes_and_attributes(cli):
    Path("sweeps").mkdir()
    np.save("sweeps/y.npy", np.ones(100, np.float32))
    Path("sweeps/s.toml").write_text(
        'format = 1\ntarget = "ScaledAdd"\nreference = "../ref.py:scaled"\n'
        '[inputs]\nx = ["float32[100]", "float32[7]"]\ny = "y.npy"\n[attributes]\nalpha = [2, -0.5]'
    )
    runs = cli("compare sweeps/s.toml --json").json["runs"]
    assert [(run["params"]["x"], run["params"]["alpha"], run["ok"]) for run in runs] == [
        ("float32[100]", 2, True),
        ("float32[100]", -0.5, True),
        ("float32[7]", 2, False),
        ("float32[7]", -0.5, False),
    ]


def test_a_shape_that_the_host_refuses_is_no_failure(cli):
    shutil.copytree(bundled.KERNELS / "ScaledAdd", "Mine")
    host = Path("Mine/op_host/scaled_add.cpp")
    host.write_text(host.read_text().replace("if (shape !=", "if (shape.GetDim(0) < 8 || shape !="))
    inputs = "--input x=float32[64] --input y=float32[64]"
    reply = cli(f"run Mine {inputs} --reference ref.py:scaled --edge-shapes --json")
    assert reply.status == 0
    assert [verdicts(reply)[size,] for size in (1, 7, 8, 9)] == ["refused", "refused", "ok", "ok"]


def test_the_smallest_shape_that_fails_is_reported(cli, user_file):
    user_file(CASE)  # DataCopy moves whole blocks of 8 floats, and the kernel has no tiles
    assert cli("run mine.py").status == 0
    reply = cli("run mine.py --edge-shapes --json")
    assert (reply.status, reply.json["ok"]) == (1, False)
    assert [verdicts(reply)[size,] for size in (1, 7, 8)] == ["refused", "failed", "ok"]
    smallest = reply.json["edge_shapes"]["smallest_failure"]
    assert smallest["shape"] == [7]
    assert "unwritten-output" in rules(smallest)
    reply = cli("compare mine.py --chip 910B2,910B4 --edge-shapes")
    assert reply.status == 1
    assert "The smallest shape that fails is [7] (chip=910B2)" in reply.out


def test_edge_shapes_suit_a_run():
    def kernel():
        asc = aicore_sim.asc
        asc.TPipe().init_buffer(asc.TQue(asc.TPosition.VECIN, 1), 2, 512)

    shapes = aicore_sim.edge_shapes((8, 64), np.float16, aicore_sim.simulate(kernel, cores=4))
    one_row = [(1, n) for n in (1, 3, 15, 16, 17, 64, 1023, 1025, 1040, 3072, 3089)]
    several = [(3, 64), (5, 64), (13, 64), (5, 1), (5, 17), (5, 65), (1021, 16)]
    assert shapes == sorted(one_row + several, key=np.prod)
    assert aicore_sim.edge_shapes(64, "float32")[:4] == [(1,), (7,), (8,), (9,)]


@pytest.mark.parametrize(
    ("old", "other", "new"),
    [
        ((4, 8, 64), (64,), (17,)),
        ((4, 8, 64), (4, 8, 1), (2, 3, 1)),
        ((4, 8, 64), (1, 8, 64), (1, 3, 17)),
        ((4, 8, 64), (32,), (6,)),
        ((4, 8, 64), (2048,), (102,)),
        ((4, 8, 64), (64, 100), (17, 100)),
        ((4, 8, 64), (5,), (5,)),
        ((4, 64, 64), (64,), (17,)),
        ((4, 64, 64), (4, 64, 1), (2, 3, 1)),
        ((1, 8, 64), (1,), (1,)),
    ],
)
def test_a_tensor_follows_the_axes_that_it_shares(old, other, new):
    assert followed(old, (2, 3, 17), other) == new


def test_a_case_follows_in_rows_and_columns(cli):
    np.save("gamma.npy", np.ones(24, np.float32))
    line = "run rmsnorm -p rows=2 -p columns=24 -p tile=64 --input gamma=gamma.npy --cores 2"
    tried = verdicts(cli(f"{line} --edge-shapes --json"))
    assert {(1, 7), (3, 24), (3, 25), (511, 8)} <= tried.keys()
    assert set(tried.values()) == {"ok"}


def test_an_axis_that_nothing_follows_stays(cli):
    line = "run rmsnorm -p columns=24 --input x=float32[2,24] -p rows=x.shape[0] --cores 2"
    assert verdicts(cli(f"{line} --edge-shapes --json")) == {(n, 24): "ok" for n in (1, 3, 7)}


def test_an_operator_whose_inputs_share_an_axis(cli):
    """A copy of ScaledAdd that adds y to every row, and forgets the rows beyond the fourth."""
    shutil.copytree(bundled.KERNELS / "ScaledAdd", "Rows")
    edits = {
        "host": {
            "shape != context->GetInputShape(1)->GetStorageShape()": "shape.GetDim(1) != "
            "context->GetInputShape(1)->GetStorageShape().GetDim(0) || shape.GetDim(1) > 2048",
            "set_share(share)": "set_share(share = shape.GetDim(1))",
            "CeilDivide(length, share), 1)": "std::min<uint64_t>(shape.GetDim(0), 4), 1)",
        },
        "kernel": {"y + start": "y"},
    }
    for side, changes in edits.items():
        source = Path(f"Rows/op_{side}/scaled_add.cpp")
        for old, new in changes.items():
            source.write_text(source.read_text().replace(old, new))
    np.save("y.npy", np.arange(64, dtype=np.float32))
    line = "run Rows --input x=float32[4,64] --input y=y.npy --reference ref.py:scaled"
    reply = cli(f"{line} --edge-shapes --json")
    tried = verdicts(reply)
    assert tried == {shape: "ok" if shape[0] <= 4 else "failed" for shape in tried}
    assert {(1, 7), (3, 64), (5, 64), (5, 65)} <= tried.keys()
    assert reply.json["edge_shapes"]["smallest_failure"]["inputs"] == {"x": [5, 1], "y": [1]}
