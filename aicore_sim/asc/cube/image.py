"""Image to column: the matrix that has a row for each place of a filter on a feature map.

The feature map is NC1HWC0: a plane of blocks for each 32 bytes of channels, and a plane of shorter
pieces for any that are left. A row has, for each plane, the piece under each tap of the filter.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.language import BLOCK

Indices = NDArray[np.int64]

PAD = -1
"""In place of an offset, for what lies outside the feature map."""
ZERO = -2
"""Likewise, for what lies beyond the matrix's last column."""


class FeatureMap(NamedTuple):
    height: int
    width: int
    left: int
    right: int
    top: int
    bottom: int


class Sweep(NamedTuple):
    """How the filter moves along one dimension."""

    taps: int
    stride: int
    dilation: int

    def places(self, extent: int) -> int:
        return (extent - (self.taps - 1) * self.dilation - 1) // max(self.stride, 1) + 1


class Image(NamedTuple):
    map: FeatureMap
    channel_bytes: int
    down: Sweep
    across: Sweep

    @property
    def places_across(self) -> int:
        return self.across.places(self.map.left + self.map.width + self.map.right)

    @property
    def rows(self) -> int:
        down = self.down.places(self.map.top + self.map.height + self.map.bottom)
        return max(down, 0) * max(self.places_across, 0)

    @property
    def row_bytes(self) -> int:
        return self.channel_bytes * self.down.taps * self.across.taps

    @property
    def piece(self) -> int:
        """The bytes that always stay together."""
        return self.channel_bytes % BLOCK or BLOCK

    @property
    def is_matrix(self) -> bool:
        """Whether the feature map is itself the matrix, in the NZ layout."""
        plain = all(each.taps == each.stride == 1 for each in (self.down, self.across))
        return plain and self.piece == BLOCK and not any(self.map[2:])

    def offsets(self, rows: Indices, columns: Indices) -> Indices:
        """Where in the feature map each piece of the matrix is. The columns count bytes."""
        height, width, left, _, top, _ = self.map
        taps = self.down.taps * self.across.taps
        plane, within = np.divmod(columns, taps * BLOCK)
        pitch = np.where(plane < self.channel_bytes // BLOCK, BLOCK, self.piece)
        tap, byte = np.divmod(within, pitch)
        tap_y, tap_x = np.divmod(tap, self.across.taps)
        place_y, place_x = np.divmod(rows[:, None], self.places_across)
        y = place_y * self.down.stride + tap_y * self.down.dilation - top
        x = place_x * self.across.stride + tap_x * self.across.dilation - left
        offsets = plane * height * width * BLOCK + (y * width + x) * pitch + byte
        inside = (y >= 0) & (y < height) & (x >= 0) & (x < width) & (rows[:, None] < self.rows)
        return np.where(columns < self.row_bytes, np.where(inside, offsets, PAD), ZERO)
