"""The bundled Add, from its values to its schedule."""

import numpy as np
import pytest
from harness import example, rules, same_bits, with_the_cards_nan

import aicore_sim
from aicore_sim.arch.architecture import load_architecture

add = example("add")["add"]


def any_halves(length, seed):
    """Every bit pattern is as likely as any other, so inf, NaN and subnormals abound."""
    bits = np.random.default_rng(seed).integers(0, 1 << 16, length, np.uint16)
    bits[::7] = np.resize([0x7C00, 0xFC00, 0x7E00, 0x0001, 0x8000], len(bits[::7]))
    return bits.view(np.float16)


def run(length, tile=2048, depth=1, buffers=1, **options):
    x, z = np.ones(length, np.float16), np.zeros(length, np.float16)
    return aicore_sim.simulate(add, x, x.copy(), z, length, tile, depth, buffers, **options)


@pytest.mark.parametrize("cores", [1, 8])
@pytest.mark.parametrize("length", [1, 100, 2048, 1_000_003])
def test_z_is_numpys_sum_bit_for_bit(length, cores):
    x, y, z = any_halves(length, 1), any_halves(length, 2), np.zeros(length, np.float16)
    result = aicore_sim.simulate(add, x, y, z, length, 2048, 2, 2, cores=cores)
    assert result.ok
    with np.errstate(all="ignore"):
        same_bits(z, with_the_cards_nan(x + y))


@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.int32])
@pytest.mark.parametrize(("tile", "depth", "buffers"), [(7, 1, 1), (64, 3, 3), (100, 2, 4)])
def test_other_types_tiles_and_depths(dtype, tile, depth, buffers):
    x, y, z = np.arange(999, dtype=dtype), np.full(999, 5, dtype), np.zeros(999, dtype)
    result = aicore_sim.simulate(add, x, y, z, 999, tile, depth, buffers, cores=3)
    assert rules(result) == []
    same_bits(z, x + y)


def test_with_one_tile_the_stages_follow_each_other():
    spans = run(2048).timeline.cores[0].spans
    pipes = map(load_architecture().pipe_named, ("MTE2", "V", "MTE3"))
    load, compute, store = (spans[spans["pipe"] == pipe] for pipe in pipes)
    assert load["end"].max() <= compute["start"].min()
    assert compute["end"].max() <= store["start"].min()


def test_two_buffers_shorten_a_run_of_many_tiles():
    assert run(1 << 17, buffers=2).cycles < 0.9 * run(1 << 17, buffers=1).cycles


def test_runs_repeat_exactly():
    assert run(50_000, cores=4).to_dict() == run(50_000, cores=4).to_dict()


def test_timing_only_gives_the_same_time():
    assert run(50_000, cores=4, values=False).cycles == run(50_000, cores=4).cycles


def test_a_queue_deeper_than_its_buffers_is_reported_and_not_waited_for():
    assert rules(run(8192, depth=2, buffers=1, cores=2)) == ["deadlock"]


def test_ub_use_is_three_queues_of_rounded_buffers():
    assert run(1000, tile=100, buffers=2).ub_bytes == 3 * 2 * 224
