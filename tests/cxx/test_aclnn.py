"""Programs that call operators through their aclnn functions."""

import re
import shutil
from pathlib import Path

import pytest

from aicore_sim.targets.cxx.aclnn.functions import header_name

SCALED_ADD = Path(__file__).parents[2] / "kernels" / "ScaledAdd"

PRELUDE = """\
#include <stdio.h>
#include "acl/acl.h"
#define EXPECT(condition) if (!(condition)) return printf("failed: %s\\n", #condition), 1

float *Device(int count, float first = 0)
{
    float host[64], *memory;
    for (int i = 0; i < count; i++) host[i] = first + i;
    aclrtMalloc((void **)&memory, count * 4, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory, count * 4, host, count * 4, ACL_MEMCPY_HOST_TO_DEVICE);
    return memory;
}

aclTensor *View(float *memory, int64_t count, int64_t stride = 1, int64_t offset = 0,
                aclDataType type = ACL_FLOAT)
{
    return aclCreateTensor(&count, 1, type, &stride, offset, ACL_FORMAT_ND, &count, 1, memory);
}

uint64_t size;
aclOpExecutor *executor;
"""

HOST = """\
#include "register/op_def_registry.h"
#include "../op_kernel/tiling.h"

static ge::graphStatus Tile(gert::TilingContext *context)
{
    auto *tiling = context->GetTilingData<Tiling>();
    auto *attributes = context->GetAttrs();
    tiling->index = context->GetInputTensor(4)->GetData<int64_t>()[1];
    tiling->term = *attributes->GetInt(0) + *attributes->GetFloat(1) + *attributes->GetBool(2) +
                   strlen(attributes->GetStr(3)) + attributes->GetListInt(4)->GetData()[0];
    context->GetWorkspaceSizes(1)[0] = 64;
    return context->SetBlockDim(1);
}

namespace ops {
struct AllKinds : OpDef {
    explicit AllKinds(const char *name) : OpDef(name)
    {
        Input("total").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        Input("scale").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Scalar().To("total");
        Input("at").ParamType(REQUIRED).DataType({ge::DT_INT64}).ValueDepend(REQUIRED);
        Output("total").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        Output("y").ParamType(DYNAMIC).DataType({ge::DT_FLOAT});
        Attr("whole").Int();
        Attr("real").Float();
        Attr("flag").Bool();
        Attr("text").AttrType(OPTIONAL).String("abc");
        Attr("several").ListInt();
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(AllKinds);
}
"""

# y[k][0] = scale * x[k][index] + term (+ bias[0]), and total[0] grows by each.
KERNEL = """\
#include "kernel_operator.h"
#include "tiling.h"
using namespace AscendC;

__aicore__ inline GlobalTensor<float> At(__gm__ void *address)
{
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer((__gm__ float *)address);
    return tensor;
}

extern "C" __global__ __aicore__ void all_kinds(GM_ADDR total, GM_ADDR x, GM_ADDR bias,
    GM_ADDR scale, GM_ADDR at, GM_ADDR totalOut, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(Tiling);
    GET_TILING_DATA(t, tiling);
    ListTensorDesc xs(x), ys(y);
    for (uint32_t k = 0; k < xs.GetSize(); k++) {
        float value = At(scale).GetValue(0) * At(xs.GetDataPtr<float>(k)).GetValue(t.index);
        value += t.term + (bias ? At(bias).GetValue(0) : 0);
        At(ys.GetDataPtr<float>(k)).SetValue(0, value);
        At(totalOut).SetValue(0, At(total).GetValue(0) + value);
    }
}
"""


@pytest.fixture
def program(cli):
    def run(body, *operators, header="aclnn_scaled_add.h"):
        text = f'#include "{header}"\n{PRELUDE}int main() {{\n{body}\nreturn 0;\n}}\n'
        Path("main.cpp").write_text(text)
        return cli("run main.cpp --json", *(f"--operator={each}" for each in operators))

    return run


def test_the_example_reads_the_launchs_time_from_events(cli):
    reply = cli("run call_scaled_add.cpp --operator ScaledAdd --json")
    [run] = reply.json["runs"]
    assert (reply.status, run["kernel"], run["findings"]) == (0, "ScaledAdd", [])
    printed = re.search(r"\b0 wrong, in (\S+) microseconds", reply.err)
    assert float(printed[1]) == pytest.approx(run["task_us"], abs=1e-3)


def test_views_executors_and_refusals(program):
    reply = program(
        """
        float *x = Device(32), *y = Device(8, 100), *z = Device(24), *other = Device(24);
        aclTensor *odd = View(x, 8, 2, 1), *second = View(y, 8), *third = View(z, 8, 3, 2);
        auto prepare = aclnnScaledAddGetWorkspaceSize;
        EXPECT(prepare(odd, second, 2, third, &size, &executor) == ACLNN_SUCCESS);
        EXPECT(aclSetAclOpExecutorRepeatable(executor) == ACLNN_SUCCESS);
        EXPECT(aclnnScaledAdd(nullptr, size, executor, nullptr) == ACLNN_SUCCESS);
        for (int i = 0; i < 24; i++) {
            EXPECT(z[i] == (i % 3 == 2 ? i / 3 * 2 + 1 + 2 * (100 + i / 3) : i));
        }
        aclSetOutputTensorAddr(executor, 0, third, other);
        EXPECT(aclnnScaledAdd(nullptr, size, executor, nullptr) == 0 && other[2] == 201);

        EXPECT(prepare(second, second, 1, second, &size, &executor) == ACLNN_SUCCESS);
        EXPECT(aclnnScaledAdd(nullptr, size, executor, nullptr) == 0 && y[7] == 214);
        EXPECT(aclnnScaledAdd(nullptr, size, executor, nullptr) == ACLNN_ERR_PARAM_NULLPTR);

        EXPECT(prepare(nullptr, second, 1, third, &size, &executor) == ACLNN_ERR_PARAM_NULLPTR);
        EXPECT(prepare(View(x, 8, 1, 0, ACL_INT32), second, 1, third, &size, &executor) == 161002);
        EXPECT(strstr(aclGetRecentErrMsg(), "does not list x as int32") && !aclGetRecentErrMsg());
        EXPECT(prepare(View(x, 9), second, 1, third, &size, &executor) == 561002);

        aclrtEvent never;
        float time;
        aclrtCreateEvent(&never);
        EXPECT(aclrtEventElapsedTime(&time, never, never) != ACL_SUCCESS);
        """,
        SCALED_ADD,
    )
    assert reply.status == 0, reply.err
    assert len(reply.json["runs"]) == 3
    assert {each["severity"] for each in reply.json["findings"]} == {"warning"}


def test_a_tensor_beyond_its_allocation_is_an_error(program):
    reply = program(
        """
        aclTensor *x = View(Device(8), 8), *z = View(Device(8), 8, 1, 1);
        aclnnScaledAddGetWorkspaceSize(x, x, 1, z, &size, &executor);
        aclnnScaledAdd(nullptr, size, executor, nullptr);
        """,
        SCALED_ADD,
    )
    assert reply.status == 1
    assert "z is not within memory from aclrtMalloc" in reply.json["findings"][0]["message"]


def test_every_kind_of_argument(program):
    for name, text in {
        "op_host/all_kinds.cpp": HOST,
        "op_kernel/all_kinds.cpp": KERNEL,
        "op_kernel/tiling.h": "struct Tiling { long index; float term; };\n",
    }.items():
        Path("kinds", name).parent.mkdir(parents=True, exist_ok=True)
        Path("kinds", name).write_text(text)
    reply = program(
        """
        float *total = Device(1, 1000), *first = Device(1), *second = Device(1);
        aclTensor *xs[] = {View(Device(4, 10), 4), View(Device(6, 20), 6)};
        aclTensor *ys[] = {View(first, 1), View(second, 1)};
        double three = 3;
        int64_t at[] = {0, 2}, several[] = {40};
        EXPECT(aclnnAllKindsGetWorkspaceSize(
            View(total, 1), aclCreateTensorList(xs, 2), nullptr,
            aclCreateScalar(&three, ACL_DOUBLE), aclCreateIntArray(at, 2), 100, 0.5, true, nullptr,
            aclCreateIntArray(several, 1), aclCreateTensorList(ys, 2), &size, &executor) == 0);
        EXPECT(size == 64 && aclnnAllKinds(Device(16), size, executor, nullptr) == 0);
        float term = 100 + 0.5 + 1 + 3 + 40;
        EXPECT(*first == 3 * 12 + term && *second == 3 * 22 + term);
        EXPECT(*total == 1000 + *first + *second);
        auto withTensors = aclnnAllKindsTensorGetWorkspaceSize;
        """,
        "kinds",
        SCALED_ADD,
        header="aclnnop/aclnn_all_kinds.h",
    )
    assert reply.status == 0, reply.out + reply.err


def test_a_header_that_no_operator_gives(program):
    reply = program("")
    assert reply.status == 4
    assert "--operator" in reply.out


@pytest.mark.parametrize(("calls", "status"), [("ScaledAdd", 0), ("Mul", 4)])
def test_a_hand_written_layer(program, calls, status):
    layer = shutil.copytree(SCALED_ADD, Path("ScaledAdd")) / "op_api"
    layer.mkdir()
    (layer / "aclnn_scaled_add.cpp").write_text(f"auto z = l0op::{calls}(l0op::Contiguous(x));")
    (layer / "aclnn_scaled_add.h").write_text("""
        #include "aclnn/aclnn_base.h"
        extern "C" aclnnStatus aclnnScaledAddGetWorkspaceSize(const aclTensor *self,
            const aclTensor *other, const aclScalar *alpha, aclTensor *out, uint64_t *,
            aclOpExecutor **);
        extern "C" aclnnStatus aclnnScaledAdd(void *, uint64_t, aclOpExecutor *, aclrtStream);""")
    reply = program(
        """
        float *z = Device(8), two = 2;
        aclTensor *x = View(Device(8), 8);
        aclScalar *alpha = aclCreateScalar(&two, ACL_FLOAT);
        aclnnScaledAddGetWorkspaceSize(x, x, alpha, View(z, 8), &size, &executor);
        EXPECT(aclnnScaledAdd(nullptr, size, executor, nullptr) == 0 && z[7] == 21);
        """,
        "ScaledAdd",
    )
    assert reply.status == status
    assert ("built-in operators Mul" if status else "does not run") in reply.out


def test_header_names_follow_the_vendors_table():
    names = ["Conv2DCustom", "GatherV2Custom", "TopKCustom", "GRUCell", "AbcAAc"]
    files = ["conv2_d_custom", "gather_v2_custom", "top_k_custom", "gru_cell", "abc_a_ac"]
    assert list(map(header_name, names)) == [f"aclnn_{each}.h" for each in files]
