// The toolkit's older search for a matmul's tiling, which ops-nn calls and which is not published.
// Ours is legal, but differs from a card's. The declarations are the repository's.
#include "op_host/op_cache_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

constexpr int64_t FRACTAL_BYTES = 512, RESULT_FRACTAL_BYTES = 1024;

int64_t ceil_div(int64_t whole, int64_t part) { return (whole + part - 1) / part; }
int64_t even(int64_t count) { return count + count % 2; }
int64_t spec(const char *key) { return aicore_sim::platform_number("AICoreSpec", key); }

}  // namespace

// No shape is in its tables of special cases.
bool optiling::TilingPrepareForOpCache(gert::TilingContext *) { return true; }
bool optiling::TilingPrepareForOpCache(gert::TilingParseContext *) { return true; }
bool optiling::CheckSupportConditionQbmm(QbmmType, QuantBatchMatmulRunParas &, uint64_t, bool) { return false; }
bool optiling::GenWqbmmTiling(const std::string &, const WeightQuantBatchMatmulCacheTilingParas &,
                              WeightQuantBatchMatmulCacheTilingData &)
{
    return false;
}

// Every size counts fractals. Transposing 8-bit or 32-bit data takes them in pairs.
bool optiling::GenTiling(const std::string &, const BatchmatmulCompileParas &, BatchmatmulRunParas &problem,
                         CacheTilingData &tiling, gert::TilingContext *)
{
    aicore_sim::call({}, "services.tiling.searched");
    const int64_t cores = aicore_sim::platform_number("SoCInfo", "cube_core_cnt");
    const int64_t m = problem.m, n = problem.n, k = problem.k;
    const bool bytes = problem.dtype_a == ge::DT_INT8, floats = problem.dtype_a == ge::DT_FLOAT;

    // A block of 128 by 256 fills L0C. It shrinks, down to 64 by 64, until each core has one.
    int64_t rows = std::min<int64_t>(m, 8), columns = std::min<int64_t>(n, 16);
    while (std::max(rows, columns) > 4 && problem.batch * ceil_div(m, rows) * ceil_div(n, columns) < cores) {
        int64_t &longer = columns >= rows ? columns : rows;
        longer = ceil_div(longer, 2);
    }
    tiling.m_l0 = rows = bytes && problem.trans_a_flag ? even(rows) : rows;
    tiling.n_l0 = columns = bytes && !problem.trans_b_flag ? even(columns) : columns;
    tiling.db_l0c = 2 * rows * columns * RESULT_FRACTAL_BYTES <= spec("l0_c_size") ? 2 : 1;

    // L0A, L0B and L1 are double-buffered. An eighth of L1 is left for bias and scales.
    const int64_t deepest = spec("l0_a_size") / 2 / FRACTAL_BYTES / std::max(rows, columns) / 2 * 2;
    const int64_t depth = tiling.k_l0 = std::min(floats ? even(k) : k, deepest);
    const int64_t room = spec("l1_size") * 7 / 8 / 2 / FRACTAL_BYTES;
    tiling.kal1_16 = tiling.kbl1_16 = depth * std::min(ceil_div(k, depth), room / ((rows + columns) * depth));
    tiling.kal1_factor = tiling.kbl1_factor = ceil_div(k, tiling.kal1_16);
    tiling.db_al1 = tiling.db_bl1 = 2;

    tiling.batch_dim = std::min(problem.batch, cores);
    tiling.n_dim = std::min(ceil_div(n, columns), cores / tiling.batch_dim);
    tiling.m_dim = std::min(ceil_div(m, rows), cores / tiling.batch_dim / tiling.n_dim);
    tiling.m_single_core = ceil_div(m, rows * tiling.m_dim);
    tiling.n_single_core = ceil_div(n, columns * tiling.n_dim);
    tiling.tiling_id = 0;
    return true;
}
