"""Small NumPy helpers for making the Timeline's tables."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Tables = list[NDArray[np.void]]
"""One for each block of a batch."""


def whole(cycles: NDArray[np.float64]) -> Numbers:
    """Round halves up. Unlike rounding to even, that keeps a whole duration as it is."""
    return (cycles + 0.5).astype(np.int64)


def changes(column: Numbers) -> NDArray[np.bool_]:
    """Where each run of equal numbers starts."""
    starts = np.ones(len(column), np.bool_)
    starts[1:] = column[1:] != column[:-1]
    return starts


def table(
    dtype: np.dtype[np.void], shape: int | tuple[int, ...], **columns: Any
) -> NDArray[np.void]:
    rows = np.empty(shape, dtype)
    for name in dtype.names or ():
        rows[name] = columns[name]
    return rows


def cut(rows: NDArray[np.void], block: Numbers, blocks: int) -> Tables:
    """Split rows that are in the order of their blocks."""
    edges = np.searchsorted(block, np.arange(blocks + 1)).tolist()
    return [rows[first:last] for first, last in pairwise(edges)]


def parts(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> tuple[Numbers, NDArray[np.bool_]]:
    """The chosen parts in time order: the index of each, and whether it is a second part."""
    chosen = np.flatnonzero(np.stack((first, second), axis=1))
    return chosen >> 1, (chosen & 1).astype(np.bool_)
