"""How a Matmul's calls reach the Cube core: directly, or as messages from a vector core.

In server mode the Cube core runs no more of the kernel. It takes its two vector cores' messages in
turn. A message leaves through MTE3, so it follows the copies to GM that its sender made before.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from aicore_sim.asc.matmul.config import Callbacks
from aicore_sim.asc.matmul.engine import Engine
from aicore_sim.machine.core import Core, current
from aicore_sim.machine.cores.scheduler import Wait
from aicore_sim.program.op import Kind, LibraryWork, Location, Routine

Reply = Callable[[str], None]
"""Tells the caller that one of the Cube core's pipes has done its work so far."""
Job = Callable[[Engine, Reply], None]


class Port:
    """That of a core on which Matmul does nothing."""

    is_remote = False
    is_live = False

    def send(self, job: Job, *, shared: bool = False) -> None:
        """Have the Cube core do a job. Both vector cores send a `shared` one, to be done once."""

    def wait(self) -> None:
        """Hold Scalar until the next reply."""


class Direct(Port):
    """The Cube core runs the kernel itself."""

    is_live = True

    def send(self, job: Job, *, shared: bool = False) -> None:
        job(current().state(Engine), lambda pipe: None)


class _Request(NamedTuple):
    job: Job
    shared: bool
    matmul: int
    call: str
    where: Location


@dataclass
class Mailbox:
    """What one vector core has sent. The clocks travel beside it, through the core's signals."""

    requests: list[_Request] = field(default_factory=list)
    is_closed: bool = False


def _mailbox(core: Core, client: int) -> Mailbox:
    found: Mailbox = core.device.exchange.shared.setdefault(("Matmul", client), Mailbox())
    return found


class Client(Port):
    """A vector core's. Each of its Matmul objects has a number, and replies of its own."""

    is_remote = is_live = True

    def __init__(self, matmul: int) -> None:
        self._matmul = matmul

    def send(self, job: Job, *, shared: bool = False) -> None:
        core = current()
        core.emit(Kind.BOOKKEEPING, work=LibraryWork(Routine.MATMUL_MESSAGE))
        request = _Request(job, shared, self._matmul, core.call, core.where)
        _mailbox(core, core.index).requests.append(request)
        core.signals.post(core.pipe("MTE3"), ("request", core.index))

    def wait(self) -> None:
        core = current()
        core.signals.take(("reply", core.index, self._matmul), core.lineup.cubes[core.block])


class DualMaster(Client):
    """Both kinds of core run the kernel. The Cube core works once its vector cores are there."""

    def send(self, job: Job, *, shared: bool = False) -> None:
        core = current()
        if core.index not in core.lineup.cubes:
            core.signals.post(core.pipe("MTE3"), ("request", core.index))
            return
        clients = core.lineup.vectors_of(core.block)
        for client in clients:
            core.signals.take(("request", client), client)
        job(core.state(Engine), partial(_reply, core, clients, self._matmul))

    def wait(self) -> None:
        if current().index not in current().lineup.cubes:
            super().wait()


def _reply(core: Core, clients: Sequence[int], matmul: int, pipe: str) -> None:
    for client in clients:
        core.signals.post(core.pipe(pipe), ("reply", client, matmul))


@dataclass
class Served:
    """The Cube core's own Matmul objects, whose callbacks are those that were built for it."""

    callbacks: Sequence[Callbacks] = ()


def serve(core: Core) -> None:
    """Answer the block's vector cores until they have both finished."""
    engine, scheduler = core.state(Engine), core.device.scheduler
    clients = list(core.lineup.vectors_of(core.block))
    registration = core.call, core.where

    def has_left(client: int) -> bool:
        return client in scheduler.ended or _mailbox(core, client).is_closed

    def next_of(candidates: Sequence[int]) -> int | None:
        """The first of them to have a request, once one has."""
        boxes = [(client, _mailbox(core, client).requests) for client in candidates]

        def missing() -> list[int]:
            if any(requests for _, requests in boxes):
                return []
            return [client for client in candidates if not has_left(client)]

        # A vector core that has just been answered may send first.
        scheduler.give_way(Wait(core.index, *registration, missing=tuple))
        scheduler.suspend(Wait(core.index, *registration, missing))
        return next((client for client, requests in boxes if requests), None)

    def receive(client: int) -> _Request:
        request = _mailbox(core, client).requests.pop(0)
        core.call, core.where = request.call, request.where
        core.signals.take(("request", client), client)
        core.emit(Kind.BOOKKEEPING, work=LibraryWork(Routine.MATMUL_MESSAGE))
        return request

    client = None
    while True:
        # While L0C holds one client's results, the other has to wait.
        is_locked = client is not None and bool(engine.unfetched)
        client = next_of(clients[-1:]) if is_locked else None
        if client is None and (client := next_of(clients)) is None:
            break
        request, senders = receive(client), [client]
        clients.sort(key=senders.count)
        if request.shared and len(clients) > 1 and next_of(clients[:1]) is not None:
            twin, senders = receive(clients[0]), clients[:]
            request = twin if clients[0] < client else request
        request.job(engine, partial(_reply, core, senders, request.matmul))
    for client in clients:
        _mailbox(core, client).is_closed = False
    core.call, core.where = registration
    engine.end()


def close() -> None:
    """On a vector core, at the end of the scope that registered its Matmul objects."""
    core = current()
    _mailbox(core, core.index).is_closed = True
