// Assertions, dumps, and the marks that the vendor's profilers read.
#pragma once

#include "aicore_sim/runtime/pointers.h"
#include "aicore_sim/runtime/printing.h"

namespace aicore_sim {

template <class... A>
void assertion_failed(Here here, const char *condition, const char *format = "", const A &...values)
{
    AscendC::printf("%s:%d: the assertion `%s` fails. ", here.file, here.line, condition);
    AscendC::printf(format, values...);
    AscendC::printf("\n");
    in_kernel() ? AscendC::Trap(here) : (fflush(stdout), __builtin_abort());
}

}  // namespace aicore_sim

#define ascendc_assert(condition, ...) \
    ((condition) ? void() : ::aicore_sim::assertion_failed(::aicore_sim::Here::now(), #condition, ##__VA_ARGS__))
#ifndef assert
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif

// A source that includes <cassert> has the C library's assert, which ends here.
#ifdef __GLIBC__
extern "C" __attribute__((weak)) void __assert_fail(const char *condition, const char *file,
                                                    unsigned int line, const char *) noexcept
{
    aicore_sim::assertion_failed({file, int(line)}, condition);
    __builtin_abort();
}
#endif

#ifdef ASCENDC_TRACE_ON
#define TRACE_START(...) ::aicore_sim::call(::aicore_sim::Here::now(), "debug.trace_start")
#else
#define TRACE_START(...)
#endif
#define TRACE_STOP(...)

inline void asc_prof_start(AICORE_SIM_HERE) { AscendC::MetricsProfStart(here); }
inline void asc_prof_stop(AICORE_SIM_HERE) { AscendC::MetricsProfStop(here); }
inline void asc_time_stamp(uint32_t id, AICORE_SIM_HERE) { AscendC::PrintTimeStamp(id, here); }

template <class T>
void asc_dump_gm(T *input, uint32_t desc, uint32_t count, AICORE_SIM_HERE)
{
    AscendC::DumpTensor(aicore_sim::gm_as<T>(input, here), desc, count, here);
}

template <class T>
void asc_dump_ubuf(T *input, uint32_t desc, uint32_t count, AICORE_SIM_HERE)
{
    AscendC::DumpTensor(AICORE_SIM_UB(input), desc, count, here);
}

// L1 and L0C.
template <class T>
void asc_dump_l1buf(T *input, uint32_t desc, uint32_t count, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    if ASCEND_IS_AIC {
        auto tensor = call<AscendC::LocalTensor<T>>(here, "memory.tensor.cube_tensor_at", input, type<T>());
        AscendC::DumpTensor(tensor, desc, count, here);
    }
}

template <class T>
void asc_dump_cbuf(T *input, uint32_t desc, uint32_t count, AICORE_SIM_HERE)
{
    asc_dump_l1buf(input, desc, count, here);
}

// On a card the pointer's type tells the memories apart. Here its value does.
template <class T>
void asc_dump(T *input, uint32_t desc, uint32_t count, AICORE_SIM_HERE)
{
    if (!aicore_sim::call<bool>(here, "memory.tensor.lies_in_core", input)) {
        asc_dump_gm(input, desc, count, here);
    } else if ASCEND_IS_AIC {
        asc_dump_l1buf(input, desc, count, here);
    } else {
        asc_dump_ubuf(input, desc, count, here);
    }
}
