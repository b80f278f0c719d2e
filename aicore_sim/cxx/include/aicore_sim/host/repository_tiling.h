// What each of the vendor's repositories offers its tiling functions under its own name, for an
// operator that has been taken out of its repository.
#pragma once

#include "aicore_sim/host/ops_log.h"
#include "op_common/op_host/tiling_base_class.h"
#include "op_common/op_host/tiling_base_util.h"
#include "op_common/op_host/util/math_util.h"
#include "op_common/op_host/util/platform_util.h"

namespace aicore_sim::repository {

using Ops::Base::AiCoreParams, Ops::Base::CompileInfoCommon, Ops::Base::TilingBaseClass;
using Ops::Base::EnsureNotScalar, Ops::Base::IsRegbaseSocVersion;

// Tries an operator's tiling classes from the lowest priority number up, until one applies.
class TilingRegistry {
public:
    static TilingRegistry &GetInstance()
    {
        static TilingRegistry registry;
        return registry;
    }

    template <class Strategy>
    bool aicore_sim_add(const char *type, int32_t priority)
    {
        strategies[type][priority] = [](gert::TilingContext *context) { return Strategy(context).DoTiling(); };
        return true;
    }

    ge::graphStatus DoTilingImpl(gert::TilingContext *context)
    {
        std::vector<int32_t> priorities;
        for (const auto &each : strategies[context->GetNodeType()]) {
            priorities.push_back(each.first);
        }
        return DoTilingImpl(context, priorities);
    }

    ge::graphStatus DoTilingImpl(gert::TilingContext *context, const std::vector<int32_t> &priorities)
    {
        for (int32_t priority : priorities) {
            auto tile = strategies[context->GetNodeType()][priority];
            ge::graphStatus status = tile ? tile(context) : ge::GRAPH_PARAM_INVALID;
            if (status != ge::GRAPH_PARAM_INVALID) {
                return status;
            }
        }
        return log({}, "none of its tiling classes applies"), ge::GRAPH_FAILED;
    }

private:
    std::map<std::string, std::map<int32_t, ge::graphStatus (*)(gert::TilingContext *)>> strategies;
};

}  // namespace aicore_sim::repository

#ifndef REGISTER_TILING_TEMPLATE
#define REGISTER_TILING_TEMPLATE(type, Strategy, priority) \
    static const bool AICORE_SIM_UNIQUE(aicore_sim_strategy_) = \
        ::aicore_sim::repository::TilingRegistry::GetInstance().aicore_sim_add<Strategy>(type, priority)
#endif
#ifndef REGISTER_OPS_TILING_TEMPLATE
#define REGISTER_OPS_TILING_TEMPLATE(type, ...) REGISTER_TILING_TEMPLATE(#type, __VA_ARGS__)
#endif

namespace Ops::Math::OpTiling { using namespace aicore_sim::repository; }
namespace Ops::NN::OpTiling { using namespace aicore_sim::repository; }
namespace Ops::NN::Optiling { using namespace aicore_sim::repository; }
namespace Ops::Cv::OpTiling { using namespace aicore_sim::repository; }
namespace Ops::Transformer::OpTiling { using namespace aicore_sim::repository; }
