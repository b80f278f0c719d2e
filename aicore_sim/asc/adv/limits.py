"""What a card's library asks of its caller: operands that lie apart, and enough scratch space.

The sizes are fitted to what the vendor's host functions return for 4,096 elements, or for the
shape [8, 512]. A call that is not listed here is sized by what the simulated one uses.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from typing import NamedTuple

from aicore_sim.arch.language import BLOCK, REPEAT, round_up

MAY_OVERLAP = {"AscendQuant", "FasterGelu", "FasterGeluV2", "Gelu", "Round", "Trunc"}
"""The elementwise calls whose pages let the destination overlap a source."""

SHIPPED_IN_PLACE = {
    *("Ceil", "Erf", "Floor", "Log", "Log2", "Log10", "Power", "Sigmoid", "Sin", "Tanh", "Xor"),
    *("AscendDequant", "Broadcast", "Sum"),
}
"""Their pages forbid it, but a card may forgive it: shipped operators call most of them so."""


class PerElement(NamedTuple):
    """The scratch bytes for each element of two bytes and of four, and how few a pass may take."""

    narrow: int
    wide: int
    fewest: int = 0
    """Without it, a repeat of the source."""
    extra: int = 0

    def least(self, itemsize: int) -> int:
        return self.of(0, itemsize)

    def of(self, count: int, itemsize: int) -> int:
        each = self.wide if itemsize == 4 else self.narrow
        return each * max(count, self.fewest or REPEAT // itemsize) + self.extra


PER_ELEMENT = {
    "Acos": PerElement(12, 8),
    "Acosh": PerElement(4, 4),
    "AscendQuant": PerElement(2, 2, fewest=256),
    "Asin": PerElement(12, 8),
    "Asinh": PerElement(6, 12),
    "Atan": PerElement(24, 20),
    "Atanh": PerElement(8, 4),
    "Axpy": PerElement(8, 0),
    "Ceil": PerElement(4, 4),
    "ClampMax": PerElement(1, 1),
    "ClampMin": PerElement(1, 1),
    "Cos": PerElement(16, 12),
    "Cosh": PerElement(12, 8),
    "Erf": PerElement(16, 12),
    "Erfc": PerElement(32, 28),
    "Exp": PerElement(16, 12, fewest=64),
    "Floor": PerElement(4, 0),
    "Fmod": PerElement(16, 4),
    "Frac": PerElement(8, 0),
    "GeGLU": PerElement(8, 0),
    "Gelu": PerElement(12, 12, fewest=64),
    "Log": PerElement(0, 0),
    "Log2": PerElement(4, 0, fewest=64),
    "Power": PerElement(28, 16, fewest=64, extra=REPEAT),
    "Sigmoid": PerElement(2, 4),
    "Sign": PerElement(6, 12),
    "Silu": PerElement(0, 0),
    "Sin": PerElement(16, 12),
    "Sinh": PerElement(8, 4),
    "SwiGLU": PerElement(12, 0),
    "Tan": PerElement(20, 16),
    "Tanh": PerElement(8, 4),
    "Trunc": PerElement(4, 4),
    "Xor": PerElement(2, 4),
}


def _softmax(copies: int, columns: int, itemsize: int, rows: int) -> int:
    """In float, for each row: its copies, a repeat, and as many as fill a block of the source."""
    return rows * 4 * (copies * columns + 64 + BLOCK // itemsize)


def _flash_v2(columns: int, itemsize: int, rows: int) -> int:
    return _softmax(int(itemsize == 2), columns, itemsize, rows)


def _rmsnorm(columns: int, itemsize: int, rows: int) -> int:
    statistics = BLOCK if rows == 1 else 4 * round_up(rows, BLOCK // itemsize)
    return rows * columns * (8 if itemsize == 2 else 4) + statistics


def _layernorm(columns: int, itemsize: int, rows: int) -> int:
    return rows * columns * 12 + 2 * round_up(4 * rows)


def _cumsum(columns: int, itemsize: int, rows: int) -> int:
    return round_up(rows, 16) * columns * (4 + itemsize)


def _sum(columns: int, itemsize: int, rows: int) -> int:
    """An element for each repeat of one row."""
    return round_up(-(-columns * itemsize // REPEAT) * itemsize)


PER_ROW: dict[str, Callable[[int, int, int], int]] = {
    "CumSum": _cumsum,
    "LayerNorm": _layernorm,
    "RmsNorm": _rmsnorm,
    "SoftMax": partial(_softmax, 1),
    "SoftmaxFlashV2": _flash_v2,
    "Sum": _sum,
}
"""The bytes for rows of so many columns, of elements of a size, and for so many rows at once."""


def card_sizes(name: str, shape: Sequence[int], itemsize: int) -> tuple[int, int] | None:
    """The most and the least scratch space of a call on a card, if they are known."""
    if name in PER_ELEMENT:
        return PER_ELEMENT[name].of(prod(shape), itemsize), PER_ELEMENT[name].least(itemsize)
    if name in PER_ROW:
        need = partial(PER_ROW[name], round_up(shape[-1], BLOCK // itemsize), itemsize)
        return need(prod(shape[:-1])), need(1)
    return None
