"""z = gamma * x / sqrt(mean(x * x) + epsilon) along each row of x, for rows of any length.

The cores take rows in turn, and read each twice: for its sum of squares, and then to scale it. The
compiler adds the flags that order get_value with Vector.
"""

import math

import numpy as np

import aicore_sim
from aicore_sim import asc

BLOCK = 32  # bytes; a store to GM may rewrite all of its last block


@asc.jit
def rmsnorm(x, gamma, z, rows, columns, tile, epsilon):
    gamma_gm = in_gm(gamma)
    pipe = asc.TPipe()
    in_x = asc.TQue(asc.TPosition.VECIN, 1)
    out_z = asc.TQue(asc.TPosition.VECOUT, 1)
    in_gamma = asc.TQue(asc.TPosition.VECIN, 1)
    work_buffer = asc.TBuf(asc.TPosition.VECCALC)
    result_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_x, 2, tile * x.dtype.sizeof())
    pipe.init_buffer(out_z, 2, tile * z.dtype.sizeof())
    pipe.init_buffer(in_gamma, 2, tile * gamma.dtype.sizeof())
    pipe.init_buffer(work_buffer, tile * x.dtype.sizeof())
    pipe.init_buffer(result_buffer, 32)
    work, result = work_buffer.get(x.dtype), result_buffer.get(x.dtype)

    tiles = [(start, min(tile, columns - start)) for start in range(0, columns, tile)]
    for row in my_rows(rows, columns * z.dtype.sizeof()):
        x_row, z_row = in_gm(x + row * columns), in_gm(z + row * columns)

        squares = 0.0
        for start, count in tiles:
            copy_in(in_x, x_row[start:], count)
            x_local = in_x.deque(x.dtype)
            asc.mul(x_local, x_local, x_local, count)
            asc.reduce_sum(result, x_local, work, count)
            in_x.free_tensor(x_local)
            squares += float(result.get_value(0))

        asc.duplicate(result, squares / columns + epsilon, 1)
        asc.sqrt(result, result, 1)  # rsqrt would save a division, but is too coarse
        scale = 1 / float(result.get_value(0))

        for start, count in tiles:
            copy_in(in_x, x_row[start:], count)
            copy_in(in_gamma, gamma_gm[start:], count)
            x_local, gamma_local = in_x.deque(x.dtype), in_gamma.deque(gamma.dtype)
            z_local = out_z.alloc_tensor(z.dtype)
            asc.muls(z_local, x_local, scale, count)
            asc.mul(z_local, z_local, gamma_local, count)
            out_z.enque(z_local)
            in_x.free_tensor(x_local)
            in_gamma.free_tensor(gamma_local)
            copy_out(out_z, z_row[start:], count)


def my_rows(rows, row_bytes):
    """The cores take turns at groups of rows that fill whole blocks, so that no two share one."""
    group = BLOCK // math.gcd(row_bytes, BLOCK)
    firsts = range(asc.get_block_idx() * group, rows, asc.get_block_num() * group)
    return [row for first in firsts for row in range(first, min(first + group, rows))]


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
    rows: int = 16, columns: int = 1024, tile: int = 4096, epsilon: float = 1e-6
) -> aicore_sim.Case:
    if min(rows, columns, tile) < 1:
        raise ValueError("rows, columns and tile must be at least 1")
    if not epsilon > 0:
        raise ValueError("epsilon must be more than 0")

    def reference(x, gamma):
        x = x.astype(np.float64)
        return {"z": gamma * x / np.sqrt((x * x).mean(axis=1, keepdims=True) + epsilon)}

    matrix = aicore_sim.TensorSpec((rows, columns), np.float32)
    return aicore_sim.Case(
        rmsnorm,
        inputs={"x": matrix, "gamma": aicore_sim.TensorSpec((columns,), np.float32)},
        outputs={"z": matrix},
        scalars={"rows": rows, "columns": columns, "tile": tile, "epsilon": epsilon},
        reference=reference,
    )
