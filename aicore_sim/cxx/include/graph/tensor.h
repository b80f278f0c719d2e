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
    graphStatus SetDim(size_t index, int64_t extent)
    {
        return index < dims.size() ? (dims[index] = extent, GRAPH_SUCCESS) : GRAPH_FAILED;
    }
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

class TensorDesc {
public:
    explicit TensorDesc(Shape shape = Shape(), Format format = FORMAT_ND, DataType type = DT_FLOAT)
        : shape(shape), format(format), type(type)
    {
    }

    Shape GetShape() const { return shape; }
    Shape GetOriginShape() const { return shape; }
    Format GetFormat() const { return format; }
    Format GetOriginFormat() const { return format; }
    DataType GetDataType() const { return type; }
    void SetShape(const Shape &value) { shape = value; }
    void SetOriginShape(const Shape &value) { shape = value; }
    void SetFormat(Format value) { format = value; }
    void SetOriginFormat(Format value) { format = value; }
    void SetDataType(DataType value) { type = value; }

private:
    Shape shape;
    Format format;
    DataType type;
};

// Only a graph fills one of these. Projects keep helpers that take them, which must still compile.
struct Tensor {
    const uint8_t *GetData() const { return nullptr; }
    size_t GetSize() const { return 0; }
    TensorDesc GetTensorDesc() const { return TensorDesc(); }
};

}  // namespace ge
