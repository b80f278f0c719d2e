"""What a core notes while it runs: flat lists of numbers, which are cheap to append to."""

from aicore_sim.isa.instruction import Pipe

BUSY = 255
"""In place of a stall's cause."""
NOT_YET = -1.0
PIPES = len(Pipe)


class Log:
    """One block's. A position is an index into its stream."""

    def __init__(self, block: int, follows: int, start: float, length: int) -> None:
        self.block, self.follows = block, follows
        self.start = self.end = start
        self.begun = start
        """When Scalar came to the first instruction."""
        self.ops: list[int] = []
        """By position: the number of the Op."""
        self.calls: list[float] = []
        """By position: when Scalar finished its work on the instruction."""
        self.reached = [NOT_YET] * length
        """By position, for flags and queue calls: when the instruction took effect on its pipe."""
        self.handoffs: list[int] = []
        """The position of a set, and of the wait that took it."""
        self.periods: list[list[float]] = [[] for _ in range(PIPES)]
        """By pipe: end, cause, site. Each starts where the last ended, so they cannot overlap."""
        self.work: list[list[float]] = [[] for _ in range(PIPES)]
        """By pipe but for S, for each BUSY period: tile, nbytes, three losses, time of issue."""
        self.links: list[list[float]] = [[] for _ in range(PIPES)]
        """By pipe: the other fields of LINK."""
