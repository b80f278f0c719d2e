// The Ascend C API, as a typed binding to aicore-sim's Python facade. What each call does is
// written there, and only there.
#pragma once

#include "aicore_sim/copies.h"
#include "aicore_sim/pipe.h"
#include "aicore_sim/sync.h"
#include "aicore_sim/system.h"
#include "aicore_sim/vector.h"
