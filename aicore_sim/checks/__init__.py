"""Faults that show in a Program's order alone, whatever its timing.

`accesses` lists what each instruction touches, and `cells` turns overlap into equality. From those,
`dependences` finds what an instruction must come after on its own core, and `shadow` what it must
come after on the others. `order` follows the vector clocks that say whether it does.
`spills` follows the bytes that overrun a buffer, to see whether they matter.
"""

from aicore_sim.checks.order import check_program

__all__ = ["check_program"]
