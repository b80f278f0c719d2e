// Ready-made shape inference: every output is like the first input.
#pragma once

#include "exe_graph/runtime/context.h"

namespace Ops::Base {

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext *context)
{
    for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
        *context->GetOutputShape(i) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

}  // namespace Ops::Base
