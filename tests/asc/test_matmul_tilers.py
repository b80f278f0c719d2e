"""The tilers, judged by the constraints in the vendor's documentation, written out again here."""

import random
from math import ceil

import pytest

from aicore_sim import asc
from aicore_sim.asc.adv import MatmulApiTiling, MultiCoreMatmulTiling, TCubeTiling

KIB = 1024
GM = asc.TPosition.GM


def tiler_for(m, n, k, cores=1, dtype=asc.float16, transposes=(False, False), c=GM):
    tiler = MultiCoreMatmulTiling()
    tiler.set_dim(cores)
    tiler.set_a_type(GM, "ND", dtype, transposes[0])
    tiler.set_b_type(GM, "ND", dtype, transposes[1])
    tiler.set_c_type(c, "ND", asc.float32)
    tiler.set_bias_type(GM, "ND", asc.float32)
    tiler.set_shape(m, n, k)
    tiler.set_org_shape(m, n, k)
    return tiler


def tiling_of(tiler):
    tiling = TCubeTiling()
    assert tiler.get_tiling(tiling) == 0
    return tiling


def assert_legal(t, dtype, l1=512 * KIB, l0c=128 * KIB):
    size = dtype.bits / 8
    a, b = t.base_m * t.base_k * size, t.base_k * t.base_n * size
    assert {t.db_l0a, t.db_l0b, t.db_l0c} <= {1, 2}
    assert 0 < a * t.db_l0a <= 64 * KIB
    assert 0 < b * t.db_l0b <= 64 * KIB
    assert t.base_m * t.base_n * 4 * t.db_l0c <= l0c
    assert t.base_n * 4 * t.is_bias <= KIB
    assert t.depth_a1 / (t.step_m * t.step_k_a) in (1, 2)
    assert t.depth_b1 / (t.step_n * t.step_k_b) in (1, 2)
    assert a * t.depth_a1 + b * t.depth_b1 + t.base_n * 4 * t.is_bias <= l1
    assert t.base_m % 16 == t.base_n % 16 == t.base_k % 16 == t.base_k * size % 32 == 0
    loads = [ceil(t.single_core_k / (t.base_k * step)) for step in (t.step_k_a, t.step_k_b)]
    assert max(loads) % min(loads) == 0
    assert t.step_m == 1 or loads[0] == 1
    assert t.step_n == 1 or loads[1] == 1


@pytest.mark.parametrize("seed", range(10))
def test_every_tiling_is_legal_and_covers_the_matrix(seed):
    rng = random.Random(seed)
    for _ in range(25):
        m, n, k = (rng.choice([1, 16, 128]) * rng.randint(1, 2 ** rng.randint(1, 7)) for _ in "mnk")
        cores = rng.choice([1, 2, 3, 8, 20, 24, 48])
        dtype = rng.choice([asc.float16, asc.bfloat16, asc.float32, asc.int8, asc.int4])
        tiler = tiler_for(m, n, k, cores, dtype, (rng.random() < 0.3, rng.random() < 0.5))
        l1, l0c = rng.choice([48, 200, 512]) * KIB, rng.choice([32, 128]) * KIB
        split_k, bias, order = rng.random() < 0.2, rng.random() < 0.5, rng.choice([None, 0, 1])
        base_n, align = rng.choice([-1, -1, 64, 128]), rng.choice([-1, -1, 48, 64])
        tiler.set_buffer_space(l1, l0c)
        tiler.enable_multi_core_split_k(split_k)
        tiler.enable_bias(bias)
        tiler.set_fix_split(-1, base_n)
        tiler.set_align_split(align, -1, -1)
        tiler.set_traverse({None: "NOSET", 0: "FIRSTM", 1: "FIRSTN"}[order])
        t = tiling_of(tiler)

        assert_legal(t, dtype, l1, l0c)
        assert (t.m, t.n, t.k_a, t.k_b, t.is_bias) == (m, n, k, k, bias)
        singles = tiler.get_single_shape()
        along = [ceil(whole / single) for whole, single in zip((m, n, k), singles, strict=True)]
        assert t.used_core_num == along[0] * along[1] * along[2] <= cores
        assert tiler.get_core_num() == (t.used_core_num, along[0], along[1])
        assert all(single <= whole for single, whole in zip(singles, (m, n, k), strict=True))
        assert split_k or t.single_core_k == k
        assert along[0] == 1 or t.single_core_m % 16 == t.single_core_m % abs(align) == 0
        assert along[1] == 1 or t.single_core_n % 16 == 0
        assert base_n in (-1, t.base_n)
        assert order in (None, t.iterate_order)


def test_a_large_product_gets_what_the_vendor_advises():
    t = tiling_of(tiler_for(4096, 5120, 4096, 40))
    assert (t.used_core_num, t.base_m, t.base_n, t.base_k) == (40, 128, 256, 64)
    assert (t.db_l0a, t.db_l0b) == (2, 2)
    assert (t.depth_a1, t.depth_b1) == (2 * t.step_k_a, 2 * t.step_k_b) == (8, 8)


@pytest.mark.parametrize(
    ("shape", "cores", "single"),
    [  # as the vendor's guide and examples report of its own tiler
        ((128, 30720, 64), 24, (128, 1280, 64)),
        ((128, 30720, 64), 48, (128, 640, 64)),
        ((768, 2048, 6144), 24, (128, 512, 6144)),
        ((512, 512, 128), 2, (256, 512, 128)),
    ],
)
def test_even_shares(shape, cores, single):
    tiler = tiler_for(*shape, cores)
    tiling_of(tiler)
    assert tiler.get_single_shape() == single


@pytest.mark.parametrize(
    ("shape", "base", "single"),
    [  # which the vendor's examples take for granted
        ((1024, 640, 256), (256, 128), (512, 640)),
        ((512, 128, 128), (128, 64), (512, 64)),
    ],
)
def test_shares_are_whole_blocks_of_a_fixed_split(shape, base, single):
    tiler = tiler_for(*shape, 2)
    tiler.set_fix_split(*base)
    t = tiling_of(tiler)
    assert (t.single_core_m, t.single_core_n, t.base_m, t.base_n) == (*single, *base)


def test_two_blocks_of_c_fit_ub():
    t = tiling_of(tiler_for(1024, 1024, 512, c=asc.TPosition.VECIN))
    assert 2 * t.base_m * t.base_n * 4 <= 192 * KIB


def test_a_part_of_a_matrix_keeps_the_strides_of_the_whole():
    tiler, t = MatmulApiTiling(), TCubeTiling()
    tiler.set_org_shape(100, 200, 300, 400)
    tiler.set_shape(-1, 64, 32)
    tiler.set_batch_info_for_normal(2, 6, 100, 64, 32)
    tiler.get_tiling(t)
    assert (t.used_core_num, t.m, t.n, t.k_a, t.k_b) == (1, 100, 200, 300, 400)
    assert (t.single_core_m, t.single_core_n, t.single_core_k) == (100, 64, 32)
    assert t.n.ceildiv(t.single_core_n) == 4
    assert (t.a_layout_info_b, t.b_layout_info_s, t.c_layout_info_b) == (2, 64, 6)


@pytest.mark.parametrize(
    ("shape", "base", "reason"),
    [
        ((512, 512, 64), (256, 256), "takes 262144 bytes, but L0C has 131072"),
        ((12, 512, 64), (32, 64), "baseM 32, but a core has 12 rows"),
        ((0, 512, 64), (-1, -1), "0, 512 and 64, but must be above 0"),
    ],
)
def test_a_failure_gives_its_reason(capsys, shape, base, reason):
    tiler, tiling = tiler_for(*shape), TCubeTiling()
    tiler.set_fix_split(*base)
    assert tiler.get_tiling(tiling) == -1
    assert tiling == TCubeTiling()
    assert reason in capsys.readouterr().err
