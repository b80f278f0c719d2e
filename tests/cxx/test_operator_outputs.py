"""Outputs as callers use them: preset, only stated, unwritten, in lists, or sized by the kernel."""

from pathlib import Path

import numpy as np
import pytest

import aicore_sim

HOST = """\
#include "register/op_def_registry.h"
#include "tiling.h"

static ge::graphStatus Tile(gert::TilingContext *context)
{
    auto *tiling = context->GetTilingData<Tiling>();
    tiling->mode = *context->GetAttrs()->GetAttrPointer<int64_t>(0);
    return context->SetBlockDim(1);
}

namespace ops {
struct Modes : OpDef {
    explicit Modes(const char *name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        OUTPUTS
        Attr("mode").AttrType(OPTIONAL).Int(0);
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Modes);
}
"""

KERNEL = """\
#include "kernel_operator.h"
#include "../op_host/tiling.h"
// A header that is shared with the host may bring these.
#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"
using namespace AscendC;

__aicore__ inline void Copy(__gm__ void *to, GM_ADDR from, uint32_t count, LocalTensor<float> ub)
{
    GlobalTensor<float> source, target;
    source.SetGlobalBuffer((__gm__ float *)from);
    target.SetGlobalBuffer((__gm__ float *)to);
    DataCopy(ub, source, count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(target, ub, count);
    PipeBarrier<PIPE_ALL>();
}

extern "C" __global__ __aicore__ void modes(GM_ADDR x, GM_ADDR y, GM_ADDR more, GM_ADDR workspace,
                                            GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(Tiling);
    GET_TILING_DATA(t, tiling);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 64);
    LocalTensor<float> ub = buffer.Get<float>();
    BODY
}
"""

Y = 'Output("y").DataType({ge::DT_FLOAT})'
MORE = 'Output("more").DataType({ge::DT_FLOAT})'
PROJECTS = {
    # Mode 1 adds to y, mode 2 writes half of y, and mode 3 also writes half of `more`.
    "plain": (
        f"{Y}; {MORE}.ParamType(OPTIONAL);",
        """if (t.mode == 1) SetAtomicAdd<float>();
        Copy(y, x, t.mode == 2 ? 8 : 16, ub);
        SetAtomicNone();
        if (t.mode == 3) Copy(more, x, 8, ub);""",
    ),
    # The Cube core writes y, and its vector cores each write half of `more`.
    "mixed": (
        f"{Y}; {MORE};",
        """KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
        Copy(y, x, 16, LocalTensor<float>(TPosition::A1, 0, 16));
        Copy(more + 32 * GetSubBlockIdx(), x + 32 * GetSubBlockIdx(), 8, ub);""",
    ),
    "initial": (
        f"{Y}.InitValue(ScalarVar(ScalarType::FLOAT32, 5.0f)); {MORE};",
        "SetAtomicAdd<float>(); Copy(y, x, 16, ub); SetAtomicNone();",
    ),
    "list": (
        f"{Y}.ParamType(DYNAMIC); {MORE}.ParamType(OPTIONAL);",
        """ListTensorDesc list(y);
        for (uint32_t i = 0; i < list.GetSize(); i++) {
            Copy(list.GetDataPtr<float>(i), x + 32 * i, 8, ub);
        }""",
    ),
    # The kernel says that y has `mode` elements. `more` is the shape output.
    "sized": (
        f"{Y}.OutputShapeDependOnCompute();",
        """Copy(y, x, 8, ub);
        GlobalTensor<uint64_t> shape;
        shape.SetGlobalBuffer((__gm__ uint64_t *)more);
        shape.SetValue(0, 1);
        shape.SetValue(1, t.mode);""",
    ),
}

REFERENCES = """\
def same(x): return {"y": x}
def added(x, y): return {"y": x + y}
def from_five(x): return x + 5, None
def halves(x): return [x[:8], x[8:]], None
def first_five(x): return x[:5]
"""

X = np.arange(16, dtype=np.float32)


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    root = tmp_path_factory.mktemp("outputs")
    for name, (outputs, body) in PROJECTS.items():
        for side in ("op_host", "op_kernel"):
            (root / name / side).mkdir(parents=True)
        (root / name / "op_host/tiling.h").write_text("struct Tiling { long mode; };\n")
        (root / name / "op_host/modes.cpp").write_text(HOST.replace("OUTPUTS", outputs))
        (root / name / "op_kernel/modes.cpp").write_text(KERNEL.replace("BODY", body))
    return root


@pytest.fixture
def run(cli, projects):
    np.save("x.npy", X)
    Path("ref.py").write_text(REFERENCES)
    return lambda name, options="": cli(f"run {projects / name} --input x=x.npy {options} --json")


def rules(reply):
    return [each["rule"] for run in reply.json["runs"] for each in run["findings"]]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--reference ref.py:same", []),
        ("--attr mode=1", ["uninitialized"]),
        ("--attr mode=1 --input y=zeros --reference ref.py:same", []),
        ("--attr mode=1 --input y=float32[16] --reference ref.py:added", []),
        ("--attr mode=2", ["unwritten-output"]),
        ("--attr mode=2 --input y=zeros", []),
        ("--attr mode=3", ["unwritten-output"]),
        ("--expect more=x.npy", ["unwritten-output"]),
    ],
)
def test_what_must_be_written(run, options, expected):
    reply = run("plain", options)
    assert (rules(reply), reply.status) == (expected, int(bool(expected)))


def test_an_output_is_stated_without_values(run):
    reply = run("plain", "--timing-only --output y=y.npy:float32[16] --output more=float32[2]")
    assert reply.status == 0
    assert "y.npy is not written" in reply.err
    assert not Path("y.npy").exists()
    assert rules(run("plain", "--timing-only --output y=float32[8]")) == ["out-of-bounds"]


def test_empty_outputs_launch_nothing(cli, projects):
    reply = cli(f"run {projects / 'plain'} --input x=float32[0,4]")
    assert reply.status == 0
    assert "launched=false" in reply.out.lower()


def test_an_initial_value_and_a_required_output_of_another_mode(run):
    assert run("initial", "--reference ref.py:from_five").status == 0
    assert rules(run("initial")) == ["unwritten-output"]


def test_a_list_of_outputs(run, projects):
    stated = "--output y[0]=float32[8] --output y[1]=last.npy:float32[8]"
    assert run("list", f"{stated} --reference ref.py:halves").status == 0
    np.testing.assert_array_equal(np.load("last.npy"), X[8:])
    assert rules(run("list", "--output y[0]=float32[16]")) == ["unwritten-output"]
    assert "is a list" in run("list", "--output y=float32[8]").out

    halves = [np.empty(8, np.float32), np.empty(8, np.float32)]
    assert aicore_sim.simulate(aicore_sim.load(projects / "list"), X, halves).ok
    np.testing.assert_array_equal(np.concatenate(halves), X)


def test_a_shape_that_the_kernel_decides(run, projects):
    assert run("sized", "--attr mode=5 --output y=y.npy --reference ref.py:first_five").status == 0
    np.testing.assert_array_equal(np.load("y.npy"), X[:5])
    assert run("sized", "--attr mode=5 --expect y=y.npy").status == 0
    assert rules(run("sized", "--attr mode=6 --reference ref.py:first_five")) == ["mismatch"]
    assert rules(run("sized", "--attr mode=9")) == ["unwritten-output"]
    assert rules(run("sized", "--attr mode=17")) == ["out-of-bounds"]
    np.testing.assert_array_equal(aicore_sim.load(projects / "sized")(X, mode=3), X[:3])


def test_a_bare_entry_and_a_case(cli):
    Path("ref.py").write_text("def doubled(x): return 2 * x\n")
    Path("twice.cpp").write_text("""
        #include "kernel_operator.h"
        __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y)
        {
            AscendC::GlobalTensor<float> in, out;
            in.SetGlobalBuffer((__gm__ float *)x);
            out.SetGlobalBuffer((__gm__ float *)y);
            for (int i = 0; i < 8; i++) out.SetValue(i, out.GetValue(i) + 2 * in.GetValue(i));
        }""")
    command = "run twice.cpp --input x=float32[8]"
    assert cli(f"{command} --reference ref.py:doubled").status == 1
    assert cli(f"{command} --reference ref.py:doubled --input y=zeros").status == 0
    assert cli(f"{command} --timing-only --output y=float32[8] --input y=zeros").status == 0
    assert cli("run add --input z=zeros").status == 0
    assert cli("run add --timing-only --output z=float16[2048]").status == 0


def test_an_operator_on_both_kinds_of_core(run):
    reply = run("mixed", "--expect y=x.npy --expect more=x.npy")
    assert (rules(reply), reply.status) == ([], 0)
