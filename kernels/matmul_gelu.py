"""c = GELU(a @ b), as a mixed kernel: each block has a Cube core and two vector cores.

The Cube core writes a tile of the product to c, and sets a flag. The vector cores then take half
of its rows each and apply GELU in place, while the Cube core multiplies the next tile.
"""

from itertools import product

import numpy as np

import aicore_sim
from aicore_sim import asc

SIDE = 16  # the Cube works on fractals, which are squares of so many float16 elements a side
FRACTAL = SIDE * SIDE
TILE_M, TILE_N, TILE_K = 128, 128, 128
ROWS = 32  # that a vector core takes at a time
PER_BLOCK = 8  # float32 elements in 32 bytes

WRITTEN, TAKEN = 0, 1  # the flags' IDs
ACROSS = 2  # the mode of a flag between a Cube core and its vector cores
AHEAD = 4  # the most hand-offs by which the Cube core leads, since a flag counts only 15 sets


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
def matmul_gelu(a, b, c, m, n, k):
    # Cores must not store to the same 32-byte block, so unaligned rows are handed over whole.
    parts = list(product(pieces(m, TILE_M), pieces(n, n if n % PER_BLOCK else TILE_N)))
    parts = parts[asc.get_block_idx() // asc.get_task_ratio() :: asc.get_block_num()]
    if asc.ascend_is_aic():
        on_cube(in_gm(a), in_gm(b), in_gm(c), n, k, parts)
    else:
        on_vector(in_gm(c), n, parts)


def on_cube(a, b, c, n, k, parts):
    pipe = asc.TPipe()
    a_l1, b_l1 = asc.TQue(asc.TPosition.A1, 1), asc.TQue(asc.TPosition.B1, 1)
    a_l0, b_l0 = asc.TQue(asc.TPosition.A2, 1), asc.TQue(asc.TPosition.B2, 1)
    c_l0 = asc.TQue(asc.TPosition.CO1, 1)
    pipe.init_buffer(a_l1, 2, TILE_M * TILE_K * a.dtype.sizeof())
    pipe.init_buffer(b_l1, 2, TILE_K * TILE_N * b.dtype.sizeof())
    pipe.init_buffer(a_l0, 2, TILE_M * TILE_K * a.dtype.sizeof())
    pipe.init_buffer(b_l0, 2, TILE_K * TILE_N * b.dtype.sizeof())
    pipe.init_buffer(c_l0, 2, TILE_M * TILE_N * c.dtype.sizeof())

    for index, ((top, rows), (edge, width)) in enumerate(parts):
        for left, columns in pieces(width, TILE_N, edge):
            total = c_l0.alloc_tensor(c.dtype)
            for start, depth in pieces(k, TILE_K):
                copy_in(a_l1, a[top * k + start :], rows, depth, k)
                copy_in(b_l1, b[start * n + left :], depth, columns, n)
                split(a_l0, a_l1, rows, depth)
                split(b_l0, b_l1, depth, columns, transpose=True)
                multiply(total, a_l0, b_l0, rows, columns, depth, is_first=start == 0)
            c_l0.enque(total)
            copy_out(c_l0, c[top * n + left :], rows, columns, n)
        asc.cross_core_set_flag(WRITTEN, ACROSS, asc.PipeID.PIPE_FIX)
        if index >= AHEAD:
            asc.cross_core_wait_flag(TAKEN)


def on_vector(c, n, parts):
    pipe = asc.TPipe()
    in_c, out_c = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    scratch = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_c, 2, ROWS * TILE_N * c.dtype.sizeof())
    pipe.init_buffer(out_c, 2, ROWS * TILE_N * c.dtype.sizeof())
    pipe.init_buffer(scratch, 3 * ROWS * TILE_N * c.dtype.sizeof())

    for index, ((top, rows), (edge, width)) in enumerate(parts):
        asc.cross_core_wait_flag(WRITTEN)
        own_rows = pieces(rows, ROWS, top)[asc.get_sub_block_idx() :: 2]
        for (first, count), (left, columns) in product(own_rows, pieces(width, TILE_N, edge)):
            activate(in_c, out_c, scratch, c[first * n + left :], count, columns, n)
        if index + AHEAD < len(parts):
            asc.cross_core_set_flag(TAKEN, ACROSS, asc.PipeID.PIPE_MTE2)


def activate(in_c, out_c, scratch, c, rows, columns, stride):
    size, padding = c.dtype.sizeof(), -columns % PER_BLOCK
    gap = (stride - columns) * size
    x = in_c.alloc_tensor(c.dtype)
    zeros = asc.DataCopyPadExtParams(c.dtype, True, 0, padding, 0)
    asc.data_copy_pad(x, c, asc.DataCopyExtParams(rows, columns * size, gap, 0), zeros)
    in_c.enque(x)

    x, y = in_c.deque(c.dtype), out_c.alloc_tensor(c.dtype)
    asc.adv.gelu(y, x, rows * (columns + padding), scratch.get(asc.uint8))
    out_c.enque(y)
    in_c.free_tensor(x)

    y = out_c.deque(c.dtype)
    asc.data_copy_pad(c, y, asc.DataCopyExtParams(rows, columns * size, 0, gap))
    out_c.free_tensor(y)


def pieces(length, most, origin=0):
    """The start and length of each piece."""
    return [(origin + start, min(most, length - start)) for start in range(0, length, most)]


def fractals(length):
    return -(-length // SIDE)


def in_gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def copy_in(queue, source, rows, columns, stride):
    """Rows in GM become columns of fractals in L1, which is the Nz layout."""
    local = queue.alloc_tensor(source.dtype)
    layout = asc.Nd2NzParams(1, rows, columns, 0, stride, fractals(rows) * SIDE, 1, 0)
    asc.data_copy(local, source, layout)
    queue.enque(local)


def split(queue, source, rows, columns, transpose=False):
    """Columns of fractals in L1 become rows of them in L0A or, each one transposed, in L0B."""
    tile, local = source.deque(asc.float16), queue.alloc_tensor(asc.float16)
    height, width = fractals(rows), fractals(columns)
    for i in range(height):
        row = asc.LoadData2DParams(i, width, src_stride=height, if_transpose=transpose)
        asc.load_data(local[i * width * FRACTAL :], tile, row)
    queue.enque(local)
    source.free_tensor(tile)


def multiply(total, a_queue, b_queue, rows, columns, count, is_first):
    a_local, b_local = a_queue.deque(asc.float16), b_queue.deque(asc.float16)
    # Given one row, the Cube would read a as a plain vector. The spare row is never copied out.
    shape = asc.MmadParams(max(rows, 2), columns, count, cmatrix_init_val=is_first)
    asc.mmad(total, a_local, b_local, shape)
    if (rows // SIDE) * (columns // SIDE) < 10:  # the hardware orders only larger Mmads by itself
        asc.pipe_barrier(asc.PipeID.PIPE_M)
    a_queue.free_tensor(a_local)
    b_queue.free_tensor(b_local)


def copy_out(queue, target, rows, columns, stride):
    local = queue.deque(target.dtype)
    asc.fixpipe(target, local, asc.FixpipeParamsV220(columns, rows, fractals(rows) * SIDE, stride))
    queue.free_tensor(local)


def reference(a, b):
    x = a.astype(np.float64) @ b.astype(np.float64)
    return {"c": x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))}


def case(m: int = 256, n: int = 256, k: int = 512) -> aicore_sim.Case:
    if min(m, n, k) < 1:
        raise ValueError("m, n and k must be at least 1")
    return aicore_sim.Case(
        matmul_gelu,
        inputs={
            "a": aicore_sim.TensorSpec((m, k), "float16"),
            "b": aicore_sim.TensorSpec((k, n), "float16"),
        },
        outputs={"c": aicore_sim.TensorSpec((m, n), "float32")},
        scalars={"m": m, "n": n, "k": k},
        reference=reference,
        atol=1e-6 * k,  # a sum's rounding grows with its terms, however small the sum is
    )
