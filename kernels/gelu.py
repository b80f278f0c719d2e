"""z = GELU(x), in its tanh form, by a library call with scratch space of its own.

A library call is a sequence of basic ones. Given less scratch than it wants, it works in more and
shorter pieces; given none, it takes whatever UB is left.
"""

import numpy as np

import aicore_sim
from aicore_sim import asc

BLOCK = 32  # bytes; a store to GM may rewrite all of its last block


@asc.jit
def gelu(x, z, length, tile):
    tile += -tile % (BLOCK // z.dtype.sizeof())  # whole blocks, so that no two cores share one
    x_gm, z_gm = in_gm(x), in_gm(z)
    pipe = asc.TPipe()
    in_x = asc.TQue(asc.TPosition.VECIN, 1)
    out_z = asc.TQue(asc.TPosition.VECOUT, 1)
    scratch = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_x, 2, tile * x.dtype.sizeof())
    pipe.init_buffer(out_z, 2, tile * z.dtype.sizeof())
    pipe.init_buffer(scratch, 3 * max(tile * x.dtype.sizeof(), 256))  # no less than a repeat each

    for start, count in tiles(length, tile):
        copy_in(in_x, x_gm[start:], count)

        x_local = in_x.deque(x.dtype)
        z_local = out_z.alloc_tensor(z.dtype)
        asc.adv.gelu(z_local, x_local, count, scratch.get(asc.uint8))
        out_z.enque(z_local)
        in_x.free_tensor(x_local)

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


def reference(x):
    x = x.astype(np.float64)
    return {"z": x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))}


def case(length: int = 16384, tile: int = 2048, dtype: str = "float32") -> aicore_sim.Case:
    if min(length, tile) < 1:
        raise ValueError("length and tile must be at least 1")
    vector = aicore_sim.TensorSpec((length,), dtype)
    return aicore_sim.Case(
        gelu,
        inputs={"x": vector},
        outputs={"z": vector},
        scalars={"length": length, "tile": tile},
        reference=reference,
    )
