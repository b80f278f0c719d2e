"""The matrix product that a launch computes, worked out from what its Cube cores read and write."""

from typing import NamedTuple

import numpy as np

from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.analysis.remedies.traffic import GmCopy, gm_copy
from aicore_sim.arch.language import round_up
from aicore_sim.program.op import Kind, MatrixWork, Op

SIDE = 16
"""The rows of a fractal."""
_TOLERANCE = 1.15
"""The factor by which a launch's result elements may differ from the inferred product's."""


class Matrix(NamedTuple):
    """How an operand or the result lies in GM."""

    bits: int
    pitch: int
    """The bytes from one row to the next, or 0 if it lies in fractals."""
    transposed: bool = False


class Product(NamedTuple):
    """`batch` times, a (m by k) times b (k by n) gives c."""

    batch: int
    m: int
    n: int
    k: int
    a: Matrix
    b: Matrix
    c: Matrix
    mmad: Op
    """The launch's largest Mmad, which shows its types, its pipe and its memories."""
    loads: tuple[GmCopy, GmCopy]
    """The largest copy of a and of b."""
    store: GmCopy


def main_mmad(run: Evidence) -> tuple[Op, MatrixWork] | None:
    """The largest Mmad that the core executes, with its sizes."""
    found = [(op, op.work) for op, _ in run.executed if isinstance(op.work, MatrixWork)]
    return max(found, key=lambda each: each[1].m * each[1].n * each[1].k, default=None)


def starts_a_result(op: Op) -> bool:
    """Whether it is an Mmad that starts a new sum, rather than adding to one in L0C."""
    return op.kind is Kind.MATRIX and op.reads[-1].space != op.writes[0].space


def find_product(run: Evidence) -> Product | None:
    """None for any other work, such as a convolution or the two products of attention."""
    if not (main := main_mmad(run)):
        return None
    (mmad, work), ops = main, run.program.ops
    counts = sum(np.bincount(run.program.streams[n].ops, minlength=len(ops)) for n in run.peers)
    executed = [(ops[n], int(count)) for n, count in enumerate(np.asarray(counts)) if count]
    mmads = [(op, op.work, count) for op, count in executed if isinstance(op.work, MatrixWork)]
    results = sum(each.m * each.n * count for op, each, count in mmads if starts_a_result(op))
    stores = [(copy, n) for op, n in executed if (copy := gm_copy(op)) and not copy.is_load]
    a, b = (_source([op for op, _ in executed], each.space) for each in mmad.reads[:2])
    if not (results and stores and a and b) or a.gm.space == b.gm.space:
        return None

    k = round(sum(each.m * each.n * each.k * count for _, each, count in mmads) / results)
    # Each operand is read somewhere, so its distinct bytes give its rows or columns in all batches.
    rows, columns = (8 * _footprint(run, each) / work.bits / k for each in (a, b))
    batch = max(round(rows * columns / results), 1)
    m, n = max(round(rows / batch), 1), max(round(columns / batch), 1)
    padded = batch * round_up(m, SIDE) * round_up(n, SIDE)
    bits = 8 * round(sum(copy.gm.nbytes * count for copy, count in stores) / (batch * m * n))
    if not (batch * m * n / _TOLERANCE < results < padded * _TOLERANCE and 8 <= bits <= 32):
        return None
    store = max((copy for copy, _ in stores), key=lambda copy: copy.gm.nbytes)
    if store.local.space != mmad.writes[0].space:
        return None
    c = Matrix(bits, store.gm.stride if store.gm.stride * 8 // bits >= n else n * bits // 8)
    layouts = _layout(a, work.bits, m, k), _layout(b, work.bits, k, n), c
    return Product(batch, m, n, k, *layouts, mmad, (a, b), store)


def _source(ops: list[Op], space: int) -> GmCopy | None:
    """The largest load from GM whose data goes on to a memory. None unless all come from one
    region."""
    reads = [
        op.reads[0] for op in ops if op.reads and op.writes[:1] and op.writes[0].space == space
    ]
    loads = [
        copy
        for copy in filter(None, map(gm_copy, ops))
        if copy.is_load
        and any(
            each.space == copy.local.space and copy.local.base <= each.base < copy.local.end
            for each in reads
        )
    ]
    if len({copy.gm.space for copy in loads}) != 1:
        return None
    return max(loads, key=lambda copy: copy.gm.nbytes)


def _footprint(run: Evidence, load: GmCopy) -> int:
    traffic = run.traffic
    alike = [
        (copy.gm.space, copy.local.space) == (load.gm.space, load.local.space)
        for copy in traffic.copies
    ]
    return traffic.footprint(np.flatnonzero(traffic.column(alike)))


def _layout(load: GmCopy, bits: int, rows: int, columns: int) -> Matrix:
    if not load.is_nd2nz:
        return Matrix(bits, 0)
    pitch = load.gm.stride if load.gm.count > 1 else columns * bits // 8
    elements = pitch * 8 // bits
    transposed = abs(elements - rows) < abs(elements - columns)
    return Matrix(bits, max(pitch, (rows if transposed else columns) * bits // 8), transposed)
