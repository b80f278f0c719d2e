// The host's 16-bit floats, under the names that the operator library gives them.
#pragma once

#include "op_common/op_host/util/bfloat16.h"
#include "op_common/op_host/util/fp16.h"

namespace op {
using Ops::Base::bfloat16, Ops::Base::fp16_t;
}
