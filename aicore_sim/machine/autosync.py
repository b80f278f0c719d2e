"""The synchronisation that the compiler adds unasked."""

from typing import TYPE_CHECKING

from aicore_sim.isa.instruction import Barrier, Copy, Instruction, Pipe, Vector

if TYPE_CHECKING:
    from aicore_sim.machine.core import Core

Extent = tuple[int, int]

_V = Pipe.V
_MOST_IN_FLIGHT = 32
"""The compiler's analysis is static, so it loses track of long runs of independent calls."""


class AutoSync:
    """Every instruction joins the stream here, behind a barrier if it needs one."""

    def __init__(self, core: "Core") -> None:
        self._core = core
        self._emit = core.instructions.append
        self._vector_reads: list[Extent] = []
        self._vector_writes: list[Extent] = []

    def emit(self, instruction: Instruction) -> None:
        self._emit(instruction)

    def emit_copy(self, copy: Copy) -> None:
        self._emit(copy)

    def emit_vector(self, vector: Vector) -> None:
        reads = [(access.base, access.end) for access in vector.reads]
        writes = [(access.base, access.end) for access in vector.writes]
        if (
            len(self._vector_writes) >= _MOST_IN_FLIGHT
            or _overlap(reads + writes, self._vector_writes)
            or _overlap(writes, self._vector_reads)
        ):
            self.emit_barrier(Barrier(_V, "PipeBarrier", vector.where, automatic=True))
        self._vector_reads += reads
        self._vector_writes += writes
        self._emit(vector)

    def emit_barrier(self, barrier: Barrier) -> None:
        if barrier.pipe in (_V, Pipe.S):
            self._vector_reads.clear()
            self._vector_writes.clear()
        self._emit(barrier)


def _overlap(these: list[Extent], those: list[Extent]) -> bool:
    for start, end in these:
        for other_start, other_end in those:
            if start < other_end and other_start < end:
                return True
    return False
