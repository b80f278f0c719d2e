// What an operator's shape inference, type inference and tiling functions are called with.
#pragma once

#include "aicore_sim/host/node.h"
#include "aicore_sim/host/standard.h"
#include "aicore_sim/host/platform_infos.h"
#include "securec.h"

namespace gert {

// A plain index counts the tensors that are there. The Optional, Required and Dynamic forms count
// the OpDef's inputs.
class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(aicore_sim::Node &node) : node(node) {}

    const ComputeNodeInfo *GetComputeNodeInfo() const { return &node.info; }
    const char *GetNodeName() const { return node.info.GetNodeName(); }
    const char *GetNodeType() const { return node.info.GetNodeType(); }
    const RuntimeAttrs *GetAttrs() const { return node.info.GetAttrs(); }
    size_t GetComputeNodeInputNum() const { return inputs().count; }
    size_t GetComputeNodeOutputNum() const { return outputs().count; }
    const AnchorInstanceInfo *GetIrInputInstanceInfo(size_t input) const { return inputs().group(input); }
    const AnchorInstanceInfo *GetIrOutputInstanceInfo(size_t output) const { return outputs().group(output); }
    fe::PlatFormInfos *GetPlatformInfo() const
    {
        static fe::PlatFormInfos platform;
        return &platform;
    }

// The four ways to ask for something of an input. `view` makes it from the tensor, which may be null.
#define AICORE_SIM_INPUTS(Result, What, view)                                                        \
    Result GetInput##What(size_t index) const { return view(inputs().at(index)); }                   \
    Result GetOptionalInput##What(size_t input) const { return view(inputs().in_group(input, 0)); }  \
    Result GetRequiredInput##What(size_t input) const { return view(inputs().in_group(input, 0)); }  \
    Result GetDynamicInput##What(size_t input, size_t index) const                                   \
    {                                                                                                \
        return view(inputs().in_group(input, index));                                                \
    }
    AICORE_SIM_INPUTS(const Tensor *, Tensor, )
    AICORE_SIM_INPUTS(const CompileTimeTensorDesc *, Desc, )
    const CompileTimeTensorDesc *GetOutputDesc(size_t index) const { return outputs().at(index); }

protected:
    const aicore_sim::Tensors &inputs() const { return node.info.aicore_sim_inputs; }
    const aicore_sim::Tensors &outputs() const { return node.info.aicore_sim_outputs; }

    aicore_sim::Node &node;
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    AICORE_SIM_INPUTS(const Shape *, Shape, shape)
    Shape *GetOutputShape(size_t index) const
    {
        Tensor *output = outputs().at(index);
        return output ? (node.inferred[index] = true, shape(output)) : nullptr;
    }

private:
    static Shape *shape(Tensor *tensor) { return tensor ? &tensor->MutableOriginShape() : nullptr; }
};

// Only a graph asks for ranges. Every shape is known here, so a range holds just that shape.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    AICORE_SIM_INPUTS(const Range<Shape> *, ShapeRange, shapes)
    AICORE_SIM_INPUTS(const Range<Tensor> *, TensorRange, new Range<Tensor>)
    Range<Shape> *GetOutputShapeRange(size_t index) const { return shapes(outputs().at(index)); }

private:
    static Range<Shape> *shapes(Tensor *tensor)
    {
        return tensor ? new Range<Shape>(&tensor->MutableOriginShape()) : nullptr;
    }
};
using TensorRange = Range<Tensor>;

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    AICORE_SIM_INPUTS(ge::DataType, DataType, type)
    ge::DataType GetOutputDataType(size_t index) const { return type(outputs().at(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type)
    {
        Tensor *output = outputs().at(index);
        return output ? (output->SetDataType(type), ge::GRAPH_SUCCESS) : ge::GRAPH_FAILED;
    }

private:
    static ge::DataType type(Tensor *tensor) { return tensor ? tensor->GetDataType() : ge::DT_UNDEFINED; }
};

class TilingParseContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    template <class T>
    T *GetCompiledInfo() const { return static_cast<T *>(node.compileInfo); }
    // Only the compiler of TBE operators puts anything in it.
    const char *GetCompiledJson() const { return "{}"; }
};

class TilingContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    AICORE_SIM_INPUTS(const StorageShape *, Shape, shape)
    const StorageShape *GetOutputShape(size_t index) const { return shape(outputs().at(index)); }
    // Every input is contiguous.
    AICORE_SIM_INPUTS(const Stride *, Stride, no_stride)
    bool InputIsView(size_t) const { return false; }
    bool OptionalInputIsView(size_t) const { return false; }

    template <class T = void>
    const T *GetCompileInfo() const { return static_cast<const T *>(node.compileInfo); }
    int32_t GetDeterministic() const { return 0; }
    int32_t GetDeterministicLevel() const { return 0; }

#define AICORE_SIM_SETTING(Name, field)                     \
    auto Get##Name() const { return node.field; }           \
    ge::graphStatus Set##Name(decltype(node.field) value) { return node.field = value, ge::GRAPH_SUCCESS; }
    AICORE_SIM_SETTING(BlockDim, blocks)
    AICORE_SIM_SETTING(SimdNumBlocks, blocks)
    AICORE_SIM_SETTING(TilingKey, tilingKey)
    AICORE_SIM_SETTING(TilingCond, tilingCondition)
    AICORE_SIM_SETTING(ScheduleMode, scheduleMode)
    AICORE_SIM_SETTING(NeedAtomic, needsAtomic)
    // These two matter only on chips whose UB is shared with a cache for SIMT code.
    AICORE_SIM_SETTING(LocalMemorySize, localMemory)
    AICORE_SIM_SETTING(DynUBufSize, localMemory)
#undef AICORE_SIM_SETTING
    bool NeedAtomic() const { return node.needsAtomic; }

    size_t GetWorkspaceNum() const { return node.workspaceCount; }
    size_t *GetWorkspaceSizes(size_t count)
    {
        return count <= node.MOST_WORKSPACES ? (node.workspaceCount = count, node.workspaces) : nullptr;
    }
    TilingData *GetRawTilingData() const { return &node.tiling; }
    template <class T>
    T *GetTilingData()
    {
        node.tiling.SetDataSize(sizeof(T));
        return sizeof(T) <= node.tiling.GetCapacity() ? static_cast<T *>(node.tiling.GetData()) : nullptr;
    }

private:
    static const StorageShape *shape(Tensor *tensor) { return tensor ? &tensor->GetShape() : nullptr; }
    static const Stride *no_stride(Tensor *) { return nullptr; }
};

#undef AICORE_SIM_INPUTS

}  // namespace gert
