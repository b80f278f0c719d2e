"""z = x + y, with its buffers placed so that Vector meets no bank conflict.

Consecutive 32-byte blocks of UB go round 16 groups of banks, and a repeat reads 8 blocks of each
source. Packed back to back, x and y start in the same group, and every repeat takes two cycles.
Half a round apart, they never want the same group. A write conflicts only with a read of the same
bank, and each 64 KiB of UB has banks of its own, so z goes in another 64 KiB than x and y.
"""

import aicore_sim
from aicore_sim import asc

BLOCK = 32  # bytes
ROUND = 16 * BLOCK  # bytes in one round of the groups
TIER = 64 * 1024  # bytes that share 16 banks


@asc.jit
def add_banks(x, y, z, length, tile, buffers):
    tile += -tile % (BLOCK // z.dtype.sizeof())  # whole blocks, so that no two cores share one
    x_gm, y_gm, z_gm = in_gm(x), in_gm(y), in_gm(z)
    nbytes = round_up(tile * x.dtype.sizeof(), ROUND)  # all of a queue's buffers start in one group
    inputs_end = 2 * buffers * nbytes + ROUND // 2

    # TPipe hands out UB in the order of these calls, so an unused TBuf leaves a gap.
    pipe = asc.TPipe()
    in_x = asc.TQue(asc.TPosition.VECIN, 1)
    in_y = asc.TQue(asc.TPosition.VECIN, 1)
    out_z = asc.TQue(asc.TPosition.VECOUT, 1)
    half_round = asc.TBuf(asc.TPosition.VECCALC)
    rest_of_tier = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_x, buffers, nbytes)
    pipe.init_buffer(half_round, ROUND // 2)
    pipe.init_buffer(in_y, buffers, nbytes)
    pipe.init_buffer(rest_of_tier, round_up(inputs_end, TIER) - inputs_end)
    pipe.init_buffer(out_z, buffers, nbytes)

    for start, count in tiles(length, tile):
        copy_in(in_x, x_gm[start:], count)
        copy_in(in_y, y_gm[start:], count)

        x_local, y_local = in_x.deque(x.dtype), in_y.deque(y.dtype)
        z_local = out_z.alloc_tensor(z.dtype)
        asc.add(z_local, x_local, y_local, count)
        out_z.enque(z_local)
        in_x.free_tensor(x_local)
        in_y.free_tensor(y_local)

        copy_out(out_z, z_gm[start:], count)


def round_up(n, unit):
    return (n + unit - 1) // unit * unit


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


def case(
    length: int = 16384, tile: int = 2048, buffers: int = 2, dtype: str = "float16"
) -> aicore_sim.Case:
    if min(length, tile, buffers) < 1:
        raise ValueError("length, tile and buffers must be at least 1")
    vector = aicore_sim.TensorSpec((length,), dtype)
    return aicore_sim.Case(
        add_banks,
        inputs={"x": vector, "y": vector},
        outputs={"z": vector},
        scalars={"length": length, "tile": tile, "buffers": buffers},
        reference=lambda x, y: {"z": x + y},
    )
