"""One core's share of a matrix product, and the base blocks that it is computed in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from aicore_sim.asc.matmul.config import Callbacks, Design, MatmulPolicy
from aicore_sim.asc.matmul.tiling import TCubeTiling
from aicore_sim.asc.memory.tensor import Tensor


class Span(NamedTuple):
    """A stretch of M, N or K, in elements."""

    start: int
    length: int


@lru_cache(maxsize=1024)
def span(number: int, size: int, total: int) -> Span:
    """One of the pieces of `size` that `total` is cut into. The last may be shorter."""
    return Span(number * size, min(size, total - number * size))


class Operand(NamedTuple):
    """A or B. Its outer axis is M or N, and the other is K."""

    source: Tensor | float
    """In GM or L1. A number stands for a matrix that has it everywhere."""
    is_nz: bool
    k_is_rows: bool
    """As in a B, or in a transposed A."""
    rows: int
    columns: int
    """Of the whole matrix that it is part of, as stored. They give the strides."""
    identity: object
    """Equal for operands whose blocks in L1 can stand for each other."""


class Tile(NamedTuple):
    """A base block of C, and the steps along K that are summed into it."""

    row: int
    column: int
    steps: range

    @property
    def place(self) -> tuple[int, int]:
        return self.row, self.column


@dataclass(frozen=True)
class Product:
    design: Design
    tiling: TCubeTiling
    m: int
    n: int
    k: int
    a: Operand
    b: Operand
    bias: Tensor | None
    callbacks: Callbacks
    callback_data: tuple[int, int]

    @cached_property
    def tiles(self) -> list[Tile]:
        """In the order in which Iterate gives them."""
        t = self.tiling
        down, across, deep = -(-self.m // t.base_m), -(-self.n // t.base_n), -(-self.k // t.base_k)
        if t.iterate_order == 0:
            places = list(_in_bands(down, across, t.step_n))
        else:
            places = [(row, column) for column, row in _in_bands(across, down, t.step_m)]
        if self.design.policy == MatmulPolicy.TRIAN_UPPER_MATMUL_POLICY:
            places = [(row, column) for row, column in places if row <= column]
        elif self.design.policy == MatmulPolicy.TRIAN_LOWER_MATMUL_POLICY:
            places = [(row, column) for row, column in places if row >= column]
        size = 1 if self.design.config.is_partial_output else max(deep, 1)
        sums = [range(first, first + size) for first in range(0, deep, size)]
        return [Tile(*place, steps) for place in places for steps in sums]

    def rows_of(self, tile: Tile) -> Span:
        return span(tile.row, self.tiling.base_m, self.m)

    def columns_of(self, tile: Tile) -> Span:
        return span(tile.column, self.tiling.base_n, self.n)


def _in_bands(length: int, breadth: int, band: int) -> Iterator[tuple[int, int]]:
    """Go along the first axis, in bands of the second that are as wide as L1 holds."""
    for first in range(0, breadth, band):
        for along in range(length):
            for across in range(first, min(first + band, breadth)):
                yield along, across
