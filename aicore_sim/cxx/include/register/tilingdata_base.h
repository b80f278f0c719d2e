// The macros that define the host's tiling data. A class holds its fields and nothing else, so its
// bytes are those of the plain struct that the kernel reads.
#pragma once

#include <stdint.h>
#include <string.h>

// Host code counts on these coming with this header.
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "aicore_sim/host/tiling_fields.h"
#include "aicore_sim/host/tiling_mirrors.h"
#ifndef DT_FLOAT  // in a kernel, these names are macros
#include "graph/types.h"
#endif
#include "securec.h"

namespace optiling {}

// Static members are initialised in order as the library loads, and take no room in the class.
#define AICORE_SIM_FIELD(type, name, count)        \
    static inline const bool aicore_sim_has_##name = \
        ::aicore_sim::describe_field<type>(aicore_sim_class, #name, #type, count);

#define BEGIN_TILING_DATA_DEF(name)                                                                \
    class name {                                                                                   \
    public:                                                                                        \
        static constexpr const char *aicore_sim_class = #name;                                     \
        name() { __builtin_memset(static_cast<void *>(this), 0, sizeof *this); }                   \
        explicit name(void *buffer) : name() { SetDataPtr(buffer); }                               \
        ~name() { ::aicore_sim::Mirror::flush(this); }                                             \
        void SetDataPtr(void *buffer) { ::aicore_sim::Mirror::add(this, sizeof *this, buffer); }   \
        size_t GetDataSize() const { return (sizeof *this + 7) / 8 * 8; }                          \
        void SaveToBuffer(void *buffer, size_t capacity) const                                     \
        {                                                                                          \
            __builtin_memset(buffer, 0, capacity < GetDataSize() ? capacity : GetDataSize());      \
            __builtin_memcpy(buffer, this, capacity < sizeof *this ? capacity : sizeof *this);     \
        }

#define TILING_DATA_FIELD_DEF(type, name)                      \
    AICORE_SIM_FIELD(type, name, 0)                            \
    type aicore_sim_##name;                                    \
    void set_##name(type value) { aicore_sim_##name = value; } \
    type get_##name() const { return aicore_sim_##name; }

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                                       \
    AICORE_SIM_FIELD(type, name, count)                                                                    \
    type aicore_sim_##name[count];                                                                         \
    void set_##name(const type *all) { __builtin_memmove(aicore_sim_##name, all, sizeof(type[count])); }   \
    type *get_##name() const { return const_cast<type *>(aicore_sim_##name); }

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) AICORE_SIM_FIELD(type, name, 0) type name;

#define END_TILING_DATA_DEF };

#define REGISTER_TILING_DATA_CLASS(op, name)  \
    static const bool aicore_sim_tiling_of_##op = \
        (::aicore_sim::call({}, "services.structs.register", #op, #name), true);
