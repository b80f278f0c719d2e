// The marks for shapes that a graph does not know yet. Here every input's shape is known.
#pragma once

#include "exe_graph/runtime/shape.h"

namespace Ops::Base {

template <class Rank, class Axis>
bool CheckAxisBounds(Rank rank, Axis axis) { return -int64_t(rank) <= int64_t(axis) && int64_t(axis) < int64_t(rank); }

inline bool IsUnknownRank(const gert::Shape &shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape &shape)
{
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        if (shape[i] == ge::UNKNOWN_DIM) {
            return true;
        }
    }
    return false;
}
inline void SetUnknownRank(gert::Shape &shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownShape(int64_t rank, gert::Shape &shape)
{
    shape.SetScalar();
    while (rank-- > 0) {
        shape.AppendDim(ge::UNKNOWN_DIM);
    }
}

}  // namespace Ops::Base
