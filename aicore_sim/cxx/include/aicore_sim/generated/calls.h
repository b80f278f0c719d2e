// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/generated/adv.h"
#include "aicore_sim/generated/copies.h"
#include "aicore_sim/generated/memory.h"
#include "aicore_sim/generated/sync.h"
#include "aicore_sim/generated/system.h"
#include "aicore_sim/generated/vector.h"
