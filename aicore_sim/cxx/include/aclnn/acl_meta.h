// What a program passes to an aclnn function. Each pointer is a handle to an object that
// cxx/runtime/aclnn.py keeps.
#pragma once

#include "acl/acl.h"

#define ACLNN_API

using aclnnStatus = int32_t;

constexpr aclnnStatus ACLNN_SUCCESS = 0, ACLNN_ERR_PARAM_NULLPTR = 161001, ACLNN_ERR_PARAM_INVALID = 161002;
constexpr aclnnStatus ACLNN_ERR_RUNTIME_ERROR = 361001, ACLNN_ERR_INNER = 561000;
constexpr aclnnStatus ACLNN_ERR_INNER_INFERSHAPE_ERROR = 561001, ACLNN_ERR_INNER_TILING_ERROR = 561002;
constexpr aclnnStatus ACLNN_ERR_INNER_FIND_KERNEL_ERROR = 561003, ACLNN_ERR_INNER_CREATE_EXECUTOR = 561101;
constexpr aclnnStatus ACLNN_ERR_INNER_NULLPTR = 561103;

struct aclTensor;
struct aclScalar;
struct aclOpExecutor;

namespace aicore_sim {

// The elements of an array that may be null.
template <class T>
Span<T> elements(const T *data, uint64_t count) { return {data, data ? count : 0}; }

// Gives `use` a tensor's field, if the handle is a tensor's.
template <class Use>
aclnnStatus with_field(const aclTensor *tensor, const char *name, Use use)
{
    if (!call<bool>({}, "services.aclnn.is_tensor", tensor)) {
        return ACLNN_ERR_PARAM_NULLPTR;
    }
    return use(call<Object>({}, "services.aclnn.tensor_field", tensor, name)), ACLNN_SUCCESS;
}

template <class T>
aclnnStatus get_field(const aclTensor *tensor, const char *name, T *value)
{
    return with_field(tensor, name, [&](const Object &field) { *value = from_python<T>(field); });
}

// The caller frees the array with delete[].
inline aclnnStatus get_extents(const aclTensor *tensor, const char *name, int64_t **extents, uint64_t *count)
{
    return with_field(tensor, name, [&](const Object &field) {
        *extents = new int64_t[*count = field.size()];
        for (uint64_t i = 0; i < *count; ++i) {
            (*extents)[i] = from_python<int64_t>(field.item(i));
        }
    });
}

inline aclnnStatus destroy(const void *handle) { return call<aclnnStatus>({}, "services.aclnn.destroy", handle); }

}  // namespace aicore_sim

inline aclnnStatus aclnnInit(const char *) { return ACLNN_SUCCESS; }
inline aclnnStatus aclnnFinalize() { return ACLNN_SUCCESS; }

// Strides and the offset count elements. With no strides, the view is contiguous.
inline aclTensor *aclCreateTensor(const int64_t *viewDims, uint64_t viewDimsNum, aclDataType dataType,
                                  const int64_t *strides, int64_t offset, aclFormat format,
                                  const int64_t *storageDims, uint64_t storageDimsNum, void *data)
{
    using aicore_sim::elements;
    return aicore_sim::call<aclTensor *>({}, "services.aclnn.create_tensor", elements(viewDims, viewDimsNum), dataType,
                                         aclDataTypeSize(dataType), elements(strides, viewDimsNum), offset, format,
                                         elements(storageDims, storageDimsNum), data);
}

inline aclnnStatus aclInitTensor(aclTensor *tensor, const int64_t *viewDims, uint64_t viewDimsNum,
                                 aclDataType dataType, const int64_t *strides, int64_t offset, aclFormat format,
                                 const int64_t *storageDims, uint64_t storageDimsNum, void *data)
{
    aclTensor *made =
        aclCreateTensor(viewDims, viewDimsNum, dataType, strides, offset, format, storageDims, storageDimsNum, data);
    return aicore_sim::call<aclnnStatus>({}, "services.aclnn.move_tensor", tensor, made);
}

inline aclScalar *aclCreateScalar(const void *value, aclDataType dataType)
{
    return aicore_sim::call<aclScalar *>({}, "services.aclnn.create_scalar", value, dataType, aclDataTypeSize(dataType));
}

inline aclnnStatus aclDestroyTensor(const aclTensor *tensor) { return aicore_sim::destroy(tensor); }
inline aclnnStatus aclDestroyScalar(const aclScalar *scalar) { return aicore_sim::destroy(scalar); }

#define AICORE_SIM_ACL_SEQUENCE(Name, Element, create)                                                    \
    struct acl##Name;                                                                                     \
    inline acl##Name *aclCreate##Name(Element const *values, uint64_t size)                               \
    {                                                                                                     \
        return aicore_sim::call<acl##Name *>({}, "services.aclnn." create, aicore_sim::elements(values, size)); \
    }                                                                                                     \
    inline aclnnStatus aclGet##Name##Size(const acl##Name *sequence, uint64_t *size)                      \
    {                                                                                                     \
        return aicore_sim::call<aclnnStatus>({}, "services.aclnn.length", sequence, size);                \
    }                                                                                                     \
    inline aclnnStatus aclDestroy##Name(const acl##Name *sequence) { return aicore_sim::destroy(sequence); }

AICORE_SIM_ACL_SEQUENCE(IntArray, int64_t, "create_array")
AICORE_SIM_ACL_SEQUENCE(FloatArray, float, "create_array")
AICORE_SIM_ACL_SEQUENCE(BoolArray, bool, "create_array")
AICORE_SIM_ACL_SEQUENCE(TensorList, const aclTensor *, "create_list")
AICORE_SIM_ACL_SEQUENCE(ScalarList, const aclScalar *, "create_list")

inline aclnnStatus aclGetViewShape(const aclTensor *tensor, int64_t **dims, uint64_t *count) { return aicore_sim::get_extents(tensor, "shape", dims, count); }
inline aclnnStatus aclGetStorageShape(const aclTensor *tensor, int64_t **dims, uint64_t *count) { return aicore_sim::get_extents(tensor, "storage", dims, count); }
inline aclnnStatus aclGetViewStrides(const aclTensor *tensor, int64_t **strides, uint64_t *count) { return aicore_sim::get_extents(tensor, "strides", strides, count); }
inline aclnnStatus aclGetViewOffset(const aclTensor *tensor, int64_t *offset) { return aicore_sim::get_field(tensor, "offset", offset); }
inline aclnnStatus aclGetFormat(const aclTensor *tensor, aclFormat *format) { return aicore_sim::get_field(tensor, "format", format); }
inline aclnnStatus aclGetDataType(const aclTensor *tensor, aclDataType *type) { return aicore_sim::get_field(tensor, "code", type); }
inline aclnnStatus aclGetRawTensorAddr(const aclTensor *tensor, void **address) { return aicore_sim::get_field(tensor, "address", address); }

// An executor serves one launch, unless it is made repeatable. It sees its tensors' new addresses.

inline aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor) { return aicore_sim::call<aclnnStatus>({}, "services.aclnn.keep", executor); }
inline aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor) { return aicore_sim::destroy(executor); }

inline aclnnStatus aclSetRawTensorAddr(aclTensor *tensor, void *address)
{
    return aicore_sim::call<aclnnStatus>({}, "services.aclnn.set_address", tensor, address);
}

#define AICORE_SIM_ACL_SET_ADDRESS(which)                                                                      \
    inline aclnnStatus aclSet##which##TensorAddr(aclOpExecutor *, size_t, aclTensor *tensor, void *address)    \
    {                                                                                                          \
        return aclSetRawTensorAddr(tensor, address);                                                           \
    }                                                                                                          \
    inline aclnnStatus aclSetDynamic##which##TensorAddr(aclOpExecutor *, size_t, size_t index,                 \
                                                        aclTensorList *list, void *address)                    \
    {                                                                                                          \
        return aclSetRawTensorAddr(aicore_sim::call<aclTensor *>({}, "services.aclnn.member", list, index), address); \
    }

AICORE_SIM_ACL_SET_ADDRESS()
AICORE_SIM_ACL_SET_ADDRESS(Input)
AICORE_SIM_ACL_SET_ADDRESS(Output)
