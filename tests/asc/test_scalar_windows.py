"""Scalar's windows are a short cut: with them or without, a run is the same."""

import random
from dataclasses import replace

import numpy as np
import pytest
from harness import VECCALC, gm

import aicore_sim
from aicore_sim import asc
from aicore_sim.arch.architecture import Cache
from aicore_sim.arch.chip import load_chip
from aicore_sim.machine.scalar.unit import ScalarUnit

LENGTH = 333


def walks(x, y, seed):
    """Loops up and down GM and UB, some too long, with copies and flushes between them."""
    choice = random.Random(seed + asc.get_block_idx())
    local = asc.LocalTensor(x.dtype, VECCALC, 64, 320)
    tensors = gm(x), gm(y), local
    asc.data_copy(local, tensors[0], 256)
    for _ in range(6):
        source, target = choice.choice(tensors), choice.choice(tensors)
        first, step = choice.randrange(LENGTH), choice.choice((1, 1, 1, 2, -1))
        shift = choice.choice((0, 0, 1, 40))
        for i in range(first, LENGTH + 2 if step > 0 else -2, step)[: choice.randrange(150)]:
            value = source.get_value(i)
            target.set_value(i + shift, value)
        match choice.randrange(4):
            case 0:
                asc.data_copy(choice.choice(tensors[:2]), local, 64)
            case 1:
                asc.data_cache_clean_and_invalid(asc.CacheLine.ENTIRE_DATA_CACHE)


def with_cache_of(lines):
    chip = load_chip("910B2")
    kind = replace(chip.arch.kinds["AIV"], scalar_cache=Cache(64 * lines, 64))
    return replace(chip, arch=replace(chip.arch, kinds={"AIV": kind}))


def outcome(seed, lines):
    choice = random.Random(seed)
    dtype = choice.choice((np.int8, np.float16, np.int32, np.float32, np.uint64))
    x, y = (np.arange(LENGTH) % 100).astype(dtype), np.zeros(LENGTH, dtype)
    result = aicore_sim.simulate(
        walks, x, y, seed, cores=choice.choice((1, 1, 2)), chip=with_cache_of(lines)
    )
    return x.tobytes(), y.tobytes(), result.to_dict()


@pytest.mark.parametrize("lines", [4, 512])
@pytest.mark.parametrize("seed", range(20))
def test_values_findings_and_times_are_those_of_the_plain_way(seed, lines, monkeypatch):
    quick = outcome(seed, lines)
    monkeypatch.setattr(ScalarUnit, "_open", lambda *args, **kwargs: None)
    assert quick == outcome(seed, lines)


def test_misaligned_writes_go_round_a_cached_line_and_are_not_undone():
    def kernel(x):
        gm(x).get_value(0)
        words = gm(x)[1:].reinterpret_cast(asc.int32)
        for i in range(9):
            words.set_value(i, 7 * (i == 8))

    x = np.zeros(64, np.uint8)
    assert aicore_sim.simulate(kernel, x).findings == []
    assert np.flatnonzero(x).tolist() == [33]
