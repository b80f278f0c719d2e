"""z = x + y, in the three stages of every Ascend C kernel: CopyIn, Compute and CopyOut."""

import aicore_sim
from aicore_sim import asc

BLOCK = 32  # bytes; UB addresses, and the lengths that DataCopy takes, are multiples of it


class KernelAdd:
    def __init__(self, x, y, z, length, tile, depth, buffers):
        self.dtype = x.dtype
        self.tile = tile
        self.depth = depth

        # Each core takes an equal share, in whole blocks. The last ones get what is left.
        per_block = BLOCK // self.dtype.sizeof()
        share = ceil_div(length, asc.get_block_num() * per_block) * per_block
        start = min(asc.get_block_idx() * share, length)
        self.length = min(share, length - start)

        self.x_gm = asc.GlobalTensor()
        self.y_gm = asc.GlobalTensor()
        self.z_gm = asc.GlobalTensor()
        self.x_gm.set_global_buffer(x + start, self.length)
        self.y_gm.set_global_buffer(y + start, self.length)
        self.z_gm.set_global_buffer(z + start, self.length)

        # `depth` is how many tiles may wait in a queue; `buffers` is how many it has room for.
        self.pipe = asc.TPipe()
        self.in_x = asc.TQue(asc.TPosition.VECIN, depth)
        self.in_y = asc.TQue(asc.TPosition.VECIN, depth)
        self.out_z = asc.TQue(asc.TPosition.VECOUT, depth)
        self.pipe.init_buffer(self.in_x, buffers, tile * self.dtype.sizeof())
        self.pipe.init_buffer(self.in_y, buffers, tile * self.dtype.sizeof())
        self.pipe.init_buffer(self.out_z, buffers, tile * self.dtype.sizeof())

    def process(self):
        tiles = ceil_div(self.length, self.tile)
        ahead = self.depth - 1
        for i in range(min(ahead, tiles)):
            self.copy_in(i)
        for i in range(tiles):
            if i + ahead < tiles:
                self.copy_in(i + ahead)
            self.compute(i)
            self.copy_out(i)

    def copy_in(self, i):
        x_local = self.in_x.alloc_tensor(self.dtype)
        y_local = self.in_y.alloc_tensor(self.dtype)
        count = self.count(i)
        nbytes = count * self.dtype.sizeof()
        if nbytes % BLOCK == 0:
            asc.data_copy(x_local, self.x_gm[i * self.tile :], count)
            asc.data_copy(y_local, self.y_gm[i * self.tile :], count)
        else:
            row, no_pad = asc.DataCopyExtParams(1, nbytes), asc.DataCopyPadExtParams(self.dtype)
            asc.data_copy_pad(x_local, self.x_gm[i * self.tile :], row, no_pad)
            asc.data_copy_pad(y_local, self.y_gm[i * self.tile :], row, no_pad)
        self.in_x.enque(x_local)
        self.in_y.enque(y_local)

    def compute(self, i):
        x_local = self.in_x.deque(self.dtype)
        y_local = self.in_y.deque(self.dtype)
        z_local = self.out_z.alloc_tensor(self.dtype)
        asc.add(z_local, x_local, y_local, self.count(i))
        self.out_z.enque(z_local)
        self.in_x.free_tensor(x_local)
        self.in_y.free_tensor(y_local)

    def copy_out(self, i):
        z_local = self.out_z.deque(self.dtype)
        count = self.count(i)
        nbytes = count * self.dtype.sizeof()
        if nbytes % BLOCK == 0:
            asc.data_copy(self.z_gm[i * self.tile :], z_local, count)
        else:
            asc.data_copy_pad(self.z_gm[i * self.tile :], z_local, asc.DataCopyExtParams(1, nbytes))
        self.out_z.free_tensor(z_local)

    def count(self, i):
        """The elements in tile i. Only the last may be short."""
        return min(self.tile, self.length - i * self.tile)


def ceil_div(a, b):
    return (a + b - 1) // b


@asc.jit
def add(x, y, z, length, tile, depth, buffers):
    KernelAdd(x, y, z, length, tile, depth, buffers).process()


def case(
    length: int = 2048,
    tile: int = 2048,
    depth: int = 1,
    buffers: int | None = None,
    dtype: str = "float16",
) -> aicore_sim.Case:
    """What `aicore-sim run` launches. `-p NAME=VALUE` sets these parameters."""
    if buffers is None:
        buffers = depth
    scalars = {"length": length, "tile": tile, "depth": depth, "buffers": buffers}
    for name, value in scalars.items():
        if value < 1:
            raise ValueError(f"{name} must be at least 1, not {value}")
    vector = aicore_sim.TensorSpec((length,), dtype)
    return aicore_sim.Case(
        add,
        inputs={"x": vector, "y": vector},
        outputs={"z": vector},
        scalars=scalars,
        reference=lambda x, y: {"z": x + y},
    )
