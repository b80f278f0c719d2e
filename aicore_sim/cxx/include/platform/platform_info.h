// The chip's platform file as structs, for code that has no context to ask.
#pragma once

#include "aicore_sim/host/standard.h"
#include "aicore_sim/host/platform_infos.h"

// The toolkit's header brings these names in, and host code counts on that.
using std::map, std::string, std::vector;

#define AICORE_SIM_NUMBER(section, key) uint64_t key = aicore_sim::platform_number(section, #key);

namespace fe {

struct StrInfo {
    std::string aic_version = aicore_sim::platform_text("version", "AIC_version");
    std::string short_soc_version = aicore_sim::platform_text("version", "Short_SoC_version");
};

struct SoCInfo {
    AICORE_SIM_NUMBER("SoCInfo", ai_core_cnt)
    AICORE_SIM_NUMBER("SoCInfo", vector_core_cnt)
    AICORE_SIM_NUMBER("SoCInfo", memory_size)
    AICORE_SIM_NUMBER("SoCInfo", l2_size)
};

struct AiCoreSpec {
    AICORE_SIM_NUMBER("AICoreSpec", cube_freq)
    AICORE_SIM_NUMBER("AICoreSpec", l0_a_size)
    AICORE_SIM_NUMBER("AICoreSpec", l0_b_size)
    AICORE_SIM_NUMBER("AICoreSpec", l0_c_size)
    AICORE_SIM_NUMBER("AICoreSpec", l1_size)
    AICORE_SIM_NUMBER("AICoreSpec", ub_size)
    AICORE_SIM_NUMBER("AICoreSpec", ubblock_size)
};

struct PlatformInfo {
    StrInfo str_info;
    SoCInfo soc_info;
    AiCoreSpec ai_core_spec;
};

struct OptionalInfo {
    std::string soc_version = OptionalInfos().GetSocVersion();
    uint32_t ai_core_num = OptionalInfos().GetAICoreNum();
};

// The structs describe the run's chip from the start, so there is nothing left to fill in.
struct PlatformInfoManager {
    static PlatformInfoManager &Instance()
    {
        static PlatformInfoManager manager;
        return manager;
    }
    static PlatformInfoManager &GeInstance() { return Instance(); }

    uint32_t InitializePlatformInfo() { return 0; }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo &, OptionalInfo &) { return 0; }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos &, OptionalInfos &) { return 0; }
    uint32_t GetPlatformInfo(const std::string &, PlatformInfo &, OptionalInfo &) { return 0; }
    uint32_t GetPlatformInfos(const std::string &, PlatFormInfos &, OptionalInfos &) { return 0; }
};

}  // namespace fe

#undef AICORE_SIM_NUMBER
