// The ready-made shape inference of the vendor's operator repositories.
#pragma once

#include "util/math_util.h"

namespace Ops::Base {

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext *context)
{
    for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
        *context->GetOutputShape(i) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

inline bool BroadcastShape(const gert::Shape *first, const gert::Shape *second, gert::Shape *result)
{
    bool swapped = first->GetDimNum() < second->GetDimNum();
    gert::Shape longer = swapped ? *second : *first, shorter = swapped ? *first : *second;
    for (size_t i = 0; i < shorter.GetDimNum(); ++i) {
        int64_t &extent = longer[longer.GetDimNum() - shorter.GetDimNum() + i];
        if (extent == 1) {
            extent = shorter[i];
        } else if (shorter[i] != 1 && shorter[i] != extent) {
            return false;
        }
    }
    return *result = longer, true;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext *context, size_t inputs)
{
    gert::Shape &result = *context->GetOutputShape(0) = {};
    for (size_t i = 0; i < inputs; ++i) {
        OP_CHECK_IF(!BroadcastShape(&result, context->GetInputShape(i), &result),
                    OP_LOGE(context, "the inputs' shapes do not broadcast"), return ge::GRAPH_FAILED);
    }
    return ge::GRAPH_SUCCESS;
}
inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext *context)
{
    return InferShape4Broadcast(context, 2);
}

}  // namespace Ops::Base
