"""What ended each wait."""

import numpy as np

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.program.timeline import LINK, Stall
from aicore_sim.timing.schedule import NONE
from aicore_sim.timing.signals import NOBODY
from aicore_sim.timing.tables.columns import Numbers, Tables, cut, parts, table, whole
from aicore_sim.timing.tables.slots import Batch


def links(batch: Batch) -> Tables:
    """A slot has up to two: one for a late dispatch, and one for a wait or a setup."""
    slots, times = batch.slots, batch.times
    left = times.left.take(slots.position, axis=1)
    free = batch.before(np.where(slots.works, times.released.take(slots.position, axis=1), left))
    waited = (slots.awaits & (left > np.maximum(free, batch.sent))) | (slots.setup > 0)
    waited[:, : batch.held.shape[1]] = batch.held
    cells, second = parts(((batch.sent > free) & ~slots.scalar).ravel(), waited.ravel())
    block, slot = np.divmod(cells, len(slots.pipe))

    # Every row starts as a late dispatch, and the others are then corrected.
    sent = whole(batch.sent.take(cells))
    rows = table(
        LINK,
        len(cells),
        pipe=slots.pipe[slot],
        time=sent,
        cause=Stall.DISPATCH.value,
        site=np.where(second, slots.wait_site[slot], slots.site[slot]),
        core=np.array([trace.index for trace in batch.traces])[block],
        source=SCALAR,
        since=sent,
    )
    setups = np.flatnonzero(second & slots.works[slot])
    rows["time"][setups] = whole(left.take(cells[setups]) + slots.setup[slot[setups]])
    rows["source"][setups] = slots.pipe[slot[setups]]
    rows["since"][setups] = whole(left.take(cells[setups]))

    waits = np.flatnonzero(second & ~slots.works[slot])
    held, cell = slot[waits], cells[waits]
    time = whole(np.where(slots.scalar[held], batch.end.take(cell), left.take(cell)))
    rows["time"][waits], rows["cause"][waits] = time, slots.cause[held]
    core, source, since = _senders(batch, block[waits], held, time)
    rows["core"][waits], rows["source"][waits], rows["since"][waits] = core, source, since
    if NOBODY in core:
        rows, block = (np.delete(each, waits[core == NOBODY]) for each in (rows, block))
    return cut(rows, block, len(batch.traces))


def _senders(
    batch: Batch, block: Numbers, slot: Numbers, time: Numbers
) -> tuple[Numbers, Numbers, Numbers]:
    """For waits that ended at `time`: the core and the pipe that ended each, and when."""
    slots = batch.slots
    core = np.array([trace.index for trace in batch.traces])[block]
    source, since = slots.source[slot], time.copy()  # as for room in a queue
    position, for_room = slots.position[slot], slots.for_room[slot]
    its_set = slots.schedule.sets[position]

    flags = np.flatnonzero((its_set != NONE) & ~for_room)
    raised = whole(batch.times.done[block[flags], its_set[flags]])
    since[flags] = np.minimum(raised, time[flags])  # the unit flag passes while work goes on

    others = np.flatnonzero((its_set == NONE) & ~for_room)
    places = zip(block[others].tolist(), position[others].tolist(), strict=True)
    arrivals = [batch.traces[row].arrivals[place] for row, place in places]
    _, core[others], source[others], sent = np.array(arrivals).reshape(-1, 4).T
    since[others] = whole(sent)
    return core, source, since
