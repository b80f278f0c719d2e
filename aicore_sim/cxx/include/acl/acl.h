// The part of the ACL runtime that launching a kernel needs. There is one device, and every
// launch and copy is complete when it returns, so streams, contexts and events do nothing.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "aicore_sim/runtime/dialect.h"

using aclError = int;
using aclrtStream = void *;
using aclrtContext = void *;
using aclrtEvent = void *;
using aclFloat16 = uint16_t;

constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0;
constexpr aclError ACL_ERROR_INVALID_PARAM = 100000, ACL_ERROR_BAD_ALLOC = 200000;

enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE,
};

namespace aicore_sim {

inline aclError new_handle(void **handle)
{
    static char any;
    return *handle = &any, ACL_SUCCESS;
}

inline bool fits(Here here, const void *pointer, size_t count)
{
    return pointer && call<bool>(here, "services.fits", pointer, count);
}

}  // namespace aicore_sim

inline aclError aclInit(const char *) { return ACL_SUCCESS; }
inline aclError aclFinalize() { return ACL_SUCCESS; }
inline aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtGetDevice(int32_t *id) { return *id = 0, ACL_SUCCESS; }
inline aclError aclrtGetDeviceCount(uint32_t *count) { return *count = 1, ACL_SUCCESS; }
inline aclError aclrtGetRunMode(aclrtRunMode *mode) { return *mode = ACL_HOST, ACL_SUCCESS; }
inline aclError aclrtSynchronizeDevice() { return ACL_SUCCESS; }
inline aclError aclrtCreateContext(aclrtContext *context, int32_t) { return aicore_sim::new_handle(context); }
inline aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtCreateStream(aclrtStream *stream) { return aicore_sim::new_handle(stream); }
inline aclError aclrtSynchronizeStream(aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t) { return ACL_SUCCESS; }
inline aclError aclrtDestroyStream(aclrtStream) { return ACL_SUCCESS; }
inline const char *aclGetRecentErrMsg() { return nullptr; }

inline aclError aclrtMalloc(void **pointer, size_t size, aclrtMemMallocPolicy, AICORE_SIM_HERE)
{
    if (size == 0) {
        return ACL_ERROR_INVALID_PARAM;
    }
    *pointer = aicore_sim::call<void *>(here, "services.malloc", size);
    return *pointer ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

inline aclError aclrtFree(void *pointer, AICORE_SIM_HERE)
{
    return aicore_sim::call<bool>(here, "services.free", pointer) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

inline aclError aclrtMallocHost(void **pointer, size_t size)
{
    return (*pointer = calloc(size, 1)) ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

inline aclError aclrtFreeHost(void *pointer) { return free(pointer), ACL_SUCCESS; }

inline aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind,
                            AICORE_SIM_HERE)
{
    if (count > destMax || !aicore_sim::fits(here, dst, count) || !aicore_sim::fits(here, src, count)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    return memmove(dst, src, count), ACL_SUCCESS;
}

inline aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count,
                                 aclrtMemcpyKind kind, aclrtStream, AICORE_SIM_HERE)
{
    return aclrtMemcpy(dst, destMax, src, count, kind, here);
}

inline aclError aclrtMemset(void *dst, size_t maxCount, int32_t value, size_t count, AICORE_SIM_HERE)
{
    if (count > maxCount || !aicore_sim::fits(here, dst, count)) {
        return ACL_ERROR_INVALID_PARAM;
    }
    return memset(dst, value, count), ACL_SUCCESS;
}

inline float aclFloat16ToFloat(aclFloat16 bits) { return __builtin_bit_cast(half, bits); }
inline aclFloat16 aclFloatToFloat16(float value) { return __builtin_bit_cast(aclFloat16, half(value)); }

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel

// The whole of the header aclrtlaunch_<kernel>.h, which the vendor's build generates.
#define AICORE_SIM_ACLRT_LAUNCH(kernel)                                                   \
    template <class... A>                                                                 \
    uint32_t aclrtlaunch_##kernel(uint32_t blocks, aclrtStream, const A &...arguments)    \
    {                                                                                     \
        return aicore_sim::call({}, "host.launch_entry", #kernel, blocks, arguments...), 0; \
    }
