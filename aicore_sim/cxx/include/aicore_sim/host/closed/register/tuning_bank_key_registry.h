// The keys of the bank of tuned tilings.
#pragma once

#include "tuning_tiling_registry.h"
