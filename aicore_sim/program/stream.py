"""A recorded launch: what every core executed, without values or times."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import Architecture
from aicore_sim.program.access import Access
from aicore_sim.program.code import ALLOWANCE, EXECUTED, CodeSize, Statement
from aicore_sim.program.op import Kind, Location, Op, ScalarWork

NO_TILE = -1


class Region(NamedTuple):
    """One allocation in GM, named after the argument that points to it."""

    name: str
    address: int
    """Where it lies in the chip's one GM address space."""
    nbytes: int
    itemsize: int


class Buffer(NamedTuple):
    """A part of a core's memory that the kernel set aside. A queue's buffers share its name."""

    name: str
    address: int
    nbytes: int
    where: Location
    space: int = -1


class Instruction(NamedTuple):
    """One execution of an Op."""

    op: Op
    operand: int = 0
    tile: int = NO_TILE

    @property
    def reads(self) -> tuple[Access, ...]:
        return tuple(access.at(self.operand) for access in self.op.reads)

    @property
    def writes(self) -> tuple[Access, ...]:
        return tuple(access.at(self.operand) for access in self.op.writes)


@dataclass
class Stream:
    """What one core executed for one block, as columns with a row for each instruction."""

    ops: NDArray[np.int32]
    """Indices into the Program's table."""
    operands: NDArray[np.int64]
    """The offset of an access to GM, the token of a signal, or the group of an await."""
    tiles: NDArray[np.int32]
    """Which round of the kernel's loop a copy or a vector instruction belongs to, from 0."""
    kind: str
    """Of core, in the architecture."""
    block: int
    sub_block: int = 0
    buffers: list[Buffer] = field(default_factory=list)
    finished: bool = True
    """False when a hang, crash or timeout cut it short."""
    code: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, EXECUTED))
    """The kernel's own statements that ran between the instructions, in order."""

    def __len__(self) -> int:
        return len(self.ops)

    def select(self, rows: slice | NDArray[np.bool_]) -> "Stream":
        """The same stream with only some of its instructions. A slice also cuts its code short."""
        kept = np.arange(len(self))[rows]
        code = self.code.copy()
        if isinstance(rows, slice) and len(kept) < len(self):
            code = code[np.isin(code["position"], kept)]
        code["position"] = np.searchsorted(kept, code["position"])
        ops, operands, tiles = self.ops[rows], self.operands[rows], self.tiles[rows]
        return replace(self, ops=ops, operands=operands, tiles=tiles, code=code)

    def behind(self, ops: NDArray[np.int32]) -> "Stream":
        """The same stream after some further instructions, which have no operands."""
        code = self.code.copy()
        code["position"] += len(ops)
        return replace(
            self,
            ops=np.concatenate([ops, self.ops]),
            operands=np.concatenate([np.zeros_like(ops), self.operands]),
            tiles=np.concatenate([np.full_like(ops, NO_TILE), self.tiles]),
            code=code,
        )

    def bytes_used(self, space: int) -> int:
        ends = (each.address + each.nbytes for each in self.buffers if each.space == space)
        return max(ends, default=0)


@dataclass
class Program:
    """Findings and timelines number the cores by their streams' places in `streams`."""

    arch: Architecture
    ops: list[Op]
    """Each distinct one once, for all the cores. Some may never be executed."""
    streams: list[Stream]
    regions: list[Region]
    groups: list[tuple[int, ...]] = field(default_factory=list)
    """The tokens that awaits wait for. All the cores at one SyncAll name the same group."""
    statements: Sequence[Statement] = ()
    """Those of a C++ kernel, to which the streams' `code` refers."""
    allowed: frozenset[str] = frozenset()
    """The calls of a Python kernel, less a library's. The ALLOWANCE stands for its own code."""

    def __len__(self) -> int:
        return sum(map(len, self.streams))

    def allowances(self, op: Op) -> int:
        """One for each copy, vector call, Mmad, GetValue or SetValue of a Python kernel."""
        if op.call not in self.allowed:
            return 0
        if isinstance(op.work, ScalarWork):
            return op.work.accesses
        return int(op.kind in (Kind.COPY, Kind.VECTOR, Kind.MATRIX))

    def code_size(self, stream: Stream) -> CodeSize:
        ops = [self.ops[number] for number in np.unique(stream.ops).tolist()]
        calls = {(op.where, op.call) for op in ops if not op.automatic}
        allowed = {(op.where, op.call) for op in ops if self.allowances(op)}
        reached = np.unique(stream.code["statement"]).tolist()
        own = sum(sum(self.statements[number].operations) for number in reached)
        kinds = {op.call for op in ops}
        return CodeSize(len(calls), len(kinds), own + len(allowed) * sum(ALLOWANCE))

    def instructions(self, stream: Stream) -> Iterator[Instruction]:
        """A stream row by row. That is handy but slow, so whole launches go by the columns."""
        ops = map(self.ops.__getitem__, stream.ops.tolist())
        return map(Instruction, ops, stream.operands.tolist(), stream.tiles.tolist())


def assemble(
    arch: Architecture,
    blocks: Iterable[Iterable[Instruction]],
    regions: Iterable[Region] = (),
    groups: Iterable[tuple[int, ...]] = (),
) -> Program:
    """A Program from each block's instructions, written out, for the first kind of core."""
    numbers: dict[Op, int] = {}
    streams = []
    for block, instructions in enumerate(blocks):
        rows = [(numbers.setdefault(op, len(numbers)), *rest) for op, *rest in instructions]
        ops, operands, tiles = np.array(rows, np.int64).reshape(-1, 3).T.copy()
        kind = next(iter(arch.kinds))
        streams.append(Stream(ops.astype(np.int32), operands, tiles.astype(np.int32), kind, block))
    return Program(arch, list(numbers), streams, list(regions), list(groups))
