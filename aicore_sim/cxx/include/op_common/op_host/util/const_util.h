// Reads the integers of an input whose values the host depends on.
#pragma once

#include "exe_graph/runtime/context.h"
#include "op_common/log/log.h"

namespace Ops::Base {

using namespace ge;

template <class Element, class T>
bool GetValueToInteger(const gert::Tensor *tensor, T &value)
{
    return tensor->GetShapeSize() > 0 && (value = static_cast<T>(*tensor->GetData<Element>()), true);
}

template <class Element>
bool GetValueToShape(const gert::Tensor *tensor, gert::Shape &shape)
{
    shape.SetScalar();
    for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) {
        shape.AppendDim(tensor->GetData<Element>()[i]);
    }
    return tensor->GetShapeSize() <= int64_t(gert::Shape::kMaxDimNum);
}

}  // namespace Ops::Base

namespace aicore_sim {

// Calls `read` with a value of the tensor's element type, if that is an integer of 32 or 64 bits.
template <class Read>
bool read_integers(const gert::Tensor *tensor, Read read)
{
    switch (tensor ? tensor->GetDataType() : ge::DT_UNDEFINED) {
    case ge::DT_INT32: return read(int32_t());
    case ge::DT_INT64: return read(int64_t());
    case ge::DT_UINT32: return read(uint32_t());
    case ge::DT_UINT64: return read(uint64_t());
    default: return false;
    }
}

}  // namespace aicore_sim

namespace Ops::Base {

template <class Context, class T>
bool GetConstInt(const Context *context, int64_t input, T &value)
{
    const gert::Tensor *tensor = context->GetInputTensor(input);
    return aicore_sim::read_integers(tensor, [&](auto like) {
        return Base::GetValueToInteger<decltype(like)>(tensor, value);
    });
}

template <class Context>
bool GetConstIntToShape(const Context *context, int64_t input, gert::Shape &shape)
{
    const gert::Tensor *tensor = context->GetInputTensor(input);
    return aicore_sim::read_integers(tensor, [&](auto like) {
        return Base::GetValueToShape<decltype(like)>(tensor, shape);
    });
}

}  // namespace Ops::Base
