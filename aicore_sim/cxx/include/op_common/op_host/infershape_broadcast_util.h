// Ready-made shape inference: the inputs broadcast against each other.
#pragma once

#include "aicore_sim/host/logging.h"
#include "exe_graph/runtime/context.h"

namespace Ops::Base {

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

inline bool BroadcastShape(const std::vector<const gert::Shape *> &shapes, gert::Shape *result)
{
    gert::Shape all;
    for (const gert::Shape *shape : shapes) {
        if (!shape || !Base::BroadcastShape(&all, shape, &all)) {
            return false;
        }
    }
    return *result = all, true;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext *context, size_t inputs)
{
    std::vector<const gert::Shape *> shapes;
    for (size_t i = 0; i < inputs; ++i) {
        shapes.push_back(context->GetInputShape(i));
    }
    AICORE_SIM_CHECK(!Base::BroadcastShape(shapes, context->GetOutputShape(0)),
                     aicore_sim::log({}, "the inputs' shapes do not broadcast"), return ge::GRAPH_FAILED)
    return ge::GRAPH_SUCCESS;
}
inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext *context)
{
    return Base::InferShape4Broadcast(context, 2);
}

}  // namespace Ops::Base
