// Tells Python the fields of tiling structs, so that it can show, override and generate them.
#pragma once

#include "aicore_sim/runtime/bridge.h"

namespace aicore_sim {

// `spelling` is the type as written. A scalar has a count of 0.
template <class T>
bool describe_field(const char *owner, const char *name, const char *spelling, size_t count,
                    int64_t offset = -1)
{
    using Element = std::remove_cv_t<std::remove_all_extents_t<T>>;
    const char *kind = "";
    if constexpr (!std::is_class_v<Element> || is_real<Element>) {
        kind = std::is_same_v<Element, bool> ? "bool" : type_name<Element>();
    }
    count = std::is_array_v<T> ? sizeof(T) / sizeof(Element) : count;
    call({}, "services.structs.field", owner, name, kind, spelling, sizeof(Element), alignof(Element),
         count, offset);
    return true;
}

}  // namespace aicore_sim
