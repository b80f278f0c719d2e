// What the vendor's build defines for an operator's kernel. The generated source that includes this
// adds the DTYPE_ macros, the tiling key and the tiling structs.
#pragma once

// Kernels count on this coming with the toolkit.
#include <cstdint>

#include "kernel_operator.h"

// All are defined, even for types that this chip lacks, since #if takes an unknown name for 0.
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
#define DT_STRING 13
#define DT_DUAL_SUB_INT8 14
#define DT_DUAL_SUB_UINT8 15
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_QINT8 18
#define DT_QINT16 19
#define DT_QINT32 20
#define DT_QUINT8 21
#define DT_QUINT16 22
#define DT_RESOURCE 23
#define DT_STRING_REF 24
#define DT_DUAL 25
#define DT_VARIANT 26
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_UINT1 30
#define DT_INT2 31
#define DT_UINT2 32
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT6_E3M2 38
#define DT_FLOAT6_E2M3 39
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
#define DT_MAX 42
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_NC1HWC0_C04 12
#define FORMAT_FRACTAL_Z_C04 13
#define FORMAT_CHWN 14
#define FORMAT_HWCN 16
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_ZZ 28
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_DHWCN 31
#define FORMAT_NDC1HWC0 32
#define FORMAT_FRACTAL_Z_3D 33
#define FORMAT_CN 34
#define FORMAT_NC 35
#define FORMAT_DHWNC 36
#define FORMAT_NCL 47

// Leaves its arguments, with their macros expanded, where kernel_view.py finds them.
#define AICORE_SIM_REPORT(topic, ...) AICORE_SIM_REPORT_EXPANDED(topic, __VA_ARGS__)
#define AICORE_SIM_REPORT_EXPANDED(topic, ...) static_assert(true, "aicore_sim " #topic #__VA_ARGS__);

#define TILING_KEY_IS(key) ((key) == TILING_KEY_VAR)
#undef KERNEL_TASK_TYPE
#define KERNEL_TASK_TYPE(key, kind) static_assert(aicore_sim_key_type(key, TILING_KEY_VAR, kind));
#define TILING_KEY_LIST(...)
#define REGISTER_TILING_DEFAULT(...) AICORE_SIM_REPORT(tiling, __VA_ARGS__)
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) AICORE_SIM_REPORT(tiling_if, condition, __VA_ARGS__)
#define REGISTER_NONE_TILING

#define GET_TILING_DATA_WITH_STRUCT(type, name, tiling) \
    type name;                                          \
    ::aicore_sim::call(::aicore_sim::Here::now(), "services.read_tiling", &name, sizeof name, tiling, #type);
#define AICORE_SIM_GET_TILING_DATA(...) GET_TILING_DATA_WITH_STRUCT(__VA_ARGS__)
#define GET_TILING_DATA(name, tiling) AICORE_SIM_GET_TILING_DATA(AICORE_SIM_TILING, name, tiling)
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, tiling) auto name = (__gm__ type *)(tiling)
#define GET_TILING_DATA_MEMBER(type, member, name, tiling) auto name = ((__gm__ type *)(tiling))->member
#define __tiling_data_ptr__ __gm__

// These copy a part of the tiling data to the stack, and declare a pointer to the copy.
#define COPY_TILING_WITH_STRUCT(type, source, name)                                   \
    type aicore_sim_copy_##name;                                                      \
    __builtin_memcpy(&aicore_sim_copy_##name, (const void *)(source), sizeof(type));  \
    const type *name = &aicore_sim_copy_##name;
#define COPY_TILING_WITH_ARRAY(type, count, source, name)                                   \
    type aicore_sim_copy_##name[count];                                                     \
    __builtin_memcpy(aicore_sim_copy_##name, (const void *)(source), sizeof(type[count]));  \
    const type(*name)[count] = &aicore_sim_copy_##name;
