// What all the logging macros come down to: a line on standard error, kept as a failure's reason.
#pragma once

#include <stdio.h>

#include <string>

#include "aicore_sim/runtime/bridge.h"

namespace aicore_sim {

template <class... A>
void log(Here here, const char *format, const A &...values)
{
    char text[1024];
    snprintf(text, sizeof text, format, values...);
    call(here, "services.log", static_cast<const char *>(text));
}

// Shown, but not kept as a reason. The toolkit's macros also take a warning with no format.
inline void log_warning() {}
template <class... A>
void log_warning(const char *format, const A &...values)
{
    fprintf(stderr, format, values...);
    fputc('\n', stderr);
}

template <class T>
std::string as_text(const T &value)
{
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
        return std::to_string(+value);
    } else {
        return value;
    }
}

template <class... A>
void log_parts(Here here, const A &...parts)
{
    log(here, "%s", (as_text<std::decay_t<const A>>(parts) + ...).c_str());
}

}  // namespace aicore_sim

#define AICORE_SIM_LOG(...) ::aicore_sim::log(::aicore_sim::Here::now(), __VA_ARGS__)
#define AICORE_SIM_WARN(...) ::aicore_sim::log_warning(__VA_ARGS__)

// A bare `if`, since projects use their checks both with and without a semicolon.
#define AICORE_SIM_CHECK(condition, report, ...) \
    if (condition) {                             \
        report;                                  \
        __VA_ARGS__;                             \
    }
#define AICORE_SIM_CHECK_NULL(pointer, action) \
    AICORE_SIM_CHECK((pointer) == nullptr, AICORE_SIM_LOG("%s is null", #pointer), action)
