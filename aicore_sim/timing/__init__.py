"""Program + Chip -> Timeline: pipes, flags, GM, L2 and UB banks."""

from aicore_sim.timing.launch import time_program

__all__ = ["MEAN_ERROR", "time_program"]

MEAN_ERROR = 0.03
"""The model's mean error in `task_us` against real cards, as a fraction; see docs/accuracy.md."""
