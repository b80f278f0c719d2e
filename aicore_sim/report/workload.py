"""How much a launch was asked to do, which says whether two runs' times can be compared."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from aicore_sim.program.stream import Program, Region

SMALL_SHARE = 0.02
"""An input with less of the largest tensor's bytes is taken for a table, such as of offsets."""
_AUXILIARY = ("workspace", "tiling")


class Workload(NamedTuple):
    """It is empty for a launch that never ran, and for one that an older release saved."""

    tensors: tuple[str, ...] = ()
    """The type and shape of each input and output, such as `float16[8,2048]`."""
    nbytes: int = 0
    """Of those tensors."""
    written: int = 0
    """How many of those bytes the kernel stores, at the most."""
    sources: tuple[str, ...] = ()
    """The files or shapes that a sweep gave as the inputs."""


def find_workload(
    program: Program, arguments: Mapping[str, Any], outputs: Collection[str]
) -> Workload:
    """Workspaces, tiling data and small tables follow the configuration, so they are left out."""
    loaded, stored = _bytes_moved(program)
    regions = {
        space: region
        for space, region in enumerate(program.regions)
        if not any(word in region.name.lower() for word in _AUXILIARY)
    }
    # What is both written and read is scratch, unless it is the only result, updated in place.
    if any(stored[space] and not loaded[space] for space in regions):
        regions = {
            space: regions[space] for space in regions if not (loaded[space] and stored[space])
        }
    least = SMALL_SHARE * max((region.nbytes for region in regions.values()), default=0)
    regions = {
        space: region
        for space, region in regions.items()
        if region.name in outputs or region.nbytes >= least
    }
    return Workload(
        tuple(_describe(region, arguments.get(region.name)) for region in regions.values()),
        sum(region.nbytes for region in regions.values()),
        sum(min(stored[space], region.nbytes) for space, region in regions.items()),
    )


def _bytes_moved(program: Program) -> tuple[Counter[int], Counter[int]]:
    """The bytes that are read from each region of GM, and those that are written."""
    counts = np.bincount(np.concatenate([stream.ops for stream in program.streams]))
    loaded: Counter[int] = Counter()
    stored: Counter[int] = Counter()
    for op, count in zip(program.ops, counts.tolist(), strict=False):
        for total, accesses in ((loaded, op.reads), (stored, op.writes)):
            for access in accesses:
                if access.in_gm:
                    total[access.space] += count * access.length * access.count
    return loaded, stored


def _describe(region: Region, argument: object) -> str:
    if isinstance(argument, np.ndarray):
        return f"{argument.dtype.name}[{','.join(map(str, argument.shape))}]"
    return f"uint8[{region.nbytes}]"
