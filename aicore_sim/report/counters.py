"""What a launch allocated, moved and computed, beside what its chip could have done."""

from typing import NamedTuple

from aicore_sim.program.stream import Buffer


class MemoryLayout(NamedTuple):
    """A memory's buffers, on the core that uses the most of it."""

    memory: str
    buffers: list[Buffer]


class Traffic(NamedTuple):
    """The bytes that all the cores copied from one memory to another."""

    source: str
    target: str
    nbytes: int


class Arithmetic(NamedTuple):
    """The work of one sort of unit, on all the cores."""

    unit: str
    operations: float
    """A vector instruction does one for each element. An Mmad does two for each product."""
    cores: int
    peak_per_cycle: float
    """The most operations that those cores could do together, for this launch's element types."""


class Counters(NamedTuple):
    traffic: tuple[Traffic, ...]
    """L2 here means GM as the cores see it. So bytes that bypass L2 count on both of its sides."""
    bypassed: int
    arithmetic: tuple[Arithmetic, ...]
    hbm_gb_per_s: float
    l2_gb_per_s: float
    """This and `hbm_gb_per_s` are the chip's peak bandwidths."""

    def nbytes(self, memory: str) -> int:
        """All that goes into or out of a memory."""
        return sum(each.nbytes for each in self.traffic if memory in (each.source, each.target))
