// The host side of ScaledAdd: its definition, its output's shape and type, and its tiling.
#include <algorithm>

#include "register/op_def_registry.h"
#include "scaled_add_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint64_t LINE = 512;          // bytes; GM is quickest from a multiple of it
constexpr uint64_t LEAST_SHARE = 4096;  // bytes; less is not worth starting another core for
constexpr uint64_t BUFFERS = 6;         // two each for x, y and z

static uint64_t CeilDivide(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

static ge::graphStatus Tile(gert::TilingContext *context)
{
    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    if (shape != context->GetInputShape(1)->GetStorageShape()) {
        return ge::GRAPH_FAILED;  // nothing is broadcast
    }
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);

    uint64_t length = shape.GetShapeSize();
    uint64_t size = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    uint64_t linesPerCore = CeilDivide(length * size, platform.GetCoreNumAiv() * LINE);
    uint64_t share = std::max(linesPerCore * LINE, LEAST_SHARE) / size;
    uint64_t room = ubBytes / BUFFERS / LINE * LINE / size;

    ScaledAddTiling tiling;
    tiling.set_length(length);
    tiling.set_share(share);
    tiling.set_tile(std::min(share, room));
    tiling.set_alpha(*context->GetAttrs()->GetAttrPointer<float>(0));

    gert::TilingData *raw = context->GetRawTilingData();
    tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(std::max<uint64_t>(CeilDivide(length, share), 1));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext *context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferType(gert::InferDataTypeContext *context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}

class ScaledAdd : public OpDef {
public:
    explicit ScaledAdd(const char *name) : OpDef(name)
    {
        // The types go together column by column: all float16, or all float32.
        for (OpParamDef *tensor : {&Input("x"), &Input("y"), &Output("z")}) {
            tensor->ParamType(REQUIRED)
                .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
                .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        }
        Attr("alpha").AttrType(OPTIONAL).Float(1.0);
        SetInferShape(InferShape).SetInferDataType(InferType);
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
        AICore().AddConfig("ascend910_93");
    }
};

OP_ADD(ScaledAdd);

}  // namespace ops
