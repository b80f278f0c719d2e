// What the library's generated host functions are written in.
#pragma once

#include "aicore_sim/runtime/library_tilings.h"
#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

// The kernel's headers already have this struct, so an operator's build does not declare it again.
#define AICORE_SIM_LIBRARY_TILING(name) \
    inline const bool aicore_sim_own_##name = (aicore_sim::call({}, "services.structs.library.add", #name), true);

namespace aicore_sim {

struct ScratchSizes {
    uint32_t most, least;

    bool into(uint32_t &maxValue, uint32_t &minValue) const
    {
        maxValue = most;
        minValue = least;
        return true;
    }
};

inline ScratchSizes scratch(const char *name, const std::vector<int64_t> &dims, uint32_t typeSize)
{
    Object both = call<Object>({}, "services.tiling.scratch", name, span(dims.data(), dims.size()), typeSize);
    return {from_python<uint32_t>(both.item(0)), from_python<uint32_t>(both.item(1))};
}

// The most scratch space, in multiples of the source.
inline void scratch_factor(const char *name, uint32_t typeSize, uint32_t &nodes, uint32_t &extra)
{
    nodes = call<uint32_t>({}, "services.tiling.scratch_factor", name, typeSize);
    extra = 0;
}

inline uint32_t columns_of(const ge::Shape &shape) { return shape.GetDim(shape.GetDimNum() - 1); }
inline uint32_t rows_of(const ge::Shape &shape)
{
    return columns_of(shape) ? shape.GetShapeSize() / columns_of(shape) : 0;
}

// The first dimensions of a shape. Any that it lacks is 1.
inline std::vector<int64_t> leading(const ge::Shape &shape, size_t count)
{
    std::vector<int64_t> dims = shape.GetDims();
    return dims.resize(count, 1), dims;
}
inline uint32_t extent(const ge::Shape &shape, size_t axis) { return leading(shape, axis + 1)[axis]; }

// Of the types that the reductions take.
inline uint32_t size_of(ge::DataType type)
{
    return type == ge::DT_UINT8 ? 1 : type == ge::DT_FLOAT16 ? 2 : 4;
}

// A tiling to be filled: the host's class or the kernel's struct, which have the same bytes.
template <class Host, class Kernel>
class Filled {
public:
    Filled(Host &tiling) : bytes(&tiling) {}
    Filled(Kernel &tiling) : bytes(&tiling) {}
    template <class Fields = Kernel>
    void set(const Fields &fields) const { memcpy(bytes, &fields, sizeof(Kernel)); }
    Kernel get() const
    {
        Kernel fields;
        return memcpy(&fields, bytes, sizeof fields), fields;
    }

private:
    void *bytes;
};

}  // namespace aicore_sim
