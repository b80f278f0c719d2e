// Matmul and MatmulImpl: typed handles on the facade's Matmul, which does the work.
#pragma once

#include "aicore_sim/runtime/matmul_config.h"
#include "aicore_sim/runtime/matmul_modules.h"

namespace AscendC {

// What a kernel's own copy of a result is told. Lengths and gaps count 32 bytes, but for ND's dstStride.
struct DataCopyOutParams {
    uint16_t cBurstNum = 0, burstLen = 0, srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0, cbufWorkspaceAddr = 0;
    int curM = 0, curN = 0;
};

template <void (*out)(const void *, const LocalTensor<int8_t> &, const void *, uint64_t, uint64_t) = nullptr,
          void (*a)(const LocalTensor<int8_t> &, const void *, int, int, int, int, uint64_t, uint64_t) = nullptr,
          decltype(a) b = nullptr>
struct MatmulCallBackFunc {
    static constexpr auto DataCopyOutPtr = out;
    static constexpr auto CopyA1Ptr = a, CopyB1Ptr = b;
};

template <TPosition position, TPosition, CubeFormat form, class T, bool transposed = false>
struct SparseMatmulType : MatmulType<position, form, T, transposed> {};

template <class T>
struct GetMmDstType {
    using Type = std::conditional_t<aicore_sim::is_real<T>, float, int32_t>;
};
template <class T>
using GetDstType = GetMmDstType<T>;

namespace Impl {

constexpr int32_t QUEUE_DEPTH = 1;

namespace Detail {

#define AICORE_SIM_POLICY(name, number)        \
    template <const auto &config, class... Types> \
    struct name : aicore_sim::Modules {        \
        static constexpr int aicore_sim_number = number; \
    };
AICORE_SIM_POLICY(MatmulPolicy, 0)
AICORE_SIM_POLICY(TrianUpperMatmulPolicy, 1)
AICORE_SIM_POLICY(TrianLowerMatmulPolicy, 2)
AICORE_SIM_POLICY(NBuffer33MatmulPolicy, 3)

}  // namespace Detail
}  // namespace Impl
}  // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(name) \
    template <const auto & = MM_CFG, typename...> class MATMUL_POLICY = AscendC::Impl::Detail::name
#define MATMUL_POLICY_TEMPLATE_OF(name) template <const auto &, typename...> class name

namespace aicore_sim {

constexpr const MatmulConfig &config_of(const MatmulConfig &config) { return config; }
constexpr const MatmulConfig &config_of(const MatmulApiStaticTiling &tiling) { return tiling.cfg; }

inline AscendC::LocalTensor<int8_t> as_bytes(const Object &tensor)
{
    return AscendC::LocalTensor<int8_t>(method<Object>({}, "reinterpret_cast", tensor, type<int8_t>()));
}

template <auto copy>
void copy_in(void *tuple)
{
    Object given = borrowed(tuple);
    auto number = [&](int at) { return from_python<uint64_t>(given.item(at)); };
    copy(as_bytes(given.item(0)), call<void *>({}, "services.pointer", given.item(1)), number(2), number(3),
         number(4), number(5), number(6), number(7));
}

template <auto copy>
void copy_out(void *tuple)
{
    Object given = borrowed(tuple);
    auto field = [&](const char *name) { return attribute<uint64_t>(given.item(2), name); };
    AscendC::DataCopyOutParams params;
    params.oriNSize = field("n_size");
    params.cBurstNum = (params.oriNSize + 15) / 16;
    params.burstLen = 2 * field("m_size");
    params.srcStride = 2 * field("src_stride") - params.burstLen;
    params.dstStride = field("dst_stride");
    params.enUnitFlag = field("unit_flag");
    params.quantScalar = field("deq_scalar");
    params.curM = from_python<int>(given.item(3));
    params.curN = from_python<int>(given.item(4));
    copy(call<void *>({}, "services.pointer", given.item(0)), as_bytes(given.item(1)), &params,
         from_python<uint64_t>(given.item(5)), from_python<uint64_t>(given.item(6)));
}

template <auto copy, bool is_out = false>
Object callback()
{
    if constexpr (std::is_same_v<std::integral_constant<decltype(copy), copy>,
                                 std::integral_constant<decltype(copy), nullptr>>) {
        return {};
    } else if constexpr (is_out) {
        return call<Object>({}, "host.callback", &copy_out<copy>);
    } else {
        return call<Object>({}, "host.callback", &copy_in<copy>);
    }
}

template <class Type>
Object operand_type()
{
    return call<Object>({}, "matmul.operand_type", Type::pos, static_cast<int>(Type::format),
                        type<typename Type::T>(), Type::isTrans, static_cast<int>(Type::layout), Type::ibShare);
}

template <bool is_impl, class A, class B, class C, class Bias, const auto &settings, class Callbacks, class Policy>
class Matmul : public Lazy<Matmul<is_impl, A, B, C, Bias, settings, Callbacks, Policy>> {
    template <class T>
    using Global = AscendC::GlobalTensor<T>;
    template <class T>
    using Local = AscendC::LocalTensor<T>;
    static constexpr bool is_constant = !std::is_same_v<std::decay_t<decltype(settings)>, MatmulConfig>;

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    using SrcT = typename A::T;
    using SrcAT = typename A::T;
    using SrcBT = typename B::T;
    using DstT = typename C::T;
    using BiasT = typename Bias::T;
    using L0cT = typename AscendC::GetMmDstType<SrcT>::Type;

    static Object aicore_sim_make()
    {
        if (replaces_a_module<Policy>) {
            not_simulated({}, "a MatmulPolicy that is built on the library's internal modules");
        }
        constexpr MatmulConfig config = config_of(settings);
        const Object types[] = {operand_type<A>(), operand_type<B>(), operand_type<C>(), operand_type<Bias>()};
        const Object callbacks[] = {callback<Callbacks::DataCopyOutPtr, true>(), callback<Callbacks::CopyA1Ptr>(),
                                    callback<Callbacks::CopyB1Ptr>()};
        return call<Object>({}, "matmul.make", is_impl, span(types, 4), span(callbacks, 3),
                            Policy::aicore_sim_number, is_constant,
                            keyword("do_multi_data_load", config.doMultiDataLoad),
                            keyword("do_special_mdl", config.doSpecialMDL),
                            keyword("en_unit_flag", config.enUnitFlag),
                            keyword("do_mte2_preload", config.doMTE2Preload),
                            keyword("intrinsics_check", config.intrinsicsCheck),
                            keyword("is_bias_batch", config.isBiasBatch),
                            keyword("is_partial_output", config.isPartialOutput),
                            keyword("is_enable_channel_split", config.isEnableChannelSplit),
                            keyword("enable_kdim_reorder_load", config.enableKdimReorderLoad),
                            keyword("enable_mix_dual_master", config.enableMixDualMaster),
                            keyword("intra_block_part_sum", config.intraBlockPartSum),
                            keyword("schedule_type", static_cast<int>(config.scheduleType)));
    }

    // The tiling that the pointer and the constants make together.
    static Object aicore_sim_tiling(const void *pointer)
    {
        Object given = pointer ? to_python(*static_cast<const TCubeTiling *>(pointer)) : Object();
        if constexpr (is_constant) {
            TCubeTiling constants;
            __builtin_memcpy(static_cast<void *>(&constants), &settings, sizeof constants);
            return call<Object>({}, "matmul.with_constants", given, constants);
        }
        return given;
    }

    void Init(const TCubeTiling *tiling, AscendC::TPipe * = nullptr, AICORE_SIM_HERE)
    {
        method(here, "init", *this, aicore_sim_tiling(tiling));
    }
    void SetOrgShape(int m, int n, int k, AICORE_SIM_HERE) { method(here, "set_org_shape", *this, m, n, k); }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0, AICORE_SIM_HERE)
    {
        method(here, "set_org_shape", *this, m, n, ka, kb, kc);
    }
    void SetTail(int m = -1, int n = -1, int k = -1, AICORE_SIM_HERE) { method(here, "set_tail", *this, m, n, k); }
    void SetSingleShape(int m, int n, int k, AICORE_SIM_HERE) { SetTail(m, n, k, here); }

    template <template <class> class Kind>
    void SetTensorA(const Tensor<Kind, SrcAT> &a, bool isTranspose = false, AICORE_SIM_HERE)
    {
        method(here, "set_tensor_a", *this, a, isTranspose);
    }
    template <template <class> class Kind>
    void SetTensorB(const Tensor<Kind, SrcBT> &b, bool isTranspose = false, AICORE_SIM_HERE)
    {
        method(here, "set_tensor_b", *this, b, isTranspose);
    }
    void SetTensorA(SrcAT scalar, AICORE_SIM_HERE) { method(here, "set_tensor_a", *this, scalar); }
    void SetTensorB(SrcBT scalar, AICORE_SIM_HERE) { method(here, "set_tensor_b", *this, scalar); }
    template <template <class> class Kind>
    void SetBias(const Tensor<Kind, BiasT> &bias, AICORE_SIM_HERE) { method(here, "set_bias", *this, bias); }
    void DisableBias(AICORE_SIM_HERE) { method(here, "disable_bias", *this); }
    void ClearBias(AICORE_SIM_HERE) { DisableBias(here); }
    void SetQuantScalar(uint64_t scale, AICORE_SIM_HERE) { method(here, "set_quant_scalar", *this, scale); }
    template <template <class> class Kind>
    void SetQuantVector(const Tensor<Kind, uint64_t> &scales, AICORE_SIM_HERE)
    {
        method(here, "set_quant_vector", *this, scales);
    }
    void SetHF32(bool enable = false, int32_t transMode = 0, AICORE_SIM_HERE)
    {
        method(here, "set_hf32", *this, enable, transMode);
    }
    void SetBatchNum(int32_t a, int32_t b, AICORE_SIM_HERE) { method(here, "set_batch_num", *this, a, b); }
    void SetUserDefInfo(uint64_t tiling, AICORE_SIM_HERE) { method(here, "set_user_def_info", *this, tiling); }
    void SetSelfDefineData(uint64_t data, AICORE_SIM_HERE) { method(here, "set_self_define_data", *this, data); }
    template <class T>
    void SetWorkspace(const Global<T> &workspace, AICORE_SIM_HERE) { method(here, "set_workspace", *this, workspace); }
    template <class T>
    void SetWorkspace(const T *address, int size, AICORE_SIM_HERE)
    {
        Global<T> workspace;
        workspace.SetGlobalBuffer(address, size, here);
        SetWorkspace(workspace, here);
    }
    template <class T>
    void SetWorkspace(const Global<T> &workspace, int, AICORE_SIM_HERE) { SetWorkspace(workspace, here); }
    // How many batches leave L0C together. Here each leaves on its own.
    void SetNBatchOutNum(int32_t) {}
    // Only chips whose Cube shares a core with Vector need this.
    template <class T>
    void SetLocalWorkspace(const Local<T> &) {}
    void SetSubBlockIdx(uint8_t index) { sub_block = index; }
    uint8_t GetSubBlockIdx() const { return sub_block; }
    void SetSparseIndex(const Global<uint8_t> &, AICORE_SIM_HERE) { not_simulated(here, "a sparse Matmul"); }
    // Kernels name these in branches for other chips.
    template <class... T>
    void SetAntiQuantScalar(const T &...) { not_simulated({}, "SetAntiQuantScalar"); }
    template <class... T>
    void SetAntiQuantVector(const T &...) { not_simulated({}, "SetAntiQuantVector"); }

    template <bool sync = true>
    bool Iterate(bool enPartialSum = false, AICORE_SIM_HERE)
    {
        return method<bool>(here, "iterate", *this, enPartialSum, sync);
    }
    template <bool sync = true, class T>
    bool Iterate(bool enPartialSum, const Local<T> &sums, AICORE_SIM_HERE)
    {
        return method<bool>(here, "iterate", *this, enPartialSum, sync, sums);
    }
    template <bool sync = true, template <class> class Kind>
    void GetTensorC(const Tensor<Kind, DstT> &c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                    AICORE_SIM_HERE)
    {
        method(here, "get_tensor_c", *this, c, enAtomic, enSequentialWrite, sync);
    }
    template <bool sync = true>
    void GetTensorC(const Global<DstT> &c, const Local<DstT> &copy, uint8_t enAtomic = 0,
                    bool enSequentialWrite = false, AICORE_SIM_HERE)
    {
        method(here, "get_tensor_c", *this, c, enAtomic, enSequentialWrite, sync, copy);
    }
    template <bool sync = true>
    Global<DstT> GetTensorC(uint8_t enAtomic = 0, bool enSequentialWrite = false, AICORE_SIM_HERE)
    {
        return method<Global<DstT>>(here, "get_tensor_c", *this, nullptr, enAtomic, enSequentialWrite, sync);
    }
    template <bool sync, bool doPad>
    void GetTensorC(const Local<DstT> &c, uint8_t enAtomic = 0, bool enSequentialWrite = false, uint32_t height = 0,
                    uint32_t width = 0, uint32_t srcGap = 0, uint32_t dstGap = 0, AICORE_SIM_HERE)
    {
        if (doPad) {
            not_simulated(here, "GetTensorC with doPad, which is deprecated,");
        }
        GetTensorC<sync>(c, enAtomic, enSequentialWrite, here);
    }
    void AsyncGetTensorC(const Local<DstT> &c, AICORE_SIM_HERE) { GetTensorC<false>(c, 0, false, here); }
    void WaitGetTensorC(AICORE_SIM_HERE) { method(here, "wait_get_tensor_c", *this); }

    template <bool sync = true, template <class> class Kind>
    void IterateAll(const Tensor<Kind, DstT> &c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                    bool waitIterateAll = false, bool fakeMsg = false, AICORE_SIM_HERE)
    {
        method(here, "iterate_all", *this, c, enAtomic, sync, enSequentialWrite, waitIterateAll, fakeMsg);
    }
    void WaitIterateAll(AICORE_SIM_HERE) { method(here, "wait_iterate_all", *this); }

    // On the Cube core the two numbers are enPartialSum and enAtomic, and otherwise the batches' sizes.
    template <bool sync = true, bool wait = false, template <class> class Kind>
    void IterateBatch(const Tensor<Kind, DstT> &c, uint32_t first, uint32_t second, bool enSequentialWrite,
                      uint32_t strideA = 0, uint32_t strideB = 0, uint32_t strideC = 0, bool enPartialSum = false,
                      uint8_t enAtomic = 0, AICORE_SIM_HERE)
    {
        if constexpr (is_impl) {
            method(here, "iterate_batch", *this, c, nullptr, nullptr, enSequentialWrite, strideA, strideB, strideC,
                   first, second);
        } else {
            method(here, "iterate_batch", *this, c, first, second, enSequentialWrite, strideA, strideB, strideC,
                   enPartialSum, enAtomic, sync, wait);
        }
    }
    template <bool sync = true, bool wait = false>
    void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                       uint32_t strideA = 0, uint32_t strideB = 0, uint32_t strideC = 0, AICORE_SIM_HERE)
    {
        method(here, "iterate_n_batch", *this, batchLoop, batchA, batchB, enSequentialWrite, strideA, strideB,
               strideC, sync, wait);
    }
    template <bool sync = true>
    Global<DstT> GetBatchTensorC(uint32_t batchA, uint32_t batchB, bool = false, AICORE_SIM_HERE)
    {
        return method<Global<DstT>>(here, "get_batch_tensor_c", *this, batchA, batchB);
    }
    template <bool sync = true>
    void GetBatchTensorC(const Local<DstT> &c, uint32_t batchA, uint32_t batchB, bool = false, AICORE_SIM_HERE)
    {
        method(here, "get_batch_tensor_c", *this, c, batchA, batchB);
    }
    template <bool sync = true, class... Arguments>
    auto GetBatchC(const Arguments &...arguments) { return GetBatchTensorC<sync>(arguments...); }
    void WaitIterateBatch(AICORE_SIM_HERE) { method(here, "wait_iterate_batch", *this); }

    void End(AICORE_SIM_HERE) { method(here, "end", *this); }

private:
    uint8_t sub_block = 0;
};

// REGIST_MATMUL_OBJ. A vector core is the server's client until this goes out of scope.
template <bool serves>
class Registration {
public:
    bool has_served;

    template <class... Arguments>
    Registration(Here here, const void *, const void *, Arguments &&...arguments)
    {
        Object list(Py_BuildValue("[]"));
        add(list, arguments...);
        has_served = call<bool>(here, "matmul.register", serves, list);
    }
    ~Registration()
    {
        if (serves) {
            call({}, "matmul.close");
        }
    }

private:
    static void add(const Object &) {}
    template <class M>
    static void add(const Object &list, M &matmul) { add(list, matmul, nullptr); }
    template <class M, class... Rest>
    static void add(const Object &list, M &matmul, const void *tiling, Rest &&...rest)
    {
        const Object pair[] = {to_python(matmul), M::aicore_sim_tiling(tiling)};
        method({}, "append", list, span(pair, 2));
        add(list, rest...);
    }
};

#ifdef ASCENDC_CUBE_ONLY
constexpr bool is_cube_only = true;
#else
constexpr bool is_cube_only = false;
#endif

}  // namespace aicore_sim

namespace AscendC {

template <class Settings>
constexpr MatmulConfig ToMatmulConfig(const Settings &settings) { return aicore_sim::config_of(settings); }

#define AICORE_SIM_MATMUL(name, is_impl)                                                             \
    template <class A, class B, class C, class Bias = C, const auto &MM_CFG = CFG_NORM,              \
              class Callbacks = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>        \
    class name : public aicore_sim::Matmul<is_impl, A, B, C, Bias, MM_CFG, Callbacks,                \
                                           MATMUL_POLICY<MM_CFG, name<A, B, C, Bias, MM_CFG>, A, B, C, Bias>> {};
AICORE_SIM_MATMUL(Matmul, aicore_sim::is_cube_only)
AICORE_SIM_MATMUL(MatmulImpl, true)

}  // namespace AscendC

#define AICORE_SIM_REGISTRATION(name, ...)                                                                  \
    ::aicore_sim::Registration<!::aicore_sim::is_cube_only> name(::aicore_sim::Here::now(), __VA_ARGS__); \
    if (name.has_served) return
#define REGIST_MATMUL_OBJ(...) AICORE_SIM_REGISTRATION(AICORE_SIM_NUMBERED(aicore_sim_matmul, __LINE__), __VA_ARGS__)
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
