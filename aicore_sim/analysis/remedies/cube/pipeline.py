"""How long a matrix product takes with a given tiling, in a plain pipeline with double buffers.

The pipeline is written out as a Program and timed. A formula ranks the tilings beforehand, and
carries the time of a small product over to a large one.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product as combinations
from typing import NamedTuple

from aicore_sim.analysis.remedies.cube.buffers import can_prefetch
from aicore_sim.analysis.remedies.cube.product import SIDE, Matrix, Product
from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.analysis.remedies.prediction import timed
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.program.access import Access
from aicore_sim.program.op import (
    Action,
    CopyWork,
    Flag,
    Kind,
    MatrixWork,
    Op,
    QueueStep,
    Routine,
    Transform,
)
from aicore_sim.program.stream import Instruction, Program, Region, assemble
from aicore_sim.timing.decode import scalar_cycles
from aicore_sim.timing.memory.gm import Port, Request
from aicore_sim.timing.units import cost_of

_SIDES = (16, 32, 64, 128, 256)
_RESULT_BYTES = 4  # of an element in L0C
_STEP_INSTRUCTIONS = 11
"""Two loads of L0, an Mmad, and four flags with their waits."""
_QUICK = 5000
"""The instructions that a model may have, however short the launch is."""
_A, _B, _C = range(3)
_FLAGS = {
    Action.ALLOC: (Kind.WAIT_FLAG, False),
    Action.ENQUE: (Kind.SET_FLAG, True),
    Action.DEQUE: (Kind.WAIT_FLAG, True),
    Action.FREE: (Kind.SET_FLAG, False),
}
"""What each queue call is, and whether its flag goes from the producer to the consumer."""

Piece = tuple[int, int]
"""A start and a length."""


class _Handover(NamedTuple):
    """The flags that pass a memory's buffers from one pipe to the next, and back."""

    alloc: list[Instruction]
    enque: list[Instruction]
    deque: list[Instruction]
    free: list[Instruction]
    """Each has a call for each operand, or one for both."""

    def around(self, a: list[Instruction], b: list[Instruction]) -> list[Instruction]:
        """Fill a buffer of each operand."""
        return [*self.alloc[:1], *a, *self.enque[:-1], *self.alloc[1:], *b, *self.enque[-1:]]


def has_unit_flag(run: Evidence) -> bool:
    return any(op.flag and op.flag.id < 0 for op, _ in run.executed)


class _Style:
    """The habits of a kernel, which would stay the same with another tiling."""

    def __init__(self, run: Evidence, mmad: Op) -> None:
        self.has_queues = len(run.core.leases) > 0
        waits = [(op.flag, n) for op, n in run.every(Kind.WAIT_FLAG) if op.pipe == mmad.pipe]
        ordinary = sum(count for flag, count in waits if flag and flag.id >= 0)
        self.flags = range(2 if ordinary >= 2 * len(run.spans[mmad.pipe]) else 1)
        """The IDs that hand over a and b: one each, or one for both."""
        self.result_flags = range(-1, 0) if has_unit_flag(run) else range(1)
        self.ahead = int(can_prefetch(run))
        """By how many copies the loads from GM lead."""
        self.each_tile, self.each_step, self.each_load = (
            [Instruction(run.routines[each])] if each in run.routines else []
            for each in (Routine.MATMUL_TILE, Routine.MATMUL_STEP, Routine.MATMUL_LOAD)
        )


class Tiling(NamedTuple):
    m: int
    n: int
    k: int
    """Those of an Mmad."""
    chunk: int
    """How much of k one copy brings to L1."""
    c_buffers: int
    cores: int


class Pipeline:
    def __init__(self, run: Evidence, product: Product) -> None:
        self._run, self._product, self._chip = run, product, run.chip
        self._kind = run.chip.arch.kinds[run.core.kind]
        self._l1 = product.loads[0].local.space
        self._l0 = [each.space for each in product.mmad.reads[:2]]
        self._l0c = product.mmad.writes[0].space
        self._style = _Style(run, product.mmad)
        self._times: dict[Tiling, float] = {}

    def tilings(self, cores: int) -> list[Tiling]:
        """Those that fit the memories, on at most so many cores. The most promising are first."""
        whole = self._product
        sides = ({min(side, round_up(n, SIDE)) for side in _SIDES} for n in (whole.m, whole.n))
        found = []
        for m, n in combinations(*map(sorted, sides)):
            k = 8 * BLOCK // whole.a.bits if whole.a.bits < 16 else SIDE
            # A longer row than this moves no faster, and only makes the first copy longer.
            row = 8 * self._chip.arch.gm.row_bytes // whole.a.bits
            longest = min(row, round_up(whole.k, k))
            while 2 * k <= longest and self.fitted(m, n, 2 * k, 2 * k, cores):
                k *= 2
            chunk = k
            while chunk < longest and self.fitted(m, n, k, 2 * chunk, cores):
                chunk *= 2
            if tiling := self.fitted(m, n, k, chunk, cores):
                found.append(tiling)
        return sorted(found, key=self.estimate)

    def fitted(self, m: int, n: int, k: int, chunk: int, cores: int) -> Tiling | None:
        """With no more cores than its turns need. None if it does not fit the memories."""
        room, both = self._chip.capacity, 2 * self._product.a.bits / 8
        c_buffers = min(room(self._l0c) // (m * n * _RESULT_BYTES), 2)
        needs = zip((*self._l0, self._l1), (m * k, n * k, (m + n) * chunk), strict=True)
        if not c_buffers or any(both * count > room(space) for space, count in needs):
            return None
        tiling = Tiling(m, n, k, chunk, c_buffers, cores)
        tiles = _tiles(self._product, tiling)
        return tiling._replace(cores=-(-tiles // -(-tiles // cores)))

    def turns(self, tiling: Tiling) -> int:
        """The most tiles of the result that one core takes."""
        return -(-_tiles(self._product, tiling) // tiling.cores)

    def cycles(self, tiling: Tiling) -> float:
        """From the first copy to the end, and the time that it takes to launch the cores."""
        if tiling not in self._times:
            small = self._shrunk(tiling)
            turns = min(self.turns(tiling), 2)  # a second shows what passes between two tiles
            part = tiling._replace(cores=min(tiling.cores, -(-_tiles(small, tiling) // turns)))
            model = timed(self._program(small, part), self._chip, self._run.l2)
            scale = self._working(self._product, tiling) / self._working(small, part)
            self._times[tiling] = (model.end - model.lead_in) * scale + self.launch(tiling.cores)
        return self._times[tiling]

    def estimate(self, tiling: Tiling) -> float:
        """The same by formula."""
        return self._working(self._product, tiling) + self.launch(tiling.cores)

    def launch(self, cores: int) -> float:
        return cores * self._chip.launch.per_core_us * self._chip.clock_mhz

    def _working(self, whole: Product, tiling: Tiling) -> float:
        """The busiest pipe's time, with the first load and the last store, which nothing hides."""
        chip, tiles = self._chip, _tiles(whole, tiling)
        m, n = whole.m / -(-whole.m // tiling.m), whole.n / -(-whole.n // tiling.n)
        m, n, chunk, k = round(m), round(n), min(tiling.chunk, whole.k), min(tiling.k, whole.k)
        turns, chunks, steps = -(-tiles // tiling.cores), whole.k / chunk, whole.k / k
        loads = self._load(_A, 0, 0, m, chunk), self._load(_B, 0, 0, chunk, n)
        hit, miss = (sum(self._held(each.op, missed) for each in loads) for missed in (0, 1))
        distinct = whole.batch * (whole.m + whole.n) * whole.k * whole.a.bits / 8
        loaded = tiles * (m + n) * whole.k * whole.a.bits / 8
        fetched = distinct if self._run.l2 != "warm" else max(distinct - chip.l2_bytes, 0)
        load = hit + (miss - hit) * fetched / loaded
        split = self._held(self._split(_A, m * k)) + self._held(self._split(_B, k * n))
        multiply = self._held(self._mmad(m, n, k))
        # Two buffers hide the delays of one step behind the work of the next, and no further.
        delays = chip.cube.mmad_latency_cycles + 2 * chip.pipes.flag_cycles
        issue = self._scalar_cycles(chunks, steps)
        step = max(split, multiply, (split + multiply + delays) / 2)
        store = self._held(self._store(0, 0, m, n).op)
        compute = steps * step + store if tiling.c_buffers == 1 else max(steps * step, store)
        latency = chip.memory.l2_latency_ns * chip.clock_mhz / 1000
        per_ns, memory = chip.clock_mhz / 1000, chip.memory
        body = max(
            turns * issue,
            turns * compute - (store if tiling.c_buffers == 1 else 0),
            (turns * chunks - 1) * max(load, (load + latency + chunk / k * step) / 2)
            + chunk / k * step,
            loaded * per_ns / (chip.l2_gb_per_s * memory.l2_efficiency),
            fetched * per_ns / (chip.hbm_gb_per_s * memory.hbm_efficiency),
        )
        return (miss if fetched else hit) + latency + body + store

    def _scalar_cycles(self, chunks: float, steps: float) -> float:
        """For one tile."""
        style, scalar = self._style, self._chip.scalar
        call = scalar.queue_call_cycles if style.has_queues else scalar.dispatch_cycles
        calls = len(_FLAGS) * (len(style.flags) * (steps + chunks) + 1)
        routines = (style.each_tile, 1), (style.each_step, steps), (style.each_load, 2 * chunks)
        thinking = sum(
            n * scalar_cycles(each.op, self._chip) for own, n in routines for each in own
        )
        return thinking + calls * call + (3 * steps + 2 * chunks + 1) * scalar.dispatch_cycles

    def _held(self, op: Op, missed: int = 0) -> float:
        """The cycles for which an instruction holds its pipe, with the chip to itself."""
        cost = cost_of(op, self._chip, self._kind)
        cycles = float(cost.cycles)  # type: ignore[attr-defined]
        if isinstance(way := getattr(cost, "way", None), Request):
            _, _, length, stride, count, _ = way.access
            port = Port(self._chip, way.port)
            demand = port.demand(way.write, 0, length, stride, count, (1, missed, 0), 0)
            return max(cycles, demand.cycles)
        return cycles

    def _shrunk(self, tiling: Tiling) -> Product:
        """A product that is quick to time. It loses turns first, then depth, and then cores."""
        small, most = self._product, max(_QUICK, len(self._run.program) // 30)
        while _tiles(small, tiling) * -(-small.k // tiling.k) * _STEP_INSTRUCTIONS > most:
            down, across = -(-small.m // tiling.m), -(-small.n // tiling.n)
            tiles = _tiles(small, tiling)
            if tiles == 1 or (tiles <= 2 * tiling.cores and small.k > 4 * tiling.chunk):
                small = small._replace(k=small.k // 2)
            elif small.batch > 1:
                small = small._replace(batch=small.batch // 2)
            elif down > across:
                small = small._replace(m=down // 2 * tiling.m)
            else:
                small = small._replace(n=across // 2 * tiling.n)
        return small

    def _program(self, whole: Product, tiling: Tiling) -> Program:
        down, across = _pieces(whole.m, tiling.m), _pieces(whole.n, tiling.n)
        tiles = list(combinations(range(whole.batch), down, across))
        cores = (self._core(whole, tiling, tiles[n :: tiling.cores]) for n in range(tiling.cores))
        shapes = (
            (whole.a, whole.m, whole.k),
            (whole.b, whole.k, whole.n),
            (whole.c, whole.m, whole.n),
        )
        regions = [Region("", 0, whole.batch * _extent(*shape), 1) for shape in shapes]
        program = assemble(self._chip.arch, cores, regions)
        streams = [replace(each, kind=self._kind.name) for each in program.streams]
        return replace(program, streams=streams)

    def _core(
        self, whole: Product, tiling: Tiling, tiles: list[tuple[int, Piece, Piece]]
    ) -> Iterator[Instruction]:
        style = self._style
        mte2, cube, fix = (op.pipe for op in (whole.loads[0].op, whole.mmad, whole.store.op))
        mte1 = self._split(_A, 0).pipe
        jobs = list(combinations(tiles, _pieces(whole.k, tiling.chunk)))
        sizes = _extent(whole.a, whole.m, whole.k), _extent(whole.b, whole.k, whole.n)

        l1, l0 = (self._handover(*pair, style.flags) for pair in ((mte2, mte1), (mte1, cube)))
        l0c = self._handover(cube, fix, style.result_flags)

        def fetch(index: int) -> Iterator[Instruction]:
            for (batch, (top, m), (left, n)), (start, k) in jobs[index : index + 1]:
                a = self._load(_A, top, start, m, k, batch * sizes[_A])
                b = self._load(_B, start, left, k, n, batch * sizes[_B])
                yield from l1.around([*style.each_load, a], [*style.each_load, b])

        @cache
        def step(m: int, n: int, k: int, is_first: bool, is_last: bool) -> list[Instruction]:
            work = self._split(_A, m * k), self._split(_B, k * n), self._mmad(m, n, k)
            a, b, mmad = map(Instruction, work)
            summing = [*l0c.alloc * is_first, mmad, *l0c.enque * is_last]
            return [*style.each_step, *l0.around([a], [b]), *l0.deque, *summing, *l0.free]

        yield from (l1.free + l0.free) * 2 + l0c.free * tiling.c_buffers  # all buffers start free
        if style.ahead:
            yield from fetch(0)
        for index, ((batch, (top, m), (left, n)), (start, depth)) in enumerate(jobs):
            if start == 0:
                yield from style.each_tile
            yield from fetch(index + style.ahead)
            yield from l1.deque
            for first, k in _pieces(depth, tiling.k):
                yield from step(m, n, k, start + first == 0, start + first + k == whole.k)
            yield from l1.free
            if start + depth == whole.k:
                store = self._store(top, left, m, n, batch * _extent(whole.c, whole.m, whole.n))
                yield from (*l0c.deque, store, *l0c.free)

    def _handover(self, producer: int, consumer: int, ids: range) -> _Handover:
        def call(action: Action, id: int) -> Instruction:
            kind, is_forward = _FLAGS[action]
            flag = Flag(*((producer, consumer) if is_forward else (consumer, producer)), id)
            pipe = flag.source if kind is Kind.SET_FLAG else flag.target
            step = QueueStep("", 0, action) if self._style.has_queues else None
            return Instruction(Op(kind, pipe, "", self._product.mmad.where, flag=flag, step=step))

        return _Handover(*([call(action, id) for id in ids] for action in _FLAGS))

    def _load(
        self, which: int, top: int, left: int, rows: int, columns: int, origin: int = 0
    ) -> Instruction:
        whole = self._product
        matrix, height = ((whole.a, whole.m), (whole.b, whole.k))[which]
        gm, offset = _window(which, matrix, height, top, left, rows, columns)
        work = CopyWork(Transform.ND2NZ, gm.nbytes) if matrix.pitch else None
        like = whole.loads[which].op
        op = like._replace(reads=(gm,), writes=(Access(self._l1, 0, gm.nbytes),), work=work)
        return Instruction(op, origin + offset)

    def _split(self, which: int, count: int) -> Op:
        nbytes, target = count * self._product.a.bits // 8, self._l0[which]
        route = self._kind.route(self._l1, target)
        assert route
        ends = (Access(self._l1, 0, nbytes),), (Access(target, 0, nbytes),)
        work = CopyWork(Transform.FRACTALS, nbytes)
        return Op(Kind.COPY, route.pipe, "", self._product.mmad.where, *ends, work)

    def _mmad(self, m: int, n: int, k: int) -> Op:
        like = self._product.mmad
        assert isinstance(like.work, MatrixWork)
        return like._replace(work=like.work._replace(m=m, n=n, k=k))

    def _store(self, top: int, left: int, m: int, n: int, origin: int = 0) -> Instruction:
        gm, offset = _window(_C, self._product.c, self._product.m, top, left, m, n)
        source = Access(self._l0c, 0, m * n * _RESULT_BYTES)
        work = CopyWork(Transform.FIXPIPE, source.nbytes)
        op = self._product.store.op._replace(reads=(source,), writes=(gm,), work=work)
        return Instruction(op, origin + offset)


def _tiles(whole: Product, tiling: Tiling) -> int:
    return whole.batch * -(-whole.m // tiling.m) * -(-whole.n // tiling.n)


def _pieces(length: int, most: int) -> list[Piece]:
    return [(start, min(most, length - start)) for start in range(0, length, most)]


def _extent(matrix: Matrix, rows: int, columns: int) -> int:
    """Its bytes in GM."""
    if not matrix.pitch:
        return rows * round_up(columns * matrix.bits // 8, BLOCK)
    return matrix.pitch * (columns if matrix.transposed else rows)


def _window(
    space: int, matrix: Matrix, height: int, top: int, left: int, rows: int, columns: int
) -> tuple[Access, int]:
    """A part of a matrix that has `height` rows: the access, and its offset."""
    if matrix.transposed:
        top, left, rows, columns = left, top, columns, rows
    left, length = left * matrix.bits // 8, max(columns * matrix.bits // 8, 1)
    if matrix.pitch:
        return Access(space, 0, length, matrix.pitch, rows), top * matrix.pitch + left
    strips = Access(space, 0, rows * BLOCK, height * BLOCK, -(-length // BLOCK))
    return strips, left * height + top * BLOCK
