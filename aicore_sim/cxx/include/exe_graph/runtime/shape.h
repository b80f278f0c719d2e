// The shapes that an operator's host side is shown.
#pragma once

#include <array>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <vector>

#include "graph/types.h"

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(std::initializer_list<int64_t> extents)
    {
        for (int64_t extent : extents) {
            AppendDim(extent);
        }
    }

    size_t GetDimNum() const { return count; }
    void SetDimNum(size_t dims) { count = dims, rankIsSet = true; }
    int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims[index] : kInvalidDimValue; }
    // An index past the last axis adds axes, unless SetDimNum has said how many there are.
    void SetDim(size_t index, int64_t extent)
    {
        if (index < kMaxDimNum) {
            dims[index] = extent;
            count = rankIsSet || count > index ? count : index + 1;
        }
    }
    Shape &AppendDim(int64_t extent)
    {
        if (count < kMaxDimNum) {
            dims[count++] = extent;
        }
        return *this;
    }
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
    uint32_t count = 0;
    bool rankIsSet = false;
    int64_t dims[kMaxDimNum] = {};
};

class StorageShape {
public:
    StorageShape() = default;
    StorageShape(std::initializer_list<int64_t> origin, std::initializer_list<int64_t> storage)
        : origin(origin), storage(storage)
    {
    }

    const Shape &GetShape() const { return origin; }
    const Shape &GetOriginShape() const { return origin; }
    const Shape &GetStorageShape() const { return storage; }
    Shape &MutableShape() { return origin; }
    Shape &MutableOriginShape() { return origin; }
    Shape &MutableStorageShape() { return storage; }
    bool operator==(const StorageShape &other) const { return origin == other.origin && storage == other.storage; }
    bool operator!=(const StorageShape &other) const { return !(*this == other); }

private:
    Shape origin, storage;
};

// The steps between a view's elements, which are held as a shape's extents are.
struct Stride : Shape {
    using Shape::Shape;

    int64_t GetStride(size_t index) const { return GetDim(index); }
    void SetStride(size_t index, int64_t stride) { SetDim(index, stride); }
};

template <class T>
class Range {
public:
    Range() = default;
    Range(T *least, T *most) : least(least), most(most) {}
    explicit Range(T *both) : Range(both, both) {}

    T *GetMin() const { return least; }
    T *GetMax() const { return most; }
    void SetMin(T *value) { least = value; }
    void SetMax(T *value) { most = value; }

private:
    T *least = nullptr, *most = nullptr;
};

}  // namespace gert
