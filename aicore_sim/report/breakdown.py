"""The figures by which a comparison explains why two runs differ."""

from collections import Counter
from typing import NamedTuple


class Breakdown(NamedTuple):
    """A run in a few figures. Times are in microseconds, so that different clocks compare."""

    task_us: float
    shares: dict[str, float]
    """The task's time in parts: the shares of the critical path, bank `conflict` and `launch`."""
    activities: dict[str, str]
    """What each pipe does, by its name."""
    blocked: Counter[str]
    """For each stage, how often the critical path waits there for a free buffer."""
    starved: dict[str, float]
    """For each stage of the slowest core, how long it stands still for a free buffer."""
    buffers: int
    """How many buffers the slowest core's queues use."""
    reused: bool
    """Whether any of those buffers is used more than once."""
    buffer_bytes: int
    copies: int
    nbytes: int
    """The bytes that the slowest core's copies move to and from GM."""
    clock_mhz: float
