// The Ascend C API, as a typed binding to aicore-sim's Python facade. What each call does is
// written there, and only there.
#pragma once

#include "aicore_sim/generated/calls.h"
#include "aicore_sim/runtime/debugging.h"
#include "aicore_sim/runtime/intrinsics.h"
#include "aicore_sim/runtime/pipe.h"
#include "aicore_sim/runtime/pointers.h"
#include "aicore_sim/runtime/printing.h"
#include "aicore_sim/runtime/scalars.h"
#include "aicore_sim/runtime/symbols.h"
#include "aicore_sim/runtime/tensor_lists.h"
#include "aicore_sim/runtime/traits.h"
#include "aicore_sim/runtime/undocumented.h"
