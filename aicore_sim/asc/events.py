"""The pools of event IDs, which queues and hand-written flags draw from alike."""

from functools import cache

from aicore_sim.asc.enums import HardEvent
from aicore_sim.errors import NotSimulatedError
from aicore_sim.isa.instruction import Flag, Location, Pipe
from aicore_sim.machine.core import Core

EVENT_IDS = 8


@cache
def pipes_of(event: HardEvent) -> tuple[Pipe, Pipe]:
    name = HardEvent(event).name
    source, target = name.split("_")
    if source not in Pipe.__members__ or target not in Pipe.__members__:
        raise NotSimulatedError(
            f"HardEvent.{name} belongs to the Cube unit, which is not simulated"
        )
    return Pipe[source], Pipe[target]


class EventPool:
    """The IDs of one kind of flag, and who holds each."""

    def __init__(self, event: HardEvent) -> None:
        self.source, self.target = pipes_of(event)
        self._holders: dict[int, tuple[str, Location]] = {}

    def flag(self, id: int) -> Flag:
        return Flag(self.source, self.target, id)

    def lowest_free(self, core: Core) -> int:
        id = 0
        while id in self._holders:
            id += 1
        if id >= EVENT_IDS:
            self._report_exhausted(core)
        return id

    def take(self, core: Core, holder: str) -> int:
        id = self.lowest_free(core)
        self._holders[id] = holder, core.where
        return id

    def release(self, id: int) -> None:
        self._holders.pop(id, None)

    def _report_exhausted(self, core: Core) -> None:
        holders = [self._holders[id] for id in range(EVENT_IDS)]
        names_at: dict[Location, dict[str, None]] = {}
        for name, where in holders:
            names_at.setdefault(where, {})[name] = None
        core.report(
            "flag-misuse",
            f"all {EVENT_IDS} {self.flag(0).event} event IDs are taken, "
            f"by {', '.join(name for name, _ in holders)}",
            (core.where, "needs one more, which hangs the card"),
            *((where, f"holds one for {', '.join(names)}") for where, names in names_at.items()),
            fix="an enqueued or freed buffer holds an ID, so keep to 8 buffers a position; "
            "use a TBuf for temporaries",
            cause="event IDs",
        )
