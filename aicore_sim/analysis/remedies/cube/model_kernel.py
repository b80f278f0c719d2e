"""A plain matrix product with double buffers, written out as a Program for any tiling."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product as combinations
from typing import NamedTuple

from aicore_sim.analysis.remedies.cube.buffers import can_prefetch
from aicore_sim.analysis.remedies.cube.product import Matrix, Product
from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.arch.language import BLOCK, ceil_div, round_up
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

RESULT_BYTES = 4  # of an element in L0C
A, B, C = range(3)
"""The regions of GM that hold the model's three matrices."""
QUEUE_FLAGS = {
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
    """Each of these four lists has a call for each operand, or one call for both."""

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
        """How many copies ahead of the Mmads the loads from GM are sent."""
        self.each_tile, self.each_step, self.each_load = (
            [Instruction(run.routines[each])] if each in run.routines else []
            for each in (Routine.MATMUL_TILE, Routine.MATMUL_STEP, Routine.MATMUL_LOAD)
        )


class Tiling(NamedTuple):
    m: int
    n: int
    k: int
    """`m`, `n` and `k` are the sizes of one Mmad."""
    chunk: int
    """How much of k one copy brings to L1."""
    c_buffers: int
    cores: int


class ModelKernel:
    """Makes instructions like those of the recorded launch, with its types, pipes and habits."""

    def __init__(self, run: Evidence, product: Product) -> None:
        self._product, self._chip = product, run.chip
        self._kind = run.chip.arch.kinds[run.core.kind]
        self.l1 = product.loads[0].local.space
        self.l0 = [each.space for each in product.mmad.reads[:2]]
        self.l0c = product.mmad.writes[0].space
        self.style = _Style(run, product.mmad)

    def program(self, whole: Product, tiling: Tiling) -> Program:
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
        style = self.style
        mte2, cube, fix = (op.pipe for op in (whole.loads[0].op, whole.mmad, whole.store.op))
        mte1 = self.split(A, 0).pipe
        jobs = list(combinations(tiles, _pieces(whole.k, tiling.chunk)))
        sizes = _extent(whole.a, whole.m, whole.k), _extent(whole.b, whole.k, whole.n)

        l1, l0 = (self._handover(*pair, style.flags) for pair in ((mte2, mte1), (mte1, cube)))
        l0c = self._handover(cube, fix, style.result_flags)

        def fetch(index: int) -> Iterator[Instruction]:
            for (batch, (top, m), (left, n)), (start, k) in jobs[index : index + 1]:
                a = self.load(A, top, start, m, k, batch * sizes[A])
                b = self.load(B, start, left, k, n, batch * sizes[B])
                yield from l1.around([*style.each_load, a], [*style.each_load, b])

        @cache
        def step(m: int, n: int, k: int, is_first: bool, is_last: bool) -> list[Instruction]:
            work = self.split(A, m * k), self.split(B, k * n), self.mmad(m, n, k)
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
                store = self.store(top, left, m, n, batch * _extent(whole.c, whole.m, whole.n))
                yield from (*l0c.deque, store, *l0c.free)

    def _handover(self, producer: int, consumer: int, ids: range) -> _Handover:
        def call(action: Action, id: int) -> Instruction:
            kind, is_forward = QUEUE_FLAGS[action]
            flag = Flag(*((producer, consumer) if is_forward else (consumer, producer)), id)
            pipe = flag.source if kind is Kind.SET_FLAG else flag.target
            step = QueueStep("", 0, action) if self.style.has_queues else None
            return Instruction(Op(kind, pipe, "", self._product.mmad.where, flag=flag, step=step))

        return _Handover(*([call(action, id) for id in ids] for action in QUEUE_FLAGS))

    def load(
        self, which: int, top: int, left: int, rows: int, columns: int, origin: int = 0
    ) -> Instruction:
        whole = self._product
        matrix, height = ((whole.a, whole.m), (whole.b, whole.k))[which]
        gm, offset = _window(which, matrix, height, top, left, rows, columns)
        work = CopyWork(Transform.ND2NZ, gm.nbytes) if matrix.pitch else None
        like = whole.loads[which].op
        op = like._replace(reads=(gm,), writes=(Access(self.l1, 0, gm.nbytes),), work=work)
        return Instruction(op, origin + offset)

    def split(self, which: int, count: int) -> Op:
        nbytes, target = count * self._product.a.bits // 8, self.l0[which]
        route = self._kind.route(self.l1, target)
        assert route
        ends = (Access(self.l1, 0, nbytes),), (Access(target, 0, nbytes),)
        work = CopyWork(Transform.FRACTALS, nbytes)
        return Op(Kind.COPY, route.pipe, "", self._product.mmad.where, *ends, work)

    def mmad(self, m: int, n: int, k: int) -> Op:
        like = self._product.mmad
        assert isinstance(like.work, MatrixWork)
        return like._replace(work=like.work._replace(m=m, n=n, k=k))

    def store(self, top: int, left: int, m: int, n: int, origin: int = 0) -> Instruction:
        gm, offset = _window(C, self._product.c, self._product.m, top, left, m, n)
        source = Access(self.l0c, 0, m * n * RESULT_BYTES)
        work = CopyWork(Transform.FIXPIPE, source.nbytes)
        op = self._product.store.op._replace(reads=(source,), writes=(gm,), work=work)
        return Instruction(op, origin + offset)


def count_tiles(whole: Product, tiling: Tiling) -> int:
    return whole.batch * ceil_div(whole.m, tiling.m) * ceil_div(whole.n, tiling.n)


def _pieces(length: int, most: int) -> list[Piece]:
    return [(start, min(most, length - start)) for start in range(0, length, most)]


def _extent(matrix: Matrix, rows: int, columns: int) -> int:
    """The bytes that a matrix takes in GM."""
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
    strips = Access(space, 0, rows * BLOCK, height * BLOCK, ceil_div(length, BLOCK))
    return strips, left * height + top * BLOCK
