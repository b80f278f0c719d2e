"""Program + Chip -> Timeline.

`launch` deals the blocks to the cores. Each pipe of a core is a SimPy process from `units`, which
notes its times in the block's `trace`, and `tables` turns the traces into the Timeline.
"""

from aicore_sim.timing.launch import time_program

__all__ = ["time_program"]
