"""The cores that a kernel is declared to run on."""

from typing import NamedTuple

from aicore_sim.program.op import Location


class KernelType(NamedTuple):
    cube_cores: int
    vector_cores: int
    """How many of each a block has."""
    has_cross_core_flags: bool
    """The hardware that passes flags between cores is on, as it is only for the MIX types."""
    spelling: str = ""
    """As the source declares it. Empty if it is left to the compiler."""
    where: Location | None = None


DEDUCED = KernelType(0, 1, True)
"""What the compiler makes of vector code that declares no type."""
