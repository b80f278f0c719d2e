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
    is_matmul_cube_only: bool = False
    """A Python kernel's Matmul runs on the Cube core, which is then no server."""


KERNEL_TYPES = {
    "__vector__": (0, 1, False),
    "__cube__": (1, 0, False),
    "KERNEL_TYPE_AIV_ONLY": (0, 1, False),
    "KERNEL_TYPE_AIC_ONLY": (1, 0, False),
    "KERNEL_TYPE_MIX_AIV_1_0": (0, 1, True),
    "KERNEL_TYPE_MIX_AIC_1_0": (1, 0, True),
    "KERNEL_TYPE_MIX_AIC_1_1": (1, 1, True),
    "KERNEL_TYPE_MIX_AIC_1_2": (1, 2, True),
}
"""The other values of KernelMetaType are for other chips."""

DEDUCED = KernelType(0, 1, True)
"""What the compiler makes of vector code that declares no type."""
CUBE_ONLY, MIXED = KernelType(1, 0, True), KernelType(1, 2, True)
"""And of Cube code, and of code for both."""
