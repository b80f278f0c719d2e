"""One target under many configurations.

`grid` lists the points, and `running` makes a `job` of each. Jobs run in this process, in the pool
of `workers`, or on a Dask `cluster`.
"""

from aicore_sim.studies.sweep.grid import Point, Sweep
from aicore_sim.studies.sweep.running import run_points

__all__ = ["Point", "Sweep", "run_points"]
