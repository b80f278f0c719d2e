"""Moves, gathers, transposes and sorts against models that work one element at a time."""

import ml_dtypes
import numpy as np
import pytest
from harness import in_ub, rules, same_bits

from aicore_sim import asc

TYPES = pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.int32, np.float32])
FLOATS = pytest.mark.parametrize("dtype", [np.float16, np.float32])
SEEDS = pytest.mark.parametrize("seed", range(4))


def setting(seed, dtype):
    """A generator, a source and a destination of any bits, and the elements in a block."""
    rng = np.random.default_rng(seed)
    dst, src = (rng.integers(256, size=4096, dtype=np.uint8).view(dtype) for _ in range(2))
    return rng, dst, src, 32 // src.itemsize


def some_mask(rng, lanes):
    active = sorted(set(rng.integers(lanes, size=lanes // 2).tolist()))
    bits = sum(1 << lane for lane in active)
    return [bits % 2**64, bits >> 64], active


def place(repeat, lane, block_stride, repeat_stride, per_block):
    return (
        repeat * repeat_stride + lane // per_block * block_stride
    ) * per_block + lane % per_block


def check(body, dst, expected, *others):
    assert rules(in_ub(body, dst, *others)) == []
    same_bits(dst, expected)


@TYPES
@SEEDS
def test_brcb(dtype, seed):
    _, dst, src, n = setting(seed, dtype)
    expected, strides = dst.copy(), (1 + seed % 2, 16 + seed)
    for r, lane in np.ndindex(3, 8 * n):
        expected[place(r, lane, *strides, n)] = src[8 * r + lane // n]
    check(lambda d, s: asc.brcb(d, s, 3, asc.BrcbRepeatParams(*strides)), dst, expected, src)


@TYPES
@SEEDS
def test_copy(dtype, seed):
    rng, dst, src, n = setting(seed, dtype)
    expected, (mask, active) = dst.copy(), some_mask(rng, 8 * n)
    for r in range(3):
        for lane in active:
            expected[place(r, lane, 2, 17, n)] = src[place(r, lane, seed, 3 - seed, n)]
    params = asc.CopyRepeatParams(2, seed, 17, 3 - seed)
    check(lambda d, s: asc.copy(d, s, mask, 3, params), dst, expected, src)


@TYPES
@SEEDS
def test_gather(dtype, seed):
    rng, dst, src, n = setting(seed, dtype)
    expected, picks = dst.copy(), rng.integers(1000, size=512)
    mask, active = some_mask(rng, 8 * n)
    form = (mask, 3, 9) if seed % 2 else (301,)
    for i in range(3 * 8 * n if seed % 2 else 301):
        r, lane = divmod(i, 8 * n)
        if lane in active or not seed % 2:
            expected[place(r, lane, 1, 8 + seed % 2, n)] = src[n + picks[i]]
    offsets = (picks * src.itemsize).astype(np.uint32)
    check(lambda d, s, o: asc.gather(d, s, o, 32, *form), dst, expected, src, offsets)


@pytest.mark.parametrize("dtype", [np.uint16, np.uint32])
def test_gatherb(dtype):
    rng, dst, src, n = setting(0, dtype)
    expected, picks = dst.copy(), rng.integers(128, size=24, dtype=np.uint32)
    for r, lane in np.ndindex(3, 8 * n):
        expected[place(r, lane, 2, 17, n)] = src[picks[8 * r + lane // n] * n + lane % n]
    params = asc.GatherRepeatParams(2, 17)
    check(lambda d, s, o: asc.gatherb(d, s, o, 3, params), dst, expected, src, picks * 32)


@TYPES
@pytest.mark.parametrize("pattern", range(8))
@pytest.mark.parametrize("count", [0, 70, 150])
def test_gather_mask(dtype, pattern, count):
    rng, dst, src, n = setting(pattern, dtype)
    bits, stride = rng.integers(256, size=96, dtype=np.uint8), 1 + pattern % 2
    nibble = [None, 0b0101, 0b1010, 1, 2, 4, 8, 15][pattern]
    kept = [
        src[place(r, lane, stride, 9, n)]
        for r, lane in np.ndindex(3, count or 8 * n)
        if (nibble >> lane % 4 if pattern else bits[32 * r + lane // 8] >> lane % 8) & 1
    ]
    expected = dst.copy()
    expected[: len(kept)] = kept

    def body(d, s, p):
        params = asc.GatherMaskParams(stride, 3, 9, 1)
        assert asc.gather_mask(d, s, pattern or p, count > 0, count, params) == len(kept)
        assert asc.get_gather_mask_remain_count() == len(kept)

    check(body, dst, expected, src, bits.view(f"u{src.itemsize}"))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int16, np.int32])
@SEEDS
def test_create_vec_index(dtype, seed):
    rng, dst, _, n = setting(seed, dtype)
    expected, count = dst.copy(), [3, 50, 256, 777][seed]
    expected[:count] = range(-5, count - 5)
    check(lambda d: asc.create_vec_index(d, -5, count), dst, expected)
    mask, active = some_mask(rng, 8 * n)
    for r in range(seed):
        for lane in active:
            expected[place(r, lane, 2, 17, n)] = 7 + r * 8 * n + lane
    check(lambda d: asc.create_vec_index(d, 7, mask, seed, 2, 17), dst, expected)


def test_transpose_in_place():
    tile = np.arange(256, dtype=np.int16)
    check(lambda t: asc.transpose(t, t), tile, [i % 16 * 16 + i // 16 for i in range(256)])


@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float32])
@pytest.mark.parametrize("way", ["NCHW2NHWC", "NHWC2NCHW"])
def test_layouts(dtype, way):
    _, dst, src, _ = setting(0, dtype)
    expected = dst.copy()
    for n, c, pixel in np.ndindex(2, 3, 32):
        nchw, nhwc = (n * 3 + c) * 32 + pixel, (n * 32 + pixel) * 3 + c
        to, source = (nhwc, nchw) if way == "NCHW2NHWC" else (nchw, nhwc)
        expected[to] = src[source]
    params = asc.TransposeParamsExt(2, 3, 4, 8, asc.TransposeType[f"TRANSPOSE_{way}"])
    check(lambda *t: asc.transpose(*t, params), dst, expected, src, np.zeros(7168, np.uint8))


@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float32])
@pytest.mark.parametrize("times", [1, 3])
@pytest.mark.parametrize("by_address", [False, True])
def test_trans_data_to_5hd(dtype, times, by_address):
    _, dst, src, n = setting(0, dtype)
    expected = dst.copy()
    for r, row, column in np.ndindex(times, 16, min(n, 16)):
        r += times == 1
        to = column * 16 + row if n < 32 else column * 32 + 16 + row
        expected[r * 16 * n + to] = src[(row * 4 + r) * n + column]

    def body(d, s):
        lists = [[t[i * step :] for i in range(16)] for t, step in ((d, n), (s, 4 * n))]
        if by_address:
            lists = [[t.get_phy_addr() for t in each] for each in lists]
        params = asc.TransDataTo5HDParams(True, False, times, 16, 1)
        asc.trans_data_to_5hd(*lists, params, dtype=d.dtype)

    check(body, dst, expected, src)


@FLOATS
@pytest.mark.parametrize("groups", [1, 2, 5, 16, 21])
@pytest.mark.parametrize("full", [False, True])
def test_sort_and_extract(dtype, groups, full):
    rng, size = np.random.default_rng(groups), 32 * groups
    scores = rng.choice([-np.inf, np.inf, *range(-20, 20)], size).astype(dtype)
    order = sorted(range(size), key=lambda i: (0 if full else i // 32, -scores[i]))
    expected, indices = scores[order], np.arange(size, dtype=np.uint32)

    def body(s, i, records, tmp):
        if full:
            joined = asc.LocalTensor()
            asc.concat(joined, s, tmp, 2 * groups)
            asc.sort(records, joined, i, tmp, groups, True)
        else:
            asc.sort32(records, s, i, groups)
        asc.extract(s, i, records, groups)
        assert asc.get_sort_len(size, s.dtype) == records.get_size()

    check(body, scores, expected, indices, *np.zeros((2, size * 8), np.uint8).view(dtype).copy())
    assert indices.tolist() == order


@FLOATS
@SEEDS
@pytest.mark.parametrize("stop", [False, True])
@pytest.mark.parametrize("long_form", [False, True])
def test_mrg_sort(dtype, seed, stop, long_form):
    rng, ways = np.random.default_rng(seed), 2 + seed % 3
    record = np.dtype({"names": ["score", "index"], "formats": [dtype, "u4"], "offsets": [0, 4]})
    src, lengths = np.zeros(128, record), rng.integers(1, 30, size=4).tolist()
    src["score"] = -np.sort(rng.integers(9, size=(4, 32))).ravel()
    src["index"] = range(128)
    taken, merged = [0] * 4, []
    while live := [way for way in range(ways) if taken[way] < lengths[way]]:
        if stop and len(live) < ways:
            break
        way = max(live, key=lambda way: src["score"][32 * way + taken[way]])
        merged.append(32 * way + taken[way])
        taken[way] += 1

    def body(d, s):
        lists = asc.MrgSortSrcList(
            s.dtype, *(s[asc.get_sort_offset(32 * i, s.dtype) :] for i in range(4))
        )
        if long_form:
            counts = [0] * 4
            asc.mrg_sort(d, lists, lengths, counts, 2**ways - 1, 1, stop)
            assert counts == (taken if stop else [0] * 4)
        else:
            asc.mrg_sort(d, lists, asc.MrgSort4Info(lengths, stop, 2**ways - 1))
        assert list(asc.get_mrg_sort_result()) == taken

    dst, expected = np.zeros((2, 128), np.uint64)
    expected[: len(merged)] = src.view(np.uint64)[merged]
    check(body, dst.view(dtype), expected.view(dtype), src.view(dtype))


@pytest.mark.parametrize(
    ("dtype", "body"),
    [
        (np.float32, lambda a, b, i: asc.scatter(a, b, i, 0, 8)),
        (np.float32, lambda a, b, i: asc.transpose(a, b)),
        (np.float32, lambda a, b, i: asc.gather(a, b, i, 2, 8)),
        (np.float32, lambda a, b, i: asc.gather_mask(a, b, 8, False, 0, asc.GatherMaskParams())),
        (np.float32, lambda a, b, i: asc.brcb(a, a, 2, asc.BrcbRepeatParams())),
        (np.int8, lambda a, b, i: asc.copy(a, b, 8, 1, asc.CopyRepeatParams())),
        (np.int32, lambda a, b, i: asc.sort32(a, b, i, 1)),
        (np.float32, lambda a, b, i: asc.sort32(a, b, i, 256)),
        (np.uint16, lambda a, b, i: asc.create_vec_index(a, 0, 8)),
    ],
)
def test_invalid_arguments(dtype, body):
    result = in_ub(body, np.zeros(256, dtype), np.zeros(256, dtype), np.zeros(32, np.uint32))
    assert rules(result) == ["invalid-argument"]
    assert __file__ in repr(result.findings[0])


def test_copy_counts_each_repeat_in_counter_mode():
    _, dst, src, n = setting(0, np.float32)
    expected = dst.copy()
    for r, lane in np.ndindex(3, 70):
        expected[place(r, lane, 1, 10, n)] = src[place(r, lane, 2, 20, n)]

    def body(d, s):
        asc.set_mask_count()
        asc.copy(d, s, 70, 3, asc.CopyRepeatParams(1, 2, 10, 20))
        asc.set_mask_norm()

    check(body, dst, expected, src)


def test_a_line_that_runs_again_gathers_and_transposes_the_new_values():
    x = np.arange(256, dtype=np.float16)
    odd, turned, counts = np.zeros_like(x), np.zeros_like(x), []

    def body(src, gathered, transposed):
        lists = [[tensor[16 * i :] for i in range(16)] for tensor in (transposed, src)]
        for _ in range(3):
            asc.adds(src, src, 1, 256)
            for repeats in (1, 2):
                params = asc.GatherMaskParams(1, repeats, 8, 0)
                counts.append(asc.gather_mask(gathered, src, 2, False, 0, params))
            asc.trans_data_to_5hd(*lists, asc.TransDataTo5HDParams())

    assert rules(in_ub(body, x.copy(), odd, turned)) == []
    assert counts == [64, 128] * 3
    same_bits(odd[:128], x[1::2] + 3)
    same_bits(turned, (x + 3).reshape(16, 16).T.ravel())
