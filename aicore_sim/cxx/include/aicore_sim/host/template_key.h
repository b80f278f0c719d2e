// Tiling keys that stand for a kernel template's arguments. The host's choice is passed to Python as
// it is, so the tables that enumerate the choices are not needed.
#pragma once

#include "aicore_sim/runtime/bridge.h"

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

enum { C_DT_FLOAT = 0, C_DT_FLOAT16 = 1, C_DT_INT8 = 2, C_DT_INT32 = 3, C_DT_UINT8 = 4, C_DT_INT16 = 6,
       C_DT_UINT16 = 7, C_DT_UINT32 = 8, C_DT_INT64 = 9, C_DT_UINT64 = 10, C_DT_BOOL = 12, C_DT_BF16 = 27 };

#define GET_TPL_TILING_KEY(...) ::aicore_sim::call<uint64_t>({}, "services.structs.template_key", __VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
