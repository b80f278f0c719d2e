"""The shapes on which kernels most often go wrong."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from aicore_sim.arch.chip import DEFAULT_CHIP, load_chip
from aicore_sim.arch.dtypes import Shape, data_type
from aicore_sim.arch.language import BLOCK
from aicore_sim.views.result import Result

_USUAL_TILE_BYTES = 16 << 10
_USUAL_BUFFERS = 2
_MOST_REPEATS = 255


def edge_shapes(
    shape: int | Sequence[int], dtype: Any, first_run: Result | None = None
) -> list[Shape]:
    """Shapes of the same rank as `shape` that tend to break a kernel, smallest first.

    They are chosen for the cores and UB buffers of `first_run`. Without one they are for all of the
    default chip's cores, with two buffers of 16 KiB in a queue.
    """
    whole = tuple(shape) if isinstance(shape, Sequence) else (shape,)
    return list(edges_with_reasons(whole or (1,), dtype, first_run))


def edges_with_reasons(
    shape: Shape,
    dtype: Any,
    first_run: Result | None,
    fixed: Collection[int] = (),
    by_rows: bool = False,
) -> dict[Shape, str]:
    """Each edge shape, with why it is one. The axes in `fixed` keep their extents.

    A kernel that works `by_rows` gives each row to one core, so a row's edges are those of one
    core's tiles.
    """
    itemsize = data_type(dtype).size
    cores = first_run.cores if first_run else load_chip(DEFAULT_CHIP).cores
    tile_bytes, buffers = _USUAL_TILE_BYTES, _USUAL_BUFFERS
    if first_run and first_run.buffers:
        # The queues' buffers hold the tiles; a larger one that stands alone is usually scratch.
        queues = Counter((each.name, each.nbytes) for each in first_run.buffers)
        buffers, tile_bytes = max((count, nbytes) for (_, nbytes), count in queues.items())
        tile_bytes = min(tile_bytes, first_run.ub_capacity // buffers)
    block = BLOCK // itemsize
    tile = max(tile_bytes // itemsize, block)
    *outer, last = range(len(shape))
    leading = [axis for axis in outer if axis not in fixed]
    sizes = []
    if last not in fixed:
        widths = _widths(block, tile, buffers, 1 if by_rows else cores)
        sizes += [(1, width, reason) for width, reason in widths]
    if leading:
        rows = _rows(shape[last], block, buffers, cores)
        sizes += [each for each in rows if last not in fixed or each[1] == shape[last]]

    def with_extents(extents: dict[int, int]) -> Shape:
        return tuple(extents.get(axis, extent) for axis, extent in enumerate(shape))

    reasons: dict[Shape, str] = {}
    for count, width, reason in sizes:
        extents = dict.fromkeys(leading, 1) | dict.fromkeys(leading[-1:], count) | {last: width}
        reasons.setdefault(with_extents(extents), reason)
    if len(leading) > 1:
        uneven = {axis: 2 + place for place, axis in enumerate(leading)}
        reasons.setdefault(with_extents(uneven), "several of each leading axis")
    return {each: reasons[each] for each in sorted(reasons, key=math.prod) if all(each)}


def _widths(block: int, tile: int, buffers: int, cores: int) -> list[tuple[int, str]]:
    """Lengths of one row that `cores` cores share."""
    return [
        (1, "one element"),
        (block - 1, "one short of a 32-byte block"),
        (block, "one 32-byte block"),
        (block + 1, "one over a 32-byte block"),
        (cores - 1, "fewer elements than cores"),
        (cores * tile - 1, "one short of a tile" + " on each core" * (cores > 1)),
        (cores * tile + 1, "a tail of one element"),
        (cores * tile + block, "a tail of one block"),
        (cores * tile * (buffers + 1), "more tiles than buffers"),
        (cores * tile * (buffers + 1) + block + 1, "more tiles than buffers, and a tail"),
    ]


def _rows(width: int, block: int, buffers: int, cores: int) -> list[tuple[int, int, str]]:
    """Numbers of rows, each with their length."""
    return [
        (1, width, "one row"),
        (cores - 1, width, "fewer rows than cores"),
        (cores + 1, width, "one more row than cores"),
        (cores * (buffers + 1) + 1, width, "more rows than buffers on each core"),
        (cores + 1, 1, "rows of one element"),
        (cores + 1, block + 1, "short rows that end inside a block"),
        (cores + 1, width + 1, "rows one element longer"),
        (cores * _MOST_REPEATS + 1, block, "more rows on a core than a call has repeats"),
    ]
