// The logging library's levels, and a macro for each. The operators' log.h brings them in too.
#pragma once

#include "aicore_sim/host/logging.h"

#ifndef DLOG_DEBUG
#define DLOG_DEBUG 0
#endif
#ifndef DLOG_INFO
#define DLOG_INFO 1
#endif
#ifndef DLOG_WARN
#define DLOG_WARN 2
#endif
#ifndef DLOG_ERROR
#define DLOG_ERROR 3
#endif
#ifndef DLOG_NULL
#define DLOG_NULL 4
#endif
#ifndef DLOG_EVENT
#define DLOG_EVENT 16
#endif
#ifndef dlog_error
#define dlog_error(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef dlog_warn
#define dlog_warn(who, ...) AICORE_SIM_WARN(__VA_ARGS__)
#endif
#ifndef dlog_info
#define dlog_info(...) ((void)0)
#endif
#ifndef dlog_debug
#define dlog_debug(...) ((void)0)
#endif
#ifndef dlog_event
#define dlog_event(...) ((void)0)
#endif
