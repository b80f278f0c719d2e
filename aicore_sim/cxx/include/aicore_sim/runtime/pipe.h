// TPipe, and the queues, buffers and pools that it serves.
#pragma once

#include "aicore_sim/generated/structs.h"

namespace aicore_sim {

// A queue, buffer or pool. The facade's object is made on first use, since the C++ one may be a
// member or a global that exists before its kernel runs, or that the kernel never uses.
template <class Self>
class Lazy {
public:
    Object aicore_sim_object() const
    {
        if (!handle) {
            handle = Self::aicore_sim_make();
        }
        return handle;
    }

private:
    mutable Object handle;
};

// A queue or a TBuf, which a pool of the kernel's own may give its buffers one by one.
template <class Self>
class Owner : public Lazy<Self> {
public:
    void InitStartBufHandle(AscendC::TBufHandle, uint8_t num, uint32_t) { buffers = num; }
    template <class Pool>
    void InitBufHandle(Pool *pool, uint32_t index, AscendC::TBufHandle, uint32_t address, uint32_t len,
                       AICORE_SIM_HERE)
    {
        method(here, "init_buf_handle", *pool, *this, buffers, index, address, len);
    }

private:
    uint8_t buffers = 0;
};

// What TPipe and TBufPool have in common.
template <class Self>
class Allocator {
public:
    template <class Queue>
    bool InitBuffer(Queue &que, int64_t num, int64_t len, AICORE_SIM_HERE)
    {
        static_assert(Queue::aicore_sim_is_queue, "InitBuffer takes only a length for a TBuf");
        return method<bool>(here, "init_buffer", self(), que, num, len);
    }
    template <class Buffer>
    bool InitBuffer(Buffer &buf, int64_t len, AICORE_SIM_HERE)
    {
        static_assert(!Buffer::aicore_sim_is_queue, "InitBuffer needs a queue's number of buffers");
        len = len < 0 ? call<int64_t>(here, "services.rest_of_ub", len) : len;
        return method<bool>(here, "init_buffer", self(), buf, len);
    }
    // Each tuple is the address and the length of one buffer.
    template <class Queue, class U, class V, class... More>
    bool InitBuffer(Queue &que, const std::tuple<U, V> &first, const More &...more)
    {
        const Object extents[] = {python_tuple(first), python_tuple(more)...};
        return method<bool>({}, "init_buffer", self(), que, span(extents, 1 + sizeof...(More)));
    }
    template <class Pool>
    bool InitBufPool(Pool &pool, int64_t len, AICORE_SIM_HERE)
    {
        return method<bool>(here, "init_buf_pool", self(), pool, len);
    }
    template <class Pool, class Shared>
    bool InitBufPool(Pool &pool, int64_t len, Shared &shareBuf, AICORE_SIM_HERE)
    {
        return method<bool>(here, "init_buf_pool", self(), pool, len, shareBuf);
    }
    void Reset(AICORE_SIM_HERE) { method(here, "reset", self()); }

private:
    const Self &self() const { return static_cast<const Self &>(*this); }
};

// The two ends of the TQue at a position.
constexpr AscendC::TPosition queue_source(AscendC::TPosition position)
{
    using P = AscendC::TPosition;
    switch (position) {
    case P::VECIN: case P::A1: case P::B1: case P::C1: case P::TSCM: return P::GM;
    case P::A2: return P::A1;
    case P::B2: return P::B1;
    case P::C2: case P::C2PIPE2GM: return P::C1;
    default: return position;
    }
}

constexpr AscendC::TPosition queue_target(AscendC::TPosition position)
{
    using P = AscendC::TPosition;
    return position == P::VECOUT || position == P::CO1 ? P::GM : position;
}

}  // namespace aicore_sim

namespace AscendC {

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind : public aicore_sim::Owner<TQueBind<src, dst, depth, mask>> {
public:
    static constexpr bool aicore_sim_is_queue = true;
    static aicore_sim::Object aicore_sim_make()
    {
        using namespace aicore_sim;
        return call<Object>({}, "TQueBind", src, dst, depth);
    }

    template <class T>
    LocalTensor<T> AllocTensor(AICORE_SIM_HERE)
    {
        static_assert(depth != 0, "at depth 0, AllocTensor takes the tensor to bind");
        return aicore_sim::method<LocalTensor<T>>(here, "alloc_tensor", *this, aicore_sim::type<T>());
    }
    template <class T>
    void AllocTensor(LocalTensor<T> &tensor, AICORE_SIM_HERE)
    {
        static_assert(depth == 0, "AllocTensor takes the tensor only at depth 0; use the one that it returns");
        tensor = aicore_sim::method<LocalTensor<T>>(here, "alloc_tensor", *this, aicore_sim::type<T>());
    }
    template <class T>
    bool EnQue(const LocalTensor<T> &tensor, AICORE_SIM_HERE)
    {
        return aicore_sim::method<bool>(here, "enque", *this, tensor);
    }
    template <TPosition from, TPosition to, class T>
    bool EnQue(const LocalTensor<T> &tensor, AICORE_SIM_HERE)
    {
        return aicore_sim::method<bool>(here, "enque", *this, tensor, from, to);
    }
    template <class T>
    LocalTensor<T> DeQue(AICORE_SIM_HERE)
    {
        static_assert(depth != 0, "at depth 0, DeQue takes the tensor");
        return aicore_sim::method<LocalTensor<T>>(here, "deque", *this, aicore_sim::type<T>());
    }
    template <class T>
    void DeQue(LocalTensor<T> &tensor, AICORE_SIM_HERE)
    {
        using namespace aicore_sim;
        tensor =
            method<LocalTensor<T>>(here, "deque", *this, depth ? type<T>() : tensor.aicore_sim_changed());
    }
    // This gives a handle without a type, which kernels drop: they still have the tensor.
    template <class... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
    TBufHandle DeQue(AICORE_SIM_HERE) { return DeQue<uint8_t>(here).GetBufferHandle(); }
    template <TPosition from, TPosition to, class T>
    LocalTensor<T> DeQue(AICORE_SIM_HERE)
    {
        return aicore_sim::method<LocalTensor<T>>(here, "deque", *this, aicore_sim::type<T>(), from, to);
    }
    template <class T>
    void FreeTensor(const LocalTensor<T> &tensor, AICORE_SIM_HERE)
    {
        aicore_sim::method(here, "free_tensor", *this, tensor);
    }
    void FreeAllEvent(AICORE_SIM_HERE) { aicore_sim::method(here, "free_all_event", *this); }
    bool HasIdleBuffer(AICORE_SIM_HERE) { return aicore_sim::method<bool>(here, "has_idle_buffer", *this); }
    bool HasTensorInQue(AICORE_SIM_HERE)
    {
        return aicore_sim::method<bool>(here, "has_tensor_in_que", *this);
    }
    bool VacantInQue(AICORE_SIM_HERE) { return aicore_sim::method<bool>(here, "vacant_in_que", *this); }
    int32_t GetTensorCountInQue(AICORE_SIM_HERE)
    {
        return aicore_sim::method<int32_t>(here, "get_tensor_count_in_que", *this);
    }
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<aicore_sim::queue_source(pos), aicore_sim::queue_target(pos), depth, mask> {};

template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;

template <TPosition pos = TPosition::VECCALC>
class TBuf : public aicore_sim::Owner<TBuf<pos>> {
public:
    static constexpr bool aicore_sim_is_queue = false;
    static aicore_sim::Object aicore_sim_make()
    {
        return aicore_sim::call<aicore_sim::Object>({}, "TBuf", pos);
    }

    template <class T>
    LocalTensor<T> Get(AICORE_SIM_HERE)
    {
        return aicore_sim::method<LocalTensor<T>>(here, "get", *this, aicore_sim::type<T>());
    }
    template <class T>
    LocalTensor<T> Get(uint32_t len, AICORE_SIM_HERE)
    {
        return aicore_sim::method<LocalTensor<T>>(here, "get", *this, aicore_sim::type<T>(), len);
    }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset, AICORE_SIM_HERE)
    {
        using namespace aicore_sim;
        return method<LocalTensor<T>>(here, "get_with_offset", *this, size, bufOffset, type<T>());
    }
    TBuffAddr GetBufferAddr(TBufHandle, AICORE_SIM_HERE) { return {0, 0, 0, Get<uint8_t>(here).aicore_sim_object()}; }
    // On the card a TBuf inherits these from the queues, and they synchronise nothing.
    template <class T>
    LocalTensor<T> AllocTensor(AICORE_SIM_HERE) { return Get<T>(here); }
    template <class T>
    void FreeTensor(const LocalTensor<T> &) {}
};

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool : public aicore_sim::Lazy<TBufPool<pos, bufIDSize>>,
                 public aicore_sim::Allocator<TBufPool<pos, bufIDSize>> {
public:
    static aicore_sim::Object aicore_sim_make()
    {
        return aicore_sim::call<aicore_sim::Object>({}, "TBufPool", pos, bufIDSize);
    }
};

class TPipe : public aicore_sim::Allocator<TPipe> {
public:
    TPipe(AICORE_SIM_HERE) : made(here), handle(aicore_sim::call<aicore_sim::Object>(here, "TPipe")) {}
    TPipe(const TPipe &other) : made{}, handle(other.handle) {}
    ~TPipe()
    {
        if (made.file) {
            Destroy(made);
        }
    }
    aicore_sim::Object aicore_sim_object() const
    {
        return handle ? handle : aicore_sim::call<aicore_sim::Object>({}, "get_tpipe_ptr");
    }
    // Stands for whichever pipe the running core has.
    static TPipe *aicore_sim_current()
    {
        static TPipe any(nullptr);
        return &any;
    }

    void Init(AICORE_SIM_HERE) { aicore_sim::method(here, "init", *this); }
    void Destroy(AICORE_SIM_HERE) { aicore_sim::method(here, "destroy", *this); }
    void DestroyWithoutPipeAll(AICORE_SIM_HERE) { aicore_sim::method(here, "destroy_without_pipe_all", *this); }
    template <class T>
    void InitSpmBuffer(const GlobalTensor<T> &workspace, int32_t bufferSize, AICORE_SIM_HERE)
    {
        aicore_sim::method(here, "init_spm_buffer", *this, workspace, bufferSize);
    }
    // A size is a count of elements, or a DataCopyParams.
    template <class T, class Size = DataCopyParams>
    void WriteSpmBuffer(const LocalTensor<T> &tensor, const Size &size, int32_t offset = 0, AICORE_SIM_HERE)
    {
        aicore_sim::method(here, "write_spm_buffer", *this, tensor, size, offset);
    }
    template <class T, class Size = DataCopyParams>
    void ReadSpmBuffer(const LocalTensor<T> &tensor, const Size &size, int32_t offset = 0, AICORE_SIM_HERE)
    {
        aicore_sim::method(here, "read_spm_buffer", *this, tensor, size, offset);
    }
    template <HardEvent evt>
    TEventID AllocEventID(AICORE_SIM_HERE)
    {
        return aicore_sim::method<TEventID>(here, "alloc_event_id", *this, evt);
    }
    template <HardEvent evt>
    void ReleaseEventID(int32_t id, AICORE_SIM_HERE)
    {
        aicore_sim::method(here, "release_event_id", *this, id, evt);
    }
    TEventID FetchEventID(HardEvent evt, AICORE_SIM_HERE)
    {
        return aicore_sim::method<TEventID>(here, "fetch_event_id", *this, evt);
    }
    template <HardEvent evt>
    TEventID FetchEventID(AICORE_SIM_HERE) { return FetchEventID(evt, here); }

private:
    explicit TPipe(decltype(nullptr)) : made{} {}

    aicore_sim::Here made;
    aicore_sim::Object handle;
};

template <Hardware hard = Hardware::UB>
class LocalMemAllocator : public aicore_sim::Lazy<LocalMemAllocator<hard>> {
public:
    static aicore_sim::Object aicore_sim_make()
    {
        return aicore_sim::call<aicore_sim::Object>({}, "LocalMemAllocator", hard);
    }

    template <TPosition pos, class T>
    LocalTensor<T> Alloc(int64_t tileSize, AICORE_SIM_HERE)
    {
        return aicore_sim::method<LocalTensor<T>>(here, "alloc", *this, pos, aicore_sim::type<T>(), tileSize);
    }
    template <TPosition pos, class T, uint32_t tileSize>
    LocalTensor<T> Alloc(AICORE_SIM_HERE) { return Alloc<pos, T>(tileSize, here); }
    template <class T>
    LocalTensor<T> Alloc(int64_t tileSize, AICORE_SIM_HERE)
    {
        return Alloc<position, T>(tileSize, here);
    }
    template <class T, uint32_t tileSize>
    LocalTensor<T> Alloc(AICORE_SIM_HERE) { return Alloc<position, T>(tileSize, here); }
    template <class Trait>
    LocalTensor<Trait> Alloc(AICORE_SIM_HERE)
    {
        return Alloc<Trait::tPos, Trait>(aicore_sim::volume(Trait().GetLayout().GetShape()), here);
    }
    uint32_t GetCurAddr(AICORE_SIM_HERE) const
    {
        return aicore_sim::method<uint32_t>(here, "get_cur_addr", *this);
    }

private:
    static constexpr TPosition position = hard == Hardware::L1       ? TPosition::A1
                                          : hard == Hardware::L0A    ? TPosition::A2
                                          : hard == Hardware::L0B    ? TPosition::B2
                                          : hard == Hardware::L0C    ? TPosition::CO1
                                          : hard == Hardware::BIAS   ? TPosition::C2
                                          : hard == Hardware::FIXBUF ? TPosition::C2PIPE2GM
                                                                     : TPosition::VECCALC;
};

template <class T, TPosition pos>
bool PopStackBuffer(LocalTensor<T> &popLocal, AICORE_SIM_HERE)
{
    using namespace aicore_sim;
    popLocal = call<LocalTensor<T>>(here, "pop_stack_buffer", type<T>(), pos);
    return true;
}

}  // namespace AscendC

// The members of a pool that a kernel defines, and whose InitBuffer it writes itself.
#define EXTERN_IMPL_BUFPOOL(Pool, position, bufIDSize)                                                         \
private:                                                                                                       \
    ::AscendC::TBufPool<position, bufIDSize> aicore_sim_pool;                                                  \
    uint8_t aicore_sim_handles[bufIDSize] = {}, aicore_sim_used = 0;                                           \
                                                                                                               \
public:                                                                                                        \
    ::aicore_sim::Object aicore_sim_object() const { return aicore_sim_pool.aicore_sim_object(); }             \
    __aicore__ void Init() { aicore_sim_used = 0; }                                                            \
    __aicore__ void Reset(AICORE_SIM_HERE) { aicore_sim_pool.Reset(here), Init(); }                            \
    __aicore__ ::AscendC::TBufHandle GetBufHandle(uint8_t offset) { return aicore_sim_handles + offset; }      \
    __aicore__ uint32_t GetCurAddr() { return ::aicore_sim::method<uint32_t>({}, "get_cur_addr", *this); }     \
    __aicore__ void SetCurAddr(uint32_t address) { ::aicore_sim::method({}, "set_cur_addr", *this, address); } \
    __aicore__ uint8_t GetCurBufSize() { return aicore_sim_used; }                                             \
    __aicore__ void SetCurBufSize(uint8_t count) { aicore_sim_used = count; }

inline AscendC::TPipe *GetTPipePtr() { return AscendC::TPipe::aicore_sim_current(); }

namespace AscendC {
using ::GetTPipePtr;
}
