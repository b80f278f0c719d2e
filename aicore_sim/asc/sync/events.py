"""The pools of event IDs, which queues and hand-written flags draw from alike."""

from functools import cache

from aicore_sim.asc.enums import HardEvent
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.machine.core import Core
from aicore_sim.program.instruction import Flag, Pipe
from aicore_sim.program.op import Location

EVENT_IDS = 8

_flag = cache(Flag)  # so that `is` can compare them


@cache
def pipes_of(event: HardEvent) -> tuple[Pipe, Pipe]:
    name = HardEvent(event).name
    source, target = name.split("_")
    if source not in Pipe.__members__ or target not in Pipe.__members__:
        raise NotSimulatedError(
            f"HardEvent.{name} belongs to the Cube unit, which is not simulated"
        )
    return Pipe[source], Pipe[target]


class EventId:
    """One ID of one kind of flag, and who last took it."""

    __slots__ = ("flag", "holder", "taken", "taken_at")

    holder: str
    taken_at: Location

    def __init__(self, flag: Flag) -> None:
        self.flag = flag
        self.taken = False


class EventPool:
    """The IDs of one kind of flag."""

    def __init__(self, event: HardEvent) -> None:
        self.source, self.target = pipes_of(event)
        self.ids: list[EventId] = []
        """Those that have ever been taken."""

    def take(self, core: Core, holder: str) -> EventId:
        """The lowest free ID. It is given back by clearing its `taken`."""
        for event in self.ids:
            if not event.taken:
                break
        else:
            if len(self.ids) >= EVENT_IDS:
                self._report_exhausted(core)
            self.ids.append(event := EventId(_flag(self.source, self.target, len(self.ids))))
        event.taken, event.holder, event.taken_at = True, holder, core.where
        return event

    def _report_exhausted(self, core: Core) -> None:
        holders = [(event.holder, event.taken_at) for event in self.ids[:EVENT_IDS]]
        names_at: dict[Location, dict[str, None]] = {}
        for name, where in holders:
            names_at.setdefault(where, {})[name] = None
        core.report(
            "flag-misuse",
            f"all {EVENT_IDS} {self.ids[0].flag.event} event IDs are taken, "
            f"by {', '.join(name for name, _ in holders)}",
            (core.where, "needs one more, which hangs the card"),
            *((where, f"holds one for {', '.join(names)}") for where, names in names_at.items()),
            fix="an enqueued or freed buffer holds an ID, so keep to 8 buffers a position; "
            "use a TBuf for temporaries",
            cause="event IDs",
        )
