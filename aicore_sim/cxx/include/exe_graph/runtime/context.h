// What an operator's shape inference, type inference and tiling functions are called with.
#pragma once

#include <string>

#include "exe_graph/runtime/shape.h"
#include "tiling/platform/platform_ascendc.h"

namespace gert {

class TilingData {
public:
    size_t GetCapacity() const { return sizeof bytes; }
    size_t GetDataSize() const { return size; }
    void SetDataSize(size_t nbytes) { size = nbytes; }
    void *GetData() { return bytes; }
    template <class T>
    ge::graphStatus Append(const T &value)
    {
        __builtin_memcpy(bytes + size, &value, sizeof value);
        return size += sizeof value, ge::GRAPH_SUCCESS;
    }

private:
    size_t size = 0;
    alignas(8) char bytes[64 * 1024] = {};
};

// Which of the tensors belong to one input of the OpDef.
struct AnchorInstanceInfo {
    const size_t *aicore_sim_bounds;

    size_t GetInstanceStart() const { return aicore_sim_bounds[0]; }
    size_t GetInstanceNum() const { return aicore_sim_bounds[1] - aicore_sim_bounds[0]; }
};

}  // namespace gert

namespace aicore_sim {

// One use of an operator. Each kind of context is a view of it.
struct Node {
    std::string type;
    std::vector<gert::Tensor> inputs, outputs;
    // For each input of the OpDef, where its tensors start in `inputs`; then their number.
    std::vector<size_t> firsts;
    gert::RuntimeAttrs attrs;
    void *compileInfo = nullptr;
    gert::TilingData tiling;
    uint32_t blocks = 0;
    uint64_t tilingKey = 0;
    size_t workspaces[16] = {};
};

class NodeContext {
public:
    explicit NodeContext(Node &node) : node(node) {}

    const NodeContext *GetComputeNodeInfo() const { return this; }
    size_t GetInputsNum() const { return node.inputs.size(); }
    size_t GetOutputsNum() const { return node.outputs.size(); }
    size_t GetIrInputsNum() const { return node.firsts.size() - 1; }
    const gert::AnchorInstanceInfo *GetIrInputInstanceInfo(size_t input) const
    {
        return input < GetIrInputsNum() ? new gert::AnchorInstanceInfo{&node.firsts[input]} : nullptr;
    }
    auto GetInputInstanceInfo(size_t input) const { return GetIrInputInstanceInfo(input); }

    const char *GetNodeName() const { return node.type.c_str(); }
    const char *GetNodeType() const { return node.type.c_str(); }
    size_t GetComputeNodeInputNum() const { return node.inputs.size(); }
    size_t GetComputeNodeOutputNum() const { return node.outputs.size(); }
    const gert::RuntimeAttrs *GetAttrs() const { return &node.attrs; }
    fe::PlatFormInfos *GetPlatformInfo() const { return reinterpret_cast<fe::PlatFormInfos *>(&node); }

    // A plain index counts the tensors that are there; the others count the OpDef's inputs.
    const gert::Tensor *GetInputTensor(size_t index) const { return at(node.inputs, index); }
    const gert::Tensor *GetDynamicInputTensor(size_t input, size_t index) const
    {
        bool given = input + 1 < node.firsts.size() && node.firsts[input] + index < node.firsts[input + 1];
        return given ? &node.inputs[node.firsts[input] + index] : nullptr;
    }
    const gert::Tensor *GetOptionalInputTensor(size_t input) const { return GetDynamicInputTensor(input, 0); }
    const gert::Tensor *GetRequiredInputTensor(size_t input) const { return GetDynamicInputTensor(input, 0); }

    using Desc = const gert::CompileTimeTensorDesc;
    Desc *GetInputDesc(size_t index) const { return GetInputTensor(index); }
    Desc *GetOutputDesc(size_t index) const { return at(node.outputs, index); }
    Desc *GetOptionalInputDesc(size_t input) const { return GetOptionalInputTensor(input); }
    Desc *GetRequiredInputDesc(size_t input) const { return GetOptionalInputTensor(input); }
    Desc *GetDynamicInputDesc(size_t input, size_t index) const
    {
        return GetDynamicInputTensor(input, index);
    }

protected:
    static gert::Tensor *at(std::vector<gert::Tensor> &all, size_t index)
    {
        return index < all.size() ? &all[index] : nullptr;
    }

    Node &node;
};

// Tiling sees a tensor's shape as a StorageShape, and shape inference as a plain Shape.
template <class Shape>
class ShapeContext : public NodeContext {
public:
    using NodeContext::NodeContext;

    const Shape *GetInputShape(size_t index) const { return shape(GetInputTensor(index)); }
    Shape *GetOutputShape(size_t index) const { return shape(at(node.outputs, index)); }
    const Shape *GetOptionalInputShape(size_t input) const { return shape(GetOptionalInputTensor(input)); }
    const Shape *GetRequiredInputShape(size_t input) const { return GetOptionalInputShape(input); }
    const Shape *GetDynamicInputShape(size_t input, size_t index) const
    {
        return shape(GetDynamicInputTensor(input, index));
    }

private:
    static Shape *shape(const gert::Tensor *tensor)
    {
        return tensor ? (Shape *)&tensor->aicore_sim_shape : nullptr;
    }
};

}  // namespace aicore_sim

namespace gert {

struct InferShapeContext : aicore_sim::ShapeContext<Shape> {
    using ShapeContext::ShapeContext;
};

struct InferDataTypeContext : aicore_sim::NodeContext {
    using NodeContext::NodeContext;

    ge::DataType GetInputDataType(size_t index) const { return type(GetInputDesc(index)); }
    ge::DataType GetOutputDataType(size_t index) const { return type(GetOutputDesc(index)); }
    ge::DataType GetOptionalInputDataType(size_t input) const { return type(GetOptionalInputDesc(input)); }
    ge::DataType GetRequiredInputDataType(size_t input) const { return type(GetOptionalInputDesc(input)); }
    ge::DataType GetDynamicInputDataType(size_t input, size_t index) const
    {
        return type(GetDynamicInputDesc(input, index));
    }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type)
    {
        Tensor *output = at(node.outputs, index);
        return output ? (output->aicore_sim_type = type, ge::GRAPH_SUCCESS) : ge::GRAPH_FAILED;
    }

private:
    static ge::DataType type(Desc *desc) { return desc ? desc->GetDataType() : ge::DT_UNDEFINED; }
};

struct TilingParseContext : aicore_sim::NodeContext {
    using NodeContext::NodeContext;

    template <class T>
    T *GetCompiledInfo() const { return static_cast<T *>(node.compileInfo); }
};

struct TilingContext : aicore_sim::ShapeContext<StorageShape> {
    using ShapeContext::ShapeContext;

    template <class T = void>
    const T *GetCompileInfo() const { return static_cast<const T *>(node.compileInfo); }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return node.blocks = blocks, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    uint32_t GetBlockDim() const { return node.blocks; }
    ge::graphStatus SetTilingKey(uint64_t key) { return node.tilingKey = key, ge::GRAPH_SUCCESS; }
    uint64_t GetTilingKey() const { return node.tilingKey; }
    ge::graphStatus SetNeedAtomic(bool) { return ge::GRAPH_SUCCESS; }
    int32_t GetDeterministic() const { return 0; }
    ge::graphStatus SetScheduleMode(uint32_t) { return ge::GRAPH_SUCCESS; }
    size_t *GetWorkspaceSizes(size_t count) { return count <= 16 ? node.workspaces : nullptr; }
    TilingData *GetRawTilingData() { return &node.tiling; }
    template <class T>
    T *GetTilingData()
    {
        node.tiling.SetDataSize(sizeof(T));
        return static_cast<T *>(node.tiling.GetData());
    }
};

}  // namespace gert
