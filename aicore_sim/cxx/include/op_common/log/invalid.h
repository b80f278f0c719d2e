// The macros that log one kind of invalid argument each. One that a project has defined is kept.
#pragma once

#include "aicore_sim/host/logging.h"

#define AICORE_SIM_SAY(...) ::aicore_sim::log_parts(::aicore_sim::Here::now(), __VA_ARGS__)
#define AICORE_SIM_EXPECTED(what, name, given, wanted) \
    AICORE_SIM_SAY("the " what " of ", name, " is ", given, ", but should be ", wanted)
#define AICORE_SIM_BECAUSE(what, name, given, why) \
    AICORE_SIM_SAY("the " what " of ", name, " cannot be ", given, ": ", why)

#ifndef OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPE(who, ...) AICORE_SIM_EXPECTED("shape", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("shape", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("shape", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_SHAPEDIM
#define OP_LOGE_FOR_INVALID_SHAPEDIM(who, ...) AICORE_SIM_EXPECTED("rank", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("rank", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("rank", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_FOR_INVALID_SHAPESIZE(who, ...) AICORE_SIM_EXPECTED("size", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("size", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("size", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_FOR_INVALID_FORMAT(who, ...) AICORE_SIM_EXPECTED("format", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("format", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("format", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_FOR_INVALID_DTYPE(who, ...) AICORE_SIM_EXPECTED("type", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("type", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("type", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_TENSORNUM
#define OP_LOGE_FOR_INVALID_TENSORNUM(who, ...) AICORE_SIM_EXPECTED("tensor count", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("tensor count", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_FOR_INVALID_VALUE(who, ...) AICORE_SIM_EXPECTED("value", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_VALUE_WITH_REASON
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("value", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_VALUES_WITH_REASON
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("value", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_LISTSIZE
#define OP_LOGE_FOR_INVALID_LISTSIZE(who, ...) AICORE_SIM_EXPECTED("length", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(who, ...) AICORE_SIM_BECAUSE("length", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_STRIDE
#define OP_LOGE_FOR_INVALID_STRIDE(who, ...) AICORE_SIM_EXPECTED("stride", __VA_ARGS__)
#endif
#ifndef OP_LOGE_WITH_INVALID_INPUT_SHAPE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(who, ...) AICORE_SIM_EXPECTED("shape", __VA_ARGS__)
#endif
#ifndef OP_LOGE_WITH_INVALID_ATTR
#define OP_LOGE_WITH_INVALID_ATTR(who, ...) AICORE_SIM_EXPECTED("value", __VA_ARGS__)
#endif
#ifndef OP_LOGE_WITH_INVALID_ATTR_SIZE
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(who, ...) AICORE_SIM_EXPECTED("length", __VA_ARGS__)
#endif
#ifndef OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(who, ...) AICORE_SIM_EXPECTED("size", __VA_ARGS__)
#endif
#ifndef OP_LOGE_WITH_INVALID_INPUT_FORMAT
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(who, ...) AICORE_SIM_EXPECTED("format", __VA_ARGS__)
#endif
#ifndef OP_LOGE_WITH_INVALID_INPUT_DTYPE
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(who, ...) AICORE_SIM_EXPECTED("type", __VA_ARGS__)
#endif
#ifndef OP_LOGE_WITH_INVALID_INPUT
#define OP_LOGE_WITH_INVALID_INPUT(who, name) AICORE_SIM_SAY(name, " is missing")
#endif
#ifndef OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(who, name, why) AICORE_SIM_SAY(name, " is invalid: ", why)
#endif
#ifndef OP_LOGE_FOR_INVALID_GRAPH_NODE
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(node, why) AICORE_SIM_SAY(node, " is invalid: ", why)
#endif
#ifndef OP_LOGE_FOR_INVALID_CONFIG
#define OP_LOGE_FOR_INVALID_CONFIG(who, file, ...) AICORE_SIM_EXPECTED("setting", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(who, file, ...) AICORE_SIM_BECAUSE("setting", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(who, file, ...) AICORE_SIM_BECAUSE("setting", __VA_ARGS__)
#endif
#ifndef OP_LOGE_FOR_FILE_PATH
#define OP_LOGE_FOR_FILE_PATH(who, file, why) AICORE_SIM_SAY("cannot find ", file, ": ", why)
#endif
#ifndef OP_LOGE_FOR_FILE_OPEN
#define OP_LOGE_FOR_FILE_OPEN(who, file, why) AICORE_SIM_SAY("cannot open ", file, ": ", why)
#endif
#ifndef OP_LOGE_FOR_FILE_PARSE
#define OP_LOGE_FOR_FILE_PARSE(who, file, why) AICORE_SIM_SAY("cannot parse ", file, ": ", why)
#endif
