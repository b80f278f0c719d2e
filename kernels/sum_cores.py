"""total = the sum of x: each core sums its tiles, and adds its part to GM atomically.

The host clears `total` before the launch. No core then waits for another, so there may be more
blocks than the chip has cores, which sync_all does not allow. On a card the parts arrive in any
order, and the last bits of the total vary.
"""

import numpy as np

import aicore_sim
from aicore_sim import asc


@asc.jit
def sum_cores(x, total, length, tile):
    mine = tiles(length, tile)
    if not mine:
        return
    x_gm, total_gm = in_gm(x), in_gm(total)
    pipe = asc.TPipe()
    in_x = asc.TQue(asc.TPosition.VECIN, 1)
    out_part = asc.TQue(asc.TPosition.VECOUT, 1)
    sums_buffer = asc.TBuf(asc.TPosition.VECCALC)
    work_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_x, 2, tile * x.dtype.sizeof())
    pipe.init_buffer(out_part, 1, 32)
    pipe.init_buffer(sums_buffer, tile * x.dtype.sizeof())
    pipe.init_buffer(work_buffer, tile * x.dtype.sizeof())

    # A reduction stalls Scalar, so add the tiles lane by lane, and reduce only once.
    sums = sums_buffer.get(x.dtype)
    asc.duplicate(sums, 0.0, tile)
    for start, count in mine:
        copy_in(in_x, x_gm[start:], count)
        x_local = in_x.deque(x.dtype)
        asc.add(sums, sums, x_local, count)
        in_x.free_tensor(x_local)
    part = out_part.alloc_tensor(x.dtype)
    asc.reduce_sum(part, sums, work_buffer.get(x.dtype), tile)
    out_part.enque(part)

    asc.set_atomic_add(total.dtype)
    copy_out(out_part, total_gm, 1)
    asc.set_atomic_none()


def tiles(length, tile):
    """The start and length of each of this core's tiles. The cores take them in turn."""
    starts = range(asc.get_block_idx() * tile, length, asc.get_block_num() * tile)
    return [(start, min(tile, length - start)) for start in starts]


def in_gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def copy_in(queue, source, count):
    # Unlike data_copy, data_copy_pad takes a length that is not whole 32-byte blocks.
    local = queue.alloc_tensor(source.dtype)
    row = asc.DataCopyExtParams(1, count * source.dtype.sizeof())
    asc.data_copy_pad(local, source, row, asc.DataCopyPadExtParams(source.dtype))
    queue.enque(local)


def copy_out(queue, target, count):
    local = queue.deque(target.dtype)
    asc.data_copy_pad(target, local, asc.DataCopyExtParams(1, count * target.dtype.sizeof()))
    queue.free_tensor(local)


def case(length: int = 65536, tile: int = 2048) -> aicore_sim.Case:
    if min(length, tile) < 1:
        raise ValueError("length and tile must be at least 1")
    total = np.zeros(1, np.float32)
    return aicore_sim.Case(
        sum_cores,
        inputs={"x": aicore_sim.TensorSpec((length,), np.float32), "total": total},
        outputs={"total": total},
        scalars={"length": length, "tile": tile},
        reference=lambda x, total: {"total": total + x.sum(dtype=np.float64)},
        cores=8,
    )
