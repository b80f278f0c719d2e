"""As `kernels`, for the Cube core. They only take time, so their results mean nothing."""

from aicore_sim import asc
from benchmarks.accuracy.kernels import HALF, Event, Position, each_flag, hand_over, in_gm, share

KIB = 1024
FRACTAL = 256  # halves
SIDE = 128  # of the square tiles
TILE = SIDE * SIDE

cube_only = asc.jit(kernel_type=asc.KernelType.AIC_ONLY)


@cube_only
def read_nd2nz(x, shorten, *, columns, tile, slices=1, passes=1):
    """Load a matrix of 12288 rows into L1, dealt to the cores, a slice of columns at a time."""
    first, rows = share(12288 // shorten, asc.get_block_num(), asc.get_block_idx())
    height, width = tile
    x_gm, x_l1 = in_gm(x), asc.LocalTensor(x.dtype, Position.A1, 0, height * width)
    for left in range(0, columns, columns // slices):
        for row in [*range(first, first + rows, height)] * passes:
            for column in range(left, left + columns // slices, width):
                layout = nd2nz(height, min(width, columns - column), columns)
                asc.data_copy(x_l1, x_gm[row * columns + column :], layout)


@cube_only
def read_nd2nz_together(x, shorten, *, rotate):
    """Every core loads the same 24 bands of 256 by 512, past L2; `rotate` staggers their order."""
    x_gm, x_l1 = in_gm(x, bypass=True), asc.LocalTensor(x.dtype, Position.A1, 0, 256 * 64)
    for step in range(24 // shorten):
        band = (step + rotate * asc.get_block_idx()) % 24
        for column in range(0, 512, 64):
            asc.data_copy(x_l1, x_gm[band * 256 * 512 + column :], nd2nz(256, 64, 512))


@cube_only
def l1_loop(x, shorten, *, span):
    """1280 loads of 256 KiB, which go round the core's own `span` of halves."""
    length, span = 128 * KIB, span // shorten
    x_gm, x_l1 = in_gm(x)[asc.get_block_idx() * span :], held(x.dtype, length)
    for step in range(1280 // shorten):
        asc.data_copy(x_l1, x_gm[step * length % span :], length)


@cube_only
def l0_loop(x, z, shorten):
    """20480 loads of 32 fractals into L0A, between a load of L1 and a store from it."""
    pipe, queues = asc.TPipe(), [asc.TQue(Position.A1, 1), asc.TQue(Position.A2, 1)]
    for queue, nbytes in zip(queues, (256 * KIB, 16 * KIB), strict=True):
        pipe.init_buffer(queue, 1, nbytes)
    x_l1, x_l0 = (queue.alloc_tensor(x.dtype) for queue in queues)
    asc.data_copy(x_l1, in_gm(x), 128 * KIB)
    for _ in range(20480 // shorten):
        asc.load_data(x_l0, x_l1, fractals(32))
    asc.data_copy(in_gm(z), x_l1, asc.DataCopyParams(1, 16, 0, 0))


class Tiles:
    """Products of square tiles, through a queue with one buffer at each stage."""

    def __init__(self, pipe, x, y, z):
        self.x, self.y, self.z = in_gm(x), in_gm(y), in_gm(z)
        positions = Position.A1, Position.B1, Position.A2, Position.B2, Position.CO1
        *self.inputs, self.results = (asc.TQue(position, 1) for position in positions)
        for queue in self.inputs:
            pipe.init_buffer(queue, 1, TILE * HALF)
        pipe.init_buffer(self.results, 1, TILE * 2 * HALF)

    def multiply(self, tile):
        in_l1, in_l0 = self.inputs[:2], self.inputs[2:]
        for queue, matrix in zip(in_l1, (self.x, self.y), strict=True):
            local = queue.alloc_tensor(asc.float16)
            asc.data_copy(local, matrix[tile * TILE :], nd2nz(SIDE, SIDE, SIDE))
            queue.enque(local)

        for source, target, transpose in zip(in_l1, in_l0, (False, True), strict=True):
            whole, split = source.deque(asc.float16), target.alloc_tensor(asc.float16)
            for row in range(8):
                strip = fractals(8, stride=8, transpose=transpose)
                asc.load_data(split[row * 8 * FRACTAL :], whole[row * FRACTAL :], strip)
            target.enque(split)
            source.free_tensor(whole)

        operands = [queue.deque(asc.float16) for queue in in_l0]
        product = self.results.alloc_tensor(asc.float32)
        asc.mmad(product, *operands, asc.MmadParams(m=SIDE, n=SIDE, k=SIDE))
        self.results.enque(product)
        for queue, operand in zip(in_l0, operands, strict=True):
            queue.free_tensor(operand)

    def store(self, times=1):
        product = self.results.deque(asc.float32)
        for _ in range(times):
            asc.fixpipe(self.z, product, row_major(SIDE, SIDE, SIDE))
        self.results.free_tensor(product)


@cube_only
def tile_products(x, y, sums, shorten, *, products, stores=1):
    """Products that go round 32 pairs of tiles, each stored to the same place."""
    tiles = Tiles(asc.TPipe(), x, y, sums)
    for product in range(max(products // shorten, 1)):
        tiles.multiply(product % 32)
        tiles.store(max(stores // shorten, 1))


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_1)
def products_then_add(x, y, z, sums, shorten, *, products):
    """The vector core waits for the products, and then makes one small Add without any flags."""
    pipe = asc.TPipe()
    tiles = Tiles(pipe, x, y, sums)
    if asc.ascend_is_aic():
        for product in range(products):
            tiles.multiply(product)
            tiles.store()
    asc.sync_all(is_aiv_only=False)
    if not asc.ascend_is_aic():
        local = asc.LocalTensor(x.dtype, Position.VECCALC, 0, 256)
        asc.data_copy(local, in_gm(x), 256)
        asc.add(local, local, local, 256)
        asc.data_copy(in_gm(z), local, 256)


@cube_only
def matmul(x, y, z, shorten, *, rounds):
    """8192-cubed, with y stored transposed. In each round the cores form a grid of 4 by 6.

    L1 and L0 have two buffers for each operand, and the unit flag guards L0C's one.
    """
    size, height, width, depth = 8192, 128, 256, 64
    across, down = divmod(asc.get_block_idx(), 4)
    rows = size // shorten // rounds // 4
    corners = [
        (row, column)
        for top in range(down * rows, size // shorten, 4 * rows)
        for column in range(across * 1536, min(across * 1536 + 1536, size), width)
        for row in range(top, top + rows, height)
    ]
    a = Panels(x, Position.A1, 0, height, steps=8, first_id=0)
    b = Panels(y, Position.B1, 256 * KIB, width, steps=4, first_id=2)
    a_l0, b_l0 = (
        [asc.LocalTensor(x.dtype, position, side * 32 * KIB, extent * depth) for side in (0, 1)]
        for position, extent in ((Position.A2, height), (Position.B2, width))
    )
    sums, z_gm = asc.LocalTensor(asc.float32, Position.CO1, 0, height * width), in_gm(z)
    window = asc.LoadData3DParamsV2(
        l1_h=1, l1_w=height, channel_size=depth, k_extension=depth, m_extension=height
    )
    strip, steps = fractals(width // 16), size // depth
    forms = [
        asc.MmadParams(
            m=height, n=width, k=depth, cmatrix_init_val=not step, unit_flag=2 + (step == steps - 1)
        )
        for step in range(steps)
    ]
    rounded = row_major(height, width, size, quant_pre=asc.QuantModes.F322F16, unit_flag=3)

    each_flag(asc.set_flag, [Event.MTE1_MTE2], 4)
    each_flag(asc.set_flag, [Event.M_MTE1], 2)
    for row, column in corners:
        a.begin(row)
        b.begin(column)
        for step, form in enumerate(forms):
            side = step % 2
            asc.wait_flag(Event.M_MTE1, side)
            a_l1, b_l1 = a.take(step), b.take(step)
            asc.load_data(a_l0[side], a_l1, window)
            for start in range(0, width * depth, width * 16):
                asc.load_data(b_l0[side][start:], b_l1[start:], strip)
            a.give_back(step)
            b.give_back(step)
            hand_over(Event.MTE1_M, side)
            asc.mmad(sums, a_l0[side], b_l0[side], form)
            asc.set_flag(Event.M_MTE1, side)
            b.prefetch(step)
            a.prefetch(step)
        asc.fixpipe(z_gm[row * size + column :], sums, rounded)
    each_flag(asc.wait_flag, [Event.MTE1_MTE2], 4)
    each_flag(asc.wait_flag, [Event.M_MTE1], 2)


class Panels:
    """One operand's two buffers in L1. Each holds `steps` steps along K, of 64 columns each."""

    def __init__(self, matrix, position, address, rows, *, steps, first_id):
        self.matrix, self.rows, self.steps, self.first_id = in_gm(matrix), rows, steps, first_id
        length = rows * steps * 64
        self.buffers = [
            asc.LocalTensor(matrix.dtype, position, address + side * length * HALF, length)
            for side in (0, 1)
        ]

    def begin(self, row):
        self.row, self.loaded = row, 0
        self.prefetch(0)

    def prefetch(self, step):
        columns, side = self.steps * 64, self.loaded % 2
        if (step == 0 or (step + 1) % self.steps == 0) and self.loaded * columns < 8192:
            source = self.matrix[self.row * 8192 + self.loaded * columns :]
            asc.wait_flag(Event.MTE1_MTE2, self.first_id + side)
            asc.data_copy(self.buffers[side], source, nd2nz(self.rows, columns, 8192))
            asc.set_flag(Event.MTE2_MTE1, self.first_id + side)
            self.loaded += 1

    def take(self, step):
        panel, place = divmod(step, self.steps)
        if place == 0:
            asc.wait_flag(Event.MTE2_MTE1, self.first_id + panel % 2)
        return self.buffers[panel % 2][place * self.rows * 64 :]

    def give_back(self, step):
        if (step + 1) % self.steps == 0:
            asc.set_flag(Event.MTE1_MTE2, self.first_id + step // self.steps % 2)


def held(dtype, length):
    pipe, queue = asc.TPipe(), asc.TQue(Position.A1, 1)
    pipe.init_buffer(queue, 1, length * HALF)
    return queue.alloc_tensor(dtype)


def nd2nz(rows, columns, pitch):
    return asc.Nd2NzParams(1, rows, columns, 0, pitch, rows, 1, 0)


def fractals(count, stride=1, transpose=False):
    return asc.LoadData2DParams(repeat_times=count, src_stride=stride, if_transpose=transpose)


def row_major(rows, columns, pitch, **options):
    return asc.FixpipeParamsV220(
        n_size=columns, m_size=rows, src_stride=rows, dst_stride=pitch, **options
    )
