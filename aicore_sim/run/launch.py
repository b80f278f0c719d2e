"""A kernel with its arguments in place, ready to be simulated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from numpy.typing import NDArray

from aicore_sim.machine.lasting import LastingRegisters
from aicore_sim.machine.source import PythonSource
from aicore_sim.program.kernel_type import KernelType


@dataclass
class Launch:
    kernel: Callable[..., object]
    arguments: Mapping[str, Any]
    """By parameter name, in the kernel's order. Arrays are GM, and are updated in place."""
    name: str
    cores: int = 1
    """Blocks to launch, unless the settings say otherwise."""
    outputs: frozenset[str] = frozenset()
    """Arguments that start out undefined, so that the kernel must write every element."""
    expected: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """What these arguments must hold afterwards."""
    params: dict[str, Any] = field(default_factory=dict)
    """The configuration, for the report."""
    rtol: float | None = None
    atol: float | None = None
    """Tolerances for `expected`; None takes the default of each output's type."""
    source: PythonSource | None = None
    """Set for native code: it finds the kernel's lines, and GM may change behind the facade."""
    expect: Callable[["Launch"], "Launch"] | None = None
    """Fills in `expected` from the arguments, which an operator has only after its inference."""
    optional: frozenset[str] = frozenset()
    """Outputs that the kernel may leave alone. One that it begins, it must finish."""
    sizes: Callable[[Mapping[str, Any]], Mapping[str, int]] | None = None
    """For outputs whose shape the kernel decides: from the arguments as it left them, how many
    elements each one has. The rest of its array is spare room."""
    kernel_type: KernelType | None = None
    """None for a Python kernel that declares none. It runs on vector cores, with their flags."""
    registers: dict[int, LastingRegisters] | None = None
    """By core, what the program's earlier launches left. This launch adds what it leaves."""

    def with_expected(self) -> "Launch":
        """The launch once `expect` has been asked, which happens only once."""
        return self.expect(replace(self, expect=None)) if self.expect else self
