"""What the cores tell each other, through synchronisation calls or by polling GM."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from aicore_sim.machine.cores.scheduler import Wait
from aicore_sim.program.instruction import Await, Pipe, Signal
from aicore_sim.program.legacy import Stream

if TYPE_CHECKING:
    from aicore_sim.machine.core import Core

_ANYONE = -1


@dataclass(eq=False)
class Message:
    """A point in one core's stream that another core may come to wait for."""

    token: int
    """Tokens rise in the order of recording."""
    block: int
    signal: Signal
    position: int
    heard: dict[int, int]
    """The latest token of each other block that the sender had waited for, directly or not."""


class Signals:
    def __init__(self) -> None:
        self.tokens = count(1)
        self._channels: defaultdict[tuple[Hashable, int], list[Message]] = defaultdict(list)
        self._received: Counter[tuple[Hashable, int, int]] = Counter()
        self._awaited: set[Message] = set()

    def message(self, core: "Core", pipe: Pipe) -> Message:
        """Mark the end of all that `pipe` has been given so far."""
        core.scalar.end_runs()
        token = next(self.tokens)
        signal = Signal(pipe, core.call, core.where, token)
        return Message(token, core.index, signal, len(core.instructions), core.heard)

    def send(self, core: "Core", pipe: Pipe, channel: Hashable, *, to_one: bool = False) -> None:
        """Every core can `receive` it or, if it is `to_one`, the first to `take` it has it."""
        sender = _ANYONE if to_one else core.index
        self._channels[channel, sender].append(self.message(core, pipe))

    def take(self, core: "Core", channel: Hashable, expected_from: int) -> None:
        waiting = self._channels[channel, _ANYONE]
        core.device.scheduler.suspend(
            Wait(core.index, core.call, core.where, lambda: [] if waiting else [expected_from])
        )
        self.await_all(core, [waiting.pop(0)])

    def receive(self, core: "Core", channel: Hashable, senders: Sequence[int]) -> None:
        """Hold Scalar until each sender has sent one more on the channel than this core has had."""
        turns = {block: self._received[channel, block, core.index] for block in senders}

        def missing() -> list[int]:
            return [b for b, turn in turns.items() if len(self._channels[channel, b]) <= turn]

        core.device.scheduler.suspend(Wait(core.index, core.call, core.where, missing))
        self._received.update((channel, block, core.index) for block in senders)
        self.await_all(core, [self._channels[channel, b][turn] for b, turn in turns.items()])

    def await_all(self, core: "Core", messages: Sequence[Message]) -> None:
        self._awaited.update(messages)
        core.sync.emit(Await(Pipe.S, core.call, core.where, tuple(m.token for m in messages)))
        heard = dict(core.heard)  # earlier messages keep the old one
        for message in messages:
            for block, token in (*message.heard.items(), (message.block, message.token)):
                if token > heard.get(block, 0):
                    heard[block] = token
        core.heard = heard

    def insert_into(self, streams: Iterable[Stream]) -> None:
        """Give the streams the signals that were awaited. The rest would only cost time."""
        by_block = defaultdict(list)
        for message in sorted(self._awaited, key=lambda message: -message.token):
            by_block[message.block].append(message)
        for block, stream in enumerate(streams):
            for message in by_block[block]:
                stream.instructions.insert(message.position, message.signal)
