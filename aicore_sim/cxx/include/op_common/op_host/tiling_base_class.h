// The base of tiling functions that are written as classes, one for each strategy.
#pragma once

#include "aicore_sim/host/standard.h"
#include "exe_graph/runtime/context.h"
#include "op_common/log/log.h"

#ifndef ASCENDC_EXTERN_C
#define ASCENDC_EXTERN_C
#endif

namespace Ops::Base {

struct AiCoreParams {
    uint64_t ubSize = 0, numBlocks = 0, aicNum = 0, l1Size = 0, l0aSize = 0, l0bSize = 0, l0cSize = 0;
};

struct CompileInfoCommon {
    uint32_t aivNum, aicNum;
    uint64_t ubSize, l1Size, l0aSize, l0bSize, l0cSize, l2CacheSize;
    int64_t coreNum;
    int32_t socVersion;
    uint32_t rsvd;
};

class TilingBaseClass {
public:
    explicit TilingBaseClass(gert::TilingContext *context) : context_(context) {}
    virtual ~TilingBaseClass() = default;

    virtual void Reset(gert::TilingContext *context) { context_ = context; }

    // GRAPH_PARAM_INVALID means that this strategy does not apply, and the next should be tried.
    ge::graphStatus DoTiling()
    {
        ge::graphStatus status;
        bool failed = (status = GetShapeAttrsInfo()) || (status = GetPlatformInfo()) ||
                      (status = IsCapable() ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID) ||
                      (status = DoOpTiling()) || (status = DoLibApiTiling()) ||
                      (status = GetWorkspaceSize()) || (status = PostTiling());
        if (!failed) {
            context_->SetTilingKey(GetTilingKey());
            DumpTilingInfo();
        }
        return status;
    }

protected:
    virtual ge::graphStatus GetShapeAttrsInfo() = 0;
    virtual ge::graphStatus GetPlatformInfo() = 0;
    virtual bool IsCapable() = 0;
    virtual ge::graphStatus DoOpTiling() = 0;
    virtual ge::graphStatus DoLibApiTiling() = 0;
    virtual ge::graphStatus GetWorkspaceSize() = 0;
    virtual ge::graphStatus PostTiling() = 0;
    virtual uint64_t GetTilingKey() const = 0;

    static uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores)
    {
        return platform_ascendc::PlatformAscendC(nullptr).CalcTschNumBlocks(slices, cubeCores, vectorCores);
    }

    // These feed the debug log, which is off.
    virtual void DumpTilingInfo() {}
    int64_t DefaultTilingInfoDump() { return 0; }
    std::string GetTilingContextDebugStr() { return context_->GetNodeName(); }
    std::string GetTilingDataDebugStr() const { return {}; }
    std::string GetShapeDebugStr(const gert::Shape &shape) const { return ToString(shape); }
    std::string GetTensorDebugStr(const gert::StorageShape *shape, const gert::CompileTimeTensorDesc *tensor)
    {
        return shape && tensor ? ToString(tensor->GetDataType()) + ToString(shape->GetStorageShape()) : "nil";
    }

    gert::TilingContext *context_;
    std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
    uint32_t blockDim_ = 0;
    uint64_t workspaceSize_ = 0, tilingKey_ = 0;
    AiCoreParams aicoreParams_;
};

}  // namespace Ops::Base
