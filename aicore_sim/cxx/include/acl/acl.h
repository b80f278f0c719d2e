// The ACL runtime. There is one device, which runs launches one after another, and every launch
// and copy is complete when it returns. So there is never anything to wait for.
//
// Functions that release something take no AICORE_SIM_HERE, since programs use them as deleters.
#pragma once

#include "acl/acl_types.h"

enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY,
    ACL_MEM_MALLOC_HUGE_FIRST_P2P, ACL_MEM_MALLOC_HUGE_ONLY_P2P, ACL_MEM_MALLOC_NORMAL_ONLY_P2P,
    ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x100, ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000,
};
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE, ACL_MEMCPY_DEFAULT,
};
enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };
enum aclrtStreamStatus { ACL_STREAM_STATUS_COMPLETE, ACL_STREAM_STATUS_NOT_READY };
enum aclrtEventRecordedStatus { ACL_EVENT_RECORDED_STATUS_NOT_READY, ACL_EVENT_RECORDED_STATUS_COMPLETE };
enum aclrtDevAttr {
    ACL_DEV_ATTR_AICORE_CORE_NUM = 101, ACL_DEV_ATTR_CUBE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM = 201,
    ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE = 204, ACL_DEV_ATTR_LOCAL_MEM_PER_VECTOR_CORE = 204,
    ACL_DEV_ATTR_L2_CACHE_SIZE = 302,
};

constexpr uint32_t ACL_EVENT_SYNC = 1, ACL_EVENT_CAPTURE_STREAM_PROGRESS = 2, ACL_EVENT_TIME_LINE = 8;
constexpr uint32_t ACL_STREAM_FAST_LAUNCH = 1, ACL_STREAM_FAST_SYNC = 2;
constexpr uint64_t ACL_CONTINUE_ON_FAILURE = 0, ACL_STOP_ON_FAILURE = 1;

namespace aicore_sim {

inline aclError new_handle(void **handle)
{
    static uintptr_t count;
    return *handle = reinterpret_cast<void *>(++count << 4), ACL_SUCCESS;
}

inline aclrtContext current_context = &current_context;

inline bool fits(Here here, const void *pointer, size_t count)
{
    return pointer && call<bool>(here, "services.fits", pointer, count);
}

inline aclError invalid(const char *reason)
{
    return call({}, "services.device.note_error", reason), ACL_ERROR_INVALID_PARAM;
}

}  // namespace aicore_sim

// The device and its contexts.

inline aclError aclInit(const char *) { return ACL_SUCCESS; }
inline aclError aclFinalize() { return ACL_SUCCESS; }
inline aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtResetDeviceForce(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtGetDevice(int32_t *id) { return *id = 0, ACL_SUCCESS; }
inline aclError aclrtGetDeviceCount(uint32_t *count) { return *count = 1, ACL_SUCCESS; }
inline aclError aclrtGetRunMode(aclrtRunMode *mode) { return *mode = ACL_HOST, ACL_SUCCESS; }
// The flags between cores need no address here.
inline aclError aclrtGetHardwareSyncAddr(void **address) { return *address = nullptr, ACL_SUCCESS; }
// None of the toolkit's packages is installed.
inline aclError aclsysGetVersionNum(char *package, int32_t *version) { return ACL_ERROR_INVALID_PARAM; }
inline aclError aclrtSynchronizeDevice() { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtSetOpExecuteTimeOut(uint32_t) { return ACL_SUCCESS; }
inline aclError aclrtGetLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }
inline aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }
inline aclError aclrtSetCurrentContext(aclrtContext context) { return aicore_sim::current_context = context, ACL_SUCCESS; }
inline aclError aclrtGetCurrentContext(aclrtContext *context) { return *context = aicore_sim::current_context, ACL_SUCCESS; }
inline aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }

inline aclError aclrtCreateContext(aclrtContext *context, int32_t)
{
    return aicore_sim::new_handle(context), aclrtSetCurrentContext(*context);
}

inline aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr attribute, int64_t *value, AICORE_SIM_HERE)
{
    *value = aicore_sim::call<int64_t>(here, "services.device.attribute", attribute);
    return *value < 0 ? aicore_sim::invalid("aclrtGetDeviceInfo: there is no such attribute") : ACL_SUCCESS;
}

// Streams.

inline aclError aclrtCreateStream(aclrtStream *stream) { return aicore_sim::new_handle(stream); }
inline aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t, uint32_t) { return aclrtCreateStream(stream); }
inline aclError aclrtCtxGetCurrentDefaultStream(aclrtStream *stream) { return *stream = nullptr, ACL_SUCCESS; }
inline aclError aclrtSetStreamFailureMode(aclrtStream, uint64_t) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeStream(aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t) { return ACL_SUCCESS; }
inline aclError aclrtStreamQuery(aclrtStream, aclrtStreamStatus *status) { return *status = ACL_STREAM_STATUS_COMPLETE, ACL_SUCCESS; }
inline aclError aclrtDestroyStream(aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtDestroyStreamForce(aclrtStream) { return ACL_SUCCESS; }

// Events. Recording one reads the device's clock, which each launch moves on by its task time.

inline aclError aclrtCreateEvent(aclrtEvent *event)
{
    aicore_sim::new_handle(event);
    return aicore_sim::call({}, "services.device.create_event", *event), ACL_SUCCESS;
}

inline aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t) { return aclrtCreateEvent(event); }
inline aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t) { return aclrtCreateEvent(event); }
inline aclError aclrtDestroyEvent(aclrtEvent event) { return aicore_sim::call<aclError>({}, "services.device.destroy_event", event); }
inline aclError aclrtRecordEvent(aclrtEvent event, aclrtStream) { return aicore_sim::call<aclError>({}, "services.device.record_event", event); }
inline aclError aclrtSynchronizeEvent(aclrtEvent event) { return aicore_sim::call<aclError>({}, "services.device.check_event", event); }
inline aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t) { return aclrtSynchronizeEvent(event); }
inline aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent event) { return aclrtSynchronizeEvent(event); }
inline aclError aclrtResetEvent(aclrtEvent event, aclrtStream) { return aclrtSynchronizeEvent(event); }

inline aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status)
{
    return *status = ACL_EVENT_RECORDED_STATUS_COMPLETE, aclrtSynchronizeEvent(event);
}

inline aclError aclrtEventElapsedTime(float *milliseconds, aclrtEvent start, aclrtEvent end)
{
    return aicore_sim::call<aclError>({}, "services.device.elapsed_time", milliseconds, start, end);
}

inline aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t *microseconds)
{
    return aicore_sim::call<aclError>({}, "services.device.timestamp", event, microseconds);
}

// Memory.

inline aclError aclrtMalloc(void **pointer, size_t size, aclrtMemMallocPolicy, AICORE_SIM_HERE)
{
    if (size == 0) {
        return aicore_sim::invalid("aclrtMalloc: the size is 0");
    }
    *pointer = aicore_sim::call<void *>(here, "services.malloc", size);
    return *pointer ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

inline aclError aclrtMallocAlign32(void **pointer, size_t size, aclrtMemMallocPolicy policy, AICORE_SIM_HERE)
{
    return aclrtMalloc(pointer, (size + 31) / 32 * 32, policy, here);
}

inline aclError aclrtMallocCached(void **pointer, size_t size, aclrtMemMallocPolicy policy, AICORE_SIM_HERE)
{
    return aclrtMalloc(pointer, size, policy, here);
}

inline aclError aclrtFree(void *pointer)
{
    bool freed = aicore_sim::call<bool>({}, "services.free", pointer);
    return freed ? ACL_SUCCESS : aicore_sim::invalid("aclrtFree: the pointer is not from aclrtMalloc");
}

inline aclError aclrtMallocHost(void **pointer, size_t size)
{
    *pointer = calloc(size, 1);
    aicore_sim::call({}, "services.device.host_blocks.add", reinterpret_cast<uintptr_t>(*pointer));
    return *pointer ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

inline aclError aclrtFreeHost(void *pointer)
{
    aclError error = aicore_sim::call<aclError>({}, "services.device.free_host", reinterpret_cast<uintptr_t>(pointer));
    return free(error ? nullptr : pointer), error;
}

inline aclError aclrtMemFlush(void *, size_t) { return ACL_SUCCESS; }
inline aclError aclrtMemInvalidate(void *, size_t) { return ACL_SUCCESS; }

inline aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind,
                            AICORE_SIM_HERE)
{
    if (count && (count > destMax || !aicore_sim::fits(here, dst, count) || !aicore_sim::fits(here, src, count))) {
        return aicore_sim::invalid("aclrtMemcpy: the count is over destMax, or runs past an allocation");
    }
    return memmove(dst, src, count), ACL_SUCCESS;
}

inline aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count,
                                 aclrtMemcpyKind kind, aclrtStream, AICORE_SIM_HERE)
{
    return aclrtMemcpy(dst, destMax, src, count, kind, here);
}

inline aclError aclrtMemcpy2d(void *dst, size_t dstPitch, const void *src, size_t srcPitch, size_t width,
                              size_t height, aclrtMemcpyKind kind, AICORE_SIM_HERE)
{
    aclError error = ACL_SUCCESS;
    for (size_t row = 0; row < height && !error; ++row) {
        error = aclrtMemcpy(static_cast<char *>(dst) + row * dstPitch, dstPitch,
                            static_cast<const char *>(src) + row * srcPitch, width, kind, here);
    }
    return error;
}

inline aclError aclrtMemcpy2dAsync(void *dst, size_t dstPitch, const void *src, size_t srcPitch, size_t width,
                                   size_t height, aclrtMemcpyKind kind, aclrtStream, AICORE_SIM_HERE)
{
    return aclrtMemcpy2d(dst, dstPitch, src, srcPitch, width, height, kind, here);
}

inline aclError aclrtMemset(void *dst, size_t maxCount, int32_t value, size_t count, AICORE_SIM_HERE)
{
    if (count > maxCount || !aicore_sim::fits(here, dst, count)) {
        return aicore_sim::invalid("aclrtMemset: the count is over maxCount, or runs past an allocation");
    }
    return memset(dst, value, count), ACL_SUCCESS;
}

inline aclError aclrtMemsetAsync(void *dst, size_t maxCount, int32_t value, size_t count, aclrtStream,
                                 AICORE_SIM_HERE)
{
    return aclrtMemset(dst, maxCount, value, count, here);
}

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel

// The whole of the header aclrtlaunch_<kernel>.h, which the vendor's build generates.
#define AICORE_SIM_ACLRT_LAUNCH(kernel)                                                   \
    template <class... A>                                                                 \
    uint32_t aclrtlaunch_##kernel(uint32_t blocks, aclrtStream, const A &...arguments)    \
    {                                                                                     \
        return aicore_sim::call({}, "host.launch_entry", #kernel, blocks, arguments...), 0; \
    }
