"""What a core executes. Scalar dispatches every instruction, in order, to the pipe it names.

Instructions hold no times. One object may stand at many places of a stream, as a loop's flags do.
"""

from array import array
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from aicore_sim.program.access import Access, Walk, merge_intervals
from aicore_sim.program.op import Cost, Location, QueueStep


class Pipe(IntEnum):
    S = 0
    MTE2 = 1
    V = 2
    MTE3 = 3

    @property
    def stage(self) -> str:
        """The part of a kernel's loop that this pipe carries out."""
        return ("Scalar", "CopyIn", "Compute", "CopyOut")[self]


class Flag(NamedTuple):
    """One bit, set by `source` and awaited by `target`."""

    source: Pipe
    target: Pipe
    id: int

    @property
    def event(self) -> str:
        return f"{self.source.name}_{self.target.name}"


@dataclass(slots=True)
class Instruction:
    pipe: Pipe
    call: str
    """The API call that it came from, as Ascend C spells it."""
    where: Location


@dataclass(slots=True)
class Copy(Instruction):
    """GM to UB on MTE2, or UB to GM on MTE3. Each row of `gm` is one burst."""

    gm: Access
    ub: Access
    tile: int
    """Which round of the kernel's loop this belongs to, counted from 0 on each core."""
    atomic: bool = False
    bypass_l2: bool = False
    polled: bool = False
    """A read of GM in a loop that waits for another core to write there. That is no race."""
    redundant: bool = False
    """A store that is known to change nothing."""


@dataclass(slots=True)
class Vector(Instruction):
    """One instruction on V. With no repeats it touches nothing, but still takes time."""

    cost: Cost
    width: int
    """Bytes in an element of the widest operand."""
    repeats: int
    sources: tuple[Walk, ...]
    destination: Walk | None
    reads: tuple[Access, ...]
    writes: tuple[Access, ...]
    tile: int
    counted: bool = False
    """From a call's count form, which switches the mask to counter mode and back."""


@dataclass(slots=True)
class ScalarAccess(Instruction):
    """A run of GetValue or SetValue calls from one line, packed into one instruction."""

    space: int
    write: bool
    width: int
    offsets: "array[int]"
    """The byte offset of each access."""
    misses: int = 0
    """How many of them went to GM, because the scalar cache lacked their line."""
    polled: bool = False

    def access(self) -> Access:
        """All the bytes that the run touches."""
        if hasattr(self.offsets, "access"):
            return self.offsets.access
        first, nbytes = self.offsets[0], len(self.offsets) * self.width
        if nbytes <= 256 and self.offsets.tolist() == [*range(first, first + nbytes, self.width)]:
            return Access(self.space, first, nbytes)  # a walk through GM has many such short runs
        offsets = np.asarray(self.offsets)
        starts, ends = merge_intervals(offsets, offsets + self.width)
        base = int(starts[0])
        runs = tuple(zip((starts - base).tolist(), (ends - starts).tolist(), strict=True))
        return Access(self.space, base, int(ends[-1]) - base, runs=runs if len(runs) > 1 else ())


@dataclass(slots=True)
class Bookkeeping(Instruction):
    """A call that costs Scalar's time and sends nothing to a pipe, such as InitBuffer.

    A buffer's first AllocTensor is one: its `step` takes effect when `pipe` has got this far.
    """

    step: QueueStep | None = None


@dataclass(slots=True)
class SetFlag(Instruction):
    """Raises the flag once all earlier work of `pipe` is complete. Later work does not wait."""

    flag: Flag
    step: QueueStep | None = None
    automatic: bool = False
    """Inserted by the compiler's automatic synchronisation."""


@dataclass(slots=True)
class WaitFlag(Instruction):
    """Holds `pipe` until the flag is raised. It pairs with the oldest set not yet awaited."""

    flag: Flag
    step: QueueStep | None = None
    automatic: bool = False


@dataclass(slots=True)
class Barrier(Instruction):
    """Holds `pipe` until its earlier work is complete. On S it is PIPE_ALL: every pipe drains."""

    automatic: bool = False


@dataclass(slots=True)
class Signal(Instruction):
    """Tells other cores that all earlier work of `pipe` is complete. Each token is sent once."""

    token: int


@dataclass(slots=True)
class Await(Instruction):
    """Holds `pipe` until every one of `tokens` has been signalled."""

    tokens: tuple[int, ...]
