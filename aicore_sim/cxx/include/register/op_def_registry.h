// An operator's definition, and the macros that register it and its host functions.
#pragma once

// Host code counts on these coming with this header.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "exe_graph/runtime/context.h"
#include "graph/tensor.h"
#include "log/log.h"
#include "securec.h"

namespace aicore_sim {

struct HostFunctions {
    ge::graphStatus (*inferShape)(gert::InferShapeContext *) = nullptr;
    ge::graphStatus (*inferType)(gert::InferDataTypeContext *) = nullptr;
    ge::graphStatus (*tile)(gert::TilingContext *) = nullptr;
    ge::graphStatus (*parse)(gert::TilingParseContext *) = nullptr;
    void *compileInfo = nullptr;
};

inline HostFunctions &functions_of(const char *type)
{
    static std::map<std::string, HostFunctions> all;
    return all[type];
}

// What IMPL_OP and its kin give.
struct Implementation {
    HostFunctions &functions;

    Implementation &InferShape(decltype(functions.inferShape) f) { return functions.inferShape = f, *this; }
    Implementation &InferDataType(decltype(functions.inferType) f) { return functions.inferType = f, *this; }
    Implementation &Tiling(decltype(functions.tile) f, size_t = 0) { return functions.tile = f, *this; }
    template <class CompileInfo>
    Implementation &TilingParse(decltype(functions.parse) f)
    {
        return functions.parse = f, functions.compileInfo = new CompileInfo(), *this;
    }
    template <class F>
    Implementation &InferShapeRange(F) { return *this; }
    Implementation &OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
    Implementation &InputsDataDependency(std::initializer_list<int32_t>) { return *this; }
    Implementation &TilingInputsDataDependency(std::initializer_list<int32_t>) { return *this; }
};

}  // namespace aicore_sim

// A setting that matters only to the vendor's build.
#define AICORE_SIM_IGNORED(Self, name, ...) \
    Self &name(__VA_ARGS__) { return *this; }

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class InitValueType { INIT_VALUE_UINT64_T };

struct OpParamDef {
    std::string aicore_sim_name, aicore_sim_follows;
    Option aicore_sim_option = REQUIRED;
    std::vector<ge::DataType> aicore_sim_types;
    bool aicore_sim_any_pairing = false, aicore_sim_zeroed = false;

    OpParamDef &ParamType(Option option) { return aicore_sim_option = option, *this; }
    OpParamDef &DataType(std::vector<ge::DataType> types) { return aicore_sim_types = types, *this; }
    OpParamDef &DataTypeList(std::vector<ge::DataType> types)
    {
        return aicore_sim_any_pairing = true, DataType(types);
    }
    OpParamDef &Follow(const char *input, FollowType = {}) { return aicore_sim_follows = input, *this; }
    OpParamDef &InitValue(uint64_t value) { return aicore_sim_zeroed = value == 0, *this; }
    AICORE_SIM_IGNORED(OpParamDef, Format, std::vector<ge::Format>)
    AICORE_SIM_IGNORED(OpParamDef, FormatList, std::vector<ge::Format>)
    AICORE_SIM_IGNORED(OpParamDef, UnknownShapeFormat, std::vector<ge::Format>)
    AICORE_SIM_IGNORED(OpParamDef, ValueDepend, Option, DependScope = {})
    AICORE_SIM_IGNORED(OpParamDef, AutoContiguous)
    AICORE_SIM_IGNORED(OpParamDef, IgnoreContiguous)
    AICORE_SIM_IGNORED(OpParamDef, Scalar)
    AICORE_SIM_IGNORED(OpParamDef, ScalarList)
    AICORE_SIM_IGNORED(OpParamDef, To, ge::DataType)
    AICORE_SIM_IGNORED(OpParamDef, To, const char *)
    AICORE_SIM_IGNORED(OpParamDef, Version, uint32_t)
    AICORE_SIM_IGNORED(OpParamDef, OutputShapeDependOnCompute)
    AICORE_SIM_IGNORED(OpParamDef, Comment, const char *)
};

struct OpAttrDef {
    std::string aicore_sim_name, aicore_sim_kind = "int";
    Option aicore_sim_option = REQUIRED;
    aicore_sim::Object aicore_sim_default;

    OpAttrDef &AttrType(Option option) { return aicore_sim_option = option, *this; }
    AICORE_SIM_IGNORED(OpAttrDef, Version, uint32_t)
    AICORE_SIM_IGNORED(OpAttrDef, Comment, const char *)

#define AICORE_SIM_ATTRIBUTE(method, kind, Value, python)                       \
    OpAttrDef &method() { return aicore_sim_kind = kind, *this; }               \
    OpAttrDef &method(Value value)                                              \
    {                                                                           \
        return aicore_sim_default = aicore_sim::to_python(python), method();    \
    }
    AICORE_SIM_ATTRIBUTE(Int, "int", int64_t, value)
    AICORE_SIM_ATTRIBUTE(Float, "float", float, value)
    AICORE_SIM_ATTRIBUTE(Bool, "bool", bool, value)
    AICORE_SIM_ATTRIBUTE(String, "string", const char *, value)
    AICORE_SIM_ATTRIBUTE(ListInt, "list of int", std::vector<int64_t>,
                         aicore_sim::span(value.data(), value.size()))
    AICORE_SIM_ATTRIBUTE(ListFloat, "list of float", std::vector<float>,
                         aicore_sim::span(value.data(), value.size()))
#undef AICORE_SIM_ATTRIBUTE
};

}  // namespace ops

namespace aicore_sim {

// Named things in the order of their first mention. References to them stay valid.
template <class T>
struct Named : std::vector<T *> {
    T &get(const char *name)
    {
        for (T *each : *this) {
            if (each->aicore_sim_name == name) {
                return *each;
            }
        }
        this->push_back(new T{name});
        return *this->back();
    }
};

struct Signature {
    Named<ops::OpParamDef> aicore_sim_inputs, aicore_sim_outputs;

    ops::OpParamDef &Input(const char *name) { return aicore_sim_inputs.get(name); }
    ops::OpParamDef &Output(const char *name) { return aicore_sim_outputs.get(name); }
};

}  // namespace aicore_sim

namespace ops {

struct OpAICoreConfig : aicore_sim::Signature {
    OpAICoreConfig(const char * = nullptr) {}
    AICORE_SIM_IGNORED(OpAICoreConfig, DynamicCompileStaticFlag, bool)
    AICORE_SIM_IGNORED(OpAICoreConfig, DynamicFormatFlag, bool)
    AICORE_SIM_IGNORED(OpAICoreConfig, DynamicRankSupportFlag, bool)
    AICORE_SIM_IGNORED(OpAICoreConfig, DynamicShapeSupportFlag, bool)
    AICORE_SIM_IGNORED(OpAICoreConfig, NeedCheckSupportFlag, bool)
    AICORE_SIM_IGNORED(OpAICoreConfig, PrecisionReduceFlag, bool)
    AICORE_SIM_IGNORED(OpAICoreConfig, ExtendCfgInfo, const char *, const char *)
};

struct OpAICoreDef {
    aicore_sim::HostFunctions &aicore_sim_functions;
    aicore_sim::Signature aicore_sim_on_a2;

    OpAICoreDef &SetTiling(decltype(aicore_sim_functions.tile) f)
    {
        return aicore_sim_functions.tile = f, *this;
    }
    OpAICoreDef &AddConfig(const char *soc, const OpAICoreConfig &config = {})
    {
        if (std::strcmp(soc, "ascend910b") == 0) {
            aicore_sim_on_a2 = config;
        }
        return *this;
    }
    template <class F>
    AICORE_SIM_IGNORED(OpAICoreDef, SetCheckSupport, F)
    template <class F>
    AICORE_SIM_IGNORED(OpAICoreDef, SetOpSelectFormat, F)
};

class OpDef : public aicore_sim::Signature {
public:
    std::string aicore_sim_name;
    aicore_sim::Named<OpAttrDef> aicore_sim_attrs;
    OpAICoreDef aicore_sim_core;

    explicit OpDef(const char *type)
        : aicore_sim_name(type), aicore_sim_core{aicore_sim::functions_of(type)}
    {
    }

    OpAttrDef &Attr(const char *name) { return aicore_sim_attrs.get(name); }
    OpAICoreDef &AICore() { return aicore_sim_core; }
    OpDef &SetInferShape(ge::graphStatus (*f)(gert::InferShapeContext *))
    {
        return aicore_sim_core.aicore_sim_functions.inferShape = f, *this;
    }
    OpDef &SetInferDataType(ge::graphStatus (*f)(gert::InferDataTypeContext *))
    {
        return aicore_sim_core.aicore_sim_functions.inferType = f, *this;
    }
};

}  // namespace ops

#undef AICORE_SIM_IGNORED

#define OP_ADD(type, ...) \
    static const bool aicore_sim_added_##type = (::aicore_sim::definitions().push_back(new type(#type)), true)

#define AICORE_SIM_JOIN(a, b) a##b
#define AICORE_SIM_IMPLEMENT(type, counter)                                      \
    static const auto AICORE_SIM_JOIN(aicore_sim_implements_, counter) =         \
        ::aicore_sim::Implementation{::aicore_sim::functions_of(#type)}
#define IMPL_OP(type) AICORE_SIM_IMPLEMENT(type, __COUNTER__)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)

#include "aicore_sim/host/operator_host.h"
