"""Tilings from host to report, for each kind of target, and what `-p` does to them."""

from pathlib import Path

import pytest

from aicore_sim import load_runs

PYTHON = """\
import numpy as np
import aicore_sim
import asc
from asc.lib import host

@asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
def kernel(a, b, c, tiling):
    kind = asc.adv.MatmulType(asc.TPosition.GM, asc.adv.CubeFormat.ND, asc.float32)
    matmul, tensors = asc.adv.Matmul(kind, kind, kind), [asc.GlobalTensor() for _ in "abc"]
    for tensor, address in zip(tensors, (a, b, c)):
        tensor.set_global_buffer(address)
    asc.adv.register_matmul(asc.TPipe(), None, matmul, tiling)
    matmul.set_tensor_a(tensors[0])
    matmul.set_tensor_b(tensors[1])
    matmul.iterate_all(tensors[2])
    matmul.end()

def made(by_hand):
    tiler, tiling = host.MatmulApiTiling(host.get_ascendc_platform()), host.TCubeTiling()
    if by_hand:
        return host.TCubeTiling(1, 256, 256, 64, 64, 256, 256, 64, 64, 64, 32, 2, 2, 1, 1)
    tiler.set_org_shape(256, 256, 64)
    tiler.get_tiling(tiling)
    return tiling
"""
CASE = """
def case(by_hand: bool = False):
    a, b, c = (aicore_sim.TensorSpec(s, np.float32) for s in [(256, 64), (64, 256), (256, 256)])
    scalars, reference = {"tiling": made(by_hand)}, lambda a, b: {"c": a @ b}
    return aicore_sim.Case(kernel, {"a": a, "b": b}, {"c": c}, scalars=scalars, reference=reference)
"""
SCRIPT = """
a, c = np.ones(256 * 64, np.float32), np.zeros(256 * 256, np.float32)
kernel[1](a, a.copy(), c, made(False))
assert (c == 64).all()
"""

KERNEL = """\
#define ASCENDC_CUBE_ONLY
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
__aicore__ inline void multiply(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling &tiling)
{
    using Kind = matmul::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, float>;
    AscendC::TPipe pipe;
    AscendC::GlobalTensor<float> aGm, bGm, cGm;
    int row = AscendC::GetBlockIdx() * tiling.singleCoreM;
    aGm.SetGlobalBuffer((__gm__ float *)a + row * tiling.Ka);
    bGm.SetGlobalBuffer((__gm__ float *)b);
    cGm.SetGlobalBuffer((__gm__ float *)c + row * tiling.N);
    matmul::Matmul<Kind, Kind, Kind, Kind, CFG_MDL> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling);
    mm.SetTensorA(aGm);
    mm.SetTensorB(bGm);
    mm.IterateAll(cGm);
    mm.End();
}
"""
TILER = """
    matmul_tiling::MultiCoreMatmulTiling tiler;
    tiler.SetDim(2);
    tiler.SetOrgShape(256, 256, 64);
    tiler.SetSingleShape(-1, 256);
"""
PROGRAM = f"""{KERNEL}
#include "acl/acl.h"
#include "tiling/tiling_api.h"
__global__ __aicore__ void product(GM_ADDR a, GM_ADDR c, TCubeTiling tiling)
{{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    multiply(a, a, c, tiling);
}}
using Half = matmul::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, half>;
constexpr MatmulShapeParams SHAPES{{0, 0, 0, 128, 256, 64}};
constexpr auto FIXED = matmul::GetMatmulApiTiling<Half, Half, Half, Half>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(SHAPES));
static_assert(FIXED.cfg.doMultiDataLoad && FIXED.baseN == 256 && FIXED.singleCoreM == -1);
static_assert(FIXED.depthA1 == 2 * FIXED.stepKa && FIXED.dbL0B == 2 && FIXED.dbL0C == 1);
static_assert(FIXED.depthA1 * 16 + FIXED.depthB1 * 32 < 512);  // KiB of L1, beside the bias
int main()
{{
    {TILER}
    optiling::TCubeTiling onHost;
    TCubeTiling tiling;
    int32_t cores, down, across;
    if (tiler.GetTiling(onHost) || onHost.GetDataSize() != 200) return 1;
    onHost.SaveToBuffer(&tiling, sizeof tiling);
    tiler.GetCoreNum(cores, down, across);
    uint8_t *a, *c;
    std::vector<float> values(256 * 256, 1);
    aclrtMalloc((void **)&a, 256 * 64 * 4, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void **)&c, 256 * 256 * 4, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(a, 256 * 64 * 4, values.data(), 256 * 64 * 4, ACL_MEMCPY_HOST_TO_DEVICE);
    product<<<cores, nullptr, nullptr>>>(a, c, tiling);
    aclrtMemcpy(values.data(), 256 * 256 * 4, c, 256 * 256 * 4, ACL_MEMCPY_DEVICE_TO_HOST);
    return values != std::vector<float>(256 * 256, 64);
}}
"""
OPERATOR = {
    "op_kernel/product.cpp": KERNEL
    + """
extern "C" __global__ __aicore__ void product(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace,
                                              GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    GET_TILING_DATA(data, tiling);
    multiply(a, b, c, data.cube);
}
""",
    "op_host/product_tiling.h": """\
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(ProductTiling)
TILING_DATA_FIELD_DEF(uint64_t, unused);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Product, ProductTiling)
}
""",
    "op_host/product.cpp": """\
#include "product_tiling.h"
#include "register/op_def_registry.h"
static ge::graphStatus Tile(gert::TilingContext *context)
{"""
    + TILER
    + """
    optiling::ProductTiling data;
    if (context->GetPlatformInfo()->GetCoreNum() != 24) return ge::GRAPH_FAILED;  // Cube cores
    if (tiler.GetTiling(data.cube) == -1) return ge::GRAPH_FAILED;
    data.cube.set_iterateOrder(1 - data.cube.get_iterateOrder());
    data.SaveToBuffer(context->GetRawTilingData()->GetData(), data.GetDataSize());
    context->GetRawTilingData()->SetDataSize(data.GetDataSize());
    context->SetBlockDim(data.cube.get_usedCoreNum());
    return ge::GRAPH_SUCCESS;
}
namespace ops {
struct Product : OpDef {
    explicit Product(const char *name) : OpDef(name)
    {
        Input("a").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("b").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("c").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Product);
}
""",
}


def write(files, folder="."):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, "utf-8")


def tilings(reply):
    assert reply.status == 0, reply
    return [each for run in reply.json["runs"] for each in run["matmul_tilings"]]


@pytest.fixture
def python(cli):
    write({"mine.py": PYTHON + CASE, "script.py": PYTHON + SCRIPT})


def test_the_report_says_whose_tiling_it_is(cli, python):
    assert "the simulator's tiler chose this" in cli("run mine.py --save ours.run").out
    [saved] = load_runs("ours.run")[0].matmul_tilings
    assert (saved.source, saved.fields["Ka"], saved.changed) == ("simulator", 64, ())
    by_hand = cli("run mine.py -p by_hand=true").out
    assert "base 64 x 64 x 32" in by_hand
    assert "simulator's" not in by_hand


@pytest.mark.parametrize("target", ["mine.py", "script.py"])
def test_the_other_fields_follow_one_that_is_set(cli, python, target):
    reply = cli(f"compare {target} -p base_m=32,256 --json")
    small, large = (each["fields"] for each in tilings(reply))
    assert [run["params"]["base_m"] for run in reply.json["runs"]] == [32, 256]
    assert (small["baseM"], small["baseN"]) == (32, 256)
    assert large["baseM"] == 256
    assert large["baseN"] <= 128  # or L0C would overflow


def test_only_that_field_changes_in_a_tiling_made_by_hand(cli, python):
    [tiling] = tilings(cli("run mine.py -p by_hand=true -p baseM=128 --json"))
    assert tiling["source"] == "program"
    assert [tiling["fields"][name] for name in ("baseM", "baseN", "baseK")] == [128, 64, 32]


def test_an_illegal_tiling_is_a_finding_at_the_users_line(cli, python):
    reply = cli("run mine.py -p baseM=256 -p baseN=256 --json")
    [finding] = reply.json["runs"][0]["findings"]
    assert (reply.status, finding["rule"]) == (1, "illegal-tiling")
    assert "256 x 256 takes 262144 bytes, but L0C has 131072" in finding["message"]
    assert "iterate_all" in PYTHON.splitlines()[finding["locations"][0]["line"] - 1]


@pytest.mark.parametrize(("by_hand", "severity"), [(True, "error"), (False, "warning")])
def test_a_host_is_not_blamed_for_what_our_tiler_chose(cli, by_hand, severity):
    change = "tiling.depth_a1, tiling.single_core_m = 999, 1 << 20; matmul.init(tiling)"
    first = "matmul.set_tensor_a"
    write({"mine.py": PYTHON.replace(first, f"{change}; matmul.set_tail(256); {first}") + CASE})
    [finding] = cli(f"run mine.py -p by_hand={by_hand} --json").json["runs"][0]["findings"]
    assert (finding["rule"], finding["severity"]) == ("illegal-tiling", severity)
    assert ("chose all but singleCoreM, depthA1" in finding["message"]) != by_hand


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("mine.py -p baseM=big", "baseM must be a whole number above 0"),
        ("mine.py -p dbL0C=3", "dbL0C must be 1 or 2"),
        ("mine.py -p by_hand=true -p singleCoreM=128", "needs a tiling that GetTiling makes"),
        ("add -p baseM=64", "no Matmul has run"),
    ],
)
def test_a_field_that_cannot_be_set(cli, python, line, error):
    reply = cli(f"run {line} --json")
    assert reply.status == 2
    assert error in reply.json["error"]


def test_a_cxx_program(cli):
    write({"product.asc": PROGRAM})
    reply = cli("compare product.asc -p usedCoreNum=2,4 -p baseN=64 --json")
    shares = [(each["fields"]["singleCoreM"], each["fields"]["baseN"]) for each in tilings(reply)]
    assert shares == [(128, 64), (64, 64)]
    assert [run["cores"] for run in reply.json["runs"]] == [2, 4]
    assert {each["source"] for each in tilings(reply)} == {"simulator"}


def test_an_operator(cli):
    write(OPERATOR, "Product")
    write({"ref.py": "def product(a, b):\n    return a @ b\n"})
    tensors = "--input a=float32[256,64] --input b=float32[64,256] --output c=float32[256,256]"
    reply = cli(f"run Product {tensors} --reference ref.py:product -p baseM=32 --json")
    [tiling], run = tilings(reply), reply.json["runs"][0]
    assert (tiling["source"], tiling["changed"]) == ("simulator", ["iterateOrder"])
    assert tiling["fields"]["baseM"] == run["tiling"]["cube.baseM"] == 32
    assert run["comparisons"]
