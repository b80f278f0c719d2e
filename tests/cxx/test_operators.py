"""Custom-operator folders, from the command line and from Python."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import aicore_sim
from aicore_sim.base.errors import UsageError
from aicore_sim.cxx.build.toolchain import Compiler
from aicore_sim.views.result import KernelError

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "operators.md").read_text("utf-8")

TILING = """\
#include "register/tilingdata_base.h"
BEGIN_TILING_DATA_DEF(SumTiling)
TILING_DATA_FIELD_DEF(uint32_t, count);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF(int64_t, offset);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Sum, SumTiling)
"""

HOST = """\
#include "log/log.h"
#include "register/op_def_registry.h"
#include "sum_tiling.h"
#include "tiling/platform/platform_ascendc.h"

static ge::graphStatus Tile(gert::TilingContext *context)
{
    std::string mode = context->GetAttrs()->GetStr(0);
    OP_CHECK_IF(mode == "fail", OP_LOGE(context, "%d is too many", 7), return ge::GRAPH_FAILED);
    OP_CHECK_IF(mode == "dlog", dlog_error(0, "%d is too few", 2), return ge::GRAPH_FAILED);
    if (mode == "crash") *(volatile int *)nullptr = 0;
    while (mode == "hang") {}

    uint32_t count = context->GetDynamicInputShape(0, 0)->GetStorageShape().GetShapeSize();
    SumTiling tiling;
    tiling.set_count(count);
    tiling.set_scale(2);
    tiling.set_offset(1);
    gert::TilingData *raw = context->GetRawTilingData();
    tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    if (mode != "forget") raw->SetDataSize(tiling.GetDataSize());
    if (mode != "idle") context->SetBlockDim(1);
    context->SetTilingKey(mode == "negate" ? 5 : 0);
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->GetWorkspaceSizes(1)[0] =
        platform.GetLibApiWorkSpaceSize() + (mode == "cramped" ? 4 : count * 4);
    return ge::GRAPH_SUCCESS;
}

namespace ops {
struct Sum : OpDef {
    explicit Sum(const char *name) : OpDef(name)
    {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT});
        Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        Attr("mode").AttrType(REQUIRED).String();
        Attr("seed").AttrType(OPTIONAL).Int(3);
        AICore().SetTiling(Tile);
    }
};
OP_ADD(Sum);
}
"""

# z = scale * (the sum of the list x) + offset, by way of the workspace. Key 5 negates it.
KERNEL = """\
#include "kernel_operator.h"
using namespace AscendC;
STRUCT
extern "C" __global__ __aicore__ void sum(GM_ADDR x, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    READ
    ListTensorDesc list(x);
    GlobalTensor<float> xGm, zGm, sums;
    zGm.SetGlobalBuffer((__gm__ float *)z);
    sums.SetGlobalBuffer((__gm__ float *)workspace);
    for (uint32_t i = 0; i < t.count; i++) {
        sums.SetValue(i, 0);
        for (uint32_t k = 0; k < list.GetSize(); k++) {
            xGm.SetGlobalBuffer(list.GetDataPtr<float>(k));
            sums.SetValue(i, sums.GetValue(i) + xGm.GetValue(i));
        }
        zGm.SetValue(i, (TILING_KEY_IS(5) ? -1 : 1) * (t.scale * sums.GetValue(i) + t.offset));
    }
}
"""

GENERATED = "GET_TILING_DATA(t, tiling);"
REGISTERED = "REGISTER_TILING_DEFAULT(Plain); GET_TILING_DATA(t, tiling);"
CAST = "auto &t = *reinterpret_cast<__gm__ Plain *>(tiling);"
SAME = "struct Plain { uint32_t count; float scale; int64_t offset; };"
LONGER = "struct Plain { uint32_t count; float scale; int64_t offset; int64_t more; };"
SWAPPED = "struct Plain { float scale; uint32_t count; int64_t offset; };"

X = np.arange(10, dtype=np.float32).reshape(2, 5)
SUM = 2 * X.sum(0) + 1
LIST = "--input x[0]=a.npy --input x[1]=b.npy"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One path for every version of the project, so that what they share is compiled once."""
    folder = tmp_path_factory.mktemp("operator") / "Sum"
    for side in ("op_host", "op_kernel"):
        (folder / side).mkdir(parents=True)
    return folder


@pytest.fixture
def project(folder, tmp_path):
    def write(read=GENERATED, struct="", host=HOST, header=TILING):
        kernel = KERNEL.replace("STRUCT", struct).replace("READ", read)
        (folder / "op_kernel/sum.cpp").write_text(kernel)
        (folder / "op_host/sum_tiling.h").write_text(header)
        (folder / "op_host/sum.cpp").write_text(host or "")
        if host is None:
            (folder / "op_host/sum.cpp").unlink()
        return folder

    for name, array in zip("abz", (*X, SUM), strict=True):
        np.save(tmp_path / f"{name}.npy", array)
    return write


@pytest.fixture(scope="module")
def scaled_add():
    return aicore_sim.load(ROOT / "kernels" / "ScaledAdd")


def the_error(findings):
    [finding] = [each for each in findings if each.severity == "error"]
    return f"{finding.rule}: {finding.message}"


def test_the_example_from_the_command_line(cli):
    x, y = np.random.default_rng(0).random((2, 7, 1001), np.float32)
    np.save("x.npy", x)
    np.save("y.npy", y)
    reply = cli(
        "run ScaledAdd --input x=x.npy --input y=y.npy --attr alpha=-3 --output z=z.npy "
        "-p tile=256 --save z.run --json"
    )
    [run] = reply.json["runs"]
    assert (reply.status, run["findings"], run["cores"]) == (0, [], 7)
    np.testing.assert_array_equal(np.load("z.npy"), x - 3 * y, strict=True)
    fields = {"length": 7007, "share": 1024, "tile": 256, "alpha": -3}
    assert run["tiling"] == {"tiling_key": 0, "workspace_bytes": 0, **fields}
    assert cli("plot z.run -o z.svg --json").json["runs"][0]["tiling"] == run["tiling"]
    assert "ScaledAdd" in cli("list --json").json["kernels"]


def test_reading_the_tiling_data_is_not_a_loop_over_elements(scaled_add):
    x = np.ones(64, np.float32)
    advice = aicore_sim.simulate(scaled_add, x, x).advice
    assert [each.message for each in advice if "GET_TILING_DATA" in each.message] == []


def test_an_input_can_be_written_out_and_checked_as_for_work_in_place(cli):
    np.save("x.npy", np.arange(64, dtype=np.float32))
    np.save("y.npy", np.ones(64, np.float32))
    run = "run ScaledAdd --input x=x.npy --input y=y.npy --output x=after.npy --json"
    assert cli(f"{run} --expect x=x.npy").status == 0
    assert np.load("after.npy").tolist() == list(range(64))
    [finding] = cli(f"{run} --expect x=y.npy").json["runs"][0]["findings"]
    assert finding["rule"] == "mismatch"


def test_a_reference_of_another_shape_points_to_the_hosts_inference(cli):
    Path("ref.py").write_text("def total(x, y):\n    return (x + y).sum()\n")
    reply = cli(
        "run ScaledAdd --input x=float32[64] --input y=float32[64] --reference ref.py:total"
    )
    assert (reply.status, "the host's inference, and --output" in reply.err) == (2, True)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("length", [0, 1, 15, 17, 2049, 100_003, 1_000_001])
def test_the_example_at_any_length(scaled_add, dtype, length):
    x, y = np.random.default_rng(length).random((2, length)).astype(dtype)
    z = np.zeros_like(x)
    result = aicore_sim.simulate(scaled_add, x, y, z)
    assert (result.findings, result.params) == ([], {"alpha": 1})
    np.testing.assert_array_equal(z, x + y)
    np.testing.assert_array_equal(scaled_add(x, y, alpha=0.5), x + y / 2, strict=True)


@pytest.mark.parametrize(("formula", "status"), [("x + alpha * y", 0), ("x - y", 1)])
def test_a_reference_judges_a_program_that_launches_an_operator(cli, formula, status):
    Path("program.py").write_text(
        "import numpy as np, aicore_sim\n"
        f"operator = aicore_sim.load({str(ROOT / 'kernels' / 'ScaledAdd')!r})\n"
        "x = np.arange(10, dtype=np.float32)\n"
        "aicore_sim.simulate(operator, x, x + 1, np.zeros_like(x), alpha=2.0)\n"
        "operator(x, x + 1)\n"
    )
    Path("reference.py").write_text(f"def z(x, y, alpha):\n    return {formula}\n")
    reply = cli("run program.py --reference reference.py:z --json")
    assert (reply.status, len(reply.json["runs"])) == (status, 2)
    for run in reply.json["runs"]:
        assert [each["name"] for each in run["comparisons"]] == ["z"]
        assert [each["rule"] for each in run["findings"]] == ["mismatch"] * status


def test_a_loaded_operator_does_not_call_the_compiler_again(scaled_add, monkeypatch):
    scaled_add(X, X)
    monkeypatch.delattr(Compiler, "run_all")
    np.testing.assert_array_equal(scaled_add(X[0], X[1], alpha=2), X[0] + 2 * X[1])


def test_a_plain_call_raises(scaled_add):
    with pytest.raises(KernelError, match="tiling function of ScaledAdd returns a failure"):
        scaled_add(X, X[0])
    with pytest.raises(UsageError, match="beta"):
        scaled_add(X, X, beta=1)
    with pytest.raises(UsageError, match="x of ScaledAdd is one tensor"):
        scaled_add([X, X], X)


def test_the_manuals_commands(cli):
    lines = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.S)).replace("\\\n", "").splitlines()
    commands = [shlex.split(line)[1:] for line in lines if "--reference" not in line]
    replies = [cli("", *command) for command in commands]
    assert {reply.status for reply in replies} == {0}
    shown = re.search(r"```text\n(.*?)```", PAGE, re.S)[1]
    assert " ".join(shown.split()) in " ".join(replies[0].out.split())
    assert "8 cores" in replies[0].out


def test_the_manuals_pytest_suite(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(
        re.search(r"```python\n(import numpy as np\n\nimport aicore_sim.*?)```", PAGE, re.S)[1],
        names,
    )
    names["test_a_tail"]()
    names["test_it_takes_every_core"]()


def test_lists_workspace_and_keys(cli, project):
    run = f"run {project()} {LIST} --json"
    reply = cli(f"{run} --attr mode=plain --expect z=z.npy")
    fields = {"count": 5, "scale": 2, "offset": 1}
    assert reply.status == 0
    assert reply.json["runs"][0]["tiling"] == {"tiling_key": 0, "workspace_bytes": 20, **fields}
    assert cli(f"{run} --attr mode=plain -p tiling_key=5 -p scale=3 --output z=z.npy").status == 0
    np.testing.assert_array_equal(np.load("z.npy"), -(3 * X.sum(0) + 1))

    operator = aicore_sim.load(project())
    np.testing.assert_array_equal(operator([*X], mode="negate", seed=-1), -SUM)
    np.testing.assert_array_equal(operator([X[1]] * 3, mode="plain"), 6 * X[1] + 1)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("fail", "invalid-argument: the tiling function of Sum returns a failure: 7 is too many"),
        ("dlog", "invalid-argument: the tiling function of Sum returns a failure: 2 is too few"),
        ("crash", "crash: in the host's tiling function"),
        ("hang", "timeout: in the host's tiling function"),
        ("idle", "invalid-argument: .* sets 0 blocks.*SetBlockDim"),
        ("cramped", "out-of-bounds: .*workspace"),
        ("forget", "invalid-argument: .* 0 bytes .* 16.*SetDataSize"),
    ],
)
def test_a_faulty_tiling_function(project, mode, expected):
    timeout = 0.3 if mode == "hang" else None
    result = aicore_sim.simulate(aicore_sim.load(project()), [*X], mode=mode, timeout=timeout)
    first = next(each for each in result.findings if each.severity == "error")
    assert re.match(expected, the_error([first]))


@pytest.mark.parametrize("read", [REGISTERED, CAST])
def test_a_kernel_with_its_own_struct(project, read):
    operator = aicore_sim.load(project(read, SAME), params={"offset": 11})
    np.testing.assert_array_equal(operator([*X], mode="plain"), SUM + 10)
    forgotten = aicore_sim.simulate(operator, [*X], mode="forget")
    assert re.match("invalid-argument: .* 0 bytes .* 16", the_error(forgotten.findings))


@pytest.mark.parametrize(
    ("read", "struct", "expected"),
    [
        (REGISTERED, LONGER, "16 bytes of tiling data, but the kernel's Plain has 24"),
        (CAST, LONGER, "16 bytes of tiling data, but the kernel's Plain has 24"),
        (REGISTERED, SWAPPED, "scale is float32 at byte 4 of 16 .* at byte 0 of 16"),
    ],
)
def test_structs_that_differ(project, read, struct, expected):
    result = aicore_sim.simulate(aicore_sim.load(project(read, struct)), [*X], mode="plain")
    assert re.match(f"invalid-argument: .*{expected}", the_error(result.findings))


def test_two_copies_of_a_plain_struct(project):
    filling = "*context->GetTilingData<Plain>() = {count, 2, 1};\n"
    host = re.sub(r"SumTiling tiling;.*GetDataSize\(\)\);\n", filling, HOST, flags=re.S)
    operator = aicore_sim.load(project(REGISTERED, SWAPPED, host, SAME))
    result = aicore_sim.simulate(operator, [*X], mode="plain")
    assert "scale is float32 at byte 4 of 16" in the_error(result.findings)


@pytest.mark.parametrize(("host", "status"), [(None, 2), ("#error unfinished", 3)])
def test_every_field_given_skips_the_host(cli, project, host, status):
    folder = project(host=host)
    (folder / "op_kernel/sum.cpp").write_text(
        KERNEL.replace("STRUCT", "")
        .replace("READ", GENERATED)
        .replace("ListTensorDesc list(x);", "")
        .replace("list.GetSize()", "1")
        .replace("list.GetDataPtr<float>(k)", "(__gm__ float *)x")
    )
    run = f"run {folder} --input x=b.npy --output z=z.npy -p count=5 -p scale=4"
    assert cli(run).status == status
    assert cli(f"{run} -p offset=-2").status == 0
    np.testing.assert_array_equal(np.load("z.npy"), 4 * X[1] - 2)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--attr mode=plain", "Sum needs the input x; give --input x[0]=FILE"),
        (LIST, "Sum needs the string attribute mode; give --attr mode=VALUE"),
        (f"{LIST} --attr mdoe=plain", "did you mean 'mode'"),
        (f"{LIST} --attr mode=plain --attr seed=1.5", "the attribute seed is int, not 1.5"),
        (f"{LIST} --attr mode=plain -p cuont=1", "did you mean 'count'"),
        (f"{LIST} --attr mode=plain -p count=-1", "the tiling field count is uint32"),
        (
            "--input x[0]=int8[4] --attr mode=plain",
            "does not list x as int8; for x it lists: float32",
        ),
        ("--input x[0]=a.npy --input x[1]=int8[4]", "list x must have one type"),
        ("--input x[0]=a.npy --input x[2]=b.npy", "with no gap"),
    ],
)
def test_bad_usage(cli, project, options, expected):
    reply = cli(f"run {project()} {options} --json")
    assert reply.status == 2
    assert expected in reply.json["error"]


@pytest.mark.parametrize("target", ["add", "add.asc", "program.py"])
def test_only_an_operator_takes_attributes(cli, target):
    Path("program.py").touch()
    reply = cli(f"run {target} --attr alpha=1")
    assert reply.status == 2
    assert "--attr is for an operator's folder" in reply.err
