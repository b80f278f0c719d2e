"""z = softmax of each row of x, for rows of any length.

The cores take rows in turn, and read each twice: for its maximum and its sum, and then to scale it.
Taking the maximum away keeps exp from overflowing. The compiler adds the flags that order
get_value with Vector.
"""

import math

import numpy as np

import aicore_sim
from aicore_sim import asc

BLOCK = 32  # bytes; a store to GM may rewrite all of its last block


@asc.jit
def softmax(x, z, rows, columns, tile):
    pipe = asc.TPipe()
    in_x = asc.TQue(asc.TPosition.VECIN, 1)
    out_z = asc.TQue(asc.TPosition.VECOUT, 1)
    work_buffer = asc.TBuf(asc.TPosition.VECCALC)
    result_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_x, 2, tile * x.dtype.sizeof())
    pipe.init_buffer(out_z, 2, tile * z.dtype.sizeof())
    pipe.init_buffer(work_buffer, tile * x.dtype.sizeof())
    pipe.init_buffer(result_buffer, 32)
    work, result = work_buffer.get(x.dtype), result_buffer.get(x.dtype)

    tiles = [(start, min(tile, columns - start)) for start in range(0, columns, tile)]
    for row in my_rows(rows, columns * z.dtype.sizeof()):
        x_row, z_row = in_gm(x + row * columns), in_gm(z + row * columns)

        peak, total = float(np.finfo(np.float32).min), 0.0
        for start, count in tiles:
            copy_in(in_x, x_row[start:], count)
            x_local = in_x.deque(x.dtype)
            asc.reduce_max(result, x_local, work, count)
            old_peak, peak = peak, max(peak, float(result.get_value(0)))
            if start:  # the sum so far is relative to the old peak, and Scalar has no exp
                asc.duplicate(result, old_peak, 1)
                exp_below(result, result, peak, 1)
                total *= float(result.get_value(0))
            exp_below(x_local, x_local, peak, count)
            asc.reduce_sum(result, x_local, work, count)
            in_x.free_tensor(x_local)
            total += float(result.get_value(0))

        for start, count in tiles:
            copy_in(in_x, x_row[start:], count)
            x_local = in_x.deque(x.dtype)
            z_local = out_z.alloc_tensor(z.dtype)
            exp_below(z_local, x_local, peak, count)
            in_x.free_tensor(x_local)
            asc.muls(z_local, z_local, 1 / total, count)
            out_z.enque(z_local)
            copy_out(out_z, z_row[start:], count)


def exp_below(dst, src, peak, count):
    """dst = exp(src - peak)"""
    asc.adds(dst, src, -peak, count)
    asc.exp(dst, dst, count)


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


def reference(x):
    powers = np.exp(x.astype(np.float64) - x.max(axis=1, keepdims=True))
    return {"z": powers / powers.sum(axis=1, keepdims=True)}


def case(rows: int = 16, columns: int = 1024, tile: int = 4096) -> aicore_sim.Case:
    if min(rows, columns, tile) < 1:
        raise ValueError("rows, columns and tile must be at least 1")
    matrix = aicore_sim.TensorSpec((rows, columns), np.float32)
    return aicore_sim.Case(
        softmax,
        inputs={"x": matrix},
        outputs={"z": matrix},
        scalars={"rows": rows, "columns": columns, "tile": tile},
        reference=reference,
    )
