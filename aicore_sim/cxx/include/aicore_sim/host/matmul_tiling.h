// The Matmul tilers. Each method calls the one of the same name in asc/matmul/tilers.py.
#pragma once

#include "aicore_sim/generated/host.h"

// An enumeration whose members reach Python as their names.
#define AICORE_SIM_NAMED(name, ...)                                                                   \
    enum class name : int32_t { __VA_ARGS__ };                                                        \
    inline ::aicore_sim::Object aicore_sim_name(name member)                                          \
    {                                                                                                 \
        return ::aicore_sim::call<::aicore_sim::Object>({}, "services.tilers.enumerator", #__VA_ARGS__, \
                                                        static_cast<int32_t>(member));                \
    }

namespace matmul_tiling {

AICORE_SIM_NAMED(TPosition, GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, SPM, TSCM, MAX,
                 LCM = VECCALC, SHM = SPM)
AICORE_SIM_NAMED(CubeFormat, ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND)
AICORE_SIM_NAMED(MatrixTraverse, NOSET, FIRSTM, FIRSTN)
AICORE_SIM_NAMED(MatrixMadType, NORMAL, HF32, MXMODE)
AICORE_SIM_NAMED(DequantType, SCALAR, TENSOR)
AICORE_SIM_NAMED(ScheduleType, INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33)
#undef AICORE_SIM_NAMED

// Hosts cast a ge::DataType to this, so the numbers are the same.
#define AICORE_SIM_ROW(name, number, bits) name = number,
enum class DataType : int32_t { AICORE_SIM_DATA_TYPES(AICORE_SIM_ROW) DT_BFLOAT16, DT_MAX };
#undef AICORE_SIM_ROW

inline const char *aicore_sim_name(DataType type)
{
#define AICORE_SIM_ROW(name, number, bits) case DataType::name: return #name;
    switch (type) {
        AICORE_SIM_DATA_TYPES(AICORE_SIM_ROW)
    case DataType::DT_BFLOAT16: return "DT_BFLOAT16";
    default: return "DT_UNDEFINED";
    }
#undef AICORE_SIM_ROW
}

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct MatmulConfigParams {
    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;

    MatmulConfigParams(int32_t mmConfigType = 1, bool enableL1CacheUB = false,
                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse traverse = MatrixTraverse::NOSET, bool enVecND2NZ = false)
        : mmConfigType(mmConfigType), enableL1CacheUB(enableL1CacheUB), scheduleType(scheduleType),
          traverse(traverse), enVecND2NZ(enVecND2NZ) {}
};

// The tilers work for the run's chip, whatever platform they are given.
class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() : tiler(aicore_sim::call<aicore_sim::Object>({}, "services.tilers.new")) {}
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC &) : MatmulApiTilingBase() {}
    explicit MatmulApiTilingBase(const PlatformInfo &) : MatmulApiTilingBase() {}
    MatmulApiTilingBase(const MatmulApiTilingBase &other) { *this = other; }
    MatmulApiTilingBase &operator=(const MatmulApiTilingBase &other)
    {
        tiler = aicore_sim::call<aicore_sim::Object>({}, "services.tilers.clone", other.tiler);
        return *this;
    }
    virtual ~MatmulApiTilingBase() = default;

    int32_t SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false)
    {
        return ask("set_a_type", pos, type, dataType, isTrans);
    }
    int32_t SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false)
    {
        return ask("set_b_type", pos, type, dataType, isTrans);
    }
    int32_t SetCType(TPosition pos, CubeFormat type, DataType dataType)
    {
        return ask("set_c_type", pos, type, dataType);
    }
    int32_t SetBiasType(TPosition pos, CubeFormat type, DataType dataType)
    {
        return ask("set_bias_type", pos, type, dataType);
    }
    int32_t SetScaleAType(TPosition, CubeFormat, bool = false) { return SetMadType(MatrixMadType::MXMODE); }
    int32_t SetScaleBType(TPosition, CubeFormat, bool = true) { return SetMadType(MatrixMadType::MXMODE); }
    int32_t SetMadType(MatrixMadType madType) { return ask("set_mad_type", madType); }
    int32_t SetDequantType(DequantType dequantType) { return ask("set_dequant_type", dequantType); }
    int32_t EnableBias(bool isBiasIn = false) { return ask("enable_bias", isBiasIn); }
    int32_t SetBias(bool isBiasIn = false) { return EnableBias(isBiasIn); }
    int32_t SetSparse(bool isSparseIn = false) { return ask("set_sparse", isSparseIn); }

    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return ask("set_shape", m, n, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb = -1)
    {
        return ask("set_org_shape", m, n, ka, kb);
    }
    int32_t SetFixSplit(int32_t baseM = -1, int32_t baseN = -1, int32_t baseK = -1, AICORE_SIM_HERE)
    {
        return aicore_sim::mark(here), ask("set_fix_split", baseM, baseN, baseK);
    }
    int32_t SetSplitRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                          int32_t minN = -1, int32_t minK = -1)
    {
        return ask("set_split_range", maxM, maxN, maxK, minM, minN, minK);
    }
    int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1, int32_t btSize = -1)
    {
        return ask("set_buffer_space", l1Size, l0CSize, ubSize, btSize);
    }
    int32_t SetTraverse(MatrixTraverse traverse) { return ask("set_traverse", traverse); }
    int32_t SetDoubleBuffer(bool a, bool b, bool c, bool bias, bool transND2NZ = true, bool transNZ2ND = true)
    {
        return ask("set_double_buffer", a, b, c, bias, transND2NZ, transNZ2ND);
    }
    void SetMatmulConfigParams(int32_t mmConfigType = 1, bool enableL1CacheUB = false,
                               ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse traverse = MatrixTraverse::NOSET, bool enVecND2NZ = false)
    {
        ask<void>("set_matmul_config_params", mmConfigType, enableL1CacheUB, scheduleType, traverse, enVecND2NZ);
    }
    void SetMatmulConfigParams(const MatmulConfigParams &all)
    {
        SetMatmulConfigParams(all.mmConfigType, all.enableL1CacheUB, all.scheduleType, all.traverse,
                              all.enVecND2NZ);
    }

    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        return ask("set_a_layout", b, s, n, g, d);
    }
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        return ask("set_b_layout", b, s, n, g, d);
    }
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        return ask("set_c_layout", b, s, n, g, d);
    }
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k)
    {
        return ask("set_batch_info_for_normal", batchA, batchB, m, n, k);
    }
    int32_t SetBatchNum(int32_t batch) { return ask("set_batch_num", batch); }

    int64_t GetTiling(optiling::TCubeTiling &tiling, AICORE_SIM_HERE) { return fill(here, &tiling); }
    int64_t GetTiling(AscendC::tiling::TCubeTiling &tiling, AICORE_SIM_HERE) { return fill(here, &tiling); }
    int32_t GetBaseM() const { return ask("get_base_m"); }
    int32_t GetBaseN() const { return ask("get_base_n"); }
    int32_t GetBaseK() const { return ask("get_base_k"); }
    bool EnableL1BankConflictOptimise() { return false; }  // only the 950 has it

protected:
    template <class Result = int32_t, class... Arguments>
    Result ask(const char *name, Arguments... arguments) const
    {
        return aicore_sim::method<Result>({}, name, tiler, passed(arguments)...);
    }

private:
    aicore_sim::Object tiler;

    template <class T>
    static auto passed(T argument)
    {
        if constexpr (std::is_enum_v<T>) {
            return aicore_sim_name(argument);
        } else {
            return argument;
        }
    }
    int64_t fill(aicore_sim::Here here, void *tiling)
    {
        return aicore_sim::call<int64_t>(here, "services.tilers.fill", tiler, tiling);
    }
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t dim) { return ask("set_dim", dim); }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1)
    {
        return ask("set_single_shape", m, n, k);
    }
    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                           int32_t minN = -1, int32_t minK = -1)
    {
        return ask("set_single_range", maxM, maxN, maxK, minM, minN, minK);
    }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return ask("set_align_split", m, n, k); }
    void EnableMultiCoreSplitK(bool flag) { ask<void>("enable_multi_core_split_k", flag); }
    void SetSplitK(bool flag) { EnableMultiCoreSplitK(flag); }

    int32_t GetSingleShape(int32_t &m, int32_t &n, int32_t &k)
    {
        return aicore_sim::unpack(ask<aicore_sim::Object>("get_single_shape"), m, n, k), 0;
    }
    int32_t GetCoreNum(int32_t &dim, int32_t &mDim, int32_t &nDim)
    {
        return aicore_sim::unpack(ask<aicore_sim::Object>("get_core_num"), dim, mDim, nDim), 0;
    }
};

class BatchMatmulTiling : public MultiCoreMatmulTiling {
public:
    using MultiCoreMatmulTiling::MultiCoreMatmulTiling;

    int32_t GetCoreNum(int32_t &dim, int32_t &mDim, int32_t &nDim, int32_t &batchM, int32_t &batchN)
    {
        return aicore_sim::unpack(ask<aicore_sim::Object>("get_core_num"), dim, mDim, nDim, batchM, batchN), 0;
    }
};

}  // namespace matmul_tiling

// The bytes that a tiling uses, which the tiler has noted in its share fields.
#define AICORE_SIM_BUFFER_SIZES(name)                                                                        \
    inline int32_t name(optiling::TCubeTiling &tiling, matmul_tiling::SysTilingTempBufSize &sizes)           \
    {                                                                                                        \
        return sizes = {tiling.get_shareUbSize(), tiling.get_shareL1Size(), tiling.get_shareL0CSize()}, 0;   \
    }                                                                                                        \
    inline int32_t name##V2(AscendC::tiling::TCubeTiling &tiling, matmul_tiling::SysTilingTempBufSize &sizes) \
    {                                                                                                        \
        return sizes = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize}, 0;                     \
    }
AICORE_SIM_BUFFER_SIZES(MatmulGetTmpBufSize)
AICORE_SIM_BUFFER_SIZES(MultiCoreMatmulGetTmpBufSize)
AICORE_SIM_BUFFER_SIZES(BatchMatmulGetTmpBufSize)
#undef AICORE_SIM_BUFFER_SIZES
