"""c = a @ b on the Cube cores, from float16 matrices to a float32 one.

Each core takes tiles of c in turn, and adds each one up in L0C. MTE2 brings `tile_k` of the inner
dimension at a time into L1, and MTE1 hands that on to L0A and L0B in steps of `step_k`.
"""

from itertools import product

import numpy as np

import aicore_sim
from aicore_sim import asc

SIDE = 16  # the Cube works on fractals, which are squares of so many float16 elements a side


@asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
def matmul(a, b, c, m, n, k, tile_m, tile_n, tile_k, step_k, l1_buffers, l0_buffers, c_buffers):
    a_gm, b_gm, c_gm = in_gm(a), in_gm(b), in_gm(c)
    pipe = asc.TPipe()
    a_l1, b_l1 = asc.TQue(asc.TPosition.A1, l1_buffers), asc.TQue(asc.TPosition.B1, l1_buffers)
    a_l0, b_l0 = asc.TQue(asc.TPosition.A2, 1), asc.TQue(asc.TPosition.B2, 1)
    c_l0 = asc.TQue(asc.TPosition.CO1, 1)
    pipe.init_buffer(a_l1, l1_buffers, tile_m * tile_k * a.dtype.sizeof())
    pipe.init_buffer(b_l1, l1_buffers, tile_k * tile_n * b.dtype.sizeof())
    pipe.init_buffer(a_l0, l0_buffers, tile_m * step_k * a.dtype.sizeof())
    pipe.init_buffer(b_l0, l0_buffers, step_k * tile_n * b.dtype.sizeof())
    pipe.init_buffer(c_l0, c_buffers, tile_m * tile_n * c.dtype.sizeof())

    work = list(product(own_tiles(m, n, tile_m, tile_n), pieces(k, tile_k)))

    def fetch(jobs):
        for ((top, rows), (left, columns)), (start, depth) in jobs:
            copy_in(a_l1, a_gm[top * k + start :], rows, depth, k)
            copy_in(b_l1, b_gm[start * n + left :], depth, columns, n)

    # Scalar soon fills MTE1's instruction queue and has to wait, so it sends MTE2's work early.
    ahead = l1_buffers - 1
    fetch(work[:ahead])
    for i, (((top, rows), (left, columns)), (start, depth)) in enumerate(work):
        fetch(work[i + ahead : i + ahead + 1])
        if start == 0:
            total = c_l0.alloc_tensor(c.dtype)
        a_tile, b_tile = a_l1.deque(a.dtype), b_l1.deque(b.dtype)
        for first, count in pieces(depth, step_k):
            split(a_l0, a_tile, (rows, depth), (0, rows), (first, count))
            split(b_l0, b_tile, (depth, columns), (first, count), (0, columns))
            multiply(total, a_l0, b_l0, rows, columns, count, is_first=start + first == 0)
        a_l1.free_tensor(a_tile)
        b_l1.free_tensor(b_tile)
        if start + depth == k:
            c_l0.enque(total)
            copy_out(c_l0, c_gm[top * n + left :], rows, columns, n)


def own_tiles(m, n, tile_m, tile_n):
    """The rows and the columns of each of this core's tiles."""
    tiles = list(product(pieces(m, tile_m), pieces(n, tile_n)))
    return tiles[asc.get_block_idx() :: asc.get_block_num()]


def pieces(length, most):
    """The start and length of each piece."""
    return [(start, min(most, length - start)) for start in range(0, length, most)]


def padded(length):
    return length + -length % SIDE


def in_gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def copy_in(queue, source, rows, columns, stride):
    """Rows in GM become columns of fractals in L1, which is the Nz layout."""
    local = queue.alloc_tensor(source.dtype)
    layout = asc.Nd2NzParams(1, rows, columns, 0, stride, padded(rows), 1, 0)
    asc.data_copy(local, source, layout)
    queue.enque(local)


def split(queue, tile, shape, rows, columns):
    """Load some rows and columns of a tile, each as (start, count), into L0A or L0B.

    The 3D form reads the tile as an image of one line, with a channel for each column. With its
    default filter of 1 by 1 it just puts the fractals as the Cube wants them.
    """
    local = queue.alloc_tensor(tile.dtype)
    part = asc.LoadData3DParamsV2(
        l1_h=1,
        l1_w=padded(shape[0]),
        channel_size=padded(shape[1]),
        m_start_pt=rows[0],
        m_extension=padded(rows[1]),
        k_start_pt=columns[0],
        k_extension=padded(columns[1]),
    )
    asc.load_data(local, tile, part)
    queue.enque(local)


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
    asc.fixpipe(target, local, asc.FixpipeParamsV220(columns, rows, padded(rows), stride))
    queue.free_tensor(local)


def reference(a, b):
    return {"c": a.astype(np.float64) @ b.astype(np.float64)}


def case(
    m: int = 512,
    n: int = 512,
    k: int = 1024,
    tile_m: int = 128,
    tile_n: int = 256,
    tile_k: int = 256,
    step_k: int = 64,
    l1_buffers: int = 2,
    l0_buffers: int = 2,
    c_buffers: int = 1,
) -> aicore_sim.Case:
    tiles = {"tile_m": tile_m, "tile_n": tile_n, "tile_k": tile_k, "step_k": step_k}
    buffers = {"l1_buffers": l1_buffers, "l0_buffers": l0_buffers, "c_buffers": c_buffers}
    if min(m, n, k, *buffers.values()) < 1:
        raise ValueError("m, n, k and the numbers of buffers must be at least 1")
    if any(size < 1 or size % SIDE for size in tiles.values()):
        raise ValueError(f"{', '.join(tiles)} must be positive multiples of {SIDE}")
    return aicore_sim.Case(
        matmul,
        inputs={
            "a": aicore_sim.TensorSpec((m, k), "float16"),
            "b": aicore_sim.TensorSpec((k, n), "float16"),
        },
        outputs={"c": aicore_sim.TensorSpec((m, n), "float32")},
        scalars={"m": m, "n": n, "k": k, **tiles, **buffers},
        reference=reference,
        atol=1e-6 * k,  # a sum's rounding grows with its terms, however small the sum is
    )
