"""Results as HTML, which a notebook shows. It sets no text colour, so that dark themes work."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape
from io import StringIO

from rich.console import Console

from aicore_sim.report.result import RunRecord
from aicore_sim.views.changes import print_changes
from aicore_sim.views.comparison import (
    BASELINE,
    RANGES,
    TIES,
    excuse,
    figures,
    find_columns,
    no_best,
    reasons,
)
from aicore_sim.views.standings import speedups, standings, verdicts
from aicore_sim.views.text import print_run
from aicore_sim.views.wording import assignments, configurations, printable

# These classes keep MathJax from reading dollar signs in a name as a formula.
LITERAL = 'class="tex2jax_ignore mathjax_ignore"'
LEFT = ' style="text-align:left"'


def run_html(result: RunRecord) -> str:
    """The report of `aicore-sim run`."""
    return _as_printed(partial(print_run, result))


def _as_printed(show: Callable[[Console], None]) -> str:
    out = StringIO()
    show(Console(file=out, width=100, color_system=None, force_jupyter=False))
    style, text = "white-space:pre-wrap;line-height:1.25", escape(out.getvalue())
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
        verdicts(results, best), table, strict=True
    ):
        cells = _cells("td", [mark, *settings.values(), *figures(result, speedup, columns)])
        if result.ok:
            cells += f"<td{LEFT}>{'<br>'.join(map(_text, reasons(result, standing)))}</td>"
        else:
            cells += f'<td colspan="{len(titles) + 1}"{LEFT}><i>{_text(excuse(result))}</i></td>'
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
        f"{_as_printed(partial(print_changes, results))}</div>"
    )


def _cells(tag: str, values: Iterable[object]) -> str:
    return "".join(f"<{tag}>{_text(value)}</{tag}>" for value in values)


def _text(value: object) -> str:
    return escape(printable(value))
