"""Checks a matrix's shape, and splits its rows into batches that the scratch space holds."""

from bisect import bisect_right
from collections.abc import Callable, Iterator

from aicore_sim.arch.language import BLOCK
from aicore_sim.asc import basic
from aicore_sim.asc.adv.library import Scratch, Span, barrier
from aicore_sim.asc.arguments import require
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core

_MOST_ROWS = 224
"""Few enough for one repeat each, and whole blocks of any type."""


def check_rows(core: Core, tensor: LocalTensor, rows: int, pitch: int, columns: int) -> None:
    require(
        core,
        rows >= 0 and 0 < columns <= pitch,
        f"is given {rows} rows of {columns} elements that lie {pitch} apart",
        "give the number of rows, their stored length, and a true length from 1 up to that",
    )
    require(
        core,
        pitch * tensor.dtype.size % BLOCK == 0,
        f"needs rows that are a multiple of {BLOCK} bytes, not {pitch * tensor.dtype.size}",
        "pad each row",
    )
    check_size(core, tensor, rows * pitch)


def check_size(core: Core, tensor: LocalTensor, count: int) -> None:
    if count * tensor.dtype.size > core.ub.size:
        raise core.halt("out-of-bounds", f"{core.call} over {count} elements outruns UB")


def fit(
    core: Core, given: LocalTensor | None, need: Callable[[int], int], rows: int, *operands: Span
) -> tuple[Scratch, int]:
    """The scratch space, and how many rows it holds."""
    scratch = Scratch(core, given, need(1), *operands)
    batch = bisect_right(range(1, min(rows, _MOST_ROWS) + 1), scratch.nbytes, key=need)
    return scratch, max(batch, 1)


def batches(rows: int, batch: int) -> Iterator[tuple[int, int]]:
    return ((first, min(batch, rows - first)) for first in range(0, rows, batch))


def step(core: Core, call: Callable[..., object], *arguments: object) -> None:
    call(*arguments)
    barrier(core)


def convert(core: Core, dst: LocalTensor, src: LocalTensor, count: int) -> None:
    step(core, basic.cast, dst, src, basic.RoundMode.CAST_NONE, count)
