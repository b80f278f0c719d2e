// The toolkit's logging library, on which projects build logging macros of their own.
#pragma once

#include "aicore_sim/host/log_functions.h"
#include "aicore_sim/host/log_levels.h"

#ifndef Dlog
#define Dlog(...) DlogRecord(__VA_ARGS__)
#endif
#ifndef DlogSub
#define DlogSub(module, submodule, ...) DlogRecord(module, __VA_ARGS__)
#endif

// The other modules that a project may log as.
enum { RUNTIME = 7, FE = 39, GE = 45, ASCENDCL = 48, TBE = 57 };
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };

inline int32_t dlog_getlevel(int32_t, int32_t *events) { return events && (*events = 0), DLOG_WARN; }
inline int32_t AlogCheckDebugLevel(uint32_t module, int32_t level) { return CheckLogLevel(module, level); }
template <class... A>
int32_t AlogRecord(uint32_t module, uint32_t, int32_t level, const char *format, const A &...values)
{
    return DlogRecord(module, level, format, values...), 0;
}

// A repository's build defines these for its own logging macros.
#ifndef OPS_UTILS_LOG_SUB_MOD_NAME
#define OPS_UTILS_LOG_SUB_MOD_NAME "OP_TILING"
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
#endif

inline int mmGetTid() { return 0; }
