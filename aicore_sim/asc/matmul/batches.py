"""Where each matrix of a batch lies, in the four layouts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from aicore_sim.arch.language import round_up
from aicore_sim.asc.cube.layout import SIDE
from aicore_sim.asc.matmul.config import CubeFormat, LayoutMode, MatmulType
from aicore_sim.asc.matmul.l1 import per_block
from aicore_sim.asc.matmul.output import Target, padded_columns
from aicore_sim.asc.matmul.product import Operand, Product
from aicore_sim.asc.memory.tensor import Tensor


class Axes(NamedTuple):
    """The sizes that a tiling gives a layout: batches, rows, heads, groups and columns."""

    b: int
    s: int
    n: int
    g: int
    d: int


class Batch(NamedTuple):
    a: int
    b: int
    """How many matrices each operand has. Those of the one with fewer are used several times."""
    stride_a: int = 0
    stride_b: int = 0
    """In elements. With 0, the layout says."""

    @property
    def size(self) -> int:
        return max(self.a, self.b)


def matrix_elements(product: Product) -> int:
    """In one C, with its padding."""
    return product.m * padded_columns(product.design, product.n)


def members(
    product: Product, batch: Batch, target: Target, turn: int = 0
) -> Iterator[tuple[Product, Target]]:
    """The products of a batch, or of one `turn` of several batches that follow each other."""
    t, design = product.tiling, product.design
    a_axes, b_axes, c_axes = (
        Axes(*(getattr(t, f"{name}_layout_info_{axis}") for axis in axes))
        for name, axes in (("a", "bsngd"), ("b", "bsngd"), ("c", ("b", "s1", "n", "g", "s2")))
    )
    is_summed = design.c.layout not in (LayoutMode.NORMAL, LayoutMode.NONE) and c_axes.g == 1
    group = max(a_axes.g, b_axes.g, 1) if is_summed else 1
    for number in range(turn * batch.size, (turn + 1) * batch.size):
        at_a, at_b = number * batch.a // batch.size, number * batch.b // batch.size
        a = _operand(product.a, design.a, a_axes, (product.m, product.k), at_a, batch.stride_a)
        b = _operand(product.b, design.b, b_axes, (product.n, product.k), at_b, batch.stride_b)
        at_c, term = divmod(number, group)
        bias = None if term else product.bias
        if bias is not None and design.config.is_bias_batch:
            bias = bias[at_c * product.n :]
        start, width = _locate(design.c, c_axes, matrix_elements(product), product.n, at_c)
        own = target._replace(tensor=target.tensor[start:], shape=(product.m, width))
        yield replace(product, a=a, b=b, bias=bias), own._replace(atomic=1) if term else own


def _operand(
    operand: Operand, kind: MatmulType, axes: Axes, shape: tuple[int, int], number: int, stride: int
) -> Operand:
    assert isinstance(operand.source, Tensor)
    rows, columns = reversed(shape) if operand.k_is_rows else shape
    size = rows * columns
    if kind.format == CubeFormat.NZ:
        size = round_up(rows, SIDE) * round_up(columns, per_block(kind.dtype))
    start, width = _locate(kind, axes, stride or size, columns, number)
    source, identity = operand.source[start:], (operand.identity, number)
    return operand._replace(source=source, rows=rows, columns=width, identity=identity)


def _locate(kind: MatmulType, axes: Axes, size: int, columns: int, number: int) -> tuple[int, int]:
    """Where a matrix begins, and how far apart its rows are."""
    heads = max(axes.n * axes.g, 1)
    if kind.layout == LayoutMode.BSNGD:
        return (number // heads * axes.s * heads + number % heads) * axes.d, heads * axes.d
    if kind.layout == LayoutMode.SBNGD:
        return number * axes.d, axes.b * heads * axes.d
    return number * size, columns
