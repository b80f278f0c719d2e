"""The tables of `--explain`, which account for every cycle by pipe and by source line."""

from collections.abc import Iterator
from pathlib import PurePath

from aicore_sim.analysis.accounting import LineCost, WaitTotal, account, core_lines
from aicore_sim.analysis.kinds import slowest_by_kind
from aicore_sim.analysis.limit import Limit
from aicore_sim.base.phrases import counted
from aicore_sim.program.timeline import Timeline
from aicore_sim.views.terminal.console import padded
from aicore_sim.views.wording import WAIT_PHRASES, core_name

MOST_LINES = 12
BUSY_PARTS = {
    "work": "working",
    "latency": "busy with GM latency",
    "contention": "busy with contention for GM",
    "conflict": "busy with bank conflicts",
}


def explanation_lines(timeline: Timeline, limit: Limit, encoding: str) -> Iterator[tuple[str, str]]:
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


def _wait(wait: WaitTotal) -> tuple[str, int]:
    return WAIT_PHRASES[wait.cause].format(wait.subject), wait.cycles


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
    columns = enumerate(zip(*rows, strict=True))
    aligned = (padded(column, encoding, right=index >= words) for index, column in columns)
    return ("  " + "  ".join(row) for row in zip(*aligned, strict=True))
