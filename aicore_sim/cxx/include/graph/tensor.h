// The graph engine's own classes. The library's host functions take its Shape.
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

class AscendString {
public:
    AscendString(const char *text = "") : text(text) {}

    const char *GetString() const { return text.c_str(); }

private:
    std::string text;
};

// Only a graph hands these out. Projects keep helpers that take them, which must still compile.
struct Tensor {
    Tensor() = delete;
    const uint8_t *GetData() const { return nullptr; }
    size_t GetSize() const { return 0; }
};
struct Operator {
    Operator() = delete;
    graphStatus GetName(AscendString &) const { return GRAPH_FAILED; }
};

}  // namespace ge
