"""As `cube_kernels`, for the measured kernels that use the Matmul library."""

from itertools import product

from aicore_sim import asc
from aicore_sim.asc import adv
from benchmarks.accuracy.kernels import Position, in_gm

SIZE = 8192
ND, NZ = adv.CubeFormat.ND, adv.CubeFormat.NZ


def tiling(shape, share, base, steps, buffers):
    names = [f"{part}_{axis}" for part in ("single_core", "base") for axis in "mnk"]
    sizes = dict(zip(names, (*share, *base), strict=True))
    loads = {"step_k_a": steps[0], "step_k_b": steps[1], "step_m": 1, "step_n": 1}
    depths = {"depth_a1": steps[0] * buffers, "depth_b1": steps[1] * buffers}
    l0 = {"db_l0a": 2, "db_l0b": 2, "db_l0c": 1}
    m, n, k = shape
    return adv.TCubeTiling(m=m, n=n, k_a=k, k_b=k, **sizes | loads | depths | l0)


@asc.jit(matmul_cube_only=True)
def library_matmul(
    x, y, z, shorten, *, base, steps=None, rounds=1, constant=False, unit_flag=False
):
    """8192-cubed, with y stored transposed. With `steps` the schedule is MDL, and otherwise NORM.

    24 cores form a grid of 4 by 6 in each round. One core alone is shortened along N.
    """
    across, down = divmod(asc.get_block_idx(), 4)
    height, width = SIZE // shorten // rounds // 4, 1536
    if asc.get_block_num() == 1:
        height, width = SIZE, SIZE // shorten
    half = adv.MatmulType(Position.GM, ND, x.dtype)
    config = adv.get_mdl_config(en_unit_flag=unit_flag) if steps else adv.get_normal_config()
    matmul = adv.Matmul(half, half, half, half, config, has_constant_tiling=constant)
    share = height, min(width, SIZE - across * width), SIZE
    own = tiling((SIZE,) * 3, share, base, steps or (1, 1), 2 if steps else 1)
    adv.register_matmul(asc.TPipe(), None, matmul, own)
    for top in range(down * height, rounds * 4 * height, 4 * height):
        matmul.set_tensor_a(in_gm(x)[top * SIZE :])
        matmul.set_tensor_b(in_gm(y)[across * width * SIZE :], transpose=True)
        matmul.iterate_all(in_gm(z)[top * SIZE + across * width :])
    matmul.end()


def _grouped_matmul(x, y, z, sums, shorten, *, slots):
    """Eight int8 products of 1024 by 8192 by 1024, dealt to the cores in pieces of 128 by 1024.

    Each base block goes through one of a core's `slots` in GM to its vector cores.
    """
    pipe, block = asc.TPipe(), asc.get_block_idx() // asc.get_task_ratio()
    pieces = list(product(range(0, SIZE // shorten, 128), range(0, SIZE, 1024)))
    matmul = _int8_matmul(pipe) if asc.ascend_is_aic() else None
    epilogue = None if matmul else Epilogue(pipe, in_gm(y).reinterpret_cast(asc.float32), in_gm(z))
    turn = 0
    for top, left in pieces[block :: asc.get_block_num()]:
        if matmul:
            matmul.set_tensor_a(in_gm(x).reinterpret_cast(asc.int8)[top * 1024 :])
            matmul.set_tensor_b(
                in_gm(y).reinterpret_cast(asc.int8)[(top // 1024 * SIZE + left) * 1024 :]
            )
        for column in range(left, left + 1024, 256):
            place = (turn % slots * asc.get_block_num() + block) * 128 * 256
            slot = in_gm(sums).reinterpret_cast(asc.int32)[place:]
            if matmul:
                matmul.iterate()
                if turn >= slots:
                    asc.cross_core_wait_flag(1)
                matmul.get_tensor_c(slot, en_sequential_write=True)
                asc.cross_core_set_flag(0, 2, asc.PipeID.PIPE_FIX)
            else:
                epilogue.finish(slot, top, column)
            turn += 1
    for _ in range(min(turn, slots) if matmul else 0):
        asc.cross_core_wait_flag(1)


grouped_one_vector_core, grouped_two_vector_cores = (
    asc.jit(_grouped_matmul, kernel_type=each, matmul_cube_only=True)
    for each in (asc.KernelType.MIX_AIC_1_1, asc.KernelType.MIX_AIC_1_2)
)


def _int8_matmul(pipe):
    kinds = (ND, asc.int8), (NZ, asc.int8), (ND, asc.int32)
    types = (adv.MatmulType(Position.GM, *each) for each in kinds)
    config = adv.get_mdl_config(en_unit_flag=True)
    matmul = adv.Matmul(*types, matmul_config=config, has_constant_tiling=True)
    own = tiling((1024, SIZE, 1024), (128, 1024, 1024), (128, 256, 128), (8, 4), 2)
    adv.register_matmul(pipe, None, matmul, own)
    return matmul


class Epilogue:
    """Scales a base block by column and by row, and applies GELU, 24 rows at a time."""

    def __init__(self, pipe, scales, z):
        self.scales, self.z, self.strips = scales, z, 0
        positions = [Position.VECIN] * 3 + [Position.VECOUT]
        queues = self.by_column, self.by_row, self.sums, self.results = [*map(asc.TQue, positions)]
        for queue, nbytes in zip(queues, (1024, 512, 24 * 1024, 12 * 1024), strict=True):
            pipe.init_buffer(queue, 2, nbytes)
        pipe.init_buffer(scratch := asc.TBuf(), 4 * 24 * 1024)
        self.parts = [scratch.get(asc.float32)[part * 24 * 256 :] for part in range(4)]

    def finish(self, slot, top, column):
        by_column = self.load(self.by_column, self.scales[column:], 1, 256)
        asc.cross_core_wait_flag(0)
        for row in range(0, 128, 24):
            self.strips += 1
            if self.strips % asc.get_task_ratio() == asc.get_sub_block_idx():
                self.strip(slot[row * 256 :], by_column, min(24, 128 - row), top + row, column)
        self.by_column.free_tensor(by_column)
        asc.cross_core_set_flag(1, 2, asc.PipeID.PIPE_MTE2)

    def strip(self, source, by_column, rows, top, column):
        (scaled, factors, inputs, outputs), count = self.parts, rows * 256
        sums = self.load(self.sums, source, rows, 256)
        by_row = self.load(self.by_row, self.scales[top:], 1, rows)
        adv.broadcast(factors, by_row, (rows, 256), (rows, 1), inputs)
        self.by_row.free_tensor(by_row)
        adv.dequant(scaled, sums, by_column, adv.DequantParams(rows, 256, 256), inputs)
        self.sums.free_tensor(sums)
        asc.mul(inputs, scaled, factors, count)
        adv.faster_gelu(outputs, inputs, count, scaled.view(scaled.address, 48 * 1024, asc.uint8))
        result = self.results.alloc_tensor(asc.float16)
        asc.cast(result, outputs, asc.RoundMode.CAST_NONE, count)
        self.results.enque(result)
        layout = asc.DataCopyExtParams(rows, 512, 0, 2 * (SIZE - 256))
        asc.data_copy_pad(self.z[top * SIZE + column :], self.results.deque(asc.float16), layout)
        self.results.free_tensor(result)

    @staticmethod
    def load(queue, source, rows, columns):
        local = queue.alloc_tensor(source.dtype)
        asc.data_copy_pad(local, source, asc.DataCopyExtParams(rows, 4 * columns))
        queue.enque(local)
        return queue.deque(source.dtype)
