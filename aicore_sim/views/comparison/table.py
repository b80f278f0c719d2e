"""A comparison as a table in a terminal."""

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console

from aicore_sim.report.result import RunRecord
from aicore_sim.views.comparison.columns import (
    BASELINE,
    RANGES,
    TIES,
    failure_note,
    figure_cells,
    find_columns,
    no_best,
    reasons,
)
from aicore_sim.views.comparison.settings import configurations
from aicore_sim.views.comparison.standings import Standing, rank_words, speedups, standings
from aicore_sim.views.comparison.versions import print_changes
from aicore_sim.views.terminal.console import microseconds, say
from aicore_sim.views.wording import assignments, printable

ESTIMATES = "This ranks estimates: no values were computed, and only a sample was checked."
SIGNS = {
    "best": ("*", "bold green", ""),
    "best of size": ("+", "green", "the best of another size; the best row is of the largest"),
    "tie": ("=", "green", f"tie: {TIES}"),
    "other size": ("~", "", "other work than the best row's, so no rival of it"),
    "less work": ("<", "yellow", "writes far less than others with its tensors, so never the best"),
    "incomplete": ("!", "yellow", "its time is incomplete, so never the best"),
}
"""For each of `rank_words`: its sign in the table, its style and its entry in the key."""


def print_comparison(results: Sequence[RunRecord], best: int | None, console: Console) -> None:
    shared, varying = configurations(results)
    names = list(varying[0]) if varying else []
    columns = find_columns(results)
    titles = ["cycles", f"task {microseconds(console)}", "range", "speed-up", *columns.memories]
    table = [[*names, *titles, *columns.pipes]]
    for result, settings, speedup in zip(results, varying, speedups(results), strict=True):
        table.append([*map(str, settings.values()), *figure_cells(result, speedup, columns)])
    header, *lines = _lay_out(table, console)
    # With many settings in a narrow terminal, Scalar's share gives way, and then the cycles.
    for spare in (len(names) + len(titles), len(names)):
        if cell_len(header) + 2 > console.width:
            table = [row[:spare] + row[spare + 1 :] for row in table]
            header, *lines = _lay_out(table, console)

    places, words = standings(results, best), rank_words(results, best)
    if shared:
        say(console, (assignments(shared), "bold"))
        console.print()
    say(console, (f"  {header}", "bold"))
    for index, (result, line) in enumerate(zip(results, lines, strict=True)):
        if words[index]:
            sign, style, _ = SIGNS[words[index]]
            say(console, (f"{sign} {line}", style))
        elif result.ok:
            say(console, f"  {line}")
        else:
            say(console, f"  {line}  ", (failure_note(result), "red"))
    console.print()
    _print_reasons(results, places, console)
    _print_key(results, places, words, best, console)
    _print_caveats(results, console)
    print_changes(results, console)


def _print_key(
    results: Sequence[RunRecord],
    places: list[Standing],
    words: list[str],
    best: int | None,
    console: Console,
) -> None:
    """Name the best row, and explain each other sign that the table has."""
    _, varying = configurations(results)
    if best is None:
        say(console, (no_best(results), "red"))
    else:
        sizes = {place.size for place, row in zip(places, results, strict=True) if row.ok}
        among = " of the largest size" if len(sizes) > 1 else ""
        say(console, (f"* best{among}: {assignments(varying[best]) or 'the first run'}", "green"))
    for word, (sign, style, key) in SIGNS.items():
        if key and word in words:
            say(console, (f"{sign} {key}", style))


def _print_caveats(results: Sequence[RunRecord], console: Console) -> None:
    _, varying = configurations(results)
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


def _print_reasons(results: Sequence[RunRecord], places: list[Standing], console: Console) -> None:
    """Print the reasons as a second table, since 80 columns have no room for them in the first."""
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
