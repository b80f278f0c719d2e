"""How much a launch was asked to do, which says whether two runs' times can be compared."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from aicore_sim.base.phrases import shape_text
from aicore_sim.program.stream import Program, Region
from aicore_sim.report.sample import Sample

SMALL_SHARE = 0.02
"""An input below this share of the largest tensor's bytes is taken for a table, and left out."""
_AUXILIARY = ("workspace", "tiling")


class TensorUse(NamedTuple):
    name: str
    layout: str
    """Its type and shape, such as `float16[8,2048]`."""
    nbytes: int
    written: int
    """How many of its bytes the kernel stores, at the most."""
    scratch: bool
    """It is both written and read, while the result goes elsewhere."""


class Workload(NamedTuple):
    """The tensors that a launch worked on. Empty if it never ran, or if an older release saved
    it."""

    tensors: tuple[TensorUse, ...] = ()
    sources: tuple[str, ...] = ()
    """The files or shapes that a sweep gave as the inputs."""

    @property
    def layouts(self) -> tuple[str, ...]:
        return tuple(sorted(tensor.layout for tensor in self.tensors))

    @property
    def nbytes(self) -> int:
        return sum(tensor.nbytes for tensor in self.tensors)

    @property
    def written(self) -> int:
        return sum(tensor.written for tensor in self.tensors)

    def without(self, names: Collection[str]) -> "Workload":
        return self._replace(tensors=tuple(each for each in self.tensors if each.name not in names))


def find_workload(
    program: Program,
    arguments: Mapping[str, Any],
    outputs: Collection[str],
    sample: Sample | None = None,
) -> Workload:
    """Workspaces, tiling data and small tables vary with the configuration, so they are left
    out."""
    loaded, stored = _bytes_moved(program)
    regions = {
        space: region
        for space, region in enumerate(program.regions)
        if not any(word in region.name.lower() for word in _AUXILIARY)
    }
    in_place = all(loaded[space] for space in regions if stored[space])
    least = SMALL_SHARE * max((region.nbytes for region in regions.values()), default=0)
    tensors = (
        TensorUse(
            region.name,
            _describe(region, arguments.get(region.name)),
            region.nbytes,
            min(round(stored[space] / (sample.share if sample else 1)), region.nbytes),
            scratch=bool(loaded[space] and stored[space]) and not in_place,
        )
        for space, region in regions.items()
        if region.name in outputs or region.nbytes >= least
    )
    return Workload(tuple(tensors))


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
        return shape_text(argument.shape, argument.dtype.name)
    return f"uint8[{region.nbytes}]"
