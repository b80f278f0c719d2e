"""Races, in the words of the kernel that has them."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

from aicore_sim.arch.architecture import GM, SCALAR
from aicore_sim.arch.language import BLOCK
from aicore_sim.checks.accesses import CONFLICTS, READ, modes_of, shared_bytes
from aicore_sim.checks.names import name_cores, name_pair
from aicore_sim.checks.shadow import Event
from aicore_sim.program.access import Access
from aicore_sim.program.op import CopyWork, Kind, Op
from aicore_sim.program.stream import Program, Stream
from aicore_sim.report.faults import Fault, Span
from aicore_sim.report.finding import Journal, describe_elements

_Report = Callable[..., Fault]
"""Adds one finding to the journal, given a core that has it."""


class _Conflict(NamedTuple):
    """The bytes over which two instructions conflict, and which of the two write them."""

    space: int
    start: int
    end: int
    earlier_writes: bool
    later_writes: bool


class Races:
    def __init__(self, program: Program, journal: Journal) -> None:
        self._program, self._arch, self._journal = program, program.arch, journal
        self._reports: dict[object, _Report] = {}

    def within_core(self, earlier: Event, later: Event, excuse: str = "") -> None:
        """`excuse` says why a card is likely to forgive it, and makes it a warning."""
        first, second = self._op(earlier), self._op(later)
        cause = first.pipe, second.pipe, second.where, excuse
        if self._repeats(cause, later.core):
            return
        conflict = self._conflict(earlier, later)
        assert conflict is not None
        stream = self._program.streams[later.core]
        name, place = self._place(stream, conflict)
        source, target = self._arch.pipes[first.pipe], self._arch.pipes[second.pipe]
        who = "its own earlier call" if source is target else source.title
        action = "overwrite" if conflict.later_writes else "read"
        done = "has written it" if conflict.earlier_writes else "has read it"
        if conflict.later_writes and _is_store_then_load(first, second):
            done += ": the next load can overtake the store"
        if excuse:
            done += f"; {excuse}"
        report = partial(
            self._journal.add,
            "race",
            f"{target.title} may {action} {name} before {who} {done}",
            (first.where, f"{source.name} {_verb(conflict.earlier_writes)} {place}"),
            (second.where, f"{target.name} {_verb(conflict.later_writes)} it"),
            fix=self._fix(stream, first.pipe, second.pipe, conflict.space, name),
            severity="warning" if excuse else "error",
            cause=cause,
        )
        fault = self._report(cause, later.core, report, conflict)
        fault.subject = self._arch.event(first.pipe, second.pipe)

    def between_cores(self, earlier: Event, later: Event) -> None:
        first, second = self._op(earlier), self._op(later)
        harmless = self._only_repeats(earlier, later)
        cause = harmless, frozenset((first.where, second.where))
        if self._repeats(cause, later.core):
            return
        conflict = self._conflict(earlier, later)
        assert conflict is not None
        name, place = self._place(self._program.streams[later.core], conflict)
        if conflict.earlier_writes and conflict.later_writes:
            summary = f"{name_pair(self._program, earlier.core, later.core)} both write {place}"
            summary += " with the same values" if harmless else ""
            fix = "give each core its own part, or make both copies atomic"
        else:
            writer, reader = (earlier, later) if conflict.earlier_writes else (later, earlier)
            summary = f"{self._name(writer)} writes and {self._name(reader)} reads {place}"
            fix = self._fix_across(writer, reader)
        report = partial(
            self._journal.add,
            "cross-core-race",
            f"{summary}, and nothing orders them",
            (first.where, f"{self._name(earlier)} {_verb(conflict.earlier_writes)}"),
            (second.where, f"{self._name(later)} {_verb(conflict.later_writes)}"),
            fix=fix,
            severity="warning" if harmless else "error",
        )
        fault = self._report(cause, later.core, report, conflict)
        fault.subject = name
        fault.corrupts = conflict.earlier_writes != conflict.later_writes

    def _name(self, event: Event) -> str:
        return name_cores(self._program, [event.core])

    def _fix_across(self, writer: Event, reader: Event) -> str:
        first, second = (self._program.streams[each.core] for each in (writer, reader))
        if first.kind == second.kind:
            return "put SyncAll between the two, or give each core its own part"
        if first.block != second.block:
            return "put SyncAll<false> between the two, or give each block its own part"
        if self._op(writer).call.startswith("Iterate"):
            return "wait for Matmul first: with WaitIterateAll, or with a cross-core flag on FIX"
        return (
            "call CrossCoreSetFlag in mode 2 on the pipe of the one that comes first, "
            "and CrossCoreWaitFlag before the other"
        )

    def _only_repeats(self, earlier: Event, later: Event) -> bool:
        """Whether two stores overlap only where the later one writes the same values again."""
        changes = self._op(later).changes
        if changes is None or not (conflict := self._conflict(earlier, later)):
            return False
        start = self._program.streams[later.core].operands.item(later.position)
        apart = conflict.end <= start + changes.start or start + changes.stop <= conflict.start
        return conflict.earlier_writes and conflict.later_writes and apart

    def shared_block(self, earlier: Event, later: Event) -> None:
        """Two stores fill parts of one block. If they also share bytes, that is a plain race."""
        store = self._op(later)
        assert store.gm is not None
        # The vendor's Matmul examples have Fixpipe share blocks between cores at any element.
        by_fixpipe = all(isinstance(self._op(each).work, CopyWork) for each in (earlier, later))
        if by_fixpipe or self._conflict(earlier, later):
            return
        name = self._program.regions[store.gm.space].name
        self._journal.add(
            "cross-core-race",
            f"{name_pair(self._program, earlier.core, later.core)} store different bytes of one "
            f"{BLOCK}-byte block of {name}; sources disagree on whether that is safe",
            (store.where, "stores part of a block"),
            fix=f"split the work between cores at multiples of {BLOCK} bytes",
            core=later.core,
            severity="warning",
            cause=("shared block", name),
        )

    def _report(self, cause: object, core: int, report: _Report, conflict: _Conflict) -> Fault:
        self._reports[cause] = report
        fault = report(core=core)
        fault.spans.add(Span(conflict.space, conflict.start, conflict.end))
        return fault

    def _repeats(self, cause: object, core: int) -> bool:
        """Describing a race is slow, so if it has been described, only add this core to it."""
        report = self._reports.get(cause)
        if report:
            report(core=core)
        return report is not None

    def _op(self, event: Event) -> Op:
        number: int = self._program.streams[event.core].ops.item(event.position)
        return self._program.ops[number]

    def _accesses(self, event: Event) -> list[tuple[Access, int]]:
        """In the core's own memories first, and reads before writes."""
        operand = self._program.streams[event.core].operands.item(event.position)
        placed = [(access.at(operand), mode) for access, mode in modes_of(self._op(event))]
        return sorted(placed, key=lambda each: each[0].in_gm)

    def _conflict(self, earlier: Event, later: Event) -> _Conflict | None:
        """The bytes over which two instructions conflict. Of several conflicts, it picks a write
        that is repeated, or else the operand that was in use first."""
        others = self._accesses(earlier)
        others.sort(key=lambda other: self._ages.get((earlier.pipe, *other), 0))
        for access, mode in self._accesses(later):
            if access.in_gm or earlier.core == later.core:
                repeated = earlier.pipe == later.pipe and (access, mode) in others
                for other, other_mode in [(access, mode), *others] if repeated else others:
                    if CONFLICTS[mode][other_mode] and (shared := shared_bytes(other, access)):
                        return _Conflict(access.space, *shared, other_mode != READ, mode != READ)
        return None

    @cached_property
    def _ages(self) -> dict[object, int]:
        """Numbers each pipe's accesses in the order of the Program's table."""
        every = ((op.pipe, *each) for op in self._program.ops for each in modes_of(op))
        return {each: number for number, each in enumerate(dict.fromkeys(every))}

    def _place(self, stream: Stream, conflict: _Conflict) -> tuple[str, str]:
        """The name of the argument or buffer, and which part of it or of its memory."""
        space, start, last = conflict.space, conflict.start, conflict.end - 1
        if space >= GM:
            region = self._program.regions[space]
            elements = describe_elements(start // region.itemsize, last // region.itemsize)
            return region.name, f"{elements} of {region.name}"
        memory = self._arch.memory_name(space)
        holders = dict.fromkeys(
            buffer.name
            for buffer in stream.buffers
            if buffer.space == space and buffer.address <= start < buffer.address + buffer.nbytes
        )
        name = " = ".join(list(holders)[:3]) or f"the free {memory}"
        return name, f"{memory} {start:#06x}-{last:#06x}"

    def _fix(self, stream: Stream, source: int, target: int, space: int, name: str) -> str:
        first, second = self._arch.pipes[source].name, self._arch.pipes[target].name
        if source == target:
            return f"put PipeBarrier(PIPE_{second}) between the two"
        event = self._arch.event(source, target)
        fix = f"put SetFlag and WaitFlag({event}) between the two"
        if space >= GM or SCALAR in (source, target):
            return fix
        queued, by_hand = self._events_set(stream, source, name)
        positions = self._queue_positions(stream, space)
        if event in queued:
            return f"use {name} only between its queue calls, so that their {event} flag covers it"
        if queued:
            queue = f"the {positions[queued[0]]} queue" if queued[0] in positions else "the queue"
            return (
                f"{fix}; {queue} {name} gives only {' and '.join(queued)}, "
                f"and does not order {first} before {second}"
            )
        if by_hand and event not in by_hand:
            fix += f" ({' and '.join(by_hand)} goes to the wrong pipe for this)"
        if event in positions:
            article = "an" if positions[event][0] in "AEIO" else "a"
            fix += f", or use {article} {positions[event]} queue"
        return f"{fix}; a TBuf or a static tensor synchronises nothing"

    def _events_set(self, stream: Stream, source: int, queue: str) -> tuple[list[str], list[str]]:
        """The events that the queue sets, and those set by hand from `source` or to Scalar."""
        compiler_id = self._arch.kinds[stream.kind].compiler_event_id
        queued, by_hand = [], []
        for number in dict.fromkeys(stream.ops.tolist()):
            op = self._program.ops[number]
            if op.kind is not Kind.SET_FLAG or op.flag is None or op.automatic:
                continue
            event = self._arch.event(op.flag.source, op.flag.target)
            if op.step:
                if op.step.queue == queue:
                    queued.append(event)
            elif op.flag.id != compiler_id and (op.pipe == source or op.flag.target == SCALAR):
                by_hand.append(event)
        return list(dict.fromkeys(queued)), list(dict.fromkeys(by_hand))

    def _queue_positions(self, stream: Stream, space: int) -> dict[str, str]:
        """For each event that a queue into or out of a memory sets, that queue's position."""
        arch, found = self._arch, dict[str, str]()
        for name, position in arch.positions.items():
            source, target = (GM if e == "GM" else arch.positions[e].space for e in position.queue)
            route = arch.kinds[stream.kind].route(source, target)
            if route and position.space == space and source != target:
                found.setdefault(arch.event(route.producer, route.consumer), name)
                found.setdefault(arch.event(route.consumer, route.producer), name)
        return found


def _is_store_then_load(first: Op, second: Op) -> bool:
    copies = first.kind is Kind.COPY and second.kind is Kind.COPY
    return (
        copies
        and any(each.in_gm for each in first.writes[:1])
        and any(each.in_gm for each in second.reads[:1])
    )


def _verb(writes: bool) -> str:
    return "writes" if writes else "reads"
