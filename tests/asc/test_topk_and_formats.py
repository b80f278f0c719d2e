"""TopK, the library's Transpose and TransData, against NumPy and plain loops."""

from itertools import product

import numpy as np
import pytest
from harness import in_ub, rules

from aicore_sim import asc

RNG = np.random.default_rng(0)
Kind, Format = asc.TransposeType, asc.DataFormat


def up(value, unit=16):
    return -(-value // unit) * unit


def with_ties(dtype, *shape):
    return RNG.integers(-40, 40, shape).astype(dtype)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize(("inner", "k"), [(32, 1), (160, 19), (544, 300)])
def test_topk_of_each_row(dtype, largest, inner, k):
    x = with_ties(dtype, 3, inner)
    values = np.zeros((3, up(k, 32 // x.itemsize)), dtype)
    indices = np.zeros((3, up(k, 8)), np.int32)
    info = asc.TopKInfo(3, inner, inner)
    result = in_ub(lambda *tensors: asc.topk(*tensors, k, info, largest), values, indices, x)
    order = np.argsort(-x if largest else x, axis=1, kind="stable")[:, :k]
    assert rules(result) == []
    np.testing.assert_array_equal(indices[:, :k], order)
    np.testing.assert_array_equal(values[:, :k], np.take_along_axis(x, order, 1))


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("largest", [True, False])
def test_small_topk_leaves_no_gaps(dtype, largest):
    x = with_ties(dtype, 272, 32)
    values, indices = np.zeros((272, 3), dtype), np.zeros((272, 3), np.int32)

    def body(*tensors):
        asc.topk(*tensors, 3, asc.TopKInfo(272, 32, 32), largest, mode=asc.TopKMode.TOPK_NSMALL)

    result = in_ub(body, values, indices, x)
    order = np.argsort(-x if largest else x, axis=1, kind="stable")[:, :3]
    assert rules(result) == []
    np.testing.assert_array_equal(indices, order)
    np.testing.assert_array_equal(values, np.take_along_axis(x, order, 1))


def test_topk_takes_indices_and_finished_rows():
    x, labels = with_ties(np.float32, 2, 64), np.arange(500, 564, dtype=np.int32)
    values, indices = np.zeros((2, 8), np.float32), np.zeros((2, 8), np.int32)
    finished = np.zeros(32, np.uint8)
    finished[0], x[:, 60:] = 1, -np.inf

    def body(values, indices, x, labels, finished):
        asc.topk(values, indices, x, 8, asc.TopKInfo(2, 64, 60), True, labels, finished)

    assert rules(in_ub(body, values, indices, x, labels, finished)) == []
    assert indices.tolist() == [[60] * 8, list(500 + np.argsort(-x[1], kind="stable")[:8])]


@pytest.mark.parametrize(("k", "inner", "n"), [(1, 40, 40), (0, 32, 32), (9, 32, 8), (1, 32, 33)])
def test_topk_refuses_bad_shapes(k, inner, n):
    arrays = np.zeros(16, np.float32), np.zeros(16, np.int32), np.zeros(64, np.float32)
    result = in_ub(lambda *tensors: asc.topk(*tensors, k, asc.TopKInfo(1, inner, n)), *arrays)
    assert rules(result) == ["invalid-argument"]


def stored(array, format_):
    """The last two axes in ND, with padded rows, or in NZ."""
    *batch, rows, columns = array.shape
    if format_ == "ND":
        return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, up(columns) - columns)]).ravel()
    out = np.zeros((*batch, up(columns) // 16, up(rows), 16), array.dtype)
    for row, column in product(range(rows), range(columns)):
        out[..., column // 16, row, column % 16] = array[..., row, column]
    return out.ravel()


@pytest.mark.parametrize("dtype", [np.float16, np.int32])
@pytest.mark.parametrize("depth", [32, 20])
@pytest.mark.parametrize(
    ("kind", "source", "target"),
    [
        (Kind.TRANSPOSE_NZ2ND_0213, "BNSD NZ", "BSND ND"),
        (Kind.TRANSPOSE_NZ2NZ_0213, "BNSD NZ", "BSND NZ"),
        (Kind.TRANSPOSE_NZ2NZ_012_WITH_N, "BSH NZ", "BNSD NZ"),
        (Kind.TRANSPOSE_NZ2ND_012_WITH_N, "BSH NZ", "BNSD ND"),
        (Kind.TRANSPOSE_NZ2ND_012_WITHOUT_N, "BNSD NZ", "BSH ND"),
        (Kind.TRANSPOSE_NZ2NZ_012_WITHOUT_N, "BNSD NZ", "BSH NZ"),
    ],
)
def test_transpose_of_heads(kind, source, target, depth, dtype):
    x = RNG.integers(1, 2000, (2, 3, 16, depth)).astype(dtype)
    views = {"BNSD": x, "BSND": x.swapaxes(1, 2), "BSH": x.swapaxes(1, 2).reshape(2, 16, -1)}
    src, expected = (stored(views[each[:-3]], each[-2:]) for each in (source, target))
    dst = np.zeros_like(expected)
    assert rules(in_ub(lambda *both: asc.adv.transpose(*both, kind, x.shape), dst, src)) == []
    np.testing.assert_array_equal(dst, expected)


def test_transpose_of_a_matrix():
    x, y = RNG.random((32, 48), np.float32), np.zeros((48, 32), np.float32)
    in_ub(lambda *both: asc.adv.transpose(*both, Kind.TRANSPOSE_ND2ND_ONLY, x.shape), y, x)
    np.testing.assert_array_equal(y, x.T)


@pytest.mark.parametrize("format_", [Format.NDC1HWC0, Format.FRACTAL_Z_3D])
def test_trans_data_there_and_back(format_):
    shape = n, c, d, h, w = 3, 20, 2, 3, 5
    x = RNG.integers(1, 2000, (n, c, d, 16)).astype(np.int16)
    is_fractal = format_ == Format.FRACTAL_Z_3D
    expected = np.zeros((d, 2, h * w, 16, 16) if is_fractal else (n, d, 2, h * w, 16), np.int16)
    for i, j, k, pixel in product(range(n), range(c), range(d), range(h * w)):
        at = (k, j // 16, pixel, i) if is_fractal else (i, k, j // 16, pixel)
        expected[*at, j % 16] = x[i, j, k, pixel]
    y, back = np.ones_like(expected), np.zeros_like(x)

    def body(x, y, back):
        asc.trans_data(y, x, Format.NCDHW, format_, shape)
        asc.trans_data(back, y, format_, Format.NCDHW, shape)

    result = in_ub(body, x, y, back)
    np.testing.assert_array_equal(y, expected)
    np.testing.assert_array_equal(back[..., : h * w], x[..., : h * w])
    assert rules(result) == ["uninitialized"]  # the padding of NCDHW is copied out too


def test_trans_data_refuses_other_formats():
    def body(*both):
        asc.trans_data(*both, Format.ND, Format.NZ, (1, 1, 1, 4, 4))

    assert rules(in_ub(body, np.zeros(16, np.int16), np.zeros(16, np.int16))) == [
        "invalid-argument"
    ]
