"""BilinearInterpolation, GroupBarrier, spilling, the registers, the marks and pyasc's extras."""

import struct

import numpy as np
import pytest
from harness import gm, in_ub, rules

from aicore_sim import asc, simulate

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("by_block", [False, True])
@pytest.mark.parametrize(("across", "down", "mask"), [(1, 1, 128), (3, 2, 128), (2, 3, 40)])
def test_bilinear_interpolation(by_block, across, down, mask):
    x = RNG.integers(-9, 9, (20, 16)).astype(np.float16)
    weights = RNG.integers(-4, 4, 48).astype(np.float16)
    picks = RNG.integers(0, 20, (down, across, 8))
    y, expected = np.zeros((2, down, 160), np.float16)
    for row, column, lane in np.ndindex(down, across, mask):
        repeat, block = row * across + column, lane // 16
        weight = weights[8 * repeat + block if by_block else repeat]
        expected[row, lane] += x[picks[row, column, block], lane % 16] * weight

    def body(*tensors):
        asc.bilinear_interpolation(*tensors[:4], mask, across, by_block, 1, 160, down, tensors[4])

    offsets, scratch = (picks * 32).astype(np.uint32), np.zeros(4096, np.uint8)
    assert rules(in_ub(body, y, x, offsets, weights, scratch)) == []
    np.testing.assert_array_equal(y, expected)


@pytest.mark.parametrize(("arrivals", "found"), [(2, []), (1, ["deadlock"])])
def test_a_group_barrier_holds_the_waiters_until_all_have_arrived(arrivals, found):
    def kernel(workspace, middle, y):
        asc.TPipe()
        barrier, block = asc.GroupBarrier(workspace, 2, 3), asc.get_block_idx()
        local = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 256)
        assert barrier.get_workspace_len() == 3 * 512
        if block < 3:
            barrier.wait(block)
            asc.data_copy(local, gm(middle), 256)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            asc.data_copy(gm(y + 256 * block), local, 256)
        elif block - 3 < arrivals:
            asc.duplicate(local, block, 128)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            asc.data_copy(gm(middle + 128 * (block - 3)), local, 128)
            barrier.arrive(block - 3)

    y = np.zeros((3, 256), np.float32)
    result = simulate(kernel, np.zeros(1536, np.uint8), np.zeros(256, np.float32), y, cores=5)
    assert rules(result) == found
    assert found or (y == np.repeat([3, 4], 128)).all()


@pytest.mark.parametrize(("offset", "ok"), [(32, True), (64, False)])
def test_spilling_needs_no_flags_and_stays_in_its_buffer(offset, ok):
    def kernel(workspace, y):
        pipe, local = asc.TPipe(), asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 64)
        pipe.init_spm_buffer(gm(workspace), 288)
        asc.duplicate(local, 5, 64)
        pipe.write_spm_buffer(local, 64, offset)
        asc.duplicate(local, 6, 64)
        pipe.read_spm_buffer(local, asc.DataCopyParams(1, 4, 0, 0), offset)
        asc.adds(local, local, 1, 64)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(gm(y), local, 64)

    y = np.zeros(64, np.float32)
    result = simulate(kernel, np.zeros(1024, np.uint8), y)
    assert rules(result) == ([] if ok else ["out-of-bounds"])
    np.testing.assert_array_equal(y, np.repeat([6, 7], 32))


@pytest.mark.parametrize(
    ("end", "found"), [("destroy", []), ("destroy_without_pipe_all", ["race"])]
)
def test_only_destroy_drains_the_pipes(end, found):
    def kernel(x, y):
        pipe, local = asc.TPipe(), asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 64)
        asc.data_copy(local, gm(x), 64)
        getattr(pipe, end)()
        asc.data_copy(gm(y), local, 64)

    assert rules(simulate(kernel, np.ones(64, np.float32), np.zeros(64, np.float32))) == found


@pytest.mark.parametrize(("bit", "expected"), [(0, 65504), (1, np.inf)])
def test_bit_48_of_the_control_register_turns_saturation_off(bit, expected):
    def body(x):
        asc.set_ctrl_spr(48, 48, bit)
        assert asc.get_ctrl_spr(48, 48) == bit
        asc.add(x, x, x, 16)

    x = np.full(16, 60000, np.float16)
    in_ub(body, x)
    assert (x == expected).all()


def test_the_store_atomic_register_keeps_its_value():
    def kernel():
        assert asc.get_store_atomic_config() == (0, 0)
        asc.set_store_atomic_config(asc.AtomicDtype.ATOMIC_F16, asc.AtomicOp.ATOMIC_SUM)
        assert asc.get_store_atomic_config() == (2, 0)

    assert rules(simulate(kernel)) == ["not-simulated"]


@pytest.mark.parametrize(
    "call",
    [
        lambda: asc.print_time_stamp(70000),
        lambda: asc.metrics_prof_start(),
        lambda: asc.get_program_counter(),
        lambda: asc.set_ctrl_spr(53, 53, 1),
        lambda: asc.check_local_memory_ia(asc.CheckLocalMemoryIAParam(is_enable=True)),
    ],
)
def test_a_call_without_its_effect_says_so(call):
    assert rules(simulate(call)) == ["not-simulated"]


def test_automatic_tensors_need_no_flags_and_are_reused_by_a_loop():
    def make():
        return asc.LocalTensorAuto(asc.float32, (8, 1024))

    def kernel(x, y):
        for start in range(0, 10 * 8192, 8192):
            a, b = make(), make()
            asc.data_copy(a, gm(x + start), 8192)
            asc.muls(b, a, 2, 8192)
            asc.add(b, b, a, 8192)
            asc.data_copy(gm(y + start), b, 8192)

    x = RNG.integers(0, 99, 10 * 8192).astype(np.float32)
    y = np.zeros_like(x)
    assert rules(simulate(kernel, x, y)) == []
    np.testing.assert_array_equal(y, 3 * x)


def test_a_later_pipe_leaves_automatic_tensors_alone():
    def kernel():
        first, pipe, buffer = asc.LocalTensorAuto(asc.uint8, 64), asc.TPipe(), asc.TBuf()
        second = asc.LocalTensorAuto(asc.uint8, 32)
        pipe.init_buffer(buffer, 32)
        assert [each.get_phy_addr() for each in (first, second, buffer.get(asc.uint8))] == [
            0,
            64,
            96,
        ]

    assert simulate(kernel).ok


class Tile(asc.Struct):
    flag = asc.Field(asc.KnownTypes.uint8, default=1)
    length = asc.Field(dtype=asc.int32, default=0)


class Tiling(asc.Struct):
    tile = asc.StructField(Tile)
    scale = asc.Field(asc.float32)


def test_a_struct_reaches_the_kernel_and_packs_as_in_c():
    tiling, seen = Tiling(scale=0.5), []
    tiling.tile.length = asc.ceildiv(x=100, y=asc.property(asc.ONE_BLK_SIZE))
    simulate(lambda tiling: seen.append(tiling.tile.length), tiling)
    assert seen == [4]
    assert tiling.pack() == struct.pack("Bif", 1, 4, 0.5)
    with pytest.raises(TypeError, match="needs a value for 'scale'"):
        Tiling()
    with pytest.raises(TypeError, match="no field 'size'"):
        Tile(size=1)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_a_copy_into_nz_pads_the_last_strip_with_zeros(dtype):
    x = RNG.integers(1, 99, (2, 3, 40)).astype(dtype)
    lanes = 32 // x.itemsize
    y, expected = np.full((2, 2, 4, 4, lanes), -1, dtype)
    expected[:, : -(-28 // lanes), :3] = 0
    for matrix, row, column in np.ndindex(2, 3, 28):
        expected[matrix, column // lanes, row, column % lanes] = x[matrix, row, column]

    def kernel(x, y):
        local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, 32 * lanes)
        asc.data_copy(local, gm(y), 32 * lanes)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(local, gm(x), asc.Nd2NzParams(2, 3, 28, 120, 40, 4, 1, 16 * lanes))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(gm(y), local, 32 * lanes)

    assert rules(simulate(kernel, x, y)) == []
    np.testing.assert_array_equal(y, expected)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_a_copy_out_of_nz(dtype):
    x, y = RNG.integers(1, 99, (2, 2, 8, 16)).astype(dtype), np.zeros((2, 5, 48), dtype)

    def kernel(x, y):
        local = asc.LocalTensor(x.dtype, asc.TPosition.VECOUT, 0, 512)
        asc.data_copy(local, gm(x), 512)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(gm(y), local, asc.Nz2NdParamsFull(2, 5, 32, 1, 8, 48, 240))

    assert rules(simulate(kernel, x, y)) == []
    np.testing.assert_array_equal(y[..., :32], x.swapaxes(1, 2).reshape(2, 8, 32)[:, :5])
    assert not y[..., 32:].any()
