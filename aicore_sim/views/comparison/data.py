"""A comparison as JSON and as CSV."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from aicore_sim.report.result import RunRecord
from aicore_sim.views.comparison.columns import busy_ratios, bytes_used, find_columns
from aicore_sim.views.comparison.settings import configurations
from aicore_sim.views.comparison.standings import Standing, speedups, standings
from aicore_sim.views.comparison.versions import version_keys
from aicore_sim.views.exports.json import plain, run_entry
from aicore_sim.views.wording import first_error, spreadsheet_text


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
        row += map(bytes_used(result).get, columns.memories)
        if result.ok:
            busy = {name: round(ratio, 4) for name, ratio in busy_ratios(result).items()}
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


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else spreadsheet_text(plain(value))
