// The two functions of the logging library. Warnings and errors are on, and the other levels off.
#pragma once

#include <stdarg.h>

#include "aicore_sim/host/logging.h"

// The module that operators log as.
enum { OP = 63 };

extern "C" inline int32_t CheckLogLevel(int32_t, int32_t level) { return level == 2 || level == 3; }

extern "C" inline void DlogRecord(int32_t module, int32_t level, const char *format, ...)
{
    if (CheckLogLevel(module, level)) {
        char text[1024];
        va_list values;
        va_start(values, format);
        vsnprintf(text, sizeof text, format, values);
        va_end(values);
        level == 3 ? ::aicore_sim::log({}, "%s", text) : ::aicore_sim::log_warning("%s", text);
    }
}
