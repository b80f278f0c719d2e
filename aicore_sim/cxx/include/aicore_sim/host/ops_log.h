// The logging macros that older repositories keep in headers of their own, for an operator that has
// been taken out of its repository. A macro that the project has defined is kept.
#pragma once

#include "op_common/log/log.h"

#ifndef OPS_LOG_E
#define OPS_LOG_E(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef OPS_LOG_W
#define OPS_LOG_W(who, ...) AICORE_SIM_WARN(__VA_ARGS__)
#endif
#ifndef OPS_LOG_E_WITHOUT_REPORT
#define OPS_LOG_E_WITHOUT_REPORT(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef OPS_REPORT_VECTOR_INNER_ERR
#define OPS_REPORT_VECTOR_INNER_ERR(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef OPS_REPORT_CUBE_INNER_ERR
#define OPS_REPORT_CUBE_INNER_ERR(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef VECTOR_INNER_ERR_REPORT_TILIING
#define VECTOR_INNER_ERR_REPORT_TILIING(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef CUBE_INNER_ERR_REPORT
#define CUBE_INNER_ERR_REPORT(who, ...) AICORE_SIM_LOG(__VA_ARGS__)
#endif
#ifndef OPS_LOG_I
#define OPS_LOG_I(...) ((void)0)
#endif
#ifndef OPS_LOG_D
#define OPS_LOG_D(...) ((void)0)
#endif
#ifndef OPS_LOG_D_FULL
#define OPS_LOG_D_FULL(...) ((void)0)
#endif
#ifndef OPS_LOG_I_FULL
#define OPS_LOG_I_FULL(...) ((void)0)
#endif
#ifndef VECTOR_INFER_SHAPE_INNER_ERR_REPORT
#define VECTOR_INFER_SHAPE_INNER_ERR_REPORT(who, message) AICORE_SIM_SAY(message)
#endif
#ifndef OP_LOGE_IF
#define OP_LOGE_IF(condition, status, ...) AICORE_SIM_CHECK(condition, OP_LOGE(__VA_ARGS__), return status)
#endif
#ifndef OPS_LOG_E_IF
#define OPS_LOG_E_IF(condition, who, action, ...) AICORE_SIM_CHECK(condition, OP_LOGE(who, __VA_ARGS__), action)
#endif
#ifndef OPS_LOG_E_IF_NULL
#define OPS_LOG_E_IF_NULL(who, pointer, action) AICORE_SIM_CHECK_NULL(pointer, action)
#endif
#ifndef OP_TILING_CHECK
#define OP_TILING_CHECK(...) AICORE_SIM_CHECK(__VA_ARGS__)
#endif
#ifndef OPS_ERR_IF
#define OPS_ERR_IF(...) AICORE_SIM_CHECK(__VA_ARGS__)
#endif
#ifndef OPS_CHECK
#define OPS_CHECK(...) AICORE_SIM_CHECK(__VA_ARGS__)
#endif
#ifndef OPS_CHECK_NULL_WITH_CONTEXT
#define OPS_CHECK_NULL_WITH_CONTEXT(...) OP_CHECK_NULL_WITH_CONTEXT(__VA_ARGS__)
#endif
