"""The toolkit beneath an operator's host side: its OpDef, contexts, platform and logging."""

from dataclasses import replace

import numpy as np
import pytest

from aicore_sim.arch.chip import load_chip
from aicore_sim.base.errors import NotSimulatedError, UsageError
from aicore_sim.cxx.build.library import build
from aicore_sim.cxx.build.preprocessor import Sources
from aicore_sim.cxx.runtime.structs import read_fields
from aicore_sim.run.settings import Settings
from aicore_sim.targets.operators import host
from aicore_sim.targets.operators.node import Node
from aicore_sim.targets.operators.opdef.attributes import AttributeDef

A2, A3 = Settings(load_chip("910B4")), Settings(load_chip("910_9382"))
NCHW, ND = 0, 2

DEFINITIONS = r"""
#include "register/op_def_registry.h"
#include "graph/operator_reg.h"

// These names are the project's to use, since it has not included the headers that have them.
enum Mine { OP_LOGE, OP_CHECK_IF, OPS_LOG_E, DLOG_DEBUG, OP, Ops };

namespace ge {
REG_OP(Split).INPUT(x, TensorType({DT_FLOAT, DT_INT8})).DYNAMIC_OUTPUT(y, TensorType::ALL())
    .ATTR(rows, ListInt, {1, 2}).OP_END_FACTORY_REG(Split)
}

namespace ops {
struct Split : OpDef {
    explicit Split(const char *name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_INT8})
            .Format({ge::FORMAT_FRACTAL_NZ, ge::FORMAT_ND, ge::FORMAT_NCHW, ge::FORMAT_NC1HWC0});
        Input("unused").ParamType(OPTIONAL).DataTypeList({ge::DT_INT32});
        Input("sizes").DataTypeList({ge::DT_INT32, ge::DT_INT64}).ValueDepend(REQUIRED);
        Output("y").ParamType(DYNAMIC).Follow("x", FollowType::DTYPE);
        Output("total").DataTypeList({ge::DT_INT32}).InitValue({ScalarType::INT32, 7});
        Attr("num_split").Int();
        Attr("flags").AttrType(OPTIONAL).ListBool({true, false, true});
        Attr("pairs").AttrType(OPTIONAL).ListListInt({{1, 2}, {}, {3}});
        Attr("mode").AttrType(OPTIONAL).String("plain");
        OpAICoreConfig config;
        config.ExtendCfgInfo("opFile.value", "split");
        AICore().AddConfig("ascend910b", config);
        config.ExtendCfgInfo("opFile.value", "split_a3").Input("sizes").DataType({ge::DT_INT64});
        AICore().AddConfig("ascend910_93", config);
        Comment(CommentSection::BRIEF, "rows into parts").EnableFallBack().AICPU().Engine("x");
    }
};
OP_ADD(Split);

struct Follower : OpDef {
    explicit Follower(const char *name) : OpDef(name)
    {
        Input("a").DataType({ge::DT_FLOAT});
        Input("b").DataType({ge::DT_FLOAT});
        Output("c").Follow("b");
    }
};
OP_ADD(Follower);
REGISTER_OP_AICORE_CONFIG(Follower, ascend310p, [] { return OpAICoreConfig(); });
}
"""

FUNCTIONS = r"""
#include "toolchain/slog.h"
#define OP_LOGE(who, text) DlogRecord(OP, DLOG_ERROR, "the project's own: %s", text)

#include "log/log.h"
#include "op_host/infershape_reduce_util.h"
#include "op_host/tiling_templates_registry.h"
#include "platform/platform_info.h"
#include "register/tilingdata_base.h"
#include "runtime/infer_shape_context.h"
#include "util/const_util.h"
#include "util/fp16.h"

BEGIN_TILING_DATA_DEF(Seen)
TILING_DATA_FIELD_DEF_ARR(int64_t, 4, outputs);
TILING_DATA_FIELD_DEF_ARR(int64_t, 5, attributes);
TILING_DATA_FIELD_DEF_ARR(int64_t, 5, chip);
TILING_DATA_FIELD_DEF_ARR(int64_t, 5, helpers);
TILING_DATA_FIELD_DEF(int64_t, format);
END_TILING_DATA_DEF;

struct Chip { int64_t cores, l2Rate, l1, isA3, hasFixpipe; };

ge::graphStatus Parse(gert::TilingParseContext *context)
{
    auto *platform = context->GetPlatformInfo();
    uint64_t rate;
    platform_ascendc::PlatformAscendC(platform).GetCoreMemBw(
        platform_ascendc::CoreMemType::L2, rate);
    std::string l1, types;
    platform->GetPlatformRes("AICoreSpec", "l1_size", l1);
    fe::PlatformInfo info;
    fe::OptionalInfo optional;
    fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(info, optional);
    *context->GetCompiledInfo<Chip>() = {
        platform->GetCoreNumByType("AiCore"), int64_t(rate), std::stoi(l1),
        info.str_info.short_soc_version == "Ascend910_93",
        platform->GetPlatformRes("AICoreintrinsicDtypeMap", "Intrinsic_fix_pipe_l0c2out", types)};
    return ge::GRAPH_SUCCESS;
}

struct Strategy : Ops::Base::TilingBaseClass {
    using TilingBaseClass::TilingBaseClass;
    std::string mode() const { return context_->GetAttrs()->GetStr(3); }
    bool IsCapable() override { return mode() != "none"; }
    uint64_t GetTilingKey() const override { return 20; }
    ge::graphStatus GetPlatformInfo() override { return 0; }
    ge::graphStatus DoLibApiTiling() override { return 0; }
    ge::graphStatus GetWorkspaceSize() override { return 0; }
    ge::graphStatus PostTiling() override { return context_->SetBlockDim(1); }
    ge::graphStatus GetShapeAttrsInfo() override
    {
        OP_LOGW(context_, "a warning is no reason");
        OP_CHECK_IF(mode() == "own", OP_LOGE(context_, "no"), return ge::GRAPH_FAILED);
        OP_CHECK_IF(mode() == "rank", OP_LOGE_FOR_INVALID_SHAPEDIM("Split", "x", 2, mode()),
                    return ge::GRAPH_FAILED);
        return 0;
    }
    ge::graphStatus DoOpTiling() override
    {
        auto *attrs = context_->GetAttrs();
        auto *flags = attrs->GetAttrPointer<gert::TypedContinuousVector<bool>>(1);
        auto *pairs = attrs->GetListListInt(2);
        auto *last = pairs->Get(pairs->GetSize() - 1);
        int64_t attributes[] = {
            int64_t(flags->GetSize()), flags->GetData()[1], int64_t(pairs->GetSize()),
            *static_cast<const int64_t *>(last->GetData()), *attrs->GetInt(4)};
        int64_t outputs[] = {
            int64_t(context_->GetComputeNodeOutputNum()),
            int64_t(context_->GetIrOutputInstanceInfo(0)->GetInstanceNum()),
            int64_t(context_->GetIrOutputInstanceInfo(1)->GetInstanceStart()),
            context_->GetOutputShape(1)->GetStorageShape().GetDim(0)};
        gert::Shape whole{2, 3, 5}, reduced;
        int32_t axes[] = {-1, 0};
        Ops::Base::ReduceDimsWithoutKeepDims(&whole, axes, 2, &reduced);
        int64_t helpers[] = {
            reduced.GetShapeSize(), Ops::Base::CeilAlign(33, 32), Ops::Base::fp16_t(1.5f).val,
            ge::GetSizeInBytes(5, ge::DT_INT4), ge::TypeUtils::SerialStringToFormat("NCDHW")};
        Seen seen;
        seen.SetDataPtr(context_->GetRawTilingData()->GetData());
        seen.set_outputs(outputs);
        seen.set_attributes(attributes);
        seen.set_chip(&context_->GetCompileInfo<Chip>()->cores);
        seen.set_helpers(helpers);
        seen.set_format(context_->GetInputDesc(0)->GetStorageFormat());
        context_->GetRawTilingData()->SetDataSize(seen.GetDataSize());
        return 0;
    }
};
struct Special : Strategy {
    using Strategy::Strategy;
    bool IsCapable() override { return mode() == "special"; }
    uint64_t GetTilingKey() const override { return 10; }
};
REGISTER_OPS_TILING_TEMPLATE(Split, Strategy, 2000);
REGISTER_TILING_TEMPLATE("Split", Special, 1000);

ge::graphStatus Tile(gert::TilingContext *context)
{
    return Ops::NN::Optiling::TilingRegistry::GetInstance().DoTilingImpl(context);
}

ge::graphStatus Infer(gert::InferShapeContext *context)
{
    gert::Shape sizes;  // the second tensor, since the optional input is left out
    Ops::Base::GetConstIntToShape(context, 1, sizes);
    for (size_t i = 0; i < sizes.GetDimNum(); ++i) {
        *context->GetOutputShape(i) = {sizes[i], context->GetInputShape(0)->GetDim(1)};
    }
    gert::Shape &total = *context->GetOutputShape(sizes.GetDimNum()) = {1, 8};
    total.SetDimNum(1);
    total.SetDim(1, 4);  // this adds no axis, as ops-nn's test of DequantSwigluQuant expects
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus Range(gert::InferShapeRangeContext *context)
{
    *context->GetOutputShapeRange(0)->GetMax() = *context->GetInputShapeRange(0)->GetMax();
    return ge::GRAPH_SUCCESS;
}

using namespace AscendC;
IMPL_OP_INFERSHAPE(Follower).InferShape([](gert::InferShapeContext *) { return 0u; });
IMPL_OP_OPTILING(Split).Tiling(Tile).TilingParse<Chip>(Parse);
IMPL_OP_INFERSHAPE(Split).InferShape(Infer).InferShapeRange(Range).PrivateAttr("hidden", 42L);
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toolkit")
    (folder / "definitions.cpp").write_text(DEFINITIONS, encoding="utf-8")
    (folder / "functions.cpp").write_text(FUNCTIONS, encoding="utf-8")
    return build(Sources(tuple(sorted(folder.iterdir())), host=True), ())


def described(library, settings=A2):
    return host.describe(library, "aicore_sim_describe_operators", settings)


def split(library, dtype="float32", **attributes):
    definition = described(library)[0][0]
    inputs = {"x": [np.zeros((9, 4), dtype)], "sizes": [np.array([2, 3, 4])]}
    types = definition.choose_types({"x": dtype, "sizes": "int64"})[0]
    node = Node(
        definition, inputs, types, definition.attribute_values({"num_split": 3} | attributes)
    )
    node.lists = host.infer_shapes(library, node, A2)
    return node


def seen(library, node, settings=A2):
    data = host.call_host(library, "tiling", node, settings).data
    return read_fields(described(library)[1].fields["Seen"], data)


def test_each_chip_gets_its_own_configuration(library):
    on_a2, on_a3 = (described(library, settings)[0][0] for settings in (A2, A3))
    assert on_a2.chips == on_a3.chips == ("ascend910b", "ascend910_93")
    assert (on_a2.config, on_a2.inputs[2].types) == ({"opFile.value": "split"}, (3, 9))
    assert (on_a3.config, on_a3.inputs[2].types) == ({"opFile.value": "split_a3"}, (9,))
    assert on_a3.inputs[2].value_dependent


def test_a_chip_can_be_registered_apart_from_the_opdef(library):
    assert described(library)[0][1].chips == ("ascend310p",)


def test_an_output_has_its_initial_value(library):
    node = split(library)
    assert [node.definition.initial_value(o, node.types) for o in node.definition.outputs] == [
        None,
        7,
    ]


def test_a_list_of_outputs_is_inferred_from_an_inputs_values_and_reaches_tiling(library):
    node = split(library)
    assert node.lists == {"y": [(2, 4), (3, 4), (4, 4)], "total": [(1,)]}
    assert seen(library, node)["outputs"] == [4, 3, 3, 3]


def test_an_output_that_inference_leaves_alone_is_like_the_input_that_it_follows(library):
    follower = described(library)[0][1]
    inputs = {"a": [np.zeros(3, np.float32)], "b": [np.zeros((2, 5), np.float32)]}
    node = Node(follower, inputs, follower.choose_types({})[0], {})
    assert host.infer_shapes(library, node, A2) == {"c": [(2, 5)]}


@pytest.mark.parametrize(
    ("given", "expected"),
    [({}, [3, 0, 3, 3, 42]), ({"flags": "[false,true]", "pairs": "[[],[8,9]]"}, [2, 1, 2, 8, 42])],
)
def test_lists_of_truths_and_of_lists_and_a_private_attribute(library, given, expected):
    assert seen(library, split(library, **given))["attributes"] == expected


@pytest.mark.parametrize(("kind", "text"), [("list of list of int", "[[1.5]]"), ("bool", "maybe")])
def test_an_attribute_of_another_kind_is_refused(kind, text):
    with pytest.raises(UsageError, match=f"the attribute a is {kind}, not"):
        AttributeDef("a", kind, 2, None).pack(text)


@pytest.mark.parametrize(
    ("settings", "expected"), [(A2, [20, 110, 524_032, 0, 1]), (A3, [24, 110, 524_032, 1, 1])]
)
def test_compile_info_is_filled_from_the_chosen_chip(library, settings, expected):
    assert seen(library, split(library), settings)["chip"] == expected


def test_the_shared_helpers(library):
    assert seen(library, split(library))["helpers"] == [3, 64, 0x3E00, 3, 30]


def test_a_tensor_has_the_plainest_format_of_its_type(library):
    assert seen(library, split(library))["format"] == ND
    assert seen(library, split(library, "float16"))["format"] == NCHW
    assert seen(library, replace(split(library), formats={"x": NCHW}))["format"] == NCHW
    with pytest.raises(NotSimulatedError, match="takes x only in a blocked format"):
        split(library, "int8")


@pytest.mark.parametrize(("mode", "key"), [("plain", 20), ("special", 10)])
def test_the_first_tiling_class_that_applies_is_used(library, mode, key):
    assert host.call_host(library, "tiling", split(library, mode=mode), A2).key == key


@pytest.mark.parametrize(
    ("mode", "reason"),
    [
        ("none", "none of its tiling classes applies"),
        ("own", "the project's own: no"),
        ("rank", "the rank of x is 2, but should be rank"),
    ],
)
def test_a_refusal_gives_what_was_logged(library, mode, reason):
    with pytest.raises(host.HostError) as raised:
        host.call_host(library, "tiling", split(library, mode=mode), A2)
    assert raised.value.finding.summary.endswith(f"returns a failure: {reason}")
