"""Runs as one HTML page that needs no network.

Jinja lays it out and escapes all text, Pygments colours the source, and Plotly draws the charts and
the timeline's axes. The scripts in `assets` paint the lanes and link them to the source.
"""

from collections.abc import Sequence
from functools import cache, partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from aicore_sim.base.phrases import counted, file_and_line
from aicore_sim.report.finding import Finding
from aicore_sim.report.result import RunRecord
from aicore_sim.views import wording
from aicore_sim.views.comparison.settings import configurations
from aicore_sim.views.exports.json import run_entry
from aicore_sim.views.notebook import comparison_html
from aicore_sim.views.page.charts import comparison_chart, roofline
from aicore_sim.views.page.events import Events, legend
from aicore_sim.views.page.listings import Listings, source_files
from aicore_sim.views.page.memories import buffer_maps, byte_size, memory_tree
from aicore_sim.views.terminal.console import as_printed
from aicore_sim.views.terminal.lineage import debugger_lines
from aicore_sim.views.terminal.run import print_run, value_verdicts


def runs_page(results: Sequence[RunRecord], findings: Sequence[Finding] = ()) -> str:
    """A program's launches, and the findings that belong to none of them."""
    labels = [wording.headline(result) for result in results]
    return _render(results, labels, 0, findings=findings, comparison=None)


def comparison_page(results: Sequence[RunRecord], best: int | None) -> str:
    _, varying = configurations(results)
    labels = [
        wording.assignments(settings) or wording.headline(result)
        for result, settings in zip(results, varying, strict=True)
    ]
    table = Markup(comparison_html(results, best))
    comparison = {"table": table, "chart": comparison_chart(results, labels)}
    return _render(results, labels, best or 0, findings=(), comparison=comparison)


def _render(results: Sequence[RunRecord], labels: list[str], first: int, **more: Any) -> str:
    listings = Listings()
    runs = [_run(result, listings) for result in results]
    template = _environment().get_template("page.html")
    return template.render(runs=runs, labels=labels, first=first, listings=listings.lines, **more)


def _run(result: RunRecord, listings: Listings) -> dict[str, Any]:
    """What the template shows of a run, and under `data` what the scripts get."""
    events = Events(result.timeline)
    text = as_printed(partial(print_run, result, explain=True), width=120)
    sources = source_files(result, events, listings)
    debugged = [(step.file, step.line) for step in result.lineage]
    debugged += [(watch.file, watch.line) for watch in result.watches]
    return {
        "result": result,
        "values": value_verdicts(result),
        "verdict": run_entry(result)["verdict"],
        "debugger": list(debugger_lines(result))[1:],
        "places": {file_and_line(*where): where for where in debugged},
        "text": text.splitlines(),
        "legend": legend(events),
        "files": list(sources),
        "memories": memory_tree(result),
        "buffer_maps": buffer_maps(result),
        "data": {
            "timeline": events.encoded(list(sources)) if result.cycles else None,
            "files": list(sources.values()),
            "roofline": roofline(result),
        },
    }


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, "assets"),
        autoescape=True,
        finalize=lambda value: wording.printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        wording=wording, counted=counted, place=file_and_line, byte_size=byte_size, asset=_asset
    )
    return environment


def _asset(path: str, package: str = __name__) -> Markup:
    return Markup((files(package) / path).read_text("utf-8"))
