// The short name of this header.
#include "op_common/log/log.h"
