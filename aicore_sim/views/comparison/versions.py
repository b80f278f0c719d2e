"""What --against adds to a comparison: how each version differs from the first."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console

from aicore_sim.analysis.changes import Changes, Line, LineChange, find_changes
from aicore_sim.base.phrases import file_and_line
from aicore_sim.report.result import RunRecord, is_timed
from aicore_sim.views.comparison.settings import configurations
from aicore_sim.views.terminal.console import microseconds, say
from aicore_sim.views.wording import assignments

MOST_VERSIONS = 4
MOST_LINES = 6
CODE_WIDTH = 44
_SIGNS = {"same": " ", "edited": "~", "added": "+", "removed": "-"}


def version_keys(rows: Sequence[RunRecord], row: RunRecord) -> dict[str, Any]:
    """The keys that --against adds to a row in the JSON."""
    if row.baseline is None:
        return {"target": row.target}
    entry = None
    if _is_comparable(rows, row):
        pipes, shares, lines = _changes(rows, row)
        entry = {"pipes": pipes, "shares": shares, "lines": list(map(_line_entry, lines))}
    keys = {"baseline": row.baseline, "judged_by": row.judged_by, "changes": entry}
    return {"target": row.target, **keys}


def print_changes(rows: Sequence[RunRecord], console: Console) -> None:
    rivals = [row for row in rows if row.baseline is not None]
    _print_judges(rivals, console)
    names = map(assignments, _settings_of(rows))
    timed = [
        (row, name) for row, name in zip(rows, names, strict=True) if _is_comparable(rows, row)
    ]
    timed.sort(key=lambda each: each[0].task_us / _first(rows, each[0]).task_us)
    for row, name in timed[:MOST_VERSIONS]:
        first, changes = _first(rows, row), _changes(rows, row)
        console.line()
        say(
            console,
            (f"{row.target} against {first.target}{f' ({name})' if name else ''}", "bold"),
            f": {first.task_us:,.2f} to {row.task_us:,.2f} {microseconds(console)}",
            f" ({row.task_us / first.task_us - 1:+.0%})",
        )
        _print_pairs("busy cycles", changes.pipes, console)
        _print_pairs("critical path", changes.shares, console)
        _print_lines(changes.lines, console)
    if timed:
        console.line()
        say(console, ("Lines: + added, - removed, ~ edited. Their figures are cycles.", "dim"))
    if len(timed) > MOST_VERSIONS:
        left = f"These are the {MOST_VERSIONS} best of {len(timed)}; --json has them all."
        say(console, (left, "dim"))


def _first(rows: Sequence[RunRecord], row: RunRecord) -> RunRecord:
    assert row.baseline is not None
    return rows[row.baseline]


def _is_comparable(rows: Sequence[RunRecord], row: RunRecord) -> bool:
    return row.baseline is not None and is_timed(row) and is_timed(_first(rows, row))


def _changes(rows: Sequence[RunRecord], row: RunRecord) -> Changes:
    return find_changes(_first(rows, row).timeline, row.timeline)


def _settings_of(rows: Sequence[RunRecord]) -> list[dict[str, object]]:
    """For each row, what sets its configuration apart from the others of the first version."""
    firsts = sorted({row.baseline for row in rows if row.baseline is not None})
    varying = dict(zip(firsts, configurations([rows[i] for i in firsts])[1], strict=True))
    return [{} if row.baseline is None else varying[row.baseline] for row in rows]


def _print_judges(rivals: Sequence[RunRecord], console: Console) -> None:
    for judge in dict.fromkeys(row.judged_by for row in rivals if row.judged_by):
        say(console, (f"Values are checked against {judge}.", "dim"))
    unchecked = dict.fromkeys(str(r.target) for r in rivals if is_timed(r) and not r.judged_by)
    if unchecked:
        say(console, (f"No reference has checked the values of: {', '.join(unchecked)}.", "yellow"))


def _print_pairs(title: str, pairs: dict[str, tuple[int, int]], console: Console) -> None:
    parts = [f"{name} {new - old:+,}" for name, (old, new) in pairs.items() if old != new]
    say(console, f"  {title:13}  {', '.join(parts) or 'no change'}")


def _print_lines(lines: Sequence[LineChange], console: Console) -> None:
    rows = [
        (f"{each.busy:+,}", f"{each.path:+,}", *map(_place, each), _code(each))
        for each in lines[:MOST_LINES]
    ]
    table = [("busy", "on path", "was", "is", ""), *rows] if rows else []
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (f"{cell:{side}{n}}" for cell, side, n in zip(row, ">><<<", widths, strict=True))
        say(console, ("  " + "  ".join(cells), "dim" if row is table[0] else ""))


def _code(change: LineChange) -> str:
    line = change.after or change.before
    assert line is not None
    code = line.code or line.call or "(the launch's start and end)"
    return f"{_SIGNS[change.edit]} {code[:CODE_WIDTH]}{'...' * (len(code) > CODE_WIDTH)}"


def _place(line: Line | None) -> str:
    return file_and_line(*line.where) if line and line.where.file else ""


def _line_entry(change: LineChange) -> dict[str, Any]:
    def side(line: Line | None) -> dict[str, Any] | None:
        if line is None:
            return None
        place = {"file": line.where.file, "line": int(line.where.line), "code": line.code}
        return place | {"busy_cycles": line.busy, "path_cycles": line.path}

    return {"edit": change.edit, "before": side(change.before), "after": side(change.after)}
