"""The synchronisation that the compiler adds unasked.

It puts a barrier between dependent vector calls, and a flag between Scalar and any pipe whose
work depends on Scalar's, or the other way about. It never orders MTE2, V and MTE3 among themselves.
How fine its alias analysis is has not been published. Here a vector call or a copy counts as all
from its first block to its last, a scalar access as its whole buffer, and GM by the argument.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

from aicore_sim.arch.language import BLOCK
from aicore_sim.program.access import UB, Access
from aicore_sim.program.instruction import Barrier, Copy, Flag, Pipe, SetFlag, Vector, WaitFlag
from aicore_sim.program.op import Location

if TYPE_CHECKING:
    from aicore_sim.machine.core import Core

_S, _MTE2, _V, _MTE3 = Pipe
_COMPILERS_ID = 7
_UB_BLOCKS = 8192


class _Footprint:
    """What has been read and written: a bit for each block of UB, then one for each GM region."""

    __slots__ = ("reads", "writes")

    def __init__(self) -> None:
        self.reads = self.writes = 0

    def conflicts(self, reads: int, writes: int) -> bool:
        return bool((reads | writes) & self.writes or writes & self.reads)

    def add(self, reads: int, writes: int) -> None:
        self.reads |= reads
        self.writes |= writes


class AutoSync:
    """Every instruction joins the stream here, behind a barrier or a flag if it needs one."""

    def __init__(self, core: "Core", enabled: bool) -> None:
        self._core = core
        self._enabled = enabled
        self.emit = core.instructions.append
        self._since_barrier = _Footprint()
        self._scalar_before: dict[Pipe, _Footprint] = {}
        """Scalar's accesses that each pipe is not yet ordered after."""
        self._before_scalar: dict[Pipe, _Footprint] = {}
        """Each pipe's accesses that Scalar is not yet ordered after, up to `_seen`."""
        self._seen = 0

    def emit_copy(self, copy: Copy) -> None:
        if self._scalar_before:
            self._follow_scalar(copy.pipe, *_touched(copy))
        self.emit(copy)

    def emit_vector(self, vector: Vector) -> None:
        if self._enabled:
            reads, writes = _all_bits(vector.reads), _all_bits(vector.writes)
            if self._scalar_before:
                self._follow_scalar(_V, reads, writes)
            since = self._since_barrier
            if since.conflicts(reads, writes):
                self.emit(_vector_barrier(vector.where))
                since.reads, since.writes = reads, writes
            else:
                since.add(reads, writes)
        self.emit(vector)

    def emit_barrier(self, barrier: Barrier) -> None:
        self.emit(barrier)
        if barrier.pipe in (_V, _S):
            self._since_barrier = _Footprint()
        if barrier.pipe is _S:
            self._scalar_before.clear()
            self._before_scalar.clear()
            self._seen = len(self._core.instructions)

    def before_scalar_access(self, buffer: Access, write: bool) -> None:
        """Order Scalar's accesses to a buffer after the pipes', and note them for later ones."""
        if not self._enabled:
            return
        self._catch_up()
        reads, writes = (0, _bits(buffer)) if write else (_bits(buffer), 0)
        for pipe in (_MTE2, _V, _MTE3):
            if pipe in self._before_scalar and self._before_scalar[pipe].conflicts(reads, writes):
                self.handshake(pipe, _S, automatic=True)
            self._scalar_before.setdefault(pipe, _Footprint()).add(reads, writes)

    def handshake(self, source: Pipe, target: Pipe, *, automatic: bool = False) -> None:
        """A set and its wait. A call that is a software sequence has its own, asked or not."""
        flag, where = Flag(source, target, _COMPILERS_ID), self._core.where
        self.emit(SetFlag(source, "SetFlag", where, flag, None, automatic))
        self.emit(WaitFlag(target, "WaitFlag", where, flag, None, automatic))
        if source is _S:
            self._scalar_before.pop(target, None)
        elif target is _S:
            self._catch_up()
            self._before_scalar.pop(source, None)

    def _follow_scalar(self, pipe: Pipe, reads: int, writes: int) -> None:
        if pipe in self._scalar_before and self._scalar_before[pipe].conflicts(reads, writes):
            self.handshake(_S, pipe, automatic=True)

    def _catch_up(self) -> None:
        """Most kernels make no scalar access, so the pipes' footprints are found only on demand."""
        instructions = self._core.instructions
        for instruction in instructions[self._seen :]:
            if isinstance(instruction, Copy | Vector):
                footprint = self._before_scalar.setdefault(instruction.pipe, _Footprint())
                footprint.add(*_touched(instruction))
        self._seen = len(instructions)


@lru_cache(maxsize=4096)
def _vector_barrier(where: Location) -> Barrier:
    return Barrier(_V, "PipeBarrier", where, automatic=True)


def _touched(instruction: Copy | Vector) -> tuple[int, int]:
    if isinstance(instruction, Vector):
        return _all_bits(instruction.reads), _all_bits(instruction.writes)
    gm, ub = _bits(instruction.gm), _bits(instruction.ub)
    return (gm, ub) if instruction.pipe is _MTE2 else (ub, gm)


@lru_cache(maxsize=4096)
def _all_bits(accesses: tuple[Access, ...]) -> int:
    bits = 0
    for access in accesses:
        bits |= _bits(access)
    return bits


def _bits(access: Access) -> int:
    if access.space != UB:
        return 1 << _UB_BLOCKS + access.space
    first = min(max(access.base // BLOCK, 0), _UB_BLOCKS)
    last = min(max(-(-access.end // BLOCK), first), _UB_BLOCKS)
    return (1 << last) - (1 << first)
