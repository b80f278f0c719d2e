// Loops of GetValue and SetValue. The facade decides that a line may touch some elements directly,
// and lends them until the next call of any other kind. All that happens here is a note of each address.
#pragma once

#include "aicore_sim/runtime/bridge.h"

namespace aicore_sim {

struct Lent {
    // Shared with Python. The pointers, and the address, are those of the tensor's element 0.
    char *values, *tags, *dirty;
    int64_t address, first, end, count, log[512];
};

struct Use {
    const void *tensor;
    Here here;
    bool write;
};

struct Loan : Lent, Use {
    uint64_t calls;

    [[gnu::always_inline]] bool covers(int64_t index) const
    {
        return calls == calls_made && first <= index && index < end && count < 512;
    }

    // Asks the facade, which may renew the loan. That is no call of another kind, unless other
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

// The place for one line's reads, or writes, of one tensor.
inline Loan &loan_for(const void *tensor, Here here, bool write)
{
    static Loan places[16];
    static unsigned next;
    for (Loan &each : places) {
        if (each.tensor == tensor && each.here.line == here.line && each.here.file == here.file &&
            each.write == write) {
            return each;
        }
    }
    Loan &place = places[next++ % 16];
    place.tensor = tensor, place.here = here, place.write = write, place.end = place.first;
    return place;
}

template <class T>
T get_value(const Object &tensor, int64_t index, Here here)
{
    Loan &loan = loan_for(tensor.pointer, here, false);
    uint64_t tags = 0;
    if (loan.covers(index) && (__builtin_memcpy(&tags, loan.tags + index * sizeof(T), sizeof(T)), !tags)) {
        loan.log[loan.count++] = loan.address + index * sizeof(T);
        return reinterpret_cast<T *>(loan.values)[index];
    }
    return loan.ask<T>("services.loans.get_value", tensor, index);
}

template <class T>
void set_value(const Object &tensor, int64_t index, T value, Here here)
{
    Loan &loan = loan_for(tensor.pointer, here, true);
    if (!loan.covers(index)) {
        return loan.ask<void>("services.loans.set_value", tensor, index, value);
    }
    loan.log[loan.count++] = loan.address + index * sizeof(T);
    reinterpret_cast<T *>(loan.values)[index] = value;
    __builtin_memset(loan.tags + index * sizeof(T), 0, sizeof(T));
    if (loan.dirty) {
        __builtin_memset(loan.dirty + index * sizeof(T), 1, sizeof(T));
    }
}

}  // namespace aicore_sim
