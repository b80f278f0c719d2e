// The macros that register an operator's host functions.
#pragma once

// A kernel may reach this through a header that it shares with its host. It needs none of it, and its
// DT_ macros would clash with the enumerators of those names.
#ifndef DT_FLOAT

#include "exe_graph/runtime/context.h"
#include "graph/tensor.h"

// Host code opens these with `using namespace`, whether or not it takes anything from them.
namespace AscendC {}
namespace matmul_tiling {}
namespace optiling {}

namespace aicore_sim {

// An operator's functions, wherever they were registered.
struct HostFunctions {
    const char *type;
    HostFunctions *next;
    ge::graphStatus (*inferShape)(gert::InferShapeContext *);
    ge::graphStatus (*inferType)(gert::InferDataTypeContext *);
    ge::graphStatus (*tile)(gert::TilingContext *);
    ge::graphStatus (*parse)(gert::TilingParseContext *);
    void *(*makeCompileInfo)();
};

inline HostFunctions &functions_of(const char *type)
{
    static HostFunctions *first;
    for (HostFunctions *each = first; each; each = each->next) {
        if (std::strcmp(each->type, type) == 0) {
            return *each;
        }
    }
    return *(first = new HostFunctions{strdup(type), first});
}

template <class T>
Object as_attribute(const T &value) { return to_python(value); }
template <class T>
Object as_attribute(const std::vector<T> &values)
{
    auto list = Object(Py_BuildValue("[]"));
    for (const T &each : values) {
        method({}, "append", list, as_attribute(each));
    }
    return list;
}

}  // namespace aicore_sim

// A setting that matters only to graph mode or to the vendor's build.
#define AICORE_SIM_IGNORED(name, ...) \
    auto &name(__VA_ARGS__) { return *this; }

namespace gert {

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
public:
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext *);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext *);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext *);
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext *);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext *);

    explicit OpImplRegisterV2(const char *type) : functions(aicore_sim::functions_of(type)) {}

    auto &InferShape(InferShapeKernelFunc f) { return functions.inferShape = f, *this; }
    auto &InferDataType(InferDataTypeKernelFunc f) { return functions.inferType = f, *this; }
    auto &InferOutDataTypeSameWithFirstInput()
    {
        return InferDataType([](InferDataTypeContext *context) {
            for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
                context->SetOutputDataType(i, context->GetInputDataType(0));
            }
            return ge::GRAPH_SUCCESS;
        });
    }
    auto &Tiling(TilingKernelFunc f, size_t = 0) { return functions.tile = f, *this; }
    template <class CompileInfo>
    OpImplRegisterV2 &TilingParse(TilingParseFunc f)
    {
        functions.makeCompileInfo = []() -> void * { return new CompileInfo(); };
        return functions.parse = f, *this;
    }

    // An attribute that follows those of the OpDef, and always has its default here.
    template <class T>
    OpImplRegisterV2 &PrivateAttr(const char *name, const T &value)
    {
        aicore_sim::call({}, "services.structs.private_attribute", functions.type, name,
                         aicore_sim::as_attribute<std::decay_t<const T>>(value));
        return *this;
    }
    AICORE_SIM_IGNORED(PrivateAttr, const char *)

    // The host can read the values of every input.
    AICORE_SIM_IGNORED(InputsDataDependency, std::initializer_list<int32_t>)
    AICORE_SIM_IGNORED(TilingInputsDataDependency, std::initializer_list<int32_t>,
                       std::initializer_list<TilingPlacement> = {})
    AICORE_SIM_IGNORED(HostInputs, std::initializer_list<int32_t>)
    AICORE_SIM_IGNORED(OutputShapeDependOnCompute, std::initializer_list<int32_t>)
    AICORE_SIM_IGNORED(NullableOutputs, std::initializer_list<int32_t>)
    AICORE_SIM_IGNORED(InferShapeRange, InferShapeRangeKernelFunc)
    AICORE_SIM_IGNORED(GenSimplifiedKey, ge::graphStatus (*)(TilingContext *, char *))

private:
    aicore_sim::HostFunctions &functions;
};

}  // namespace gert

#define AICORE_SIM_PASTE(a, b) a##b
#define AICORE_SIM_NUMBERED(name, number) AICORE_SIM_PASTE(name, number)
#define AICORE_SIM_UNIQUE(name) AICORE_SIM_NUMBERED(name, __COUNTER__)

#define IMPL_OP(type) static const auto AICORE_SIM_UNIQUE(aicore_sim_implements_) = ::gert::OpImplRegisterV2(#type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
// Tiling on the device's own CPU, for graph mode. It is filed under a name that no operator has.
#define DEVICE_IMPL_OP_OPTILING(type) IMPL_OP(type on the device)

#endif
