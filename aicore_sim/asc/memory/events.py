"""The pools of event IDs, which queues and hand-written flags draw from alike."""

from aicore_sim.asc.enums import HardEvent
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.machine.core import Core
from aicore_sim.program.op import Flag, Kind, Location, Op


def pipes_of(core: Core, event: HardEvent) -> tuple[int, int]:
    """They may be those of the other kind of core."""
    name = HardEvent(event).name
    source, target = map(core.arch.pipe_named, name.split("_"))
    if source is None or target is None:
        raise NotSimulatedError(f"HardEvent.{name} on this architecture")
    return source, target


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

    def __init__(self, source: int, target: int) -> None:
        self.source, self.target = source, target
        self.ids: list[EventId] = []
        """Those that have ever been taken."""

    def take(self, core: Core, holder: str) -> EventId:
        """The lowest free ID. It is given back by clearing its `taken`."""
        for event in self.ids:
            if not event.taken:
                break
        else:
            if len(self.ids) >= core.kind.event_ids:
                self._report_exhausted(core)
            self.ids.append(event := EventId(Flag(self.source, self.target, len(self.ids))))
        event.taken, event.holder, event.taken_at = True, holder, core.where
        return event

    def _report_exhausted(self, core: Core) -> None:
        most = core.kind.event_ids
        holders = [(event.holder, event.taken_at) for event in self.ids[:most]]
        names_at: dict[Location, dict[str, None]] = {}
        for name, where in holders:
            names_at.setdefault(where, {})[name] = None
        core.report(
            "flag-misuse",
            f"all {most} {core.arch.event(self.source, self.target)} event IDs are taken, "
            f"by {', '.join(name for name, _ in holders)}",
            (core.where, "needs one more, which hangs the card"),
            *((where, f"holds one for {', '.join(names)}") for where, names in names_at.items()),
            fix=f"an enqueued or freed buffer holds an ID, so keep to {most} buffers a position; "
            "use a TBuf for temporaries",
            cause="event IDs",
        )


class PrimedFlags:
    """On a Cube core, a TPipe raises the first three M_MTE1 flags, and its end lowers them.

    The manual does not say so, but ops-nn's Conv3DV2 counts on it. Other kernels prime these flags
    themselves, so one is raised only if the kernel's first use of it is a wait.
    """

    IDS = range(3)

    def __init__(self) -> None:
        self.unused: set[int] = set()
        self._raised: list[Flag] = []

    def use(self, core: Core, flag: Flag, waits_at: Location | None) -> None:
        if flag.id in self.unused and waits_at:
            self._raised.append(flag)
            op = Op(Kind.SET_FLAG, flag.source, "TPipe", waits_at, flag=flag)
            core.rows.extend(core.table.row(op))
        self.unused.discard(flag.id)

    def lower(self, core: Core) -> None:
        for flag in self._raised:
            core.emit(Kind.WAIT_FLAG, flag.target, flag=flag)
        self.unused, self._raised = set(), []


class EventPools(dict[tuple[int, int], EventPool]):
    """A TPipe's, by the pipe that sets the flags and the pipe that waits for them."""

    def __missing__(self, pipes: tuple[int, int]) -> EventPool:
        return self.setdefault(pipes, EventPool(*pipes))
