// The short name of this header.
#include "op_common/op_host/util/shape_util.h"
