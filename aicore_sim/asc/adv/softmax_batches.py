"""What the softmax calls share: their shape, their scratch space and their steps on a batch."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from math import prod
from typing import NamedTuple

from aicore_sim.arch.dtypes import float16, float32
from aicore_sim.arch.language import BLOCK, REPEAT, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import batches, check_rows, fit, step
from aicore_sim.asc.adv.library import (
    BASIC_BLOCK,
    REUSE,
    Scratch,
    check_apart,
    check_card_scratch,
    library_call,
    scratch_length,
)
from aicore_sim.asc.adv.matrices import softmax_bytes, sum_bytes
from aicore_sim.asc.adv.rows import (
    SEGMENT,
    Matrix,
    collect,
    combine,
    copy,
    lean_partial_bytes,
    move,
    reduce,
    reduce_row,
    spread,
    spread_bytes,
    spread_part,
)
from aicore_sim.asc.adv.shapes import SoftMaxShapeInfo, SoftmaxTiling
from aicore_sim.asc.arguments import require, require_same_type
from aicore_sim.asc.declarations import NAMES, Call
from aicore_sim.asc.hosts import SOURCE, HostFunction, Sizes, by_row, fills
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core

NZ = "data_format_nz=false"
CONFIG = "_config: const SoftmaxConfig & = SOFTMAX_DEFAULT_CFG"
OPTIONS = f"{REUSE}, {BASIC_BLOCK}, {NZ}, {CONFIG}"
STATISTICS = "sum: Local<U>, max: Local<U>"
TILED = "temp_buffer?, tiling: SoftMaxTiling, shape_info={}"
"""Parameters that many of the overloads have."""

SHAPE = "aicore_sim_shape<T>(shapeInfo, config)"

FRACTAL = 16
"""The NZ format stores this many columns of every row, and then the next."""

_SPARE = {
    "SoftmaxFlash": (0, BLOCK),
    "SoftmaxFlashV2": (0, BLOCK),
    "SoftmaxFlashV3": (0, REPEAT + 3 * BLOCK),
    "SoftmaxGrad": (2, 0),
    "SoftmaxGradFront": (2, 0),
}
"""What a call needs for each row beyond SoftMax's scratch space: rows of float, and bytes."""


class Layout(NamedTuple):
    rows: int
    pitch: int
    columns: int
    is_nz: bool = False
    is_compact: bool = False
    """A sum or a maximum is one element for each row, not a block."""
    has_spare: bool = True
    """This form of the call uses its spare space."""


def layout_of(
    src: LocalTensor,
    tiling: SoftmaxTiling | None,
    given: SoftMaxShapeInfo | None,
    is_nz: bool = False,
) -> Layout:
    if given and given.src_m:
        return Layout(given.src_m, given.src_k, given.ori_src_k or given.src_k, is_nz)
    carried = src.get_shape_info()
    if carried.dims:
        columns = (carried.original_dims or carried.dims)[-1]
        return Layout(prod(carried.dims[:-1]), carried.dims[-1], columns, is_nz)
    return Layout(tiling.src_m, tiling.src_k, tiling.src_k, is_nz) if tiling else Layout(0, 0, 0)


def _spare_bytes(name: str, columns: int, rows: int) -> int:
    copies, extra = _SPARE.get(name, (0, 0))
    return rows * (copies * columns * 4 + extra)


def _family_bytes(name: str, columns: int, is_copied: bool, is_compact: bool, rows: int) -> int:
    own = softmax_bytes(columns, 2 if is_copied else 4, rows)
    return own + _spare_bytes(name, columns, rows) + (spread_bytes(rows) if is_compact else 0)


def family_sizes(name: str, may_be_compact: bool = False) -> Sizes:
    """The host is not told the format, so it allows for the copy of the rows that NZ needs."""
    return by_row(lambda columns, _, rows: _family_bytes(name, columns, True, may_be_compact, rows))


def tiling_function(stem: str, parameters: str, struct: str = "SoftMaxTiling") -> HostFunction:
    value = "softmax_tiling(rows_of(shape), columns_of(shape), typeSize)"
    return fills(f"{stem}TilingFunc", f"{SOURCE}, {parameters}", struct, value)


class Batch(NamedTuple):
    """Some rows in float. `y` is where their result goes, and may be `x`."""

    core: Core
    layout: Layout
    first: int
    rows: int
    x: Matrix
    y: Matrix
    values: LocalTensor
    blocks: LocalTensor
    partials: LocalTensor
    spare: LocalTensor
    staging: LocalTensor

    @property
    def size(self) -> int:
        return self.rows * self.x.pitch

    def transfer(self, work: Matrix, operand: LocalTensor, inwards: bool) -> None:
        """Move the batch's rows of an operand into `work`, or back."""
        rows, pitch, _, is_nz, *_ = self.layout
        width = FRACTAL if is_nz else pitch
        for column in range(0, pitch, width):
            here = Matrix(work.tensor[column:], pitch)
            there = Matrix(operand[column * rows + self.first * width :], width)
            dst, src = (here, there) if inwards else (there, here)
            move(self.core, dst, src, self.rows, width)

    def total(self, matrix: Matrix, kind: str = "sum") -> Matrix:
        core, values, columns = self.core, self.values, self.layout.columns
        if self.blocks is values:
            reduce_row(core, values, matrix.tensor, columns, self.partials, kind)
        else:
            reduce(core, values, matrix, self.rows, columns, self.partials, kind)
        return spread(core, self.blocks, values, self.rows)

    def exponentiate(self, largest: Matrix) -> None:
        combine(self.core, basic.sub, self.y, self.x, largest, self.rows, self.x.pitch)
        step(self.core, basic.exp, self.y.tensor, self.y.tensor, self.size)

    def divide(self, sums: Matrix) -> None:
        combine(self.core, basic.div, self.y, self.y, sums, self.rows, self.x.pitch)

    def publish(self, output: LocalTensor | None, blocks: Matrix) -> Matrix:
        """Store a statistic of each row, unless nobody wants it."""
        if output is None:
            return blocks
        lanes = BLOCK // output.dtype.size
        if self.layout.is_compact:
            collect(self.core, output[self.first :], blocks.tensor, self.rows, self.staging)
        elif output.dtype is float32:
            copy(self.core, Matrix(output[self.first * lanes :], lanes), blocks, self.rows, lanes)
        else:
            form = basic.RoundMode.CAST_NONE, lanes, self.rows, basic.UnaryRepeatParams(1, 0, 1, 1)
            step(self.core, basic.cast, output[self.first * lanes :], blocks.tensor, *form)
        return blocks

    def fetch(self, blocks: LocalTensor, given: LocalTensor) -> Matrix:
        """An earlier call's statistic of each row, in float."""
        if self.layout.is_compact:
            given = spread_part(self.core, self.staging, given, self.first, self.rows).tensor
        else:
            given = given[self.first * BLOCK // given.dtype.size :]
        move(self.core, Matrix(blocks, 8), Matrix(given, BLOCK // given.dtype.size), self.rows, 8)
        return Matrix(blocks, 8, spread=True)


def _divide_scratch(
    core: Core,
    name: str,
    dst: LocalTensor,
    src: LocalTensor,
    layout: Layout,
    temp: LocalTensor | None,
) -> tuple[int, list[LocalTensor]]:
    """How many rows a batch has, and the room for their copy followed by a Batch's tensors.

    Without room for Brcb's eight blocks, a batch is one row whose statistic is spread in place.
    """
    rows, pitch, _, is_nz, is_compact, has_spare = layout
    is_copied, operands = is_nz or src.dtype is float16, [(dst, rows * pitch), (src, rows * pitch)]
    need = partial(_family_bytes, name, pitch, is_copied, is_compact)

    def lengths(batch: int, values: int, blocks: int, partials: int) -> list[int]:
        spare = _spare_bytes(name, pitch, batch) * has_spare
        staging = spread_bytes(batch) * is_compact
        return [batch * pitch * 4 * is_copied, values, blocks, partials, spare, staging]

    nbytes = lengths(1, round_up(-(-pitch // SEGMENT) * 4), 0, lean_partial_bytes(pitch))
    least = sum(nbytes)
    check_card_scratch(core, temp, pitch, src.dtype.size, least)
    # SoftmaxFlashV3 needs a value and its block at once.
    is_lean = name != "SoftmaxFlashV3" and scratch_length(core, temp) < need(1)
    if is_lean:
        scratch, batch = Scratch(core, temp, least, *operands), 1
    else:
        scratch, batch = fit(core, temp, need, rows, *operands)
        nbytes = lengths(batch, batch * 4, round_up(batch, 8) * BLOCK, sum_bytes(pitch, 4, batch))
    work, values, blocks, *rest = (scratch.take(float32, each // 4) for each in nbytes)
    return batch, [work, values, values if is_lean else blocks, *rest]


@contextmanager
def in_batches(
    call: Call,
    dst: LocalTensor | None,
    src: LocalTensor,
    others: tuple[LocalTensor | None, ...],
    layout: Layout,
    temp: LocalTensor | None,
) -> Iterator[Iterator[Batch]]:
    """Rows in half or in NZ are copied as float before each batch, and into `dst` after it."""
    tensors = [tensor for tensor in (dst, src, *others) if tensor is not None]
    with library_call(call, *tensors) as core:
        result = src if dst is None else dst
        require_same_type(core, result.dtype, src.dtype)
        rows, pitch, columns, is_nz, is_compact, _ = layout
        require(
            core, pitch != 0, "is given no shape", "pass shape_info=SoftMaxShapeInfo(m, k, m, k)"
        )
        check_rows(core, src, rows, pitch, columns)
        if is_nz:
            require(core, pitch % FRACTAL == 0, f"needs a multiple of {FRACTAL} columns in NZ")
            require(core, not is_compact, "has no compact statistics in NZ")
        name, is_copied = NAMES[call], is_nz or src.dtype is float16
        if name == "LogSoftMax":
            check_apart(core, (result, rows * pitch), (src, rows * pitch))
        batch, (room, *places) = _divide_scratch(core, name, result, src, layout, temp)
        work = Matrix(room, pitch)

        def each() -> Iterator[Batch]:
            for first, m in batches(rows, batch):
                x, y = (Matrix(tensor[first * pitch :], pitch) for tensor in (src, result))
                if not is_copied:
                    yield Batch(core, layout, first, m, x, y, *places)
                    continue
                part = Batch(core, layout, first, m, work, work, *places)
                part.transfer(work, src, inwards=True)
                yield part
                if dst is not None:
                    part.transfer(work, dst, inwards=False)

        yield each()
