// After SetDataPtr, a tiling class's fields live in the buffer that it was given. Ours stay in the
// object, and are copied there when it dies or the tiling function returns.
#pragma once

#include <stddef.h>

namespace aicore_sim {

struct Mirror {
    const void *object;
    size_t nbytes;
    void *buffer;
    Mirror *next;

    static inline Mirror *first;

    static void add(const void *object, size_t nbytes, void *buffer)
    {
        first = new Mirror{object, nbytes, buffer, first};
    }

    // With no object, all of them.
    static void flush(const void *object = nullptr)
    {
        for (Mirror *each = first; each; each = each->next) {
            if (each->buffer && (!object || each->object == object)) {
                __builtin_memcpy(each->buffer, each->object, each->nbytes);
                each->buffer = nullptr;
            }
        }
    }
};

}  // namespace aicore_sim
