// How Python asks an operator's host side for its definition, and has its functions called.
#pragma once

#include "register/op_def_registry.h"

namespace aicore_sim {

inline std::vector<ops::OpDef *> &definitions()
{
    static std::vector<ops::OpDef *> all;
    return all;
}

inline void describe(const Object &listener, const char *what, const Named<ops::OpParamDef> &all,
                     const Named<ops::OpParamDef> &onChip)
{
    for (const ops::OpParamDef *general : all) {
        const ops::OpParamDef *each = general;
        for (const ops::OpParamDef *special : onChip) {
            each = special->aicore_sim_name == general->aicore_sim_name ? special : each;
        }
        const auto &types = each->aicore_sim_types;
        method({}, what, listener, each->aicore_sim_name.c_str(), each->aicore_sim_option,
               span(types.data(), types.size()), each->aicore_sim_any_pairing,
               each->aicore_sim_follows.c_str(), general->aicore_sim_zeroed);
    }
}

// From tuples of (type, shape, address).
inline std::vector<gert::Tensor> tensors(const Object &given)
{
    std::vector<gert::Tensor> all(given.size());
    for (size_t i = 0; i < all.size(); ++i) {
        all[i].aicore_sim_type = from_python<ge::DataType>(given.item(i).item(0));
        Object extents = given.item(i).item(1);
        for (ptrdiff_t dim = 0; dim < extents.size(); ++dim) {
            all[i].aicore_sim_shape.MutableStorageShape().AppendDim(from_python<int64_t>(extents.item(dim)));
        }
        all[i].aicore_sim_data = from_python<void *>(given.item(i).item(2));
    }
    return all;
}

// Calls one of the host's functions, if it has that one, and reports its status.
template <class Context>
bool consult(const Object &listener, ge::graphStatus (*function)(Context *), Node &node)
{
    if (function) {
        Context context(node);
        method({}, "status", listener, function(&context));
    }
    return function;
}

}  // namespace aicore_sim

extern "C" __attribute__((weak)) void aicore_sim_describe_operators(void *arguments)
{
    using namespace aicore_sim;
    Object listener = borrowed(arguments).item(0);
    for (const ops::OpDef *each : definitions()) {
        const Signature &onChip = each->aicore_sim_core.aicore_sim_on_a2;
        method({}, "operator", listener, each->aicore_sim_name.c_str());
        describe(listener, "input", each->aicore_sim_inputs, onChip.aicore_sim_inputs);
        describe(listener, "output", each->aicore_sim_outputs, onChip.aicore_sim_outputs);
        for (const ops::OpAttrDef *attr : each->aicore_sim_attrs) {
            method({}, "attribute", listener, attr->aicore_sim_name.c_str(), attr->aicore_sim_kind.c_str(),
                   attr->aicore_sim_option, attr->aicore_sim_default);
        }
    }
}

// The arguments are a listener, the stage, the operator's type, its inputs, their firsts, its outputs,
// and its attributes' addresses.
extern "C" __attribute__((weak)) void aicore_sim_consult_host(void *arguments)
{
    using namespace aicore_sim;
    Object given = borrowed(arguments), listener = given.item(0);
    std::string stage = PyUnicode_AsUTF8(given.item(1).pointer);
    Node &node =
        *new Node{PyUnicode_AsUTF8(given.item(2).pointer), tensors(given.item(3)), tensors(given.item(5))};
    for (ptrdiff_t i = 0; i < given.item(4).size(); ++i) {
        node.firsts.push_back(from_python<size_t>(given.item(4).item(i)));
    }
    for (ptrdiff_t i = 0; i < given.item(6).size(); ++i) {
        node.attrs.aicore_sim_values.push_back(from_python<void *>(given.item(6).item(i)));
    }
    HostFunctions &functions = functions_of(node.type.c_str());
    node.compileInfo = functions.compileInfo;

    if (stage == "tiling") {
        consult(listener, functions.parse, node);
        if (consult(listener, functions.tile, node)) {
            method({}, "tiled", listener, node.blocks, node.tilingKey, node.workspaces[0],
                   node.tiling.GetData(), node.tiling.GetDataSize());
        }
    } else if (stage == "shape" ? consult(listener, functions.inferShape, node)
                                : consult(listener, functions.inferType, node)) {
        for (const gert::Tensor &output : node.outputs) {
            const gert::Shape &shape = output.GetStorageShape();
            method({}, "inferred", listener, output.GetDataType(), span(&shape[0], shape.GetDimNum()));
        }
    }
}
