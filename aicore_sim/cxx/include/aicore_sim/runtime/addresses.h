// Kernels pass calls as function pointers: `Apply<float, Sinh<float, false>>`. Our calls end in a hidden
// parameter for the caller's line, so their types fit no such pointer.
#pragma once

#include "aicore_sim/runtime/bridge.h"

// An overload that takes whatever type the pointer has. A plain call cannot deduce its result, and so
// never chooses it.
#define AICORE_SIM_ADDRESSABLE(name)                                           \
    template <class T = void, auto... flags, class Result, class... Arguments> \
    Result name(Arguments... arguments)                                        \
    {                                                                          \
        if constexpr (std::is_void_v<T>) {                                     \
            return name(arguments...);                                         \
        } else {                                                               \
            return name<T, flags...>(arguments...);                            \
        }                                                                      \
    }
