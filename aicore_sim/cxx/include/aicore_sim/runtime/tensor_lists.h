// A list of tensors passed as one argument. In 64-bit words it is: the byte offset of the
// addresses; for each tensor its rank and index, then its shape; and the addresses.
#pragma once

#include "aicore_sim/runtime/tensor.h"

namespace AscendC {

template <class T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t *shapePtr) { shape = shapePtr; }
    uint64_t GetDim() const { return rank; }
    uint64_t GetIndex() const { return index; }
    uint64_t GetShape(uint32_t offset) const { return shape[offset]; }
    T *GetDataPtr() const { return data; }
    GlobalTensor<T> GetDataObj(AICORE_SIM_HERE) const
    {
        uint64_t size = 1;
        for (uint32_t i = 0; i < rank; ++i) {
            size *= shape[i];
        }
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data, size, here);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    uint32_t rank = 0, index = 0;
    uint64_t *shape = nullptr;
    T *data = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(void *data, uint32_t length = ~0u, uint32_t shapeSize = ~0u, AICORE_SIM_HERE)
    {
        Init(data, length, shapeSize, here);
    }
    void Init(void *data, uint32_t length = ~0u, uint32_t shapeSize = ~0u, AICORE_SIM_HERE)
    {
        words.SetGlobalBuffer(static_cast<uint64_t *>(data), 0, here);
        addresses = words.GetValue(0, here) / sizeof(uint64_t);
    }
    uint32_t GetSize(AICORE_SIM_HERE) const
    {
        uint32_t size = 0;
        for (uint64_t at = 1; at < addresses; at = after(at, here)) {
            ++size;
        }
        return size;
    }
    template <class T>
    T *GetDataPtr(uint32_t index, AICORE_SIM_HERE) const
    {
        return reinterpret_cast<T *>(words.GetValue(addresses + index, here));
    }
    template <class T>
    void GetDesc(TensorDesc<T> &desc, uint32_t index, AICORE_SIM_HERE) const
    {
        uint64_t at = 1;
        for (uint32_t i = 0; i < index; ++i) {
            at = after(at, here);
        }
        uint64_t head = words.GetValue(at, here);
        desc.rank = static_cast<uint32_t>(head);
        desc.index = head >> 32;
        desc.data = GetDataPtr<T>(index, here);
        for (uint32_t i = 0; i < desc.rank; ++i) {
            desc.shape[i] = words.GetValue(at + 1 + i, here);
        }
    }

private:
    // Where the next description starts.
    uint64_t after(uint64_t at, aicore_sim::Here here) const
    {
        uint32_t rank = words.GetValue(at, here);
        if (rank == 0) {
            aicore_sim::not_simulated(here, "a ListTensorDesc with a tensor of rank 0");
        }
        return at + 1 + rank;
    }

    GlobalTensor<uint64_t> words;
    uint64_t addresses = 0;
};

}  // namespace AscendC
