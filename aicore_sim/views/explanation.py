"""Why a run took its time: the verdict, and the figures behind it as JSON and as rows of text."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from rich.cells import cell_len

from aicore_sim.analysis.accounting import LineCost, WaitTotal, account, core_lines
from aicore_sim.analysis.feeding import FED, find_feeding
from aicore_sim.analysis.kinds import slowest_by_kind
from aicore_sim.analysis.limit import Limit, find_limit, gap
from aicore_sim.analysis.remedies.evidence import listed
from aicore_sim.arch.architecture import SCALAR, Pipe
from aicore_sim.program.timeline import Stall, Timeline
from aicore_sim.report.result import RunRecord
from aicore_sim.views.wording import capital, core_name, counted, printable

MOST_LINES = 12
NEAR_BOUND = 1.05
OTHER_RESOURCES = {
    "gm-latency": "GM latency",
    "gm-bandwidth": "contention for GM bandwidth",
    "synchronisation": "synchronisation",
    "vector-cores": "work on the vector cores",
    "start-up": "the start-up",
}
BUSY_PARTS = {
    "work": "working",
    "latency": "busy with GM latency",
    "contention": "busy with contention for GM",
    "conflict": "busy with bank conflicts",
}
WAITS = {
    Stall.DATA: "waiting for data in {}",
    Stall.BUFFER: "waiting for a free buffer of {}",
    Stall.FLAG: "waiting for flag {}",
    Stall.DISPATCH: "waiting for dispatch",
    Stall.QUEUE_FULL: "waiting for room in the instruction queue of {}",
    Stall.BARRIER: "at a barrier",
    Stall.OTHER_CORES: "waiting for other cores",
    Stall.FINISHED: "finished",
}


def verdict(result: RunRecord, limit: Limit) -> list[str]:
    """What limits the run, whether the Cube is fed, how far it is from perfect overlap, and why.

    A run with errors has none, since its timing is not to be trusted.
    """
    if result.has_errors or not limit.cycles:
        return []
    timeline = result.timeline
    first, most = next(iter(limit.shares.items()))
    resources = OTHER_RESOURCES | {pipe.name: _resource(pipe) for pipe in timeline.pipes}
    runner_up = _runner_up(limit, resources)
    share = f"{most / limit.cycles:.0%} of the critical path"
    if limit.resource == "single-buffer":
        have = "have one buffer each" if len(limit.lone_queues) > 1 else "has one buffer"
        sentences = [
            f"The stages take turns, because {listed(limit.lone_queues)} {have}.",
            f"{capital(resources[first])} is {share}{runner_up}.",
        ]
    elif most < limit.cycles / 2:
        sentences = [f"No one resource limits the run: {resources[first]} is {share}{runner_up}."]
    else:
        sentences = [
            f"{capital(resources[first])} limits the run, with {share}"
            f"{_detail(first, limit) or runner_up}."
        ]
    waves = any(core.follows >= 0 for core in timeline.cores)
    taken = f"all the waves of blocks take {limit.cycles:,}," if waves else "the run takes"
    ratio = limit.cycles / max(limit.bound, 1)
    longer = "about as long" if ratio < NEAR_BOUND else f"{ratio:,.1f} times as long"
    pipe = limit.bound_pipe.title if limit.bound_pipe.number == SCALAR else limit.bound_pipe.name
    return [
        *sentences,
        *_feeding(timeline, limit, resources),
        f"With perfect overlap {pipe} would need {limit.bound:,} cycles; {taken} {longer}.",
        *(_reasons(limit, resources) if limit.is_far else ()),
    ]


def _reasons(limit: Limit, resources: dict[str, str]) -> Iterator[str]:
    """Where the time over the bound goes, and the cause of it that has been tested."""
    # The latency of a pipe that stays inside the core is part of its share, but not of the bound.
    own = limit.bound_pipe.name
    names = resources | {own: f"waiting for {own}'s results"}
    parts = [
        f"{names[name]} ({cycles / limit.cycles:.0%})"
        for place, (name, cycles) in enumerate(gap(limit).items())
        if not place or (place < 3 and cycles >= limit.cycles / 20)
    ]
    yield f"The rest is mostly {listed(parts or [f'{own} on one core after another'])}."
    if cause := limit.cause:
        yield f"Timed again with the fix for {cause.kind}, it takes {cause.gain:.0%} less."


def _feeding(timeline: Timeline, limit: Limit, resources: dict[str, str]) -> list[str]:
    if not (feeding := find_feeding(timeline, limit.path)):
        return []
    if not feeding.busy:
        return ["The Cube is not used."]
    busy = f"busy for {feeding.busy / limit.cycles:.0%} of the run"
    if feeding.busy >= FED * limit.cycles:
        return [f"The Cube is fed: it is {busy}."]
    causes = [
        resources[name]
        for place, (name, cycles) in enumerate(feeding.delays.items())
        if not place or cycles >= limit.cycles / 10
    ]
    by = f" by {', then by '.join(causes[:2])}" if causes else ""
    return [f"The Cube is starved{by}: it is {busy}."]


def explanation_entries(result: RunRecord) -> dict[str, Any]:
    """The keys that this adds to a run in the JSON report."""
    timeline = result.timeline
    limit = find_limit(timeline, result.advice)
    sentences = verdict(result, limit)
    return {
        "verdict": " ".join(sentences),
        "limit": limit.resource if sentences else None,
        "overlap_bound_cycles": limit.bound,
        "critical_path": {
            "cycles": limit.cycles,
            "shares": limit.shares,
            "lines": [_line_entry(line) for line in limit.lines],
        },
        "lines": [_line_entry(line) for line in core_lines(timeline, timeline.slowest)],
    }


def account_entries(timeline: Timeline, block: int, pipe: int) -> dict[str, Any]:
    """The keys that this adds to a pipe."""
    busy, waits = account(timeline, block, pipe)
    return {
        "busy_parts": busy,
        "waits": [wait._asdict() | {"cause": wait.cause.name.lower()} for wait in waits],
    }


def explanation(timeline: Timeline, limit: Limit, encoding: str) -> Iterator[tuple[str, str]]:
    """The lines of `--explain`, each with its style."""
    by_pipe, by_line = [], []
    for core in slowest_by_kind(timeline).values():
        of_core = f" of {core_name(timeline, core)}" if len(timeline.cores) > 1 else ""
        lines = _line_table(core_lines(timeline, core), timeline.cores[core].cycles)
        by_pipe.append((f"Every cycle{of_core}, by pipe", *_pipe_table(timeline, core), 2))
        by_line.append((f"The pipes{of_core}, by source line", *lines, 3))
    path = "The critical path, by source line", *_line_table(limit.lines, limit.cycles), 3
    for title, heading, rows, left in (*by_pipe, path, *by_line):
        first, *rest = _aligned([heading, *rows], left, encoding)
        yield from (("", ""), (f"  {title}", "bold"), (first, "dim"))
        yield from ((row, "") for row in rest)


def _resource(pipe: Pipe) -> str:
    return pipe.title if pipe.number == SCALAR else f"{pipe.activity} ({pipe.name})"


def _runner_up(limit: Limit, resources: dict[str, str]) -> str:
    _, *others = limit.shares.items()
    if not others or others[0][1] < limit.cycles / 10:
        return ""
    return f"; {resources[others[0][0]]} is {others[0][1] / limit.cycles:.0%}"


def _detail(resource: str, limit: Limit) -> str:
    """What most of a pipe's share is, where one thing stands out."""
    lines = [line for line in limit.lines if line.pipe.name == resource]
    conflict = sum(line.conflict for line in lines)
    if conflict > limit.cycles / 10:
        return f"; bank conflicts alone are {conflict / limit.cycles:.0%}"
    calls = dict.fromkeys(line.call for line in lines if line.pipe.unit != "copy")
    for call in calls:
        if sum(line.work for line in lines if line.call == call) > limit.shares[resource] / 2:
            return f", mostly in {call or 'starting up'}"
    return ""


def _wait(wait: WaitTotal) -> tuple[str, int]:
    return WAITS[wait.cause].format(wait.subject), wait.cycles


def _line_entry(line: LineCost) -> dict[str, Any]:
    _, call, pipe, *_ = line
    parts = dict(zip(LineCost._fields[3:], line[3:], strict=True))
    return {**line.where._asdict(), "call": call, "pipe": pipe.name, "cycles": line.cycles, **parts}


def _pipe_table(timeline: Timeline, core: int) -> tuple[list[str], list[list[str]]]:
    cycles = timeline.cores[core].cycles
    rows = []
    for pipe in timeline.pipes_of(core):
        busy, waits = account(timeline, core, pipe.number)
        words = BUSY_PARTS if pipe.reaches_gm else BUSY_PARTS | {"latency": "busy with latency"}
        parts = [(words[name], part) for name, part in busy.items() if part]
        for index, (what, part) in enumerate([*parts, *map(_wait, waits)]):
            name = "" if index else f"{pipe.stage:<7} {pipe.name}"
            rows.append([name, what, f"{part:,}", f"{part / cycles:.0%}"])
    return ["pipe", "state", "cycles", "share"], rows


def _line_table(lines: list[LineCost], total: int) -> tuple[list[str], list[list[str]]]:
    """The longest lines, and the others in one row. Columns of nothing but zeros are left out."""
    parts = [name for name in LineCost._fields[3:] if any(getattr(line, name) for line in lines)]
    files = {line.where.file for line in lines}
    ambiguous = len({PurePath(file).name for file in files}) < len(files)

    def figures(group: list[LineCost]) -> list[str]:
        cycles, *sums = (sum(getattr(line, name) for line in group) for name in ("cycles", *parts))
        return [f"{cycles:,}", f"{cycles / total:.0%}", *(f"{n:,}" if n else "" for n in sums)]

    rows = []
    for line in lines[:MOST_LINES]:
        file, number = line.where
        place = f"{file if ambiguous else PurePath(file).name}:{number}" if file else "start/end"
        rows.append([place, line.call, line.pipe.name, *figures([line])])
    if rest := lines[MOST_LINES:]:
        rows.append([counted(len(rest), "other"), "", "", *figures(rest)])
        rows[-1][4] = rows[-1][4] if sum(line.cycles for line in lines) == total else ""
    return ["line", "call", "pipe", "cycles", "share", *parts], rows


def _aligned(rows: list[list[str]], words: int, encoding: str) -> Iterator[str]:
    """The first `words` columns are set to the left, and the figures after them to the right."""
    rows = [[printable(cell, encoding) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        yield "  " + "  ".join(
            cell + gap if index < words else gap + cell
            for index, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
