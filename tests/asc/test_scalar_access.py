"""GetValue and SetValue, and the cache between Scalar and GM."""

import numpy as np
import pytest
from harness import VECIN, drain, gm, in_ub, program_of, rules

import aicore_sim
from aicore_sim import asc
from aicore_sim.program.access import Access


def flush(tensor):
    asc.data_cache_clean_and_invalid(
        asc.CacheLine.SINGLE_CACHE_LINE, asc.DcciDst.CACHELINE_OUT, tensor
    )


@pytest.mark.parametrize(
    ("dtype", "value", "stored"),
    [("i1", 200, -56), ("u2", -1, 65535), ("i4", 2.9, 2), ("f2", 2049, 2048), ("f2", 1e6, np.inf)],
)
def test_set_value_converts_as_cpp_does(dtype, value, stored):
    seen, array = [], np.zeros(32, dtype)

    def body(tensor):
        tensor.set_value(3, value)
        seen.append(tensor.get_value(3))

    in_ub(body, array)
    assert seen == [stored] == [array[3]]


def test_a_scalar_loop_is_packed_into_one_instruction_a_line():
    def kernel():
        tensor = asc.LocalTensor(asc.int32, VECIN, 0, 1000)
        for i in range(1000):
            tensor.set_value(i, i)
            tensor.get_value(i)

    program = program_of(kernel)
    runs = [
        (op.reads, op.writes, op.work.accesses)
        for op, _, _ in program.instructions(program.streams[0])
    ]
    whole = (Access(-1, 0, 4000),)
    assert runs == [((), whole, 1000), (whole, (), 1000)]


def test_scalar_writes_reach_gm_by_eviction_or_at_the_end():
    def kernel(x, z):
        for i in range(10_000):
            gm(z).set_value(i, gm(x).get_value(i) + 1)

    z = np.zeros(10_000, np.int64)
    assert rules(aicore_sim.simulate(kernel, np.arange(10_000), z)) == []
    assert z.tolist() == list(range(1, 10_001))


@pytest.mark.parametrize(
    ("flushed", "seen", "found"), [(False, 0, ["scalar-cache"]), (True, 7, [])]
)
def test_a_copy_misses_a_write_that_is_still_cached(flushed, seen, found):
    def kernel(x, z):
        local = asc.LocalTensor(asc.int32, VECIN, 0, 8)
        gm(x).set_value(0, 7)
        if flushed:
            flush(gm(x))
        drain()
        asc.data_copy(local, gm(x), 8)
        drain()
        asc.data_copy(gm(z), local, 8)

    z = np.ones(8, np.int32)
    assert rules(aicore_sim.simulate(kernel, np.zeros(8, np.int32), z)) == found
    assert z[0] == seen


@pytest.mark.parametrize(
    ("flushed", "seen", "found"), [(False, 0, ["scalar-cache"]), (True, 7, [])]
)
def test_get_value_can_be_stale_after_a_copy(flushed, seen, found):
    values = []

    def kernel(x, z):
        local = asc.LocalTensor(asc.int32, VECIN, 0, 8)
        gm(z).get_value(0)
        asc.data_copy(local, gm(x), 8)
        drain()
        asc.data_copy(gm(z), local, 8)
        drain()
        if flushed:
            flush(gm(z))
        values.append(gm(z).get_value(1))

    assert rules(aicore_sim.simulate(kernel, np.full(8, 7, "i4"), np.zeros(8, "i4"))) == found
    assert values == [seen]


@pytest.mark.parametrize(("spacing", "found"), [(15, ["scalar-cache"]), (16, [])])
def test_two_cores_must_not_share_a_line(spacing, found):
    def kernel(z):
        gm(z).set_value(spacing * asc.get_block_idx(), 1)

    assert rules(aicore_sim.simulate(kernel, np.zeros(32, np.int32), cores=2)) == found


def test_timing_only_reads_untouched_gm_without_starting_again():
    result = aicore_sim.simulate(lambda x: gm(x).get_value(0), np.ones(1, "i4"), values=False)
    assert not result.values


@pytest.mark.parametrize("element", [2**61 + 2**60 + 5, 2**63 + 2**50, -(2**62) - 2**40])
def test_an_index_beyond_any_address_is_out_of_bounds(element):
    def kernel(z):
        gm(z).set_value(element, gm(z).get_value(element))

    assert "out-of-bounds" in rules(aicore_sim.simulate(kernel, np.zeros(8, np.int32)))
