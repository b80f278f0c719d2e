// z = x + alpha * y, as a custom operator with its own tiling function.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;

template <typename T>
class KernelScaledAdd {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR z, const ScaledAddTiling &tiling)
    {
        uint64_t start = Smaller(GetBlockIdx() * tiling.share, tiling.length);
        length = Smaller(tiling.share, tiling.length - start);
        tile = tiling.tile;
        alpha = static_cast<T>(tiling.alpha);

        xGm.SetGlobalBuffer((__gm__ T *)x + start, length);
        yGm.SetGlobalBuffer((__gm__ T *)y + start, length);
        zGm.SetGlobalBuffer((__gm__ T *)z + start, length);
        pipe.InitBuffer(inX, BUFFER_NUM, tile * sizeof(T));
        pipe.InitBuffer(inY, BUFFER_NUM, tile * sizeof(T));
        pipe.InitBuffer(outZ, BUFFER_NUM, tile * sizeof(T));
    }

    __aicore__ inline void Process()
    {
        for (uint64_t offset = 0; offset < length; offset += tile) {
            uint32_t count = Smaller(tile, length - offset);
            CopyIn(offset, count);
            Compute(count);
            CopyOut(offset, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint64_t offset, uint32_t count)
    {
        LocalTensor<T> xLocal = inX.AllocTensor<T>();
        LocalTensor<T> yLocal = inY.AllocTensor<T>();
        DataCopyPadExtParams<T> noPad{false, 0, 0, 0};
        DataCopyPad(xLocal, xGm[offset], Row(count), noPad);
        DataCopyPad(yLocal, yGm[offset], Row(count), noPad);
        inX.EnQue(xLocal);
        inY.EnQue(yLocal);
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> xLocal = inX.DeQue<T>();
        LocalTensor<T> yLocal = inY.DeQue<T>();
        LocalTensor<T> zLocal = outZ.AllocTensor<T>();
        Muls(zLocal, yLocal, alpha, count);
        PipeBarrier<PIPE_V>();
        Add(zLocal, xLocal, zLocal, count);
        outZ.EnQue(zLocal);
        inX.FreeTensor(xLocal);
        inY.FreeTensor(yLocal);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint32_t count)
    {
        LocalTensor<T> zLocal = outZ.DeQue<T>();
        DataCopyPad(zGm[offset], zLocal, Row(count));
        outZ.FreeTensor(zLocal);
    }

    // DataCopyPad counts bytes, so the last tile need not fill a 32-byte block.
    __aicore__ inline DataCopyExtParams Row(uint32_t count)
    {
        return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    }

    __aicore__ inline uint64_t Smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> inX, inY;
    TQue<TPosition::VECOUT, 1> outZ;
    GlobalTensor<T> xGm, yGm, zGm;
    uint64_t length;
    uint32_t tile;
    T alpha;
};

extern "C" __global__ __aicore__ void scaled_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
                                                 GM_ADDR tiling)
{
    GET_TILING_DATA(tilingData, tiling);
    KernelScaledAdd<DTYPE_X> op;
    op.Init(x, y, z, tilingData);
    op.Process();
}
