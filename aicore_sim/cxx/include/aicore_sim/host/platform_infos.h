// The older way to ask about the chip: by the section and key of its platform file.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tiling/platform/platform_ascendc.h"

namespace aicore_sim {

// Empty if the platform file has no such key.
inline std::string platform_text(const std::string &section, const std::string &key)
{
    return PyUnicode_AsUTF8(call<Object>({}, "services.platform.text", section.c_str(), key.c_str()).pointer);
}

}  // namespace aicore_sim

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    bool Init() { return true; }
    uint32_t GetCoreNum() const { return GetCoreNumByType(coreType); }
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
    uint32_t GetCoreNumByType(const std::string &type) const
    {
        bool vector = type == "VectorCore" || type == "MIX_AIV" || type == "MIX_VECTOR_CORE";
        return aicore_sim::platform_number("SoCInfo", vector ? "vector_core_cnt" : "ai_core_cnt");
    }
    void SetCoreNumByCoreType(const std::string &type) { coreType = type; }

    void GetLocalMemSize(LocalMemType type, uint64_t &size) const
    {
        size = aicore_sim::memory_size(platform_ascendc::CoreMemType(type));
    }
    void GetLocalMemBw(LocalMemType type, uint64_t &bytesPerCycle) const
    {
        platform_ascendc::PlatformAscendC(nullptr).GetCoreMemBw(platform_ascendc::CoreMemType(type), bytesPerCycle);
    }

    bool GetPlatformRes(const std::string &section, const std::string &key, std::string &value) const
    {
        std::string text = aicore_sim::platform_text(section, key);
        return !text.empty() && (value = text, true);
    }
    bool GetPlatformRes(const std::string &section, std::map<std::string, std::string> &values) const
    {
        auto keys = aicore_sim::call<aicore_sim::Object>({}, "services.platform.keys", section.c_str());
        for (ptrdiff_t i = 0; i < keys.size(); ++i) {
            std::string key = aicore_sim::PyUnicode_AsUTF8(keys.item(i).pointer);
            values[key] = aicore_sim::platform_text(section, key);
        }
        return keys.size();
    }
    template <class... A>
    bool GetPlatformResWithLock(A &&...arguments) const { return GetPlatformRes(arguments...); }

private:
#ifdef AICORE_SIM_CUBE_OPERATOR
    std::string coreType = "AiCore";
#else
    std::string coreType = "VectorCore";
#endif
};

struct OptionalInfos {
    bool Init() { return true; }
    std::string GetSocVersion() const { return aicore_sim::platform_text("version", "SoC_version"); }
    uint32_t GetAICoreNum() const { return aicore_sim::platform_number("SoCInfo", "ai_core_cnt"); }
};

}  // namespace fe
