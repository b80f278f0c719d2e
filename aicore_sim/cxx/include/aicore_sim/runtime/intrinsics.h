// The compiler's intrinsics, and the few calls that are worked out in C++ alone.
#pragma once

#include "aicore_sim/generated/calls.h"

inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return aicore_sim::call<int64_t>({}, "get_block_num"); }

inline int64_t get_subblockid() { return aicore_sim::call<int64_t>({}, "get_sub_block_idx"); }
inline int64_t get_subblockdim() { return aicore_sim::call<int64_t>({}, "get_sub_block_num"); }

constexpr uint64_t sbitset0(uint64_t bits, int index) { return bits & ~(uint64_t{1} << index); }
constexpr uint64_t sbitset1(uint64_t bits, int index) { return bits | uint64_t{1} << index; }
inline int64_t get_ctrl(AICORE_SIM_HERE) { return AscendC::GetCtrlSpr<0, 63>(here); }
inline void set_ctrl(uint64_t bits, AICORE_SIM_HERE) { AscendC::SetCtrlSpr<0, 63>(bits, here); }

inline void set_atomic_none(AICORE_SIM_HERE) { AscendC::SetAtomicNone(here); }
inline void set_mask_count(AICORE_SIM_HERE) { AscendC::SetMaskCount(here); }
inline void set_mask_norm(AICORE_SIM_HERE) { AscendC::SetMaskNorm(here); }
inline void set_vector_mask(uint64_t high, uint64_t low, AICORE_SIM_HERE)
{
    aicore_sim::call(here, "set_vector_mask", high, low);
}

inline int64_t get_rsvd_cnt(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "get_gather_mask_remain_count");
}

inline int64_t get_acc_val(AICORE_SIM_HERE)
{
    return aicore_sim::call<int64_t>(here, "vector.totals.accumulator_bits");
}

inline GM_ADDR GetSysWorkSpacePtr(AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    return call<GM_ADDR>(here, "services.pointer", call<Object>(here, "get_sys_workspace"));
}

inline void pipe_barrier(pipe_t pipe, AICORE_SIM_HERE) { aicore_sim::call(here, "pipe_barrier", pipe); }

// These name a flag by its two pipes.
inline void set_flag(pipe_t source, pipe_t target, int32_t id, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    call(here, "set_flag", call<Object>(here, "services.event", source, target), id);
}

inline void wait_flag(pipe_t source, pipe_t target, int32_t id, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    call(here, "wait_flag", call<Object>(here, "services.event", source, target), id);
}

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

inline void dcci(const volatile void *address, int entire, int target = CACHELINE_ALL, AICORE_SIM_HERE)
{
    using namespace AscendC;
    GlobalTensor<uint8_t> line;
    line.SetGlobalBuffer((const uint8_t *)address, 0, here);
    aicore_sim::call(here, "data_cache_clean_and_invalid", CacheLine(entire), DcciDst(target), line);
}

namespace AscendC {

template <pipe_t src, pipe_t dst>
struct TQueSync {
    void SetFlag(TEventID id, AICORE_SIM_HERE) { set_flag(src, dst, id, here); }
    void WaitFlag(TEventID id, AICORE_SIM_HERE) { wait_flag(src, dst, id, here); }
};

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode mode>
class GroupBarrier {
public:
    GroupBarrier(GM_ADDR groupWorkspace, uint32_t arriveSize, uint32_t waitSize, AICORE_SIM_HERE)
    {
        using namespace aicore_sim;
        static_assert(mode == PipeMode::MTE3_MODE, "GroupBarrier takes only MTE3_MODE");
        handle = call<Object>(here, "GroupBarrier", address(here, groupWorkspace), arriveSize, waitSize);
    }
    void Arrive(uint32_t index, AICORE_SIM_HERE) { aicore_sim::method(here, "arrive", handle, index); }
    void Wait(uint32_t index, AICORE_SIM_HERE) { aicore_sim::method(here, "wait", handle, index); }
    uint64_t GetWorkspaceLen(AICORE_SIM_HERE)
    {
        return aicore_sim::method<uint64_t>(here, "get_workspace_len", handle);
    }

private:
    aicore_sim::Object handle;
};

enum class EngineType { AIC = AscendC::AIC, AIV = AscendC::AIV };

// Calls the function on one kind of core only.
template <EngineType engine, auto function, class... Args>
void Async(Args &&...args)
{
    if constexpr (int32_t(engine) == g_coreType) {
        function(args...);
    }
}

inline int64_t GetAccVal(AICORE_SIM_HERE) { return get_acc_val(here); }

struct AscendCUtils {
    static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
    static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    static constexpr int32_t GetC0Count(int32_t typeBytes) { return DEFAULT_C0_SIZE / typeBytes; }
    static int64_t GetRsvdCnt(AICORE_SIM_HERE) { return get_rsvd_cnt(here); }
    // 1 lets a result overflow to infinity, and 0 saturates it.
    static void SetOverflow(uint64_t mode, AICORE_SIM_HERE) { SetCtrlSpr<48, 48>(mode != 0, here); }
    template <class T = void>
    static void SetMaskCount(AICORE_SIM_HERE) { set_mask_count(here); }
    template <class T = void>
    static void SetMaskNorm(AICORE_SIM_HERE) { set_mask_norm(here); }
    static void ResetMask(AICORE_SIM_HERE) { AscendC::ResetMask(here); }
    template <class T>
    static void SetMask(int32_t lanes, AICORE_SIM_HERE) { SetVectorMask<T>(lanes, here); }
    template <class T>
    static void SetMask(uint64_t high, uint64_t low, AICORE_SIM_HERE) { set_vector_mask(high, low, here); }
};

// The flags between cores need no address here.
inline void SetSyncBaseAddr(uint64_t) {}

// These act only inside a SuperKernel, which fuses launches. Each launch here stands alone.
template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
void SetNextTaskStart() {}
template <bool FORCE = false>
void WaitPreTaskEnd() {}

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

// The kernel's own way to a tiling.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo &shape, uint32_t dataTypeSize1,
                                                 uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                 bool isUpdate = false, bool isBasicBlock = false,
                                                 bool isDataFormatNZ = false, bool isFlashOutputBrc = false)
{
    return aicore_sim::softmax_tiling(shape.srcM, shape.srcK, dataTypeSize2);
}

}  // namespace AscendC
