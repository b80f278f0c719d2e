// The ways into native code: from Python, and from a host program's <<<>>>.
#pragma once

#include <typeinfo>

#include "aicore_sim/runtime/bridge.h"

extern "C" __attribute__((weak)) void aicore_sim_run(aicore_sim::Position *position,
                                                     void (*function)(void *), void *data,
                                                     int64_t block)
{
    aicore_sim::Context mine;
    mine.block = block_idx = block;
    aicore_sim::position = position;
    aicore_sim::context = &mine;
    ++aicore_sim::calls_made;
    if (_setjmp(mine.exit) == 0) {
        if (aicore_sim::BlockLocal::last && block >= 0) {
            mine.core = aicore_sim::call<int64_t>({}, "services.core_index");
            aicore_sim::BlockLocal::last->switch_to(mine.core);
        }
        if (block >= 0) {
            auto lent = aicore_sim::call<aicore_sim::Object>({}, "services.stream_and_log");
            mine.rows = lent.item(0).pointer, mine.log = lent.item(1).pointer;
        }
        function(data);
        aicore_sim::empty_counters();
    }
    aicore_sim::context = nullptr;
}

namespace aicore_sim {

inline Object borrowed(void *pointer)
{
    Py_IncRef(pointer);
    return Object(pointer);
}

// An entry's argument. A struct comes as its bytes, or as the address of the host's copy.
template <class T>
T argument(const Object &value)
{
    if constexpr (std::is_class_v<T> && !is_real<T>) {
        alignas(T) char bytes[sizeof(T)];
        call({}, "services.fill_struct", static_cast<void *>(bytes), sizeof(T), value);
        return *reinterpret_cast<T *>(bytes);
    } else {
        return from_python<T>(value);
    }
}

template <size_t... I>
struct Indices {};
template <size_t N, size_t... I>
struct UpTo : UpTo<N - 1, N - 1, I...> {};
template <size_t... I>
struct UpTo<0, I...> : Indices<I...> {};

template <class... A, size_t... I>
void invoke(void (*entry)(A...), const Object &tuple, Indices<I...>)
{
    entry(argument<std::decay_t<A>>(tuple.item(I))...);
}

// Calls an entry with a Python tuple of its arguments.
template <class... A>
void invoke(void (*entry)(A...), void *tuple)
{
    invoke(entry, borrowed(tuple), UpTo<sizeof...(A)>());
}

// Starts an entry that has a workspace. The parameter then points past the system's part of it.
template <class T>
void split_workspace(T *&workspace, AICORE_SIM_HERE)
{
    workspace = call<T *>(here, "services.split_workspace", reinterpret_cast<uintptr_t>(workspace));
}

// The vendor's compiler takes a void pointer wherever a kernel wants GM.
struct AnyPointer {
    void *pointer;

    template <class T>
    operator T *() const { return static_cast<T *>(pointer); }
};

template <class T>
auto as_argument(const T &value)
{
    if constexpr (std::is_same_v<T, void *>) {
        return AnyPointer{value};
    } else {
        return value;
    }
}

template <class T>
uintptr_t as_address(const T &value)
{
    if constexpr (std::is_pointer_v<T>) {
        return reinterpret_cast<uintptr_t>(value);
    } else {
        return 0;
    }
}

// Every <<<>>> of this build. The build for the other kind of core has the same names.
struct __attribute__((visibility("hidden"))) Site {
    static inline Site *last;
    const char *name;
    void (*run)(void *);
    Site *previous;

    Site(const char *name, void (*run)(void *)) : name(name), run(run), previous(last) { last = this; }
};

template <uint32_t line, class Block>
struct SiteOf {
    static void run(void *block) { (*static_cast<Block *>(block))(); }
    static inline Site site{typeid(SiteOf).name(), run};
};

template <uint32_t line, class Kernel>
struct Launcher {
    const char *name;
    Kernel kernel;
    int64_t blocks;
    Here here;

    template <class... A>
    void operator()(const A &...arguments) const
    {
        auto block = [&] { kernel(as_argument(arguments)...); };
        using Own = SiteOf<line, decltype(block)>;
        static_cast<void>(&Own::site);
        call(here, "host.launch", name, blocks, typeid(Own).name(), &Own::run, &block,
             as_address(arguments)...);
    }
};

// What `name<<<blocks, l2, stream>>>` is rewritten to. A launch is complete when it returns.
template <uint32_t line, class Kernel, class L2 = int, class Stream = int>
Launcher<line, Kernel> launcher(const char *name, Kernel kernel, int64_t blocks, L2 = {}, Stream = {},
                                AICORE_SIM_HERE)
{
    return {name, kernel, blocks, here};
}

}  // namespace aicore_sim

extern "C" __attribute__((weak)) void *aicore_sim_site(const char *name)
{
    for (auto *site = aicore_sim::Site::last; site; site = site->previous) {
        if (__builtin_strcmp(site->name, name) == 0) {
            return reinterpret_cast<void *>(site->run);
        }
    }
    return nullptr;
}

extern "C" __attribute__((weak)) void aicore_sim_main(void *tuple)
{
    using namespace aicore_sim;
    Object given = borrowed(tuple);
    auto main = from_python<int (*)(int, char **)>(given.item(0));
    int status = main(from_python<int>(given.item(1)), from_python<char **>(given.item(2)));
    method({}, "__call__", given.item(3), status);
}
