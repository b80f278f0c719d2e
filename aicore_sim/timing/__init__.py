"""Program + Chip -> Timeline: pipes, flags, GM, L2 and UB banks."""

from aicore_sim.timing.launch import time_program

__all__ = ["MEAN_ERROR", "time_program"]

MEAN_ERROR = 0.016
"""The model's mean error in `task_us` on the fitted runs, as a fraction; see docs/accuracy.md."""
