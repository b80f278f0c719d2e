// A node of a graph. The functions that take one are compiled with their operator, but only graph
// mode calls them, so none is ever made.
#pragma once

#include "aicore_sim/host/standard.h"
#include "graph/tensor.h"

namespace ge {

using std::function, std::make_shared, std::shared_ptr, std::string;

struct Operator {
    Operator() = delete;

#define AICORE_SIM_ANSWER(name, answer) \
    template <class... A>               \
    auto name(A &&...) const { return answer; }
    AICORE_SIM_ANSWER(GetName, GRAPH_FAILED)
    AICORE_SIM_ANSWER(GetOpType, GRAPH_FAILED)
    AICORE_SIM_ANSWER(GetAttr, GRAPH_FAILED)
    AICORE_SIM_ANSWER(SetAttr, GRAPH_FAILED)
    AICORE_SIM_ANSWER(GetInputConstData, GRAPH_FAILED)
    AICORE_SIM_ANSWER(TryGetInputDesc, GRAPH_FAILED)
    AICORE_SIM_ANSWER(UpdateInputDesc, GRAPH_FAILED)
    AICORE_SIM_ANSWER(UpdateOutputDesc, GRAPH_FAILED)
    AICORE_SIM_ANSWER(UpdateDynamicOutputDesc, GRAPH_FAILED)
    AICORE_SIM_ANSWER(GetInputsSize, size_t())
    AICORE_SIM_ANSWER(GetOutputsSize, size_t())
    AICORE_SIM_ANSWER(GetInputDesc, TensorDesc())
    AICORE_SIM_ANSWER(GetInputDescByName, TensorDesc())
    AICORE_SIM_ANSWER(GetDynamicInputDesc, TensorDesc())
    AICORE_SIM_ANSWER(GetOutputDesc, TensorDesc())
    AICORE_SIM_ANSWER(GetOutputDescByName, TensorDesc())
    AICORE_SIM_ANSWER(GetDynamicOutputDesc, TensorDesc())
#undef AICORE_SIM_ANSWER
};

}  // namespace ge
