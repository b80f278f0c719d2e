"""The shapes on which kernels most often go wrong."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from aicore_sim.arch.chip import DEFAULT_CHIP, load_chip
from aicore_sim.arch.dtypes import data_type
from aicore_sim.arch.language import BLOCK
from aicore_sim.views.result import Result

Shape = tuple[int, ...]

_USUAL_TILE_BYTES = 16 << 10
_USUAL_BUFFERS = 2


def edge_shapes(
    shape: int | Sequence[int], dtype: Any, first_run: Result | None = None
) -> list[Shape]:
    """Shapes of the same rank as `shape` that tend to break a kernel, smallest first.

    They are chosen for the cores and UB buffers of `first_run`. Without one they are for all of the
    default chip's cores, with two buffers of 16 KiB in a queue.
    """
    return list(edges_with_reasons(shape, dtype, first_run))


def edges_with_reasons(
    shape: int | Sequence[int], dtype: Any, first_run: Result | None
) -> dict[Shape, str]:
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
    reasons: dict[int, str] = {}
    for size, reason in (
        (1, "one element"),
        (block - 1, "one short of a 32-byte block"),
        (block, "one 32-byte block"),
        (block + 1, "one over a 32-byte block"),
        (cores - 1, "fewer elements than cores"),
        (cores * tile - 1, "one short of a tile on each core"),
        (cores * tile + 1, "a tail of one element"),
        (cores * tile + block, "a tail of one block"),
        (cores * tile * (buffers + 1), "more tiles than buffers"),
        (cores * tile * (buffers + 1) + block + 1, "more tiles than buffers, and a tail"),
    ):
        reasons.setdefault(size, reason)
    leading = (1,) * (len(shape) - 1 if isinstance(shape, Sequence) else 0)
    return {(*leading, size): reasons[size] for size in sorted(reasons) if size}
