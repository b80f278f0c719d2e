"""z = x + y without queues: static tensors, and ping-pong flags set by hand.

Tiles alternate between two sets of buffers, and a set's number is the ID of its flags. Two flags
say that a buffer is full, and two that it may be filled again.
"""

import aicore_sim
from aicore_sim import asc

BLOCK = 32  # bytes; UB addresses are multiples of it


@asc.jit
def add_flags(x, y, z, length, tile):
    tile += -tile % (BLOCK // z.dtype.sizeof())  # whole blocks, so that no two cores share one
    x_gm, y_gm, z_gm = in_gm(x), in_gm(y), in_gm(z)
    size = x.dtype.sizeof()
    pitch = tile * size
    x_ub = [asc.LocalTensor(x.dtype, asc.TPosition.VECIN, i * pitch, tile) for i in (0, 1)]
    y_ub = [asc.LocalTensor(x.dtype, asc.TPosition.VECIN, i * pitch, tile) for i in (2, 3)]
    z_ub = [asc.LocalTensor(x.dtype, asc.TPosition.VECOUT, i * pitch, tile) for i in (4, 5)]

    mine = tiles(length, tile)
    for i, (start, count) in enumerate(mine):
        side = i % 2
        # A flag that is left set can break the next kernel, so set only those that will be awaited.
        used_before, used_again = i >= 2, i + 2 < len(mine)
        row, no_pad = asc.DataCopyExtParams(1, count * size), asc.DataCopyPadExtParams(x.dtype)

        if used_before:
            asc.wait_flag(asc.HardEvent.V_MTE2, side)  # Vector has read the old x and y
        asc.data_copy_pad(x_ub[side], x_gm[start:], row, no_pad)
        asc.data_copy_pad(y_ub[side], y_gm[start:], row, no_pad)
        asc.set_flag(asc.HardEvent.MTE2_V, side)

        asc.wait_flag(asc.HardEvent.MTE2_V, side)  # the new x and y have arrived
        if used_before:
            asc.wait_flag(asc.HardEvent.MTE3_V, side)  # the old z has left
        asc.add(z_ub[side], x_ub[side], y_ub[side], count)
        asc.set_flag(asc.HardEvent.V_MTE3, side)
        if used_again:
            asc.set_flag(asc.HardEvent.V_MTE2, side)

        asc.wait_flag(asc.HardEvent.V_MTE3, side)  # the new z is ready
        asc.data_copy_pad(z_gm[start:], z_ub[side], row)
        if used_again:
            asc.set_flag(asc.HardEvent.MTE3_V, side)


def tiles(length, tile):
    """The start and length of each of this core's tiles. The cores take them in turn."""
    starts = range(asc.get_block_idx() * tile, length, asc.get_block_num() * tile)
    return [(start, min(tile, length - start)) for start in starts]


def in_gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def case(length: int = 16384, tile: int = 2048, dtype: str = "float16") -> aicore_sim.Case:
    if min(length, tile) < 1:
        raise ValueError("length and tile must be at least 1")
    vector = aicore_sim.TensorSpec((length,), dtype)
    return aicore_sim.Case(
        add_flags,
        inputs={"x": vector, "y": vector},
        outputs={"z": vector},
        scalars={"length": length, "tile": tile},
        reference=lambda x, y: {"z": x + y},
    )
