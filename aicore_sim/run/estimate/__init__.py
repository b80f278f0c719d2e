"""The time of a launch from a sample of it.

`sampler` records a launch a part at a time. `loops` takes the first rounds of long blocks as the
sample, and `waves` the first of many short blocks. `work` measures what streams do, and `cache`
allows for L2 filling up after the sample's end.
"""

from aicore_sim.run.estimate.launch import estimate

__all__ = ["estimate"]
