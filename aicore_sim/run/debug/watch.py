"""The operands and results of the calls on a watched line."""

import linecache
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from aicore_sim.program.op import Kind, Location
from aicore_sim.program.stream import Program
from aicore_sim.report.lineage import Values, Watch, WatchedCall
from aicore_sim.run.debug.history import Event
from aicore_sim.run.debug.parts import Part, describe, name_of

MOST_CALLS = 8
MOST_VALUES = 256
_MOST_EVENTS = 2048
"""How many instructions of one library call are kept."""
_WITH_VALUES = Kind.COPY, Kind.VECTOR, Kind.MATRIX, Kind.SCALAR_ACCESS


class Watcher:
    def __init__(self, asked: Sequence[Location], program: Program) -> None:
        lines = {op.where for op in program.ops if op.kind in _WITH_VALUES}
        self._calls: dict[Location, dict[tuple[int, int], list[Event]]] = {}
        """By line, and then by core and visit."""
        self._idle: list[Watch] = []
        for file, line in asked:
            in_file = sorted(each for each in lines if _is_file(each.file, file))
            found = [each for each in in_file if each.line == line]
            self._calls |= {each: {} for each in found}
            if not found:
                self._idle.append(Watch(file, line, note=_why_idle(line, in_file, lines)))

    @property
    def wants_more(self) -> bool:
        return any(len(calls) <= MOST_CALLS for calls in self._calls.values())

    def see(self, event: Event) -> bool:
        calls, key = self._calls.get(event.where), (event.core, event.visit)
        if calls is not None and (key in calls or len(calls) <= MOST_CALLS):
            events = calls.setdefault(key, [])
            if len(events) < _MOST_EVENTS:
                events.append(event)
        return self.wants_more

    def watches(self, name_core: Callable[[int], str], trouble: str) -> list[Watch]:
        """`trouble` is what cut the second run short, if anything did."""
        found = []
        for where, by_visit in self._calls.items():
            visits = list(by_visit.values())
            calls = tuple(_call(events, name_core) for events in visits[:MOST_CALLS])
            notes = [
                (len(visits) > MOST_CALLS, f"these are its first {MOST_CALLS} calls"),
                (
                    any(len(events) == _MOST_EVENTS for events in visits),
                    f"only a call's first {_MOST_EVENTS:,} instructions are shown",
                ),
                (not visits and not trouble, "its calls write no element"),
                (bool(trouble), trouble),
            ]
            note = "; ".join(text for holds, text in notes if holds)
            found.append(Watch(*where, calls, note, linecache.getline(*where).strip()))
        return found + self._idle


def _is_file(file: str, asked: str) -> bool:
    parts = Path(asked).parts
    return Path(file).parts[-len(parts) :] == parts or Path(file).resolve() == Path(asked).resolve()


def _why_idle(line: int, in_file: list[Location], lines: set[Location]) -> str:
    if not in_file:
        files = ", ".join(sorted({Path(each.file).name for each in lines})) or "no file"
        return f"the launch makes no call from this file; its calls are in {files}"
    nearest = min(in_file, key=lambda each: abs(each.line - line))
    return f"no call on this line reads or writes values; the nearest is on line {nearest.line}"


def _call(events: list[Event], name_core: Callable[[int], str]) -> WatchedCall:
    first = events[0]
    reads, writes = [[part] for part in first.reads], [[first.write]] if first.write else []
    if len(events) > 1:
        reads, writes = _by_buffer(events)
    operands = [_values(parts) for parts in reads]
    if first.scalar is not None and not first.nested:
        value = np.asarray(first.scalar).item()
        operands.append(Values("scalar", "", "", 1, (value,)))
    results = tuple(_values(parts[::-1]) for parts in writes)
    return WatchedCall(first.call, name_core(first.core), tuple(operands), results)


def _by_buffer(events: list[Event]) -> tuple[list[list[Part]], list[list[Part]]]:
    """The reads of each buffer that a call does not write first, and the writes to each."""
    reads: dict[object, list[Part]] = {}
    writes: dict[object, list[Part]] = {}
    for event in events:
        for part in event.reads:
            if (key := (part.buffer.extent, part.dtype)) in reads or key not in writes:
                reads.setdefault(key, []).append(part)
        if event.write:
            writes.setdefault((event.write.buffer.extent, event.write.dtype), []).append(
                event.write
            )
    return list(reads.values()), list(writes.values())


def _values(parts: list[Part]) -> Values:
    """Several parts are merged in their buffer's order. The first part that has an element
    counts."""
    dtype = parts[0].dtype
    indices = np.concatenate([part.indices(part.places(), dtype) for part in parts])
    values = np.concatenate([part.values(part.places(), dtype) for part in parts])
    if len(parts) > 1:
        values = values[np.unique(indices, return_index=True)[1]]
    finite = values[np.isfinite(values)]
    least, greatest = (finite.min().item(), finite.max().item()) if len(finite) else (None, None)
    shown = tuple(values[:MOST_VALUES].tolist())
    heading = name_of(parts[0], dtype), dtype.name, describe(indices), len(values)
    return Values(*heading, shown, least, greatest, len(values) - len(finite))
