// Two helpers that most tiling functions begin with.
#pragma once

#include "register/op_impl_registry.h"

namespace Ops::Base {

// Whether the vector unit works on registers, as the 950's does.
inline bool IsRegbaseSocVersion(const gert::TilingContext *) { return false; }
inline bool IsRegbaseSocVersion(const gert::TilingParseContext *) { return false; }

inline const gert::Shape &EnsureNotScalar(const gert::Shape &shape)
{
    static const gert::Shape one{1};
    return shape.IsScalar() ? one : shape;
}

}  // namespace Ops::Base
