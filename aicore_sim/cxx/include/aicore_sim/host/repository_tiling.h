// What each of the vendor's operator repositories offers its tiling functions, under its own name.
#pragma once

#include "util/math_util.h"

namespace aicore_sim::repository {

inline const gert::Shape &EnsureNotScalar(const gert::Shape &shape)
{
    static const gert::Shape one{1};
    return shape.IsScalar() ? one : shape;
}
inline bool IsRegbaseSocVersion(const void * = nullptr) { return false; }

}  // namespace aicore_sim::repository

// Many projects include the registry's header, and few use it.
#define TilingBaseClass _Pragma("GCC error \"not simulated: the registry of tiling classes\"")

namespace Ops::Base { using namespace aicore_sim::repository; }
namespace Ops::Math::OpTiling { using namespace aicore_sim::repository; }
namespace Ops::NN::OpTiling { using namespace aicore_sim::repository; }
namespace Ops::Cv::OpTiling { using namespace aicore_sim::repository; }
namespace Ops::Transformer::OpTiling { using namespace aicore_sim::repository; }
