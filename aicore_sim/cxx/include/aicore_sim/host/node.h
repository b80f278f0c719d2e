// One use of an operator. Each kind of context is a view of it.
#pragma once

#include "exe_graph/runtime/tensor.h"

namespace gert {

class TilingData {
public:
    size_t GetCapacity() const { return sizeof bytes; }
    size_t GetDataSize() const { return size; }
    void SetDataSize(size_t nbytes) { size = nbytes; }
    void *GetData() { return bytes; }
    const void *GetData() const { return bytes; }
    void *Expand(size_t nbytes) { return size + nbytes <= sizeof bytes ? bytes + (size += nbytes) - nbytes : nullptr; }
    template <class T>
    ge::graphStatus Append(const T *values, size_t count)
    {
        void *end = Expand(count * sizeof(T));
        return end ? (__builtin_memcpy(end, values, count * sizeof(T)), ge::GRAPH_SUCCESS) : ge::GRAPH_FAILED;
    }
    template <class T>
    ge::graphStatus Append(const T &value) { return Append(&value, 1); }

private:
    size_t size = 0;
    alignas(8) char bytes[1024 * 1024];
};

// Which of a node's tensors belong to one input or output of the OpDef.
struct AnchorInstanceInfo {
    size_t aicore_sim_start, aicore_sim_count;

    size_t GetInstanceStart() const { return aicore_sim_start; }
    size_t GetInstanceNum() const { return aicore_sim_count; }
};

}  // namespace gert

namespace aicore_sim {

// A node's inputs, or its outputs. A group is what one name of the OpDef stands for: no tensor if
// it is optional and left out, and any number if it is a list.
struct Tensors {
    gert::Tensor *all;
    size_t count;
    gert::AnchorInstanceInfo *groups;
    size_t groupCount;

    gert::Tensor *at(size_t index) const { return index < count ? all + index : nullptr; }
    const gert::AnchorInstanceInfo *group(size_t index) const { return index < groupCount ? groups + index : nullptr; }
    gert::Tensor *in_group(size_t which, size_t index) const
    {
        bool given = group(which) && index < groups[which].GetInstanceNum();
        return given ? all + groups[which].GetInstanceStart() + index : nullptr;
    }
};

}  // namespace aicore_sim

namespace gert {

struct ComputeNodeInfo {
    const char *aicore_sim_type;
    aicore_sim::Tensors aicore_sim_inputs, aicore_sim_outputs;
    RuntimeAttrs aicore_sim_attrs;

    const char *GetNodeName() const { return aicore_sim_type; }
    const char *GetNodeType() const { return aicore_sim_type; }
    const RuntimeAttrs *GetAttrs() const { return &aicore_sim_attrs; }
    size_t GetInputsNum() const { return aicore_sim_inputs.count; }
    size_t GetOutputsNum() const { return aicore_sim_outputs.count; }
    size_t GetIrInputsNum() const { return aicore_sim_inputs.groupCount; }
    size_t GetIrOutputsNum() const { return aicore_sim_outputs.groupCount; }
    const AnchorInstanceInfo *GetInputInstanceInfo(size_t input) const { return aicore_sim_inputs.group(input); }
    const AnchorInstanceInfo *GetOutputInstanceInfo(size_t output) const { return aicore_sim_outputs.group(output); }
    const CompileTimeTensorDesc *GetInputTdInfo(size_t index) const { return aicore_sim_inputs.at(index); }
    const CompileTimeTensorDesc *GetOutputTdInfo(size_t index) const { return aicore_sim_outputs.at(index); }
    CompileTimeTensorDesc *MutableInputTdInfo(size_t index) const { return aicore_sim_inputs.at(index); }
    CompileTimeTensorDesc *MutableOutputTdInfo(size_t index) const { return aicore_sim_outputs.at(index); }
};

}  // namespace gert

namespace aicore_sim {

struct Node {
    static constexpr size_t MOST_WORKSPACES = 16;

    gert::ComputeNodeInfo info;
    void *compileInfo;
    // For each output, whether shape inference has asked for its shape.
    bool *inferred;
    uint32_t blocks, scheduleMode, localMemory;
    uint64_t tilingKey;
    int32_t tilingCondition;
    bool needsAtomic;
    size_t workspaceCount, workspaces[MOST_WORKSPACES];
    gert::TilingData tiling;
};

}  // namespace aicore_sim
