"""What changed between two versions of a kernel, by pipe and by source line."""

import linecache
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

from aicore_sim.analysis.accounting import core_lines
from aicore_sim.analysis.kinds import is_mixed, slowest_by_kind
from aicore_sim.analysis.limit import find_limit
from aicore_sim.program.op import Location
from aicore_sim.program.timeline import Timeline


class Line(NamedTuple):
    """A source line's cycles in one version."""

    where: Location
    code: str
    call: str
    """The call on that line that takes the most cycles."""
    busy: int
    """Its busy cycles, on all the pipes of each kind's slowest core."""
    path: int
    """Its cycles on the critical path."""


class LineChange(NamedTuple):
    """A line in both versions. One side is None if it was added or removed."""

    before: Line | None
    after: Line | None

    @property
    def busy(self) -> int:
        return (self.after.busy if self.after else 0) - (self.before.busy if self.before else 0)

    @property
    def path(self) -> int:
        return (self.after.path if self.after else 0) - (self.before.path if self.before else 0)

    @property
    def edit(self) -> str:
        if self.before and self.after:
            return "same" if _text(self.before) == _text(self.after) else "edited"
        return "added" if self.after else "removed"


class Changes(NamedTuple):
    """The differences between two versions. Each pair has the cycles before and after."""

    pipes: dict[str, tuple[int, int]]
    """How long each pipe of each kind's slowest core is busy."""
    shares: dict[str, tuple[int, int]]
    """The critical path's shares."""
    lines: list[LineChange]
    """Those whose cycles differ, the largest change first."""


class _Costs(NamedTuple):
    pipes: dict[str, int]
    shares: dict[str, int]
    lines: list[Line]


def find_changes(before: Timeline, after: Timeline) -> Changes:
    old, new = _costs(before), _costs(after)
    lines = [each for each in _matched(old.lines, new.lines) if each.busy or each.path]
    lines.sort(key=lambda each: -abs(each.busy) - abs(each.path))
    return Changes(_pairs(old.pipes, new.pipes), _pairs(old.shares, new.shares), lines)


def _pairs(before: dict[str, int], after: dict[str, int]) -> dict[str, tuple[int, int]]:
    return {name: (before.get(name, 0), after.get(name, 0)) for name in before | after}


def _costs(timeline: Timeline) -> _Costs:
    pipes: Counter[str] = Counter()
    busy: Counter[Location] = Counter()
    path: Counter[Location] = Counter()
    calls: defaultdict[Location, Counter[str]] = defaultdict(Counter)
    for kind, core in slowest_by_kind(timeline).items():
        prefix = f"{kind}." if is_mixed(timeline) else ""
        pipes.update({prefix + pipe.name: 0 for pipe in timeline.pipes_of(core)})
        for cost in core_lines(timeline, core):
            pipes[prefix + cost.pipe.name] += cost.cycles - cost.waiting
            busy[cost.where] += cost.cycles - cost.waiting
            calls[cost.where][cost.call] += cost.cycles
    limit = find_limit(timeline)
    for cost in limit.lines:
        path[cost.where] += cost.cycles
        calls[cost.where][cost.call] += cost.cycles
    for file in {where.file for where in calls}:
        linecache.checkcache(file)  # in a notebook, the file may have been edited since last time
    lines = [
        Line(at, linecache.getline(*at).strip(), calls[at].most_common()[0][0], busy[at], path[at])
        for at in sorted(calls)
    ]
    return _Costs(dict(pipes), limit.shares, lines)


def _matched(before: list[Line], after: list[Line]) -> list[LineChange]:
    """Pair lines of the same text, wherever they have moved, and then those of the same call."""
    keys: tuple[Callable[[Line], Hashable], ...] = (
        lambda line: (line.where, _text(line)),
        lambda line: (_text(line), line.call),
        _text,
        lambda line: line.call.replace("_", "").lower(),  # data_copy is DataCopy
    )
    pairs = []
    for key in keys:
        waiting: defaultdict[Hashable, deque[Line]] = defaultdict(deque)
        for line in before:
            waiting[key(line)].append(line)
        found = [
            LineChange(waiting[k].popleft(), line) for line in after if waiting[k := key(line)]
        ]
        before = [line for line in before if line in waiting[key(line)]]
        paired = {each.after for each in found}
        after = [line for line in after if line not in paired]
        pairs += found
    pairs += [LineChange(line, None) for line in before]
    return pairs + [LineChange(None, line) for line in after]


def _text(line: Line) -> str:
    """A line's code without its spaces, or its call if the file cannot be read."""
    return "".join(line.code.split()) or line.call
