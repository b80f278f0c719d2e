"""When everything happened. Times are whole cycles, counted from the start of the launch."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import Pipe, load_architecture
from aicore_sim.program.op import Location

L2State = Literal["cold", "warm", "dirty"]
"""How a launch finds L2: empty, as an earlier launch of it left it, or full of other data that is
not yet written back."""


class Stall(IntEnum):
    """Why a pipe is not working."""

    DATA = 0  # DeQue: the producer has not filled the buffer
    BUFFER = 1  # AllocTensor: the consumer has not freed the buffer
    FLAG = 2  # a flag that no queue manages
    DISPATCH = 3  # Scalar has not sent the next instruction
    QUEUE_FULL = 4  # Scalar only: a pipe's instruction queue has no room
    BARRIER = 5  # PipeBarrier, or the wait for every pipe at the kernel's end
    OTHER_CORES = 6
    FINISHED = 7


class Site(NamedTuple):
    """What a span or stall belongs to."""

    call: str
    where: Location
    subject: str = ""
    """The queue, flag or pipe that a stall waits for; the GM argument that a copy moves."""


SPAN = np.dtype(
    [
        ("pipe", "u1"),
        ("start", "i8"),
        ("end", "i8"),
        ("site", "i4"),
        ("tile", "i4"),  # -1 on Scalar
        ("nbytes", "i8"),  # moved to or from GM
        # Parts of end - start that an ideal memory would not cost:
        ("latency", "i8"),
        ("contention", "i8"),
        ("conflict", "i8"),
        ("lead", "i8"),  # how long before `start` a copy was issued, behind one still under way
    ]
)
STALL = np.dtype([("pipe", "u1"), ("start", "i8"), ("end", "i8"), ("cause", "u1"), ("site", "i4")])
HANDOFF = np.dtype(
    [
        ("source", "u1"),
        ("set", "i8"),
        ("target", "u1"),
        ("passed", "i8"),
        ("site", "i4"),  # of the wait
        ("set_site", "i4"),
    ]
)
LINK = np.dtype(
    [
        # `pipe` could not go on before `time`,
        ("pipe", "u1"),
        ("time", "i8"),
        ("cause", "u1"),
        ("site", "i4"),
        # because of what `source` on `core` did at `since`.
        ("core", "i4"),
        ("source", "u1"),
        ("since", "i8"),
    ]
)
CALL = np.dtype([("end", "i8"), ("site", "i4")])
LEASE = np.dtype(
    [
        ("queue", "i4"),  # an index into Timeline.queues
        ("buffer", "i4"),
        ("tile", "i4"),
        # When the pipes reach each queue call. A step that never came has the next one's time.
        ("alloc", "i8"),
        ("enque", "i8"),
        ("deque", "i8"),
        ("free", "i8"),
    ]
)


@dataclass
class CoreTimeline:
    """One stream. On each pipe, spans and stalls never overlap and cover `start` to `end` exactly.

    Rows of one pipe are in time order. Back-to-back copies overlap their latency on the card; here
    each one's span starts where the one before it ends.
    """

    start: int
    end: int
    spans: NDArray[np.void]
    stalls: NDArray[np.void]
    handoffs: NDArray[np.void]
    """Each flag's set and the wait that took it."""
    leases: NDArray[np.void]
    """Each round of each buffer through its queue."""
    links: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, LINK))
    """What ended each wait, even one that a copy under way hides. By pipe, then by time."""
    calls: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, CALL))
    """Scalar's spans in detail: when it finished its work on each instruction."""
    follows: int = -1
    """The stream that had the core before this one, when there are more blocks than cores."""
    kind: str = "AIV"
    block: int = -1
    """As its Stream's. It is -1 in saved runs that name none, where each stream is a block."""
    sub_block: int = 0

    @property
    def cycles(self) -> int:
        return self.end - self.start


@dataclass
class Timeline:
    cores: list[CoreTimeline]
    sites: list[Site]
    queues: list[str]
    clock_mhz: float
    task_us: float
    """The whole launch with its overhead: the profiler's Task Duration."""
    pipes: tuple[Pipe, ...] = field(default_factory=lambda: load_architecture().pipes)
    """By the numbers that the tables hold. The defaults are for saved runs that name none."""
    kinds: dict[str, tuple[int, ...]] = field(default_factory=lambda: {"AIV": (0, 1, 2, 3)})
    """The pipes that each kind of core has."""
    hbm_read: int = 0
    hbm_written: int = 0
    """The bytes that the launch's copies draw from HBM, and those that they push out to it."""

    def pipes_of(self, block: int) -> list[Pipe]:
        """The pipes of the core that ran a block, in the order in which reports list them."""
        return [self.pipes[number] for number in self.kinds[self.cores[block].kind]]

    @property
    def slowest(self) -> int:
        """The block that takes the most cycles; the first of them in a tie."""
        return max(range(len(self.cores)), key=lambda core: self.cores[core].cycles)
