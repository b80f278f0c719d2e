"""Races, in the words of the kernel that has them."""

from aicore_sim.checks.overlaps import Use, shared_bytes
from aicore_sim.program.access import UB
from aicore_sim.program.instruction import Copy, Instruction, Pipe, SetFlag
from aicore_sim.program.legacy import Program, Stream
from aicore_sim.program.op import Location
from aicore_sim.report.finding import Journal, describe_elements

_PIPE_NAMES = {Pipe.S: "Scalar", Pipe.MTE2: "MTE2", Pipe.V: "Vector", Pipe.MTE3: "MTE3"}
_QUEUE_FOR = {"MTE2_V": "VECIN", "V_MTE2": "VECIN", "V_MTE3": "VECOUT", "MTE3_V": "VECOUT"}


class Races:
    def __init__(self, program: Program, journal: Journal) -> None:
        self._program, self._journal = program, journal
        self._seen: set[object] = set()

    def within_core(self, core: int, earlier: Use, later: Use, step: Instruction) -> None:
        cause = earlier.pipe, later.pipe, step.where
        if not self._is_new(core, cause):
            return
        stream = self._program.streams[core]
        start, end = shared_bytes(earlier.access, later.access)
        if later.access.space == UB:
            name, place = _buffer_at(stream, start), f"UB {start:#06x}-{end - 1:#06x}"
        else:
            name, elements = self._in_gm(later, start, end)
            place = f"{elements} of {name}"
        first, second = _PIPE_NAMES[earlier.pipe], _PIPE_NAMES[later.pipe]
        action = "read" if not later.write else "overwrite"
        done = "has read it" if not earlier.write else "has written it"
        if earlier.pipe is later.pipe:
            first = "its own earlier call"
        elif earlier.pipe is Pipe.MTE3 and later.pipe is Pipe.MTE2 and later.write:
            done += ": the next load can overtake the store"
        self._journal.add(
            "race",
            f"{second} may {action} {name} before {first} {done}",
            (_where(earlier), f"{earlier.pipe.name} {_verb(earlier)} {place}"),
            (step.where, f"{later.pipe.name} {_verb(later)} it"),
            fix=_fix(stream, earlier, later, name),
            core=core,
            cause=cause,
        )

    def between_cores(self, earlier: Use, later: Use, step: Instruction) -> None:
        harmless = earlier.write and isinstance(step, Copy) and step.redundant
        if not self._is_new(later.core, (harmless, frozenset((_where(earlier), step.where)))):
            return
        name, elements = self._in_gm(later, *shared_bytes(earlier.access, later.access))
        if earlier.write and later.write:
            summary = f"cores {earlier.core} and {later.core} both write {elements} of {name}"
            summary += " with the same values" if harmless else ""
            fix = "give each core its own part, or make both copies atomic"
        else:
            writer, reader = (earlier, later) if earlier.write else (later, earlier)
            summary = f"core {writer.core} writes and core {reader.core} reads {elements} of {name}"
            fix = "put SyncAll between the two, or give each core its own part"
        self._journal.add(
            "cross-core-race",
            f"{summary}, and nothing orders them",
            (_where(earlier), f"core {earlier.core} {_verb(earlier)}"),
            (step.where, f"core {later.core} {_verb(later)}"),
            fix=fix,
            core=later.core,
            severity="warning" if harmless else "error",
        )

    def shared_block(self, earlier: Use, later: Use, step: Instruction) -> None:
        if not self._is_new(later.core, step.where):
            return
        name = self._program.regions[later.access.space].name
        self._journal.add(
            "cross-core-race",
            f"cores {earlier.core} and {later.core} store different bytes of one 32-byte block of "
            f"{name}; sources disagree on whether that is safe",
            (step.where, "stores part of a block"),
            fix="split the work between cores at multiples of 32 bytes",
            core=later.core,
            severity="warning",
            cause=("shared block", name),
        )

    def _is_new(self, core: int, cause: object) -> bool:
        """Describing a race is slow, and a loop has the same one many times."""
        seen = (core, cause) in self._seen
        self._seen.add((core, cause))
        return not seen

    def _in_gm(self, use: Use, start: int, end: int) -> tuple[str, str]:
        region = self._program.regions[use.access.space]
        return region.name, describe_elements(
            start // region.itemsize, (end - 1) // region.itemsize
        )


def _fix(stream: Stream, earlier: Use, later: Use, name: str) -> str:
    if earlier.pipe is later.pipe:
        return f"put PipeBarrier(PIPE_{later.pipe.name}) between the two"
    event = f"{earlier.pipe.name}_{later.pipe.name}"
    fix = f"put SetFlag and WaitFlag({event}) between the two"
    if later.access.space != UB or Pipe.S in (earlier.pipe, later.pipe):
        return fix
    sets = [step for step in stream.instructions if type(step) is SetFlag and not step.automatic]
    queued = dict.fromkeys(s.flag.event for s in sets if s.step and s.step.queue == name)
    if event in queued:
        return f"use {name} only between its queue calls, so that their {event} flag covers it"
    if queued:
        kind = _QUEUE_FOR.get(next(iter(queued)))
        return (
            f"{fix}; {f'the {kind} queue' if kind else 'the queue'} {name} gives only "
            f"{' and '.join(queued)}, and does not order "
            f"{earlier.pipe.name} before {later.pipe.name}"
        )
    by_hand = dict.fromkeys(
        s.flag.event
        for s in sets
        if not s.step and s.flag.id != 7 and (s.pipe is earlier.pipe or s.flag.target is Pipe.S)
    )  # ID 7 is the compiler's
    if by_hand and event not in by_hand:
        fix += f" ({' and '.join(by_hand)} goes to the wrong pipe for this)"
    if event in _QUEUE_FOR:
        fix += f", or use a {_QUEUE_FOR[event]} queue"
    return f"{fix}; a TBuf or a static tensor synchronises nothing"


def _buffer_at(stream: Stream, address: int) -> str:
    holders = (b.name for b in stream.buffers if b.address <= address < b.address + b.nbytes)
    return " = ".join(list(dict.fromkeys(holders))[:3]) or "the free UB"


def _where(use: Use) -> Location:
    assert use.instruction is not None
    return use.instruction.where


def _verb(use: Use) -> str:
    return "writes" if use.write else "reads"
