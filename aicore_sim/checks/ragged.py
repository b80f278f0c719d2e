"""NumPy helpers for lists of unequal length that lie end to end in one array."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


def offsets_of(lengths: Ints) -> Ints:
    """Where each list begins."""
    return np.cumsum(lengths) - lengths


def ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """The numbers of many ranges, end to end, and for each the index of its range."""
    which = np.repeat(np.arange(len(lengths)), lengths)
    return np.arange(len(which)) + (starts - offsets_of(lengths))[which], which


def groups_of(keys: Ints) -> tuple[Ints, Ints]:
    """Where each group of equal neighbours begins, and how long it is."""
    begins = np.ones(len(keys), np.bool_)
    begins[1:] = keys[1:] != keys[:-1]
    starts = np.flatnonzero(begins)
    return starts, np.diff(starts, append=len(keys))
