// The structs of tilings that are tuned on a card. The bank that holds them is empty here, so they
// need no schema and are registered nowhere.
#pragma once

#include "aicore_sim/host/standard.h"
#include "graph/types.h"

namespace tuningtiling {

struct TuningTilingDef {
    virtual ~TuningTilingDef() = default;
};
using TuningTilingDefPtr = std::shared_ptr<TuningTilingDef>;

}  // namespace tuningtiling

#define BEGIN_TUNING_TILING_DEF(name) struct name : ::tuningtiling::TuningTilingDef {
#define TUNING_TILING_DATA_FIELD_DEF(type, name) type name{}
#define END_TUNING_TILING_DEF };

#define DECLARE_SCHEMA(...)
#define DECLARE_STRUCT_RELATE_WITH_OP_V2(...)
#define REGISTER_TUNING_TILING_CLASS(...)
#define REGISTER_OP_BANK_KEY_CONVERT_FUN_V2(...)
#define REGISTER_OP_BANK_KEY_PARSE_FUN_V2(...)
