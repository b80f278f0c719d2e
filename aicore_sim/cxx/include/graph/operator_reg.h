// An operator's prototype for graph mode. It says again what the OpDef says, so it is dropped.
#pragma once

#include "graph/operator.h"

namespace aicore_sim {

struct Prototype {
    Prototype &part() { return *this; }
};

}  // namespace aicore_sim

// Each part of a prototype follows a dot.
#define REG_OP(type) namespace op { struct type { void aicore_sim_prototype() { ::aicore_sim::Prototype()
#define OP_END_FACTORY_REG(type) part(); } }; }
#define INPUT(...) part()
#define OPTIONAL_INPUT(...) part()
#define DYNAMIC_INPUT(...) part()
#define OUTPUT(...) part()
#define DYNAMIC_OUTPUT(...) part()
#define ATTR(...) part()
#define REQUIRED_ATTR(...) part()
#define DATATYPE(...) part()
#define GRAPH(...) part()
#define DYNAMIC_GRAPH(...) part()

// The bodies that follow these are templates, and are never instantiated.
#define IMPLEMT_COMMON_INFERFUNC(name) template <class Node> static ::ge::graphStatus name(Node &op)
#define IMPLEMT_INFERFUNC(type, name) IMPLEMT_COMMON_INFERFUNC(name)
#define IMPLEMT_VERIFIER(type, name) IMPLEMT_COMMON_INFERFUNC(name)
#define COMMON_INFER_FUNC_REG(...)
#define INFER_FUNC_REG(...)
#define VERIFY_FUNC_REG(...)
