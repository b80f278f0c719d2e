"""Matmul on the Cube core: base blocks go from GM through L1 and L0, and their sums back out.

A core has one engine for all its Matmul objects, which take turns in the same memory.
"""

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from aicore_sim.arch.dtypes import DataType, float32, int32, uint8, uint64
from aicore_sim.arch.language import round_up
from aicore_sim.asc.arguments import require
from aicore_sim.asc.copies.data_copy import DataCopyParams, data_copy
from aicore_sim.asc.copies.fractals import Nd2NzParams
from aicore_sim.asc.copies.l1 import TABLE_UNITS
from aicore_sim.asc.cube.fixpipe import fixpipe
from aicore_sim.asc.cube.layout import SIDE
from aicore_sim.asc.cube.mmad import ORDERED_FRACTALS, MmadParams, mmad
from aicore_sim.asc.cube.quantization import CONVERSIONS
from aicore_sim.asc.cube.results import RESULT_SIZE
from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.matmul import l0
from aicore_sim.asc.matmul.fences import Fences
from aicore_sim.asc.matmul.l1 import Block, Cache, Plan, Slot, padded_rows, per_block, plan
from aicore_sim.asc.matmul.output import (
    ATOMICS,
    Target,
    clear_padding,
    conversion,
    place,
    strip_width,
)
from aicore_sim.asc.matmul.product import Operand, Product, Span, Tile, span
from aicore_sim.asc.memory.pipe import get_tpipe_ptr
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor, reserve, space_of, whole
from aicore_sim.machine.core import Core, current
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.unit_flags import FLIP, KEEP
from aicore_sim.program.op import Kind, LibraryWork, Location, Routine
from aicore_sim.program.stream import Buffer


def sum_type(dtype: DataType) -> DataType:
    return float32 if dtype.floating else int32


class Halves:
    """One of L0A, L0B, L0C and the bias table. Blocks that fit its halves use them in turn."""

    def __init__(self, core: Core, position: TPosition, name: str) -> None:
        self._core, memory = core, core.memory(space_of(core, position))
        self._all = whole(Allocation(memory, name, 0, memory.size), uint8, position)
        self._freed = [0, 0]
        self._latest = 1
        self._taken: dict[tuple[int, int, Location], tuple[Buffer, range]] = {}

    def take(self, nbytes: int, dtype: DataType, double: bool) -> tuple[LocalTensor, range]:
        """A buffer, and the halves that it has."""
        half = self._all.nbytes // 2
        self._latest = 1 - self._latest if double and nbytes <= half else 0
        start = self._latest * half
        key = start, nbytes, self._core.where
        if key not in self._taken:
            name, space = self._all.allocation.name, self._all.allocation.memory.space
            halves = range(self._latest, 2 if nbytes > half else self._latest + 1)
            self._taken[key] = Buffer(name, start, nbytes, self._core.where, space), halves
        buffer, halves = self._taken[key]
        reserve(self._core, buffer)
        return self._all.view(start, nbytes, dtype), halves

    def ticket(self, halves: range) -> int:
        """For the latest use of any of them."""
        return max(self._freed[halves.start : halves.stop])

    def free(self, halves: range, ticket: int) -> None:
        for half in halves:
            self._freed[half] = ticket


class Sums(NamedTuple):
    """A base block of C in L0C."""

    product: Product
    tile: Tile
    tensor: LocalTensor
    halves: range
    has_unit_flag: bool


class Engine:
    def __init__(self) -> None:
        self._core = core = current()
        self._fences = Fences(core)
        self._l0a = Halves(core, TPosition.A2, "Matmul's L0A")
        self._l0b = Halves(core, TPosition.B2, "Matmul's L0B")
        self._l0c = Halves(core, TPosition.CO1, "Matmul's L0C")
        self._table = Halves(core, TPosition.C2, "Matmul's bias table")
        self._l1 = range(0)
        self._plan: Plan | None = None
        self._planned: Product | None = None
        self._latest: Sums | None = None
        self._tiles = 0
        self.unfetched: deque[Sums] = deque()
        self.l1_at_top = 0
        """The bytes at L1's end that the vector cores' TSCM queues have."""

    def claim_l1(self) -> None:
        """Matmul's part begins where the TPipe's buffers end, at the first Init since a Reset."""
        pipe, space = get_tpipe_ptr(), space_of(self._core, TPosition.A1)
        if self.release not in pipe.on_reset:
            pipe.on_reset.append(self.release)
            self._l1, self._plan = range(pipe.next_free[space], pipe.next_free[space]), None
            self._planned = None

    def end(self) -> None:
        self._fences.settle()
        self.unfetched.clear()

    def release(self) -> None:
        self.end()
        self._l1 = range(0)

    def multiply(
        self,
        product: Product,
        number: int,
        adds: bool = False,
        into: LocalTensor | None = None,
        is_final: bool = True,
    ) -> None:
        """Sum one tile in L0C, or `into` the kernel's own tensor there.

        With `adds` the sums start from what is there. Unless `is_final`, a later call may add more.
        """
        core, fences, tile = self._core, self._fences, product.tiles[number]
        self._lay_out(product)
        core.tile, self._tiles = self._tiles, self._tiles + 1
        self._think(product, Routine.MATMUL_TILE)
        sums = self._sums(product, tile, adds, into, is_final)
        with_bias = product.bias is not None and not adds and tile.steps[0] == 0
        steps = self._order(product, tile)
        for step in steps:
            is_first, is_last = step == steps[0], step == steps[-1]
            self._step(sums, step, is_first and not adds, with_bias and is_first, is_last)
            if is_first:
                self._preload(product, number + 1)
        fences.l1_filled.settle()

    def multiply_all(self, product: Product, target: Target) -> None:
        """Sum and copy out every tile. Packed ones follow each other."""
        if target.atomic:
            self._core.barrier(self._core.pipe("FIX"))  # what it adds to may be on its way still
        for number, tile in enumerate(product.tiles):
            self.multiply(product, number)
            self.store(target)
            if target.shape is None:
                count = product.rows_of(tile).length * product.columns_of(tile).length
                target = target._replace(tensor=target.tensor[count:])

    def store(self, target: Target) -> None:
        """Copy the oldest tile in L0C out."""
        core, fences = self._core, self._fences
        require(core, bool(self.unfetched), "has no result to fetch", "call Iterate first")
        product, tile, sums, halves, has_unit_flag = self.unfetched.popleft()
        design, columns = product.design, product.columns_of(tile)
        dst, params, layout = place(design, target, product.rows_of(tile), columns)
        by_column = isinstance(target.scale, Tensor)
        mode = conversion(sums.dtype, dst.dtype, by_column)
        require(core, mode is not None, f"cannot make {dst.dtype} of {design.a.dtype} matrices")
        assert mode is not None
        problem = f"needs a scale, to make {dst.dtype} of {design.a.dtype} matrices"
        is_scaled = CONVERSIONS[mode].scaled
        fix = "call SetQuantScalar or SetQuantVector first"
        require(core, target.scale is not None or not is_scaled, problem, fix)
        params.quant_pre, params.unit_flag = mode, FLIP * has_unit_flag
        scales = None
        if is_scaled and isinstance(target.scale, Tensor):
            scales = self._scales(target.scale, columns)
        elif is_scaled and isinstance(target.scale, int):
            params.deq_scalar = target.scale
        if not has_unit_flag:
            fences.summed.handshake()
        if params.n_size > columns.length and core.values:
            clear_padding(core, sums, params, columns.length)
        before = core.atomic
        if target.atomic:
            core.atomic = ATOMICS[target.atomic], dst.dtype
        if own := product.callbacks.copy_out:
            self._call_back(own, dst, sums, params, *tile.place, *product.callback_data)
        else:
            fixpipe(dst, sums, scales, params, layout)
        core.atomic = before
        if scales is not None:
            self._scales_slot.freed = fences.scales_free.set()
        if not has_unit_flag:
            self._l0c.free(halves, fences.l0c_free.set())

    def guard_l1(self, copy: Callable[[], None]) -> None:
        """Make a copy into a part of L1 that Matmul reads, for a kernel that cannot set flags."""
        self._fences.l1_free.handshake()
        copy()
        self._fences.l1_filled.handshake()

    def _lay_out(self, product: Product) -> None:
        if product is self._planned:
            return
        core, self._planned = self._core, product
        self.claim_l1()
        memory = core.memory(space := space_of(core, TPosition.A1))
        pipe, start = get_tpipe_ptr(), self._l1.start
        is_last = pipe.next_free[space] == self._l1.stop
        if not is_last and not self._l1:
            start, is_last = pipe.next_free[space], True
        room = (memory.size - self.l1_at_top if is_last else self._l1.stop) - start
        if (wanted := plan(product, room)) == self._plan:
            return
        self._fences.l1_free.settle()
        self._fences.scales_free.settle()
        self._plan, parts = wanted, []
        self._l1 = range(start, max(self._l1.stop, start + wanted.nbytes))
        pipe.next_free[space] = max(pipe.next_free[space], self._l1.stop)
        sizes = *(each.nbytes * each.slots for each in wanted[:2]), *wanted[2:]
        for name, nbytes in zip(("A", "B", "bias", "scales"), sizes, strict=True):
            buffer = Buffer(f"Matmul's {name} in L1", start, nbytes, core.where, space)
            if nbytes:
                reserve(core, buffer)
            parts.append(whole(Allocation(memory, buffer.name, start, nbytes), uint8, TPosition.A1))
            start += nbytes
        self._caches = (
            Cache(wanted.a, parts[0], self._fences, is_a=True),
            Cache(wanted.b, parts[1], self._fences, is_a=False),
        )
        self._bias_slot, self._scales_slot = map(Slot, parts[2:])

    def _sums(
        self, product: Product, tile: Tile, adds: bool, into: LocalTensor | None, is_final: bool
    ) -> Sums:
        design, t, latest = product.design, product.tiling, self._latest
        dtype, has_unit_flag = sum_type(design.a.dtype), design.config.en_unit_flag
        if into is not None:
            return Sums(product, tile, into, range(0), has_unit_flag)
        # The unit flag needs a Fixpipe that reads exactly the fractals that one Mmad finishes.
        columns = product.columns_of(tile).length
        padded = l0.padded_outer(columns, design.b.dtype, product.b.k_is_rows)
        has_unit_flag &= is_final and not adds and padded == round_up(columns, SIDE)
        has_unit_flag &= strip_width(design) >= SIDE
        if adds and latest is not None:
            tensor, halves = latest.tensor, latest.halves
            if self.unfetched and self.unfetched[-1] is latest:
                self.unfetched.pop()
        else:
            width = l0.padded_outer(t.base_n, design.b.dtype, product.b.k_is_rows)
            nbytes = round_up(t.base_m, SIDE) * width * RESULT_SIZE
            tensor, halves = self._l0c.take(nbytes, dtype, t.db_l0c > 1)
            self.unfetched = deque(each for each in self.unfetched if each.halves[0] not in halves)
        if latest and latest.has_unit_flag and not has_unit_flag:
            self._fences.l0c_free.handshake()
        self._fences.l0c_free.wait(self._l0c.ticket(halves))
        self._latest = Sums(product, tile, tensor, halves, has_unit_flag)
        self.unfetched.append(self._latest)
        return self._latest

    def _order(self, product: Product, tile: Tile) -> list[int]:
        """The steps along K. Where asked, each core begins with another of the loads."""
        steps = list(tile.steps)
        if not product.design.config.enable_kdim_reorder_load:
            return steps
        deep = max(cache.loads.deep for cache in self._caches)
        first = self._core.block % -(-len(steps) // deep) * deep
        return steps[first:] + steps[:first]

    def _preload(self, product: Product, number: int) -> None:
        """Start the next tile's load, for an operand that has all of K in each of two slots."""
        if (axis := product.design.config.do_mte2_preload) not in (1, 2):
            return
        cache = self._caches[axis - 1]
        has_all_k = cache.loads.deep * product.tiling.base_k >= product.k
        if number < len(product.tiles) and has_all_k and cache.loads.slots > 1:
            self._fetch(product, product.tiles[number], 0, [axis - 1])

    def _fetch(
        self, product: Product, tile: Tile, step: int, sides: Iterable[int]
    ) -> dict[int, Slot]:
        """Have the blocks of A (side 0) and B (side 1) on their way to L1."""
        slots = {}
        for side in sides:
            cache = self._caches[side]
            if cache.loads.nbytes:
                if not cache.holds(product, tile.place[side], step):
                    self._think(product, Routine.MATMUL_LOAD)
                slots[side] = cache.fetch(product, tile.place[side], step, self._call_back)
        if new := [slot for slot in slots.values() if not slot.filled]:
            ticket = self._fences.l1_filled.set()
            for slot in new:
                slot.filled = ticket
        return slots

    def _step(self, sums: Sums, step: int, starts: bool, with_bias: bool, is_last: bool) -> None:
        """Multiply a base block of A by one of B."""
        product, tile, fences = sums.product, sums.tile, self._fences
        t, dtype = product.tiling, product.design.a.dtype
        rows, columns = product.rows_of(tile), product.columns_of(tile)
        deep = span(step, t.base_k, product.k)
        self._think(product, Routine.MATMUL_STEP)
        slots = self._fetch(product, tile, step, (0, 1))
        fences.l1_filled.wait(max((slot.filled for slot in slots.values()), default=0))

        base_k = round_up(t.base_k, max(SIDE, per_block(dtype)))
        sides = (
            (self._l0a, product.a, rows, t.base_m, t.db_l0a),
            (self._l0b, product.b, columns, t.base_n, t.db_l0b),
        )
        taken, blocks = [], []
        for side, (memory, operand, outer, base, buffers) in enumerate(sides):
            nbytes = l0.padded_outer(base, dtype, operand.k_is_rows) * base_k * dtype.bits // 8
            tensor, halves = memory.take(nbytes, dtype, buffers != 1)
            fences.l0_free.wait(memory.ticket(halves))
            if isinstance(operand.source, Tensor):
                if side in slots:
                    block = self._caches[side].block(product, slots[side], tile.place[side], step)
                else:
                    block = _resident(operand, outer, deep)
                l0.split(tensor, *block, outer.length, deep.length, side == 0, operand.k_is_rows)
            else:
                l0.fill(tensor, operand.source, outer.length, deep.length)
            taken.append((memory, halves))
            blocks.append(tensor)
        done = [
            slot
            for side, slot in slots.items()
            if (step + 1) % self._caches[side].loads.deep == 0 or is_last or step == tile.steps[-1]
        ]
        bias = None
        if with_bias:
            bias, halves = self._bias(product, columns)
            taken.append((self._table, halves))
            done.append(self._bias_slot)
        if done:
            ticket = fences.l1_free.set()
            for slot in done:
                slot.freed = ticket
        fences.l0_filled.handshake()

        # Given one row, the Cube would read A as a plain vector. The spare row is not copied out.
        m, n = max(rows.length, 2), columns.length
        if (padded := l0.padded_outer(n, dtype, product.b.k_is_rows)) > round_up(n, SIDE):
            n = padded
        unit_flag = (FLIP if is_last else KEEP) * sums.has_unit_flag
        params = MmadParams(m, n, deep.length, unit_flag, False, starts and not with_bias)
        params.k_direction_align = product.a.k_is_rows
        mmad(sums.tensor, blocks[0], blocks[1], bias, params)
        if (m // SIDE) * (n // SIDE) < ORDERED_FRACTALS:
            self._core.barrier(self._core.pipe("M"))
        ticket = fences.l0_free.set()
        for memory, halves in taken:
            memory.free(halves, ticket)

    def _bias(self, product: Product, columns: Span) -> tuple[LocalTensor, range]:
        """Bring a tile's bias into the bias table."""
        assert product.bias is not None
        fences, source = self._fences, product.bias[columns.start :]
        if isinstance(source, GlobalTensor):
            fences.l1_free.wait(self._bias_slot.freed)
            source = _load_row(self._bias_slot.tensor, source, columns.length)
            fences.l1_filled.handshake()
        nbytes = round_up(product.tiling.base_n, 2 * SIDE) * RESULT_SIZE
        table, halves = self._table.take(nbytes, sum_type(product.design.a.dtype), True)
        fences.l0_free.wait(self._table.ticket(halves))
        length = -(-columns.length * source.dtype.size // TABLE_UNITS["BT"])
        data_copy(table, source, DataCopyParams(1, length))
        return table, halves

    def _scales(self, scales: Tensor, columns: Span) -> LocalTensor:
        source = scales.reinterpret_cast(uint64)[columns.start :]
        if isinstance(source, LocalTensor):
            return source
        self._fences.scales_free.wait(self._scales_slot.freed)
        words = source.reinterpret_cast(int32)
        loaded = _load_row(self._scales_slot.tensor, words, 2 * columns.length)
        self._fences.scales_filled.handshake()
        return loaded.reinterpret_cast(uint64)

    def _think(self, product: Product, routine: Routine) -> None:
        """The time that Scalar takes to work out a piece's addresses and sizes."""
        work = LibraryWork(routine, product.design.has_constant_tiling)
        self._core.emit(Kind.BOOKKEEPING, work=work)

    def _call_back(self, function: Callable[..., None], *arguments: object) -> None:
        """The kernel's own function has lines and calls of its own."""
        core = self._core
        during = core.call, core.where, core.tile
        core.nested = False
        function(*arguments)
        core.nested, (core.call, core.where, core.tile) = True, during


def _load_row(memory: LocalTensor, source: Tensor, length: int) -> LocalTensor:
    """This form of the copy takes any length, and fills the last block with zeros."""
    row = memory.reinterpret_cast(source.dtype)
    data_copy(row, source, Nd2NzParams(1, 1, length, 0, length, 1, 1, 0))
    return row


def _resident(operand: Operand, outer: Span, deep: Span) -> Block:
    """A block of an operand that the kernel has put in L1."""
    assert isinstance(operand.source, LocalTensor)
    pitch = padded_rows(operand.rows, operand.source.dtype, operand.k_is_rows)
    rows, columns = (deep, outer) if operand.k_is_rows else (outer, deep)
    return Block(operand.source, pitch, rows.start, columns.start)
