"""Faults that show in a Program's order alone, whatever its timing."""

from aicore_sim.checks.order import check_program

__all__ = ["check_program"]
