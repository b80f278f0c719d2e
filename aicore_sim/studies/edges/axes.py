"""Which axes a tensor shares with the first input, judged by their extents."""

import math

from aicore_sim.arch.dtypes import Shape


def shared_axes(leader: Shape, other: Shape) -> list[tuple[int, ...]]:
    """For each axis of `other`, the leader's axes whose extents multiply to its own, if any.

    Where several fit, the one in the same place from the end wins, as in broadcasting, and then the
    one in the same place from the start.
    """
    every = tuple(range(len(leader)))
    if other == leader:
        return [(axis,) for axis in every]
    shared: list[tuple[int, ...]] = []
    for place, extent in enumerate(other):
        singles = (place + len(leader) - len(other), place, *reversed(every))
        choices = [*((axis,) for axis in singles if axis in every), every[:-1], every]
        fitting = (
            axes
            for axes in choices
            if axes not in shared and math.prod(leader[axis] for axis in axes) == extent
        )
        shared.append(next(fitting, ()) if extent > 1 else ())  # 1 is what broadcasts
    return shared


def followed(old: Shape, new: Shape, other: Shape) -> Shape:
    """What becomes of the shape `other` when the first input goes from `old` to `new`."""
    if other == old:
        return new
    return tuple(
        math.prod(new[axis] for axis in axes) if axes else extent
        for extent, axes in zip(other, shared_axes(old, other), strict=True)
    )
