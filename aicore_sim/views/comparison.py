"""Several configurations side by side, as a table or as CSV."""

import csv
import io
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.console import Console

from aicore_sim.analysis.kinds import is_mixed, slowest_by_kind
from aicore_sim.report.result import RunRecord
from aicore_sim.report.uncertainty import TIE_MARGIN
from aicore_sim.views.changes import print_changes, version_keys
from aicore_sim.views.json import plain, run_entry
from aicore_sim.views.standings import Standing, speedups, standings, verdicts
from aicore_sim.views.text import microseconds, say
from aicore_sim.views.usage import core_usage, shown_memories
from aicore_sim.views.wording import (
    assignments,
    configurations,
    failure,
    first_error,
    kibibytes,
    overfull,
    printable,
    spreadsheet_text,
    time_range,
)

TIES = f"within {TIE_MARGIN:.0%} of the best, which the model cannot tell apart"
RANGES = "Four measurements on a card in five should lie within the range."
ESTIMATES = "This ranks estimates: no values were computed, and only a sample was checked."
BASELINE = "Speed-up and why are in task time, against the first ok row of the same size."
MARKS = {
    "best": ("*", "bold green", ""),
    "best of size": ("+", "green", "the best of another size; the best row is of the largest"),
    "tie": ("=", "green", f"tie: {TIES}"),
    "other size": ("~", "", "other work than the best row's, so no rival of it"),
    "less work": ("<", "yellow", "writes far less than others with its tensors, so never the best"),
    "incomplete": ("!", "yellow", "its time is incomplete, so never the best"),
}
"""For each of a row's verdicts: its sign in the table, its style and its key."""


class Columns(NamedTuple):
    """The names of the memories and pipes that a table has a column for: those of any row."""

    memories: list[str]
    pipes: list[str]


def find_columns(results: Sequence[RunRecord]) -> Columns:
    # A row that never ran has an idle vector core, whatever its kernel would have run on.
    results = [result for result in results if result.cycles] or results
    return Columns(
        _merged([memory.name for memory in shown_memories(result)] for result in results),
        _merged(list(_busy_ratios(result)) for result in results),
    )


def _merged(lists: Iterable[list[str]]) -> list[str]:
    """Every name once, in the order of the longest list."""
    longest_first = sorted(lists, key=len, reverse=True)
    return list(dict.fromkeys(name for names in longest_first for name in names))


def print_comparison(results: Sequence[RunRecord], best: int | None, console: Console) -> None:
    shared, varying = configurations(results)
    names = list(varying[0]) if varying else []
    columns = find_columns(results)
    titles = ["cycles", f"task {microseconds(console)}", "range", "speed-up", *columns.memories]
    table = [[*names, *titles, *columns.pipes]]
    for result, settings, speedup in zip(results, varying, speedups(results), strict=True):
        table.append([*map(str, settings.values()), *figures(result, speedup, columns)])
    header, *lines = _lay_out(table, console)
    # With many settings in a narrow terminal, Scalar's share gives way, and then the cycles.
    for spare in (len(names) + len(titles), len(names)):
        if cell_len(header) + 2 > console.width:
            table = [row[:spare] + row[spare + 1 :] for row in table]
            header, *lines = _lay_out(table, console)

    places, words = standings(results, best), verdicts(results, best)
    if shared:
        say(console, (assignments(shared), "bold"))
        console.print()
    say(console, (f"  {header}", "bold"))
    for index, (result, line) in enumerate(zip(results, lines, strict=True)):
        if words[index]:
            sign, style, _ = MARKS[words[index]]
            say(console, (f"{sign} {line}", style))
        elif result.ok:
            say(console, f"  {line}")
        else:
            say(console, f"  {line}  ", (excuse(result), "red"))
    console.print()
    _print_reasons(results, places, console)
    if best is None:
        say(console, (no_best(results), "red"))
    else:
        sizes = {place.size for place, row in zip(places, results, strict=True) if row.ok}
        among = " of the largest size" if len(sizes) > 1 else ""
        say(console, (f"* best{among}: {assignments(varying[best]) or 'the first run'}", "green"))
    for word, (sign, style, key) in MARKS.items():
        if key and word in words:
            say(console, (f"{sign} {key}", style))
    if any(result.estimated for result in results):
        say(console, (ESTIMATES, "yellow"))
    for result, settings in zip(results, varying, strict=True):
        name = assignments(settings) or "the run"
        for doubt in result.sample.doubts if result.sample else ():
            say(console, (f"The sample of {name} may not stand for the whole: {doubt}.", "yellow"))
    for assumption in dict.fromkeys(each for result in results for each in result.assumptions):
        say(console, (f"Assumed: {assumption}.", "yellow"))
    if any(result.ok for result in results):
        say(console, (RANGES, "dim"))
        say(console, (BASELINE, "dim"))
        say(console, ("Percentages are the busy shares of the slowest core's pipes.", "dim"))
    print_changes(results, console)


def row_entries(results: Sequence[RunRecord], best: int | None) -> list[dict[str, Any]]:
    """The "runs" of a comparison's JSON."""
    places = standings(results, best) if results else []
    return [
        run_entry(row) | place._asdict() | version_keys(results, row)
        for row, place in zip(results, places, strict=True)
    ]


def comparison_csv(results: Sequence[RunRecord], best: int | None) -> str:
    """One row a configuration, with every setting. A row that is not ok has no timing."""
    shared, varying = configurations(results)
    names = [*shared, *(varying[0] if varying else ())]
    columns = find_columns(results)
    sizes = [f"{name.lower()}_bytes" for name in columns.memories]
    timing = ["cycles", "task_us", "speedup", *(f"{name}_busy_ratio" for name in columns.pipes)]
    outcome = ["ok", "best", *sizes, *timing, "error", *Standing._fields]
    outcome += ["incomplete", "task_us_low", "task_us_high"]
    places = standings(results, best)
    rows: list[list[object]] = [
        [*(f"param.{name}" if name in outcome else name for name in names), *outcome]
    ]
    for index, (result, speedup) in enumerate(zip(results, speedups(results), strict=True)):
        settings = (shared | varying[index]).values()
        row: list[object] = [*settings, result.ok, index == best]
        row += map(_bytes_used(result).get, columns.memories)
        if result.ok:
            busy = {name: round(ratio, 4) for name, ratio in _busy_ratios(result).items()}
            row += [result.cycles, round(result.task_us, 4), speedup and round(speedup, 4)]
            row += [*map(busy.get, columns.pipes), None]
        else:
            error = first_error(result)
            row += [*(None for _ in timing), f"{error.rule}: {error.summary}"]
        ends = result.task_us_range if result.ok else None
        row += [*places[index], result.incomplete]
        rows.append(row + ([round(end, 4) for end in ends] if ends else [None, None]))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _print_reasons(results: Sequence[RunRecord], places: list[Standing], console: Console) -> None:
    """A table of its own, since the figures leave no room for words in 80 columns."""
    _, varying = configurations(results)
    notes = map(reasons, results, places)
    rows = [row for row in zip(varying, places, notes, strict=True) if row[-1]]
    if not rows:
        return
    table = [list(varying[0]), *([*map(str, row.values())] for row, *_ in rows)]
    header, *lines = _lay_out(table, console)
    say(console, (f"  {header}  why", "bold"))
    margin = cell_len(header)
    room = max(console.width - margin - 4, 30)
    for line, (_, place, phrases) in zip(lines, rows, strict=True):
        for note in phrases:
            style = "yellow" if note == place.no_effect else ""
            for part in textwrap.wrap(note, room, subsequent_indent="  "):
                say(console, f"  {line}  ", (part, style))
                line = " " * margin
    console.print()


def reasons(result: RunRecord, place: Standing) -> list[str]:
    """What there is to say of a correct row: why it is out of the race, or why it differs."""
    if not result.ok:
        return []
    if result.incomplete:
        return [f"incomplete: {result.incomplete}"]
    return place.notes or ([place.work_differs] if place.work_differs else [])


def no_best(results: Sequence[RunRecord]) -> str:
    if any(result.ok for result in results):
        return "No correct configuration has a complete time, so none is the best."
    return "No configuration ran without errors."


def figures(result: RunRecord, speedup: float | None, columns: Columns) -> list[str]:
    if not result.ok:
        return []
    used, busy = _bytes_used(result), _busy_ratios(result)
    return [
        f"{result.cycles:,}",
        f"{result.task_us:,.2f}",
        time_range(result, "-"),
        f"{speedup:.2f}x" if speedup else "",
        *(kibibytes(used[name]) if name in used else "" for name in columns.memories),
        *(f"{busy[name]:.0%}" if name in busy else "" for name in columns.pipes),
    ]


def excuse(result: RunRecord) -> str:
    if memory := overfull(result):
        sizes = f"{kibibytes(memory.used)} of {kibibytes(memory.capacity)}"
        return f"{failure(result)} (needs at least {sizes})"
    return failure(result)


def _bytes_used(result: RunRecord) -> dict[str, int]:
    return {memory.name: memory.used for memory in result.memories}


def _busy_ratios(result: RunRecord) -> dict[str, float]:
    """Of each kind's slowest core. In a mixed launch a name has its kind, as in `AIC.MTE2`."""
    timeline = result.timeline
    return {
        f"{kind}.{pipe.name}" if is_mixed(timeline) else pipe.name: used.busy_ratio
        for kind, core in slowest_by_kind(timeline).items()
        for pipe, used in core_usage(timeline, core).items()
    }


def _lay_out(table: list[list[str]], console: Console) -> list[str]:
    """Right-aligned columns, closer together in a narrow terminal. No figure is ever cut.

    A rich Table would shorten figures to fit, and cannot let a failure run across columns.
    """
    table = [[printable(cell, console.encoding) for cell in row] for row in table]
    widths = [
        max(cell_len(row[column]) for row in table if column < len(row))
        for column in range(len(table[0]))
    ]
    gap = "  " if sum(widths) + 2 * len(widths) <= console.width else " "
    return [
        gap.join(
            " " * (width - cell_len(cell)) + cell for cell, width in zip(row, widths, strict=False)
        )
        for row in table
    ]


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else spreadsheet_text(plain(value))
