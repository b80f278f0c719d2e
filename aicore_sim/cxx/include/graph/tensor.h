// The shape that the library's host functions take.
#pragma once

#include <vector>

#include "graph/types.h"

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t> &dims) : dims(dims) {}

    size_t GetDimNum() const { return dims.size(); }
    int64_t GetDim(size_t index) const { return index < dims.size() ? dims[index] : 0; }
    std::vector<int64_t> GetDims() const { return dims; }
    int64_t GetShapeSize() const
    {
        int64_t size = !dims.empty();
        for (int64_t dim : dims) {
            size *= dim;
        }
        return size;
    }

private:
    std::vector<int64_t> dims;
};

}  // namespace ge
