// Calls from C++ into the Python facade. Nothing here knows what any call means.
//
// The library is loaded into the interpreter and runs with the GIL held, so a call is a plain
// Python call. If it raises, control jumps straight back to Python with the exception pending:
// no destructor runs on a core that has stopped, and no catch (...) can swallow it.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <setjmp.h>

#include <type_traits>

#include "aicore_sim/runtime/counters.h"

using half = _Float16;

// A class, since g++ 12 has no __bf16. It only holds values: the chip has no arithmetic for it.
struct bfloat16_t {
    uint16_t aicore_sim_bits;

    bfloat16_t() = default;
    template <class T, class = std::enable_if_t<!std::is_class_v<T>>>
    bfloat16_t(T value)
    {
        float wide = static_cast<float>(value);
        uint32_t bits;
        __builtin_memcpy(&bits, &wide, sizeof bits);
        aicore_sim_bits = wide != wide ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
    operator float() const
    {
        uint32_t bits = uint32_t{aicore_sim_bits} << 16;
        float wide;
        __builtin_memcpy(&wide, &bits, sizeof wide);
        return wide;
    }
};

struct int4b_t {
    int8_t aicore_sim_bits;

    int4b_t() = default;
    constexpr int4b_t(int value) : aicore_sim_bits(((value & 15) ^ 8) - 8) {}
    explicit constexpr operator long long() const { return aicore_sim_bits; }
};

inline int64_t block_idx;

// The last parameter of a binding: the line that called it.
#define AICORE_SIM_HERE ::aicore_sim::Here here = ::aicore_sim::Here::now()

// An enumeration that reaches the facade as the member of the same name in `python`.
#define AICORE_SIM_ENUM(keywords, name, python, ...) \
    keywords name { __VA_ARGS__ };                   \
    inline ::aicore_sim::Members aicore_sim_members(name) { return {python, #__VA_ARGS__}; }

// Inside a struct: it reaches the facade as `python(fields...)`. Such fields are declared wider
// than on the card, so that the facade can narrow them and warn.
#define AICORE_SIM_STRUCT(python, ...)             \
    ::aicore_sim::Object aicore_sim_object() const \
    {                                              \
        return ::aicore_sim::call<::aicore_sim::Object>({}, python, ##__VA_ARGS__); \
    }

// In a template's body: refuses a real overload when it is used, with exit status 4.
#define AICORE_SIM_REFUSE(T, feature) static_assert(sizeof(T) == 0, "not simulated: " feature)

namespace aicore_sim {

// The little of Python's C API that is needed, so that no Python headers are.
extern "C" {
void Py_IncRef(void *);
void Py_DecRef(void *);
void *PyErr_Occurred();
void *PyImport_ImportModule(const char *);
void *PyObject_GetAttr(void *, void *);
void *PyObject_Vectorcall(void *, void *const *, size_t, void *);
void *PyObject_VectorcallMethod(void *, void *const *, size_t, void *);
int PyObject_IsTrue(void *);
void *PyBool_FromLong(long);
void *PyLong_FromLongLong(long long);
void *PyLong_FromUnsignedLongLong(unsigned long long);
unsigned long long PyLong_AsUnsignedLongLongMask(void *);
void *PyFloat_FromDouble(double);
double PyFloat_AsDouble(void *);
void *PyUnicode_InternFromString(const char *);
void *PyUnicode_DecodeUTF8(const char *, ptrdiff_t, const char *);
const char *PyUnicode_AsUTF8(void *);
void *PyTuple_New(ptrdiff_t);
int PyTuple_SetItem(void *, ptrdiff_t, void *);
void *PySequence_GetItem(void *, ptrdiff_t);
ptrdiff_t PySequence_Size(void *);
void *Py_BuildValue(const char *, ...);
}

struct Here {
    const char *file;
    int line;

    static constexpr Here now(const char *file = __builtin_FILE(), int line = __builtin_LINE())
    {
        return {file, line};
    }
};

// Shared with the parent process, so that the last line outlives a crash.
struct Position {
    uint64_t site;
    char file[4096];
};

// One run of native code: the host's, or a block's. Blocks take turns inside calls to Python.
struct Context {
    jmp_buf exit;
    int64_t block;
    void *rows = nullptr, *log = nullptr;  // its core's stream, and its log of statements
    int64_t core = 0;  // known only where there are variables in BlockLocal
};

// A `__BLOCK_LOCAL__` variable, of which each core has its own copy. The variable itself holds
// that of the running core. The others start as zeros.
class __attribute__((visibility("hidden"))) BlockLocal {
public:
    static inline BlockLocal *last;

    BlockLocal(void *variable, size_t size) : variable(variable), size(size), previous(last) { last = this; }

    void switch_to(int64_t core)
    {
        if (core == owner) {
            return;
        }
        if (core >= count) {
            copies = static_cast<char *>(__builtin_realloc(copies, (core + 1) * size));
            __builtin_memset(copies + count * size, 0, (core + 1 - count) * size);
            count = core + 1;
        }
        __builtin_memcpy(copies + owner * size, variable, size);
        __builtin_memcpy(variable, copies + core * size, size);
        owner = core;
        if (previous) {
            previous->switch_to(core);
        }
    }

private:
    void *variable;
    size_t size;
    BlockLocal *previous;
    char *copies = nullptr;
    int64_t count = 0, owner = 0;
};

inline Position *position;
inline Context *context;
inline uint64_t calls_made;

inline bool in_kernel() { return context && context->block >= 0; }

inline void mark(Here here)
{
    if (!here.file || !position) {
        return;
    }
    uint64_t file = reinterpret_cast<uintptr_t>(here.file) << 32;
    if (position->site >> 32 << 32 != file) {
        __builtin_strncpy(position->file, here.file, sizeof position->file - 1);
    }
    position->site = file | here.line;
}

inline void leave_if(bool failed)
{
    if (failed) {
        context ? _longjmp(context->exit, 1) : __builtin_abort();
    }
}

inline void empty_counters()
{
    if (last_counted && context) {
        leave_if(!log_counts(context->rows, context->log));
    }
}

// A counted reference. It may be empty, and is then None to Python.
class Object {
public:
    void *pointer = nullptr;

    Object() = default;
    explicit Object(void *owned) : pointer(owned) { leave_if(!owned); }
    Object(const Object &other) : pointer(other.pointer) { Py_IncRef(pointer); }
    ~Object() { Py_DecRef(pointer); }
    Object &operator=(const Object &other)
    {
        Py_IncRef(other.pointer);
        Py_DecRef(pointer);
        pointer = other.pointer;
        return *this;
    }
    explicit operator bool() const { return pointer; }

    Object item(ptrdiff_t index) const { return Object(PySequence_GetItem(pointer, index)); }
    ptrdiff_t size() const { return PySequence_Size(pointer); }
};

struct Members {
    const char *python;
    const char *names;
};

template <class T>
struct Keyword {
    const char *name;
    const T &value;
};

// `name=value`. Keywords come last.
template <class T>
Keyword<T> keyword(const char *name, const T &value) { return {name, value}; }

// `count` elements, as a tuple.
template <class T>
struct Span {
    const T *data;
    size_t count;
};

template <class T>
Span<T> span(const T *data, size_t count) { return {data, count}; }

// The type of a tensor's elements, which for a TensorTrait is the one inside it.
template <class T>
struct Primitive {
    using type = T;
};

// Keeps a scalar parameter out of deduction, so that it converts to the tensor's type.
template <class T>
using Scalar = typename Primitive<T>::type;

template <class R = void, class... A>
R call(Here here, const char *name, const A &...arguments);

// What a string literal stands for, found once. `find` is null for the string itself.
inline void *remembered(const char *literal, void *(*find)(const char *))
{
    struct Slot {
        const char *literal;
        void *(*find)(const char *);
        void *object;
    };
    static Slot slots[2048];
    Slot &slot = slots[(reinterpret_cast<uintptr_t>(literal) * 2 + !find) % 2048];
    if (slot.literal != literal || slot.find != find) {
        void *object = find ? find(literal) : PyUnicode_InternFromString(literal);
        leave_if(!object);
        slot = {literal, find, object};
    }
    return slot.object;
}

inline void *in_facade(const char *name)
{
    Object bridge(PyImport_ImportModule("aicore_sim.cxx.runtime.bridge"));
    void *arguments[] = {bridge.pointer, remembered(name, nullptr)};
    return PyObject_VectorcallMethod(remembered("lookup", nullptr), arguments, 2, nullptr);
}

// Calls a function of the facade or, with `method`, a method of the first argument.
inline Object dispatch(Here here, const char *name, bool method, const Object *arguments,
                       const char *const *keywords, size_t count)
{
    size_t positional = count;
    while (positional && keywords[positional - 1]) {
        --positional;
    }
    Object names;
    if (positional < count) {
        names = Object(PyTuple_New(count - positional));
        for (size_t i = positional; i < count; ++i) {
            PyTuple_SetItem(names.pointer, i - positional, PyUnicode_InternFromString(keywords[i]));
        }
    }
    void *callee = remembered(name, method ? nullptr : in_facade);
    Context *mine = context;
    empty_counters();
    ++calls_made;
    mark(here);
    void *result = (method ? PyObject_VectorcallMethod : PyObject_Vectorcall)(
        callee, reinterpret_cast<void *const *>(arguments), positional, names.pointer);
    // Cores take turns on one stack, so another's context may have had the same address.
    if ((context = mine)) {
        block_idx = mine->block;
        if (BlockLocal::last) {
            BlockLocal::last->switch_to(mine->core);
        }
    }
    return Object(result);
}

template <class T, class = void>
constexpr bool is_bound = false;
template <class T>
constexpr bool is_bound<T, std::void_t<decltype(&T::aicore_sim_object)>> = true;

template <class T, class = void>
constexpr bool has_members = false;
template <class T>
constexpr bool has_members<T, std::void_t<decltype(aicore_sim_members(T()))>> = true;

template <class T>
constexpr bool is_real = std::is_floating_point_v<T> || std::is_same_v<T, half> ||
                         std::is_same_v<T, bfloat16_t>;

inline Object to_python(const Object &object) { return object ? object : Object(Py_BuildValue("")); }
inline Object to_python(decltype(nullptr)) { return to_python(Object()); }
inline Object to_python(const char *text)
{
    return Object(PyUnicode_DecodeUTF8(text, __builtin_strlen(text), "replace"));
}

template <class T>
Object to_python(const T &value)
{
    if constexpr (is_bound<T>) {
        return value.aicore_sim_object();
    } else if constexpr (has_members<T>) {
        static Object members[64];
        size_t index = static_cast<size_t>(value);
        if (index >= 64 || !members[index]) {
            Members all = aicore_sim_members(value);
            members[index % 64] = call<Object>({}, "services.member", all.python, all.names, index);
        }
        return members[index % 64];
    } else if constexpr (std::is_same_v<T, bool>) {
        return Object(PyBool_FromLong(value));
    } else if constexpr (is_real<T>) {
        return Object(PyFloat_FromDouble(static_cast<double>(value)));
    } else if constexpr (std::is_same_v<std::decay_t<T>, char *>) {
        return to_python(static_cast<const char *>(value));
    } else if constexpr (std::is_pointer_v<T>) {
        return Object(PyLong_FromUnsignedLongLong(reinterpret_cast<uintptr_t>(value)));
    } else if constexpr (std::is_unsigned_v<T>) {
        return Object(PyLong_FromUnsignedLongLong(value));
    } else {
        return Object(PyLong_FromLongLong(static_cast<long long>(value)));
    }
}

template <class T>
Object to_python(const Span<T> &items)
{
    Object tuple(PyTuple_New(items.count));
    for (size_t i = 0; i < items.count; ++i) {
        Object item = to_python(items.data[i]);
        Py_IncRef(item.pointer);
        PyTuple_SetItem(tuple.pointer, i, item.pointer);
    }
    return tuple;
}

template <class T>
Object to_python(const Keyword<T> &keyword) { return to_python(keyword.value); }

template <class T>
const char *keyword_of(const T &) { return nullptr; }
template <class T>
const char *keyword_of(const Keyword<T> &keyword) { return keyword.name; }

template <class R>
R from_python(const Object &object)
{
    if constexpr (std::is_void_v<R>) {
        return;
    } else if constexpr (std::is_constructible_v<R, const Object &> && std::is_class_v<R> &&
                         (is_bound<R> || std::is_same_v<R, Object>)) {
        return R(object);
    } else if constexpr (std::is_same_v<R, bool>) {
        return PyObject_IsTrue(object.pointer) > 0;
    } else if constexpr (is_real<R>) {
        double value = PyFloat_AsDouble(object.pointer);
        leave_if(PyErr_Occurred());
        return static_cast<R>(value);
    } else {
        unsigned long long value = PyLong_AsUnsignedLongLongMask(object.pointer);
        leave_if(PyErr_Occurred());
        if constexpr (std::is_class_v<R>) {
            return R{static_cast<int8_t>(value)};
        } else {
            return (R)value;
        }
    }
}

// `asc.name(arguments...)`, where the name may have dots. An empty `here` keeps the last line.
template <class R, class... A>
R call(Here here, const char *name, const A &...arguments)
{
    mark(here);
    const Object objects[] = {to_python(arguments)..., Object()};
    const char *keywords[] = {keyword_of(arguments)..., nullptr};
    return from_python<R>(dispatch(here, name, false, objects, keywords, sizeof...(A)));
}

// `first.name(rest...)`.
template <class R = void, class... A>
R method(Here here, const char *name, const A &...arguments)
{
    mark(here);
    const Object objects[] = {to_python(arguments)...};
    const char *keywords[] = {keyword_of(arguments)...};
    return from_python<R>(dispatch(here, name, true, objects, keywords, sizeof...(A)));
}

// `outputs... = sequence`, for the calls that answer through references.
template <class... T>
void unpack(const Object &sequence, T &...outputs)
{
    ptrdiff_t index = 0;
    ((outputs = from_python<T>(sequence.item(index++))), ...);
}

template <class R>
R attribute(const Object &object, const char *name)
{
    return from_python<R>(Object(PyObject_GetAttr(object.pointer, remembered(name, nullptr))));
}

template <class T>
constexpr const char *type_name()
{
    if constexpr (std::is_same_v<T, bfloat16_t>) {
        return "bfloat16";
    } else if constexpr (std::is_same_v<T, int4b_t>) {
        return "int4";
    } else if constexpr (is_real<T>) {
        return sizeof(T) == 2 ? "float16" : sizeof(T) == 4 ? "float32" : "float64";
    } else if constexpr (std::is_signed_v<T>) {
        return sizeof(T) == 1 ? "int8" : sizeof(T) == 2 ? "int16" : sizeof(T) == 4 ? "int32" : "int64";
    } else {
        static_assert(!std::is_class_v<T>, "not simulated: a tensor of structs");
        return sizeof(T) == 1 ? "uint8" : sizeof(T) == 2 ? "uint16" : sizeof(T) == 4 ? "uint32" : "uint64";
    }
}

// The facade's DataType for T.
template <class T>
const Object &type()
{
    static Object dtype;
    if (!dtype) {
        dtype = call<Object>({}, "services.data_type", type_name<Scalar<std::remove_cv_t<T>>>());
    }
    return dtype;
}

// Refuses a real feature when the kernel gets to it, with exit status 4.
inline void not_simulated(Here here, const char *feature) { call(here, "services.not_simulated", feature); }

// The body of a function that could not be built. Calling it ends the run with exit status 4.
[[noreturn]] inline void refuse(const char *reason)
{
    call({}, "services.refuse", reason);
    __builtin_abort();
}

}  // namespace aicore_sim
