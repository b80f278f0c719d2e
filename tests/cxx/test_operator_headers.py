"""What real operator projects count on the headers and the generated kernel source to have."""

import numpy as np
import pytest

import aicore_sim

SHARED = """
#include "log/ops_log.h"
constexpr int64_t FLOATS_PER_BLOCK = 8;
"""

HOST = r"""
#include "register/tilingdata_base.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
#include "tiling_base/tiling_util.h"
#include "util/math_util.h"
#include "infershape_broadcast_util.h"
#include "tiling/shared.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(ScaleData)
TILING_DATA_FIELD_DEF(uint32_t, floats);
TILING_DATA_FIELD_DEF(uint32_t, blocks);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, ScaleData)

struct Chip { uint64_t ub; };

ge::graphStatus Parse(gert::TilingParseContext *context)
{
    auto &ub = context->GetCompiledInfo<Chip>()->ub;
    context->GetPlatformInfo()->GetLocalMemSize(fe::LocalMemType::UB, ub);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus Tile(gert::TilingContext *context)
{
    using namespace Ops::Base;
    auto shape = Ops::Math::OpTiling::EnsureNotScalar(context->GetInputShape(0)->GetStorageShape());
    int64_t floats = shape.GetShapeSize() * 2;
    OP_CHECK_IF(floats * 4 > context->GetCompileInfo<Chip>()->ub,
                OP_LOGE(context, "%s is too large", ToString(shape).c_str()),
                return ge::GRAPH_FAILED)
    ScaleData data;
    data.set_floats(floats);
    data.set_blocks(CeilDiv(floats + 1, FLOATS_PER_BLOCK));
    data.softmax.set_srcK(3);
    auto *raw = context->GetRawTilingData();
    data.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(data.GetDataSize());
    return context->SetBlockDim(2);
}

IMPL_OP_OPTILING(Scale).Tiling(Tile).TilingParse<Chip>(Parse);
IMPL_OP_INFERSHAPE(Scale).InferShape([](gert::InferShapeContext *context) {
    gert::Shape row{1, 1};
    auto *y = context->GetOutputShape(0);
    return ge::graphStatus(!Ops::Base::BroadcastShape(context->GetInputShape(0), &row, y));
});
}

namespace ops {
struct Scale : OpDef {
    explicit Scale(const char *name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_COMPLEX64});
        Output("y").DataType({ge::DT_COMPLEX64});
    }
};
OP_ADD(Scale);
}
"""

KERNEL = r"""
#include "kernel_operator.h"
using namespace AscendC;

static const __gm__ int32_t KEEP[64] = {-1, -1, -1, -1, -1, -1, -1, -1};

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR work, GM_ADDR tiling)
{
    GET_TILING_DATA(data, tiling);
    SoftMaxTiling softmax = data.softmax;
    GlobalTensor<float32_t> from, to;
    from.SetGlobalBuffer((__gm__ float *)x);
    to.SetGlobalBuffer((__gm__ float *)y);
    TPipe pipe;
    TBuf<> buffer, other, bits, keep;
    pipe.InitBuffer(keep, 256);
    pipe.InitBuffer(other, 256);
    pipe.InitBuffer(bits, 32);
    pipe.InitBuffer(buffer, data.blocks * 32);
    auto tile = buffer.Get<float>();
    GlobalTensor<int32_t> table;
    table.SetGlobalBuffer((__gm__ int32_t *)KEEP, 64);
    DataCopy(keep.Get<int32_t>(), table, 64);
    DataCopy(tile, from, 8);
    PipeBarrier<PIPE_ALL>();
    auto factor = other.Get<float>(data.floats);
    auto mask = bits.Get<int8_t>();
    Duplicate(other.Get<float>(), 1.0f * softmax.srcK, 64);
    // Past its first 8 floats the tile is junk, which the table's zeros mask away.
    And(tile.ReinterpretCast<int16_t>(), tile.ReinterpretCast<int16_t>(), keep.Get<int16_t>(), 64);
    auto whole = buffer.Get<float>(data.floats);
    whole = whole * factor;
    mask = other.Get<float>() < other.Get<float>();
    Select(whole, mask, factor, whole, SELMODE::VSEL_TENSOR_TENSOR_MODE, data.floats);
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, tile, data.floats);
}
"""

X = (np.arange(16) + 1j * np.arange(16, 32)).astype(np.complex64)


@pytest.fixture(scope="module")
def scale(tmp_path_factory):
    repository = tmp_path_factory.mktemp("repository")
    for name, text in {
        "common/inc/tiling/shared.h": SHARED,
        "math/scale/op_host/scale.cpp": HOST,
        "math/scale/op_host/stale.cpp": "#error not in the build\n",
        "math/scale/CMakeLists.txt": "target_sources(optiling PRIVATE op_host/scale.cpp)\n",
        "math/scale/op_kernel/scale.cpp": KERNEL,
    }.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text, encoding="utf-8")
    return aicore_sim.load(repository / "math" / "scale")


@pytest.fixture(scope="module")
def result(scale):
    return aicore_sim.simulate(scale, X)


def test_a_complex_tensor_is_masked_by_a_table_and_scaled_with_symbols(result):
    expected = np.r_[3 * X[:4], np.zeros_like(X[4:])].reshape(1, 16)
    np.testing.assert_array_equal(result.outputs["y"], expected, strict=True)


def test_the_tiling_data_can_hold_one_of_the_librarys_structs(result):
    assert (result.tiling["softmax.srcK"], result.tiling["blocks"]) == (3, 5)


def test_blocks_that_all_do_the_whole_job_get_only_a_warning(result):
    assert [(f.rule, f.severity) for f in result.findings] == [("cross-core-race", "warning")]


def test_a_check_macro_gives_its_reason(scale):
    (finding,) = aicore_sim.simulate(scale, np.zeros((256, 128), np.complex64)).findings
    assert "[256, 128] is too large" in finding.message
