"""Program + Chip -> Timeline: pipes, flags, GM, L2 and UB banks."""

from aicore_sim.timing.launch import time_program

__all__ = ["time_program"]
