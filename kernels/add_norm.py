"""z = gamma * s / sqrt(mean(s * s) + epsilon) along each row of s = x + skip, a row at a time.

The data are halves, and the arithmetic is in floats. This is a first draft: `prefetch`, `fold` and
`keep_gamma` each switch on one of the tutorial's improvements.
"""

import math

import numpy as np

import aicore_sim
from aicore_sim import asc

LANES = 64  # floats in one repeat of a vector instruction
EPSILON = 1e-6


class KernelAddNorm:
    def __init__(self, x, skip, gamma, z, columns, buffers):
        self.x, self.skip, self.gamma, self.z = map(in_gm, (x, skip, gamma, z))
        self.columns = columns

        self.pipe = asc.TPipe()
        self.in_x = asc.TQue(asc.TPosition.VECIN, 1)
        self.in_skip = asc.TQue(asc.TPosition.VECIN, 1)
        self.in_gamma = asc.TQue(asc.TPosition.VECIN, 1)
        self.out_z = asc.TQue(asc.TPosition.VECOUT, 1)
        for queue in self.in_x, self.in_skip, self.in_gamma, self.out_z:
            self.pipe.init_buffer(queue, buffers, 2 * columns)
        floats = asc.TBuf(asc.TPosition.VECCALC)
        self.pipe.init_buffer(floats, 4 * (3 * columns + LANES))
        self.row, self.squares, self.weights, self.work = (
            floats.get(asc.float32)[part * columns :] for part in range(4)
        )

    def process(self, rows, prefetch, fold, keep_gamma):
        mine = range(asc.get_block_idx(), rows, asc.get_block_num())
        for i, row in enumerate(mine):
            if i == 0 or not prefetch:
                self.copy_in(row)
            if i == 0 or not keep_gamma:
                self.load(self.in_gamma, self.gamma)
                self.widen(self.in_gamma, self.weights)
            self.add()
            if prefetch and i + 1 < len(mine):
                self.copy_in(mine[i + 1])
            self.scale(self.folded_sum() if fold else self.plain_sum())
            self.copy_out(row)

    def copy_in(self, row):
        self.load(self.in_x, self.x[row * self.columns :])
        self.load(self.in_skip, self.skip[row * self.columns :])

    def load(self, queue, source):
        local = queue.alloc_tensor(asc.float16)
        asc.data_copy(local, source, self.columns)
        queue.enque(local)

    def widen(self, queue, target):
        local = queue.deque(asc.float16)
        asc.cast(target, local, asc.RoundMode.CAST_NONE, self.columns)
        queue.free_tensor(local)

    def add(self):
        self.widen(self.in_x, self.row)
        self.widen(self.in_skip, self.squares)
        asc.add(self.row, self.row, self.squares, self.columns)
        asc.mul(self.squares, self.row, self.row, self.columns)

    def plain_sum(self):
        asc.reduce_sum(self.work, self.squares, self.work, self.columns)
        return self.work.get_value(0)

    def folded_sum(self):
        # With a repeat stride of 0, every repeat is added to the same 64 sums.
        in_place = asc.BinaryRepeatParams(1, 1, 1, 0, 8, 0)
        asc.duplicate(self.work, 0.0, LANES)
        asc.add(self.work, self.squares, self.work, LANES, self.columns // LANES, in_place)
        asc.whole_reduce_sum(self.work, self.work, LANES, 1, 1, 1, 8)
        return self.work.get_value(0)

    def scale(self, total):
        asc.muls(self.row, self.row, 1 / math.sqrt(total / self.columns + EPSILON), self.columns)
        asc.mul(self.row, self.row, self.weights, self.columns)
        local = self.out_z.alloc_tensor(asc.float16)
        asc.cast(local, self.row, asc.RoundMode.CAST_RINT, self.columns)
        self.out_z.enque(local)

    def copy_out(self, row):
        local = self.out_z.deque(asc.float16)
        asc.data_copy(self.z[row * self.columns :], local, self.columns)
        self.out_z.free_tensor(local)


def in_gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


@asc.jit
def add_norm(x, skip, gamma, z, rows, columns, buffers, prefetch, fold, keep_gamma):
    KernelAddNorm(x, skip, gamma, z, columns, buffers).process(rows, prefetch, fold, keep_gamma)


def case(
    rows: int = 16,
    columns: int = 4096,
    buffers: int = 1,
    prefetch: bool = False,
    fold: bool = False,
    keep_gamma: bool = False,
) -> aicore_sim.Case:
    if min(rows, buffers) < 1:
        raise ValueError("rows and buffers must be at least 1")
    if columns < 1 or columns % LANES:
        raise ValueError(f"columns must be a positive multiple of {LANES}, not {columns}")

    def reference(x, skip, gamma):
        s = x.astype(np.float64) + skip
        return {"z": gamma * s / np.sqrt((s * s).mean(axis=1, keepdims=True) + EPSILON)}

    matrix = aicore_sim.TensorSpec((rows, columns), np.float16)
    switches = {"prefetch": prefetch, "fold": fold, "keep_gamma": keep_gamma}
    return aicore_sim.Case(
        add_norm,
        inputs={
            "x": matrix,
            "skip": matrix,
            "gamma": aicore_sim.TensorSpec((columns,), np.float16),
        },
        outputs={"z": matrix},
        scalars={"rows": rows, "columns": columns, "buffers": buffers, **switches},
        reference=reference,
    )
