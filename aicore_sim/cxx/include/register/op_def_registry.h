// An operator's definition. Each setting is noted in a Python dictionary, under its method's name.
#pragma once

#include "aicore_sim/host/operator_host.h"
#include "graph/operator.h"
#include "register/op_impl_registry.h"

namespace aicore_sim {

// Copies are deep, since one configuration is often changed and added again for another chip.
class Notes {
public:
    Notes() : notes(Py_BuildValue("{}")) {}
    Notes(const Notes &other) : notes(method<Object>({}, "copy", other.notes)) {}
    Notes &operator=(const Notes &other) { return notes = Notes(other).notes, *this; }

    Object aicore_sim_object() const { return notes; }

protected:
    template <class T>
    void note(const char *key, const T &value) { method({}, "__setitem__", notes, key, as_attribute(value)); }

private:
    Object notes;
};

// Named things in the order of their first mention. References to them stay valid.
template <class T>
class Named {
public:
    Named() = default;
    Named(const Named &other) { *this = other; }
    Named &operator=(const Named &other)
    {
        Link *theirs = other.first, **end = &(first = nullptr);
        for (; theirs; theirs = theirs->next, end = &(*end)->next) {
            *end = new Link{theirs->name, theirs->value};
        }
        return *this;
    }

    T &operator[](const char *name)
    {
        Link **link = &first;
        while (*link && std::strcmp((*link)->name, name)) {
            link = &(*link)->next;
        }
        return (*link ? *link : *link = new Link{strdup(name), T(name)})->value;
    }

    Object aicore_sim_object() const
    {
        Object all(Py_BuildValue("{}"));
        for (Link *each = first; each; each = each->next) {
            method({}, "__setitem__", all, each->name, each->value);
        }
        return all;
    }

private:
    struct Link {
        const char *name;
        T value;
        Link *next;
    } *first = nullptr;
};

}  // namespace aicore_sim

namespace optiling {

using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator &, ge::AscendString &);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator &, const ge::AscendString &,
                                                  ge::AscendString &);

}  // namespace optiling

#define AICORE_SIM_NOTED(name, Value) \
    auto &name(Value value) { return note(#name, value), *this; }
#define AICORE_SIM_FLAG(name) \
    auto &name() { return note(#name, true), *this; }

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class InitValueType { INIT_VALUE_UINT64_T };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16, INVALID_DTYPE };
enum class HcclServerType { AICPU, AICORE, CCU, MAX };

struct ScalarVar {
    aicore_sim::Object aicore_sim_number;

    template <class T>
    ScalarVar(ScalarType, T number) : aicore_sim_number(aicore_sim::to_python(number)) {}
    aicore_sim::Object aicore_sim_object() const { return aicore_sim_number; }
};

struct OpParamDef : aicore_sim::Notes {
    explicit OpParamDef(const char *) {}

    AICORE_SIM_NOTED(ParamType, Option)
    AICORE_SIM_NOTED(DataType, const std::vector<ge::DataType> &)
    AICORE_SIM_NOTED(DataTypeList, const std::vector<ge::DataType> &)
    AICORE_SIM_NOTED(Format, const std::vector<ge::Format> &)
    AICORE_SIM_NOTED(FormatList, const std::vector<ge::Format> &)
    AICORE_SIM_NOTED(InitValue, uint64_t)
    AICORE_SIM_NOTED(InitValue, const ScalarVar &)
    template <class = void>
    AICORE_SIM_NOTED(InitValue, const std::vector<ScalarVar> &)
    AICORE_SIM_NOTED(To, ge::DataType)
    AICORE_SIM_NOTED(To, const char *)
    AICORE_SIM_NOTED(Version, uint32_t)
    AICORE_SIM_FLAG(Scalar)
    AICORE_SIM_FLAG(ScalarList)
    AICORE_SIM_FLAG(IgnoreContiguous)
    AICORE_SIM_FLAG(OutputShapeDependOnCompute)
    auto &ValueDepend(Option option, DependScope = {}) { return note("ValueDepend", option), *this; }
    auto &Follow(const char *input, FollowType what = FollowType::ALL)
    {
        const char *keys[] = {"Follow", "FollowType", "FollowFormat", "FollowShape"};
        return note(keys[int(what)], input), *this;
    }
    AICORE_SIM_IGNORED(UnknownShapeFormat, const std::vector<ge::Format> &)
    AICORE_SIM_IGNORED(DataTypeForBinQuery, const std::vector<ge::DataType> &)
    AICORE_SIM_IGNORED(FormatForBinQuery, const std::vector<ge::Format> &)
    AICORE_SIM_IGNORED(AutoContiguous)
    AICORE_SIM_IGNORED(Comment, const char *)
};

class OpAttrDef : public aicore_sim::Notes {
public:
    explicit OpAttrDef(const char *name) : name(name) {}

    ge::AscendString &GetName() const { return name; }
    bool IsRequired() const { return required; }
    auto &AttrType(Option option) { return required = option == REQUIRED, note("AttrType", option), *this; }
    AICORE_SIM_NOTED(Version, uint32_t)
    AICORE_SIM_IGNORED(Comment, const char *)

// Templates, so that only the kinds in use are compiled.
#define AICORE_SIM_ATTRIBUTE(method, kind, ...)                      \
    OpAttrDef &method() { return note("kind", +kind), *this; }       \
    template <class Value = __VA_ARGS__>                             \
    OpAttrDef &method(const aicore_sim::Scalar<Value> &value) { return note("default", value), method(); }
    AICORE_SIM_ATTRIBUTE(Int, "int", int64_t)
    AICORE_SIM_ATTRIBUTE(Float, "float", float)
    AICORE_SIM_ATTRIBUTE(Bool, "bool", bool)
    AICORE_SIM_ATTRIBUTE(String, "string", const char *)
    AICORE_SIM_ATTRIBUTE(ListInt, "list of int", std::vector<int64_t>)
    AICORE_SIM_ATTRIBUTE(ListFloat, "list of float", std::vector<float>)
    AICORE_SIM_ATTRIBUTE(ListBool, "list of bool", std::vector<bool>)
    AICORE_SIM_ATTRIBUTE(ListListInt, "list of list of int", std::vector<std::vector<int64_t>>)
#undef AICORE_SIM_ATTRIBUTE

private:
    mutable ge::AscendString name;
    bool required = true;
};

// What differs on one chip. Its notes are those of ExtendCfgInfo.
class OpAICoreConfig : aicore_sim::Notes {
public:
    OpAICoreConfig(const char * = nullptr) {}

    OpParamDef &Input(const char *name) { return inputs[name]; }
    OpParamDef &Output(const char *name) { return outputs[name]; }
    auto &ExtendCfgInfo(const char *key, const char *value) { return note(key, value), *this; }
    AICORE_SIM_IGNORED(DynamicCompileStaticFlag, bool)
    AICORE_SIM_IGNORED(DynamicFormatFlag, bool)
    AICORE_SIM_IGNORED(DynamicRankSupportFlag, bool)
    AICORE_SIM_IGNORED(DynamicShapeSupportFlag, bool)
    AICORE_SIM_IGNORED(NeedCheckSupportFlag, bool)
    AICORE_SIM_IGNORED(PrecisionReduceFlag, bool)

    aicore_sim::Object aicore_sim_object() const
    {
        const aicore_sim::Object parts[] = {inputs.aicore_sim_object(), outputs.aicore_sim_object(),
                                            Notes::aicore_sim_object()};
        return aicore_sim::to_python(aicore_sim::span(parts, 3));
    }

private:
    aicore_sim::Named<OpParamDef> inputs, outputs;
};

struct OpAICoreDef : aicore_sim::Notes {
    gert::OpImplRegisterV2 aicore_sim_functions;
    aicore_sim::Named<OpAICoreConfig> aicore_sim_configs;

    explicit OpAICoreDef(const char *type) : aicore_sim_functions(type) {}

    auto &SetTiling(gert::OpImplRegisterV2::TilingKernelFunc f) { return aicore_sim_functions.Tiling(f), *this; }
    auto &AddConfig(const char *soc, const OpAICoreConfig &config = {})
    {
        return aicore_sim_configs[soc] = config, *this;
    }
    AICORE_SIM_NOTED(LaunchWithZeroEleOutputTensors, bool)
    AICORE_SIM_IGNORED(SetCheckSupport, optiling::OP_CHECK_FUNC)
    AICORE_SIM_IGNORED(SetOpSelectFormat, optiling::OP_CHECK_FUNC)
    AICORE_SIM_IGNORED(SetOpSupportInfo, optiling::OP_CHECK_FUNC)
    AICORE_SIM_IGNORED(SetOpSpecInfo, optiling::OP_CHECK_FUNC)
    AICORE_SIM_IGNORED(SetParamGeneralize, optiling::PARAM_GENERALIZE_FUNC)
};

// An implementation for a CPU, which an operator may have beside its kernel.
struct OpAICPUDef {
    AICORE_SIM_IGNORED(Engine, const char *)
    AICORE_SIM_IGNORED(ComputeCost, const char *)
    AICORE_SIM_IGNORED(OpKernelLib, const char *)
    AICORE_SIM_IGNORED(OpkernelLib, const char *)
    AICORE_SIM_IGNORED(KernelSo, const char *)
    AICORE_SIM_IGNORED(FunctionName, const char *)
    AICORE_SIM_IGNORED(FlagAsync, bool)
    AICORE_SIM_IGNORED(FlagPartial, bool)
    AICORE_SIM_IGNORED(UserDefined, bool)
    AICORE_SIM_IGNORED(ExtendCfgInfo, const char *, const char *)
};
using OpHostCPUDef = OpAICPUDef;

// For operators that communicate between cards. Their kernels are refused, by the calls they make.
struct OpMC2Def {
    AICORE_SIM_IGNORED(HcclGroup, const char *)
    AICORE_SIM_IGNORED(HcclGroup, std::initializer_list<const char *>)
    AICORE_SIM_IGNORED(HcclGroup, const std::vector<const char *> &)
    AICORE_SIM_IGNORED(HcclServerType, enum HcclServerType, const char * = nullptr)
};

class OpDef {
public:
    explicit OpDef(const char *type) : aicore_sim_type(type), aicore_sim_core(type) {}

    OpParamDef &Input(const char *name) { return aicore_sim_general.Input(name); }
    OpParamDef &Output(const char *name) { return aicore_sim_general.Output(name); }
    OpAttrDef &Attr(const char *name) { return aicore_sim_attrs[name]; }
    OpAICoreDef &AICore() { return aicore_sim_core; }
    OpAICPUDef &AICPU() { return aicore_sim_cpu; }
    OpHostCPUDef &HostCPU() { return aicore_sim_cpu; }
    OpMC2Def &MC2() { return aicore_sim_mc2; }
    auto &SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc f)
    {
        return aicore_sim_core.aicore_sim_functions.InferShape(f), *this;
    }
    auto &SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc f)
    {
        return aicore_sim_core.aicore_sim_functions.InferDataType(f), *this;
    }
    AICORE_SIM_IGNORED(SetInferShapeRange, gert::OpImplRegisterV2::InferShapeRangeKernelFunc)
    AICORE_SIM_IGNORED(FormatMatchMode, FormatCheckOption)
    AICORE_SIM_IGNORED(Comment, CommentSection, const char *)
    AICORE_SIM_IGNORED(EnableFallBack)

    void aicore_sim_describe(const aicore_sim::Object &listener) const
    {
        aicore_sim::method({}, "operator", listener, aicore_sim_type, aicore_sim_general, aicore_sim_attrs,
                           aicore_sim_core.aicore_sim_object(), aicore_sim_core.aicore_sim_configs);
    }

private:
    const char *aicore_sim_type;
    OpAICoreConfig aicore_sim_general;
    aicore_sim::Named<OpAttrDef> aicore_sim_attrs;
    OpAICoreDef aicore_sim_core;
    OpAICPUDef aicore_sim_cpu;
    OpMC2Def aicore_sim_mc2;
};

}  // namespace ops

#undef AICORE_SIM_NOTED
#undef AICORE_SIM_FLAG

// A definition is made only when Python asks, since it may read tables that are not yet initialised.
#define OP_ADD(type, ...)                                                      \
    static const ::aicore_sim::Description AICORE_SIM_UNIQUE(aicore_sim_adds_)( \
        [](const ::aicore_sim::Object &listener) { type(#type).aicore_sim_describe(listener); })

#define REGISTER_OP_AICORE_CONFIG(type, soc, function)                          \
    static const ::aicore_sim::Description AICORE_SIM_UNIQUE(aicore_sim_adds_)( \
        [](const ::aicore_sim::Object &listener) {                              \
            ::aicore_sim::method({}, "configuration", listener, #type, #soc, (function)()); \
        })
