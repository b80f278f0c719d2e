// The Ascend C API, as a typed binding to aicore-sim's Python facade. What each call does is
// written there, and only there.
#pragma once

#include "aicore_sim/casts.h"
#include "aicore_sim/copies.h"
#include "aicore_sim/elementwise.h"
#include "aicore_sim/library.h"
#include "aicore_sim/moves.h"
#include "aicore_sim/pipe.h"
#include "aicore_sim/reductions.h"
#include "aicore_sim/scalars.h"
#include "aicore_sim/selection.h"
#include "aicore_sim/sorting.h"
#include "aicore_sim/symbols.h"
#include "aicore_sim/sync.h"
#include "aicore_sim/system.h"
#include "aicore_sim/tensor_lists.h"
#include "aicore_sim/traits.h"
#include "aicore_sim/transposes.h"
