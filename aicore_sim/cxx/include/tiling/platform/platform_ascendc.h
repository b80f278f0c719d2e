// What tiling code can ask about the chip that is simulated.
#pragma once

#include "aicore_sim/runtime/bridge.h"
#include "platform/soc_spec.h"

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND910_93,
    ASCEND910_95,
    ASCEND910E,
    ASCEND950,
    ASCEND910_55,
    AS31XM1,
    ASCEND031,
    ASCEND035,
    ASCEND310,
    ASCEND610,
    ASCEND610Lite,
    BS9SX1A,
    BS9SX2A,
    MC61AM21A,
    MC62CM12A,
    KIRINX90,
    KIRIN9030,
    RESERVED_VERSION = 99999,
};

}  // namespace platform_ascendc

namespace aicore_sim {

inline uint64_t platform_number(const char *section, const char *key)
{
    return call<uint64_t>({}, "services.platform.number", section, key);
}

inline uint64_t memory_size(platform_ascendc::CoreMemType type, uint32_t reserved = 0)
{
    return call<uint64_t>({}, "services.tiling.memory_size", type, reserved);
}

}  // namespace aicore_sim

namespace platform_ascendc {

class PlatformAscendC {
public:
    PlatformAscendC(fe::PlatFormInfos *) {}

    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAiv() const { return aicore_sim::platform_number("SoCInfo", "vector_core_cnt"); }
    uint32_t GetCoreNumAic() const { return aicore_sim::platform_number("SoCInfo", "cube_core_cnt"); }
    uint32_t GetCoreNumVector() const { return 0; }
    SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }  // A3 parts answer this too
    NpuArch GetCurNpuArch() const { return NpuArch(aicore_sim::platform_number("version", "NpuArch")); }
    uint32_t GetVecRegLen() const { return 0; }  // it has no vector registers
    uint32_t GetLibApiWorkSpaceSize() const
    {
        return aicore_sim::call<uint32_t>({}, "services.tiling.system_workspace");
    }

    void ReserveLocalMemory(ReservedSize size) { reserved = 8192 << static_cast<int>(size); }
    void GetCoreMemSize(const CoreMemType &memType, uint64_t &size) const
    {
        size = aicore_sim::memory_size(memType, reserved);
    }
    // In bytes a cycle. Only L2 and HBM have one.
    void GetCoreMemBw(const CoreMemType &memType, uint64_t &bwSize) const
    {
        const char *key = memType == CoreMemType::L2 ? "l2_rate" : memType == CoreMemType::HBM ? "ddr_rate" : "";
        bwSize = aicore_sim::platform_number("AICoreMemoryRates", key);
    }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1024 * 1024; }
    uint32_t GetResCubeGroupWorkSpaceSize(AICORE_SIM_HERE) const
    {
        return aicore_sim::not_simulated(here, "a group of Cube cores"), 0;
    }

    // A kernel that uses both kinds of core is launched in groups of one cube core and its vector cores.
    uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const
    {
        uint32_t group = aicCoreNum && aivCoreNum > aicCoreNum ? aivCoreNum / aicCoreNum : 1;
        return (sliceNum + group - 1) / group;
    }
    uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const
    {
        return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
    }

private:
    uint32_t reserved = 0;
};

class PlatformAscendCManager {
public:
    // The chip is the run's, whatever name is given.
    static PlatformAscendC *GetInstance(const char *customSocVersion = nullptr)
    {
        static PlatformAscendC platform(nullptr);
        return &platform;
    }
};

}  // namespace platform_ascendc
