// The logging and checking macros of the vendor's operator repositories. Errors and warnings go to
// standard error. The rest are dropped unread. A macro that a project has defined is kept.
#pragma once

#include <cinttypes>
#include <sstream>

#include "aicore_sim/host/log_levels.h"
#include "base/err_msg.h"
#include "exe_graph/runtime/shape.h"
#include "op_common/log/invalid.h"

#ifndef OP_SUBMOD_NAME
#define OP_SUBMOD_NAME "OPS_BASE"
#endif
#ifndef OP_LOGE
#define OP_LOGE(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef OP_LOGW
#define OP_LOGW(who, ...) AICORE_SIM_WARN(__VA_ARGS__)
#endif
#ifndef OP_LOGE_WITHOUT_REPORT
#define OP_LOGE_WITHOUT_REPORT(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef OP_LOGE_LIBOPAPI_REPORT
#define OP_LOGE_LIBOPAPI_REPORT(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef D_OP_LOGE
#define D_OP_LOGE(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef D_OP_LOGW
#define D_OP_LOGW(who, ...) AICORE_SIM_WARN(__VA_ARGS__)
#endif
#ifndef OP_LOGI
#define OP_LOGI(...) ((void)0)
#endif
#ifndef OP_LOGD
#define OP_LOGD(...) ((void)0)
#endif
#ifndef D_OP_LOGI
#define D_OP_LOGI(...) ((void)0)
#endif
#ifndef D_OP_LOGD
#define D_OP_LOGD(...) ((void)0)
#endif
#ifndef OpLogSub
#define OpLogSub(module, level, who, ...) DlogRecord(module, level, __VA_ARGS__)
#endif
#ifndef OpLogErrSub
#define OpLogErrSub(module, level, who, ...) DlogRecord(module, level, __VA_ARGS__)
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
#ifndef OP_CHECK_IF
#define OP_CHECK_IF(...) AICORE_SIM_CHECK(__VA_ARGS__)
#endif
#ifndef OP_CHECK_NULL_WITH_CONTEXT
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) AICORE_SIM_CHECK_NULL(pointer, return ge::GRAPH_FAILED)
#endif

#include "aicore_sim/host/log_functions.h"

constexpr int32_t OP_MODULE_ID = 63;

namespace Ops::Base {

inline uint64_t GetTid() { return 0; }
inline const char *GetSafeStr(const char *text) { return text ? text : "nil"; }
inline const char *GetSafeStr(const std::string &text) { return text.c_str(); }
inline const char *GetOpInfo(const char *name) { return GetSafeStr(name); }
inline const std::string &GetOpInfo(const std::string &name) { return name; }
template <class Context>
auto GetOpInfo(Context *context) -> decltype(std::string(context->GetNodeName()))
{
    return context ? context->GetNodeName() : "nil";
}

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape &shape)
{
    std::string text;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        text += (i ? ", " : "") + std::to_string(shape[i]);
    }
    return "[" + text + "]";
}
inline std::string ToString(const std::vector<const gert::Shape *> &shapes)
{
    std::string text;
    for (const gert::Shape *shape : shapes) {
        text += (text.empty() ? "" : ", ") + ToString(*shape);
    }
    return "[" + text + "]";
}

}  // namespace Ops::Base
