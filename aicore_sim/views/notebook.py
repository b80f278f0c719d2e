"""Results as HTML, which a notebook shows. It sets no text colour, so that dark themes work."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape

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
from aicore_sim.views.comparison.standings import rank_words, speedups, standings
from aicore_sim.views.comparison.versions import print_changes
from aicore_sim.views.terminal.console import as_printed
from aicore_sim.views.terminal.run import print_run
from aicore_sim.views.wording import assignments, printable

# These classes keep MathJax from reading dollar signs in a name as a formula.
LITERAL = 'class="tex2jax_ignore mathjax_ignore"'
LEFT = ' style="text-align:left"'


def run_html(result: RunRecord) -> str:
    """The report of `aicore-sim run`."""
    return _preformatted(partial(print_run, result))


def _preformatted(show: Callable[[Console], None]) -> str:
    style, text = "white-space:pre-wrap;line-height:1.25", escape(as_printed(show, width=100))
    return f'<pre {LITERAL} style="{style}">{text}</pre>' if text else ""


def comparison_html(results: Sequence[RunRecord], best: int | None) -> str:
    """The table of `aicore-sim compare`."""
    shared, varying = configurations(results)
    columns = find_columns(results)
    titles = ["cycles", "task µs", "range", "speed-up", *columns.memories, *columns.pipes]
    head = _cells("th", ["", *(varying[0] if varying else ()), *titles]) + f"<th{LEFT}>why</th>"
    rows = []
    table = zip(results, varying, speedups(results), standings(results, best), strict=True)
    for mark, (result, settings, speedup, standing) in zip(
        rank_words(results, best), table, strict=True
    ):
        cells = _cells("td", [mark, *settings.values(), *figure_cells(result, speedup, columns)])
        if result.ok:
            cells += f"<td{LEFT}>{'<br>'.join(map(_text, reasons(result, standing)))}</td>"
        else:
            cells += (
                f'<td colspan="{len(titles) + 1}"{LEFT}><i>{_text(failure_note(result))}</i></td>'
            )
        style = (
            ' style="background:rgba(0,158,115,0.18)"'
            if standing.best_of_size or standing.tie
            else ""
        )
        rows.append(f"<tr{style}>{cells}</tr>")
    note = f"{RANGES} {BASELINE} A tie is {TIES}."
    return (
        f"<div {LITERAL}><p><b>{_text(assignments(shared))}</b></p>"
        f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
        f"<p>{no_best(results) if best is None else note}</p>"
        f"{_preformatted(partial(print_changes, results))}</div>"
    )


def _cells(tag: str, values: Iterable[object]) -> str:
    return "".join(f"<{tag}>{_text(value)}</{tag}>" for value in values)


def _text(value: object) -> str:
    return escape(printable(value))
