// Loads and stores through raw pointers. The build rewrites `p[i]` as `loaded(&p[i])` or as
// `stored(&p[i])`. Those that reach GM or UB become a GetValue or a SetValue of each word.
#pragma once

#include "aicore_sim/runtime/windows.h"

namespace aicore_sim {

// A buffer or a GM argument, seen as words of one size. It holds until any other call is made.
struct RawView {
    Object words;  // empty for memory that is neither GM nor UB
    uintptr_t start, end;
    size_t width;
    uint64_t calls;
};

inline const RawView &raw_view(uintptr_t address, size_t width, Here here)
{
    static RawView views[8];
    static unsigned next;
    for (RawView *each = views; each < views + 8; ++each) {
        if (each->calls == calls_made && each->width == width && each->start <= address && address < each->end) {
            return *each;
        }
    }
    Object answer = call<Object>(here, "services.raw_view", address, width);
    RawView &view = views[next++ % 8];
    bool on_device;
    unpack(answer, on_device, view.words, view.start, view.end);
    view.words = on_device ? view.words : Object();
    view.width = width, view.calls = --calls_made;
    return view;
}

template <class Word>
void move_words(uintptr_t address, void *value, size_t size, bool write, Here here)
{
    for (Word *word = static_cast<Word *>(value); size; ++word, address += sizeof(Word), size -= sizeof(Word)) {
        const RawView &view = raw_view(address, sizeof(Word), here);
        Word *plain = reinterpret_cast<Word *>(address);
        int64_t index = int64_t(address - view.start) / int64_t(sizeof(Word));
        if (!view.words) {
            write ? *plain = *word : *word = *plain;
        } else if (write) {
            set_value<Word>(view.words, index, *word, here);
        } else {
            *word = get_value<Word>(view.words, index, here);
        }
    }
}

// In the widest words that the address and the size allow.
inline void move_raw(uintptr_t address, void *value, size_t size, bool write, Here here)
{
    uintptr_t both = address | size;
    auto move = both & 1 ? move_words<uint8_t> : both & 2 ? move_words<uint16_t>
              : both & 4 ? move_words<uint32_t> : move_words<uint64_t>;
    move(address, value, size, write, here);
}

// Most pointers lead to the kernel's own variables, which lie on the stack between this frame and the
// context.
inline bool may_be_on_device(uintptr_t address)
{
    char frame;
    return !(uintptr_t(&frame) < address && address < uintptr_t(context)) && in_kernel();
}

template <class T>
T load_raw(uintptr_t address, Here here)
{
    alignas(T) alignas(8) char bytes[sizeof(T)];
    move_raw(address, bytes, sizeof(T), false, here);
    return *(T *)bytes;
}

template <class T>
constexpr bool is_plain_data = std::is_trivially_copyable_v<T> && std::is_copy_constructible_v<T>;

template <class T, class Value = std::remove_cv_t<T>>
constexpr std::conditional_t<is_plain_data<Value>, Value, T &> loaded(T *pointer, AICORE_SIM_HERE)
{
    if constexpr (is_plain_data<Value>) {
        if (!__builtin_is_constant_evaluated() && may_be_on_device(uintptr_t(pointer))) {
            return load_raw<Value>(uintptr_t(pointer), here);
        }
    }
    return *pointer;
}

#define AICORE_SIM_UPDATE(op)                            \
    template <class U>                                   \
    constexpr T operator op(U operand) const             \
    {                                                    \
        T value = loaded(pointer, here);                 \
        return value op operand, *this = value;          \
    }
#define AICORE_SIM_STEP(op)                              \
    constexpr T operator op() const                      \
    {                                                    \
        T value = loaded(pointer, here);                 \
        return *this = op value;                         \
    }                                                    \
    constexpr T operator op(int) const                   \
    {                                                    \
        T value = loaded(pointer, here), old = value op; \
        return *this = value, old;                       \
    }

// The target of an assignment.
template <class T>
class Stored {
public:
    constexpr Stored(T *pointer, Here here) : pointer(pointer), here(here) {}

    constexpr T operator=(T value) const
    {
        if (!__builtin_is_constant_evaluated() && may_be_on_device(uintptr_t(pointer))) {
            move_raw(uintptr_t(pointer), (void *)&value, sizeof(T), true, here);
        } else {
            *pointer = value;
        }
        return value;
    }
    AICORE_SIM_UPDATE(+=) AICORE_SIM_UPDATE(-=) AICORE_SIM_UPDATE(*=) AICORE_SIM_UPDATE(/=)
    AICORE_SIM_UPDATE(%=) AICORE_SIM_UPDATE(&=) AICORE_SIM_UPDATE(|=) AICORE_SIM_UPDATE(^=)
    AICORE_SIM_UPDATE(<<=) AICORE_SIM_UPDATE(>>=) AICORE_SIM_STEP(++) AICORE_SIM_STEP(--)

private:
    T *pointer;
    Here here;
};

template <class T, class Value = std::remove_cv_t<T>>
constexpr decltype(auto) stored(T *pointer, AICORE_SIM_HERE)
{
    if constexpr (is_plain_data<Value>) {
        return Stored<Value>((Value *)pointer, here);
    } else {
        return *pointer;
    }
}

}  // namespace aicore_sim
