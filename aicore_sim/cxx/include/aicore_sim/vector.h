#pragma once

#include "aicore_sim/tensor.h"

namespace AscendC {

template <class T>
void Add(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, int64_t count,
         AICORE_SIM_HERE)
{
    aicore_sim::call(here, "add", dst, src0, src1, count);
}

}  // namespace AscendC
