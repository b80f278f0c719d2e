// The tensors and attributes that an operator's host side is shown.
#pragma once

#include "exe_graph/runtime/shape.h"

namespace gert {

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

// No format that is simulated adds an axis to the original shape.
struct ExpandDimsType {};

class StorageFormat {
public:
    StorageFormat() = default;
    StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType &) : origin(origin), storage(storage) {}

    ge::Format GetOriginFormat() const { return origin; }
    ge::Format GetStorageFormat() const { return storage; }
    void SetOriginFormat(ge::Format format) { origin = format; }
    void SetStorageFormat(ge::Format format) { storage = format; }
    ExpandDimsType GetExpandDimsType() const { return {}; }

private:
    ge::Format origin = ge::FORMAT_ND, storage = ge::FORMAT_ND;
};

class CompileTimeTensorDesc : public StorageFormat {
public:
    ge::DataType GetDataType() const { return type; }
    void SetDataType(ge::DataType value) { type = value; }
    const StorageFormat &GetFormat() const { return *this; }

private:
    ge::DataType type = ge::DT_UNDEFINED;
};

class Tensor : public CompileTimeTensorDesc {
public:
    Tensor() = default;
    Tensor(const StorageShape &shape, const StorageFormat &format, TensorPlacement, ge::DataType type, void *data)
        : shape(shape), data(data)
    {
        StorageFormat::operator=(format);
        SetDataType(type);
    }

    const StorageShape &GetShape() const { return shape; }
    StorageShape &GetShape() { return shape; }
    const Shape &GetOriginShape() const { return shape.GetOriginShape(); }
    const Shape &GetStorageShape() const { return shape.GetStorageShape(); }
    Shape &MutableOriginShape() { return shape.MutableOriginShape(); }
    Shape &MutableStorageShape() { return shape.MutableStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }

    TensorPlacement GetPlacement() const { return kOnHost; }
    const Tensor &GetTensorData() const { return *this; }
    void *GetAddr() const { return data; }
    template <class T>
    T *GetData() const { return static_cast<T *>(data); }

private:
    StorageShape shape;
    void *data = nullptr;
};

// A list attribute: its length, and then its elements.
class ContinuousVector {
public:
    size_t GetSize() const { return size; }
    size_t GetCapacity() const { return size; }
    const void *GetData() const { return this + 1; }
    void *MutableData() { return this + 1; }

private:
    size_t size;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
    const T *GetData() const { return static_cast<const T *>(ContinuousVector::GetData()); }
    T *MutableData() { return static_cast<T *>(ContinuousVector::MutableData()); }
};

// A list of lists: a list of where each begins, in bytes from the start, and then the lists.
struct ContinuousVectorVector : TypedContinuousVector<size_t> {
    const ContinuousVector *Get(size_t index) const
    {
        const char *start = reinterpret_cast<const char *>(this);
        return index < GetSize() ? reinterpret_cast<const ContinuousVector *>(start + GetData()[index]) : nullptr;
    }
};

struct RuntimeAttrs {
    const void *const *aicore_sim_values;
    size_t aicore_sim_count;

    size_t GetAttrNum() const { return aicore_sim_count; }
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
    auto GetListListInt(size_t index) const { return GetAttrPointer<ContinuousVectorVector>(index); }
};

}  // namespace gert
