"""What the vendor's Cube operators need beyond the Matmul library."""

import json
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import aicore_sim
from aicore_sim import asc
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.targets.arguments.int4 import packed, unpacked
from aicore_sim.targets.operators.opdef.definition import REQUIRED, Definition, TensorDef
from aicore_sim.targets.operators.opdef.formats import in_fractals, matrix_shape
from aicore_sim.targets.operators.project.binaries import as_built

HOST = """
#include <nlohmann/json.hpp>
#include "../op_kernel/data.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
static ge::graphStatus Tile(gert::TilingContext *context)
{
    using namespace matmul_tiling;
    auto x = context->GetInputShape(0), w = context->GetInputShape(1);
    if (context->GetInputDesc(1)->GetStorageFormat() != ge::FORMAT_FRACTAL_NZ ||
        w->GetStorageShape().GetDimNum() != 4 || !nlohmann::json::parse("{}").empty()) {
        return ge::GRAPH_FAILED;
    }
    int m = x->GetOriginShape()[0], k = w->GetOriginShape()[0], n = w->GetOriginShape()[1];
    MatmulApiTiling tiler;
    tiler.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    tiler.SetBType(TPosition::GM, CubeFormat::NZ, DataType::DT_FLOAT16);
    tiler.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    tiler.SetShape(m, n, k), tiler.SetOrgShape(m, n, k);
    Data *data = context->GetTilingData<Data>();
    tiler.GetTiling(data->cube);
    data->step = *context->GetAttrs()->GetFloat(0);
    context->GetWorkspaceSizes(1)[0] = 16 << 20;
    context->SetTilingKey(context->GetAttrs()->GetStr(1)[0] != 0);
    return context->SetBlockDim(1);
}
struct Project : ops::OpDef {
    explicit Project(const char *name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT16});
        Input("w").DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_FRACTAL_NZ});
        Input("codes").DataType({ge::DT_INT4});
        Output("y").DataType({ge::DT_FLOAT});
        Output("moved").DataType({ge::DT_INT4});
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Project);
"""

DATA = """
#include "kernel_tiling/kernel_tiling.h"
struct Data { TCubeTiling cube; float step; };
"""

WRAPPER = """
void Project(double stepSizeOptional, const char *policy)
{ ADD_TO_LAUNCHER_LIST_AICORE(Project, OP_ATTR(static_cast<float>(stepSizeOptional), policy)); }
"""

KERNEL = """
#include "lib/matmul_intf.h"
#include "data.h"
using namespace AscendC;
static_assert(FORMAT_W == FORMAT_FRACTAL_NZ && FORMAT_X == FORMAT_ND);
template <class IMPL>
struct Loader {
    MATMUL_USE_MODULE(Context);
    __aicore__ void Load() { MATMUL_MODULE(Context)->loaded = true; }
};
template <const auto &config, class IMPL, class... T>
struct Plain : Impl::Detail::MatmulPolicy<config, IMPL, T...> {};
template <const auto &config, class IMPL, class... T>
struct Own : Plain<config, IMPL, T...> { using CopyCubeInA = Loader<IMPL>; };

template <class T>
__aicore__ GlobalTensor<T> At(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T *)address);
    return tensor;
}
template <MATMUL_POLICY_TEMPLATE_OF(Policy)>
__aicore__ void Run(GM_ADDR x, GM_ADDR w, GM_ADDR codes, GM_ADDR y, GM_ADDR moved, Data &data)
{
    using C = MatmulType<TPosition::GM, CubeFormat::ND, float>;
    TPipe pipe;
    Matmul<MatmulType<TPosition::GM, CubeFormat::ND, half>,
           MatmulType<TPosition::GM, CubeFormat::NZ, half>, C, C, CFG_NORM, MatmulCallBackFunc<>,
           Policy> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &data.cube);
    if (GetBlockIdx() == 0) {
        mm.SetTensorA(At<half>(x)), mm.SetTensorB(At<half>(w));
        mm.IterateAll(At<float>(y));
        mm.End();
        return;
    }
    LocalTensor<int4b_t> nibbles(TPosition::VECIN, 0, 128);
    LocalTensor<half> halves;
    halves.InitBuffer(64, 128);
    halves.address_.logicPos = uint8_t(TPosition::VECIN);
    DataCopy(nibbles.ReinterpretCast<int8_t>(), At<int8_t>(codes), 64);
    PipeBarrier<PIPE_ALL>();
    Cast(halves, nibbles, RoundMode::CAST_NONE, 128);
    Adds(halves, halves, half(data.step), 128);
    Cast(nibbles, halves, RoundMode::CAST_RINT, 128);
    PipeBarrier<PIPE_ALL>();
    DataCopy(At<int8_t>(moved), nibbles.ReinterpretCast<int8_t>(), 64);
}

KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
extern "C" __global__ __aicore__ void project(GM_ADDR x, GM_ADDR w, GM_ADDR codes, GM_ADDR y,
                                              GM_ADDR moved, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(Data);
    GET_TILING_DATA(data, tiling);
    if (TILING_KEY_IS(0)) Run<Plain>(x, w, codes, y, moved, data);
    if (TILING_KEY_IS(1)) Run<Own>(x, w, codes, y, moved, data);
}
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_an_operator_in_the_vendors_style(tmp_path):
    files = {"op_host/project.cpp": HOST, "op_host/op_api/project.cpp": WRAPPER}
    files |= {"op_kernel/project.cpp": KERNEL, "op_kernel/data.h": DATA}
    project = aicore_sim.load(write(tmp_path / "project", files))
    random = np.random.default_rng(0)
    x, w = (random.integers(-3, 4, shape).astype(np.float16) for shape in [(20, 32), (32, 48)])
    codes = random.integers(-8, 6, 128).astype(np.int8)
    blocked = w.reshape(2, 16, 3, 16).transpose(2, 0, 1, 3)
    for weight in w, blocked:
        y, moved = np.zeros((20, 48), np.float32), np.zeros(128, ml_dtypes.int4)
        tensors = x, weight, codes.astype(ml_dtypes.int4), y, moved
        project(*tensors, step_size=2.0, policy="")
        np.testing.assert_array_equal(y, x @ w)
        np.testing.assert_array_equal(moved.astype(np.int8), codes + 2)
    with pytest.raises(NotSimulatedError, match="a MatmulPolicy that is built on the library's"):
        project(*tensors, step_size=2.0, policy="own")


def test_communication_between_cards_is_refused_before_anything_is_built(cli):
    host = '#include "absent.h"\nvoid Define() { this->MC2().HcclGroup("group"); }'
    write(Path("gather"), {"op_host/gather.cpp": host, "op_kernel/gather.cpp": ""})
    reply = cli("run gather")
    assert reply.status == 4
    assert "between cards through HCCL" in reply.err


@pytest.mark.parametrize(("dtype", "width"), [(np.int8, 32), (np.float16, 16), (np.float32, 8)])
def test_matrices_are_padded_into_fractals(dtype, width):
    matrices = np.random.default_rng(0).integers(1, 99, (2, 19, 41)).astype(dtype)
    blocked = in_fractals(matrices)
    for batch, row, column in np.ndindex(matrices.shape):
        place = batch, column // width, row // 16, row % 16, column % width
        assert blocked[place] == matrices[batch, row, column]
    assert np.count_nonzero(blocked) == matrices.size
    assert matrix_shape(blocked) == (2, 32, -(-41 // width) * width)


def test_a_repositorys_binaries_give_types_and_formats(tmp_path):
    def row(*tensors):
        x, y = ({"dtype": dtype, "format": form} for dtype, form in tensors)
        return {"inputs": [x], "outputs": [y]}

    rows = [row(("hifloat8", "ND"), ("int8", "ND")), row(("int8", "FRACTAL_NZ"), ("int32", "ND"))]
    x, y = (TensorDef(name, REQUIRED, (0,), False, "") for name in "xy")
    assert as_built(Definition("Op", [x], [y]), tmp_path) is None
    write(tmp_path, {"op_host/config/ascend910b/op_binary.json": json.dumps({"op_list": rows})})
    built = as_built(Definition("Op", [x], [y]), tmp_path)
    [types] = built.choose_types({"x": "int8"})
    assert (types["y"].name, built.choose_formats(types)) == ("int32", {"x": 29, "y": 2})


def test_two_int4_elements_share_a_byte_low_half_first():
    values = np.array([1, -2, -8], np.int8)
    assert packed(values.astype(ml_dtypes.int4)).tolist() == [0xE1, 0x08]
    assert unpacked(np.array([0xE1, 0x08], np.uint8), 3).astype(np.int8).tolist() == [1, -2, -8]


@pytest.mark.parametrize(
    ("has_pipe", "flag", "primes", "rules"),
    [
        (True, 2, False, []),
        (True, 2, True, []),
        (True, 3, False, ["deadlock"]),
        (False, 2, False, ["deadlock"]),
    ],
)
def test_a_cube_cores_pipe_primes_three_flags(has_pipe, flag, primes, rules):
    @asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
    def kernel():
        if has_pipe:
            asc.TPipe()
        if primes:
            asc.set_flag(asc.HardEvent.M_MTE1, flag)
        asc.wait_flag(asc.HardEvent.M_MTE1, flag)
        if not (primes or rules):
            asc.set_flag(asc.HardEvent.M_MTE1, flag)

    assert [each.rule for each in aicore_sim.simulate(kernel).findings] == rules


def test_habits_that_the_manual_does_not_allow_still_give_their_values():
    def kernel(x, z):
        source, target = asc.GlobalTensor(), asc.GlobalTensor()
        source.set_global_buffer(x)
        target.set_global_buffer(z)
        a, b = (asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, at, 4096) for at in (0, 16384))
        asc.data_copy(a, source, 8)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.brcb(a, a, 1, asc.BrcbRepeatParams(1, 8))
        asc.adv.tanh(b, a, 64, b.reinterpret_cast(asc.uint8))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.set_atomic_type(asc.float32)
        asc.data_copy(target, b, 64)
        asc.set_atomic_none()

    x, z = np.linspace(-1, 1, 8, dtype=np.float32), np.ones(64, np.float32)
    result = aicore_sim.simulate(asc.jit(kernel), x, z, cores=1)
    np.testing.assert_allclose(z, 1 + np.tanh(x).repeat(8), rtol=1e-5)
    found = sorted((each.severity, each.summary.split()[0]) for each in result.findings)
    assert found == [("error", "Tanh"), ("warning", "Brcb")]
