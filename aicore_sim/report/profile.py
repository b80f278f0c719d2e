"""What a comparison holds against another run."""

from typing import NamedTuple


class Profile(NamedTuple):
    """A run in a few figures. Times are in microseconds, so that different clocks compare."""

    task_us: float
    shares: dict[str, float]
    """The critical path's shares, V's bank `conflict` apart, and the `launch`: all of the task."""
    blocked: list[int]
    """For each pipe, how often the critical path waits there for a free buffer."""
    starved: list[float]
    """For each pipe of the slowest core, how long it stands still for a free buffer."""
    buffers: int
    """How many buffers the slowest core's queues use."""
    reused: bool
    """Whether any of them goes round more than once."""
    ub_bytes: int
    copies: int
    nbytes: int
    """What those copies, the slowest core's, move to and from GM."""
    clock_mhz: float
