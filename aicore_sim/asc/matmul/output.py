"""Where a base block of C goes in GM, and the Fixpipe that takes it there."""

from typing import NamedTuple

import numpy as np

from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc.cube.copy_out import FixpipeParamsV220
from aicore_sim.asc.cube.fixpipe import CO2Layout
from aicore_sim.asc.cube.layout import SIDE, Layout
from aicore_sim.asc.cube.quantization import CONVERSIONS, QuantModes
from aicore_sim.asc.cube.results import RESULT_ROW, RESULT_SIZE
from aicore_sim.asc.matmul.config import CubeFormat, Design
from aicore_sim.asc.matmul.product import Span
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor
from aicore_sim.machine.core import Core

ATOMICS = {1: "add", 2: "max", 3: "min"}
"""By the value of enAtomic."""


class Target(NamedTuple):
    """A matrix in GM that blocks of C are written to."""

    tensor: GlobalTensor
    shape: tuple[int, int] | None
    """The whole matrix's rows and columns. With none, a block is packed at the tensor's start."""
    atomic: int = 0
    scale: int | Tensor | None = None
    """One for all of C, or a tensor with one for each column."""


def conversion(sums: DataType, dtype: DataType, by_column: bool) -> QuantModes | None:
    suited = (
        mode
        for mode, each in CONVERSIONS.items()
        if (sums, dtype) in each.pairs and (not each.scaled or each.by_column == by_column)
    )
    return next(suited, None)


def strip_width(design: Design) -> int:
    """The columns in a fractal of an Nz result."""
    is_split = design.config.is_enable_channel_split and design.c.dtype.size == 4
    return BLOCK // design.c.dtype.size if is_split or design.c.dtype.size == 1 else SIDE


def padded_columns(design: Design, columns: int) -> int:
    """How many columns of C are written, where it has so many."""
    if design.c.format == CubeFormat.NZ:
        return round_up(columns, min(strip_width(design), SIDE))
    if design.c.format == CubeFormat.ND_ALIGN:
        return round_up(columns, BLOCK // design.c.dtype.size)
    return columns


def place(
    design: Design, target: Target, rows: Span, columns: Span
) -> tuple[GlobalTensor, FixpipeParamsV220, CO2Layout]:
    """The destination, the shape and the layout of a block's Fixpipe."""
    height, width = target.shape or (rows.length, columns.length)
    top, left = (rows.start, columns.start) if target.shape else (0, 0)
    params = FixpipeParamsV220(padded_columns(design, columns.length), rows.length)
    params.src_stride = round_up(rows.length, SIDE)
    if design.c.format != CubeFormat.NZ:
        params.dst_stride = padded_columns(design, width)
        return target.tensor[top * params.dst_stride + left :], params, CO2Layout.ROW_MAJOR
    strip = strip_width(design)
    params.dst_stride = height * strip * design.c.dtype.size // BLOCK
    params.is_channel_split = strip < SIDE
    return target.tensor[left * height + top * strip :], params, CO2Layout.NZ


def clear_padding(core: Core, sums: LocalTensor, params: FixpipeParamsV220, columns: int) -> None:
    """The columns that only fill a format up are no result, so they go out as zeros."""
    strip, used = divmod(columns, SIDE)
    first = strip * params.src_stride * RESULT_ROW + used * RESULT_SIZE
    rows = params.m_size, RESULT_ROW
    padding = Layout(sums, rows, length=(SIDE - used) * RESULT_SIZE, offset=first)
    padding.store(core, np.zeros(padding.shape, np.uint8), None)
