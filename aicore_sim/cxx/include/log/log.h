// The logging and checking macros of the vendor's operator repositories. Errors and warnings go to
// standard error. The rest are dropped unread, as in a card's default build.
#pragma once

#include <stdio.h>

#include "aicore_sim/runtime/bridge.h"

namespace aicore_sim {

template <class... A>
void log(Here here, const char *format, const A &...values)
{
    char text[1024];
    snprintf(text, sizeof text, format, values...);
    call(here, "services.log", text);
}

}  // namespace aicore_sim

// Projects often define these themselves, which replaces ours.
#define OP_LOGE(who, ...) ::aicore_sim::log(::aicore_sim::Here::now(), __VA_ARGS__)
#define OP_LOGW(who, ...) OP_LOGE(who, __VA_ARGS__)
#define OP_LOGI(...) ((void)0)
#define OP_LOGD(...) ((void)0)
#define OPS_LOG_E(...) OP_LOGE(__VA_ARGS__)
#define OPS_LOG_W(...) OP_LOGE(__VA_ARGS__)
#define OPS_LOG_I(...) ((void)0)
#define OPS_LOG_D(...) ((void)0)
#define OP_LOGE_WITHOUT_REPORT(...) OP_LOGE(__VA_ARGS__)
#define OPS_LOG_E_WITHOUT_REPORT(...) OP_LOGE(__VA_ARGS__)
#define OPS_LOG_D_FULL(...) ((void)0)
#define OPS_LOG_I_FULL(...) ((void)0)
#define OPS_REPORT_VECTOR_INNER_ERR(...) OP_LOGE(__VA_ARGS__)
#define VECTOR_INNER_ERR_REPORT_TILIING(...) OP_LOGE(__VA_ARGS__)
#define VECTOR_INFER_SHAPE_INNER_ERR_REPORT(who, message) OP_LOGE(who, "%s", std::string(message).c_str())

// A bare `if`, since projects use these both with and without a semicolon.
#define OP_CHECK_IF(condition, report, action) \
    if (condition) {                           \
        report;                                \
        action;                                \
    }
#define OP_LOGE_IF(condition, status, ...) OP_CHECK_IF(condition, OP_LOGE(__VA_ARGS__), return status)
#define OPS_LOG_E_IF(condition, who, action, ...) OP_CHECK_IF(condition, OP_LOGE(who, __VA_ARGS__), action)
#define OPS_LOG_E_IF_NULL(who, pointer, action) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(who, "%s is null", #pointer), action)
#define OP_TILING_CHECK(...) OP_CHECK_IF(__VA_ARGS__)
#define OPS_ERR_IF(...) OP_CHECK_IF(__VA_ARGS__)
#define OPS_CHECK(...) OP_CHECK_IF(__VA_ARGS__)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OPS_LOG_E_IF_NULL(context, pointer, return ge::GRAPH_FAILED)
#define OPS_CHECK_NULL_WITH_CONTEXT(...) OP_CHECK_NULL_WITH_CONTEXT(__VA_ARGS__)
