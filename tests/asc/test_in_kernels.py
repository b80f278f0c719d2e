"""Vector and library calls between a CopyIn and a CopyOut: junk, races and wrong arguments."""

import numpy as np
import pytest
from harness import VECCALC, VECIN, VECOUT, gm, in_ub, rules

import aicore_sim
from aicore_sim import asc
from aicore_sim.asc import adv

TILE, TILES = 64, 4
GT, MODE = asc.CMPMODE.GT, asc.SelMode.VSEL_TENSOR_TENSOR_MODE


def barrier():
    asc.pipe_barrier(asc.PipeID.PIPE_V)


def run(compute, loaded, stored, **options):
    """A double-buffered loop whose tiles hold junk after their first `loaded` floats."""

    def kernel(x, z):
        pipe, work, junk = asc.TPipe(), asc.TBuf(VECCALC), asc.TBuf(VECCALC)
        in_x, out_z = asc.TQue(VECIN, 1), asc.TQue(VECOUT, 1)
        pipe.init_buffer(in_x, 2, 4 * TILE)
        pipe.init_buffer(out_z, 2, 4 * TILE)
        pipe.init_buffer(work, 4096)
        pipe.init_buffer(junk, 4 * TILE)
        for i in range(TILES):
            src = in_x.alloc_tensor(x.dtype)
            asc.data_copy(src, gm(x + i * TILE), TILE)
            in_x.enque(src)
            src, dst = in_x.deque(x.dtype), out_z.alloc_tensor(x.dtype)
            asc.adds(
                src, junk.get(x.dtype), 0, [2**TILE - 2**loaded, 0], 1, asc.UnaryRepeatParams()
            )
            barrier()
            compute(dst, src, work.get(x.dtype))
            in_x.free_tensor(src)
            out_z.enque(dst)
            dst = out_z.deque(x.dtype)
            asc.data_copy_pad(gm(z + i * stored), dst, asc.DataCopyExtParams(1, 4 * stored))
            out_z.free_tensor(dst)

    x = np.linspace(1, 2, TILES * TILE, dtype=np.float32)
    return aicore_sim.simulate(kernel, x, np.zeros(TILES * stored, np.float32), **options)


def compare_and_select(d, s, t):
    bits = t.reinterpret_cast(asc.uint8)
    asc.compare_scalar(bits, s, 1.5, GT, TILE)
    barrier()
    asc.select(d, bits, s, s, MODE, TILE)
    barrier()


def through_half(d, s, t):
    half = t.reinterpret_cast(asc.float16)
    asc.cast(half, s, asc.RoundMode.CAST_NONE, TILE)
    barrier()
    asc.cast(d, half, asc.RoundMode.CAST_NONE, TILE)
    barrier()


def softmax(d, s, t):
    adv.softmax(d, None, None, s, shape_info=adv.SoftMaxShapeInfo(1, TILE, 1, 5))


# Each depends on the first five inputs for this many outputs.
CALLS = {
    "select": (compare_and_select, 5),
    "cast": (through_half, 5),
    "brcb": (lambda d, s, t: asc.brcb(d, s, 1, asc.BrcbRepeatParams(1, 8)), 40),
    "whole_sum": (lambda d, s, t: asc.whole_reduce_sum(d, s, 5, 1, 1, 1, 8), 1),
    "block_max": (lambda d, s, t: asc.block_reduce_max(d, s, 1, 5, 1, 1, 8), 1),
    "sum": (lambda d, s, t: asc.reduce_sum(d, s, t, 5), 1),
    "masked_sum": (lambda d, s, t: asc.reduce_sum(d, s, t, 5, 1, 8), 1),
    "max": (lambda d, s, t: asc.reduce_max(d, s, t, 5, True), 2),
    "softmax": (softmax, 5),
    "row_sum": (lambda d, s, t: adv.sum(d, s, adv.SumParams(1, TILE, 5), t), 1),
    "rmsnorm": (lambda d, s, t: adv.rmsnorm(d, s, s, 0.1, adv.RmsNormTiling(1, 1, TILE, 5)), 5),
    "broadcast": (lambda d, s, t: adv.broadcast(d, s, (5, 3), (5, 1), t), 15),
    "gelu": (lambda d, s, t: adv.gelu(d, s, TILE, t), 5),
    "tanh": (lambda d, s, t: adv.tanh(d, s, TILE), 5),
    "sin": (lambda d, s, t: adv.sin(d, s, TILE), 5),
}


@pytest.mark.parametrize("auto_sync", [True, False])
@pytest.mark.parametrize("name", CALLS)
def test_discarded_padding_and_reused_scratch_space_give_no_finding(name, auto_sync):
    compute, stored = CALLS[name]
    full, timed = (run(compute, 5, stored, auto_sync=auto_sync, values=v) for v in (True, False))
    assert [finding.message for finding in full.findings + timed.findings] == []
    assert full.cycles == timed.cycles


@pytest.mark.parametrize("name", CALLS)
def test_one_missing_input_reaches_the_output(name):
    compute, stored = CALLS[name]
    assert rules(run(compute, 4, stored)) == ["uninitialized"]


@pytest.mark.parametrize(
    "call",
    [
        lambda t, g: asc.add(t, t, g, 64),
        lambda t, g: asc.duplicate(g, 0, 64),
        lambda t, g: asc.cast(t, g, asc.RoundMode.CAST_RINT, 64),
        lambda t, g: asc.compare(t.reinterpret_cast(asc.uint8), t, g, GT, 64),
        lambda t, g: asc.select(t, t.reinterpret_cast(asc.uint8), t, g, MODE, 64),
        lambda t, g: asc.reduce_sum(g, t, t, 64),
        lambda t, g: asc.whole_reduce_sum(g, t, 64, 1, 1, 1, 8),
        lambda t, g: asc.brcb(t, g, 1, asc.BrcbRepeatParams(1, 8)),
        lambda t, g: asc.adds(t, t, g, 64),
        lambda t, g: adv.tanh(t, g, 64),
    ],
)
def test_a_global_tensor_is_named_as_the_mistake(call):
    def kernel(x):
        call(asc.LocalTensor(x.dtype, VECCALC, 0, 64), gm(x))

    with pytest.raises(TypeError, match="GlobalTensor"):
        aicore_sim.simulate(kernel, np.zeros(64, np.float32))


@pytest.mark.parametrize("scalar", ["3", None, [1.0]])
def test_a_scalar_must_be_a_number(scalar):
    with pytest.raises(TypeError, match="must be a number"):
        in_ub(lambda t: asc.muls(t, t, scalar, 8), np.zeros(8, np.float32))
