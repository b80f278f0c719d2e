"""A call is decoded once and then replayed. A run is the same as if each were decoded afresh."""

import random

import numpy as np
import pytest
from harness import VECCALC, VECIN, VECOUT, example, gm, in_ub, program_of, rules, same_bits

import aicore_sim
from aicore_sim import asc
from aicore_sim.asc import adv, decode

TILE, ROUNDS = 512, 4
STRIDES = asc.BinaryRepeatParams(1, 2, 1, 8, 0, 8)


def in_counter_mode(dst, src, count):
    asc.set_mask_count()
    asc.set_vector_mask(count, dst.dtype, asc.MaskMode.COUNTER)
    asc.mul(dst, src, src, 0, 1, asc.BinaryRepeatParams(), False)
    asc.set_mask_norm()
    asc.reset_mask()


def through_scalar(reduce, dst, src, work, count):
    reduce(work, src, work[256:], count)
    asc.adds(dst, dst, float(work.get_value(0)), count)


def selected(dst, src, work, count, scalar):
    bits = work.reinterpret_cast(asc.uint8)
    asc.compare_scalar(bits, src, scalar, asc.CMPMODE.GT, TILE)
    asc.select(dst, bits, src, scalar, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, count)


def every_other(dst, src):
    asc.gather_mask(dst, src, 1, False, 0, asc.GatherMaskParams(1, 2, 8, 0))


CALLS = [
    lambda d, s, w, n, x: asc.add(d, s, d, n),
    lambda d, s, w, n, x: asc.div(d, d, s, count=n),
    lambda d, s, w, n, x: asc.muls(d, s, x, n),
    lambda d, s, w, n, x: asc.axpy(d, s, scalar=x, count=n),
    lambda d, s, w, n, x: asc.duplicate(d, x, n),
    lambda d, s, w, n, x: asc.exp(d, s, n),
    lambda d, s, w, n, x: asc.exp(d[16:], s, TILE),  # overruns its buffer
    lambda d, s, w, n, x: asc.sub(d, s, d, [0x0F0F_0001, 0], 2, STRIDES),
    lambda d, s, w, n, x: asc.abs(d, s, 0, 2, asc.UnaryRepeatParams(), False),  # the mask as it is
    lambda d, s, w, n, x: asc.whole_reduce_max(d, s, 33, 3, 1, 1, 8),
    lambda d, s, w, n, x: asc.block_reduce_sum(d, s, 2, 50, 1, 1, 8),
    lambda d, s, w, n, x: asc.brcb(w, s, 1, asc.BrcbRepeatParams()),
    lambda d, s, w, n, x: asc.data_copy(w, s, TILE),
    lambda d, s, w, n, x: asc.set_saturation_flag(x > 0),
    lambda d, s, w, n, x: asc.set_pad_value(x),
    lambda d, s, w, n, x: asc.pipe_barrier(asc.PipeID.PIPE_V),
    lambda d, s, w, n, x: in_counter_mode(d, s, n),
    lambda d, s, w, n, x: through_scalar(asc.reduce_sum, d, s, w, n),
    lambda d, s, w, n, x: through_scalar(asc.reduce_min, d, s, w, n),
    lambda d, s, w, n, x: selected(d, s, w, n, x),
    lambda d, s, w, n, x: every_other(w, s),
    lambda d, s, w, n, x: adv.gelu(d, s, n),
    lambda d, s, w, n, x: adv.clamp_max(d, s, None, x, n),
    lambda d, s, w, n, x: adv.arange(d, x, 2, n),
    lambda d, s, w, n, x: adv.cumsum(d, w, s, adv.CumSumInfo(4, 32)),
    lambda d, s, w, n, x: adv.broadcast(d, s, [16, 16], [16, 1]),
]


def loop(x, z, seed):
    """Every round and core makes the same calls, on other data and with other scalars."""
    choice, dtype = random.Random(seed), x.dtype
    pipe, work = asc.TPipe(), asc.TBuf(VECCALC)
    inputs, outputs = asc.TQue(VECIN, 1), asc.TQue(VECOUT, 1)
    for queue in inputs, outputs:
        pipe.init_buffer(queue, choice.randint(1, 2), TILE * dtype.size)
    pipe.init_buffer(work, 2 * TILE * dtype.size)
    calls, count = choice.sample(CALLS, 4), choice.choice([TILE, 100, 13])
    frees_early = choice.random() < 0.2
    row = asc.DataCopyExtParams(1, count * dtype.size)
    for turn in range(ROUNDS):
        start = (asc.get_block_idx() * ROUNDS + turn) * TILE
        src = inputs.alloc_tensor(dtype)
        asc.data_copy_pad(
            src, gm(x)[start:], row, asc.DataCopyPadExtParams(dtype, False, 0, count % 2)
        )
        inputs.enque(src)
        src, dst = inputs.deque(dtype), outputs.alloc_tensor(dtype)
        asc.adds(dst, src, turn, count)
        if early := frees_early and turn == ROUNDS - 1:
            inputs.free_tensor(src)
        for call in calls:
            call(dst, src, work.get(dtype), count, choice.choice([0.0, -0.0, 1.5, 60000]))
        if not early:
            inputs.free_tensor(src)
        outputs.enque(dst)
        dst = outputs.deque(dtype)
        asc.data_copy_pad(gm(z)[start:], dst, row)
        outputs.free_tensor(dst)


def outcome(seed):
    dtype = (np.float16, np.float32)[seed % 2]
    x = np.random.default_rng(seed).normal(size=2 * ROUNDS * TILE).astype(dtype)
    z = np.zeros_like(x[:-TILE] if seed % 7 == 0 else x)  # the last store may overrun it
    result = aicore_sim.simulate(loop, x, z, seed, cores=2, auto_sync=seed % 5 > 0)
    tiles = [core.spans["tile"].tolist() for core in result.timeline.cores]
    return z.tobytes(), result.to_dict(), tiles


@pytest.mark.parametrize("seed", range(80))
def test_values_findings_and_times_are_those_of_decoding_every_call(seed, monkeypatch):
    replayed = outcome(seed)
    monkeypatch.setattr(decode, "_is_unique", lambda key: True)
    assert replayed == outcome(seed)


def test_more_rows_and_cores_add_no_op():
    def ops(rows, cores):
        x = np.ones((rows, 2048), np.float32)
        arguments = {"x": x, "z": x.copy(), "rows": rows, "columns": 2048, "tile": 4096}
        return len(program_of(example("softmax")["softmax"], cores, **arguments).ops)

    assert ops(8, 1) == ops(96, 12)


def test_a_library_call_tells_zero_from_minus_zero():
    def body(x, z):
        for limit in 0.0, -0.0:
            adv.clamp_max(z, x, None, limit, 64)

    x, z = np.ones((2, 64), np.float32)
    assert rules(in_ub(body, x, z)) == []
    same_bits(z, np.full(64, -0.0))


def test_a_kernel_gets_the_arrays_among_its_args_and_kwargs_as_gm():
    def kernel(count, *addends, **named):
        total, addend = (asc.LocalTensor(asc.float32, VECCALC, at, count) for at in (0, 256))
        asc.duplicate(total, named["first"], count)
        for each in addends:
            asc.data_copy(addend, gm(each), count)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            asc.add(total, total, addend, count)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(gm(named["z"]), total, count)

    x, y, z = (np.arange(64, dtype=np.float32) * scale for scale in (1, 10, 0))
    assert rules(aicore_sim.simulate(kernel, 64, x, y, z=z, first=0.5)) == []
    same_bits(z, x + y + 0.5)
    [finding] = aicore_sim.simulate(kernel, 64, x, y[:32], z=z, first=0).findings
    assert "addends[1]" in finding.message
