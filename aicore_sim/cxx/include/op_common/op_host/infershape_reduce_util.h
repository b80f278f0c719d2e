// Ready-made shape inference: a reduction along the axes that the second input lists.
#pragma once

#include "exe_graph/runtime/context.h"
#include "op_common/log/log.h"
#include "op_common/op_host/util/shape_util.h"

namespace aicore_sim {

template <class T>
ge::graphStatus reduce_shape(gert::Shape shape, const T *axes, int32_t count, bool keep, gert::Shape &result)
{
    int64_t rank = shape.GetDimNum();
    bool reduced[gert::Shape::kMaxDimNum] = {};
    for (int32_t i = 0; i < count; ++i) {
        AICORE_SIM_CHECK(!Ops::Base::CheckAxisBounds(rank ? rank : 1, axes[i]),
                         log_parts({}, "a shape of rank ", rank, " has no axis ", axes[i]),
                         return ge::GRAPH_FAILED)
        reduced[rank ? (axes[i] + rank) % rank : 0] = true;
    }
    result.SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) {
        if (keep || !reduced[axis]) {
            result.AppendDim(reduced[axis] ? 1 : shape[axis]);
        }
    }
    return ge::GRAPH_SUCCESS;
}

}  // namespace aicore_sim

namespace Ops::Base {

template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape *x, const T *axes, int32_t count, gert::Shape *y)
{
    return aicore_sim::reduce_shape(*x, axes, count, true, *y);
}

template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape *x, const T *axes, int32_t count, gert::Shape *y)
{
    return aicore_sim::reduce_shape(*x, axes, count, false, *y);
}

template <class T>
ge::graphStatus ReduceDims(const gert::Shape *x, const gert::Tensor *axes, int32_t count, bool keep,
                           gert::Shape *y)
{
    return aicore_sim::reduce_shape(*x, axes->GetData<T>(), count, keep, *y);
}

inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext *context)
{
    const gert::Tensor *axes = context->GetInputTensor(1);
    const bool *keep = context->GetAttrs()->GetBool(0);
    AICORE_SIM_CHECK_NULL(axes, return ge::GRAPH_FAILED)
    auto reduce = axes->GetDataType() == ge::DT_INT32 ? ReduceDims<int32_t> : ReduceDims<int64_t>;
    return reduce(context->GetInputShape(0), axes, axes->GetShapeSize(), keep && *keep,
                  context->GetOutputShape(0));
}

}  // namespace Ops::Base
