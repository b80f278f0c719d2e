// Tiling keys that stand for a kernel template's arguments. The host packs the arguments into a key.
// The kernel reports its tables to template_keys.py, which unpacks the key again.
#pragma once

#include "aicore_sim/host/template_values.h"

#ifdef AICORE_SIM_REPORT

#define ASCENDC_TPL_ARGS_DECL(op, ...) AICORE_SIM_REPORT(declares, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ["uint", #name, bits, __VA_ARGS__]
#define AICORE_SIM_TPL_DECL(name, bits) ["plain", name, bits]

#define ASCENDC_TPL_SEL(...) AICORE_SIM_REPORT(selects, __VA_ARGS__)
#define ASCENDC_TPL_ARGS_SEL(...) [__VA_ARGS__]
#define ASCENDC_TPL_UINT_SEL(name, ...) ["uint", #name, __VA_ARGS__]
#define ASCENDC_TPL_BOOL_SEL(name, ...) ["plain", #name, __VA_ARGS__]
#define ASCENDC_TPL_DTYPE_SEL(name, ...) ["plain", #name, __VA_ARGS__]
#define ASCENDC_TPL_DATATYPE_SEL(name, ...) ["plain", #name, __VA_ARGS__]
#define ASCENDC_TPL_FORMAT_SEL(name, ...) ["plain", #name, __VA_ARGS__]
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) ["plain", #name, __VA_ARGS__]
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) ["struct", #__VA_ARGS__]
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) ["kernel", #__VA_ARGS__]
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) ["option", ""]

#else

// Host code counts on these coming with this header.
#include <algorithm>
#include <string>
#include <vector>

#include "aicore_sim/runtime/bridge.h"

namespace aicore_sim {

struct TemplateParameter {
    int bits;
    // For an unsigned one: a mode, then its values, or a count of ranges with their ends and any others.
    std::initializer_list<uint64_t> listed;

    // What the key holds for a value: an unsigned one's index, and any other itself.
    uint64_t code(uint64_t value) const
    {
        if (listed.size() == 0) {
            return value;
        }
        const uint64_t *at = listed.begin();
        uint64_t index = 0, ranges = *at++ == ASCENDC_TPL_UI_LIST ? 0 : *at++;
        for (; ranges > 0; --ranges, at += 2) {
            if (at[0] <= value && value <= at[1]) {
                return index + value - at[0];
            }
            index += at[1] - at[0] + 1;
        }
        for (; at != listed.end() && *at != value; ++at) {
            ++index;
        }
        return index;
    }
};

template <size_t N>
uint64_t template_key(const TemplateParameter (&declared)[N], std::initializer_list<uint64_t> arguments)
{
    uint64_t key = 0;
    for (size_t i = arguments.size() < N ? arguments.size() : N; i-- > 0;) {
        key = key << declared[i].bits | declared[i].code(arguments.begin()[i]);
    }
    call({}, "services.structs.template_key", key, span(arguments.begin(), arguments.size()));
    return key;
}

}  // namespace aicore_sim

#define ASCENDC_TPL_ARGS_DECL(op, ...) \
    static const ::aicore_sim::TemplateParameter aicore_sim_template_parameters[] = {__VA_ARGS__};
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) {bits, {__VA_ARGS__}}
#define AICORE_SIM_TPL_DECL(name, bits) {bits, {}}
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::aicore_sim::template_key(aicore_sim_template_parameters, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__));

#endif

#define ASCENDC_TPL_BOOL_DECL(name, ...) AICORE_SIM_TPL_DECL(#name, 1)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) AICORE_SIM_TPL_DECL(#name, 8)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) AICORE_SIM_TPL_DECL(#name, 8)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) AICORE_SIM_TPL_DECL(#name, 8)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) AICORE_SIM_TPL_DECL(#name, 8)
