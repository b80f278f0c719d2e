import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from aicore_sim.base.output_file import replacing


def test_add_reports_the_effective_parameters(cli):
    reply = cli("run add -p depth=2 --chip ascend910b3 --cores 2 --json")
    assert (reply.status, reply.json["format"], reply.json["ok"]) == (0, 1, True)
    [run] = reply.json["runs"]
    assert (run["kernel"], run["chip"], run["cores"]) == ("add", "910B3", 2)
    assert run["params"] == {
        "length": 2048,
        "tile": 2048,
        "depth": 2,
        "buffers": 2,
        "dtype": "float16",
    }


def test_tensors_come_from_files_and_go_to_files(cli):
    x, y = np.random.default_rng(1).normal(size=(2, 8, 256)).astype(np.float16)
    np.save("x.npy", x)
    y.tofile("y.bin")
    np.save("sum.npy", x + y)
    reply = cli(
        "run add --input x=x.npy --input y=y.bin --expect z=sum.npy "
        "--output z=z.npy:float16[8,256] --output y=copy.bin --trace trace.json"
    )
    assert reply.status == 0
    np.testing.assert_array_equal(np.load("z.npy"), x + y, strict=True)
    assert Path("copy.bin").read_bytes() == y.tobytes()
    assert json.loads(Path("trace.json").read_text())["traceEvents"]


def test_the_seed_chooses_the_inputs(cli):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        cli(f"run add --seed {seed} --input x=half[8,256] --output x={name}.bin")
    assert Path("a.bin").read_bytes() == Path("b.bin").read_bytes() != Path("c.bin").read_bytes()


def test_a_mismatch_fails_and_replaces_no_tensor_file(cli):
    np.save("fives.npy", np.full(2048, 5, np.float16))
    Path("old.bin").write_bytes(b"precious")
    reply = cli("run add --expect z=fives.npy --output z=old.bin --json")
    assert reply.status == 1
    assert [finding["rule"] for finding in reply.json["runs"][0]["findings"]] == ["mismatch"]
    assert Path("old.bin").read_bytes() == b"precious"
    assert cli("run add --expect z=fives.npy --atol 8").status == 0


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")

    def write_half():
        with replacing(path, "w") as file:
            file.write("ne")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run ad", "did you mean 'add'"),
        ("run", "TARGET"),
        ("rnu add", "rnu"),
        ("run missing.py", "no such file"),
        ("run add --chp 910B2", "--chp"),
        ("run add --chip 910Z", "910Z"),
        ("run add --cores 0", "cores must be between"),
        ("run add --cores 1,2", "only compare takes lists"),
        ("run add --seed x", "--seed"),
        ("run add --l2 hot", "hot"),
        ("run add --rtol -1", "--rtol"),
        ("run add -p tiel=1", "did you mean 'tile'"),
        ("run add -p tile", "NAME=VALUE"),
        ("run add -p tile=big", "tile must be a whole number"),
        ("run add -p tile=0", "tile must be at least 1"),
        ("run add -p tile=16 -p tile=32", "twice"),
        ("run add -p dtype=float17", "float17"),
        ("run add -p length=1000000000000", "over the limit"),
        ("run add --input w=float16[2048]", "unknown input 'w'"),
        ("run add --input x=float32[2048]", "float32[2048]"),
        ("run add --input x=missing.npy", "missing.npy"),
        ("run add --output z=nowhere/z.npy", "no folder"),
        ("run add --expect z=float16", "needs a file"),
        ("run add --expect z=z.npy --timing-only", "--timing-only"),
        ("run add --trace same --save same", "two outputs"),
        ("plot add", "-o"),
        ("plot add -o add.gif", ".png"),
        ("plot add -o add.png --window 9:3", "must end after"),
        ("plot add -o add.png --show-cores 1", "no core 1"),
        ("plot add -o add.png --run 1", "no run 1"),
        ("compare add -p tile=0,-1", "tile must be at least 1"),
        ("compare add -p tile=16,big", "'big'"),
        ("compare missing.toml", "missing.toml"),
    ],
)
def test_bad_input_names_its_cause(cli, line, cause):
    reply = cli(line, "--json")
    assert (reply.status, reply.json["ok"]) == (2, False)
    assert cause in reply.json["error"]
    assert reply.err == f"error: {reply.json['error']}\n"
    assert not list(Path().iterdir())


def test_an_empty_operator_folder_is_bad_input(cli):
    Path("MyOp/op_kernel").mkdir(parents=True)
    reply = cli("run MyOp")
    assert reply.status == 2
    assert "no sources in op_host" in reply.err


def test_a_saved_run_plots_as_the_run_did(cli):
    view = "--show-cores 1 --window 100:"
    assert cli(f"plot add --cores 2 --save add.run -o first.png {view}").status == 0
    assert cli(f"plot add.run -o second.png {view}").status == 0
    assert Path("first.png").read_bytes().startswith(b"\x89PNG")
    assert Path("first.png").read_bytes() == Path("second.png").read_bytes()
    assert "--show-cores" in cli("plot add.run -o third.png --cores 1").err


def test_list_and_version(cli):
    assert {"add", "910B2", "queue_depth"} <= set(cli("list").out.split())
    assert "add" in cli("list --json").json["kernels"]
    assert cli("--version").out.startswith("aicore-sim ")


def test_run_loads_no_slow_library(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "aicore_sim", "run", "add"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    modules = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in modules
    assert not modules & {"matplotlib", "ml_dtypes", "scipy"}
