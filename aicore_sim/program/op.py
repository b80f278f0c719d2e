"""What a core can execute. Scalar dispatches every instruction, in order, to the pipe it names.

An Op is an instruction decoded: all about it that stays the same when a loop, or another core,
executes it again. It holds neither values nor times.
"""

from enum import IntEnum, StrEnum
from typing import NamedTuple

from aicore_sim.program.access import Access, Walk


class Location(NamedTuple):
    file: str
    line: int


class Kind(IntEnum):
    COPY = 0
    """Moves its first read to its one write. Each row of an access to GM is one burst. Further
    reads are tables that it uses, and a fill has no read."""
    VECTOR = 1
    """With no repeats it touches nothing, but still takes time."""
    SCALAR_ACCESS = 2
    """A run of GetValue calls, or of SetValue calls, from one line."""
    BOOKKEEPING = 3
    """Costs Scalar's time and sends nothing to a pipe, as InitBuffer does. A buffer's first
    AllocTensor is one too: its `step` takes effect when `pipe` has got this far."""
    SET_FLAG = 4
    """Raises `flag` once all earlier work of `pipe` is complete. Later work does not wait."""
    WAIT_FLAG = 5
    """Holds `pipe` until `flag` is raised. It pairs with the oldest set not yet awaited."""
    BARRIER = 6
    """Holds `pipe` until its earlier work is complete. On Scalar it is PIPE_ALL: all drain."""
    SIGNAL = 7
    """Tells other cores that all earlier work of `pipe` is complete. Its operand is its token."""
    AWAIT = 8
    """Holds `pipe` until some tokens have been signalled. Its operand is their group."""
    MATRIX = 9
    """An Mmad. It reads A and B, and then the bias or what it adds to."""


class Flag(NamedTuple):
    """One bit, set by the pipe `source` and awaited by the pipe `target`."""

    source: int
    target: int
    id: int
    """Below 0, it stands for the unit flag on a part of L0C. That hands over block by block, so the
    work after the wait can overlap the work before the set."""


class Action(IntEnum):
    """The steps of a buffer's round through its queue."""

    ALLOC = 0
    ENQUE = 1
    DEQUE = 2
    FREE = 3
    SETTLE = 4  # primes or collects a free flag; the buffer does not change hands


class QueueStep(NamedTuple):
    queue: str
    buffer: int
    action: Action


class Cost(StrEnum):
    """Vector operations that share a start-up time and a rate."""

    SIMPLE = "simple"  # max, min, abs, relu, logic, shifts, compare, select, duplicate, copy
    ADD = "add"  # also subtraction and pair reduction
    MULTIPLY = "multiply"  # also axpy, fused multiply-add and leaky relu
    MULTIPLY_ADD_DST = "multiply_add_dst"
    CAST = "cast"
    RECIPROCAL = "reciprocal"  # also rsqrt
    TRANSCENDENTAL = "transcendental"  # exp, ln, sqrt
    DIVIDE = "divide"
    BLOCK_REDUCE = "block_reduce"
    WHOLE_REDUCE = "whole_reduce"
    GATHER = "gather"
    GATHER_MASK = "gather_mask"
    TRANSPOSE = "transpose"  # a repeat is 256 bytes
    SORT = "sort"  # a repeat is 32 elements


class VectorWork(NamedTuple):
    cost: Cost
    width: int
    """Bytes in an element of the widest operand."""
    repeats: int
    sources: tuple[Walk, ...]
    destination: Walk | None
    counted: bool = False
    """From a call's count form, which switches the mask to counter mode and back."""


class MatrixWork(NamedTuple):
    m: int
    n: int
    k: int
    bits: int
    """In an element of A and B."""
    hf32: bool = False


class Transform(StrEnum):
    """What a copy on the Cube core does beside moving bytes."""

    ND2NZ = "nd2nz"
    NZ2ND = "nz2nd"
    FRACTALS = "fractals"  # LoadData in its 2D form
    TRANSPOSE = "transpose"
    IMAGE_TO_COLUMN = "image_to_column"  # LoadData in its 3D form
    FIXPIPE = "fixpipe"
    FILL = "fill"


class CopyWork(NamedTuple):
    transform: Transform
    nbytes: int
    """Those that pass through the pipe: for Fixpipe its source's, and otherwise its target's."""


class ScalarWork(NamedTuple):
    accesses: int
    misses: int = 0
    """How many of them went to GM, because the scalar cache lacked their line."""
    sequential: int = 0
    """How many of those misses were for the line after one that the cache held."""
    overlapped: bool = False
    """Each load from UB comes straight after one of another run, and shares its wait."""


class Routine(StrEnum):
    """Scalar code inside a library. The chip gives each its cycles, as `<name>_cycles`."""

    MATMUL_TILE = "matmul_tile"
    MATMUL_STEP = "matmul_step"
    MATMUL_LOAD = "matmul_load"
    MATMUL_MESSAGE = "matmul_message"


class LibraryWork(NamedTuple):
    routine: Routine
    is_constant: bool = False
    """The compiler knows the tiling, and so has done part of the work."""


class Op(NamedTuple):
    """Its accesses to GM count from the instruction's operand, so that all tiles share one Op."""

    kind: Kind
    pipe: int
    call: str
    """The API call that it came from, as Ascend C spells it."""
    where: Location
    reads: tuple[Access, ...] = ()
    writes: tuple[Access, ...] = ()
    work: VectorWork | MatrixWork | CopyWork | ScalarWork | LibraryWork | None = None
    flag: Flag | None = None
    step: QueueStep | None = None
    automatic: bool = False
    """A flag or barrier that the compiler inserted, or that stands for an order in the hardware."""
    atomic: bool = False
    bypass_l2: bool = False
    polled: bool = False
    """A read of GM in a loop that waits for another core to write there. That is no race."""
    changes: range | None = None
    """If known, the part of a store, from its start, that changes bytes written before."""

    @property
    def gm(self) -> Access | None:
        """Its one access to GM, if it has one."""
        return next((each for each in self.reads + self.writes if each.in_gm), None)
