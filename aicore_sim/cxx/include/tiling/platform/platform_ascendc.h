// What tiling code can ask about the chip that is simulated.
#pragma once

#include "aicore_sim/runtime/bridge.h"

namespace fe {
class PlatFormInfos;
}

enum class NpuArch { DAV_1001 = 1001, DAV_2002 = 2002, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3510 = 3510 };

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
    RESERVED_VERSION = 99999,
};

class PlatformAscendC {
public:
    PlatformAscendC(fe::PlatFormInfos *) {}

    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAiv() const { return aicore_sim::call<uint32_t>({}, "services.chip", "cores"); }
    uint32_t GetCoreNumAic() const { return (GetCoreNumAiv() + 1) / 2; }
    uint32_t GetCoreNumVector() const { return 0; }
    SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }  // A3 parts answer this too
    NpuArch GetCurNpuArch() const { return NpuArch::DAV_2201; }
    uint32_t GetLibApiWorkSpaceSize() const
    {
        return aicore_sim::call<uint32_t>({}, "services.tiling.system_workspace");
    }

    void ReserveLocalMemory(ReservedSize size) { reserved = 8192 << static_cast<int>(size); }
    void GetCoreMemSize(const CoreMemType &memType, uint64_t &size, AICORE_SIM_HERE) const
    {
        using namespace aicore_sim;
        size = call<uint64_t>(here, "services.tiling.memory_size", memType, reserved);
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

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

// The older way to ask the same things.
class PlatFormInfos {
public:
    uint32_t GetCoreNum() const { return platform_ascendc::PlatformAscendC(nullptr).GetCoreNum(); }
    void GetLocalMemSize(LocalMemType type, uint64_t &size) const
    {
        platform_ascendc::PlatformAscendC(nullptr).GetCoreMemSize(platform_ascendc::CoreMemType(type), size);
    }
};

}  // namespace fe
