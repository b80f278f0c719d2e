"""The top of UB, which a few calls use as scratch space whatever the kernel has put there."""

from collections.abc import Iterable

import numpy as np

from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import UB, Core
from aicore_sim.machine.memory.storage import CLEAN
from aicore_sim.machine.memory.taint import Origin


def overwrite_reserved(
    core: Core, nbytes: int | None = None, operands: Iterable[LocalTensor] = ()
) -> None:
    """Tag its first `nbytes`, or all of it, as lost. That is a finding if they come to matter.

    The buffers of a library call's own `operands` are spared: shipped operators keep them there.
    """
    memory = core.arch.memories[UB]
    start = memory.scratch_start
    end = start + min(memory.scratch_bytes if nbytes is None else nbytes, memory.scratch_bytes)
    summary = f"{core.call} overwrites UB at {start:#x}, which is its scratch space"
    fix = f"leave the last {memory.scratch_bytes // 1024} KiB of UB free"
    spared = [tensor.allocation for tensor in operands]
    where, name = core.where, f"{core.call}'s scratch"

    def overwrite(core: Core) -> None:
        ub = core.ub
        if ub.tags is None or ub.tag_bytes is None or ub.tag_bytes.find(CLEAN, start, end) < 0:
            return
        tag = core.origins.tag(Origin("out-of-bounds", summary, where, "", fix, core.index), name)
        tags = ub.tags[start:end]
        is_lost = tags == CLEAN
        for buffer in spared:
            is_lost[max(buffer.start - start, 0) : max(buffer.end - start, 0)] = False
        np.putmask(tags, is_lost, tag)
        ub.clean_views.clear()
        core.close_windows()

    core.do(overwrite)
