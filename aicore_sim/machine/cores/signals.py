"""What the cores tell each other, through synchronisation calls or by polling GM.

Each core keeps a vector clock: for every block, the latest token of that block's which the core is
ordered after. Clocks are never changed in place, so cores and messages can share them.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.machine.cores.scheduler import Scheduler, Wait
from aicore_sim.machine.stream.recorder import Recorder
from aicore_sim.machine.stream.table import OpTable
from aicore_sim.program.code import EXECUTED
from aicore_sim.program.op import Kind, Op
from aicore_sim.program.stream import NO_TILE, Stream

Clock = dict[int, int]


@dataclass(eq=False, slots=True)
class Message:
    """A point in one core's stream that another core may come to wait for."""

    token: int
    """Tokens rise in the order of recording."""
    block: int
    signal: Op
    instructions: int
    """How many its stream had."""
    statements: int
    """And how many rows its log of the kernel's own code had."""
    clock: Clock


@dataclass(eq=False)
class Meeting:
    """One message from each of some blocks. Their clocks are joined once, for all who wait."""

    turn: int
    missing: set[int]
    messages: dict[int, Message] = field(default_factory=dict)
    group: int | None = None
    clock: Clock = field(default_factory=dict)
    left: dict[int, int] = field(default_factory=dict)
    """For each block that has waited for it, a token from just afterwards."""


class Exchange:
    """The messages of a launch."""

    def __init__(self) -> None:
        self.tokens: Iterator[int] = count(1)
        self.groups: list[tuple[int, ...]] = []
        self.mailboxes: defaultdict[Hashable, list[Message]] = defaultdict(list)
        self.shared: dict[Hashable, Any] = {}
        """What a library's parts on different cores tell each other, beside the messages."""
        self._meetings: dict[tuple[Hashable, Sequence[int], int], Meeting] = {}
        self._awaited: set[Message] = set()

    def meeting(self, channel: Hashable, senders: Sequence[int], turn: int) -> Meeting:
        if (key := (channel, senders, turn)) not in self._meetings:
            self._meetings[key] = Meeting(turn, set(senders))
        return self._meetings[key]

    def has_messages(self) -> bool:
        return bool(self._meetings or self.mailboxes)

    def meetings(self) -> Iterator[tuple[Hashable, Meeting]]:
        """Each one, with its channel."""
        return ((channel, meeting) for (channel, _, _), meeting in self._meetings.items())

    def group(self, messages: Collection[Message]) -> int:
        self._awaited.update(messages)
        self.groups.append(tuple(message.token for message in messages))
        return len(self.groups) - 1

    def start_apart(self, tokens: Iterator[int]) -> None:
        """In a worker process: take tokens of its own, and forget what has been awaited so far."""
        self.tokens = tokens
        self._awaited.clear()

    def stays_among(self, cores: Collection[int]) -> bool:
        """Whether only these cores' messages have been awaited, and no meeting lacks a message."""
        return all(message.block in cores for message in self._awaited) and not any(
            meeting.missing for meeting in self._meetings.values()
        )

    def insert_signals(self, streams: list[Stream] | dict[int, Stream], table: OpTable) -> None:
        """Give the streams the signals that were awaited. The rest would only cost time."""
        by_block = defaultdict(list)
        for message in sorted(self._awaited, key=lambda message: message.token):
            by_block[message.block].append(message)
        for block, messages in by_block.items():
            stream, places = streams[block], [each.instructions for each in messages]
            code, logged = stream.code.copy(), [each.statements for each in messages]
            code["position"] += np.searchsorted(logged, np.arange(len(code)), "right")
            streams[block] = replace(
                stream,
                ops=np.insert(stream.ops, places, [table.number(each.signal) for each in messages]),
                operands=np.insert(stream.operands, places, [each.token for each in messages]),
                tiles=np.insert(stream.tiles, places, NO_TILE),
                code=code,
            )


class Signals:
    """One core's end of the exchange."""

    def __init__(self, core: Recorder, exchange: Exchange, scheduler: Scheduler) -> None:
        self._core, self.exchange, self.scheduler = core, exchange, scheduler
        self.clock: Clock = {}
        self._sent: Counter[Hashable] = Counter()
        self._received: Counter[Hashable] = Counter()

    def is_after(self, block: int, token: int) -> bool:
        return block == self._core.index or self.clock.get(block, 0) >= token

    def message(self, pipe: int) -> Message:
        """Mark the end of all that `pipe` has been given so far."""
        core = self._core
        core.end_runs()
        signal = Op(Kind.SIGNAL, pipe, core.call, core.where)
        point = len(core), len(core.executed) // EXECUTED.itemsize
        return Message(next(self.exchange.tokens), core.index, signal, *point, self.clock)

    def send(self, pipe: int, channel: Hashable, senders: Sequence[int]) -> None:
        """Count this core in, for all who `receive` from the same senders."""
        meeting = self._next_meeting(self._sent, channel, senders)
        if (block := self._core.index) in meeting.missing:
            meeting.missing.remove(block)
            meeting.messages[block] = self.message(pipe)

    def may_overflow(
        self, channel: Hashable, senders: Sequence[int], receivers: Sequence[int], most: int
    ) -> bool:
        """Whether this core's latest `send` completes a meeting that may be pending with `most`
        others at one of the receivers, since nothing orders it after that core's wait for them."""
        turn = self._sent[channel, senders]
        latest = self.exchange.meeting(channel, senders, turn)
        if turn <= most or latest.missing:
            return False
        left = self.exchange.meeting(channel, senders, turn - most).left
        return not all(
            block in left
            and (
                (block in latest.messages and latest.messages[block].token > left[block])
                or any(sent.clock.get(block, 0) > left[block] for sent in latest.messages.values())
            )
            for block in receivers
        )

    def receive(self, channel: Hashable, senders: Sequence[int]) -> None:
        """Hold Scalar until each sender has sent one more on the channel than this core has had."""
        core, meeting = self._core, self._next_meeting(self._received, channel, senders)
        self.scheduler.suspend(Wait(core.index, core.call, core.where, lambda: meeting.missing))
        if meeting.group is None:
            messages = [meeting.messages[block] for block in senders]
            meeting.group, meeting.clock = self.exchange.group(messages), _join({}, messages)
        own = meeting.messages.get(core.index)
        knows_no_more = own is not None and own.clock is self.clock
        self.clock = meeting.clock if knows_no_more else _later(self.clock, meeting.clock)
        meeting.left[core.index] = next(self.exchange.tokens)
        self._emit_await(meeting.group)

    def post(self, pipe: int, channel: Hashable) -> None:
        """Leave a message for the first core to `take` it."""
        self.exchange.mailboxes[channel].append(self.message(pipe))

    def take(self, channel: Hashable, expected_from: int) -> None:
        core, waiting = self._core, self.exchange.mailboxes[channel]
        self.scheduler.suspend(
            Wait(core.index, core.call, core.where, lambda: () if waiting else (expected_from,))
        )
        self.await_all([waiting.pop(0)])

    def await_all(self, messages: Sequence[Message]) -> None:
        self.clock = _join(self.clock, messages)
        self._emit_await(self.exchange.group(messages))

    def _next_meeting(
        self, turns: Counter[Hashable], channel: Hashable, senders: Sequence[int]
    ) -> Meeting:
        turns[channel, senders] += 1
        return self.exchange.meeting(channel, senders, turns[channel, senders])

    def _emit_await(self, group: int) -> None:
        core = self._core
        number = core.table.number(Op(Kind.AWAIT, SCALAR, core.call, core.where))
        core.rows += number, group, NO_TILE


def _join(clock: Clock, messages: Sequence[Message]) -> Clock:
    distinct = {id(message.clock): message.clock for message in messages}.values()
    ticks = ({message.block: message.token} for message in messages)
    return _later(clock, *distinct, *ticks)


def _later(first: Clock, *others: Clock) -> Clock:
    joined = dict(first)
    entries: Iterable[tuple[int, int]] = (entry for other in others for entry in other.items())
    for block, token in entries:
        if token > joined.get(block, 0):
            joined[block] = token
    return joined
