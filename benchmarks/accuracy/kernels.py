"""Kernels with the structure of those that were measured, written against the public facade.

Each takes its arrays first. A `shorten` of n does an nth of the work.
"""

from aicore_sim import asc

Event, Position = asc.HardEvent, asc.TPosition
HALF = 2  # bytes


def empty():
    pass


def static_add(x, y, z, shorten, *, tile, layout, serial=False, bypass=False, scalar=False):
    """Add rows of 8192 halves, dealt to the cores, through static tensors and flags set by hand.

    `layout` has the addresses of x, y and z for each set of buffers. With `serial`, a set is
    loaded again only once its result has been stored.
    """
    first, rows = share(8192 // shorten, asc.get_block_num(), asc.get_block_idx())
    start, end = first * 8192, (first + rows) * 8192
    x_gm, y_gm, z_gm = in_gm(x, bypass), in_gm(y, bypass), in_gm(z)
    sets = [[in_ub(x.dtype, address, tile) for address in addresses] for addresses in layout]
    reuse = [Event.MTE3_MTE2] if serial else [Event.V_MTE2, Event.MTE3_V]

    each_flag(asc.set_flag, reuse, len(sets))
    for i, offset in enumerate(range(start, end, tile)):
        side, count = i % len(sets), min(tile, end - offset)
        x_ub, y_ub, z_ub = sets[side]
        asc.wait_flag(reuse[0], side)
        asc.data_copy(x_ub, x_gm[offset:], count)
        asc.data_copy(y_ub, y_gm[offset:], count)
        hand_over(Event.MTE2_V, side)
        if not serial:
            asc.wait_flag(Event.MTE3_V, side)
        if scalar:
            for j in range(count):
                z_ub.set_value(j, x_ub.get_value(j) + y_ub.get_value(j))
        else:
            asc.add(z_ub, x_ub, y_ub, count)
        if not serial:
            asc.set_flag(Event.V_MTE2, side)
        hand_over(Event.V_MTE3, side)
        asc.data_copy(z_gm[offset:], z_ub, count)
        asc.set_flag(reuse[-1], side)
    each_flag(asc.wait_flag, reuse, len(sets))


def queued(x, y, z, shorten, *, operation, length, tile, buffers):
    """The textbook kernel: three queues, and whole tiles dealt to the cores in equal runs."""
    tiles = length // tile // shorten
    each = -(-tiles // asc.get_block_num())
    first = asc.get_block_idx() * each
    x_gm, y_gm, z_gm = in_gm(x), in_gm(y), in_gm(z)
    pipe = asc.TPipe()
    in_x, in_y = asc.TQue(Position.VECIN, 1), asc.TQue(Position.VECIN, 1)
    out_z = asc.TQue(Position.VECOUT, 1)
    for queue in (in_x, in_y, out_z):
        pipe.init_buffer(queue, buffers, tile * HALF)

    for offset in range(first * tile, min(first + each, tiles) * tile, tile):
        for queue, source in ((in_x, x_gm), (in_y, y_gm)):
            local = queue.alloc_tensor(x.dtype)
            asc.data_copy(local, source[offset:], tile)
            queue.enque(local)

        x_ub, y_ub = in_x.deque(x.dtype), in_y.deque(x.dtype)
        z_ub = out_z.alloc_tensor(x.dtype)
        getattr(asc, operation)(z_ub, x_ub, y_ub, tile)
        out_z.enque(z_ub)
        in_x.free_tensor(x_ub)
        in_y.free_tensor(y_ub)

        z_ub = out_z.deque(x.dtype)
        asc.data_copy(z_gm[offset:], z_ub, tile)
        out_z.free_tensor(z_ub)


def read_matrix(x, shorten, *, columns, tile, slices=1, passes=1):
    """Load a matrix of 12288 rows, dealt to the cores, one slice of columns after another."""
    first, rows = share(12288 // shorten, asc.get_block_num(), asc.get_block_idx())
    height, width = tile
    x_gm, x_ub = in_gm(x), in_ub(x.dtype, 0, height * width)
    for left in range(0, columns, columns // slices):
        for row in [*range(first, first + rows, height)] * passes:
            for column in range(left, left + columns // slices, width):
                load_tile(x_ub, x_gm, row, column, height, min(width, columns - column), columns)


def read_together(x, shorten, *, rotate):
    """Every core loads the same 48 bands of 128 by 512, past L2; `rotate` staggers their order."""
    x_gm, x_ub = in_gm(x, bypass=True), in_ub(x.dtype, 0, 128 * 64)
    for step in range(48 // shorten):
        band = (step + rotate * asc.get_block_idx()) % 48
        for column in range(0, 512, 64):
            load_tile(x_ub, x_gm, band * 128, column, 128, 64, 512)


def nd_to_nz(x, z, shorten, *, pitch):
    """Turn 8192 by 8192 halves into columns 16 wide, which in UB lie `pitch` blocks apart."""
    size, height, width = 8192, 144, 128
    down, across = divmod(asc.get_block_idx(), 8)
    first, bands = share(-(-size // height), 6, down)
    corners = [
        (band * height, (across * 8 + i) * width)
        for band in range(first, first + bands)
        for i in range(8 // shorten)
    ]
    x_gm, z_gm = in_gm(x), in_gm(z)
    nd_length, nz_length = height * width, pitch * width
    nd = [in_ub(x.dtype, side * nd_length * HALF, nd_length) for side in (0, 1)]
    nz = [in_ub(x.dtype, (2 * nd_length + side * nz_length) * HALF, nz_length) for side in (0, 1)]
    reuse = [Event.V_MTE2, Event.MTE3_V]

    each_flag(asc.set_flag, reuse, 2)
    for i, (row, column) in enumerate(corners):
        side, rows = i % 2, min(height, size - row)
        asc.wait_flag(Event.V_MTE2, side)
        load_tile(nd[side], x_gm, row, column, rows, width, size)
        hand_over(Event.MTE2_V, side)
        asc.wait_flag(Event.MTE3_V, side)
        asc.copy(nz[side], nd[side], width, rows, asc.CopyRepeatParams(pitch, 1, 1, 8))
        asc.set_flag(Event.V_MTE2, side)
        hand_over(Event.V_MTE3, side)
        columns = asc.DataCopyParams(width // 16, rows, pitch - rows, size - rows)
        asc.data_copy(z_gm[row * 16 + column * size :], nz[side], columns)
        asc.set_flag(Event.MTE3_V, side)
    each_flag(asc.wait_flag, reuse, 2)


def binary_loop(x, y, z, shorten, *, operation):
    """One operation on 256 halves, 10000 times."""
    x_ub, y_ub, z_ub = held(x.dtype, 256, Position.VECIN, Position.VECIN, Position.VECOUT)
    asc.data_copy(x_ub, in_gm(x), 256)
    asc.data_copy(y_ub, in_gm(y), 256)
    for _ in range(10000 // shorten):
        getattr(asc, operation)(z_ub, x_ub, y_ub, 256)
    asc.data_copy(in_gm(z), z_ub, 256)


def transcendental_loop(x, z, shorten):
    x_ub, z_ub = held(x.dtype, 256, Position.VECIN, Position.VECOUT)
    asc.data_copy(x_ub, in_gm(x), 256)
    for _ in range(10000 // shorten):
        asc.exp(z_ub, x_ub, 256)
        for operation in (asc.ln, asc.sqrt, asc.rsqrt):
            operation(z_ub, z_ub, 256)
    asc.data_copy(in_gm(z), z_ub, 256)


def copy_loop(x, z, shorten, *, length, tile):
    """Loads and stores that wait for their own pipes, and not for each other."""
    x_gm, z_gm = in_gm(x), in_gm(z)
    (local,) = held(x.dtype, tile, Position.VECIN)
    for offset in range(0, length // shorten, tile):
        asc.data_copy(local, x_gm[offset:], tile)
        asc.pipe_barrier(asc.PipeID.PIPE_MTE2)
        asc.data_copy(z_gm[offset:], local, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_MTE3)


def bank_loop(*, calls, src1, dst, src0_strides=(1, 8)):
    """A float Add of 64 repeats, whose first source is at address 0."""
    x, y, z = (in_ub(asc.float32, address, 4096) for address in (0, src1, dst))
    block_stride, repeat_stride = src0_strides
    strides = asc.BinaryRepeatParams(1, block_stride, 1, 8, repeat_stride, 8)
    for _ in range(calls):
        asc.add(z, x, y, 64, 64, strides)


def share(total, parts, part):
    """Where a part starts, and its size. The first ones take the remainder."""
    each, spare = divmod(total, parts)
    return part * each + min(part, spare), each + (part < spare)


def in_gm(address, bypass=False):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    if bypass:
        tensor.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)
    return tensor


def in_ub(dtype, address, length):
    return asc.LocalTensor(dtype, Position.VECCALC, address, length)


def held(dtype, length, *positions):
    """A tensor from a queue of its own at each position, never to be given back."""
    pipe, queues = asc.TPipe(), [asc.TQue(position, 1) for position in positions]
    for queue in queues:
        pipe.init_buffer(queue, 1, length * dtype.sizeof())
    return [queue.alloc_tensor(dtype) for queue in queues]


def load_tile(local, matrix, row, column, height, width, columns):
    rows = asc.DataCopyExtParams(height, width * HALF, (columns - width) * HALF)
    asc.data_copy_pad(local, matrix[row * columns + column :], rows)


def hand_over(event, id):
    asc.set_flag(event, id)
    asc.wait_flag(event, id)


def each_flag(call, events, ids):
    for event in events:
        for id in range(ids):
            call(event, id)
