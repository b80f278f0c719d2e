"""Matmul's part of L1: how it is laid out, and which blocks of A and B it holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from aicore_sim.arch.dtypes import DataType, int4, int8, uint8, uint64
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc.copies.data_copy import DataCopyParams, data_copy
from aicore_sim.asc.copies.fractals import Nd2NzParams
from aicore_sim.asc.cube.layout import SIDE
from aicore_sim.asc.matmul.fences import Fences
from aicore_sim.asc.matmul.product import Operand, Product, Span, span
from aicore_sim.asc.memory.tensor import LocalTensor, Tensor

_LONGEST_STRIDE = 0xFFFF


def per_block(dtype: DataType) -> int:
    """The elements in a fractal's row, which the vendor calls C0."""
    return BLOCK * 8 // dtype.bits


def padded_rows(rows: int, dtype: DataType, k_is_rows: bool) -> int:
    """Small types are transposed in squares of several fractals, so L1 has whole squares."""
    return round_up(rows, max(SIDE, per_block(dtype)) if k_is_rows else SIDE)


class Loads(NamedTuple):
    """How one operand passes through L1: in loads of `outer` by `deep` base blocks."""

    outer: int
    deep: int
    nbytes: int
    slots: int
    """How many loads L1 holds."""
    reused: int
    """The rows of loads that are to stay while the other operand goes by."""


class Plan(NamedTuple):
    """What lies in L1, in this order. A bias and scales take no room unless they are used."""

    a: Loads
    b: Loads
    bias_bytes: int
    scale_bytes: int

    @property
    def nbytes(self) -> int:
        operands = sum(each.nbytes * each.slots for each in (self.a, self.b))
        return operands + self.bias_bytes + self.scale_bytes


def plan(product: Product, room: int) -> Plan:
    """A tiling may count on blocks that its products never have, so the depths shrink to fit."""
    t, design = product.tiling, product.design
    a = _loads(product, product.a, design.a.dtype, t.base_m, t.step_m, t.step_k_a, t.depth_a1)
    b = _loads(product, product.b, design.b.dtype, t.base_n, t.step_n, t.step_k_b, t.depth_b1)
    columns = round_up(t.base_n, 2 * SIDE)
    is_scaled = design.c.dtype.size == 1 or (design.a.dtype.bits < 16 and design.c.dtype.floating)
    bias_bytes = columns * design.bias.dtype.size * bool(t.is_bias)
    planned = Plan(a, b, bias_bytes, columns * uint64.size * is_scaled)
    while planned.nbytes > room:
        a, b = planned[:2]
        if a.nbytes * a.slots > b.nbytes * b.slots:
            smaller = planned._replace(a=_smaller(a))
        else:
            smaller = planned._replace(b=_smaller(b))
        if smaller == planned:
            break
        planned = smaller
    return planned


def _loads(
    product: Product,
    operand: Operand,
    dtype: DataType,
    base: int,
    step: int,
    step_k: int,
    depth: int,
) -> Loads:
    outer, deep = (step, step_k) if product.design.is_mdl else (1, 1)
    rows, columns = outer * base, deep * product.tiling.base_k
    if operand.k_is_rows:
        rows, columns = columns, rows
    rows = padded_rows(rows, dtype, operand.k_is_rows)
    nbytes = rows * round_up(columns, max(SIDE, per_block(dtype))) * dtype.bits // 8
    if not isinstance(operand.source, Tensor) or isinstance(operand.source, LocalTensor):
        nbytes = 0
    return Loads(outer, deep, nbytes, max(depth // (outer * deep), 1), step // outer)


def _smaller(loads: Loads) -> Loads:
    if loads.slots > 2 or loads.deep == 1:
        return loads._replace(slots=max(loads.slots - 1, 1))
    deep = loads.deep // 2
    return loads._replace(deep=deep, nbytes=round_up(loads.nbytes * deep // loads.deep, 512))


class Block(NamedTuple):
    """A base block in L1: a part of a matrix in the Nz layout."""

    tensor: LocalTensor
    pitch: int
    """The matrix's rows, with their padding."""
    row: int
    column: int


@dataclass
class Slot:
    tensor: LocalTensor
    holds: object = None
    pitch: int = 0
    filled: int = 0
    freed: int = 0
    """Tickets, for its load and for its latest use."""


class Cache:
    """The loads of one operand that L1 holds.

    If all those that will be used again do not fit, the first of them stay, and the rest take turns
    in two slots.
    """

    def __init__(self, loads: Loads, memory: LocalTensor, fences: Fences, is_a: bool) -> None:
        self.loads, self._fences, self._is_a = loads, fences, is_a
        self._slots = [Slot(memory[at * loads.nbytes :]) for at in range(loads.slots)]
        self._held: dict[object, Slot] = {}
        self._turn = 0

    def fetch(self, product: Product, outer: int, step: int, run: Callable[..., None]) -> Slot:
        """The slot that has a base block, or will once its load has arrived."""
        operand, loads = product.a if self._is_a else product.b, self.loads
        place = outer // loads.outer, step // loads.deep
        if slot := self._held.get(key := (operand.identity, place)):
            return slot
        slot = self._victim(product, *place)
        self._held.pop(slot.holds, None)
        slot.holds, self._held[key] = key, slot
        self._fences.l1_free.wait(slot.freed)

        t = product.tiling
        base, total = (t.base_m, product.m) if self._is_a else (t.base_n, product.n)
        spans = (
            span(place[0], base * loads.outer, total),
            span(place[1], t.base_k * loads.deep, product.k),
        )
        rows, columns = reversed(spans) if operand.k_is_rows else spans
        assert isinstance(operand.source, Tensor)
        slot.pitch = padded_rows(rows.length, operand.source.dtype, operand.k_is_rows)
        slot.filled = 0
        if own := product.callbacks.copy_a if self._is_a else product.callbacks.copy_b:
            firsts = [place[0] * loads.outer, place[1] * loads.deep]
            lengths = [each.length for each in spans]
            block = firsts + lengths if self._is_a else firsts[::-1] + lengths[::-1]
            run(own, slot.tensor, operand.source, *block, *product.callback_data)
        elif operand.is_nz:
            _copy_nz(slot, operand, rows, columns)
        else:
            _copy_nd(slot, operand, rows, columns, product.design.config.intrinsics_check)
        return slot

    def holds(self, product: Product, outer: int, step: int) -> bool:
        operand, loads = product.a if self._is_a else product.b, self.loads
        return (operand.identity, (outer // loads.outer, step // loads.deep)) in self._held

    def block(self, product: Product, slot: Slot, outer: int, step: int) -> Block:
        t, operand = product.tiling, product.a if self._is_a else product.b
        along = outer % self.loads.outer * (t.base_m if self._is_a else t.base_n)
        deep = step % self.loads.deep * t.base_k
        return Block(
            slot.tensor, slot.pitch, *((deep, along) if operand.k_is_rows else (along, deep))
        )

    def _victim(self, product: Product, outer: int, deep: int) -> Slot:
        loads, slots = self.loads, self._slots
        along_k = -(-product.k // (product.tiling.base_k * loads.deep))
        kept = 0 if loads.reused * along_k <= len(slots) else max(len(slots) - 2, 0)
        if (place := outer % loads.reused * along_k + deep) < kept:
            return slots[place]
        self._turn += 1
        return slots[kept + self._turn % (len(slots) - kept)]


def _in_bytes(operand: Operand, columns: Span) -> tuple[Tensor, Span, int]:
    """The matrix, some columns and its width. Copies take int4 as bytes."""
    assert isinstance(operand.source, Tensor)
    if operand.source.dtype is not int4:
        return operand.source, columns, operand.columns
    pairs = Span(columns.start // 2, -(-columns.length // 2))
    return operand.source.reinterpret_cast(int8), pairs, operand.columns // 2


def _copy_nd(slot: Slot, operand: Operand, rows: Span, columns: Span, checked: bool) -> None:
    """Rows too far apart for one copy go one by one, if the configuration has asked for that."""
    source, columns, width = _in_bytes(operand, columns)
    source = source[rows.start * width + columns.start :]
    target = slot.tensor.reinterpret_cast(source.dtype)
    params = Nd2NzParams(1, rows.length, columns.length, 0, width, slot.pitch, 1, 0)
    if width <= _LONGEST_STRIDE or not checked:
        data_copy(target, source, params)
        return
    for row in range(rows.length):
        first = target[row * per_block(source.dtype) :]
        data_copy(first, source[row * width :], replace(params, n_value=1))


def _copy_nz(slot: Slot, operand: Operand, rows: Span, columns: Span) -> None:
    assert isinstance(operand.source, Tensor)
    width, height = per_block(operand.source.dtype), round_up(operand.rows, SIDE)
    first, strips = columns.start // width, -(-columns.length // width)
    source = operand.source.reinterpret_cast(uint8)[(first * height + rows.start) * BLOCK :]
    length = min(round_up(rows.length, SIDE), height)
    if height - length <= _LONGEST_STRIDE:
        params = DataCopyParams(strips, length, height - length, slot.pitch - length)
        data_copy(slot.tensor, source, params)
        return
    for strip in range(strips):
        target = slot.tensor[strip * slot.pitch * BLOCK :]
        data_copy(target, source[strip * height * BLOCK :], length * BLOCK)
