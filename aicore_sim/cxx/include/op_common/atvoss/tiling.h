// The host side of the 950's elementwise, broadcast and reduction templates. Operators for several
// chips name its structs in code that all chips share. Its functions are only declared, so a call
// of one is reported as not simulated.
#pragma once

#include "op_common/op_host/util/platform_util.h"
#include "register/tilingdata_base.h"

namespace Ops::Base {

using namespace optiling;

constexpr uint64_t CACHE_BUF_SIZE = 16 * 1024;

struct ElewiseCompileInfo {
    uint64_t coreNum = 0, ubSize = 0;
};
struct BroadcastCompileInfo {
    bool isAscendC = false;
    uint64_t coreNum = 0, ubSize = 0;
};
struct ReduceOpCompileInfo {
    uint64_t vectorCoreNum = 0, ubSize = 0, cacheLineSize = 0, ubBlockSize = 0, vRegSize = 0;
};

struct EleBaseTilingData {
    int64_t dim0;
    int32_t coreNum, ubFormer;
    int64_t blockFormer, blockNum, ubLoopOfFormerBlock, ubLoopOfTailBlock, ubTailOfFormerBlock,
        ubTailOfTailBlock, elemNum;
    uint64_t scheMode;
};
using EleBaseTilingDataV2 = EleBaseTilingData;

struct ReduceOpInputParam {
    uint32_t reservedSize = 0, reservedNode = 0;
    ge::DataType inputDtype = ge::DT_UNDEFINED;
    std::vector<int64_t> axes, shape, dimStrides;
};
struct ReduceTilingKey {
    uint32_t patternID = 0, loopARCount = 0, loopInnerARCount = 0;
    bool isContiguous = true, batchInvariant = false;
};

struct ElewiseBaseTiling {
    explicit ElewiseBaseTiling(gert::TilingContext *);
    template <class Dag, bool checksShape = true>
    ge::graphStatus DoTiling(EleBaseTilingData &, int64_t extraSize = 0, int64_t extraBuffers = 0);
    template <class T>
    void SetScalar(T);
    int64_t GetBlockDim() const;
    int64_t GetNumBlocks() const;
};

}  // namespace Ops::Base
