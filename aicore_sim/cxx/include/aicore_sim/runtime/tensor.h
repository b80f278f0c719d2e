// GlobalTensor and LocalTensor: typed handles on the facade's tensors.
#pragma once

#include "aicore_sim/runtime/layout.h"
#include "aicore_sim/runtime/windows.h"

namespace AscendC {

struct ShapeInfo {
    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {};
    uint32_t originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;

    ShapeInfo() = default;
    ShapeInfo(uint8_t dims, const uint32_t extents[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dims, extents, dims, extents, format) {}
    ShapeInfo(uint8_t dims, const uint32_t extents[], uint8_t originalDims,
              const uint32_t originalExtents[], DataFormat format)
        : shapeDim(dims), originalShapeDim(originalDims), dataFormat(format)
    {
        __builtin_memcpy(shape, extents, dims * sizeof *shape);
        __builtin_memcpy(originalShape, originalExtents, originalDims * sizeof *shape);
    }
    explicit ShapeInfo(const aicore_sim::Object &info)
    {
        using namespace aicore_sim;
        for (Object dims = attribute<Object>(info, "dims"); shapeDim < dims.size(); ++shapeDim) {
            shape[shapeDim] = from_python<uint32_t>(dims.item(shapeDim));
        }
        Object dims = attribute<Object>(info, "original_dims");
        for (; originalShapeDim < dims.size(); ++originalShapeDim) {
            originalShape[originalShapeDim] = from_python<uint32_t>(dims.item(originalShapeDim));
        }
        dataFormat = attribute<DataFormat>(info, "data_format");
    }
    AICORE_SIM_STRUCT("ShapeInfo", aicore_sim::span(shape, shapeDim),
                      aicore_sim::span(originalShape, originalShapeDim), dataFormat)
};

// Where a LocalTensor lies. Either a buffer gives it, or the kernel fills in the numbers.
struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;
    uint8_t logicPos = 0;
    aicore_sim::Object aicore_sim_tensor;
};

inline int GetShapeSize(const ShapeInfo &info) { return aicore_sim::call<int>({}, "get_shape_size", info); }

}  // namespace AscendC

namespace aicore_sim {

// What `tensor(i)` gives in place of a reference, so that reads and writes reach the facade.
template <class T>
struct Element {
    Object tensor;
    int64_t index;
    Here here;

    operator T() const { return get_value<T>(tensor, index, here); }
    const Element &operator=(T value) const { return set_value<T>(tensor, index, value, here), *this; }
    const Element &operator=(const Element &other) const { return *this = T(other); }
    const Element &operator+=(T value) const { return *this = T(T(*this) + value); }
    const Element &operator-=(T value) const { return *this = T(T(*this) - value); }
    const Element &operator*=(T value) const { return *this = T(T(*this) * value); }
    const Element &operator/=(T value) const { return *this = T(T(*this) / value); }
    Object aicore_sim_object() const { return to_python(T(*this)); }
};

// What `a + b` gives: a call that is made once it is assigned to its destination.
template <class Call>
struct Pending {
    Call into;
};
template <class Call>
Pending(Call) -> Pending<Call>;

template <template <class> class Kind, class T>
class Tensor {
public:
    using PrimType = Scalar<T>;

    Object aicore_sim_object() const
    {
        return handle ? handle : static_cast<const Kind<T> *>(this)->aicore_sim_unbound();
    }
    const Object &aicore_sim_changed()
    {
        return handle = call<Object>({}, "services.clone", *this);
    }

    struct Index {
        int64_t value;
        Here here;

        template <class I, class = decltype(static_cast<int64_t>(std::declval<I>()))>
        Index(const I &index, AICORE_SIM_HERE) : value(static_cast<int64_t>(index)), here(here) {}
    };

    Kind<T> operator[](Index offset) const
    {
        return method<Kind<T>>(offset.here, "__getitem__", *this, offset.value);
    }
    Element<PrimType> operator()(int64_t index, AICORE_SIM_HERE) const
    {
        return {aicore_sim_object(), index, here};
    }
    PrimType GetValue(int64_t index, AICORE_SIM_HERE) const
    {
        return get_value<PrimType>(handle ? handle : aicore_sim_object(), index, here);
    }
    template <class U = PrimType>
    void SetValue(int64_t index, const U &value, AICORE_SIM_HERE) const
    {
        set_value<PrimType>(handle ? handle : aicore_sim_object(), index, static_cast<PrimType>(value), here);
    }
    template <class U>
    Kind<U> ReinterpretCast(AICORE_SIM_HERE) const
    {
        return method<Kind<U>>(here, "reinterpret_cast", *this, type<U>());
    }
    PrimType *GetPhyAddr(int64_t offset = 0, AICORE_SIM_HERE) const
    {
        return handle ? call<PrimType *>(here, "services.pointer", *this, offset) : nullptr;
    }
    void SetShapeInfo(const AscendC::ShapeInfo &info, AICORE_SIM_HERE)
    {
        mark(here);
        method(here, "set_shape_info", aicore_sim_changed(), info);
    }
    AscendC::ShapeInfo GetShapeInfo(AICORE_SIM_HERE) const
    {
        return method<AscendC::ShapeInfo>(here, "get_shape_info", *this);
    }

protected:
    mutable Object handle;
};

}  // namespace aicore_sim

namespace AscendC {

template <class T>
class GlobalTensor : public aicore_sim::Tensor<GlobalTensor, T> {
public:
    aicore_sim::Object aicore_sim_unbound() const { return aicore_sim::call<aicore_sim::Object>({}, "GlobalTensor"); }

    GlobalTensor() = default;
    explicit GlobalTensor(const aicore_sim::Object &tensor) { this->handle = tensor; }

    void SetGlobalBuffer(const PrimT<T> *buffer, int64_t bufferSize = -1, AICORE_SIM_HERE)
    {
        using namespace aicore_sim;
        auto address = reinterpret_cast<uintptr_t>(buffer);
        this->handle =
            call<Object>(here, "services.global_tensor", this->handle, address, type<T>(), bufferSize);
    }
    uint64_t GetSize(AICORE_SIM_HERE) const
    {
        return this->handle ? aicore_sim::method<uint64_t>(here, "get_size", *this) : 0;
    }
    template <CacheRwMode rwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode, AICORE_SIM_HERE)
    {
        aicore_sim::mark(here);
        aicore_sim::method(here, "set_l2_cache_hint", this->aicore_sim_changed(), mode, rwMode);
    }
};

template <class T>
class LocalTensor : public aicore_sim::Tensor<LocalTensor, T> {
public:
    // Kernels place a tensor by hand with InitBuffer, and then by setting address_.logicPos.
    TBuffAddr address_;
    aicore_sim::Object aicore_sim_unbound() const
    {
        using namespace aicore_sim;
        if (!address_.dataLen) {
            return call<Object>({}, "LocalTensor");
        }
        auto count = address_.dataLen / sizeof(PrimT<T>);
        auto position = TPosition(address_.logicPos);
        return this->handle = call<Object>({}, "LocalTensor", type<T>(), position, address_.bufferAddr, count);
    }

    LocalTensor() = default;
    explicit LocalTensor(const aicore_sim::Object &tensor) { this->handle = tensor; }
    LocalTensor(TPosition pos, int64_t addr, int64_t tileSize, AICORE_SIM_HERE)
    {
        using namespace aicore_sim;
        this->handle = call<Object>(here, "LocalTensor", type<T>(), pos, addr, tileSize);
    }
    // A TensorTrait's own position and shape give the rest.
    template <class Trait = T, class Layout = typename Trait::LiteLayoutType>
    explicit LocalTensor(uint32_t addr, AICORE_SIM_HERE)
        : LocalTensor(Trait::tPos, addr, aicore_sim::volume(Layout().GetShape()), here) {}

    template <class Call>
    const LocalTensor &operator=(const aicore_sim::Pending<Call> &call) const
    {
        return call.into(*this), *this;
    }

    uint32_t GetSize(AICORE_SIM_HERE) const
    {
        return this->handle ? aicore_sim::method<uint32_t>(here, "get_size", *this) : 0;
    }
    // A number, unlike a GlobalTensor's, so what is added to it counts bytes.
    uint64_t GetPhyAddr(int64_t offset = 0, AICORE_SIM_HERE) const
    {
        return reinterpret_cast<uint64_t>(aicore_sim::Tensor<AscendC::LocalTensor, T>::GetPhyAddr(offset, here));
    }
    uint32_t GetLength(AICORE_SIM_HERE) const
    {
        return aicore_sim::method<uint32_t>(here, "get_length", *this);
    }
    int32_t GetPosition(AICORE_SIM_HERE) const
    {
        return aicore_sim::method<int32_t>(here, "get_position", *this);
    }
    int32_t GetUserTag(AICORE_SIM_HERE) const
    {
        return aicore_sim::method<int32_t>(here, "get_user_tag", *this);
    }
    void SetUserTag(int32_t tag, AICORE_SIM_HERE) { aicore_sim::method(here, "set_user_tag", *this, tag); }
    void SetSize(uint32_t size, AICORE_SIM_HERE)
    {
        aicore_sim::mark(here);
        aicore_sim::method(here, "set_size", this->aicore_sim_changed(), size);
    }
    void SetBufferLen(uint32_t dataLen, AICORE_SIM_HERE)
    {
        aicore_sim::mark(here);
        aicore_sim::method(here, "set_buffer_len", this->aicore_sim_changed(), dataLen);
    }
    void InitBuffer(uint32_t offset, uint32_t count)
    {
        this->handle = {};
        address_.bufferAddr = offset;
        address_.dataLen = count * sizeof(PrimT<T>);
    }
    void SetAddr(const TBuffAddr &address, AICORE_SIM_HERE)
    {
        this->handle = {};
        if (address.aicore_sim_tensor) {
            *this = LocalTensor<uint8_t>(address.aicore_sim_tensor).template ReinterpretCast<T>(here);
        } else if (!(address_ = address).dataLen) {
            aicore_sim::not_simulated(here, "reading the address_ of a buffer's tensor");
        }
    }
    // It need say nothing: only a TBuf takes it back, and that has one buffer.
    TBufHandle GetBufferHandle() const { return nullptr; }
    template <class S>
    void SetAddrWithOffset(const LocalTensor<S> &src, uint32_t offset, AICORE_SIM_HERE)
    {
        *this = src[{offset, here}].template ReinterpretCast<T>(here);
    }
};

}  // namespace AscendC
