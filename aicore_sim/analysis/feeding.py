"""Whether the Cube is kept busy, and what it waits for when it is not."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.accounting import lengths, most_on_a_core
from aicore_sim.analysis.kinds import cube_pipe, is_cube_core
from aicore_sim.analysis.path import WORK
from aicore_sim.program.timeline import Timeline

FED = 0.8
"""A Cube counts as fed if it is busy for at least this share of the run."""


class Feeding(NamedTuple):
    busy: int
    """The busiest Cube's cycles. Blocks that take turns on it are added up."""
    delays: dict[str, int]
    """The critical path's cycles away from the Cube, the most first: under the name of each other
    pipe of a Cube core, `vector-cores` and `synchronisation`."""


def find_feeding(timeline: Timeline, path: NDArray[np.void]) -> Feeding | None:
    """None for a launch without Cube cores."""
    if not (cube := cube_pipe(timeline)):
        return None
    busy = (lengths(core.spans)[core.spans["pipe"] == cube.number].sum() for core in timeline.cores)

    cube_cores = np.array([is_cube_core(timeline, core) for core in range(len(timeline.cores))])
    cycles, working, beside = lengths(path), path["kind"] == WORK, cube_cores[path["core"]]
    steps = {
        pipe.name: working & beside & (path["pipe"] == pipe.number)
        for pipe in timeline.pipes
        if pipe != cube
    }
    steps |= {"vector-cores": working & ~beside, "synchronisation": ~working}
    delays = Counter({name: int(cycles[chosen].sum()) for name, chosen in steps.items()})
    return Feeding(int(most_on_a_core(timeline, busy)), dict((+delays).most_common()))
