// What the vendor's build defines for an operator's kernel. The generated source that includes this
// adds the DTYPE_ macros, the tiling key and the tiling structs.
#pragma once

#include "aicore_sim/host/tiling_fields.h"
#include "kernel_operator.h"

#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_COMPLEX32 33
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_FRACTAL_NZ 29

#define TILING_KEY_IS(key) ((key) == TILING_KEY_VAR)
#define TILING_KEY_LIST(...)
#define REGISTER_TILING_DEFAULT(type)
#define REGISTER_TILING_FOR_TILINGKEY(condition, type)

#define GET_TILING_DATA_WITH_STRUCT(type, name, tiling) \
    type name;                                          \
    ::aicore_sim::call(::aicore_sim::Here::now(), "services.read_tiling", &name, sizeof name, tiling, #type)
#define AICORE_SIM_GET_TILING_DATA(...) GET_TILING_DATA_WITH_STRUCT(__VA_ARGS__)
#define GET_TILING_DATA(name, tiling) AICORE_SIM_GET_TILING_DATA(AICORE_SIM_TILING, name, tiling)
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, tiling) auto name = (__gm__ type *)(tiling)
#define GET_TILING_DATA_MEMBER(type, member, name, tiling) auto name = ((__gm__ type *)(tiling))->member
