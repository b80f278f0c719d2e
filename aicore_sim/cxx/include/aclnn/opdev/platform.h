// How the aclnn layer asks about the chip. Some tiling functions use it too.
#pragma once

#include "platform/platform_info.h"

namespace op {

enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND910_93, ASCEND910_95, ASCEND950 = ASCEND910_95, ASCEND910E,
    ASCEND310, ASCEND310P, ASCEND310B, ASCEND310C, ASCEND610LITE, KIRINX90, KIRIN9030,
    RESERVED_VERSION = 99999,
};

struct PlatformInfo {
    SocVersion GetSocVersion() const
    {
        bool a3 = fe::StrInfo().short_soc_version == "Ascend910_93";
        return a3 ? SocVersion::ASCEND910_93 : SocVersion::ASCEND910B;
    }
    std::string GetSocLongVersion() const { return fe::OptionalInfos().GetSocVersion(); }
    NpuArch GetCurNpuArch() const { return platform_ascendc::PlatformAscendC(nullptr).GetCurNpuArch(); }
    uint32_t GetCubeCoreNum() const { return fe::SoCInfo().ai_core_cnt; }
    uint32_t GetVectorCoreNum() const { return fe::SoCInfo().vector_core_cnt; }
    int64_t GetBlockSize() const { return fe::AiCoreSpec().ubblock_size; }
};

inline const PlatformInfo &GetCurrentPlatformInfo()
{
    static const PlatformInfo platform;
    return platform;
}

}  // namespace op
