"""Operands of the vector calls whose bytes do not follow the lanes of a mask."""

from functools import cached_property, lru_cache
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.language import BLOCK, BLOCKS_PER_REPEAT, REPEAT
from aicore_sim.asc.arguments import require
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.operands import Operand
from aicore_sim.machine.core import UB, Core
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.program.access import Access, Runs, Walk


def rows(
    tensor: LocalTensor, length: int, stride: int, count: int, runs: Runs = (), start: int = 0
) -> Operand:
    """A row of `length` bytes for each repeat, the first of them `start` bytes into the tensor."""
    base = address_of(tensor) + start
    blocks = (1 << min(-(-length // BLOCK), BLOCKS_PER_REPEAT)) - 1
    accesses = (Access(UB, base, length, stride, count, runs),) if length and count else ()
    return Operand(tensor, accesses, Walk(base, 1, stride // BLOCK, blocks))


def stretch(tensor: LocalTensor, nbytes: int) -> Operand:
    """The first bytes of a tensor, taken 256 to a repeat."""
    operand = rows(tensor, nbytes, 0, 1)
    operand.walk = operand.walk._replace(repeat_stride=REPEAT // BLOCK)
    return operand


def pieces(base: int, starts: NDArray[Any], size: int, stride: int = 0, count: int = 1) -> Access:
    """Rows that hold `size` bytes at each of `starts`, in that order."""
    low, length, runs = _runs_at(starts.astype(np.int64).tobytes(), size)
    return Access(UB, base + low, length, stride, count, runs)


class _ManyRuns(tuple[tuple[int, int], ...]):
    """A Gather has thousands, and an instruction's accesses are hashed several times."""

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        return self._hash


@lru_cache(maxsize=16)
def _runs_at(packed: bytes, size: int) -> tuple[int, int, Runs]:
    """The lowest start, the extent and the runs. A kernel mostly uses its offsets again."""
    starts = np.frombuffer(packed, np.int64)
    firsts = np.flatnonzero(np.r_[True, np.diff(starts) != size])
    sizes = np.diff(firsts, append=len(starts)) * size
    low = int(starts.min())
    runs = _ManyRuns(zip((starts[firsts] - low).tolist(), sizes.tolist(), strict=True))
    return low, int(starts.max()) + size - low, runs if len(runs) > 1 else ()


def address_of(tensor: LocalTensor) -> int:
    if not isinstance(tensor, LocalTensor):
        raise TypeError(f"vector calls work on LocalTensors, not on {type(tensor).__name__}")
    return tensor.address


def load_tagged(core: Core, operand: Operand) -> tuple[NDArray[Any], Bytes]:
    """An operand's values with a tag for each, for calls that move the two alike."""
    values, tags = operand.load(core)
    return values, np.zeros(len(values), np.uint8) if tags is None else tags


def within(core: Core, name: str, value: int, most: int) -> int:
    """An argument whose C++ type is wider than the range that the card accepts."""
    value = index(value)
    require(core, 0 <= value <= most, f"needs {name} within 0-{most}, not {value}")
    return value


def require_apart(core: Core, dst: Operand, *sources: Operand) -> None:
    for written in dst.accesses:
        for read in (access for source in sources for access in source.accesses):
            if written.base < read.end and read.base < written.end:
                (starts, ends), (read_starts, read_ends) = written.intervals(), read.intervals()
                begun = np.searchsorted(read_starts, ends)
                ended = np.searchsorted(read_ends, starts, "right")
                require(
                    core,
                    bool((begun == ended).all()),
                    "cannot write where it reads",
                    "give the destination a buffer of its own",
                )


def barrier(core: Core) -> None:
    """What a software sequence puts between its dependent instructions."""
    core.barrier(core.pipe("V"), "PipeBarrier")
