"""Cores that synchronise by hand: one writes a flag in GM, and another reads it until it changes.

Cores are recorded one after another, so a reader may find the flag already written, and then one
read looks the same whether or not a loop would have followed. To tell, a small write stays hidden
from another core's first read, unless that core is known to come after it. A kernel that does not
read again has a race, and the old value is one that a card could give it. A kernel that does read
again is polling: it now sees the write, and is ordered after it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.machine.cores.signals import Message
from aicore_sim.machine.memory.storage import Bytes, Memory
from aicore_sim.program.access import Access
from aicore_sim.program.instruction import Copy, Pipe, ScalarAccess
from aicore_sim.program.op import Location

if TYPE_CHECKING:
    from aicore_sim.machine.core import Core

LINE = 64
_LARGEST_FLAG = 2 * LINE
_LARGEST_POLL = 48 * LINE
"""A line for each core."""
_PATIENCE = 2000
"""How often a core may read the same bytes while GM is otherwise idle, before that is a hang."""


class Post(NamedTuple):
    """A write to GM that is small enough to be a flag."""

    message: Message
    base: int
    before: Bytes
    cached_since: tuple[int, Location] | None
    """For a line of the scalar cache: the token and the line of the SetValue that dirtied it."""


@dataclass(slots=True)
class _Read:
    instruction: Copy | ScalarAccess
    scalar_reads: int
    gm_traffic: int
    fruitless: int = 0


class Polling:
    def __init__(self) -> None:
        self.gm_traffic = 0
        """Counts all but repeated small reads, so it stands still while the cores only poll."""
        self._posts: defaultdict[tuple[int, int], list[Post]] = defaultdict(list)
        self._reads: dict[tuple[int, Location, Access], _Read] = {}

    def before_write(
        self,
        core: "Core",
        pipe: Pipe,
        memory: Memory,
        access: Access,
        cached_since: tuple[int, Location] | None = None,
    ) -> None:
        self.gm_traffic += 1
        if access.length > _LARGEST_FLAG or core.device.blocks == 1:
            return
        if access.end - access.base > _LARGEST_FLAG or access.base < 0:
            return
        before = memory.data[access.base : access.end].copy()
        post = Post(core.device.signals.message(core, pipe), access.base, before, cached_since)
        for line in _lines(access):
            self._posts[access.space, line].append(post)

    def before_read(self, core: "Core", read: Copy | ScalarAccess, access: Access) -> list[Post]:
        """Call this before `read` joins the stream. The result is the writes to hide from it."""
        if access.length > _LARGEST_POLL or access.end - access.base > _LARGEST_POLL:
            self.gm_traffic += 1
            return []
        key = core.index, core.where, access
        earlier = self._reads.get(key)
        self.gm_traffic += earlier is None
        this = self._reads[key] = _Read(read, core.scalar.reads, self.gm_traffic)
        if earlier is None or earlier.scalar_reads == core.scalar.reads:
            return self.unheard(core, access)
        if not self.unheard(core, access):
            core.scalar.close_windows()
            core.device.scheduler.suspend()
        if news := self.unheard(core, access):
            core.device.signals.await_all(core, [post.message for post in news])
        elif earlier.gm_traffic == self.gm_traffic:
            this.fruitless = earlier.fruitless + 1
        earlier.instruction.polled = read.polled = True
        this.gm_traffic = self.gm_traffic
        if this.fruitless >= _PATIENCE:
            name = core.device.gm.regions[access.space].name
            raise core.halt(
                "deadlock",
                f"Scalar polls {name} at byte {access.base}, which no core is going to change",
                (core.where, "reads it for ever"),
                fix="check that another running core writes it, and flushes it if by SetValue",
            )
        return []

    def unheard(self, core: "Core", access: Access) -> list[Post]:
        """Other cores' small writes to these bytes that this core is not ordered after."""
        if not self._posts:
            return []
        found = {
            post.message.token: post
            for line in _lines(access)
            for post in self._posts.get((access.space, line), ())
            if post.message.block != core.index
            and post.message.token > core.heard.get(post.message.block, 0)
            and post.base < access.end
            and access.base < post.base + len(post.before)
        }
        return [found[token] for token in sorted(found)]


def undo(posts: Sequence[Post], data: Bytes, offsets: NDArray[np.intp]) -> Bytes:
    """`data`, whose bytes lie at `offsets`, as it was before the posts."""
    data = data.copy()
    for post in reversed(posts):
        inside = (offsets >= post.base) & (offsets < post.base + len(post.before))
        data[inside] = post.before[offsets[inside] - post.base]
    return data


def _lines(access: Access) -> range:
    return range(access.base // LINE, (access.end - 1) // LINE + 1)
