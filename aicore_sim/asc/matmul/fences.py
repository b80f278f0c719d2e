"""The flags with which Matmul hands its buffers from pipe to pipe."""

from collections import deque

from aicore_sim.asc.memory.events import EventId
from aicore_sim.asc.memory.pipe import get_tpipe_ptr
from aicore_sim.machine.core import Core
from aicore_sim.program.op import Kind

_MOST_RAISED = 4
"""Half of the event IDs, which leaves the others to the kernel."""


class Fence:
    """The flags from one pipe to another. They pass in order, so a wait covers all earlier sets."""

    def __init__(self, core: Core, source: str, target: str) -> None:
        self._core, self._source, self._target = core, core.pipe(source), core.pipe(target)
        self._raised: deque[EventId] = deque()
        self._sets = 0

    def set(self) -> int:
        """Mark the source's work so far. The result is a ticket, for `wait`."""
        core = self._core
        if len(self._raised) == _MOST_RAISED:
            self.wait(self._sets + 1 - _MOST_RAISED)
        event = get_tpipe_ptr().event_pools[self._source, self._target].take(core, "Matmul")
        core.emit(Kind.SET_FLAG, self._source, flag=event.flag)
        self._raised.append(event)
        self._sets += 1
        return self._sets

    def wait(self, ticket: int) -> None:
        """Hold the target until the source has got that far. The ticket 0 holds nothing."""
        while self._sets - len(self._raised) < ticket:
            event = self._raised.popleft()
            event.taken = False
            self._core.emit(Kind.WAIT_FLAG, self._target, flag=event.flag)

    def handshake(self) -> None:
        self.wait(self.set())

    def settle(self) -> None:
        self.wait(self._sets)


class Fences:
    """All of them, by what a passed one means."""

    def __init__(self, core: Core) -> None:
        self.l1_filled, self.l1_free = Fence(core, "MTE2", "MTE1"), Fence(core, "MTE1", "MTE2")
        self.l0_filled, self.l0_free = Fence(core, "MTE1", "M"), Fence(core, "M", "MTE1")
        self.summed, self.l0c_free = Fence(core, "M", "FIX"), Fence(core, "FIX", "M")
        self.scales_filled, self.scales_free = (
            Fence(core, "MTE2", "FIX"),
            Fence(core, "FIX", "MTE2"),
        )

    def settle(self) -> None:
        for fence in vars(self).values():
            fence.settle()
