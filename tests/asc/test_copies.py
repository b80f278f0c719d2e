"""DataCopy and DataCopyPad, against element-by-element loops."""

import numpy as np
import pytest
from harness import VECIN, drain, gm, in_ub, rules
from hypothesis import given
from hypothesis import strategies as st

import aicore_sim
from aicore_sim import asc

SIZE = 1024
SOURCE = np.arange(1, SIZE + 1, dtype=np.int16)


def loaded(copy):
    """A UB tensor of -1s after `copy(tensor, SOURCE in GM)`."""

    def kernel(source, image):
        tensor = asc.LocalTensor(asc.int16, VECIN, 0, SIZE)
        asc.data_copy(tensor, gm(image), SIZE)
        drain()
        copy(tensor, gm(source))
        drain()
        asc.data_copy(gm(image), tensor, SIZE)

    image = np.full(SIZE, -1, np.int16)
    return image, aicore_sim.simulate(kernel, SOURCE, image)


@pytest.mark.parametrize(("count", "moved"), [(20, 16), (7, 0), (100, 96)])
def test_data_copy_rounds_down_to_whole_blocks(count, moved):
    image, result = loaded(lambda dst, src: asc.data_copy(dst, src, count))
    assert image.tolist() == [*range(1, moved + 1), *[-1] * (SIZE - moved)]
    assert rules(result) == ["truncated"]


@given(st.integers(0, 5), st.integers(0, 4), st.integers(0, 3), st.integers(0, 3))
def test_strides_are_gaps_in_blocks(rows, blocks, src_gap, dst_gap):
    params = asc.DataCopyParams(rows, blocks, src_gap, dst_gap)
    expected = [-1] * SIZE
    for row in range(rows):
        for i in range(blocks * 16):
            expected[row * (blocks + dst_gap) * 16 + i] = SOURCE[row * (blocks + src_gap) * 16 + i]
    assert loaded(lambda dst, src: asc.data_copy(dst, src, params))[0].tolist() == expected

    image = np.full(SIZE, -1, np.int16)
    in_ub(lambda dst, src: asc.data_copy(dst, src, params), image, SOURCE.copy())
    assert image.tolist() == expected


@given(*(st.integers(*bounds) for bounds in [(1, 4), (1, 40), (0, 9), (0, 2), (0, 3), (0, 3)]))
def test_padded_rows(rows, length, gm_gap, ub_gap, left, right):
    params = asc.DataCopyExtParams(rows, 2 * length, 2 * gm_gap, ub_gap)
    pads = asc.DataCopyPadExtParams(asc.int16, True, left, right, 7777)
    expected = []
    for row in range(rows):
        data = SOURCE[row * (length + gm_gap) :][:length].tolist()
        padded = [7777] * left + data + [7777] * right
        filler = 7777 if left or right else data[0]
        expected += padded + [filler] * (-len(padded) % 16) + [-1] * 16 * ub_gap
    image, result = loaded(lambda dst, src: asc.data_copy_pad(dst, src, params, pads))
    assert image.tolist() == expected + [-1] * (SIZE - len(expected))
    assert rules(result) == []


def test_a_padded_store_writes_exactly_its_bytes():
    def kernel(source, z):
        tensor = asc.LocalTensor(asc.int16, VECIN, 0, SIZE)
        asc.data_copy(tensor, gm(source), SIZE)
        drain()
        asc.data_copy_pad(gm(z)[1:], tensor, asc.DataCopyExtParams(2, 6, 1, 4))

    z = np.zeros(10, np.int16)
    assert rules(aicore_sim.simulate(kernel, SOURCE, z)) == []
    assert z.tolist() == [0, 1, 2, 3, 0, 0, 33, 34, 35, 0]


def test_a_narrow_field_wraps():
    params = asc.DataCopyParams(1, 65536)
    image, result = loaded(lambda dst, src: asc.data_copy_pad(dst, src, params))
    assert (image == -1).all()
    assert "65536 became 0" in result.findings[0].message
