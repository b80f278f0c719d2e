"""z = scale * x in bfloat16: cast to float32, compute, and cast back.

The chip can move and cast bfloat16, but has no arithmetic for it.
"""

import numpy as np

import aicore_sim
from aicore_sim import asc

BLOCK = 32  # bytes; a store to GM may rewrite all of its last block


@asc.jit
def bf16_cast(x, z, length, tile, scale):
    tile += -tile % (BLOCK // z.dtype.sizeof())  # whole blocks, so that no two cores share one
    x_gm, z_gm = in_gm(x), in_gm(z)
    pipe = asc.TPipe()
    in_x = asc.TQue(asc.TPosition.VECIN, 1)
    out_z = asc.TQue(asc.TPosition.VECOUT, 1)
    wide_buffer = asc.TBuf(asc.TPosition.VECCALC)  # only Vector uses it, so it needs no queue
    pipe.init_buffer(in_x, 2, tile * x.dtype.sizeof())
    pipe.init_buffer(out_z, 2, tile * z.dtype.sizeof())
    pipe.init_buffer(wide_buffer, tile * asc.float32.sizeof())
    wide = wide_buffer.get(asc.float32)

    for start, count in tiles(length, tile):
        copy_in(in_x, x_gm[start:], count)

        x_local = in_x.deque(x.dtype)
        asc.cast(wide, x_local, asc.RoundMode.CAST_NONE, count)  # exact
        in_x.free_tensor(x_local)
        asc.muls(wide, wide, scale, count)
        z_local = out_z.alloc_tensor(z.dtype)
        asc.cast(z_local, wide, asc.RoundMode.CAST_RINT, count)  # to nearest, ties to even
        out_z.enque(z_local)

        copy_out(out_z, z_gm[start:], count)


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


def case(length: int = 16384, tile: int = 2048, scale: float = 0.3) -> aicore_sim.Case:
    if min(length, tile) < 1:
        raise ValueError("length and tile must be at least 1")
    vector = aicore_sim.TensorSpec((length,), "bfloat16")
    return aicore_sim.Case(
        bf16_cast,
        inputs={"x": vector},
        outputs={"z": vector},
        scalars={"length": length, "tile": tile, "scale": scale},
        reference=lambda x: {"z": (x.astype(np.float32) * np.float32(scale)).astype(x.dtype)},
    )
