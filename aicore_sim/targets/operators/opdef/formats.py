"""How a tensor lies in GM: as the array that it is, or in the Cube's fractals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import Shape, data_type
from aicore_sim.arch.language import ceil_div

ND, FRACTAL_NZ = 2, 29
PLAIN_FORMATS = ND, 0, 1, 14, 16, 26, 27, 30, 31, 34, 35, 36, 47
"""The values of ge::Format, such as NCHW, that only name the axes of an array. ND is preferred."""
_ROWS, _ROW_BYTES = 16, 32
"""The rows of a fractal, and the bytes in each."""


def distance_from_nd(code: int) -> int:
    if code in PLAIN_FORMATS:
        return PLAIN_FORMATS.index(code)
    return 1000 if code == FRACTAL_NZ else 100_000


def matrix_shape(array: NDArray[Any]) -> Shape:
    """The shape of the matrices that an input in FRACTAL_NZ stands for."""
    if not _is_blocked(array):
        return array.shape
    *batch, strips, fractals, rows, columns = array.shape
    return *batch, fractals * rows, strips * columns


def in_fractals(array: NDArray[Any]) -> NDArray[Any]:
    """Matrices [..., M, N] as [..., N / C0, M / 16, 16, C0], unless they are so already."""
    if _is_blocked(array):
        return array
    matrices, width = np.atleast_2d(array), _width(array)
    *batch, m, n = matrices.shape
    padded = np.pad(matrices, [*[(0, 0)] * len(batch), (0, -m % _ROWS), (0, -n % width)])
    blocks = padded.reshape(*batch, ceil_div(m, _ROWS), _ROWS, ceil_div(n, width), width)
    return np.ascontiguousarray(np.moveaxis(blocks, -2, -4))


def _is_blocked(array: NDArray[Any]) -> bool:
    return array.ndim >= 4 and array.shape[-2:] == (_ROWS, _width(array))


def _width(array: NDArray[Any]) -> int:
    return _ROW_BYTES * 8 // data_type(array.dtype).bits
