"""What a comparison holds against another run."""

from collections import Counter
from typing import NamedTuple


class Breakdown(NamedTuple):
    """A run in a few figures. Times are in microseconds, so that different clocks compare."""

    task_us: float
    shares: dict[str, float]
    """The task's time in parts: the critical path's shares, bank `conflict` and the `launch`."""
    activities: dict[str, str]
    """What each pipe does, by its name."""
    blocked: Counter[str]
    """For each stage, how often the critical path waits there for a free buffer."""
    starved: dict[str, float]
    """For each stage of the slowest core, how long it stands still for a free buffer."""
    buffers: int
    """How many buffers the slowest core's queues use."""
    reused: bool
    """Whether any of them goes round more than once."""
    buffer_bytes: int
    copies: int
    nbytes: int
    """What those copies, the slowest core's, move to and from GM."""
    clock_mhz: float
