"""Mmad, which multiplies a matrix in L0A by one in L0B into L0C, and the modes that steer it."""

from dataclasses import dataclass
from enum import IntEnum
from math import prod

import numpy as np

from aicore_sim.arch.dtypes import DataType, bfloat16, float16, float32, int4, int8, int32
from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.arguments import forbid, narrow, require, require_same_type, require_type
from aicore_sim.asc.cube.layout import FRACTAL, SIDE, Layout
from aicore_sim.asc.cube.move import check
from aicore_sim.asc.cube.products import (
    accumulate,
    multiply,
    overflows,
    spread_junk,
    to_hf32,
    widen,
)
from aicore_sim.asc.cube.results import (
    RESULT_FRACTAL,
    RESULT_ROW,
    require_memory,
    unit_flag_of,
    warn_of_overflow,
    whole_memory,
)
from aicore_sim.asc.declarations import NAMES, Overload, declare, enumeration, struct
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.masks import enter_setter
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.unit_flags import FLIP, UnitFlags, Use, units_of
from aicore_sim.program.op import Kind, MatrixWork, Op

_RESULTS = {float16: float32, bfloat16: float32, float32: float32, int8: int32, int4: int32}
ORDERED_FRACTALS = 10
"""After an Mmad whose result has so many whole fractals, the hardware orders the next one."""

_SIZES = "m, n, k"
_OPERANDS = "dst, fm: Local<U>, filter: Local<S>"


@enumeration()
class HF32Mode(IntEnum):
    DISABLE = 0
    ENABLE = 1


@enumeration()
class HF32TransMode(IntEnum):
    NEAREST_EVEN = 0
    NEAREST_ZERO = 1


@struct(
    "(..., _disable_gemv: bool)",
    f"({_SIZES}, unit_flag, cmatrix_source, cmatrix_init_val)",
    f"({_SIZES}, is_bias, fm_offset, en_ssparse, en_winograd_a, en_winograd_b)",
)
@dataclass
class MmadParams:
    """A is m by k, and B is k by n.

    The sum starts from zero if `cmatrix_init_val`, or else from the bias table if `cmatrix_source`,
    or else from what L0C holds, as it also does with the older `is_bias`. `k_direction_align` pads
    the rows of a float A to 16 elements. The last four fields have no effect on this chip.
    """

    m: int = 0
    n: int = 0
    k: int = 0
    unit_flag: int = 0
    cmatrix_source: bool = False
    cmatrix_init_val: bool = True
    k_direction_align: bool = False
    is_bias: bool = False
    fm_offset: int = 0
    en_ssparse: bool = False
    en_winograd_a: bool = False
    en_winograd_b: bool = False


@dataclass
class _Cube:
    hf32: bool = False
    hf32_ties_to_zero: bool = False
    orders_next: bool = False
    """The latest Mmad was large enough that the next one needs no barrier."""


@declare(
    "Mmad",
    f"<T, U, S>({_OPERANDS}, params: MmadParams)",
    f"<T, U, S, V>({_OPERANDS}, bias: Local<V>, params: MmadParams)",
    types=tuple(_RESULTS),
)
@decoded
def mmad(
    dst: LocalTensor,
    fm: LocalTensor,
    filter: LocalTensor,
    bias: LocalTensor | MmadParams | None = None,
    params: MmadParams | None = None,
) -> None:
    """C (Nz) = A (Zz) x B (Zn), plus C or a bias for each column. With m = 1, A is a plain row."""
    core = enter(NAMES[mmad])
    if isinstance(bias, MmadParams):
        bias, params = None, bias
    if params is None:
        raise TypeError("mmad needs an MmadParams")
    for tensor, role, memory in (dst, "C", "L0C"), (fm, "A", "L0A"), (filter, "B", "L0B"):
        require_memory(core, tensor, role, memory)
    require_type(core, fm.dtype, mmad)
    require_same_type(core, fm.dtype, filter.dtype)
    result = _RESULTS[fm.dtype]
    require(core, dst.dtype is result, f"of {fm.dtype} gives {result}, not {dst.dtype}")
    m, n, k = (narrow(core, name, getattr(params, name), 12) for name in "mnk")
    if not (m and n and k):
        core.emit(Kind.BOOKKEEPING)
        return

    a, b, c = _layouts(dst, fm, filter, m, n, k, params.k_direction_align)
    start = _start(core, c, dst, bias, params, fm.dtype)
    for operand in a, b:
        check(core, operand, write=False)
    if start is not None and start is not c:
        check(core, start, write=False)
    check(core, c, write=True, alignment=RESULT_FRACTAL)
    core.find_tile(operand.allocation for operand in (c, a, b))
    work = MatrixWork(m, n, k, fm.dtype.bits)
    core.do(_Mmad(core, work, fm.dtype, a, b, c, start, params.unit_flag).execute)


@declare("SetHF32Mode", "(hf32_mode: bool)", "(hf32_mode: HF32Mode)")
def set_hf32_mode(hf32_mode: bool | HF32Mode) -> None:
    """Make Mmad round float inputs to 11 mantissa bits, which doubles its speed."""
    enter_setter(set_hf32_mode).state(_Cube).hf32 = bool(hf32_mode)


@declare("SetHF32TransMode", "(trans_mode: bool)", "(trans_mode: HF32TransMode)")
def set_hf32_trans_mode(trans_mode: bool | HF32TransMode) -> None:
    """Make HF32 round its ties toward zero, rather than to even."""
    enter_setter(set_hf32_trans_mode).state(_Cube).hf32_ties_to_zero = bool(trans_mode)


@declare(
    "SetMMLayoutTransform",
    "(mm_layout_mode)",
    Overload("()", name="SetMMRowMajor", mm_layout_mode="true"),
    Overload("()", name="SetMMColumnMajor", mm_layout_mode="false"),
)
def set_mm_layout_transform(mm_layout_mode: bool) -> None:
    """Make Mmad produce its fractals along N first. That changes no value, and here no time."""
    enter_setter(set_mm_layout_transform)


def _layouts(
    dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, m: int, n: int, k: int, padded: bool
) -> tuple[Layout, Layout, Layout]:
    """A by rows, B by columns and C by columns of fractals. All take whole fractals, but for the
    one row of A and of C where m is 1."""
    down, across, deep = -(-m // SIDE), -(-n // SIDE), -(-k * fm.dtype.bits // (8 * BLOCK))
    pitch = deep + deep % 2 if padded and fm.dtype is float32 else deep
    lines = SIDE, BLOCK
    if m == 1:
        a = Layout(fm, length=deep * BLOCK)
    else:
        a = Layout(fm, (down, pitch * FRACTAL), lines, (deep, FRACTAL), length=BLOCK)
    b = Layout(filter, (across, FRACTAL), lines, (deep, across * FRACTAL), length=BLOCK)
    column = down * RESULT_FRACTAL
    return a, b, Layout(dst, (across, column), length=RESULT_ROW if m == 1 else column)


def _start(
    core: Core,
    c: Layout,
    dst: LocalTensor,
    bias: LocalTensor | None,
    params: MmadParams,
    dtype: DataType,
) -> Layout | None:
    """What the product is added to."""
    if params.cmatrix_init_val and not params.is_bias:
        if bias is not None:
            core.report(
                "invalid-argument",
                "Mmad is given a bias, but starts from zero because cmatrixInitVal is true",
                fix="set cmatrixInitVal to false",
                severity="warning",
            )
        return None
    if bias is None:
        if not params.cmatrix_source:
            return c
        bias = whole_memory(core, "C2", "the bias table", dst)
    elif (bias.allocation.memory.space, bias.address) == (c.space, c.base):
        return c
    require_memory(core, bias, "the bias", "BT")
    require(core, bias.dtype is dst.dtype, f"needs a bias of {dst.dtype}, not {bias.dtype}")
    if dtype is int4 and not core.nested:  # the Matmul library's reference allows it
        forbid(core, "takes no bias with int4", "add the bias on a vector core")
    return Layout(bias, (c.shape[0], RESULT_ROW), length=RESULT_ROW)


class _Mmad:
    def __init__(
        self,
        core: Core,
        work: MatrixWork,
        dtype: DataType,
        a: Layout,
        b: Layout,
        c: Layout,
        start: Layout | None,
        unit_flag: int,
    ) -> None:
        self._m, self._n, self._k = work.m, work.n, work.k
        self._dtype, self._a, self._b, self._c = dtype, a, b, c
        self._start, self._rows = start, c.length // RESULT_ROW
        self._in_place = start is c and 0 in c.inside and not core.traced
        """A clean C is loaded as a view of L0C, to which the product can be added."""
        a.feeds, b.feeds = self._row_of_a, self._column_of_b
        if start is not None and start is not c:
            start.feeds = self._column
        pipe, reads = core.pipe("M"), tuple(each.access for each in (a, b, start) if each)
        op = Op(Kind.MATRIX, pipe, core.call, core.where, reads, (c.access,), work)
        self._works = {False: core.device.footprints.add(op)}
        """By whether it is done in HF32."""
        self._hf32_op = op._replace(work=work._replace(hf32=True))
        self._barrier = core.table.row(
            Op(Kind.BARRIER, pipe, "PipeBarrier", core.where, automatic=True)
        )
        self._orders_next = (work.m // SIDE) * (work.n // SIDE) >= ORDERED_FRACTALS
        self._use = None
        if unit_flag := unit_flag_of(core, unit_flag):
            units = units_of([c.base], prod(c.axes[0]), c.allocation.memory.size)
            self._use = Use(units, True, unit_flag == FLIP, accumulates=start is c)

    def _column(self, element: int) -> int:
        """That of an element of C, which lies in columns of fractals."""
        return element // (self._rows * SIDE) * SIDE + element % SIDE

    def _row_of_a(self, element: int) -> range:
        start = (
            element // SIDE % self._rows * (8 * self._a.nbytes // self._dtype.bits // self._rows)
        )
        return range(start, start + self._k)

    def _column_of_b(self, element: int) -> range:
        start = self._column(element) * (8 * prod(self._b.shape[2:]) // self._dtype.bits)
        return range(start, start + self._k)

    def execute(self, core: Core) -> None:
        cube, use = core.state(_Cube), self._use
        hf32 = cube.hf32 and self._dtype is float32
        if hf32 not in self._works:
            self._works[hf32] = core.device.footprints.add(self._hf32_op)
        if cube.orders_next:
            core.rows += self._barrier
        cube.orders_next = self._orders_next
        if use:
            core.state(UnitFlags).before(core, use)
        core.sync.emit_copy(self._works[hf32], 0, core.tile)
        if use:
            core.state(UnitFlags).after(core, use)
        if core.values:
            self._compute(core, hf32, cube.hf32_ties_to_zero)

    def _compute(self, core: Core, hf32: bool, ties_to_zero: bool) -> None:
        dtype, k, c = self._dtype, self._k, self._c
        (a_bytes, a_tags), (b_bytes, b_tags) = self._a.load(core), self._b.load(core)
        a, b = widen(a_bytes, self._rows, k, dtype), widen(b_bytes, c.shape[0] * SIDE, k, dtype)
        if hf32:
            a, b = to_hf32(a, ties_to_zero), to_hf32(b, ties_to_zero)
        start, start_tags = self._start.load(core) if self._start else (None, None)
        core.float_exception, tags = False, None
        product = multiply(a, b, dtype)
        clean = a_tags is None and b_tags is None and start_tags is None
        plain = dtype.floating and not (core.saturates_halves or core.float_exception)
        if start is not None and self._in_place and clean and plain:
            sums, start = start.view(np.float32).reshape(product.shape), None
            sums += product
        else:
            sums = accumulate(product, start, _RESULTS[dtype], core.saturates_halves)
            if not clean:
                tags = spread_junk(sums.shape, -(-k * dtype.bits // 8), a_tags, b_tags, start_tags)
            start = start.copy() if start is not None and core.float_exception else None
            c.store(core, sums.view(np.uint8), tags)
        if core.float_exception:
            made = overflows(a, b, start, sums, tags)[: self._m, : self._n]
            warn_of_overflow(core, made, float32)
            core.float_exception = False
