// What a Matmul is told at compile time: its operands' types, its configuration and a constant tiling.
// Kernels initialise these structs by position, so the fields are in the documented order.
#pragma once

#include "kernel_operator.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

// A bit for each Iterate call that the kernel may make.
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};

struct MatmulConfig {
    bool doNorm = false;
    bool doBasicBlock = false;
    bool doMultiDataLoad = false;
    uint32_t basicM = 0, basicN = 0, basicK = 0;
    bool intrinsicsCheck = false;
    bool isNBatch = false;
    bool enVecND2NZ = false;
    bool doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0;
    uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
    uint32_t stepM = 0, stepN = 0;
    uint32_t baseMN = 0, singleCoreMN = 0;
    bool enUnitFlag = true;
    bool isPerTensor = false;
    bool hasAntiQuantOffset = false;
    bool doIBShareNorm = false;
    bool doSpecialMDL = false;
    bool enableInit = true;
    BatchMode batchMode = BatchMode::NONE;
    bool enableEnd = true;
    bool enableGetTensorC = true;
    bool enableSetOrgShape = true;
    bool enableSetBias = true;
    bool enableSetTail = true;
    bool enableQuantVector = true;
    bool enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true;
    bool enableUBReuse = true;
    bool enableL1CacheUB = false;
    bool intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableDoubleCache = false;
    bool isBiasBatch = true;
    bool enableStaticPadZeros = false;
    bool isPartialOutput = false;
    bool enableMixDualMaster = false;
    bool isA2B2Shared = false;
    bool isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false;
    bool isCO1Shared = false;
    uint32_t sharedCO1BufferSize = 64 * 1024;
    BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false;
    bool enableRelu = false;
};

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                       bool isVecND2NZ = false,
                                       BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                       bool isMsgReuse = true, IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                                       bool enUnitFlag = true, bool enableMixDualMaster = false,
                                       BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH)
{
    return {.doNorm = true, .intrinsicsCheck = intrinsicsLimit, .isNBatch = batchLoop,
            .enVecND2NZ = isVecND2NZ, .enUnitFlag = enUnitFlag, .batchMode = bmmMode,
            .enableReuse = isMsgReuse, .iterateOrder = iterateOrder, .scheduleType = scheduleType,
            .enableMixDualMaster = enableMixDualMaster, .bmmOutMode = bmmOutMode};
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                    uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                    bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool isMsgReuse = true, bool enableUBReuse = true,
                                    bool enableL1CacheUB = false, bool enableMixDualMaster = false,
                                    bool enableKdimReorderLoad = false)
{
    return {.doMultiDataLoad = true, .intrinsicsCheck = intrinsicsLimit, .isNBatch = batchLoop,
            .enVecND2NZ = isVecND2NZ, .doMTE2Preload = doMTE2Preload, .enUnitFlag = enUnitFlag,
            .isPerTensor = isPerTensor, .hasAntiQuantOffset = hasAntiQuantOffset, .enableReuse = isMsgReuse,
            .enableUBReuse = enableUBReuse, .enableL1CacheUB = enableL1CacheUB,
            .enableMixDualMaster = enableMixDualMaster, .enableKdimReorderLoad = enableKdimReorderLoad};
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                           uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                           bool isPerTensor = false, bool hasAntiQuantOffset = false)
{
    return {.intrinsicsCheck = intrinsicsLimit, .isNBatch = batchLoop, .enVecND2NZ = isVecND2NZ,
            .doMTE2Preload = doMTE2Preload, .enUnitFlag = false, .isPerTensor = isPerTensor,
            .hasAntiQuantOffset = hasAntiQuantOffset, .doSpecialMDL = true};
}

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK,
                                      bool intrinsicsLimit = false, bool batchLoop = false,
                                      BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1)
{
    return {.doBasicBlock = true, .basicM = basicM, .basicN = basicN, .basicK = basicK,
            .intrinsicsCheck = intrinsicsLimit, .isNBatch = batchLoop, .enUnitFlag = false,
            .batchMode = bmmMode};
}

constexpr MatmulConfig GetSpecialBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK,
                                             uint32_t singleCoreM, uint32_t singleCoreN, uint32_t singleCoreK,
                                             uint32_t stepM, uint32_t stepN, bool intrinsicsLimit = false,
                                             bool batchLoop = false,
                                             BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1)
{
    return {.basicM = basicM, .basicN = basicN, .basicK = basicK, .intrinsicsCheck = intrinsicsLimit,
            .isNBatch = batchLoop, .doSpecialBasicBlock = true, .singleCoreM = singleCoreM,
            .singleCoreN = singleCoreN, .singleCoreK = singleCoreK, .stepM = stepM, .stepN = stepN,
            .baseMN = basicM * basicN, .singleCoreMN = singleCoreM * singleCoreN, .enUnitFlag = false,
            .batchMode = bmmMode};
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                            bool isVecND2NZ = false,
                                            BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool isDoubleCache = false, bool enUnitFlag = true)
{
    return {.intrinsicsCheck = intrinsicsLimit, .isNBatch = batchLoop, .enVecND2NZ = isVecND2NZ,
            .enUnitFlag = enUnitFlag, .doIBShareNorm = true, .batchMode = bmmMode,
            .enableDoubleCache = isDoubleCache};
}

constexpr MatmulConfig CFG_NORM = GetNormalConfig();
constexpr MatmulConfig CFG_MDL = GetMDLConfig();
constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();
constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

// The groups of settings that GetMMConfig takes, in any order.
struct MatmulShapeParams {
    uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
    uint32_t basicM = 0, basicN = 0, basicK = 0;

    constexpr void aicore_sim_set(MatmulConfig &config) const
    {
        config.singleCoreM = singleCoreM, config.singleCoreN = singleCoreN, config.singleCoreK = singleCoreK;
        config.basicM = basicM, config.basicN = basicN, config.basicK = basicK;
    }
};

struct MatmulQuantParams {
    bool isPerTensor = false;
    bool hasAntiQuantOffset = false;

    constexpr void aicore_sim_set(MatmulConfig &config) const
    {
        config.isPerTensor = isPerTensor;
        config.hasAntiQuantOffset = hasAntiQuantOffset;
    }
};

struct MatmulBatchParams {
    bool isNBatch = false;
    BatchMode batchMode = BatchMode::NONE;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;

    constexpr void aicore_sim_set(MatmulConfig &config) const
    {
        config.isNBatch = isNBatch;
        config.batchMode = batchMode;
        config.isBiasBatch = isBiasBatch;
        config.bmmOutMode = bmmOutMode;
    }
};

struct MatmulFuncParams {
    bool intrinsicsLimit = false;
    bool enVecND2NZ = false;
    bool enableDoubleCache = false;
    bool enableL1CacheUB = false;
    uint32_t doMTE2Preload = 0;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableReuse = true;
    bool enableUBReuse = true;
    bool isPartialOutput = false;
    bool isA2B2Shared = false;
    bool isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false;
    bool enableL1BankConflictOptimise = false;

    constexpr void aicore_sim_set(MatmulConfig &config) const
    {
        config.intrinsicsCheck = intrinsicsLimit;
        config.enVecND2NZ = enVecND2NZ;
        config.enableDoubleCache = enableDoubleCache;
        config.enableL1CacheUB = enableL1CacheUB;
        config.doMTE2Preload = doMTE2Preload;
        config.iterateOrder = iterateOrder;
        config.scheduleType = scheduleType;
        config.enableReuse = enableReuse;
        config.enableUBReuse = enableUBReuse;
        config.isPartialOutput = isPartialOutput;
        config.isA2B2Shared = isA2B2Shared;
        config.isEnableChannelSplit = isEnableChannelSplit;
        config.enableKdimReorderLoad = enableKdimReorderLoad;
        config.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    }
};

template <MatmulConfigMode mode, class... Groups>
constexpr MatmulConfig GetMMConfig(const Groups &...groups)
{
    constexpr MatmulConfig by_mode[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig config = by_mode[static_cast<int>(mode)];
    (groups.aicore_sim_set(config), ...);
    return config;
}

// A field that is -1 is not constant, and comes from the TCubeTiling at run time.
struct MatmulApiStaticTiling {
    int32_t usedCoreNum = -1, M = -1, N = -1, Ka = -1, Kb = -1;
    int32_t singleCoreM = -1, singleCoreN = -1, singleCoreK = -1, baseM = -1, baseN = -1, baseK = -1;
    int32_t depthA1 = -1, depthB1 = -1, stepM = -1, stepN = -1;
    int32_t isBias = -1, transLength = -1, iterateOrder = -1;
    int32_t shareMode = -1, shareL1Size = -1, shareL0CSize = -1, shareUbSize = -1;
    int32_t batchM = -1, batchN = -1, singleBatchM = -1, singleBatchN = -1;
    int32_t stepKa = -1, stepKb = -1, depthAL1CacheUB = -1, depthBL1CacheUB = -1;
    int32_t dbL0A = -1, dbL0B = -1, dbL0C = -1;
    int32_t ALayoutInfoB = -1, ALayoutInfoS = -1, ALayoutInfoN = -1, ALayoutInfoG = -1, ALayoutInfoD = -1;
    int32_t BLayoutInfoB = -1, BLayoutInfoS = -1, BLayoutInfoN = -1, BLayoutInfoG = -1, BLayoutInfoD = -1;
    int32_t CLayoutInfoB = -1, CLayoutInfoS1 = -1, CLayoutInfoN = -1, CLayoutInfoG = -1, CLayoutInfoS2 = -1;
    int32_t BatchNum = -1, mxTypePara = -1;
    MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {

using ::BatchMode, ::BatchOutMode, ::CubeFormat, ::IterateMode, ::IterateOrder, ::LayoutMode, ::ScheduleType;
using ::CFG_IBSHARE_NORM, ::CFG_MDL, ::CFG_NORM, ::MM_CFG_BB;
using ::GetBasicConfig, ::GetIBShareNormConfig, ::GetMDLConfig, ::GetMMConfig, ::GetNormalConfig;
using ::GetSpecialBasicConfig, ::GetSpecialMDLConfig;
using ::MatmulApiStaticTiling, ::MatmulConfig, ::MatmulConfigMode;
using ::MatmulBatchParams, ::MatmulFuncParams, ::MatmulQuantParams, ::MatmulShapeParams;

template <TPosition position, CubeFormat form, class Element, bool transposed = false,
          LayoutMode order = LayoutMode::NONE, bool shared = false, TPosition source = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = position, srcPos = source;
    static constexpr CubeFormat format = form;
    static constexpr LayoutMode layout = order;
    static constexpr bool isTrans = transposed, ibShare = shared;
};

}  // namespace AscendC

namespace aicore_sim {

template <class Operand>
constexpr int32_t matrix_bytes(int32_t rows, int32_t columns)
{
    using T = typename Operand::T;
    return std::is_same_v<T, AscendC::int4b_t> ? rows * columns / 2 : rows * columns * sizeof(T);
}

// The most base blocks along K that `room` bytes hold twice over, or all of K if it fits once.
constexpr void fill_l1(int32_t &step, int32_t &depth, int32_t room, int32_t block, int32_t blocks_in_k)
{
    int32_t held = room / block;
    step = blocks_in_k && blocks_in_k <= held ? blocks_in_k : held > 1 ? held / 2 : 1;
    depth = 2 * step <= held ? 2 * step : step;
}

}  // namespace aicore_sim

namespace AscendC {

// A and B have the same number of base blocks in L1, so that their loads keep in step.
template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig &config, int32_t l1Size = 512 * 1024)
{
    using aicore_sim::matrix_bytes;
    MatmulApiStaticTiling tiling{.cfg = config};
    if (!config.basicM || !config.basicN || !config.basicK) {
        return tiling;
    }
    int32_t m = tiling.baseM = config.basicM, n = tiling.baseN = config.basicN, k = tiling.baseK = config.basicK;
    if (config.singleCoreM && config.singleCoreN && config.singleCoreK) {
        tiling.singleCoreM = config.singleCoreM;
        tiling.singleCoreN = config.singleCoreN;
        tiling.singleCoreK = config.singleCoreK;
    }
    int32_t a = matrix_bytes<A>(m, k), b = matrix_bytes<B>(k, n);
    int32_t bias = config.enableSetBias ? matrix_bytes<Bias>(1, n) : 0;
    int32_t scales = config.enableQuantVector && sizeof(typename A::T) == 1 ? n * sizeof(uint64_t) : 0;
    aicore_sim::fill_l1(tiling.stepKa, tiling.depthA1, l1Size - bias - scales, a + b,
                        (config.singleCoreK + k - 1) / k);
    tiling.stepKb = tiling.stepKa;
    tiling.depthB1 = tiling.depthA1;
    tiling.stepM = tiling.stepN = 1;
    tiling.dbL0A = 2 * a <= TOTAL_L0A_SIZE ? 2 : 1;
    tiling.dbL0B = 2 * b <= TOTAL_L0B_SIZE ? 2 : 1;
    tiling.dbL0C = 2 * m * n * sizeof(float) <= TOTAL_L0C_SIZE ? 2 : 1;
    tiling.isBias = config.enableSetBias;
    tiling.iterateOrder = config.iterateOrder == IterateOrder::ORDER_N;
    return tiling;
}

// The library's own arithmetic, which kernels borrow. It yields to a function of the kernel's.
template <class T, class U, class... Rest>
constexpr aicore_sim::Common<T, U, Rest...> CeilDiv(T a, U b, Rest...) { return b ? (a + b - 1) / b : 0; }
template <class T, class... Rest>
constexpr aicore_sim::Number<T, Rest...> Ceil(T a, T b, Rest...) { return CeilDiv(a, b); }
template <class T, class U, class... Rest>
constexpr aicore_sim::Common<T, U, Rest...> CeilAlign(T a, U b, Rest...) { return CeilDiv(a, b) * b; }
template <class T, class U, class... Rest>
constexpr aicore_sim::Common<T, U, Rest...> Align(T a, U b, Rest...) { return CeilAlign(a, b); }

}  // namespace AscendC

namespace matmul {
using namespace AscendC;
}
