// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit.
#pragma once

#include "aicore_sim/generated/tilings.h"

using AscendC::tiling::ConfusionTransposeTiling;
using AscendC::tiling::LayerNormTiling;
using AscendC::tiling::LogSoftMaxTiling;
using AscendC::tiling::PadTiling;
using AscendC::tiling::RmsNormTiling;
using AscendC::tiling::SoftMaxTiling;
using AscendC::tiling::TopkTiling;
using AscendC::tiling::UnPadTiling;
