"""One target under many configurations."""

from aicore_sim.studies.sweep.grid import Point, Sweep
from aicore_sim.studies.sweep.running import run_points

__all__ = ["Point", "Sweep", "run_points"]
