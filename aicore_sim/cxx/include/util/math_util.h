// The short name of this header.
#include "op_common/op_host/util/math_util.h"
