"""When each pipe worked, and why it did not."""

import numpy as np
from numpy.typing import NDArray

from aicore_sim.program.timeline import SPAN, STALL, Stall
from aicore_sim.timing.decode import NO_SITE
from aicore_sim.timing.tables.columns import Numbers, Tables, cut, parts, table, whole
from aicore_sim.timing.tables.slots import Batch


def spans_and_stalls(batch: Batch) -> tuple[Tables, Tables]:
    slots, blocks = batch.slots, len(batch.traces)
    begin, middle, end = map(whole, (batch.before(batch.end), batch.middle, batch.end))
    # First parts run together up to a second part that counts. Work counts even if it rounds
    # to no time. A run of waits for Scalar takes the site of the last of them.
    cells = np.flatnonzero((end > middle) | slots.works | slots.last)
    block, slot = np.divmod(cells, len(slots.pipe))
    delays = np.flatnonzero(middle > begin)
    since = begin.take(np.append(0, cells[:-1] + 1))
    middle, end = middle.take(cells), end.take(cells)
    scalar, works = slots.scalar[slot], slots.works[slot]

    busy = np.flatnonzero(works | (scalar & (middle > since)))
    spans = _spans(
        batch,
        block[busy],
        slot[busy],
        np.where(scalar, since, middle)[busy],
        np.where(scalar, middle, end)[busy],
    )

    idle, second = parts(~scalar & (middle > since), ~works & (end > middle))
    held, dispatch = slot[idle], np.flatnonzero(~second)
    site = slots.wait_site[held]
    last_delay = delays[np.searchsorted(delays, cells[idle[dispatch]], side="right") - 1]
    site[dispatch] = slots.site[last_delay % len(slots.pipe)]
    stalls = table(
        STALL,
        len(idle),
        pipe=slots.pipe[held],
        start=np.where(second, middle[idle], since[idle]),
        end=np.where(second, end[idle], middle[idle]),
        cause=np.where(second, slots.cause[held], Stall.DISPATCH.value),
        site=site,
    )
    return cut(spans, block[busy], blocks), cut(stalls, block[idle], blocks)


def _spans(
    batch: Batch, block: Numbers, slot: Numbers, start: Numbers, end: Numbers
) -> NDArray[np.void]:
    slots, times = batch.slots, batch.times
    works = slots.works[slot]
    # Scalar's spans read the END's row, which has no tile and no losses.
    cell = block * times.sent.shape[1] + np.where(works, slots.position[slot], slots.schedule.end)
    losses, room = {}, end - start
    for name in ("latency", "contention", "conflict"):
        losses[name] = np.minimum(whole(getattr(times, name).take(cell)), room)
        room -= losses[name]
    return table(
        SPAN,
        len(slot),
        pipe=slots.pipe[slot],
        start=start,
        end=end,
        site=np.where(works, slots.site[slot], NO_SITE),
        tile=batch.tiles.take(cell),
        nbytes=slots.gm_bytes[slot],
        lead=(whole(batch.dispatched[block, slot]) - whole(times.left.take(cell))) * works,
        **losses,
    )
