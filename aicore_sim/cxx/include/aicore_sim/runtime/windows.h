// Loops of GetValue and SetValue. The facade decides that a line may touch some elements directly,
// and maps them until the next call of any other kind. All that happens here is a note of each address.
#pragma once

#include "aicore_sim/runtime/bridge.h"

namespace aicore_sim {

struct Mapping {
    // Shared with Python. The pointers, and the address, are those of the tensor's element 0.
    char *values, *tags, *dirty;
    int64_t address, first, end, count, log[512];
};

struct Use {
    const void *tensor;
    Here here;
    bool write;
};

struct MappedWindow : Mapping, Use {
    uint64_t calls;

    [[gnu::always_inline]] bool covers(int64_t index) const
    {
        return calls == calls_made && first <= index && index < end && count < 512;
    }

    // Asks the facade, which may map the window anew. That is no call of another kind, unless other
    // cores ran meanwhile.
    template <class R, class... A>
    R ask(const char *name, const Object &handle, const A &...arguments)
    {
        uint64_t before = calls_made;
        Use mine = *this;
        Object answer = call<Object>(here, name, handle, arguments..., this);
        calls = calls_made -= calls_made == before + 1;
        static_cast<Use &>(*this) = mine;
        return from_python<R>(answer);
    }
};

// The slot for one line's reads, or writes, of one tensor.
inline MappedWindow &window_for(const void *tensor, Here here, bool write)
{
    static MappedWindow slots[16];
    static unsigned next;
    for (MappedWindow &each : slots) {
        if (each.tensor == tensor && each.here.line == here.line && each.here.file == here.file &&
            each.write == write) {
            return each;
        }
    }
    MappedWindow &slot = slots[next++ % 16];
    slot.tensor = tensor, slot.here = here, slot.write = write, slot.end = slot.first;
    return slot;
}

template <class T>
T get_value(const Object &tensor, int64_t index, Here here)
{
    MappedWindow &window = window_for(tensor.pointer, here, false);
    uint64_t tags = 0;
    if (window.covers(index) &&
        (__builtin_memcpy(&tags, window.tags + index * sizeof(T), sizeof(T)), !tags)) {
        window.log[window.count++] = window.address + index * sizeof(T);
        return reinterpret_cast<T *>(window.values)[index];
    }
    return window.ask<T>("services.windows.get_value", tensor, index);
}

template <class T>
void set_value(const Object &tensor, int64_t index, T value, Here here)
{
    MappedWindow &window = window_for(tensor.pointer, here, true);
    if (!window.covers(index)) {
        return window.ask<void>("services.windows.set_value", tensor, index, value);
    }
    window.log[window.count++] = window.address + index * sizeof(T);
    reinterpret_cast<T *>(window.values)[index] = value;
    __builtin_memset(window.tags + index * sizeof(T), 0, sizeof(T));
    if (window.dirty) {
        __builtin_memset(window.dirty + index * sizeof(T), 1, sizeof(T));
    }
}

}  // namespace aicore_sim
