// How Python asks an operator's host side for its definition, and has its functions called.
#pragma once

#include "aicore_sim/host/tiling_mirrors.h"
#include "register/op_impl_registry.h"

namespace aicore_sim {

inline gert::Shape shape_of(const Object &extents)
{
    gert::Shape shape;
    for (ptrdiff_t axis = 0; axis < extents.size(); ++axis) {
        shape.AppendDim(from_python<int64_t>(extents.item(axis)));
    }
    return shape;
}

// From a list of groups, each a list of (type, format, shape, stored format, stored shape, address).
inline Tensors tensors(const Object &groups)
{
    Tensors made{nullptr, 0, new gert::AnchorInstanceInfo[groups.size()], size_t(groups.size())};
    for (size_t i = 0; i < made.groupCount; ++i) {
        made.groups[i] = {made.count, size_t(groups.item(i).size())};
        made.count += groups.item(i).size();
    }
    made.all = new gert::Tensor[made.count];
    for (size_t i = 0; i < made.groupCount; ++i) {
        for (size_t k = 0; k < made.groups[i].GetInstanceNum(); ++k) {
            Object given = groups.item(i).item(k);
            gert::StorageShape shape;
            shape.MutableOriginShape() = shape_of(given.item(2));
            shape.MutableStorageShape() = shape_of(given.item(4));
            auto format = ge::Format(from_python<int64_t>(given.item(1)));
            auto stored = ge::Format(from_python<int64_t>(given.item(3)));
            auto type = ge::DataType(from_python<int64_t>(given.item(0)));
            *made.in_group(i, k) = {shape, {format, stored, {}}, gert::kOnHost, type, from_python<void *>(given.item(5))};
        }
    }
    return made;
}

// From a list of addresses.
inline gert::RuntimeAttrs attributes(const Object &addresses)
{
    auto values = new const void *[addresses.size()];
    for (ptrdiff_t i = 0; i < addresses.size(); ++i) {
        values[i] = from_python<void *>(addresses.item(i));
    }
    return {values, size_t(addresses.size())};
}

// Calls one of the host's functions, if it has that one, and reports its status. True if it succeeds.
template <class Context>
bool consult(const Object &listener, const char *name, ge::graphStatus (*function)(Context *), Node &node)
{
    Context context(node);
    return function && method<bool>({}, "status", listener, name, function(&context));
}

inline void tile(const Object &listener, const HostFunctions &functions, Node &node)
{
    node.compileInfo = functions.parse ? functions.makeCompileInfo() : nullptr;
    if ((!functions.parse || consult(listener, "parse", functions.parse, node)) &&
        consult(listener, "tiling", functions.tile, node)) {
        Mirror::flush();
        method({}, "tiled", listener, node.blocks, node.tilingKey, node.workspaces[0], node.tiling.GetData(),
               node.tiling.GetDataSize(), node.tiling.GetCapacity());
    }
}

// Tells Python of an OpDef, or of a configuration that is registered apart from it.
struct Description {
    static inline const Description *first;

    void (*tell)(const Object &listener);
    const Description *next;

    explicit Description(void (*tell)(const Object &));
};

}  // namespace aicore_sim

#define AICORE_SIM_ENTRY_POINT extern "C" inline __attribute__((visibility("default"))) void

AICORE_SIM_ENTRY_POINT aicore_sim_describe_operators(void *arguments)
{
    for (auto *each = aicore_sim::Description::first; each; each = each->next) {
        each->tell(aicore_sim::borrowed(arguments).item(0));
    }
}

// The arguments are a listener, the stage, the operator's type, its inputs, its outputs, and its
// attributes' addresses.
AICORE_SIM_ENTRY_POINT aicore_sim_consult_host(void *arguments)
{
    using namespace aicore_sim;
    Object given = borrowed(arguments), listener = given.item(0);
    const char *stage = PyUnicode_AsUTF8(given.item(1).pointer);
    const HostFunctions &functions = functions_of(PyUnicode_AsUTF8(given.item(2).pointer));
    Node &node = *static_cast<Node *>(calloc(1, sizeof(Node)));
    node.info = {functions.type, tensors(given.item(3)), tensors(given.item(4)), attributes(given.item(5))};
    node.inferred = new bool[node.info.GetOutputsNum()]();

    if (std::strcmp(stage, "tiling") == 0) {
        tile(listener, functions, node);
    } else if (std::strcmp(stage, "shape") == 0 ? consult(listener, stage, functions.inferShape, node)
                                                : consult(listener, stage, functions.inferType, node)) {
        for (size_t i = 0; i < node.info.GetOutputsNum(); ++i) {
            const gert::Tensor &output = *node.info.aicore_sim_outputs.at(i);
            const gert::Shape &shape = output.GetOriginShape();
            method({}, "inferred", listener, output.GetDataType(), span(&shape[0], shape.GetDimNum()),
                   node.inferred[i]);
        }
    }
}

#undef AICORE_SIM_ENTRY_POINT

// Naming the entry points here has them compiled only in the sources that hold an OpDef.
inline aicore_sim::Description::Description(void (*tell)(const Object &)) : tell(tell), next(first)
{
    void (*volatile used[])(void *) = {aicore_sim_describe_operators, aicore_sim_consult_host};
    first = this;
}
