// The shapes, tensors and attributes that an operator's host side is shown.
#pragma once

#include <initializer_list>
#include <vector>

#include "graph/types.h"

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;

    Shape() = default;
    Shape(std::initializer_list<int64_t> extents)
    {
        for (int64_t extent : extents) {
            AppendDim(extent);
        }
    }

    size_t GetDimNum() const { return count; }
    void SetDimNum(size_t dims) { count = dims; }
    int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims[index] : INT64_MIN; }
    void SetDim(size_t index, int64_t extent)
    {
        if (index < kMaxDimNum) {
            dims[index] = extent;
            count = count > index ? count : index + 1;
        }
    }
    Shape &AppendDim(int64_t extent) { return SetDim(count, extent), *this; }
    bool IsScalar() const { return count == 0; }
    void SetScalar() { count = 0; }
    int64_t GetShapeSize() const
    {
        int64_t size = 1;
        for (size_t i = 0; i < count; ++i) {
            size *= dims[i];
        }
        return size;
    }
    const int64_t &operator[](size_t index) const { return dims[index]; }
    int64_t &operator[](size_t index) { return dims[index]; }
    bool operator==(const Shape &other) const
    {
        return count == other.count && !__builtin_memcmp(dims, other.dims, count * sizeof *dims);
    }
    bool operator!=(const Shape &other) const { return !(*this == other); }

private:
    size_t count = 0;
    int64_t dims[kMaxDimNum] = {};
};

// Every tensor is in the plain ND format, so its original and stored shapes are one.
class StorageShape {
public:
    const Shape &GetOriginShape() const { return shape; }
    const Shape &GetStorageShape() const { return shape; }
    const Shape &GetShape() const { return shape; }
    Shape &MutableOriginShape() { return shape; }
    Shape &MutableStorageShape() { return shape; }

private:
    Shape shape;
};

struct StorageFormat {
    ge::Format GetOriginFormat() const { return ge::FORMAT_ND; }
    ge::Format GetStorageFormat() const { return ge::FORMAT_ND; }
};

struct CompileTimeTensorDesc : StorageFormat {
    ge::DataType aicore_sim_type = ge::DT_UNDEFINED;

    ge::DataType GetDataType() const { return aicore_sim_type; }
    const StorageFormat &GetFormat() const { return *this; }
};

struct Tensor : CompileTimeTensorDesc {
    StorageShape aicore_sim_shape;
    void *aicore_sim_data = nullptr;

    const StorageShape &GetShape() const { return aicore_sim_shape; }
    const Shape &GetOriginShape() const { return aicore_sim_shape.GetOriginShape(); }
    const Shape &GetStorageShape() const { return aicore_sim_shape.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return GetShapeSize() * ge::GetSizeByDataType(GetDataType()); }
    void *GetAddr() const { return aicore_sim_data; }
    template <class T>
    T *GetData() const { return static_cast<T *>(aicore_sim_data); }
};

// A list attribute: its length, and then its elements.
class ContinuousVector {
public:
    size_t GetSize() const { return size; }
    const void *GetData() const { return this + 1; }

private:
    size_t size;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
    const T *GetData() const { return static_cast<const T *>(ContinuousVector::GetData()); }
};

struct RuntimeAttrs {
    std::vector<const void *> aicore_sim_values;

    size_t GetAttrNum() const { return aicore_sim_values.size(); }
    template <class T>
    const T *GetAttrPointer(size_t index) const
    {
        return index < GetAttrNum() ? static_cast<const T *>(aicore_sim_values[index]) : nullptr;
    }
    const int64_t *GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float *GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool *GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char *GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    auto GetListInt(size_t index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
    auto GetListFloat(size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }
};

}  // namespace gert
